//! Which instruction set this CPU gets.

use core::sync::atomic::{AtomicBool, Ordering};

use super::native::{self, Register};
use super::vector::Vector;

/// Whether the target is one where the size of the code matters most: it has neither vectors nor
/// an operating system. Copies are plain loops there.
pub(crate) const SMALL_CODE: bool = native::NAME.is_none() && !cfg!(any(unix, windows));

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
        (native::NAME.is_some() && Register::is_detected()).then_some(Self { is_vector: true })
    }

    #[inline]
    pub(crate) fn best() -> Self {
        Self::vector().filter(|_| !PORTABLE_ONLY.load(Ordering::Relaxed)).unwrap_or(Self::PORTABLE)
    }

    /// On x86-64, whether the CPU has `avx2,fma,bmi1,bmi2,lzcnt,popcnt,f16c`. On AArch64, NEON.
    #[inline(always)]
    pub(crate) fn is_vector(self) -> bool {
        native::NAME.is_some() && self.is_vector
    }

    #[cfg(any(feature = "alloc", test))]
    pub(crate) fn name(self) -> &'static str {
        native::NAME.filter(|_| self.is_vector).unwrap_or("portable")
    }
}
