//! Cutting a view into pieces along one axis.

use core::iter::FusedIterator;

use super::{Section, SectionMut};
use crate::Error;

/// The pieces of a view `S` along one axis, as views of rank `PIECE`. It comes from
/// [`Section::axis_iter`], [`Section::axis_chunks`] and the same methods of [`SectionMut`].
///
/// It is exact-size and double-ended, and `nth` does not walk. With the `rayon` feature,
/// `into_par_iter()` gives the same pieces to threads.
#[derive(Clone, Debug)]
#[must_use = "an iterator does nothing until it is used"]
pub struct AxisIter<S, const PIECE: usize> {
    /// What has not been given out. It is `None` only while it is being split.
    rest: Option<S>,
    axis: usize,
    /// The length of a piece along `axis`: 1 if pieces lack that axis, and never 0.
    chunk: usize,
}

#[allow(unnameable_types, reason = "users must not implement these")]
mod sealed {
    /// [`Section`](super::Section) or [`SectionMut`](super::SectionMut).
    pub trait View: Sized {
        type Piece<const PIECE: usize>;

        fn len_of(&self, axis: usize) -> usize;

        fn split(self, axis: usize, index: usize) -> (Self, Self);

        /// The view as it is, or at a lower rank without `axis`, which then has length 1.
        fn into_piece<const PIECE: usize>(self, axis: usize) -> Self::Piece<PIECE>;
    }

    /// Lets the compiler work out `RANK - 1`, which a signature cannot say.
    #[diagnostic::on_unimplemented(
        message = "taking an axis from this section does not leave rank {LOWER}",
        note = "the rank must be a number from 1 to 12; where it is generic, `axis_chunks` and \
                `slice_axis` keep the axis"
    )]
    pub trait OneAbove<const LOWER: usize> {}

    pub struct Rank<const RANK: usize>;

    macro_rules! ranks {
        ($($lower:literal)*) => {$(impl OneAbove<$lower> for Rank<{ $lower + 1 }> {})*};
    }
    ranks!(0 1 2 3 4 5 6 7 8 9 10 11);
}
pub(super) use sealed::{OneAbove, Rank, View};

impl<S: View, const PIECE: usize> AxisIter<S, PIECE> {
    /// Splits off the first `count` pieces, or all if there are fewer.
    #[inline]
    pub(super) fn take_front(&mut self, count: usize) -> Self {
        let (axis, rest) = (self.axis, self.rest.take().expect("a split does not panic"));
        let index = count.saturating_mul(self.chunk).min(rest.len_of(axis));
        let (front, back) = rest.split(axis, index);
        self.rest = Some(back);
        Self { rest: Some(front), ..*self }
    }

    /// The one piece that is left, if there is one.
    #[inline]
    fn into_piece(self) -> Option<S::Piece<PIECE>> {
        let piece = self.rest.filter(|rest| rest.len_of(self.axis) > 0)?;
        Some(piece.into_piece(self.axis))
    }
}

impl<S: View, const PIECE: usize> Iterator for AxisIter<S, PIECE> {
    type Item = S::Piece<PIECE>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.take_front(1).into_piece()
    }

    #[inline]
    fn nth(&mut self, n: usize) -> Option<Self::Item> {
        let _skipped = self.take_front(n);
        self.next()
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        let len = self.rest.as_ref().map_or(0, |rest| rest.len_of(self.axis).div_ceil(self.chunk));
        (len, Some(len))
    }
}

impl<S: View, const PIECE: usize> DoubleEndedIterator for AxisIter<S, PIECE> {
    #[inline]
    fn next_back(&mut self) -> Option<Self::Item> {
        let others = self.take_front(self.len().saturating_sub(1));
        core::mem::replace(self, others).into_piece()
    }

    #[inline]
    fn nth_back(&mut self, n: usize) -> Option<Self::Item> {
        *self = self.take_front(self.len().saturating_sub(n));
        self.next_back()
    }
}

impl<S: View, const PIECE: usize> ExactSizeIterator for AxisIter<S, PIECE> {}
impl<S: View, const PIECE: usize> FusedIterator for AxisIter<S, PIECE> {}

fn len_of(shape: &[usize], axis: usize) -> Result<usize, Error> {
    shape.get(axis).copied().ok_or(Error::NoSuchAxis { axis, rank: shape.len() })
}

fn bad_length(
    call: &'static str,
    (argument, value): (&'static str, i128),
    (rule, limit): (&'static str, usize),
) -> Error {
    Error::BadArgument { call, argument, entry: None, value, rule, limit: limit as i128 }
}

/// The methods of both views. Each has an example of its own, on `table`.
macro_rules! pieces {
    ($Section:ident, $index_axis:literal, $axis_iter:literal, $axis_chunks:literal, $split_by:literal) => {
        impl<'a, T, const RANK: usize> View for $Section<'a, T, RANK> {
            type Piece<const PIECE: usize> = $Section<'a, T, PIECE>;

            #[inline]
            fn len_of(&self, axis: usize) -> usize {
                self.shape()[axis]
            }

            #[inline]
            fn split(self, axis: usize, index: usize) -> (Self, Self) {
                self.split_at(axis, index).expect("the index was checked against the axis")
            }

            #[inline]
            fn into_piece<const PIECE: usize>(self, axis: usize) -> Self::Piece<PIECE> {
                self.without_axis(axis)
            }
        }

        impl<'a, T, const RANK: usize> $Section<'a, T, RANK> {
            /// The elements at `index` along `axis`, without that axis.
            ///
            /// # Errors
            /// If there is no such axis or index.
            ///
            #[doc = example!(table: $Section, $index_axis)]
            #[inline]
            pub fn index_axis<const LOWER: usize>(
                self,
                axis: usize,
                index: usize,
            ) -> Result<$Section<'a, T, LOWER>, Error>
            where
                Rank<RANK>: OneAbove<LOWER>,
            {
                let len = len_of(&self.shape(), axis)?;
                let outside = Error::IndexOutOfBounds {
                    axis,
                    index: index as i128,
                    lower: 0,
                    len,
                    operand: "",
                };
                self.axis_iter(axis)?.nth(index).ok_or(outside)
            }

            /// Iterates over the indices of `axis`, giving a view without that axis for each.
            ///
            /// # Errors
            /// If there is no such axis.
            ///
            #[doc = example!(table: $Section, $axis_iter)]
            #[inline]
            pub fn axis_iter<const LOWER: usize>(
                self,
                axis: usize,
            ) -> Result<AxisIter<Self, LOWER>, Error>
            where
                Rank<RANK>: OneAbove<LOWER>,
            {
                len_of(&self.shape(), axis)?;
                Ok(AxisIter { rest: Some(self), axis, chunk: 1 })
            }

            /// Iterates over `axis` in chunks of `len` indices. The last may be shorter.
            ///
            /// # Errors
            /// If there is no such axis, or `len` is 0.
            ///
            #[doc = example!(table: $Section, $axis_chunks)]
            #[inline]
            pub fn axis_chunks(
                self,
                axis: usize,
                len: usize,
            ) -> Result<AxisIter<Self, RANK>, Error> {
                len_of(&self.shape(), axis)?;
                if len == 0 {
                    return Err(bad_length("axis_chunks", ("the length", 0), ("the least is", 1)));
                }
                Ok(AxisIter { rest: Some(self), axis, chunk: len })
            }

            /// Divides `axis` into pieces of these lengths, any of which may be 0.
            ///
            /// # Errors
            /// If there is no such axis, or the lengths do not add up to its length.
            ///
            #[doc = example!(table: $Section, $split_by)]
            #[inline]
            pub fn split_by(
                self,
                axis: usize,
                lengths: &[usize],
            ) -> Result<impl ExactSizeIterator<Item = Self>, Error> {
                let len = len_of(&self.shape(), axis)?;
                let sum: i128 = lengths.iter().map(|&len| len as i128).sum();
                if sum != len as i128 {
                    let sum = ("the sum of the lengths", sum);
                    return Err(bad_length("split_by", sum, ("the axis has length", len)));
                }
                let mut rest = AxisIter::<Self, RANK> { rest: Some(self), axis, chunk: 1 };
                Ok(lengths.iter().map(move |&len| rest.take_front(len).rest.expect("it is split")))
            }
        }
    };
}
pieces!(
    Section,
    "assert_eq!(table.index_axis(1, 2)?, [2, 5]);",
    "let sums: Vec<i32> = table.axis_iter(1)?.map(|column| column.iter().sum()).collect();
assert_eq!(sums, [3, 5, 7]);",
    "assert!(table.axis_chunks(1, 2)?.map(|chunk| chunk.shape()).eq([[2, 2], [2, 1]]));",
    "let parts: Vec<_> = table.split_by(1, &[1, 0, 2])?.map(|part| part.to_vec()).collect();
assert_eq!(parts, [vec![0, 3], vec![], vec![1, 2, 4, 5]]);"
);
pieces!(
    SectionMut,
    "table.index_axis(1, 2)?.fill(9);
assert_eq!(data, [0, 1, 9, 3, 4, 9]);",
    "table.axis_iter(0)?.for_each(|mut row| row[2] = row[0]);
assert_eq!(data, [0, 1, 0, 3, 4, 3]);",
    "table.axis_chunks(1, 2)?.zip([7, 8]).for_each(|(mut chunk, value)| chunk.fill(value));
assert_eq!(data, [7, 7, 8, 7, 7, 8]);",
    "table.split_by(1, &[1, 2])?.zip([7, 8]).for_each(|(mut part, value)| part.fill(value));
assert_eq!(data, [7, 8, 8, 7, 8, 8]);"
);
