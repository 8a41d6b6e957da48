//! When an operand with no range in it is evaluated, and how each element then gets it.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Result, Stmt};

use super::model::{Mode, Operand, Purity};
use super::operands::{Splitter, cannot_leave};
use super::reader::Reader;
use super::shape::{self, bare, is_macro, is_plain_place, purity, variable_of};
use super::tokens::{any_token, code, ends, group, is_group, is_lower_case, is_punct, variable};
use super::{lone, names, slices};

/// What the surrounding expression does with an operand.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Usage {
    /// Consumes it, so each element needs a clone.
    Value,
    /// Consumes it, or reborrows it if it is a `&mut`.
    Argument,
    /// May only borrow it: a receiver, a side of a comparison, a scrutinee.
    Place,
    /// Borrows it with `&`, perhaps for longer than one element.
    Borrowed,
}

/// When a scalar is evaluated, from the earliest to the latest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Timing {
    /// Before the loop.
    Before,
    /// When an element first comes to it, as in a branch.
    OnFirstUse,
    /// Whenever an element comes to it, as in a statement.
    EachTime,
}

impl Splitter<'_> {
    pub(super) fn scalar(&mut self, expr: &mut Expr, usage: Usage) -> Result<()> {
        if let Expr::Reference(syn::ExprReference { mutability: Some(_), expr: place, .. }) =
            bare(expr)
        {
            self.refuse_change(place)?;
        }
        let (reader, inner) = (self.reader, bare(expr));
        let is_simple =
            is_cheap(inner) || (self.timing == Timing::EachTime && !slices::is_opaque(inner));
        if stays(expr, usage) {
            Ok(())
        } else if self.timing == Timing::Before || is_plain_place(inner) {
            self.before(expr, usage, None)
        } else if self.must_come_first(inner)? {
            let guard = self.guard()?;
            self.before(expr, usage, guard)
        } else if reader.indexed(inner).is_some() && !has_call(&reader.written(inner)) {
            let value = self.ordinary(inner, false)?;
            *expr = Expr::Verbatim(each_element(usage, quote!(&#value), ends(&value).0));
            Ok(())
        } else if is_simple && reader.marked(inner).is_none() {
            self.per_element(expr, usage)
        } else if self.timing == Timing::EachTime && reader.marked(inner).is_none() {
            *expr = Expr::Verbatim(self.ordinary(expr, false)?);
            Ok(())
        } else {
            self.on_first_use(expr, usage)
        }
    }

    /// `scalar` as Rust that compiles. `in_line` says that it comes before the loop.
    fn ordinary(&self, scalar: &Expr, in_line: bool) -> Result<TokenStream> {
        slices::refuse_doubtful(self.reader, scalar, &self.bound)?;
        let mut scalar = scalar.clone();
        if !in_line {
            let mut exits = Exits(None);
            exits.visit_expr_mut(&mut scalar);
            exits.0.map_or(Ok(()), |exit| Err(cannot_leave(self.reader, &exit)))?;
        }
        lone::expand(self.reader, self.parts, &mut scalar, in_line)?;
        self.reader.ordinary(scalar, in_line)
    }

    /// Adds what the body keeps, and gives its variable, which in the body is a reference.
    fn keep(&mut self, value: TokenStream, span: Span) -> Ident {
        self.statement.formula.scalars.push(self.statement.scalars.len());
        self.statement.scalars.push(value);
        variable("scalar", self.statement.scalars.len() - 1, span)
    }

    /// Evaluates `expr` before the loop, if there is no `guard` or that holds.
    fn before(&mut self, expr: &mut Expr, usage: Usage, guard: Option<TokenStream>) -> Result<()> {
        let (inner, span) = (bare(expr), ends(&expr.to_token_stream()).0);
        let value = self.ordinary(inner, true)?;
        let indexed = self.reader.indexed(inner).map(|(base, _)| self.reader.base_key(base));
        let overwritten =
            self.written.iter().any(|target| Some(&target.place.base_key) == indexed.as_ref());
        let is_lent = indexed.is_some() && usage >= Usage::Place && !overwritten;
        let mut value = match (is_lent, indexed) {
            (true, _) => quote_spanned!(span=> &#value),
            (_, Some(_)) => quote_spanned!(span=> __stridewise::each_element(&#value)),
            _ => value,
        };
        if let Some(guard) = &guard {
            value = quote_spanned!(span=> if #guard { __stridewise::Some(#value) } else { __stridewise::None });
        }
        let is_mut = matches!(inner, Expr::Reference(borrow) if borrow.mutability.is_some());
        let scalar = self.keep(value, span);
        let scalar = if guard.is_some() {
            quote_spanned!(span=> __stridewise::foreseen(#scalar))
        } else {
            quote!(#scalar)
        };
        *expr = Expr::Verbatim(match (is_mut, is_lent) {
            (true, _) => quote_spanned!(span=> (&mut **#scalar)),
            (_, true) => quote_spanned!(span=> (**#scalar)),
            _ => each_element(usage, scalar, span),
        });
        Ok(())
    }

    fn on_first_use(&mut self, expr: &mut Expr, usage: Usage) -> Result<()> {
        let (value, span) = (self.ordinary(bare(expr), false)?, ends(&expr.to_token_stream()).0);
        let is_indexed = self.reader.indexed(bare(expr)).is_some();
        let cell =
            if self.reader.context.mode == Mode::Shares { code!(shared_lazy) } else { code!(lazy) };
        let scalar = self.keep(code!(__stridewise::#cell()), span);
        let value = if is_indexed {
            quote_spanned!(span=> __stridewise::each_element(&#value))
        } else {
            value
        };
        *expr = Expr::Verbatim(each_element(
            usage,
            quote_spanned!(span=> #scalar.in_any_order(|| #value)),
            span,
        ));
        Ok(())
    }

    /// Whether a scalar in a branch cannot wait for the loop: it reads a base that the loop writes, or has
    /// a check that `try_section!` must make before the first write.
    fn must_come_first(&self, scalar: &Expr) -> Result<bool> {
        let written = self.reader.written(scalar);
        if self.written.iter().any(|target| borrows(&written, &path_of(&target.place.base))) {
            return Ok(true);
        }
        let is_checked = || Ok(self.ordinary(scalar, true)?.to_string().contains("try_section"));
        if self.reader.context.mode == Mode::Tries && self.timing == Timing::OnFirstUse {
            is_checked()
        } else {
            Ok(false)
        }
    }

    /// Whether any element comes to this point, as Rust that can stand among the scalars.
    fn guard(&self) -> Result<Option<TokenStream>> {
        if self.guards.is_empty() {
            return Ok(None);
        }
        let reached = self.guards.iter().rev().fold(code!(true), |inner, guard| guard(inner));
        let reached = self.reader.ordinary(Expr::Verbatim(reached), false)?;
        let (operands, mut is_element_wise) = (&self.statement.formula.operands, false);
        let hash = proc_macro2::Punct::new('#', proc_macro2::Spacing::Alone);
        let reached = replace(reached, &mut |name| {
            let number: usize = name.to_string().strip_prefix("__element")?.parse().ok()?;
            is_element_wise = true;
            Some(match operands.get(number)? {
                Operand::Part(place, _) => {
                    let written = &place.written;
                    Some(code!((&#written)))
                }
                Operand::Name(name) => Some(code!(#hash #name)),
                Operand::Reduction(_) => None,
            })
        });
        // A condition that cannot be asked on its own is taken to hold.
        let has_ranges = |reached: &TokenStream| {
            names::anywhere(reached).iter().all(|name| self.has_own_range(reached, name))
        };
        let Some(reached) = reached.filter(has_ranges) else { return Ok(None) };
        let reached = match is_element_wise {
            true => self.reader.with_clauses(self.reader.context.mode, &code!(#hash any(#reached))),
            false => reached,
        };
        let scalars = self
            .statement
            .formula
            .scalars
            .iter()
            .map(|&number| variable("scalar", number, Span::mixed_site()));
        let scalars: Vec<_> = scalars.collect();
        Ok(Some(code!(({
            #[allow(unreachable_patterns, unused_variables)]
            let __reached = match (#(&#scalars,)*) { (#(#scalars,)*) => #reached };
            __reached
        }))))
    }

    /// Whether `name` runs over the same indices in `tokens` as in the whole statement.
    fn has_own_range(&self, tokens: &TokenStream, name: &Ident) -> bool {
        let alone = format!("[#{name}]");
        let is_alone =
            any_token(tokens.clone(), &mut |token| token.to_string().replace(' ', "") == alone);
        is_alone
            || self
                .reader
                .clauses
                .iter()
                .any(|clause| clause.name == *name && super::domain::is_closed(&clause.range))
    }
}

/// A scalar for one element, given a reference to it.
fn each_element(usage: Usage, reference: TokenStream, span: Span) -> TokenStream {
    match usage {
        Usage::Place | Usage::Borrowed => quote_spanned!(span=> (*#reference)),
        _ => quote_spanned!(span=> __stridewise::each_element(#reference)),
    }
}

/// `tokens`, with what `with` gives in place of a name. If it gives `Some(None)`, there is no result.
fn replace(
    tokens: TokenStream,
    with: &mut impl FnMut(&Ident) -> Option<Option<TokenStream>>,
) -> Option<TokenStream> {
    let one = |token: TokenTree| match &token {
        TokenTree::Group(old) => {
            Some(group(old.delimiter(), replace(old.stream(), with)?, old.span()).into())
        }
        TokenTree::Ident(name) => with(name).unwrap_or_else(|| Some(token.clone().into())),
        _ => Some(TokenStream::from(token)),
    };
    tokens.into_iter().map(one).collect()
}

/// The variable that a base lies in, and the fields that lead to it.
fn path_of(base: &TokenStream) -> Vec<String> {
    let mut path = Vec::new();
    let is_plain = syn::parse2(base.clone()).is_ok_and(|base| is_plain_place(&base));
    any_token(base.clone(), &mut |token| {
        match token {
            TokenTree::Ident(name) if name != "mut" => path.push(name.to_string()),
            TokenTree::Literal(index) if is_plain => path.push(index.to_string()),
            _ => {}
        }
        false
    });
    // In any other base, each name could be the variable.
    if is_plain { path } else { vec![path.join("|")] }
}

/// Whether `tokens` mention the place at `path`, or something that holds it.
fn borrows(tokens: &TokenStream, path: &[String]) -> bool {
    let tokens: Vec<_> = tokens.clone().into_iter().collect();
    tokens.iter().enumerate().any(|(at, token)| match token {
        TokenTree::Group(inside) => borrows(&inside.stream(), path),
        TokenTree::Ident(name)
            if path.first().is_some_and(|first| first.split('|').any(|it| name == it)) =>
        {
            let is_field = at > 0
                && is_punct(tokens.get(at - 1), '.')
                && !is_punct(tokens.get(at.wrapping_sub(2)), '.');
            let parts_ways =
                path[1..].iter().zip((at + 1..).step_by(2)).map_while(|(field, dot)| {
                    let is_call =
                        is_group(tokens.get(dot + 2), proc_macro2::Delimiter::Parenthesis)
                            || is_punct(tokens.get(dot + 2), ':');
                    (is_punct(tokens.get(dot), '.') && !is_call)
                        .then(|| tokens.get(dot + 1).is_some_and(|it| it.to_string() != *field))
                });
            !is_field && !{ parts_ways }.any(|differs| differs)
        }
        _ => false,
    })
}

fn has_call(tokens: &TokenStream) -> bool {
    let tokens: Vec<_> = tokens.clone().into_iter().collect();
    tokens.iter().enumerate().any(|(at, token)| match token {
        TokenTree::Group(inside) => {
            let before = tokens.get(at.wrapping_sub(1));
            let follows_a_name = matches!(before, Some(TokenTree::Ident(_)))
                || is_punct(before, '>')
                || is_punct(before, '!');
            (follows_a_name && inside.delimiter() != proc_macro2::Delimiter::Bracket)
                || has_call(&inside.stream())
        }
        _ => false,
    })
}

/// Whether a range-free operand means the same, or only compiles, where it stands.
fn stays(expr: &Expr, usage: Usage) -> bool {
    const DIVERGING: [&str; 4] = ["panic", "unreachable", "todo", "unimplemented"];
    const LITERALS: [&str; 4] = ["concat", "stringify", "env", "include_str"];
    match bare(expr) {
        Expr::Closure(_) => true,
        Expr::Macro(call) => is_macro(&call.mac, &DIVERGING) || is_macro(&call.mac, &LITERALS),
        Expr::Reference(reference) => {
            is_plain_place(&reference.expr) || purity(&reference.expr) <= Purity::Constant
        }
        Expr::Path(_) if variable_of(expr).is_none() => true,
        _ => purity(expr) <= Purity::Constant || (usage != Usage::Value && is_plain_place(expr)),
    }
}

/// Whether it does so little by itself that nobody could tell how often it is done. Leaving it in the
/// loop lets the optimiser move it, and vectorise the rest.
fn is_cheap(expr: &Expr) -> bool {
    const ARITHMETIC: &str = "abs ceil clamp cos exp floor from len ln max min mul_add pow powf powi recip round signum sin sqrt tan";
    let is_arithmetic = |name: &Ident| ARITHMETIC.split(' ').any(|known| name == known);
    match expr {
        Expr::Binary(_)
        | Expr::Unary(_)
        | Expr::Cast(_)
        | Expr::Tuple(_)
        | Expr::Array(_)
        | Expr::Range(_) => true,
        Expr::If(_) | Expr::Match(_) | Expr::Struct(_) | Expr::Reference(_) | Expr::Assign(_) => {
            true
        }
        Expr::MethodCall(call) => {
            is_arithmetic(&call.method)
                && !(call.args.is_empty() && (call.method == "min" || call.method == "max"))
        }
        Expr::Call(call) => match &*call.func {
            Expr::Path(path) => path.path.segments.last().is_some_and(|last| {
                !is_lower_case(&last.ident)
                    || is_arithmetic(&last.ident) && path.path.segments.len() > 1
            }),
            _ => false,
        },
        _ => false,
    }
}

/// Whether an argument of a macro could as well be a pattern that binds its names.
pub(super) fn could_be_a_pattern(expr: &Expr) -> bool {
    match bare(expr) {
        Expr::Path(_) | Expr::Lit(_) | Expr::Infer(_) | Expr::Struct(_) => true,
        Expr::Reference(borrow) => could_be_a_pattern(&borrow.expr),
        Expr::Tuple(syn::ExprTuple { elems, .. }) | Expr::Array(syn::ExprArray { elems, .. }) => {
            elems.iter().all(could_be_a_pattern)
        }
        Expr::Call(call) => {
            variable_of(&call.func).is_none()
                && is_cheap(bare(expr))
                && call.args.iter().all(could_be_a_pattern)
        }
        _ => false,
    }
}

/// The variables that `expr` may change between elements: those that one of its statements assigns to,
/// or hands to a call.
pub(super) fn changed_by(reader: &Reader, expr: &Expr) -> Vec<String> {
    /// With whether it is inside a branch.
    struct Changes<'r>(&'r Reader, Vec<String>, bool);

    impl Changes<'_> {
        fn note(&mut self, place: &Expr) {
            let place =
                if let Expr::Reference(borrow) = bare(place) { &*borrow.expr } else { place };
            let place = if let Expr::MethodCall(call) = bare(place) {
                return self.note(&call.receiver);
            } else {
                place
            };
            if !matches!(self.0.indexed(bare(place)), Some((_, true))) {
                self.1.extend(variable_of(place).map(Ident::to_string));
            }
        }
    }

    impl VisitMut for Changes<'_> {
        fn visit_expr_mut(&mut self, expr: &mut Expr) {
            // Braces of their own, and whatever else has no range in it, are evaluated as one.
            if slices::is_element_wise(self.0, expr)
                || self.0.has_name(expr.to_token_stream())
                || self.2
            {
                visit_mut::visit_expr_mut(self, expr);
            }
        }

        fn visit_block_mut(&mut self, block: &mut syn::Block) {
            let count = block.stmts.len();
            for (number, statement) in (1..).zip(&mut block.stmts) {
                let Stmt::Expr(expr, end) = statement else { continue };
                if let Some((left, ..)) = shape::assignment(expr) {
                    self.note(left);
                } else if end.is_some() || number < count {
                    match expr {
                        Expr::MethodCall(call) => [&*call.receiver]
                            .into_iter()
                            .chain(&call.args)
                            .for_each(|it| self.note(it)),
                        Expr::Call(call) => {
                            call.args.iter().for_each(|argument| self.note(argument))
                        }
                        _ => {}
                    }
                }
            }
            let outer = std::mem::replace(&mut self.2, true);
            visit_mut::visit_block_mut(self, block);
            self.2 = outer;
        }

        fn visit_expr_if_mut(&mut self, branch: &mut syn::ExprIf) {
            self.visit_expr_mut(&mut branch.cond);
            self.visit_block_mut(&mut branch.then_branch);
            branch
                .else_branch
                .iter_mut()
                .for_each(|(_, rest)| visit_mut::visit_expr_mut(self, rest));
        }

        fn visit_arm_mut(&mut self, arm: &mut syn::Arm) {
            visit_mut::visit_expr_mut(self, &mut arm.body);
        }
    }

    let mut changes = Changes(reader, Vec::new(), false);
    changes.visit_expr_mut(&mut expr.clone());
    changes.1
}

/// Finds a way out of the closure that a scalar is put in.
struct Exits(Option<Expr>);

impl VisitMut for Exits {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Try(_) | Expr::Await(_) | Expr::Return(_) => self.0 = Some(expr.clone()),
            Expr::Closure(_) | Expr::Async(_) => {}
            _ => visit_mut::visit_expr_mut(self, expr),
        }
    }

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
}
