//! Loops for a table of two to five short moves, as most structs come to.
//!
//! Stores to one line go faster in a row than apart, so these finish each leaf before the next, as
//! a struct's own code would. That needs the widths at compile time, so there is a loop for each
//! way to have a few moves of each.

use super::kernel::{Algorithm, Entry, Kernel};
use super::moves::memcpy;
use super::plane::{Plane, Pointers, Step};
use super::table::table;
use crate::plan::{Move, MoveTable, Table};

const MOST: usize = 5;

/// The moves of `table`, which has short runs, if they are few and cover it.
fn few_moves(table: &Table) -> Option<&MoveTable> {
    let cut = (table.segments.len() <= MOST).then(|| table.moves(1))??;
    (cut.moves.len() <= MOST && cut.long.is_empty()).then_some(cut)
}

fn moves<'a>(kernel: &Kernel<'a>) -> &'a [Move] {
    &few_moves(table(kernel)).expect("chosen for few moves").moves
}

/// The loop for `table`, if there is one.
pub(super) fn entry(table: &Table) -> Option<Entry> {
    let mut counts = [0; 6];
    for batch in &few_moves(table)?.batches {
        counts[batch.width.ilog2() as usize] += batch.moves.len();
    }
    /// Turns each count into a constant in turn, from the values that are listed for it.
    macro_rules! pick {
        ($($known:literal)*;) => {
            if const { matches!(0 $(+ $known)*, 2..=MOST) } { Some(Short::<$($known),*>::run as Entry) } else { None }
        };
        ($($known:literal)*; $index:literal: [$($count:literal)*] $($rest:tt)*) => {
            pick!(@each [$($known)*] $index [$($rest)*] $($count)*)
        };
        (@each $known:tt $index:literal $rest:tt $($count:literal)*) => {
            match counts[$index] {
                $($count => pick!(@with $known $count $rest),)*
                _ => None,
            }
        };
        (@with [$($known:literal)*] $count:literal [$($rest:tt)*]) => { pick!($($known)* $count; $($rest)*) };
    }
    pick!(; 0: [0 1 2] 1: [0 1] 2: [0 1 2] 3: [0 1 2] 4: [0 1 2]).filter(|_| counts[5] == 0)
}

/// Has this many moves of 1, 2, 4, 8 and 16 bytes, which is the order of the table's.
struct Short<const N1: usize, const N2: usize, const N4: usize, const N8: usize, const N16: usize>;

impl<const N1: usize, const N2: usize, const N4: usize, const N8: usize, const N16: usize> Algorithm
    for Short<N1, N2, N4, N8, N16>
{
    #[inline(always)]
    unsafe fn run(kernel: &Kernel<'_>, at: Pointers, plane: &Plane) {
        debug_assert_eq!(moves(kernel).len(), N1 + N2 + N4 + N8 + N16);
        let (offsets, widths) = (offsets(kernel), const { widths([N1, N2, N4, N8, N16]) });
        plane.for_each(
            at,
            #[inline(always)]
            |leaf| {
                for index in 0..MOST {
                    // SAFETY: `entry` counted the moves of each width, which `MoveTable::of` cut from
                    // inside the runs.
                    unsafe { memcpy(leaf.offset(offsets[index]), widths[index]) };
                }
            },
        );
    }
}

/// The offsets of each move, and 0 past the last.
#[inline(never)]
fn offsets(kernel: &Kernel<'_>) -> [Step; MOST] {
    let mut offsets = [Step::both(0); MOST];
    for (offset, each) in offsets.iter_mut().zip(moves(kernel)) {
        *offset = Step::packing(kernel.direction, each.data as isize, each.packed as usize);
    }
    offsets
}

/// The width of each move, and 0 past the last, given how many there are of each power of two.
const fn widths(mut counts: [usize; 5]) -> [usize; MOST] {
    let (mut widths, mut index, mut class) = ([0; MOST], 0, 0);
    while index < MOST && class < counts.len() {
        if counts[class] == 0 {
            class += 1;
        } else {
            counts[class] -= 1;
            (widths[index], index) = (1 << class, index + 1);
        }
    }
    widths
}
