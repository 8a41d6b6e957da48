//! What the integration tests share.

pub mod allocations;
pub mod corpus;
pub mod grid;
pub mod tree;

#[cfg(doctest)]
mod manual;
