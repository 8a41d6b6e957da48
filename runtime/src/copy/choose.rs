//! Picks a kernel from the leaf and the strides.
//!
//! The kernel is filled in where it lies. Copying a struct that was just written a field at a time
//! stalls the core, and a few such copies cost more than a small pack.

use super::abreast::{self, Abreast};
use super::backend::{Backend, Portable};
use super::far::{self, FAR, LONG_RUN, Streamed, Stretches};
use super::moves::{Many, One, Two};
use super::spread::Spread;
use super::strided::{DST, Fields, NARROW, NEITHER, Narrow, SRC, Strided, Unrolled};
use super::tiles::{self, StreamedTiles, Tiles};
use super::transpose::Transpose;
use super::{Direction, Entry, Kernel, Plane, Step};
use crate::arch::{LANE, Vector};
use crate::describe::Run;
use crate::plan::Leaf;

/// Below this many leaves in all, no kernel repays the work of making its tables.
const FEW: usize = 48;

/// This many scattered leaves take more lines than the near caches have.
const MANY: usize = 1 << 15;

/// How the kernel will be used.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    /// To pack or unpack the whole plane.
    Whole,
    /// On parts of the plane, for a stream.
    Pieces,
    /// To copy between two arrays, which goes through no buffer.
    Copy,
}

/// What a kernel is wanted for. If the leaf is a run, both loops go up the destination.
pub(super) struct Job<'a> {
    pub(super) purpose: Purpose,
    pub(super) plane: &'a Plane,
    /// The number of leaves, counting the loops outside the plane.
    pub(super) leaves: usize,
}

impl Job<'_> {
    #[inline(always)]
    pub(super) fn is_far(&self, kernel: &Kernel<'_>) -> bool {
        self.leaves * kernel.len >= FAR && self.purpose != Purpose::Pieces
    }
}

impl Kernel<'_> {
    #[inline(always)]
    fn set(&mut self, name: &'static str, entry: Entry) {
        (self.name, self.entry, self.driver) = (name, entry, entry);
    }
}

/// Completes `kernel`, which is fresh from [`Kernel::new`] with any leaf but a run.
pub(super) fn for_lists<B: Backend>(job: &Job<'_>, kernel: &mut Kernel<'_>) {
    let pack = kernel.direction == Direction::Pack;
    let either = |packs, unpacks| if pack { packs } else { unpacks };
    let shuffles =
        |kernel: &mut Kernel<'_>| pack && job.leaves >= FEW && B::vector_kernel(job, kernel);
    let leaf = kernel.leaf;
    match leaf {
        Leaf::Record(_) if shuffles(kernel) => {}
        Leaf::Record(_) => {
            kernel.set(
                "fields",
                either(Portable::entry::<Fields<true>>(), Portable::entry::<Fields<false>>()),
            );
        }
        #[cfg(feature = "alloc")]
        Leaf::Table(table) => {
            use super::irregular::{Any, Batched, Listed};
            if B::STREAMS && job.is_far(kernel) && table.size / table.segments.len() >= LONG_RUN {
                let packs = B::entry::<Listed<Streamed<B>, true>>();
                return kernel.set(
                    "streamed run list",
                    either(packs, B::entry::<Listed<Streamed<B>, false>>()),
                );
            } else if table.batches.is_empty()
                || (job.is_far(kernel) && job.leaves > 1 && table.span.len() > far::TURN)
            {
                kernel.set(
                    "run list",
                    either(B::entry::<Listed<Any, true>>(), B::entry::<Listed<Any, false>>()),
                );
            } else if shuffles(kernel) {
            } else if let Some(entry) = super::few::entry(table) {
                kernel.set("few moves", entry);
            } else {
                let packs = B::entry::<Batched<true>>();
                kernel.set("move table", either(packs, B::entry::<Batched<false>>()));
            }
        }
        _ => unreachable!("runs have their own choice, and each part is walked on its own"),
    }
    if job.is_far(kernel) {
        in_stretches::<B>(job, kernel, pack);
    }
}

/// Completes `kernel`, which is fresh from [`Kernel::new`] with a run.
pub(super) fn for_runs<B: Backend>(job: &Job<'_>, kernel: &mut Kernel<'_>) {
    let (Plane { rows, cols }, far, len) = (job.plane, job.is_far(kernel), kernel.len);
    if B::STREAMS && len >= LONG_RUN && far {
        return kernel.set("streamed runs", B::entry::<Strided<Streamed<B>>>());
    }
    if len >= LONG_RUN && abreast::suits(cols, job.leaves * len) {
        return kernel.set("long runs abreast", B::entry::<Abreast>());
    }
    if job.leaves < FEW || len > LANE || !B::vector_kernel(job, kernel) {
        kernel.set(if len > 64 { "long runs" } else { "fixed-width moves" }, plain::<B>(job, len));
    }
    let dense_rows = cols.dst == len as isize;
    if job.plane.is_crossed()
        && len < tiles::LONG_RUN
        && cols.count > NARROW
        && !kernel.shuffles_rows()
    {
        let streams = B::STREAMS && dense_rows && far && job.purpose == Purpose::Whole;
        if streams && tiles::can_stream(job.plane, len) {
            (kernel.tile, kernel.driver) =
                (tiles::streamed_tile(len), B::entry::<StreamedTiles<B>>());
        } else if let Some(tile) = tiles::tile(cols, len) {
            (kernel.tile, kernel.driver) = (tile, Portable::entry::<Tiles>());
        }
    } else if far && (dense_rows || len >= 4) {
        // Narrower stores into gaps keep the core as busy as the memory, and gain little here.
        let dense = dense_rows && (rows.count == 1 || rows.dst == (cols.count * len) as isize);
        in_stretches::<B>(job, kernel, dense);
    }
}

/// The loop for runs of `len` bytes that needs no vectors.
#[inline(always)]
fn plain<B: Backend>(job: &Job<'_>, len: usize) -> Entry {
    #[inline(always)]
    fn unrolled<const LEN: usize>(job: &Job<'_>) -> Entry {
        let (Plane { rows, cols }, uncached) = (job.plane, LEN >= 8 && job.leaves >= MANY);
        if cols.count <= NARROW && rows.count > cols.count {
            Portable::entry::<Narrow<LEN>>()
        } else if cols.dst == LEN as isize {
            if uncached {
                Portable::entry::<Unrolled<LEN, 8, DST, true>>()
            } else {
                Portable::entry::<Unrolled<LEN, 8, DST, false>>()
            }
        } else if cols.src == LEN as isize {
            if uncached {
                Portable::entry::<Unrolled<LEN, 8, SRC, true>>()
            } else {
                Portable::entry::<Unrolled<LEN, 8, SRC, false>>()
            }
        } else {
            Portable::entry::<Unrolled<LEN, 4, NEITHER, false>>()
        }
    }
    // Moves of 16 bytes or fewer are the same in every back end.
    macro_rules! entry {
        ($($unrolled:literal)*; $($narrow:literal)*; $($wide:literal)*) => {
            match len {
                $($unrolled => unrolled::<$unrolled>(job),)*
                $($narrow => Portable::entry::<Strided<One<$narrow>>>(),)*
                $($wide => B::entry::<Strided<One<$wide>>>(),)*
                ..32 => Portable::entry::<Strided<Two<16>>>(),
                ..=64 => B::entry::<Strided<Two<32>>>(),
                _ => B::entry::<Strided<Many>>(),
            }
        };
    }
    entry!(1 2 4 8 12 16; 3 5 6 7 9 10 11 13 14 15 17 18 19 20 24 36 40 48; 32 64)
}

/// Hands a far plane to [`Stretches`]. `dense` says that the destination has no gaps.
#[cold]
fn in_stretches<B: Backend>(job: &Job<'_>, kernel: &mut Kernel<'_>, dense: bool) {
    if let Some(tile) = far::tile(job.plane, kernel) {
        kernel.tile = tile;
        kernel.driver = if B::STREAMS && dense && job.purpose == Purpose::Whole {
            B::entry::<Stretches<B, true>>()
        } else {
            Portable::entry::<Stretches<Portable, false>>()
        };
    }
}

/// Sets a kernel that needs vectors, and says whether one suits.
pub(super) fn vector_kernel<V: Vector + Backend>(job: &Job<'_>, kernel: &mut Kernel<'_>) -> bool {
    let (len, Plane { rows, cols }) = (kernel.len, job.plane);
    let Leaf::Run(_) = kernel.leaf else {
        let Some(segments) = kernel.leaf.segments().filter(|_| len <= LANE) else { return false };
        return shuffle::<V>(
            kernel,
            segments.iter().map(|run| Run { offset: run.offset, len: run.len }),
            cols,
        );
    };
    if cols.dst != len as isize {
        return cols.src == len as isize && cols.count >= 16 && spread::<V>(kernel);
    }
    let holds_a_tile = rows.count * len >= LANE && cols.count * len >= V::LANES * LANE;
    if rows.src.unsigned_abs() == len && holds_a_tile && transpose::<V>(kernel) {
        return true;
    }
    // A row that fits a lane becomes the item, and the rows are the loop.
    if cols.count * len <= LANE && rows.dst == (cols.count * len) as isize {
        let run = |col: usize| Run { offset: cols.src.wrapping_mul(col as isize), len };
        return shuffle::<V>(kernel, (0..cols.count).map(run), rows);
    }
    shuffle::<V>(kernel, core::iter::once(Run { offset: 0, len }), cols)
}

#[inline(always)]
fn shuffle<V: Vector + Backend>(
    kernel: &mut Kernel<'_>,
    item: impl Iterator<Item = Run> + Clone,
    step: &Step,
) -> bool {
    let entry = kernel.shuffle.fit::<V>(item, step);
    entry.map(|entry| kernel.set("shuffle", entry)).is_some()
}

fn spread<V: Vector + Backend>(kernel: &mut Kernel<'_>) -> bool {
    let entry = match kernel.len {
        1 => V::entry::<Spread<V, 1>>(),
        2 => V::entry::<Spread<V, 2>>(),
        3 => V::entry::<Spread<V, 3>>(),
        4 => V::entry::<Spread<V, 4>>(),
        _ => return false,
    };
    kernel.set("spread", entry);
    true
}

fn transpose<V: Vector + Backend>(kernel: &mut Kernel<'_>) -> bool {
    let entry = match kernel.len {
        1 => V::entry::<Transpose<V, 1, 16>>(),
        2 => V::entry::<Transpose<V, 2, 8>>(),
        4 => V::entry::<Transpose<V, 4, 4>>(),
        8 => V::entry::<Transpose<V, 8, 2>>(),
        16 => V::entry::<Transpose<V, 16, 1>>(),
        _ => return false,
    };
    kernel.set("transpose", entry);
    true
}
