//! Other crates' containers and numbers, each behind its feature.

mod arrays;
mod complex;
mod dynamic;
mod halves;
mod images;
mod matrices;
