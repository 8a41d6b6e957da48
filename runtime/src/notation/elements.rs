//! An element-wise expression, as an iterator.

use core::fmt;
use core::iter::FusedIterator;

use super::lanes::{Body, Lanes, Position, advance, unravel};

/// The values of an element-wise expression, last axis fastest.
#[must_use = "an expression does nothing until it is iterated; to assign, write `b[..] = …`"]
#[derive(Clone)]
pub struct Elements<Kept, F, const RANK: usize, const K: usize> {
    lanes: Lanes<RANK, K>,
    body: Body<Kept, F>,
    /// The row of the next element, by index and by address. `at` has its column.
    index: [usize; RANK],
    at: Position<K>,
    /// The numbers of the elements still to come.
    front: usize,
    back: usize,
}

// SAFETY: the pointers stand for shared borrows of the operands, which `Kept` has the auto traits
// of, through a `Reach` for each.
unsafe impl<Kept: Send, F: Send, const RANK: usize, const K: usize> Send
    for Elements<Kept, F, RANK, K>
{
}

// SAFETY: as for `Send`.
unsafe impl<Kept: Sync, F: Sync, const RANK: usize, const K: usize> Sync
    for Elements<Kept, F, RANK, K>
{
}

impl<Kept, F, const RANK: usize, const K: usize> Elements<Kept, F, RANK, K> {
    /// # Safety
    /// `body` is sound at every position of `lanes` for as long as it lives.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub unsafe fn new(mut lanes: Lanes<RANK, K>, body: Body<Kept, F>) -> Self {
        let (index, back) = ([0; RANK], lanes.len());
        lanes.join_rows();
        Self { lanes, body, index, at: lanes.row(index), front: 0, back }
    }

    #[inline(always)]
    fn next_row(&mut self) {
        advance(&mut self.index[..RANK.saturating_sub(1)], &self.lanes.shape);
        self.at = self.lanes.row(self.index);
    }
}

impl<Kept, F, V, const RANK: usize, const K: usize> Elements<Kept, F, RANK, K>
where
    F: FnMut(Position<K>, &mut Kept) -> V,
{
    #[inline(always)]
    fn fold_rows<B>(mut self, dense: bool, mut folded: B, mut f: impl FnMut(B, V) -> B) -> B {
        loop {
            let start = self.at.column;
            let len = (self.lanes.row_len() - start).min(self.back - self.front);
            for column in start..start + len {
                let at = Position { column, dense, ..self.at };
                folded = f(folded, (self.body.value)(at, &mut self.body.kept));
            }
            self.front += len;
            if RANK <= 1 || self.front == self.back {
                return folded;
            }
            self.next_row();
        }
    }
}

/// Nothing has this trait. It words the error for an expression that is given subscripts.
#[diagnostic::on_unimplemented(
    message = "an expression cannot be the base of a section",
    label = "this is an iterator, which has no elements in memory",
    note = "write the expression here in place of its name, or `collect` it into a `Vec` first"
)]
pub trait Stored {}

#[doc(hidden)]
impl<Kept, F, const RANK: usize, const K: usize> Elements<Kept, F, RANK, K> {
    pub fn stridewise_root<R>(&self) -> R
    where
        Self: Stored,
    {
        unreachable!("nothing is `Stored`")
    }
}

impl<Kept, F, V, const RANK: usize, const K: usize> Iterator for Elements<Kept, F, RANK, K>
where
    F: FnMut(Position<K>, &mut Kept) -> V,
{
    type Item = V;

    #[inline]
    fn next(&mut self) -> Option<V> {
        if self.front == self.back {
            return None;
        }
        if RANK > 1 && self.at.column == self.lanes.row_len() {
            self.next_row();
        }
        let at = Position { dense: false, ..self.at };
        self.at.column += 1;
        self.front += 1;
        Some((self.body.value)(at, &mut self.body.kept))
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.back - self.front, Some(self.back - self.front))
    }

    #[inline(always)]
    fn fold<B, G: FnMut(B, V) -> B>(self, init: B, f: G) -> B {
        if self.lanes.is_dense() {
            self.fold_rows(true, init, f)
        } else {
            self.fold_rows(false, init, f)
        }
    }
}

impl<Kept, F, V, const RANK: usize, const K: usize> DoubleEndedIterator
    for Elements<Kept, F, RANK, K>
where
    F: FnMut(Position<K>, &mut Kept) -> V,
{
    #[inline]
    fn next_back(&mut self) -> Option<V> {
        if self.front == self.back {
            return None;
        }
        self.back -= 1;
        let index = unravel(self.back, self.lanes.shape);
        let at = Position { column: index.last().copied().unwrap_or(0), ..self.lanes.row(index) };
        Some((self.body.value)(at, &mut self.body.kept))
    }
}

impl<Kept, F, V, const RANK: usize, const K: usize> ExactSizeIterator for Elements<Kept, F, RANK, K> where
    F: FnMut(Position<K>, &mut Kept) -> V
{
}

impl<Kept, F, V, const RANK: usize, const K: usize> FusedIterator for Elements<Kept, F, RANK, K> where
    F: FnMut(Position<K>, &mut Kept) -> V
{
}

impl<Kept, F, const RANK: usize, const K: usize> fmt::Debug for Elements<Kept, F, RANK, K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Elements").field("len", &(self.back - self.front)).finish_non_exhaustive()
    }
}
