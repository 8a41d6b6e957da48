//! Elements picked by index lists.

use core::fmt;
use core::marker::PhantomData;
use core::ops::{Index, IndexMut};

use super::flat::{check_length, same_shape};
use super::lists::{Listed, OPERANDS};
use crate::compute::kernel::At;
use crate::compute::rows::{Read, Rows, references};
use crate::{Error, Section};

/// The elements that `section![a[list[…]]]` picks, in the order of the list.
///
/// The indices were checked when it was made, and the list stays borrowed, so it can be read or
/// packed many times at no further cost. A list of rank 2 gives two axes. If the list is a mask or
/// an expression, the gather owns its indices, and `L` is `Computed`.
///
/// ```
/// use stridewise::section;
///
/// let points = [[0, 1, 2], [10, 11, 12], [20, 21, 22]];
/// let list = [2u8, 0, 2];
/// let picked = section![points[list[..]][1:]];
/// assert_eq!(picked.shape(), [3, 2]);
/// assert_eq!(picked.to_vec(), [21, 22, 1, 2, 21, 22]);
/// ```
pub struct Gather<'a, T, const RANK: usize, L = ()> {
    // Invariant: every address is a `T` that is borrowed for `'a`. So is each list, unless `lists`
    // owns it.
    pub(crate) listed: Listed<RANK>,
    pub(crate) lists: L,
    pub(crate) borrow: PhantomData<&'a T>,
}

/// The elements that `section![mut a[list[…]]]` picks, to write to.
///
/// A list may repeat an index. Writes go in order, so the last one wins, and there is no
/// `iter_mut`.
///
/// ```
/// use stridewise::section;
///
/// let mut a = [0; 5];
/// let list = [4, 1, 4];
/// section![mut a[list[..]]].copy_from_slice(&[7, 8, 9])?;
/// assert_eq!(a, [0, 8, 0, 0, 9]);
/// # Ok::<(), stridewise::Error>(())
/// ```
pub struct Scatter<'a, T, const RANK: usize, L = ()> {
    // Invariant: the elements are borrowed exclusively, and hold no list's entry. This field must never
    // be given out with the lifetime `'a`.
    pub(crate) elements: Gather<'a, T, RANK, L>,
    pub(crate) borrow: PhantomData<&'a mut T>,
}

/// The elements of a [`Gather`] or a [`Scatter`], last axis fastest. It is exact-size and double-ended.
#[must_use = "an iterator does nothing until it is used"]
pub struct GatherIter<'a, T, const RANK: usize, L = ()>(
    Rows<Gather<'a, T, RANK, L>, RANK, OPERANDS>,
);

// SAFETY: it stands for `&T`s and shared integers.
unsafe impl<T: Sync, const RANK: usize, L: Send> Send for Gather<'_, T, RANK, L> {}
// SAFETY: as for `Send`.
unsafe impl<T: Sync, const RANK: usize, L: Sync> Sync for Gather<'_, T, RANK, L> {}
// SAFETY: it stands for `&mut T`s and shared integers.
unsafe impl<T: Send, const RANK: usize, L: Send> Send for Scatter<'_, T, RANK, L> {}

impl<'a, T, const RANK: usize, L> Read<OPERANDS> for Gather<'a, T, RANK, L> {
    type Item = &'a T;

    #[inline(always)]
    unsafe fn read(&mut self, at: &At<OPERANDS>) -> &'a T {
        let offsets = core::array::from_fn(|operand| at.index(operand, true));
        // SAFETY: the invariant, and `into_iter` made the operands the offsets of its positions.
        unsafe { &*self.listed.address(offsets).cast() }
    }
}

references!(GatherIter<L>, &'a T);

impl<T, const RANK: usize> Clone for GatherIter<'_, T, RANK> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<'a, T, const RANK: usize, L> IntoIterator for Gather<'a, T, RANK, L> {
    type Item = &'a T;
    type IntoIter = GatherIter<'a, T, RANK, L>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        let (positions, origin) = (self.listed.positions(0), [core::ptr::null_mut(); OPERANDS]);
        // SAFETY: these are the gather's own positions.
        GatherIter(unsafe { Rows::new(self, origin, positions, |_| false) })
    }
}

impl<'a, T, const RANK: usize> Gather<'a, T, RANK> {
    /// Iterates over the elements, last axis fastest.
    ///
    #[doc = example!(picked: Gather, "assert!(picked.iter().eq(&[12, 10, 12]));")]
    #[inline]
    pub fn iter(&self) -> GatherIter<'a, T, RANK> {
        (*self).into_iter()
    }
}

#[cfg(feature = "alloc")]
impl<T, const RANK: usize> Gather<'_, T, RANK, super::Computed> {
    /// Iterates over the elements, last axis fastest.
    ///
    /// ```
    /// let (data, list) = ([10, 11, 12], [3, 1]);
    /// assert!(stridewise::section![data[list[:] - 1]].iter().eq(&[12, 10]));
    /// # Ok::<(), stridewise::Error>(())
    /// ```
    #[inline]
    pub fn iter(&self) -> GatherIter<'_, T, RANK> {
        self.as_gather().into_iter()
    }
}

impl<'a, T, const RANK: usize, L> Gather<'a, T, RANK, L> {
    /// The same elements, by lists that are borrowed from this one.
    ///
    #[doc = example!(picked: Gather, "assert_eq!(picked.as_gather().to_vec(), [12, 10, 12]);")]
    #[inline]
    pub fn as_gather(&self) -> Gather<'_, T, RANK> {
        Gather { listed: self.listed, lists: (), borrow: PhantomData }
    }

    /// The element at `index`, or `None` if that is outside the shape.
    ///
    #[doc = example!(picked: Gather, "assert_eq!((picked.get([1]), picked.get([3])), (Some(&10), None));")]
    #[inline]
    pub fn get(&self, index: [usize; RANK]) -> Option<&'a T> {
        self.element(index).ok()
    }

    #[inline]
    fn element(&self, index: [usize; RANK]) -> Result<&'a T, Error> {
        // SAFETY: the invariant.
        self.locate(index).map(|address| unsafe { &*address })
    }

    #[inline]
    fn locate(&self, index: [usize; RANK]) -> Result<*mut T, Error> {
        let (Listed { shape, strides, lists, .. }, mut offsets) =
            (&self.listed, [0isize; OPERANDS]);
        for (axis, (index, &len)) in index.into_iter().zip(shape).enumerate() {
            if index >= len {
                return Err(Error::IndexOutOfBounds {
                    axis,
                    index: index as i128,
                    lower: 0,
                    len,
                    operand: "",
                });
            }
            let strides = [strides].into_iter().chain(lists.iter().map(|list| &list.strides));
            for (offset, strides) in offsets.iter_mut().zip(strides) {
                *offset = offset.wrapping_add(strides[axis].wrapping_mul(index as isize));
            }
        }
        // SAFETY: the invariant, and the index has just been checked.
        Ok(unsafe { self.listed.address(offsets) }.cast())
    }

    /// Copies the elements to `slice`.
    ///
    /// # Errors
    /// [`Error::LengthMismatch`] unless `slice` has as many elements.
    ///
    #[doc = example!(picked: Gather, "let mut copy = [0; 3];
picked.copy_to_slice(&mut copy)?;
assert_eq!(copy, [12, 10, 12]);")]
    #[inline]
    pub fn copy_to_slice(&self, slice: &mut [T]) -> Result<(), Error>
    where
        T: Copy,
    {
        check_length(self.len(), slice)?;
        // SAFETY: the slice has room for every element, as just checked.
        unsafe { self.copy_to(slice.as_mut_ptr()) };
        Ok(())
    }

    /// # Safety
    /// There is room for `len()` elements at `first`.
    #[inline]
    unsafe fn copy_to(&self, first: *mut T)
    where
        T: Copy,
    {
        // SAFETY: the invariant, and the caller's promise.
        unsafe {
            #[cfg(feature = "alloc")]
            if self
                .listed
                .try_copy_runs(crate::Run { offset: 0, len: size_of::<T>() }, first.cast())
            {
                return;
            }
            self.listed.visit::<T, false>(0..self.len(), move |place, element| {
                first.add(place).write(*element);
            });
        }
    }

    /// Copies the elements into a `Vec`.
    ///
    #[doc = example!(picked: Gather, "assert_eq!(picked.to_vec(), [12, 10, 12]);")]
    #[cfg(feature = "alloc")]
    pub fn to_vec(&self) -> alloc::vec::Vec<T>
    where
        T: Copy,
    {
        let mut all = alloc::vec::Vec::with_capacity(self.len());
        // SAFETY: the capacity is enough, and the copy fills that much of it.
        unsafe {
            self.copy_to(all.as_mut_ptr());
            all.set_len(self.len());
        }
        all
    }
}

impl<T, const RANK: usize, L> Scatter<'_, T, RANK, L> {
    /// The same elements, to read.
    ///
    #[doc = example!(picked: Scatter, "assert_eq!(picked.as_gather().to_vec(), [12, 10, 12]);")]
    #[inline]
    pub fn as_gather(&self) -> Gather<'_, T, RANK> {
        self.elements.as_gather()
    }

    /// The element at `index`, or `None` if that is outside the shape.
    ///
    #[doc = example!(picked: Scatter, "assert_eq!((picked.get([1]), picked.get([3])), (Some(&10), None));")]
    #[inline]
    pub fn get(&self, index: [usize; RANK]) -> Option<&T> {
        self.elements.get(index)
    }

    /// The element at `index`, to write to, or `None` if that is outside the shape.
    ///
    #[doc = example!(picked: Scatter, "*picked.get_mut([1]).unwrap() = 7;
assert_eq!(data, [7, 11, 12]);")]
    #[inline]
    pub fn get_mut(&mut self, index: [usize; RANK]) -> Option<&mut T> {
        self.element_mut(index).ok()
    }

    #[inline]
    fn element_mut(&mut self, index: [usize; RANK]) -> Result<&mut T, Error> {
        // SAFETY: the invariant. The borrow of `self` keeps a repeat from being reached.
        self.elements.locate(index).map(|address| unsafe { &mut *address })
    }

    /// Iterates over the elements, last axis fastest.
    ///
    #[doc = example!(picked: Scatter, "assert!(picked.iter().eq(&[12, 10, 12]));")]
    #[inline]
    pub fn iter(&self) -> GatherIter<'_, T, RANK> {
        self.as_gather().into_iter()
    }

    /// Copies the elements into a `Vec`.
    ///
    #[doc = example!(picked: Scatter, "assert_eq!(picked.to_vec(), [12, 10, 12]);")]
    #[cfg(feature = "alloc")]
    pub fn to_vec(&self) -> alloc::vec::Vec<T>
    where
        T: Copy,
    {
        self.elements.to_vec()
    }

    /// Calls `each` on the elements in order, with their numbers.
    #[inline(always)]
    pub(crate) fn update(&mut self, each: impl Fn(usize, &mut T)) {
        let listed = &self.elements.listed;
        // SAFETY: the invariant. Only one element is borrowed at a time.
        unsafe {
            listed
                .visit::<T, true>(0..listed.len(), move |place, element| each(place, &mut *element))
        }
    }

    /// Sets every element to `value`.
    ///
    #[doc = example!(picked: Scatter, "picked.fill(7);
assert_eq!(data, [7, 11, 7]);")]
    pub fn fill(&mut self, value: T)
    where
        T: Clone,
    {
        self.update(|_, element| element.clone_from(&value));
    }

    /// Copies `slice` to the elements, in order.
    ///
    /// # Errors
    /// [`Error::LengthMismatch`] unless `slice` has as many elements.
    ///
    #[doc = example!(picked: Scatter, "picked.copy_from_slice(&[1, 2, 3])?;
assert_eq!(data, [2, 11, 3]);")]
    #[inline]
    pub fn copy_from_slice(&mut self, slice: &[T]) -> Result<(), Error>
    where
        T: Copy,
    {
        check_length(self.len(), slice)?;
        // SAFETY: the slice has a value for every element, as just checked.
        self.update(move |place, element| *element = unsafe { *slice.get_unchecked(place) });
        Ok(())
    }

    /// Copies `source` to the elements, in order.
    ///
    /// # Errors
    /// [`Error::ShapeMismatch`] unless `source` has the same shape.
    ///
    #[doc = example!(picked: Scatter, "picked.copy_from(stridewise::Section::from(&[1, 2, 3]))?;
assert_eq!(data, [2, 11, 3]);")]
    pub fn copy_from(&mut self, source: Section<'_, T, RANK>) -> Result<(), Error>
    where
        T: Copy,
    {
        same_shape(&self.shape(), &source.shape())?;
        let values = core::cell::RefCell::new(source.iter());
        self.update(|_, element| *element = *values.borrow_mut().next().expect("the shapes agree"));
        Ok(())
    }
}

impl<T, const RANK: usize> Clone for Gather<'_, T, RANK> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, const RANK: usize> Copy for Gather<'_, T, RANK> {}

impl<'a, T, const RANK: usize> IntoIterator for &Gather<'a, T, RANK> {
    type Item = &'a T;
    type IntoIter = GatherIter<'a, T, RANK>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<T, const RANK: usize, L> IndexMut<[usize; RANK]> for Scatter<'_, T, RANK, L> {
    #[track_caller]
    fn index_mut(&mut self, index: [usize; RANK]) -> &mut T {
        match self.element_mut(index) {
            Ok(element) => element,
            Err(error) => error.panic(),
        }
    }
}

/// What a gather and a scatter do alike.
macro_rules! readers {
    ($view:ident $(.$field:ident)?) => {
        impl<T, const RANK: usize, L> $view<'_, T, RANK, L> {
            /// The length of each axis.
            ///
            #[doc = example!(picked: $view, "assert_eq!(picked.shape(), [3]);")]
            #[inline]
            pub fn shape(&self) -> [usize; RANK] {
                self$(.$field)?.listed.shape
            }

            /// The number of elements, with each repeat counted.
            ///
            #[doc = example!(picked: $view, "assert_eq!(picked.len(), 3);")]
            #[inline]
            pub fn len(&self) -> usize {
                self$(.$field)?.listed.len()
            }

            /// Whether any axis has length 0.
            ///
            #[doc = example!(picked: $view, "assert!(!picked.is_empty());")]
            #[inline]
            pub fn is_empty(&self) -> bool {
                self.len() == 0
            }
        }

        impl<T, const RANK: usize, L> Index<[usize; RANK]> for $view<'_, T, RANK, L> {
            type Output = T;

            #[track_caller]
            fn index(&self, index: [usize; RANK]) -> &T {
                match self$(.$field)?.element(index) {
                    Ok(element) => element,
                    Err(error) => error.panic(),
                }
            }
        }

        impl<T: fmt::Debug, const RANK: usize, L> fmt::Debug for $view<'_, T, RANK, L> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_list().entries(self.as_gather()).finish()
            }
        }
    };
}
readers!(Gather);
readers!(Scatter.elements);
