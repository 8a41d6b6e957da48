//! Drives a kernel over more data than the caches hold.
//!
//! One core reads memory fastest along a few distant paths at once, so the plane is cut into
//! small tiles and several stretches of them take turns. A dense destination is also written with
//! streaming stores, which saves reading it first. Those need whole cache lines, so each stretch
//! collects its bytes in a short buffer, and any kernel can be used unchanged.

use core::marker::PhantomData;
use core::mem::MaybeUninit;

use super::backend::Backend;
use super::{Algorithm, At, Kernel, Moves, Plane, move_bytes};
use crate::arch::LANE;
use crate::arch::{CACHE_LINE, prefetch};

/// From this many bytes on, the destination will have left the cache before it is read.
pub(super) const FAR: usize = 12 << 20;
/// From this length on, a run is streamed straight to its place.
pub(super) const LONG_RUN: usize = 1024;

pub(super) const STRETCHES: usize = 3;

/// About how many bytes a stretch moves in its turn, and the most that it may.
pub(super) const TURN: usize = 512;
const MOST: usize = 4096;

/// The tile for a turn: whole rows, or part of one. `None` if stretches would not help.
pub(super) fn tile(&Plane { rows, cols }: &Plane, kernel: &Kernel<'_>) -> Option<(usize, usize)> {
    let len = kernel.len;
    // Kernels take leaves four at a time, and vectors take small ones by the dozen.
    let (each, together) = match kernel.shuffles_rows() {
        true => (cols.count * len, 16 * cols.count),
        false => (
            len,
            if len <= LANE {
                16
            } else if len < TURN {
                4
            } else {
                1
            },
        ),
    };
    let leaves = ((TURN / each).max(1) * (each / len)).next_multiple_of(together);
    let tile = if cols.count <= leaves {
        ((leaves / cols.count).min(rows.count), cols.count)
    } else {
        // Equal parts, so that no row ends in a scrap.
        (1, cols.count.div_ceil(cols.count / leaves).next_multiple_of(together).min(cols.count))
    };
    let many = rows.count * cols.count >= 16 * STRETCHES * leaves;
    // Short rows far apart give the hardware no path to follow.
    let [along, across] =
        [cols, rows].map(|step| step.dst.unsigned_abs().max(step.src.unsigned_abs()));
    let row = along.saturating_mul(cols.count);
    let paths = rows.count == 1 || row >= MOST || across <= row + CACHE_LINE;
    (many && paths && tile.0 * tile.1 * len <= MOST).then_some(tile)
}

/// Runs of any length, whose whole lines go past the cache.
pub(super) struct Streamed<B>(PhantomData<B>);

impl<B: Backend> Moves for Streamed<B> {
    #[inline(always)]
    unsafe fn copy(dst: *mut u8, src: *const u8, len: usize) {
        let head = (dst.addr().wrapping_neg() % CACHE_LINE).min(len);
        let tail = len - (len - head) % CACHE_LINE;
        // SAFETY: the head, the whole lines and the tail divide the caller's run.
        unsafe {
            // The ends are stored last, so that no streamed line waits for theirs to be read.
            prefetch(dst);
            prefetch(dst.wrapping_add(len).wrapping_sub(1));
            for done in (head..tail).step_by(CACHE_LINE) {
                B::stream_line(dst.add(done), src.add(done));
            }
            move_bytes(dst, src, head);
            move_bytes(dst.add(tail), src.add(tail), len - tail);
        }
    }

    #[inline(always)]
    fn finish() {
        B::fence();
    }
}

/// The destination's bytes from the start of one of its cache lines on, on their way there.
#[repr(C, align(64))]
struct Lines {
    bytes: [MaybeUninit<u8>; MOST + 2 * CACHE_LINE],
    /// Where `bytes[0]` belongs.
    dst: *mut u8,
    /// The bytes collected. Those before `start` belong to someone else.
    start: usize,
    end: usize,
}

impl Lines {
    /// Sends the whole lines, and keeps the rest.
    ///
    /// # Safety
    /// `start..end` from `dst` is writable.
    #[inline(always)]
    unsafe fn send<B: Backend>(&mut self) {
        let (bytes, whole) =
            (self.bytes.as_mut_ptr().cast::<u8>(), self.end / CACHE_LINE * CACHE_LINE);
        if whole == 0 {
            return;
        }
        // SAFETY: the caller's, and `end` is at most a line past `MOST`.
        unsafe {
            let first = self.start.next_multiple_of(CACHE_LINE);
            if self.start != first {
                move_bytes(
                    self.dst.wrapping_add(self.start),
                    bytes.add(self.start),
                    first - self.start,
                );
            }
            for done in (first..whole).step_by(CACHE_LINE) {
                B::stream_line(self.dst.wrapping_add(done), bytes.add(done));
            }
            bytes.copy_from_nonoverlapping(bytes.add(whole), CACHE_LINE);
        }
        (self.dst, self.start, self.end) = (self.dst.wrapping_add(whole), 0, self.end - whole);
    }
}

/// Runs `kernel.entry` on each of `kernel.tile`. With `STREAM`, the tiles in order are the
/// destination's bytes in order.
pub(super) struct Stretches<B, const STREAM: bool>(PhantomData<B>);

impl<B: Backend, const STREAM: bool> Algorithm for Stretches<B, STREAM> {
    #[inline(always)]
    unsafe fn run(kernel: &Kernel<'_>, at: At, plane: &Plane) {
        let (Plane { rows, cols }, (height, width)) = (*plane, kernel.tile);
        let across = cols.count.div_ceil(width);
        let tiles = rows.count.div_ceil(height) * across;
        // Stretches a power of two apart would fight over cache sets and memory banks.
        let share = (tiles.div_ceil(STRETCHES) + 4) | 1;
        let mut lines = [const { MaybeUninit::<Lines>::uninit() }; STRETCHES];
        let mut places = [(0, 0); STRETCHES];
        for (stretch, (row, col)) in places.iter_mut().enumerate() {
            (*row, *col) = (stretch * share / across * height, stretch * share % across * width);
        }
        let mut lines = core::array::from_fn::<_, STRETCHES, _>({
            let mut free = lines.iter_mut().zip(places);
            move |_| {
                let (lines, (row, col)) = free.next().expect("one for each stretch");
                let dst = at.after(rows, row).after(cols, col).dst;
                let start = dst.addr() % CACHE_LINE;
                let bytes = [MaybeUninit::uninit(); MOST + 2 * CACHE_LINE];
                lines.write(Lines { bytes, dst: dst.wrapping_sub(start), start, end: start })
            }
        });
        let whole = plane.tile(0, 0, kernel.tile);
        for _ in 0..share {
            for ((row, col), lines) in places.iter_mut().zip(&mut lines) {
                if *row >= rows.count {
                    break;
                }
                // A tile is written out only at an edge. Reading one that has just been written
                // would wait for every store before it, and so for memory.
                let edge;
                let tile = if *row + height <= rows.count && *col + width <= cols.count {
                    &whole
                } else {
                    edge = plane.tile(*row, *col, kernel.tile);
                    &edge
                };
                let mut at = at.after(rows, *row).after(cols, *col);
                // SAFETY: the stretches divide the tiles, which lie inside the caller's plane. With
                // `STREAM` a tile is dense, and no larger than the room that `send` has just left.
                unsafe {
                    if STREAM {
                        // Sending a turn late gives the loads behind those bytes time to arrive.
                        lines.send::<B>();
                        at.dst = lines.bytes.as_mut_ptr().add(lines.end).cast();
                        lines.end += tile.rows.count * tile.cols.count * kernel.len;
                    }
                    (kernel.entry)(kernel, at, tile);
                }
                *col += width;
                if *col >= cols.count {
                    (*row, *col) = (*row + height, 0);
                }
            }
        }
        if STREAM {
            for lines in lines {
                // SAFETY: these are the last bytes of the stretch's tiles.
                unsafe {
                    lines.send::<B>();
                    let rest = lines.bytes.as_ptr().add(lines.start).cast();
                    core::ptr::copy_nonoverlapping(
                        rest,
                        lines.dst.wrapping_add(lines.start),
                        lines.end - lines.start,
                    );
                }
            }
            B::fence();
        }
    }
}
