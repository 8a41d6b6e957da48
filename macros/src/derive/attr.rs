//! Reads `#[datatype(…)]` and `#[repr(…)]`.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{
    Attribute, Error, Expr, ExprLit, Ident, Lit, LitStr, Meta, Path, Token, Type, parse_quote,
};

const INTEGERS: [&str; 12] =
    ["u8", "u16", "u32", "u64", "u128", "usize", "i8", "i16", "i32", "i64", "i128", "isize"];

/// What happens to a field.
#[derive(Clone)]
pub(super) enum Treatment {
    Datatype,
    Bytes,
    As(Box<Type>),
    Skip,
    Default,
}

/// One entry of `#[datatype(…)]`. `as` is a keyword and takes a type, so it is no `Meta`.
enum Entry {
    As(Token![as], Option<(Token![=], Box<Type>)>),
    Other(Box<Meta>),
}

impl Parse for Entry {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let Some(keyword) = input.parse()? else { return input.parse().map(Self::Other) };
        let Some(equals) = input.parse()? else { return Ok(Self::As(keyword, None)) };
        let ty = if input.peek(LitStr) { input.parse::<LitStr>()?.parse() } else { input.parse() };
        Ok(Self::As(keyword, ty.ok().map(|ty| (equals, ty))))
    }
}

impl ToTokens for Entry {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(match self {
            Self::As(keyword, Some((equals, ty))) => quote!(#keyword #equals #ty),
            Self::As(keyword, None) => quote!(#keyword),
            Self::Other(meta) => quote!(#meta),
        });
    }
}

/// The path to the runtime crate, from the attributes of the type.
pub(super) fn crate_path(attrs: &[Attribute], errors: &mut Vec<Error>) -> Path {
    let mut krate = None;
    for option in options(attrs, errors) {
        let message = match (name(&option).as_str(), &krate) {
            ("crate", Some(_)) => "`crate` is given twice".to_owned(),
            ("crate", None) => {
                krate = path_value(&option);
                if krate.is_some() {
                    continue;
                }
                "expected a path to the crate, as in `crate = \"my_stridewise\"`".to_owned()
            }
            (name @ ("skip" | "default" | "bytes" | "as"), _) => {
                format!("`{name}` goes on a field, not on the type")
            }
            (name, _) => format!("unknown option `{name}`; a type takes only `crate = \"…\"`"),
        };
        errors.push(Error::new_spanned(option, message));
    }
    krate.unwrap_or_else(|| parse_quote!(::stridewise))
}

pub(super) fn treatment(attrs: &[Attribute], errors: &mut Vec<Error>) -> Treatment {
    let mut chosen: Option<(String, Treatment)> = None;
    for option in options(attrs, errors) {
        let name = name(&option);
        let message = match (field_option(&name, &option), &chosen) {
            (Err(message), _) => message,
            (_, Some((first, _))) if *first == name => format!("`{name}` is given twice"),
            (_, Some((first, _))) => {
                format!("a field takes one option, but has `{first}` and `{name}`; keep one")
            }
            (Ok(treatment), None) => {
                chosen = Some((name, treatment));
                continue;
            }
        };
        errors.push(Error::new_spanned(option, message));
    }
    chosen.map_or(Treatment::Datatype, |(_, treatment)| treatment)
}

fn field_option(name: &str, option: &Entry) -> Result<Treatment, String> {
    let meta = match option {
        // The type is written out several times, and a macro need not give the same one each time.
        Entry::As(_, Some((_, ty))) if has_macro(ty.to_token_stream()) => {
            return Err(
                "the type after `as` cannot hold a macro; give it a name with `type`".into()
            );
        }
        Entry::As(_, Some((_, ty))) => return Ok(Treatment::As(ty.clone())),
        Entry::As(_, None) => {
            return Err("`as` takes a type, as in `#[datatype(as = [f32; 3])]`".into());
        }
        Entry::Other(meta) => meta,
    };
    let treatment = match name {
        "skip" => Treatment::Skip,
        "default" => Treatment::Default,
        "bytes" => Treatment::Bytes,
        "crate" => return Err("`crate` goes on the type, not on a field".into()),
        _ => {
            return Err(format!(
                "unknown option `{name}`; a field takes `skip`, `default`, `bytes` or `as = …`"
            ));
        }
    };
    let unwanted = |_| format!("`{name}` takes no value; write `#[datatype({name})]`");
    meta.require_path_only().map(|_| treatment).map_err(unwanted)
}

fn has_macro(tokens: TokenStream) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Punct(mark) => mark.as_char() == '!',
        TokenTree::Group(group) => has_macro(group.stream()),
        _ => false,
    })
}

pub(super) fn refuse_on_variant(attrs: &[Attribute], errors: &mut Vec<Error>) {
    let message =
        "a variant takes no `#[datatype(…)]`: every variant packs as its tag and its fields";
    errors.extend(ours(attrs).map(|attr| Error::new_spanned(attr, message)));
}

/// The integer that a `repr` names. The compiler reports a malformed one.
pub(super) fn integer_repr(attrs: &[Attribute]) -> Option<Ident> {
    let reprs = attrs.iter().filter(|attr| attr.path().is_ident("repr"));
    reprs.filter_map(|attr| list::<Meta>(attr).ok()).flatten().find_map(|hint| {
        hint.path().get_ident().filter(|name| INTEGERS.iter().any(|int| *name == int)).cloned()
    })
}

fn ours(attrs: &[Attribute]) -> impl Iterator<Item = &Attribute> {
    attrs.iter().filter(|attr| attr.path().is_ident("datatype"))
}

fn list<T: Parse>(attr: &Attribute) -> syn::Result<Punctuated<T, Token![,]>> {
    attr.parse_args_with(Punctuated::parse_terminated)
}

fn options(attrs: &[Attribute], errors: &mut Vec<Error>) -> Vec<Entry> {
    let message = "expected `#[datatype(…)]` with `skip`, `default`, `bytes` or `as = …` on a field, \
                   or with `crate = \"…\"` on the type";
    let mut options = Vec::new();
    for attr in ours(attrs) {
        match list(attr) {
            Ok(list) if !list.is_empty() => options.extend(list),
            _ => errors.push(Error::new_spanned(attr, message)),
        }
    }
    options
}

fn name(option: &Entry) -> String {
    let Entry::Other(option) = option else { return "as".to_owned() };
    option.path().to_token_stream().into_iter().map(|token: TokenTree| token.to_string()).collect()
}

/// The path in `name = "path"`, or in `name = path`, which lets a `macro_rules!` pass `$crate`.
fn path_value(option: &Entry) -> Option<Path> {
    let Entry::Other(option) = option else { return None };
    let mut value = &option.require_name_value().ok()?.value;
    while let Expr::Group(group) = value {
        value = &group.expr;
    }
    match value {
        Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => {
            text.parse_with(Path::parse_mod_style).ok()
        }
        Expr::Path(path) if path.qself.is_none() => Some(path.path.clone()),
        _ => None,
    }
}
