//! The shared view.

use core::marker::PhantomData;
use core::ops::Range;
use core::ptr::NonNull;

use super::Shifted;
use crate::{Descriptor, Error};

/// A shared borrow of evenly spaced elements along `RANK` axes: `&[T]` with a shape and strides.
///
/// It is `Copy`, and has the variance and auto traits of `&'a T`. Elements are ordered with the
/// last axis fastest, wherever they lie in memory. `Debug` prints the values.
///
/// ```
/// use stridewise::Section;
///
/// let data = [0, 1, 2, 3, 4, 5];
/// let table = Section::new(&data, [2, 3])?;
/// assert_eq!(table[[1, 0]], 3);
///
/// let mirrored = table.slice_axis(1, 0..3, -1)?;
/// assert_eq!(format!("{mirrored:?}"), "[[2, 1, 0], [5, 4, 3]]");
/// # Ok::<(), stridewise::Error>(())
/// ```
// Where `pack` is called on one that cannot, rustc leaves out the trait's notes, but quotes this line.
#[rustfmt::skip]
pub struct Section<'a, T, const RANK: usize> { // To pack, `T` must be a `Datatype`: derive it, or take fields, as in `a[..].x`
    // Invariant: see `from_parts`.
    base: NonNull<u8>,
    descriptor: Descriptor<RANK>,
    borrow: PhantomData<&'a T>,
}

// SAFETY: a section gives out only `&T`.
unsafe impl<T: Sync, const RANK: usize> Send for Section<'_, T, RANK> {}
// SAFETY: as for `Send`.
unsafe impl<T: Sync, const RANK: usize> Sync for Section<'_, T, RANK> {}

impl<T, const RANK: usize> Copy for Section<'_, T, RANK> {}

impl<T, const RANK: usize> Clone for Section<'_, T, RANK> {
    #[inline]
    fn clone(&self) -> Self {
        *self
    }
}

impl<'a, T, const RANK: usize> Section<'a, T, RANK> {
    /// # Safety
    /// The descriptor's element size is that of `T`. Every element that it describes, counted from
    /// `base`, lies in the allocation of `base` and may be borrowed as `&'a T`.
    #[inline]
    pub(crate) const unsafe fn from_parts(base: NonNull<u8>, descriptor: Descriptor<RANK>) -> Self {
        Self { base, descriptor, borrow: PhantomData }
    }

    /// What the descriptor's offset counts from.
    #[inline]
    pub(crate) const fn base(&self) -> NonNull<u8> {
        self.base
    }

    /// Where the elements lie, counted from the start of the array that the section was taken from.
    ///
    #[doc = example!(table: Section, "assert_eq!(table.descriptor().strides(), [12, 4]);")]
    #[inline]
    pub const fn descriptor(&self) -> Descriptor<RANK> {
        self.descriptor
    }

    /// The length of each axis.
    ///
    #[doc = example!(table: Section, "assert_eq!(table.shape(), [2, 3]);")]
    #[inline]
    pub const fn shape(&self) -> [usize; RANK] {
        self.descriptor.shape()
    }

    /// The number of elements, which is 1 at rank 0.
    ///
    #[doc = example!(table: Section, "assert_eq!(table.len(), 6);")]
    #[inline]
    pub const fn len(&self) -> usize {
        self.descriptor.len()
    }

    /// Whether any axis has length 0.
    ///
    #[doc = example!(table: Section, "assert!(table.slice_axis(0, 1..1, 1)?.is_empty());")]
    #[inline]
    pub const fn is_empty(&self) -> bool {
        self.descriptor.is_empty()
    }

    /// The address of the first element, which under a negative stride is not the lowest.
    /// The others are reached by the [strides](Descriptor::strides); the gaps are not borrowed.
    ///
    #[doc = example!(table: Section, "assert_eq!(table.as_ptr(), &table[[0, 0]]);")]
    #[inline]
    pub const fn as_ptr(&self) -> *const T {
        self.base.as_ptr().wrapping_add(self.descriptor.offset()).cast()
    }

    /// The elements as a slice, if they lie in order with no gaps.
    ///
    /// ```
    /// let table = stridewise::Section::new(&[0, 1, 2, 3, 4, 5], [3, 2])?;
    /// assert_eq!(table.slice_axis(0, 1..3, 1)?.as_slice(), Some(&[2, 3, 4, 5][..]));
    /// assert_eq!(table.transposed().as_slice(), None);
    /// # Ok::<(), stridewise::Error>(())
    /// ```
    #[inline]
    pub fn as_slice(&self) -> Option<&'a [T]> {
        // SAFETY: `raw_slice` covers just the elements, each of which may be borrowed for `'a`.
        self.raw_slice().map(|slice| unsafe { &*slice })
    }

    #[inline]
    pub(super) fn raw_slice(&self) -> Option<*mut [T]> {
        // The address of an empty section need not be aligned.
        let first = if self.is_empty() { core::ptr::dangling() } else { self.as_ptr() };
        let slice = core::ptr::slice_from_raw_parts_mut(first.cast_mut(), self.len());
        self.descriptor.is_contiguous().then_some(slice)
    }

    /// Reverses the order of the axes, so that the first is walked fastest, as in Fortran.
    ///
    /// ```
    /// let table = stridewise::Section::new(&[0, 1, 2, 3, 4, 5], [2, 3])?;
    /// assert_eq!(format!("{:?}", table.transposed()), "[[0, 3], [1, 4], [2, 5]]");
    /// # Ok::<(), stridewise::Error>(())
    /// ```
    #[inline]
    #[must_use = "this gives a new view, and moves no data"]
    pub fn transposed(self) -> Self {
        self.reordered(core::array::from_fn(|axis| RANK - 1 - axis))
    }

    /// Reorders the axes, as NumPy's `transpose` does: axis `k` of the result is axis `axes[k]`.
    ///
    /// # Errors
    /// If `axes` names an axis twice, or one that does not exist.
    ///
    /// ```
    /// let pixels = stridewise::Section::new(&[0u8; 24], [2, 4, 3])?;
    /// assert_eq!(pixels.permuted([2, 0, 1])?.shape(), [3, 2, 4]);
    /// # Ok::<(), stridewise::Error>(())
    /// ```
    #[inline]
    pub fn permuted(self, axes: [usize; RANK]) -> Result<Self, Error> {
        let mut seen = [false; RANK];
        for axis in axes {
            let seen = seen.get_mut(axis).ok_or(Error::NoSuchAxis { axis, rank: RANK })?;
            if core::mem::replace(seen, true) {
                return Err(Error::RepeatedAxis { axis });
            }
        }
        Ok(self.reordered(axes))
    }

    /// `axes` must be a permutation, so that the elements stay the same.
    #[inline]
    fn reordered(self, axes: [usize; RANK]) -> Self {
        let old = self.descriptor;
        let shape = axes.map(|axis| old.shape()[axis]);
        let strides = axes.map(|axis| old.strides()[axis]);
        let descriptor = Descriptor::from_parts(old.elem_size(), old.offset(), shape, strides);
        Self { descriptor, ..self }
    }

    /// Keeps every `step`th index of `range` along `axis`. The range is ascending, and a negative
    /// step walks it from its last index.
    ///
    /// # Errors
    /// If there is no such axis, the step is 0, or the range is reversed or leaves the axis.
    ///
    /// ```
    /// let line = stridewise::Section::from(&[0, 1, 2, 3, 4, 5]);
    /// assert_eq!(line.slice_axis(0, 1..5, 2)?, [1, 3]);
    /// assert_eq!(line.slice_axis(0, 1..5, -2)?, [4, 2]);
    /// # Ok::<(), stridewise::Error>(())
    /// ```
    #[inline]
    pub fn slice_axis(self, axis: usize, range: Range<usize>, step: isize) -> Result<Self, Error> {
        Ok(Self { descriptor: self.descriptor.slice_axis(axis, range, step)?, ..self })
    }

    /// Divides the section along `axis` into the indices before `index` and the rest.
    ///
    /// # Errors
    /// If there is no such axis, or `index` is greater than its length.
    ///
    /// ```
    /// let (left, right) = stridewise::Section::new(&[0, 1, 2, 3, 4, 5], [2, 3])?.split_at(1, 2)?;
    /// assert_eq!(format!("{left:?} {right:?}"), "[[0, 1], [3, 4]] [[2], [5]]");
    /// # Ok::<(), stridewise::Error>(())
    /// ```
    #[inline]
    pub fn split_at(self, axis: usize, index: usize) -> Result<(Self, Self), Error> {
        let before = self.slice_axis(axis, 0..index, 1)?;
        Ok((before, self.slice_axis(axis, index..self.shape()[axis], 1)?))
    }

    /// Views the same elements, in the same order, with another shape of any rank. It never copies.
    ///
    /// # Errors
    /// If the number of elements differs, or [`Error::Reshape`] if the shape joins two axes whose
    /// elements are not evenly spaced across both.
    ///
    #[doc = example!(table: Section, "assert_eq!(table.reshape([3, 2])?[[1, 1]], 3);
assert!(table.transposed().reshape([6]).is_err());")]
    #[inline]
    pub fn reshape<const NEW: usize>(
        self,
        shape: [usize; NEW],
    ) -> Result<Section<'a, T, NEW>, Error> {
        Ok(Section {
            base: self.base,
            descriptor: self.descriptor.reshape(shape)?,
            borrow: PhantomData,
        })
    }

    /// The section as it is if `NEW` is its rank, or else without `axis`, which has length 1.
    #[inline]
    pub(super) fn without_axis<const NEW: usize>(self, axis: usize) -> Section<'a, T, NEW> {
        let old = self.descriptor;
        assert!(NEW == RANK || (NEW + 1 == RANK && old.shape()[axis] == 1));
        let kept: [usize; NEW] = core::array::from_fn(|k| k + usize::from(NEW < RANK && k >= axis));
        let (shape, strides) = (kept.map(|k| old.shape()[k]), kept.map(|k| old.strides()[k]));
        let descriptor = Descriptor::from_parts(old.elem_size(), old.offset(), shape, strides);
        Section { base: self.base, descriptor, borrow: PhantomData }
    }

    /// Numbers each axis from its entry in `lower`, as Fortran's `a(1:n, -2:2)` does.
    ///
    #[doc = example!(table: Section, "assert_eq!(table.with_lower_bounds([1, -1])[[2, -1]], 3);")]
    #[inline]
    pub const fn with_lower_bounds(self, lower: [isize; RANK]) -> Shifted<Self, RANK> {
        Shifted { section: self, lower }
    }
}
