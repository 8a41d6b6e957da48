//! Indexing one axis at a time, as in `c[i][j]`.

use core::ops::{Index, IndexMut};
use core::ptr::{from_mut, from_ref, slice_from_raw_parts, slice_from_raw_parts_mut};

use super::index::out_of_bounds;
use super::{Section, SectionMut, Shifted};

/// The view `V`, with an index given for all but its last `LEFT` axes. It is what lets a view of rank 2 to 8
/// be indexed as a nested array is, and all that it can do is take the next index.
///
/// ```
/// let mut data = [0; 6];
/// let mut table = stridewise::SectionMut::new(&mut data, [2, 3])?;
/// table[1][2] = 5;
/// assert_eq!((table[1][2], table[[1, 2]]), (5, 5));
/// # Ok::<(), stridewise::Error>(())
/// ```
#[repr(C)]
pub struct Indexed<V, const LEFT: usize> {
    view: V,
    /// Its length is the byte offset so far, which a reference thus carries along.
    offset: [()],
}

/// A view that can be [`Indexed`].
#[allow(unnameable_types, reason = "users must not implement it")]
pub trait View {
    type Element;
    type Index;

    fn first(&self) -> *mut Self::Element;

    /// The offset of `index` on the axis that is `left` from the end. Panics if there is no such index.
    fn offset(&self, left: usize, index: Self::Index) -> isize;
}

/// One whose elements are borrowed exclusively.
#[allow(unnameable_types, reason = "users must not implement it")]
pub trait ViewMut: View {}

impl<T, const RANK: usize> ViewMut for SectionMut<'_, T, RANK> {}
impl<T, const RANK: usize> ViewMut for Shifted<SectionMut<'_, T, RANK>, RANK> {}

macro_rules! views {
    ($($Section:ident)*) => {$(
        impl<T, const RANK: usize> View for $Section<'_, T, RANK> {
            type Element = T;
            type Index = usize;

            #[inline]
            fn first(&self) -> *mut T {
                self.base().as_ptr().wrapping_add(self.descriptor().offset()).cast()
            }

            #[inline]
            #[track_caller]
            fn offset(&self, left: usize, index: usize) -> isize {
                let (axis, len) = (RANK - left, self.shape()[RANK - left]);
                if index >= len {
                    out_of_bounds(axis, index as i128, 0, len);
                }
                // This wraps only in an empty view, where a later axis refuses.
                self.descriptor().strides()[axis].wrapping_mul(index as isize)
            }
        }

        impl<T, const RANK: usize> View for Shifted<$Section<'_, T, RANK>, RANK> {
            type Element = T;
            type Index = isize;

            #[inline]
            fn first(&self) -> *mut T {
                View::first(&self.section)
            }

            #[inline]
            #[track_caller]
            fn offset(&self, left: usize, index: isize) -> isize {
                let axis = RANK - left;
                let (lower, len) = (self.lower[axis], self.section.shape()[axis]);
                if index < lower || index.abs_diff(lower) >= len {
                    out_of_bounds(axis, index as i128, lower, len);
                }
                View::offset(&self.section, left, index.abs_diff(lower))
            }
        }
    )*};
}
views!(Section SectionMut);

/// `view`, which has come `offset` bytes by checked indices and has `LEFT` axes to go.
#[inline]
fn indexed<V, const LEFT: usize>(view: &V, offset: isize) -> &Indexed<V, LEFT> {
    let indexed = slice_from_raw_parts(from_ref(view).cast::<()>(), offset as usize);
    // SAFETY: an `Indexed` is its view and then no bytes, whatever its length.
    unsafe { &*(indexed as *const Indexed<V, LEFT>) }
}

#[inline]
fn indexed_mut<V, const LEFT: usize>(view: &mut V, offset: isize) -> &mut Indexed<V, LEFT> {
    let indexed = slice_from_raw_parts_mut(from_mut(view).cast::<()>(), offset as usize);
    // SAFETY: as in `indexed`.
    unsafe { &mut *(indexed as *mut Indexed<V, LEFT>) }
}

impl<V: View, const LEFT: usize> Indexed<V, LEFT> {
    #[inline]
    #[track_caller]
    fn offset(&self, index: V::Index) -> isize {
        self.view.offset(LEFT, index).wrapping_add(self.offset.len() as isize)
    }
}

impl<V: View> Index<V::Index> for Indexed<V, 1> {
    type Output = V::Element;

    #[inline]
    fn index(&self, index: V::Index) -> &V::Element {
        // SAFETY: `offset` has checked an index on each axis, so this is an element of the borrowed view.
        unsafe { &*self.view.first().byte_offset(self.offset(index)) }
    }
}

impl<V: ViewMut> IndexMut<V::Index> for Indexed<V, 1> {
    #[inline]
    fn index_mut(&mut self, index: V::Index) -> &mut V::Element {
        // SAFETY: as in `index`, and the view and its elements are borrowed exclusively.
        unsafe { &mut *self.view.first().byte_offset(self.offset(index)) }
    }
}

macro_rules! ranks {
    ($($rank:tt $left:tt),*) => {$(
        impl<V: View> Index<V::Index> for Indexed<V, $rank> {
            type Output = Indexed<V, $left>;

            #[inline]
            fn index(&self, index: V::Index) -> &Self::Output {
                indexed(&self.view, self.offset(index))
            }
        }

        impl<V: ViewMut> IndexMut<V::Index> for Indexed<V, $rank> {
            #[inline]
            fn index_mut(&mut self, index: V::Index) -> &mut Self::Output {
                let offset = self.offset(index);
                indexed_mut(&mut self.view, offset)
            }
        }

        ranks!(@ $rank $left, Section<'_, T, $rank>, SectionMut<'_, T, $rank>, usize);
        ranks!(@ $rank $left, Shifted<Section<'_, T, $rank>, $rank>, Shifted<SectionMut<'_, T, $rank>, $rank>, isize);
    )*};
    (@ $rank:tt $left:tt, $View:ty, $ViewMut:ty, $Index:ty) => {
        ranks!(@ $rank $left, $View, $Index);
        ranks!(@ $rank $left, $ViewMut, $Index);

        impl<T> IndexMut<$Index> for $ViewMut {
            #[inline]
            fn index_mut(&mut self, index: $Index) -> &mut Self::Output {
                let offset = View::offset(self, $rank, index);
                indexed_mut(self, offset)
            }
        }
    };
    (@ $rank:tt $left:tt, $View:ty, $Index:ty) => {
        impl<T> Index<$Index> for $View {
            type Output = Indexed<Self, $left>;

            #[inline]
            fn index(&self, index: $Index) -> &Self::Output {
                indexed(self, View::offset(self, $rank, index))
            }
        }
    };
}
ranks!(2 1, 3 2, 4 3, 5 4, 6 5, 7 6, 8 7);
