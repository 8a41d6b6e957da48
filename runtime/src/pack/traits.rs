//! `Pack` and `Unpack`.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;

use super::data::{Data, Source, Target, data};
use super::message::{Message, MessageMut};
use super::packer::Packer;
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
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn packed_size(&self) -> usize {
        data(self).size()
    }

    /// Writes the packed bytes to the start of `out`, and returns how many there are.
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

    /// The packed bytes, in a new vector.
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
    /// # Panics
    /// If this is a chain of `usize::MAX` bytes or more.
    fn packer(&self) -> Packer<'_> {
        Packer::new(Message::of(self))
    }

    /// [`pack`](Self::pack) on rayon's threads, or on this one if the data is too small to gain.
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

    /// A stream that takes the packed bytes in pieces of any size, in any order, and stores what
    /// [`unpack`](Self::unpack) would.
    ///
    /// # Panics
    /// If this is a chain of `usize::MAX` bytes or more.
    fn unpacker(&mut self) -> Unpacker<'_> {
        Unpacker::new(MessageMut::of(self))
    }

    /// [`unpack`](Self::unpack) on rayon's threads, or on this one if the data is too small to
    /// gain, or has a scatter in it, whose order matters.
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
fn check<T: Pack + ?Sized>(target: &T, bytes: &[u8]) -> Result<(), Error> {
    let expected = target.packed_size();
    if bytes.len() != expected {
        return Err(Error::BufferLength { expected, actual: bytes.len() });
    }
    if data(target).accepts(bytes) {
        return Ok(());
    }
    // The slower walk over the layouts says which value it was.
    Err(Message::of(target).first_invalid(0, bytes).expect("both checks ask the same layouts"))
}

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

        #[diagnostic::do_not_recommend]
        impl<$($generics)*> super::traits::Pack for $type {}
    };
}

/// Implements `Unpack`, given how a value makes a handle that can write, as that of a view can.
///
/// The caller vouches for what [`Target`] asks.
macro_rules! impl_unpack {
    ([$($generics:tt)*] $type:ty, $make:expr) => {
        // SAFETY: see the macro's caller.
        unsafe impl<$($generics)*> super::data::Target for $type {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn raw_handle_mut(&mut self) -> Handle {
                $make(self)
            }
        }

        #[diagnostic::do_not_recommend]
        impl<$($generics)*> super::traits::Unpack for $type {}
    };
}
pub(super) use {impl_pack, impl_unpack};
