//! `section!`, `try_section!` and `par_section!`.
//!
//! Rust's grammar has no `a[1:5]` or `#i`, so [`reader`] parses those by hand, with [`subscript`] and
//! [`names`], and leaves placeholders that let syn parse the rest. [`form`] decides what the whole input
//! is, and [`operands`] takes an expression apart. [`domain`] and [`foresight`] write the checks, [`loops`] the bodies,
//! and [`expand`] the calls that they end in.

mod domain;
mod ellipsis;
mod expand;
mod expansion;
mod foresight;
mod form;
mod lone;
mod loops;
mod model;
mod names;
mod operands;
mod reader;
mod rows;
mod scalars;
mod shape;
mod slices;
mod spell;
mod split;
mod subscript;
#[cfg(test)]
mod tests;
mod tokens;

use proc_macro2::{TokenStream, TokenTree};

use model::{Context, Mode};

/// The input is `$crate`, `unsafe`, the mode, and then what the user wrote.
///
/// The expansion trusts whatever that path names, so its `unsafe` blocks are made of the caller's own
/// keyword.
pub(crate) fn expand(input: TokenStream) -> TokenStream {
    try_expand(input).unwrap_or_else(syn::Error::into_compile_error)
}

fn try_expand(input: TokenStream) -> syn::Result<TokenStream> {
    let mut tokens = input.into_iter();
    let context = match [tokens.next(), tokens.next(), tokens.next()] {
        [Some(krate), Some(TokenTree::Ident(vouch)), Some(TokenTree::Ident(mode))]
            if vouch == "unsafe" =>
        {
            let mode = match &*mode.to_string() {
                "tries" => Mode::Tries,
                "shares" => Mode::Shares,
                _ => Mode::Panics,
            };
            Context { krate, vouch, mode }
        }
        _ => {
            return Err(syn::Error::new(
                proc_macro2::Span::call_site(),
                "use `stridewise::section!`",
            ));
        }
    };
    let form = form::parse(&context, tokens.collect())?;
    expand::form(&context, &form)
}
