//! Moves sections to, from and within an accelerator, in a few driver calls however many runs
//! they have.
//!
//! You keep your own context, queue and buffers. A [`DeviceSection`] gives a buffer a shape, which
//! makes it a base for [`section!`](crate::section), and [`Plan::over_device`] lays a plan over
//! one. An [`Offload`] moves them through your queue.
//!
//! ```
//! use opencl3::{command_queue::CommandQueue, context::Context, memory};
//! use stridewise::offload::{DeviceSection, Offload, opencl};
//! use stridewise::section;
//!
//! let context = Context::from_device(&opencl::probe()?)?;
//! let queue = CommandQueue::create_default(&context, 0)?;
//! // SAFETY: no host pointer is passed.
//! let buffer = unsafe {
//!     memory::Buffer::<f32>::create(&context, memory::CL_MEM_READ_WRITE, 6, std::ptr::null_mut())?
//! };
//!
//! let mut offload = Offload::opencl(&queue)?;
//! let mut grid = DeviceSection::new(&buffer, [2, 3])?;
//! offload.upload(&[0f32, 1., 2., 3., 4., 5.], &mut grid)?;
//!
//! let mut east = [0f32; 2];
//! offload.download(&section![grid[..][^1]], &mut east)?;
//! assert_eq!(east, [2., 5.]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`Plan::over_device`]: crate::Plan::over_device

// Only `opencl` knows a driver. The rest reaches it through `driver::Driver`.
mod driver;
mod engine;
pub(crate) mod error;
mod map;
pub mod opencl;
mod planned;
mod rectangle;
mod root;
mod routes;
mod section;
mod side;

pub use driver::{Backend, DeviceBuffer};
pub use engine::Offload;
pub use planned::DevicePlanned;
pub use routes::Route;
pub use section::DeviceSection;
pub use side::OnDevice;
