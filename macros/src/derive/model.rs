//! What the derive needs to know of a type, and the types that it refuses.

use proc_macro2::Span;
use syn::spanned::Spanned;
use syn::{Data, DataEnum, DeriveInput, Error, Expr, Fields, Ident, Index, Member, Type};

use super::attr::{self, Treatment};

pub(super) enum Body<'a> {
    /// All the fields, in declaration order.
    Struct(Vec<Field<'a>>),
    /// An enum with no fields, which is its tag.
    Fieldless {
        repr: Ident,
        variants: Vec<Ident>,
    },
    Enum {
        repr: Ident,
        variants: Vec<Variant<'a>>,
    },
}

pub(super) struct Variant<'a> {
    pub(super) name: Ident,
    pub(super) discriminant: Option<&'a Expr>,
    pub(super) fields: Vec<Field<'a>>,
}

pub(super) struct Field<'a> {
    pub(super) member: Member,
    /// Where to report a type that does not qualify.
    pub(super) span: Span,
    pub(super) ty: &'a Type,
    pub(super) treatment: Treatment,
}

impl<'a> Field<'a> {
    fn all(fields: &'a Fields, errors: &mut Vec<Error>) -> Vec<Self> {
        let read = |(field, member): (&'a syn::Field, Member)| {
            let place = field.ident.as_ref().map_or_else(|| field.ty.span(), Ident::span);
            let span = Span::call_site().located_at(place);
            let member = match member {
                Member::Named(name) => Member::Named(quiet(&name)),
                Member::Unnamed(index) => Member::Unnamed(Index { span, ..index }),
            };
            Self { member, span, ty: &field.ty, treatment: attr::treatment(&field.attrs, errors) }
        };
        fields.iter().zip(fields.members()).map(read).collect()
    }

    pub(super) fn packs(&self) -> bool {
        !matches!(self.treatment, Treatment::Skip | Treatment::Default)
    }
}

impl<'a> Variant<'a> {
    fn new(variant: &'a syn::Variant, errors: &mut Vec<Error>) -> Self {
        attr::refuse_on_variant(&variant.attrs, errors);
        let fields = Field::all(&variant.fields, errors);
        let message = "a variant's field cannot be skipped, since unpacking makes the whole variant anew; \
                       keep it in a struct beside the enum";
        let skipped = variant.fields.iter().zip(&fields).filter(|(_, field)| !field.packs());
        errors.extend(skipped.map(|(field, _)| Error::new_spanned(field, message)));
        let discriminant = variant.discriminant.as_ref().map(|(_, value)| value);
        Self { name: quiet(&variant.ident), discriminant, fields }
    }
}

impl<'a> Body<'a> {
    /// The model of `input`, which means nothing if this adds to `errors`.
    pub(super) fn new(input: &'a DeriveInput, errors: &mut Vec<Error>) -> Option<Self> {
        match &input.data {
            Data::Struct(data) => Some(Self::Struct(Field::all(&data.fields, errors))),
            Data::Enum(data) => Self::enumeration(input, data, errors),
            Data::Union(data) => {
                let message = "a union cannot be a `Datatype`, since nothing says which field it \
                               holds; if it is plain data, mark the field that holds it \
                               `#[datatype(bytes)]`";
                errors.push(Error::new_spanned(data.union_token, message));
                None
            }
        }
    }

    fn enumeration(
        input: &DeriveInput,
        data: &'a DataEnum,
        errors: &mut Vec<Error>,
    ) -> Option<Self> {
        let name = &input.ident;
        let variants: Vec<_> =
            data.variants.iter().map(|variant| Variant::new(variant, errors)).collect();
        let has_fields = variants.iter().any(|variant| !variant.fields.is_empty());
        let message = match (attr::integer_repr(&input.attrs), has_fields) {
            _ if variants.is_empty() => {
                format!("`{name}` has no variants, so there is no value to pack")
            }
            (Some(repr), true) => return Some(Self::Enum { repr, variants }),
            (Some(repr), false) => {
                let variants = variants.into_iter().map(|variant| variant.name).collect();
                return Some(Self::Fieldless { repr, variants });
            }
            (None, true) if variants.len() <= 256 => {
                return Some(Self::Enum { repr: Ident::new("u8", Span::call_site()), variants });
            }
            (None, true) => format!(
                "`{name}` has {} variants, which is too many for a tag of one byte; give it `#[repr(u16)]`",
                variants.len()
            ),
            (None, false) => format!(
                "`{name}` needs an integer `repr` to fix its packed size, such as `#[repr(u8)]`, \
                 or `#[repr(i32)]` in place of `#[repr(C)]`"
            ),
        };
        errors.push(Error::new_spanned(name, message));
        None
    }
}

/// `name` as the macro's own token, so that a deprecated field or variant draws no warning.
fn quiet(name: &Ident) -> Ident {
    let mut name = name.clone();
    name.set_span(Span::call_site().located_at(name.span()));
    name
}
