//! Sending and receiving on MPI ranks, through the [`mpi`] crate (rsmpi).
//!
//! There are two routes. By default our kernels pack and MPI carries the bytes: import this
//! module's traits, and rsmpi's processes and communicators gain `_packed` methods that take any
//! [`Pack`](crate::Pack) or [`Unpack`](crate::Unpack). Or [`export`] a section, or make an
//! [`MpiType`] of a layout, and hand it to rsmpi's own calls, so that MPI does the packing.
//! Those calls check no lengths, so making a buffer for them is `unsafe`.
//!
//! Calls give [`Error::Foreign`](crate::Error::Foreign) while MPI is not running, and on any thread
//! but the one that initialized it, unless it got [`Threading::Multiple`](mpi::Threading::Multiple).
//!
//! ```
//! use mpi::traits::Communicator;
//! use stridewise::mpi::send_receive_packed;
//! use stridewise::section;
//!
//! let universe = mpi::initialize().unwrap();
//! let world = universe.world();
//! let east = world.process_at_rank((world.rank() + 1) % world.size());
//! let west = world.process_at_rank((world.rank() + world.size() - 1) % world.size());
//!
//! let mut grid = [[0, 1, 2, 0], [0, 3, 4, 0]];
//! let (edge, mut ghost) = section![grid[..][^2], mut grid[..][0]];
//! send_receive_packed(&edge, &east, &mut ghost, &west)?;
//! assert_eq!(grid, [[2, 1, 2, 0], [4, 3, 4, 0]]);
//! # Ok::<(), stridewise::Error>(())
//! ```

mod agreement;
mod arithmetic;
mod batch;
mod collective;
mod contents;
mod datatype;
pub(crate) mod error;
mod exported;
mod failure;
mod halo;
mod kept;
mod library;
mod listening;
mod matched;
mod point_to_point;
mod private;
mod reduction;
mod request;
mod route;
mod shares;
mod spelling;
mod stage;
mod uneven;
mod wide;
mod wire;

pub use arithmetic::Reduction;
pub use collective::{PackedCollectives, PackedRoot};
pub use datatype::MpiType;
pub use exported::{Exported, ExportedMut, export, export_mut};
pub use point_to_point::{
    PackedDestination, PackedSource, send_receive_packed, send_receive_packed_with_tags,
};
pub use request::PackedRequest;
