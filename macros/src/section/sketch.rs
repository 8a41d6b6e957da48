//! A likeness of the input in plain Rust, which only an editor sees.
//!
//! It has each of the user's tokens once, with an element in place of each section, and it is made even if
//! the input is half typed. So completion, hover and rename never depend on the real expansion.
//!
//! To complete, rust-analyzer expands the input with and without a word at the cursor, and expects all before
//! that to be alike. So nothing here depends on the tokens that follow it, and every expansion starts with this.

use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};
use quote::quote;

use super::shape::OUR_MACROS;
use super::split::{colons, dots, separated};
use super::subscript::{is_ellipsis, is_notation};
use super::tokens::{code, ends_operand, group, is_group, is_punct, unwrapped};

/// Whether it is rust-analyzer's macro server that runs us, and not the compiler.
pub(super) fn is_wanted() -> bool {
    let program = std::env::current_exe().ok();
    program.is_some_and(|path| {
        path.file_name().is_some_and(|name| name.to_string_lossy().starts_with("rust-analyzer"))
    })
}

/// The statement that holds the sketch of `input`.
pub(super) fn statement(krate: &TokenTree, input: &TokenStream) -> TokenStream {
    let mut tokens = unwrapped(input.clone());
    tokens.pop_if(|last| is_punct(Some(last), ';'));
    // A selection has no operand, and an element is one that another expansion has sketched.
    let is_left_out =
        tokens.iter().take(2).any(|it| is_punct(Some(it), '<')) || is_punct(tokens.first(), '@');
    let is_mut = |at: usize| {
        tokens[at].to_string() == "mut" && (at == 0 || is_punct(tokens.get(at - 1), ','))
    };
    let kept: Vec<_> = (0..tokens.len())
        .filter(|&at| !is_left_out && !is_mut(at))
        .map(|at| tokens[at].clone())
        .collect();
    let sketch = with_ranges(&kept);
    // In a macro of its own, what does not parse cannot spoil the rest.
    code!(#krate::__private::sketch!(#sketch);)
}

/// An expression, and then the bounds that `for` gives, as a list.
fn with_ranges(tokens: &[TokenTree]) -> TokenStream {
    let is_for = |pair: &[TokenTree]| pair[0].to_string() == "for" && is_punct(pair.get(1), '#');
    let (before, ranges) =
        tokens.split_at(tokens.windows(2).position(is_for).unwrap_or(tokens.len()));
    let ranges = separated(ranges, ',').into_iter().filter_map(|clause| {
        Some(bounds(&clause[clause.iter().position(|it| it.to_string() == "in")? + 1..]))
    });
    let before = expression(before);
    code!(#before #(, #ranges)*)
}

fn expression(tokens: &[TokenTree]) -> TokenStream {
    let (mut done, mut at) = (TokenStream::new(), 0);
    while let Some(token) = tokens.get(at) {
        let (sketch, len) = match (token, tokens.get(at + 1), tokens.get(at + 2)) {
            (_, Some(TokenTree::Ident(name)), arguments) if is_punct(Some(token), '#') => {
                match arguments {
                    Some(TokenTree::Group(inside))
                        if is_group(arguments, Delimiter::Parenthesis) =>
                    {
                        let inside = with_ranges(&unwrapped(inside.stream()));
                        let keeps_type =
                            ["sum", "product", "min", "max"].iter().any(|it| name == it);
                        (
                            if keeps_type {
                                code!(((#inside,).0))
                            } else {
                                code!((__stridewise_any((#inside,))))
                            },
                            3,
                        )
                    }
                    _ => (code!(0), 2),
                }
            }
            (TokenTree::Ident(name), bang, Some(input))
                if is_punct(bang, '!') && OUR_MACROS.iter().any(|ours| name == ours) =>
            {
                (quote!(#name #bang #input), 3)
            }
            (TokenTree::Group(old), ..) => {
                let inside = Vec::from_iter(old.stream());
                let is_subscript =
                    old.delimiter() == Delimiter::Bracket && ends_operand(&tokens[..at]);
                let sketch = if is_subscript {
                    subscript(&inside, is_notation(old))
                } else {
                    expression(&inside)
                };
                (group(old.delimiter(), sketch, Span::mixed_site()).into(), 1)
            }
            _ => (token.clone().into(), 1),
        };
        done.extend(sketch);
        at += len;
    }
    done
}

/// An index that mentions the bounds. Where it may stand for several axes, its element has no known type.
fn subscript(tokens: &[TokenTree], is_notation: bool) -> TokenStream {
    let has_range = |token: &TokenTree| matches!(token, TokenTree::Group(inner) if dots(&unwrapped(inner.stream())).is_some());
    let may_be_mask = tokens
        .iter()
        .any(|token| ['<', '>', '!', '&', '|'].iter().any(|&sign| is_punct(Some(token), sign)))
        || tokens.windows(2).any(|pair| pair.iter().all(|it| is_punct(Some(it), '=')));
    let bounds = bounds(tokens);
    match is_notation || dots(tokens).is_some() || tokens.iter().any(has_range) {
        true if may_be_mask || is_ellipsis(tokens) => code!((#bounds, __stridewise_any(())).1),
        true => code!((#bounds, 0).1),
        false => code!((#bounds, ()).0.0),
    }
}

/// The expressions between the colons or dots of a range, as a tuple.
fn bounds(tokens: &[TokenTree]) -> TokenStream {
    let mut cuts = colons(tokens);
    cuts.extend(dots(tokens));
    cuts.sort_unstable();
    let (starts, ends) = (
        [0].into_iter().chain(cuts.iter().map(|cut| cut + 1)),
        cuts.iter().copied().chain([tokens.len()]),
    );
    let is_mark = |token: &&TokenTree| {
        ['.', '=', '+', '^', '@'].iter().any(|&mark| is_punct(Some(token), mark))
    };
    let each = starts.zip(ends).map(|(start, end)| {
        let bound = &tokens[start..end];
        expression(&bound[bound.iter().take_while(is_mark).count()..])
    });
    code!((#((#each),)*))
}
