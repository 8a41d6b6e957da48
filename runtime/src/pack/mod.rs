//! Turning data into bytes and back.

mod big_endian;
mod chain;
pub mod combine;
mod coverage;
mod data;
pub(crate) mod datatype;
mod dynamic;
mod elements;
#[cfg(feature = "alloc")]
mod fit;
mod gather;
mod held;
#[cfg(feature = "std")]
mod io;
pub(crate) mod message;
pub(crate) mod mismatch;
mod new_value;
#[cfg(feature = "alloc")]
mod owned;
mod packer;
#[cfg(feature = "rayon")]
mod parallel;
#[cfg(feature = "alloc")]
mod plan;
#[cfg(feature = "alloc")]
mod planned;
mod scalars;
mod shifted;
mod stream;
mod superseded;
mod traits;
mod transfer;
mod tuples;
mod unpack_with;
mod unpacker;

pub use chain::{Chain, ChainMut, chain, chain_mut};
pub use datatype::Datatype;
pub use new_value::{unpack_new, unpack_new_big_endian};
pub use packer::Packer;
#[cfg(feature = "mpi")]
pub(crate) use traits::check;
pub use traits::{Pack, Unpack};
pub(crate) use transfer::copy_fields;
pub use transfer::transfer;
pub use unpack_with::UnpackWith;
pub use unpacker::Unpacker;
#[cfg(feature = "alloc")]
pub use {elements::unpack_extend, plan::Plan, planned::Planned, planned::PlannedMut};
