//! Which instruction set this CPU has, and the few instructions that kernels are written over.

#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod avx2;
mod hint;
mod isa;
#[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
mod neon;
mod vector;

#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
pub(crate) use avx2::Avx2;
pub(crate) use hint::{CACHE_LINE, opaque, prefetch};
pub(crate) use isa::Isa;
pub use isa::use_portable_kernels;
#[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
pub(crate) use neon::Neon;
pub(crate) use vector::{LANE, Vector};
