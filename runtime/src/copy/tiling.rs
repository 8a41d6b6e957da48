//! The orders in which a kernel is taken over a plane, to suit the caches.

use super::choose::Job;
use super::kernel::Kernel;
use super::moves::STREAMED_RUN;
use super::plane::{Axis, Plane, Pointers};
use crate::arch::{CACHE_LINE, LANE, PARTS, SMALL_CODE};

pub(super) const PAGE: usize = 4096;
/// The bytes of a tile that can stay in the first-level cache beside their source.
const NEAR: usize = 16 << 10;

/// About how many bytes of one part are moved before the next.
const CHUNK: usize = 384;
/// The parts for a kernel that takes its rows side by side.
pub(super) const ABREAST: usize = 4;

/// How a plane is cut, into tiles of so many rows and columns.
#[derive(Clone, Copy)]
pub(super) enum Tiling {
    Whole,
    /// Row by row. The rows of a transpose share cache lines, and a tile uses each line up while
    /// it is cached.
    Tiled(usize, usize),
    /// The plane is cut into so many distant parts, and a tile has that many columns of a row of each.
    MultiStrided(usize, usize),
}

impl Tiling {
    #[inline(always)]
    pub(super) fn choose(job: Job, kernel: &Kernel<'_>, plane: &Plane) -> Self {
        let size = kernel.item_size();
        if SMALL_CODE || job.bytes <= NEAR / 8 {
            Self::Whole
        } else if plane.is_transposed() && size < 4 * CACHE_LINE {
            Self::for_transposes(plane.cols, size)
        } else if kernel.abreast {
            Self::MultiStrided(if job.multi_strides { ABREAST } else { 1 }, usize::MAX)
        } else if job.multi_strides && kernel.channels.strides.pitch() < CACHE_LINE {
            // Channels that lie apart are several places already.
            Self::for_memory(plane, size)
        } else {
            Self::Whole
        }
    }

    fn for_transposes(cols: Axis, size: usize) -> Self {
        let pitch = cols.strides.pitch();
        // Wide tiles let the hardware fetch ahead, but lines a multiple of a page apart share one
        // set of the cache, and half a page apart two, so that few of them can stay.
        let sets = (PAGE >> pitch.trailing_zeros().min(PAGE.ilog2())).min(PAGE / CACHE_LINE);
        let width = match pitch {
            ..=CACHE_LINE => NEAR / pitch,
            _ => (8 * sets).max(32).max(2 * CACHE_LINE / size),
        };
        if cols.len > 2 * width { Self::Tiled(8 * CACHE_LINE / size, width) } else { Self::Whole }
    }

    #[cold]
    fn for_memory(&Plane { rows, cols }: &Plane, size: usize) -> Self {
        // Kernels take items four at a time, and vectors take small ones by the dozen.
        let together = match size {
            CHUNK.. => 1,
            ..=LANE => 32,
            _ => 4,
        };
        let items = (CHUNK / size).max(1).next_multiple_of(together);
        // Short rows far apart give the hardware no stream to follow.
        let row = cols.strides.pitch().saturating_mul(cols.len);
        let is_followed = rows.len == 1 || row >= PAGE || rows.strides.pitch() <= row + CACHE_LINE;
        let is_long = cols.len * size >= CHUNK && rows.len * cols.len >= 16 * PARTS * items;
        let pays = is_followed && is_long && size < STREAMED_RUN;
        if pays { Self::MultiStrided(PARTS, items) } else { Self::Whole }
    }

    /// # Safety
    /// As for [`Kernel::run`].
    #[inline(always)]
    pub(super) unsafe fn run(self, kernel: &Kernel<'_>, at: Pointers, plane: &Plane) {
        // SAFETY: a tile has the strides of the plane, and is cut to lie inside it.
        let run = |at, tile: &Plane| unsafe { kernel.run(at, tile) };
        match self {
            Self::Whole => run(at, plane),
            Self::Tiled(height, width) => tiled(plane, at, (height, width), run),
            Self::MultiStrided(parts, width) => multi_strided(plane, at, (parts, width), run),
        }
    }
}

#[inline(never)]
fn tiled(plane: &Plane, mut at: Pointers, size: (usize, usize), visit: impl Fn(Pointers, &Plane)) {
    plane.rows.tiles(size.0, &mut at, |rows, at| {
        plane.cols.tiles(size.1, at, |cols, &mut at| visit(at, &Plane { cols, rows }));
    });
}

#[inline(never)]
fn multi_strided(
    &Plane { rows, cols }: &Plane,
    at: Pointers,
    (parts, width): (usize, usize),
    visit: impl Fn(Pointers, &Plane),
) {
    let across = |at: Pointers, Plane { cols, rows }| {
        // Reading a tile that has just been written would wait for every store before it, and so for memory.
        let (tiles, tile) = (cols.len / width, Plane { cols: cols.take(width), rows });
        (0..tiles).for_each(|number| visit(cols.after(at, number * width), &tile));
        if let rest @ 1.. = cols.len % width {
            visit(cols.after(at, cols.len - rest), &Plane { cols: cols.take(rest), rows });
        }
    };
    // Parts a power of two apart would fight over cache sets and memory banks.
    let share = |len: usize| (len - 1) / parts - (len / parts / 64).min(277);
    let shared = share(rows.len);
    for row in 0..shared {
        across(rows.after(at, row), Plane { cols, rows: rows.by(shared).take(parts) });
    }
    // Each row that is left is cut into parts, if it can be. At least one column is left over.
    let (each, done) = (share(cols.len), parts * share(cols.len));
    for row in (shared * parts..rows.len).map(|row| rows.after(at, row)) {
        if done > 0 {
            across(row, Plane { cols: cols.take(each), rows: cols.by(each).take(parts) });
        }
        across(
            cols.after(row, done),
            Plane { cols: cols.take(cols.len - done), rows: rows.take(1) },
        );
    }
}
