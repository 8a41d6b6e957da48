//! Keeps the unrolling of loops in our hands.

use super::{At, Step};
use crate::arch::opaque;

/// The offsets of `N` turns of a loop, for unrolling it.
///
/// They are hidden from the optimiser, which would otherwise make each address from the one before
/// and so allow one move a cycle.
#[derive(Clone, Copy)]
pub(super) struct Turns<const N: usize> {
    pub(super) offsets: [(isize, isize); N],
    pub(super) all: Step,
}

impl<const N: usize> Turns<N> {
    #[inline(always)]
    pub(super) fn of(step: Step) -> Self {
        let times = |turns: usize| {
            (step.dst.wrapping_mul(turns as isize), step.src.wrapping_mul(turns as isize))
        };
        let mut offsets: [_; N] = core::array::from_fn(times);
        for (dst, src) in offsets.iter_mut().skip(1) {
            (*dst, *src) = (opaque(*dst), opaque(*src));
        }
        Self { offsets, all: Step { count: 1, dst: times(N).0, src: times(N).1 } }
    }

    /// Calls `each` at every turn, and returns the place after them.
    #[inline(always)]
    pub(super) fn each(&self, at: At, mut each: impl FnMut(At)) -> At {
        for &(dst, src) in &self.offsets {
            each(at.offset(dst, src));
        }
        at.after(self.all, 1)
    }
}

/// Calls `each` at `count` turns of `step`, in a loop that the optimiser will not unroll. That is
/// for loops that are short, or whose turns are long, where it would only make the program larger.
#[inline(always)]
pub(super) fn rolled(mut at: At, step: Step, count: usize, mut each: impl FnMut(At)) {
    let mut left = count as isize;
    while left != 0 {
        each(at);
        (at, left) = (at.after(step, 1), opaque(left - 1));
    }
}
