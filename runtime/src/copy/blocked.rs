//! Permutes more data than the caches hold, a block at a time.
//!
//! ```text
//! for each block:
//!     stream the block before from the scratch buffer, while fetching this one's source
//!     permute this block into the scratch buffer
//! ```
//! A block spans as many axes as it takes to have long runs on both sides.

use core::mem::MaybeUninit;

use arrayvec::ArrayVec;

use super::choose::Job;
use super::kernel::Kernel;
use super::moves::{Moves, STREAMED_RUN, Streamed};
use super::plane::{Axis, Direction, Pointers, Step};
use super::schedule::{self, choose_for_runs, densest_in_source, normalise};
use crate::arch::{CACHE_LINE, prefetch};
use crate::nest::{for_each, order, seek};
use crate::plan::{Axes, Leaf};

/// The most bytes in a block. Two sources and the buffer fit any second-level cache.
const SCRATCH: usize = 64 << 10;

type Lens = ArrayVec<usize, { isize::BITS as usize }>;

/// Whether runs of `len` bytes along `axes`, from [`normalise`], are best moved by [`copy`].
#[inline(always)]
pub(super) fn suits(job: Job, len: usize, axes: &[Axis]) -> bool {
    job.streams()
        && len < STREAMED_RUN
        && densest_in_source(axes) > 0
        && Runs::of(len, axes, |step| step.dst).len >= 4 * CACHE_LINE
}

/// One side of a block, as its longest runs.
struct Runs {
    len: usize,
    /// From the block's first element to the lowest byte of its run.
    start: isize,
    axes: Axes<Step>,
}

impl Runs {
    #[inline(never)]
    fn of(len: usize, block: &[Axis], side: fn(Step) -> isize) -> Self {
        let mut runs = Self { len, start: 0, axes: block.iter().copied().collect() };
        runs.axes.retain(|axis| axis.len > 1 && side(axis.strides) != 0);
        order(&mut runs.axes, |axis| side(axis.strides).unsigned_abs());
        while runs.axes.first().is_some_and(|axis| side(axis.strides).unsigned_abs() == runs.len) {
            let axis = runs.axes.remove(0);
            runs.start += side(axis.strides).min(0) * (axis.len - 1) as isize;
            runs.len *= axis.len;
        }
        runs
    }

    fn count(&self) -> usize {
        self.axes.iter().map(|axis| axis.len).product()
    }
}

/// The length of a block along each axis. It doubles the shorter of its two sides' runs until full.
fn block_shape(len: usize, axes: &[Axis]) -> Lens {
    let mut lens: Lens = axes.iter().map(|_| 1).collect();
    let by_destination: Lens = (0..axes.len()).collect();
    let mut by_source = by_destination.clone();
    order(&mut by_source, |&place| axes[place].strides.src.unsigned_abs().wrapping_sub(1));
    loop {
        let next_to_grow = |places: &Lens| {
            let open = places.iter().position(|&place| lens[place] < axes[place].len)?;
            Some((
                places[..=open].iter().map(|&place| lens[place]).product::<usize>(),
                places[open],
            ))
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

/// Calls `visit` with each block, of at most `lens` along the first of `axes`, and its start.
fn each_block(
    axes: &mut [Axis],
    lens: &[usize],
    at: &mut Pointers,
    visit: &mut dyn FnMut(&[Axis], Pointers),
) {
    let Some((&len, inner)) = lens.split_last() else { return visit(axes, *at) };
    let whole = axes[inner.len()];
    whole.tiles(len, at, |tile, at| {
        axes[inner.len()] = tile;
        each_block(axes, inner, at, visit);
    });
    axes[inner.len()] = whole;
}

/// # Safety
/// As for [`Kernel::run`], for a run of `len` bytes at every position, and [`suits`] agrees.
#[inline(never)]
pub(super) unsafe fn copy(job: Job, len: usize, axes: &mut [Axis], mut at: Pointers) {
    #[repr(align(64))]
    struct Scratch([MaybeUninit<u8>; SCRATCH]);
    let mut scratch = Scratch([MaybeUninit::uninit(); SCRATCH]);
    let scratch = scratch.0.as_mut_ptr().cast::<u8>();
    // The block in the buffer, as the runs of its destination.
    let mut held: Option<(Runs, *mut u8)> = None;
    let (lens, near) =
        (block_shape(len, axes), Job { bytes: SCRATCH, exceeds_cache: false, ..job });
    // SAFETY: the blocks divide the caller's nest, and each fits the buffer, where it lies densely
    // in the destination's order. `suits` found a vector instruction set.
    unsafe {
        each_block(axes, &lens, &mut at, &mut |block, at| {
            if let Some((runs, dst)) = held.take() {
                drain(
                    &runs,
                    Pointers { dst, src: scratch },
                    &Runs::of(len, block, |step| step.src),
                    at,
                );
            }
            held = Some((Runs::of(len, block, |step| step.dst), at.dst));
            let (mut dense, mut size): (Axes<Step>, _) = (block.iter().copied().collect(), len);
            for axis in &mut dense {
                (axis.strides.dst, size) = (size as isize, size * axis.len);
            }
            debug_assert!(size <= SCRATCH);
            let (mut len, mut at) = (len, Pointers { dst: scratch, ..at });
            let dense = normalise(&mut len, &mut dense, &mut at);
            let mut kernel = Kernel::new(Leaf::Run(len), Direction::Pack);
            choose_for_runs(near, &mut kernel, dense);
            schedule::run(near, &kernel, dense, at);
        });
        if let Some((runs, dst)) = held {
            let nothing = Runs { len: 0, start: 0, axes: Axes::new() };
            drain(&runs, Pointers { dst, src: scratch }, &nothing, at);
        }
        Streamed::finish();
    }
}

/// Streams the dense bytes at `at.src` to `runs`, and meanwhile fetches the source `next`.
///
/// # Safety
/// As for [`Streamed`], for each of the runs.
#[cfg_attr(all(target_arch = "x86_64", target_feature = "sse2"), target_feature(enable = "avx2"))]
unsafe fn drain(runs: &Runs, at: Pointers, next: &Runs, next_at: Pointers) {
    let (count, next_count) = (runs.count(), next.count());
    let (mut done, mut fetched) = (0, 0);
    for_each(&runs.axes, at, |run| {
        while fetched * count < (done + 1) * next_count {
            let mut start = next_at;
            seek(&next.axes, fetched, &mut start, |_, _| {});
            let first = start.src.wrapping_offset(next.start);
            for line in 0..(first.addr() % CACHE_LINE + next.len).div_ceil(CACHE_LINE) {
                prefetch(first.wrapping_add(line * CACHE_LINE));
            }
            fetched += 1;
        }
        // SAFETY: this is run number `done`, and the buffer holds them in order.
        unsafe { Streamed::copy(Pointers { src: at.src.add(done * runs.len), ..run }, runs.len) };
        done += 1;
    });
}
