//! `Pack` and `Unpack`.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;

use super::raw::{Source, Target};
use super::stream::Message;
use super::{Packer, Unpacker};
use crate::describe::Error;
use crate::kernel::Direction;

/// Data that can become bytes: a section or gather of a [`Datatype`](trait@crate::Datatype), any
/// `Datatype` or slice of one, a plan over a buffer, or a [`chain`](crate::chain) of those.
///
/// The bytes are the scalars in order, in native byte order, with no padding and no header.
/// This trait is sealed.
///
/// ```
/// use stridewise::{Pack, section};
///
/// let image = [[[1u8, 2, 3], [4, 5, 6]], [[7, 8, 9], [10, 11, 12]]];
/// let mut green = [0; 4];
/// section![image[..][..][1]].pack(&mut green)?;
/// assert_eq!(green, [2, 5, 8, 11]);
/// # Ok::<(), stridewise::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be packed",
    note = "sections, slices and values pack if their element type is a `Datatype`; \
            a struct or enum becomes one with `#[derive(Datatype)]`"
)]
pub trait Pack: Source {
    /// The number of bytes that [`pack`](Self::pack) writes.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn packed_size(&self) -> usize {
        // SAFETY: the handle is this value's, which is borrowed.
        unsafe { Self::raw_size(self.raw_handle()) }
    }

    /// Writes the packed bytes to the start of `out`, and returns how many there are.
    ///
    /// # Errors
    /// [`Error::BufferLength`] if `out` is too short.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pack(&self, out: &mut [u8]) -> Result<usize, Error> {
        let size = fits(self.packed_size(), out)?;
        // SAFETY: `fits` found room in `out`, which cannot overlap data that is borrowed too.
        unsafe { Self::raw_move(self.raw_handle(), Direction::Pack, out.as_mut_ptr()) };
        Ok(size)
    }

    /// The packed bytes, in a new vector.
    #[cfg(feature = "alloc")]
    #[inline]
    fn pack_to_vec(&self) -> Vec<u8> {
        let size = self.packed_size();
        let mut out = Vec::with_capacity(size);
        // SAFETY: the vector has room for `size` bytes, and packing writes each of them.
        unsafe {
            Self::raw_move(self.raw_handle(), Direction::Pack, out.as_mut_ptr());
            out.set_len(size);
        }
        out
    }

    /// A stream of the packed bytes, which can stop and resume at any byte.
    ///
    /// # Panics
    /// If this is a chain of `usize::MAX` bytes or more.
    fn packer(&self) -> Packer<'_> {
        Packer::new(Message::of(self).counted().unwrap_or_else(|error| error.panic()))
    }

    /// [`pack`](Self::pack) on rayon's threads, or on this one if the data is too small to gain.
    ///
    /// # Errors
    /// As for `pack`.
    #[cfg(feature = "rayon")]
    fn par_pack(&self, out: &mut [u8]) -> Result<usize, Error> {
        super::parallel::pack(self, out)
    }
}

/// Data that can be written from the bytes that [`Pack`] makes. Gaps and skipped fields are never
/// written. This trait is sealed.
///
/// ```
/// use stridewise::{Unpack, section};
///
/// let mut flags = [false; 4];
/// section![mut flags[::2]].unpack(&[1, 1])?;
/// assert_eq!(flags, [true, false, true, false]);
///
/// let error = section![mut flags[::2]].unpack(&[0, 7]).unwrap_err();
/// assert_eq!(error.to_string(), "packed byte 1: 7 is not a valid `bool`");
/// assert!(flags[0], "a refused call writes nothing");
/// # Ok::<(), stridewise::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be unpacked into",
    note = "the element type must be a `Datatype`, and a section must be `section![mut …]`",
    note = "a plan needs `over_mut`, and a chain `chain_mut`"
)]
pub trait Unpack: Pack + Target {
    /// Stores `bytes`, which must be exactly [`packed_size`](Pack::packed_size) long.
    ///
    /// # Errors
    /// [`Error::BufferLength`] for any other length, and [`Error::InvalidValue`] for a bad `bool`,
    /// `char`, `NonZero` or enum. Nothing has been written then.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn unpack(&mut self, bytes: &[u8]) -> Result<(), Error> {
        check(self, bytes)?;
        // SAFETY: `check` passed the length and the values, and unpacking only reads `bytes`.
        unsafe {
            Self::raw_move(self.raw_handle_mut(), Direction::Unpack, bytes.as_ptr().cast_mut())
        };
        Ok(())
    }

    /// A stream that takes the packed bytes in pieces of any size, in any order. Where a scatter
    /// repeats an index, the bytes that arrive last win.
    ///
    /// # Panics
    /// If this is a chain of `usize::MAX` bytes or more.
    fn unpacker(&mut self) -> Unpacker<'_> {
        Unpacker::new(Message::of_mut(self).counted().unwrap_or_else(|error| error.panic()))
    }

    /// [`unpack`](Self::unpack) on rayon's threads, or on this one if the data is too small to
    /// gain, or has a scatter in it, whose order matters.
    ///
    /// # Errors
    /// As for `unpack`.
    #[cfg(feature = "rayon")]
    fn par_unpack(&mut self, bytes: &[u8]) -> Result<(), Error> {
        super::parallel::unpack(self, bytes)
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn fits(size: usize, out: &[u8]) -> Result<usize, Error> {
    if out.len() < size {
        Err(Error::BufferLength { expected: size, actual: out.len() })
    } else {
        Ok(size)
    }
}

/// Whether `bytes` may be stored in `target`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn check<T: Pack + ?Sized>(target: &T, bytes: &[u8]) -> Result<(), Error> {
    let expected = target.packed_size();
    if bytes.len() != expected {
        return Err(Error::BufferLength { expected, actual: bytes.len() });
    }
    // SAFETY: the handle is borrowed, and `bytes` has just been found long enough.
    if unsafe { T::raw_accepts(target.raw_handle(), bytes.as_ptr()) } {
        return Ok(());
    }
    // The slower walk over the layouts says which value it was.
    Err(Message::of(target).first_invalid(0, bytes).expect("both checks ask the same layouts"))
}
