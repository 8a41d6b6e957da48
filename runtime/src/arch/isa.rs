//! Which instruction set this CPU gets, and how large its cache is.

use core::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use super::native::{self, Register};
use super::vector::Vector;

/// Whether the target is one where the size of the code matters most: it has neither vectors nor
/// an operating system. Copies are plain loops there.
pub(crate) const SMALL_CODE: bool = Register::LANES == 0 && !cfg!(any(unix, windows));

static PORTABLE_ONLY: AtomicBool = AtomicBool::new(false);

/// Keeps the whole process to the portable kernels, for benchmarks and tests.
pub fn use_portable_kernels(only: bool) {
    PORTABLE_ONLY.store(only, Ordering::Relaxed);
}

/// An instruction set that this CPU can run: holding one is the proof.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Isa {
    is_vector: bool,
}

impl Isa {
    /// Whatever the target always has.
    pub(crate) const PORTABLE: Self = Self { is_vector: false };

    /// The CPU's vector instruction set, if it has one.
    #[inline]
    pub(crate) fn vector() -> Option<Self> {
        native::detected().then_some(Self { is_vector: true })
    }

    #[inline]
    pub(crate) fn best() -> Self {
        Self::vector().filter(|_| !PORTABLE_ONLY.load(Ordering::Relaxed)).unwrap_or(Self::PORTABLE)
    }

    /// On x86-64, whether the CPU has `avx2,fma,bmi1,bmi2,lzcnt,popcnt,f16c`. On AArch64, NEON.
    #[inline(always)]
    pub(crate) fn is_vector(self) -> bool {
        Register::LANES > 0 && self.is_vector
    }

    #[cfg(any(feature = "alloc", test))]
    pub(crate) fn name(self) -> &'static str {
        if self.is_vector { native::NAME } else { "portable" }
    }
}

/// The bytes of the last-level cache that one core can count on.
#[inline]
pub(crate) fn cache_size() -> usize {
    static SIZE: AtomicUsize = AtomicUsize::new(0);

    #[cold]
    fn detect() -> usize {
        // A larger cache is shared among many cores.
        let size = native::last_level_cache().unwrap_or(16 << 20).clamp(2 << 20, 64 << 20);
        SIZE.store(size, Ordering::Relaxed);
        size
    }

    match SIZE.load(Ordering::Relaxed) {
        0 => detect(),
        size => size,
    }
}
