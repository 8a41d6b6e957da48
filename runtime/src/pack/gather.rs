//! Packing gathers and scatters.

use core::cell::RefCell;
use core::marker::PhantomData;
use core::ops::Range;

use super::data::{Data, Gathered, Handle, Place, Region, Visit};
use super::datatype::{Datatype, PACK, UNPACK, apply, are_valid, packed_size};
use super::traits::{impl_pack, impl_unpack};
use super::unpack_with::{UnpackWith, combiner};
use crate::copy::Direction;
use crate::describe::Error;
use crate::notation::map::Map;
use crate::notation::{Gather, Scatter};

/// Invariant: each address of the map is a `T`, and those and the index lists are borrowed.
struct Elements<'a, T, const RANK: usize>(&'a Map<RANK>, PhantomData<T>);

impl<T: Datatype, const RANK: usize> Gathered for Elements<'_, T, RANK> {
    fn address(&self, number: usize) -> *mut u8 {
        assert!(number < self.0.len());
        // SAFETY: the lists are borrowed, and the element exists.
        unsafe { self.0.addresses(number..number + 1) }.next().expect("one was asked for")
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn move_elements(&self, direction: Direction, numbers: Range<usize>, packed: *mut u8) {
        debug_assert!(numbers.end <= self.0.len());
        let at = move |place: usize| packed.wrapping_add(place * packed_size::<T>());
        // SAFETY: the lists are borrowed, and `visit` gives each element with its place in `numbers`.
        unsafe {
            match direction {
                Direction::Pack => self.0.visit::<T, false>(numbers, move |place, element| {
                    apply::<T, PACK>(element, at(place));
                }),
                Direction::Unpack => self.0.visit::<T, true>(numbers, move |place, element| {
                    apply::<T, UNPACK>(element, at(place));
                }),
            }
        }
    }
}

impl<T: Datatype, const RANK: usize> Data for Elements<'_, T, RANK> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn size(&self) -> usize {
        self.0.len() * packed_size::<T>()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn accepts(&self, packed: &[u8]) -> bool {
        are_valid::<T>(packed)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn move_all(&self, direction: Direction, packed: *mut u8) {
        // SAFETY: these are all the elements, for which the caller vouches.
        unsafe { self.move_elements(direction, 0..self.0.len(), packed) }
    }

    fn regions(&self, visit: Visit<'_>) {
        let place = Place::Gather(self, &T::__ELEMENT);
        visit(&Region { element: T::LAYOUT, size: self.size(), place });
    }
}

// SAFETY: the invariant of `Elements` is that of the views.
impl_pack!(view ['a, T: Datatype, const RANK: usize] Gather<'a, T, RANK>, |gather| {
    Elements::<'a, T, RANK>(&gather.map, PhantomData)
});
impl_pack!(view ['a, T: Datatype, const RANK: usize] Scatter<'a, T, RANK>, |scatter| {
    Elements::<'a, T, RANK>(&scatter.map, PhantomData)
});
// SAFETY: a scatter borrows its elements exclusively. It may repeat one, as its region says.
impl_unpack!([T: Datatype, const RANK: usize] Scatter<'_, T, RANK>, Handle::of_value);

impl<T: Datatype + Clone, const RANK: usize> UnpackWith<T> for Scatter<'_, T, RANK> {
    fn unpack_with(&mut self, bytes: &[u8], combine: impl FnMut(&mut T, T)) -> Result<(), Error> {
        // SAFETY: `visit` gives each entry of the scatter once, in order, and one at a time.
        unsafe {
            let combiner = RefCell::new(combiner(self, bytes, combine)?);
            self.map
                .visit::<T, true>(0..self.len(), |_, element| combiner.borrow_mut()(&mut *element));
        }
        Ok(())
    }
}
