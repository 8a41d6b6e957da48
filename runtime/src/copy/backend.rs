//! Compiles kernels for each instruction set.

use super::choose::{Job, for_lists, for_runs};
use super::{Algorithm, At, Entry, Kernel, Plane};
use crate::arch::{CACHE_LINE, Isa};
use crate::plan::Leaf;

/// An instruction set that kernels can be compiled for.
pub(super) trait Backend {
    #[cfg_attr(not(feature = "alloc"), allow(dead_code, reason = "only a plan shows it"))]
    const NAME: &'static str;

    /// `A`, compiled for this instruction set.
    fn entry<A: Algorithm>() -> Entry;

    /// Whether [`stream_line`](Self::stream_line) goes past the cache.
    const STREAMS: bool = false;

    /// Copies a line of untyped bytes.
    ///
    /// # Safety
    /// As for `copy_nonoverlapping`, `dst` is aligned to a line, and nothing touches that line
    /// again before [`fence`](Self::fence).
    #[inline(always)]
    unsafe fn stream_line(dst: *mut u8, src: *const u8) {
        // SAFETY: the caller's.
        unsafe { core::ptr::copy_nonoverlapping(src, dst, CACHE_LINE) }
    }

    /// Makes the streamed lines ordinary memory again.
    #[inline(always)]
    fn fence() {}

    /// Sets a kernel that needs vectors, if there are any and one suits `job`.
    fn vector_kernel(_job: &Job<'_>, _kernel: &mut Kernel<'_>) -> bool {
        false
    }
}

/// Whatever the target always has.
pub(super) struct Portable;

impl Backend for Portable {
    const NAME: &'static str = "portable";

    fn entry<A: Algorithm>() -> Entry {
        unsafe fn run<A: Algorithm>(kernel: &Kernel<'_>, at: At, plane: &Plane) {
            // SAFETY: an `Entry` has the contract of `Algorithm::run`.
            unsafe { A::run(kernel, at, plane) }
        }
        run::<A>
    }
}

#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
impl Backend for Native {
    const NAME: &'static str = "AVX2";

    fn entry<A: Algorithm>() -> Entry {
        #[target_feature(enable = "avx2")]
        unsafe fn run<A: Algorithm>(kernel: &Kernel<'_>, at: At, plane: &Plane) {
            // SAFETY: an `Entry` has the contract of `Algorithm::run`.
            unsafe { A::run(kernel, at, plane) }
        }
        run::<A>
    }

    const STREAMS: bool = true;

    #[inline]
    #[target_feature(enable = "avx2")]
    unsafe fn stream_line(dst: *mut u8, src: *const u8) {
        // SAFETY: the caller vouches for both lines, and for the fence.
        unsafe {
            core::arch::asm!(
                "vmovdqu {low}, [{src}]",
                "vmovdqu {high}, [{src} + 32]",
                "vmovntdq [{dst}], {low}",
                "vmovntdq [{dst} + 32], {high}",
                low = out(ymm_reg) _, high = out(ymm_reg) _, src = in(reg) src, dst = in(reg) dst,
                options(nostack, preserves_flags),
            );
        }
    }

    #[inline(always)]
    fn fence() {
        // SAFETY: this file is built only for targets that have SSE2.
        unsafe { core::arch::x86_64::_mm_sfence() }
    }

    fn vector_kernel(job: &Job<'_>, kernel: &mut Kernel<'_>) -> bool {
        super::choose::vector_kernel::<Self>(job, kernel)
    }
}

#[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
impl Backend for Native {
    const NAME: &'static str = "NEON";

    fn entry<A: Algorithm>() -> Entry {
        Portable::entry::<A>()
    }

    fn vector_kernel(job: &Job<'_>, kernel: &mut Kernel<'_>) -> bool {
        super::choose::vector_kernel::<Self>(job, kernel)
    }
}

#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
use crate::arch::Avx2 as Native;
#[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
use crate::arch::Neon as Native;
#[cfg(not(any(
    all(target_arch = "x86_64", target_feature = "sse2"),
    all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"),
)))]
type Native = Portable;

impl Isa {
    #[cfg(any(feature = "alloc", test))]
    pub(super) fn name(self) -> &'static str {
        if self.is_vector() { Native::NAME } else { Portable::NAME }
    }

    /// Completes `kernel`, which is fresh from [`Kernel::new`]. This is inlined so that a program
    /// that only copies runs links no other kernel.
    #[inline(always)]
    pub(super) fn choose(self, job: &Job<'_>, kernel: &mut Kernel<'_>) {
        match (kernel.leaf, self.is_vector()) {
            (Leaf::Run(_), true) => for_runs::<Native>(job, kernel),
            (Leaf::Run(_), false) => for_runs::<Portable>(job, kernel),
            (_, true) => for_lists::<Native>(job, kernel),
            (_, false) => for_lists::<Portable>(job, kernel),
        }
    }
}
