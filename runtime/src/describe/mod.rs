//! Descriptions of where bytes lie: const arithmetic, with no data.

#![forbid(unsafe_code)]

mod descriptor;
pub(crate) mod dynamic;
pub(crate) mod error;
pub(crate) mod layout;
pub(crate) mod message;
pub(crate) mod overlap;
mod parse;
mod reshape;
pub(crate) mod subscript;

pub(crate) use descriptor::byte_size;
pub use descriptor::{Descriptor, Run};
pub use dynamic::DynDescriptor;
pub use error::Error;
pub use layout::*;
pub use parse::Subscripts;
