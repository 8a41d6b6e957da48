//! `#[derive(Datatype)]`: `attr` and `model` read and check the input, and `expand` writes the impl.

mod attr;
mod expand;
mod model;

use proc_macro2::TokenStream;
use syn::DeriveInput;

use crate::grouping::parenthesize;

pub(crate) fn expand(input: TokenStream) -> TokenStream {
    let input: DeriveInput = match syn::parse2(parenthesize(input)) {
        Ok(input) => input,
        Err(error) => return error.into_compile_error(),
    };
    let mut errors = Vec::new();
    let krate = attr::crate_path(&input.attrs, &mut errors);
    let body = model::Body::new(&input, &mut errors);
    // Even a wrong input gets an impl, so that its uses do not add errors of their own.
    let mut output = expand::datatype(&input, &krate, body.filter(|_| errors.is_empty()));
    output.extend(errors.into_iter().map(syn::Error::into_compile_error));
    output
}
