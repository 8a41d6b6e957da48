//! Packing values, slices and sections of a `Datatype`.

#[cfg(feature = "alloc")]
use alloc::{boxed::Box, vec::Vec};
use core::marker::PhantomData;
use core::ops::Range;
use core::ptr::NonNull;

use super::big_endian;
use super::data::{Array, Data, Handle, Place, Region, Visit, move_repeats};
use super::datatype::{
    BIG_ENDIAN, CHECK, Datatype, PACK, UNPACK, all_pass, move_row, packed_size, packed_size_of,
};
use super::traits::{impl_pack, impl_unpack};
use crate::copy::{self, Direction};
use crate::describe::Descriptor;
use crate::nest::{Positions, for_each};
use crate::plan::Element;
use crate::view::{Section, SectionMut};

/// A strided array of `T`, which every value, slice and section is a case of.
struct Elements<T, const RANK: usize> {
    first: *mut u8,
    len: usize,
    shape: [usize; RANK],
    strides: [isize; RANK],
    element: PhantomData<T>,
}

impl<T> Elements<T, 1> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn slice(Handle { ptr: first, len }: Handle) -> Self {
        Self { first, len, shape: [len], strides: [size_of::<T>() as isize], element: PhantomData }
    }
}

impl<T, const RANK: usize> Elements<T, RANK> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn section(base: NonNull<u8>, descriptor: Descriptor<RANK>) -> Self {
        let first = base.as_ptr().wrapping_add(descriptor.offset());
        let (len, shape, strides) = (descriptor.len(), descriptor.shape(), descriptor.strides());
        Self { first, len, shape, strides, element: PhantomData }
    }
}

impl<T: Datatype, const RANK: usize> Data for Elements<T, RANK> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn size(&self) -> usize {
        packed_size_of::<T>(self.len)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn accepts(&self, packed: &[u8]) -> bool {
        all_pass::<T, CHECK>(packed)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn move_all(&self, direction: Direction, packed: *mut u8) {
        let Self { first, shape, strides, .. } = *self;
        let (mut dense, mut size, mut axis) = ([0; RANK], packed_size::<T>() as isize, RANK);
        while axis > 0 {
            axis -= 1;
            dense[axis] = size;
            // Only a product that a 0 cancels can wrap.
            size = size.wrapping_mul(shape[axis] as isize);
        }
        if const { T::LAYOUT.is_single_run() } {
            let run = first.wrapping_offset(const { T::LAYOUT.true_lb() });
            let (dst, src) = direction.order(run, packed);
            let (dst_strides, src_strides) = direction.order(strides, dense);
            // SAFETY: one side is the run of each element, and the other the caller's bytes.
            unsafe { copy::copy(dst, dst_strides, src, src_strides, shape, packed_size::<T>()) };
        } else if !copy::is_small(self.len, self.size()) {
            // SAFETY: these axes around `T` are the elements. Lending copies keeps the originals
            // in registers on the other paths.
            unsafe {
                move_records(direction, &T::__ELEMENT, first, &{ shape }, &{ strides }, packed)
            };
        } else if self.len > 0 {
            for_each(
                &Positions::axes(shape, [strides, dense]),
                [0; 2],
                #[cfg_attr(not(debug_assertions), inline(always))]
                // SAFETY: the offsets are those of one element, in the data and in the packed bytes.
                |[element, at]| unsafe {
                    match direction {
                        Direction::Pack => {
                            move_row::<T, PACK>(first.offset(element), 0, 1, packed.offset(at))
                        }
                        Direction::Unpack => {
                            move_row::<T, UNPACK>(first.offset(element), 0, 1, packed.offset(at))
                        }
                    }
                },
            );
        }
    }

    fn regions(&self, visit: Visit<'_>) {
        T::__ELEMENT.with_dataloop(&self.shape, &self.strides, |dataloop| {
            let place = Place::Dataloop(self.first, dataloop);
            visit(&Region { element: T::LAYOUT, size: self.size(), place });
        });
    }

    #[inline(always)]
    fn as_array(&self) -> Option<Array<'_>> {
        let (first, element) = (self.first.wrapping_offset(T::LAYOUT.true_lb()), T::LAYOUT);
        element.is_single_run().then_some(Array {
            first,
            element,
            shape: &self.shape,
            strides: &self.strides,
        })
    }

    #[inline(always)]
    fn opaque_alignments(&self) -> u32 {
        if self.len > 0 { const { T::LAYOUT.opaque_alignments() } } else { 0 }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn accepts_big_endian(&self, packed: &[u8]) -> bool {
        all_pass::<T, { CHECK | BIG_ENDIAN }>(packed)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn move_big_endian(&self, direction: Direction, range: Range<usize>, packed: *mut u8) {
        let size = packed_size::<T>();
        // SAFETY: the rows divide the whole elements of the range.
        unsafe {
            move_repeats(
                (self, size),
                direction,
                range,
                packed,
                #[cfg_attr(not(debug_assertions), inline(always))]
                |mut numbers, mut packed| {
                    let mut positions = Positions::new(self.shape, [self.strides]);
                    positions.skip::<false>(numbers.start);
                    let [stride] = positions.row_strides();
                    while let Some(([row], len)) = positions.next_row::<false>(numbers.len()) {
                        big_endian::move_row::<T>(
                            direction,
                            self.first.offset(row),
                            stride,
                            len,
                            packed,
                        );
                        (numbers.start, packed) = (numbers.start + len, packed.add(len * size));
                    }
                },
            );
        }
    }
}

/// # Safety
/// As for [`copy::move_all`], with these axes around `element`.
pub(super) unsafe fn move_records(
    direction: Direction,
    element: &Element,
    first: *mut u8,
    shape: &[usize],
    strides: &[isize],
    packed: *mut u8,
) {
    // SAFETY: the dataloop has just the runs that the caller vouches for.
    element.with_dataloop(shape, strides, |dataloop| unsafe {
        copy::move_all(direction, &dataloop, first, packed)
    });
}

// SAFETY: the elements are exactly those that the value owns or borrows, and `Datatype` vouches
// that `T`'s layout and its per-field code name the same fields.
impl_pack!([T: Datatype] T, Handle::of_value, |one| Elements::<T, 1>::slice(Handle { len: 1, ..one }));
impl_pack!([T: Datatype] [T], Handle::of_slice, |slice| Elements::<T, 1>::slice(slice));
impl_pack!([T: Datatype] &[T], Handle::of_slice, |slice| Elements::<T, 1>::slice(slice));
impl_pack!([T: Datatype] &mut [T], Handle::of_slice, |slice| Elements::<T, 1>::slice(slice));
#[cfg(feature = "alloc")]
impl_pack!([T: Datatype] Vec<T>, Handle::of_slice, |slice| Elements::<T, 1>::slice(slice));
#[cfg(feature = "alloc")]
impl_pack!([T: Datatype] Box<[T]>, Handle::of_slice, |slice| Elements::<T, 1>::slice(slice));
impl_pack!(view [T: Datatype, const RANK: usize] Section<'_, T, RANK>, |section| {
    Elements::<T, RANK>::section(section.base(), section.descriptor())
});
impl_pack!(view [T: Datatype, const RANK: usize] SectionMut<'_, T, RANK>, |section| {
    Elements::<T, RANK>::section(section.base(), section.descriptor())
});

// SAFETY: a unique borrow of the value gives each of its elements once, to write.
impl_unpack!([T: Datatype] T, |one| Handle::of_slice_mut(core::slice::from_mut(one)));
impl_unpack!([T: Datatype] [T], Handle::of_slice_mut);
impl_unpack!([T: Datatype] &mut [T], Handle::of_slice_mut);
#[cfg(feature = "alloc")]
impl_unpack!([T: Datatype] Vec<T>, Handle::of_slice_mut);
#[cfg(feature = "alloc")]
impl_unpack!([T: Datatype] Box<[T]>, Handle::of_slice_mut);
impl_unpack!([T: Datatype, const RANK: usize] SectionMut<'_, T, RANK>, Handle::of_value);

/// Appends the records in `bytes` to `records`, and returns how many there were. Skipped fields
/// take their value from `T::default()`.
///
/// ```
/// use stridewise::{Pack, unpack_extend};
///
/// let mut arrived = vec![(1u8, 0.5f32)];
/// unpack_extend(&mut arrived, &[(2u8, 1.5f32), (3, 2.5)].pack_to_vec())?;
/// assert_eq!(arrived, [(1, 0.5), (2, 1.5), (3, 2.5)]);
/// # Ok::<(), stridewise::Error>(())
/// ```
///
/// # Errors
/// [`PartialRecord`](crate::Error::PartialRecord) or [`InvalidValue`](crate::Error::InvalidValue),
/// with `records` as it was.
#[cfg(feature = "alloc")]
pub fn unpack_extend<T: Datatype + Default>(
    records: &mut Vec<T>,
    bytes: &[u8],
) -> Result<usize, crate::Error> {
    use super::traits::Unpack;

    let (len, record, before) = (bytes.len(), packed_size::<T>(), records.len());
    let count = len.checked_div(record).unwrap_or(0);
    if count * record != len {
        return Err(crate::Error::PartialRecord { len, record });
    }
    records.extend(core::iter::repeat_with(T::default).take(count));
    records[before..].unpack(bytes).map(|()| count).inspect_err(|_| records.truncate(before))
}
