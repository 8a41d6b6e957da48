//! Copies long runs several at a time. The hardware must find each run anew before it fetches
//! ahead, and this way it finds some while the others flow.

use super::moves::{Many, One};
use super::{Algorithm, At, Kernel, Moves, Plane, Step, rolled};
use crate::arch::{CACHE_LINE, prefetch};

const RUNS: usize = 4;
/// The bytes of one run that are moved before the next has its turn.
const TURN: usize = 2 * CACHE_LINE;

/// Whether runs `step` apart, `bytes` in all, lie on pages of their own and outgrow the near caches.
#[inline(always)]
pub(super) fn suits(step: &Step, bytes: usize) -> bool {
    bytes >= 256 << 10 && step.dst.unsigned_abs().max(step.src.unsigned_abs()) >= 16 << 10
}

/// For runs of at least [`super::far::LONG_RUN`] bytes.
pub(super) struct Abreast;

impl Algorithm for Abreast {
    #[inline(always)]
    unsafe fn run(kernel: &Kernel<'_>, at: At, &Plane { rows, cols }: &Plane) {
        let (len, whole) = (kernel.len, cols.count / RUNS * RUNS);
        for row in 0..rows.count {
            let at = at.after(rows, row);
            for col in (0..whole).step_by(RUNS) {
                // SAFETY: `whole` leaves this many runs in the row.
                unsafe { together(at.after(cols, col), cols, len) };
            }
            // SAFETY: these are the last runs of the row.
            rolled(at.after(cols, whole), cols, cols.count - whole, |at| unsafe {
                Many::copy(at.dst, at.src, len)
            });
        }
    }
}

/// # Safety
/// `RUNS` turns of `step` from `at` are runs that may be moved, of `len` bytes, at least `TURN`.
#[inline(always)]
unsafe fn together(at: At, step: Step, len: usize) {
    for done in (0..len).step_by(TURN) {
        // The last turn is pulled back to fit.
        let skip = done.min(len - TURN) as isize;
        for run in 0..RUNS {
            let at = at.after(step, run).offset(skip, skip);
            if done < 4 * TURN {
                // Meanwhile the next runs are started.
                let next = at.after(step, RUNS).src;
                prefetch(next);
                prefetch(next.wrapping_add(CACHE_LINE));
            }
            // SAFETY: `skip` leaves `TURN` bytes of the run.
            unsafe { One::<TURN>::copy(at.dst, at.src, TURN) };
        }
    }
}
