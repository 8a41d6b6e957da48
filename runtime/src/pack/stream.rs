//! What packers, unpackers and transfers share: a message with its type erased, and a place in it.

use core::marker::PhantomData;
use core::ops::Range;

use super::progress::Progress;
use super::raw::{Handle, Place, Region, Source, Target};
use super::scalars::{self, Found};
use crate::describe::layout::Sequence;
use crate::describe::{Error, Scalar};
use crate::kernel::{Direction, Window};
use crate::plan::{Leaf, Loop};

/// The stack buffer through which bytes pass when they must be changed or checked on the way.
pub(super) const STAGE: usize = 8192;

/// A longer piece repays seeking, and gets the kernels meant for whole arrays.
const WINDOWED: usize = 1 << 20;

/// Some type's [`Source::raw_regions`].
type Regions = unsafe fn(Handle, &mut dyn FnMut(&Region<'_>));

/// Anything that packs, borrowed for `'a`.
#[derive(Clone, Copy)]
pub(crate) struct Message<'a> {
    handle: Handle,
    regions: Regions,
    pub(crate) size: usize,
    borrow: PhantomData<&'a ()>,
}

impl<'a> Message<'a> {
    /// A message that may only be read.
    pub(crate) fn of<S: Source + ?Sized>(source: &'a S) -> Self {
        Self::new::<S>(source.raw_handle())
    }

    /// A message that may be written too.
    pub(crate) fn of_mut<T: Target + ?Sized>(target: &'a mut T) -> Self {
        Self::new::<T>(target.raw_handle_mut())
    }

    fn new<S: Source + ?Sized>(handle: Handle) -> Self {
        // SAFETY: both callers pass the handle of an `S` that they have borrowed for `'a`.
        let size = unsafe { S::raw_size(handle) };
        Self { handle, regions: S::raw_regions, size, borrow: PhantomData }
    }

    /// This message, unless its size has saturated. It would then seem to end inside a scalar, so
    /// whatever has no buffer to compare the size with must ask.
    #[inline]
    pub(super) fn counted(self) -> Result<Self, Error> {
        if self.size < usize::MAX { Ok(self) } else { Err(self.overflow()) }
    }

    #[cold]
    fn overflow(&self) -> Error {
        let mut size = 0;
        // SAFETY: `new` paired the function with its type's handle, which is borrowed for `'a`.
        unsafe { (self.regions)(self.handle, &mut |region| size += region.size as i128) };
        Error::Overflow { what: "size", count: 1, each: size }
    }

    /// Calls `visit` with each region that has some of the packed bytes `range`, the first of its
    /// own bytes among them, and where they lie from the start of `range`.
    fn each(&self, range: Range<usize>, visit: &mut dyn FnMut(&Region<'_>, usize, Range<usize>)) {
        let mut start = 0usize;
        let mut cut = |region: &Region<'_>| {
            let end = start.saturating_add(region.size);
            let (low, high) = (start.max(range.start), end.min(range.end));
            if low < high {
                visit(region, low - start, low - range.start..high - range.start);
            }
            start = end;
        };
        // SAFETY: `new` paired the function with its type's handle, which is borrowed for `'a`.
        unsafe { (self.regions)(self.handle, &mut cut) }
    }

    /// Moves packed bytes `from..from + len`.
    ///
    /// # Safety
    /// The range is inside the message, and `packed` has `len` bytes apart from the data. To
    /// unpack, the message is from [`of_mut`](Self::of_mut), and the data is left with only valid
    /// values by the time that anyone can see it.
    pub(super) unsafe fn move_range(
        &self,
        direction: Direction,
        from: usize,
        packed: *mut u8,
        len: usize,
    ) {
        self.each(from..from + len, &mut |region, from, part| {
            // SAFETY: `each` cut the caller's range to this region.
            unsafe { region.move_range(direction, from, packed.add(part.start), part.len()) };
        });
    }

    /// The scalar that holds byte `position`, unless that is the end of the message.
    pub(super) fn scalar_at(&self, position: usize) -> Option<Found> {
        let mut found = None;
        self.each(position..position.saturating_add(1), &mut |region, from, _| {
            found = Some(scalars::scalar_at(region.element, from));
        });
        found
    }

    /// The scalar that starts at byte `position`, unless that is the end of the message.
    pub(super) fn type_at(&self, position: usize) -> Option<(Scalar, &'static str)> {
        let mut found = None;
        self.each(position..position.saturating_add(1), &mut |region, from, _| {
            found = Some(scalars::type_at(region.element, from));
        });
        found
    }

    /// The start of the scalar that holds byte `position`.
    pub(crate) fn boundary(&self, position: usize) -> usize {
        position - self.scalar_at(position).map_or(0, |scalar| scalar.skip)
    }

    /// Turns whole scalars, from byte `from` on, between native and big-endian order.
    pub(super) fn swap_order(&self, from: usize, bytes: &mut [u8]) {
        if cfg!(target_endian = "little") {
            self.each(from..from + bytes.len(), &mut |region, from, part| {
                scalars::reverse(region.element, from, &mut bytes[part]);
            });
        }
    }

    /// The first value that may not be stored among `bytes`, which start at byte `from` and split
    /// no checked scalar.
    #[inline(never)]
    pub(super) fn first_invalid(&self, from: usize, bytes: &[u8]) -> Option<Error> {
        let mut first = None;
        self.each(from..from + bytes.len(), &mut |region, skip, part| {
            let position = from + part.start;
            first = first
                .or_else(|| scalars::first_invalid(region.element, skip, &bytes[part], position));
        });
        first
    }

    /// Whether some bytes would be refused.
    pub(crate) fn is_checked(&self) -> bool {
        let mut checked = false;
        self.each(0..self.size, &mut |region, _, _| checked |= region.element.is_checked());
        checked
    }

    /// Whether some element may be held twice, so that the order of writing matters.
    #[cfg(feature = "rayon")]
    pub(super) fn may_repeat(&self) -> bool {
        let mut listed = false;
        self.each(0..self.size, &mut |region, _, _| {
            listed |= matches!(region.place, Place::Listed(_))
        });
        listed
    }

    pub(crate) fn sequence(&self) -> Sequence {
        let mut sequence = Sequence::EMPTY;
        self.each(0..self.size, &mut |Region { element, size, .. }, _, _| {
            sequence = sequence.then(element.sequence().repeat(size / element.size()));
        });
        sequence
    }

    /// Where the data is, if it already lies as its packed bytes do.
    pub(crate) fn contiguous(&self) -> Option<*mut u8> {
        self.with_runs(|start, _, loops| loops.is_empty().then_some(start)).flatten()
    }

    /// If the message is one nest of loops over a run, calls `visit` with the address of the first
    /// run, its length, and the loops.
    pub(crate) fn with_runs<R>(&self, visit: impl Fn(*mut u8, usize, &[Loop]) -> R) -> Option<R> {
        let mut outcome = None;
        self.each(0..self.size, &mut |region, _, _| {
            if let Place::Form(base, form) = region.place
                && let Leaf::Run(len) = form.leaf
                && region.size == self.size
            {
                outcome = Some(visit(base.wrapping_offset(form.offset), len, form.loops));
            }
        });
        outcome
    }
}

/// A message, and how far through it a stream is.
pub(super) struct Stream<'a> {
    pub(super) message: Message<'a>,
    /// The next byte to move.
    pub(super) position: usize,
    /// At `position`, or closed.
    pub(super) window: Window<'a>,
    progress: Progress,
    pub(super) big_endian: bool,
}

// SAFETY: the window's pointers reach only what the message's `Handle` does, which may be sent.
unsafe impl Send for Stream<'_> {}
// SAFETY: as above, and a shared stream moves nothing.
unsafe impl Sync for Stream<'_> {}

impl<'a> Stream<'a> {
    pub(super) fn new(message: Message<'a>) -> Self {
        Self {
            message,
            position: 0,
            window: Window::CLOSED,
            progress: Progress::new(),
            big_endian: false,
        }
    }

    #[inline(always)]
    pub(super) fn remaining(&self) -> usize {
        self.message.size - self.position
    }

    /// Moves the next `len` bytes if the window has them, and says whether it did.
    ///
    /// # Safety
    /// As for [`Message::move_range`] from the position, with the same `direction` on every call.
    #[inline(always)]
    pub(super) unsafe fn try_window(
        &mut self,
        direction: Direction,
        packed: *mut u8,
        len: usize,
    ) -> bool {
        let inside = len.wrapping_sub(1) < self.window.left();
        if inside {
            // SAFETY: the window is at the position and has `len` bytes left.
            unsafe { self.window.advance(direction, packed, len) };
            self.position += len;
        }
        inside
    }

    /// Moves the next `len` bytes, opening a window on the way if one can serve.
    ///
    /// # Safety
    /// As for [`try_window`](Self::try_window).
    pub(super) unsafe fn advance(&mut self, direction: Direction, packed: *mut u8, len: usize) {
        if self.window.left() == 0 && len < WINDOWED {
            self.open_window();
        }
        // SAFETY: the caller's.
        unsafe {
            if !self.try_window(direction, packed, len) {
                self.message.move_range(direction, self.position, packed, len);
                self.position += len;
                self.window.close();
            }
        }
    }

    fn open_window(&mut self) {
        self.message.each(
            self.position..self.position.saturating_add(1),
            &mut |region, from, _| {
                if let Place::Form(base, form) = region.place {
                    // SAFETY: `Source` promises that a region's leaves last as long as its handle.
                    let leaf = unsafe { core::mem::transmute::<Leaf<'_>, Leaf<'a>>(form.leaf) };
                    self.window.open(&form, leaf, base, from);
                }
            },
        );
    }

    /// `position`, if the stream can go there.
    pub(super) fn reachable(&self, position: i128) -> Result<usize, Error> {
        let size = self.message.size;
        let inside = usize::try_from(position).ok().filter(|&position| position <= size);
        inside.ok_or(Error::SeekOutOfBounds { position, size })
    }

    /// Goes to a [`reachable`](Self::reachable) position, leaving out the last `unfinished` bytes
    /// from what has been moved.
    pub(super) fn jump(&mut self, position: usize, unfinished: usize) {
        if position != self.position {
            self.progress.jump(self.position - unfinished, position);
            self.position = position;
            self.window.close();
        }
    }

    pub(super) fn finish(mut self) -> Result<(), Error> {
        let size = self.message.size;
        self.progress.jump(self.position, size);
        self.progress.check(size)
    }

    pub(super) fn debug(&self, name: &str, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct(name)
            .field("position", &self.position)
            .field("size", &self.message.size)
            .field("big_endian", &self.big_endian)
            .finish()
    }
}
