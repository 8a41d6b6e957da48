//! Transposes in registers, for planes whose destination is dense along the columns and whose
//! source is dense along the rows.

use super::kernel::{Algorithm, Entry, Kernel, vectorised};
use super::moves::memcpy;
use super::plane::{Axis, Plane, Pointers};
use crate::arch::{LANE, Register, Vector};
use crate::nest::Strides;

/// The kernel for runs of `len` bytes, if there is one and the plane holds a tile.
#[inline(always)]
pub(super) fn entry(len: usize, cols: Axis, rows: Axis) -> Option<Entry> {
    match len {
        _ if rows.len * len < LANE || cols.len * len < Register::LANES * LANE => None,
        1 => Some(vectorised::<Transpose<1, 16>>),
        2 => Some(vectorised::<Transpose<2, 8>>),
        4 => Some(vectorised::<Transpose<4, 4>>),
        8 => Some(vectorised::<Transpose<8, 2>>),
        // Whole lanes need no shuffle, so plain moves are as fast until the plane crowds the cache.
        16 if rows.len.min(cols.len) >= 4 && rows.len * cols.len >= 512 => {
            Some(vectorised::<Transpose<16, 1>>)
        }
        _ => None,
    }
}

/// Runs of `LEN` bytes, `SIDE` of which fill a lane.
struct Transpose<const LEN: usize, const SIDE: usize>;

impl<const LEN: usize, const SIDE: usize> Algorithm for Transpose<LEN, SIDE> {
    #[inline(always)]
    unsafe fn run(_: &Kernel<'_>, mut at: Pointers, plane: &Plane) {
        const { assert!(LEN * SIDE == LANE) };
        let (Plane { mut rows, cols }, width) = (*plane, SIDE * Register::LANES);
        if rows.len < SIDE || cols.len < width {
            // SAFETY: these are the leaves of the plane.
            return plane.for_each(at, |at| unsafe { memcpy(at, LEN) });
        }
        if rows.strides.src < 0 {
            rows.reverse(&mut at);
        }
        debug_assert!(cols.strides.dst == LEN as isize && rows.strides.src == LEN as isize);
        // A band is as tall as a cache line of the source, so each line is fetched once. Tiles at
        // the far edges are pulled back to fit, and repeat some of their neighbours.
        let (band, last_row, last_col) = (4 * SIDE, rows.len - SIDE, cols.len - width);
        // A short first step in each direction brings the rest to the boundaries of lines.
        let first = width - at.dst.addr() % (width * LEN) / LEN;
        let mut height = if SIDE == 1 { band - at.src.addr() % (band * LEN) / LEN } else { band };
        let mut top = 0;
        while top < rows.len {
            let mut col = 0;
            while col < cols.len {
                let at = cols.after(at, col.min(last_col));
                // SAFETY: no tile starts after `last_row` or `last_col`.
                unsafe {
                    if SIDE <= 2 && height == band && top + band <= rows.len {
                        // The whole band fits the registers, and then no load waits for a store.
                        Self::tiles::<4>(rows.after(at, top), rows, cols);
                    } else {
                        for row in (top..rows.len.min(top + height)).step_by(SIDE) {
                            Self::tiles::<1>(rows.after(at, row.min(last_row)), rows, cols);
                        }
                    }
                }
                col += if col == 0 { first } else { width };
            }
            (top, height) = (top + height, band);
        }
    }
}

impl<const LEN: usize, const SIDE: usize> Transpose<LEN, SIDE> {
    /// Moves `N` tiles, one below the other.
    ///
    /// # Safety
    /// `N * SIDE` rows, and `SIDE` columns for each lane, from `at` are leaves of the plane.
    #[inline(always)]
    unsafe fn tiles<const N: usize>(at: Pointers, rows: Axis, cols: Axis) {
        let apart = cols.strides.src.times(SIDE as isize);
        // SAFETY: a lane loads `SIDE` rows of one column, and a register stores one row of a tile.
        unsafe {
            let mut tiles = [[Register::splat([0; LANE]); SIDE]; N];
            for (tile, lines) in tiles.iter_mut().enumerate() {
                for (col, line) in lines.iter_mut().enumerate() {
                    *line = Register::load_lanes(cols.after(at.skip(tile * LANE), col).src, apart);
                }
                // Each perfect shuffle moves one bit of the row number into the column number.
                for _ in 0..SIDE.ilog2() {
                    let before = *lines;
                    for pair in 0..SIDE / 2 {
                        (lines[2 * pair], lines[2 * pair + 1]) =
                            before[pair].zip::<LEN>(before[pair + SIDE / 2]);
                    }
                }
            }
            for (row, line) in tiles.as_flattened().iter().enumerate() {
                line.store(rows.after(at, row).dst);
            }
        }
    }
}
