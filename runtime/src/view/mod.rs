//! Borrowed sections and their iterators.

mod convert;
mod copy;
mod flat;
pub(crate) mod gather;
mod index;
pub(crate) mod integer;
mod iter;
pub(crate) mod lists;
pub(crate) mod repeat;
#[cfg(feature = "alloc")]
mod runs;
mod section;
mod section_mut;
mod shifted;
mod values;

pub use gather::{Gather, GatherIter, Scatter};
pub use iter::{Iter, IterMut};
#[cfg(feature = "alloc")]
pub use lists::Computed;
pub use section::Section;
pub use section_mut::SectionMut;
pub use shifted::Shifted;
