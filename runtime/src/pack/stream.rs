//! What packers and unpackers share: a position in a message.

use core::fmt;
use core::ops::Range;

use super::big_endian;
use super::coverage::Coverage;
use super::data::{Data, Handle, Place, Source};
use super::message::Message;
use crate::copy::{Cursor, Direction};
use crate::describe::Error;
use crate::plan::Leaf;

/// A longer piece repays seeking, and gets the kernels meant for whole arrays.
const LONG_PIECE: usize = 1 << 20;

/// [`Data::move_big_endian`], for the type of a handle.
type Swapping = unsafe fn(Handle, Direction, Range<usize>, *mut u8);

/// How far through a message a stream is.
pub(super) struct Stream<'a> {
    pub(super) message: Message<'a>,
    /// The next byte to move.
    pub(super) position: usize,
    /// At `position`, or closed.
    cursor: Cursor<'a>,
    coverage: Coverage,
    pub(super) big_endian: bool,
    swapping: Option<Swapping>,
}

// SAFETY: the cursor's pointers reach only what the message's `Handle` does, which may be sent.
unsafe impl Send for Stream<'_> {}
// SAFETY: as above, and a shared stream moves nothing.
unsafe impl Sync for Stream<'_> {}

impl<'a> Stream<'a> {
    /// # Panics
    /// If the size of `message` has saturated.
    pub(super) fn new(message: Message<'a>) -> Self {
        message.check_size().unwrap_or_else(|error| error.panic());
        let (cursor, coverage) = (Cursor::CLOSED, Coverage::default());
        Self { message, position: 0, cursor, coverage, big_endian: false, swapping: None }
    }

    /// A stream that can be made big-endian.
    ///
    /// # Safety
    /// `message` is that of an `S`.
    pub(super) unsafe fn of<S: Source + ?Sized>(message: Message<'a>) -> Self {
        // SAFETY: only `move_big_endian` calls this, with the message's handle and the same contract.
        let swapping: Swapping = |handle, direction, range, packed| unsafe {
            S::raw_data(handle).move_big_endian(direction, range, packed)
        };
        Self { swapping: Some(swapping), ..Self::new(message) }
    }

    /// Moves the `len` bytes from `from`, to or from big-endian bytes at `packed`.
    ///
    /// # Safety
    /// They are whole scalars of the message, and `packed` has that many apart from it. To unpack, they are
    /// valid and the message is that of a `MessageMut`.
    pub(super) unsafe fn move_big_endian(
        &self,
        direction: Direction,
        from: usize,
        packed: *mut u8,
        len: usize,
    ) {
        let swapping = self.swapping.expect("only `of` makes public streams");
        // SAFETY: `of` paired the function with its type's handle.
        unsafe { swapping(self.message.handle, direction, from..from + len, packed) }
    }

    /// Refuses a `#[datatype(bytes)]` field that is aligned, and so holds numbers wider than a byte.
    pub(super) fn set_big_endian(&mut self) -> Result<(), Error> {
        let alignments =
            self.message.fold(1, |all, region| all | region.element.opaque_alignments());
        big_endian::check_fields(alignments)?;
        self.big_endian = true;
        self.cursor.close();
        Ok(())
    }

    #[inline(always)]
    pub(super) fn remaining(&self) -> usize {
        self.message.size - self.position
    }

    /// Moves the next `len` bytes if the cursor has them, and says whether it did.
    ///
    /// # Safety
    /// `packed` has `len` bytes apart from the data, and `direction` is the same on every call. To
    /// unpack, the message is that of a `MessageMut`, whose `write` would allow the bytes.
    #[inline(always)]
    pub(super) unsafe fn try_cursor(
        &mut self,
        direction: Direction,
        packed: *mut u8,
        len: usize,
    ) -> bool {
        let inside = len.wrapping_sub(1) < self.cursor.left();
        if inside {
            // SAFETY: the cursor is at the position and has `len` bytes left.
            unsafe { self.cursor.advance(direction, packed, len) };
            self.position += len;
        }
        inside
    }

    /// Opens the cursor for a piece of `len` bytes, if one can serve.
    pub(super) fn open_cursor(&mut self, len: usize) {
        if self.cursor.left() == 0 && len < LONG_PIECE {
            self.message.at(self.position, |region, own| {
                if let Place::Dataloop(base, dataloop) = region.place {
                    // SAFETY: `Source` promises that a region's leaves last as long as its handle.
                    let leaf = unsafe { core::mem::transmute::<Leaf<'_>, Leaf<'a>>(dataloop.leaf) };
                    self.cursor.open(&dataloop, leaf, base, own);
                }
            });
        }
    }

    /// Steps over `len` bytes that were moved without the cursor.
    pub(super) fn pass(&mut self, len: usize) {
        self.position += len;
        self.cursor.close();
    }

    /// `position`, if the stream can go there.
    pub(super) fn check_position(&self, position: i128) -> Result<usize, Error> {
        let size = self.message.size;
        let inside = usize::try_from(position).ok().filter(|&position| position <= size);
        inside.ok_or(Error::SeekOutOfBounds { position, size })
    }

    /// Goes to a `position` that has been checked. The last `dropped` bytes do not count as moved.
    pub(super) fn seek(&mut self, position: usize, dropped: usize) {
        if position != self.position {
            self.coverage.seek(self.position - dropped, position);
            self.position = position;
            self.cursor.close();
        }
    }

    pub(super) fn finish(self) -> Result<(), Error> {
        self.coverage.check(self.position, self.message.size)
    }

    pub(super) fn debug(&self, name: &str, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct(name)
            .field("position", &self.position)
            .field("size", &self.message.size)
            .field("big_endian", &self.big_endian)
            .finish()
    }
}
