//! Copying one run with fixed-width moves instead of a call to `memcpy`.
//!
//! These are untyped copies of exactly the run's bytes, so padding and pointers may be in it.

use core::ptr::copy_nonoverlapping;

/// From this length on, the C library's copy repays its call.
const LONG: usize = 16 << 10;

/// A way to copy runs of some range of lengths.
pub(super) trait Moves {
    /// # Safety
    /// `len` is in this type's range, and the two runs are valid as for `copy_nonoverlapping`.
    unsafe fn copy(dst: *mut u8, src: *const u8, len: usize);

    /// Must follow the last copy.
    #[inline(always)]
    fn finish() {}
}

/// Runs of `WIDTH` bytes.
pub(super) struct One<const WIDTH: usize>;
/// Runs of `WIDTH..=2 * WIDTH` bytes: one move from each end.
pub(super) struct Two<const WIDTH: usize>;
/// Runs of more than 64 bytes.
pub(super) struct Many;

impl<const WIDTH: usize> Moves for One<WIDTH> {
    #[inline(always)]
    unsafe fn copy(dst: *mut u8, src: *const u8, _: usize) {
        // SAFETY: the caller's runs are `WIDTH` long.
        unsafe { copy_nonoverlapping(src, dst, WIDTH) }
    }
}

impl<const WIDTH: usize> Moves for Two<WIDTH> {
    #[inline(always)]
    unsafe fn copy(dst: *mut u8, src: *const u8, len: usize) {
        // SAFETY: the caller's runs are at least `WIDTH` long, so both moves lie inside them.
        unsafe {
            copy_nonoverlapping(src, dst, WIDTH);
            copy_nonoverlapping(src.add(len - WIDTH), dst.add(len - WIDTH), WIDTH);
        }
    }
}

impl Moves for Many {
    #[inline(always)]
    unsafe fn copy(dst: *mut u8, src: *const u8, len: usize) {
        // SAFETY: the caller's runs are longer than 64, and each move starts at or before
        // `len` less its width.
        unsafe {
            if len >= LONG {
                return copy_nonoverlapping(src, dst, len);
            }
            // After the first move the stores are aligned, and none of them splits a cache line.
            copy_nonoverlapping(src, dst, 32);
            let mut done = 32 - dst.addr() % 32;
            while done + 64 < len {
                copy_nonoverlapping(src.add(done), dst.add(done), 64);
                done += 64;
            }
            if done + 32 < len {
                copy_nonoverlapping(src.add(done), dst.add(done), 32);
            }
            copy_nonoverlapping(src.add(len - 32), dst.add(len - 32), 32);
        }
    }
}

/// Copies a run of any length. A constant length leaves only its own moves.
///
/// # Safety
/// As for `copy_nonoverlapping`.
#[inline(always)]
pub(super) unsafe fn move_bytes(dst: *mut u8, src: *const u8, len: usize) {
    /// # Safety
    /// As for [`Two`].
    #[inline(always)]
    unsafe fn ends<const WIDTH: usize>(dst: *mut u8, src: *const u8, len: usize) {
        // SAFETY: the caller's runs are at least `WIDTH` long.
        unsafe {
            One::<WIDTH>::copy(dst, src, WIDTH);
            if len != WIDTH {
                One::<WIDTH>::copy(dst.add(len - WIDTH), src.add(len - WIDTH), WIDTH);
            }
        }
    }
    // SAFETY: each arm has tested that `len` is in the range of its moves.
    unsafe {
        if len >= 16 {
            match len {
                ..32 => ends::<16>(dst, src, len),
                32..=64 => ends::<32>(dst, src, len),
                _ => Many::copy(dst, src, len),
            }
        } else if len >= 8 {
            ends::<8>(dst, src, len);
        } else if len >= 4 {
            ends::<4>(dst, src, len);
        } else if len >= 2 {
            ends::<2>(dst, src, len);
        } else if len == 1 {
            One::<1>::copy(dst, src, 1);
        }
    }
}
