//! Other crates' types and libraries, each behind a feature.

#[cfg(feature = "image")]
mod image;
#[cfg(feature = "mpi")]
pub mod mpi;
#[cfg(feature = "nalgebra")]
mod nalgebra;
#[cfg(feature = "ndarray")]
mod ndarray;
#[cfg(feature = "ndarray")]
mod ndarray_dynamic;
#[cfg(any(feature = "half", feature = "num-complex"))]
mod numbers;
#[cfg(feature = "image")]
mod pixels;
