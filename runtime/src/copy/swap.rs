//! Copies scalars with their bytes reversed.

use core::ops::Range;

use super::cursor::Cursor;
use super::plane::Direction;
use crate::arch::{Isa, SMALL_CODE};
use crate::plan::{Dataloop, Leaf};

/// From this length on, a run repays a call.
const LONG: usize = 128;

/// Copies a run of `len` bytes, and reverses each `width` of them, which is 1, 2, 4, 8 or 16.
///
/// # Safety
/// As for `copy_nonoverlapping`, and the source is whole scalars, with no padding or pointers.
#[inline(always)]
pub(crate) unsafe fn swap(dst: *mut u8, src: *const u8, len: usize, width: usize) {
    // SAFETY: each arm has this contract, and the second also a vector instruction set.
    unsafe {
        if SMALL_CODE || len < LONG || !Isa::best().is_vector() {
            reverse(dst, src, len, width);
        } else {
            with_vectors(dst, src, len, width);
        }
    }
}

/// Whether `dataloop` lists its runs, and they are long enough for [`swap_range`].
pub(crate) fn has_long_runs(dataloop: &Dataloop<'_>) -> bool {
    match dataloop.leaf {
        Leaf::Run(len) => len >= 2 * LONG,
        leaf => leaf.segments().is_some_and(|runs| leaf.size() / runs.len() >= 2 * LONG),
    }
}

/// [`move_range`](super::move_range), with each `width` bytes reversed as they move.
///
/// # Safety
/// As for that, and [`has_long_runs`] agrees. The range is whole scalars, all of that width.
pub(crate) unsafe fn swap_range(
    direction: Direction,
    dataloop: &Dataloop<'_>,
    base: *mut u8,
    mut range: Range<usize>,
    mut packed: *mut u8,
    width: usize,
) {
    debug_assert!(has_long_runs(dataloop));
    let mut cursor = Cursor::CLOSED;
    while !range.is_empty() {
        cursor.open(dataloop, dataloop.leaf, base, range.start);
        let len = range.len().min(cursor.left());
        // SAFETY: these are the next runs of the range, and no run splits a scalar.
        cursor.visit_runs(direction, packed, len, |at, len| unsafe {
            swap(at.dst, at.src, len, width)
        });
        (range.start, packed) = (range.start + len, packed.wrapping_add(len));
    }
}

#[cfg_attr(all(target_arch = "x86_64", target_feature = "sse2"), target_feature(enable = "avx2"))]
pub(super) unsafe fn with_vectors(dst: *mut u8, src: *const u8, len: usize, width: usize) {
    // SAFETY: the contract is that of `swap`.
    unsafe { reverse(dst, src, len, width) }
}

#[inline(always)]
pub(super) unsafe fn reverse(dst: *mut u8, src: *const u8, len: usize, width: usize) {
    debug_assert!(len.is_multiple_of(width));
    macro_rules! each {
        ($int:ty) => {
            for index in 0..len / size_of::<$int>() {
                let (to, from) = (dst.cast::<$int>(), src.cast::<$int>());
                // SAFETY: this scalar lies inside both runs, and any bytes are an integer.
                unsafe {
                    to.add(index).write_unaligned(from.add(index).read_unaligned().swap_bytes())
                };
            }
        };
    }
    match width {
        1 => each!(u8),
        2 => each!(u16),
        4 => each!(u32),
        8 => each!(u64),
        _ => each!(u128),
    }
}
