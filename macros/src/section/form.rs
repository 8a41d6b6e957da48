//! Which of the macro's forms the input is.

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::{ParseStream, Parser};
use syn::{BinOp, Error, Expr, Result, Token, Type};

use super::model::{Context, Expression, Form, Place, Step};
use super::operands;
use super::reader::Reader;
use super::shape::{bare, is_compound_assignment};
use super::split::colons;
use super::tokens::{is_group, is_punct, unwrapped};

pub(super) fn parse(context: &Context, input: TokenStream) -> Result<Form> {
    let tokens = unwrapped(input);
    let mut reader = Reader::new(context);
    if is_punct(tokens.first(), '@') {
        return element(&mut reader, &tokens);
    }
    if let Some(selection) = selection(&mut reader, &tokens)? {
        return Ok(selection);
    }
    let items = reader.parse(&tokens, items).map_err(|error| ternary(&tokens).unwrap_or(error))?;
    if let [(mutable, expr)] = &items[..] {
        match bare(expr) {
            Expr::Assign(assign) => return assignment(&reader, &assign.left, None, &assign.right),
            Expr::Binary(binary) if is_compound_assignment(&binary.op) => {
                return assignment(&reader, &binary.left, Some(binary.op), &binary.right);
            }
            inner if !mutable && !is_view(&reader, inner) => return iteration(&reader, expr),
            _ => {}
        }
    }
    let view = |(mutable, expr): &(bool, Expr)| match reader.place(bare(expr))? {
        Some(place) => Ok((*mutable, place)),
        None if items.len() == 1 => Err(Error::new_spanned(
            reader.written(expr),
            "`mut` takes a base with subscripts and fields, such as `mut a[..]`",
        )),
        None => Err(Error::new_spanned(
            reader.written(expr),
            "each part of a tuple is a base with subscripts and fields, such as `a[..]`; an \
             expression or an assignment needs a `section!` of its own",
        )),
    };
    items.iter().map(view).collect::<Result<_>>().map(Form::Views)
}

/// The error for C's `c ? x : y`, if there is one among tokens that did not parse.
fn ternary(tokens: &[TokenTree]) -> Option<Error> {
    let mark = tokens.iter().position(|token| is_punct(Some(token), '?'));
    if let Some(mark) = mark.filter(|&mark| !colons(&tokens[mark..]).is_empty()) {
        let message = "there is no `c ? x : y`: write `if c { x } else { y }`";
        return Some(Error::new(tokens[mark].span(), message));
    }
    tokens.iter().find_map(|token| match token {
        TokenTree::Group(group) if group.delimiter() != Delimiter::Bracket => {
            ternary(&unwrapped(group.stream()))
        }
        _ => None,
    })
}

/// `@` and one element, which is how an expansion passes on an `a[^1]`.
fn element(reader: &mut Reader, tokens: &[TokenTree]) -> Result<Form> {
    let expr = reader.expression(&tokens[1..])?;
    let place = reader.place(&expr)?.filter(|place| place.rank() == 0);
    place.map(Form::Element).ok_or_else(|| Error::new(tokens[0].span(), "expected an expression"))
}

/// Whether it is one place, and not an expression such as `a[..].to_le_bytes()[0]`.
fn is_view(reader: &Reader, expr: &Expr) -> bool {
    reader.indexed(expr).is_some_and(|(base, has_range)| {
        has_range
            || matches!(base, Expr::Paren(_) | Expr::Group(_))
            || !reader.has_range(base.to_token_stream())
    })
}

/// Expressions between commas, each with whether it follows `mut`.
fn items(input: ParseStream) -> Result<Vec<(bool, Expr)>> {
    if input.is_empty() {
        return Err(Error::new(input.span(), "write a base and its subscripts, such as `a[1:5]`"));
    }
    let mut items = Vec::new();
    while !input.is_empty() {
        items.push((input.parse::<Option<Token![mut]>>()?.is_some(), input.parse()?));
        if let Some(semicolon) = input.parse::<Option<Token![;]>>()? {
            if !input.is_empty() {
                return Err(Error::new(
                    semicolon.span,
                    "each statement needs a `section!` of its own",
                ));
            }
        } else if !input.is_empty() {
            input.parse::<Token![,]>()?;
        }
    }
    Ok(items)
}

/// `<A>[…]`, as opposed to an expression that starts with `<A>::`.
fn selection(reader: &mut Reader, tokens: &[TokenTree]) -> Result<Option<Form>> {
    let header = |input: ParseStream| {
        let mutable = input.parse::<Option<Token![mut]>>()?;
        input.parse::<Token![<]>()?;
        let array: Type = input.parse()?;
        let close = input.parse::<Token![>]>()?;
        Ok((mutable, array, close.span, input.parse::<TokenStream>()?))
    };
    if !tokens.iter().take(2).any(|token| is_punct(Some(token), '<')) {
        return Ok(None);
    }
    let Ok((mutable, array, span, rest)) = header.parse2(tokens.iter().cloned().collect()) else {
        return Ok(None);
    };
    let rest: Vec<_> = rest.into_iter().collect();
    if !is_group(rest.first(), Delimiter::Bracket) && !is_punct(rest.first(), '.') {
        return Ok(None);
    }
    if let Some(mutable) = mutable {
        return Err(Error::new(mutable.span, "a selection is not `mut`; apply it with `of_mut`"));
    }
    let stand_in = [Ident::new("selection", span).into()];
    let expr = reader.expression(&[&stand_in[..], &rest].concat())?;
    let (mut base, mut fields) =
        (reader.indexed(&expr).map_or(&expr, |(base, _)| base), Vec::new());
    while let Expr::Field(field) = base {
        fields.insert(0, Step::Field(field.member.clone()));
        base = &field.base;
    }
    let written = reader.written(&expr);
    if !matches!(base, Expr::Path(_)) {
        let message =
            "a selection has no data, so it is only subscripts and fields; apply it with `of`";
        return Err(Error::new_spanned(written, message));
    }
    let mut place = reader.place(&expr)?.unwrap_or(Place { written, ..Place::default() });
    if place.has_list() {
        return Err(place.error("a selection has no data, so it cannot have an index list"));
    }
    place.steps.splice(0..0, fields);
    Ok(Some(Form::Selection(Box::new(array), place)))
}

fn assignment(reader: &Reader, left: &Expr, op: Option<BinOp>, right: &Expr) -> Result<Form> {
    if let Expr::Tuple(_) | Expr::Array(_) = bare(left) {
        return Err(Error::new_spanned(
            reader.written(left),
            "a `section!` assigns to one section, so write a statement for each; to swap two, \
             take `section![mut a[:2], mut a[2:]]` and `zip` their `iter_mut()`",
        ));
    }
    let destination = reader.place(bare(left))?;
    let expression = operands::split(reader, right, destination.as_ref())?;
    let rank = destination.as_ref().map_or(0, Place::rank);
    if let Some(operand) = expression.operands.iter().find(|operand| operand.rank() != rank) {
        let advice = match rank {
            0 => "; to get one value, reduce it, as in `section![a[..] * b[..]].sum()`",
            _ => RANK_ADVICE,
        };
        let right = operand.rank();
        return Err(operand.error(format!(
            "ranks differ: the left side has rank {rank}, and this has rank {right}{advice}"
        )));
    }
    let Some(destination) = destination else {
        return Err(Error::new_spanned(
            reader.written(left),
            "the left side must be a base with subscripts and fields, such as `a[..]`",
        ));
    };
    Ok(match (op, reader.section(bare(right))?) {
        (None, Some(source)) if !source.has_list() && !destination.has_list() => {
            Form::Copy(destination, source)
        }
        _ => Form::Assign(destination, op, expression),
    })
}

const RANK_ADVICE: &str = "; each range gives an axis, an index gives none, and only scalars broadcast. \
     To repeat or reduce along an axis, loop over it and give it an index";

fn iteration(reader: &Reader, expr: &Expr) -> Result<Form> {
    let expression = operands::split(reader, expr, None)?;
    let Expression { operands, .. } = &expression;
    let Some(rank) = operands.first().map(Place::rank) else {
        return Err(Error::new_spanned(
            reader.written(expr),
            "there is no section here: subscripts go in square brackets, as in `a[1:5]`, and \
             `a[..]` is a whole axis",
        ));
    };
    match operands.iter().find(|operand| operand.rank() != rank) {
        Some(operand) => Err(operand.error(format!(
            "ranks differ: the first operand has rank {rank}, and this has rank {}{RANK_ADVICE}",
            operand.rank()
        ))),
        None => Ok(Form::Iterate(expression)),
    }
}
