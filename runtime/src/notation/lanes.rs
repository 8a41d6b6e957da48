//! The loop that moves through all the operands of a statement at once.

use core::marker::PhantomData;

use super::Invariant;
use super::cursor::Course;
use crate::arch::opaque;

/// How one operand, or one index list, moves as the loop does.
#[derive(Clone, Copy)]
pub struct Lane<const RANK: usize> {
    pub(super) first: *mut u8,
    pub(super) strides: [isize; RANK],
    /// The last stride that [`Position::moving`] or [`Position::still`] takes a dense row to have.
    pub(super) dense: usize,
}

/// `K` lanes over one shape. In an assignment, lane 0 is the destination.
#[derive(Clone, Copy)]
pub struct Lanes<const RANK: usize, const K: usize> {
    pub(super) shape: [usize; RANK],
    pub(super) lanes: [Lane<RANK>; K],
}

/// Counts `index` up by one, last axis fastest. Returns false when it starts over.
#[inline(always)]
pub(super) fn advance(index: &mut [usize], shape: &[usize]) -> bool {
    for axis in (0..index.len()).rev() {
        index[axis] += 1;
        if index[axis] < shape[axis] {
            return true;
        }
        index[axis] = 0;
    }
    false
}

/// The index of element number `position`, which exists.
#[inline]
pub(super) fn unravel<const RANK: usize>(
    mut position: usize,
    shape: [usize; RANK],
) -> [usize; RANK] {
    let mut index = [0; RANK];
    for axis in (1..RANK).rev() {
        (position, index[axis]) = (position / shape[axis], position % shape[axis]);
    }
    if RANK > 0 {
        index[0] = position;
    }
    index
}

impl<const RANK: usize, const K: usize> Lanes<RANK, K> {
    /// Lanes over the shape of `course`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new<const N: usize>(course: &Course<N, RANK>, lanes: [Lane<RANK>; K]) -> Self {
        Self { shape: course.shape, lanes }
    }

    /// The number of elements, which was checked to fit unless a length is 0.
    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.shape.iter().fold(1, |len, &axis| len.wrapping_mul(axis))
    }

    #[inline(always)]
    pub(super) fn row_len(&self) -> usize {
        if RANK == 0 { 1 } else { self.shape[RANK - 1] }
    }

    /// Whether every lane's rows are slices.
    #[inline(always)]
    pub(super) fn is_dense(&self) -> bool {
        let mut dense = RANK > 0;
        for k in 0..K {
            dense = dense && self.lanes[k].strides[RANK - 1] == self.lanes[k].dense as isize;
        }
        dense
    }

    /// Turns round the axes whose bits are set in `axes`.
    #[inline(always)]
    pub(super) fn reverse(&mut self, axes: u64) {
        for axis in 0..RANK {
            if axes >> axis & 1 == 1 {
                let steps = self.shape[axis].wrapping_sub(1) as isize;
                for lane in &mut self.lanes {
                    lane.first = lane.first.wrapping_offset(lane.strides[axis].wrapping_mul(steps));
                    lane.strides[axis] = lane.strides[axis].wrapping_neg();
                }
            }
        }
    }

    /// Makes one long row of rows that follow each other in every lane. The order is kept.
    #[inline(always)]
    pub(super) fn join_rows(&mut self) {
        for axis in (0..RANK.saturating_sub(1)).rev() {
            let (row_len, mut follows) = (self.row_len(), true);
            for k in 0..K {
                let strides = self.lanes[k].strides;
                follows &= strides[axis] == strides[RANK - 1].wrapping_mul(row_len as isize);
            }
            if !follows {
                return;
            }
            self.shape[RANK - 1] = row_len.wrapping_mul(self.shape[axis]);
            self.shape[axis] = 1;
        }
    }

    /// The start of the row that holds `index`.
    #[inline(always)]
    pub(super) fn row(&self, index: [usize; RANK]) -> Position<K> {
        let mut row =
            Position { row: [core::ptr::null_mut(); K], strides: [0; K], column: 0, dense: false };
        for k in 0..K {
            let (lane, mut offset) = (&self.lanes[k], 0isize);
            for (axis, &at) in index[..RANK.saturating_sub(1)].iter().enumerate() {
                offset = offset.wrapping_add(lane.strides[axis].wrapping_mul(at as isize));
            }
            row.row[k] = lane.first.wrapping_offset(offset);
            row.strides[k] = if RANK == 0 { 0 } else { lane.strides[RANK - 1] };
        }
        row
    }

    /// Calls `visit` with the start of each row, in order.
    #[inline(always)]
    pub(super) fn for_each_row(&self, mut visit: impl FnMut(Position<K>)) {
        if self.len() == 0 {
            return;
        }
        // Up to rank 3 these are plain nested loops, which the optimiser knows best.
        let len_from_end = |back: usize| if RANK >= back { self.shape[RANK - back] } else { 1 };
        let mut index = [0; RANK];
        loop {
            for plane in 0..len_from_end(3) {
                for row in 0..len_from_end(2) {
                    if RANK >= 3 {
                        index[RANK - 3] = plane;
                    }
                    if RANK >= 2 {
                        index[RANK - 2] = row;
                    }
                    visit(self.row(index));
                }
            }
            if !advance(&mut index[..RANK.saturating_sub(3)], &self.shape) {
                return;
            }
        }
    }

    /// [`for_each_row`](Self::for_each_row), from rank 2 on, with the step from row to row hidden.
    ///
    /// Seeing it, the optimiser keeps two or three counts for each lane, which spill, and with a
    /// constant length it fills its vectors across rows, an element at a time.
    #[inline(always)]
    pub(super) fn for_each_long_row(mut self, mut visit: impl FnMut(Position<K>)) {
        let axis = RANK.saturating_sub(2);
        let rows = self.shape[axis];
        self.shape[axis] = rows.min(1);
        self.for_each_row(
            #[inline(always)]
            |mut at| {
                for _ in 0..rows {
                    visit(at);
                    for k in 0..K {
                        let next = at.row[k].wrapping_offset(self.lanes[k].strides[axis]);
                        at.row[k] = next.map_addr(|address| opaque(address as isize) as usize);
                    }
                }
            },
        );
    }
}

/// Where a loop is, in each of its lanes.
#[derive(Clone, Copy)]
pub struct Position<const K: usize> {
    pub(super) row: [*mut u8; K],
    pub(super) strides: [isize; K],
    pub(super) column: usize,
    /// A constant in each copy of the loop, so that the dense copy has typed strides.
    pub(super) dense: bool,
}

impl<const K: usize> Position<K> {
    /// The address in a lane that moves along the row.
    #[inline(always)]
    pub fn moving<T>(self, lane: usize, _: Reach<'_, T>) -> *mut T {
        if self.dense {
            self.row[lane].cast::<T>().wrapping_add(self.column)
        } else {
            let offset = self.strides[lane].wrapping_mul(self.column as isize);
            self.row[lane].wrapping_offset(offset).cast()
        }
    }

    /// The address in a lane that stays put along the row, because another lane indexes it or it
    /// indexes whole rows.
    #[inline(always)]
    pub fn still<T>(self, lane: usize, _: Reach<'_, T>) -> *mut T {
        self.row[lane].cast()
    }
}

/// The borrow of an operand's base, and the type of its elements.
pub struct Reach<'a, T>(pub(super) PhantomData<(&'a T, Invariant<T>)>);

impl<T> Clone for Reach<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Reach<'_, T> {}

impl<'a, T> Reach<'a, T> {
    /// # Safety
    /// `address` is an element of this operand, whose base nothing writes to during `'a`.
    #[inline(always)]
    pub unsafe fn lasting(self, address: *mut T) -> &'a T {
        // SAFETY: the caller's promise.
        unsafe { &*address }
    }

    /// For an operand in the destination's own array: the reference cannot outlive the variable
    /// that holds its address.
    ///
    /// # Safety
    /// `address` is an element of this operand, and goes out of scope before the next write.
    #[inline(always)]
    pub unsafe fn passing(self, address: &*mut T) -> &T {
        // SAFETY: the caller's promise.
        unsafe { &**address }
    }
}

/// The user's expression, as a function of the position, and what it keeps between elements: the
/// operands' borrows and the scalars. Building it is safe, so the expression is not in `unsafe`.
#[derive(Clone)]
pub struct Body<Kept, F> {
    pub(super) kept: Kept,
    pub(super) value: F,
}

impl<Kept, F> Body<Kept, F> {
    /// An expression of any type.
    #[inline(always)]
    pub fn new<const K: usize, V>(kept: Kept, value: F) -> Self
    where
        F: FnMut(Position<K>, &mut Kept) -> V,
    {
        Self { kept, value }
    }

    /// An expression that must have the type of the destination's elements.
    #[inline(always)]
    pub fn giving<const K: usize, T>(_: Reach<'_, T>, kept: Kept, value: F) -> Self
    where
        F: FnMut(Position<K>, &mut Kept) -> T,
    {
        Self { kept, value }
    }
}
