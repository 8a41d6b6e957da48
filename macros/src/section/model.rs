//! What the input means, with the tokens kept for their spans.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use syn::{BinOp, Member, Type};

use super::tokens::{any_token, is_integer_type};

/// How the macro was called.
#[derive(Clone)]
pub(super) struct Context {
    /// `$crate`
    pub krate: TokenTree,
    /// The keyword `unsafe`, as the caller wrote it.
    pub vouch: Ident,
    pub mode: Mode,
}

/// `section!`, `try_section!` or `par_section!`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    Panics,
    Tries,
    Shares,
}

/// When the value of an integer expression is known. Later variants allow more.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Purity {
    /// Arithmetic on literals with no suffix, which takes any type.
    Literal,
    /// The compiler can evaluate it.
    Constant,
    /// It reads variables, and changes nothing.
    Variable,
    /// Anything else.
    Effects,
}

/// An integer in a subscript.
#[derive(Clone)]
pub(super) struct Value {
    /// The expression, without the leading minus if it is `negated`.
    pub tokens: TokenStream,
    pub negated: bool,
    pub purity: Purity,
    /// Its value, if it is one literal.
    pub literal: Option<i128>,
    pub span: Span,
}

#[derive(Clone)]
pub(super) enum Bound {
    Open,
    At(Value),
    FromEnd(Value),
}

#[derive(Clone)]
pub(super) enum Stop {
    Before(Bound),
    After(Bound),
    Count(Value),
}

/// One term of a sum in a subscript: perhaps a name, times some integers.
#[derive(Clone)]
pub(super) struct Term {
    pub name: Option<Ident>,
    pub factors: Vec<Value>,
    pub negated: bool,
}

/// An index list or a mask that is an expression.
#[derive(Clone)]
pub(super) struct Computed {
    /// An iterator over its values.
    pub values: TokenStream,
    /// Its axes, each with its name if it has one.
    pub axes: Vec<Option<Ident>>,
    /// Whether its operator shows that it is a mask.
    pub is_mask: bool,
}

#[derive(Clone)]
pub(super) enum Subscript {
    Index(Bound),
    Range(Bound, Stop, Option<Value>),
    /// `@range`, and its step.
    Held(TokenStream, Option<Value>),
    /// At least one term has a name.
    Sum(Vec<Term>),
    List(Place),
    Computed(Computed),
}

/// `#name in range`, after `for`.
#[derive(Clone)]
pub(super) struct Clause {
    pub name: Ident,
    pub range: Subscript,
    pub written: TokenStream,
}

#[derive(Clone)]
pub(super) enum Step {
    /// With the span of its brackets.
    Subscript(Box<Subscript>, Span),
    Field(Member),
}

/// How many whole axes `[...]` is written as. The runtime's `ellipsis` module makes up any that a base lacks.
pub(super) const ELLIPSIS: usize = 8;

/// A base, then subscripts and fields.
#[derive(Clone, Default)]
pub(super) struct Place {
    pub base: TokenStream,
    /// Equal for bases that are spelled alike.
    pub base_key: String,
    /// Equal for places that are spelled alike.
    pub key: String,
    pub steps: Vec<Step>,
    /// Where among them the [`ELLIPSIS`] subscripts of a `[...]` start.
    pub ellipsis: Option<usize>,
    /// All of it, as written.
    pub written: TokenStream,
}

/// Something in a formula that differs from element to element.
pub(super) enum Operand {
    /// With whether the expression borrows its element.
    Part(Place, bool),
    Name(Ident),
    Reduction(Box<Reduction>),
}

/// The body of one loop.
#[derive(Default)]
pub(super) struct Formula {
    /// The value of one element, with a variable for each operand and each scalar.
    pub value: TokenStream,
    pub operands: Vec<Operand>,
    /// The numbers of its scalars.
    pub scalars: Vec<usize>,
}

/// `#sum(…)` or its like.
pub(super) struct Reduction {
    pub operation: Ident,
    pub formula: Formula,
    pub clauses: Vec<Clause>,
    /// Whether the body around it computes it, for one element at a time.
    pub in_body: bool,
    pub written: TokenStream,
}

/// A section that is assigned to, with the operator unless that is `=`.
#[derive(Clone)]
pub(super) struct Target {
    pub place: Place,
    pub op: Option<BinOp>,
}

/// What a loop computes, and where that goes.
#[derive(Default)]
pub(super) struct Statement {
    pub targets: Vec<Target>,
    /// Whether each target is in a branch.
    pub is_conditional: bool,
    pub formula: Formula,
    /// What is evaluated once, for all its formulas.
    pub scalars: Vec<TokenStream>,
    pub clauses: Vec<Clause>,
}

pub(super) enum Form {
    Selection(Box<Type>, Place),
    /// `a[^1]` inside another form, which has passed it on.
    Element(Place),
    /// One view or a tuple of them, each with whether it is `mut`.
    Views(Vec<(bool, Place)>, Vec<Clause>),
    /// `b[…] = a[…]`, where the copy kernels can do it. The only operand is the source.
    Copy(Statement),
    Assign(Statement),
    Iterate(Statement),
    /// The only operand is a reduction.
    Reduce(Statement),
    /// Ordinary Rust around some reductions.
    Value(TokenStream),
}

impl Value {
    /// Whether it is a constant that names nothing but integer types.
    pub fn is_literal(&self) -> bool {
        let is_a_name = |token: &TokenTree| match token {
            TokenTree::Ident(name) => name != "as" && name != "const" && !is_integer_type(name),
            _ => false,
        };
        self.purity <= Purity::Constant && !any_token(self.tokens.clone(), &mut { is_a_name })
    }
}

impl Bound {
    pub fn value(&self) -> Option<&Value> {
        match self {
            Self::Open => None,
            Self::At(value) | Self::FromEnd(value) => Some(value),
        }
    }

    /// The index, if it is one literal.
    pub fn literal(&self) -> Option<i128> {
        if let Self::At(value) = self { value.literal } else { None }
    }
}

impl Term {
    /// The product of its factors, if they are literals.
    pub fn literal(&self) -> Option<i128> {
        let sign = if self.negated { -1 } else { 1 };
        self.factors
            .iter()
            .try_fold(sign, |product: i128, factor| product.checked_mul(factor.literal?))
    }
}

impl Subscript {
    /// `[..]`
    pub const ALL: Self = Self::Range(Bound::Open, Stop::Before(Bound::Open), None);

    /// The axes that it gives the result, each with its name if it has one.
    pub fn axes(&self) -> Vec<Option<&Ident>> {
        match self {
            Self::Index(_) => Vec::new(),
            Self::Range(..) | Self::Held(..) | Self::Computed(Computed { is_mask: true, .. }) => {
                vec![None]
            }
            Self::Sum(terms) => {
                terms.iter().filter_map(|term| term.name.as_ref()).map(Some).collect()
            }
            Self::List(list) => list.axes(),
            Self::Computed(computed) => computed.axes.iter().map(Option::as_ref).collect(),
        }
    }

    /// The number of the base's axes that it stands for.
    pub fn width(&self) -> usize {
        match self {
            Self::Computed(Computed { is_mask: true, axes, .. }) => axes.len(),
            _ => 1,
        }
    }

    /// Its name, if it is nothing but one.
    pub fn lone_name(&self) -> Option<&Ident> {
        match self {
            Self::Sum(terms) => match &terms[..] {
                [Term { name, factors, negated: false }] if factors.is_empty() => name.as_ref(),
                _ => None,
            },
            _ => None,
        }
    }

    pub fn is_list(&self) -> bool {
        matches!(self, Self::List(_) | Self::Computed(_))
    }

    /// Its integers, unless it has more than those.
    fn values(&self) -> Option<Vec<&Value>> {
        let values = match self {
            Self::List(_) | Self::Computed(_) | Self::Held(..) => return None,
            Self::Index(index) => vec![index.value()],
            Self::Range(lo, Stop::Count(count), step) => {
                vec![lo.value(), Some(count), step.as_ref()]
            }
            Self::Range(lo, Stop::Before(hi) | Stop::After(hi), step) => {
                vec![lo.value(), hi.value(), step.as_ref()]
            }
            Self::Sum(terms) => terms.iter().flat_map(|term| &term.factors).map(Some).collect(),
        };
        Some(values.into_iter().flatten().collect())
    }

    pub fn purity(&self) -> Purity {
        let most = |values: Vec<&Value>| values.iter().map(|value| value.purity).max();
        self.values().map_or(Purity::Effects, |values| most(values).unwrap_or(Purity::Literal))
    }

    pub fn is_literal(&self) -> bool {
        self.values().is_some_and(|values| values.into_iter().all(Value::is_literal))
    }

    pub fn is_constant(&self) -> bool {
        self.purity() <= Purity::Constant
    }
}

impl Place {
    pub fn subscripts(&self) -> impl Iterator<Item = &Subscript> {
        self.steps.iter().filter_map(|step| match step {
            Step::Subscript(subscript, _) => Some(&**subscript),
            Step::Field(_) => None,
        })
    }

    /// The axes of its subscripts, in order. A name may come more than once.
    pub fn axes(&self) -> Vec<Option<&Ident>> {
        self.subscripts().flat_map(Subscript::axes).collect()
    }

    /// The number of its unnamed axes.
    pub fn rank(&self) -> usize {
        self.axes().iter().filter(|name| name.is_none()).count()
    }

    /// The number of those before its `[...]`, and of those from there on.
    pub fn around_ellipsis(&self) -> Option<[usize; 2]> {
        let before = self.steps[..self.ellipsis?].iter().flat_map(|step| match step {
            Step::Subscript(subscript, _) => subscript.axes(),
            Step::Field(_) => Vec::new(),
        });
        let before = before.filter(Option::is_none).count();
        Some([before, self.rank() - before])
    }

    pub fn purity(&self) -> Purity {
        self.subscripts().map(Subscript::purity).max().unwrap_or(Purity::Literal)
    }

    pub fn has_list(&self) -> bool {
        self.subscripts().any(Subscript::is_list)
    }

    /// Whether the tokens leave it open that it holds an element twice.
    pub fn may_repeat(&self) -> bool {
        let repeats = |terms: &[Term]| {
            let named: Vec<_> = terms.iter().filter(|term| term.name.is_some()).collect();
            named.len() > 1 || named[0].literal().is_none_or(|factor| factor == 0)
        };
        self.subscripts()
            .any(|each| each.is_list() || matches!(each, Subscript::Sum(terms) if repeats(terms)))
    }

    /// Its fields, which are the same in two places as far as their types are.
    fn fields(&self) -> impl Iterator<Item = String> + '_ {
        self.steps.iter().filter_map(|step| match step {
            Step::Field(Member::Named(name)) => Some(syn::ext::IdentExt::unraw(name).to_string()),
            Step::Field(Member::Unnamed(number)) => Some(number.index.to_string()),
            Step::Subscript(..) => None,
        })
    }

    /// Whether the two lead to different fields, and so share nothing whatever their subscripts.
    pub fn parts_ways_with(&self, other: &Self) -> bool {
        self.fields().zip(other.fields()).any(|(a, b)| a != b)
    }

    pub fn error(&self, message: impl std::fmt::Display) -> syn::Error {
        syn::Error::new_spanned(&self.written, message)
    }
}

impl Formula {
    /// Every section in it, those inside reductions too.
    pub fn places(&self) -> Vec<&Place> {
        let each = self.operands.iter().flat_map(|operand| match operand {
            Operand::Part(place, _) => vec![place],
            Operand::Name(_) => Vec::new(),
            Operand::Reduction(reduction) => reduction.formula.places(),
        });
        each.collect()
    }
}
