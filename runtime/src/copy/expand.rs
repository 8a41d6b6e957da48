//! Unpacks runs of one to four bytes. Their gaps rule out wide stores, but one load feeds several
//! narrow ones, which leaves the core nothing else to do.

use super::kernel::{Algorithm, Entry, Kernel, vectorised};
use super::moves::memcpy;
use super::plane::{Axis, Plane, Pointers, Step, Unrolled, rolled};
use crate::arch::{Register, Vector, opaque_word};

const WORD: usize = size_of::<u64>();
/// In place of a pitch that is known only at run time.
const ANY: isize = 0;

/// The kernel for runs of `len` bytes that are to lie `pitch` apart, if there is one.
///
/// A core makes more stores a cycle at constant offsets, so one channel of two to four has a loop for its
/// pitch, and so have three of four.
#[inline(always)]
pub(super) fn entry(len: usize, pitch: isize) -> Option<Entry> {
    macro_rules! pick {
        ($($len:literal: $($pitch:literal)*;)*) => {
            match (len, pitch) {
                $($(($len, $pitch) => Some(vectorised::<Expand<$len, $pitch>>),)*
                ($len, _) => Some(vectorised::<Expand<$len, ANY>>),)*
                _ => None,
            }
        };
    }
    pick!(1: 2 3 4; 2: 4 6 8; 3: 4; 4: 8 12 16;)
}

/// Runs of `LEN` bytes, from a dense source.
struct Expand<const LEN: usize, const PITCH: isize>;

impl<const LEN: usize, const PITCH: isize> Algorithm for Expand<LEN, PITCH> {
    #[inline(always)]
    unsafe fn run(_: &Kernel<'_>, mut row: Pointers, &Plane { rows, mut cols }: &Plane) {
        debug_assert!(cols.strides.src == LEN as isize && [ANY, cols.strides.dst].contains(&PITCH));
        let pitch = if PITCH == ANY { cols.strides.dst } else { PITCH };
        cols.strides = Step { dst: pitch, src: LEN as isize };
        let eight = Unrolled::<8>::of(cols);
        // A word that its runs do not fill reaches into one more.
        let words = (cols.len - usize::from(!WORD.is_multiple_of(LEN))) / (WORD / LEN);
        for _ in 0..rows.len {
            // SAFETY: the dense row holds that many words, and the runs that are left follow them.
            unsafe {
                let at = Self::words::<4>(row, cols, &eight, words / 4);
                let at = Self::words::<1>(at, cols, &eight, words % 4);
                rolled(at, cols.take(cols.len - words * (WORD / LEN)), |at| memcpy(at, LEN));
            }
            rows.advance(&mut row, 1);
        }
    }
}

impl<const LEN: usize, const PITCH: isize> Expand<LEN, PITCH> {
    /// Moves the runs of `N` words, that many `times`, and returns the place after them.
    ///
    /// # Safety
    /// All those words lie inside the row along `cols`.
    #[inline(always)]
    unsafe fn words<const N: usize>(
        at: Pointers,
        cols: Axis,
        eight: &Unrolled<8>,
        times: usize,
    ) -> Pointers {
        let (runs, place) = (WORD / LEN, |at, run| match PITCH {
            ANY => eight.groups.after(at, run / 8).offset(eight.offsets[run % 8]),
            _ => cols.after(at, run),
        });
        let steps = cols.by(N * runs).take(times);
        // SAFETY: the caller's, and each store is a run of the row. No pointer is this small on a
        // target with vectors, so the integer loses no provenance.
        rolled(
            at,
            steps,
            #[inline(always)]
            |at| unsafe {
                let mut words = [0; N];
                for (number, word) in words.iter_mut().enumerate() {
                    *word = Register::load_word(cols.after(at, number * runs).src);
                }
                for (number, mut word) in words.into_iter().enumerate() {
                    for run in 0..runs {
                        let to = place(at, number * runs + run).dst;
                        to.copy_from_nonoverlapping(word.to_le_bytes().as_ptr(), LEN);
                        // Shifted where it is, the word takes no copy for each run. x86 can store its second byte as it is.
                        word >>= 8 * LEN;
                        word = if LEN == 1 && run % 2 == 0 { word } else { opaque_word(word) };
                    }
                }
            },
        );
        steps.after(at, times)
    }
}
