//! Which instruction set this CPU gets.

use core::sync::atomic::{AtomicBool, Ordering};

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

    /// The CPU's vector instruction set, if it has one. Miri has none, as it runs no `asm!`.
    #[inline]
    pub(crate) fn vector() -> Option<Self> {
        (!cfg!(miri) && has_vectors()).then_some(Self { is_vector: true })
    }

    #[inline]
    pub(crate) fn best() -> Self {
        Self::vector().filter(|_| !PORTABLE_ONLY.load(Ordering::Relaxed)).unwrap_or(Self::PORTABLE)
    }

    /// On x86-64, whether the CPU has `avx2,fma,bmi1,bmi2,lzcnt,popcnt,f16c`. On AArch64, NEON.
    #[inline(always)]
    pub(crate) fn is_vector(self) -> bool {
        self.is_vector
    }
}

#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
use super::avx2::detected as has_vectors;

#[cfg(not(all(target_arch = "x86_64", target_feature = "sse2")))]
fn has_vectors() -> bool {
    cfg!(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))
}
