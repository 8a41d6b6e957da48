//! Packing gathers and scatters.

use core::ops::Range;

use super::elements::Facts;
use super::raw::{Handle, Place, Region, Source, Target};
use super::{Datatype, Pack, Unpack};
use crate::kernel::{self, Direction};
use crate::notation::map::{IndexList, Map, MapAxis};
use crate::notation::{Gather, Scatter};

/// Moves whole elements, in order, so that the last of a repeated index wins.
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
    if let [MapAxis { index_stride, list: Some(list), .. }] = map.axes[..]
        && (index_stride, list.scale) == (list.kind.width.into(), size_of::<T>() as isize)
    {
        // SAFETY: the caller's, and the list is a dense array of the type that each arm names.
        unsafe {
            match (list.kind.width, list.kind.signed) {
                (4, false) => {
                    return move_by_slice::<T, u32>(map.first, list, direction, numbers, packed);
                }
                (4, true) => {
                    return move_by_slice::<T, i32>(map.first, list, direction, numbers, packed);
                }
                (8, _) => {
                    return move_by_slice::<T, i64>(map.first, list, direction, numbers, packed);
                }
                _ => {}
            }
        }
    }
    // SAFETY: the caller's; `packed` steps through the bytes of one element at a time.
    unsafe {
        map.addresses(numbers).fold(packed, |packed, element| {
            Facts::<T>::move_one(direction, element, packed);
            packed.add(Facts::<T>::SIZE)
        });
    }
}

/// [`move_whole`] for the usual case, a slice of indices into a slice, where an address costs no
/// arithmetic.
///
/// # Safety
/// As for `move_whole`, where element `i` is the `T` at entry `i` of `list` from `first`.
#[cfg_attr(not(debug_assertions), inline(always))]
unsafe fn move_by_slice<T: Datatype, I: Copy + Into<i64>>(
    first: *mut u8,
    list: IndexList,
    direction: Direction,
    numbers: Range<usize>,
    packed: *mut u8,
) {
    // SAFETY: the list is borrowed, and has an entry for each number. The rest is the caller's.
    unsafe {
        let start = list.first.cast::<I>().add(numbers.start);
        let entries = core::slice::from_raw_parts(start, numbers.len());
        match direction {
            Direction::Pack => move_entries::<T, I, true>(first.cast(), entries, packed),
            Direction::Unpack => move_entries::<T, I, false>(first.cast(), entries, packed),
        }
    }
}

/// A function of its own, so that its loops have the registers wherever it is called.
///
/// # Safety
/// As for [`move_by_slice`], with the entries cut out.
#[inline(never)]
unsafe fn move_entries<T: Datatype, I: Copy + Into<i64>, const PACK: bool>(
    first: *mut T,
    entries: &[I],
    packed: *mut u8,
) {
    // SAFETY: `follow` gives each entry's number and element, in order when unpacking.
    let each = move |number: usize, element: *mut T| unsafe {
        let direction = if PACK { Direction::Pack } else { Direction::Unpack };
        Facts::<T>::move_one(direction, element.cast(), packed.add(number * Facts::<T>::SIZE));
    };
    // A store to a listed place holds up the loads behind it, so unpacking reads further ahead.
    if PACK {
        kernel::follow::<T, I, 2, false>(first, entries, each);
    } else if const { Facts::<T>::SIZE <= 64 } {
        kernel::follow::<T, I, 8, true>(first, entries, each);
    } else {
        kernel::follow::<T, I, 1, true>(first, entries, each);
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
            match direction {
                _ if whole == 0 => map.addresses(number..number + 1).for_each(|element| {
                    let mut nest = T::__ELEMENT.nest();
                    kernel::move_range(direction, &nest.repeat([]), element, skip, packed, moved);
                }),
                Direction::Pack => {
                    move_whole::<T, RANK>(map, Direction::Pack, number..number + whole, packed)
                }
                Direction::Unpack => {
                    move_whole::<T, RANK>(map, Direction::Unpack, number..number + whole, packed)
                }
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
