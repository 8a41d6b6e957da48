//! Small questions about tokens.

use std::fmt::Write;

use proc_macro2::{Delimiter, Group, Ident, Spacing, Span, TokenStream, TokenTree};

/// The span for generated code that stands for the user's tokens at `span`. Errors point there,
/// while lints and variable names treat it as the macro's own.
pub(super) fn generated(span: Span) -> Span {
    Span::mixed_site().located_at(span)
}

/// The generated spans of the first and the last token. Stable Rust cannot join spans, but the
/// compiler joins those of an expression's two ends.
pub(super) fn ends(tokens: &TokenStream) -> (Span, Span) {
    let mut spans = tokens.clone().into_iter().map(|token| token.span());
    let first = spans.next().unwrap_or_else(Span::call_site);
    (generated(first), generated(spans.last().unwrap_or(first)))
}

/// `quote!` for code that stands for nothing in particular that the user wrote.
macro_rules! code {
    ($($tokens:tt)*) => { quote::quote_spanned!(proc_macro2::Span::mixed_site()=> $($tokens)*) };
}
pub(super) use code;

/// An integer of any type.
pub(super) fn number(number: impl TryInto<i128>, span: Span) -> TokenStream {
    let number = number.try_into().unwrap_or(0);
    let mut literal = proc_macro2::Literal::u128_unsuffixed(number.unsigned_abs());
    literal.set_span(span);
    let sign = (number < 0).then(|| quote::quote_spanned!(span=> -));
    quote::quote!(#sign #literal)
}

/// A variable of the expansion.
pub(super) fn variable(name: &str, number: usize, span: Span) -> Ident {
    Ident::new(&format!("__{name}{number}"), generated(span))
}

pub(super) fn group(delimiter: Delimiter, tokens: TokenStream, span: Span) -> TokenTree {
    let mut group = Group::new(delimiter, tokens);
    group.set_span(span);
    group.into()
}

pub(super) fn is_punct(token: Option<&TokenTree>, char: char) -> bool {
    matches!(token, Some(TokenTree::Punct(punct)) if punct.as_char() == char)
}

/// Whether `tokens` start with `char` twice, as one operator.
pub(super) fn starts_doubled(tokens: &[TokenTree], char: char) -> bool {
    matches!(tokens, [TokenTree::Punct(first), ..]
        if first.as_char() == char && first.spacing() == Spacing::Joint)
        && is_punct(tokens.get(1), char)
}

pub(super) fn is_group(token: Option<&TokenTree>, delimiter: Delimiter) -> bool {
    matches!(token, Some(TokenTree::Group(group)) if group.delimiter() == delimiter)
}

/// The tokens, without any invisible groups that `macro_rules!` put round the whole of them.
pub(super) fn unwrapped(tokens: TokenStream) -> Vec<TokenTree> {
    let tokens: Vec<_> = tokens.into_iter().collect();
    match &tokens[..] {
        [TokenTree::Group(group)] if group.delimiter() == Delimiter::None => {
            unwrapped(group.stream())
        }
        _ => tokens,
    }
}

/// Whether `token` is a name, rather than a keyword that an expression or a type can follow.
pub(super) fn is_name(token: Option<&TokenTree>) -> bool {
    const KEYWORDS: [&str; 14] = [
        "as", "break", "const", "else", "for", "if", "in", "let", "match", "move", "mut", "return",
        "while", "yield",
    ];
    matches!(token, Some(TokenTree::Ident(name)) if !KEYWORDS.contains(&&*name.to_string()))
}

/// Whether brackets after these tokens would index something.
pub(super) fn ends_operand(before: &[TokenTree]) -> bool {
    match before {
        [.., quote, TokenTree::Ident(_)] if is_punct(Some(quote), '\'') => false,
        [.., hash, TokenTree::Group(_)] if is_punct(Some(hash), '#') => false,
        [.., TokenTree::Group(_) | TokenTree::Literal(_)] => true,
        _ => is_name(before.last()) || is_punct(before.last(), '?'),
    }
}

/// Whether the name starts as a variable's does, by convention.
pub(super) fn is_lower_case(name: &Ident) -> bool {
    !name
        .to_string()
        .trim_start_matches("r#")
        .trim_start_matches('_')
        .starts_with(char::is_uppercase)
}

/// Whether the name is a constant's, by convention.
pub(super) fn is_upper_case(name: &Ident) -> bool {
    !is_lower_case(name) && !name.to_string().trim_start_matches("r#").contains(char::is_lowercase)
}

pub(super) fn is_integer_type(name: &Ident) -> bool {
    let name = name.to_string();
    matches!(name.strip_prefix(['u', 'i']), Some("8" | "16" | "32" | "64" | "128" | "size"))
}

/// Text that is equal for tokens that are spelled alike and whose variables are the same ones.
pub(super) fn spelling(tokens: TokenStream) -> String {
    fn write_all(text: &mut String, tokens: TokenStream) {
        let mut after_dot = false;
        for token in tokens {
            // Writing to a `String` cannot fail.
            let _ = match &token {
                TokenTree::Group(group) => {
                    let inside = unwrapped(group.stream());
                    if group.delimiter() == Delimiter::None && inside.len() == 1 {
                        write_all(text, inside.into_iter().collect());
                        Ok(())
                    } else {
                        write!(text, "{:?}({}) ", group.delimiter(), spelling(group.stream()))
                    }
                }
                // Two `a`s from different macros are different variables. Only `Debug` tells a
                // span's hygiene, so each is moved to one location and then printed.
                TokenTree::Ident(name) if !after_dot => {
                    let hygiene = Span::call_site().resolved_at(name.span());
                    write!(text, "{}@{hygiene:?} ", syn::ext::IdentExt::unraw(name))
                }
                _ => write!(text, "{token} "),
            };
            after_dot = !after_dot && is_punct(Some(&token), '.');
        }
    }
    let mut text = String::new();
    write_all(&mut text, tokens);
    text
}

/// Whether any token, at any depth, passes `test`.
pub(super) fn any_token(tokens: TokenStream, test: &mut impl FnMut(&TokenTree) -> bool) -> bool {
    tokens.into_iter().any(|token| {
        test(&token) || matches!(&token, TokenTree::Group(group) if any_token(group.stream(), test))
    })
}

/// The tokens as a person would type them, to quote in a message.
pub(super) fn typed(tokens: &[TokenTree]) -> String {
    let text = tokens.iter().cloned().collect::<TokenStream>().to_string();
    [
        ("# ", "#"),
        (" :", ":"),
        (": ", ":"),
        (" .", "."),
        (". ", "."),
        ("^ ", "^"),
        (" [", "["),
        (" (", "("),
    ]
    .iter()
    .fold(text, |text, (spaced, tight)| text.replace(spaced, tight))
}
