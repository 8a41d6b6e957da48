//! ndarray's arrays of any dimension as views whose rank is a value, and those as `ArrayViewD`.

use ndarray::{
    ArrayBase, ArrayRef, ArrayView, ArrayViewD, ArrayViewMut, ArrayViewMutD, Data, DataMut,
    Dimension,
};

use super::ndarray::{to_view, to_view_mut};
use crate::describe::dynamic::{MAX_RANK, pad};
use crate::{DynSection, DynSectionMut, Error, Section, SectionMut};

/// The shape of `array` and its strides in bytes, padded to the highest rank.
fn axes<T, D: Dimension>(
    array: &ArrayRef<T, D>,
) -> Result<([usize; MAX_RANK], [isize; MAX_RANK]), Error> {
    crate::describe::byte_size(array.len(), size_of::<T>())?;
    // A stride too long to give in bytes is one that is never taken.
    let bytes = |stride: isize| stride.checked_mul(size_of::<T>() as isize).unwrap_or(0);
    Ok((pad(array.shape(), 1)?, pad(array.strides(), 0)?.map(bytes)))
}

/// The same elements, with nothing copied.
///
/// # Errors
/// [`Error::TooManyAxes`], or [`Error::Overflow`] if the view is broadcast to more than `isize::MAX` bytes.
///
/// ```
/// use stridewise::{DynSection, Subscripts};
///
/// let array = ndarray::array![[1, 2, 3], [4, 5, 6]].into_dyn();
/// let part = DynSection::try_from(array.view())?.slice(Subscripts::parse_numpy("::-1, -1")?)?;
/// assert_eq!(ndarray::ArrayViewD::try_from(part)?, ndarray::array![6, 3].into_dyn());
/// # Ok::<(), stridewise::Error>(())
/// ```
impl<'a, T, D: Dimension> TryFrom<ArrayView<'a, T, D>> for DynSection<'a, T> {
    type Error = Error;

    fn try_from(view: ArrayView<'a, T, D>) -> Result<Self, Error> {
        let (shape, strides) = axes(&view)?;
        // SAFETY: a view's elements lie in one allocation, and are borrowed for `'a`.
        let padded = unsafe { Section::from_raw_parts(view.as_ptr(), shape, strides) };
        Ok(Self::from_padded(padded, view.ndim()))
    }
}

impl<'a, T, D: Dimension> TryFrom<ArrayViewMut<'a, T, D>> for DynSectionMut<'a, T> {
    type Error = Error;

    fn try_from(mut view: ArrayViewMut<'a, T, D>) -> Result<Self, Error> {
        let (shape, strides) = axes(&view)?;
        // SAFETY: a mutable view's elements are distinct, and are borrowed exclusively for `'a`.
        let padded = unsafe { SectionMut::from_raw_parts(view.as_mut_ptr(), shape, strides) };
        Ok(Self::from_padded(padded, view.ndim()))
    }
}

impl<'a, S: Data, D: Dimension> TryFrom<&'a ArrayBase<S, D>> for DynSection<'a, S::Elem> {
    type Error = Error;

    fn try_from(array: &'a ArrayBase<S, D>) -> Result<Self, Error> {
        array.view().try_into()
    }
}

/// An `ArcArray` or `CowArray` that shares its data is copied first, as for any write.
impl<'a, S: DataMut, D: Dimension> TryFrom<&'a mut ArrayBase<S, D>> for DynSectionMut<'a, S::Elem> {
    type Error = Error;

    fn try_from(array: &'a mut ArrayBase<S, D>) -> Result<Self, Error> {
        array.view_mut().try_into()
    }
}

/// The order that puts the padding last, so that the other axes have their own numbers.
fn padding_last(rank: usize) -> [usize; MAX_RANK] {
    core::array::from_fn(|axis| (MAX_RANK - rank + axis) % MAX_RANK)
}

/// The same elements, with nothing copied. It is refused where a [`Section`] would be.
impl<'a, T> TryFrom<DynSection<'a, T>> for ArrayViewD<'a, T> {
    type Error = Error;

    fn try_from(section: DynSection<'a, T>) -> Result<Self, Error> {
        let rank = section.rank();
        to_view(section.into_padded().permuted(padding_last(rank))?, rank)
    }
}

/// The same elements, with nothing copied. It is refused where a [`SectionMut`] would be.
impl<'a, T> TryFrom<DynSectionMut<'a, T>> for ArrayViewMutD<'a, T> {
    type Error = Error;

    fn try_from(section: DynSectionMut<'a, T>) -> Result<Self, Error> {
        let rank = section.rank();
        to_view_mut(section.into_padded().permuted(padding_last(rank))?, rank)
    }
}
