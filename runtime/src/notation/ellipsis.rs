//! `[...]`, which stands for the axes that the other subscripts leave.
//!
//! The macro cannot count those, so it always writes the same number of `[..]`s. Where the type has too few
//! axes for them, the first are [`Absent`] ones of length 1. A view then drops those.

use core::marker::PhantomData;
use core::ops::{Deref, Index};

use super::Invariant;
use super::cursor::Cursor;
use super::extent::{Absent, AnyStart, Array, Axes, Fixed, FromZero, Rank, absent};
use super::part::{Domain, Part};
use crate::Error;
use crate::describe::subscript::{Pick, Subscript};

/// A type that has one axis more than `Others` counts, as `()`, `((),)` and so on.
pub trait Outlasts<Others> {}

impl<A: Array<0>> Outlasts<()> for A {}
impl<A: Array<0, Element: Outlasts<Others>>, Others> Outlasts<(Others,)> for A {}

/// Asks by method lookup whether an `At` has an axis to spare beside `Others`.
pub struct Spare<At, Others>(Invariant<(At, Others)>);

/// The two answers. Method lookup goes on from a [`Spare`] to the second.
pub struct Present;
pub struct Lacking;

impl<At: Outlasts<Others>, Others> Spare<At, Others> {
    /// Whatever a trait of the user's might answer instead, [`Cursor::part`] counts the axes again.
    #[inline(always)]
    pub fn stridewise_answer(&self) -> Present {
        Present
    }
}

impl Lacking {
    #[inline(always)]
    pub fn stridewise_answer(&self) -> Lacking {
        Lacking
    }
}

impl<At, Others> Deref for Spare<At, Others> {
    type Target = Lacking;

    #[inline(always)]
    fn deref(&self) -> &Lacking {
        &Lacking
    }
}

/// What the next subscript is applied to, given an answer.
pub trait Answer<At> {
    type Padded;
}

impl<At> Answer<At> for Present {
    type Padded = At;
}

impl<At> Answer<At> for Lacking {
    type Padded = Padded<At>;
}

/// An `At`, inside an absent axis.
pub struct Padded<At>(At);

#[diagnostic::do_not_recommend]
impl<At, const AXIS: usize> Array<AXIS> for Padded<At> {
    type Element = At;
    type Extent = Absent;
}

/// The answer that leaves no axis out.
#[diagnostic::on_unimplemented(
    message = "`...` stands for at most 8 axes, and this base has more",
    note = "write `[..]` for each of the others"
)]
pub trait Enough {}

#[diagnostic::do_not_recommend]
impl Enough for Lacking {}

/// The axes that `...` stands for in an operand, if the first operand's stands for as many.
#[diagnostic::on_unimplemented(
    message = "ranks differ: `...` stands for {FIRST} of the first operand's axes, and for {HERE} here",
    note = "to repeat an operand along the axes that it lacks, name the others, as in `a[...][#c] *= b[#c]`"
)]
pub trait AsMany<const FIRST: usize, const HERE: usize> {}

#[diagnostic::do_not_recommend]
impl<const RANK: usize> AsMany<RANK, RANK> for Rank<RANK> {}

// This is never used. With only one impl, the compiler would infer one rank from the other, and not get to
// the message above.
#[diagnostic::do_not_recommend]
impl AsMany<0, { usize::MAX }> for Rank<{ usize::MAX }> {}

/// Refuses an operand whose `...` stands for other axes than the first one's.
#[inline(always)]
pub fn same_rank<const FIRST: usize, const HERE: usize>(_: (Rank<FIRST>, Rank<HERE>))
where
    Rank<HERE>: AsMany<FIRST, HERE>,
{
}

/// Asks by method lookup whether an element `E`, or what it points to, can be indexed. A subscript after
/// `...` would then seem to be the element's, and be the array's.
pub struct Indexable<E>(Invariant<E>);
pub struct Pointer<E>(Invariant<E>);

impl<E: Index<usize>> Indexable<E> {
    #[inline(always)]
    pub fn stridewise_answer(&self) -> Self {
        Self(PhantomData)
    }
}

impl<E: Deref<Target: Index<usize>>> Pointer<E> {
    #[inline(always)]
    pub fn stridewise_answer(&self) -> Indexable<E> {
        Indexable(PhantomData)
    }
}

impl<E> Deref for Indexable<E> {
    type Target = Pointer<E>;

    #[inline(always)]
    fn deref(&self) -> &Pointer<E> {
        &Pointer(PhantomData)
    }
}

impl<E> Deref for Pointer<E> {
    type Target = Lacking;

    #[inline(always)]
    fn deref(&self) -> &Lacking {
        &Lacking
    }
}

/// The answer that an `E` has no index of its own.
#[diagnostic::on_unimplemented(
    message = "`...` goes only into arrays, so the subscript after it would not index each `{E}`, but choose among them",
    note = "to choose among them, write `[..]` for each axis, in place of `[...]`",
    note = "to reach an array inside each, name its field, as in `pixels[...].0[1]`; the rows of a `Vec<Vec<_>>` lie anywhere"
)]
pub trait Innermost<E> {}

#[diagnostic::do_not_recommend]
impl<E> Innermost<E> for Lacking {}

/// The rank `R` without the absent axes among these.
pub trait Without<R> {
    type Rank;
}

impl<R> Without<R> for () {
    type Rank = R;
}

impl<Before: Without<R>, X: Without<Before::Rank>, E, R> Without<R> for (Before, X, E) {
    type Rank = X::Rank;
}

impl<R, const LEN: usize> Without<R> for Fixed<LEN> {
    type Rank = R;
}

impl<R> Without<R> for FromZero {
    type Rank = R;
}

impl<R> Without<R> for AnyStart {
    type Rank = R;
}

macro_rules! less {
    ($($rank:literal)*) => {$(
        impl Without<Rank<$rank>> for Absent {
            type Rank = Rank<{ $rank - 1 }>;
        }
    )*};
}
less!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20);

impl<At, P, Row> Cursor<At, P, Row> {
    /// The question to ask before one of the subscripts that `...` stands for.
    #[inline(always)]
    pub fn spare<Others>(self) -> Spare<At, Others> {
        Spare(PhantomData)
    }

    /// Refuses a base with more axes than there are such subscripts.
    #[inline(always)]
    pub fn has_enough(self, _: impl Enough) -> Self {
        self
    }

    /// The question to ask after the subscripts that follow `...`.
    #[inline(always)]
    pub fn indexable(self) -> Indexable<At> {
        Indexable(PhantomData)
    }

    /// Refuses elements that those subscripts would seem to index.
    #[inline(always)]
    pub fn is_innermost(self, _: impl Innermost<At>) {}

    /// Makes sure that there is an axis for the next one.
    #[inline(always)]
    pub fn pad<A: Answer<At>>(self, _: A) -> Cursor<A::Padded, P, Row> {
        self.cast()
    }
}

impl<At, P: Axes, Row> Cursor<At, P, Row> {
    /// How many of its axes are absent.
    #[inline(always)]
    pub fn absent(self) -> usize {
        const { absent::<P>(usize::MAX).len() }
    }

    /// How many axes its `...` stands for.
    #[inline(always)]
    pub fn stands_for<const RANK: usize>(self) -> Rank<RANK>
    where
        P: Without<Rank<8>, Rank = Rank<RANK>>,
    {
        Rank
    }

    /// `shape` without the absent axes, which start at `first`.
    #[inline(always)]
    pub fn present<const RANK: usize, const LOWER: usize>(
        self,
        shape: [usize; RANK],
        first: usize,
    ) -> [usize; LOWER]
    where
        P: Without<Rank<RANK>, Rank = Rank<LOWER>>,
    {
        core::array::from_fn(|axis| shape[if axis < first { axis } else { axis + self.absent() }])
    }

    /// `Part::select` for the part of this cursor, which has its absent axes last.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn select<const N: usize, const RANK: usize>(
        self,
        part: &mut Part<N, RANK>,
        domain: &mut Domain<RANK>,
        mut subscripts: [Subscript; N],
        mut axes: [u8; N],
    ) -> Result<(), Error> {
        let absent = const { absent::<P>(usize::MAX) };
        let first = axes[absent.start].into();
        subscripts[absent.start..].rotate_left(absent.len());
        axes[absent.start..].rotate_left(absent.len());
        part.select(domain, subscripts, axes).map_err(|error| match error {
            Error::ShapeMismatch { axis, .. } => {
                error.renumbered(axis.saturating_sub(first).min(absent.len()))
            }
            _ => error,
        })?;
        // Another part may have real axes in their place, inside this one's elements.
        for access in &mut part.accesses[N - absent.len()..] {
            (access.pick, access.axis) = (Pick { first: 0, count: usize::MAX, step: 1 }, None);
        }
        Ok(())
    }
}
