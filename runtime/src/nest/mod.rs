//! The loop nest under everything that walks strided memory. It deals in offsets, and has no data.
//!
//! A nest is a list of axes, innermost first. Repeating an operand is a stride of 0, and a transpose
//! is two operands whose strides disagree on the order. All arithmetic wraps: a position may wander
//! outside its arrays, as long as nobody uses it there.

#![forbid(unsafe_code)]

mod axis;
mod positions;
mod zip;

pub(crate) use axis::{Axis, Strides, for_each, join, lengthen, order, seek};
pub(crate) use positions::Positions;
pub(crate) use zip::zip;
