//! Copying one run with fixed-width moves instead of a call to `memcpy`.
//!
//! These are untyped copies of exactly the run's bytes, so padding and pointers may be in it.

use core::sync::atomic::{Ordering, compiler_fence};

use super::plane::Pointers;
use crate::arch::{CACHE_LINE, LANE, Register, SMALL_CODE, Vector, prefetch};

/// From this length on, the C library's copy repays its call.
const MEMCPY: usize = 16 << 10;

/// A way to copy runs of some range of lengths.
pub(super) trait Moves {
    /// Whether a run takes a cycle or more, which leaves time to make each address from the one before.
    const IS_WIDE: bool = true;

    /// # Safety
    /// `len` is in this type's range, and the two runs are valid as for `copy_nonoverlapping`.
    unsafe fn copy(at: Pointers, len: usize);
}

/// # Safety
/// As for `copy_nonoverlapping`.
#[inline(always)]
pub(super) unsafe fn memcpy(at: Pointers, len: usize) {
    // SAFETY: the contract is the same.
    unsafe { at.dst.copy_from_nonoverlapping(at.src, len) }
}

/// [`memcpy`] of a constant length, as moves of at most `width` in ascending order. The optimiser would make
/// the last first, and stores that go back to an earlier line are slower.
///
/// # Safety
/// As for `copy_nonoverlapping`.
#[inline(always)]
unsafe fn ascending(at: Pointers, len: usize, width: usize) {
    for done in (0..len).step_by(width) {
        // SAFETY: the moves divide the run.
        unsafe { memcpy(at.skip(done), width.min(len - done)) };
    }
}

/// Copies a run whose length is a constant by now, such as an element or a field. Its moves ascend too.
///
/// # Safety
/// As for `copy_nonoverlapping`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) unsafe fn copy_constant(dst: *mut u8, src: *const u8, len: usize) {
    let (at, width) = (Pointers { dst, src }, if len < LANE { LANE / 2 } else { LANE });
    let head = len - len % width;
    let tail = if head < len { (len - head).next_power_of_two() } else { 0 };
    // SAFETY: the head is part of the run, and the tail is no wider than one of its moves.
    unsafe {
        if SMALL_CODE || !(width..=4 * LANE).contains(&len) {
            return memcpy(at, len);
        }
        ascending(at, head, width);
        if head + tail > len {
            // Else the optimiser trims a move to what the next leaves, and so splits it.
            compiler_fence(Ordering::Release);
        }
        memcpy(at.skip(len - tail), tail);
    }
}

/// Runs of `HEAD..=HEAD + TAIL` bytes: one move at the start and one at the end, which may overlap.
pub(super) struct Ends<const HEAD: usize, const TAIL: usize>;

impl<const HEAD: usize, const TAIL: usize> Moves for Ends<HEAD, TAIL> {
    const IS_WIDE: bool = HEAD > 8;

    #[inline(always)]
    unsafe fn copy(at: Pointers, len: usize) {
        debug_assert!(TAIL <= HEAD && (HEAD..=HEAD + TAIL).contains(&len));
        // SAFETY: the runs are no shorter than either move, so both lie inside them.
        unsafe {
            ascending(at, HEAD, LANE);
            ascending(at.skip(len - TAIL), TAIL, LANE);
        }
    }
}

/// Runs of more than 64 bytes.
pub(super) struct Long;

impl Moves for Long {
    #[inline(always)]
    unsafe fn copy(at: Pointers, len: usize) {
        debug_assert!(len > 64);
        // SAFETY: each move starts at or before `len` less its width.
        unsafe {
            if len >= MEMCPY {
                return memcpy(at, len);
            }
            // After the first move the stores are aligned, and none of them splits a cache line.
            memcpy(at, 32);
            let mut done = 32 - at.dst.addr() % 32;
            while done + 64 < len {
                ascending(at.skip(done), 64, 32);
                done += 64;
            }
            if done + 32 < len {
                memcpy(at.skip(done), 32);
            }
            memcpy(at.skip(len - 32), 32);
        }
    }
}

/// Runs of any length. A constant length leaves only its own moves.
pub(super) struct Any;

impl Moves for Any {
    #[inline(always)]
    unsafe fn copy(at: Pointers, len: usize) {
        macro_rules! ends {
            ($width:literal) => {{
                memcpy(at, $width);
                if len != $width {
                    memcpy(at.skip(len - $width), $width);
                }
            }};
        }
        // SAFETY: each arm has tested that `len` is from one to two of its moves, or long.
        unsafe {
            if SMALL_CODE {
                memcpy(at, len);
            } else if len >= 16 {
                match len {
                    ..32 => ends!(16),
                    32..=64 => ends!(32),
                    _ => Long::copy(at, len),
                }
            } else if len >= 8 {
                ends!(8);
            } else if len >= 4 {
                ends!(4);
            } else if len >= 2 {
                ends!(2);
            } else if len == 1 {
                memcpy(at, 1);
            }
        }
    }
}

/// Runs of any length, whose whole lines go past the cache. It needs a vector `Isa`, and a
/// [`fence`](Vector::fence) after the last copy.
pub(super) struct Streamed;

/// From this length on, a run that will leave the cache anyway is better [`Streamed`].
pub(super) const STREAMED_RUN: usize = 1024;

impl Streamed {
    /// # Safety
    /// As for [`Moves::copy`], for a whole line of the destination.
    #[inline(always)]
    pub(super) unsafe fn line(at: Pointers) {
        debug_assert!(at.dst.addr().is_multiple_of(CACHE_LINE));
        for part in (0..CACHE_LINE).step_by(size_of::<Register>()) {
            // SAFETY: the parts divide the line.
            unsafe { Register::load(at.skip(part).src).stream(at.skip(part).dst) };
        }
    }
}

impl Moves for Streamed {
    #[inline(always)]
    unsafe fn copy(at: Pointers, len: usize) {
        let head = (at.dst.addr().wrapping_neg() % CACHE_LINE).min(len);
        let tail = len - (len - head) % CACHE_LINE;
        // The ends are stored last, so that no streamed line waits for theirs to be read.
        for end in [(head > 0).then_some(0), (tail < len).then_some(tail)].into_iter().flatten() {
            prefetch(at.skip(end).dst);
        }
        // SAFETY: the head, the aligned lines and the tail divide the run.
        unsafe {
            for line in (head..tail).step_by(CACHE_LINE) {
                Self::line(at.skip(line));
            }
            Any::copy(at, head);
            Any::copy(at.skip(tail), len - tail);
        }
    }
}
