//! Deferred printf: work items record raw arguments, and the host formats them afterwards.
//!
//! [`formats!`] parses C formats at compile time, and a [`Log`] has room for their records. Host
//! threads record with [`printf!`], and OpenCL kernels through [`Log::declarations`]. The text
//! comes out ordered by work item, however the items were scheduled.
//!
//! ```
//! use stridewise::printf::{Log, formats, printf};
//!
//! formats! {
//!     const ROOT = "sqrt(%d) = %.3f\n";
//! }
//!
//! let mut log = Log::new(&[ROOT], [4], 1)?;
//! std::thread::scope(|scope| {
//!     for items in log.items().chunks(2) {
//!         scope.spawn(|| {
//!             for mut item in items {
//!                 let [n] = item.id();
//!                 printf!(item, ROOT, n, (n as f64).sqrt());
//!             }
//!         });
//!     }
//! });
//!
//! let mut text = Vec::new();
//! log.write_to(&mut text)?;
//! assert_eq!(text, b"sqrt(0) = 0.000\nsqrt(1) = 1.000\nsqrt(2) = 1.414\nsqrt(3) = 1.732\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod argument;
mod buffer;
mod catalog;
mod decimal;
mod digits;
mod directive;
pub(crate) mod error;
mod format;
mod item;
mod log;
mod macros;
mod source;
mod text;

/// What the macros' expansions call. None of it is covered by the compatibility promise.
#[doc(hidden)]
#[path = "support.rs"]
pub mod __private;

pub use argument::Argument;
pub use format::Format;
pub use item::{Item, Items};
pub use log::{Dropped, Log};

#[doc(inline)]
pub use crate::{__printf as printf, __printf_formats as formats};
