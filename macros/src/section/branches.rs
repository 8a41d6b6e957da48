//! The assignments of a statement, and the branches that they or an operand stand in.

use proc_macro2::{Span, TokenStream};
use quote::ToTokens;
use syn::visit_mut::VisitMut;
use syn::{Block, Error, Expr, Result, Stmt};

use super::model::Target;
use super::operands::Splitter;
use super::reader::Reader;
use super::scalars::{Timing, Usage};
use super::shape::{self, bare};
use super::slices;
use super::tokens::{code, generated, variable};

const ONE_IN_EACH: &str = "each branch of a conditional statement holds one assignment to a section, or nothing; \
    several at once are a tuple: `(a[..], b[..]) = (…, …)`";

/// Whether it is an `if` or a `match` with an assignment to a section in a branch.
pub(super) fn is_conditional(reader: &Reader, expr: &mut Expr) -> bool {
    let assigns = |expr: &mut Expr| match shape::assignment(expr) {
        Some((left, ..)) => {
            matches!(reader.indexed(bare(left)), Some((_, true)))
                || matches!(bare(left), Expr::Tuple(_))
        }
        None => is_conditional(reader, expr),
    };
    let in_block = |block: &mut Block| {
        block
            .stmts
            .iter_mut()
            .any(|it| matches!(it, Stmt::Expr(expr, _) if assigns(&mut expr.clone())))
    };
    let in_branch = |expr: &mut Expr| {
        if let Expr::Block(inner) = expr { in_block(&mut inner.block) } else { assigns(expr) }
    };
    match expr {
        Expr::If(branch) => {
            in_block(&mut branch.then_branch)
                || branch.else_branch.iter_mut().any(|(_, it)| in_branch(it))
        }
        Expr::Match(choice) => choice.arms.iter_mut().any(|arm| in_branch(&mut arm.body)),
        _ => false,
    }
}

impl Splitter<'_> {
    /// Rewrites the statement as the values that it assigns, each with its address.
    pub(super) fn assignments(&mut self, expr: &mut Expr) {
        let outcome = match expr {
            Expr::If(branch) => {
                return self.condition(branch, Self::assignments_in, Self::assignments);
            }
            Expr::Match(choice) => return self.choice(choice, Self::assignments),
            Expr::Block(inner) => return self.assignments_in(&mut inner.block),
            Expr::Tuple(unit) if unit.elems.is_empty() => return,
            _ => self.assign(expr),
        };
        self.note(outcome);
    }

    fn assignments_in(&mut self, block: &mut Block) {
        match &mut block.stmts[..] {
            [] => {}
            [Stmt::Expr(expr, _)] => self.assignments(expr),
            _ => self.note(Err(Error::new(block.brace_token.span.join(), ONE_IN_EACH))),
        }
    }

    fn assign(&mut self, expr: &mut Expr) -> Result<()> {
        let written = self.reader.written(expr);
        let (left, op, right) =
            shape::assignment(expr).ok_or_else(|| Error::new_spanned(&written, ONE_IN_EACH))?;
        let lefts = match bare(left) {
            Expr::Tuple(tuple) if !tuple.elems.is_empty() => tuple.elems.iter().map(bare).collect(),
            Expr::Tuple(_) | Expr::Array(_) => {
                let message = "several sections are assigned as a tuple: `(x[..], y[..]) = (…, …)`";
                return Err(Error::new_spanned(self.reader.written(left), message));
            }
            left => vec![left],
        };
        let (first, is_tuple) =
            (self.statement.targets.len(), matches!(bare(left), Expr::Tuple(_)));
        for left in lefts {
            let Some(place) = self.place(left)? else {
                let advice = match slices::is_element_wise(self.reader, right) {
                    true => "; to get one value, reduce, as in `let sum = section![#sum(a[..])]`",
                    false => "",
                };
                let message = format!(
                    "the left side must be a base with subscripts and fields, such as `a[..]`{advice}"
                );
                return Err(Error::new_spanned(self.reader.written(left), message));
            };
            self.statement.targets.push(Target { place, op });
        }
        let mut value = bare(right).clone();
        self.operand(&mut value, Usage::Value);
        slices::refuse_doubtful(self.reader, &value, &self.bound)?;
        let value = self.reader.ordinary(value, false)?;

        let (is_conditional, numbers) =
            (self.statement.is_conditional, first..self.statement.targets.len());
        let stored = |number: usize, value: TokenStream| {
            let (address, slot) = (
                variable("address", number, Span::mixed_site()),
                variable("slot", number, Span::mixed_site()),
            );
            let pair = if op.is_none() {
                code!(__stridewise::assigned(#address, #value))
            } else {
                code!((#address, #value))
            };
            if is_conditional { code!(#slot = __stridewise::Some(#pair);) } else { code!(#pair,) }
        };
        let values: Vec<_> =
            numbers.clone().map(|number| variable("value", number, Span::mixed_site())).collect();
        let (bind, stores): (_, TokenStream) = match is_tuple {
            true => (
                code!(let (#(#values,)*) = #value;),
                numbers.zip(&values).map(|(number, it)| stored(number, code!(#it))).collect(),
            ),
            false => (code!(), stored(first, value)),
        };
        *expr = Expr::Verbatim(if is_conditional {
            code!({ #bind #stores })
        } else {
            code!({ #bind (#stores) })
        });
        Ok(())
    }

    pub(super) fn condition(
        &mut self,
        branch: &mut syn::ExprIf,
        block: fn(&mut Self, &mut Block),
        otherwise: fn(&mut Self, &mut Expr),
    ) {
        let alone = !self.varies_but_by_name(&branch.cond);
        self.scoped(|this| {
            this.operand(&mut branch.cond, Usage::Value);
            let cond = branch.cond.clone();
            this.guarded(
                alone,
                move |inner| code!(if #cond { #inner } else { false }),
                |this| block(this, &mut branch.then_branch),
            );
        });
        if let Some((_, rest)) = &mut branch.else_branch {
            let cond = branch.cond.clone();
            self.guarded(
                alone,
                move |inner| code!(if #cond { false } else { #inner }),
                |this| otherwise(this, rest),
            );
        }
    }

    pub(super) fn choice(&mut self, choice: &mut syn::ExprMatch, body: fn(&mut Self, &mut Expr)) {
        // One arm is how an element is given a name, so clippy must not ask for a `let` in its place.
        if choice.arms.len() == 1 {
            choice.match_token.span = generated(choice.match_token.span);
        }
        let mut alone = !self.varies_but_by_name(&choice.expr);
        self.operand(&mut choice.expr, Usage::Place);
        let mut patterns = Vec::new();
        for arm in &mut choice.arms {
            alone &= !self.varies_but_by_name(&Expr::Verbatim(arm.pat.to_token_stream()));
            self.scoped(|this| {
                this.no_earlier(Timing::OnFirstUse, |this| this.visit_pat_mut(&mut arm.pat));
                let (value, before, pattern) = (choice.expr.clone(), patterns.clone(), arm.pat.clone());
                let guard = move |inner| code!(match #value { #(#before => false,)* #pattern => #inner, _ => false });
                this.guarded(alone, guard, |this| body(this, &mut arm.body));
            });
            patterns.push(arm.pat.clone());
        }
    }
}
