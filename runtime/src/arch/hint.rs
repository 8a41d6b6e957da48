//! Hints to the cache and to the optimiser. None changes a result.

pub(crate) const CACHE_LINE: usize = 64;

/// Starts to fetch the line at `address`, which may be anything.
#[inline(always)]
pub(crate) fn prefetch(_address: *const u8) {
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2", not(miri)))]
    // SAFETY: a prefetch never faults, and the target has SSE2.
    unsafe {
        use core::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(_address.cast());
    }
}

/// Starts the code that follows on a cache line. A short loop with branches runs up to a third slower
/// where the linker happens to lay it across one line more.
#[inline(always)]
pub(crate) fn align_code() {
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2", not(miri)))]
    // SAFETY: the assembler fills the gap with instructions that do nothing.
    unsafe {
        core::arch::asm!(".p2align 6", options(nomem, nostack, preserves_flags));
    }
}

/// `word`, which the optimiser no longer knows.
#[inline(always)]
#[allow(unused_mut, reason = "for targets where this does nothing")]
pub(crate) fn opaque_word(mut word: u64) -> u64 {
    #[cfg(all(any(target_arch = "x86_64", target_arch = "aarch64"), not(miri)))]
    // SAFETY: there is no instruction.
    unsafe {
        core::arch::asm!("/* {} */", inout(reg) word, options(pure, nomem, nostack, preserves_flags));
    }
    word
}

#[inline(always)]
pub(crate) fn opaque(value: isize) -> isize {
    opaque_word(value as u64) as isize
}
