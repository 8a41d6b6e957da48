//! The five operations: their checks, and the host's share of the work.

use alloc::vec::Vec;
use core::fmt;

use super::driver::{Backend, DeviceBuffer};
use super::rectangle::Lattice;
use super::routes::{Route, Router};
use super::side::{DESTINATION, OnDevice, SOURCE, Side};
use crate::copy::Direction;
use crate::pack::message::{Message, MessageMut};
use crate::pack::mismatch::same_scalars;
use crate::{Error, Pack, Unpack};

/// Moves data to, from and within a device, through a queue of yours.
///
/// Each call starts after everything that the queue already holds, even if the queue is out of
/// order, and returns when the device has finished. So no host memory is in use after a call,
/// whether it succeeded or not. Gaps and skipped fields are never written, on either side.
///
/// It keeps the kernels that it builds, the descriptions that it sends them, and staging room for
/// its largest message on the host and on the device. Make one for a queue, and keep it.
///
/// # Errors
/// Every call may give [`Error::Foreign`] if the driver fails or abandons a command, after which the
/// destination may be partly written.
///
/// After any other error nothing has been written. Those include
/// [`Error::SelfOverlap`] for a destination that holds a byte twice, and [`Error::BadBuffer`] for
/// a buffer of another context, or whose flags forbid the move. Where two sides differ only in
/// length, [`Error::ScalarCount`] takes the place of [`Error::ScalarMismatch`].
pub struct Offload<B: Backend> {
    pub(super) router: Router<B>,
    stage: Vec<u8>,
}

impl<B: Backend> Offload<B> {
    pub(super) const fn with_driver(driver: B) -> Self {
        Self { router: Router::new(driver), stage: Vec::new() }
    }

    /// Copies from the host to the device, whatever the two shapes.
    ///
    #[doc = example!(grid: DeviceSection, "offload.upload(&[7, 8], &mut section![mut grid[..][0]])?;

let mut all = [0; 6];
offload.download(&grid, &mut all)?;
assert_eq!(all, [7, 1, 2, 8, 4, 5]);")]
    ///
    /// # Errors
    /// [`Error::ScalarMismatch`] unless both hold the same sequence of scalars.
    pub fn upload<S: Pack + ?Sized>(
        &mut self,
        source: &S,
        destination: &mut impl OnDevice<B>,
    ) -> Result<Route, Error> {
        destination.with_side(|device| {
            let message = Message::of(source);
            same_scalars(&message, &device)?;
            destination.check_disjoint()?;
            self.run(&[(DESTINATION, &device)], |this| {
                // SAFETY: `same_scalars` compared the sizes, and the message is only read.
                let moved = unsafe { this.cross_in_place(Direction::Unpack, &device, &message) }?;
                if let Some(route) = moved {
                    return Ok(route);
                }
                let stage = room(&mut this.stage, message.size)?;
                source.pack(stage)?;
                // SAFETY: `same_scalars` found the device's size to be that of the stage.
                unsafe {
                    this.router.cross_packed(Direction::Unpack, &device, stage.as_mut_ptr())
                }?;
                Ok(Route::Packed)
            })
        })
    }

    /// Copies from the device to the host, whatever the two shapes.
    ///
    #[doc = example!(grid: DeviceSection, "let mut east = [0; 2];
offload.download(&section![grid[..][^1]], &mut east)?;
assert_eq!(east, [2, 5]);")]
    ///
    /// # Errors
    /// [`Error::ScalarMismatch`] unless both hold the same sequence of scalars, and
    /// [`Error::InvalidValue`] if the device holds a bad `bool`, `char`, `NonZero` or enum. All
    /// the values are checked before any is stored.
    pub fn download<D: Unpack + ?Sized>(
        &mut self,
        source: &impl OnDevice<B>,
        destination: &mut D,
    ) -> Result<Route, Error> {
        source.with_side(|device| {
            let message = Message::of(destination);
            let (size, is_checked) = (message.size, message.is_checked());
            same_scalars(&device, &message)?;
            self.run(&[(SOURCE, &device)], |this| {
                if !is_checked {
                    let message = MessageMut::of(destination);
                    // SAFETY: `same_scalars` compared the sizes, and the message may be written and
                    // accepts any bytes.
                    let moved = unsafe { this.cross_in_place(Direction::Pack, &device, &message) };
                    if let Some(route) = moved? {
                        return Ok(route);
                    }
                }
                let stage = room(&mut this.stage, size)?;
                // SAFETY: `same_scalars` found the device's size to be that of the stage.
                unsafe { this.router.cross_packed(Direction::Pack, &device, stage.as_mut_ptr()) }?;
                destination.unpack(stage).map(|()| Route::Packed)
            })
        })
    }

    /// Copies within the device, whatever the two shapes. They may lie in one buffer and overlap:
    /// the result is as if the source were read first.
    ///
    #[doc = example!(grid: DeviceSection, "offload.copy(&section![grid[..][^1]], &mut section![mut grid[..][0]])?;

let mut all = [0; 6];
offload.download(&grid, &mut all)?;
assert_eq!(all, [2, 1, 2, 5, 4, 5]);")]
    ///
    /// # Errors
    /// [`Error::ScalarMismatch`] unless both hold the same sequence of scalars.
    pub fn copy(
        &mut self,
        source: &impl OnDevice<B>,
        destination: &mut impl OnDevice<B>,
    ) -> Result<Route, Error> {
        source.with_side(|from| {
            destination.with_side(|to| {
                same_scalars(&from, &to)?;
                destination.check_disjoint()?;
                self.run_copy(&from, &to)
            })
        })
    }

    /// Writes the bytes that [`Pack::pack`] would give to a device buffer, from its byte `at` on.
    /// There are [`packed_size`](OnDevice::packed_size) of them.
    ///
    #[doc = example!(grid: DeviceSection, "// The last column goes to the start of the same buffer.
offload.pack(&section![grid[..][^1]], &buffer, 0)?;

let mut all = [0; 6];
offload.download(&grid, &mut all)?;
assert_eq!(all, [2, 5, 2, 3, 4, 5]);")]
    ///
    /// # Errors
    /// [`Error::OutsideBuffer`] if they do not fit.
    pub fn pack<T>(
        &mut self,
        source: &impl OnDevice<B>,
        packed: &impl DeviceBuffer<T, B>,
        at: usize,
    ) -> Result<Route, Error> {
        let to = Side::bytes(packed.memory()?, at, source.packed_size())?;
        source.with_side(|from| self.run_copy(&from, &to))
    }

    /// Stores packed bytes that lie in a device buffer from its byte `at` on. Values are not
    /// checked until they are downloaded.
    ///
    #[doc = example!(grid: DeviceSection, "// The start of the same buffer goes to the last column.
offload.unpack(&buffer, 0, &mut section![mut grid[..][^1]])?;

let mut all = [0; 6];
offload.download(&grid, &mut all)?;
assert_eq!(all, [0, 1, 0, 3, 4, 1]);")]
    ///
    /// # Errors
    /// [`Error::OutsideBuffer`] if the buffer ends before the destination is full.
    pub fn unpack<T>(
        &mut self,
        packed: &impl DeviceBuffer<T, B>,
        at: usize,
        destination: &mut impl OnDevice<B>,
    ) -> Result<Route, Error> {
        let from = Side::bytes(packed.memory()?, at, destination.packed_size())?;
        destination.check_disjoint()?;
        destination.with_side(|to| self.run_copy(&from, &to))
    }

    fn run_copy(
        &mut self,
        from: &Side<'_, B::Handle>,
        to: &Side<'_, B::Handle>,
    ) -> Result<Route, Error> {
        self.run(&[(SOURCE, from), (DESTINATION, to)], |this| this.router.copy(from, to))
    }

    /// Admits the buffers of `sides`, which have one size, does `work` if that is not 0, and waits
    /// for whatever was enqueued.
    fn run(
        &mut self,
        sides: &[(&'static str, &Side<'_, B::Handle>)],
        work: impl FnOnce(&mut Self) -> Result<Route, Error>,
    ) -> Result<Route, Error> {
        for &(side, data) in sides {
            let admitted = self.router.driver.admit(data.memory.handle);
            admitted.map_err(|reason| Error::BadBuffer { side, reason })?;
        }
        let route = if sides[0].1.dataloop.size() == 0 { Ok(Route::Empty) } else { work(self) };
        let finished = self.router.driver.finish();
        route.and_then(|route| finished.map(|()| route))
    }

    /// Moves between `device` and the host's data where it lies, unless that needs packing.
    ///
    /// # Safety
    /// `host` has the size of `device`. For [`Direction::Pack`] it is that of a [`MessageMut`], and
    /// accepts any bytes.
    unsafe fn cross_in_place(
        &mut self,
        direction: Direction,
        device: &Side<'_, B::Handle>,
        host: &Message<'_>,
    ) -> Result<Option<Route>, Error> {
        let found = host.with_runs(|start, len, loops| (start, Lattice::runs(0, len, loops)));
        let Some((base, lattice)) = found else { return Ok(None) };
        // SAFETY: the lattice has just the bytes of the caller's data.
        let direct = unsafe { self.router.cross_directly(direction, device, base, &lattice) }?;
        let (None, Some(offset)) = (direct, lattice.as_run()) else { return Ok(direct) };
        // SAFETY: as above, and they are one run from there.
        unsafe { self.router.cross_packed(direction, device, base.wrapping_offset(offset)) }?;
        Ok(Some(Route::Packed))
    }
}

/// The first `size` bytes of `stage`, which grows to have them.
fn room(stage: &mut Vec<u8>, size: usize) -> Result<&mut [u8], Error> {
    if let Some(more) = size.checked_sub(stage.len()) {
        stage.try_reserve_exact(more).map_err(|_| Error::OutOfMemory { bytes: size })?;
        stage.resize(size, 0);
    }
    Ok(&mut stage[..size])
}

impl<B: Backend> fmt::Debug for Offload<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Offload").finish_non_exhaustive()
    }
}
