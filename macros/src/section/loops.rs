//! The loops of a statement: their axes, their operands and their bodies.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::{Error, Result};

use super::domain::{Domain, Part, Scope, mask};
use super::expansion::Expansion;
use super::model::{Formula, Mode, Operand, Place, Purity, Reduction, Statement};
use super::names::listed;
use super::tokens::{code, ends, number, variable};

/// The runtime's `traits`.
pub(super) const WRITES_SLICES: u8 = 1;
const ALSO_DENSE: u8 = 2;
const THREADS: u8 = 4;
pub(super) const ONE_TARGET: u8 = 8;
pub(super) const OVERWRITES: u8 = 16;

/// The runtime has buffers for no more in one loop.
const MAX_REDUCTIONS: usize = 32;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Assign,
    Iterate,
    Reduce,
}

/// What an operand of a formula turned out to be.
pub(super) enum Found<'a> {
    Part(usize),
    Name(usize, &'a Ident),
    Reduction(Box<Loop<'a>>, &'a Reduction),
}

pub(super) struct Loop<'a> {
    number: usize,
    purpose: Purpose,
    formula: &'a Formula,
    pub scope: Scope<'a>,
    /// The part for each target, and all that it reaches directly, without repeats and targets first.
    pub targets: Vec<usize>,
    pub parts: Vec<usize>,
    pub found: Vec<Found<'a>>,
    /// The axis that its rows are expected to run along, and their direction.
    row: Option<usize>,
    sign: isize,
    /// Whether the runtime never turns its axes round.
    keeps_order: bool,
}

const RANK_ADVICE: &str = "; unnamed ranges match by position, so to repeat or reduce along an axis, name \
    the axes, as in `a[#i][#j] *= b[#i]` or `b[#i] = #sum(a[#i][..])`";

impl<'a> Loop<'a> {
    /// Finds the axes and the parts of a statement's outermost loop.
    pub fn new(
        expansion: &mut Expansion<'a>,
        domain: &mut Domain<'a>,
        statement: &'a Statement,
        purpose: Purpose,
    ) -> Result<Self> {
        let scope = Scope { clauses: statement.clauses.iter().collect(), ..Scope::default() };
        let mut this = Self::empty(expansion, &statement.formula, scope, purpose);
        for target in &statement.targets {
            // The branches of a condition may assign to one section; the parts of a tuple may not.
            let known = statement
                .is_conditional
                .then(|| this.repeated(expansion, domain, &target.place, true))
                .flatten();
            let part = known.map_or_else(|| this.add_part(expansion, domain, &target.place), Ok)?;
            this.targets.push(part);
        }
        this.add_operands(expansion, domain)?;
        for &target in &this.targets {
            this.check_target(domain, domain.part(target))?;
        }
        Ok(this)
    }

    fn empty(
        expansion: &mut Expansion<'a>,
        formula: &'a Formula,
        scope: Scope<'a>,
        purpose: Purpose,
    ) -> Self {
        let (targets, parts, found) = (Vec::new(), Vec::new(), Vec::new());
        Self {
            number: expansion.next_number(),
            purpose,
            formula,
            scope,
            targets,
            parts,
            found,
            row: None,
            sign: 1,
            keeps_order: purpose == Purpose::Iterate,
        }
    }

    /// A part that is sure to be the same as `place`. A target that may repeat an element is not the same
    /// as an operand, which must be read before any of it is written.
    fn repeated(
        &self,
        expansion: &mut Expansion<'a>,
        domain: &Domain<'a>,
        place: &'a Place,
        is_target: bool,
    ) -> Option<usize> {
        let root = expansion.shared_root(place);
        let at = self.parts.iter().rposition(|&it| {
            domain.part(it).place.key == place.key && domain.part(it).root == root
        })?;
        let is_unchanged =
            |&number: &usize| purity_of_subscripts(domain.part(number).place) < Purity::Effects;
        let is_same =
            self.parts[at..].iter().all(is_unchanged) || place.purity() <= Purity::Constant;
        let is_written = self.targets.contains(&self.parts[at]);
        (is_same && (is_target || !(is_written && place.may_repeat()))).then_some(self.parts[at])
    }

    fn add_part(
        &mut self,
        expansion: &mut Expansion<'a>,
        domain: &mut Domain<'a>,
        place: &'a Place,
    ) -> Result<usize> {
        let first = self
            .parts
            .iter()
            .map(|&it| domain.part(it).place.rank())
            .find(|&rank| rank > 0 || self.purpose == Purpose::Assign);
        if let Some(rank) = first.filter(|&rank| place.rank() != rank && place.rank() > 0) {
            if place.ellipsis.is_some()
                || self.parts.iter().any(|&it| domain.part(it).place.ellipsis.is_some())
            {
                return Err(place.error(
                    "unnamed ranges match by position, so if one operand has `[...]` each needs it, with as many ranges \
                     beside it; to repeat along the other axes, name these, as in `a[...][#c] *= b[#c]`",
                ));
            }
            let first =
                if self.purpose == Purpose::Assign { "the left side" } else { "the first operand" };
            let advice = match self.scope.own.len() {
                0 => "; to get one value, reduce it, as in `#sum(a[..] * b[..])`",
                _ => RANK_ADVICE,
            };
            return Err(place.error(format!(
                "ranks differ: {first} has rank {rank}, and this has rank {}{advice}",
                place.rank()
            )));
        }
        let part = domain.add(expansion, &mut self.scope, place, true)?;
        self.parts.push(part);
        Ok(part)
    }

    fn add_operands(
        &mut self,
        expansion: &mut Expansion<'a>,
        domain: &mut Domain<'a>,
    ) -> Result<()> {
        let mut found = Vec::new();
        for operand in &self.formula.operands {
            found.push(match operand {
                Operand::Part(place, _) => {
                    let known = self.repeated(expansion, domain, place, false);
                    Some(Found::Part(
                        known.map_or_else(|| self.add_part(expansion, domain, place), Ok)?,
                    ))
                }
                Operand::Name(name) => {
                    Some(Found::Name(domain.named(&mut self.scope, name)?, name))
                }
                Operand::Reduction(_) => None,
            });
        }
        // A reduction takes the names that are left, so it comes last.
        for (operand, found) in self.formula.operands.iter().zip(found) {
            let found = match (operand, found) {
                (Operand::Reduction(reduction), _) => {
                    Found::Reduction(Box::new(self.inner(expansion, domain, reduction)?), reduction)
                }
                (_, found) => found.expect("it is not a reduction"),
            };
            self.found.push(found);
        }
        self.check_reductions(domain)?;

        self.row = match (self.purpose, self.targets.first()) {
            (Purpose::Assign, Some(&target)) => domain.row_axis_of(target),
            (Purpose::Reduce, _) => {
                domain.row_axis_among(&self.parts).or(self.scope.own.last().copied())
            }
            _ => self.scope.own.last().copied(),
        };
        // The runtime turns a loop so that it goes up its first operand, unless the order matters.
        let is_free =
            !self.keeps_order && !self.targets.iter().any(|&it| domain.part(it).place.may_repeat());
        let first_step = self
            .parts
            .iter()
            .map(|&part| domain.expected_step(part, self.row))
            .find(|&step| step != 0);
        let is_own = self.row.is_some_and(|axis| self.scope.own.contains(&axis));
        self.sign =
            if is_free && is_own && first_step.is_some_and(isize::is_negative) { -1 } else { 1 };
        domain.expect_rows(&self.parts, self.row, self.sign);
        Ok(())
    }

    fn inner(
        &self,
        expansion: &mut Expansion<'a>,
        domain: &mut Domain<'a>,
        reduction: &'a Reduction,
    ) -> Result<Self> {
        let outer = [&self.scope.outer[..], &self.scope.own].concat();
        let clauses = self.scope.clauses.iter().copied().chain(&reduction.clauses).collect();
        let mut inner = Self::empty(
            expansion,
            &reduction.formula,
            Scope { outer, clauses, ..Scope::default() },
            Purpose::Reduce,
        );
        inner.keeps_order = reduction.operation.to_string().starts_with("arg");
        inner.add_operands(expansion, domain)?;
        if inner.keeps_order
            && inner.parts.iter().any(|&it| domain.part(it).place.ellipsis.is_some())
        {
            let message = "this gives an index for each axis, so it must show them: write `[..]` for each, in place of `[...]`";
            return Err(Error::new_spanned(&reduction.written, message));
        }
        if inner.scope.own.is_empty() {
            let message = match reduction.formula.operands.is_empty() {
                true => {
                    "there is nothing to reduce here; give an array its subscripts, as in `#sum(a[..])`"
                }
                false => {
                    "there is no axis to reduce along, since each name here is also used outside; give it an unnamed range or a name of its own"
                }
            };
            return Err(Error::new_spanned(&reduction.written, message));
        }
        Ok(inner)
    }

    /// Every axis that it uses, its own and those of its reductions too.
    fn used(&self, domain: &Domain) -> u64 {
        let inside = self.found.iter().map(|found| match found {
            Found::Part(part) => mask(domain.part(*part).axes()),
            Found::Name(axis, _) => 1 << axis,
            Found::Reduction(inner, _) => inner.used(domain),
        });
        inside.fold(0, |all, axes| all | axes)
    }

    /// The axes of the loops around it that its result depends on.
    fn free(&self, domain: &Domain) -> u64 {
        self.used(domain) & mask(self.scope.outer.iter().copied())
    }

    fn reductions(&self) -> impl Iterator<Item = (&Loop<'a>, &'a Reduction)> {
        self.found.iter().filter_map(|found| {
            if let Found::Reduction(inner, it) = found { Some((&**inner, *it)) } else { None }
        })
    }

    /// A reduction is computed once for each value of its free names, so they must be the outer loops.
    fn check_reductions(&self, domain: &Domain) -> Result<()> {
        let (mut earlier, around) = (Vec::new(), self.free(domain));
        for (inner, reduction) in self.reductions() {
            let free = inner.free(domain);
            let needed = if reduction.in_body {
                around | mask(self.scope.own.iter().copied())
            } else {
                around
            };
            let crosses =
                earlier.iter().any(|other: &u64| other & free != *other && other & free != free);
            if needed & !free != 0 || crosses || earlier.len() == MAX_REDUCTIONS {
                let names = (0..domain.axes.len())
                    .filter(|axis| free >> axis & 1 == 1)
                    .filter_map(|axis| domain.axes[axis].name);
                return Err(Error::new_spanned(
                    &reduction.written,
                    format!(
                        "this is computed once for each {}, and here its results would have to be kept; assign them to an array first",
                        listed(names)
                    ),
                ));
            }
            earlier.push(free);
        }
        Ok(())
    }

    /// Each element of a target takes one value, so it must have every axis.
    fn check_target(&self, domain: &Domain, target: &Part) -> Result<()> {
        let Some(&lacked) =
            self.scope.own.iter().find(|&&axis| !target.axes().any(|own| own == axis))
        else {
            return Ok(());
        };
        let Some(name) = domain.axes[lacked].name else {
            return Err(target.place.error(format!(
                "ranks differ: the statement has rank {}, and this has rank {}{RANK_ADVICE}",
                self.scope.unnamed.len(),
                target.place.rank()
            )));
        };
        let own = target.place.axes().into_iter().flatten().collect::<Vec<_>>();
        let left =
            if own.is_empty() { String::new() } else { format!(", which has {}", listed(own)) };
        Err(Error::new(
            name.span(),
            format!(
                "`#{name}` is not on the left{left}; if it is not misspelt, reduce along it, as in `c[#i] = #sum(a[#i][#{name}])`"
            ),
        ))
    }

    /// Every part that it reads, with the index lists of its targets too.
    pub fn read(&self, domain: &Domain) -> Vec<usize> {
        let mut read = Vec::new();
        for found in &self.found {
            match found {
                Found::Part(part) => read.push(*part),
                Found::Reduction(inner, _) => read.extend(inner.read(domain)),
                Found::Name(..) => {}
            }
        }
        let lookups = self
            .parts
            .iter()
            .flat_map(|&part| domain.part(part).lookups().map(|(number, _)| number));
        read.extend(
            lookups.filter(|&number| domain.parts.iter().any(|part| part.number == number)),
        );
        read.sort_unstable();
        read.dedup();
        read
    }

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
        u8::from(writes_slices) * WRITES_SLICES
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
            expansion.checks.extend(code!(let (#reduced, #result) = ((&#reducer).along(#free, #operation), __stridewise::ResultOf::of(#operation));));
            body.copied.push(result.clone());
            expansion.context.trust(code!(#result.read(__at, #at, #moves)))
        };
        let (result, lens) = inner.unravel(expansion, domain, reduction, result);
        body.copied.extend(lens);
        if reduction.in_body { code!(|| #result) } else { result }
    }
}

/// How far the subscripts of `place`, and those of its index lists, may change anything.
fn purity_of_subscripts(place: &Place) -> Purity {
    let each = place.subscripts().map(|subscript| match subscript {
        super::model::Subscript::List(list)
            if syn::parse2(list.base.clone())
                .is_ok_and(|base| super::shape::is_plain_place(&base)) =>
        {
            purity_of_subscripts(list)
        }
        super::model::Subscript::Held(range, None)
            if syn::parse2(range.clone())
                .is_ok_and(|range| super::shape::is_plain_place(&range)) =>
        {
            Purity::Variable
        }
        other => other.purity(),
    });
    each.max().unwrap_or(Purity::Literal)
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
