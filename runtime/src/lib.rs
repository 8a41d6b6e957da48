//! Array sections and derived datatypes, checked at compile time and copied with SIMD.
//!
//! Name the part of an array or struct that you want. The compiler checks it, and a small runtime
//! moves the bytes.
//!
//! ```
//! use stridewise::{Datatype, Pack, Unpack, section};
//!
//! let mut grid = [[0.0f64; 8]; 6];
//! section![grid[1:^1][1] = 1.0];
//!
//! let halo = section![grid[1:^1][1]].pack_to_vec(); // a column, without its ends
//! section![mut grid[1:^1][^1]].unpack(&halo)?;
//! assert_eq!(grid[2], [0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0]);
//!
//! #[derive(Datatype, Default)]
//! struct Particle {
//!     alive: bool,
//!     pos: [f64; 3],
//!     #[datatype(skip)]
//!     name: String,
//! }
//! let particles: [Particle; 4] = Default::default();
//! assert_eq!(section![particles[::2]].packed_size(), 2 * 25);
//! # Ok::<(), stridewise::Error>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Select part of an array, or assign and compute with parts | [`section!`], [`try_section!`] |
//! | Pass a part around | [`Section`], [`SectionMut`], [`Gather`], [`Scatter`], [`Selection`] |
//! | Do so at a rank known only at run time, or slice by text | [`DynSection`], [`DynSectionMut`], [`Subscripts`] |
//! | Make your own container a base | [`AsSection`], [`AsSectionMut`] |
//! | Say which fields of a type are data | [`Datatype`](trait@Datatype) |
//! | Describe bytes as MPI does | [`Layout`], then `Plan` |
//! | Copy the same scalars, in order, into another shape | [`transfer`] |
//! | Turn any of those into bytes and back | [`Pack`], [`Unpack`], [`chain`] |
//! | Do so big-endian, or in pieces | [`Pack::pack_big_endian`], [`Packer`], [`Unpacker`] |
//! | Add packed values to those already there | [`UnpackWith`] |
//! | Fill the ghost cells of a grid | [`halo::Halo`] |
//!
//! # Features
//!
//! | Feature | Adds |
//! |---|---|
//! | `alloc` | `Plan`, the methods that return a `Vec`, masks, computed index lists and large temporaries |
//! | `std` (default) | `alloc`, and `std::io` for the streams |
//! | `rayon` | `par_section!`, `par_pack`, `par_unpack` and `par_copy_from` |
//! | `image`, `nalgebra`, `ndarray` | Those crates' arrays as bases, through [`AsSection`] |
//! | `num-complex`, `half` | Those crates' scalars as datatypes |
//! | `mpi` | The module `mpi`: messages and datatypes for the `mpi` crate |
//! | `opencl` | The module `offload`: sections on an OpenCL device |
//! | `printf` | The module `printf`: deferred printing from threads and kernels |

#![no_std]
#![cfg_attr(docsrs, feature(doc_cfg))]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(any(feature = "std", test))]
extern crate std;

#[macro_use]
mod example;

mod arch;
mod compute;
mod copy;
mod describe;
mod error;
mod interop;
mod nest;
mod notation;
mod pack;
mod plan;
mod view;

pub mod halo;
#[cfg(feature = "opencl")]
pub mod offload;
#[cfg(feature = "printf")]
pub mod printf;

pub use compute::{Ordered, Summand};
pub use describe::*;
#[cfg(feature = "mpi")]
pub use interop::mpi;
pub use notation::*;
pub use pack::*;
pub use stridewise_macros::Datatype;
pub use view::*;

/// What the macros' expansions call. None of it is covered by the compatibility promise.
#[doc(hidden)]
pub mod __private {
    pub use crate::arch::use_portable_kernels;
    pub use crate::notation::support::*;
    pub use crate::pack::datatype::support::*;
}
