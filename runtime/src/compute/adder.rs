//! The loops that are compiled for each reduction.

use core::hint::black_box;
use core::marker::PhantomData;

use super::kernel::{At, Body, STRIDED, Visit, advance, unmasked};
use super::operations::{Reducible, Total};

/// No [`Reducible::LANES`] is more.
const MAX_LANES: usize = 32;

/// The body of a reduction by `Op`.
#[derive(Clone)]
#[repr(transparent)]
pub(super) struct Adder<Op, Kept, F, const ACROSS: bool = false>(
    pub(super) Body<Kept, F>,
    PhantomData<fn(Op)>,
);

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
    pub(super) fn new(body: Body<Kept, F>) -> Self {
        Self(body, PhantomData)
    }

    #[inline(always)]
    fn add<V: Reducible<Op>, const K: usize>(&self, at: &At<K>, total: Total<Op, V>) -> Total<Op, V>
    where
        F: Fn(&At<K>, &Kept) -> V,
    {
        (self.0.value)(at, &self.0.kept).add(total, at.count(true))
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
                    total = (self.0.value)(&at, &self.0.kept).add(total, at.count(false));
                    advance(&mut at.row, between_rows);
                }
                let may_mask = V::EMPTY.is_some() && at.compiled_for != STRIDED;
                (*first, *second) = if may_mask {
                    (unmasked(total.0, true), unmasked(total.1, true))
                } else {
                    total
                };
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
    ) -> Total<Op, V>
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

/// The most columns that [`Jammed`] takes, and the lanes that it deals them among.
pub(super) const SHORT_ROW: usize = 128;
const FEW_LANES: usize = 4;

/// Reduces short rows to an accumulator each. It takes several side by side, so that they share the cost
/// of a loop, and no value waits for the one before.
#[repr(transparent)]
pub(super) struct Jammed<Op, Kept, F>(Adder<Op, Kept, F>);

impl<Op, Kept, F, V, const K: usize> Visit<K> for Jammed<Op, Kept, F>
where
    F: Fn(&At<K>, &Kept) -> V,
    V: Reducible<Op>,
{
    const SIZE: usize = size_of::<V::First>();
    const ROWS: usize = if V::COUNTS { 8 } else { 4 };
    const ROWS_SHARE_TARGET: bool = false;

    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn row(&self, at: At<K>, columns: usize) {
        // SAFETY: the caller's.
        unsafe { self.reduce::<V, K, 1>(at, &[0; K], columns) }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn rows(&self, at: At<K>, between_rows: &[isize; K], columns: usize) {
        debug_assert!(between_rows[0] == size_of::<V::First>() as isize && columns <= SHORT_ROW);
        // SAFETY: the caller's. A reduction gives this its results as the rows, and
        // `Order::WholeRows` never swaps or joins axes.
        unsafe {
            if const { V::COUNTS } {
                self.reduce::<V, K, 8>(at, between_rows, columns)
            } else {
                self.reduce::<V, K, 4>(at, between_rows, columns)
            }
        }
    }
}

/// The two halves of an accumulator for each row.
type Totals<Op, V, const ROWS: usize> =
    ([<V as Reducible<Op>>::First; ROWS], [<V as Reducible<Op>>::Second; ROWS]);

impl<Op, Kept, F> Jammed<Op, Kept, F> {
    /// # Safety
    /// As for [`Visit::rows`], and the accumulators of the rows follow each other.
    #[inline(always)]
    unsafe fn reduce<V: Reducible<Op>, const K: usize, const ROWS: usize>(
        &self,
        at: At<K>,
        between_rows: &[isize; K],
        columns: usize,
    ) where
        F: Fn(&At<K>, &Kept) -> V,
    {
        let (first, second) = (at.row[0].cast(), at.row[1].cast());
        // SAFETY: operands 0 and 1 stand in for the accumulators, which have been started.
        let mut totals: Totals<Op, V, ROWS> = unsafe { (*first, *second) };
        if const { V::COUNTS } {
            self.find(at, between_rows, columns, &mut totals);
        } else {
            self.add(at, between_rows, columns, &mut totals);
        }
        // SAFETY: as above.
        unsafe { (*first, *second) = totals };
    }

    #[inline(always)]
    fn add<V: Reducible<Op>, const K: usize, const ROWS: usize>(
        &self,
        mut at: At<K>,
        between_rows: &[isize; K],
        columns: usize,
        (first, second): &mut Totals<Op, V, ROWS>,
    ) where
        F: Fn(&At<K>, &Kept) -> V,
    {
        if V::LANES > 1 && columns >= FEW_LANES {
            let mut lanes = [[V::START; FEW_LANES]; ROWS];
            for _ in 0..columns / FEW_LANES {
                let mut row = At { ..at };
                for lanes in &mut lanes {
                    for (lane, total) in lanes.iter_mut().enumerate() {
                        *total = self.0.add(&At { column: at.column + lane, ..row }, *total);
                    }
                    advance(&mut row.row, between_rows);
                }
                at.column += FEW_LANES;
            }
            // As in `Adder::reduce`, lanes that end up in memory stay vectors.
            let mut stored = [[V::START; 2]; ROWS];
            for (pair, &[a, b, c, d]) in stored.iter_mut().zip(&lanes) {
                *pair = [V::merge(a, c), V::merge(b, d)];
            }
            black_box(&mut stored);
            for (row, &[even, odd]) in stored.iter().enumerate() {
                let folded = V::merge(even, odd);
                (first[row], second[row]) = V::merge((first[row], second[row]), folded);
            }
        }
        for column in at.column..columns {
            let mut at = At { column, ..at };
            for row in 0..ROWS {
                (first[row], second[row]) = self.0.add(&at, (first[row], second[row]));
                advance(&mut at.row, between_rows);
            }
        }
    }

    /// Finds the place of an extreme. Until the end that is a narrow column, so that a vector holds many.
    #[inline(always)]
    fn find<V: Reducible<Op>, const K: usize, const ROWS: usize>(
        &self,
        at: At<K>,
        between_rows: &[isize; K],
        columns: usize,
        (best, places): &mut Totals<Op, V, ROWS>,
    ) where
        F: Fn(&At<K>, &Kept) -> V,
    {
        const NONE: u32 = u32::MAX;
        let (Body { kept, value }, mut winners) = (&self.0.0, [NONE; ROWS]);
        for column in 0..columns {
            let mut at = At { column, ..at };
            for row in 0..ROWS {
                let (kept, place) = value(&at, kept).add((best[row], V::place(0)), 1);
                best[row] = kept;
                winners[row] = if place == V::place(1) { column as u32 } else { winners[row] };
                advance(&mut at.row, between_rows);
            }
        }
        let mut stored = winners;
        black_box(&mut stored);
        for (place, &column) in places.iter_mut().zip(&stored) {
            let found = V::place(At { column: column as usize, ..at }.count(true));
            *place = if column == NONE { *place } else { found };
        }
    }
}
