//! A descriptor whose rank is a value.
//!
//! Axes of length 1 change nothing about where elements lie. So with enough of them in front, any
//! descriptor is one of a fixed rank, and the code for fixed ranks serves.

use core::fmt::{self, Debug};
use core::ops::Range;

use super::parse::Entry;
use super::reshape::find_strides;
use super::subscript::{Bound, Subscript, pick_range};
use super::{Descriptor, Error, Run, Subscripts};

pub(crate) const MAX_RANK: usize = DynDescriptor::MAX_RANK;

/// A [`Descriptor`] whose rank is a value: the element size, byte offset, lengths and byte strides of
/// a section, with no data. It needs no heap, and takes about 1 KiB.
///
/// ```
/// use stridewise::{DynDescriptor, Subscripts};
///
/// let file = DynDescriptor::new(8, &[10, 6, 8])?;
/// let part = file.slice(Subscripts::parse_numpy("2, ::-1, :4")?)?;
/// assert_eq!((part.shape(), part.strides()), (&[6, 4][..], &[-64, 8][..]));
/// assert_eq!((part.span(), part.run_count()), (768..1120, 6));
/// # Ok::<(), stridewise::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct DynDescriptor {
    // Invariant: that of `Descriptor`. The axes are the last `rank`, and those before them have
    // length 1 and stride 0.
    elem_size: usize,
    offset: usize,
    rank: usize,
    shape: [usize; MAX_RANK],
    strides: [isize; MAX_RANK],
}

/// Evaluates `$body` with `$RANK` a constant that is at least `$rank`. Above rank 8 that is the
/// highest, whose padding takes longer to walk than a small copy does, so `$high` may stand in.
macro_rules! at_fixed_rank {
    ($rank:expr, $RANK:ident => $body:expr) => {
        at_fixed_rank!($rank, $RANK => $body, else {
            const $RANK: usize = $crate::DynDescriptor::MAX_RANK;
            $body
        })
    };
    ($rank:expr, $RANK:ident => $body:expr, else $high:expr) => {
        match $rank {
            0..=1 => at_fixed_rank!(@ $RANK = 1, $body),
            2 => at_fixed_rank!(@ $RANK = 2, $body),
            3 => at_fixed_rank!(@ $RANK = 3, $body),
            4 => at_fixed_rank!(@ $RANK = 4, $body),
            5..=6 => at_fixed_rank!(@ $RANK = 6, $body),
            7..=8 => at_fixed_rank!(@ $RANK = 8, $body),
            _ => $high,
        }
    };
    (@ $RANK:ident = $value:expr, $body:expr) => {{
        const $RANK: usize = $value;
        $body
    }};
}
pub(crate) use at_fixed_rank;

/// `values`, after as many copies of `filler` as make up the highest rank.
#[inline]
pub(crate) fn pad<X: Copy>(values: &[X], filler: X) -> Result<[X; MAX_RANK], Error> {
    let mut padded = [filler; MAX_RANK];
    padded[padding(values.len())?..].copy_from_slice(values);
    Ok(padded)
}

/// How many axes `rank` is short of the highest.
#[inline]
fn padding(rank: usize) -> Result<usize, Error> {
    MAX_RANK.checked_sub(rank).ok_or(Error::TooManyAxes { rank, limit: MAX_RANK })
}

#[inline]
pub(crate) fn same_rank(expected: usize, actual: usize) -> Result<(), Error> {
    if expected == actual { Ok(()) } else { Err(Error::RankMismatch { expected, actual }) }
}

impl DynDescriptor {
    /// The most axes that there can be, as in NumPy.
    pub const MAX_RANK: usize = 64;

    /// Describes a whole dense array, last axis fastest.
    ///
    /// # Errors
    /// As for [`Descriptor::new`], and [`Error::TooManyAxes`].
    ///
    #[doc = example!(table: DynDescriptor, "assert_eq!(table.strides(), [24, 8]);")]
    #[inline]
    pub fn new(elem_size: usize, shape: &[usize]) -> Result<Self, Error> {
        Ok(Self::from_padded(Descriptor::new(elem_size, pad(shape, 1)?)?, shape.len()))
    }

    /// Describes a whole dense array, first axis fastest, as Fortran stores it.
    ///
    /// # Errors
    /// As for [`new`](Self::new).
    ///
    /// ```
    /// assert_eq!(stridewise::DynDescriptor::column_major(8, &[2, 3])?.strides(), [8, 16]);
    /// # Ok::<(), stridewise::Error>(())
    /// ```
    #[inline]
    pub fn column_major(elem_size: usize, shape: &[usize]) -> Result<Self, Error> {
        let mut reversed = pad(shape, 1)?;
        reversed.reverse();
        Self::new(elem_size, &reversed[..shape.len()]).map(Self::transposed)
    }

    /// The last `rank` axes of `padded`, whose others have length 1.
    #[inline]
    pub(crate) fn from_padded<const RANK: usize>(padded: Descriptor<RANK>, rank: usize) -> Self {
        let (shape, strides) = (padded.shape(), padded.strides());
        assert!(shape[..RANK - rank].iter().all(|&len| len == 1));
        let mut axes = Self::point(padded.elem_size(), padded.offset(), rank);
        (0..rank).for_each(|k| axes.set(k, (shape[RANK - rank + k], strides[RANK - rank + k])));
        axes
    }

    /// The same elements at a rank that is no lower.
    #[inline(always)]
    pub(crate) fn padded<const RANK: usize>(&self) -> Descriptor<RANK> {
        assert!(self.rank <= RANK);
        let axes = self.shape.last_chunk().zip(self.strides.last_chunk());
        let (&shape, &strides) = axes.expect("the rank is at most the highest");
        Descriptor::from_parts(self.elem_size, self.offset, shape, strides)
    }

    /// One element, with `rank` axes to [`set`](Self::set).
    #[inline]
    fn point(elem_size: usize, offset: usize, rank: usize) -> Self {
        Self { elem_size, offset, rank, shape: [1; MAX_RANK], strides: [0; MAX_RANK] }
    }

    #[inline]
    fn set(&mut self, axis: usize, (len, stride): (usize, isize)) {
        let place = MAX_RANK - self.rank + axis;
        (self.shape[place], self.strides[place]) = (len, stride);
    }

    /// The length and the stride of `axis`.
    #[inline]
    fn axis(&self, axis: usize) -> Result<(usize, isize), Error> {
        let len = self.shape().get(axis).ok_or(Error::NoSuchAxis { axis, rank: self.rank })?;
        Ok((*len, self.strides()[axis]))
    }

    /// Moves the first element by `shift` bytes. Where there is none, the offset stays in the array.
    #[inline]
    fn shifted(mut self, shift: isize) -> Self {
        if !self.is_empty() {
            self.offset = self.offset.wrapping_add_signed(shift);
        }
        self
    }

    /// What `subscripts` select.
    ///
    /// # Errors
    /// If they take more axes than there are, or one does not suit its axis, or the result would
    /// have too many axes.
    ///
    #[doc = example!(table: DynDescriptor, "let part = table.slice(stridewise::Subscripts::parse(\"[1][1:]\")?)?;
assert_eq!((part.offset(), part.shape()), (32, &[2][..]));")]
    #[inline]
    pub fn slice(self, subscripts: Subscripts<'_>) -> Result<Self, Error> {
        let (given, rank) = (subscripts.axes(), self.rank);
        let whole = rank.checked_sub(given).ok_or(Error::TooManySubscripts { given, rank })?;
        // The new axes are counted to the end, for the error's sake.
        let (mut kept, mut new_rank) = ([(1, 0); MAX_RANK], 0);
        let mut keep = |axis| {
            if let Some(place) = kept.get_mut(new_rank) {
                *place = axis;
            }
            new_rank += 1;
        };
        let (mut axes, mut shift) = (0..rank, 0isize);
        let old = |axis: usize| (self.shape()[axis], self.strides()[axis]);
        subscripts.each(&mut |entry| {
            match entry {
                Entry::NewAxis => keep((1, 0)),
                Entry::Ellipsis => axes.by_ref().take(whole).map(old).for_each(&mut keep),
                Entry::Axis(subscript) => {
                    let axis = axes.next().expect("the subscripts were counted");
                    let (len, stride) = old(axis);
                    let pick = subscripts.pick(subscript, axis, len)?;
                    let (first, stride) = pick.scale(stride);
                    shift = shift.wrapping_add(first);
                    if let Subscript::Range(..) = subscript {
                        keep((pick.count, stride));
                    }
                }
            }
            Ok(())
        })?;
        axes.map(old).for_each(keep);
        padding(new_rank)?;
        let mut part = Self::point(self.elem_size, self.offset, new_rank);
        (0..new_rank).for_each(|axis| part.set(axis, kept[axis]));
        Ok(part.shifted(shift))
    }

    /// Keeps every `step`th index of `range` along `axis`.
    ///
    /// # Errors
    /// As for [`Descriptor::slice_axis`].
    ///
    #[doc = example!(table: DynDescriptor, "assert_eq!(table.slice_axis(1, 0..3, -2)?.strides(), [24, -16]);")]
    #[inline]
    pub fn slice_axis(
        mut self,
        axis: usize,
        range: Range<usize>,
        step: isize,
    ) -> Result<Self, Error> {
        let (len, stride) = self.axis(axis)?;
        let pick = pick_range(axis, len, range, step)?;
        let (shift, stride) = pick.scale(stride);
        self.set(axis, (pick.count, stride));
        Ok(self.shifted(shift))
    }

    /// The elements at `index` along `axis`, without that axis.
    ///
    /// # Errors
    /// If there is no such axis or index.
    ///
    #[doc = example!(table: DynDescriptor, "assert_eq!(table.index_axis(1, 2)?.strides(), [24]);")]
    #[inline]
    pub fn index_axis(self, axis: usize, index: usize) -> Result<Self, Error> {
        let (len, stride) = self.axis(axis)?;
        let pick = Subscript::Index(Bound::At(index as i128)).resolve(axis, 0, len)?;
        let others = self.reordered(self.rank - 1, |k| k + usize::from(k >= axis));
        Ok(others.shifted(pick.scale(stride).0))
    }

    /// Reverses the order of the axes.
    ///
    #[doc = example!(table: DynDescriptor, "assert_eq!(table.transposed().strides(), [8, 24]);")]
    #[inline]
    #[must_use = "this gives a new descriptor"]
    pub fn transposed(self) -> Self {
        self.reordered(self.rank, |k| self.rank - 1 - k)
    }

    /// Reorders the axes: axis `k` of the result is axis `axes[k]`.
    ///
    /// # Errors
    /// Unless `axes` names each axis once.
    ///
    #[doc = example!(table: DynDescriptor, "assert_eq!(table.permuted(&[1, 0])?.shape(), [3, 2]);")]
    #[inline]
    pub fn permuted(self, axes: &[usize]) -> Result<Self, Error> {
        same_rank(self.rank, axes.len())?;
        for (k, &axis) in axes.iter().enumerate() {
            self.axis(axis)?;
            if axes[..k].contains(&axis) {
                return Err(Error::RepeatedAxis { axis });
            }
        }
        Ok(self.reordered(self.rank, |k| axes[k]))
    }

    /// `rank` axes, of which axis `k` is axis `source(k)` of these.
    #[inline]
    fn reordered(&self, rank: usize, source: impl Fn(usize) -> usize) -> Self {
        let mut new = Self::point(self.elem_size, self.offset, rank);
        (0..rank).for_each(|k| new.set(k, (self.shape()[source(k)], self.strides()[source(k)])));
        new
    }

    /// Describes the same elements, in the same order, with another shape.
    ///
    /// # Errors
    /// As for [`Descriptor::reshape`], and [`Error::TooManyAxes`].
    ///
    #[doc = example!(table: DynDescriptor, "assert_eq!(table.reshape(&[3, 1, 2])?.rank(), 3);")]
    #[inline]
    pub fn reshape(self, shape: &[usize]) -> Result<Self, Error> {
        let mut new =
            Self { rank: shape.len(), shape: pad(shape, 1)?, strides: [0; MAX_RANK], ..self };
        let strides = &mut new.strides[MAX_RANK - shape.len()..];
        find_strides(self.elem_size, (self.shape(), self.strides()), (shape, strides))?;
        Ok(new)
    }

    /// The number of axes.
    ///
    #[doc = example!(table: DynDescriptor, "assert_eq!(table.rank(), 2);")]
    #[inline]
    pub fn rank(&self) -> usize {
        self.rank
    }

    /// The length of each axis.
    ///
    #[doc = example!(table: DynDescriptor, "assert_eq!(table.shape(), [2, 3]);")]
    #[inline]
    pub fn shape(&self) -> &[usize] {
        &self.shape[MAX_RANK - self.rank..]
    }

    /// The bytes from one index to the next, along each axis.
    ///
    #[doc = example!(table: DynDescriptor, "assert_eq!(table.strides(), [24, 8]);")]
    #[inline]
    pub fn strides(&self) -> &[isize] {
        &self.strides[MAX_RANK - self.rank..]
    }

    /// The size of one element in bytes, padding included.
    ///
    #[doc = example!(table: DynDescriptor, "assert_eq!(table.elem_size(), 8);")]
    #[inline]
    pub fn elem_size(&self) -> usize {
        self.elem_size
    }

    /// The bytes from the base to the first element.
    ///
    #[doc = example!(table: DynDescriptor, "assert_eq!(table.index_axis(0, 1)?.offset(), 24);")]
    #[inline]
    pub fn offset(&self) -> usize {
        self.offset
    }

    /// The number of elements, which is 1 at rank 0.
    ///
    #[doc = example!(table: DynDescriptor, "assert_eq!(table.len(), 6);")]
    #[inline]
    pub fn len(&self) -> usize {
        // Only a product that a 0 cancels can wrap.
        self.shape().iter().fold(1, |count, &len| count.wrapping_mul(len))
    }

    /// Whether any axis has length 0.
    ///
    #[doc = example!(table: DynDescriptor, "assert!(table.slice_axis(1, 2..2, 1)?.is_empty());")]
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.shape().contains(&0)
    }

    /// The bytes that the elements take, without the gaps between them.
    ///
    #[doc = example!(table: DynDescriptor, "assert_eq!(table.index_axis(1, 0)?.size(), 16);")]
    #[inline]
    pub fn size(&self) -> usize {
        self.len() * self.elem_size
    }

    /// From the lowest byte selected to one past the highest. Empty if no element is.
    ///
    #[doc = example!(table: DynDescriptor, "assert_eq!(table.index_axis(1, 1)?.span(), 8..40);")]
    #[inline]
    pub fn span(&self) -> Range<usize> {
        self.padded::<MAX_RANK>().span()
    }

    /// Whether the elements, in order, form at most one run.
    ///
    #[doc = example!(table: DynDescriptor, "assert!(table.is_contiguous() && !table.transposed().is_contiguous());")]
    #[inline]
    pub fn is_contiguous(&self) -> bool {
        self.padded::<MAX_RANK>().is_contiguous()
    }

    /// How many runs [`runs`](Self::runs) yields, found without walking them.
    ///
    #[doc = example!(table: DynDescriptor, "assert_eq!(table.slice_axis(1, 0..2, 1)?.run_count(), 2);")]
    #[inline]
    pub fn run_count(&self) -> usize {
        self.padded::<MAX_RANK>().run_count()
    }

    /// The longest contiguous runs, in the order of the elements.
    ///
    #[doc = example!(table: DynDescriptor, "assert!(table.slice_axis(1, 0..2, 1)?.runs().map(|run| run.offset).eq([0, 24]));")]
    #[inline]
    pub fn runs(&self) -> impl Iterator<Item = Run> + use<> {
        self.padded::<MAX_RANK>().runs()
    }
}

impl Debug for DynDescriptor {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DynDescriptor")
            .field("elem_size", &self.elem_size)
            .field("offset", &self.offset)
            .field("shape", &self.shape())
            .field("strides", &self.strides())
            .finish()
    }
}

/// A rank above [`DynDescriptor::MAX_RANK`] does not compile.
impl<const RANK: usize> From<Descriptor<RANK>> for DynDescriptor {
    #[inline]
    fn from(descriptor: Descriptor<RANK>) -> Self {
        const { assert!(RANK <= MAX_RANK, "a run-time rank is at most 64") };
        Self::from_padded(descriptor, RANK)
    }
}

/// It gives [`Error::RankMismatch`] unless the rank is `RANK`.
impl<const RANK: usize> TryFrom<DynDescriptor> for Descriptor<RANK> {
    type Error = Error;

    #[inline]
    fn try_from(descriptor: DynDescriptor) -> Result<Self, Error> {
        same_rank(RANK, descriptor.rank).map(|()| descriptor.padded())
    }
}
