//! Unpacking that combines each value with the one already there.

use super::datatype::{Datatype, UNPACK, apply, packed_size};
use super::traits::{Unpack, check};
use crate::describe::Error;
use crate::view::SectionMut;

/// Elements of type `T` that packed values can be combined into: a slice, array, `Vec`, section or
/// scatter of them, or a plan whose scalars are all `T`.
///
/// ```
/// use stridewise::{Pack, UnpackWith, combine, section};
///
/// let mut totals = [1, 2, 3, 4];
/// let bytes = [10, 20].pack_to_vec();
/// section![mut totals[::2]].unpack_with(&bytes, combine::add)?;
/// section![mut totals[1::2]].unpack_with(&bytes, |total, factor| *total *= factor)?;
/// assert_eq!(totals, [11, 20, 23, 80]);
/// # Ok::<(), stridewise::Error>(())
/// ```
pub trait UnpackWith<T>: Unpack {
    /// Calls `combine` with each element and its value from `bytes`, in packed order, and with no
    /// buffer. An index that a scatter repeats gets each of its values. A value's skipped fields
    /// are cloned from its element. [`combine`](crate::combine) has the usual functions.
    ///
    /// ```
    /// use stridewise::{UnpackWith, combine, section};
    ///
    /// let (mut counts, bins) = ([0u8; 3], [2, 0, 2]);
    /// section![mut counts[bins[..]]].unpack_with(&[1, 1, 1], combine::add)?;
    /// assert_eq!(counts, [1, 0, 2]);
    /// # Ok::<(), stridewise::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`unpack`](Unpack::unpack), before any call of `combine`.
    fn unpack_with(&mut self, bytes: &[u8], combine: impl FnMut(&mut T, T)) -> Result<(), Error>;
}

/// Checks `bytes` for `target`, and gives what combines them into each of its elements in turn.
///
/// # Safety
/// The packed bytes of `target` are `T`s, and the result is called at most once for each, while
/// `bytes` is borrowed.
#[inline(always)]
pub(super) unsafe fn combiner<T: Datatype + Clone, U: Unpack + ?Sized, F: FnMut(&mut T, T)>(
    target: &U,
    bytes: &[u8],
    mut combine: F,
) -> Result<impl FnMut(&mut T) + use<T, U, F>, Error> {
    check(target, bytes)?;
    let mut unread = bytes.as_ptr_range();
    Ok(move |element: &mut T| {
        debug_assert!(unread.end.addr() - unread.start.addr() >= packed_size::<T>());
        let mut incoming = element.clone();
        // SAFETY: `check` found a valid `T` in the bytes for each element.
        unsafe {
            apply::<T, UNPACK>(&mut incoming, unread.start.cast_mut());
            unread.start = unread.start.add(packed_size::<T>());
        }
        combine(element, incoming);
    })
}

macro_rules! impl_unpack_with {
    ($($(#[$only:meta])? $type:ty $(where $length:ident)?;)*) => {$(
        $(#[$only])?
        impl<T: Datatype + Clone $(, const $length: usize)?> UnpackWith<T> for $type {
            #[inline]
            fn unpack_with(&mut self, bytes: &[u8], combine: impl FnMut(&mut T, T)) -> Result<(), Error> {
                // SAFETY: the iterator gives each element once.
                let combiner = unsafe { combiner(self, bytes, combine) }?;
                self.iter_mut().for_each(combiner);
                Ok(())
            }
        }
    )*};
}
impl_unpack_with! {
    [T];
    &mut [T];
    [T; N] where N;
    #[cfg(feature = "alloc")] alloc::vec::Vec<T>;
    #[cfg(feature = "alloc")] alloc::boxed::Box<[T]>;
    SectionMut<'_, T, RANK> where RANK;
}
