//! Unpacks runs of one to four bytes. Their gaps rule out wide stores, but one load feeds several
//! narrow ones, which leaves the core nothing else to do.

use core::marker::PhantomData;

use super::backend::Backend;
use super::moves::One;
use super::{Algorithm, At, Kernel, Moves, Plane, Turns, rolled};
use crate::arch::Vector;

const WORD: usize = size_of::<u64>();

/// Runs of `LEN` bytes, from a dense source.
pub(super) struct Spread<V, const LEN: usize>(PhantomData<V>);

impl<V: Vector + Backend, const LEN: usize> Algorithm for Spread<V, LEN> {
    #[inline(always)]
    unsafe fn run(_: &Kernel<'_>, mut row: At, &Plane { rows, cols }: &Plane) {
        const RUNS: usize = 8;
        let (per_word, eight) = (WORD / LEN, Turns::<RUNS>::of(cols));
        // Each word is loaded before the stores of the one before, where it need not wait for
        // them. So the row must have a word to spare.
        let turns = cols.count.saturating_sub(WORD.div_ceil(LEN)) / RUNS;
        for _ in 0..rows.count {
            let mut at = row;
            // SAFETY: with a turn to make, the dense row is longer than a word.
            let mut next = if turns > 0 { unsafe { V::load_word(at.src) } } else { 0 };
            for _ in 0..turns {
                let (mut run, mut word) = (0, 0);
                let after = eight.each(at, |to| {
                    // SAFETY: `turns` leaves the word inside the dense row, and `to` is a run of
                    // it. No pointer is this small on a target with a vector back end, so the
                    // integer loses no provenance.
                    unsafe {
                        if run % per_word == 0 {
                            (word, next) =
                                (next, V::load_word(at.src.wrapping_add((run + per_word) * LEN)));
                        }
                        One::<LEN>::copy(to.dst, word.to_le_bytes().as_ptr(), LEN);
                    }
                    (run, word) = (run + 1, word >> (8 * LEN));
                });
                at = At { dst: after.dst, src: at.src.wrapping_add(RUNS * LEN) };
            }
            // SAFETY: these are the last runs of the row.
            rolled(at, cols, cols.count - turns * RUNS, |at| unsafe {
                One::<LEN>::copy(at.dst, at.src, LEN)
            });
            row = row.after(rows, 1);
        }
    }
}
