//! What `section!` expands to: checks and glue, with no loops of its own.
//!
//! An expansion borrows each base as a [`root::Root`]. For each part, a [`cursor::Cursor`] follows the
//! types through its subscripts and fields, and a [`part::Part`] gathers the numbers. The loop's axes
//! are agreed on in a [`part::Domain`]. A checked part becomes a view, or an operand of a loop.

pub(crate) mod concrete;
mod container;
mod cursor;
mod elements;
mod ellipsis;
pub(crate) mod extent;
mod field;
mod foresight;
mod list;
mod macros;
mod name;
mod operand;
mod part;
pub(crate) mod root;
mod scalar;
mod selection;
pub(crate) mod support;

pub use container::{AsSection, AsSectionMut};
pub use elements::Elements;
pub use selection::Selection;

/// Names `T` without holding one, and allows no change to its lifetimes.
type Invariant<T> = core::marker::PhantomData<fn(T) -> T>;
