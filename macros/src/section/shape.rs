//! What kind of Rust expression something is.

use syn::{BinOp, Expr, Ident, Lit, UnOp};

use super::model::Purity;
use super::tokens::{is_lower_case, is_upper_case};

/// The expression inside any parentheses, visible or not.
pub(super) fn bare(expr: &Expr) -> &Expr {
    match expr {
        Expr::Paren(inner) => bare(&inner.expr),
        Expr::Group(inner) => bare(&inner.expr),
        _ => expr,
    }
}

pub(super) fn is_compound_assignment(op: &BinOp) -> bool {
    use BinOp::*;
    matches!(
        op,
        AddAssign(_)
            | SubAssign(_)
            | MulAssign(_)
            | DivAssign(_)
            | RemAssign(_)
            | BitXorAssign(_)
            | BitAndAssign(_)
            | BitOrAssign(_)
            | ShlAssign(_)
            | ShrAssign(_)
    )
}

pub(super) fn is_comparison(op: &BinOp) -> bool {
    use BinOp::*;
    matches!(op, Eq(_) | Ne(_) | Lt(_) | Le(_) | Gt(_) | Ge(_))
}

pub(super) fn purity(expr: &Expr) -> Purity {
    match bare(expr) {
        Expr::Lit(literal) => match &literal.lit {
            Lit::Int(integer) if integer.suffix().is_empty() => Purity::Literal,
            _ => Purity::Constant,
        },
        Expr::Const(_) => Purity::Constant,
        Expr::Path(path) => match path.path.segments.last() {
            Some(last) if is_upper_case(&last.ident) => Purity::Constant,
            _ => Purity::Variable,
        },
        Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => {
            purity(&unary.expr).max(Purity::Variable)
        }
        Expr::Unary(unary) => purity(&unary.expr),
        Expr::Binary(binary) if !is_compound_assignment(&binary.op) => {
            purity(&binary.left).max(purity(&binary.right))
        }
        Expr::Cast(cast) => purity(&cast.expr).max(Purity::Constant),
        Expr::Field(field) => purity(&field.base).max(Purity::Variable),
        _ => Purity::Effects,
    }
}

/// The value of an integer literal, with or without a minus.
pub(super) fn literal(expr: &Expr) -> Option<i128> {
    match bare(expr) {
        Expr::Lit(syn::ExprLit { lit: Lit::Int(integer), .. }) => integer.base10_parse().ok(),
        Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => {
            literal(&unary.expr)?.checked_neg()
        }
        _ => None,
    }
}

/// Whether it is a path, with nothing after it but fields, and nothing before it but `*`.
pub(super) fn is_plain_place(expr: &Expr) -> bool {
    match bare(expr) {
        Expr::Path(_) => true,
        Expr::Field(field) => is_plain_place(&field.base),
        Expr::Unary(unary) => matches!(unary.op, UnOp::Deref(_)) && is_plain_place(&unary.expr),
        _ => false,
    }
}

/// The variable that a place lies in.
pub(super) fn variable_of(place: &Expr) -> Option<&Ident> {
    match bare(place) {
        Expr::Path(path) => path.path.get_ident().filter(|name| is_lower_case(name)),
        Expr::Field(field) => variable_of(&field.base),
        Expr::Index(index) => variable_of(&index.expr),
        Expr::Unary(unary) => variable_of(&unary.expr),
        _ => None,
    }
}

/// Whether a macro's path ends in one of `names`.
pub(super) fn is_macro(call: &syn::Macro, names: &[&str]) -> bool {
    call.path.segments.last().is_some_and(|last| names.iter().any(|name| last.ident == name))
}

/// The macros whose input is left for their own expansion.
pub(super) const OUR_MACROS: [&str; 4] =
    ["section", "try_section", "par_section", "expand_section"];

/// The two sides of an assignment, and its operator unless that is `=`.
pub(super) fn assignment(expr: &mut Expr) -> Option<(&mut Expr, Option<BinOp>, &mut Expr)> {
    match expr {
        Expr::Paren(inner) => assignment(&mut inner.expr),
        Expr::Group(inner) => assignment(&mut inner.expr),
        Expr::Assign(assign) => Some((&mut assign.left, None, &mut assign.right)),
        Expr::Binary(binary) if is_compound_assignment(&binary.op) => {
            Some((&mut binary.left, Some(binary.op), &mut binary.right))
        }
        _ => None,
    }
}

/// Whether its operator shows that it gives a `bool`.
pub(super) fn is_test(expr: &Expr) -> bool {
    match bare(expr) {
        Expr::Binary(binary) => match binary.op {
            BinOp::And(_) | BinOp::Or(_) => true,
            BinOp::BitAnd(_) | BinOp::BitOr(_) | BinOp::BitXor(_) => {
                is_test(&binary.left) || is_test(&binary.right)
            }
            op => is_comparison(&op),
        },
        Expr::Unary(unary) => matches!(unary.op, UnOp::Not(_)),
        Expr::Macro(call) => is_macro(&call.mac, &["matches"]),
        _ => false,
    }
}
