//! Follows a list of indices into an array.

use core::ops::Range;

use super::backend::prefetch;
use super::far::STRETCHES;
use super::unroll::opaque;

/// A list this long reaches past the nearest caches.
const LONG: usize = 1 << 16;
/// Elements up to this size often share a cache line with the next on the list.
const NARROW: usize = 8;
/// How many entries ahead a wide element is asked for, and a batch of narrow ones.
const WIDE_AHEAD: usize = 32;
const NARROW_AHEAD: usize = 64;
/// The entries that a stretch takes in its turn.
const TURN: usize = 16;

/// Calls `each` once with the number of every entry and its element of the array at `first`. The
/// calls are in order if `IN_ORDER`. Any other use of the addresses is a prefetch.
///
/// The entries are read `BATCH` at a time, before the stores that might otherwise hold them up.
#[inline(always)]
pub(crate) fn follow<T, I: Copy + Into<i64>, const BATCH: usize, const IN_ORDER: bool>(
    first: *mut T,
    entries: &[I],
    each: impl Fn(usize, *mut T),
) {
    let element = |entry: I| first.wrapping_offset(entry.into() as isize);
    // SAFETY: every batch below ends at or before the last entry.
    let read = |at: usize| unsafe { entries.as_ptr().add(at).cast::<[I; BATCH]>().read() };
    let batch = |at: usize| {
        for (turn, entry) in read(at).into_iter().enumerate() {
            each(at + turn, element(entry));
        }
    };
    let (len, mut done) = (entries.len(), 0);
    if len >= LONG {
        if size_of::<T>() > NARROW {
            done = steps::<BATCH>(0..len - WIDE_AHEAD, |at| {
                for later in read(at + WIDE_AHEAD).map(element) {
                    prefetch(later.cast());
                    prefetch(later.wrapping_add(1).cast::<u8>().wrapping_sub(1));
                }
                batch(at);
            });
        } else if IN_ORDER {
            done = steps::<BATCH>(0..len - NARROW_AHEAD, |at| {
                for later in read(at + NARROW_AHEAD).into_iter().step_by(4) {
                    prefetch(element(later).cast());
                }
                batch(at);
            });
        } else {
            const { assert!(TURN.is_multiple_of(BATCH)) };
            // An odd number of turns, so that the stretches do not fight over cache sets.
            let share = ((len / STRETCHES / TURN - 5) | 1) * TURN;
            steps::<TURN>(0..share, |at| {
                for stretch in 0..STRETCHES {
                    (0..TURN / BATCH).for_each(|part| batch(stretch * share + at + part * BATCH));
                }
            });
            done = STRETCHES * share;
        }
    }
    done = steps::<BATCH>(done..len, batch);
    steps::<1>(done..len, |at| each(at, element(entries[at])));
}

/// Calls `each` with the start of every whole `STEP` in `range`, and returns the end of the last.
/// The optimiser will not unroll it.
#[inline(always)]
fn steps<const STEP: usize>(range: Range<usize>, each: impl Fn(usize)) -> usize {
    let (mut at, end) = (range.start, range.end - range.len() % STEP);
    while at < end {
        each(at);
        at = opaque((at + STEP) as isize) as usize;
    }
    end
}
