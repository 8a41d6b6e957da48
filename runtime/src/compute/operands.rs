//! The operands of one loop, with their number and their rank known, and the loops that need no plan.

use core::ptr::null_mut;

use super::formula::{Formula, Kernel, Kernels, Kind, Operand, Tile};
use super::kernel::{At, has_vector_kernels};
use crate::nest::{self, Axis, Positions};

/// Shorter rows are better off with a plan, which may take several as one.
const SHORT: usize = 16;

/// A scalar loop is done with so many elements before a plan would be.
const FEW: usize = 400;

/// The near caches hold so many elements, which therefore need no tiles.
const CACHED: usize = 4096;

/// So few elements are computed in line, where the call of a kernel would cost more than it saves. One
/// axis is likely a slice's, and the optimiser then makes of it the loop that the user would write.
pub(super) const fn inline_limit(rank: usize) -> usize {
    if rank == 1 { 128 } else { 32 }
}

/// An operand, and its stride on each axis of the statement.
#[derive(Clone, Copy)]
pub struct Strided<'a, const RANK: usize>(pub(crate) Operand<'a>, pub(crate) [isize; RANK]);

/// The `K` operands of a loop over some of a statement's axes. Its elements can be counted.
#[derive(Clone, Copy)]
pub struct Operands<'a, const RANK: usize, const K: usize> {
    pub(crate) shape: [usize; RANK],
    pub(crate) axes: u64,
    pub(crate) each: [Operand<'a>; K],
    pub(crate) strides: [[isize; RANK]; K],
}

impl<'a, const RANK: usize, const K: usize> Operands<'a, RANK, K> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn new(shape: [usize; RANK], axes: u64, all: [Strided<'a, RANK>; K]) -> Self {
        let (mut each, mut strides) = ([all[0].0; K], [all[0].1; K]);
        for operand in 1..K {
            Strided(each[operand], strides[operand]) = all[operand];
        }
        Self { shape, axes, each, strides }
    }

    /// The shape of the loop, which has one step on the statement's other axes.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn own_shape(&self) -> [usize; RANK] {
        let mut shape = self.shape;
        for (axis, len) in shape.iter_mut().enumerate() {
            *len = if self.axes >> axis & 1 == 1 { *len } else { 1 };
        }
        shape
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn len(&self) -> usize {
        // Only a product that a 0 cancels can wrap.
        self.own_shape().iter().fold(1, |len, &axis| len.wrapping_mul(axis))
    }

    /// Whether the loop has at most `limit` elements, and needs nothing but [`for_each`](Self::for_each).
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn is_small(&self, limit: usize) -> bool {
        self.len() <= limit
            && !self.each.iter().any(|operand| matches!(operand.kind, Kind::Reduced(_)))
    }

    /// Whether the operands have their expected strides along a row with these.
    #[inline(always)]
    pub(crate) fn is_expected(&self, strides: [isize; K]) -> bool {
        self.each.iter().zip(strides).all(|(operand, stride)| operand.expects(stride))
    }

    /// The loop as a nest, if its rows in the written order, or else in Fortran's if it `may_turn`, have
    /// the expected strides. Rows that continue each other are joined.
    #[inline(always)]
    fn expected_nest(&self, may_turn: bool) -> Option<[Axis<[isize; K]>; RANK]> {
        let mut axes = Positions::axes(self.own_shape(), self.strides);
        if RANK > 1 && may_turn && !self.is_expected(axes[0].strides) {
            axes.reverse();
        }
        nest::lengthen(&mut axes);
        self.is_expected(axes.first()?.strides).then_some(axes)
    }

    /// Whether a plan would keep the written rows, and a scalar loop: they are long, the target is dense
    /// along them, and another operand is too sparse and wide to be worth staging.
    #[inline(always)]
    fn stays_scalar(&self) -> bool {
        let row = Positions::axes(self.own_shape(), self.strides)[0];
        let is_sparse = |(operand, stride): (&Operand<'_>, isize)| {
            operand.size >= 8 && stride.unsigned_abs() > operand.size && !operand.expects(stride)
        };
        row.len >= SHORT
            && row.strides[0] == self.each[0].size as isize
            && self.each.iter().zip(row.strides).any(is_sparse)
    }

    /// Runs `kernel` on the tile of those `columns` and `rows` at `offsets`.
    ///
    /// # Safety
    /// As for [`Kernel`].
    #[inline(always)]
    unsafe fn run_tile(
        &self,
        body: *const (),
        kernel: Kernel,
        [columns, rows]: [Axis<[isize; K]>; 2],
        offsets: [isize; K],
    ) {
        let describe = |tile: Tile<'_>| {
            tile.starts.copy_from_slice(&At::new(self.firsts(), offsets).row);
            tile.along_row.copy_from_slice(&columns.strides);
            tile.between_rows.copy_from_slice(&rows.strides);
            (rows.len, columns.len)
        };
        // SAFETY: the caller's.
        unsafe { kernel(body, &describe) }
    }

    /// Runs an assignment that a plan would not repay, and returns whether it was one: its rows are long and
    /// as expected, or it has few elements. The order is kept unless it `may_turn`.
    ///
    /// # Safety
    /// The kernels are those of `body`, which reads nothing that it writes but its own element.
    #[inline(never)]
    pub(crate) unsafe fn run_without_plan(
        &self,
        body: *const (),
        kernels: &Kernels,
        may_turn: bool,
    ) -> bool {
        let (axes, kernel) = match (self.expected_nest(may_turn), kernels.expected) {
            (Some(axes), Some(kernel)) if axes[0].len >= SHORT && has_vector_kernels() => {
                (axes, kernel)
            }
            _ if RANK > 0 && self.is_small(if self.stays_scalar() { CACHED } else { FEW }) => {
                (Positions::axes(self.own_shape(), self.strides), kernels.strided)
            }
            _ => return false,
        };
        let rows = axes.get(1).copied().unwrap_or(axes[0].take(1));
        if self.len() > 0 {
            // SAFETY: the caller's, and the strides are those that the kernel is for.
            nest::for_each(axes.get(2..).unwrap_or(&[]), [0; K], |offsets| unsafe {
                self.run_tile(body, kernel, [axes[0], rows], offsets)
            });
        }
        true
    }

    /// The same for a reduction that is one row of at most that many `blocks`.
    ///
    /// # Safety
    /// The kernels are those of `body`, and add each row to the accumulator at operands 0 and 1.
    #[inline(never)]
    pub(crate) unsafe fn run_in_blocks(
        &self,
        body: *const (),
        kernels: &Kernels,
        block: usize,
        blocks: usize,
    ) -> bool {
        let is_short =
            |axes: &[Axis<_>; RANK]| axes[0].len == self.len() && axes[0].len <= block * blocks;
        let Some(row) = self.expected_nest(true).filter(is_short).map(|axes| axes[0]) else {
            return false;
        };
        let kernel = kernels.expected.filter(|_| has_vector_kernels()).unwrap_or(kernels.strided);
        // SAFETY: the caller's, and the strides are the expected ones.
        row.tiles(block, &mut [0; K], |block, offsets| unsafe {
            self.run_tile(body, kernel, [block, row.take(1)], *offsets)
        });
        true
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn firsts(&self) -> [*mut u8; K] {
        let mut firsts = [null_mut(); K];
        for (first, operand) in firsts.iter_mut().zip(&self.each) {
            *first = operand.first;
        }
        firsts
    }

    /// The loop in line and in the written order, where a constant shape leaves only its arithmetic.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn for_each(&self, visit: impl FnMut(&At<K>)) {
        // A debug build then has one copy of the loops for each rank, and not for each statement.
        #[cfg(debug_assertions)]
        return self.each_position::<&mut dyn FnMut(&At<K>)>(&mut { visit });
        #[cfg(not(debug_assertions))]
        self.each_position(visit);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn each_position<F: FnMut(&At<K>)>(&self, mut visit: F) {
        let (shape, firsts) = (self.own_shape(), self.firsts());
        if !shape.contains(&0) {
            nest::for_each(
                &Positions::axes(shape, self.strides),
                [0; K],
                #[inline(always)]
                |offsets| visit(&At::new(firsts, offsets)),
            );
        }
    }

    #[inline]
    pub(crate) fn formula(&self, body: *const (), kernels: Kernels) -> Formula<'_> {
        let (operands, strides) = (&self.each, self.strides.as_flattened());
        Formula { body, kernels, operands, strides, shape: &self.shape, axes: self.axes }
    }
}
