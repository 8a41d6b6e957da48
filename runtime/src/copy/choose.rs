//! Picks a kernel from the leaf and the strides.

use super::expand::Expand;
use super::kernel::{Algorithm, Entry, Kernel, vectorised};
use super::moves::{Any, Ends, Long, STREAMED_RUN, Streamed};
use super::plane::{Axis, Direction, Plane, axis};
use super::strided::{Fields, Jammed, NARROW, Narrow, Strided};
use super::transpose::Transpose;
use super::{interleave, shuffle};
use crate::arch::{self, Isa, LANE, Register, SMALL_CODE, Vector};
use crate::describe::Run;
use crate::plan::Leaf;

/// Below this many leaves in all, no kernel repays the work of making its tables.
const LEAST_SHUFFLED: usize = 48;

/// What a choice depends on besides the leaf and the strides.
#[derive(Clone, Copy)]
pub(super) struct Job {
    pub(super) isa: Isa,
    /// The size of the whole copy.
    pub(super) bytes: usize,
    /// Whether the destination will have left the cache before it is read.
    pub(super) exceeds_cache: bool,
}

impl Job {
    #[inline(always)]
    pub(super) fn new(len: usize, axes: &[Axis]) -> Self {
        let bytes = axes.iter().fold(len, |bytes, axis| bytes * axis.len);
        // The cache holds both sides, and seldom only them.
        let exceeds_cache = !SMALL_CODE && bytes >= arch::cache_size() / 8 * 3;
        Self { isa: Isa::best(), bytes, exceeds_cache }
    }

    /// Whether whole lines of the destination should go past the cache.
    #[inline(always)]
    pub(super) fn streams(self) -> bool {
        Register::STREAMS && self.isa.is_vector() && self.exceeds_cache
    }

    #[inline(always)]
    fn has_vectors_for(self, kernel: &Kernel<'_>) -> bool {
        self.isa.is_vector() && kernel.len <= LANE && self.bytes >= LEAST_SHUFFLED * kernel.len
    }

    /// `A`, which needs no vectors, with the widest moves that this CPU has.
    #[inline(always)]
    fn entry<A: Algorithm>(self) -> Entry {
        if self.isa.is_vector() { vectorised::<A> } else { A::run }
    }
}

/// Completes `kernel`, which is fresh from [`Kernel::new`] with a record or a table.
pub(super) fn for_lists(job: Job, kernel: &mut Kernel<'_>, axes: &[Axis]) {
    let (leaf, packs) = (kernel.leaf, kernel.direction == Direction::Pack);
    if let Some(segments) = leaf.segments().filter(|_| packs && job.has_vectors_for(kernel)) {
        let item = segments.iter().map(|run| Run { offset: run.offset, len: run.len });
        if shuffles(kernel, item, &axis(axes, 0)) {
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
    } else if SMALL_CODE || table.batches.is_empty() || is_sparse {
        kernel.set("run list", job.entry::<Listed<Any, PACK>>());
    } else if let Some(entry) = super::short_table::entry(table) {
        kernel.set("short table", entry);
    } else {
        kernel.set("move table", job.entry::<Batched<PACK>>());
    }
}

/// Completes `kernel`, which is fresh from [`Kernel::new`] with a run. The axes go up the
/// destination, and the first two may be swapped.
#[inline(always)]
pub(super) fn for_runs(job: Job, kernel: &mut Kernel<'_>, axes: &mut [Axis]) {
    let len = kernel.len;
    if SMALL_CODE {
        kernel.set("plain loop", Strided::<Any, 1>::run);
    } else if len <= 64 {
        if !(job.has_vectors_for(kernel) && with_vectors(kernel, axes)) {
            with_fixed_moves(kernel, axes);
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
fn with_fixed_moves(kernel: &mut Kernel<'_>, axes: &mut [Axis]) {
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
    macro_rules! pick {
        ($($exact:literal)*; $($lens:pat => $head:literal + $tail:literal),*) => {
            match (len, is_narrow) {
                $(($exact, true) => Narrow::<Ends<$exact, 0>>::run,)*
                $(($exact, false) => Strided::<Ends<$exact, 0>, { if usize::is_power_of_two($exact) { 4 } else { 2 } }>::run,)*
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
fn with_vectors(kernel: &mut Kernel<'_>, axes: &mut [Axis]) -> bool {
    let (len, Plane { cols, rows }) = (kernel.len, Plane::of(axes));
    if cols.strides.dst != len as isize {
        return cols.strides.src == len as isize && cols.len >= 16 && expands(kernel);
    }
    if rows.strides.src.unsigned_abs() == len {
        let holds_a_tile = rows.len * len >= LANE && cols.len * len >= Register::LANES * LANE;
        let holds_a_tile = holds_a_tile && (len < LANE || rows.len.min(cols.len) >= NARROW);
        if (holds_a_tile && transposes(kernel)) || interleaves(kernel, axes) {
            return true;
        }
    }
    // A row that fits a lane becomes the item.
    if cols.len * len <= LANE && rows.strides.dst == (cols.len * len) as isize {
        let run = |col: usize| Run { offset: cols.strides.src.wrapping_mul(col as isize), len };
        let suits = shuffles(kernel, (0..cols.len).map(run), &rows);
        if suits {
            kernel.channels = cols;
        }
        return suits;
    }
    shuffles(kernel, core::iter::once(Run { offset: 0, len }), &cols)
}

#[inline(always)]
fn shuffles(kernel: &mut Kernel<'_>, item: impl Iterator<Item = Run> + Clone, cols: &Axis) -> bool {
    let suits = kernel.pattern.fit(item, cols);
    if suits {
        kernel.set("shuffle", shuffle::entry(&kernel.pattern, cols.strides.src));
    }
    suits
}

/// The shorter of the first two axes, of which there are two, becomes the channels.
fn interleaves(kernel: &mut Kernel<'_>, axes: &mut [Axis]) -> bool {
    let short = usize::from(axes[1].len < axes[0].len);
    let Some(entry) = interleave::entry(kernel.len, axes[short], axes[1 - short]) else {
        return false;
    };
    axes.swap(0, short);
    kernel.channels = axes[0];
    kernel.set("interleave", entry);
    true
}

#[inline(always)]
fn expands(kernel: &mut Kernel<'_>) -> bool {
    let entry: Entry = match kernel.len {
        1 => vectorised::<Expand<1>>,
        2 => vectorised::<Expand<2>>,
        3 => vectorised::<Expand<3>>,
        4 => vectorised::<Expand<4>>,
        _ => return false,
    };
    kernel.set("expand", entry);
    true
}

#[inline(always)]
fn transposes(kernel: &mut Kernel<'_>) -> bool {
    let entry: Entry = match kernel.len {
        1 => vectorised::<Transpose<1, 16>>,
        2 => vectorised::<Transpose<2, 8>>,
        4 => vectorised::<Transpose<4, 4>>,
        8 => vectorised::<Transpose<8, 2>>,
        16 => vectorised::<Transpose<16, 1>>,
        _ => return false,
    };
    kernel.set("transpose", entry);
    true
}
