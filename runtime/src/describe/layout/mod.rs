//! MPI's datatypes: trees that list scalars in order, each at a byte displacement.

/// `?` for a `const fn`.
macro_rules! attempt {
    ($result:expr) => {
        match $result {
            Ok(value) => value,
            Err(error) => return Err(error),
        }
    };
}

mod arguments;
mod constructors;
mod display;
pub(crate) mod encoding;
mod grid;
mod scalar;
mod signature;
mod tree;
mod typemap;
pub(crate) mod values;

pub use scalar::Scalar;
pub(crate) use signature::TypeSignature;
pub use tree::{Distribution, Kind, Layout, Order};
