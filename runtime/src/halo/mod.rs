//! Ghost cells round a block of a grid, filled from the blocks next to it.
//!
//! A [`Halo`] is planned once, for one process or across MPI ranks, and then used at every step.

mod block;
mod fields;
mod plan;
mod store;
mod wrap;

pub use block::Stencil;
pub use fields::{Fields, Windows};
pub use plan::Halo;
pub use store::{Fill, Sum};
#[cfg(feature = "mpi")]
pub(crate) use {
    block::Block, block::Cells, fields::Field, fields::Summary, plan::EachField, plan::Neighbours,
    plan::Step,
};
