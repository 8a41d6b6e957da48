//! Choosing and issuing the commands that move one dataloop to another.

use super::driver::{Allocation, Driver, Launch, WIDEST_UNIT};
use super::map::Maps;
use super::rectangle::{Lattice, Rectangle};
use super::side::{DESTINATION, SOURCE, Side};
use crate::Error;
use crate::copy::Direction;

/// A driver pays for each row of a rectangle, but for no more than this many that is still cheap.
const FEW_ROWS: usize = 64;
/// The host's kernels pack narrower rows than this much faster than any driver copies them.
const HOST_ROW: usize = 32;
/// A launch has no more work items than this, which any device can count.
const MOST_ITEMS: usize = 1 << 30;

/// How an [`Offload`](super::Offload) moved the data. The choice may change between releases.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Route {
    /// There were no bytes to move.
    Empty,
    /// One plain transfer, straight from the source to the destination.
    Plain,
    /// One rectangular transfer, straight from the source to the destination.
    Rectangular,
    /// By way of the packed bytes, which each side made or took by a kernel or a transfer.
    Packed,
}

impl Route {
    fn of(rectangle: &Rectangle) -> Self {
        if rectangle.rows() == 1 { Self::Plain } else { Self::Rectangular }
    }
}

/// A driver, and what we keep on its device between calls.
///
/// The methods enqueue commands and leave the waiting to their caller. Each takes sides of one
/// size, which is not 0, in admitted buffers, and a destination that holds no byte twice.
pub(super) struct Router<B: Driver> {
    pub(super) driver: B,
    maps: Maps<B>,
    scratch: Option<Allocation<B>>,
}

impl<B: Driver> Router<B> {
    pub(super) const fn new(driver: B) -> Self {
        Self { driver, maps: Maps::new(), scratch: None }
    }

    /// Moves between `device` and the host in one transfer, if that is the best way.
    ///
    /// # Safety
    /// The bytes that `lattice` places from `host` may be read, and for [`Direction::Pack`] be
    /// overwritten with anything.
    pub(super) unsafe fn cross_directly(
        &self,
        direction: Direction,
        device: &Side<'_, B::Handle>,
        host: *mut u8,
        lattice: &Lattice,
    ) -> Result<Option<Route>, Error> {
        let narrow = if device.is_run() { HOST_ROW } else { 0 };
        let rectangle = Lattice::of(device.dataloop)
            .and_then(|own| Rectangle::between([&own, lattice]))
            .filter(|_| device.memory.by_host.allows(direction))
            .filter(|found| self.is_worthwhile(found, narrow));
        let Some(rectangle) = rectangle else { return Ok(None) };
        // SAFETY: the rectangle has just the bytes of a side, which lie inside its buffer, and those
        // of the caller's lattice.
        unsafe { self.driver.cross(direction, device.memory.handle, host, &rectangle) }?;
        Ok(Some(Route::of(&rectangle)))
    }

    /// Moves between `device` and its packed bytes on the host.
    ///
    /// # Safety
    /// `packed` has that many bytes, to use as for [`cross_directly`](Self::cross_directly).
    pub(super) unsafe fn cross_packed(
        &mut self,
        direction: Direction,
        device: &Side<'_, B::Handle>,
        packed: *mut u8,
    ) -> Result<(), Error> {
        let size = device.dataloop.size();
        // SAFETY: the caller's.
        if unsafe { self.cross_directly(direction, device, packed, &Lattice::run(0, size)) }?
            .is_some()
        {
            return Ok(());
        }
        let (scratch, whole) = (self.scratch(size)?, Rectangle::plain(size));
        if direction == Direction::Pack {
            self.stage(direction, device, &scratch)?;
        }
        // SAFETY: the scratch buffer is our own and has `size` bytes, as the caller's `packed` has.
        unsafe { self.driver.cross(direction, scratch.memory.handle, packed, &whole) }?;
        if direction == Direction::Unpack {
            self.stage(direction, device, &scratch)?;
        }
        Ok(())
    }

    /// Copies within the device, as if the source were read first.
    pub(super) fn copy(
        &mut self,
        source: &Side<'_, B::Handle>,
        destination: &Side<'_, B::Handle>,
    ) -> Result<Route, Error> {
        if source.memory.storage != destination.memory.storage
            && let Some(route) = self.copy_directly(source, destination)?
        {
            return Ok(route);
        }
        let scratch = self.scratch(source.dataloop.size())?;
        self.stage(Direction::Pack, source, &scratch)?;
        self.stage(Direction::Unpack, destination, &scratch)?;
        Ok(Route::Packed)
    }

    /// Packs `data` to the scratch buffer, or unpacks it from there.
    fn stage(
        &mut self,
        direction: Direction,
        data: &Side<'_, B::Handle>,
        scratch: &Side<'_, B::Handle>,
    ) -> Result<Route, Error> {
        let (destination, source) = direction.order(data, scratch);
        self.copy_directly(source, destination)?.ok_or(match direction {
            Direction::Pack => Error::BadBuffer {
                side: SOURCE,
                reason: "is CL_MEM_WRITE_ONLY, but data of this shape is read by a kernel; \
                         create it with CL_MEM_READ_WRITE",
            },
            Direction::Unpack => Error::BadBuffer {
                side: DESTINATION,
                reason: "is CL_MEM_READ_ONLY, but data of this shape is written by a kernel; \
                         create it with CL_MEM_READ_WRITE",
            },
        })
    }

    /// Copies in one command, if one will do. The sides share no storage.
    fn copy_directly(
        &mut self,
        source: &Side<'_, B::Handle>,
        destination: &Side<'_, B::Handle>,
    ) -> Result<Option<Route>, Error> {
        let kernel = match (source.is_run(), destination.is_run()) {
            _ if !(source.memory.by_kernel.reads && destination.memory.by_kernel.writes) => None,
            (_, true) => Some((Direction::Pack, source, destination)),
            (true, _) => Some((Direction::Unpack, destination, source)),
            _ => None,
        };
        // With a run on one side and no kernel allowed, a narrow rectangle is the only way left.
        let is_last_resort = kernel.is_none() && (source.is_run() || destination.is_run());
        // The rows of a window are copied through its parent, which would also claim the windows
        // that other devices may be using.
        let has_window = source.memory.is_window || destination.memory.is_window;
        let is_best =
            |found: &Rectangle| self.is_worthwhile(found, 0) && (found.rows() == 1 || !has_window);
        let rectangle = (Lattice::of(source.dataloop).zip(Lattice::of(destination.dataloop)))
            .and_then(|(from, to)| Rectangle::between([&from, &to]))
            .filter(|found| is_last_resort || is_best(found));
        if let Some(rectangle) = rectangle {
            let buffers = [source.memory.handle, destination.memory.handle];
            // SAFETY: the rectangle has just the bytes of the sides, which lie inside their buffers.
            unsafe { self.driver.copy(buffers, &rectangle) }?;
            return Ok(Some(Route::of(&rectangle)));
        }
        let Some((direction, data, run)) = kernel else { return Ok(None) };
        self.launch(direction, data, run).map(|()| Some(Route::Packed))
    }

    /// Whether `rectangle` costs less than kernels, which on the host can take rows below `narrow`.
    fn is_worthwhile(&self, rectangle: &Rectangle, narrow: usize) -> bool {
        rectangle.region[0] >= self.driver.tuning().wide_row.max(narrow)
            || rectangle.rows() <= FEW_ROWS
    }

    /// Packs `data` to `run`, or unpacks it from there, with the kernel.
    fn launch(
        &mut self,
        direction: Direction,
        data: &Side<'_, B::Handle>,
        run: &Side<'_, B::Handle>,
    ) -> Result<(), Error> {
        let (map, size) =
            (self.maps.get(&self.driver, data.dataloop, data.plan)?, data.dataloop.size());
        let misalignment = [data, run].iter().fold(map.misalignment | WIDEST_UNIT, |bits, side| {
            bits | side.memory.misalignment | side.dataloop.offset as usize
        });
        let least_share = size.div_ceil(MOST_ITEMS).next_multiple_of(WIDEST_UNIT);
        let share = self.driver.tuning().share.max(least_share);
        let launch = Launch {
            unit: 1 << misalignment.trailing_zeros(),
            items: size.div_ceil(share),
            buffers: [data.memory.handle, run.memory.handle, map.words.memory.handle],
            words: [
                data.dataloop.offset as u64,
                run.dataloop.offset as u64,
                size as u64,
                share as u64,
                u64::from(direction == Direction::Pack),
            ],
        };
        // SAFETY: following the map of `data`, the kernel touches just the bytes of the two sides,
        // which lie inside their buffers, and `unit` divides all their addresses and lengths.
        unsafe { self.driver.launch(&launch) }
    }

    /// Room on the device for `size` packed bytes, which lasts until this is next called.
    fn scratch(&mut self, size: usize) -> Result<Side<'static, B::Handle>, Error> {
        let kept = self.scratch.take().filter(|scratch| scratch.memory.size >= size);
        let scratch = kept.map_or_else(|| Allocation::new(&self.driver, size), Ok)?;
        Side::bytes(self.scratch.insert(scratch).memory, 0, size)
    }
}
