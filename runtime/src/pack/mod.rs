//! Turning data into bytes and back.

mod chain;
pub(crate) mod datatype;
pub(crate) mod elements;
#[cfg(feature = "std")]
mod io;
mod listed;
mod packer;
#[cfg(feature = "rayon")]
mod parallel;
#[cfg(feature = "alloc")]
mod plan;
#[cfg(feature = "alloc")]
mod planned;
mod progress;
pub(crate) mod raw;
mod scalars;
pub(crate) mod stream;
mod traits;
pub(crate) mod transfer;
#[cfg(feature = "alloc")]
mod tree;
mod unpacker;

pub use chain::{Chain, ChainMut, chain, chain_mut};
pub use datatype::*;
#[cfg(feature = "alloc")]
pub use elements::unpack_extend;
pub use packer::Packer;
#[cfg(feature = "alloc")]
pub use plan::Plan;
#[cfg(feature = "alloc")]
pub use planned::{Planned, PlannedMut};
pub use traits::{Pack, Unpack};
pub use transfer::transfer;
pub use unpacker::Unpacker;
