//! Packing views whose rank is a value, as those of a fixed rank pack.

use core::ops::Range;

use super::data::{Data, Handle, Place, Region, Visit, data};
use super::datatype::{Datatype, packed_size_of};
use super::elements::move_records;
use super::traits::{impl_pack, impl_unpack};
use crate::copy::Direction;
use crate::describe::dynamic::at_fixed_rank;
use crate::view::{DynSection, DynSectionMut};

macro_rules! dynamic_data {
    ($($View:ident),*) => {$(
        impl<T: Datatype> Data for &$View<'_, T> {
            #[inline]
            fn size(&self) -> usize {
                packed_size_of::<T>(self.len())
            }

            #[inline]
            fn accepts(&self, packed: &[u8]) -> bool {
                data::<[T]>(&[]).accepts(packed)
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            unsafe fn move_all(&self, direction: Direction, packed: *mut u8) {
                /// Each rank and direction is a function of its own, which keeps its loops in registers.
                #[inline(never)]
                unsafe fn at_rank<T: Datatype, const RANK: usize, const PACKS: bool>(view: &$View<'_, T>, packed: *mut u8) {
                    let direction = if PACKS { Direction::Pack } else { Direction::Unpack };
                    // SAFETY: the padded section has the same elements, reached through the same pointer.
                    unsafe { data(&view.padded::<RANK>()).move_all(direction, packed) }
                }

                // SAFETY: the contract is the same, and these are the view's own axes.
                unsafe {
                    at_fixed_rank!(self.rank(), RANK => match direction {
                        Direction::Pack => at_rank::<T, RANK, true>(self, packed),
                        Direction::Unpack => at_rank::<T, RANK, false>(self, packed),
                    }, else {
                        let (first, strides) = (self.as_ptr().cast_mut().cast(), self.descriptor().strides());
                        move_records(direction, &T::__ELEMENT, first, self.shape(), strides, packed)
                    })
                }
            }

            #[inline(never)]
            fn regions(&self, visit: Visit<'_>) {
                T::__ELEMENT.with_dataloop(self.shape(), self.descriptor().strides(), |dataloop| {
                    let place = Place::Dataloop(self.as_ptr().cast_mut().cast(), dataloop);
                    visit(&Region { element: T::LAYOUT, size: self.size(), place });
                });
            }

            #[inline]
            fn opaque_alignments(&self) -> u32 {
                if self.is_empty() { 0 } else { const { T::LAYOUT.opaque_alignments() } }
            }

            #[inline]
            fn accepts_big_endian(&self, packed: &[u8]) -> bool {
                data::<[T]>(&[]).accepts_big_endian(packed)
            }

            unsafe fn move_big_endian(
                &self,
                direction: Direction,
                range: Range<usize>,
                packed: *mut u8,
            ) {
                // SAFETY: as for `move_all`.
                at_fixed_rank!(self.rank(), RANK => unsafe {
                    data(&self.padded::<RANK>()).move_big_endian(direction, range, packed)
                })
            }
        }

        // SAFETY: the data is that of a section of the same elements.
        impl_pack!(view [T: Datatype] $View<'_, T>, |section| section);
    )*};
}
dynamic_data!(DynSection, DynSectionMut);

// SAFETY: the view holds each of its elements once, to write.
impl_unpack!([T: Datatype] DynSectionMut<'_, T>, Handle::of_value);

#[cfg(feature = "alloc")]
impl crate::DynDescriptor {
    /// The plan that selects the same elements, each laid out as `element`. This moves data whose
    /// type, too, is known only at run time.
    ///
    /// # Errors
    /// As for [`Descriptor::to_plan`](crate::Descriptor::to_plan).
    ///
    /// ```
    /// use stridewise::{DynDescriptor, Layout, Pack, Subscripts};
    ///
    /// let words = DynDescriptor::new(3, &[4])?.slice(Subscripts::parse("::-2")?)?;
    /// let plan = words.to_plan(&Layout::contiguous(3, &Layout::U8))?;
    /// assert_eq!(plan.over(b"onetwosixten", 0, 1)?.pack_to_vec(), b"tentwo");
    /// # Ok::<(), stridewise::Error>(())
    /// ```
    pub fn to_plan(&self, element: &crate::Layout<'_>) -> Result<crate::Plan, crate::Error> {
        use alloc::vec::Vec;

        // Layouts nest only so deep, and an axis of length 1 needs none.
        let axes = self.shape().iter().zip(self.strides()).filter(|&(&len, _)| len != 1);
        let (shape, strides): (Vec<usize>, Vec<isize>) = axes.unzip();
        super::plan::strided(element, self.elem_size(), self.offset(), &shape, &strides)
    }
}
