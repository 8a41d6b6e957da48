//! Which of the macro's forms the input is.

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::{ParseStream, Parser};
use syn::{Error, Expr, Result, Token, Type};

use super::model::{Context, Form, Mode, Operand, Place, Step, Subscript};
use super::reader::Reader;
use super::shape::{assignment, bare};
use super::split::colons;
use super::tokens::{is_group, is_punct, starts_doubled, typed, unwrapped};
use super::{branches, names, operands};

pub(super) fn parse(context: &Context, input: TokenStream) -> Result<Form> {
    let tokens = unwrapped(input);
    let form = any_form(&mut Reader::new(context), &tokens)?;
    match form {
        Form::Selection(..) | Form::Views(..) | Form::Iterate(_)
            if context.mode == Mode::Shares =>
        {
            Err(Error::new_spanned(
                tokens.into_iter().collect::<TokenStream>(),
                "`par_section!` takes an assignment or a reduction; a view or an iterator needs `section!`",
            ))
        }
        form => Ok(form),
    }
}

fn any_form(reader: &mut Reader, tokens: &[TokenTree]) -> Result<Form> {
    if is_punct(tokens.first(), '@') {
        return element(reader, tokens);
    }
    let (tokens, clauses) = reader.split_clauses(tokens)?;
    (reader.around, reader.clauses) =
        (names::outside_reductions(&tokens.iter().cloned().collect()), clauses);
    if let Some(selection) = selection(reader, tokens)? {
        return Ok(selection);
    }
    if let Some(reduction) = reader.whole_reduction(tokens)? {
        return operands::reduction(reader, &reduction).map(Form::Reduce);
    }
    let mut items = reader.parse(tokens, items).map_err(|error| {
        ternary(tokens).or(increment(tokens)).or(unmarked_name(tokens)).unwrap_or(error)
    })?;
    if let [(mutable, expr)] = &mut items[..] {
        if assignment(expr).is_some() || branches::is_conditional(reader, expr) {
            return assign(reader, expr);
        } else if !*mutable && !is_view(reader, bare(expr)) {
            return iterate(reader, expr);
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
    Ok(Form::Views(items.iter().map(view).collect::<Result<_>>()?, reader.clauses.clone()))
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

/// The error for C's `a[:]++` or `--a[:]`, if that is what did not parse.
fn increment(tokens: &[TokenTree]) -> Option<Error> {
    let tokens = if is_punct(tokens.last(), ';') { &tokens[..tokens.len() - 1] } else { tokens };
    ['+', '-'].into_iter().find_map(|sign| {
        let at = [0, tokens.len().saturating_sub(2)]
            .into_iter()
            .find(|&at| starts_doubled(&tokens[at..], sign))?;
        let place = typed(if at == 0 { &tokens[2..] } else { &tokens[..at] });
        let message = format!("there is no `{sign}{sign}`: write `{place} {sign}= 1`");
        Some(Error::new_spanned(
            tokens[at..at + 2].iter().cloned().collect::<TokenStream>(),
            message,
        ))
    })
}

/// The error for `a[i] = b[i] for i in 0..n`.
fn unmarked_name(tokens: &[TokenTree]) -> Option<Error> {
    tokens.windows(3).find_map(|words| match words {
        [TokenTree::Ident(first), TokenTree::Ident(name), TokenTree::Ident(last)] if first == "for" && last == "in" => {
            let message = format!("the name of an axis starts with `#` wherever it stands: `a[#{name}] = b[#{name}] for #{name} in 0..n`");
            Some(Error::new(name.span(), message))
        }
        _ => None,
    })
}

/// `@` and one element, which is how an expansion passes on an `a[^1]`.
fn element(reader: &mut Reader, tokens: &[TokenTree]) -> Result<Form> {
    let expr = reader.expression(&tokens[1..])?;
    let place = reader.place(&expr)?.filter(|place| place.axes().is_empty());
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
    if place.ellipsis.is_some() {
        return Err(place
            .error("a selection must show its axes: write `[..]` for each, in place of `[...]`"));
    }
    if place.subscripts().any(|each| matches!(each, Subscript::Sum(_) | Subscript::Held(..))) {
        return Err(place.error("a selection has only indices and ranges that are written out; name the axes of its view"));
    }
    place.steps.splice(0..0, fields);
    Ok(Some(Form::Selection(Box::new(array), place)))
}

fn assign(reader: &Reader, expr: &mut Expr) -> Result<Form> {
    let statement = operands::assignment(reader, expr)?;
    let is_unnamed = statement.targets.iter().any(|target| target.place.rank() > 0);
    if let Some(name) =
        reader.marks.iter().find_map(|mark| mark.stray.as_ref()).filter(|_| is_unnamed)
    {
        let message = format!(
            "`#{name}` is not used outside this reduction, so each element would get the same total; for one result \
             each, name that axis on the left too, as in `rows[#{name}] = #sum(a[#{name}][:])`; for the total, bind it with `let` first"
        );
        return Err(Error::new(name.span(), message));
    }
    let is_copy = match (assignment(expr), &statement.targets[..], &statement.formula.operands[..])
    {
        (Some((left, None, right)), [target], [Operand::Part(source, _)]) => {
            reader.indexed(bare(left)).is_some()
                && matches!(reader.indexed(bare(right)), Some((_, true)))
                && !target.place.may_repeat()
                && !source.has_list()
        }
        _ => false,
    };
    Ok(if is_copy { Form::Copy(statement) } else { Form::Assign(statement) })
}

fn iterate(reader: &Reader, expr: &Expr) -> Result<Form> {
    let statement = operands::iteration(reader, expr)?;
    if !statement.formula.operands.is_empty() {
        Ok(Form::Iterate(statement))
    } else if names::has_reduction(&reader.written(expr)) {
        reader.ordinary(expr.clone(), true).map(Form::Value)
    } else {
        Err(Error::new_spanned(
            reader.written(expr),
            "there is no section here: subscripts go in square brackets, as in `a[1:5]`, and \
             `a[..]` is a whole axis",
        ))
    }
}
