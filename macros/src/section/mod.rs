//! `section!`, `try_section!` and `par_section!`.
//!
//! Rust's grammar has no `a[1:5]` or `#i`, so [`reader`] parses those by hand, with [`subscript`] and
//! [`names`], and leaves placeholders that let syn parse the rest. [`form`] decides what the whole input
//! is, and [`operands`] takes an expression apart. [`domain`] and [`loops`] find the axes. [`checks`] and
//! [`foresight`] write the checks, [`body`] the bodies, and [`expand`] the calls that they end in. Ahead of
//! all that, [`sketch`] writes something for editors.

mod body;
mod branches;
mod checks;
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
mod sketch;
mod slices;
mod spell;
mod split;
mod subscript;
#[cfg(test)]
mod tests;
mod tokens;

use proc_macro2::{Span, TokenStream, TokenTree};

use model::{Context, Form, Mode};
use tokens::code;

/// The input is `$crate`, `unsafe`, the mode, and then what the user wrote.
///
/// The expansion trusts whatever that path names, so its `unsafe` blocks are made of the caller's own
/// keyword.
pub(crate) fn expand(input: TokenStream) -> TokenStream {
    expand_for(sketch::is_wanted(), input)
}

fn expand_for(is_editor: bool, input: TokenStream) -> TokenStream {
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
            return syn::Error::new(Span::call_site(), "use `stridewise::section!`")
                .into_compile_error();
        }
    };
    let (input, krate) = (tokens.collect(), &context.krate);
    let sketch = is_editor.then(|| sketch::statement(krate, &input));
    match form::parse(&context, input).and_then(|form| Ok((expand::form(&context, &form)?, form))) {
        // As a statement this is a block and then a negation, which the runtime's `Unused` refuses.
        Ok((elements, Form::Iterate(_))) => {
            code!({ #sketch } - #krate::__private::Unused(#elements, 0))
        }
        Ok((value, _)) if !is_editor => value,
        Err(error) if !is_editor => error.into_compile_error(),
        Ok((value, _)) => code!({ #sketch #value }),
        Err(error) => {
            let error = error.into_compile_error();
            code!({ #sketch #error })
        }
    }
}
