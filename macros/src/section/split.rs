//! Where the separators of a subscript are.

use proc_macro2::{Delimiter, TokenTree};

use super::tokens::{
    is_group, is_integer_type, is_lower_case, is_name, is_punct, starts_doubled, unwrapped,
};

/// Whether a path can start with this token. An invisible group may hold a `$type:ty`.
fn starts_path(token: &TokenTree) -> bool {
    match token {
        TokenTree::Group(group) if group.delimiter() == Delimiter::None => {
            match &unwrapped(group.stream())[..] {
                [TokenTree::Ident(name)] if is_lower_case(name) => is_integer_type(name),
                [.., TokenTree::Ident(name)] => !is_lower_case(name),
                inside => is_punct(inside.last(), '>'),
            }
        }
        _ => is_name(Some(token)),
    }
}

/// How many tokens the path at the start of `tokens` takes, if it has a `::` of its own.
fn path_len(tokens: &[TokenTree]) -> Option<usize> {
    // A `>` before `::` can only close generic arguments.
    let generic = is_punct(tokens.first(), '>');
    if !generic && !starts_path(tokens.first()?) {
        return None;
    }
    let mut len = 1;
    while starts_doubled(&tokens[len..], ':') {
        if is_punct(tokens.get(len + 2), '<') {
            return Some(len + 2);
        }
        if !is_name(tokens.get(len + 2)) {
            break;
        }
        len += 3;
    }
    let called = is_group(tokens.get(len), Delimiter::Parenthesis)
        || (is_punct(tokens.get(len), '!') && !is_punct(tokens.get(len + 1), '='));
    let is_step = matches!(&tokens[..len], [_, _, _, TokenTree::Ident(second)]
        if is_lower_case(second) && !called && !generic);
    (len > 1 && !is_step).then_some(len)
}

/// The positions of the colons that separate bounds and steps.
pub(super) fn colons(tokens: &[TokenTree]) -> Vec<usize> {
    let (mut found, mut at) = (Vec::new(), 0);
    while at < tokens.len() {
        // A field starts no path, though a method may have generic arguments.
        let is_field = at > 0
            && is_punct(tokens.get(at - 1), '.')
            && !(at > 1 && is_punct(tokens.get(at - 2), '.'))
            && !is_punct(tokens.get(at + 3), '<');
        match path_len(&tokens[at..]) {
            Some(len) if !is_field => at += len,
            _ => {
                found.extend(is_punct(tokens.get(at), ':').then_some(at));
                at += 1;
            }
        }
    }
    found
}

/// The position of the first `..`.
pub(super) fn dots(tokens: &[TokenTree]) -> Option<usize> {
    (0..tokens.len()).find(|&at| starts_doubled(&tokens[at..], '.'))
}

/// The stretches between the `separator`s that are outside generic arguments.
pub(super) fn separated(tokens: &[TokenTree], separator: char) -> Vec<&[TokenTree]> {
    let (mut pieces, mut start, mut depth) = (Vec::new(), 0, 0usize);
    for at in 0..tokens.len() {
        let token = tokens.get(at);
        let turbofish = at >= 2 && starts_doubled(&tokens[at - 2..], ':');
        if is_punct(token, '<') && (depth > 0 || turbofish || at == start) {
            depth += 1;
        } else if is_punct(token, '>') {
            depth = depth.saturating_sub(1);
        } else if depth == 0 && is_punct(token, separator) {
            pieces.push(&tokens[start..at]);
            start = at + 1;
        }
    }
    pieces.push(&tokens[start..]);
    pieces
}
