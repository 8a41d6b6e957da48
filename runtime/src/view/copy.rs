//! Typed copies, all of which end in the one copy engine.

use super::flat::{check_length, same_shape};
use super::{Section, SectionMut};
use crate::{Error, copy};

impl<T: Copy, const RANK: usize> Section<'_, T, RANK> {
    /// Copies the elements, in order, into a slice of the same length.
    ///
    /// # Errors
    /// [`Error::LengthMismatch`] if the lengths differ.
    ///
    /// ```
    /// let mut columns = [0; 6];
    /// let table = stridewise::Section::new(&[0, 1, 2, 3, 4, 5], [2, 3])?;
    /// table.transposed().copy_to_slice(&mut columns)?;
    /// assert_eq!(columns, [0, 3, 1, 4, 2, 5]);
    /// # Ok::<(), stridewise::Error>(())
    /// ```
    #[inline(always)]
    pub fn copy_to_slice(&self, destination: &mut [T]) -> Result<(), Error> {
        check_length(self.len(), destination)?;
        // SAFETY: the slice has a place for each element, and is borrowed exclusively.
        unsafe { self.copy_to(destination.as_mut_ptr(), dense_strides::<T, RANK>(self.shape())) };
        Ok(())
    }

    /// Copies the elements, in order, into a new vector.
    ///
    #[doc = example!(table: Section, "assert_eq!(table.transposed().to_vec(), [0, 3, 1, 4, 2, 5]);")]
    #[cfg(feature = "alloc")]
    #[inline]
    pub fn to_vec(&self) -> alloc::vec::Vec<T> {
        let mut vec = alloc::vec::Vec::with_capacity(self.len());
        // SAFETY: the new allocation has a place for each element, and the copy fills them all.
        unsafe {
            self.copy_to(vec.as_mut_ptr(), dense_strides::<T, RANK>(self.shape()));
            vec.set_len(self.len());
        }
        vec
    }

    /// # Safety
    /// `first` and `strides`, with this section's shape, describe distinct writable places outside
    /// this section.
    #[inline(always)]
    unsafe fn copy_to(&self, first: *mut T, strides: [isize; RANK]) {
        let (source, from) = (self.as_ptr().cast(), self.descriptor().strides());
        // SAFETY: the section's elements are readable, and the caller vouches for the rest.
        unsafe { copy::copy(first.cast(), strides, source, from, self.shape(), size_of::<T>()) }
    }
}

impl<T: Copy, const RANK: usize> SectionMut<'_, T, RANK> {
    /// Copies a section of the same shape into this one, with no buffer that grows with the data.
    ///
    /// # Errors
    /// [`Error::ShapeMismatch`] if the shapes differ.
    ///
    /// ```
    /// use stridewise::{Section, SectionMut};
    ///
    /// let mut data = [0; 5];
    /// let mut even = SectionMut::from(&mut data).slice_axis(0, 0..5, 2)?;
    /// even.copy_from(Section::from(&[1, 2, 3]))?;
    /// assert_eq!(data, [1, 0, 2, 0, 3]);
    /// # Ok::<(), stridewise::Error>(())
    /// ```
    #[inline(always)]
    pub fn copy_from(&mut self, source: Section<'_, T, RANK>) -> Result<(), Error> {
        same_shape(&self.shape(), &source.shape())?;
        // SAFETY: the shapes agree, and these elements are distinct and borrowed exclusively.
        unsafe { source.copy_to(self.as_mut_ptr(), self.descriptor().strides()) };
        Ok(())
    }

    /// Copies a slice of the same length into the elements, in order.
    ///
    #[doc = example!(table: SectionMut, "table.transposed().copy_from_slice(&[1, 2, 3, 4, 5, 6])?;
assert_eq!(data, [1, 3, 5, 2, 4, 6]);")]
    ///
    /// # Errors
    /// [`Error::LengthMismatch`] if the lengths differ.
    #[inline(always)]
    pub fn copy_from_slice(&mut self, source: &[T]) -> Result<(), Error> {
        check_length(self.len(), source)?;
        let (shape, to) = (self.shape(), self.descriptor().strides());
        let (first, from) = (self.as_mut_ptr().cast(), dense_strides::<T, RANK>(shape));
        // SAFETY: the slice has a value for each element, and these elements are distinct and
        // borrowed exclusively.
        unsafe { copy::copy(first, to, source.as_ptr().cast(), from, shape, size_of::<T>()) };
        Ok(())
    }

    /// Copies the elements, in order, into a slice of the same length.
    ///
    #[doc = example!(table: SectionMut, "let mut columns = [0; 6];
table.transposed().copy_to_slice(&mut columns)?;
assert_eq!(columns, [0, 3, 1, 4, 2, 5]);")]
    ///
    /// # Errors
    /// [`Error::LengthMismatch`] if the lengths differ.
    #[inline(always)]
    pub fn copy_to_slice(&self, destination: &mut [T]) -> Result<(), Error> {
        self.as_section().copy_to_slice(destination)
    }

    /// Copies the elements, in order, into a new vector.
    ///
    #[doc = example!(table: SectionMut, "assert_eq!(table.transposed().to_vec(), [0, 3, 1, 4, 2, 5]);")]
    #[cfg(feature = "alloc")]
    #[inline]
    pub fn to_vec(&self) -> alloc::vec::Vec<T> {
        self.as_section().to_vec()
    }
}

/// The byte strides of a slice that holds a section of this shape. They wrap only if it is empty.
#[inline(always)]
fn dense_strides<T, const RANK: usize>(shape: [usize; RANK]) -> [isize; RANK] {
    let mut strides = [size_of::<T>() as isize; RANK];
    for axis in (1..RANK).rev() {
        strides[axis - 1] = strides[axis].wrapping_mul(shape[axis] as isize);
    }
    strides
}
