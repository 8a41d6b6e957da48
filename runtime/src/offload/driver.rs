//! What a back end provides: a few commands, and the facts about a buffer.

use core::fmt::Debug;

use super::rectangle::Rectangle;
use crate::Error;
use crate::copy::Direction;

/// The device kernel. A back end defines the macros that its first lines name, and builds it.
pub(super) const KERNEL_SOURCE: &str = include_str!("kernel.cl");
pub(super) const KERNEL_NAME: &str = "stridewise_move";
/// The most bytes that the kernel moves in one load and store.
pub(super) const WIDEST_UNIT: usize = 16;

/// A kind of device, such as [`OpenCl`](super::opencl::OpenCl). This trait is sealed.
pub trait Backend: Driver {}

/// A driver's buffer of `T`s: for OpenCL, an [`opencl3::memory::Buffer<T>`]. This trait is sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a buffer on a device",
    note = "for OpenCL, pass a reference to an `opencl3::memory::Buffer`"
)]
pub trait DeviceBuffer<T, B: Backend>: Inspect<B> {}

/// What seals [`DeviceBuffer`].
pub trait Inspect<B: Driver> {
    /// Asks the driver about the buffer. The handle is good while `self` is borrowed.
    #[doc(hidden)]
    fn memory(&self) -> Result<Memory<B::Handle>, Error>;
}

/// Whether something may read a buffer, and whether it may write it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Access {
    pub(super) reads: bool,
    pub(super) writes: bool,
}

impl Access {
    /// Whether the buffer can be packed from, or unpacked into.
    pub(super) fn allows(self, direction: Direction) -> bool {
        match direction {
            Direction::Pack => self.reads,
            Direction::Unpack => self.writes,
        }
    }
}

/// A buffer, as its driver reports it.
#[derive(Clone, Copy, Debug)]
pub struct Memory<H> {
    pub(super) handle: H,
    /// At most `isize::MAX`, so that the offset of each byte is one that a dataloop can hold.
    pub(super) size: usize,
    /// Whether it is a window on a larger buffer.
    pub(super) is_window: bool,
    /// Equal for any two buffers that may share bytes.
    pub(super) storage: usize,
    /// Has every low bit that the address of the buffer may have.
    pub(super) misalignment: usize,
    pub(super) by_host: Access,
    pub(super) by_kernel: Access,
}

/// The numbers that differ between kinds of device.
#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    /// A rectangle whose rows have this many bytes costs less than the kernel.
    pub(super) wide_row: usize,
    /// The packed bytes that one work item moves: a multiple of [`WIDEST_UNIT`].
    pub(super) share: usize,
    /// The work items in a group, if the device allows so many.
    pub(super) group: usize,
}

/// One run of the kernel.
pub struct Launch<H> {
    /// A power of two up to [`WIDEST_UNIT`] that divides every address and length.
    pub(super) unit: usize,
    /// The least number of work items. Any more do nothing.
    pub(super) items: usize,
    /// The kernel's arguments, in order.
    pub(super) buffers: [H; 3],
    pub(super) words: [u64; 5],
}

/// What seals [`Backend`]. Each command starts after all that the user's queue already holds.
#[doc(hidden)]
pub trait Driver: Sized {
    /// Names a buffer, without keeping it alive.
    type Handle: Copy + Debug + Send + Sync;
    /// A buffer of our own.
    type Owned: Inspect<Self>;

    fn tuning(&self) -> Tuning;

    /// Refuses a buffer that must not be touched, with the reason for an [`Error::BadBuffer`].
    fn admit(&self, buffer: Self::Handle) -> Result<(), &'static str>;

    /// A new buffer of `size` bytes, which is not 0, that anything may read and write.
    fn allocate(&self, size: usize) -> Result<Self::Owned, Error>;

    /// Copies between a buffer and the host: to the host for [`Direction::Pack`]. The device has
    /// done with the host's memory when this returns, whether or not it succeeds. It succeeds only
    /// if the copy was really made, and so was every command since the last `finish`.
    ///
    /// # Safety
    /// The buffer is alive and admitted, and holds the first side of `rectangle`. The rows of the
    /// second, counted from `host`, may be read, and for `Pack` be overwritten with any bytes.
    unsafe fn cross(
        &self,
        direction: Direction,
        buffer: Self::Handle,
        host: *mut u8,
        rectangle: &Rectangle,
    ) -> Result<(), Error>;

    /// Enqueues a copy from the first buffer to the second.
    ///
    /// # Safety
    /// They are alive and admitted, share no storage, and each holds its side of `rectangle`.
    unsafe fn copy(&self, buffers: [Self::Handle; 2], rectangle: &Rectangle) -> Result<(), Error>;

    /// Enqueues the kernel, building it if this is its first use.
    ///
    /// # Safety
    /// The buffers are alive and admitted, and with these arguments the kernel stays inside them.
    unsafe fn launch(&mut self, launch: &Launch<Self::Handle>) -> Result<(), Error>;

    /// Waits for every command so far, and fails if one of ours did not complete.
    fn finish(&self) -> Result<(), Error>;
}

/// A buffer of our own, with its facts.
pub(super) struct Allocation<B: Driver> {
    pub(super) memory: Memory<B::Handle>,
    _owner: B::Owned,
}

impl<B: Driver> Allocation<B> {
    pub(super) fn new(driver: &B, size: usize) -> Result<Self, Error> {
        let owner = driver.allocate(size)?;
        Ok(Self { memory: owner.memory()?, _owner: owner })
    }
}
