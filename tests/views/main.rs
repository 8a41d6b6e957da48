//! `Descriptor`, `Section`, `SectionMut` and `Shifted`, without the macros.

mod casts;
mod copies;
mod descriptor;
mod dynamic;
mod empty;
mod errors;
mod iterators;
mod model;
mod pieces;
mod reshaping;
mod strides;
mod text;
mod traits;
