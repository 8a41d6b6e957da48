//! Reductions, as passes that add into a tile of accumulators.
//!
//! Where the values of one result lie closest together, a kernel reduces each row of them in registers.
//! Where the results do, they are the row, and a short row of them is repeated as several *lanes*.
//! Either way an accumulator takes only a short run, and runs are added pairwise. All this depends on
//! nothing but the statement's shape and strides, so the CPU and the number of threads change no bit.

use super::adder;
use super::formula::{
    Axes, Axis, Formula, Position, Reduction, Scratch, Slots, Step, ascend, count, join,
};
use super::pass::{Outcome, Pass};
use super::threads;
use super::tiling::Order;
use crate::nest::{self, Strides};

/// The bytes for each half of a tile of accumulators.
const HALF: usize = 4096;

/// A row of accumulators this long keeps a vector loop busy, and one this short does not.
const LONG_ROW: usize = 256;
const SHORT_ROW: usize = 32;

/// So few values are not worth a row of their own if the results can be one, and these if anything can.
const FEW: usize = 15;
const VERY_FEW: usize = 4;

/// Where the values of one result are several rows, so few do not repay the call of a kernel.
const SMALL_TILE: usize = 128;

/// The most whole blocks that one accumulator takes in order. It takes more rows if they are shorter.
pub(super) const ROWS: usize = 8;

/// The accumulators of some results.
#[derive(Clone, Copy)]
struct Plan<'a> {
    reduction: &'a Reduction<'a>,
    results: Axis<'a>,
    /// How many each result has, or 0 if it has one that takes whole rows.
    lanes: usize,
}

/// Writes the result at each step of `results` from `position` to the row at `out`.
///
/// # Safety
/// Those positions are inside the shape, and `out` has room. If `threads`, the body may be run on
/// several.
pub(super) unsafe fn reduce<'a>(
    reduction: &'a Reduction<'a>,
    results: Axis<'a>,
    position: &mut Position,
    mut out: *mut u8,
    threads: bool,
) -> Outcome {
    let Reduction { formula, accumulator, .. } = reduction;
    let (mut own, mut start) = (Axes::new(), Position::default());
    start.copy_from(position);
    let capacity = HALF / formula.operands[0].size.max(formula.operands[1].size);
    let lanes = arrange(reduction, &mut own, &mut start).min(capacity);
    if let (0, Some(empty)) = (count(&own), accumulator.empty) {
        return Err(empty);
    }
    let (mut scratch, mut outcome) = (Scratch::<{ 2 * HALF }>::new(), Ok(()));
    let mut slots = halves(&mut scratch);
    let is_in_place = accumulator.is_result && lanes <= 1;
    let needs_scratch = !is_in_place || Plan { reduction, results, lanes }.must_halve(&own);
    let tile = if needs_scratch { capacity / lanes.max(1) } else { results.len };
    results.tiles(tile, &mut start, |results, start| {
        let work = || count(&own).saturating_mul(results.len).saturating_mul(formula.work());
        let pieces = if threads { threads::pieces(work()) } else { 1 };
        slots[0] = if is_in_place { out } else { slots[0] };
        // SAFETY: the caller's, and the slots have room for the lanes of these results.
        outcome = outcome.and_then(|()| unsafe {
            Plan { reduction, results, lanes }.accumulate(&mut own, start, slots, pieces)?;
            let fits = is_in_place || (accumulator.finish)(slots, [lanes.max(1), results.len], out);
            accumulator.overflow.filter(|_| !fits).map_or(Ok(()), Err)
        });
        out = out.wrapping_add(results.len * accumulator.size);
    });
    outcome
}

fn halves(scratch: &mut Scratch<{ 2 * HALF }>) -> Slots {
    let start = scratch.start();
    [start, start.wrapping_add(HALF)]
}

/// Lists a reduction's `own` axes, of which there is then at least one, and chooses the lanes.
fn arrange<'a>(reduction: &'a Reduction<'a>, own: &mut Axes<'a>, start: &mut Position) -> usize {
    let Reduction { formula, accumulator, free, .. } = reduction;
    formula.nest(formula.axes).for_each(|axis| own.push(axis));
    let cost = |axis: &Axis<'_>| axis.strides.cost();
    if !accumulator.counts {
        own.iter_mut().for_each(|axis| ascend(axis, start));
        nest::order(own, cost);
    }
    join(own);
    let nearest = formula.nest(*free).map(|axis| (cost(&axis), axis)).min_by_key(|&(cost, _)| cost);
    // Values that are counted have no lanes, so a short row of their results would leave a loop idle.
    let short = if accumulator.counts && count(own) > FEW { 2 * VERY_FEW - 1 } else { 0 };
    let is_across = nearest.is_none_or(|(least, results)| {
        let repays_a_tile = own.len() == 1 || count(own) > SMALL_TILE;
        results.len <= short || (repays_a_tile && own.iter().any(|axis| cost(axis) <= least))
    });
    if accumulator.counts && is_across {
        nest::order(own, cost);
        join(own);
    }
    match &own[..] {
        [] => own.push(formula.once()),
        [inner, outer, ..] if is_across && inner.len <= VERY_FEW && inner.len < outer.len => {
            own.swap(0, 1)
        }
        _ => {}
    }
    match nearest {
        _ if is_across => 0,
        Some((_, Axis { len: short @ ..SHORT_ROW, .. })) if !accumulator.counts => {
            (LONG_ROW / short.max(1)).min(own[0].len / 8).max(1)
        }
        _ => 1,
    }
}

impl<'a> Plan<'a> {
    /// How many values of the innermost axis an accumulator, or a result's lanes, take at once.
    fn unit(&self) -> usize {
        if self.lanes == 0 { self.reduction.accumulator.block } else { self.lanes }
    }

    /// Whether `own` has more values than an accumulator takes in order.
    fn must_halve(&self, own: &[Axis<'_>]) -> bool {
        let run = own[0].len.div_ceil(self.unit()).saturating_mul(count(&own[1..]));
        run > match (self.lanes, self.reduction.accumulator.run) {
            (0, run) => (ROWS * self.unit() / own[0].len.max(1)).min(run).max(ROWS),
            (_, run) => run,
        }
    }

    /// Sets `slots` to the values of `own` from `start`, and leaves both as they were.
    unsafe fn accumulate(
        &self,
        own: &mut Axes<'a>,
        start: &mut Position,
        slots: Slots,
        pieces: usize,
    ) -> Outcome {
        // SAFETY: the caller's.
        unsafe {
            if self.must_halve(own) {
                self.halve(own, start, slots, pieces)
            } else {
                self.add_in_order(own, start, slots, pieces > 1)
            }
        }
    }

    #[inline(never)]
    unsafe fn halve(
        &self,
        own: &mut Axes<'a>,
        start: &mut Position,
        slots: Slots,
        pieces: usize,
    ) -> Outcome {
        let unit = |place| if place == 0 { self.unit() } else { 1 };
        let span = |&place: &usize| own[place].strides.cost().1.saturating_mul(own[place].len);
        let place = (0..own.len())
            .filter(|&place| own[place].len > unit(place))
            .max_by_key(span)
            .unwrap_or(0);
        let (whole, mut scratch) = (own[place], Scratch::new());
        let (mut other, mut middle, more) =
            (Axes::new(), Position::default(), halves(&mut scratch));
        other.extend(own.iter().copied());
        middle.copy_from(start);
        (own[place], other[place]) =
            whole.split(whole.len.div_ceil(unit(place)) / 2 * unit(place), &mut middle);
        // SAFETY: the caller's. Each half has accumulators of its own, and only reads the rest.
        unsafe {
            threads::join(
                pieces > 1,
                || self.accumulate(own, start, slots, pieces / 2),
                || self.accumulate(&mut other, &mut middle, more, pieces - pieces / 2),
            )?;
            (self.reduction.accumulator.merge)(slots, more, self.results.len * self.lanes.max(1));
        }
        own[place] = whole;
        Ok(())
    }

    unsafe fn add_in_order(
        &self,
        own: &[Axis<'a>],
        start: &mut Position,
        slots: Slots,
        threads: bool,
    ) -> Outcome {
        let (Self { reduction, mut results, lanes }, unit) = (*self, self.unit());
        let (kernels, order) = if lanes == 0 {
            let is_short = own.len() == 1 && own[0].len <= adder::SHORT_ROW;
            (if is_short { reduction.across_short } else { reduction.across }, Order::WholeRows)
        } else {
            (reduction.formula.kernels, Order::Free)
        };
        let formula = &Formula { kernels, ..reduction.formula };
        let pass = Pass { formula, slots: &slots, order, threads, rehearsal: false, reduce };
        let (mut inner, whole) = (own[0], own[0].len / unit);
        (results.strides.slots, inner.strides.slots) =
            (1, if lanes == 0 { 0 } else { results.len as isize });
        let units = Axis { len: whole, strides: own[0].strides.times(unit as isize) };

        // SAFETY: the slots have room, as the caller vouches.
        unsafe { (reduction.accumulator.start)(slots, results.len * lanes.max(1)) };
        let mut axes = Axes::new();
        for (len, units, skipped) in
            [(unit, units, 0), (inner.len % unit, units.take(1), whole * unit)]
        {
            axes.clear();
            axes.extend((lanes > 0).then_some(results));
            axes.push(inner.take(len));
            for axis in [&units].into_iter().chain(&own[1..]).filter(|axis| axis.len != 1) {
                axes.push(Axis { strides: Step { ordered: true, ..axis.strides }, ..*axis });
            }
            axes.extend((lanes == 0).then_some(results));
            if count(&axes) > 0 {
                own[0].advance(start, skipped);
                start.slot = 0;
                // SAFETY: these are the caller's positions, and only ordered steps or a row share a slot.
                let outcome = unsafe { pass.run(&mut axes, start) };
                own[0].rewind(start, skipped);
                outcome?;
            }
        }
        Ok(())
    }
}
