//! Making a value from packed bytes, without first having one.

use super::big_endian;
use super::datatype::{BIG_ENDIAN, CHECK, Datatype, UNPACK, all_pass, make, packed_size};
use super::scalars;
use crate::describe::Error;
use crate::describe::layout::encoding::SKIPPED;
use crate::describe::message::message;

/// Makes a `T` from the start of `bytes`, and returns it with the rest of them.
///
/// It does not build if `T` has a `#[datatype(skip)]` field, which would have no value. One marked
/// `#[datatype(default)]` gets its type's default.
///
/// ```
/// use stridewise::{Pack, unpack_new};
///
/// let bytes = (2u16, Some('x'), 7u8).pack_to_vec();
/// let (count, rest) = unpack_new::<u16>(&bytes)?;
/// let (letter, rest) = unpack_new::<Option<char>>(rest)?;
/// assert_eq!((count, letter, rest), (2, Some('x'), &[7][..]));
/// # Ok::<(), stridewise::Error>(())
/// ```
///
/// # Errors
/// [`Error::BufferLength`] if there are too few bytes, or [`Error::InvalidValue`].
#[inline]
pub fn unpack_new<T: Datatype>(bytes: &[u8]) -> Result<(T, &[u8]), Error> {
    const { refuse_skipped::<T>() };
    // SAFETY: `refuse_skipped` has passed.
    unsafe { checked::<T, CHECK, UNPACK>(bytes) }
}

/// [`unpack_new`], for bytes that have each scalar's most significant byte first.
///
/// ```
/// let (length, body) = stridewise::unpack_new_big_endian::<u16>(&[1, 2, 9])?;
/// assert_eq!((length, body), (0x0102, &[9][..]));
/// # Ok::<(), stridewise::Error>(())
/// ```
///
/// # Errors
/// As for `unpack_new` and [`Unpacker::try_big_endian`](crate::Unpacker::try_big_endian).
#[inline]
pub fn unpack_new_big_endian<T: Datatype>(bytes: &[u8]) -> Result<(T, &[u8]), Error> {
    const { refuse_skipped::<T>() };
    big_endian::check_fields(const { T::LAYOUT.opaque_alignments() })?;
    // SAFETY: `refuse_skipped` has passed.
    unsafe { checked::<T, { CHECK | BIG_ENDIAN }, { UNPACK | BIG_ENDIAN }>(bytes) }
}

#[track_caller]
const fn refuse_skipped<T: Datatype>() {
    if T::LAYOUT.skips() & SKIPPED != 0 {
        message!(
            "a value cannot be made from bytes, since a `#[datatype(skip)]` field would have none; "
            "write `#[datatype(default)]` instead, or unpack into a value that you have"
        )
        .panic();
    }
}

/// Checks and unpacks by these two operations, which have one byte order.
///
/// # Safety
/// A `T` holds no `skip` field.
#[inline(always)]
unsafe fn checked<T: Datatype, const CHECKING: u8, const UNPACKING: u8>(
    bytes: &[u8],
) -> Result<(T, &[u8]), Error> {
    let (expected, actual) = (packed_size::<T>(), bytes.len());
    let (own, rest) =
        bytes.split_at_checked(expected).ok_or(Error::BufferLength { expected, actual })?;
    if !all_pass::<T, CHECKING>(own) {
        let invalid = scalars::first_invalid(T::LAYOUT, 0, own, 0, CHECKING != CHECK);
        return Err(invalid.expect("both checks ask the same layouts"));
    }
    // SAFETY: the length and the values have just passed, and unpacking only reads the bytes.
    Ok((unsafe { make::<T, UNPACKING>(own.as_ptr().cast_mut()) }, rest))
}
