//! `Pack` and `Unpack`.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;

use super::big_endian;
use super::data::{Data, Source, Target, data};
use super::message::Message;
#[cfg(feature = "rayon")]
use super::message::MessageMut;
use super::packer::Packer;
use super::stream::Stream;
use super::unpacker::Unpacker;
use crate::copy::Direction;
use crate::describe::Error;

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
    ///
    /// ```
    /// use stridewise::Pack;
    ///
    /// assert_eq!([(true, 0.5f64); 2].packed_size(), 2 * 9);
    /// ```
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn packed_size(&self) -> usize {
        data(self).size()
    }

    /// Writes the packed bytes to the start of `out`, and returns how many there are.
    ///
    /// ```
    /// use stridewise::{Pack, section};
    ///
    /// let (line, mut out) = ([1u8, 2, 3], [0; 4]);
    /// assert_eq!(section![line[::2]].pack(&mut out)?, 2);
    /// assert_eq!(out, [1, 3, 0, 0]);
    /// # Ok::<(), stridewise::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::BufferLength`] if `out` is too short.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pack(&self, out: &mut [u8]) -> Result<usize, Error> {
        let out = room(self.packed_size(), out)?;
        // SAFETY: `out` has the packed size, and cannot overlap data that is borrowed too.
        unsafe { data(self).move_all(Direction::Pack, out.as_mut_ptr()) };
        Ok(out.len())
    }

    /// [`pack`](Self::pack), with each scalar's most significant byte first.
    ///
    /// ```
    /// use stridewise::Pack;
    ///
    /// let mut header = [0; 6];
    /// (0x0102u16, 7u32).pack_big_endian(&mut header)?;
    /// assert_eq!(header, [1, 2, 0, 0, 0, 7]);
    /// # Ok::<(), stridewise::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for `pack` and [`Packer::try_big_endian`].
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pack_big_endian(&self, out: &mut [u8]) -> Result<usize, Error> {
        let out = room(self.packed_size(), out)?;
        big_endian::check_fields(data(self).opaque_alignments())?;
        // SAFETY: `out` has the packed size, and cannot overlap data that is borrowed too.
        unsafe { data(self).move_big_endian(Direction::Pack, 0..out.len(), out.as_mut_ptr()) };
        Ok(out.len())
    }

    /// The packed bytes, in a new vector.
    ///
    /// ```
    /// use stridewise::{Pack, section};
    ///
    /// let line = [1u8, 2, 3];
    /// assert_eq!(section![line[::-1]].pack_to_vec(), [3, 2, 1]);
    /// ```
    #[cfg(feature = "alloc")]
    #[inline]
    fn pack_to_vec(&self) -> Vec<u8> {
        let size = self.packed_size();
        let mut out = Vec::with_capacity(size);
        // SAFETY: the vector has room for `size` bytes, and packing writes each of them.
        unsafe {
            data(self).move_all(Direction::Pack, out.as_mut_ptr());
            out.set_len(size);
        }
        out
    }

    /// A stream of the packed bytes, which can stop and resume at any byte.
    ///
    /// ```
    /// use stridewise::{Pack, section};
    ///
    /// let (line, mut file) = ([1u8, 2, 3], Vec::new());
    /// std::io::copy(&mut section![line[::2]].packer(), &mut file)?;
    /// assert_eq!(file, [1, 3]);
    /// # Ok::<(), std::io::Error>(())
    /// ```
    ///
    /// # Panics
    /// If this is a chain of `usize::MAX` bytes or more.
    fn packer(&self) -> Packer<'_> {
        // SAFETY: it is the message of a `Self`.
        Packer::new(unsafe { Stream::of::<Self>(Message::of(self)) })
    }

    /// [`pack`](Self::pack) on rayon's threads, or on this one if the data is too small to gain.
    ///
    /// ```
    /// use stridewise::{Pack, section};
    ///
    /// let (image, mut green) = (vec![[1u8, 2, 3]; 1000], vec![0; 1000]);
    /// section![image[..][1]].par_pack(&mut green)?;
    /// assert_eq!(green, [2; 1000]);
    /// # Ok::<(), stridewise::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for `pack`.
    #[cfg(feature = "rayon")]
    fn par_pack(&self, out: &mut [u8]) -> Result<usize, Error> {
        let size = self.packed_size();
        let Some(chunk) = super::parallel::chunk_size(size) else { return self.pack(out) };
        super::parallel::pack(&Message::of(self), room(size, out)?, chunk);
        Ok(size)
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
    /// ```
    /// use stridewise::{Unpack, section};
    ///
    /// let mut line = [0u8; 3];
    /// section![mut line[::2]].unpack(&[1, 3])?;
    /// assert_eq!(line, [1, 0, 3]);
    /// # Ok::<(), stridewise::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::BufferLength`] for any other length, and [`Error::InvalidValue`] for a bad `bool`,
    /// `char`, `NonZero` or enum. Nothing has been written then.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn unpack(&mut self, bytes: &[u8]) -> Result<(), Error> {
        check(self, bytes)?;
        let (handle, packed) = (self.raw_handle_mut(), bytes.as_ptr().cast_mut());
        // SAFETY: `check` passed the length and the values, and unpacking only reads `bytes`.
        unsafe { Self::raw_data(handle).move_all(Direction::Unpack, packed) };
        Ok(())
    }

    /// [`unpack`](Self::unpack), for bytes that have each scalar's most significant byte first.
    ///
    /// ```
    /// use stridewise::Unpack;
    ///
    /// let mut header = (0u16, 0u32);
    /// header.unpack_big_endian(&[1, 2, 0, 0, 0, 7])?;
    /// assert_eq!(header, (0x0102, 7));
    /// # Ok::<(), stridewise::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for `unpack` and [`Unpacker::try_big_endian`]. Nothing has been written then.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn unpack_big_endian(&mut self, bytes: &[u8]) -> Result<(), Error> {
        check_length(self, bytes)?;
        big_endian::check_fields(data(self).opaque_alignments())?;
        if !data(self).accepts_big_endian(bytes) {
            return Err(invalid_value(self, bytes, true));
        }
        let (handle, packed) = (self.raw_handle_mut(), bytes.as_ptr().cast_mut());
        // SAFETY: the length and the values have just passed, and unpacking only reads `bytes`.
        unsafe {
            Self::raw_data(handle).move_big_endian(Direction::Unpack, 0..bytes.len(), packed)
        };
        Ok(())
    }

    /// A stream that takes the packed bytes in pieces of any size, in any order, and stores what
    /// [`unpack`](Self::unpack) would.
    ///
    /// ```
    /// use stridewise::{Unpack, section};
    ///
    /// let (mut file, mut line) = (&[1u8, 3][..], [0u8; 3]);
    /// let mut ends = section![mut line[::2]];
    /// let mut unpacker = ends.unpacker();
    /// std::io::copy(&mut file, &mut unpacker)?;
    /// unpacker.finish()?;
    /// assert_eq!(line, [1, 0, 3]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Panics
    /// If this is a chain of `usize::MAX` bytes or more.
    fn unpacker(&mut self) -> Unpacker<'_> {
        Unpacker::of(self)
    }

    /// [`unpack`](Self::unpack) on rayon's threads, or on this one if the data is too small to
    /// gain, or has a scatter in it, whose order matters.
    ///
    /// ```
    /// use stridewise::{Unpack, section};
    ///
    /// let mut image = vec![[0u8; 3]; 1000];
    /// section![mut image[..][1]].par_unpack(&[2; 1000])?;
    /// assert_eq!(image, [[0, 2, 0]; 1000]);
    /// # Ok::<(), stridewise::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for `unpack`.
    #[cfg(feature = "rayon")]
    fn par_unpack(&mut self, bytes: &[u8]) -> Result<(), Error> {
        let chunk = super::parallel::chunk_size(bytes.len());
        let Some(chunk) = chunk.filter(|_| !Message::of(self).has_gather()) else {
            return self.unpack(bytes);
        };
        check(self, bytes)?;
        // SAFETY: `check` passed the values, and only a scatter can hold a byte twice.
        unsafe { super::parallel::unpack(&MessageMut::of(self), bytes, chunk) };
        Ok(())
    }
}

/// The first `size` bytes of `out`.
#[cfg_attr(not(debug_assertions), inline(always))]
fn room(size: usize, out: &mut [u8]) -> Result<&mut [u8], Error> {
    let actual = out.len();
    out.get_mut(..size).ok_or(Error::BufferLength { expected: size, actual })
}

/// Whether `bytes` may be stored in `target`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn check<T: Pack + ?Sized>(target: &T, bytes: &[u8]) -> Result<(), Error> {
    check_length(target, bytes)?;
    if data(target).accepts(bytes) { Ok(()) } else { Err(invalid_value(target, bytes, false)) }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn check_length<T: Pack + ?Sized>(target: &T, bytes: &[u8]) -> Result<(), Error> {
    let (expected, actual) = (target.packed_size(), bytes.len());
    if actual == expected { Ok(()) } else { Err(Error::BufferLength { expected, actual }) }
}

/// Which value of `bytes` `target` does not accept, by the slower walk over the layouts.
#[cfg_attr(not(debug_assertions), inline(always))]
fn invalid_value<T: Pack + ?Sized>(target: &T, bytes: &[u8], big_endian: bool) -> Error {
    Message::of(target)
        .first_invalid(0, bytes, big_endian)
        .expect("both checks ask the same layouts")
}

// With one impl each, a method that is called on something else says why it does not pack.
#[diagnostic::do_not_recommend]
impl<S: Source + ?Sized> Pack for S {}
#[diagnostic::do_not_recommend]
impl<T: Target + ?Sized> Unpack for T {}

/// Implements `Pack`, given how a value makes a handle, and a handle its data. A `view` holds raw
/// pointers to its runs, so its handle points at the view itself.
///
/// The caller vouches for what [`Source`] asks.
macro_rules! impl_pack {
    (view [$($generics:tt)*] $type:ty, |$view:ident| $data:expr) => {
        impl_pack!([$($generics)*] $type, Handle::of_value, |handle| {
            // SAFETY: the handle points at a `Self` that is still borrowed.
            let $view = unsafe { &*handle.ptr.cast::<Self>() };
            $data
        });
    };
    ([$($generics:tt)*] $type:ty, $make:path, |$handle:ident| $data:expr) => {
        // SAFETY: see the macro's caller.
        #[diagnostic::do_not_recommend]
        unsafe impl<$($generics)*> super::data::Source for $type {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn raw_handle(&self) -> Handle {
                $make(self)
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            unsafe fn raw_data($handle: Handle) -> impl Data {
                $data
            }
        }
    };
}

/// Implements `Unpack`, given how a value makes a handle that can write, as that of a view can.
///
/// The caller vouches for what [`Target`] asks.
macro_rules! impl_unpack {
    ([$($generics:tt)*] $type:ty, $make:expr) => {
        // SAFETY: see the macro's caller.
        #[diagnostic::do_not_recommend]
        unsafe impl<$($generics)*> super::data::Target for $type {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn raw_handle_mut(&mut self) -> Handle {
                $make(self)
            }
        }
    };
}
pub(super) use {impl_pack, impl_unpack};
