//! Elements picked by index lists.

use core::fmt;
use core::marker::PhantomData;
use core::ops::{Index, IndexMut};

use super::map::Map;
use super::picked::Picked;
use crate::{Error, Section};

/// The elements that `section![a[list[…]]]` picks, in the order of the list.
///
/// The indices were checked when it was made, and the list stays borrowed, so it can be read or
/// packed many times at no further cost. A list of rank 2 gives two axes.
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
pub struct Gather<'a, T, const RANK: usize> {
    // Invariant: every address is a `T`, and those and the lists are borrowed for `'a`.
    pub(crate) map: Map<RANK>,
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
pub struct Scatter<'a, T, const RANK: usize> {
    // Invariant: as for `Gather`. The elements are borrowed exclusively, and hold no list's entry.
    pub(crate) map: Map<RANK>,
    pub(crate) borrow: PhantomData<&'a mut T>,
}

// SAFETY: it stands for `&T`s and shared integers.
unsafe impl<T: Sync, const RANK: usize> Send for Gather<'_, T, RANK> {}
// SAFETY: as for `Send`.
unsafe impl<T: Sync, const RANK: usize> Sync for Gather<'_, T, RANK> {}
// SAFETY: it stands for `&mut T`s and shared integers.
unsafe impl<T: Send, const RANK: usize> Send for Scatter<'_, T, RANK> {}
// SAFETY: as for `Send`.
unsafe impl<T: Sync, const RANK: usize> Sync for Scatter<'_, T, RANK> {}

fn same_len(expected: usize, actual: usize) -> Result<(), Error> {
    if expected == actual { Ok(()) } else { Err(Error::LengthMismatch { expected, actual }) }
}

#[cold]
#[track_caller]
fn outside(index: &[usize], shape: &[usize]) -> ! {
    let axis = index.iter().zip(shape).take_while(|(index, len)| index < len).count();
    Error::IndexOutOfBounds { axis, index: index[axis] as i128, lower: 0, len: shape[axis] }.panic()
}

impl<'a, T, const RANK: usize> Gather<'a, T, RANK> {
    /// The element at `index`, or `None` if that is outside the shape.
    #[inline]
    pub fn get(&self, index: [usize; RANK]) -> Option<&'a T> {
        // SAFETY: the invariant.
        unsafe { self.map.get(index).map(|address| &*address.cast()) }
    }

    /// An exact-size, double-ended iterator over the elements, last axis fastest.
    #[inline]
    pub fn iter(&self) -> Picked<'a, T, RANK> {
        // SAFETY: the invariant, which the iterator's borrow keeps.
        Picked { addresses: unsafe { self.map.addresses(0..self.len()) }, borrow: self.borrow }
    }

    /// Copies the elements to `slice`.
    ///
    /// # Errors
    /// [`Error::LengthMismatch`] unless `slice` has as many elements.
    #[inline]
    pub fn copy_to_slice(&self, slice: &mut [T]) -> Result<(), Error>
    where
        T: Copy,
    {
        same_len(self.len(), slice.len())?;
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
            self.map.visit::<T, false>(0..self.len(), move |place, element| {
                first.add(place).write(*element);
            });
        }
    }

    /// Copies the elements into a `Vec`.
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

impl<T, const RANK: usize> Scatter<'_, T, RANK> {
    /// The same elements, to read.
    #[inline]
    pub fn as_gather(&self) -> Gather<'_, T, RANK> {
        Gather { map: self.map, borrow: PhantomData }
    }

    /// The element at `index`, or `None` if that is outside the shape.
    #[inline]
    pub fn get(&self, index: [usize; RANK]) -> Option<&T> {
        self.as_gather().get(index)
    }

    /// The element at `index`, to write to, or `None` if that is outside the shape.
    #[inline]
    pub fn get_mut(&mut self, index: [usize; RANK]) -> Option<&mut T> {
        // SAFETY: the invariant. The borrow of `self` keeps a repeat from being reached.
        unsafe { self.map.get(index).map(|address| &mut *address.cast()) }
    }

    /// An exact-size, double-ended iterator over the elements, last axis fastest.
    #[inline]
    pub fn iter(&self) -> Picked<'_, T, RANK> {
        self.as_gather().iter()
    }

    /// Copies the elements into a `Vec`.
    #[cfg(feature = "alloc")]
    pub fn to_vec(&self) -> alloc::vec::Vec<T>
    where
        T: Copy,
    {
        self.as_gather().to_vec()
    }

    /// Assigns to each element in turn, until `values` runs out.
    #[inline]
    fn assign(&mut self, mut values: impl Iterator<Item = T>) {
        // SAFETY: the invariant. Only one element is borrowed at a time.
        unsafe { self.map.addresses(0..self.len()) }.for_each(|address| {
            if let Some(value) = values.next() {
                // SAFETY: as above.
                unsafe { *address.cast() = value };
            }
        });
    }

    /// Sets every element to `value`.
    pub fn fill(&mut self, value: T)
    where
        T: Clone,
    {
        self.assign(core::iter::repeat(value));
    }

    /// Copies `slice` to the elements, in order.
    ///
    /// # Errors
    /// [`Error::LengthMismatch`] unless `slice` has as many elements.
    #[inline]
    pub fn copy_from_slice(&mut self, slice: &[T]) -> Result<(), Error>
    where
        T: Copy,
    {
        same_len(self.len(), slice.len())?;
        let values = slice.as_ptr();
        // SAFETY: the invariant, and the slice has a value for every element, as just checked.
        unsafe {
            self.map.visit::<T, true>(0..slice.len(), move |place, element| {
                *element = *values.add(place);
            });
        }
        Ok(())
    }

    /// Copies `source` to the elements, in order.
    ///
    /// # Errors
    /// [`Error::ShapeMismatch`] unless `source` has the same shape.
    pub fn copy_from(&mut self, source: Section<'_, T, RANK>) -> Result<(), Error>
    where
        T: Copy,
    {
        let (left, right) = (self.shape(), source.shape());
        if let Some(axis) = (0..RANK).find(|&axis| left[axis] != right[axis]) {
            return Err(Error::ShapeMismatch { axis, left: left[axis], right: right[axis] });
        }
        self.assign(source.iter().copied());
        Ok(())
    }
}

impl<T, const RANK: usize> Clone for Gather<'_, T, RANK> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, const RANK: usize> Copy for Gather<'_, T, RANK> {}

impl<'a, T, const RANK: usize> IntoIterator for Gather<'a, T, RANK> {
    type Item = &'a T;
    type IntoIter = Picked<'a, T, RANK>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'a, T, const RANK: usize> IntoIterator for &Gather<'a, T, RANK> {
    type Item = &'a T;
    type IntoIter = Picked<'a, T, RANK>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<T, const RANK: usize> IndexMut<[usize; RANK]> for Scatter<'_, T, RANK> {
    #[track_caller]
    fn index_mut(&mut self, index: [usize; RANK]) -> &mut T {
        let shape = self.shape();
        let Some(element) = self.get_mut(index) else { outside(&index, &shape) };
        element
    }
}

/// What a gather and a scatter do alike.
macro_rules! readers {
    ($view:ident) => {
        impl<T, const RANK: usize> $view<'_, T, RANK> {
            /// The length of each axis.
            #[inline]
            pub fn shape(&self) -> [usize; RANK] {
                self.map.shape()
            }

            /// The number of elements, with each repeat counted.
            #[inline]
            pub fn len(&self) -> usize {
                self.map.len()
            }

            /// Whether any axis has length 0.
            #[inline]
            pub fn is_empty(&self) -> bool {
                self.len() == 0
            }
        }

        impl<T, const RANK: usize> Index<[usize; RANK]> for $view<'_, T, RANK> {
            type Output = T;

            #[track_caller]
            fn index(&self, index: [usize; RANK]) -> &T {
                let Some(element) = self.get(index) else { outside(&index, &self.shape()) };
                element
            }
        }

        impl<T: fmt::Debug, const RANK: usize> fmt::Debug for $view<'_, T, RANK> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_list().entries(self.iter()).finish()
            }
        }
    };
}
readers!(Gather);
readers!(Scatter);
