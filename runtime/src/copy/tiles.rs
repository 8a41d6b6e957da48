//! Drives a kernel over a plane whose rows share cache lines, a tile at a time, so that each line
//! is used up while it is cached.

use core::marker::PhantomData;
use core::mem::MaybeUninit;

use super::backend::Backend;
use super::far::Streamed;
use super::{Algorithm, At, Kernel, Moves, Plane, Step};
use crate::arch::{CACHE_LINE, prefetch};

/// The bytes of a tile that can stay in the first-level cache beside their source.
const ROOM: usize = 16384;
const PAGE: usize = 4096;

/// Runs this long use up their own lines.
pub(super) const LONG_RUN: usize = 4 * CACHE_LINE;

/// The rows and columns of a tile for runs of `len` bytes, unless whole rows will do.
#[inline(always)]
pub(super) fn tile(cols: &Step, len: usize) -> Option<(usize, usize)> {
    let pitch = cols.src.unsigned_abs().max(cols.dst.unsigned_abs());
    // Wide tiles let the hardware fetch ahead, but lines a multiple of a page apart share one set
    // of the cache, and half a page apart two, so that few of them can stay.
    let sets = (PAGE >> pitch.trailing_zeros().min(PAGE.ilog2())).min(PAGE / CACHE_LINE);
    let width = if pitch <= CACHE_LINE {
        ROOM / pitch
    } else {
        (8 * sets).max(32).max(2 * CACHE_LINE / len)
    };
    (cols.count > 2 * width).then_some((8 * CACHE_LINE / len, width))
}

/// Runs `kernel.entry` on each of `kernel.tile`.
pub(super) struct Tiles;

impl Algorithm for Tiles {
    #[inline(always)]
    unsafe fn run(kernel: &Kernel<'_>, at: At, plane: &Plane) {
        for row in (0..plane.rows.count).step_by(kernel.tile.0) {
            for col in (0..plane.cols.count).step_by(kernel.tile.1) {
                let at = at.after(plane.rows, row).after(plane.cols, col);
                // SAFETY: a tile is cut to lie inside the caller's plane.
                unsafe { (kernel.entry)(kernel, at, &plane.tile(row, col, kernel.tile)) };
            }
        }
    }
}

/// Whether [`StreamedTiles`] would write whole lines, and enough of them at a time.
pub(super) fn can_stream(Plane { rows, cols }: &Plane, len: usize) -> bool {
    let aligned_alike = rows.dst.unsigned_abs().is_multiple_of(CACHE_LINE);
    aligned_alike && cols.count.min(rows.count) * len >= LONG_RUN && len.is_power_of_two()
}

/// The largest square, of a power of two, that [`StreamedTiles`] has room for.
pub(super) fn streamed_tile(len: usize) -> (usize, usize) {
    let side = 1 << (ROOM / len).isqrt().ilog2();
    (side, side)
}

/// The same for a far destination that is dense along its rows: each tile is built in the cache,
/// and then streamed out row by row.
pub(super) struct StreamedTiles<B>(PhantomData<B>);

impl<B: Backend> Algorithm for StreamedTiles<B> {
    #[inline(always)]
    unsafe fn run(kernel: &Kernel<'_>, at: At, plane: &Plane) {
        #[repr(align(64))]
        struct Room([MaybeUninit<u8>; ROOM]);
        let mut room = Room([MaybeUninit::uninit(); ROOM]);
        let (room, (height, width)) = (room.0.as_mut_ptr().cast::<u8>(), kernel.tile);
        // A narrow first tile puts the others on line boundaries, if the rows are aligned alike.
        let first = at.dst.addr().wrapping_neg() % CACHE_LINE / kernel.len;
        for row in (0..plane.rows.count).step_by(height) {
            let mut col = 0;
            while col < plane.cols.count {
                let most = if col == 0 && first > 0 { first.min(width) } else { width };
                let (at, mut tile) = (
                    at.after(plane.rows, row).after(plane.cols, col),
                    plane.tile(row, col, (height, most)),
                );
                let bytes = tile.cols.count * kernel.len;
                tile.rows.dst = bytes as isize;
                // SAFETY: the tile lies inside the caller's plane, `streamed_tile` found room for it,
                // and each of its rows is dense in the destination.
                unsafe {
                    (kernel.entry)(kernel, At { dst: room, ..at }, &tile);
                    for row in 0..tile.rows.count {
                        // Meanwhile the next tile's source is on its way.
                        for col in (row..width).step_by(tile.rows.count) {
                            let next = at.after(plane.cols, tile.cols.count + col);
                            let low = next
                                .after(plane.rows, if plane.rows.src < 0 { height - 1 } else { 0 })
                                .src;
                            (0..=height * kernel.len)
                                .step_by(CACHE_LINE)
                                .for_each(|skip| prefetch(low.wrapping_add(skip)));
                        }
                        Streamed::<B>::copy(
                            at.after(plane.rows, row).dst,
                            room.add(row * bytes),
                            bytes,
                        );
                    }
                }
                col += tile.cols.count;
            }
        }
        B::fence();
    }
}
