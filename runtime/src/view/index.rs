//! Access to one element.

use core::ops::{Index, IndexMut};

use super::{Section, SectionMut};
use crate::Error;

impl<'a, T, const RANK: usize> Section<'a, T, RANK> {
    /// The element at `index`, if it is inside the shape. Indexing panics instead, and also takes
    /// one number at a time, as in `table[1][2]`.
    ///
    /// ```
    /// let table = stridewise::Section::new(&[0, 1, 2, 3, 4, 5], [2, 3])?;
    /// assert_eq!((table.get([1, 2]), table.get([2, 1])), (Some(&5), None));
    /// # Ok::<(), stridewise::Error>(())
    /// ```
    #[inline]
    pub fn get(&self, index: [usize; RANK]) -> Option<&'a T> {
        self.element(index).ok()
    }

    #[inline]
    fn element(&self, index: [usize; RANK]) -> Result<&'a T, usize> {
        // SAFETY: `locate` gives an element, which may be borrowed for `'a`.
        self.locate(index).map(|element| unsafe { &*element })
    }

    /// The address of an element, or the first axis on which there is no such index.
    #[inline]
    fn locate(&self, index: [usize; RANK]) -> Result<*mut T, usize> {
        let (shape, strides) = (self.shape(), self.descriptor().strides());
        let mut offset = 0isize;
        for axis in 0..RANK {
            if index[axis] >= shape[axis] {
                return Err(axis);
            }
            // This wraps only in an empty section, where a later axis refuses.
            offset = offset.wrapping_add(strides[axis].wrapping_mul(index[axis] as isize));
        }
        // SAFETY: every index is inside its axis, so this is the offset of an element.
        Ok(unsafe { self.as_ptr().cast_mut().byte_offset(offset) })
    }
}

/// What was `found` at `index`, or a panic for the axis of `shape` on which it is outside.
#[inline]
#[track_caller]
fn or_panic<E, const RANK: usize>(
    found: Result<E, usize>,
    index: [usize; RANK],
    shape: [usize; RANK],
) -> E {
    match found {
        Ok(element) => element,
        Err(axis) => out_of_bounds(axis, index[axis] as i128, 0, shape[axis]),
    }
}

#[cold]
#[inline(never)]
#[track_caller]
pub(super) fn out_of_bounds(axis: usize, index: i128, lower: isize, len: usize) -> ! {
    Error::IndexOutOfBounds { axis, index, lower, len, operand: "" }.panic()
}

impl<'a, T, const RANK: usize> SectionMut<'a, T, RANK> {
    /// The element at `index`, if it is inside the shape.
    ///
    #[doc = example!(table: SectionMut, "assert_eq!((table.get([1, 2]), table.get([2, 1])), (Some(&5), None));")]
    #[inline]
    pub fn get(&self, index: [usize; RANK]) -> Option<&T> {
        self.as_section().get(index)
    }

    /// The element at `index` to write to, if it is inside the shape.
    ///
    #[doc = example!(table: SectionMut, "*table.get_mut([1, 0]).unwrap() = 9;
assert_eq!(data[3], 9);")]
    #[inline]
    pub fn get_mut(&mut self, index: [usize; RANK]) -> Option<&mut T> {
        self.reborrow().into_element(index).ok()
    }

    #[inline]
    pub(super) fn into_element(self, index: [usize; RANK]) -> Result<&'a mut T, usize> {
        // SAFETY: `locate` gives an element, whose exclusive borrow passes to the result.
        self.as_section().locate(index).map(|element| unsafe { &mut *element })
    }
}

impl<T, const RANK: usize> Index<[usize; RANK]> for Section<'_, T, RANK> {
    type Output = T;

    #[inline]
    fn index(&self, index: [usize; RANK]) -> &T {
        or_panic(self.element(index), index, self.shape())
    }
}

impl<T, const RANK: usize> Index<[usize; RANK]> for SectionMut<'_, T, RANK> {
    type Output = T;

    #[inline]
    fn index(&self, index: [usize; RANK]) -> &T {
        or_panic(self.as_section().element(index), index, self.shape())
    }
}

impl<T, const RANK: usize> IndexMut<[usize; RANK]> for SectionMut<'_, T, RANK> {
    #[inline]
    fn index_mut(&mut self, index: [usize; RANK]) -> &mut T {
        let shape = self.shape();
        or_panic(self.reborrow().into_element(index), index, shape)
    }
}

impl<T> Index<usize> for Section<'_, T, 1> {
    type Output = T;

    #[inline]
    fn index(&self, index: usize) -> &T {
        &self[[index]]
    }
}

impl<T> Index<usize> for SectionMut<'_, T, 1> {
    type Output = T;

    #[inline]
    fn index(&self, index: usize) -> &T {
        &self[[index]]
    }
}

impl<T> IndexMut<usize> for SectionMut<'_, T, 1> {
    #[inline]
    fn index_mut(&mut self, index: usize) -> &mut T {
        &mut self[[index]]
    }
}
