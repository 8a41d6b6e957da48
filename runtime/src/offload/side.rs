//! The untyped face of data on a device.

use super::driver::{Backend, Driver, Memory};
use crate::describe::layout::TypeSignature;
use crate::pack::mismatch::{self, Scalars};
use crate::plan::{Dataloop, Leaf};
use crate::{Error, Layout, Plan};

/// How errors name the two sides of a move.
pub(super) const SOURCE: &str = "source";
pub(super) const DESTINATION: &str = "destination";

/// Data in a device buffer: a [`DeviceSection`](super::DeviceSection) of a
/// [`Datatype`](trait@crate::Datatype), or a [`DevicePlanned`](super::DevicePlanned). It can be the
/// source or the destination of an [`Offload`](super::Offload). This trait is sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not data on a device",
    note = "give a buffer a shape with `DeviceSection::new`, or a layout with `Plan::over_device`; \
            the elements of a section must be a `Datatype`",
    note = "the source comes first: `upload(&host, &mut device)`, `download(&device, &mut host)`"
)]
pub trait OnDevice<B: Backend>: Located<B> {
    /// The number of bytes that it packs to.
    ///
    #[doc = example!(buffer: Buffer, "use stridewise::offload::OnDevice;

let grid = DeviceSection::new(&buffer, [2, 3])?;
assert_eq!(section![grid[..][0]].packed_size(), 2 * 4);")]
    fn packed_size(&self) -> usize;
}

/// What seals [`OnDevice`].
pub trait Located<B: Driver> {
    /// Calls `visit` with the bytes, which stay where they are while `self` is borrowed.
    #[doc(hidden)]
    fn with_side<R>(&self, visit: impl FnOnce(Side<'_, B::Handle>) -> R) -> R;

    /// Checks that it holds no byte twice.
    #[doc(hidden)]
    fn check_disjoint(&self) -> Result<(), Error>;
}

/// Back-to-back copies of `element` in a buffer that is alive for `'a`.
#[derive(Clone, Copy)]
pub struct Side<'a, H> {
    pub(super) memory: Memory<H>,
    /// Counted from the start of the buffer. Invariant: every byte lies inside it.
    pub(super) dataloop: Dataloop<'a>,
    pub(super) element: &'a Layout<'a>,
    /// What owns the dataloop's leaf, unless that is static.
    pub(super) plan: Option<&'a Plan>,
}

impl<H> Side<'_, H> {
    /// Bytes `at..at + len` of a buffer, which the caller keeps alive.
    pub(super) fn bytes(memory: Memory<H>, at: usize, len: usize) -> Result<Self, Error> {
        let (start, end) = (at as i128, at as i128 + len as i128);
        if end > memory.size as i128 {
            return Err(Error::OutsideBuffer { start, end, len: memory.size });
        }
        let dataloop = Dataloop { offset: at as isize, axes: &[], leaf: Leaf::Run(len) };
        Ok(Self { memory, dataloop, element: &Layout::U8, plan: None })
    }

    /// Whether it already lies as its packed bytes do.
    pub(super) fn is_run(&self) -> bool {
        matches!((self.dataloop.leaf, self.dataloop.axes), (Leaf::Run(_), []))
    }
}

impl<H> Scalars for Side<'_, H> {
    fn totals(&self) -> (usize, TypeSignature) {
        let count = self.dataloop.size().checked_div(self.element.size()).unwrap_or(0);
        (self.dataloop.size(), self.element.type_signature().repeat(count))
    }

    fn starting_at(&self, position: usize) -> Option<mismatch::Named> {
        (position < self.dataloop.size()).then(|| mismatch::scalar(self.element, position))
    }
}
