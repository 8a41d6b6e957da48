//! Permutes more data than the caches hold, a block at a time.
//!
//! ```text
//! for each block:
//!     permute it into the scratch buffer, while fetching half the source of the next block
//!     stream the buffer out, while fetching the other half
//! ```
//! A block spans as many axes as it takes to have long runs on both sides.

use core::mem::MaybeUninit;

use arrayvec::ArrayVec;

use super::choose::{Job, for_runs};
use super::kernel::Kernel;
use super::moves::STREAMED_RUN;
use super::plane::{Axis, Direction, Plane, Pointers, Step, densest_in_source, source_pitch};
use super::schedule::normalise;
use super::seams::Seams;
use super::tiling::PAGE;
use crate::arch::{CACHE_LINE, LANE, prefetch};
use crate::nest::{for_each, order, seek};
use crate::plan::{Axes, Leaf};

/// The most bytes in a block, which lie on the stack. Two sources and the buffer fit a second-level
/// cache.
const SCRATCH: usize = 64 << 10;
/// The bytes that are permuted between two bursts of prefetches, which stall the core if long.
const TILE: usize = 1024;

type Lens = ArrayVec<usize, { isize::BITS as usize }>;
type Block = (Axes<Step>, Pointers);

/// Whether runs of `len` bytes along `axes`, from [`normalise`], are best moved by [`copy`].
#[inline(always)]
pub(super) fn suits(job: Job, len: usize, axes: &[Axis]) -> bool {
    job.streams()
        && len < STREAMED_RUN
        && densest_in_source(axes) > 0
        && dense_start(len, axes, |step| step.dst).1 >= 4 * CACHE_LINE
}

/// How many of the first `axes` lengthen a run of `len` bytes on one `side`, and to what.
fn dense_start(mut len: usize, axes: &[Axis], side: fn(Step) -> isize) -> (usize, usize) {
    let continues = |axis: &&Axis| {
        let continues = axis.len == 1 || side(axis.strides).unsigned_abs() == len;
        len *= if continues { axis.len } else { 1 };
        continues
    };
    (axes.iter().take_while(continues).count(), len)
}

/// The length of a block along each axis. It doubles the shorter of its two sides' runs until full.
fn block_shape(len: usize, axes: &[Axis]) -> Lens {
    let mut lens: Lens = axes.iter().map(|_| 1).collect();
    let [mut by_destination, mut by_source]: [Lens; 2] = [0; 2].map(|_| (0..axes.len()).collect());
    order(&mut by_destination, |&place| axes[place].strides.dst);
    order(&mut by_source, |&place| source_pitch(&axes[place]));
    loop {
        let next_to_grow = |places: &Lens| {
            let open = places.iter().position(|&place| lens[place] < axes[place].len)?;
            let run: usize = places[..=open].iter().map(|&place| lens[place]).product();
            Some((run, places[open]))
        };
        let Some((_, place)) = next_to_grow(&by_destination).min(next_to_grow(&by_source)) else {
            return lens;
        };
        let room = SCRATCH / (len * lens.iter().product::<usize>() / lens[place]);
        match room.min(2 * lens[place]).min(axes[place].len) {
            grown if grown > lens[place] => lens[place] = grown,
            _ => return lens,
        }
    }
}

/// Calls `visit` with each block, of at most `lens` along the first of `axes`.
fn each_block(
    len: usize,
    axes: &mut [Axis],
    lens: &[usize],
    mut at: Pointers,
    visit: &mut dyn FnMut(Block),
) {
    let Some((&most, inner)) = lens.split_last() else {
        return visit((axes.iter().copied().collect(), at));
    };
    let (whole, mut start) = (axes[inner.len()], at);
    // Along the source's dense axis, a short first block puts the others on the boundaries of lines.
    let is_cut = whole.strides.src == len as isize && most < whole.len;
    let skew = if is_cut { at.src.addr() % CACHE_LINE / len % most } else { 0 };
    let (first, rest) = whole.split(most - skew, &mut at);
    let mut descend = |tile, at: &mut Pointers| {
        axes[inner.len()] = tile;
        each_block(len, axes, inner, *at, visit);
    };
    descend(first, &mut start);
    rest.tiles(most, &mut at, descend);
    axes[inner.len()] = whole;
}

/// # Safety
/// As for [`Kernel::run`], for a run of `len` bytes at every position, and [`suits`] agrees.
/// A fence follows.
#[inline(never)]
pub(super) unsafe fn copy(job: Job, len: usize, axes: &mut [Axis], at: Pointers) {
    #[repr(align(64))]
    struct Scratch([MaybeUninit<u8>; SCRATCH]);
    let mut scratch = Scratch([MaybeUninit::uninit(); SCRATCH]);
    let scratch = scratch.0.as_mut_ptr().cast::<u8>();
    // Blocks continue the destination's runs for a page or more. Next come those that share pages on either side.
    order(axes, |axis| match axis.strides.dst as usize {
        near @ ..PAGE => (false, near),
        far => (true, source_pitch(axis).min(far - 1)),
    });
    let lens = block_shape(len, axes);
    let mut seams = Seams::new();
    // Each block waits until the next is known.
    let mut waiting = None;
    let mut visit = |next: Block| {
        if let Some(block) = waiting.replace(next.clone()) {
            // SAFETY: the blocks divide the caller's nest, and `block_shape` made them fit.
            unsafe { copy_block(job, len, block, scratch, &mut seams, next) };
        }
    };
    each_block(len, axes, &lens, at, &mut visit);
    visit((Axes::new(), at));
    // SAFETY: it holds only ends of the caller's runs.
    unsafe { seams.flush() };
}

/// Moves one block by way of `scratch`, and fetches the source of the next.
///
/// # Safety
/// As for [`copy`], and `scratch` has room for the block.
#[cfg_attr(all(target_arch = "x86_64", target_feature = "sse2"), target_feature(enable = "avx2"))]
unsafe fn copy_block(
    job: Job,
    len: usize,
    (mut outward, at): Block,
    scratch: *mut u8,
    seams: &mut Seams,
    (mut next, next_at): Block,
) {
    // The buffer holds the destination's runs in the source's order, so that short axes can join.
    order(&mut outward, |axis| axis.strides.dst);
    let (dense, run) = dense_start(len, &outward, |step| step.dst);
    order(&mut outward[dense..], source_pitch);
    let (mut inward, mut size) = (outward.clone(), len);
    for (inward, outward) in inward.iter_mut().zip(&mut outward) {
        (inward.strides.dst, outward.strides.src) = (size as isize, size as isize);
        size *= inward.len;
    }
    debug_assert!(size <= SCRATCH);
    let (mut joined, mut start) = (len, Pointers { dst: scratch, ..at });
    let inward = normalise(&mut joined, &mut inward, &mut start);
    let mut kernel = Kernel::new(Leaf::Run(joined), Direction::Pack);
    for_runs(Job { bytes: size, ..job.cached() }, &mut kernel, inward);
    let inward = &inward[usize::from(kernel.channels.len > 1)..];
    let (plane, item) = (Plane::of(inward), kernel.item_size());
    let (height, width) = tile_shape(&plane, item);

    // Half of the next block is fetched while this one is permuted, and half while it is streamed.
    let mut ahead = ReadAhead::new(len, &mut next, next_at, 2 * size);
    for_each(inward.get(2..).unwrap_or(&[]), start, |mut at| {
        plane.cols.tiles(width, &mut at, |cols, at| {
            plane.rows.tiles(height, at, |rows, &mut at| {
                ahead.pass(cols.len * rows.len * item);
                // SAFETY: the tiles divide the caller's block, with the buffer as their destination.
                unsafe { kernel.run(at, &Plane { cols, rows }) };
            });
        });
    });
    let (goes_on, mut number) = (next_at.dst == at.dst.wrapping_add(run), 0);
    for_each(&outward[dense..], Pointers { src: scratch, ..at }, |at| {
        ahead.pass(run);
        // SAFETY: these runs divide the caller's block, with the buffer as their source.
        unsafe { seams.stream(number, at, run, goes_on) };
        number += 1;
    });
}

/// The rows and columns of a tile of about [`TILE`] bytes. It is a cache line wide, unless `plane`
/// has too few rows, and no lower than the tiles of a transpose in registers.
#[inline(always)]
fn tile_shape(plane: &Plane, item: usize) -> (usize, usize) {
    // Items of other sizes take widened moves, whose rows each end in a slower one.
    let width = (CACHE_LINE / item).max(if item.is_power_of_two() { 4 } else { 16 });
    let height = (TILE / item / width.min(plane.cols.len)).max(1).next_multiple_of(LANE);
    (height, width * (height / plane.rows.len).max(1))
}

/// Fetches the source of a block, a run at a time, in step with other work.
struct ReadAhead<'a> {
    first: Pointers,
    run: usize,
    axes: &'a [Axis],
    /// How many runs there are, and how many have been fetched.
    count: usize,
    fetched: usize,
    /// How much of the other work there is, and how much has been done.
    work: usize,
    done: usize,
}

impl<'a> ReadAhead<'a> {
    #[inline(always)]
    fn new(len: usize, axes: &'a mut [Axis], mut first: Pointers, work: usize) -> Self {
        axes.iter_mut()
            .filter(|axis| axis.strides.src < 0)
            .for_each(|axis| axis.reverse(&mut first));
        order(axes, source_pitch);
        let (dense, run) = dense_start(len, axes, |step| step.src);
        let axes = &axes[dense..];
        let count = axes.iter().map(|axis| axis.len).product();
        Self { first, run, axes, count, fetched: 0, work, done: 0 }
    }

    /// Fetches the share that goes with this much more of the work.
    #[inline(always)]
    fn pass(&mut self, work: usize) {
        self.done += work;
        while self.fetched < self.count && self.fetched * self.work < self.done * self.count {
            let mut at = self.first;
            seek(self.axes, self.fetched, &mut at, |_, _| {});
            for line in (0..at.src.addr() % CACHE_LINE + self.run).step_by(CACHE_LINE) {
                prefetch(at.skip(line).src);
            }
            self.fetched += 1;
        }
    }
}
