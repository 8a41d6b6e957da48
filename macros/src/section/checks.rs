//! The checks of a statement's parts against its axes, as code.
//!
//! Part number `n` ends up in the variables `__cursor{n}` and `__part{n}`, and an index list in
//! `__lookup{n}`.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::{Error, Result};

use super::domain::{Applied, Axis, Domain, Part, is_closed, mask};
use super::expansion::Expansion;
use super::model::{Clause, Step, Subscript, Term};
use super::spell;
use super::tokens::{code, ends, number, variable};

/// The most subscripts that a base can ask for.
const MAX_ROOT_AXES: usize = 12;

/// In place of an axis: a subscript that has none, and one that is applied by a call of its own.
pub(super) const INDEX: u8 = u8::MAX;
const LATER: u8 = u8::MAX - 1;

impl<'a> Domain<'a> {
    /// Emits every check. A selection has no root, and `start`s from a cursor instead.
    pub fn check(&self, expansion: &mut Expansion<'a>, start: Option<&TokenStream>) -> Result<()> {
        let (domain, rank) = (self.variable(), self.axes.len());
        let foresight = self.foreseen();
        expansion.checks.extend(code!(let mut #domain = __stridewise::Domain::<#rank>::UNKNOWN;));
        expansion
            .foresight
            .prepare(code!(let #foresight = &mut { __stridewise::Foresight::<#rank>::START };));
        self.parts.iter().for_each(|part| self.follow_types(expansion, part, start));
        // Subscripts are evaluated from left to right, so the ranges after `for` come last.
        let mut selected = TokenStream::new();
        std::mem::swap(&mut expansion.checks, &mut selected);
        self.parts.iter().for_each(|part| self.select(expansion, part));
        std::mem::swap(&mut expansion.checks, &mut selected);
        for axis in (0..rank).filter(|&axis| self.axes[axis].name.is_some()) {
            self.give_range(expansion, axis, &foresight)?;
        }
        if self.parts.iter().any(|part| part.is_list) {
            let named = variable("named", self.number, Span::mixed_site());
            expansion.checks.extend(code!(let #named = #domain;));
        }
        expansion.checks.extend(selected);
        self.foresee(&mut expansion.foresight);
        Ok(())
    }

    fn follow_types(
        &self,
        expansion: &mut Expansion<'a>,
        part: &Part<'a>,
        start: Option<&TokenStream>,
    ) {
        let (span, root, cursor, numbers) =
            (part.span(), part.root(), part.variable("cursor"), part.variable("part"));
        let leading = part.place.steps.iter().map_while(|step| {
            if let Step::Subscript(each, _) = step { Some(each.width()) } else { None }
        });
        let given = number(leading.sum::<usize>().min(MAX_ROOT_AXES), span);
        let mut chain =
            start.cloned().unwrap_or_else(|| quote_spanned!(span=> #root.cursor::<#given>()));
        let mut subscripts = part.subscripts.iter();
        for (position, step) in part.place.steps.iter().enumerate() {
            let each = match step {
                Step::Field(member) => {
                    chain.extend(spell::field(expansion.context, member));
                    continue;
                }
                Step::Subscript(..) => subscripts.next().expect("each subscript was applied"),
            };
            let span = each.span;
            chain = super::ellipsis::pad(&mut expansion.checks, part.place, position, chain, span);
            for base_axis in each.number..each.number + each.subscript.width() {
                // A variable at this subscript is where an error about its axis then points.
                let (at, here) = (number(base_axis, span), variable("cursor", part.number, span));
                expansion.checks.extend(quote_spanned!(span=> let #here = #chain;));
                chain = match part.row.filter(|row| row.0 == base_axis) {
                    Some((_, step, channels)) => {
                        let (step, channels) = (number(step, span), number(channels, span));
                        quote_spanned!(span=> __stridewise::Cursor::row_axis::<#at, { #step }, #channels>(#here))
                    }
                    None => quote_spanned!(span=> __stridewise::Cursor::axis::<#at>(#here)),
                };
            }
            if spell::falls_below_zero(each.subscript) {
                chain.extend(quote_spanned!(span=> .below_zero()));
            } else if let Some(index) = spell::negative_literal(each.subscript) {
                let back = number(index.unsigned_abs(), span);
                chain.extend(quote_spanned!(span=> .negative::<#back>()));
            }
            if let Subscript::Sum(_) = each.subscript {
                let passed = part.passed(each);
                expansion.checks.extend(quote_spanned!(span=> let #passed = #chain;));
                chain = quote!(#passed);
            }
        }
        let made = match start {
            Some(_) => quote_spanned!(span=> #cursor.part(0, &[])),
            None => quote_spanned!(span=> #root.part(#cursor)),
        };
        expansion
            .checks
            .extend(quote_spanned!(span=> let #cursor = #chain; let mut #numbers = #made;));
        expansion.checks.extend(super::ellipsis::check(self, part));
    }

    /// The subscript whose axis says whether the name of `axis` is a `usize` or an `isize`.
    fn typed_by(&self, axis: usize) -> Option<(&Part<'a>, &Applied<'a>)> {
        let mut all =
            self.parts.iter().flat_map(|part| part.subscripts.iter().map(move |each| (part, each)));
        let in_a_sum = all.find(|(_, each)| {
            matches!(each.subscript, Subscript::Sum(_)) && each.axes.contains(&axis)
        });
        self.alone(axis).first().copied().or(in_a_sum)
    }

    /// An expression for the `Name` of `axis`.
    pub fn name(&self, axis: usize) -> TokenStream {
        let start = match self.axes[axis].range {
            Some(Clause { range: Subscript::Range(lo, ..), .. }) => lo.literal(),
            _ => None,
        };
        match (start, self.typed_by(axis).map(|(part, each)| part.passed(each))) {
            (Some(..0), _) => code!(__stridewise::Name::<isize>::NEW),
            (_, None) => code!(__stridewise::Name::<usize>::NEW),
            (_, Some(cursor)) => code!(#cursor.name()),
        }
    }

    /// Gives the name of `axis` its indices.
    fn give_range(
        &self,
        expansion: &mut Expansion<'a>,
        axis: usize,
        foresight: &Ident,
    ) -> Result<()> {
        let (Axis { name: Some(name), range }, domain) = (&self.axes[axis], self.variable()) else {
            return Ok(());
        };
        let (alone, text) = (self.alone(axis), format!("#{name}"));
        let is_held = range.is_some_and(|clause| matches!(clause.range, Subscript::Held(..)));
        let needs_axis = range.is_none_or(|clause| !is_closed(&clause.range));
        let base_axis = |(part, each): (&Part, &Applied)| {
            let (numbers, at) = (part.variable("part"), part.place_of(each));
            quote_spanned!(each.span=> #numbers.axes[#at])
        };
        let over = alone.first().copied().filter(|_| needs_axis);
        if needs_axis && over.is_none() && !is_held {
            let is_listed = self
                .parts
                .iter()
                .flat_map(Part::lookups)
                .any(|(_, each)| each.axes.contains(&axis));
            return match range {
                // The expression of a computed list has found the range, and only its length matters here.
                None if is_listed && self.typed_by(axis).is_none() => Ok(()),
                None => Err(Error::new(
                    name.span(),
                    format!(
                        "`{text}` has no range, since it is never a whole subscript; end the statement with `for {text} in 0:n`"
                    ),
                )),
                Some(clause) => Err(Error::new_spanned(
                    &clause.written,
                    format!(
                        "`{text}` is never a whole subscript, so there is no axis for `^` or an open end to refer to; give both bounds"
                    ),
                )),
            };
        }
        // A range in a variable may or may not have an open end. If it has, that is the first axis's.
        for &(part, each) in alone.iter().filter(|_| needs_axis && !is_held) {
            let (span, cursor, at, follows) =
                (each.span, part.variable("cursor"), each.number, range.is_none());
            let right = part.text();
            let check = quote_spanned!(span=> __stridewise::Foresight::alone(#foresight, #cursor, #at, #axis, #follows, [#text, #right]););
            expansion.foresight.follow(part);
            if alone.len() > 1 {
                expansion.foresight.check(check, true);
            } else {
                expansion.foresight.prepare(check);
            }
            if let Some(first) = over.filter(|first| !std::ptr::eq(first.1, each)) {
                let (a, b, left) = (base_axis(first), base_axis((part, each)), first.0.text());
                expansion.check(&quote_spanned!(span=> __stridewise::same_axis(#a, #b, &[#text, #left, #right])), span);
            }
        }
        let Some(Clause { range, written, .. }) = range else {
            let over = over.map(base_axis);
            expansion.checks.extend(code!((&mut #domain).follow(#axis, #over);));
            return Ok(());
        };
        let (span, at) = (ends(written).1, alone.first().map_or(0, |(_, each)| each.number));
        let over = over
            .map(base_axis)
            .map_or_else(|| code!(__stridewise::None), |over| code!(__stridewise::Some(#over)));
        let spelled = expansion.subscript(range, span);
        expansion
            .check(&quote_spanned!(span=> (&mut #domain).range(#axis, #at, #spelled, #over)), span);
        if range.is_constant() {
            let (spelled, closed) = (spell::subscript(range, span, &mut spell::value), !needs_axis);
            let check = quote_spanned!(span=> __stridewise::Foresight::range(#foresight, #axis, #at, #spelled, #closed););
            expansion.foresight.check(check, range.is_literal());
        }
        Ok(())
    }

    /// Whether a subscript is a name that runs over all of its axis, as `[..]` does.
    pub fn is_whole(&self, each: &Applied) -> bool {
        each.subscript.lone_name().is_some() && self.axes[each.axes[0]].range.is_none()
    }

    /// Applies the subscripts of `part`.
    fn select(&self, expansion: &mut Expansion<'a>, part: &Part<'a>) {
        let (span, numbers, domain) = (part.span(), part.variable("part"), self.variable());
        // A mask is as long as its base's axis, and not as the loop's, so a list has a domain of its own.
        let own = if part.is_list { part.variable("own") } else { domain.clone() };
        if part.is_list {
            let named = variable("named", self.number, span);
            expansion.checks.extend(quote_spanned!(span=> let mut #own = #named;));
        }
        let (mut subscripts, mut axes, mut later) = (Vec::new(), Vec::new(), Vec::new());
        for each in &part.subscripts {
            let axis = match each.subscript {
                Subscript::Index(_) => INDEX,
                Subscript::Range(..) | Subscript::Held(..) => each.axes[0] as u8,
                _ if self.is_whole(each) => each.axes[0] as u8,
                _ => LATER,
            };
            subscripts.extend(vec![
                expansion.subscript(each.subscript, each.span);
                each.subscript.width()
            ]);
            axes.extend(vec![axis; each.subscript.width()]);
            later.extend((axis == LATER).then(|| self.apply(expansion, part, each, &own)));
        }
        let (cursor, arguments) =
            (part.variable("cursor"), code!(&mut #own, [#(#subscripts),*], [#(#axes),*]));
        let select = match part.place.ellipsis {
            Some(_) => quote_spanned!(span=> #cursor.select(&mut #numbers, #arguments)),
            None => quote_spanned!(span=> (&mut #numbers).select(#arguments)),
        };
        let select = expansion.unwrap_in(self.operands_of(part), &select, span);
        expansion.checks.extend(quote_spanned!(span=> #select;));
        expansion.checks.extend(later);
    }

    /// The statements that apply a sum or a list.
    fn apply(
        &self,
        expansion: &mut Expansion<'a>,
        part: &Part<'a>,
        each: &Applied<'a>,
        domain: &Ident,
    ) -> TokenStream {
        let (span, numbers, at, axes) =
            (each.span, part.variable("part"), part.place_of(each), &each.axes);
        let unnamed =
            |all: &[Option<&Ident>]| if all.iter().all(Option::is_none) { all.len() } else { 0 };
        let look_up = match each.subscript {
            Subscript::List(list) => {
                let (own, list) =
                    (unnamed(&list.axes()), self.part(each.lookup.expect("a list has a number")));
                let (operand, lengths, axes) = (
                    list.operand(&code!(__stridewise::Passing), false),
                    list.variable("own"),
                    mask(list.axes()),
                );
                quote_spanned!(list.span()=> (&mut #numbers).look_up::<#own, _, _, _>(&mut #domain, #at, #operand, (&#lengths, #axes)))
            }
            Subscript::Computed(computed) => {
                let (values, rank, width) =
                    (&computed.values, computed.axes.len(), each.subscript.width());
                let values = expansion.unwrap(
                    &quote_spanned!(span=> __stridewise::evaluate::<#rank, _, _, _>(#values)),
                    span,
                );
                let (values, own) = (
                    expansion.first(&values, span),
                    unnamed(&Vec::from_iter(computed.axes.iter().map(Option::as_ref))),
                );
                let axes = if computed.is_mask { vec![axes[0]; rank] } else { axes.clone() };
                let names = axes.iter().map(|&axis| self.texts_of_name(axis, part));
                quote_spanned!(span=> (&mut #numbers).look_up_values::<#own, #width, _, #rank>(&mut #domain, #at, #values, [#(#axes),*], [#(#names),*]))
            }
            Subscript::Sum(terms) => {
                let terms = terms_of(terms, each, &mut |value| expansion.integer(value));
                let sum = expansion.unwrap_in(
                    self.operands_of(part),
                    &quote_spanned!(span=> (&mut #numbers).sum(&#domain, #at, #terms)),
                    span,
                );
                return quote_spanned!(span=> #sum;);
            }
            _ => return TokenStream::new(),
        };
        let number = each.lookup.expect("a list has a number");
        let (lookup, entries) =
            (variable("lookup", number, span), variable("entries", number, span));
        let look_up = expansion.context.trust(look_up);
        let look_up =
            expansion.unwrap_in(self.operands_of(part), &quote_spanned!(span=> (#look_up)), span);
        quote_spanned!(span=> let #lookup = #look_up; let #entries = #lookup.entries;)
    }
}

/// An array of the runtime's terms.
pub(super) fn terms_of(
    terms: &[Term],
    each: &Applied,
    value: &mut impl FnMut(&super::model::Value) -> TokenStream,
) -> TokenStream {
    let mut axes = each.axes.iter();
    let terms = terms.iter().map(|term| {
        let axis = term.name.as_ref().and_then(|_| axes.next()).map_or(INDEX, |&axis| axis as u8);
        let factor = spell::factor(term, each.span, value);
        quote_spanned!(each.span=> (#axis, #factor))
    });
    quote_spanned!(each.span=> [#(#terms),*])
}

impl Expansion<'_> {
    /// A subscript as the runtime checks it, with its variables evaluated first.
    fn subscript(&mut self, subscript: &Subscript, span: Span) -> TokenStream {
        let Subscript::Held(range, step) = subscript else {
            return spell::subscript(subscript, span, &mut |value| self.integer(value));
        };
        let step = step.as_ref().map_or_else(|| number(1, span), spell::value);
        self.first(&quote_spanned!(span=> __stridewise::held_range(&(#range), #step)), span)
    }
}
