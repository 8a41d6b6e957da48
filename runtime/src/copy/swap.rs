//! Copies scalars with their bytes reversed.

use crate::arch::{Isa, SMALL_CODE};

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

#[cfg_attr(all(target_arch = "x86_64", target_feature = "sse2"), target_feature(enable = "avx2"))]
unsafe fn with_vectors(dst: *mut u8, src: *const u8, len: usize, width: usize) {
    // SAFETY: the contract is that of `swap`.
    unsafe { reverse(dst, src, len, width) }
}

#[inline(always)]
unsafe fn reverse(dst: *mut u8, src: *const u8, len: usize, width: usize) {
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
