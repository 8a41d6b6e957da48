//! The operands of one loop, with their number and their rank known, and the loops that need no plan.

use core::ptr::null_mut;

use super::formula::{Formula, Kernel, Kernels, Kind, Operand, Tile};
use super::kernel::{At, has_vector_kernels};
use super::tiling::is_shuffled;
use crate::arch::{self, PARTS, Register, Vector};
use crate::nest::{self, Axis, Positions};

/// Shorter rows are better off with a plan, which may take several as one.
const SHORT: usize = 16;

/// A scalar loop is done with so many elements before a plan would be.
const FEW: usize = 400;

/// A row that exceeds the cache is cut into [`PARTS`], and so many bytes of each are taken in turn.
const CHUNK: usize = 512;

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

    /// The most elements for which a scalar loop over the written rows beats a plan. That is more if the
    /// plan would keep that loop: the rows are long, the target is dense along them, and another operand is
    /// too sparse to be worth staging.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn scalar_limit(&self) -> usize {
        let row = Positions::axes(self.own_shape(), self.strides)[0];
        let is_sparse = |(operand, stride): (&Operand<'_>, isize)| {
            let (size, pitch) = (operand.size, stride.unsigned_abs());
            let may_stage = size < 8 && (RANK > 1 || is_shuffled(size, pitch));
            pitch > size && !may_stage && !operand.expects(stride)
        };
        let stays_scalar = row.len >= SHORT
            && row.strides[0] == self.each[0].size as isize
            && self.each.iter().zip(row.strides).any(is_sparse);
        if stays_scalar { CACHED } else { FEW }
    }

    /// Whether an assignment with no dependence is best computed in line.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn suits_a_plain_loop(&self) -> bool {
        let is_strided =
            || !self.is_expected(Positions::axes(self.own_shape(), self.strides)[0].strides);
        self.is_small(inline_limit(RANK))
            || (RANK == 1 && is_strided() && self.is_small(self.scalar_limit()))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn exceeds_cache(&self, row: Axis<[isize; K]>) -> bool {
        arch::exceeds_cache(row.len.saturating_mul(self.each[0].size))
    }

    /// Runs an assignment along one axis, if it stays in the cache and has the strides of the `expected` kernel.
    ///
    /// # Safety
    /// As for [`run_without_plan`](Self::run_without_plan).
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) unsafe fn run_as_row(&self, body: *const (), expected: Option<Kernel>) -> bool {
        let row = Positions::axes(self.own_shape(), self.strides)[0];
        let suits =
            self.is_expected(row.strides) && !self.exceeds_cache(row) && has_vector_kernels();
        let kernel = expected.filter(|_| suits);
        // SAFETY: the caller's, and the strides are those that the kernel is for.
        kernel
            .map(|kernel| unsafe { run_tile(body, kernel, [row, row.take(1)], self.firsts()) })
            .is_some()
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
            _ if RANK > 0 && self.is_small(self.scalar_limit()) => {
                (Positions::axes(self.own_shape(), self.strides), kernels.strided)
            }
            _ => return false,
        };
        if self.len() == 0 {
            return true;
        }
        let (row, rows) = (axes[0], axes.get(1).copied().unwrap_or(axes[0].take(1)));
        // More operands are several places already.
        let is_far = K <= 2 && row.len > PARTS * CHUNK && self.exceeds_cache(row);
        let takes_turns = is_far && may_turn && Register::gains_by_multi_striding();
        // SAFETY: the caller's, and the strides are those that the kernel is for.
        let run = |tile, offsets| unsafe {
            run_tile(body, kernel, tile, At::new(self.firsts(), offsets).row)
        };
        nest::for_each(axes.get(2..).unwrap_or(&[]), [0; K], |offsets| {
            if !takes_turns {
                return run([row, rows], offsets);
            }
            // Parts a power of two apart would fight over cache sets and memory banks. A column at least is left over.
            let width = CHUNK.div_ceil(self.each[0].size);
            let chunks = row.by(width).take(((row.len - 1) / PARTS / width - 1) | 1);
            let parts = row.by(chunks.len * width).take(PARTS);
            nest::for_each(&[chunks, rows], offsets, |start| run([row.take(width), parts], start));
            run(
                [row.take(row.len - PARTS * chunks.len * width), rows],
                parts.after(offsets, PARTS),
            );
        });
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
            run_tile(body, kernel, [block, row.take(1)], At::new(self.firsts(), *offsets).row)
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

/// Runs `kernel` on the tile of those `columns` and `rows` from `starts`.
///
/// # Safety
/// As for [`Kernel`].
#[inline(always)]
unsafe fn run_tile<const K: usize>(
    body: *const (),
    kernel: Kernel,
    [columns, rows]: [Axis<[isize; K]>; 2],
    starts: [*mut u8; K],
) {
    let describe = |tile: Tile<'_>| {
        // Whole arrays would be read in wider pieces than they were just written in, which stalls the core.
        for (operand, start) in starts.iter().enumerate() {
            tile.starts[operand] = *start;
            tile.along_row[operand] = columns.strides[operand];
            tile.between_rows[operand] = rows.strides[operand];
        }
        (rows.len, columns.len)
    };
    // SAFETY: the caller's.
    unsafe { kernel(body, &describe) }
}
