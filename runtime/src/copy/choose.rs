//! Picks a kernel from the leaf and the strides.

use super::kernel::{Algorithm, Entry, Kernel, vectorised};
use super::moves::{Any, Ends, Long, STREAMED_RUN, Streamed};
use super::pattern::{LOADS, Pattern};
use super::plane::{Axis, Direction, Plane, axis, densest_in_source};
use super::strided::{Fields, Jammed, NARROW, Narrow, Strided};
use super::{expand, interleave, shuffle, transpose, widened};
use crate::arch::{self, CACHE_LINE, Isa, LANE, Register, SMALL_CODE, Vector};
use crate::describe::Run;
use crate::plan::Leaf;

/// Below this many leaves in all, no vector kernel repays its start, or a shuffle its tables.
const LEAST_VECTORED: usize = 48;
const LEAST_SHUFFLED: usize = 200;
/// This many scattered runs take more lines than the near caches have.
const UNCACHED: usize = 1 << 15;
/// The least that those caches hold.
const FIRST_LEVEL: usize = 32 << 10;
const SECOND_LEVEL: usize = 256 << 10;

/// What a choice depends on besides the leaf and the strides.
#[derive(Clone, Copy)]
pub(super) struct Job {
    pub(super) isa: Isa,
    /// The size of the whole copy.
    pub(super) bytes: usize,
    /// Whether the destination will have left the cache before it is read.
    pub(super) exceeds_cache: bool,
    /// Whether it does, and is best read at several places at once.
    pub(super) multi_strides: bool,
}

impl Job {
    #[inline(always)]
    pub(super) fn new(len: usize, axes: &[Axis]) -> Self {
        let bytes = axes.iter().fold(len, |bytes, axis| bytes * axis.len);
        let exceeds_cache = !SMALL_CODE && arch::exceeds_cache(bytes);
        let multi_strides = exceeds_cache && Register::gains_by_multi_striding();
        Self { isa: Isa::best(), bytes, exceeds_cache, multi_strides }
    }

    /// The same, with a destination that stays in the cache.
    #[inline(always)]
    pub(super) fn cached(self) -> Self {
        Self { exceeds_cache: false, multi_strides: false, ..self }
    }

    /// Whether whole lines of the destination should go past the cache.
    #[inline(always)]
    pub(super) fn streams(self) -> bool {
        Register::STREAMS && self.isa.is_vector() && self.exceeds_cache
    }

    #[inline(always)]
    fn has_vectors_for(self, len: usize, least: usize) -> bool {
        self.isa.is_vector() && len <= LANE && self.bytes >= least * len
    }

    /// `A`, which needs no vectors, with the widest moves that this CPU has.
    #[inline(always)]
    fn entry<A: Algorithm>(self) -> Entry {
        if self.isa.is_vector() { vectorised::<A> } else { A::run }
    }
}

/// Completes `kernel`, which is fresh from [`Kernel::new`] and whose leaf has several runs.
pub(super) fn for_lists(job: Job, kernel: &mut Kernel<'_>, axes: &[Axis]) {
    let (leaf, packs) = (kernel.leaf, kernel.direction == Direction::Pack);
    if let Some(segments) = leaf.segments().filter(|_| packs) {
        let item = segments.iter().map(|run| Run { offset: run.offset, len: run.len });
        if shuffles(job, kernel, &axis(axes, 0), |pattern, stride| pattern.fit(item, stride)) {
            return;
        }
    }
    match leaf {
        Leaf::Record(_) => kernel.set("fields", Fields::run),
        #[cfg(feature = "alloc")]
        Leaf::Table(table) if packs => for_tables::<true>(job, kernel, table),
        #[cfg(feature = "alloc")]
        Leaf::Table(table) => for_tables::<false>(job, kernel, table),
        _ => unreachable!("runs have their own choice, and each part is walked on its own"),
    }
}

#[cfg(feature = "alloc")]
fn for_tables<const PACK: bool>(job: Job, kernel: &mut Kernel<'_>, table: &crate::plan::Table) {
    use super::table::{Batched, Listed};

    // Batches go back and forth over several leaves, which hides large ones from the prefetcher.
    let is_sparse = job.exceeds_cache && job.bytes > table.size && table.span.len() > 512;
    if job.streams() && table.size / table.segments.len() >= STREAMED_RUN {
        kernel.set("streamed run list", vectorised::<Listed<Streamed, PACK>>);
    } else if SMALL_CODE || !table.has_short_runs() || is_sparse {
        kernel.set("run list", job.entry::<Listed<Any, PACK>>());
    } else if let Some(entry) = super::short_table::entry(table) {
        kernel.set("short table", entry);
    } else {
        kernel.set("move table", job.entry::<Batched<PACK>>());
    }
}

/// The same for a leaf of one run. The axes come from [`normalise`](super::schedule::normalise), and may be
/// reordered. A program that copies only runs links no kernel for lists.
#[inline(always)]
pub(super) fn for_runs(job: Job, kernel: &mut Kernel<'_>, axes: &mut [Axis]) {
    // The plane has the axes along which each side is densest.
    if axes.len() > 2
        && let densest @ 2.. = densest_in_source(axes)
    {
        axes[1..=densest].rotate_right(1);
    }
    let len = kernel.len;
    if SMALL_CODE {
        kernel.set("plain loop", Strided::<Any, 1>::run);
    } else if len <= 64 {
        let is_set = job.has_vectors_for(len, LEAST_VECTORED) && with_vectors(job, kernel, axes);
        if !(is_set || widens(job, kernel, axes)) {
            with_fixed_moves(job, kernel, axes);
        }
    } else if len >= STREAMED_RUN && job.streams() {
        kernel.set("streamed runs", vectorised::<Strided<Streamed, 1>>);
    } else if Jammed::suits(len, axis(axes, 0), job.bytes) {
        kernel.set("jammed runs", job.entry::<Jammed>());
    } else {
        kernel.set("long runs", job.entry::<Strided<Long, 1>>());
    }
}

/// Sets a loop for the exact length up to a lane. A longer run takes the widest move that fits, and
/// the narrowest that covers the rest.
#[inline(always)]
fn with_fixed_moves(job: Job, kernel: &mut Kernel<'_>, axes: &mut [Axis]) {
    let (len, plane @ Plane { mut cols, rows }) = (kernel.len, Plane::of(axes));
    // Of a transpose with one short side, the shortest go innermost, and other short ones outside.
    let is_short = cols.len > NARROW && cols.len * len < LANE && rows.len > cols.len;
    if plane.is_transposed() && (is_short || (rows.len <= NARROW && cols.len > NARROW)) {
        axes.swap(0, 1);
        cols = rows;
    }
    let is_narrow = cols.len <= NARROW && axes.len() > 1;
    if is_narrow {
        kernel.channels = cols;
    }
    // With an instruction for each run of a short row, the hardware learns the stride between rows.
    let is_uncached = job.bytes >= UNCACHED * len && (16..=512).contains(&cols.len);
    /// A step of the inner loop makes about four moves.
    const fn unroll(len: usize) -> usize {
        if len.is_power_of_two() { 4 } else { 2 }
    }
    macro_rules! pick {
        ($($exact:literal)*; $($lens:pat => $head:literal + $tail:literal),*) => {
            match (len, is_narrow) {
                $(($exact, true) => Narrow::<Ends<$exact, 0>>::run,)*
                $(($exact, false) if $exact >= 8 && is_uncached =>
                    Strided::<Ends<$exact, 0>, 16>::run,)*
                $(($exact, false) => Strided::<Ends<$exact, 0>, { unroll($exact) }>::run,)*
                $(($lens, true) => Narrow::<Ends<$head, $tail>>::run,)*
                $(($lens, false) => Strided::<Ends<$head, $tail>, 2>::run,)*
            }
        };
    }
    let entry: Entry = pick! {
        1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16;
        17..=20 => 16 + 4, 21..=24 => 16 + 8, 25..=32 => 16 + 16,
        33..=40 => 32 + 8, 41..=48 => 32 + 16, _ => 32 + 32
    };
    kernel.set("fixed-width moves", entry);
}

/// Sets a kernel that needs vectors, and says whether one suits.
#[inline(always)]
fn with_vectors(job: Job, kernel: &mut Kernel<'_>, axes: &mut [Axis]) -> bool {
    let (len, Plane { cols, rows }) = (kernel.len, Plane::of(axes));
    if cols.strides.dst != len as isize {
        let suits = cols.strides.src == len as isize && cols.len >= 16;
        return suits && kernel.try_set("expand", expand::entry(len, cols.strides.dst));
    }
    if rows.strides.src.unsigned_abs() == len
        && (kernel.try_set("transpose", transpose::entry(len, cols, rows))
            || interleaves(kernel, axes))
    {
        return true;
    }
    // A row that fits a lane becomes the item.
    if cols.len * len <= LANE && rows.strides.dst == (cols.len * len) as isize {
        let run = |col: usize| Run { offset: cols.strides.src.wrapping_mul(col as isize), len };
        let suits = shuffles(job, kernel, &rows, |pattern, stride| {
            pattern.fit((0..cols.len).map(run), stride)
        });
        if suits {
            kernel.channels = cols;
        }
        return suits;
    }
    // With few items to a load, one move for each is faster.
    let is_sparse = cols.strides.src > 2 * LANE as isize;
    if is_sparse && widens(job, kernel, axes) {
        return true;
    }
    len < LANE && shuffles(job, kernel, &cols, |pattern, stride| pattern.fit_runs(len, stride))
}

/// Sets the kernel of widened moves, and says whether it suits. Such a move may reach into one more
/// cache line, so that line must be cached already, or wanted anyway.
#[inline(always)]
fn widens(job: Job, kernel: &mut Kernel<'_>, axes: &[Axis]) -> bool {
    let (len, plane) = (kernel.len, Plane::of(axes));
    let pitch = plane.cols.strides.src.unsigned_abs();
    let is_near = job.bytes <= FIRST_LEVEL / CACHE_LINE * len;
    let is_shared = plane.is_transposed() && job.bytes <= SECOND_LEVEL / 2;
    job.isa.is_vector()
        && (is_near || is_shared || (len < LANE && pitch <= CACHE_LINE))
        && kernel.try_set("widened moves", widened::entry(len, plane.cols))
}

#[inline(always)]
pub(super) fn shuffles(
    job: Job,
    kernel: &mut Kernel<'_>,
    cols: &Axis,
    fit: impl FnOnce(&mut Pattern, isize) -> bool,
) -> bool {
    let stride = cols.strides.src;
    let fits = job.has_vectors_for(kernel.len, LEAST_SHUFFLED)
        && stride.unsigned_abs() <= LOADS * LANE
        && fit(&mut kernel.pattern, stride)
        && cols.len >= kernel.pattern.least.into();
    if fits {
        kernel.abreast = job.streams() && shuffle::streams(&kernel.pattern, cols);
        match kernel.abreast {
            true => kernel.set("streamed shuffle", shuffle::streamed_entry(&kernel.pattern)),
            false => kernel.set("shuffle", shuffle::entry(&kernel.pattern, stride)),
        }
    }
    fits
}

/// The shorter of the first two axes, of which there are two, becomes the channels.
fn interleaves(kernel: &mut Kernel<'_>, axes: &mut [Axis]) -> bool {
    let short = usize::from(axes[1].len < axes[0].len);
    let entry = interleave::entry(kernel.len, axes[short], axes[1 - short]);
    if entry.is_some() {
        axes.swap(0, short);
        kernel.channels = axes[0];
    }
    kernel.try_set("interleave", entry)
}
