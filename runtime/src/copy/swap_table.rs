//! Runs the moves of a [`SwapTable`], each on several units while its offsets are at hand.

use core::ops::Range;

use super::choose::{Job, shuffles};
use super::kernel::Kernel;
use super::plane::{Axis, Direction, Plane, Pointers, Step, Unrolled, rolled};
use super::swap::swap;
use super::walk::ONCE;
use crate::describe::Run;
use crate::nest;
use crate::plan::{Leaf, Move, SwapTable};

/// So many packed bytes stay in the nearest cache, beside their data, until every move has had them.
const TILE: usize = 4096;

/// Moves the `units` of `table` with those numbers along `axes` from `base`, to or from `packed`.
///
/// # Safety
/// As for [`move_range`](super::move_range), for those units, and the CPU has vectors.
#[cfg_attr(all(target_arch = "x86_64", target_feature = "sse2"), target_feature(enable = "avx2"))]
pub(crate) unsafe fn swap_units(
    direction: Direction,
    (table, axes): (&SwapTable, &[nest::Axis<isize>]),
    base: *mut u8,
    mut units: Range<usize>,
    mut packed: *mut u8,
) {
    let row = axes.first().copied().unwrap_or(ONCE);
    let strides = Step::packing(direction, row.strides, table.size);
    while !units.is_empty() {
        let (mut offset, len) = (table.offset, units.len().min(row.len - units.start % row.len));
        nest::seek(axes, units.start, &mut offset, |_, _| {});
        let mut at = Pointers::packing(direction, base.wrapping_offset(offset), packed);
        let cols = Axis { len, strides };
        // SAFETY: this is one row of the caller's units, whose packed side is dense, and the tiles divide it.
        unsafe {
            if let Some(kernel) = shuffle(direction, table, cols) {
                kernel.run(at, &Plane::of(&[cols]));
            } else {
                let most = (TILE / table.size).next_multiple_of(4).max(1);
                cols.tiles(
                    most,
                    &mut at,
                    #[inline(always)]
                    |units, at| tile(direction, table, *at, units),
                );
            }
        }
        (units.start, packed) = (units.start + len, packed.wrapping_add(len * table.size));
    }
}

/// The shuffle that packs units along `cols`, if there is one. It reverses their bytes for nothing.
#[inline(always)]
fn shuffle(direction: Direction, table: &SwapTable, cols: Axis) -> Option<Kernel<'static>> {
    let bytes = table.bytes.as_ref().filter(|_| direction == Direction::Pack)?;
    let runs = bytes.iter().map(|&offset| Run { offset, len: 1 });
    let mut kernel = Kernel::new(Leaf::Run(table.size), direction);
    let job = Job::new(table.size, &[cols]).cached();
    shuffles(job, &mut kernel, &cols, |pattern, stride| pattern.fit(runs, stride)).then_some(kernel)
}

/// # Safety
/// As for [`swap_units`], for the `units` from `at`.
#[inline(always)]
unsafe fn tile(direction: Direction, table: &SwapTable, at: Pointers, units: Axis) {
    let four = Unrolled::<4>::of(units);
    for (width, table) in &table.moves {
        // SAFETY: the table cut each run and each move from whole scalars of this width, inside a unit.
        unsafe {
            for run in &table.long {
                let first = at.offset(Step::packing(direction, run.offset, run.start));
                rolled(first, units, |at| swap(at.dst, at.src, run.len, *width));
            }
            for batch in &table.batches {
                let moves = &table.moves[batch.moves.clone()];
                macro_rules! pick {
                    ($($width:literal: $($len:literal)*;)*) => {
                        match (width, batch.width) {
                            $($(($width, $len) => apply::<$len, $width>(direction, moves, at, &four),)*)*
                            _ => unreachable!("a move is whole scalars"),
                        }
                    };
                }
                pick!(1: 1 2 4 8 16 32; 2: 2 4 8 16 32; 4: 4 8 16 32; 8: 8 16 32; 16: 16 32;);
            }
        }
    }
}

/// Makes `moves` of `LEN` bytes in each of `units`, and reverses each `WIDTH` of those.
///
/// # Safety
/// As for [`tile`], whose table has these moves.
#[inline(always)]
unsafe fn apply<const LEN: usize, const WIDTH: usize>(
    direction: Direction,
    moves: &[Move],
    at: Pointers,
    units: &Unrolled<4>,
) {
    // SAFETY: the caller's, and the bytes of scalars are integers.
    let one = |at: Pointers| unsafe {
        let from = at.src.cast::<[u8; LEN]>().read();
        let mut to = from;
        (0..LEN).for_each(|byte| to[byte] = from[byte ^ (WIDTH - 1)]);
        at.dst.cast::<[u8; LEN]>().write(to);
    };
    let starts = moves
        .iter()
        .map(|it| at.offset(Step::packing(direction, it.data as isize, it.packed as usize)));
    if units.groups.len == 0 && units.rest.len == 1 {
        starts.for_each(one);
    } else {
        for start in starts {
            units.for_each(start, one);
        }
    }
}
