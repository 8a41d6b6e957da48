//! Small copies, inlined so that a constant shape leaves only its moves.

use super::moves::{Any, Moves, copy_constant};
use super::plane::{Axis, Pointers, Step};
use super::walk::copy_runs;
use crate::arch::SMALL_CODE;
use crate::nest::for_each;

const MOVES: usize = 128;
const BYTES: usize = 4096;

/// Whether this many moves of this many bytes in all are better made by a plain loop: they take
/// less time than choosing a kernel, or the target has no room for kernels.
#[inline(always)]
pub(crate) fn is_small(moves: usize, bytes: usize) -> bool {
    SMALL_CODE || (moves <= MOVES && bytes <= BYTES)
}

/// Copies `shape` elements of a constant `elem_size` between two strided arrays, in any order.
/// The bytes are untyped: padding and pointers survive.
///
/// # Safety
/// `src` and `dst` point at the first elements. The source's elements are readable and lie in one
/// allocation. The destination's are writable, distinct, and share no byte with the source's.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) unsafe fn copy<const RANK: usize>(
    dst: *mut u8,
    dst_strides: [isize; RANK],
    src: *const u8,
    src_strides: [isize; RANK],
    shape: [usize; RANK],
    elem_size: usize,
) {
    let mut axes = [Axis { len: 1, strides: Step::both(0) }; RANK];
    let (mut count, mut place) = (1usize, 0);
    while place < RANK {
        let axis = RANK - 1 - place;
        let strides = Step { dst: dst_strides[axis], src: src_strides[axis] };
        axes[place] = Axis { len: shape[axis], strides };
        // Only a product that a later 0 cancels can wrap.
        (count, place) = (count.wrapping_mul(shape[axis]), place + 1);
    }
    let (at, bytes) = (Pointers { dst, src }, count.wrapping_mul(elem_size));
    if count == 0 || elem_size == 0 {
        return;
    }
    // Only the row is lengthened, so that each axis keeps a place that the optimiser knows.
    if let [row, rows, ..] = &mut axes[..]
        && row.absorb(*rows)
    {
        rows.len = 1;
    }
    // Past three loops, each step takes divisions.
    let moves = |axes: &[Axis]| {
        let count = |axes: &[Axis]| axes.iter().map(|axis| axis.len).product::<usize>();
        count(axes).max(count(axes.get(3..).unwrap_or(&[])).saturating_mul(16))
    };
    let run = axes.first().filter(|row| row.strides == Step::both(elem_size));
    // SAFETY: each move is one of the caller's elements, or a dense row of them.
    unsafe {
        match run {
            Some(row) if is_small(moves(&axes[1..]), bytes) => for_each(
                &axes[1..],
                at,
                #[inline(always)]
                |at| Any::copy(at, row.len * elem_size),
            ),
            None if SMALL_CODE || moves(&axes) <= MOVES.min(BYTES / elem_size) => for_each(
                &axes,
                at,
                #[inline(always)]
                |at| copy_constant(at.dst, at.src, elem_size),
            ),
            // Lending a copy keeps the original in registers on the other paths.
            _ => copy_runs(elem_size, &mut { axes }, at),
        }
    }
}
