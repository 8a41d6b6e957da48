//! Transposes in registers, for planes whose destination is dense along the columns and whose
//! source is dense along the rows.

use core::marker::PhantomData;

use super::backend::Backend;
use super::moves::One;
use super::{Algorithm, At, Kernel, Moves, Plane, Step, rolled};
use crate::arch::{LANE, Vector};

/// Runs of `LEN` bytes, `SIDE` of which fill a lane.
pub(super) struct Transpose<V, const LEN: usize, const SIDE: usize>(PhantomData<V>);

impl<V: Vector + Backend, const LEN: usize, const SIDE: usize> Algorithm
    for Transpose<V, LEN, SIDE>
{
    #[inline(always)]
    unsafe fn run(_: &Kernel<'_>, mut at: At, &Plane { mut rows, cols }: &Plane) {
        const { assert!(LEN * SIDE == LANE) };
        if rows.src < 0 {
            rows.reverse(&mut at);
        }
        let width = SIDE * V::LANES;
        if rows.count < SIDE || cols.count < width {
            for row in 0..rows.count {
                // SAFETY: these are the leaves of a row of the plane.
                rolled(at.after(rows, row), cols, cols.count, |at| unsafe {
                    One::<LEN>::copy(at.dst, at.src, LEN)
                });
            }
            return;
        }
        // A band is as tall as a cache line of the source, so each line is fetched once. Tiles at
        // the far edges are pulled back to fit, and repeat some of their neighbours.
        let (band, last_row, last_col) = (4 * SIDE, rows.count - SIDE, cols.count - width);
        // A short first step in each direction brings the rest to the boundaries of lines.
        let first = width - at.dst.addr() % (V::LANES * LANE) / LEN;
        let mut height = if SIDE == 1 { band - at.src.addr() % (band * LEN) / LEN } else { band };
        let mut top = 0;
        while top < rows.count {
            let mut col = 0;
            while col < cols.count {
                let at = at.after(cols, col.min(last_col));
                if SIDE <= 2 && height == band && top + band <= rows.count {
                    // The whole band fits the registers, and then no load waits for a store.
                    let places = [0, 1, 2, 3].map(|tile| at.after(rows, top + tile * SIDE));
                    // SAFETY: the whole band lies inside the plane.
                    unsafe {
                        let tiles = [
                            Self::load(places[0], cols),
                            Self::load(places[1], cols),
                            Self::load(places[2], cols),
                            Self::load(places[3], cols),
                        ];
                        for tile in 0..4 {
                            Self::store(&tiles[tile], places[tile], rows);
                        }
                    }
                } else {
                    for row in (top..rows.count.min(top + height)).step_by(SIDE) {
                        let at = at.after(rows, row.min(last_row));
                        // SAFETY: the tile starts no later than `last_row` and `last_col`.
                        unsafe { Self::store(&Self::load(at, cols), at, rows) };
                    }
                }
                col += if col == 0 { first } else { width };
            }
            (top, height) = (top + height, band);
        }
    }
}

impl<V: Vector + Backend, const LEN: usize, const SIDE: usize> Transpose<V, LEN, SIDE> {
    /// Loads a tile, as a register for each row.
    ///
    /// # Safety
    /// `SIDE` rows and `SIDE` columns for each lane, from `at`, are leaves of the plane.
    #[inline(always)]
    unsafe fn load(at: At, cols: Step) -> [V; SIDE] {
        let apart = cols.src.wrapping_mul(SIDE as isize);
        // SAFETY: a lane loads `SIDE` rows of one column.
        unsafe {
            let mut lines = [V::load_lanes(at.src, apart); SIDE];
            for (col, line) in lines.iter_mut().enumerate().skip(1) {
                *line = V::load_lanes(at.after(cols, col).src, apart);
            }
            // Each perfect shuffle moves one bit of the row number into the column number.
            for _ in 0..SIDE.ilog2() {
                let before = lines;
                for pair in 0..SIDE / 2 {
                    (lines[2 * pair], lines[2 * pair + 1]) =
                        before[pair].zip::<LEN>(before[pair + SIDE / 2]);
                }
            }
            lines
        }
    }

    /// # Safety
    /// As for [`load`](Self::load).
    #[inline(always)]
    unsafe fn store(lines: &[V; SIDE], at: At, rows: Step) {
        for (row, line) in lines.iter().enumerate() {
            // SAFETY: a register is the columns of one row of the tile.
            unsafe { line.store(at.after(rows, row).dst) };
        }
    }
}
