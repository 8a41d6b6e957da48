//! The name of an axis as a value, and ranges that variables hold.

use core::marker::PhantomData;
use core::ops::{Range, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};

use super::part::Domain;
use crate::Error;
use crate::compute::formula::{Kind, Operand};
use crate::compute::kernel::At;
use crate::compute::operands::Strided;
use crate::describe::subscript::{Bound, Stop, Subscript};
use crate::view::integer::{Integer, wide};

/// A name whose values are `I`s.
pub struct Name<I>(PhantomData<I>);

impl<I> Clone for Name<I> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<I> Copy for Name<I> {}

impl<I> Name<I> {
    /// It holds nothing but the type.
    pub const NEW: Self = Self(PhantomData);
}

/// `usize` and `isize`.
pub trait Index: Integer {
    fn of(index: isize) -> Self;
}

impl Index for usize {
    #[inline(always)]
    fn of(index: isize) -> Self {
        index as usize
    }
}

impl Index for isize {
    #[inline(always)]
    fn of(index: isize) -> Self {
        index
    }
}

impl<I: Index> Name<I> {
    /// Checks that each value of `name`, which is that of `axis`, is an `I`.
    #[inline]
    pub fn check<const RANK: usize>(
        self,
        domain: &Domain<RANK>,
        axis: usize,
        name: &'static str,
    ) -> Result<(), Error> {
        let (first, len) = (domain.firsts[axis], domain.shape[axis]);
        let last =
            first.wrapping_add(domain.steps[axis].wrapping_mul(len.wrapping_sub(1) as isize));
        match first.min(last) {
            index @ ..0 if !I::SIGNED && len > 0 => Err(Error::NegativeName { name, index }),
            _ => Ok(()),
        }
    }

    /// Its value at a position, where it is that `operand`.
    #[inline(always)]
    pub fn read<const K: usize>(self, at: &At<K>, operand: usize, moves: bool) -> I {
        I::of(at.index(operand, moves))
    }
}

impl<const RANK: usize> Domain<RANK> {
    /// The values of the name of `axis` as an operand, which is expected to change along a row if `moves`.
    #[inline]
    pub fn values(&self, axis: usize, moves: bool) -> Strided<'static, RANK> {
        counter(axis, self.firsts[axis], self.steps[axis], moves)
    }

    /// The same for its steps, counted from 0.
    #[inline]
    pub fn steps(&self, axis: usize, moves: bool) -> Strided<'static, RANK> {
        counter(axis, 0, 1, moves)
    }

    /// An operand that a reduction fills in.
    #[inline]
    pub fn blank(&self) -> Strided<'static, RANK> {
        counter(RANK, 0, 0, false)
    }
}

#[inline]
fn counter<const RANK: usize>(
    axis: usize,
    first: isize,
    step: isize,
    moves: bool,
) -> Strided<'static, RANK> {
    let (first, mut strides) = (core::ptr::without_provenance_mut(first as usize), [0; RANK]);
    if let Some(stride) = strides.get_mut(axis) {
        *stride = step;
    }
    Strided(Operand { kind: Kind::Index, first, size: 0, expected: moves.into() }, strides)
}

/// The index of element `number` of `shape`, last axis fastest.
#[inline]
pub fn unravel<const N: usize>(mut number: usize, shape: [usize; N]) -> [usize; N] {
    let mut index = [0; N];
    for (index, len) in index.iter_mut().zip(shape).rev() {
        (number, *index) = (number / len, number % len);
    }
    index
}

/// What can follow `@` in a subscript.
#[diagnostic::on_unimplemented(
    message = "after `@` or `for #i in` comes a range of integers, not `{Self}`",
    label = "not a range",
    note = "an index needs no `@`, and a step goes after the range: `a[@range:2]`, or `for #i in 0:n:2`"
)]
pub trait HeldRange {
    /// Its least index and its stop.
    fn ends(&self) -> (Bound, Stop);
}

macro_rules! held_ranges {
    ($($Range:ident, |$range:pat_param| $lo:expr, $stop:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<I: Integer> HeldRange for $Range<I> {
            #[inline(always)]
            fn ends(&self) -> (Bound, Stop) {
                let ($range, at) = (self, |bound: &I| Bound::At(wide(*bound)));
                ($lo.map_or(Bound::Open, at), $stop.0($stop.1.map_or(Bound::Open, at)))
            }
        }
    )*};
}
held_ranges! {
    Range, |range| Some(&range.start), (Stop::Before, Some(&range.end));
    RangeInclusive, |range| Some(range.start()), (Stop::After, Some(range.end()));
    RangeFrom, |range| Some(&range.start), (Stop::Before, None::<&I>);
    RangeTo, |range| None::<&I>, (Stop::Before, Some(&range.end));
    RangeToInclusive, |range| None::<&I>, (Stop::After, Some(&range.end));
}

#[diagnostic::do_not_recommend]
impl HeldRange for RangeFull {
    #[inline(always)]
    fn ends(&self) -> (Bound, Stop) {
        (Bound::Open, Stop::Before(Bound::Open))
    }
}

#[diagnostic::do_not_recommend]
impl<R: HeldRange> HeldRange for &R {
    #[inline(always)]
    fn ends(&self) -> (Bound, Stop) {
        R::ends(self)
    }
}

/// `@range:step`. It is checked as `lo:hi:step` is.
#[inline(always)]
pub fn held_range(range: &impl HeldRange, step: i128) -> Subscript {
    let (lo, stop) = range.ends();
    Subscript::Range(lo, stop, step)
}
