//! `formats!` and `printf!`. The parser of formats is a `const fn` in the runtime; what these add
//! is spans, so that its verdict lands on the guilty format or argument.

mod call;
mod formats;

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::quote_spanned;
use syn::parse::{ParseStream, Parser};
use syn::{Error, Ident};

use crate::grouping::parenthesize;

pub(crate) fn expand(input: TokenStream) -> TokenStream {
    let parser = |input: ParseStream| {
        let krate = Crate(input.parse()?);
        if input.parse::<Ident>()? == "formats" {
            formats::expand(&krate, input)
        } else {
            call::expand(&krate, input)
        }
    };
    parser.parse2(parenthesize(input)).unwrap_or_else(Error::into_compile_error)
}

/// The wrapper's `$crate`.
struct Crate(TokenTree);

impl Crate {
    /// The path of the runtime's `printf` module, which errors will place at `span`.
    fn module(&self, span: Span) -> TokenStream {
        let mut krate = self.0.clone();
        krate.set_span(krate.span().located_at(span));
        quote_spanned!(span=> #krate::printf)
    }
}
