//! Packing gathers and scatters.

use core::cell::RefCell;
use core::marker::PhantomData;
use core::ops::Range;

use super::data::{Data, Gathered, Handle, Place, Region, Visit, move_repeats};
use super::datatype::{
    BIG_ENDIAN, CHECK, Datatype, PACK, UNPACK, all_pass, apply, packed_size, packed_size_of,
};
use super::traits::{impl_pack, impl_unpack};
use super::unpack_with::{UnpackWith, combiner};
use crate::copy::Direction;
use crate::describe::Error;
use crate::view::lists::Listed;
use crate::view::{Gather, Scatter};

/// Invariant: each address is a `T`, and those and the index lists are borrowed.
struct Elements<'a, T, const RANK: usize>(&'a Listed<RANK>, PhantomData<T>);

impl<T: Datatype, const RANK: usize> Elements<'_, T, RANK> {
    /// [`Gathered::move_elements`], by one of these two operations of [`apply`].
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn apply_to_each<const PACKING: u8, const UNPACKING: u8>(
        &self,
        direction: Direction,
        numbers: Range<usize>,
        packed: *mut u8,
    ) {
        debug_assert!(numbers.end <= self.0.len());
        let at = move |place: usize| packed.wrapping_add(place * packed_size::<T>());
        // SAFETY: the lists are borrowed, and `visit` gives each element with its place in `numbers`.
        unsafe {
            match direction {
                Direction::Pack => self.0.visit::<T, false>(numbers, move |place, element| {
                    apply::<T, PACKING>(element, at(place));
                }),
                Direction::Unpack => self.0.visit::<T, true>(numbers, move |place, element| {
                    apply::<T, UNPACKING>(element, at(place));
                }),
            }
        }
    }
}

impl<T: Datatype, const RANK: usize> Gathered for Elements<'_, T, RANK> {
    fn address(&self, number: usize) -> *mut u8 {
        self.0.nth(number).expect("the element exists")
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn move_elements(&self, direction: Direction, numbers: Range<usize>, packed: *mut u8) {
        // SAFETY: the contract is the same.
        unsafe { self.apply_to_each::<PACK, UNPACK>(direction, numbers, packed) }
    }
}

impl<T: Datatype, const RANK: usize> Data for Elements<'_, T, RANK> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn size(&self) -> usize {
        packed_size_of::<T>(self.0.len())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn accepts(&self, packed: &[u8]) -> bool {
        all_pass::<T, CHECK>(packed)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn move_all(&self, direction: Direction, packed: *mut u8) {
        // SAFETY: these are all the elements, for which the caller vouches.
        unsafe {
            #[cfg(feature = "alloc")]
            if const { RANK > 1 && T::LAYOUT.is_single_run() } && direction == Direction::Pack {
                let run = crate::Run { offset: T::LAYOUT.true_lb(), len: packed_size::<T>() };
                if self.0.try_copy_runs(run, packed) {
                    return;
                }
            }
            self.move_elements(direction, 0..self.0.len(), packed);
        }
    }

    fn regions(&self, visit: Visit<'_>) {
        let place = Place::Gather(self, &T::__ELEMENT);
        visit(&Region { element: T::LAYOUT, size: self.size(), place });
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn accepts_big_endian(&self, packed: &[u8]) -> bool {
        all_pass::<T, { CHECK | BIG_ENDIAN }>(packed)
    }

    unsafe fn move_big_endian(&self, direction: Direction, range: Range<usize>, packed: *mut u8) {
        // SAFETY: the contract is the same.
        unsafe {
            move_repeats(
                (self, packed_size::<T>()),
                direction,
                range,
                packed,
                |numbers, packed| {
                    self.apply_to_each::<{ PACK | BIG_ENDIAN }, { UNPACK | BIG_ENDIAN }>(
                        direction, numbers, packed,
                    )
                },
            );
        }
    }
}

// SAFETY: the invariant of `Elements` is that of the views.
impl_pack!(view ['a, T: Datatype, const RANK: usize, L: 'a] Gather<'a, T, RANK, L>, |gather| {
    Elements::<'a, T, RANK>(&gather.listed, PhantomData)
});
impl_pack!(view ['a, T: Datatype, const RANK: usize, L: 'a] Scatter<'a, T, RANK, L>, |scatter| {
    Elements::<'a, T, RANK>(&scatter.elements.listed, PhantomData)
});
// SAFETY: a scatter borrows its elements exclusively. It may repeat one, as its region says.
impl_unpack!(['a, T: Datatype, const RANK: usize, L: 'a] Scatter<'a, T, RANK, L>, Handle::of_value);

impl<'a, T: Datatype + Clone, const RANK: usize, L: 'a> UnpackWith<T> for Scatter<'a, T, RANK, L> {
    fn unpack_with(&mut self, bytes: &[u8], combine: impl FnMut(&mut T, T)) -> Result<(), Error> {
        // SAFETY: `update` gives each entry of the scatter once, in order.
        let combiner = RefCell::new(unsafe { combiner(self, bytes, combine) }?);
        self.update(|_, element| combiner.borrow_mut()(element));
        Ok(())
    }
}
