//! Copies scalars with their bytes reversed.

use core::ops::Range;

use super::cursor::Cursor;
use super::plane::{Direction, Plane, Pointers, Step, Unrolled, rolled};
use super::walk::{ONCE, push_axes};
use crate::arch::{Isa, LANE, SMALL_CODE};
use crate::nest;
use crate::plan::{Axes, Dataloop, Leaf};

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

/// Whether `dataloop` repeats one run that fills a lane, and this CPU can run [`swap_all`].
pub(crate) fn has_whole_lanes(dataloop: &Dataloop<'_>) -> bool {
    !SMALL_CODE && matches!(dataloop.leaf, Leaf::Run(LANE..)) && Isa::best().is_vector()
}

/// [`move_all`](super::move_all), with each `width` bytes reversed as they move.
///
/// # Safety
/// As for that, and [`has_whole_lanes`] agrees. The runs are whole scalars, all of that width, which is above 1.
pub(crate) unsafe fn swap_all(
    direction: Direction,
    dataloop: &Dataloop<'_>,
    base: *mut u8,
    packed: *mut u8,
    width: usize,
) {
    let mut axes = Axes::new();
    push_axes(&mut axes, direction, dataloop, ONCE);
    let at = Pointers::packing(direction, base.wrapping_offset(dataloop.offset), packed);
    // SAFETY: each position of the outer axes starts a plane of the caller's runs.
    nest::for_each(axes.get(2..).unwrap_or(&[]), at, |at| unsafe {
        by_lanes(at, &Plane::of(&axes), dataloop.leaf.size(), width)
    });
}

/// # Safety
/// As for [`swap`], for a run of `len` bytes at each position of `plane`. That is a lane or more, and the
/// CPU has vectors.
#[cfg_attr(all(target_arch = "x86_64", target_feature = "sse2"), target_feature(enable = "avx2"))]
pub(super) unsafe fn by_lanes(at: Pointers, plane: &Plane, len: usize, width: usize) {
    #[inline(always)]
    unsafe fn each<const WIDTH: usize>(at: Pointers, plane: &Plane, len: usize) {
        // SAFETY: each lane starts at a scalar, and the last is pulled back to end with the run.
        let lane = |at: Pointers| unsafe {
            let from = at.src.cast::<[u8; LANE]>().read();
            let mut to = from;
            (0..LANE).for_each(|byte| to[byte] = from[byte ^ (WIDTH - 1)]);
            at.dst.cast::<[u8; LANE]>().write(to);
        };
        if len == LANE {
            let cols = Unrolled::<4>::of(plane.cols);
            return rolled(
                at,
                plane.rows,
                #[inline(always)]
                |row| cols.for_each(row, lane),
            );
        }
        let whole = nest::Axis { len: (len - 1) / LANE, strides: Step::both(LANE) };
        plane.for_each(
            at,
            #[inline(always)]
            |run| {
                rolled(run, whole, lane);
                lane(run.skip(len - LANE));
            },
        );
    }
    debug_assert!(len >= LANE && len.is_multiple_of(width));
    // SAFETY: the caller's.
    unsafe {
        match width {
            2 => each::<2>(at, plane, len),
            4 => each::<4>(at, plane, len),
            8 => each::<8>(at, plane, len),
            _ => each::<16>(at, plane, len),
        }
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
