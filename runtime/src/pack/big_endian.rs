//! Moving values of a known type to and from big-endian bytes, with each scalar swapped as it moves.

use core::slice;

use super::datatype::{BIG_ENDIAN, Datatype, PACK, UNPACK, apply, packed_size, unit_of_run};
use crate::copy::{self, Direction};
use crate::describe::Error;

/// Refuses a `#[datatype(bytes)]` field that is aligned, and so holds numbers wider than a byte.
#[inline(always)]
pub(super) fn check_fields(opaque_alignments: u32) -> Result<(), Error> {
    if opaque_alignments <= 1 {
        return Ok(());
    }
    Err(Error::BadArgument {
        call: "big_endian",
        argument: "the alignment of a `#[datatype(bytes)]` field",
        entry: None,
        value: 1 << opaque_alignments.ilog2(),
        rule: "the numbers in it are unknown and cannot be swapped; make the field a \
               `Datatype`, such as an array of them, or give it a type of alignment",
        limit: 1,
    })
}

/// Moves `count` values, `stride` bytes apart from `first`, to or from their big-endian bytes.
///
/// # Safety
/// As for [`apply`], for each of them.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) unsafe fn move_row<T: Datatype>(
    direction: Direction,
    first: *mut u8,
    stride: isize,
    count: usize,
    packed: *mut u8,
) {
    let (size, len) = (packed_size::<T>(), count * packed_size::<T>());
    // SAFETY: the packed bytes are those of the caller's values, and lie apart from them. If each
    // value is one run and they abut, so are all together.
    unsafe {
        if let Some(width) = const { unit_of_run(T::LAYOUT, PACK | BIG_ENDIAN) }
            && stride == size as isize
        {
            let (to, from) = direction.order(first.wrapping_offset(T::LAYOUT.true_lb()), packed);
            return copy::swap(to, from, len, width);
        }
        match (direction, count) {
            (Direction::Pack, 1) => _ = apply::<T, { PACK | BIG_ENDIAN }>(first.cast(), packed),
            (Direction::Unpack, 1) => _ = apply::<T, { UNPACK | BIG_ENDIAN }>(first.cast(), packed),
            (Direction::Pack, _) => {
                pack_row::<T>(first, stride, slice::from_raw_parts_mut(packed, len))
            }
            (Direction::Unpack, _) => {
                unpack_row::<T>(first, stride, slice::from_raw_parts(packed, len))
            }
        }
    }
}

/// [`move_row`] to pack. The slice tells the optimiser that no store changes a field, so that it
/// can swap several at once.
#[inline]
unsafe fn pack_row<T: Datatype>(first: *mut u8, stride: isize, out: &mut [u8]) {
    for (to, index) in out.chunks_exact_mut(packed_size::<T>()).zip(0..) {
        // SAFETY: these are one of the caller's values and its bytes.
        unsafe {
            apply::<T, { PACK | BIG_ENDIAN }>(first.offset(index * stride).cast(), to.as_mut_ptr())
        };
    }
}

/// The same to unpack.
#[inline]
unsafe fn unpack_row<T: Datatype>(first: *mut u8, stride: isize, bytes: &[u8]) {
    for (from, index) in bytes.chunks_exact(packed_size::<T>()).zip(0..) {
        let (value, from) = (first.wrapping_offset(index * stride), from.as_ptr().cast_mut());
        // SAFETY: these are one of the caller's values and its bytes, which are only read.
        unsafe { apply::<T, { UNPACK | BIG_ENDIAN }>(value.cast(), from) };
    }
}
