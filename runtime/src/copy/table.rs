//! Loops over a table of irregular runs.

use core::marker::PhantomData;

use super::kernel::{Algorithm, Kernel};
use super::moves::{Any, Long, Moves, memcpy};
use super::plane::{Axis, Direction, Plane, Pointers, Step, Unrolled, rolled};
use crate::plan::{Leaf, Move, MoveTable, Table};

pub(super) fn table<'a>(kernel: &Kernel<'a>) -> &'a Table {
    let Leaf::Table(table) = kernel.leaf else { unreachable!("chosen for tables") };
    table
}

#[inline(always)]
fn step<const PACK: bool>(data: isize, packed: usize) -> Step {
    Step::packing(if PACK { Direction::Pack } else { Direction::Unpack }, data, packed)
}

/// `for leaf { for run { copy the run } }`, for runs long enough to hide the test of their length.
pub(super) struct Listed<M, const PACK: bool>(PhantomData<M>);

impl<M: Moves, const PACK: bool> Algorithm for Listed<M, PACK> {
    #[inline(always)]
    unsafe fn run(kernel: &Kernel<'_>, at: Pointers, plane: &Plane) {
        let segments = &table(kernel).segments[..];
        plane.for_each(
            at,
            #[inline(always)]
            |leaf| {
                for run in segments {
                    // SAFETY: this is a run of a leaf of the plane, and `M` takes any length.
                    unsafe { M::copy(leaf.offset(step::<PACK>(run.offset, run.start)), run.len) };
                }
            },
        );
    }
}

/// Runs the table's fixed-width moves, each on several leaves while its offsets are at hand.
pub(super) struct Batched<const PACK: bool>;

impl<const PACK: bool> Algorithm for Batched<PACK> {
    #[inline(always)]
    unsafe fn run(kernel: &Kernel<'_>, mut row: Pointers, plane: &Plane) {
        let Plane { rows, cols } = *plane;
        let Some(table) = table(kernel).moves(rows.len * cols.len) else {
            // SAFETY: the contract is the same.
            return unsafe { Listed::<Any, PACK>::run(kernel, row, plane) };
        };
        let four = Unrolled::<4>::of(cols);
        // Enough leaves to hide the cost of each batch, and few enough to stay in the cache.
        let most = (1024 / 4 / kernel.len).clamp(1, 8);
        for _ in 0..rows.len {
            // SAFETY: the groups of four and the rest are the leaves of a row.
            unsafe {
                four.groups.tiles(
                    most,
                    &mut row,
                    #[inline(always)]
                    |groups, &mut at| match groups.len {
                        // With a constant 1 the innermost loop is gone.
                        1 => Self::leaves(table, at, groups.take(1), &four),
                        _ => Self::leaves(table, at, groups, &four),
                    },
                );
                rolled(
                    four.groups.after(row, four.groups.len),
                    four.rest,
                    #[inline(always)]
                    |at| Self::leaves(table, at, cols.take(1), &Unrolled::<1>::of(cols)),
                );
            }
            rows.advance(&mut row, 1);
        }
    }
}

impl<const PACK: bool> Batched<PACK> {
    /// # Safety
    /// Each step of `groups` from `at` starts a group of `unrolled`, whose leaves may be moved.
    #[inline(always)]
    unsafe fn leaves<const N: usize>(
        table: &MoveTable,
        at: Pointers,
        groups: Axis,
        unrolled: &Unrolled<N>,
    ) {
        for run in &table.long {
            let at = at.offset(step::<PACK>(run.offset, run.start));
            rolled(
                at,
                groups,
                #[inline(always)]
                |at| {
                    // SAFETY: this is a run of a leaf, and `MoveTable::of` found it long.
                    unrolled.group(
                        at,
                        #[inline(always)]
                        |at| unsafe { Long::copy(at, run.len) },
                    );
                },
            );
        }
        for batch in &table.batches {
            macro_rules! apply {
                ($width:literal) => {
                    for &Move { data, packed } in &table.moves[batch.moves.clone()] {
                        let at = at.offset(step::<PACK>(data as isize, packed as usize));
                        // SAFETY: `MoveTable::of` cut each move of this width from inside one run.
                        let group = |at| unrolled.group(at, |at| unsafe { memcpy(at, $width) });
                        group(at);
                        rolled(groups.after(at, 1), groups.take(groups.len - 1), group);
                    }
                };
            }
            match batch.width {
                1 => apply!(1),
                2 => apply!(2),
                4 => apply!(4),
                8 => apply!(8),
                16 => apply!(16),
                _ => apply!(32),
            }
        }
    }
}
