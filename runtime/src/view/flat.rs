//! Sections laid over flat data.

use core::ptr::NonNull;

use super::repeat::repeated_position;
use super::{Section, SectionMut};
use crate::{Descriptor, Error};

impl<'a, T, const RANK: usize> Section<'a, T, RANK> {
    /// Views all of `data` as an array of this shape, last axis fastest.
    ///
    /// # Errors
    /// If `data` does not have exactly as many elements as the shape.
    ///
    /// ```
    /// use stridewise::Section;
    ///
    /// assert_eq!(Section::new(&[0, 1, 2, 3, 4, 5], [2, 3])?[[1, 0]], 3);
    /// let error = Section::new(&[0, 1, 2, 3, 4], [2, 3]).unwrap_err();
    /// assert_eq!(error.to_string(), "the shape has 6 elements, but the slice has 5");
    /// # Ok::<(), stridewise::Error>(())
    /// ```
    #[inline]
    pub fn new(data: &'a [T], shape: [usize; RANK]) -> Result<Self, Error> {
        let descriptor = dense(data, shape)?;
        // SAFETY: `dense` describes exactly the elements of `data`.
        Ok(unsafe { Self::from_parts(NonNull::from(data).cast(), descriptor) })
    }

    /// Views all of `data` as an array of this shape stored first axis fastest, as Fortran and
    /// BLAS store it. The section's own order is still last axis fastest;
    /// [`transposed`](Self::transposed) walks it in the order of memory.
    ///
    /// # Errors
    /// As for [`new`](Self::new).
    ///
    /// ```
    /// let matrix = stridewise::Section::column_major(&[0, 1, 2, 3, 4, 5], [2, 3])?;
    /// assert_eq!(format!("{matrix:?}"), "[[0, 2, 4], [1, 3, 5]]");
    /// # Ok::<(), stridewise::Error>(())
    /// ```
    #[inline]
    pub fn column_major(data: &'a [T], mut shape: [usize; RANK]) -> Result<Self, Error> {
        shape.reverse();
        Self::new(data, shape).map(Self::transposed)
    }

    /// Views `data` with `data[origin]` as the first element and these strides, in elements.
    /// Strides may be negative or 0, and may reach an element more than once.
    ///
    /// # Errors
    /// If an element would lie outside `data`, or the section's size overflows.
    ///
    /// ```
    /// let windows = stridewise::Section::with_strides(&[0, 1, 2, 3], 0, [3, 2], [1, 1])?;
    /// assert_eq!(format!("{windows:?}"), "[[0, 1], [1, 2], [2, 3]]");
    /// # Ok::<(), stridewise::Error>(())
    /// ```
    #[inline]
    pub fn with_strides(
        data: &'a [T],
        origin: usize,
        shape: [usize; RANK],
        strides: [isize; RANK],
    ) -> Result<Self, Error> {
        let descriptor = strided(data, origin, shape, strides)?;
        // SAFETY: `strided` checked that every element is one of `data`.
        Ok(unsafe { Self::from_parts(NonNull::from(data).cast(), descriptor) })
    }

    /// Views foreign memory, given its first element and its strides in bytes. The descriptor's
    /// offset counts from the lowest element.
    ///
    /// # Safety
    /// The elements lie in one allocation, which `first` may reach. Each is aligned, initialised
    /// and may be borrowed as `&'a T`. Nothing is asked of the gaps, nor of `first` if the shape
    /// is empty.
    ///
    /// # Panics
    /// If the size or the span passes `isize::MAX` bytes.
    ///
    /// ```
    /// let data = [0u16, 1, 2, 3, 4];
    /// // SAFETY: elements 4, 2 and 0 of `data` outlive the section and are not written.
    /// let back = unsafe { stridewise::Section::from_raw_parts(data.as_ptr().add(4), [3], [-4]) };
    /// assert_eq!(back, [4, 2, 0]);
    /// ```
    #[inline]
    #[track_caller]
    pub unsafe fn from_raw_parts(
        first: *const T,
        shape: [usize; RANK],
        byte_strides: [isize; RANK],
    ) -> Self {
        let below = reach(shape, byte_strides).map_or(0, |(below, _)| below.unsigned_abs());
        let offset = usize::try_from(below).unwrap_or(usize::MAX);
        let descriptor = match Descriptor::strided(size_of::<T>(), offset, shape, byte_strides) {
            Ok(descriptor) => descriptor,
            Err(error) => error.panic(),
        };
        let base = NonNull::new(first.cast_mut().wrapping_byte_sub(offset));
        // SAFETY: the caller vouches for the elements, and `base` is the lowest if there are any.
        unsafe { Self::from_parts(base.unwrap_or(NonNull::dangling()).cast(), descriptor) }
    }
}

impl<'a, T, const RANK: usize> SectionMut<'a, T, RANK> {
    /// Views all of `data` as an array of this shape, last axis fastest.
    ///
    /// # Errors
    /// As for [`Section::new`].
    ///
    #[doc = example!(table: SectionMut, "table[[1, 0]] = 9;
assert_eq!(data[3], 9);")]
    #[inline]
    pub fn new(data: &'a mut [T], shape: [usize; RANK]) -> Result<Self, Error> {
        let descriptor = dense(data, shape)?;
        // SAFETY: `dense` describes each element of `data` once.
        Ok(unsafe { Self::from_parts(NonNull::from(data).cast(), descriptor) })
    }

    /// Views all of `data` as an array stored first axis fastest, as [`Section::column_major`]
    /// does.
    ///
    /// # Errors
    /// As for [`Section::new`].
    ///
    /// ```
    /// let mut data = [0; 6];
    /// stridewise::SectionMut::column_major(&mut data, [2, 3])?[[1, 0]] = 9;
    /// assert_eq!(data[1], 9);
    /// # Ok::<(), stridewise::Error>(())
    /// ```
    #[inline]
    pub fn column_major(data: &'a mut [T], mut shape: [usize; RANK]) -> Result<Self, Error> {
        shape.reverse();
        Self::new(data, shape).map(Self::transposed)
    }

    /// Views `data` with `data[origin]` as the first element and these strides, in elements.
    /// Strides may be negative, and may interleave the axes.
    ///
    /// # Errors
    /// As for [`Section::with_strides`], and [`Error::SelfOverlap`] if two indices would name one
    /// element. Three or more interleaved axes take a search, which gives [`Error::BadArgument`] if
    /// it has no answer after 262,144 steps.
    ///
    /// ```
    /// use stridewise::SectionMut;
    ///
    /// let mut data = [0; 8];
    /// assert!(SectionMut::with_strides(&mut data, 0, [3, 2], [1, 1]).is_err());
    /// SectionMut::with_strides(&mut data, 0, [3, 2], [2, 3])?.fill(1);
    /// assert_eq!(data, [1, 0, 1, 1, 1, 1, 0, 1]);
    /// # Ok::<(), stridewise::Error>(())
    /// ```
    #[inline]
    pub fn with_strides(
        data: &'a mut [T],
        origin: usize,
        shape: [usize; RANK],
        strides: [isize; RANK],
    ) -> Result<Self, Error> {
        let descriptor = strided(data, origin, shape, strides)?;
        if let Some(above_lowest) = repeated_position(shape, strides)? {
            let offset = descriptor.span().start + above_lowest * size_of::<T>();
            return Err(Error::SelfOverlap { offset: offset as isize });
        }
        // SAFETY: `strided` checked that every element is one of `data`, and none is repeated.
        Ok(unsafe { Self::from_parts(NonNull::from(data).cast(), descriptor) })
    }

    /// Views foreign memory, as [`Section::from_raw_parts`] does.
    ///
    /// # Safety
    /// As there, but each element may be borrowed as `&'a mut T`, and no two of them overlap.
    ///
    /// # Panics
    /// If the size or the span passes `isize::MAX` bytes.
    ///
    /// ```
    /// let mut data = [0u16; 5];
    /// // SAFETY: elements 0, 2 and 4 of `data` outlive the section, and nothing else uses them.
    /// unsafe { stridewise::SectionMut::from_raw_parts(data.as_mut_ptr(), [3], [4]) }.fill(1);
    /// assert_eq!(data, [1, 0, 1, 0, 1]);
    /// # Ok::<(), stridewise::Error>(())
    /// ```
    #[inline]
    #[track_caller]
    pub unsafe fn from_raw_parts(
        first: *mut T,
        shape: [usize; RANK],
        byte_strides: [isize; RANK],
    ) -> Self {
        // SAFETY: the caller vouches that the elements are distinct and may be written.
        unsafe {
            let elements = Section::from_raw_parts(first, shape, byte_strides);
            Self::from_parts(elements.base(), elements.descriptor())
        }
    }
}

/// Describes all of `data`, last axis fastest.
#[inline]
fn dense<T, const RANK: usize>(
    data: &[T],
    shape: [usize; RANK],
) -> Result<Descriptor<RANK>, Error> {
    let descriptor = Descriptor::new(size_of::<T>(), shape)?;
    check_length(descriptor.len(), data)?;
    Ok(descriptor)
}

#[inline]
pub(super) fn check_length<T>(expected: usize, slice: &[T]) -> Result<(), Error> {
    let actual = slice.len();
    if expected == actual { Ok(()) } else { Err(Error::LengthMismatch { expected, actual }) }
}

/// Checks that two shapes of one rank agree.
#[inline(always)]
pub(super) fn same_shape(left: &[usize], right: &[usize]) -> Result<(), Error> {
    for (axis, (&left, &right)) in left.iter().zip(right).enumerate() {
        if left != right {
            return Err(Error::ShapeMismatch { axis, left, right, operands: [""; 2] });
        }
    }
    Ok(())
}

/// Describes elements of `data`. The bounds are checked on indices, to cover zero-sized types.
#[inline]
fn strided<T, const RANK: usize>(
    data: &[T],
    origin: usize,
    shape: [usize; RANK],
    strides: [isize; RANK],
) -> Result<Descriptor<RANK>, Error> {
    let (first, len) = (origin as i128, data.len() as i128);
    let outside = match reach(shape, strides) {
        None if first > len => Some(("the origin", first)),
        Some((below, _)) if below < -first => Some(("the lowest index reached", first + below)),
        Some((_, above)) if above >= len - first => {
            Some(("the highest index reached", first.saturating_add(above)))
        }
        _ => None,
    };
    if let Some((argument, value)) = outside {
        let (call, rule) = ("with_strides", "the slice has length");
        return Err(Error::BadArgument { call, argument, entry: None, value, rule, limit: len });
    }
    // A stride too long to give in bytes has passed the check only because it is never taken.
    let bytes = strides.map(|stride| stride.checked_mul(size_of::<T>() as isize).unwrap_or(0));
    Descriptor::strided(size_of::<T>(), origin * size_of::<T>(), shape, bytes)
}

/// How far the lowest and the highest element lie from the first, if there are any elements.
#[inline]
fn reach<const RANK: usize>(shape: [usize; RANK], strides: [isize; RANK]) -> Option<(i128, i128)> {
    let (mut below, mut above) = (0i128, 0i128);
    for (len, stride) in shape.into_iter().zip(strides) {
        let end = if stride < 0 { &mut below } else { &mut above };
        *end = end.saturating_add(len.checked_sub(1)? as i128 * stride as i128);
    }
    Some((below, above))
}
