//! AVX2: two lanes.

use core::arch::asm;
use core::arch::x86_64::*;
use core::sync::atomic::{AtomicU8, Ordering};

use super::vector::{LANE, Vector};

cpufeatures::new!(cpu, "avx2", "fma", "bmi1", "bmi2", "popcnt");

/// Whether the CPU has `avx2,fma,bmi1,bmi2,lzcnt,popcnt,f16c`.
#[inline]
pub(super) fn detected() -> bool {
    const UNKNOWN: u8 = 2;
    static DETECTED: AtomicU8 = AtomicU8::new(UNKNOWN);

    #[cold]
    #[allow(unused_unsafe, reason = "`__cpuid` is safe in newer compilers")]
    fn detect() -> bool {
        // SAFETY: the closure runs only once `cpufeatures` has used the same instruction.
        let has = |leaf, bit: u32| unsafe { __cpuid(leaf) }.ecx >> bit & 1 == 1;
        // `cpufeatures` knows neither F16C nor LZCNT.
        let found = cpu::get() && has(1, 29) && has(0x8000_0001, 5);
        DETECTED.store(found.into(), Ordering::Relaxed);
        found
    }

    match DETECTED.load(Ordering::Relaxed) {
        UNKNOWN => detect(),
        found => found != 0,
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Avx2(__m256i);

impl Vector for Avx2 {
    const LANES: usize = 2;

    #[inline]
    #[target_feature(enable = "avx2")]
    unsafe fn load_lanes(from: *const u8, apart: isize) -> Self {
        let value;
        // SAFETY: the caller vouches for both lanes' bytes.
        unsafe {
            asm!(
                "vmovdqu {value:x}, [{from}]",
                "vinserti128 {value}, {value}, [{from} + {apart}], 1",
                value = out(ymm_reg) value, from = in(reg) from, apart = in(reg) apart,
                options(readonly, nostack, preserves_flags),
            );
        }
        Self(value)
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    unsafe fn load_groups<const N: usize, const DOWN: bool>(from: *const u8) -> [Self; N] {
        let lowest = if DOWN { from.wrapping_sub(N * LANE) } else { from };
        let mut loaded = [_mm256_setzero_si256(); 4];
        macro_rules! load {
            ($($index:literal)*) => {$(if $index < N {
                // SAFETY: the caller vouches for both groups, which are `N` registers together.
                unsafe {
                    asm!(
                        "vmovdqu {value}, [{from} + {skip}]",
                        value = out(ymm_reg) loaded[$index], from = in(reg) lowest, skip = const 32 * $index,
                        options(readonly, nostack, preserves_flags),
                    );
                }
            })*};
        }
        load!(0 1 2 3);
        let mut groups = [Self(loaded[0]); N];
        for (index, group) in groups.iter_mut().enumerate() {
            let (first, second) = if DOWN { (N + index, index) } else { (index, N + index) };
            let (a, b) = (loaded[first / 2], loaded[second / 2]);
            group.0 = match (first % 2, second % 2) {
                (0, 0) => _mm256_permute2x128_si256::<0x20>(a, b),
                (0, _) => _mm256_permute2x128_si256::<0x30>(a, b),
                (_, 0) => _mm256_permute2x128_si256::<0x21>(a, b),
                (_, _) => _mm256_permute2x128_si256::<0x31>(a, b),
            };
        }
        groups
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    unsafe fn store_lanes(self, to: *mut u8, apart: isize) {
        // SAFETY: the caller vouches for both lanes' bytes.
        unsafe {
            asm!(
                "vmovdqu [{to}], {value:x}",
                "vextracti128 [{to} + {apart}], {value}, 1",
                value = in(ymm_reg) self.0, to = in(reg) to, apart = in(reg) apart,
                options(nostack, preserves_flags),
            );
        }
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    unsafe fn store(self, to: *mut u8) {
        // SAFETY: the caller vouches for the 32 bytes.
        unsafe {
            asm!(
                "vmovdqu [{to}], {value}",
                value = in(ymm_reg) self.0, to = in(reg) to,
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
                "mov {word}, [{from}]",
                word = lateout(reg) word, from = in(reg) from,
                options(readonly, nostack, preserves_flags),
            );
        }
        word
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    unsafe fn splat(bytes: [u8; LANE]) -> Self {
        Self(_mm256_broadcastsi128_si256(zerocopy::transmute!(bytes)))
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    unsafe fn shuffle(self, table: Self) -> Self {
        Self(_mm256_shuffle_epi8(self.0, table.0))
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    unsafe fn or(self, other: Self) -> Self {
        Self(_mm256_or_si256(self.0, other.0))
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    unsafe fn zip<const WIDTH: usize>(self, other: Self) -> (Self, Self) {
        let (a, b) = (self.0, other.0);
        let (low, high) = match WIDTH {
            1 => (_mm256_unpacklo_epi8(a, b), _mm256_unpackhi_epi8(a, b)),
            2 => (_mm256_unpacklo_epi16(a, b), _mm256_unpackhi_epi16(a, b)),
            4 => (_mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b)),
            _ => (_mm256_unpacklo_epi64(a, b), _mm256_unpackhi_epi64(a, b)),
        };
        (Self(low), Self(high))
    }
}
