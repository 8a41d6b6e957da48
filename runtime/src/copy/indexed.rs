//! Follows a list of indices into an array.

use core::ops::Range;

use crate::arch::{CACHE_LINE, opaque, prefetch};

/// A list this long reaches past the nearest caches.
const LONG: usize = 1 << 16;
/// Elements up to this size often share a cache line with the next on the list.
const NARROW: usize = 8;
/// How many entries ahead a wide element is asked for, and every fourth narrow one.
const WIDE_AHEAD: usize = 32;
const NARROW_AHEAD: usize = 64;
/// Narrow elements are read along this many parts of the list, a chunk from each in turn.
const PARTS: usize = 3;
const CHUNK: usize = 16;
/// Parts are this much short of an equal share, which may be a power of two.
const SPARE_CHUNKS: usize = 5;

/// Calls `each` once with the number of every entry and its element of the array at `first`. If it
/// `WRITES` to them, the calls are in order. Any other use of the addresses is a prefetch.
///
/// It is a function of its own, so that its loops have the registers wherever it is called.
#[inline(never)]
pub(crate) fn follow<T, I: Copy + Into<i64>, const WRITES: bool>(
    first: *mut T,
    entries: &[I],
    each: impl Fn(usize, *mut T),
) {
    // A store to a listed place holds up the loads behind it, so a writer reads further ahead.
    if const { !WRITES } {
        in_batches::<T, I, 2, false>(first, entries, each);
    } else if const { size_of::<T>() <= CACHE_LINE } {
        in_batches::<T, I, 8, true>(first, entries, each);
    } else {
        in_batches::<T, I, 1, true>(first, entries, each);
    }
}

/// [`follow`], reading `BATCH` entries at a time.
#[inline(always)]
fn in_batches<T, I: Copy + Into<i64>, const BATCH: usize, const IN_ORDER: bool>(
    first: *mut T,
    entries: &[I],
    each: impl Fn(usize, *mut T),
) {
    const { assert!(CHUNK.is_multiple_of(BATCH) && SPARE_CHUNKS >= 1) };
    const { assert!(LONG >= WIDE_AHEAD && LONG >= NARROW_AHEAD) };
    let element = |entry: I| first.wrapping_offset(entry.into() as isize);
    let read = |at: usize| {
        debug_assert!(at + BATCH <= entries.len());
        // SAFETY: `steps` gives only whole batches, of ranges that leave room for what is added:
        // a look ahead, or the earlier parts, since a spare chunk makes up for `chunks | 1`.
        unsafe { entries.as_ptr().add(at).cast::<[I; BATCH]>().read() }
    };
    let batch = |at: usize| {
        for (index, entry) in read(at).into_iter().enumerate() {
            each(at + index, element(entry));
        }
    };
    let (len, mut done) = (entries.len(), 0);
    if const { size_of::<T>() > NARROW } {
        if len >= LONG {
            done = steps::<BATCH>(0..len - WIDE_AHEAD, |at| {
                for later in read(at + WIDE_AHEAD).map(element) {
                    prefetch(later.cast());
                    prefetch(later.wrapping_add(1).cast::<u8>().wrapping_sub(1));
                }
                batch(at);
            });
        }
    } else if IN_ORDER {
        if len >= LONG {
            done = steps::<BATCH>(0..len - NARROW_AHEAD, |at| {
                for later in read(at + NARROW_AHEAD).into_iter().step_by(4) {
                    prefetch(element(later).cast());
                }
                batch(at);
            });
        }
    } else if let Some(chunks) = (len / PARTS / CHUNK).checked_sub(SPARE_CHUNKS) {
        // An odd number of chunks, so that the parts do not fight over cache sets.
        let share = (chunks | 1) * CHUNK;
        steps::<CHUNK>(0..share, |at| {
            for part in 0..PARTS {
                (0..CHUNK / BATCH).for_each(|index| batch(part * share + at + index * BATCH));
            }
        });
        done = PARTS * share;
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
