//! The loops of a statement: their axes, their operands and their bodies.

use proc_macro2::Ident;
use syn::{Error, Result};

use super::domain::{Domain, Part, Scope, mask};
use super::expansion::Expansion;
use super::model::{Formula, Operand, Place, Purity, Reduction, Statement};
use super::names::listed;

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
    pub number: usize,
    pub purpose: Purpose,
    pub formula: &'a Formula,
    pub scope: Scope<'a>,
    /// The part for each target, and all that it reaches directly, without repeats and targets first.
    pub targets: Vec<usize>,
    pub parts: Vec<usize>,
    pub found: Vec<Found<'a>>,
    /// The axis that its rows are expected to run along, and their direction.
    pub row: Option<usize>,
    pub sign: isize,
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
        let others = self.parts.iter().map(|&it| domain.part(it).place).filter(|it| it.rank() > 0);
        let differs = |other: &Place| other.around_ellipsis() != place.around_ellipsis();
        if place.rank() > 0 && others.take(1).any(differs) {
            return Err(place.error(
                "unnamed ranges match by position, so if one operand has `[...]` each needs it, with as many ranges \
                 before it and as many after; to repeat along the other axes, name these, as in `a[...][#c] *= b[#c]`",
            ));
        }
        if let Some(rank) = first.filter(|&rank| place.rank() != rank && place.rank() > 0) {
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
    pub fn free(&self, domain: &Domain) -> u64 {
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
