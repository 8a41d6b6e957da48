//! A nest as an iterator.

use super::axis::{Axis, Strides, lengthen, seek};

/// Where one end of the iterator stands, and its index on each axis, counted from that end.
#[derive(Clone, Copy)]
struct End<const RANK: usize, const K: usize> {
    offsets: [isize; K],
    index: [usize; RANK],
}

/// The offsets of `K` operands at each position, in order. Methods work on the back end if `BACK`.
#[derive(Clone, Copy)]
pub(crate) struct Positions<const RANK: usize, const K: usize> {
    axes: [Axis<[isize; K]>; RANK],
    ends: [End<RANK, K>; 2],
    len: usize,
}

impl<const RANK: usize, const K: usize> Positions<RANK, K> {
    /// Walks `shape`, last axis fastest, with these strides for each operand. The number of positions
    /// fits a `usize`.
    #[inline(always)]
    pub(crate) fn new(shape: [usize; RANK], strides: [[isize; RANK]; K]) -> Self {
        let mut axes = Self::axes(shape, strides);
        let mut ends = [End { offsets: [0; K], index: [0; RANK] }; 2];
        let mut len = 1usize;
        for axis in axes {
            // Only a product that a 0 cancels can wrap.
            len = len.wrapping_mul(axis.len);
            axis.advance(&mut ends[1].offsets, axis.len.wrapping_sub(1));
        }
        lengthen(&mut axes);
        Self { axes, ends, len }
    }

    /// The same loops as a nest, which has the last axis first.
    #[inline(always)]
    #[expect(
        clippy::needless_range_loop,
        reason = "a loop over a constant range is unrolled early"
    )]
    pub(crate) fn axes(
        shape: [usize; RANK],
        strides: [[isize; RANK]; K],
    ) -> [Axis<[isize; K]>; RANK] {
        let mut axes = [Axis { len: 0, strides: [0; K] }; RANK];
        for axis in 0..RANK {
            axes[RANK - 1 - axis].len = shape[axis];
            for operand in 0..K {
                axes[RANK - 1 - axis].strides[operand] = strides[operand][axis];
            }
        }
        axes
    }

    /// How many positions are left.
    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    /// The strides along a row.
    #[inline(always)]
    pub(crate) fn row_strides(&self) -> [isize; K] {
        if RANK == 0 { [0; K] } else { self.axes[0].strides }
    }

    #[inline(always)]
    pub(crate) fn next<const BACK: bool>(&mut self) -> Option<[isize; K]> {
        (self.len > 0).then(|| self.pass::<BACK>(1))
    }

    /// What is left of the current row, up to `limit` positions: its start and its length.
    #[inline(always)]
    pub(crate) fn next_row<const BACK: bool>(
        &mut self,
        limit: usize,
    ) -> Option<([isize; K], usize)> {
        let mut len = self.len.min(limit);
        if RANK > 1 {
            len = len.min(self.axes[0].len - self.ends[usize::from(BACK)].index[0]);
        }
        (len > 0).then(|| (self.pass::<BACK>(len), len))
    }

    /// Passes over `count` positions, or all, with a division for each axis.
    #[inline]
    pub(crate) fn skip<const BACK: bool>(&mut self, count: usize) {
        self.len = self.len.saturating_sub(count);
        if self.len == 0 || count == 0 {
            return;
        }
        let End { offsets, index } = &mut self.ends[usize::from(BACK)];
        let (axes, mut passed) = (self.axes.map(Self::towards::<BACK>), 0);
        for (axis, &index) in axes.iter().zip(&*index).rev() {
            passed = passed * axis.len + index;
            axis.rewind(offsets, index);
        }
        seek(&axes, passed + count, offsets, |place, found| index[place] = found);
    }

    /// Returns the end's offsets, and moves it over `count` positions of its row.
    #[inline(always)]
    #[expect(
        clippy::needless_range_loop,
        reason = "a loop over a constant range is unrolled early"
    )]
    fn pass<const BACK: bool>(&mut self, mut count: usize) -> [isize; K] {
        self.len -= count;
        let End { offsets, index } = &mut self.ends[usize::from(BACK)];
        let start = *offsets;
        for place in 0..RANK {
            let axis = Self::towards::<BACK>(self.axes[place]);
            axis.advance(offsets, count);
            index[place] += count;
            // The outermost axis runs out only when the positions do.
            if place + 1 == RANK || index[place] < axis.len {
                break;
            }
            axis.rewind(offsets, axis.len);
            (index[place], count) = (0, 1);
        }
        start
    }

    #[inline(always)]
    fn towards<const BACK: bool>(axis: Axis<[isize; K]>) -> Axis<[isize; K]> {
        Axis { strides: axis.strides.times(if BACK { -1 } else { 1 }), ..axis }
    }
}
