//! Packing values, slices and sections of a `Datatype`.

#[cfg(feature = "alloc")]
use alloc::{boxed::Box, vec::Vec};
use core::marker::PhantomData;

use super::raw::{Handle, Place, Region, Source, Target};
use super::{Datatype, Pack, Unpack};
use crate::describe::Run;
use crate::kernel::{self, Direction};
use crate::plan::{Element, Record, RecordLoop};
use crate::view::{Section, SectionMut};

/// What the engine is told of `T`.
pub(crate) struct Facts<T>(PhantomData<T>);

impl<T: Datatype> Facts<T> {
    pub(crate) const SIZE: usize = T::LAYOUT.size();
    pub(crate) const IS_CHECKED: bool = T::LAYOUT.is_checked();
    pub(crate) const IS_RUN: bool = Self::SIZE == 0 || T::LAYOUT.is_single_run();
    const RUN: Run = Run { offset: T::LAYOUT.true_lb(), len: Self::SIZE };
    const RECORD: &'static Record = &Record::new(
        T::LAYOUT,
        Self::records::<true> as RecordLoop,
        Self::records::<false> as RecordLoop,
    );

    /// `T` as one leaf.
    pub(crate) const WHOLE: Element = if Self::IS_RUN {
        Element::run(Self::RUN, size_of::<T>())
    } else {
        Element::record(Self::RECORD)
    };

    /// # Safety
    /// `data` is a `T`, `packed` has its bytes, and to unpack they are valid and `data` writable.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn move_one(direction: Direction, data: *mut u8, packed: *mut u8) {
        // SAFETY: the caller's.
        unsafe {
            match direction {
                Direction::Pack => T::__pack(data.cast(), packed),
                Direction::Unpack => T::__unpack(data.cast(), packed),
            }
        }
    }

    /// A [`RecordLoop`].
    unsafe fn records<const PACK: bool>(
        data: *mut u8,
        stride: isize,
        count: usize,
        packed: *mut u8,
    ) {
        let direction = if PACK { Direction::Pack } else { Direction::Unpack };
        for index in 0..count {
            // SAFETY: the kernel passes a row of `count` records and their packed bytes.
            unsafe {
                let data = data.offset(index as isize * stride);
                Self::move_one(direction, data, packed.add(index * Self::SIZE));
            }
        }
    }

    /// # Safety
    /// `packed` has `size` readable bytes, a whole number of `T`s.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) unsafe fn accepts(packed: *const u8, size: usize) -> bool {
        if const { !Self::IS_CHECKED } {
            return true;
        }
        // With no early exit the loop vectorises.
        (0..size / Self::SIZE).fold(true, |valid, index| {
            // SAFETY: `index` is below the caller's count.
            valid & unsafe { T::__is_valid(packed.add(index * Self::SIZE)) }
        })
    }
}

/// A strided array of `T`, which every value, slice and section is a case of.
struct Elements<T, const RANK: usize> {
    first: *mut u8,
    len: usize,
    shape: [usize; RANK],
    strides: [isize; RANK],
    element: PhantomData<T>,
}

impl<T: Datatype> Elements<T, 1> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn slice(Handle { ptr: first, len }: Handle) -> Self {
        Self { first, len, shape: [len], strides: [size_of::<T>() as isize], element: PhantomData }
    }
}

impl<T: Datatype, const RANK: usize> Elements<T, RANK> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn section(
        base: core::ptr::NonNull<u8>,
        descriptor: crate::describe::Descriptor<RANK>,
    ) -> Self {
        let first = base.as_ptr().wrapping_add(descriptor.offset());
        let (len, shape, strides) = (descriptor.len(), descriptor.shape(), descriptor.strides());
        Self { first, len, shape, strides, element: PhantomData }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn size(&self) -> usize {
        self.len * Facts::<T>::SIZE
    }

    /// # Safety
    /// As for [`Source::raw_move`].
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn move_all(self, direction: Direction, packed: *mut u8) {
        let Self { first, shape, strides, .. } = self;
        let (mut dense, mut size, mut axis) = ([0; RANK], Facts::<T>::SIZE as isize, RANK);
        while axis > 0 {
            axis -= 1;
            dense[axis] = size;
            // Only a product that a 0 cancels can wrap.
            size = size.wrapping_mul(shape[axis] as isize);
        }
        if const { Facts::<T>::IS_RUN } {
            let (dst, src) = direction.order(first.wrapping_offset(Facts::<T>::RUN.offset), packed);
            let (dst_strides, src_strides) = direction.order(strides, dense);
            // SAFETY: the run of each element on one side, and the caller's bytes on the other.
            unsafe { kernel::copy(dst, dst_strides, src, src_strides, shape, Facts::<T>::SIZE) };
        } else if !kernel::is_small(self.len, self.size()) {
            // SAFETY: the caller's.
            unsafe {
                move_records(direction, &T::__ELEMENT, first, &{ shape }, &{ strides }, packed)
            };
        } else if self.len > 0 {
            let (cols, stride) =
                RANK.checked_sub(1).map_or((1, 0), |last| (shape[last], strides[last]));
            kernel::each_row(
                &shape,
                [&strides, &dense],
                #[cfg_attr(not(debug_assertions), inline(always))]
                |data, place| {
                    for col in 0..cols {
                        // SAFETY: this is one of the elements, and its place in the packed bytes.
                        unsafe {
                            let packed = packed.offset(place).add(col * Facts::<T>::SIZE);
                            Facts::<T>::move_one(
                                direction,
                                first.offset(data + col as isize * stride),
                                packed,
                            );
                        }
                    }
                },
            );
        }
    }

    fn regions(&self, visit: &mut dyn FnMut(&Region<'_>)) {
        let mut nest = T::__ELEMENT.nest();
        let place = Place::Form(self.first, nest.axes(&self.shape, &self.strides));
        visit(&Region { element: T::LAYOUT, size: self.size(), place });
    }
}

/// # Safety
/// As for [`kernel::move_all`], with these axes around `element`.
unsafe fn move_records(
    direction: Direction,
    element: &Element,
    first: *mut u8,
    shape: &[usize],
    strides: &[isize],
    packed: *mut u8,
) {
    let mut nest = element.nest();
    // SAFETY: the caller's.
    unsafe { kernel::move_all(direction, &nest.axes(shape, strides), first, packed) }
}

/// Implements `Pack`, and `Unpack` if there is a way to a writing handle, given the [`Elements`]
/// behind a handle.
macro_rules! packs_as_elements {
    (
        [$($generics:tt)*] $type:ty, $handle:ident => $elements:expr,
        $this:ident => $shared:expr $(, $unique:expr)?
    ) => {
        // SAFETY: the elements are exactly those that the value owns or borrows, and `Datatype`
        // vouches that `T`'s layout and its per-field code name the same fields.
        unsafe impl<$($generics)*> Source for $type {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn raw_handle(&self) -> Handle {
                let $this = self;
                $shared
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            unsafe fn raw_size($handle: Handle) -> usize {
                $elements.size()
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            unsafe fn raw_accepts(handle: Handle, packed: *const u8) -> bool {
                // SAFETY: the caller's bytes are those of all the elements.
                unsafe { Facts::<T>::accepts(packed, Self::raw_size(handle)) }
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            unsafe fn raw_move($handle: Handle, direction: Direction, packed: *mut u8) {
                let elements = $elements;
                // SAFETY: the caller's.
                unsafe { elements.move_all(direction, packed) }
            }

            unsafe fn raw_regions($handle: Handle, visit: &mut dyn FnMut(&Region<'_>)) {
                $elements.regions(visit);
            }
        }

        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Pack for $type {}

        packs_as_elements!(@unpack [$($generics)*] $type, $this => $($unique)?);
    };
    (@unpack [$($generics:tt)*] $type:ty, $this:ident =>) => {};
    (@unpack [$($generics:tt)*] $type:ty, $this:ident => $unique:expr) => {
        // SAFETY: a unique borrow of the value gives each of its elements once, to write.
        unsafe impl<$($generics)*> Target for $type {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn raw_handle_mut(&mut self) -> Handle {
                let $this = self;
                $unique
            }
        }

        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Unpack for $type {}
    };
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn shared<T>(slice: &[T]) -> Handle {
    Handle { ptr: slice.as_ptr().cast_mut().cast(), len: slice.len() }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn unique<T>(slice: &mut [T]) -> Handle {
    Handle { ptr: slice.as_mut_ptr().cast(), len: slice.len() }
}

packs_as_elements!(
    [T: Datatype] T, handle => Elements::<T, 1>::slice(Handle { len: 1, ..handle }),
    this => shared(core::slice::from_ref(this)), unique(core::slice::from_mut(this))
);
packs_as_elements!([T: Datatype] [T], handle => Elements::<T, 1>::slice(handle), this => shared(this), unique(this));
packs_as_elements!([T: Datatype] &[T], handle => Elements::<T, 1>::slice(handle), this => shared(this));
packs_as_elements!([T: Datatype] &mut [T], handle => Elements::<T, 1>::slice(handle), this => shared(this), unique(this));
#[cfg(feature = "alloc")]
packs_as_elements!([T: Datatype] Vec<T>, handle => Elements::<T, 1>::slice(handle), this => shared(this), unique(this));
#[cfg(feature = "alloc")]
packs_as_elements!([T: Datatype] Box<[T]>, handle => Elements::<T, 1>::slice(handle), this => shared(this), unique(this));
packs_as_elements!(
    [T: Datatype, const RANK: usize] Section<'_, T, RANK>,
    handle => {
        // SAFETY: the caller's handle is to a section that is still borrowed.
        let section = unsafe { handle.view::<Self>() };
        Elements::<T, RANK>::section(section.base(), section.descriptor())
    },
    this => Handle::to(this)
);
packs_as_elements!(
    [T: Datatype, const RANK: usize] SectionMut<'_, T, RANK>,
    handle => {
        // SAFETY: the caller's handle is to a section that is still borrowed.
        let section = unsafe { handle.view::<Self>() };
        Elements::<T, RANK>::section(section.base(), section.descriptor())
    },
    this => Handle::to(this), Handle::to(this)
);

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
    let (len, record, before) = (bytes.len(), Facts::<T>::SIZE, records.len());
    let count = len.checked_div(record).unwrap_or(0);
    if count * record != len {
        return Err(crate::Error::PartialRecord { len, record });
    }
    records.extend(core::iter::repeat_with(T::default).take(count));
    records[before..].unpack(bytes).map(|()| count).inspect_err(|_| records.truncate(before))
}
