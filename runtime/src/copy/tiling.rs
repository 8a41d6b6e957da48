//! The orders in which a kernel is taken over a plane, to suit the caches.

use super::choose::Job;
use super::kernel::Kernel;
use super::moves::STREAMED_RUN;
use super::plane::{Axis, Plane, Pointers};
use crate::arch::{CACHE_LINE, LANE, SMALL_CODE};

const PAGE: usize = 4096;
/// The bytes of a tile that can stay in the first-level cache beside their source.
const NEAR: usize = 16 << 10;

/// One core reads memory faster at two distant places than at one.
const PARTS: usize = 2;
/// A kernel that takes its rows side by side keeps up with this many.
pub(super) const ABREAST: usize = 4;
/// About how many bytes of one part are moved before the next.
const CHUNK: usize = 512;

/// How a plane is cut, into tiles of so many rows and columns.
#[derive(Clone, Copy)]
pub(super) enum Tiling {
    Whole,
    /// Row by row. The rows of a transpose share cache lines, and a tile uses each line up while
    /// it is cached.
    Tiled(usize, usize),
    /// The tiles make [`PARTS`] parts, and one is taken from each in turn.
    MultiStrided(usize, usize),
    /// The same for a kernel that takes its rows side by side. It gets a row of each of that many parts.
    Abreast(usize),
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
            Self::Abreast(if job.multi_strides { ABREAST } else { 1 })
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
        let (height, width) = match cols.len / items {
            0 => (items / cols.len, cols.len),
            // Equal tiles, so that no row ends in a scrap.
            across => (1, cols.len.div_ceil(across).next_multiple_of(together)),
        };
        // Short rows far apart give the hardware no stream to follow.
        let row = cols.strides.pitch().saturating_mul(cols.len);
        let is_followed = rows.len == 1 || row >= PAGE || rows.strides.pitch() <= row + CACHE_LINE;
        // Narrow stores into gaps keep the core as busy as the memory.
        let waits = cols.strides.dst == size as isize || size >= 4;
        let is_long = rows.len * cols.len >= 16 * PARTS * items;
        let pays = is_followed && waits && is_long && size < STREAMED_RUN;
        if pays { Self::MultiStrided(height, width) } else { Self::Whole }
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
            Self::MultiStrided(height, width) => multi_strided(plane, at, (height, width), run),
            Self::Abreast(parts) => abreast(plane, at, parts, run),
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
    first: Pointers,
    (height, width): (usize, usize),
    visit: impl Fn(Pointers, &Plane),
) {
    let across = cols.len.div_ceil(width);
    // Parts a power of two apart would fight over cache sets and memory banks.
    let share = ((rows.len.div_ceil(height) * across).div_ceil(PARTS) + 4) | 1;
    let mut places: [_; PARTS] = core::array::from_fn(|part| {
        (part * share / across * height, part * share % across * width)
    });
    let whole =
        Plane { rows: rows.take(height.min(rows.len)), cols: cols.take(width.min(cols.len)) };
    for _ in 0..share {
        for (row, col) in places.iter_mut().filter(|(row, _)| *row < rows.len) {
            let at = cols.after(rows.after(first, *row), *col);
            // A tile is written out only at an edge. Reading one that has just been written
            // would wait for every store before it, and so for memory.
            if *row + height <= rows.len && *col + width <= cols.len {
                visit(at, &whole);
            } else {
                let rows = rows.take(height.min(rows.len - *row));
                visit(at, &Plane { rows, cols: cols.take(width.min(cols.len - *col)) });
            }
            (*row, *col) =
                if *col + width < cols.len { (*row, *col + width) } else { (*row + height, 0) };
        }
    }
}

#[inline(never)]
fn abreast(
    &Plane { rows, cols }: &Plane,
    at: Pointers,
    parts: usize,
    visit: impl Fn(Pointers, &Plane),
) {
    let (mut done, share) = (0, rows.len / parts);
    if share > 0 {
        // As above, an odd share is no power of two.
        let share = (share - 1) | 1;
        let distant = Plane { cols, rows: rows.by(share).take(parts) };
        (0..share).for_each(|row| visit(rows.after(at, row), &distant));
        done = share * parts;
    }
    // Each row that is left is cut into parts. Such a kernel is chosen only for long ones.
    let share = (cols.len - 1) / parts - (cols.len / 64).min(277);
    let cut = Plane { cols: cols.take(share), rows: cols.by(share).take(parts) };
    let rest = Plane { cols: cols.take(cols.len - parts * share), rows: rows.take(1) };
    for row in (done..rows.len).map(|row| rows.after(at, row)) {
        visit(row, &cut);
        visit(cut.rows.after(row, parts), &rest);
    }
}
