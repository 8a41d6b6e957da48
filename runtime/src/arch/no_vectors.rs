//! Targets with no vector kernels.

use super::vector::{LANE, Vector};

#[cfg(any(feature = "alloc", test))]
pub(super) const NAME: &str = "none";

#[inline(always)]
pub(super) fn detected() -> bool {
    false
}

pub(super) fn last_level_cache() -> Option<usize> {
    None
}

/// It has no values, and with no vector `Isa` nothing asks for one.
#[derive(Clone, Copy)]
pub(crate) enum Register {}

impl Vector for Register {
    const LANES: usize = 0;

    unsafe fn load(_: *const u8) -> Self {
        unreachable!()
    }

    unsafe fn load_word(_: *const u8) -> u64 {
        unreachable!()
    }

    unsafe fn splat(_: [u8; LANE]) -> Self {
        unreachable!()
    }

    unsafe fn store(self, _: *mut u8) {}

    unsafe fn shuffle(self, _: Self) -> Self {
        self
    }

    unsafe fn or(self, _: Self) -> Self {
        self
    }

    unsafe fn zip<const WIDTH: usize>(self, _: Self) -> (Self, Self) {
        (self, self)
    }
}
