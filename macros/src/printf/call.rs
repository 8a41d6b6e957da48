//! `printf!(item, FORMAT, arguments…)`

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::parse::ParseStream;
use syn::spanned::Spanned;
use syn::{Error, Expr, ExprLit, Lit, Result, Token};

use super::Crate;

pub(super) fn expand(krate: &Crate, input: ParseStream) -> Result<TokenStream> {
    let start = input.span();
    let operands: Vec<Expr> =
        input.parse_terminated(|input| input.parse(), Token![,])?.into_iter().collect();
    let (item, format, arguments) = match operands.as_slice() {
        [item, format, arguments @ ..] if !is_string(item) => (item, format, arguments),
        _ => return Err(Error::new(start, "write `printf!(item, FORMAT, arguments…)`")),
    };
    check_constant(format)?;

    let (count, is_in_reach) = (arguments.len(), is_in_reach_of_an_item(format));
    let mut early = TokenStream::new();
    let mut words = Vec::new();
    for (index, argument) in arguments.iter().enumerate() {
        let span = argument.span();
        let module = krate.module(span);
        if is_string(argument) {
            let literal = quote_spanned!(span=> #module::__private::literal(&#format, #index, #count, #argument));
            early.extend(quote!(#literal;));
            words.push(quote_spanned!(span=> &const { #literal }));
            continue;
        }
        let parameter = quote_spanned! {span=>
            const { #module::__private::Parameter::new(&#format, #index, #count) }
        };
        let mut value = quote!(&(#argument));
        if is_in_reach {
            value = with_type_checked(&module, &value, &quote!((&#format, #index, #count)), span);
        }
        let these = quote_spanned!(span=> #module::__private::words(#value, #parameter));
        words.push(quote!(::core::convert::AsRef::<[::core::primitive::u64]>::as_ref(&#these)));
    }
    let (span, module) = (format.span(), krate.module(format.span()));
    let call = quote_spanned!(span=> #module::__private::call(&#format, #count));
    let early = is_in_reach.then(|| quote!(const _: () = { #call; #early };));
    let checked = quote_spanned!(span=> const { #call });
    Ok(quote!((#item).__printf({ #early #checked }, &[#(#words),*])))
}

/// Whether `format` plainly names no generic parameter, so that an inner item can use it. Those are what
/// `cargo check` evaluates.
fn is_in_reach_of_an_item(format: &Expr) -> bool {
    let Expr::Path(syn::ExprPath { qself: None, path, .. }) = bare(format) else { return false };
    let is_module =
        |segment: &syn::PathSegment| !segment.ident.to_string().starts_with(char::is_uppercase);
    path.segments.iter().all(|segment| segment.arguments.is_none())
        && path.segments.iter().rev().skip(1).all(is_module)
}

/// The reference `value`, whose type a constant checks with those `arguments`. The runtime's `concrete`
/// module says how.
fn with_type_checked(
    module: &TokenStream,
    value: &TokenStream,
    arguments: &TokenStream,
    span: Span,
) -> TokenStream {
    let span = Span::mixed_site().located_at(span);
    let arguments = arguments.clone().into_iter().map(|mut token| {
        token.set_span(span);
        token
    });
    quote_spanned! {span=>
        match #value {
            __value => {
                use #module::__private as __stridewise;
                struct __Argument<T>(T);
                impl<__S: __stridewise::Value + ?::core::marker::Sized, __Lanes: __stridewise::Known>
                    __Argument<(__stridewise::PhantomData<__S>, __Lanes)>
                {
                    const CHECKED: __stridewise::PhantomData<(__stridewise::PhantomData<__S>, __Lanes)> = {
                        __stridewise::foresee::<__S, __Lanes> #(#arguments)*;
                        __stridewise::PhantomData
                    };
                }
                let __Argument::CHECKED = __stridewise::Erased(
                    __stridewise::Given(__value), (0, __stridewise::Axis(0)), __stridewise::PhantomData, __stridewise::PhantomData,
                ).2;
                __value
            }
        }
    }
}

/// An expression without the invisible groups that `macro_rules!` puts round it.
fn bare(expr: &Expr) -> &Expr {
    match expr {
        Expr::Group(group) => bare(&group.expr),
        _ => expr,
    }
}

fn is_string(expr: &Expr) -> bool {
    matches!(bare(expr), Expr::Lit(ExprLit { lit: Lit::Str(_), .. }))
}

fn check_constant(format: &Expr) -> Result<()> {
    let message = match bare(format) {
        text if is_string(text) => format!(
            "a log makes room for its formats beforehand, so name this one: write \
             `formats! {{ const NAME = {}; }}`, and pass `NAME` here and to `Log::new`",
            quote!(#text)
        ),
        Expr::Path(path) => match path.path.get_ident().map(ToString::to_string) {
            Some(name) if name.starts_with(char::is_lowercase) => format!(
                "`printf!` takes a constant from `formats!`; for a format known only at run time, \
                 write `item.record(&{name}, &[&a, &b])`"
            ),
            _ => return Ok(()),
        },
        _ => return Ok(()),
    };
    Err(Error::new_spanned(format, message))
}
