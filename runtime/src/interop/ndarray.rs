//! ndarray's arrays as sections and as bases, and sections as its views.
//!
//! ndarray counts strides in elements, and sections count them in bytes.

use ndarray::{
    ArrayBase, ArrayRef, ArrayView, ArrayViewMut, Axis, Data, DataMut, Dim, Dimension,
    RawArrayView, ShapeBuilder, StrideShape,
};

use crate::{AsSection, AsSectionMut, Error, Section, SectionMut};

/// The dimension of a fixed rank, which is a [`Dimension`] up to 6.
type Ix<const RANK: usize> = Dim<[usize; RANK]>;

/// The shape of `array`, and its strides in bytes.
#[inline]
fn axes<T, const RANK: usize>(array: &ArrayRef<T, Ix<RANK>>) -> ([usize; RANK], [isize; RANK])
where
    Ix<RANK>: Dimension,
{
    // A stride too long to give in bytes is one that is never taken.
    let bytes = |axis: usize| array.strides()[axis].checked_mul(size_of::<T>() as isize);
    let shape = core::array::from_fn(|axis| array.shape()[axis]);
    (shape, core::array::from_fn(|axis| bytes(axis).unwrap_or(0)))
}

/// The same elements, with nothing copied.
///
/// # Panics
/// If the view is broadcast to more than `isize::MAX` bytes.
///
/// ```
/// let array = ndarray::array![[1, 2, 3], [4, 5, 6]];
/// let section = stridewise::Section::from(array.slice(ndarray::s![.., ..;-2]));
/// assert_eq!(section.to_vec(), [3, 1, 6, 4]);
/// ```
impl<'a, T, const RANK: usize> From<ArrayView<'a, T, Ix<RANK>>> for Section<'a, T, RANK>
where
    Ix<RANK>: Dimension,
{
    #[inline]
    #[track_caller]
    fn from(view: ArrayView<'a, T, Ix<RANK>>) -> Self {
        let (shape, strides) = axes(&view);
        // SAFETY: a view's elements lie in one allocation, and are borrowed for `'a`.
        unsafe { Self::from_raw_parts(view.as_ptr(), shape, strides) }
    }
}

impl<'a, T, const RANK: usize> From<ArrayViewMut<'a, T, Ix<RANK>>> for SectionMut<'a, T, RANK>
where
    Ix<RANK>: Dimension,
{
    #[inline]
    fn from(mut view: ArrayViewMut<'a, T, Ix<RANK>>) -> Self {
        let (shape, strides) = axes(&view);
        // SAFETY: a mutable view's elements are distinct, and are borrowed exclusively for `'a`.
        unsafe { Self::from_raw_parts(view.as_mut_ptr(), shape, strides) }
    }
}

impl<'a, S: Data, const RANK: usize> From<&'a ArrayBase<S, Ix<RANK>>> for Section<'a, S::Elem, RANK>
where
    Ix<RANK>: Dimension,
{
    #[inline]
    #[track_caller]
    fn from(array: &'a ArrayBase<S, Ix<RANK>>) -> Self {
        array.view().into()
    }
}

/// An `ArcArray` or `CowArray` that shares its data is copied first, as for any write.
impl<'a, S: DataMut, const RANK: usize> From<&'a mut ArrayBase<S, Ix<RANK>>>
    for SectionMut<'a, S::Elem, RANK>
where
    Ix<RANK>: Dimension,
{
    #[inline]
    fn from(array: &'a mut ArrayBase<S, Ix<RANK>>) -> Self {
        array.view_mut().into()
    }
}

/// The same elements, with nothing copied.
///
/// # Errors
/// [`Error::BadArgument`] if a stride is not a whole number of elements, as that of a field may not
/// be, and [`Error::Overflow`] if the lengths other than 0 multiply to more than `isize::MAX`.
///
/// ```
/// let image = [[[1u8, 2, 3], [4, 5, 6]], [[7, 8, 9], [10, 11, 12]]];
/// let green = ndarray::ArrayView2::try_from(stridewise::section![image[::-1][..][1]])?;
/// assert_eq!(green, ndarray::array![[8, 11], [2, 5]]);
/// # Ok::<(), stridewise::Error>(())
/// ```
impl<'a, T, const RANK: usize> TryFrom<Section<'a, T, RANK>> for ArrayView<'a, T, Ix<RANK>>
where
    Ix<RANK>: Dimension,
{
    type Error = Error;

    fn try_from(section: Section<'a, T, RANK>) -> Result<Self, Error> {
        to_view(section, RANK)
    }
}

/// The same elements, with nothing copied.
///
/// # Errors
/// As for a [`Section`], and [`Error::BadArgument`] if the axes interleave, which only
/// [`with_strides`](SectionMut::with_strides) can make them do and ndarray does not allow.
impl<'a, T, const RANK: usize> TryFrom<SectionMut<'a, T, RANK>> for ArrayViewMut<'a, T, Ix<RANK>>
where
    Ix<RANK>: Dimension,
{
    type Error = Error;

    fn try_from(section: SectionMut<'a, T, RANK>) -> Result<Self, Error> {
        to_view_mut(section, RANK)
    }
}

/// The first `rank` axes of `section`, whose others have length 1.
pub(super) fn to_view<T, D: Dimension, const RANK: usize>(
    section: Section<'_, T, RANK>,
    rank: usize,
) -> Result<ArrayView<'_, T, D>, Error> {
    let ascending = Ascending::of(section)?;
    // SAFETY: `Ascending` met ndarray's limits, and names the section's elements.
    let mut view = unsafe {
        RawArrayView::from_shape_ptr(ascending.shape::<D>(rank), ascending.lowest).deref_into_view()
    };
    ascending.reversed().for_each(|axis| view.invert_axis(axis));
    Ok(view)
}

/// The same, to write.
pub(super) fn to_view_mut<T, D: Dimension, const RANK: usize>(
    section: SectionMut<'_, T, RANK>,
    rank: usize,
) -> Result<ArrayViewMut<'_, T, D>, Error> {
    let ascending = Ascending::of(section.as_section())?;
    ascending.check_nested()?;
    // SAFETY: as for a `Section`, and the exclusive borrow passes to the view.
    let mut view = unsafe {
        ArrayViewMut::from_shape_ptr(ascending.shape::<D>(rank), ascending.lowest.cast_mut())
    };
    ascending.reversed().for_each(|axis| view.invert_axis(axis));
    Ok(view)
}

/// A section from its lowest element upwards, since ndarray makes views only so.
struct Ascending<T, const RANK: usize> {
    lowest: *const T,
    shape: [usize; RANK],
    /// Signed, in elements, and 0 on an axis of one index. There are none if the elements take no
    /// room, where ndarray's own serve.
    strides: Option<[isize; RANK]>,
}

impl<T, const RANK: usize> Ascending<T, RANK> {
    fn of(section: Section<'_, T, RANK>) -> Result<Self, Error> {
        let (shape, size) = (section.shape(), size_of::<T>() as isize);
        shape.into_iter().try_fold(1isize, |count, len| {
            let more = isize::try_from(len.max(1)).ok().and_then(|len| count.checked_mul(len));
            let (count, each) = (count as i128, len as i128);
            more.ok_or(Error::Overflow { what: "element count", count, each })
        })?;
        if section.is_empty() || size == 0 {
            return Ok(Self { lowest: core::ptr::dangling(), shape, strides: None });
        }
        let (mut lowest, mut strides) = (section.as_ptr(), [0; RANK]);
        for (axis, bytes) in section.descriptor().strides().into_iter().enumerate() {
            if shape[axis] > 1 {
                if bytes % size != 0 {
                    let rule = "ndarray needs a multiple of the element's size,";
                    return Err(refusal("byte stride", axis, bytes, rule, size));
                }
                strides[axis] = bytes / size;
                lowest = lowest.wrapping_byte_offset(bytes.min(0) * (shape[axis] - 1) as isize);
            }
        }
        Ok(Self { lowest, shape, strides: Some(strides) })
    }

    /// Checks that each stride steps over all that the shorter ones reach.
    fn check_nested(&self) -> Result<(), Error> {
        let Some(strides) = self.strides else { return Ok(()) };
        let (mut order, mut reach) = (core::array::from_fn::<_, RANK, _>(|axis| axis), 0);
        order.sort_unstable_by_key(|&axis| strides[axis].abs());
        for axis in order.into_iter().filter(|&axis| self.shape[axis] > 1) {
            if strides[axis].abs() <= reach {
                let rule = "ndarray's axes cannot interleave, and the finer ones reach element";
                return Err(refusal("stride", axis, strides[axis], rule, reach));
            }
            reach += strides[axis].abs() * (self.shape[axis] - 1) as isize;
        }
        Ok(())
    }

    fn shape<D: Dimension>(&self, rank: usize) -> StrideShape<D> {
        let dimension = |values: [usize; RANK]| {
            let mut dimension = D::zeros(rank);
            (0..rank).for_each(|axis| dimension[axis] = values[axis]);
            dimension
        };
        match self.strides {
            Some(strides) => {
                dimension(self.shape).strides(dimension(strides.map(isize::unsigned_abs)))
            }
            None => dimension(self.shape).into(),
        }
    }

    fn reversed(&self) -> impl Iterator<Item = Axis> {
        (0..RANK).filter(|&axis| self.strides.is_some_and(|strides| strides[axis] < 0)).map(Axis)
    }
}

fn refusal(
    what: &'static str,
    axis: usize,
    value: isize,
    rule: &'static str,
    limit: isize,
) -> Error {
    let (call, value, limit) = ("converting to an ndarray view", value as i128, limit as i128);
    Error::BadArgument { call, argument: what, entry: Some(axis), value, rule, limit }
}

/// Every array that can be read derefs to this.
impl<T, const RANK: usize> AsSection for ArrayRef<T, Ix<RANK>>
where
    Ix<RANK>: Dimension,
{
    type Section<'a>
        = Section<'a, T, RANK>
    where
        Self: 'a;

    #[inline]
    fn as_section(&self) -> Self::Section<'_> {
        self.view().into()
    }
}

/// A section of a view lasts as long as the data does, like one of a [`Section`].
impl<'s, T, const RANK: usize> AsSection for ArrayView<'s, T, Ix<RANK>>
where
    Ix<RANK>: Dimension,
{
    type Section<'a>
        = Section<'s, T, RANK>
    where
        Self: 'a;

    #[inline]
    fn as_section(&self) -> Self::Section<'_> {
        (*self).into()
    }
}

/// Every array that can be written derefs to this, once it has stopped sharing its data.
impl<T, const RANK: usize> AsSectionMut for ArrayRef<T, Ix<RANK>>
where
    Ix<RANK>: Dimension,
{
    type SectionMut<'a>
        = SectionMut<'a, T, RANK>
    where
        Self: 'a;

    #[inline]
    fn as_section_mut(&mut self) -> Self::SectionMut<'_> {
        self.view_mut().into()
    }
}
