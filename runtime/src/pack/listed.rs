//! Packing gathers and scatters.

use core::ops::Range;

use super::elements::Facts;
use super::raw::{Handle, Place, Region, Source, Target};
use super::{Datatype, Pack, Unpack};
use crate::kernel::{self, Direction};
use crate::notation::map::Map;
use crate::notation::{Gather, Scatter};

/// Moves whole elements. The last of a repeated index wins.
///
/// # Safety
/// As for [`kernel::move_all`], for the elements of `map` with these numbers, which are `T`s.
#[cfg_attr(not(debug_assertions), inline(always))]
unsafe fn move_whole<T: Datatype, const RANK: usize>(
    map: &Map<RANK>,
    direction: Direction,
    numbers: Range<usize>,
    packed: *mut u8,
) {
    let place = move |number: usize| packed.wrapping_add(number * Facts::<T>::SIZE);
    // SAFETY: the caller's; `visit` gives each element with its place among the packed ones.
    unsafe {
        match direction {
            Direction::Pack => map.visit::<T, false>(numbers, move |number, element| {
                T::__pack(element, place(number));
            }),
            Direction::Unpack => map.visit::<T, true>(numbers, move |number, element| {
                T::__unpack(element, place(number));
            }),
        }
    }
}

/// # Safety
/// As for [`kernel::move_range`], for the elements of `map`, which are `T`s with bytes in them.
unsafe fn move_range<T: Datatype, const RANK: usize>(
    map: &Map<RANK>,
    direction: Direction,
    mut from: usize,
    mut packed: *mut u8,
    len: usize,
) {
    let (size, end) = (Facts::<T>::SIZE, from + len);
    while from < end {
        let (number, skip) = (from / size, from % size);
        let whole = if skip == 0 { (end - from) / size } else { 0 };
        let moved = if whole > 0 { whole * size } else { (end - from).min(size - skip) };
        // SAFETY: these are whole elements, or part of one, inside the caller's range.
        unsafe {
            if whole > 0 {
                move_whole::<T, RANK>(map, direction, number..number + whole, packed);
            } else {
                map.addresses(number..number + 1).for_each(|element| {
                    let mut nest = T::__ELEMENT.nest();
                    kernel::move_range(direction, &nest.repeat([]), element, skip, packed, moved);
                });
            }
        }
        (from, packed) = (from + moved, packed.wrapping_add(moved));
    }
}

macro_rules! packs_by_its_map {
    ($view:ident) => {
        // SAFETY: the view's invariant is that each address of its map is a `T`, and that those and
        // the index lists are borrowed. The handle is to the map.
        unsafe impl<T: Datatype, const RANK: usize> Source for $view<'_, T, RANK> {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn raw_handle(&self) -> Handle {
                Handle::to(&self.map)
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            unsafe fn raw_size(handle: Handle) -> usize {
                // SAFETY: see the impl.
                unsafe { handle.view::<Map<RANK>>() }.len() * Facts::<T>::SIZE
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            unsafe fn raw_accepts(handle: Handle, packed: *const u8) -> bool {
                // SAFETY: the caller's bytes are those of all the elements.
                unsafe { Facts::<T>::accepts(packed, Self::raw_size(handle)) }
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            unsafe fn raw_move(handle: Handle, direction: Direction, packed: *mut u8) {
                // SAFETY: see the impl.
                unsafe {
                    let map = handle.view::<Map<RANK>>();
                    move_whole::<T, RANK>(map, direction, 0..map.len(), packed);
                }
            }

            unsafe fn raw_regions(handle: Handle, visit: &mut dyn FnMut(&Region<'_>)) {
                // SAFETY: see the impl.
                let (map, size) = unsafe { (handle.view::<Map<RANK>>(), Self::raw_size(handle)) };
                // SAFETY: a `RangeMover` is called only by `Region::move_range`, on its terms.
                let mover = |direction, from, packed, len| unsafe {
                    move_range::<T, RANK>(map, direction, from, packed, len);
                };
                visit(&Region { element: T::LAYOUT, size, place: Place::Listed(&mover) });
            }
        }

        #[diagnostic::do_not_recommend]
        impl<T: Datatype, const RANK: usize> Pack for $view<'_, T, RANK> {}
    };
}
packs_by_its_map!(Gather);
packs_by_its_map!(Scatter);

// SAFETY: a scatter borrows its elements exclusively. It may repeat one, so its region is `Listed`.
unsafe impl<T: Datatype, const RANK: usize> Target for Scatter<'_, T, RANK> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn raw_handle_mut(&mut self) -> Handle {
        self.raw_handle()
    }
}

#[diagnostic::do_not_recommend]
impl<T: Datatype, const RANK: usize> Unpack for Scatter<'_, T, RANK> {}
