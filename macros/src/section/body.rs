//! The operands and the body of a loop, as code.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};

use super::domain::{Domain, Part, mask};
use super::expansion::Expansion;
use super::loops::{Found, Loop, Purpose};
use super::model::{Mode, Operand, Reduction};
use super::tokens::{code, ends, number, variable};

/// The runtime's `traits`.
pub(super) const WRITES_SLICES: u8 = 1;
const ALSO_DENSE: u8 = 2;
const THREADS: u8 = 4;
pub(super) const ONE_TARGET: u8 = 8;
pub(super) const OVERWRITES: u8 = 16;
const ALSO_NARROW: u8 = 32;

impl<'a> Loop<'a> {
    fn variable(&self, name: &str) -> Ident {
        variable(name, self.number, Span::mixed_site())
    }

    /// What the runtime may assume of the kernels.
    pub fn traits(&self, expansion: &Expansion, domain: &Domain) -> u8 {
        let parts = || self.parts.iter().map(|&number| domain.part(number));
        let moves = |axes: u64| self.row.is_some_and(|axis| axes >> axis & 1 == 1);
        let is_dense = parts().all(Part::expects_slices)
            && self.found.iter().all(|found| match found {
                Found::Part(_) => true,
                Found::Name(axis, _) => moves(1 << axis),
                Found::Reduction(inner, _) => moves(inner.free(domain)),
            });
        // A loop of one axis has the strides that its tokens suggest, unless they guessed at channels.
        let has_choice = self.scope.own.len() + self.free(domain).count_ones() as usize > 1
            || parts().any(|part| matches!(part.row, Some((_, _, 1..))));
        let cannot_be_dense = parts().any(|part| part.place.has_list())
            || self.targets.iter().any(|&it| domain.part(it).ends_in_a_field());
        let writes_slices =
            self.targets.first().is_none_or(|&target| domain.part(target).expects_slices());
        let is_repeated =
            |axes: u64| axes & mask(self.scope.own.iter().copied()) != 0 && !moves(axes);
        let repeats_one = parts().any(|part| is_repeated(mask(part.axes())))
            || self.found.iter().any(
                |found| matches!(found, Found::Reduction(inner, _) if is_repeated(inner.free(domain))),
            );
        let may_be_narrow = self.purpose == Purpose::Assign
            && writes_slices
            && !cannot_be_dense
            && !self.found.iter().any(|found| matches!(found, Found::Name(..)));
        u8::from(writes_slices) * WRITES_SLICES
            + u8::from(may_be_narrow && repeats_one) * ALSO_NARROW
            + u8::from(!is_dense && has_choice && !cannot_be_dense) * ALSO_DENSE
            + u8::from(expansion.context.mode == Mode::Shares) * THREADS
    }

    /// Emits the operands and the body, after the domain's checks, and returns their variables. `before`
    /// and `after` go around the value.
    pub fn emit(
        &self,
        expansion: &mut Expansion<'a>,
        domain: &Domain<'a>,
        before: &TokenStream,
        after: &TokenStream,
    ) -> (Ident, Ident) {
        let (context, lens, span) = (expansion.context, domain.variable(), Span::mixed_site());
        let mut body = Body {
            operands: Vec::new(),
            copied: Vec::new(),
            lent: Vec::new(),
            lets: TokenStream::new(),
        };
        if self.purpose == Purpose::Reduce {
            body.operands.extend([code!((&#lens).blank()), code!((&#lens).blank())]);
        }
        let addresses: Vec<_> = self
            .parts
            .iter()
            .map(|&part| self.emit_part(expansion, domain, domain.part(part), &mut body))
            .collect();
        let address = |part: usize| {
            &addresses
                [self.parts.iter().position(|&it| it == part).expect("it is a part of this loop")]
        };
        for (number, &target) in self.targets.iter().enumerate() {
            let (name, address) =
                (variable("address", number, span), context.trust(address(target).0.clone()));
            body.lets.extend(code!(let #name = #address;));
        }
        for (number, (found, operand)) in self.found.iter().zip(&self.formula.operands).enumerate()
        {
            let (value, span) = match (found, operand) {
                (Found::Part(part), Operand::Part(place, _)) => {
                    let (read, span) =
                        (context.trust(address(*part).1.clone()), ends(&place.written).0);
                    (quote_spanned!(span=> &*#read), span)
                }
                (Found::Name(axis, name), _) => {
                    (self.emit_name(expansion, domain, *axis, name, &mut body), span)
                }
                (Found::Reduction(inner, reduction), _) => {
                    (self.emit_reduction(expansion, domain, inner, reduction, &mut body), span)
                }
                _ => unreachable!("a part is found for a part"),
            };
            let element = variable("element", number, span);
            body.lets.extend(quote_spanned!(span=> let #element = #value;));
        }
        if self.purpose == Purpose::Reduce {
            body.operands.push(code!((&#lens).blank()));
        }

        let Body { operands, copied, lent, lets } = body;
        let scalars: Vec<_> =
            self.formula.scalars.iter().map(|&number| variable("scalar", number, span)).collect();
        let (count, axes, value) =
            (operands.len(), mask(self.scope.own.iter().copied()), &self.formula.value);
        let (make, mutable) = if self.purpose == Purpose::Iterate {
            (code!(in_order), code!(mut))
        } else {
            (code!(formula_in_any_order), code!())
        };
        let scalar_patterns = scalars.iter().map(|scalar| code!(ref #mutable #scalar));
        let (all, made) = (self.variable("operands"), self.variable("body"));
        let checked = expansion.unwrap(&code!((&#lens).operands(#axes, [#(#operands),*])), span);
        expansion.checks.extend(code! {
            let #all = #checked;
            let #made = __stridewise::#make(
                (#(#copied,)* #(#lent,)* #(#scalars,)*),
                #[cfg_attr(not(debug_assertions), inline(always))]
                |__at: &__stridewise::At<#count>, &#mutable (#(#copied,)* #(ref #lent,)* #(#scalar_patterns,)*)| {
                    #lets
                    #before
                    (#value) #after
                },
            );
        });
        if context.mode == Mode::Shares {
            expansion.checks.extend(code!(__stridewise::shared(&#made);));
        }
        (all, made)
    }

    /// Makes `part` and its lists operands. Returns the unsafe calls for its address and its element.
    fn emit_part(
        &self,
        expansion: &mut Expansion<'a>,
        domain: &Domain<'a>,
        part: &Part<'a>,
        body: &mut Body,
    ) -> (TokenStream, TokenStream) {
        let (span, cursor, source, operand) = (
            part.span(),
            part.variable("cursor"),
            part.variable("source"),
            part.variable("operand"),
        );
        let uses = || {
            self.found
                .iter()
                .zip(&self.formula.operands)
                .filter(|(found, _)| matches!(found, Found::Part(it) if *it == part.number))
        };
        // A number is copied, so that it can be read from a dense buffer, unless its address may be kept.
        let may_copy = self.purpose != Purpose::Iterate
            && uses().next().is_some()
            && !part.place.has_list()
            && !uses().any(|(_, it)| matches!(it, Operand::Part(_, true)));
        let access = match (may_copy, part.root.is_some_and(|root| expansion.is_written(root))) {
            (true, true) => quote_spanned!(span=> #cursor.stridewise_passing()),
            (true, false) => quote_spanned!(span=> #cursor.stridewise_lasting()),
            (false, true) => code!(__stridewise::Passing),
            (false, false) => code!(__stridewise::Lasting),
        };
        let (made, at) = (
            part.operand(&access, self.targets.contains(&part.number)),
            body.add(quote!(#operand)),
        );
        expansion.checks.extend(quote_spanned!(span=> let (#operand, #source) = #made;));
        body.copied.push(source.clone());
        if !part.place.has_list() {
            return (code!(#source.address(__at, #at)), code!(#source.read(__at, #at)));
        }
        let mut address = code!(#source.start(__at, #at));
        for (list, each) in part.lookups() {
            let (lookup, operand, scale) = (
                variable("lookup", list, span),
                variable("operand", list, span),
                variable("scale", list, span),
            );
            let step = match domain.parts.iter().any(|part| part.number == list) {
                true => domain.expected_step(list, self.row),
                false => isize::from(self.row.is_some() && each.axes.last().copied() == self.row),
            };
            let (step, at) = (number(self.sign * step, span), body.add(quote!(#operand)));
            expansion
                .checks
                .extend(code!(let (#operand, #scale) = #lookup.operand::<{ #step }>();));
            address = code!(#scale.apply(__at, #at, #address));
            body.lent.push(scale);
        }
        (address.clone(), code!(#source.load(#address)))
    }

    fn emit_name(
        &self,
        expansion: &mut Expansion<'a>,
        domain: &Domain<'a>,
        axis: usize,
        name: &Ident,
        body: &mut Body,
    ) -> TokenStream {
        let (lens, typed, text, moves) =
            (domain.variable(), domain.name(axis), format!("#{name}"), self.row == Some(axis));
        let (at, kept) = (
            body.add(code!((&#lens).values(#axis, #moves))),
            variable("index", body.operands.len(), name.span()),
        );
        expansion.checks.extend(code!(let #kept = #typed;));
        expansion.check(&code!(#kept.check(&#lens, #axis, #text)), ends(&quote!(#name)).0);
        body.copied.push(kept.clone());
        code!(#kept.read(__at, #at, #moves))
    }

    /// Emits the loop of a reduction. Returns the variables of the reducer and of its operation.
    pub fn emit_reducer(
        &self,
        expansion: &mut Expansion<'a>,
        domain: &Domain<'a>,
        reduction: &Reduction,
    ) -> (Ident, Ident) {
        let (operands, body) = self.emit(expansion, domain, &code!(), &code!());
        let span = ends(&reduction.written).0;
        let (reducer, operation) =
            (variable("reducer", self.number, span), variable("operation", self.number, span));
        let name = Ident::new(&reduction.operation.to_string(), span);
        let traits =
            self.traits(expansion, domain) & if reduction.in_body { !THREADS } else { u8::MAX };
        let made = expansion.context.trust(quote_spanned!(span=> __stridewise::reducer(__stridewise::Traits::<#traits>, #operands, #body, #operation)));
        expansion.checks.extend(quote_spanned!(span=> let #operation = __stridewise::reductions::#name(); let #reducer = #made;));
        (reducer, operation)
    }

    /// Makes the position that `#argmin` or `#argmax` found an index on each of several axes. Returns the
    /// variable of their lengths, if it needs them.
    pub fn unravel(
        &self,
        expansion: &mut Expansion<'a>,
        domain: &Domain<'a>,
        reduction: &Reduction,
        result: TokenStream,
    ) -> (TokenStream, Option<Ident>) {
        if !reduction.operation.to_string().starts_with("arg") || self.scope.own.len() == 1 {
            return (result, None);
        }
        let (lens, all, own) = (self.variable("lens"), domain.variable(), &self.scope.own);
        expansion.checks.extend(code!(let #lens = (&#all).lens([#(#own),*]);));
        (code!(__stridewise::unravel(#result, #lens)), Some(lens))
    }

    fn emit_reduction(
        &self,
        expansion: &mut Expansion<'a>,
        domain: &Domain<'a>,
        inner: &Self,
        reduction: &Reduction,
        body: &mut Body,
    ) -> TokenStream {
        let (reducer, operation) = inner.emit_reducer(expansion, domain, reduction);
        let (free, lens) = (inner.free(domain), domain.variable());
        let result = if reduction.in_body {
            let index = (0..domain.axes.len()).map(|axis| {
                match (free >> axis & 1, self.row == Some(axis)) {
                    (0, _) => code!(0),
                    (_, moves) => {
                        let at = body.add(code!((&#lens).steps(#axis, #moves)));
                        code!(__at.index(#at, #moves))
                    }
                }
            });
            let result = expansion.context.trust(code!(#reducer.at([#(#index),*], #operation)));
            body.copied.push(operation);
            body.lent.push(reducer);
            code!(__stridewise::or_panic(#result))
        } else {
            let (reduced, result) = (inner.variable("reduced"), inner.variable("result"));
            let moves = self.row.is_some_and(|axis| free >> axis & 1 == 1);
            let at = body.add(code!((&#reduced).operand(#moves)));
            let room = inner.variable("room");
            expansion.checks.extend(code! {
                let (mut #room, #result) = (__stridewise::Room::EMPTY, __stridewise::ResultOf::of(#operation));
                let #reduced = (&#reducer).along(#free, &mut #room, #operation);
            });
            body.copied.push(result.clone());
            expansion.context.trust(code!(#result.read(__at, #at, #moves)))
        };
        let (result, lens) = inner.unravel(expansion, domain, reduction, result);
        body.copied.extend(lens);
        if reduction.in_body { code!(|| #result) } else { result }
    }
}

/// A body in the making.
struct Body {
    operands: Vec<TokenStream>,
    /// What it keeps, beside the scalars.
    copied: Vec<Ident>,
    lent: Vec<Ident>,
    lets: TokenStream,
}

impl Body {
    /// Adds an operand, and gives its number.
    fn add(&mut self, operand: TokenStream) -> usize {
        self.operands.push(operand);
        self.operands.len() - 1
    }
}
