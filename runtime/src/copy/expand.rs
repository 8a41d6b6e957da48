//! Unpacks runs of one to four bytes. Their gaps rule out wide stores, but one load feeds several
//! narrow ones, which leaves the core nothing else to do.

use super::kernel::{Algorithm, Entry, Kernel, vectorised};
use super::moves::memcpy;
use super::plane::{Plane, Pointers, Unrolled, rolled};
use crate::arch::{Register, Vector};

const WORD: usize = size_of::<u64>();
const RUNS: usize = 8;

#[inline(always)]
pub(super) fn entry(len: usize) -> Option<Entry> {
    match len {
        1 => Some(vectorised::<Expand<1>>),
        2 => Some(vectorised::<Expand<2>>),
        3 => Some(vectorised::<Expand<3>>),
        4 => Some(vectorised::<Expand<4>>),
        _ => None,
    }
}

/// Runs of `LEN` bytes, from a dense source.
struct Expand<const LEN: usize>;

impl<const LEN: usize> Algorithm for Expand<LEN> {
    #[inline(always)]
    unsafe fn run(_: &Kernel<'_>, mut row: Pointers, &Plane { rows, cols }: &Plane) {
        debug_assert!(cols.strides.src == LEN as isize);
        let (per_word, eight) = (WORD / LEN, Unrolled::<RUNS>::of(cols));
        // Each word is loaded before the stores of the one before, where it need not wait for
        // them. So the row must have a word to spare.
        let groups = cols.len.saturating_sub(WORD.div_ceil(LEN)) / RUNS;
        for _ in 0..rows.len {
            let mut at = row;
            // SAFETY: `groups` leaves each word inside the dense row, and each store is a run of
            // that row. No pointer is this small on a target with vectors, so the integer loses
            // no provenance.
            unsafe {
                let mut next = if groups > 0 { Register::load_word(at.src) } else { 0 };
                for _ in 0..groups {
                    let (mut run, mut word) = (0, 0);
                    eight.group(at, |to| {
                        if run % per_word == 0 {
                            let later = at.src.wrapping_add((run + per_word) * LEN);
                            (word, next) = (next, Register::load_word(later));
                        }
                        to.dst.copy_from_nonoverlapping(word.to_le_bytes().as_ptr(), LEN);
                        (run, word) = (run + 1, word >> (8 * LEN));
                    });
                    at = Pointers { src: at.src.add(RUNS * LEN), ..eight.groups.after(at, 1) };
                }
                rolled(at, cols.take(cols.len - groups * RUNS), |at| memcpy(at, LEN));
            }
            rows.advance(&mut row, 1);
        }
    }
}
