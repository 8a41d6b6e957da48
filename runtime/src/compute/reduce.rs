//! Reductions, as passes that add into a tile of accumulators.
//!
//! Where the values of one result lie closest together, a kernel reduces each row of them in registers.
//! Where the results do, or the values are few, the results are the row, and a short row of them is
//! repeated as several *lanes*.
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

/// So few values do not repay the call of a kernel for one result, and so few results for a row each.
const SMALL_TILE: usize = 128;
const FEW_RESULTS: usize = 7;

/// The most whole blocks that one accumulator takes in order. It takes more rows if they are shorter.
pub(super) const ROWS: usize = 8;

/// How the values reach the accumulators.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// The results are the row, and each has that many lanes.
    Down(usize),
    /// The values of one result are the rows of a tile.
    Across,
    /// A tile has a short row of values for each result.
    Jammed,
}

impl Form {
    fn lanes(self) -> usize {
        if let Self::Down(lanes) = self { lanes } else { 1 }
    }
}

/// The accumulators of some results. Each `unsafe fn` has the contract of [`reduce`], with slots that have
/// room for them all.
#[derive(Clone, Copy)]
struct Plan<'a> {
    reduction: &'a Reduction<'a>,
    /// The columns of the results, and their rows.
    results: [Axis<'a>; 2],
    form: Form,
}

/// Writes the results at those `columns` and `rows` from `position` to `out`, whose rows lie `pitch`
/// results apart.
///
/// # Safety
/// Those positions are inside the shape, and `out` has room. If `threads`, the body may be run on
/// several.
pub(super) unsafe fn reduce<'a>(
    reduction: &'a Reduction<'a>,
    [columns, rows]: [Axis<'a>; 2],
    position: &mut Position,
    (mut out, pitch): (*mut u8, usize),
    threads: bool,
) -> Outcome {
    let Reduction { formula, accumulator, .. } = reduction;
    let (mut own, mut start) = (Axes::new(), Position::default());
    start.copy_from(position);
    let capacity = HALF / formula.operands[0].size.max(formula.operands[1].size);
    let form = arrange(reduction, &mut own, &mut start, capacity);
    if let (0, Some(empty)) = (count(&own), accumulator.empty) {
        return Err(empty);
    }
    let (mut scratch, mut outcome) = (Scratch::<{ 2 * HALF }>::new(), Ok(()));
    let (mut slots, plan) =
        (halves(&mut scratch), Plan { reduction, results: [columns, rows], form });
    let is_in_place = accumulator.is_result && form.lanes() == 1;
    let most =
        if is_in_place && !plan.must_halve(&own) { usize::MAX } else { capacity / form.lanes() };
    let takes_rows = rows.len > 1 && form.lanes() == 1 && pitch == columns.len && pitch <= most;
    rows.tiles(if takes_rows { most / pitch } else { 1 }, &mut start, |rows, start| {
        let mut row = out;
        columns.tiles(most, start, |columns, start| {
            let (plan, len) = (Plan { results: [columns, rows], ..plan }, columns.len * rows.len);
            let work = || count(&own).saturating_mul(len).saturating_mul(formula.work());
            let pieces = if threads { threads::pieces(work()) } else { 1 };
            slots[0] = if is_in_place { row } else { slots[0] };
            // SAFETY: the caller's, and the slots have room for the lanes of these results.
            outcome = outcome.and_then(|()| unsafe {
                plan.accumulate(&mut own, start, slots, pieces)?;
                let fits = is_in_place || (accumulator.finish)(slots, [form.lanes(), len], row);
                accumulator.overflow.filter(|_| !fits).map_or(Ok(()), Err)
            });
            row = row.wrapping_add(len * accumulator.size);
        });
        out = out.wrapping_add(rows.len * pitch * accumulator.size);
    });
    outcome
}

fn halves(scratch: &mut Scratch<{ 2 * HALF }>) -> Slots {
    let start = scratch.start();
    [start, start.wrapping_add(HALF)]
}

/// Lists a reduction's `own` axes, of which there is then at least one, and chooses a form with at most
/// `capacity` lanes.
fn arrange<'a>(
    reduction: &'a Reduction<'a>,
    own: &mut Axes<'a>,
    start: &mut Position,
    capacity: usize,
) -> Form {
    let (Reduction { formula, free, .. }, counts) = (reduction, reduction.accumulator.counts);
    formula.nest(formula.axes).for_each(|axis| own.push(axis));
    let cost = |axis: &Axis<'_>| axis.strides.cost();
    if !counts {
        own.iter_mut().for_each(|axis| ascend(axis, start));
        nest::order(own, cost);
    }
    join(own);
    if own.is_empty() {
        own.push(formula.once());
    }
    let (values, row) = (count(own), own[0].len);
    let nearest = formula.nest(*free).map(|axis| (cost(&axis), axis.len)).min();
    if let Some((least, results)) = nearest {
        // Values that are counted have no lanes, so a short row of their results would leave a loop idle.
        let prefers_rows = (counts && values > FEW && results <= FEW_RESULTS)
            || (values > 1 && own.iter().any(|axis| cost(axis) <= least));
        let may_jam = match own.get(1) {
            None => values > FEW || results > FEW_RESULTS,
            Some(rows) => !counts && row >= VERY_FEW && results > FEW_RESULTS.max(rows.len / 4),
        };
        if prefers_rows && may_jam && row <= adder::SHORT_ROW {
            return Form::Jammed;
        } else if !prefers_rows || values <= SMALL_TILE {
            let repeats = !counts && results < SHORT_ROW;
            let lanes = if repeats { (LONG_ROW / results.max(1)).min(row / 8) } else { 1 };
            return Form::Down(lanes.clamp(1, capacity));
        }
    }
    if counts {
        nest::order(own, cost);
        join(own);
    }
    if matches!(&own[..], [inner, outer, ..] if inner.len <= VERY_FEW && inner.len < outer.len) {
        own.swap(0, 1);
    }
    Form::Across
}

impl<'a> Plan<'a> {
    /// How many values of the innermost axis an accumulator, or a result's lanes, take at once.
    fn unit(&self) -> usize {
        if let Form::Down(lanes) = self.form { lanes } else { self.reduction.accumulator.block }
    }

    /// The number of accumulators.
    fn len(&self) -> usize {
        self.results[0].len * self.results[1].len * self.form.lanes()
    }

    /// Whether `own` has more values than an accumulator takes in order.
    fn must_halve(&self, own: &[Axis<'_>]) -> bool {
        let run = own[0].len.div_ceil(self.unit()).saturating_mul(count(&own[1..]));
        run > match (self.form, self.reduction.accumulator.run) {
            (Form::Down(_), run) => run,
            (_, run) => (ROWS * self.unit() / own[0].len.max(1)).min(run).max(ROWS),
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
            (self.reduction.accumulator.merge)(slots, more, self.len());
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
        let (Self { reduction, results: [mut columns, mut rows], form }, unit) =
            (*self, self.unit());
        let (kernels, order) = match form {
            Form::Down(_) => (reduction.formula.kernels, Order::Free),
            Form::Across => (reduction.across, Order::WholeRows),
            Form::Jammed => (reduction.jammed, Order::WholeRows),
        };
        let formula = &Formula { kernels, ..reduction.formula };
        let pass = Pass { formula, slots: &slots, order, threads, rehearsal: false, reduce };
        let (mut inner, whole) = (own[0], own[0].len / unit);
        (columns.strides.slots, rows.strides.slots) = (1, columns.len as isize);
        inner.strides.slots = if let Form::Down(_) = form { columns.len as isize } else { 0 };
        let units = Axis { len: whole, strides: own[0].strides.times(unit as isize) };
        // A kernel gains by rows of values only if it can take several at once, and each is long.
        let rows_first = form == Form::Down(1) && (whole < VERY_FEW || columns.len <= FEW);

        // SAFETY: the slots have room, as the caller vouches.
        unsafe { (reduction.accumulator.start)(slots, self.len()) };
        let mut axes = Axes::new();
        for (len, units, skipped) in
            [(unit, units, 0), (inner.len % unit, units.take(1), whole * unit)]
        {
            if len == 0 || units.len == 0 {
                continue;
            }
            axes.clear();
            axes.extend(matches!(form, Form::Down(_)).then_some(columns));
            axes.extend((rows_first && rows.len > 1).then_some(rows));
            axes.push(inner.take(len));
            axes.extend((form == Form::Jammed).then_some(columns));
            for axis in [&units].into_iter().chain(&own[1..]).filter(|axis| axis.len != 1) {
                axes.push(Axis { strides: Step { ordered: true, ..axis.strides }, ..*axis });
            }
            axes.extend((form == Form::Across).then_some(columns));
            axes.extend((!rows_first && rows.len > 1).then_some(rows));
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
