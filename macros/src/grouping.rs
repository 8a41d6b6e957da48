//! Keeps the expressions that `macro_rules!` passes in whole.
//!
//! An `$n:expr` arrives in an invisible group. The compiler ignores such a group in what a
//! procedural macro emits, so `$n * 2` with `1 + 2` would come to 5.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use syn::{Expr, ExprUnary, UnOp};

/// `tokens`, with parentheses for each invisible group that needs them. Attributes stay as they are.
pub(crate) fn parenthesize(tokens: TokenStream) -> TokenStream {
    let mut tokens: Vec<_> = tokens.into_iter().collect();
    for index in 0..tokens.len() {
        let is = |at: usize, wanted| matches!(tokens.get(at), Some(TokenTree::Punct(mark)) if mark.as_char() == wanted);
        let TokenTree::Group(group) = &tokens[index] else { continue };
        if group.delimiter() == Delimiter::Bracket && is(index.wrapping_sub(1), '#') {
            continue;
        }
        let inner = parenthesize(group.stream());
        let delimiter = match group.delimiter() {
            Delimiter::None if could_split(inner.clone(), is(index + 1, '.')) => {
                Delimiter::Parenthesis
            }
            other => other,
        };
        let mut rebuilt = Group::new(delimiter, inner);
        rebuilt.set_span(group.span());
        tokens[index] = rebuilt.into();
    }
    tokens.into_iter().collect()
}

/// Whether `tokens` are an expression that an operator beside it could split.
fn could_split(tokens: TokenStream, before_dot: bool) -> bool {
    match syn::parse2(tokens) {
        // A negative literal may be a const argument, which takes no parentheses.
        Ok(Expr::Unary(ExprUnary { op: UnOp::Neg(_), expr, .. }))
            if matches!(*expr, Expr::Lit(_)) =>
        {
            before_dot
        }
        Ok(Expr::Unary(_) | Expr::Binary(_) | Expr::Cast(_) | Expr::Range(_)) => true,
        Ok(Expr::Reference(_) | Expr::RawAddr(_) | Expr::Closure(_)) => true,
        _ => false,
    }
}
