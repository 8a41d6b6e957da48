//! AVX2: two lanes.

use core::arch::asm;
use core::arch::x86_64::*;
use core::sync::atomic::{AtomicU8, Ordering};

use super::vector::{LANE, Vector};

pub(super) const NAME: Option<&str> = Some("AVX2");

cpufeatures::new!(cpu, "avx2", "fma", "bmi1", "bmi2", "popcnt");

/// What the CPU says in `leaf`, if it has that leaf.
#[allow(unused_unsafe, reason = "the intrinsics are safe in newer compilers")]
fn cpuid(leaf: u32, index: u32) -> Option<CpuidResult> {
    // SAFETY: every x86-64 CPU has the instruction, though an SGX enclave may not use it.
    (!cfg!(target_env = "sgx")).then(|| unsafe {
        (leaf <= __cpuid(leaf & 0x8000_0000).eax).then(|| __cpuid_count(leaf, index))
    })?
}

#[derive(Clone, Copy)]
pub(crate) struct Register(__m256i);

impl Vector for Register {
    const LANES: usize = 2;
    const STREAMS: bool = true;

    #[inline]
    fn is_detected() -> bool {
        const UNKNOWN: u8 = 2;
        static DETECTED: AtomicU8 = AtomicU8::new(UNKNOWN);

        #[cold]
        fn detect() -> bool {
            let has =
                |leaf, bit: u32| cpuid(leaf, 0).is_some_and(|found| found.ecx >> bit & 1 == 1);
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

    /// The size of the largest cache. Intel and AMD describe theirs alike, in different leaves.
    fn last_level_cache() -> Option<usize> {
        let caches = [4, 0x8000_001d].into_iter().flat_map(|leaf| {
            (0..8).map_while(move |index| cpuid(leaf, index).filter(|cache| cache.eax & 0x1f != 0))
        });
        let size = |CpuidResult { ebx, ecx, .. }| {
            let [ways, partitions, line] = [ebx >> 22, ebx >> 12 & 0x3ff, ebx & 0xfff];
            [ways, partitions, line, ecx]
                .iter()
                .fold(1usize, |size, &n| size.saturating_mul(n as usize + 1))
        };
        caches.map(size).max()
    }

    /// Zen 3 gains up to a half. Zen 5 lost, so its generation gets the single pass.
    fn gains_by_multi_striding() -> bool {
        cpufeatures::new!(avx512, "avx512f");
        !avx512::get()
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    unsafe fn load(from: *const u8) -> Self {
        let value;
        // SAFETY: the caller vouches for the 32 bytes.
        unsafe {
            asm!(
                "vmovdqu {value}, [{from}]",
                value = out(ymm_reg) value, from = in(reg) from,
                options(readonly, nostack, preserves_flags),
            );
        }
        Self(value)
    }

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
    unsafe fn regroup<const N: usize>(loaded: [Self; N]) -> [Self; N] {
        let mut groups = loaded;
        for (index, group) in groups.iter_mut().enumerate() {
            let (first, second) = (index, N + index);
            let (a, b) = (loaded[first / 2].0, loaded[second / 2].0);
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

    #[inline]
    #[target_feature(enable = "avx2")]
    unsafe fn stream(self, to: *mut u8) {
        debug_assert!(to.addr().is_multiple_of(size_of::<Self>()));
        // SAFETY: the caller vouches for the 32 bytes, their alignment and the fence.
        unsafe {
            asm!(
                "vmovntdq [{to}], {value}",
                value = in(ymm_reg) self.0, to = in(reg) to,
                options(nostack, preserves_flags),
            );
        }
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    #[allow(unsafe_op_in_unsafe_fn, reason = "the intrinsic is safe in newer compilers")]
    unsafe fn fence() {
        _mm_sfence();
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    unsafe fn move_lane(to: *mut u8, from: *const u8) {
        // SAFETY: the caller vouches for the 16 bytes on each side.
        unsafe {
            asm!(
                "vmovdqu {value}, [{from}]",
                "vmovdqu [{to}], {value}",
                value = out(xmm_reg) _, from = in(reg) from, to = in(reg) to,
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
