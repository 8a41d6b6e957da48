//! The call that each form ends in.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{Result, Type};

use super::body::{ONE_TARGET, OVERWRITES};
use super::domain::{Domain, Part, Scope};
use super::expansion::Expansion;
use super::loops::{Found, Loop, Purpose};
use super::model::{Clause, Context, Form, Mode, Place, Statement, Subscript};
use super::tokens::{code, ends, variable};
use super::{ellipsis, spell};

/// A gather has room for no more.
const MAX_LISTS: usize = 3;

pub(super) fn form(context: &Context, form: &Form) -> Result<TokenStream> {
    match form {
        Form::Selection(array, place) => selection(context, array, place),
        Form::Element(place) => element(context, place),
        Form::Views(places, clauses) => views(context, places, clauses),
        Form::Copy(statement) => copy(context, statement),
        Form::Assign(statement) => assign(context, statement),
        Form::Iterate(statement) => iterate(context, statement),
        Form::Reduce(statement) => reduce(context, statement),
        Form::Value(value) => Ok(Expansion::new(context, []).finish(&[], value)),
    }
}

/// Checks `place` in a domain of its own, whose last part it is.
fn alone<'a>(
    expansion: &mut Expansion<'a>,
    place: &'a Place,
    clauses: &'a [Clause],
    start: Option<&TokenStream>,
) -> Result<(Domain<'a>, usize)> {
    let (mut domain, mut scope) =
        (Domain::new(expansion), Scope { clauses: clauses.iter().collect(), ..Scope::default() });
    let part = domain.add(expansion, &mut scope, place, start.is_none())?;
    domain.check(expansion, start)?;
    Ok((domain, part))
}

fn element(context: &Context, place: &Place) -> Result<TokenStream> {
    let mut expansion = Expansion::new(context, []);
    let (domain, part) = alone(&mut expansion, place, &[], None)?;
    let part = domain.part(part);
    let (root, cursor, numbers) = (part.root(), part.variable("cursor"), part.variable("part"));
    Ok(expansion.finish(&[], &context.trust(code!(#root.element(#cursor, &#numbers)))))
}

fn selection(context: &Context, array: &Type, place: &Place) -> Result<TokenStream> {
    let (mut expansion, span) = (Expansion::new(context, []), ends(&array.to_token_stream()).0);
    expansion.is_const = true;
    expansion.checks = quote_spanned!(span=> let __start = __stridewise::Cursor::<#array>::START;);
    let (domain, part) = alone(&mut expansion, place, &[], Some(&code!(__start)))?;
    let (part, lens) = (domain.part(part), domain.variable());
    let (cursor, numbers) = (part.variable("cursor"), part.variable("part"));
    let result =
        expansion.unwrap_trusted(code!(#cursor.selection(__start, &#numbers, &#lens)), span);
    Ok(expansion.finish(&[], &result))
}

fn views(context: &Context, places: &[(bool, Place)], clauses: &[Clause]) -> Result<TokenStream> {
    let mut expansion = Expansion::new(
        context,
        places.iter().filter(|(mutable, _)| *mutable).map(|(_, place)| place),
    );
    let domains = places
        .iter()
        .map(|(_, place)| alone(&mut expansion, place, clauses, None))
        .collect::<Result<Vec<_>>>()?;
    let wanted = domains
        .iter()
        .zip(places)
        .map(|((domain, part), (mutable, _))| (*mutable, domain.part(*part)));
    let lists = domains.iter().flat_map(|(domain, _)| &domain.parts).filter(|part| part.is_list);
    check_apart(
        &mut expansion,
        &wanted.clone().chain(lists.map(|list| (false, list))).collect::<Vec<_>>(),
    );

    let mut views = Vec::new();
    for ((mutable, part), (domain, _)) in wanted.zip(&domains) {
        let (root, cursor, numbers, lens, span) = (
            part.root(),
            part.variable("cursor"),
            part.variable("part"),
            domain.variable(),
            part.span(),
        );
        if !part.place.has_list() {
            let view =
                if mutable { quote_spanned!(span=> view_mut) } else { quote_spanned!(span=> view) };
            let view = expansion.unwrap_trusted(
                quote_spanned!(span=> #root.#view(#cursor, &#numbers, &#lens)),
                span,
            );
            views.push(
                ellipsis::without_absent_axes(part, &view)
                    .map_or(view, |it| expansion.unwrap(&it, span)),
            );
            continue;
        } else if part.place.ellipsis.is_some() {
            return Err(part.place.error("a view with an index list must show its axes: write `[..]` for each, in place of `[...]`"));
        } else if part.lookups().count() > MAX_LISTS {
            return Err(part.place.error(format!(
                "a view can have at most {MAX_LISTS} index lists; an expression can have more"
            )));
        }
        let (operand, made) =
            (part.variable("operand"), part.operand(&code!(__stridewise::Passing), mutable));
        expansion.checks.extend(quote_spanned!(span=> let #operand = #made;));
        let gather = expansion.unwrap(&code!(__stridewise::gather(#operand, &#lens)), span);
        let gather = part.lookups().enumerate().fold(gather, |gather, (place, (list, _))| {
            let lookup = variable("lookup", list, span);
            code!(#lookup.add_to(#gather, #place))
        });
        views.push(context.trust(if mutable {
            code!(__stridewise::scatter(#gather, #operand.1))
        } else {
            gather
        }));
    }
    Ok(expansion.finish(&[], &code!((#(#views),*))))
}

/// Checks that no part that is written to shares an element with another.
fn check_apart(expansion: &mut Expansion, parts: &[(bool, &Part)]) {
    for (second, &(b_is_written, b)) in parts.iter().enumerate() {
        for (first, &(_, a)) in parts[..second]
            .iter()
            .enumerate()
            .filter(|(_, (written, a))| (*written || b_is_written) && a.may_meet(b))
        {
            let (left, right, lists, span) =
                (a.variable("part"), b.variable("part"), [a.entries(), b.entries()], b.span());
            expansion
                .check(&code!((&#left).apart(&#right, (#(#lists),*), [#first, #second])), span);
            let constant = |number: usize, part: &Part| {
                let is_plain =
                    |each: &Subscript| each.is_constant() && !matches!(each, Subscript::Sum(_));
                let subscripts = part
                    .place
                    .subscripts()
                    .map(|each| spell::subscript(each, span, &mut spell::value));
                let cursor = part.variable("cursor");
                (part.place.ellipsis.is_none() && part.place.subscripts().all(is_plain))
                    .then(|| code!((#number, #cursor, [#(#subscripts),*])))
            };
            if let (Some(left), Some(right)) = (constant(first, a), constant(second, b)) {
                let arguments = super::tokens::group(
                    proc_macro2::Delimiter::Parenthesis,
                    code!(#left, #right),
                    ends(&b.place.written).1,
                );
                let is_literal =
                    a.place.subscripts().chain(b.place.subscripts()).all(Subscript::is_literal);
                expansion.foresight.follow(a);
                expansion.foresight.follow(b);
                expansion.foresight.check(
                    quote_spanned!(span=> __stridewise::foresee_apart #arguments;),
                    is_literal,
                );
            }
        }
    }
}

/// A statement whose checks have been emitted.
fn checked<'a>(
    context: &'a Context,
    statement: &'a Statement,
    purpose: Purpose,
) -> Result<(Expansion<'a>, Domain<'a>, Loop<'a>)> {
    let mut expansion =
        Expansion::new(context, statement.targets.iter().map(|target| &target.place));
    let mut domain = Domain::new(&mut expansion);
    let outermost = Loop::new(&mut expansion, &mut domain, statement, purpose)?;
    domain.check(&mut expansion, None)?;
    Ok((expansion, domain, outermost))
}

/// A function that gives the dependence of each part that is read on each target that it may meet, and
/// whether there are any.
fn dependences(domain: &Domain, outermost: &Loop, is_copy: bool) -> (TokenStream, bool) {
    let (lens, mut all) = (domain.variable(), Vec::new());
    for to in outermost
        .parts
        .iter()
        .filter(|part| outermost.targets.contains(part))
        .map(|&part| domain.part(part))
    {
        for from in outermost.read(domain).into_iter().map(|part| domain.part(part)) {
            if (from.number != to.number || is_copy) && to.may_meet(from) {
                let (written, read, lists) =
                    (to.variable("part"), from.variable("part"), [to.entries(), from.entries()]);
                all.push(code!((&#written).dependence(&#read, (#(#lists),*), &#lens)));
            }
        }
    }
    if all.is_empty() {
        (code!(__stridewise::independent), false)
    } else {
        (code!(|| [#(#all),*]), true)
    }
}

fn copy(context: &Context, statement: &Statement) -> Result<TokenStream> {
    let (mut expansion, domain, outermost) = checked(context, statement, Purpose::Assign)?;
    let [to, from] = [outermost.parts[0], outermost.parts[outermost.parts.len() - 1]]
        .map(|part| domain.part(part));
    let [to_operand, from_operand] =
        [to, from].map(|part| part.operand(&code!(__stridewise::Passing), false));
    let (lens, span, threads) = (domain.variable(), from.span(), context.mode == Mode::Shares);
    let operands = expansion.unwrap(&code!((&#lens).operands(!0, [__to.0, __from.0])), span);
    let dependence = dependences(&domain, &outermost, true).0;
    expansion.checks.extend(
        code!(let (__to, __from) = (#to_operand, #from_operand); let __operands = #operands;),
    );
    let copy = quote_spanned!(span=> __stridewise::copy(__from.1, __to.1, __operands, #dependence, #threads));
    let result = expansion.unwrap_trusted(copy, span);
    Ok(expansion.finish(&[], &result))
}

fn assign(context: &Context, statement: &Statement) -> Result<TokenStream> {
    let (mut expansion, domain, outermost) = checked(context, statement, Purpose::Assign)?;
    let Statement { targets, is_conditional, formula, scalars, .. } = statement;
    let written: Vec<_> = outermost
        .parts
        .iter()
        .filter(|part| outermost.targets.contains(part))
        .map(|&part| (true, domain.part(part)))
        .collect();
    check_apart(&mut expansion, &written);
    let (first, span) = (written[0].1, Span::mixed_site());
    let (cursor, source) = (first.variable("cursor"), first.variable("source"));
    let is_plain = targets.len() == 1 && targets[0].op.is_none() && !is_conditional;
    if let ([scalar], true) =
        (&scalars[..], is_plain && formula.operands.is_empty() && !first.place.axes().is_empty())
    {
        let span = ends(scalar).0;
        let scalar = variable("scalar", 0, span);
        expansion.checks.extend(quote_spanned!(span=> __stridewise::Scalar::of(#cursor, &#scalar).stridewise_is_one_value();));
    }

    let slots: Vec<_> = (0..targets.len()).map(|number| variable("slot", number, span)).collect();
    let (before, after) = match is_conditional {
        true => (code!(#(let mut #slots = __stridewise::None;)*), code!(; (#(#slots,)*))),
        false => (code!(), code!()),
    };
    let (operands, body) = outermost.emit(&mut expansion, &domain, &before, &after);
    let is_read = outermost
        .found
        .iter()
        .any(|found| matches!(found, Found::Part(part) if *part == first.number));
    let stores = targets.iter().zip(&slots).map(|(target, slot)| {
        let store = target.op.map_or_else(
            || {
                if is_read {
                    code!(*__to.get() = __stridewise::unmasked(__value, __in_vectors);)
                } else {
                    code!(*__to.get() = __value;)
                }
            },
            |op| quote_spanned!(ends(&quote!(#op)).0=> *__to.get() #op __value;),
        );
        if *is_conditional {
            code!(if let __stridewise::Some((__to, __value)) = #slot { #store })
        } else {
            code!(let (__to, __value) = #slot; #store)
        }
    });
    if context.mode == Mode::Shares {
        let sources = written.iter().map(|(_, part)| part.variable("source"));
        expansion.checks.extend(code!(#(#sources.sent();)*));
    }

    let (dependences, is_dependent) = dependences(&domain, &outermost, false);
    let traits = outermost.traits(&expansion, &domain)
        + u8::from(written.len() == 1 && !first.place.may_repeat()) * ONE_TARGET
        + u8::from(is_plain && !is_read) * OVERWRITES;
    let has_reduction = outermost.found.iter().any(|found| matches!(found, Found::Reduction(..)));
    let is_copy = if is_dependent || has_reduction {
        code!(#cursor.stridewise_is_copy())
    } else {
        code!((&__stridewise::Unknown).stridewise_is_copy())
    };
    let repeats = written.iter().map(|(_, part)| part.variable("part"));
    expansion.checks.extend(code!(let __target = #source.target(#is_copy, #(#repeats.repeats)|*);));
    let assign = code! {
        __stridewise::assign(__stridewise::Traits::<#traits>, __target, #operands, #dependences, #body, |(#(#slots,)*), __in_vectors| { #(#stores)* })
    };
    let result = expansion.unwrap_trusted(assign, first.span());
    Ok(expansion.finish(scalars, &result))
}

fn iterate(context: &Context, statement: &Statement) -> Result<TokenStream> {
    let (mut expansion, domain, outermost) = checked(context, statement, Purpose::Iterate)?;
    let (operands, body) = outermost.emit(&mut expansion, &domain, &code!(), &code!());
    let lens = domain.variable();
    Ok(expansion.finish(
        &statement.scalars,
        &context.trust(code!(__stridewise::elements(#operands, #body, #lens))),
    ))
}

fn reduce(context: &Context, statement: &Statement) -> Result<TokenStream> {
    let (mut expansion, domain, outermost) = checked(context, statement, Purpose::Reduce)?;
    let [Found::Reduction(inner, reduction)] = &outermost.found[..] else {
        unreachable!("its only operand is the reduction")
    };
    let (reducer, operation) = inner.emit_reducer(&mut expansion, &domain, reduction);
    let result = expansion.unwrap_trusted(
        code!(__stridewise::Reducer::whole(#reducer, #operation)),
        ends(&reduction.written).0,
    );
    let result = inner.unravel(&mut expansion, &domain, reduction, result).0;
    Ok(expansion.finish(&statement.scalars, &result))
}
