//! The exclusive view.

use core::marker::PhantomData;
use core::ops::Range;
use core::ptr::NonNull;

use super::{Section, Shifted};
use crate::{Descriptor, Error};

/// An exclusive borrow of evenly spaced elements along `RANK` axes: `&mut [T]` with a shape and
/// strides.
///
/// It never holds an element twice and never touches the gaps, so interleaved sections can go to
/// different threads. It has the variance and auto traits of `&'a mut T`.
///
/// ```
/// use stridewise::SectionMut;
///
/// let mut data = [0; 6];
/// let mut table = SectionMut::new(&mut data, [2, 3])?;
/// table.reborrow().slice_axis(1, 0..3, 2)?.fill(7);
/// table[[1, 1]] = 1;
/// assert_eq!(data, [7, 0, 7, 7, 1, 7]);
/// # Ok::<(), stridewise::Error>(())
/// ```
// Where `pack` is called on one that cannot, rustc leaves out the trait's notes, but quotes this line.
#[rustfmt::skip]
pub struct SectionMut<'a, T, const RANK: usize> { // To pack, `T` must be a `Datatype`: derive it, or take fields, as in `a[..].x`
    // Invariant: see `from_parts`. This field must never be given out with the lifetime `'a`
    // while `self` lives.
    elements: Section<'a, T, RANK>,
    borrow: PhantomData<&'a mut T>,
}

// SAFETY: the section is the only way to its elements, as `&mut T` is.
unsafe impl<T: Send, const RANK: usize> Send for SectionMut<'_, T, RANK> {}

impl<'a, T, const RANK: usize> SectionMut<'a, T, RANK> {
    /// # Safety
    /// The descriptor's element size is that of `T`. Every element that it describes, counted from
    /// `base`, lies in the allocation of `base`, is described once, and may be borrowed as
    /// `&'a mut T`.
    #[inline]
    pub(crate) const unsafe fn from_parts(base: NonNull<u8>, descriptor: Descriptor<RANK>) -> Self {
        // SAFETY: what may be borrowed as `&mut T` may be borrowed as `&T`.
        Self { elements: unsafe { Section::from_parts(base, descriptor) }, borrow: PhantomData }
    }

    /// What the descriptor's offset counts from.
    #[inline]
    pub(crate) const fn base(&self) -> NonNull<u8> {
        self.elements.base()
    }

    /// A shared view of the same elements. `Section::from` gives one that keeps the lifetime.
    ///
    #[doc = example!(table: SectionMut, "assert_eq!(table.as_section().transposed()[[0, 1]], table[[1, 0]]);")]
    #[inline]
    pub const fn as_section(&self) -> Section<'_, T, RANK> {
        self.elements
    }

    /// A shorter borrow of the same elements, for a call that would otherwise consume this one.
    ///
    #[doc = example!(table: SectionMut, "table.reborrow().index_axis(0, 1)?.fill(9);
assert_eq!(table.to_vec(), [0, 1, 2, 9, 9, 9]);")]
    #[inline]
    pub const fn reborrow(&mut self) -> SectionMut<'_, T, RANK> {
        SectionMut { ..*self }
    }

    /// Where the elements lie, counted from the start of the array that the section was taken from.
    ///
    #[doc = example!(table: SectionMut, "assert_eq!(table.descriptor().strides(), [12, 4]);")]
    #[inline]
    pub const fn descriptor(&self) -> Descriptor<RANK> {
        self.elements.descriptor()
    }

    /// The length of each axis.
    ///
    #[doc = example!(table: SectionMut, "assert_eq!(table.shape(), [2, 3]);")]
    #[inline]
    pub const fn shape(&self) -> [usize; RANK] {
        self.elements.shape()
    }

    /// The number of elements, which is 1 at rank 0.
    ///
    #[doc = example!(table: SectionMut, "assert_eq!(table.len(), 6);")]
    #[inline]
    pub const fn len(&self) -> usize {
        self.elements.len()
    }

    /// Whether any axis has length 0.
    ///
    #[doc = example!(table: SectionMut, "assert!(table.slice_axis(0, 1..1, 1)?.is_empty());")]
    #[inline]
    pub const fn is_empty(&self) -> bool {
        self.elements.is_empty()
    }

    /// The address of the first element, as [`Section::as_ptr`] gives it.
    ///
    #[doc = example!(table: SectionMut, "assert_eq!(table.as_ptr(), &table[[0, 0]]);")]
    #[inline]
    pub const fn as_ptr(&self) -> *const T {
        self.elements.as_ptr()
    }

    /// The address of the first element, through which the elements may be written.
    ///
    #[doc = example!(table: SectionMut, "assert_eq!(table.as_mut_ptr(), data.as_mut_ptr());")]
    #[inline]
    pub const fn as_mut_ptr(&mut self) -> *mut T {
        self.as_ptr().cast_mut()
    }

    /// The elements as a slice, if they lie in order with no gaps.
    ///
    #[doc = example!(table: SectionMut, "assert_eq!(table.index_axis(0, 1)?.as_slice(), Some(&[3, 4, 5][..]));")]
    #[inline]
    pub fn as_slice(&self) -> Option<&[T]> {
        self.elements.as_slice()
    }

    /// The elements as a mutable slice, if they lie in order with no gaps.
    ///
    #[doc = example!(table: SectionMut, "table.as_mut_slice().unwrap().reverse();
assert_eq!(data, [5, 4, 3, 2, 1, 0]);")]
    #[inline]
    #[doc(alias = "as_slice_mut")]
    pub fn as_mut_slice(&mut self) -> Option<&mut [T]> {
        // SAFETY: `raw_slice` covers just the elements, and `self` is borrowed exclusively.
        self.elements.raw_slice().map(|slice| unsafe { &mut *slice })
    }

    /// Sets every element to `value`.
    ///
    #[doc = example!(table: SectionMut, "table.index_axis(1, 0)?.fill(7);
assert_eq!(data, [7, 1, 2, 7, 4, 5]);")]
    #[inline]
    pub fn fill(&mut self, value: T)
    where
        T: Clone,
    {
        let (shape, strides) = (self.shape(), self.descriptor().strides());
        // SAFETY: the elements are distinct, and `self` is borrowed exclusively.
        unsafe { crate::compute::assign::fill(self.as_mut_ptr(), shape, strides, value) }
    }

    /// Reverses the order of the axes, as [`Section::transposed`] does.
    ///
    #[doc = example!(table: SectionMut, "table.transposed()[[2, 0]] = 9;
assert_eq!(data[2], 9);")]
    #[inline]
    #[must_use = "this gives a new view, and moves no data"]
    pub fn transposed(self) -> Self {
        Self { elements: self.elements.transposed(), ..self }
    }

    /// Reorders the axes: axis `k` of the result is axis `axes[k]`.
    ///
    /// # Errors
    /// As for [`Section::permuted`].
    ///
    #[doc = example!(table: SectionMut, "assert_eq!(table.permuted([1, 0])?.shape(), [3, 2]);")]
    #[inline]
    pub fn permuted(self, axes: [usize; RANK]) -> Result<Self, Error> {
        Ok(Self { elements: self.elements.permuted(axes)?, ..self })
    }

    /// Keeps every `step`th index of `range` along `axis`.
    ///
    /// # Errors
    /// As for [`Section::slice_axis`].
    ///
    #[doc = example!(table: SectionMut, "table.slice_axis(1, 0..3, 2)?.fill(7);
assert_eq!(data, [7, 1, 7, 7, 4, 7]);")]
    #[inline]
    pub fn slice_axis(self, axis: usize, range: Range<usize>, step: isize) -> Result<Self, Error> {
        Ok(Self { elements: self.elements.slice_axis(axis, range, step)?, ..self })
    }

    /// Divides the section along `axis` into the indices before `index` and the rest. Both halves
    /// can be written at once.
    ///
    /// # Errors
    /// As for [`Section::split_at`].
    ///
    /// ```
    /// let mut data = [0; 6];
    /// let (mut left, mut right) = stridewise::SectionMut::new(&mut data, [2, 3])?.split_at(1, 1)?;
    /// std::thread::scope(|scope| {
    ///     scope.spawn(|| left.fill(1));
    ///     right.fill(2);
    /// });
    /// assert_eq!(data, [1, 2, 2, 1, 2, 2]);
    /// # Ok::<(), stridewise::Error>(())
    /// ```
    #[inline]
    #[doc(alias = "split_at_mut")]
    pub fn split_at(self, axis: usize, index: usize) -> Result<(Self, Self), Error> {
        let (before, after) = self.elements.split_at(axis, index)?;
        Ok((Self { elements: before, ..self }, Self { elements: after, ..self }))
    }

    /// Views the same elements, in the same order, with another shape of any rank.
    ///
    /// # Errors
    /// As for [`Section::reshape`].
    ///
    #[doc = example!(table: SectionMut, "table.reshape([6])?[4] = 9;
assert_eq!(data, [0, 1, 2, 3, 9, 5]);")]
    #[inline]
    pub fn reshape<const NEW: usize>(
        self,
        shape: [usize; NEW],
    ) -> Result<SectionMut<'a, T, NEW>, Error> {
        Ok(SectionMut { elements: self.elements.reshape(shape)?, borrow: PhantomData })
    }

    /// As [`Section::without_axis`].
    #[inline]
    pub(super) fn without_axis<const NEW: usize>(self, axis: usize) -> SectionMut<'a, T, NEW> {
        SectionMut { elements: self.elements.without_axis(axis), borrow: PhantomData }
    }

    /// Numbers each axis from its entry in `lower`, as Fortran's `a(1:n, -2:2)` does.
    ///
    #[doc = example!(table: SectionMut, "table.with_lower_bounds([1, -1])[[2, -1]] = 9;
assert_eq!(data[3], 9);")]
    #[inline]
    pub const fn with_lower_bounds(self, lower: [isize; RANK]) -> Shifted<Self, RANK> {
        Shifted { section: self, lower }
    }
}

impl<'a, T, const RANK: usize> From<SectionMut<'a, T, RANK>> for Section<'a, T, RANK> {
    #[inline]
    fn from(section: SectionMut<'a, T, RANK>) -> Self {
        section.elements
    }
}
