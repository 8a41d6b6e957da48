//! Loops for a table of two to five short moves, as most structs come to.
//!
//! Stores to one line go faster in a row than apart, so these finish each leaf before the next, as
//! a struct's own code would. That needs the widths at compile time, so there is a loop for each
//! way to have a few moves of each.

use super::backend::{Backend, Portable};
use super::irregular::table;
use super::moves::One;
use super::{Algorithm, At, Entry, Kernel, Moves, Plane, rolled};
use crate::plan::Table;

const MOST: usize = 5;

/// The loop for `table`, if there is one.
pub(super) fn entry(table: &Table) -> Option<Entry> {
    let mut counts = [0; 6];
    for batch in table.batches.iter().filter(|_| table.moves.len() <= MOST) {
        counts[batch.width.ilog2() as usize] += batch.moves.len();
    }
    /// Turns each count into a constant in turn, from the values that are listed for it.
    macro_rules! pick {
        ($($known:literal)*;) => {
            if const { matches!(0 $(+ $known)*, 2..=MOST) } { Some(Portable::entry::<Few<$($known),*>>()) } else { None }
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
struct Few<const N1: usize, const N2: usize, const N4: usize, const N8: usize, const N16: usize>;

impl<const N1: usize, const N2: usize, const N4: usize, const N8: usize, const N16: usize> Algorithm
    for Few<N1, N2, N4, N8, N16>
{
    #[inline(always)]
    unsafe fn run(kernel: &Kernel<'_>, at: At, plane: &Plane) {
        let offsets = offsets(kernel);
        let copy = |at: At| {
            let mut places = offsets.iter().map(|&(dst, src)| at.offset(dst, src));
            // SAFETY: `entry` counted the moves of each width, which `Table::new` cut from inside
            // the runs, and `at` is a leaf of the plane.
            unsafe {
                moves::<N1, 1>(&mut places);
                moves::<N2, 2>(&mut places);
                moves::<N4, 4>(&mut places);
                moves::<N8, 8>(&mut places);
                moves::<N16, 16>(&mut places);
            }
        };
        rolled(
            at,
            plane.rows,
            plane.rows.count,
            #[inline(always)]
            |row| rolled(row, plane.cols, plane.cols.count, copy),
        );
    }
}

/// The destination's and the source's offset for each move.
#[inline(never)]
fn offsets(kernel: &Kernel<'_>) -> [(isize, isize); MOST] {
    let mut offsets = [(0, 0); MOST];
    for (offset, each) in offsets.iter_mut().zip(&table(kernel).moves) {
        *offset = kernel.direction.order(each.data as isize, each.packed as isize);
    }
    offsets
}

/// # Safety
/// The next `COUNT` places are moves of `WIDTH` bytes that may be made.
#[inline(always)]
unsafe fn moves<const COUNT: usize, const WIDTH: usize>(places: &mut impl Iterator<Item = At>) {
    for _ in 0..COUNT {
        if let Some(at) = places.next() {
            // SAFETY: the caller's.
            unsafe { One::<WIDTH>::copy(at.dst, at.src, WIDTH) };
        }
    }
}
