//! The procedural macros of `stridewise`, which re-exports and documents them.
//!
//! Each one parses its input, checks what the tokens alone can show, and expands to thin calls.
//! The arithmetic lives in the runtime.

#![forbid(unsafe_code)]

mod derive;
mod grouping;
#[cfg(feature = "printf")]
mod printf;
mod section;

use proc_macro::TokenStream;

/// Implements `Datatype` for a struct, or for a fieldless enum with an integer `repr`.
///
/// The `Datatype` trait describes the `#[datatype(…)]` attributes.
#[proc_macro_derive(Datatype, attributes(datatype))]
pub fn derive_datatype(input: TokenStream) -> TokenStream {
    derive::expand(input.into()).into()
}

/// The body of `section!` and `try_section!`, which pass their `$crate` first.
#[doc(hidden)]
#[proc_macro]
pub fn section(input: TokenStream) -> TokenStream {
    section::expand(input.into()).into()
}

/// Implements the runtime's `Concrete` for each length up to the given one.
#[doc(hidden)]
#[proc_macro]
pub fn each_length(last: TokenStream) -> TokenStream {
    let last: usize = last.to_string().parse().expect("the input is a number");
    let impls: String =
        (0..=last).map(|len| format!("impl Concrete for Fixed<{len}> {{}}")).collect();
    impls.parse().expect("they are Rust")
}

/// The body of the `printf` macros, which pass their `$crate` first.
#[cfg(feature = "printf")]
#[doc(hidden)]
#[proc_macro]
pub fn printf(input: TokenStream) -> TokenStream {
    printf::expand(input.into()).into()
}
