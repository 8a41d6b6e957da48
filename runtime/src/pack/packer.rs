//! Packing in pieces.

use core::fmt;

use super::scalars::{Enclosing, STAGE, WIDEST};
use super::stream::Stream;
use crate::copy::Direction;
use crate::describe::Error;

/// The packed bytes of some data, as a stream that stops and resumes at any byte.
///
/// It comes from [`Pack::packer`](crate::Pack::packer). With `std` it is also an `io::Read`
/// and an `io::Seek`.
///
/// ```
/// use stridewise::{Pack, section};
///
/// let samples = [0x0102u16, 0, 0x0304, 0, 0x0506];
/// let even = section![samples[::2]];
/// let mut packer = even.packer().big_endian();
/// let mut piece = [0; 4];
/// packer.seek_to(1)?;
/// assert_eq!((packer.read(&mut piece), piece), (4, [2, 3, 4, 5]));
/// assert_eq!(packer.remaining(), 1);
/// # Ok::<(), stridewise::Error>(())
/// ```
pub struct Packer<'a> {
    pub(super) stream: Stream<'a>,
}

impl<'a> Packer<'a> {
    pub(super) fn new(stream: Stream<'a>) -> Self {
        Self { stream }
    }

    /// Gives each scalar with its most significant byte first, which is MPI's external32.
    ///
    /// ```
    /// use stridewise::Pack;
    ///
    /// let mut bytes = [0; 2];
    /// 0x0102u16.packer().big_endian().read(&mut bytes);
    /// assert_eq!(bytes, [1, 2]);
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
    /// use stridewise::Pack;
    ///
    /// let mut bytes = [0; 2];
    /// 0x0102u16.packer().try_big_endian()?.read(&mut bytes);
    /// assert_eq!(bytes, [1, 2]);
    /// # Ok::<(), stridewise::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::BadArgument`] if a `#[datatype(bytes)]` field has an alignment above 1, since the
    /// numbers in it cannot be found.
    pub fn try_big_endian(mut self) -> Result<Self, Error> {
        self.stream.set_big_endian().map(|()| self)
    }

    /// Fills `piece` with the next bytes, and returns how many. That is less than its length only
    /// at the end of the stream.
    ///
    /// ```
    /// use stridewise::Pack;
    ///
    /// let (mut packer, mut piece) = ([1u8, 2, 3].packer(), [0; 2]);
    /// assert_eq!((packer.read(&mut piece), piece), (2, [1, 2]));
    /// assert_eq!((packer.read(&mut piece), piece[0]), (1, 3));
    /// ```
    #[inline]
    pub fn read(&mut self, piece: &mut [u8]) -> usize {
        if self.try_cursor(piece) { piece.len() } else { self.read_by_seeking(piece) }
    }

    #[inline(always)]
    fn try_cursor(&mut self, piece: &mut [u8]) -> bool {
        // SAFETY: `piece` is borrowed apart from the data, and a packer only packs.
        unsafe { self.stream.try_cursor(Direction::Pack, piece.as_mut_ptr(), piece.len()) }
    }

    fn read_by_seeking(&mut self, piece: &mut [u8]) -> usize {
        let len = piece.len().min(self.remaining());
        if self.stream.big_endian {
            self.read_big_endian(&mut piece[..len]);
            return len;
        }
        self.stream.open_cursor(len);
        if !self.try_cursor(&mut piece[..len]) {
            self.stream.message.read(self.stream.position, &mut piece[..len]);
            self.stream.pass(len);
        }
        len
    }

    /// Fills all of `piece`, which the stream has enough bytes for.
    fn read_big_endian(&mut self, mut piece: &mut [u8]) {
        while !piece.is_empty() {
            let position = self.stream.position;
            let (len, split) = self.stream.message.split_scalars(position, piece.len());
            // SAFETY: `split_scalars` finds whole scalars of the message, and a packer only packs.
            let read_whole = |from: usize, scalars: &mut [u8]| unsafe {
                self.stream.move_big_endian(
                    Direction::Pack,
                    from,
                    scalars.as_mut_ptr(),
                    scalars.len(),
                );
            };
            if let Some(Enclosing { skip, width, .. }) = split {
                let scalar = if width <= WIDEST {
                    &mut [0; WIDEST][..width]
                } else {
                    &mut [0; STAGE][..width]
                };
                read_whole(position - skip, scalar);
                piece[..len].copy_from_slice(&scalar[skip..][..len]);
            } else {
                read_whole(position, &mut piece[..len]);
            }
            piece = &mut piece[len..];
            self.stream.pass(len);
        }
    }

    /// Goes to packed byte `position`. The cost follows the description, not the data.
    ///
    /// ```
    /// use stridewise::Pack;
    ///
    /// let (mut packer, mut piece) = ([1u8, 2, 3].packer(), [0; 2]);
    /// packer.seek_to(1)?;
    /// packer.read(&mut piece);
    /// assert_eq!(piece, [2, 3]);
    /// # Ok::<(), stridewise::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::SeekOutOfBounds`] past the end.
    pub fn seek_to(&mut self, position: usize) -> Result<(), Error> {
        self.stream.seek(self.stream.check_position(position as i128)?, 0);
        Ok(())
    }

    /// The bytes from here to the end.
    ///
    /// ```
    /// use stridewise::Pack;
    ///
    /// let (mut packer, mut piece) = ([1u8, 2, 3].packer(), [0; 2]);
    /// packer.read(&mut piece);
    /// assert_eq!(packer.remaining(), 1);
    /// ```
    #[inline]
    pub fn remaining(&self) -> usize {
        self.stream.remaining()
    }

    /// Checks that every byte has been read, as [`Unpacker::finish`](crate::Unpacker::finish) does
    /// for writing.
    ///
    /// ```
    /// use stridewise::Pack;
    ///
    /// let (mut packer, mut piece) = ([1u8, 2, 3].packer(), [0; 2]);
    /// packer.read(&mut piece);
    /// assert!(packer.finish().is_err(), "one byte is left");
    /// ```
    ///
    /// # Errors
    /// [`Error::Truncated`], with the number that have not.
    pub fn finish(self) -> Result<(), Error> {
        self.stream.finish()
    }
}

impl fmt::Debug for Packer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.stream.debug("Packer", f)
    }
}
