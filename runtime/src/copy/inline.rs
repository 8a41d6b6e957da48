//! Small copies, inlined so that a constant shape leaves only its moves.

use super::walk::copy_strided;
use super::{At, move_bytes};

/// Whether this many moves of this many bytes in all take less time than choosing a kernel.
#[inline(always)]
pub(crate) fn is_small(moves: usize, bytes: usize) -> bool {
    moves <= 128 && bytes <= 2048
}

/// Calls `row` with the offsets, under each set of strides, of the start of each row along the last
/// axis, in order. Rank 0 has one row. No length is 0.
#[inline(always)]
pub(crate) fn each_row<const RANK: usize>(
    shape: &[usize; RANK],
    strides: [&[isize; RANK]; 2],
    mut row: impl FnMut(isize, isize),
) {
    // The two axes nearest the rows get loops of their own, which a constant shape unrolls.
    let axis = |back: usize| match RANK.checked_sub(back) {
        Some(axis) => (shape[axis], strides[0][axis], strides[1][axis]),
        None => (1, 0, 0),
    };
    let (outer, planes, rows) = (RANK.saturating_sub(3), axis(3), axis(2));
    for mut index in 0..shape[..outer].iter().product::<usize>() {
        let (mut a, mut b) = (0, 0);
        for axis in (0..outer).rev() {
            let turn = (index % shape[axis]) as isize;
            index /= shape[axis];
            (a, b) = (a + turn * strides[0][axis], b + turn * strides[1][axis]);
        }
        for plane in 0..planes.0 as isize {
            for turn in 0..rows.0 as isize {
                row(a + plane * planes.1 + turn * rows.1, b + plane * planes.2 + turn * rows.2);
            }
        }
    }
}

/// Copies `shape` elements of `elem_size` bytes between two strided arrays, in any order.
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
    // Only a product that a later 0 cancels can wrap.
    let (mut rows, mut axis) = (1usize, 1);
    while axis < RANK {
        rows = rows.wrapping_mul(shape[axis - 1]);
        axis += 1;
    }
    let dense = elem_size as isize;
    let (cols, to, from) = match RANK.checked_sub(1) {
        Some(last) => (shape[last], dst_strides[last], src_strides[last]),
        None => (1, dense, dense),
    };
    let (bytes, dense_rows) =
        (rows.wrapping_mul(cols).wrapping_mul(elem_size), to == dense && from == dense);
    if bytes == 0 {
        return;
    }
    // Rows that only continue each other are one row.
    let (mut rows, mut cols, mut shape) = (rows, cols, shape);
    if let Some(axis) = RANK.checked_sub(2)
        && dst_strides[axis] == to.wrapping_mul(cols as isize)
        && src_strides[axis] == from.wrapping_mul(cols as isize)
    {
        (rows, cols) = (shape[..axis].iter().product(), cols * shape[axis]);
        (shape[axis], shape[axis + 1]) = (1, cols);
    }
    let (at, strides) = (At { dst, src }, [&dst_strides, &src_strides]);
    // SAFETY: the caller's. Each move is one of its elements, or a dense row of them.
    unsafe {
        if !is_small(if dense_rows { rows } else { rows * cols }, bytes) {
            copy_strided(at, &{ dst_strides }, &{ src_strides }, &{ shape }, elem_size);
        } else if dense_rows {
            each_row(
                &shape,
                strides,
                #[inline(always)]
                |dst, src| {
                    let at = at.offset(dst, src);
                    move_bytes(at.dst, at.src, cols * elem_size);
                },
            );
        } else {
            each_row(
                &shape,
                strides,
                #[inline(always)]
                |dst, src| {
                    for col in 0..cols as isize {
                        let at = at.offset(dst + col * to, src + col * from);
                        core::ptr::copy_nonoverlapping(at.src, at.dst, elem_size);
                    }
                },
            );
        }
    }
}
