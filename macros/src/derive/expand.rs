//! Writes the impl.
//!
//! Its soundness must not rest on any token meaning what it seems to. The only path that is
//! trusted is that of the trait being implemented, whose `__DERIVE` holds the helpers; the compiler
//! checks the others against the trait. A discriminant enters only safe code, and the only type of the
//! user's that enters a body is the one after `as`.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{DeriveInput, Generics, Ident, Path, Type};

use super::attr::Treatment;
use super::model::{Body, Field, Variant};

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
        Some(Body::Fieldless { repr, variants }) => {
            (fieldless(krate, &input.ident, &repr, &variants), Vec::new())
        }
        Some(Body::Enum { repr, variants }) => {
            let fields = variants.iter().flat_map(|variant| &variant.fields);
            (
                enumeration(krate, &input.ident, &repr, &variants),
                bounds(&input.generics, krate, fields),
            )
        }
        None => (Items { layout: quote!(#krate::Layout::BYTE), fields: quote!(false) }, Vec::new()),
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

/// The field at `address`, as a pointer to what it packs as.
///
/// All that mentions a field has one span, so that a wrong type there is one error.
fn pointer(krate: &Path, field: &Field, address: TokenStream) -> TokenStream {
    let (span, derive) = (field.span, helpers(krate, field.span));
    match &field.treatment {
        Treatment::Bytes => quote_spanned!(span=> #derive.bytes(#address)),
        Treatment::As(ty) => quote_spanned!(span=> #derive.converted::<#ty, _>(#address)),
        _ => quote_spanned!(span=> #derive.field(#address)),
    }
}

fn structure(krate: &Path, fields: &[Field]) -> Items {
    let (mut offsets, mut layouts, mut steps) = (vec![], vec![], vec![]);
    for field @ &Field { ref member, span, .. } in fields {
        let (derive, address) =
            (helpers(krate, span), quote_spanned!(span=> &raw mut (*__this).#member));
        if matches!(field.treatment, Treatment::Default) {
            steps.push(quote_spanned!(span=> __cursor.default(|__this| #address)));
        }
        if !field.packs() {
            continue;
        }
        let pointer = pointer(krate, field, address);
        offsets.push(quote_spanned!(span=> #derive.offset(__this, #pointer)));
        layouts.push(quote_spanned!(span=> #derive.layout(#pointer)));
        steps.push(quote_spanned!(span=> __cursor.apply(|__this| #pointer)));
    }
    let derive = helpers(krate, Span::call_site());
    let list = |entries: &[TokenStream]| {
        quote!(&const {
            let mut __room = #derive.uninit();
            let __this: *mut Self = __room.as_mut_ptr();
            [#(unsafe { #entries }),*]
        })
    };
    let (offsets, layouts) = (list(&offsets), list(&layouts));
    let names = fields.iter().map(|field| &field.member);
    let skips = fields.iter().any(|field| matches!(field.treatment, Treatment::Skip));
    let defaults = fields.iter().any(|field| matches!(field.treatment, Treatment::Default));
    Items {
        layout: quote!(#derive.record_with(#skips, #defaults, &#derive.members(#offsets, #layouts))),
        // The pattern proves that these are all the fields of a struct: not of a union, nor through `Deref`.
        fields: quote! {
            let _ = |__value: &Self| { let Self { #(#names: _,)* } = *__value; };
            #derive.each_field::<__OPERATION>(__this, __packed, |__cursor| {
                #(unsafe { #steps };)*
            })
        },
    }
}

fn fieldless(krate: &Path, name: &Ident, repr: &Ident, variants: &[Ident]) -> Items {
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

fn enumeration(krate: &Path, name: &Ident, repr: &Ident, variants: &[Variant]) -> Items {
    let derive = helpers(krate, Span::call_site());
    let (name, count) = (name.unraw().to_string(), variants.len());
    let repr = quote!(::core::primitive::#repr);
    let (mut tags, mut payloads) = (vec![], vec![]);
    let (mut checks, mut packs, mut unpacks) = (vec![], vec![], vec![]);
    // The last discriminant that was written out, and the number of its variant.
    let mut given = (quote!(0), 0);
    for (number, Variant { name, discriminant, fields }) in variants.iter().enumerate() {
        given = discriminant.map_or(given, |value| (quote!(#value), number));
        let (value, later) = (&given.0, (number - given.1) as u128);
        tags.push(quote!(#derive.tag_after::<#repr>(#value, #later)));

        let VariantCode { pattern, layouts, check, pack, unpack } =
            VariantCode::of(krate, name, fields);
        let arm = if number + 1 < count { quote!(#number) } else { quote!(_) };
        payloads.push(quote!(&const { #derive.payload(&const { [#(#layouts),*] }) }));
        checks.push(quote!(#arm => { #(#check;)* }));
        packs.push(
            quote!(Self::#name { #(#pattern),* } => { __cursor.start::<#number>(); #(#pack;)* }),
        );
        unpacks.push(quote!(#arm => Self::#name { #(#unpack),* }));
    }
    Items {
        layout: quote! {
            #derive.encoded::<#repr>(#name, &const {
                #derive.variants::<#repr, #count>(&const { [#(#tags),*] }, &const { [#(#payloads),*] })
            })
        },
        // The match and the constructors prove that these are all the variants and fields.
        fields: quote! {
            unsafe {
                #derive.each_variant::<__OPERATION>(
                    __this,
                    __packed,
                    #[inline(always)] |__number, __cursor| match __number { #(#checks)* },
                    #[inline(always)] |__value, __cursor| match *__value { #(#packs)* },
                    #[inline(always)] |__number, __cursor| match __number { #(#unpacks,)* },
                )
            }
        },
    }
}

/// What is written for each field of a variant.
#[derive(Default)]
struct VariantCode {
    pattern: Vec<TokenStream>,
    layouts: Vec<TokenStream>,
    check: Vec<TokenStream>,
    pack: Vec<TokenStream>,
    unpack: Vec<TokenStream>,
}

impl VariantCode {
    fn of(krate: &Path, variant: &Ident, fields: &[Field]) -> Self {
        let mut code = Self::default();
        for (number, field @ &Field { ref member, span, .. }) in fields.iter().enumerate() {
            let (derive, binding) =
                (helpers(krate, span), format_ident!("__field{number}", span = span));
            let exact = pointer(krate, field, quote_spanned!(span=> &raw mut *#binding));
            let pointer =
                pointer(krate, field, quote_spanned!(span=> (&raw const *#binding).cast_mut()));
            let projection = quote_spanned! {span=>
                |__value| match *__value {
                    Self::#variant { #member: ref mut #binding, .. } => #exact,
                    _ => #derive.absent(),
                }
            };
            code.pattern.push(quote_spanned!(span=> #member: ref #binding));
            code.layouts.push(quote_spanned!(span=> #derive.projected(#projection)));
            code.check.push(quote_spanned!(span=> __cursor.check(#projection)));
            code.pack.push(quote_spanned!(span=> __cursor.pack(#pointer)));
            code.unpack.push(quote_spanned!(span=> #member: __cursor.unpack(#projection)));
        }
        code
    }
}

/// A bound for each field whose type depends on a parameter. The others are checked in the bodies.
fn bounds<'a>(
    generics: &Generics,
    krate: &Path,
    fields: impl IntoIterator<Item = &'a Field<'a>>,
) -> Vec<TokenStream> {
    let types = || generics.type_params().map(|parameter| &parameter.ident);
    let consts = || generics.const_params().map(|parameter| &parameter.ident);
    let bound = |&Field { ty, ref treatment, .. }: &Field| {
        let is_parameter = |name: &Ident| {
            types().any(|parameter| parameter == name)
                || (name == "Self" && types().next().is_some())
                || (!matches!(treatment, Treatment::Datatype)
                    && consts().any(|parameter| parameter == name))
        };
        let (named, required) = match treatment {
            Treatment::Datatype => (quote!(#ty), quote!(#ty: #krate::Datatype)),
            Treatment::Bytes => (quote!(#ty), quote!(#ty: #krate::__private::PlainData)),
            Treatment::As(packed) => (
                quote!(#ty #packed),
                quote!(#ty: #krate::__private::PacksAs<#packed>, #packed: #krate::Datatype),
            ),
            Treatment::Default => (quote!(#ty), quote!(#ty: ::core::default::Default)),
            Treatment::Skip => return None,
        };
        mentions(named, &is_parameter).then_some(required)
    };
    fields.into_iter().filter(|field| !is_phantom(field.ty)).filter_map(bound).collect()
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
