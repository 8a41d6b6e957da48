//! Tells a section from a slice, since Rust reads `b[..]` as all of `b`.
//!
//! Braces and closures hold ordinary Rust. There a range with a bound is a slice if it is borrowed,
//! indexed or has a method called on it. Any other could be meant as an element, and is refused.

use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use syn::visit_mut::{self, VisitMut};
use syn::{Error, Expr, Result, Stmt};

use super::reader::Reader;
use super::shape::{OUR_MACROS, bare, is_macro, variable_of};
use super::subscript::is_notation;

/// Whether it is ordinary Rust, whatever ranges it has inside.
pub(super) fn is_opaque(expr: &Expr) -> bool {
    matches!(expr, Expr::Block(_) | Expr::Closure(_) | Expr::Const(_) | Expr::Async(_))
}

/// Whether the method suggests that its receiver is a slice.
pub(super) fn is_slice_method(method: &Ident) -> bool {
    const NAMES: &str = "as_ptr binary_search chunks chunks_exact concat contains ends_with first get \
        into_iter is_empty is_sorted iter join last len repeat split_at starts_with to_owned to_vec windows";
    NAMES.split_whitespace().any(|name| method == name)
}

/// Whether an expression has a section that is not inside ordinary Rust.
pub(super) fn is_element_wise(reader: &Reader, expr: &Expr) -> bool {
    let mut finder = Finder { reader, spares_slices: false, found: false };
    finder.visit_expr_mut(&mut expr.clone());
    finder.found
}

/// The same for an expression in a subscript, where `v[1..].len()` and `f(&v[1..])` are integers.
pub(super) fn has_section(reader: &Reader, expr: &Expr) -> bool {
    let mut finder = Finder { reader, spares_slices: true, found: false };
    finder.visit_expr_mut(&mut expr.clone());
    finder.found
}

/// Whether `expr` ends in a Rust range, and if so whether that has a bound.
fn rust_range(reader: &Reader, expr: &Expr) -> Option<bool> {
    let Expr::Index(index) = bare(expr) else { return None };
    let hidden = reader
        .brackets(index)
        .filter(|it| it.has_range() && it.index.is_none() && !is_notation(&it.brackets))?;
    Some(hidden.brackets.stream().to_string().trim_matches(['(', ')', ' ']) != "..")
}

struct Finder<'a> {
    reader: &'a Reader,
    spares_slices: bool,
    found: bool,
}

impl VisitMut for Finder<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::MethodCall(call)
                if self.spares_slices
                    && is_slice_method(&call.method)
                    && rust_range(self.reader, &call.receiver).is_some() =>
            {
                call.args.iter_mut().for_each(|argument| self.visit_expr_mut(argument));
            }
            Expr::Reference(borrow)
                if self.spares_slices && rust_range(self.reader, &borrow.expr) == Some(true) => {}
            _ if matches!(self.reader.indexed(expr), Some((_, true))) => self.found = true,
            Expr::Block(block) if block.label.is_some() => self.visit_block_mut(&mut block.block),
            _ if self.found || is_opaque(expr) => {}
            _ => visit_mut::visit_expr_mut(self, expr),
        }
    }

    fn visit_expr_if_mut(&mut self, branch: &mut syn::ExprIf) {
        visit_mut::visit_expr_if_mut(self, branch);
        if let Some(Expr::Block(otherwise)) = branch.else_branch.as_mut().map(|(_, e)| &mut **e) {
            self.visit_block_mut(&mut otherwise.block);
        }
    }

    fn visit_arm_mut(&mut self, arm: &mut syn::Arm) {
        visit_mut::visit_arm_mut(self, arm);
        if let Expr::Block(body) = &mut *arm.body {
            self.visit_block_mut(&mut body.block);
        }
    }

    fn visit_block_mut(&mut self, block: &mut syn::Block) {
        let count = block.stmts.len();
        for (number, statement) in (1..).zip(&mut block.stmts) {
            match statement {
                Stmt::Expr(Expr::Block(inner), end) if end.is_some() || number < count => {
                    self.visit_block_mut(&mut inner.block)
                }
                Stmt::Item(_) => {}
                _ => self.visit_stmt_mut(statement),
            }
        }
    }

    fn visit_local_init_mut(&mut self, init: &mut syn::LocalInit) {
        self.visit_expr_mut(&mut init.expr);
        if let Some(Expr::Block(otherwise)) = init.diverge.as_mut().map(|(_, e)| &mut **e) {
            self.visit_block_mut(&mut otherwise.block);
        }
    }

    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        self.found |= !is_macro(call, &OUR_MACROS) && self.reader.has_range(call.tokens.clone());
    }
}

/// Refuses each range that is left in `expr` and is not plainly a slice, unless its base is one of the
/// `locals` or is bound in `expr`.
pub(super) fn refuse_doubtful(reader: &Reader, expr: &Expr, locals: &[String]) -> Result<()> {
    let mut check = Check { reader, locals: locals.to_vec(), outcome: Ok(()) };
    check.visit_expr_mut(&mut expr.clone());
    check.outcome
}

struct Check<'a> {
    reader: &'a Reader,
    locals: Vec<String>,
    outcome: Result<()>,
}

impl Check<'_> {
    fn fail(&mut self, tokens: TokenStream, message: &str) {
        let written = self.reader.written(&Expr::Verbatim(tokens));
        self.outcome = self.outcome.clone().and(Err(Error::new_spanned(written, message)));
    }

    /// `as_slice` says that it is used as a slice could be.
    fn visit(&mut self, expr: &mut Expr, as_slice: bool) {
        let is_local =
            variable_of(expr).is_some_and(|name| self.locals.contains(&name.to_string()));
        if !is_local
            && rust_range(self.reader, expr).is_some_and(|has_bound| !(has_bound && as_slice))
        {
            return self.fail(
                expr.to_token_stream(),
                "in braces or a closure, Rust would take this for a whole slice; for its element, leave out the \
                 braces or bind it outside, as in `match b[..] { x => … }`, and for the slice write `&b[0..]`",
            );
        }
        match expr {
            Expr::Paren(inner) => self.visit(&mut inner.expr, as_slice),
            Expr::Group(inner) => self.visit(&mut inner.expr, as_slice),
            Expr::Reference(borrow) => self.visit(&mut borrow.expr, true),
            Expr::Index(index) => {
                self.visit(&mut index.expr, true);
                if let Some(mut inside) =
                    self.reader.brackets(index).and_then(|it| it.index.clone())
                {
                    self.visit(&mut inside, false);
                }
            }
            Expr::MethodCall(call) => {
                self.visit(&mut call.receiver, true);
                call.args.iter_mut().for_each(|argument| self.visit(argument, false));
            }
            _ => visit_mut::visit_expr_mut(self, expr),
        }
    }
}

impl VisitMut for Check<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        self.visit(expr, false);
    }

    fn visit_pat_ident_mut(&mut self, pattern: &mut syn::PatIdent) {
        self.locals.push(pattern.ident.to_string());
        visit_mut::visit_pat_ident_mut(self, pattern);
    }

    /// The name that a `let` binds is not yet in scope on its right.
    fn visit_local_mut(&mut self, local: &mut syn::Local) {
        local.init.iter_mut().for_each(|init| self.visit_local_init_mut(init));
        self.visit_pat_mut(&mut local.pat);
    }

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}

    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        let reader = self.reader;
        for other in reader.rewrite_arguments(call, |argument| self.visit(argument, false)) {
            if reader.has_range(other.clone()) {
                self.fail(
                    other,
                    "this argument of a macro is not an expression, so there is no telling how its section is used; \
                     bind the element outside, as in `match b[..] { x => m!(… x …) }`",
                );
            }
        }
    }
}
