//! How much data the cache can hold.

use core::sync::atomic::{AtomicUsize, Ordering};

use super::native::Register;
use super::vector::Vector;

/// No last-level cache is smaller, and a larger one is shared among many cores.
const LEAST: usize = 2 << 20;
const MOST: usize = 64 << 20;

/// A core that gains by multi-striding reads memory fastest at this many distant places.
pub(crate) const PARTS: usize = 3;

#[cfg(feature = "rayon")]
std::thread_local! {
    /// Among how many threads the copy that this one is making is divided.
    pub(crate) static THREADS: core::cell::Cell<usize> = const { core::cell::Cell::new(1) };
}

/// Whether the destination of a copy of `bytes` will have left the cache before it is read.
#[inline(always)]
pub(crate) fn exceeds_cache(bytes: usize) -> bool {
    #[inline(never)]
    fn share() -> usize {
        static SIZE: AtomicUsize = AtomicUsize::new(0);
        if SIZE.load(Ordering::Relaxed) == 0 {
            let size = Register::last_level_cache().unwrap_or(MOST / 4);
            SIZE.store(size.clamp(LEAST, MOST), Ordering::Relaxed);
        }
        #[cfg(feature = "rayon")]
        let threads = THREADS.get();
        #[cfg(not(feature = "rayon"))]
        let threads = 1;
        SIZE.load(Ordering::Relaxed) / threads
    }
    // The cache holds both sides, and seldom only them.
    bytes >= LEAST / 8 * 3 && bytes >= share() / 8 * 3
}
