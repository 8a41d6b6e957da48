//! The pieces of a view on rayon's threads.

use rayon::iter::plumbing::{Consumer, Producer, ProducerCallback, UnindexedConsumer, bridge};
use rayon::prelude::*;

use super::AxisIter;
use super::axes::View;

/// An [`AxisIter`] as an indexed parallel iterator, from its `into_par_iter()`.
///
/// ```
/// use rayon::prelude::*;
///
/// let mut data = [0; 6];
/// let columns = stridewise::SectionMut::new(&mut data, [2, 3])?.axis_iter(1)?;
/// columns.into_par_iter().enumerate().for_each(|(j, mut column)| column.fill(j));
/// assert_eq!(data, [0, 1, 2, 0, 1, 2]);
/// # Ok::<(), stridewise::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "an iterator does nothing until it is used"]
pub struct ParAxisIter<S, const PIECE: usize>(AxisIter<S, PIECE>);

impl<S: View<Piece<PIECE>: Send> + Send, const PIECE: usize> IntoParallelIterator
    for AxisIter<S, PIECE>
{
    type Item = S::Piece<PIECE>;
    type Iter = ParAxisIter<S, PIECE>;

    fn into_par_iter(self) -> Self::Iter {
        ParAxisIter(self)
    }
}

impl<S: View<Piece<PIECE>: Send> + Send, const PIECE: usize> ParallelIterator
    for ParAxisIter<S, PIECE>
{
    type Item = S::Piece<PIECE>;

    fn drive_unindexed<C: UnindexedConsumer<Self::Item>>(self, consumer: C) -> C::Result {
        bridge(self, consumer)
    }

    fn opt_len(&self) -> Option<usize> {
        Some(self.0.len())
    }
}

impl<S: View<Piece<PIECE>: Send> + Send, const PIECE: usize> IndexedParallelIterator
    for ParAxisIter<S, PIECE>
{
    fn len(&self) -> usize {
        self.0.len()
    }

    fn drive<C: Consumer<Self::Item>>(self, consumer: C) -> C::Result {
        bridge(self, consumer)
    }

    fn with_producer<C: ProducerCallback<Self::Item>>(self, callback: C) -> C::Output {
        callback.callback(Pieces(self.0))
    }
}

struct Pieces<S, const PIECE: usize>(AxisIter<S, PIECE>);

impl<S: View + Send, const PIECE: usize> Producer for Pieces<S, PIECE> {
    type Item = S::Piece<PIECE>;
    type IntoIter = AxisIter<S, PIECE>;

    fn into_iter(self) -> Self::IntoIter {
        self.0
    }

    fn split_at(mut self, index: usize) -> (Self, Self) {
        (Self(self.0.take_front(index)), self)
    }
}
