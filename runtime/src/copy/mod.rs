//! The kernels that move bytes, and the choice among them.
//!
//! Every copy is a nest of axes over a leaf, with a destination and a source. `schedule` orders
//! the axes, `choose` picks a kernel for the innermost from the leaf and the strides, and `tiling` or
//! `blocked` takes it over the rest in an order that suits the caches.
//!
//! Nothing here writes a byte outside the destination's runs. Only the `asm!` loads of
//! [`Vector`](crate::arch::Vector) read gaps, and only between the first and last byte of one row.

mod blocked;
mod choose;
mod cursor;
mod encoded;
mod expand;
mod indexed;
mod inline;
mod interleave;
mod kernel;
mod moves;
mod pattern;
mod plane;
mod schedule;
mod seams;
#[cfg(feature = "alloc")]
mod short_table;
mod shuffle;
mod strided;
mod swap;
#[cfg(feature = "alloc")]
mod swap_table;
#[cfg(feature = "alloc")]
mod table;
#[cfg(test)]
mod tests;
mod tiling;
mod transpose;
mod walk;
mod widened;

pub(crate) use cursor::Cursor;
pub(crate) use indexed::follow;
pub(crate) use inline::{copy, is_small};
pub(crate) use moves::copy_constant;
pub use plane::Direction;
pub(crate) use swap::{has_long_runs, swap, swap_range};
#[cfg(feature = "alloc")]
pub(crate) use swap_table::swap_units;
pub(crate) use walk::{copy_arrays, copy_between, move_all, move_range};
#[cfg(feature = "alloc")]
pub(crate) use walk::{kernel_name, move_repeated};
