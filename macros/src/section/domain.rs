//! The axes of a statement, and its parts.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::{Error, Result};

use super::expansion::Expansion;
use super::model::{Bound, Clause, Place, Step, Stop, Subscript};
use super::tokens::{code, ends, generated, typed, variable};

/// One bit of a `u64` stands for each axis.
const MAX_RANK: usize = 64;

pub(super) struct Axis<'a> {
    pub name: Option<&'a Ident>,
    pub range: Option<&'a Clause>,
}

/// The axes of one loop, by their numbers in the domain.
#[derive(Clone, Default)]
pub(super) struct Scope<'a> {
    /// Those that it loops over itself, and the unnamed ones among them.
    pub own: Vec<usize>,
    pub unnamed: Vec<usize>,
    /// Those of the loops around it.
    pub outer: Vec<usize>,
    pub clauses: Vec<&'a Clause>,
}

/// One subscript of a part.
pub(super) struct Applied<'a> {
    pub subscript: &'a Subscript,
    pub span: Span,
    /// Its number among the base's axes, and the axes that it gives the loop.
    pub number: usize,
    pub axes: Vec<usize>,
    /// For a list, the number of its variables. For a section, that is also a part.
    pub lookup: Option<usize>,
}

pub(super) struct Part<'a> {
    pub number: usize,
    pub place: &'a Place,
    pub root: Option<usize>,
    pub subscripts: Vec<Applied<'a>>,
    pub is_list: bool,
    /// The subscript that is expected to move along a row, its step, and the channels that it suggests.
    pub row: Option<(usize, isize, usize)>,
}

impl<'a> Part<'a> {
    pub fn span(&self) -> Span {
        ends(&self.place.written).0
    }

    pub fn variable(&self, name: &str) -> Ident {
        variable(name, self.number, self.span())
    }

    pub fn root(&self) -> Ident {
        variable("root", self.root.unwrap_or(0), self.span())
    }

    /// The cursor just past a sum of names.
    pub fn passed(&self, each: &Applied) -> Ident {
        variable(&format!("cursor{}_", self.number), each.number, each.span)
    }

    /// Where the runtime's part keeps that subscript, which is ahead of any absent axes.
    pub fn place_of(&self, each: &Applied) -> TokenStream {
        let (number, cursor) = (each.number, self.variable("cursor"));
        match super::ellipsis::first_subscript(self) {
            Some(first) if first.number < number => {
                quote_spanned!(each.span=> #number - #cursor.absent())
            }
            _ => quote!(#number),
        }
    }

    pub fn axes(&self) -> impl Iterator<Item = usize> + '_ {
        self.subscripts.iter().flat_map(|each| each.axes.iter().copied())
    }

    pub fn lookups(&self) -> impl Iterator<Item = (usize, &Applied<'a>)> {
        self.subscripts.iter().filter_map(|each| Some((each.lookup?, each)))
    }

    /// The checked lists, as a slice.
    pub fn entries(&self) -> TokenStream {
        let entries = self.lookups().map(|(number, _)| variable("entries", number, self.span()));
        quote_spanned!(self.span()=> &[#(#entries),*])
    }

    /// Whether the tokens leave it open that the two share an element.
    pub fn may_meet(&self, other: &Self) -> bool {
        self.root == other.root && !self.place.parts_ways_with(other.place)
    }

    /// Its operand and its source, for a body that reaches it by `access`.
    pub fn operand(&self, access: &TokenStream, written: bool) -> TokenStream {
        let (root, cursor, part) = (self.root(), self.variable("cursor"), self.variable("part"));
        quote_spanned!(self.span()=> #root.operand(#cursor, &#part, #access, #written))
    }

    /// The operand as a message quotes it.
    pub fn text(&self) -> String {
        let text = typed(&Vec::from_iter(self.place.written.clone()));
        if text.chars().count() > 60 {
            text.chars().take(59).chain(['…']).collect()
        } else {
            text
        }
    }
}

pub(super) fn mask(axes: impl IntoIterator<Item = usize>) -> u64 {
    axes.into_iter().fold(0, |mask, axis| mask | 1 << axis)
}

/// Whether a range after `for` means the same on any axis.
pub(super) fn is_closed(range: &Subscript) -> bool {
    matches!(
        range,
        Subscript::Range(
            Bound::At(_),
            Stop::Count(_) | Stop::Before(Bound::At(_)) | Stop::After(Bound::At(_)),
            _
        )
    )
}

/// The axes of one statement, or of one view in a tuple, and its parts.
pub(super) struct Domain<'a> {
    pub number: usize,
    pub axes: Vec<Axis<'a>>,
    /// An index list comes before the part that it is in.
    pub parts: Vec<Part<'a>>,
}

impl<'a> Domain<'a> {
    pub fn new(expansion: &mut Expansion) -> Self {
        Self { number: expansion.next_number(), axes: Vec::new(), parts: Vec::new() }
    }

    pub fn variable(&self) -> Ident {
        variable("domain", self.number, Span::mixed_site())
    }

    pub fn part(&self, number: usize) -> &Part<'a> {
        self.parts.iter().find(|part| part.number == number).expect("it was added to this domain")
    }

    fn new_axis(
        &mut self,
        scope: &mut Scope<'a>,
        name: Option<&'a Ident>,
        span: Span,
    ) -> Result<usize> {
        if self.axes.len() == MAX_RANK {
            return Err(Error::new(span, format!("a statement can have at most {MAX_RANK} axes")));
        }
        let range = scope.clauses.iter().copied().rfind(|clause| Some(&clause.name) == name);
        scope.own.push(self.axes.len());
        self.axes.push(Axis { name, range });
        Ok(self.axes.len() - 1)
    }

    /// The axis of `name`, which is the scope's own unless a loop around it has one.
    pub fn named(&mut self, scope: &mut Scope<'a>, name: &'a Ident) -> Result<usize> {
        let known =
            scope.outer.iter().chain(&scope.own).find(|&&axis| self.axes[axis].name == Some(name));
        known.copied().map_or_else(|| self.new_axis(scope, Some(name), name.span()), Ok)
    }

    /// Adds a part of the array that is `root`, or else of a type, and returns its number.
    pub fn add(
        &mut self,
        expansion: &mut Expansion<'a>,
        scope: &mut Scope<'a>,
        place: &'a Place,
        has_root: bool,
    ) -> Result<usize> {
        self.add_from(expansion, scope, place, has_root, None)
    }

    /// A list's first unnamed axis is that number of the part that it is in.
    fn add_from(
        &mut self,
        expansion: &mut Expansion<'a>,
        scope: &mut Scope<'a>,
        place: &'a Place,
        has_root: bool,
        list_at: Option<usize>,
    ) -> Result<usize> {
        let (number, root) = (expansion.next_number(), has_root.then(|| expansion.root(place)));
        let (mut subscripts, mut unnamed, mut base_axis) = (Vec::new(), list_at.unwrap_or(0), 0);
        for step in &place.steps {
            let Step::Subscript(subscript, span) = step else { continue };
            let lookup = match &**subscript {
                Subscript::List(list) => {
                    Some(self.add_from(expansion, scope, list, true, Some(unnamed))?)
                }
                Subscript::Computed(_) => Some(expansion.next_number()),
                _ => None,
            };
            let mut axes = Vec::new();
            for name in subscript.axes() {
                if name.is_none() && unnamed == scope.unnamed.len() {
                    let axis = self.new_axis(scope, None, *span)?;
                    scope.unnamed.push(axis);
                }
                axes.push(match name {
                    Some(name) => self.named(scope, name)?,
                    None => scope.unnamed[(unnamed, unnamed += 1).0],
                });
            }
            subscripts.push(Applied {
                subscript,
                span: generated(*span),
                number: base_axis,
                axes,
                lookup,
            });
            base_axis += subscript.width();
        }
        self.parts.push(Part {
            number,
            place,
            root,
            subscripts,
            is_list: list_at.is_some(),
            row: None,
        });
        Ok(number)
    }

    /// What an error in `part` calls the first part that shares an unnamed axis with it, and `part` itself.
    /// With only one part there is no doubt.
    pub fn operands_of(&self, part: &Part) -> Option<TokenStream> {
        let is_unnamed = |&axis: &usize| self.axes[axis].name.is_none();
        let shares = |other: &&Part| {
            other.axes().filter(is_unnamed).any(|axis| part.axes().any(|it| it == axis))
        };
        let (first, own) = (self.parts.iter().find(shares).unwrap_or(part).text(), part.text());
        (self.parts.iter().filter(|part| !part.is_list).count() > 1).then(|| code!(&[#first, #own]))
    }

    /// The name of `axis` if it has one, the part that gave it its indices, and `part`.
    pub fn texts_of_name(&self, axis: usize, part: &Part) -> TokenStream {
        let Some(name) = self.axes[axis].name.map(|name| format!("#{name}")) else {
            return code!(__stridewise::None);
        };
        let first = self.alone(axis).first().map(|(first, _)| *first);
        let first = first.or(self.parts.iter().find(|it| it.axes().any(|own| own == axis)));
        let (first, own) = (first.unwrap_or(part).text(), part.text());
        code!(__stridewise::Some(&[#name, #first, #own]))
    }

    /// Each subscript where the name of `axis` stands alone.
    pub fn alone(&self, axis: usize) -> Vec<(&Part<'a>, &Applied<'a>)> {
        let all =
            self.parts.iter().flat_map(|part| part.subscripts.iter().map(move |each| (part, each)));
        all.filter(|(_, each)| each.subscript.lone_name().is_some() && each.axes == [axis])
            .collect()
    }
}
