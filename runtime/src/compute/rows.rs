//! The one iterator under sections, gathers and expressions. It goes a row at a time where it can.

use core::iter::{FusedIterator, Sum};
use core::marker::PhantomData;
use core::mem::{size_of, transmute_copy};
use core::ops::Add;

use super::kernel::{At, EXPECTED, STRIDED, is};
use crate::nest::Positions;

/// What an iterator yields at a position.
pub trait Read<const K: usize> {
    type Item;

    /// # Safety
    /// `at` is a position of the operands that this was made with, and has not been read before.
    unsafe fn read(&mut self, at: &At<K>) -> Self::Item;
}

/// The items of `reader`, last axis fastest.
#[derive(Clone)]
pub struct Rows<R, const RANK: usize, const K: usize> {
    reader: R,
    firsts: [*mut u8; K],
    pub(crate) positions: Positions<RANK, K>,
    /// Whether the rows have the strides that `reader` expects.
    is_expected: bool,
}

// SAFETY: the addresses stand for the borrows that the reader has the auto traits of.
unsafe impl<R: Send, const RANK: usize, const K: usize> Send for Rows<R, RANK, K> {}
// SAFETY: as for `Send`.
unsafe impl<R: Sync, const RANK: usize, const K: usize> Sync for Rows<R, RANK, K> {}

/// Takes items a row at a time.
trait Sink<V> {
    /// Calls `item` once for each column below `len`, in order.
    fn row(self, len: usize, item: impl FnMut(usize) -> V) -> Self;
}

impl<R: Read<K>, const RANK: usize, const K: usize> Rows<R, RANK, K> {
    /// `suits` is given the strides along a row, and says whether they are the expected ones.
    ///
    /// # Safety
    /// `reader` may read each of the `positions` from `firsts`, for as long as it lives.
    #[inline(always)]
    pub(crate) unsafe fn new(
        reader: R,
        firsts: [*mut u8; K],
        positions: Positions<RANK, K>,
        suits: impl FnOnce([isize; K]) -> bool,
    ) -> Self {
        Self { reader, firsts, positions, is_expected: suits(positions.row_strides()) }
    }

    /// The positions that are left, with another reader.
    ///
    /// # Safety
    /// As for [`new`](Self::new), and it expects the same strides.
    pub(crate) unsafe fn with_reader<Other>(&self, reader: Other) -> Rows<Other, RANK, K> {
        Rows {
            reader,
            firsts: self.firsts,
            positions: self.positions,
            is_expected: self.is_expected,
        }
    }

    #[inline(always)]
    fn step<const BACK: bool>(&mut self) -> Option<R::Item> {
        let at = At::new(self.firsts, self.positions.next::<BACK>()?);
        // SAFETY: each position is given once.
        Some(unsafe { self.reader.read(&at) })
    }

    #[inline(always)]
    fn drain<const BACK: bool, S: Sink<R::Item>>(self, sink: S) -> S {
        if self.is_expected {
            self.drain_as::<BACK, EXPECTED, S>(sink)
        } else {
            self.drain_as::<BACK, STRIDED, S>(sink)
        }
    }

    #[inline(always)]
    fn drain_as<const BACK: bool, const FOR: u8, S: Sink<R::Item>>(mut self, mut sink: S) -> S {
        let strides = self.positions.row_strides();
        while let Some((mut offsets, len)) = self.positions.next_row::<BACK>(usize::MAX) {
            if BACK {
                crate::nest::Strides::advance(
                    strides,
                    &mut offsets,
                    1usize.wrapping_sub(len) as isize,
                );
            }
            let mut at = At { strides, compiled_for: FOR, ..At::new(self.firsts, offsets) };
            sink = sink.row(
                len,
                #[inline(always)]
                |column| {
                    at.column = if BACK { len - 1 - column } else { column };
                    // SAFETY: a sink asks for each column of the row once.
                    unsafe { self.reader.read(&at) }
                },
            );
        }
        sink
    }

    /// The sum, if it is one of `F`s or of references to them.
    #[inline(always)]
    fn float_sum<F: Float, S>(self) -> Result<S, Self> {
        let by_reference = is::<R::Item, &F>();
        if !is::<S, F>() || !(by_reference || is::<R::Item, F>()) {
            return Err(self);
        }
        // SAFETY: the types are those just tested for.
        let read = |item: R::Item| unsafe {
            if is::<R::Item, &F>() {
                *transmute_copy::<_, &F>(&item)
            } else {
                transmute_copy(&item)
            }
        };
        let sum = self.drain::<false, _>(Blocks::new(read)).finish();
        // SAFETY: as above.
        Ok(unsafe { transmute_copy::<F, S>(&sum) })
    }
}

impl<R: Read<K>, const RANK: usize, const K: usize> Iterator for Rows<R, RANK, K> {
    type Item = R::Item;

    #[inline]
    fn next(&mut self) -> Option<R::Item> {
        self.step::<false>()
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.positions.len(), Some(self.positions.len()))
    }

    #[inline(always)]
    fn fold<B, F: FnMut(B, R::Item) -> B>(self, init: B, f: F) -> B {
        self.drain::<false, _>(Fold(init, f)).0
    }

    #[inline(always)]
    fn sum<S: Sum<R::Item>>(self) -> S {
        let tried = if const { size_of::<S>() == 4 } {
            self.float_sum::<f32, S>()
        } else if const { size_of::<S>() == 8 } {
            self.float_sum::<f64, S>()
        } else {
            Err(self)
        };
        tried.unwrap_or_else(S::sum)
    }

    #[cfg(feature = "alloc")]
    #[inline(always)]
    fn collect<B: FromIterator<R::Item>>(self) -> B {
        use alloc::vec::Vec;

        // Another collection may stop early, and must not find that every item was computed.
        if const { size_of::<B>() == size_of::<Vec<()>>() } && is::<B, Vec<R::Item>>() {
            let items = Vec::with_capacity(self.positions.len());
            return B::from_iter(self.drain::<false, _>(items));
        }
        B::from_iter(self)
    }
}

impl<R: Read<K>, const RANK: usize, const K: usize> DoubleEndedIterator for Rows<R, RANK, K> {
    #[inline]
    fn next_back(&mut self) -> Option<R::Item> {
        self.step::<true>()
    }

    #[inline(always)]
    fn rfold<B, F: FnMut(B, R::Item) -> B>(self, init: B, f: F) -> B {
        self.drain::<true, _>(Fold(init, f)).0
    }
}

impl<R: Read<K>, const RANK: usize, const K: usize> ExactSizeIterator for Rows<R, RANK, K> {}

impl<R: Read<K>, const RANK: usize, const K: usize> FusedIterator for Rows<R, RANK, K> {}

struct Fold<B, F>(B, F);

impl<V, B, F: FnMut(B, V) -> B> Sink<V> for Fold<B, F> {
    #[inline(always)]
    fn row(self, len: usize, mut item: impl FnMut(usize) -> V) -> Self {
        let Self(mut folded, mut f) = self;
        for column in 0..len {
            folded = f(folded, item(column));
        }
        Self(folded, f)
    }
}

#[cfg(feature = "alloc")]
impl<V> Sink<V> for alloc::vec::Vec<V> {
    #[inline(always)]
    fn row(mut self, len: usize, item: impl FnMut(usize) -> V) -> Self {
        self.extend((0..len).map(item));
        self
    }
}

trait Float: Copy + Add<Output = Self> + Into<f64> {
    fn round(wide: f64) -> Self;
}

impl Float for f32 {
    #[inline(always)]
    fn round(wide: f64) -> Self {
        wide as f32
    }
}

impl Float for f64 {
    #[inline(always)]
    fn round(wide: f64) -> Self {
        wide
    }
}

/// The partial sums that a row is dealt among, and the most values that one takes.
const LANES: usize = 16;
const RUN: usize = 64;

/// A float sum that takes its values in order. It adds them in short blocks, and the blocks with
/// Neumaier's compensation.
struct Blocks<F, V, Read> {
    read: Read,
    lanes: [F; LANES],
    /// The values that fill no row of lanes, and how many more any partial sum may take.
    rest: F,
    room: usize,
    total: f64,
    lost: f64,
    item: PhantomData<fn(V)>,
}

impl<F: Float, V, Read: Fn(V) -> F> Blocks<F, V, Read> {
    /// The sum of nothing is -0, as in the standard library.
    #[inline(always)]
    fn new(read: Read) -> Self {
        let rest = F::round(-0.0);
        Self {
            read,
            lanes: [rest; LANES],
            rest,
            room: RUN,
            total: -0.0,
            lost: -0.0,
            item: PhantomData,
        }
    }

    #[inline(always)]
    fn end_block(&mut self) {
        let zero = F::round(-0.0);
        let mut lanes = core::mem::replace(&mut self.lanes, [zero; LANES]);
        for half in [8, 4, 2, 1] {
            (0..half).for_each(|lane| lanes[lane] = lanes[lane] + lanes[lane + half]);
        }
        let block: f64 = (lanes[0] + core::mem::replace(&mut self.rest, zero)).into();
        let (large, small) =
            if block.abs() > self.total.abs() { (block, self.total) } else { (self.total, block) };
        (self.total, self.room) = (large + small, RUN);
        self.lost += large - self.total + small;
    }

    #[inline(always)]
    fn finish(mut self) -> F {
        self.end_block();
        F::round(if self.lost.is_finite() && self.lost != 0.0 {
            self.total + self.lost
        } else {
            self.total
        })
    }
}

impl<F: Float, V, Read: Fn(V) -> F> Sink<V> for Blocks<F, V, Read> {
    #[inline(always)]
    fn row(mut self, len: usize, mut item: impl FnMut(usize) -> V) -> Self {
        let mut column = 0;
        while column < len {
            let turns = ((len - column) / LANES).min(self.room);
            let alone = if turns == 0 { (len - column).min(self.room) } else { 0 };
            for turn in 0..turns {
                for (lane, sum) in self.lanes.iter_mut().enumerate() {
                    *sum = *sum + (self.read)(item(column + turn * LANES + lane));
                }
            }
            for column in column..column + alone {
                self.rest = self.rest + (self.read)(item(column));
            }
            (column, self.room) = (column + turns * LANES + alone, self.room - turns - alone);
            if self.room == 0 {
                self.end_block();
            }
        }
        self
    }
}

/// Makes an iterator of references out of a struct whose field `0` is [`Rows`].
macro_rules! references {
    ($Iter:ident$(<$L:ident>)?, $Item:ty) => {
        impl<'a, T, const RANK: usize $(, $L)?> Iterator for $Iter<'a, T, RANK $(, $L)?> {
            type Item = $Item;

            $crate::compute::rows::references!(@end next, nth, fold, false);

            #[inline]
            fn size_hint(&self) -> (usize, Option<usize>) {
                self.0.size_hint()
            }

            #[inline]
            fn count(self) -> usize {
                self.0.len()
            }

            #[inline]
            fn last(mut self) -> Option<Self::Item> {
                self.next_back()
            }

            #[inline]
            fn sum<S: core::iter::Sum<Self::Item>>(self) -> S {
                self.0.sum()
            }
        }

        impl<T, const RANK: usize $(, $L)?> DoubleEndedIterator for $Iter<'_, T, RANK $(, $L)?> {
            $crate::compute::rows::references!(@end next_back, nth_back, rfold, true);
        }

        impl<T, const RANK: usize $(, $L)?> ExactSizeIterator for $Iter<'_, T, RANK $(, $L)?> {}
        impl<T, const RANK: usize $(, $L)?> core::iter::FusedIterator for $Iter<'_, T, RANK $(, $L)?> {}
    };
    (@end $next:ident, $nth:ident, $fold:ident, $back:literal) => {
        #[inline]
        fn $next(&mut self) -> Option<Self::Item> {
            self.0.$next()
        }

        #[inline]
        fn $nth(&mut self, n: usize) -> Option<Self::Item> {
            self.0.positions.skip::<$back>(n);
            self.0.$next()
        }

        #[inline]
        fn $fold<B, F: FnMut(B, Self::Item) -> B>(self, init: B, f: F) -> B {
            self.0.$fold(init, f)
        }
    };
}
pub(crate) use references;
