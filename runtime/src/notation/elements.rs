//! An element-wise expression, as an iterator.

use core::fmt;
use core::iter::{FusedIterator, Sum};
use core::ops::{Neg, Sub};

use super::part::Domain;
use crate::compute::kernel::{At, Body};
use crate::compute::operands::Operands;
use crate::compute::rows::{Read, Rows};
use crate::nest::Positions;

/// The values of an element-wise expression, last axis fastest.
///
/// It is exact-size and double-ended. `B` holds the expression's closure, so a function returns one
/// as `impl Iterator`.
#[must_use = "an expression does nothing until it is iterated; to assign, write `b[..] = …`"]
#[derive(Clone)]
pub struct Elements<B, const RANK: usize, const K: usize> {
    rows: Rows<B, RANK, K>,
    #[cfg_attr(not(feature = "alloc"), expect(dead_code, reason = "only `evaluate` asks"))]
    domain: Domain<RANK>,
}

impl<Kept, F: FnMut(&At<K>, &mut Kept) -> V, V, const K: usize> Read<K> for Body<Kept, F> {
    type Item = V;

    #[inline(always)]
    unsafe fn read(&mut self, at: &At<K>) -> V {
        (self.value)(at, &mut self.kept)
    }
}

/// # Safety
/// `body` may be run at each position of `operands` for as long as it lives. None is a reduction.
#[cfg_attr(not(debug_assertions), inline(always))]
pub unsafe fn elements<B: Read<K>, const RANK: usize, const K: usize>(
    operands: Operands<'_, RANK, K>,
    body: B,
    domain: Domain<RANK>,
) -> Elements<B, RANK, K> {
    let suits = |strides| operands.is_expected(strides);
    let positions = Positions::new(operands.own_shape(), operands.strides);
    // SAFETY: the caller's.
    Elements { rows: unsafe { Rows::new(body, operands.firsts(), positions, suits) }, domain }
}

/// Computes an index list or a mask, whose axes are the first `OWN`.
#[cfg(feature = "alloc")]
pub fn evaluate<
    const OWN: usize,
    B: Read<K, Item: super::list::Entry>,
    const RANK: usize,
    const K: usize,
>(
    elements: Elements<B, RANK, K>,
) -> Result<super::list::Evaluated<B::Item, OWN>, crate::Error> {
    let Elements { rows, domain } = elements;
    super::list::Evaluated::new(rows, core::array::from_fn(|axis| domain.indices(axis)))
}

impl<B: Read<K>, const RANK: usize, const K: usize> Iterator for Elements<B, RANK, K> {
    type Item = B::Item;

    #[inline]
    fn next(&mut self) -> Option<B::Item> {
        self.rows.next()
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.rows.size_hint()
    }

    #[inline(always)]
    fn fold<A, F: FnMut(A, B::Item) -> A>(self, init: A, f: F) -> A {
        self.rows.fold(init, f)
    }

    #[inline(always)]
    fn sum<S: Sum<B::Item>>(self) -> S {
        self.rows.sum()
    }

    #[inline(always)]
    fn collect<C: FromIterator<B::Item>>(self) -> C {
        self.rows.collect()
    }
}

impl<B: Read<K>, const RANK: usize, const K: usize> DoubleEndedIterator for Elements<B, RANK, K> {
    #[inline]
    fn next_back(&mut self) -> Option<B::Item> {
        self.rows.next_back()
    }
}

impl<B: Read<K>, const RANK: usize, const K: usize> ExactSizeIterator for Elements<B, RANK, K> {}

impl<B: Read<K>, const RANK: usize, const K: usize> FusedIterator for Elements<B, RANK, K> {}

impl<B, const RANK: usize, const K: usize> fmt::Debug for Elements<B, RANK, K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Elements").field("len", &self.rows.positions.len()).finish_non_exhaustive()
    }
}

/// Nothing has this trait. It words the error for an expression that is given subscripts.
#[diagnostic::on_unimplemented(
    message = "an expression cannot be the base of a section",
    label = "this is an iterator, which has no elements in memory",
    note = "write the expression here in place of its name, or `collect` it into a `Vec` first"
)]
pub trait Stored {}

#[doc(hidden)]
impl<B, const RANK: usize, const K: usize> Elements<B, RANK, K> {
    pub fn stridewise_root<R>(&self) -> R
    where
        Self: Stored,
    {
        unreachable!("nothing is `Stored`")
    }
}

/// Refuses an iterator that stands as a statement, where it would compute nothing.
///
/// The macro expands to `{} - Unused(iterator, 0)`. As an expression that is a subtraction, which gives
/// the iterator. As a statement it is a block and then a negation, whose bound fails once the 0 has
/// become an `i32`.
pub struct Unused<E, Zero>(pub E, pub Zero);

impl<E, Zero> Sub<Unused<E, Zero>> for () {
    type Output = E;

    #[inline(always)]
    fn sub(self, used: Unused<E, Zero>) -> E {
        used.0
    }
}

#[diagnostic::on_unimplemented(
    message = "this expression is an iterator, so as a statement it would compute nothing",
    label = "never iterated",
    note = "to call a function on each element, write `section![a[..]].iter().for_each(|x| f(*x));`",
    note = "to keep the values, assign them: `section![b[..] = f(a[..])];`",
    note = "to return the iterator, call the macro with square brackets and no semicolon"
)]
pub trait Iterated {}

#[diagnostic::do_not_recommend]
impl Iterated for u8 {}
#[diagnostic::do_not_recommend]
impl Iterated for u16 {}

impl<E, Zero: Iterated> Neg for Unused<E, Zero> {
    type Output = ();

    fn neg(self) {}
}
