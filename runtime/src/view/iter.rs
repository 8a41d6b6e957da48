//! The iterators over a section's elements.

use core::fmt::{self, Debug};
use core::marker::PhantomData;

use super::{Section, SectionMut};
use crate::compute::kernel::At;
use crate::compute::rows::{Read, Rows, references};
use crate::nest::Positions;

/// The elements of a section, last axis fastest, from [`Section::iter`].
///
/// It is exact-size and double-ended, and `nth` does not walk. `fold` and what is built on it, such
/// as `for_each` and `sum`, run one tight loop per row, so they are faster than a `for` loop. A
/// `sum` of floats is taken in blocks, so its error does not grow with their number.
pub struct Iter<'a, T, const RANK: usize>(Rows<References<&'a T>, RANK, 1>);

/// The elements of a section to write to, from [`SectionMut::iter_mut`]. See [`Iter`].
pub struct IterMut<'a, T, const RANK: usize>(Rows<References<&'a mut T>, RANK, 1>);

impl<'a, T, const RANK: usize> Section<'a, T, RANK> {
    /// Iterates over the elements, last axis fastest.
    ///
    /// ```
    /// let table = stridewise::Section::new(&[0, 1, 2, 3, 4, 5], [2, 3])?;
    /// assert_eq!(table.slice_axis(1, 1..3, 1)?.iter().sum::<i32>(), 12);
    /// # Ok::<(), stridewise::Error>(())
    /// ```
    #[inline]
    pub fn iter(&self) -> Iter<'a, T, RANK> {
        // SAFETY: a section's elements may be borrowed for `'a`.
        Iter(unsafe { rows(*self) })
    }
}

impl<T, const RANK: usize> SectionMut<'_, T, RANK> {
    /// Iterates over the elements, last axis fastest.
    ///
    #[doc = example!(table: SectionMut, "assert_eq!(table.iter().sum::<i32>(), 15);")]
    #[inline]
    pub fn iter(&self) -> Iter<'_, T, RANK> {
        self.as_section().iter()
    }

    /// Iterates over the elements to write to them, last axis fastest.
    ///
    /// ```
    /// let mut data = [1, 2, 3, 4];
    /// let mut odd = stridewise::SectionMut::from(&mut data).slice_axis(0, 1..4, 2)?;
    /// odd.iter_mut().for_each(|x| *x *= 10);
    /// assert_eq!(data, [1, 20, 3, 40]);
    /// # Ok::<(), stridewise::Error>(())
    /// ```
    #[inline]
    pub fn iter_mut(&mut self) -> IterMut<'_, T, RANK> {
        self.reborrow().into_iter()
    }
}

references!(Iter, &'a T);
references!(IterMut, &'a mut T);

impl<T, const RANK: usize> Clone for Iter<'_, T, RANK> {
    #[inline]
    fn clone(&self) -> Self {
        // SAFETY: shared references may be given out twice.
        Self(unsafe { self.0.with_reader(References(PhantomData)) })
    }
}

impl<T: Debug, const RANK: usize> Debug for Iter<'_, T, RANK> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_list(f, "Iter", self.clone())
    }
}

impl<T: Debug, const RANK: usize> Debug for IterMut<'_, T, RANK> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // SAFETY: the elements that are left have not been lent, and `self` is borrowed meanwhile.
        write_list(f, "IterMut", unsafe { self.0.with_reader(References::<&T>(PhantomData)) })
    }
}

fn write_list(
    f: &mut fmt::Formatter<'_>,
    name: &str,
    items: impl Iterator<Item: Debug>,
) -> fmt::Result {
    write!(f, "{name}(")?;
    f.debug_list().entries(items).finish()?;
    f.write_str(")")
}

/// Reads each element as an `R`, which is `&T` or `&mut T`.
struct References<R>(PhantomData<R>);

impl<'a, T> Read<1> for References<&'a T> {
    type Item = &'a T;

    #[inline(always)]
    unsafe fn read(&mut self, at: &At<1>) -> &'a T {
        // SAFETY: the position is an element of the borrowed section.
        unsafe { &*at.element(0, size_of::<T>() as isize) }
    }
}

impl<'a, T> Read<1> for References<&'a mut T> {
    type Item = &'a mut T;

    #[inline(always)]
    unsafe fn read(&mut self, at: &At<1>) -> &'a mut T {
        // SAFETY: the position is an element of the exclusively borrowed section, and comes once.
        unsafe { &mut *at.element(0, size_of::<T>() as isize) }
    }
}

/// # Safety
/// Each element of `section` may be borrowed as an `R`.
#[inline(always)]
unsafe fn rows<R, T, const RANK: usize>(
    section: Section<'_, T, RANK>,
) -> Rows<References<R>, RANK, 1>
where
    References<R>: Read<1>,
{
    let positions = Positions::new(section.shape(), [section.descriptor().strides()]);
    let (first, is_dense) = (section.as_ptr().cast_mut().cast(), |[stride]: [isize; 1]| {
        stride == size_of::<T>() as isize
    });
    // SAFETY: the caller's, and these are the section's positions.
    unsafe { Rows::new(References(PhantomData), [first], positions, is_dense) }
}

macro_rules! into_iterator {
    ($($Source:ty => $Iter:ident, $Item:ty, |$section:ident| $make:expr;)*) => {$(
        impl<'a, T, const RANK: usize> IntoIterator for $Source {
            type Item = $Item;
            type IntoIter = $Iter<'a, T, RANK>;

            #[inline]
            fn into_iter(self) -> Self::IntoIter {
                let $section = self;
                $make
            }
        }
    )*};
}
into_iterator! {
    Section<'a, T, RANK> => Iter, &'a T, |section| section.iter();
    &Section<'a, T, RANK> => Iter, &'a T, |section| section.iter();
    &'a SectionMut<'_, T, RANK> => Iter, &'a T, |section| section.iter();
    &'a mut SectionMut<'_, T, RANK> => IterMut, &'a mut T, |section| section.iter_mut();
    SectionMut<'a, T, RANK> => IterMut, &'a mut T, |section| {
        // SAFETY: the elements are distinct, and their exclusive borrow passes to the iterator.
        IterMut(unsafe { rows(Section::from(section)) })
    };
}
