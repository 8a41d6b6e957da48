//! The instruction sets, and which one this CPU gets.

use core::sync::atomic::{AtomicBool, Ordering};

use super::choose::{Job, for_lists, for_runs};
use super::{Algorithm, At, Entry, Kernel, Plane};
use crate::plan::Leaf;

pub(crate) const CACHE_LINE: usize = 64;

/// Starts to fetch the line at `address`, which may be anything.
#[inline(always)]
pub(super) fn prefetch(_address: *const u8) {
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    // SAFETY: a prefetch never faults, and the target has SSE2.
    unsafe {
        use core::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(_address.cast());
    }
}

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

/// A back end that this CPU can run: holding one is the proof.
#[derive(Clone, Copy)]
pub(super) struct Isa {
    is_vector: bool,
}

#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
use super::avx2::{Avx2 as Native, detected};
#[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
use super::neon::{Neon as Native, detected};
#[cfg(not(any(
    all(target_arch = "x86_64", target_feature = "sse2"),
    all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"),
)))]
use no_vectors::{Native, detected};

#[allow(dead_code, reason = "for targets with no vector back end")]
mod no_vectors {
    pub(super) type Native = super::Portable;

    pub(super) fn detected() -> bool {
        false
    }
}

static PORTABLE_ONLY: AtomicBool = AtomicBool::new(false);

/// Keeps the whole process to the portable kernels, for benchmarks and tests.
pub fn use_portable_kernels(only: bool) {
    PORTABLE_ONLY.store(only, Ordering::Relaxed);
}

impl Isa {
    pub(super) const PORTABLE: Self = Self { is_vector: false };

    /// The CPU's vector back end, if it has one.
    #[inline]
    pub(super) fn vector() -> Option<Self> {
        detected().then_some(Self { is_vector: true })
    }

    #[inline]
    pub(super) fn best() -> Self {
        Self::vector().filter(|_| !PORTABLE_ONLY.load(Ordering::Relaxed)).unwrap_or(Self::PORTABLE)
    }

    #[cfg(any(feature = "alloc", test))]
    pub(super) fn name(self) -> &'static str {
        if self.is_vector { Native::NAME } else { Portable::NAME }
    }

    /// Completes `kernel`, which is fresh from [`Kernel::new`]. This is inlined so that a program
    /// that only copies runs links no other kernel.
    #[inline(always)]
    pub(super) fn choose(self, job: &Job<'_>, kernel: &mut Kernel<'_>) {
        match (kernel.leaf, self.is_vector) {
            (Leaf::Run(_), true) => for_runs::<Native>(job, kernel),
            (Leaf::Run(_), false) => for_runs::<Portable>(job, kernel),
            (_, true) => for_lists::<Native>(job, kernel),
            (_, false) => for_lists::<Portable>(job, kernel),
        }
    }
}
