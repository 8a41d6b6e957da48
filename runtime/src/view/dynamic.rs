//! The views whose rank is a value. Each walks its elements as a view of a fixed rank does.

use core::fmt::{self, Debug};
use core::marker::PhantomData;
use core::ops::Range;
use core::ptr::NonNull;

use super::flat::{check_length, same_shape};
use super::values::write_nested;
use super::{Iter, IterMut, Section, SectionMut};
use crate::copy::copy_arrays;
use crate::describe::dynamic::{MAX_RANK, at_fixed_rank, pad, same_rank};
use crate::{DynDescriptor, Error, Subscripts};

/// A [`Section`] whose rank is a value, up to [`DynDescriptor::MAX_RANK`].
///
/// It is `Copy`, needs no heap, and takes about 1 KiB. To compute with one, convert it to a `Section`
/// with `try_from`.
///
/// ```
/// use stridewise::{DynSection, Section, Subscripts, section};
///
/// let (data, shape) = (vec![0, 1, 2, 3, 4, 5], vec![2, 3]);
/// let part = DynSection::new(&data, &shape)?.slice(Subscripts::parse_numpy("-1, ::2")?)?;
/// assert_eq!(part.to_vec(), [3, 5]);
///
/// let line = Section::<_, 1>::try_from(part)?;
/// assert_eq!(section![#sum(line[:])], 8);
/// # Ok::<(), stridewise::Error>(())
/// ```
pub struct DynSection<'a, T> {
    // Invariant: that of `Section::from_parts`.
    base: NonNull<u8>,
    descriptor: DynDescriptor,
    borrow: PhantomData<&'a T>,
}

/// A [`SectionMut`] whose rank is a value. See [`DynSection`].
///
/// ```
/// use stridewise::{DynSectionMut, Subscripts};
///
/// let mut data = [0; 6];
/// DynSectionMut::new(&mut data, &[2, 3])?.slice(Subscripts::parse("[...][^1]")?)?.fill(7);
/// assert_eq!(data, [0, 0, 7, 0, 0, 7]);
/// # Ok::<(), stridewise::Error>(())
/// ```
pub struct DynSectionMut<'a, T> {
    // Invariant: that of `SectionMut::from_parts`.
    base: NonNull<u8>,
    descriptor: DynDescriptor,
    borrow: PhantomData<&'a mut T>,
}

// SAFETY: a section gives out only `&T`.
unsafe impl<T: Sync> Send for DynSection<'_, T> {}
// SAFETY: as for `Send`.
unsafe impl<T: Sync> Sync for DynSection<'_, T> {}
// SAFETY: the section is the only way to its elements, as `&mut T` is.
unsafe impl<T: Send> Send for DynSectionMut<'_, T> {}
// SAFETY: through `&self` it gives out only `&T`.
unsafe impl<T: Sync> Sync for DynSectionMut<'_, T> {}

impl<T> Copy for DynSection<'_, T> {}

impl<T> Clone for DynSection<'_, T> {
    #[inline]
    fn clone(&self) -> Self {
        *self
    }
}

/// What both views have. `$Fixed` is the view of a fixed rank, `$Data` what it is made from, and what is
/// borrowed from a view lasts for `$life`.
macro_rules! view {
    ($View:ident, $Fixed:ident, $Data:ty, $life:lifetime, $borrow:literal) => {
        impl<'a, T> $View<'a, T> {
            /// Views all of `data` as an array of this shape, last axis fastest.
            ///
            /// # Errors
            /// As for [`Section::new`], and [`Error::TooManyAxes`].
            ///
            #[doc = example!(table: $View, "assert_eq!(table.get(&[1, 0]), Some(&3));")]
            #[inline]
            pub fn new(data: $Data, shape: &[usize]) -> Result<Self, Error> {
                Ok(Self::from_padded($Fixed::new(data, pad(shape, 1)?)?, shape.len()))
            }

            /// Views all of `data` as an array of this shape, first axis fastest.
            ///
            /// # Errors
            /// As for [`new`](Self::new).
            ///
            #[doc = example!(@ "let mut data = [0, 1, 2, 3, 4, 5];", concat!(
                "let matrix = stridewise::", stringify!($View), "::column_major(", $borrow, "data, &[2, 3])?;\n",
                "assert_eq!(matrix.to_vec(), [0, 2, 4, 1, 3, 5]);"
            ))]
            #[inline]
            pub fn column_major(data: $Data, shape: &[usize]) -> Result<Self, Error> {
                Ok(Self::from_padded($Fixed::column_major(data, pad(shape, 1)?)?, shape.len()))
            }

            /// Views `data` with `data[origin]` as the first element and these strides, in elements.
            ///
            /// # Errors
            #[doc = concat!("As for [`", stringify!($Fixed), "::with_strides`], and if there are")]
            /// too many axes, or not as many strides as lengths.
            ///
            #[doc = example!(@ "let mut data = [0, 1, 2, 3, 4];", concat!(
                "let back = stridewise::", stringify!($View), "::with_strides(", $borrow, "data, 4, &[3], &[-2])?;\n",
                "assert_eq!(back.to_vec(), [4, 2, 0]);"
            ))]
            #[inline]
            pub fn with_strides(
                data: $Data,
                origin: usize,
                shape: &[usize],
                strides: &[isize],
            ) -> Result<Self, Error> {
                same_rank(shape.len(), strides.len())?;
                let padded = $Fixed::with_strides(data, origin, pad(shape, 1)?, pad(strides, 0)?)?;
                Ok(Self::from_padded(padded, shape.len()))
            }

            /// The last `rank` axes of `padded`, whose others have length 1.
            #[inline]
            pub(crate) fn from_padded<const RANK: usize>(
                padded: $Fixed<'a, T, RANK>,
                rank: usize,
            ) -> Self {
                let descriptor = DynDescriptor::from_padded(padded.descriptor(), rank);
                Self { base: padded.base(), descriptor, borrow: PhantomData }
            }

            /// The same elements at a rank that is no lower.
            #[inline(always)]
            pub(crate) fn into_padded<const RANK: usize>(self) -> $Fixed<'a, T, RANK> {
                // SAFETY: the elements are the same, and their borrow passes to the result.
                unsafe { $Fixed::from_parts(self.base, self.descriptor.padded()) }
            }

            /// The same, to read.
            #[inline(always)]
            pub(crate) fn padded<const RANK: usize>(&self) -> Section<$life, T, RANK> {
                // SAFETY: the elements are the same, and nothing writes them for that lifetime.
                unsafe { Section::from_parts(self.base, self.descriptor.padded()) }
            }

            #[inline]
            fn side(&self) -> Side<'_, T> {
                (self.as_ptr().cast_mut(), Some(self.descriptor.strides()))
            }

            /// The address of the first element, as [`Section::as_ptr`] gives it.
            ///
            #[doc = example!(table: $View, "assert_eq!(table.as_ptr(), table.get(&[0, 0]).unwrap());")]
            #[inline]
            pub fn as_ptr(&self) -> *const T {
                self.base.as_ptr().wrapping_add(self.descriptor.offset()).cast()
            }

            /// Where the elements lie, counted from the start of the array that they were taken from.
            ///
            #[doc = example!(table: $View, "assert_eq!(table.descriptor().strides(), [12, 4]);")]
            #[inline]
            pub fn descriptor(&self) -> &DynDescriptor {
                &self.descriptor
            }

            /// The number of axes.
            ///
            #[doc = example!(table: $View, "assert_eq!(table.rank(), 2);")]
            #[inline]
            pub fn rank(&self) -> usize {
                self.descriptor.rank()
            }

            /// The length of each axis.
            ///
            #[doc = example!(table: $View, "assert_eq!(table.shape(), [2, 3]);")]
            #[inline]
            pub fn shape(&self) -> &[usize] {
                self.descriptor.shape()
            }

            /// The number of elements, which is 1 at rank 0.
            ///
            #[doc = example!(table: $View, "assert_eq!(table.len(), 6);")]
            #[inline]
            pub fn len(&self) -> usize {
                self.descriptor.len()
            }

            /// Whether any axis has length 0.
            ///
            #[doc = example!(table: $View, "assert!(table.slice_axis(0, 1..1, 1)?.is_empty());")]
            #[inline]
            pub fn is_empty(&self) -> bool {
                self.descriptor.is_empty()
            }

            /// What `subscripts` select.
            ///
            /// # Errors
            /// As for [`DynDescriptor::slice`].
            ///
            #[doc = example!(table: $View, "let corners = stridewise::Subscripts::parse_numpy(\"..., ::2\")?;
assert_eq!(table.slice(corners)?.to_vec(), [0, 2, 3, 5]);")]
            #[inline]
            pub fn slice(self, subscripts: Subscripts<'_>) -> Result<Self, Error> {
                Ok(Self { descriptor: self.descriptor.slice(subscripts)?, ..self })
            }

            /// Keeps every `step`th index of `range` along `axis`.
            ///
            /// # Errors
            /// As for [`Section::slice_axis`].
            ///
            #[doc = example!(table: $View, "assert_eq!(table.slice_axis(1, 0..3, -2)?.to_vec(), [2, 0, 5, 3]);")]
            #[inline]
            pub fn slice_axis(
                self,
                axis: usize,
                range: Range<usize>,
                step: isize,
            ) -> Result<Self, Error> {
                Ok(Self { descriptor: self.descriptor.slice_axis(axis, range, step)?, ..self })
            }

            /// The elements at `index` along `axis`, without that axis.
            ///
            /// # Errors
            /// If there is no such axis or index.
            ///
            #[doc = example!(table: $View, "assert_eq!(table.index_axis(1, 2)?.to_vec(), [2, 5]);")]
            #[inline]
            pub fn index_axis(self, axis: usize, index: usize) -> Result<Self, Error> {
                Ok(Self { descriptor: self.descriptor.index_axis(axis, index)?, ..self })
            }

            /// Divides the section along `axis` into the indices before `index` and the rest.
            ///
            /// # Errors
            /// As for [`Section::split_at`].
            ///
            #[doc = example!(table: $View, "let (left, right) = table.split_at(1, 1)?;
assert_eq!((left.to_vec(), right.to_vec()), (vec![0, 3], vec![1, 2, 4, 5]));")]
            #[inline]
            pub fn split_at(self, axis: usize, index: usize) -> Result<(Self, Self), Error> {
                let before = self.descriptor.slice_axis(axis, 0..index, 1)?;
                let after = self.descriptor.slice_axis(axis, index..self.shape()[axis], 1)?;
                Ok((Self { descriptor: before, ..self }, Self { descriptor: after, ..self }))
            }

            /// Reverses the order of the axes.
            ///
            #[doc = example!(table: $View, "assert_eq!(table.transposed().to_vec(), [0, 3, 1, 4, 2, 5]);")]
            #[inline]
            #[must_use = "this gives a new view, and moves no data"]
            pub fn transposed(self) -> Self {
                Self { descriptor: self.descriptor.transposed(), ..self }
            }

            /// Reorders the axes: axis `k` of the result is axis `axes[k]`.
            ///
            /// # Errors
            /// Unless `axes` names each axis once.
            ///
            #[doc = example!(table: $View, "assert_eq!(table.permuted(&[1, 0])?.shape(), [3, 2]);")]
            #[inline]
            pub fn permuted(self, axes: &[usize]) -> Result<Self, Error> {
                Ok(Self { descriptor: self.descriptor.permuted(axes)?, ..self })
            }

            /// Views the same elements, in the same order, with another shape.
            ///
            /// # Errors
            /// As for [`Section::reshape`], and [`Error::TooManyAxes`].
            ///
            #[doc = example!(table: $View, "assert_eq!(table.reshape(&[3, 1, 2])?.get(&[1, 0, 1]), Some(&3));")]
            #[inline]
            pub fn reshape(self, shape: &[usize]) -> Result<Self, Error> {
                Ok(Self { descriptor: self.descriptor.reshape(shape)?, ..self })
            }

            /// The element at `index`, if that has an entry for each axis and is inside the shape.
            ///
            #[doc = example!(table: $View, "assert_eq!((table.get(&[1, 2]), table.get(&[1])), (Some(&5), None));")]
            #[inline]
            pub fn get(&self, index: &[usize]) -> Option<&$life T> {
                at_fixed_rank!(self.rank(), RANK => self.padded::<RANK>().get(pad_index(index, self.rank())?))
            }

            /// The elements as a slice, if they lie in order with no gaps.
            ///
            #[doc = example!(table: $View, "assert_eq!(table.index_axis(0, 1)?.as_slice(), Some(&[3, 4, 5][..]));")]
            #[inline]
            pub fn as_slice(&self) -> Option<&$life [T]> {
                self.padded::<MAX_RANK>().as_slice()
            }

            /// Iterates over the elements, last axis fastest.
            ///
            #[doc = example!(table: $View, "assert_eq!(table.iter().sum::<i32>(), 15);")]
            #[inline]
            pub fn iter(&self) -> Iter<$life, T, { DynDescriptor::MAX_RANK }> {
                self.padded().iter()
            }

            /// Copies the elements, in order, into a slice of the same length.
            ///
            /// # Errors
            /// [`Error::LengthMismatch`] if the lengths differ.
            ///
            #[doc = example!(table: $View, "let mut column = [0; 2];
table.index_axis(1, 1)?.copy_to_slice(&mut column)?;
assert_eq!(column, [1, 4]);")]
            #[inline]
            pub fn copy_to_slice(&self, destination: &mut [T]) -> Result<(), Error>
            where
                T: Copy,
            {
                at_fixed_rank!(self.rank(), RANK => self.padded::<RANK>().copy_to_slice(destination), else {
                    check_length(self.len(), destination)?;
                    // SAFETY: the slice has a place for each element, and is borrowed exclusively.
                    unsafe { copy_axes(self.shape(), (destination.as_mut_ptr(), None), self.side()) };
                    Ok(())
                })
            }

            /// Copies the elements, in order, into a new vector.
            ///
            #[doc = example!(table: $View, "assert_eq!(table.to_vec(), [0, 1, 2, 3, 4, 5]);")]
            #[cfg(feature = "alloc")]
            #[inline]
            pub fn to_vec(&self) -> alloc::vec::Vec<T>
            where
                T: Copy,
            {
                at_fixed_rank!(self.rank(), RANK => self.padded::<RANK>().to_vec(), else {
                    let mut vec = alloc::vec::Vec::with_capacity(self.len());
                    // SAFETY: the new allocation has a place for each element, and the copy fills them.
                    unsafe {
                        copy_axes(self.shape(), (vec.as_mut_ptr(), None), self.side());
                        vec.set_len(self.len());
                    }
                    vec
                })
            }
        }

        /// It prints the values, as nested lists.
        impl<T: Debug> Debug for $View<'_, T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write_nested(f, self.padded::<MAX_RANK>(), MAX_RANK - self.rank())
            }
        }

        /// Sections are equal if their shapes and values are, whatever their strides.
        impl<T: PartialEq<U>, U> PartialEq<$View<'_, U>> for $View<'_, T> {
            fn eq(&self, other: &$View<'_, U>) -> bool {
                self.shape() == other.shape() && self.iter().eq(other.iter())
            }
        }

        impl<T: Eq> Eq for $View<'_, T> {}

        impl<'a, T> IntoIterator for $View<'a, T> {
            type Item = <Self::IntoIter as Iterator>::Item;
            type IntoIter = <$Fixed<'a, T, { DynDescriptor::MAX_RANK }> as IntoIterator>::IntoIter;

            #[inline]
            fn into_iter(self) -> Self::IntoIter {
                self.into_padded().into_iter()
            }
        }

        /// A rank above [`DynDescriptor::MAX_RANK`] does not compile.
        impl<'a, T, const RANK: usize> From<$Fixed<'a, T, RANK>> for $View<'a, T> {
            #[inline]
            fn from(section: $Fixed<'a, T, RANK>) -> Self {
                Self { base: section.base(), descriptor: section.descriptor().into(), borrow: PhantomData }
            }
        }

        /// It gives [`Error::RankMismatch`] unless the rank is `RANK`.
        impl<'a, T, const RANK: usize> TryFrom<$View<'a, T>> for $Fixed<'a, T, RANK> {
            type Error = Error;

            #[inline]
            fn try_from(section: $View<'a, T>) -> Result<Self, Error> {
                same_rank(RANK, section.rank()).map(|()| section.into_padded())
            }
        }
    };
}
view!(DynSection, Section, &'a [T], 'a, "&");
view!(DynSectionMut, SectionMut, &'a mut [T], '_, "&mut ");

/// One side of a copy: its first element, and its strides unless it is a slice.
type Side<'s, T> = (*mut T, Option<&'s [isize]>);

/// Copies elements at any rank.
///
/// # Safety
/// With `shape`, each side has elements in one allocation. Those of `from` are readable. Those of `to`
/// are writable, distinct, and apart from them.
#[inline(never)]
unsafe fn copy_axes<T>(shape: &[usize], to: Side<'_, T>, from: Side<'_, T>) {
    if size_of::<T>() == 0 || shape.contains(&0) {
        return;
    }
    let (mut dense, mut size) = ([0; MAX_RANK], size_of::<T>() as isize);
    for (stride, &len) in dense.iter_mut().zip(shape).rev() {
        (*stride, size) = (size, size * len as isize);
    }
    let [to_strides, from_strides] = [to.1, from.1].map(|it| it.unwrap_or(&dense[..shape.len()]));
    // SAFETY: the caller's, and there are some bytes.
    unsafe {
        copy_arrays(to.0.cast(), to_strides, from.0.cast(), from_strides, shape, size_of::<T>())
    };
}

/// `index` with zeros in front, if it has `rank` entries.
#[inline]
fn pad_index<const RANK: usize>(index: &[usize], rank: usize) -> Option<[usize; RANK]> {
    let mut padded = [0; RANK];
    (index.len() == rank).then(|| padded[RANK - rank..].copy_from_slice(index))?;
    Some(padded)
}

impl<T> DynSectionMut<'_, T> {
    /// A shared view of the same elements. `DynSection::from` gives one that keeps the lifetime.
    ///
    #[doc = example!(table: DynSectionMut, "let shared = table.as_section();
assert_eq!(shared.transposed().transposed(), shared);")]
    #[inline]
    pub fn as_section(&self) -> DynSection<'_, T> {
        DynSection { base: self.base, descriptor: self.descriptor, borrow: PhantomData }
    }

    /// A shorter borrow of the same elements, for a call that would otherwise consume this one.
    ///
    #[doc = example!(table: DynSectionMut, "table.reborrow().index_axis(0, 1)?.fill(9);
assert_eq!(table.to_vec(), [0, 1, 2, 9, 9, 9]);")]
    #[inline]
    pub fn reborrow(&mut self) -> DynSectionMut<'_, T> {
        DynSectionMut { ..*self }
    }

    /// The same elements at a rank that is no lower, to write.
    #[inline(always)]
    fn padded_mut<const RANK: usize>(&mut self) -> SectionMut<'_, T, RANK> {
        // SAFETY: the elements are the same, and `self` is borrowed exclusively.
        unsafe { SectionMut::from_parts(self.base, self.descriptor.padded()) }
    }

    /// The element at `index` to write to, if there is one.
    ///
    #[doc = example!(table: DynSectionMut, "*table.get_mut(&[1, 0]).unwrap() = 9;
assert_eq!(data[3], 9);")]
    #[inline]
    pub fn get_mut(&mut self, index: &[usize]) -> Option<&mut T> {
        let rank = self.rank();
        at_fixed_rank!(rank, RANK => self.padded_mut::<RANK>().into_element(pad_index(index, rank)?).ok())
    }

    /// Iterates over the elements to write to them, last axis fastest.
    ///
    #[doc = example!(table: DynSectionMut, "table.iter_mut().for_each(|x| *x *= 2);
assert_eq!(data, [0, 2, 4, 6, 8, 10]);")]
    #[inline]
    pub fn iter_mut(&mut self) -> IterMut<'_, T, { DynDescriptor::MAX_RANK }> {
        self.padded_mut().into_iter()
    }

    /// Sets every element to `value`.
    ///
    #[doc = example!(table: DynSectionMut, "table.fill(7);
assert_eq!(data, [7; 6]);")]
    #[inline]
    pub fn fill(&mut self, value: T)
    where
        T: Clone,
    {
        at_fixed_rank!(self.rank(), RANK => self.padded_mut::<RANK>().fill(value))
    }

    /// Copies a section of the same shape into this one, with no buffer between them. The source is lent,
    /// since moving its kilobyte would take as long as a small copy.
    ///
    /// # Errors
    /// [`Error::RankMismatch`] or [`Error::ShapeMismatch`] if the shapes differ.
    ///
    #[doc = example!(table: DynSectionMut, "let (mut top, bottom) = table.split_at(0, 1)?;
top.copy_from(&bottom.as_section())?;
assert_eq!(data, [3, 4, 5, 3, 4, 5]);")]
    #[inline]
    pub fn copy_from(&mut self, source: &DynSection<'_, T>) -> Result<(), Error>
    where
        T: Copy,
    {
        let rank = self.rank();
        same_rank(rank, source.rank())?;
        same_shape(self.shape(), source.shape())?;
        at_fixed_rank!(rank, RANK => self.padded_mut::<RANK>().copy_from(source.padded()), else {
            // SAFETY: the shapes agree, and these elements are distinct and borrowed exclusively.
            unsafe { copy_axes(self.shape(), self.side(), source.side()) };
            Ok(())
        })
    }

    /// Copies a slice of the same length into the elements, in order.
    ///
    /// # Errors
    /// [`Error::LengthMismatch`] if the lengths differ.
    ///
    #[doc = example!(table: DynSectionMut, "table.index_axis(1, 0)?.copy_from_slice(&[7, 8])?;
assert_eq!(data, [7, 1, 2, 8, 4, 5]);")]
    #[inline]
    pub fn copy_from_slice(&mut self, source: &[T]) -> Result<(), Error>
    where
        T: Copy,
    {
        at_fixed_rank!(self.rank(), RANK => self.padded_mut::<RANK>().copy_from_slice(source), else {
            check_length(self.len(), source)?;
            // SAFETY: the slice has a value for each element, and these elements are distinct and
            // borrowed exclusively.
            unsafe { copy_axes(self.shape(), self.side(), (source.as_ptr().cast_mut(), None)) };
            Ok(())
        })
    }
}

impl<'a, T> From<DynSectionMut<'a, T>> for DynSection<'a, T> {
    #[inline]
    fn from(DynSectionMut { base, descriptor, .. }: DynSectionMut<'a, T>) -> Self {
        Self { base, descriptor, borrow: PhantomData }
    }
}
