//! nalgebra's matrices as bases.

use nalgebra::{Dim, Matrix, RawStorage, RawStorageMut};

use crate::{AsSection, AsSectionMut, Section, SectionMut};

/// The shape of `matrix`, and its strides in bytes.
#[inline]
fn axes<T, R: Dim, C: Dim, S: RawStorage<T, R, C>>(
    matrix: &Matrix<T, R, C, S>,
) -> ([usize; 2], [isize; 2]) {
    // A stride too long to give in bytes is one that is never taken.
    let bytes = |stride: usize| stride.checked_mul(size_of::<T>())?.try_into().ok();
    let strides: [usize; 2] = matrix.strides().into();
    (matrix.shape().into(), strides.map(|stride| bytes(stride).unwrap_or(0)))
}

/// The axes are the row and the column, for a vector too.
///
/// # Panics
/// If a view repeats its elements to more than `isize::MAX` bytes.
///
/// ```
/// let m = nalgebra::Matrix2::new(1, 2, 3, 4);
/// assert_eq!(stridewise::section![m[#i][#i]], [1, 4]);
/// ```
impl<T, R: Dim, C: Dim, S: RawStorage<T, R, C>> AsSection for Matrix<T, R, C, S> {
    type Section<'a>
        = Section<'a, T, 2>
    where
        Self: 'a;

    #[inline]
    fn as_section(&self) -> Self::Section<'_> {
        let (shape, strides) = axes(self);
        // SAFETY: `RawStorage` vouches for the elements at these strides, and `self` is borrowed.
        unsafe { Section::from_raw_parts(self.as_ptr(), shape, strides) }
    }
}

/// ```
/// let (mut m, row) = (nalgebra::Matrix2::new(1, 2, 3, 4), nalgebra::RowVector2::new(10, 20));
/// stridewise::section![m[#i][#j] += row[0][#j]];
/// assert_eq!(m, nalgebra::Matrix2::new(11, 22, 13, 24));
/// ```
impl<T, R: Dim, C: Dim, S: RawStorageMut<T, R, C>> AsSectionMut for Matrix<T, R, C, S> {
    type SectionMut<'a>
        = SectionMut<'a, T, 2>
    where
        Self: 'a;

    #[inline]
    fn as_section_mut(&mut self) -> Self::SectionMut<'_> {
        let (shape, strides) = axes(self);
        // SAFETY: as above, and exclusively. nalgebra refuses a mutable view that would hold an
        // element twice, since its own `iter_mut` lends them all at once.
        unsafe { SectionMut::from_raw_parts(self.as_mut_ptr(), shape, strides) }
    }
}
