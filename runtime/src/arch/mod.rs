//! Which instruction set this CPU has, and the few instructions that kernels are written over.
//!
//! `native` is one of three files that each name an instruction set and give its `Register`.
//! Miri runs no `asm!`, so it gets no vectors. Nor do targets with short pointers, which the kernels could take
//! for integers.

mod cache;
mod hint;
mod isa;
#[cfg_attr(
    all(target_arch = "x86_64", target_feature = "sse2", target_pointer_width = "64", not(miri)),
    path = "avx2.rs"
)]
#[cfg_attr(
    all(
        target_arch = "aarch64",
        target_feature = "neon",
        target_endian = "little",
        target_pointer_width = "64",
        not(miri)
    ),
    path = "neon.rs"
)]
#[cfg_attr(
    any(
        miri,
        not(target_pointer_width = "64"),
        not(any(
            all(target_arch = "x86_64", target_feature = "sse2"),
            all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"),
        ))
    ),
    path = "no_vectors.rs"
)]
mod native;
mod vector;

#[cfg(feature = "rayon")]
pub(crate) use cache::THREADS;
pub(crate) use cache::{PARTS, exceeds_cache};
pub(crate) use hint::{CACHE_LINE, align_code, opaque, opaque_word, prefetch};
pub use isa::use_portable_kernels;
pub(crate) use isa::{Isa, SMALL_CODE};
pub(crate) use native::Register;
pub(crate) use vector::{LANE, Vector};
