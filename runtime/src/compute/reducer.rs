//! Reductions, from their types to a formula.

use core::hint::black_box;
use core::marker::PhantomData;
use core::mem::MaybeUninit;

use super::formula::{Kernels, Kind, Operand, Position, Reduction};
use super::kernel::{At, Body, Visit, advance, traits, unmasked};
use super::operands::{Operands, Strided, inline_limit};
use super::operations::{Operation, Reducible, accumulator};
use super::reduce::{ROWS, reduce};
use crate::Error;

/// No [`Reducible::LANES`] is more.
const MAX_LANES: usize = 32;

/// A reduction by `Op` of the values of a body. Its last operand counts them, in the written order.
#[derive(Clone)]
pub struct Reducer<'a, Op, Kept, F, const RANK: usize, const K: usize, const TRAITS: u8> {
    operands: Operands<'a, RANK, K>,
    adder: Adder<Op, Kept, F>,
}

// SAFETY: the addresses stand for shared borrows, whose auto traits `Kept` has. A reduction that this
// one borrows is checked where it is made.
unsafe impl<Op, Kept: Send, F: Send, const RANK: usize, const K: usize, const TRAITS: u8> Send
    for Reducer<'_, Op, Kept, F, RANK, K, TRAITS>
{
}

// SAFETY: as for `Send`.
unsafe impl<Op, Kept: Sync, F: Sync, const RANK: usize, const K: usize, const TRAITS: u8> Sync
    for Reducer<'_, Op, Kept, F, RANK, K, TRAITS>
{
}

#[derive(Clone)]
#[repr(transparent)]
struct Adder<Op, Kept, F, const ACROSS: bool = false>(Body<Kept, F>, PhantomData<fn(Op)>);

impl<Op, Kept, F, V, const K: usize, const ACROSS: bool> Visit<K> for Adder<Op, Kept, F, ACROSS>
where
    F: Fn(&At<K>, &Kept) -> V,
    V: Reducible<Op>,
{
    const SIZE: usize = size_of::<V::First>();

    const ROWS: usize = if ACROSS { 1 } else { 4 };

    /// Adds each value to an accumulator of its own, or if `ACROSS` the whole row to one.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn row(&self, at: At<K>, columns: usize) {
        let (first, second) = (at.row[0].cast::<V::First>(), at.row[1].cast::<V::Second>());
        // SAFETY: operands 0 and 1 stand in for the accumulators, which have been started.
        unsafe {
            if const { ACROSS } {
                (*first, *second) = V::merge((*first, *second), self.reduce(at, columns));
            } else {
                self.add_down::<V, K, 1>(at, &[0; K], columns);
            }
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn rows(&self, at: At<K>, between_rows: &[isize; K], columns: usize) {
        // SAFETY: as in `row`.
        unsafe { self.add_down::<V, K, 4>(at, between_rows, columns) }
    }
}

impl<Op, Kept, F, const ACROSS: bool> Adder<Op, Kept, F, ACROSS> {
    #[inline(always)]
    fn add<V: Reducible<Op>, const K: usize>(
        &self,
        at: &At<K>,
        total: (V::First, V::Second),
    ) -> (V::First, V::Second)
    where
        F: Fn(&At<K>, &Kept) -> V,
    {
        (self.0.value)(at, &self.0.kept).add(total, at.index(K - 1, true) as usize)
    }

    /// Adds the columns of that many rows to their accumulators.
    ///
    /// # Safety
    /// As for [`Visit::rows`].
    #[inline(always)]
    unsafe fn add_down<V: Reducible<Op>, const K: usize, const ROWS: usize>(
        &self,
        at: At<K>,
        between_rows: &[isize; K],
        columns: usize,
    ) where
        F: Fn(&At<K>, &Kept) -> V,
    {
        for column in 0..columns {
            let mut at = At { column, ..at };
            // SAFETY: operands 0 and 1 stand in for this column's accumulator, which has been started.
            unsafe {
                let first = at.element::<V::First>(0, size_of::<V::First>() as isize);
                let second = at.element::<V::Second>(1, size_of::<V::Second>() as isize);
                let mut total = (*first, *second);
                for _ in 0..ROWS {
                    // A vector kernel's row is of different results, whose values all have one position.
                    let position = at.index(K - 1, false) as usize;
                    total = (self.0.value)(&at, &self.0.kept).add(total, position);
                    advance(&mut at.row, between_rows);
                }
                (*first, *second) =
                    if V::EMPTY.is_some() { (unmasked(total.0), unmasked(total.1)) } else { total };
            }
        }
    }

    /// Gives a value to each of the first `width` lanes, for as long as the row has that many left.
    #[inline(always)]
    fn deal<V: Reducible<Op>, const K: usize>(
        &self,
        at: &mut At<K>,
        columns: usize,
        (first, second): &mut Lanes<Op, V>,
        width: usize,
    ) where
        F: Fn(&At<K>, &Kept) -> V,
    {
        for _ in 0..(columns - at.column) / width {
            for lane in 0..width {
                (first[lane], second[lane]) = self.add(at, (first[lane], second[lane]));
                at.column += 1;
            }
        }
    }

    /// Deals a row among the lanes, then its rest among one vector of them, folds those pairwise, and adds
    /// what is left over in order.
    #[inline(always)]
    fn reduce<V: Reducible<Op>, const K: usize>(
        &self,
        mut at: At<K>,
        columns: usize,
    ) -> (V::First, V::Second)
    where
        F: Fn(&At<K>, &Kept) -> V,
    {
        let (mut total, vector) = (V::START, V::LANES / 4);
        if vector > 0 && columns >= vector {
            let mut lanes = ([total.0; MAX_LANES], [total.1; MAX_LANES]);
            if columns >= 3 * V::LANES {
                self.deal(&mut at, columns, &mut lanes, V::LANES);
                // Lanes that end up in memory are whole vectors; folded where they are, they would be halves.
                let mut stored = lanes;
                black_box((&mut stored.0[..V::LANES], &mut stored.1[..V::LANES]));
                lanes = stored;
                fold::<Op, V>(&mut lanes, V::LANES, vector);
            }
            self.deal(&mut at, columns, &mut lanes, vector);
            fold::<Op, V>(&mut lanes, vector, 1);
            total = (lanes.0[0], lanes.1[0]);
        }
        while at.column < columns {
            total = self.add(&at, total);
            at.column += 1;
        }
        total
    }
}

/// The two halves of the accumulators that a row is dealt among.
type Lanes<Op, V> =
    ([<V as Reducible<Op>>::First; MAX_LANES], [<V as Reducible<Op>>::Second; MAX_LANES]);

/// Merges the first `from` lanes pairwise into the first `to`.
#[inline(always)]
fn fold<Op, V: Reducible<Op>>((first, second): &mut Lanes<Op, V>, from: usize, to: usize) {
    for half in [16, 8, 4, 2, 1] {
        for lane in 0..if to <= half && half < from { half } else { 0 } {
            (first[lane], second[lane]) =
                V::merge((first[lane], second[lane]), (first[lane + half], second[lane + half]));
        }
    }
}

/// A reduction with its types erased, but for that of its result.
pub struct Reduced<'a, Output>(Reduction<'a>, PhantomData<Output>);

impl<'a, Op, Kept, F, V, const RANK: usize, const K: usize, const TRAITS: u8>
    Reducer<'a, Op, Kept, F, RANK, K, TRAITS>
where
    F: Fn(&At<K>, &Kept) -> V,
    V: Reducible<Op>,
{
    /// Fills in the first two `operands` and the last.
    ///
    /// # Safety
    /// `body` may be run at each position of the others for as long as this lives, and on several
    /// threads if `TRAITS` says so.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) unsafe fn new(mut operands: Operands<'a, RANK, K>, body: Body<Kept, F>) -> Self {
        for (half, size) in [size_of::<V::First>(), size_of::<V::Second>()].into_iter().enumerate()
        {
            operands.each[half] =
                Operand { kind: Kind::Place, size, expected: size as isize, ..operands.each[half] };
        }
        let mut count = isize::from(V::COUNTS);
        for (axis, len) in operands.own_shape().into_iter().enumerate().rev() {
            operands.strides[K - 1][axis] = if len == 1 { 0 } else { count };
            count = count.wrapping_mul(len as isize);
        }
        Self { operands, adder: Adder(body, PhantomData) }
    }

    /// The reduction, for a loop that computes it at each index of the `free` axes.
    #[inline]
    pub fn along<Output>(&self, free: u64, _: Operation<Op, V, Output>) -> Reduced<'_, Output>
    where
        V: Reducible<Op, Output = Output>,
    {
        self.erase(free, Kernels::of::<Adder<Op, Kept, F>, K, TRAITS>())
    }

    /// `kernels` have an accumulator for each column.
    #[inline]
    fn erase<Output>(&self, free: u64, kernels: Kernels) -> Reduced<'_, Output> {
        let formula = self.operands.formula((&raw const self.adder).cast(), kernels);
        Reduced(
            Reduction {
                formula,
                free,
                across: Self::across(),
                accumulator: accumulator::<Op, V>(),
            },
            PhantomData,
        )
    }

    #[inline(always)]
    fn across() -> Kernels {
        Kernels::reading::<Adder<Op, Kept, F, true>, K, TRAITS>()
    }

    /// The result where the other axes have that `index`.
    ///
    /// # Safety
    /// The index is inside the shape, and 0 on the reduction's own axes.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub unsafe fn at<Output>(
        &self,
        index: [isize; RANK],
        _: Operation<Op, V, Output>,
    ) -> Result<Output, Error>
    where
        V: Reducible<Op, Output = Output>,
    {
        let (mut operands, mut total) = (self.operands, V::START);
        for (operand, strides) in operands.each.iter_mut().zip(&operands.strides) {
            let offsets =
                strides.iter().zip(index).map(|(stride, index)| stride.wrapping_mul(index));
            operand.first = offsets.fold(operand.first, <*mut u8>::wrapping_offset);
        }
        let len = operands.len();
        if let (0, Some(empty)) = (len, V::EMPTY) {
            return Err(*empty);
        } else if operands.is_small(const { inline_limit(RANK) }) {
            operands.for_each(
                #[cfg_attr(not(debug_assertions), inline(always))]
                |at| total = self.adder.add(at, total),
            );
        } else {
            // Copies are lent, so that the path above keeps the originals in registers.
            let (mut operands, mut lent) = (operands, total);
            (operands.each[0].first, operands.each[1].first) =
                ((&raw mut lent.0).cast(), (&raw mut lent.1).cast());
            (operands.each[0].expected, operands.each[1].expected) = (0, 0);
            let (body, block) = ((&raw const self.adder).cast(), V::LANES * V::RUN);
            // SAFETY: the caller's, and operands 0 and 1 are an accumulator that every row is added to.
            if !unsafe { operands.run_in_blocks(body, &Self::across(), block, ROWS) } {
                // No loop is around this one, so it is only ever reduced across its rows.
                let (reduced, mut result) =
                    (self.erase::<Output>(0, Self::across()), MaybeUninit::<Output>::uninit());
                // SAFETY: the caller's, and a reduction that succeeds has written its result.
                return unsafe {
                    one(
                        &reduced.0,
                        &index,
                        result.as_mut_ptr().cast(),
                        TRAITS & traits::THREADS != 0,
                    )
                    .map(|()| result.assume_init())
                };
            }
            total = lent;
        }
        V::finish(total).ok_or_else(|| *V::OVERFLOW.expect("only an overflow has no result"))
    }
}

/// # Safety
/// As for [`reduce`], for one result.
unsafe fn one(
    reduction: &Reduction<'_>,
    index: &[isize],
    out: *mut u8,
    threads: bool,
) -> Result<(), Error> {
    let mut position = Position::default();
    position.set(index.iter().copied());
    // SAFETY: the caller's.
    unsafe { reduce(reduction, reduction.formula.once(), &mut position, out, threads) }
        .map_err(|error| *error)
}

impl<Output> Reduced<'_, Output> {
    /// The results as an operand, which is expected to change along a row if `moves`.
    #[inline]
    pub fn operand<const RANK: usize>(&self, moves: bool) -> Strided<'_, RANK> {
        let (size, first) = (size_of::<Output>(), core::ptr::null_mut());
        let expected = if moves { size as isize } else { 0 };
        Strided(Operand { kind: Kind::Reduced(&self.0), first, size, expected }, [0; RANK])
    }
}
