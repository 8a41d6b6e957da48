//! Subscripts and fields, as the runtime spells them.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote_spanned};
use syn::Member;

use super::model::{Bound, Context, Purity, Stop, Subscript, Term, Value};
use super::tokens::{ends, generated, number};

/// An integer as an `i128`.
pub(super) fn value(Value { tokens, negated, purity, span, .. }: &Value) -> TokenStream {
    let span = generated(*span);
    match (purity, negated) {
        (Purity::Literal, false) => tokens.clone(),
        (Purity::Literal, true) => quote_spanned!(span=> -(#tokens)),
        (_, false) => quote_spanned!(span=> __stridewise::wide(#tokens)),
        (_, true) => quote_spanned!(span=> __stridewise::negated(#tokens)),
    }
}

fn bound(bound: &Bound, span: Span, value: &mut impl FnMut(&Value) -> TokenStream) -> TokenStream {
    let inside = bound.value().map(value);
    match bound {
        Bound::Open => quote_spanned!(span=> __stridewise::Open),
        Bound::At(_) => quote_spanned!(span=> __stridewise::Of(#inside)),
        Bound::FromEnd(_) => quote_spanned!(span=> __stridewise::FromEnd(#inside)),
    }
}

/// An index or a range that is written out, with what `value` gives for each integer, from left to
/// right. Any other subscript is `[..]`.
pub(super) fn subscript(
    subscript: &Subscript,
    span: Span,
    value: &mut impl FnMut(&Value) -> TokenStream,
) -> TokenStream {
    match subscript {
        Subscript::Index(index) => {
            let index = bound(index, span, value);
            quote_spanned!(span=> __stridewise::Index(#index))
        }
        Subscript::Range(lo, stop, step) if !is_all(subscript) => {
            let lo = bound(lo, span, value);
            let (name, inside) = match stop {
                Stop::Before(hi) => ("Before", bound(hi, span, value)),
                Stop::After(hi) => ("After", bound(hi, span, value)),
                Stop::Count(count) => ("Count", value(count)),
            };
            let name = Ident::new(name, span);
            let step = step.as_ref().map_or_else(|| number(1, span), value);
            quote_spanned!(span=> __stridewise::Range(#lo, __stridewise::#name(#inside), #step))
        }
        _ => quote_spanned!(span=> __stridewise::ALL),
    }
}

pub(super) fn is_all(subscript: &Subscript) -> bool {
    matches!(subscript, Subscript::Range(Bound::Open, Stop::Before(Bound::Open), None))
}

/// What a term's name, or else 1, is multiplied by.
pub(super) fn factor(
    term: &Term,
    span: Span,
    value: &mut impl FnMut(&Value) -> TokenStream,
) -> TokenStream {
    if let Some(literal) = term.literal() {
        return number(literal, span);
    }
    let sign = number(if term.negated { -1 } else { 1 }, span);
    term.factors
        .iter()
        .map(value)
        .fold(sign, |product, factor| quote_spanned!(span=> __stridewise::times(#product, #factor)))
}

/// Whether it is a range that walks down to the literal `-1`, as a loop does that ends with index 0.
pub(super) fn falls_below_zero(subscript: &Subscript) -> bool {
    matches!(subscript, Subscript::Range(_, Stop::Before(hi), Some(step))
        if hi.literal() == Some(-1) && step.negated)
}

/// The first negative literal that is an index or a bound.
pub(super) fn negative_literal(subscript: &Subscript) -> Option<i128> {
    let negative = |bound: &Bound| bound.literal().filter(|&index| index < 0);
    match subscript {
        Subscript::Index(index) => negative(index),
        // `0:=-1` is how an empty range at the start is written.
        Subscript::Range(lo, Stop::After(hi), _)
            if hi.literal() == Some(-1) && lo.literal() == Some(0) =>
        {
            None
        }
        Subscript::Range(lo, Stop::Before(hi) | Stop::After(hi), _) => {
            negative(lo).or(negative(hi))
        }
        Subscript::Range(lo, ..) => negative(lo),
        _ => None,
    }
}

/// A cursor's move to a field. Its offset and type are found in `const`, where nothing behind a pointer
/// can be reached.
pub(super) fn field(context: &Context, member: &Member) -> TokenStream {
    let span = generated(ends(&member.to_token_stream()).0);
    let measure = context.trust(quote_spanned!(span=> __stridewise::Probe::measure(__element, &raw mut (*__element).#member)));
    quote_spanned! {span=>
        .field(
            |__witness| {
                __witness.holds_its_fields();
                let _ = &(*__witness.element).#member;
                __witness.stores(|| { let _ = (*__witness.element).#member; });
            },
            const {
                let mut __probe = __stridewise::Probe::new();
                if false {
                    __stridewise::Probe::infer(&__probe)
                } else {
                    let __element = __stridewise::Probe::element(&mut __probe);
                    #measure
                }
            },
        )
    }
}
