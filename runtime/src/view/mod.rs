//! Borrowed sections and their iterators.

mod axes;
mod cast;
mod convert;
mod copy;
mod dynamic;
mod flat;
pub(crate) mod gather;
mod index;
mod indexed;
pub(crate) mod integer;
mod iter;
pub(crate) mod lists;
#[cfg(feature = "rayon")]
mod parallel;
pub(crate) mod repeat;
#[cfg(feature = "alloc")]
mod runs;
mod section;
mod section_mut;
mod shifted;
mod values;

pub use axes::AxisIter;
pub use dynamic::{DynSection, DynSectionMut};
pub use gather::{Gather, GatherIter, Scatter};
pub use indexed::Indexed;
pub use iter::{Iter, IterMut};
#[cfg(feature = "alloc")]
pub use lists::Computed;
#[cfg(feature = "rayon")]
pub use parallel::ParAxisIter;
pub use section::Section;
pub use section_mut::SectionMut;
pub use shifted::Shifted;
