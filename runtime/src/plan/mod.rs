//! The one normal form, a nest of loops over runs, that sections, datatypes and layouts reduce to.

#[cfg(feature = "alloc")]
mod commit;
mod dataloop;
mod display;
mod element;
#[cfg(feature = "alloc")]
mod fold;
#[cfg(feature = "alloc")]
mod node;
#[cfg(feature = "alloc")]
mod overlap;
mod record;
mod segment;
#[cfg(feature = "alloc")]
mod swap_table;
#[cfg(feature = "alloc")]
mod table;

#[cfg(feature = "mpi")]
pub(crate) use dataloop::widen;
pub(crate) use dataloop::{Axes, Dataloop, Leaf};
pub(crate) use element::Element;
pub(crate) use record::{Piece, Record, RecordLoop};
pub(crate) use segment::Segment;
#[cfg(feature = "alloc")]
pub(crate) use {
    commit::commit, dataloop::Builder, display::write_dataloop, fold::sequence_of_runs, node::Node,
    overlap::repeated_byte, swap_table::SwapTable, table::Move, table::MoveTable, table::Table,
};
