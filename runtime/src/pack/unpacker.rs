//! Unpacking in pieces.

use core::{fmt, mem};

use super::data::Target;
use super::held::Held;
use super::message::MessageMut;
use super::scalars::{Enclosing, STAGE, WIDEST};
use super::stream::Stream;
use super::superseded::Superseded;
use crate::copy::Direction;
use crate::describe::Error;

/// Takes packed bytes in pieces of any size and in any order, and stores them as they come.
///
/// It comes from [`Unpack::unpacker`](crate::Unpack::unpacker). With `std` it is also an
/// `io::Write` and an `io::Seek`. A `char`, `NonZero`, `Option`, enum or `as` field that is split between
/// pieces is held back until it is whole and has been checked.
///
/// ```
/// use stridewise::{Unpack, section};
///
/// let mut samples = [0u16; 5];
/// let mut even = section![mut samples[::2]];
/// let mut unpacker = even.unpacker().big_endian();
/// unpacker.seek_to(3)?;
/// unpacker.write(&[4, 5, 6])?;
/// unpacker.seek_to(0)?;
/// unpacker.write(&[1, 2, 3])?;
/// unpacker.finish()?;
/// assert_eq!(samples, [0x0102, 0, 0x0304, 0, 0x0506]);
/// # Ok::<(), stridewise::Error>(())
/// ```
pub struct Unpacker<'a> {
    message: MessageMut<'a>,
    /// Its cursor is open only if bytes can be stored as they are: valid, and in native order.
    pub(super) stream: Stream<'a>,
    is_checked: bool,
    /// The first bytes of a checked scalar, which the position has already passed.
    held: Held,
    /// Found when the stream first goes back.
    superseded: Option<Superseded>,
}

impl<'a> Unpacker<'a> {
    pub(super) fn of<T: Target + ?Sized>(target: &'a mut T) -> Self {
        let message = MessageMut::of(target);
        // SAFETY: it is the message of a `T`.
        Self::new(unsafe { Stream::of::<T>(*message) }, message)
    }

    fn new(stream: Stream<'a>, message: MessageMut<'a>) -> Self {
        let is_checked = message.is_checked();
        Self { message, stream, is_checked, held: Held::default(), superseded: None }
    }

    /// An unpacker that cannot be made big-endian.
    pub(super) fn native(message: MessageMut<'a>) -> Self {
        Self::new(Stream::new(*message), message)
    }

    /// The same, which checks nothing.
    ///
    /// # Safety
    /// It is given only valid values, and all the bytes of each. None is encoded.
    pub(super) unsafe fn unchecked(message: MessageMut<'a>) -> Self {
        Self { is_checked: false, ..Self::native(message) }
    }

    /// Takes each scalar with its most significant byte first, which is MPI's external32.
    ///
    /// ```
    /// use stridewise::Unpack;
    ///
    /// let mut port = 0u16;
    /// port.unpacker().big_endian().write(&[1, 2])?;
    /// assert_eq!(port, 0x0102);
    /// # Ok::<(), stridewise::Error>(())
    /// ```
    ///
    /// # Panics
    /// Where [`try_big_endian`](Self::try_big_endian) returns an error.
    #[must_use]
    #[track_caller]
    pub fn big_endian(mut self) -> Self {
        if let Err(error) = self.stream.set_big_endian() {
            error.panic();
        }
        self
    }

    /// As [`big_endian`](Self::big_endian), for data of any type.
    ///
    /// ```
    /// use stridewise::Unpack;
    ///
    /// let mut port = 0u16;
    /// port.unpacker().try_big_endian()?.write(&[1, 2])?;
    /// assert_eq!(port, 0x0102);
    /// # Ok::<(), stridewise::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::BadArgument`] if a `#[datatype(bytes)]` field has an alignment above 1, since the
    /// numbers in it cannot be found.
    pub fn try_big_endian(mut self) -> Result<Self, Error> {
        self.stream.set_big_endian().map(|()| self)
    }

    /// Stores `piece` as the next bytes, and returns how many it took. That is less than its
    /// length only at the end of the stream, where the rest belongs to whatever follows.
    ///
    /// ```
    /// use stridewise::Unpack;
    ///
    /// let mut line = [0u8; 3];
    /// let mut unpacker = line.unpacker();
    /// assert_eq!((unpacker.write(&[1, 2])?, unpacker.write(&[3, 4])?), (2, 1));
    /// unpacker.finish()?;
    /// assert_eq!(line, [1, 2, 3]);
    /// # Ok::<(), stridewise::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::InvalidValue`]. Everything before that value has been stored, and the stream is at
    /// its first byte, or at that of the `Option`, enum or `as` field that holds it. Without `alloc`,
    /// [`Error::OutOfMemory`] if `piece` ends inside one of those that packs to more than 128 bytes.
    #[inline]
    pub fn write(&mut self, piece: &[u8]) -> Result<usize, Error> {
        if self.try_cursor(piece) { Ok(piece.len()) } else { self.write_by_seeking(piece) }
    }

    #[inline(always)]
    fn try_cursor(&mut self, piece: &[u8]) -> bool {
        // SAFETY: the stream's message is `self.message`, and with a cursor any bytes are valid.
        unsafe { self.stream.try_cursor(Direction::Unpack, piece.as_ptr().cast_mut(), piece.len()) }
    }

    fn write_by_seeking(&mut self, piece: &[u8]) -> Result<usize, Error> {
        let piece = &piece[..piece.len().min(self.remaining())];
        if self.is_checked || self.stream.big_endian {
            return self.write_scalars(piece).map(|()| piece.len());
        }
        self.stream.open_cursor(piece.len());
        if !self.try_cursor(piece) {
            // SAFETY: no scalar needs a check.
            unsafe { self.store(self.stream.position, piece, false) };
            self.stream.pass(piece.len());
        }
        Ok(piece.len())
    }

    /// Takes all of `piece`, which fits the stream.
    fn write_scalars(&mut self, mut piece: &[u8]) -> Result<(), Error> {
        // Values are stored while their check has left them in the cache.
        let most = if self.is_checked { STAGE } else { usize::MAX };
        while !piece.is_empty() {
            let (len, split) =
                self.message.split_scalars(self.stream.position, piece.len().min(most));
            match split {
                Some(scalar) => self.write_part(scalar, &piece[..len])?,
                None => self.write_whole(&piece[..len])?,
            }
            piece = &piece[len..];
        }
        Ok(())
    }

    /// Takes some of the bytes of one scalar.
    fn write_part(&mut self, scalar: Enclosing, part: &[u8]) -> Result<(), Error> {
        let Enclosing { skip, width, is_checked } = scalar;
        let start = self.stream.position - skip;
        if is_checked {
            assert_eq!(self.held.bytes().len(), skip, "`seek_to` never enters a checked scalar");
            self.held.extend(part, width)?;
            self.stream.pass(part.len());
            if self.held.bytes().len() < width {
                return Ok(());
            }
            self.stream.position = start;
            let whole = mem::take(&mut self.held);
            return self.write_whole(whole.bytes());
        }
        self.stream.pass(part.len());
        let (bytes, mut from) = (&mut [0; WIDEST][..part.len()], start + skip);
        bytes.copy_from_slice(part);
        if self.stream.big_endian && cfg!(target_endian = "little") {
            bytes.reverse();
            from = start + width - skip - part.len();
        }
        // SAFETY: any bytes are valid for this scalar, so these need not wait for the rest.
        unsafe { self.store(from, bytes, false) };
        Ok(())
    }

    /// Takes whole scalars, up to the first that is invalid.
    fn write_whole(&mut self, scalars: &[u8]) -> Result<(), Error> {
        let (position, big_endian, mut bytes) =
            (self.stream.position, self.stream.big_endian, scalars);
        let invalid = if self.is_checked {
            self.message.first_invalid(position, bytes, big_endian)
        } else {
            None
        };
        if let Some(Error::InvalidValue { position: bad, .. }) = invalid {
            bytes = &bytes[..self.message.scalar_start(bad) - position];
        }
        // SAFETY: the bytes are whole scalars, and end before the first invalid one.
        unsafe { self.store(position, bytes, big_endian) };
        self.stream.pass(bytes.len());
        invalid.map_or(Ok(()), Err)
    }

    /// Stores `bytes` from packed byte `from`, but for those of superseded elements.
    ///
    /// # Safety
    /// They leave each value valid, and if `big_endian` they are whole scalars.
    unsafe fn store(&self, from: usize, bytes: &[u8], big_endian: bool) {
        let (mut next, end) = (from, from + bytes.len());
        while next < end {
            let gap =
                self.superseded.as_ref().and_then(|all| all.first(&self.message, next, end - next));
            let gap = gap.unwrap_or(end..end);
            let part = &bytes[next - from..gap.start.max(next) - from];
            // SAFETY: a gap is a whole element, so it splits no value that the caller did not.
            unsafe {
                if big_endian {
                    self.stream.move_big_endian(
                        Direction::Unpack,
                        next,
                        part.as_ptr().cast_mut(),
                        part.len(),
                    );
                } else {
                    self.message.write(next, part);
                }
            }
            next = gap.end;
        }
    }

    /// Goes to packed byte `position`. Bytes that were being held back are dropped, and count as
    /// missing.
    ///
    /// The cost follows the description, not the data. The first seek backwards sorts the elements
    /// of any scatter, to find repeated indices. Without `alloc` each later element is searched for.
    ///
    /// ```
    /// use stridewise::Unpack;
    ///
    /// let mut line = [0u8; 3];
    /// let mut unpacker = line.unpacker();
    /// unpacker.seek_to(2)?;
    /// unpacker.write(&[3])?;
    /// unpacker.seek_to(0)?;
    /// unpacker.write(&[1, 2])?;
    /// unpacker.finish()?;
    /// assert_eq!(line, [1, 2, 3]);
    /// # Ok::<(), stridewise::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::SeekOutOfBounds`] past the end, [`Error::SplitValue`] in the middle of a `char`,
    /// `NonZero`, `Option`, enum or `as` field, and [`Error::OutOfMemory`] for that sort. The stream stays where it was.
    pub fn seek_to(&mut self, position: usize) -> Result<(), Error> {
        if self.stream.check_position(position as i128)? == self.stream.position {
            return Ok(());
        }
        if self.is_checked
            && let Some(Enclosing { skip: skip @ 1.., width, is_checked: true }) =
                self.message.scalar_at(position)
        {
            let start = position - skip;
            return Err(Error::SplitValue { position, start, end: start + width });
        }
        if position < self.stream.position && self.superseded.is_none() {
            self.superseded = Some(Superseded::find(&self.message)?);
        }
        self.stream.seek(position, mem::take(&mut self.held).bytes().len());
        Ok(())
    }

    /// The bytes from here to the end.
    ///
    /// ```
    /// use stridewise::Unpack;
    ///
    /// let mut line = [0u8; 3];
    /// let mut unpacker = line.unpacker();
    /// unpacker.write(&[1, 2])?;
    /// assert_eq!(unpacker.remaining(), 1);
    /// # Ok::<(), stridewise::Error>(())
    /// ```
    #[inline]
    pub fn remaining(&self) -> usize {
        self.stream.remaining()
    }

    /// Checks that every byte has been written, in any order and any number of times.
    ///
    /// ```
    /// use stridewise::Unpack;
    ///
    /// let mut line = [0u8; 3];
    /// let mut unpacker = line.unpacker();
    /// unpacker.write(&[1, 2])?;
    /// assert!(unpacker.finish().is_err(), "one byte is missing");
    /// # Ok::<(), stridewise::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Truncated`], with the number that are missing. Without `alloc`, once the written
    /// bytes have lain in more than 32 separate ranges, [`Error::Untracked`] unless each came
    /// exactly once.
    pub fn finish(self) -> Result<(), Error> {
        // Bytes held back have arrived, so only the rest of their value counts as missing.
        self.stream.finish()
    }
}

impl fmt::Debug for Unpacker<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.stream.debug("Unpacker", f)
    }
}
