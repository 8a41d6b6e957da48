//! NEON: one lane.

use core::arch::aarch64::*;
use core::arch::asm;

use super::vector::{LANE, Vector};

pub(super) const NAME: Option<&str> = Some("NEON");

#[derive(Clone, Copy)]
pub(crate) struct Register(uint8x16_t);

impl Vector for Register {
    #[inline(always)]
    unsafe fn load(from: *const u8) -> Self {
        let value;
        // SAFETY: the caller vouches for the 16 bytes.
        unsafe {
            asm!(
                "ldr {value:q}, [{from}]",
                value = out(vreg) value, from = in(reg) from,
                options(readonly, nostack, preserves_flags),
            );
        }
        Self(value)
    }

    #[inline(always)]
    unsafe fn store(self, to: *mut u8) {
        // SAFETY: the caller vouches for the 16 bytes.
        unsafe {
            asm!(
                "str {value:q}, [{to}]",
                value = in(vreg) self.0, to = in(reg) to,
                options(nostack, preserves_flags),
            );
        }
    }

    #[inline(always)]
    unsafe fn load_word(from: *const u8) -> u64 {
        let word;
        // SAFETY: the caller vouches for the 8 bytes.
        unsafe {
            asm!(
                "ldr {word}, [{from}]",
                word = lateout(reg) word, from = in(reg) from,
                options(readonly, nostack, preserves_flags),
            );
        }
        word
    }

    #[inline(always)]
    unsafe fn splat(bytes: [u8; LANE]) -> Self {
        Self(zerocopy::transmute!(bytes))
    }

    #[inline]
    #[target_feature(enable = "neon")]
    unsafe fn shuffle(self, table: Self) -> Self {
        Self(vqtbl1q_u8(self.0, table.0))
    }

    #[inline]
    #[target_feature(enable = "neon")]
    unsafe fn or(self, other: Self) -> Self {
        Self(vorrq_u8(self.0, other.0))
    }

    #[inline]
    #[target_feature(enable = "neon")]
    unsafe fn zip<const WIDTH: usize>(self, other: Self) -> (Self, Self) {
        macro_rules! zip {
            ($low:ident, $high:ident) => {{
                let (a, b) = (zerocopy::transmute!(self.0), zerocopy::transmute!(other.0));
                (Self(zerocopy::transmute!($low(a, b))), Self(zerocopy::transmute!($high(a, b))))
            }};
        }
        match WIDTH {
            1 => zip!(vzip1q_u8, vzip2q_u8),
            2 => zip!(vzip1q_u16, vzip2q_u16),
            4 => zip!(vzip1q_u32, vzip2q_u32),
            _ => zip!(vzip1q_u64, vzip2q_u64),
        }
    }
}
