//! Sections whose indices do not start at 0.

use core::ops::{Index, IndexMut, Range};

use super::axes::{OneAbove, Rank};
use super::index::out_of_bounds;
use super::{AxisIter, Iter, IterMut, Section, SectionMut};
use crate::describe::subscript::{Bound, Stop, Subscript, descending};
use crate::{Descriptor, Error};

/// A [`Section`] or [`SectionMut`] whose axes are numbered from bounds of your choice, made by
/// `with_lower_bounds`.
///
/// It has the methods of the view inside it, and every index that they take is one of its own. It
/// packs, unpacks and iterates as that view does, and is a base for `section!`. Transposing or
/// permuting it keeps the numbering, and parts of it start at 0 again.
///
/// ```
/// // One ghost cell on either side of cells 0, 1 and 2.
/// let mut cells = [0, 10, 20, 30, 0];
/// let mut u = stridewise::SectionMut::from(&mut cells).with_lower_bounds([-1]);
/// u[-1] = u[2];
/// u[3] = u[0];
/// assert_eq!(cells, [30, 10, 20, 30, 10]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shifted<S, const RANK: usize> {
    pub(crate) section: S,
    pub(crate) lower: [isize; RANK],
}

impl<S, const RANK: usize> Shifted<S, RANK> {
    /// The first index of each axis.
    ///
    #[doc = example!(u: Section, "assert_eq!(u.lower_bounds(), [1, -1]);")]
    #[inline]
    pub const fn lower_bounds(&self) -> [isize; RANK] {
        self.lower
    }

    /// The section underneath, numbered from 0.
    ///
    #[doc = example!(u: Section, "assert_eq!(u.into_inner()[[0, 0]], u[[1, -1]]);")]
    #[inline]
    pub fn into_inner(self) -> S {
        self.section
    }

    /// Counts `index` from 0, or gives the first axis on which it is outside `shape`.
    #[inline]
    fn locate(&self, index: [isize; RANK], shape: [usize; RANK]) -> Result<[usize; RANK], usize> {
        let mut from_zero = [0; RANK];
        for (axis, lower) in self.lower.into_iter().enumerate() {
            from_zero[axis] = index[axis].abs_diff(lower);
            if index[axis] < lower || from_zero[axis] >= shape[axis] {
                return Err(axis);
            }
        }
        Ok(from_zero)
    }

    /// Counts `index` from 0, and panics with the user's own numbers if it is outside `shape`.
    #[inline]
    #[track_caller]
    fn unshifted(&self, index: [isize; RANK], shape: [usize; RANK]) -> [usize; RANK] {
        match self.locate(index, shape) {
            Ok(from_zero) => from_zero,
            Err(axis) => out_of_bounds(axis, index[axis] as i128, self.lower[axis], shape[axis]),
        }
    }

    /// The indices, counted from 0, of a subscript with a step of 1.
    #[inline]
    fn resolve(
        &self,
        axis: usize,
        subscript: Subscript,
        shape: [usize; RANK],
    ) -> Result<Range<usize>, Error> {
        let len = *shape.get(axis).ok_or(Error::NoSuchAxis { axis, rank: RANK })?;
        let pick = subscript.resolve(axis, self.lower[axis], len)?;
        Ok(pick.first..pick.first + pick.count)
    }
}

fn up_to(start: Bound, end: isize) -> Subscript {
    Subscript::Range(start, Stop::Before(Bound::At(end as i128)), 1)
}

/// Methods that take no index, and so are just those of the inner view. Each has its example.
macro_rules! forward {
    ($Section:ident: $(
        $(#[$attribute:meta])*
        [$($qualifier:tt)*] fn $name:ident[$($by:tt)*]($($argument:ident: $type:ty),*) -> $Output:ty
        $(where T: $Bound:ident)? = $example:literal;
    )*) => {$(
        #[doc = concat!("As [`", stringify!($Section), "::", stringify!($name), "`].\n")]
        #[doc = example!(u: $Section, $example)]
        $(#[$attribute])*
        #[inline]
        pub $($qualifier)* fn $name($($by)* self, $($argument: $type),*) -> $Output
        $(where T: $Bound)?
        {
            self.section.$name($($argument),*)
        }
    )*};
}

/// What both views have. What is borrowed from one lasts for `$life`.
macro_rules! shifted_reads {
    ($($Section:ident $life:lifetime),*) => {$(
        impl<'a, T, const RANK: usize> Shifted<$Section<'a, T, RANK>, RANK> {
            forward! { $Section:
                [const] fn shape[&]() -> [usize; RANK] = "assert_eq!(u.shape(), [2, 3]);";
                [const] fn len[&]() -> usize = "assert_eq!(u.len(), 6);";
                [const] fn is_empty[&]() -> bool = "assert!(!u.is_empty());";
                [const] fn descriptor[&]() -> Descriptor<RANK> =
                    "assert_eq!(u.descriptor().strides(), [12, 4]);";
                [const] fn as_ptr[&]() -> *const T = "assert_eq!(u.as_ptr(), &u[[1, -1]]);";
                [] fn as_slice[&]() -> Option<&$life [T]> =
                    "assert_eq!(u.as_slice(), Some(&[0, 1, 2, 3, 4, 5][..]));";
                [] fn iter[&]() -> Iter<$life, T, RANK> = "assert_eq!(u.iter().sum::<i32>(), 15);";
                [] fn copy_to_slice[&](destination: &mut [T]) -> Result<(), Error> where T: Copy =
                    "let mut copy = [0; 6];\nu.copy_to_slice(&mut copy)?;\nassert_eq!(copy[5], 5);";
                #[cfg(feature = "alloc")]
                [] fn to_vec[&]() -> alloc::vec::Vec<T> where T: Copy =
                    "assert_eq!(u.to_vec(), [0, 1, 2, 3, 4, 5]);";
                [] fn axis_chunks[](axis: usize, len: usize)
                    -> Result<AxisIter<$Section<'a, T, RANK>, RANK>, Error> =
                    "assert_eq!(u.axis_chunks(1, 2)?.len(), 2);";
                [] fn split_by[](axis: usize, lengths: &[usize])
                    -> Result<impl ExactSizeIterator<Item = $Section<'a, T, RANK>>, Error> =
                    "assert!(u.split_by(1, &[1, 2])?.map(|part| part.len()).eq([2, 4]));";
            }

            /// The element at `index`, if it is inside the bounds.
            ///
            #[doc = example!(u: $Section, "assert_eq!((u.get([2, -1]), u.get([0, 0])), (Some(&3), None));")]
            #[inline]
            pub fn get(&self, index: [isize; RANK]) -> Option<&$life T> {
                self.section.get(self.locate(index, self.shape()).ok()?)
            }

            /// Reverses the order of the axes. Each keeps its lower bound.
            ///
            #[doc = example!(u: $Section, "assert_eq!(u.transposed()[[-1, 2]], 3);")]
            #[inline]
            #[must_use = "this gives a new view, and moves no data"]
            pub fn transposed(mut self) -> Self {
                self.lower.reverse();
                self.section.transposed().with_lower_bounds(self.lower)
            }

            /// As [`Section::permuted`]. Each axis keeps its lower bound.
            ///
            #[doc = example!(u: $Section, "assert_eq!(u.permuted([1, 0])?.lower_bounds(), [-1, 1]);")]
            #[inline]
            pub fn permuted(self, axes: [usize; RANK]) -> Result<Self, Error> {
                Ok(self.section.permuted(axes)?.with_lower_bounds(axes.map(|axis| self.lower[axis])))
            }

            /// As [`Section::slice_axis`], with a range of this view's own indices.
            ///
            #[doc = example!(u: $Section, "assert_eq!(u.slice_axis(1, -1..1, 1)?.to_vec(), [0, 1, 3, 4]);")]
            #[inline]
            pub fn slice_axis(
                self,
                axis: usize,
                range: Range<isize>,
                step: isize,
            ) -> Result<$Section<'a, T, RANK>, Error> {
                if range.start > range.end {
                    return Err(descending(axis, range.start as i128, range.end as i128, step));
                }
                let range = up_to(Bound::At(range.start as i128), range.end);
                let range = self.resolve(axis, range, self.shape())?;
                self.section.slice_axis(axis, range, step)
            }

            /// As [`Section::split_at`], at one of this view's own indices.
            ///
            #[doc = example!(u: $Section, "assert_eq!(u.split_at(1, 0)?.0.to_vec(), [0, 3]);")]
            #[inline]
            pub fn split_at(
                self,
                axis: usize,
                index: isize,
            ) -> Result<($Section<'a, T, RANK>, $Section<'a, T, RANK>), Error> {
                let before = self.resolve(axis, up_to(Bound::Open, index), self.shape())?;
                self.section.split_at(axis, before.end)
            }

            /// As [`Section::index_axis`], at one of this view's own indices.
            ///
            #[doc = example!(u: $Section, "assert_eq!(u.index_axis(1, -1)?, [0, 3]);")]
            #[inline]
            pub fn index_axis<const LOWER: usize>(
                self,
                axis: usize,
                index: isize,
            ) -> Result<$Section<'a, T, LOWER>, Error>
            where
                Rank<RANK>: OneAbove<LOWER>,
            {
                let index = Subscript::Index(Bound::At(index as i128));
                let index = self.resolve(axis, index, self.shape())?.start;
                self.section.index_axis(axis, index)
            }

            /// As [`Section::axis_iter`].
            ///
            #[doc = example!(u: $Section, "assert!(u.axis_iter(0)?.map(|row| row[0]).eq([0, 3]));")]
            #[inline]
            pub fn axis_iter<const LOWER: usize>(
                self,
                axis: usize,
            ) -> Result<AxisIter<$Section<'a, T, RANK>, LOWER>, Error>
            where
                Rank<RANK>: OneAbove<LOWER>,
            {
                self.section.axis_iter(axis)
            }

            /// As [`Section::reshape`].
            ///
            #[doc = example!(u: $Section, "assert_eq!(u.reshape([6])?[0], 0);")]
            #[inline]
            pub fn reshape<const NEW: usize>(
                self,
                shape: [usize; NEW],
            ) -> Result<$Section<'a, T, NEW>, Error> {
                self.section.reshape(shape)
            }

            /// Numbers each axis anew.
            ///
            #[doc = example!(u: $Section, "assert_eq!(u.with_lower_bounds([1, 1])[[2, 3]], 5);")]
            #[inline]
            pub fn with_lower_bounds(self, lower: [isize; RANK]) -> Self {
                Self { lower, ..self }
            }
        }

        impl<T, const RANK: usize> Index<[isize; RANK]> for Shifted<$Section<'_, T, RANK>, RANK> {
            type Output = T;

            #[inline]
            fn index(&self, index: [isize; RANK]) -> &T {
                &self.section[self.unshifted(index, self.shape())]
            }
        }

        impl<'s, T, const RANK: usize> IntoIterator for &'s Shifted<$Section<'_, T, RANK>, RANK> {
            type Item = &'s T;
            type IntoIter = Iter<'s, T, RANK>;

            #[inline]
            fn into_iter(self) -> Self::IntoIter {
                self.iter()
            }
        }

        impl<T> Index<isize> for Shifted<$Section<'_, T, 1>, 1> {
            type Output = T;

            #[inline]
            fn index(&self, index: isize) -> &T {
                &self[[index]]
            }
        }
    )*};
}
shifted_reads!(Section 'a, SectionMut '_);

impl<T, const RANK: usize> Shifted<SectionMut<'_, T, RANK>, RANK> {
    forward! { SectionMut:
        [const] fn as_mut_ptr[&mut]() -> *mut T = "assert_eq!(u.as_mut_ptr(), data.as_mut_ptr());";
        [] fn as_mut_slice[&mut]() -> Option<&mut [T]> =
            "u.as_mut_slice().unwrap().reverse();\nassert_eq!(u[[1, -1]], 5);";
        [] fn iter_mut[&mut]() -> IterMut<'_, T, RANK> =
            "u.iter_mut().for_each(|x| *x *= 2);\nassert_eq!(u[[2, 1]], 10);";
        [] fn fill[&mut](value: T) -> () where T: Clone = "u.fill(7);\nassert_eq!(data, [7; 6]);";
        [] fn copy_from[&mut](source: Section<'_, T, RANK>) -> Result<(), Error> where T: Copy =
            "u.copy_from(stridewise::Section::new(&[7; 6], [2, 3])?)?;\nassert_eq!(data, [7; 6]);";
        [] fn copy_from_slice[&mut](source: &[T]) -> Result<(), Error> where T: Copy =
            "u.copy_from_slice(&[7; 6])?;\nassert_eq!(data, [7; 6]);";
    }

    /// The element at `index` to write to, if it is inside the bounds.
    ///
    #[doc = example!(u: SectionMut, "*u.get_mut([1, -1]).unwrap() = 9;\nassert_eq!(data[0], 9);")]
    #[inline]
    pub fn get_mut(&mut self, index: [isize; RANK]) -> Option<&mut T> {
        self.section.get_mut(self.locate(index, self.shape()).ok()?)
    }

    /// A shared view of the same elements, with the same bounds.
    ///
    #[doc = example!(u: SectionMut, "assert_eq!(u.as_section()[[1, -1]], 0);")]
    #[inline]
    pub const fn as_section(&self) -> Shifted<Section<'_, T, RANK>, RANK> {
        self.section.as_section().with_lower_bounds(self.lower)
    }

    /// A shorter borrow, with the same bounds, for a call that would otherwise consume this one.
    ///
    #[doc = example!(u: SectionMut, "u.reborrow().index_axis(0, 1)?.fill(9);\nassert_eq!(u[[1, 0]], 9);")]
    #[inline]
    pub const fn reborrow(&mut self) -> Shifted<SectionMut<'_, T, RANK>, RANK> {
        self.section.reborrow().with_lower_bounds(self.lower)
    }
}

impl<S: IntoIterator, const RANK: usize> IntoIterator for Shifted<S, RANK> {
    type Item = S::Item;
    type IntoIter = S::IntoIter;

    #[inline]
    fn into_iter(self) -> S::IntoIter {
        self.section.into_iter()
    }
}

impl<'s, T, const RANK: usize> IntoIterator for &'s mut Shifted<SectionMut<'_, T, RANK>, RANK> {
    type Item = &'s mut T;
    type IntoIter = IterMut<'s, T, RANK>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.iter_mut()
    }
}

impl<T, const RANK: usize> IndexMut<[isize; RANK]> for Shifted<SectionMut<'_, T, RANK>, RANK> {
    #[inline]
    fn index_mut(&mut self, index: [isize; RANK]) -> &mut T {
        let index = self.unshifted(index, self.shape());
        &mut self.section[index]
    }
}

impl<T> IndexMut<isize> for Shifted<SectionMut<'_, T, 1>, 1> {
    #[inline]
    fn index_mut(&mut self, index: isize) -> &mut T {
        &mut self[[index]]
    }
}
