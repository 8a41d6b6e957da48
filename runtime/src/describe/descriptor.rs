//! Where the elements of a section lie.

use core::ops::Range;

use super::Error;
use super::subscript::pick_range;

/// The element size, byte offset, lengths and byte strides of a section, with no data.
///
/// Elements are ordered with the last axis fastest. `Display` shows the axes and the runs, and
/// `{:#}` also draws the bytes.
///
/// ```
/// use stridewise::Descriptor;
///
/// let column = Descriptor::new(8, [6, 8])?.slice_axis(1, 2..3, 1)?;
/// assert_eq!((column.offset(), column.shape(), column.strides()), (16, [6, 1], [64, 8]));
/// assert_eq!((column.size(), column.span(), column.run_count()), (48, 16..344, 6));
/// # Ok::<(), stridewise::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Descriptor<const RANK: usize> {
    // Invariant: the element count fits a `usize`, and both the size and the span lie in
    // `0..=isize::MAX`. That is why the queries need no checked arithmetic.
    elem_size: usize,
    offset: usize,
    shape: [usize; RANK],
    strides: [isize; RANK],
}

/// A stretch of contiguous bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Run {
    /// Bytes from the base of a section, or from the origin of a plan.
    pub offset: isize,
    /// The length in bytes.
    pub len: usize,
}

impl Run {
    /// Joins each piece to the one before it, if it starts where that one ends.
    pub(crate) fn joined(pieces: impl Iterator<Item = Run>) -> impl Iterator<Item = Run> {
        let mut pieces = pieces.peekable();
        core::iter::from_fn(move || {
            let mut run = pieces.next()?;
            while let Some(next) = pieces.next_if(|next| next.offset == run.end()) {
                run.len += next.len;
            }
            Some(run)
        })
    }

    #[inline]
    pub(crate) const fn end(self) -> isize {
        self.offset + self.len as isize
    }
}

/// The product of `shape`, which is 0 if any length is, however large the others.
#[inline]
pub(super) const fn element_count(shape: &[usize]) -> Option<usize> {
    let (mut count, mut axis) = (Some(1usize), 0);
    while axis < shape.len() {
        count = match (count, shape[axis]) {
            (_, 0) => return Some(0),
            (Some(count), len) => count.checked_mul(len),
            (None, _) => None,
        };
        axis += 1;
    }
    count
}

/// `count * size`, if that many bytes can exist.
#[inline]
pub(crate) const fn byte_size(count: usize, size: usize) -> Result<usize, Error> {
    match count.checked_mul(size) {
        Some(bytes) if bytes <= isize::MAX as usize => Ok(bytes),
        _ => Err(Error::Overflow { what: "size", count: count as i128, each: size as i128 }),
    }
}

impl<const RANK: usize> Descriptor<RANK> {
    /// Describes a whole dense array, last axis fastest.
    ///
    /// # Errors
    /// [`Error::Overflow`] if the array would pass `isize::MAX` bytes or `usize::MAX` elements.
    ///
    #[doc = example!(table: Descriptor, "assert_eq!(table.strides(), [24, 8]);")]
    #[inline]
    pub const fn new(elem_size: usize, shape: [usize; RANK]) -> Result<Self, Error> {
        // With no axes, or an empty last one, nothing below would look at the element itself.
        if let Err(error) = byte_size(1, elem_size) {
            return Err(error);
        }
        let mut strides = [0; RANK];
        let (mut size, mut axis) = (elem_size, RANK);
        while axis > 0 {
            axis -= 1;
            strides[axis] = size as isize;
            size = match byte_size(shape[axis], size) {
                Ok(size) => size,
                Err(error) => return Err(error),
            };
        }
        // Elements with a size have been counted along with their bytes.
        if elem_size == 0 && element_count(&shape).is_none() {
            return Err(Self::count_overflow(shape));
        }
        Ok(Self { elem_size, offset: 0, shape, strides })
    }

    /// Checks that the parts keep the invariant. An empty descriptor may have any strides.
    #[inline]
    pub(crate) const fn strided(
        elem_size: usize,
        offset: usize,
        shape: [usize; RANK],
        strides: [isize; RANK],
    ) -> Result<Self, Error> {
        let Some(count) = element_count(&shape) else {
            return Err(Self::count_overflow(shape));
        };
        if let Err(error) = byte_size(count, elem_size) {
            return Err(error);
        }
        let (mut start, mut end) = (offset as i128, offset as i128);
        if count > 0 {
            end += elem_size as i128;
            let mut axis = 0;
            while axis < RANK {
                // Each product is below 2^127, and the lengths multiply to less than 2^64.
                let reach = (shape[axis] - 1) as i128 * strides[axis] as i128;
                if reach < 0 {
                    start = start.saturating_add(reach);
                } else {
                    end = end.saturating_add(reach);
                }
                axis += 1;
            }
        }
        if start < 0 || end > isize::MAX as i128 {
            return Err(Error::OutsideBuffer { start, end, len: isize::MAX as usize });
        }
        Ok(Self { elem_size, offset, shape, strides })
    }

    #[cold]
    const fn count_overflow(shape: [usize; RANK]) -> Error {
        let (mut count, mut axis) = (1usize, 0);
        while let Some(more) = count.checked_mul(shape[axis]) {
            count = more;
            axis += 1;
        }
        Error::Overflow { what: "element count", count: count as i128, each: shape[axis] as i128 }
    }

    /// Takes parts that keep the invariant because they select from something that does.
    #[inline]
    pub(crate) const fn from_parts(
        elem_size: usize,
        offset: usize,
        shape: [usize; RANK],
        strides: [isize; RANK],
    ) -> Self {
        Self { elem_size, offset, shape, strides }
    }

    /// Keeps every `step`th index of `range` along `axis`. The range is ascending, and a negative
    /// step walks it from its last index.
    ///
    /// # Errors
    /// If there is no such axis, the step is 0, or the range is reversed or leaves the axis.
    ///
    #[doc = example!(table: Descriptor, "assert_eq!(table.slice_axis(1, 0..3, -2)?.strides(), [24, -16]);")]
    #[inline]
    pub const fn slice_axis(
        mut self,
        axis: usize,
        range: Range<usize>,
        step: isize,
    ) -> Result<Self, Error> {
        if axis >= RANK {
            return Err(Error::NoSuchAxis { axis, rank: RANK });
        }
        let pick = match pick_range(axis, self.shape[axis], range, step) {
            Ok(pick) => pick,
            Err(error) => return Err(error),
        };
        let (shift, stride) = pick.scale(self.strides[axis]);
        (self.shape[axis], self.strides[axis]) = (pick.count, stride);
        if !self.is_empty() {
            self.offset = self.offset.wrapping_add_signed(shift);
        }
        Ok(self)
    }

    /// The size of one element in bytes, padding included.
    ///
    #[doc = example!(table: Descriptor, "assert_eq!(table.elem_size(), 8);")]
    #[inline]
    pub const fn elem_size(&self) -> usize {
        self.elem_size
    }

    /// The length of each axis.
    ///
    #[doc = example!(table: Descriptor, "assert_eq!(table.shape(), [2, 3]);")]
    #[inline]
    pub const fn shape(&self) -> [usize; RANK] {
        self.shape
    }

    /// The bytes from one index to the next, along each axis.
    ///
    #[doc = example!(table: Descriptor, "assert_eq!(table.strides(), [24, 8]);")]
    #[inline]
    pub const fn strides(&self) -> [isize; RANK] {
        self.strides
    }

    /// The bytes from the base to the first element.
    ///
    #[doc = example!(table: Descriptor, "assert_eq!(table.slice_axis(0, 1..2, 1)?.offset(), 24);")]
    #[inline]
    pub const fn offset(&self) -> usize {
        self.offset
    }

    /// The number of elements.
    ///
    #[doc = example!(table: Descriptor, "assert_eq!(table.len(), 6);")]
    #[inline]
    pub const fn len(&self) -> usize {
        // Only a product that a later 0 cancels can wrap.
        let (mut count, mut axis) = (1usize, 0);
        while axis < RANK {
            count = count.wrapping_mul(self.shape[axis]);
            axis += 1;
        }
        count
    }

    /// Whether any axis has length 0.
    ///
    #[doc = example!(table: Descriptor, "assert!(table.slice_axis(1, 2..2, 1)?.is_empty());")]
    #[inline]
    pub const fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The bytes that the elements take, without the gaps between them.
    ///
    #[doc = example!(table: Descriptor, "assert_eq!(table.slice_axis(1, 1..2, 1)?.size(), 16);")]
    #[inline]
    pub const fn size(&self) -> usize {
        self.len() * self.elem_size
    }

    /// From the lowest byte selected to one past the highest. Empty if no element is.
    ///
    #[doc = example!(table: Descriptor, "assert_eq!(table.slice_axis(1, 1..2, 1)?.span(), 8..40);")]
    #[inline]
    pub const fn span(&self) -> Range<usize> {
        if self.is_empty() {
            return self.offset..self.offset;
        }
        let (mut span, mut axis) = (self.offset..self.offset + self.elem_size, 0);
        while axis < RANK {
            let reach = (self.shape[axis] - 1) * self.strides[axis].unsigned_abs();
            if self.strides[axis] < 0 {
                span.start -= reach;
            } else {
                span.end += reach;
            }
            axis += 1;
        }
        span
    }

    /// Whether the elements, in order, form at most one run. A reversed axis does not.
    ///
    #[doc = example!(table: Descriptor, "assert!(table.is_contiguous() && !table.slice_axis(1, 0..2, 1)?.is_contiguous());")]
    #[inline]
    pub const fn is_contiguous(&self) -> bool {
        self.size() == 0 || self.dense_tail().0 == 0
    }

    /// How many leading axes are left once the dense ones are joined, and the bytes they join to.
    /// Only for a descriptor with bytes in it.
    #[inline]
    const fn dense_tail(&self) -> (usize, usize) {
        let (mut axes, mut len) = (RANK, self.elem_size);
        while axes > 0 && (self.shape[axes - 1] == 1 || self.strides[axes - 1] == len as isize) {
            axes -= 1;
            len *= self.shape[axes];
        }
        (axes, len)
    }

    /// How many runs [`runs`](Self::runs) yields, found without walking them.
    ///
    #[doc = example!(table: Descriptor, "assert_eq!(table.slice_axis(1, 0..2, 1)?.run_count(), 2);")]
    pub const fn run_count(&self) -> usize {
        if self.size() == 0 {
            return 0;
        }
        // Stepping along an axis rewinds those after it; a jump of one element continues a run.
        let (mut runs, mut outer, mut rewind, mut axis) = (1, self.len(), 0i128, RANK);
        while axis > 0 {
            axis -= 1;
            let (steps, stride) = (self.shape[axis] - 1, self.strides[axis] as i128);
            outer /= self.shape[axis];
            if stride - rewind != self.elem_size as i128 {
                runs += outer * steps;
            }
            rewind += steps as i128 * stride;
        }
        runs
    }

    /// The longest contiguous runs, in the order of the elements.
    ///
    #[doc = example!(table: Descriptor, "assert!(table.slice_axis(1, 0..2, 1)?.runs().map(|run| run.offset).eq([0, 24]));")]
    pub fn runs(&self) -> impl Iterator<Item = Run> + use<RANK> {
        let Self { offset, shape, strides, .. } = *self;
        let (axes, len) = if self.size() == 0 { (0, 1) } else { self.dense_tail() };
        Run::joined((0..self.size() / len).map(move |mut piece| {
            let mut offset = offset as isize;
            for axis in (0..axes).rev() {
                offset += (piece % shape[axis]) as isize * strides[axis];
                piece /= shape[axis];
            }
            Run { offset, len }
        }))
    }
}
