//! What seals `Pack` and `Unpack`: where the bytes of anything that packs lie.
//!
//! A [`Source`] gives a [`Handle`], which has no type and so can be kept by a chain or a stream.
//! The handle opens as [`Data`], which moves whole, or lists its arrays as [`Region`]s.

#![allow(unnameable_types, reason = "users must not implement or call these")]

use core::mem::MaybeUninit;
use core::ops::Range;
use core::slice;

use super::scalars::{self, STAGE};
use crate::copy::{self, Direction};
use crate::describe::Layout;
use crate::plan::{Dataloop, Element};

/// A borrow of something that packs, with its type and lifetime left to the holder.
#[derive(Clone, Copy)]
pub struct Handle {
    pub(super) ptr: *mut u8,
    pub(super) len: usize,
}

// SAFETY: a handle gives no access of itself. What is reached through one is packed fields, which
// are plain bytes with no interior mutability, and descriptions that never change.
unsafe impl Send for Handle {}
// SAFETY: as above.
unsafe impl Sync for Handle {}

impl Handle {
    #[inline(always)]
    pub(super) fn of_slice<T>(slice: &[T]) -> Self {
        Self { ptr: slice.as_ptr().cast_mut().cast(), len: slice.len() }
    }

    #[inline(always)]
    pub(super) fn of_slice_mut<T>(slice: &mut [T]) -> Self {
        Self { ptr: slice.as_mut_ptr().cast(), len: slice.len() }
    }

    #[inline(always)]
    pub(super) fn of_value<T>(value: &T) -> Self {
        Self::of_slice(core::slice::from_ref(value))
    }
}

/// Something that can be read as packed bytes.
///
/// # Safety
/// While the handle's borrow lasts, its data's methods agree on one sequence of runs. Those are
/// readable, and the leaves of the regions' dataloops are alive.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be packed, since it is no `Datatype` and holds none",
    note = "your own struct or enum becomes one with `#[derive(Datatype)]`",
    note = "of a type from another crate, take the fields, as in `section![points[..].x]`, or wrap it in a struct of your own that derives"
)]
pub unsafe trait Source {
    #[doc(hidden)]
    fn raw_handle(&self) -> Handle;

    /// `handle` is from this type, and its borrow lasts while the result is used.
    #[doc(hidden)]
    unsafe fn raw_data(handle: Handle) -> impl Data;
}

/// Something that can be written from packed bytes.
///
/// # Safety
/// Through this handle the runs are writable. No byte is held twice, except that a
/// [`Place::Gather`] may repeat whole elements.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be unpacked into",
    note = "the element type must be a `Datatype`, and a section must be `section![mut …]`",
    note = "a plan needs `over_mut`, and a chain `chain_mut`"
)]
pub unsafe trait Target: Source {
    #[doc(hidden)]
    fn raw_handle_mut(&mut self) -> Handle;
}

/// The data of `source`, to read.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn data<S: Source + ?Sized>(source: &S) -> impl Data {
    // SAFETY: the handle is that of `source`, which the result borrows.
    unsafe { S::raw_data(source.raw_handle()) }
}

/// The runs behind a handle, with their types known.
pub trait Data {
    /// The packed size. It saturates, which no buffer can match and no stream accepts.
    fn size(&self) -> usize;

    /// Whether every value in `packed`, which has that size, may be stored.
    fn accepts(&self, packed: &[u8]) -> bool;

    /// # Safety
    /// `packed` has that size, apart from the runs. To unpack, the handle came from a [`Target`],
    /// and [`accepts`](Self::accepts) would pass the bytes.
    unsafe fn move_all(&self, direction: Direction, packed: *mut u8);

    fn regions(&self, visit: Visit<'_>);

    /// The same runs as one array, if they are one to each of its elements.
    #[inline(always)]
    fn as_array(&self) -> Option<Array<'_>> {
        None
    }

    /// The alignments of its `#[datatype(bytes)]` fields, or-ed together.
    fn opaque_alignments(&self) -> u32 {
        let mut all = 0;
        self.regions(&mut |region| {
            all |= if region.size > 0 { region.element.opaque_alignments() } else { 0 }
        });
        all
    }

    /// [`accepts`](Self::accepts), for big-endian bytes.
    fn accepts_big_endian(&self, packed: &[u8]) -> bool {
        let mut all = true;
        each_part(
            |visit| self.regions(visit),
            0..packed.len(),
            |region, _, part| {
                all &= scalars::first_invalid(region.element, 0, &packed[part], 0, true).is_none();
            },
        );
        all
    }

    /// Moves packed bytes `range`, to or from big-endian bytes at the start of `packed`.
    ///
    /// # Safety
    /// As for [`move_all`](Self::move_all), for those bytes, which exist and are whole scalars.
    unsafe fn move_big_endian(&self, direction: Direction, range: Range<usize>, packed: *mut u8);
}

/// Calls `visit` with each of `regions` that has some of the packed bytes `range`. It also gets
/// where those lie in the region, and where in the range.
pub(super) fn each_part(
    regions: impl FnOnce(Visit<'_>),
    range: Range<usize>,
    mut visit: impl FnMut(&Region<'_>, Range<usize>, Range<usize>),
) {
    let mut start = 0usize;
    regions(&mut |region| {
        let end = start.saturating_add(region.size);
        let (low, high) = (start.max(range.start), end.min(range.end));
        if low < high {
            visit(region, low - start..high - start, low - range.start..high - range.start);
        }
        start = end;
    });
}

/// [`Data::move_big_endian`] for `data` that repeats `size` packed bytes. `whole` moves the repeats with
/// some numbers, and the parts of one at either end go by their layout.
///
/// # Safety
/// As for that, and `whole` has the same contract.
#[inline(always)]
pub(super) unsafe fn move_repeats(
    (data, size): (&impl Data, usize),
    direction: Direction,
    range: Range<usize>,
    packed: *mut u8,
    whole: impl FnOnce(Range<usize>, *mut u8),
) {
    if range.is_empty() {
        return;
    }
    let (first, end) = (range.start.div_ceil(size), range.end / size);
    let at = |position: usize| packed.wrapping_add(position - range.start);
    // SAFETY: the three divide the range, and go in order so that the last of a repeated index wins.
    let part = |part: Range<usize>| unsafe {
        if !part.is_empty() && range.len() < data.size() {
            move_by_layout(&|visit| data.regions(visit), direction, part.clone(), at(part.start));
        }
    };
    part(range.start..range.end.min(first * size));
    if first < end {
        whole(first..end, at(first * size));
    }
    part(first.max(end) * size..range.end);
}

/// [`Data::move_big_endian`] with no types.
pub(super) unsafe fn move_by_layout(
    regions: &dyn Fn(Visit<'_>),
    direction: Direction,
    range: Range<usize>,
    packed: *mut u8,
) {
    // SAFETY: each region gets its own part of the caller's range.
    each_part(regions, range, |region, own, part| unsafe {
        region.move_big_endian(direction, own, packed.add(part.start));
    });
}

/// A strided array whose elements are each one run.
pub struct Array<'a> {
    /// The run of the first element.
    pub(super) first: *mut u8,
    pub(super) element: &'static Layout<'static>,
    pub(super) shape: &'a [usize],
    pub(super) strides: &'a [isize],
}

pub type Visit<'v> = &'v mut dyn FnMut(&Region<'_>);

/// One array of a message: back-to-back copies of `element`, which pack to `size` bytes.
pub struct Region<'a> {
    pub(crate) element: &'a Layout<'a>,
    pub(crate) size: usize,
    pub(super) place: Place<'a>,
}

/// Where a region's bytes are.
pub(super) enum Place<'a> {
    Dataloop(*mut u8, Dataloop<'a>),
    Gather(&'a dyn Gathered, &'a Element),
}

/// The elements of a gather or a scatter, numbered in packing order.
pub(super) trait Gathered {
    fn address(&self, number: usize) -> *mut u8;

    /// Moves whole elements. The last of a repeated index wins.
    ///
    /// # Safety
    /// As for [`Data::move_all`], for the elements with these numbers, which exist.
    unsafe fn move_elements(&self, direction: Direction, numbers: Range<usize>, packed: *mut u8);
}

impl Region<'_> {
    /// [`move_range`](Self::move_range), for whole scalars whose packed bytes are big-endian.
    unsafe fn move_big_endian(
        &self,
        direction: Direction,
        mut range: Range<usize>,
        mut packed: *mut u8,
    ) {
        // SAFETY: each call has this contract, for the range or for its next whole scalars.
        unsafe {
            match (self.element.uniform_width(), &self.place) {
                (width, _) if width == Some(1) || cfg!(target_endian = "big") => {
                    self.move_range(direction, range, packed);
                }
                (Some(width), Place::Dataloop(base, dataloop)) if copy::has_long_runs(dataloop) => {
                    copy::swap_range(direction, dataloop, *base, range, packed, width);
                }
                _ => {
                    while !range.is_empty() {
                        let mut end = range.end.min(range.start + STAGE);
                        end -= scalars::enclosing(self.element, end).skip;
                        self.move_staged(direction, range.start..end, packed);
                        (packed, range.start) = (packed.add(end - range.start), end);
                    }
                }
            }
        }
    }

    /// The same for at most [`STAGE`] bytes. Short runs move faster as they are, to be swapped
    /// together while they are cached.
    unsafe fn move_staged(&self, direction: Direction, range: Range<usize>, packed: *mut u8) {
        debug_assert!(range.len() <= STAGE);
        let mut stage = MaybeUninit::<[u8; STAGE]>::uninit();
        let (stage, from, len) = (stage.as_mut_ptr().cast::<u8>(), range.start, range.len());
        // SAFETY: the stage has room for the range, and is filled before it is read.
        unsafe {
            match (direction, self.element.uniform_width()) {
                (Direction::Pack, Some(width)) => {
                    self.move_range(direction, range, stage);
                    copy::swap(packed, stage, len, width);
                }
                (Direction::Unpack, Some(width)) => {
                    copy::swap(stage, packed, len, width);
                    self.move_range(direction, range, stage);
                }
                (Direction::Pack, None) => {
                    self.move_range(direction, range, packed);
                    scalars::swap_order(
                        self.element,
                        from,
                        slice::from_raw_parts_mut(packed, len),
                        false,
                    );
                }
                (Direction::Unpack, None) => {
                    stage.copy_from_nonoverlapping(packed, len);
                    scalars::swap_order(
                        self.element,
                        from,
                        slice::from_raw_parts_mut(stage, len),
                        true,
                    );
                    self.move_range(direction, range, stage);
                }
            }
        }
    }

    /// Moves packed bytes `range`, to or from the start of `packed`.
    ///
    /// # Safety
    /// As for [`Data::move_all`], for those bytes, which are inside the region.
    pub(super) unsafe fn move_range(
        &self,
        direction: Direction,
        mut range: Range<usize>,
        mut packed: *mut u8,
    ) {
        debug_assert!(range.end <= self.size);
        let (gather, element) = match &self.place {
            // SAFETY: the dataloop is the region's runs, and the range is inside it.
            Place::Dataloop(base, dataloop) => unsafe {
                return copy::move_range(
                    direction,
                    dataloop,
                    *base,
                    range.start,
                    packed,
                    range.len(),
                );
            },
            Place::Gather(gather, element) => (gather, element),
        };
        let size = self.element.size();
        while !range.is_empty() {
            let (number, skip) = (range.start / size, range.start % size);
            let whole = if skip == 0 { range.len() / size } else { 0 };
            let len = if whole > 0 { whole * size } else { range.len().min(size - skip) };
            if whole > 0 {
                // SAFETY: these are whole elements inside the range.
                unsafe { gather.move_elements(direction, number..number + whole, packed) };
            } else {
                // SAFETY: this is where the range meets that element.
                element.with_dataloop(&[], &[], |one| unsafe {
                    copy::move_range(direction, &one, gather.address(number), skip, packed, len)
                });
            }
            (range.start, packed) = (range.start + len, packed.wrapping_add(len));
        }
    }
}
