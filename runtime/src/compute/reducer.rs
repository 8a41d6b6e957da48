//! Reductions, from their types to a formula.

use core::marker::PhantomData;
use core::mem::MaybeUninit;

use super::adder::{Adder, Jammed, SHORT_ROW};
use super::formula::{Formula, Kernels, Kind, Operand, Position, Reduction};
use super::kernel::{At, Body, traits};
use super::operands::{Operands, Strided, inline_limit};
use super::operations::{Operation, Reducible, Total, Values, accumulator};
use super::reduce::{ROWS, reduce};
use crate::Error;

/// So few results are computed in line, if they take so few values in all.
const FEW_RESULTS: usize = 64;
const FEW_VALUES: usize = 1024;

/// A reduction by `Op` of the values of a body. Its last operand counts them, in the written order.
#[derive(Clone)]
pub struct Reducer<'a, Op, Kept, F, const RANK: usize, const K: usize, const TRAITS: u8> {
    operands: Operands<'a, RANK, K>,
    adder: Adder<Op, Kept, F>,
}

// SAFETY: the addresses stand for shared borrows, whose auto traits `Kept` has. A reduction that this
// one borrows is checked where it is made.
unsafe impl<Op, Kept: Send, F: Send, const RANK: usize, const K: usize, const TRAITS: u8> Send
    for Reducer<'_, Op, Kept, F, RANK, K, TRAITS>
{
}

// SAFETY: as for `Send`.
unsafe impl<Op, Kept: Sync, F: Sync, const RANK: usize, const K: usize, const TRAITS: u8> Sync
    for Reducer<'_, Op, Kept, F, RANK, K, TRAITS>
{
}

impl<Kept, F: Fn(&At<K>, &Kept) -> V, V, const RANK: usize, const K: usize> Values<V>
    for (Operands<'_, RANK, K>, &Body<Kept, F>)
{
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn each(self, mut visit: impl FnMut(V, usize)) {
        let (operands, Body { kept, value }) = self;
        operands.for_each(
            #[cfg_attr(not(debug_assertions), inline(always))]
            |at| visit(value(at, kept), at.count(true)),
        );
    }
}

/// A reduction along some axes, with its types erased, but for that of its results.
pub struct Reduced<'a, Output, const RANK: usize>(Results<'a, RANK>, PhantomData<&'a Output>);

#[allow(clippy::large_enum_variant, reason = "there may be no heap")]
enum Results<'a, const RANK: usize> {
    /// They have been computed, and lie here with these strides.
    Ready(*mut u8, [isize; RANK]),
    ByTiles(Reduction<'a>),
}

/// Room for the results of a small reduction.
pub struct Room<Output>([MaybeUninit<Output>; FEW_RESULTS]);

impl<Output> Room<Output> {
    /// With none yet.
    pub const EMPTY: Self = Self([const { MaybeUninit::uninit() }; FEW_RESULTS]);
}

impl<'a, Op, Kept, F, V, const RANK: usize, const K: usize, const TRAITS: u8>
    Reducer<'a, Op, Kept, F, RANK, K, TRAITS>
where
    F: Fn(&At<K>, &Kept) -> V,
    V: Reducible<Op>,
{
    /// Fills in the first two `operands` and the last.
    ///
    /// # Safety
    /// `body` may be run at each position of the others for as long as this lives, and on several
    /// threads if `TRAITS` says so.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) unsafe fn new(mut operands: Operands<'a, RANK, K>, body: Body<Kept, F>) -> Self {
        for (half, size) in [size_of::<V::First>(), size_of::<V::Second>()].into_iter().enumerate()
        {
            operands.each[half] =
                Operand { kind: Kind::Place, size, expected: size as isize, ..operands.each[half] };
        }
        operands.each[K - 1].kind = Kind::Count;
        let mut count = isize::from(V::COUNTS);
        for (axis, len) in operands.own_shape().into_iter().enumerate().rev() {
            operands.strides[K - 1][axis] = if len == 1 { 0 } else { count };
            count = count.wrapping_mul(len as isize);
        }
        Self { operands, adder: Adder::new(body) }
    }

    /// The reduction, for a loop that needs it at each index of the `free` axes.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn along<'r, Output>(
        &'r self,
        free: u64,
        room: &'r mut Room<Output>,
        _: Operation<Op, V, Output>,
    ) -> Reduced<'r, Output, RANK>
    where
        V: Reducible<Op, Output = Output>,
    {
        let results = match self.in_line(free, room) {
            Some(strides) => Results::Ready(room.0.as_mut_ptr().cast(), strides),
            None => {
                let kernels = Kernels::of::<Adder<Op, Kept, F>, K, TRAITS>();
                let formula = self.operands.formula((&raw const self.adder).cast(), kernels);
                let jammed = Kernels::reading::<Jammed<Op, Kept, F>, K, 0>();
                Results::ByTiles(Self::erase(formula, free, jammed))
            }
        };
        Reduced(results, PhantomData)
    }

    /// Computes every result, if a plan would take longer, and gives their strides in `room`. A result that
    /// does not fit is left for the plan to report.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn in_line(&self, free: u64, room: &mut Room<V::Output>) -> Option<[isize; RANK]> {
        let results = Operands { axes: free, ..self.operands };
        let (shape, mut strides, mut count) = (results.own_shape(), [0; RANK], 1usize);
        let mut is_empty = false;
        for axis in (0..RANK).rev() {
            let stride = count.wrapping_mul(size_of::<V::Output>()) as isize;
            strides[axis] = if free >> axis & 1 == 1 { stride } else { 0 };
            count = count.saturating_mul(shape[axis]);
            is_empty |= self.operands.shape[axis] == 0;
        }
        if count > FEW_RESULTS
            || is_empty
            || !self.operands.is_small(SHORT_ROW)
            || count * self.operands.len() > FEW_VALUES
        {
            return None;
        }
        let (mut done, mut fits) = (0, true);
        results.for_each(
            #[cfg_attr(not(debug_assertions), inline(always))]
            |first| {
                match V::finish(Self::in_order(self.operands, &self.adder, first.row)) {
                    Some(result) => _ = room.0[done].write(result),
                    None => fits = false,
                }
                done += 1;
            },
        );
        fits.then_some(strides)
    }

    /// The accumulator of the values from `firsts`, taken in line.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn in_order(
        mut operands: Operands<'a, RANK, K>,
        adder: &Adder<Op, Kept, F>,
        firsts: [*mut u8; K],
    ) -> Total<Op, V> {
        operands.each.iter_mut().zip(firsts).for_each(|(operand, first)| operand.first = first);
        V::of_few((operands, &adder.0))
    }

    /// The kernels of `formula` have an accumulator for each column.
    #[inline]
    fn erase(formula: Formula<'_>, free: u64, jammed: Kernels) -> Reduction<'_> {
        let (across, accumulator) = (Self::across(), accumulator::<Op, V>());
        Reduction { formula, free, across, jammed, accumulator }
    }

    #[inline(always)]
    fn across() -> Kernels {
        Kernels::reading::<Adder<Op, Kept, F, true>, K, TRAITS>()
    }

    /// The result where the other axes have that `index`.
    ///
    /// # Safety
    /// The index is inside the shape, and 0 on the reduction's own axes.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub unsafe fn at<Output>(
        &self,
        index: [isize; RANK],
        _: Operation<Op, V, Output>,
    ) -> Result<Output, Error>
    where
        V: Reducible<Op, Output = Output>,
    {
        // SAFETY: the caller's.
        unsafe { Self::one(self.operands, &self.adder, index) }
    }

    /// The only result. It takes the reducer apart, so that a short reduction stores none of it.
    ///
    /// # Safety
    /// No loop is around this one.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub unsafe fn whole<Output>(self, _: Operation<Op, V, Output>) -> Result<Output, Error>
    where
        V: Reducible<Op, Output = Output>,
    {
        let Self { operands, adder } = self;
        // SAFETY: the caller's.
        unsafe { Self::one(operands, &adder, [0; RANK]) }
    }

    /// # Safety
    /// As for [`at`](Self::at), and these are the parts of one reducer.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn one(
        all: Operands<'a, RANK, K>,
        adder: &Adder<Op, Kept, F>,
        index: [isize; RANK],
    ) -> Result<V::Output, Error> {
        let (mut operands, mut total) = (all, V::START);
        for (operand, strides) in operands.each.iter_mut().zip(&operands.strides) {
            let offsets =
                strides.iter().zip(index).map(|(stride, index)| stride.wrapping_mul(index));
            operand.first = offsets.fold(operand.first, <*mut u8>::wrapping_offset);
        }
        let len = operands.len();
        if let (0, Some(empty)) = (len, V::EMPTY) {
            return Err(*empty);
        } else if operands.is_small(const { inline_limit(RANK) }) {
            total = Self::in_order(operands, adder, operands.firsts());
        } else {
            // Copies are lent, so that the path above keeps the originals in registers.
            let (mut operands, mut lent) = (operands, total);
            (operands.each[0].first, operands.each[1].first) =
                ((&raw mut lent.0).cast(), (&raw mut lent.1).cast());
            (operands.each[0].expected, operands.each[1].expected) = (0, 0);
            let (body, block) = ((&raw const *adder).cast(), V::LANES * V::RUN);
            // SAFETY: the caller's, and operands 0 and 1 are an accumulator that every row is added to.
            if !unsafe { operands.run_in_blocks(body, &Self::across(), block, ROWS) } {
                // No loop is around this one, so it is only ever reduced across its rows.
                let (all, mut result) = ({ all }, MaybeUninit::<V::Output>::uninit());
                let reduced = Self::erase(all.formula(body, Self::across()), 0, Self::across());
                // SAFETY: the caller's, and a reduction that succeeds has written its result.
                return unsafe {
                    by_plan(
                        &reduced,
                        &index,
                        result.as_mut_ptr().cast(),
                        TRAITS & traits::THREADS != 0,
                    )
                    .map(|()| result.assume_init())
                };
            }
            total = lent;
        }
        V::finish(total).ok_or_else(|| *V::OVERFLOW.expect("only an overflow has no result"))
    }
}

/// # Safety
/// As for [`reduce`], for one result.
unsafe fn by_plan(
    reduction: &Reduction<'_>,
    index: &[isize],
    out: *mut u8,
    threads: bool,
) -> Result<(), Error> {
    let mut position = Position::default();
    position.set(index.iter().copied());
    // SAFETY: the caller's.
    unsafe { reduce(reduction, [reduction.formula.once(); 2], &mut position, (out, 1), threads) }
        .map_err(|error| *error)
}

impl<Output, const RANK: usize> Reduced<'_, Output, RANK> {
    /// The results as an operand, which is expected to change along a row if `moves`.
    #[inline(always)]
    pub fn operand(&self, moves: bool) -> Strided<'_, RANK> {
        let (kind, first, strides) = match self.0 {
            Results::Ready(first, strides) => (Kind::Place, first, strides),
            Results::ByTiles(ref reduction) => {
                (Kind::Reduced(reduction), core::ptr::null_mut(), [0; RANK])
            }
        };
        let size = size_of::<Output>();
        Strided(
            Operand { kind, first, size, expected: if moves { size as isize } else { 0 } },
            strides,
        )
    }
}
