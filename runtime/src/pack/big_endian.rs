//! Moving values of a known type to and from big-endian bytes, with each scalar swapped as it moves.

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
    let size = packed_size::<T>();
    let places = (0..count).map(|index| {
        (first.wrapping_offset(index as isize * stride).cast(), packed.wrapping_add(index * size))
    });
    // SAFETY: the places are the caller's values. If each is one run and they abut, so are all.
    unsafe {
        if let Some(width) = const { unit_of_run(T::LAYOUT, PACK | BIG_ENDIAN) }
            && stride == size as isize
        {
            let (to, from) = direction.order(first.wrapping_offset(T::LAYOUT.true_lb()), packed);
            return copy::swap(to, from, count * size, width);
        }
        for (value, packed) in places {
            match direction {
                Direction::Pack => apply::<T, { PACK | BIG_ENDIAN }>(value, packed),
                Direction::Unpack => apply::<T, { UNPACK | BIG_ENDIAN }>(value, packed),
            };
        }
    }
}
