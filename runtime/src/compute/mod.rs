//! Runs the body of a statement over a nest: assignments, reductions and iterators.
//!
//! Only the loops over one tile, in [`kernel`] and [`adder`], are compiled for each statement. The rest
//! sees a statement as a [`formula::Formula`], with its types erased, and is compiled once.

mod adder;
pub(crate) mod assign;
mod delay;
pub(crate) mod formula;
pub(crate) mod kernel;
pub(crate) mod operands;
pub(crate) mod operations;
mod pass;
mod reduce;
pub(crate) mod reducer;
pub(crate) mod rows;
pub(crate) mod schedule;
mod threads;
mod tiling;
mod window;

pub use operations::{Ordered, Summand};
