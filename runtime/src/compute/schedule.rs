//! Finds a way to run an assignment as if its right side were read first.

use super::delay;
use super::formula::{Axes, Axis, Formula, Position, ascend, count};
use super::pass::Pass;
use super::reduce::reduce;
use super::tiling::Order;
use super::window::Window;
use crate::describe::overlap::Distance;
use crate::{Error, nest};

/// Rows this long repay a loop of their own, where joining them would make them overlap.
const LONG_ROW: usize = 32;

/// What is known of an assignment beside its formula.
#[derive(Clone, Copy)]
pub(crate) struct Assignment<'a> {
    /// For each operand that may read what a target writes, a distance on each axis.
    pub(crate) dependences: &'a [Distance],
    /// The axes along which a target may repeat an element.
    pub(crate) repeats: u64,
    /// Whether operand 0 is the only target, repeats nothing and is `Copy`, so that a buffer can stand
    /// in for it, and whether that buffer can start empty.
    pub(crate) movable: bool,
    pub(crate) overwrites: bool,
    pub(crate) threads: bool,
}

impl Assignment<'_> {
    /// Whether it runs on one thread, and reads nothing that it writes.
    #[inline]
    pub(crate) fn is_simple(&self) -> bool {
        !self.threads && self.dependences.iter().all(|distance| !distance.exists)
    }

    fn dependences(&self, rank: usize) -> impl Iterator<Item = &[Distance]> + Clone {
        self.dependences.chunks_exact(rank.max(1)).filter(|each| each[0].exists)
    }

    /// Runs the assignment and returns true, or returns false if all its values must be held first.
    ///
    /// # Safety
    /// These facts are true of `formula`, whose targets nobody else uses.
    pub(crate) unsafe fn run(&self, formula: &Formula<'_>) -> Result<bool, Error> {
        let (mut axes, mut start) = (Axes::new(), Position::default());
        self.in_written_order(formula, &mut axes, &mut start);
        if count(&axes) == 0 {
            return Ok(true);
        }
        if self.repeats == 0 {
            axes.iter_mut().for_each(|axis| ascend(axis, &mut start));
            nest::order(&mut axes, |axis| axis.strides.stride(0).unsigned_abs());
        }
        let mut pass = Pass { threads: self.threads, ..in_order(formula) };
        let dependences = self.dependences(formula.shape.len());
        let (is_independent, may_overflow) =
            (dependences.clone().next().is_none(), formula.may_overflow());
        if !is_independent && !self.threads && delay::suits(formula, &axes, dependences.clone()) {
            pass.order = Order::Delayed;
            // SAFETY: the caller's, and the delayed loop suits these axes.
            return unsafe { pass.run(&mut axes, &mut start) }
                .map(|()| true)
                .map_err(|error| *error);
        }
        // The first reduction to overflow must find the target as it was.
        let window = (self.movable && (may_overflow || !is_independent)).then(|| {
            Window::new(&axes, dependences, formula.operands[0].size, may_overflow, self.threads)
        });

        if is_independent && window.as_ref().is_none_or(|window| !window.is_possible()) {
            pass.order = Order::Free;
        } else if let Some(order) =
            self.choose_order(formula, &mut axes, &mut start, window.as_ref())
        {
            pass.order = order;
        } else if let Some(window) = window {
            // SAFETY: the caller's, and the window was made for these axes.
            return unsafe { window.run(pass, &mut axes, &mut start, self.overwrites) }
                .map(|()| true);
        } else {
            return Ok(false);
        }
        // SAFETY: the caller's. The order is free only if no operand reads what is written.
        unsafe {
            if may_overflow {
                Pass { rehearsal: true, ..pass }
                    .run(&mut axes.clone(), &mut start)
                    .map_err(|error| *error)?;
            }
            pass.run(&mut axes, &mut start).map_err(|error| *error)?;
        }
        Ok(true)
    }

    fn in_written_order<'f>(
        &self,
        formula: &'f Formula<'f>,
        axes: &mut Axes<'f>,
        start: &mut Position,
    ) {
        axes.clear();
        for mut axis in formula.nest(formula.axes) {
            axis.strides.ordered = self.repeats >> axis.strides.axis & 1 == 1;
            axes.push(axis);
        }
        start.set(formula.shape.iter().map(|_| 0));
    }

    /// Turns the axes so that each element is read before it is written, if that can be done and is
    /// better than `window`. Otherwise it leaves them as they were.
    fn choose_order<'f>(
        &self,
        formula: &'f Formula<'f>,
        axes: &mut Axes<'f>,
        start: &mut Position,
        window: Option<&Window>,
    ) -> Option<Order> {
        let rank = formula.shape.len();
        let is_small = window.is_some_and(Window::is_on_the_stack);
        if (self.threads || formula.may_overflow()) && window.is_some_and(Window::is_possible) {
            return None;
        }
        let (backward, order) = match self.directions(axes, rank) {
            Some((backward, Order::Rows)) if axes[0].len >= LONG_ROW => (backward, Order::Rows),
            // A plain copy of slices is `memmove`.
            Some((backward, _))
                if !is_small || (formula.kernels.copy.is_some() && is_dense(&axes[0])) =>
            {
                (backward, Order::Elements)
            }
            _ if is_small => return None,
            _ => {
                let (mut written, mut origin) = (Axes::new(), Position::default());
                self.in_written_order(formula, &mut written, &mut origin);
                let (backward, _) = self.directions(&written, rank)?;
                axes.clone_from(&written);
                start.copy_from(&origin);
                (backward, Order::Elements)
            }
        };
        for (place, axis) in axes.iter_mut().enumerate() {
            if backward >> place & 1 == 1 {
                axis.reverse(start);
            }
        }
        Some(order)
    }

    /// A bit for each of `axes` that must be reversed, and whether a row then reads what it writes.
    /// There are none if some axis would have to be walked both ways.
    fn directions(&self, axes: &[Axis<'_>], rank: usize) -> Option<(u64, Order)> {
        let (mut forward, mut backward, mut order) = (0, 0, Order::Rows);
        for (place, axis) in axes.iter().enumerate() {
            forward |= u64::from(axis.strides.ordered) << place;
        }
        for dependence in self.dependences(rank) {
            // An inner axis matters only while the outer ones can read and write at one index.
            let mut places = axes.iter().enumerate().rev();
            let decisive = places.find(|&(place, axis)| {
                let distance = dependence[axis.strides.axis].along(axis.strides.by);
                forward |= u64::from(distance.earlier > 0) << place;
                backward |= u64::from(distance.later > 0) << place;
                distance.never_zero
            });
            if decisive.is_none_or(|(place, _)| place == 0) {
                order = Order::Elements;
            }
        }
        (forward & backward == 0 && !axes.is_empty()).then_some((backward, order))
    }
}

fn is_dense(axis: &Axis<'_>) -> bool {
    let operands = axis.strides.formula.operands.iter().enumerate();
    operands
        .into_iter()
        .all(|(number, operand)| axis.strides.stride(number) == operand.size as isize)
}

fn in_order<'a>(formula: &'a Formula<'a>) -> Pass<'a, 'a> {
    Pass { formula, slots: &[], order: Order::Elements, threads: false, rehearsal: false, reduce }
}

/// Visits each position in the written order.
///
/// # Safety
/// No position reads what an earlier one writes.
#[cfg(feature = "alloc")]
pub(super) unsafe fn run_in_order(formula: &Formula<'_>) -> Result<(), Error> {
    let (mut axes, mut start) = (formula.nest(formula.axes).collect(), Position::default());
    start.set(formula.shape.iter().map(|_| 0));
    // SAFETY: the caller's.
    unsafe { in_order(formula).run(&mut axes, &mut start) }.map_err(|error| *error)
}
