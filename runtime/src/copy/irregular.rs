//! Loops over a table of irregular runs.

use core::marker::PhantomData;

use super::moves::One;
use super::{Algorithm, At, Kernel, Moves, Plane, Turns, move_bytes};
use crate::plan::{Leaf, Move, Table};

/// Runs of any length.
pub(super) struct Any;

impl Moves for Any {
    #[inline(always)]
    unsafe fn copy(dst: *mut u8, src: *const u8, len: usize) {
        // SAFETY: the caller's.
        unsafe { move_bytes(dst, src, len) }
    }
}

pub(super) fn table<'a>(kernel: &Kernel<'a>) -> &'a Table {
    let Leaf::Table(table) = kernel.leaf else { unreachable!("chosen for tables") };
    table
}

#[inline(always)]
fn place<const PACK: bool>(at: At, data: isize, packed: usize) -> At {
    if PACK { at.offset(packed as isize, data) } else { at.offset(data, packed as isize) }
}

/// `for leaf { for run { copy the run } }`, for runs long enough to hide the test of their length.
pub(super) struct Listed<M, const PACK: bool>(PhantomData<M>);

impl<M: Moves, const PACK: bool> Algorithm for Listed<M, PACK> {
    #[inline(always)]
    unsafe fn run(kernel: &Kernel<'_>, at: At, &Plane { rows, cols }: &Plane) {
        let segments = &table(kernel).segments[..];
        for row in 0..rows.count {
            for col in 0..cols.count {
                let leaf = at.after(rows, row).after(cols, col);
                for run in segments {
                    let at = place::<PACK>(leaf, run.offset, run.start);
                    // SAFETY: this is a run of a leaf of the plane.
                    unsafe { M::copy(at.dst, at.src, run.len) };
                }
            }
        }
        M::finish();
    }
}

/// Runs the table's fixed-width moves, each on several leaves while its offsets are at hand.
pub(super) struct Batched<const PACK: bool>;

impl<const PACK: bool> Algorithm for Batched<PACK> {
    #[inline(always)]
    unsafe fn run(kernel: &Kernel<'_>, at: At, &Plane { rows, cols }: &Plane) {
        let table = table(kernel);
        let (four, one) = (Turns::<4>::of(cols), Turns::<1>::of(cols));
        // Enough leaves to hide the cost of each batch, and few enough to stay in the cache.
        let most = (1024 / 4 / table.size).clamp(1, 8);
        for row in 0..rows.count {
            let (mut at, mut left) = (at.after(rows, row), cols.count);
            while left >= 4 {
                let times = most.min(left / 4);
                // SAFETY: the row has this many leaves left.
                unsafe {
                    // With a constant 1 the innermost loop is gone.
                    if times == 1 {
                        leaves::<PACK, 4>(table, at, &four, 1)
                    } else {
                        leaves::<PACK, 4>(table, at, &four, times)
                    }
                }
                (at, left) = (at.after(cols, 4 * times), left - 4 * times);
            }
            for col in 0..left {
                // SAFETY: this is one of the last leaves of the row.
                unsafe { leaves::<PACK, 1>(table, at.after(cols, col), &one, 1) };
            }
        }
    }
}

/// # Safety
/// `times` lots of `turns` from `at` are leaves that may be moved, and `times` is not 0.
#[inline(always)]
unsafe fn leaves<const PACK: bool, const N: usize>(
    table: &Table,
    at: At,
    turns: &Turns<N>,
    times: usize,
) {
    for batch in &table.batches {
        let moves = &table.moves[batch.moves.clone()];
        // SAFETY: `Table::new` cut each move of this width from inside one run.
        unsafe {
            match batch.width {
                1 => apply::<PACK, N, 1>(moves, at, turns, times),
                2 => apply::<PACK, N, 2>(moves, at, turns, times),
                4 => apply::<PACK, N, 4>(moves, at, turns, times),
                8 => apply::<PACK, N, 8>(moves, at, turns, times),
                16 => apply::<PACK, N, 16>(moves, at, turns, times),
                _ => apply::<PACK, N, 32>(moves, at, turns, times),
            }
        }
    }
}

/// # Safety
/// As for [`leaves`], and `WIDTH` bytes at each move lie inside a run.
#[inline(always)]
unsafe fn apply<const PACK: bool, const N: usize, const WIDTH: usize>(
    moves: &[Move],
    at: At,
    turns: &Turns<N>,
    times: usize,
) {
    for each in moves {
        let (mut at, mut left) =
            (place::<PACK>(at, each.data as isize, each.packed as usize), times);
        loop {
            // SAFETY: the caller's.
            at = turns.each(at, |at| unsafe { One::<WIDTH>::copy(at.dst, at.src, WIDTH) });
            left -= 1;
            if left == 0 {
                break;
            }
        }
    }
}
