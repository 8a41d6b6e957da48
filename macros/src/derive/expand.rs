//! Writes the impl.
//!
//! Its soundness must not rest on any token meaning what it seems to. The only path that is
//! trusted is that of the trait being implemented, whose `__DERIVE` holds the helpers; the compiler
//! checks the others against the trait. No expression or type of the user's enters a body.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{DeriveInput, Generics, Ident, Path, Type};

use super::model::{Body, Field};

/// The bodies of the trait's items.
struct Items {
    layout: TokenStream,
    fields: TokenStream,
}

/// The impl for `input`. Without a `body`, it only has to pass type checking.
pub(super) fn datatype(input: &DeriveInput, krate: &Path, body: Option<Body>) -> TokenStream {
    let (items, bounds) = match body {
        Some(Body::Struct(fields)) => {
            (structure(krate, &fields), bounds(&input.generics, krate, &fields))
        }
        Some(Body::Enum { repr, variants }) => {
            (enumeration(krate, &input.ident, &repr, &variants), Vec::new())
        }
        None => (structure(krate, &[]), Vec::new()),
    };
    let Items { layout, fields } = items;
    let (parameters, arguments, where_clause) = input.generics.split_for_impl();
    let predicates = where_clause.into_iter().flat_map(|clause| &clause.predicates);
    let (name, byte) = (&input.ident, quote!(::core::primitive::u8));
    quote! {
        #[automatically_derived]
        unsafe impl #parameters #krate::Datatype for #name #arguments
        where
            Self: ::core::marker::Sized,
            #(#predicates,)*
            #(#bounds,)*
        {
            const LAYOUT: &'static #krate::Layout<'static> = &#layout;

            #[inline]
            unsafe fn __fields<const __OPERATION: #byte>(
                __this: *mut Self,
                __packed: *mut #byte,
            ) -> ::core::primitive::bool {
                #fields
            }
        }
    }
}

fn helpers(krate: &Path, span: Span) -> TokenStream {
    quote_spanned!(span=> <Self as #krate::Datatype>::__DERIVE)
}

fn structure(krate: &Path, fields: &[Field]) -> Items {
    let (mut offsets, mut layouts, mut steps) = (vec![], vec![], vec![]);
    for &Field { ref member, span, as_bytes, .. } in fields {
        // All that mentions a field has one span, so that a wrong type there is one error.
        let derive = helpers(krate, span);
        let method = Ident::new(if as_bytes { "bytes" } else { "field" }, span);
        let pointer = quote_spanned!(span=> #derive.#method(&raw const (*__this).#member));
        offsets.push(quote_spanned!(span=> #derive.offset(__this, #pointer)));
        layouts.push(quote_spanned!(span=> #derive.layout(#pointer)));
        steps.push(quote_spanned!(span=> __cursor.apply(|__this| #pointer)));
    }
    let derive = helpers(krate, Span::call_site());
    let list = |entries: &[TokenStream]| {
        quote!(&const {
            let __room = #derive.uninit();
            let __this = __room.as_ptr();
            [#(unsafe { #entries }),*]
        })
    };
    let (offsets, layouts) = (list(&offsets), list(&layouts));
    // The pattern proves that these are fields of a struct: not of a union, nor through `Deref`.
    let names = fields.iter().map(|field| &field.member);
    let witness = (!fields.is_empty())
        .then(|| quote!(let _ = |__value: &Self| { let Self { #(#names: _,)* .. } = *__value; };));
    Items {
        layout: quote!(#derive.record(&#derive.members(#offsets, #layouts))),
        fields: quote! {
            #witness
            #derive.each_field::<__OPERATION>(__this, __packed, |__cursor| {
                #(unsafe { #steps };)*
            })
        },
    }
}

fn enumeration(krate: &Path, name: &Ident, repr: &Ident, variants: &[Ident]) -> Items {
    let derive = helpers(krate, Span::call_site());
    let name = name.unraw().to_string();
    let repr = quote!(::core::primitive::#repr);
    Items {
        layout: quote! {
            #derive.enumeration(&const {
                #derive.tag::<#repr>(#name, &const {
                    [#(unsafe { #derive.variant::<#repr>(Self::#variants {}) }),*]
                })
            })
        },
        // The match proves that these are all the variants, and that none has a field.
        fields: quote! {
            let _ = |__value: &Self| match *__value { #(Self::#variants {})|* => {} };
            #derive.each_field::<__OPERATION>(__this, __packed, |_| {})
        },
    }
}

/// A bound for each field whose type depends on a parameter. The others are checked in the bodies.
fn bounds(generics: &Generics, krate: &Path, fields: &[Field]) -> Vec<TokenStream> {
    let types = || generics.type_params().map(|parameter| &parameter.ident);
    let consts = || generics.const_params().map(|parameter| &parameter.ident);
    let bound = |field: &Field| {
        let is_parameter = |name: &Ident| {
            types().any(|parameter| parameter == name)
                || (name == "Self" && types().next().is_some())
                || (field.as_bytes && consts().any(|parameter| parameter == name))
        };
        let ty = field.ty;
        let required = if field.as_bytes {
            quote!(#krate::__private::PlainData)
        } else {
            quote!(#krate::Datatype)
        };
        mentions(ty.to_token_stream(), &is_parameter).then(|| quote!(#ty: #required))
    };
    fields.iter().filter(|field| !is_phantom(field.ty)).filter_map(bound).collect()
}

/// Markers need no bound, and two that differ only in a lifetime would make theirs ambiguous.
fn is_phantom(ty: &Type) -> bool {
    match ty {
        Type::Group(group) => is_phantom(&group.elem),
        Type::Path(ty) => ty.path.segments.last().is_some_and(|last| last.ident == "PhantomData"),
        _ => false,
    }
}

fn mentions(tokens: TokenStream, is_wanted: &impl Fn(&Ident) -> bool) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(name) => is_wanted(&name),
        TokenTree::Group(group) => mentions(group.stream(), is_wanted),
        _ => false,
    })
}
