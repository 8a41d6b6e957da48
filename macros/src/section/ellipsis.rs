//! What a `[...]` adds to an expansion. The runtime's module of this name says how it works.

use proc_macro2::{Span, TokenStream};
use quote::quote_spanned;

use super::domain::{Applied, Part};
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
