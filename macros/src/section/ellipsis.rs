//! What a `[...]` adds to an expansion. The runtime's module of this name says how it works.

use proc_macro2::{Span, TokenStream};
use quote::quote_spanned;

use super::domain::{Applied, Domain, Part};
use super::model::{ELLIPSIS, Place, Step};
use super::tokens::variable;

/// The first of the subscripts that the `[...]` of `part` is written as.
pub(super) fn first_subscript<'p, 'a>(part: &'p Part<'a>) -> Option<&'p Applied<'a>> {
    let before = &part.place.steps[..part.place.ellipsis?];
    part.subscripts.get(before.iter().filter(|step| matches!(step, Step::Subscript(..))).count())
}

/// `cursor`, with an axis for the step at `position` if that is one of those subscripts.
pub(super) fn pad(
    checks: &mut TokenStream,
    place: &Place,
    position: usize,
    cursor: TokenStream,
    span: Span,
) -> TokenStream {
    let Some(first) = place.ellipsis.filter(|first| (*first..first + ELLIPSIS).contains(&position))
    else {
        return cursor;
    };
    let widths = place.steps[position + 1..].iter().map_while(|step| match step {
        Step::Subscript(each, _) => Some(each.width()),
        Step::Field(_) => None,
    });
    let others = (0..widths.sum())
        .fold(quote_spanned!(span=> ()), |fewer, _: usize| quote_spanned!(span=> (#fewer,)));
    let here = variable("padded", 0, span);
    checks.extend(quote_spanned!(span=> let #here = #cursor;));
    let enough = (position == first).then(
        || quote_spanned!(span=> .has_enough(#here.spare::<(#others,)>().stridewise_answer())),
    );
    quote_spanned!(span=> #here #enough.pad(#here.spare::<#others>().stridewise_answer()))
}

/// What the types must show of the `[...]` in `part`, once its cursor is whole.
pub(super) fn check(domain: &Domain, part: &Part) -> Option<TokenStream> {
    let (own, cursor) = (first_subscript(part)?, part.variable("cursor"));
    let (span, after) = (own.span, &part.place.steps[part.place.ellipsis? + ELLIPSIS..]);
    let mut checks = TokenStream::new();
    if !after.is_empty() && after.iter().all(|step| matches!(step, Step::Subscript(..))) {
        checks.extend(
            quote_spanned!(span=> #cursor.is_innermost(#cursor.indexable().stridewise_answer());),
        );
    }
    let shares = |other: &&Part| first_subscript(other).is_some_and(|it| it.axes == own.axes);
    if let Some(first) = domain.parts.iter().find(shares).filter(|it| it.number != part.number) {
        let first = variable("cursor", first.number, span);
        let cursor = variable("cursor", part.number, span);
        checks.extend(quote_spanned! {span=>
            let __ranks = (#first.stands_for(), #cursor.stands_for());
            __stridewise::same_rank(__ranks);
        });
    }
    Some(checks)
}

/// The call that drops the absent axes from the `view` of `part`, if it may have any.
pub(super) fn without_absent_axes(part: &Part, view: &TokenStream) -> Option<TokenStream> {
    let (span, cursor, first) =
        (part.span(), part.variable("cursor"), first_subscript(part)?.axes[0]);
    Some(quote_spanned! {span=>
        match #view {
            __view => {
                let __shape = #cursor.present(__view.shape(), #first);
                __view.reshape(__shape)
            }
        }
    })
}
