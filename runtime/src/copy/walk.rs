//! Moves a whole dataloop, a range of its packed bytes, or a strided array.

use super::blocked;
use super::choose::{Job, for_lists};
use super::kernel::Kernel;
use super::moves::{Any, Moves, memcpy};
use super::plane::{Axis, Direction, Pointers, Step};
use super::schedule::{self, choose_for_runs, normalise};
use crate::nest;
use crate::plan::{Axes, Dataloop, Leaf, Segment};

/// Copies a run of `len` bytes at every position of `axes`, none of which is empty.
///
/// # Safety
/// As for [`Kernel::run`], for all of those runs.
pub(super) unsafe fn copy_runs(mut len: usize, axes: &mut [Axis], mut at: Pointers) {
    let axes = normalise(&mut len, axes, &mut at);
    let job = Job::new(len, axes);
    // SAFETY: `normalise` only reordered and joined the caller's axes.
    unsafe {
        if axes.is_empty() && !job.streams() {
            memcpy(at, len);
        } else if blocked::suits(job, len, axes) {
            blocked::copy(job, len, axes, at);
        } else {
            let mut kernel = Kernel::new(Leaf::Run(len), Direction::Pack);
            choose_for_runs(job, &mut kernel, axes);
            schedule::run(job, &kernel, axes, at);
        }
    }
}

/// Copies the runs of one nest to those of another, each given as a length and its axes, if the two
/// can be walked together. Says whether they could.
///
/// # Safety
/// As for [`copy_runs`], and both sides have the same number of bytes, which is not 0.
pub(crate) unsafe fn copy_between(
    dst: *mut u8,
    src: *const u8,
    sides: [(usize, &[nest::Axis<isize>]); 2],
) -> bool {
    let bytes = sides.map(|(len, axes)| {
        [nest::Axis { len, strides: 1 }].into_iter().chain(axes.iter().copied())
    });
    let mut axes = Axes::new();
    let push = |nest::Axis { len, strides: [dst, src] }: nest::Axis<[isize; 2]>| {
        axes.push(Axis { len, strides: Step { dst, src } })
    };
    // SAFETY: the common axes pair each of the caller's bytes with its like.
    nest::zip(bytes, push)
        .then(|| unsafe { copy_runs(1, &mut axes, Pointers { dst, src }) })
        .is_some()
}

/// Adds the axes of `dataloop` and then `outer` to `axes`, with the packed bytes as the other side.
#[inline(always)]
fn push_axes(
    axes: &mut Axes<Step>,
    direction: Direction,
    dataloop: &Dataloop<'_>,
    outer: nest::Axis<isize>,
) {
    let mut size = dataloop.leaf.size();
    for axis in dataloop.axes.iter().chain((outer.len > 1).then_some(&outer)) {
        axes.push(Axis { len: axis.len, strides: Step::packing(direction, axis.strides, size) });
        size *= axis.len;
    }
}

pub(super) const ONCE: nest::Axis<isize> = nest::Axis { len: 1, strides: 0 };

/// Moves every byte of `dataloop` between the data at `base` and `packed`.
///
/// # Safety
/// Each run of `dataloop` from `base` lies in one allocation, and `packed` has `dataloop.size()`
/// bytes apart from them. The source is readable and the destination writable. To unpack,
/// `dataloop` holds no byte twice, and the bytes are valid for the data.
#[inline]
pub(crate) unsafe fn move_all(
    direction: Direction,
    dataloop: &Dataloop<'_>,
    base: *mut u8,
    packed: *mut u8,
) {
    // SAFETY: an outer axis of length 1 adds nothing.
    unsafe { move_repeated(direction, dataloop, ONCE, base, packed) }
}

/// [`move_all`], for `dataloop` at each step of `outer`.
pub(super) unsafe fn move_repeated(
    direction: Direction,
    dataloop: &Dataloop<'_>,
    outer: nest::Axis<isize>,
    base: *mut u8,
    packed: *mut u8,
) {
    let at = Pointers::packing(direction, base.wrapping_offset(dataloop.offset), packed);
    let mut axes = Axes::new();
    push_axes(&mut axes, direction, dataloop, outer);
    // SAFETY: the axes visit the caller's leaves, and the packed bytes in order.
    unsafe {
        match dataloop.leaf {
            Leaf::Run(len) => copy_runs(len, &mut axes, at),
            #[cfg(feature = "alloc")]
            Leaf::Parts(parts) => nest::for_each(&axes, at, |leaf| {
                let (data, packed) = direction.order(leaf.dst, leaf.src.cast_mut());
                for part in &parts.parts {
                    move_all(direction, &part.node.dataloop(), data, packed.add(part.start));
                }
            }),
            leaf => {
                let (job, mut kernel) =
                    (Job::new(leaf.size(), &axes), Kernel::new(leaf, direction));
                for_lists(job, &mut kernel, &axes);
                schedule::run(job, &kernel, &axes, at);
            }
        }
    }
}

/// Moves packed bytes `from..from + len` of `dataloop`, to or from the `len` bytes at `packed`.
///
/// # Safety
/// As for [`move_all`], and the range lies inside `dataloop.size()`.
pub(crate) unsafe fn move_range(
    direction: Direction,
    dataloop: &Dataloop<'_>,
    base: *mut u8,
    from: usize,
    packed: *mut u8,
    len: usize,
) {
    debug_assert!(from + len <= dataloop.size());
    let (data, end) = (base.wrapping_offset(dataloop.offset), from + len);
    let mut listed = None;
    let mut position = from;
    while position < end {
        let (packed, left) = (packed.wrapping_add(position - from), end - position);
        // SAFETY: each arm moves the next bytes of the range: whole steps of the outermost axis,
        // or where the range meets one step, one part or one run.
        position += unsafe {
            match (dataloop.split_outer(), dataloop.leaf) {
                (Some((outer, inner)), _) => {
                    let size = inner.size();
                    let base = base.wrapping_offset(outer.after(0, position / size));
                    let skip = position % size;
                    if skip == 0 && left >= size {
                        move_repeated(direction, &inner, outer.take(left / size), base, packed);
                        left / size * size
                    } else {
                        move_range(direction, &inner, base, skip, packed, left.min(size - skip));
                        left.min(size - skip)
                    }
                }
                #[cfg(feature = "alloc")]
                (None, Leaf::Parts(parts)) => {
                    let part = parts.holding(position);
                    let (inner, skip) = (part.node.dataloop(), position - part.start);
                    let len = left.min(inner.size() - skip);
                    move_range(direction, &inner, data, skip, packed, len);
                    len
                }
                (None, leaf) => {
                    let listed = listed.get_or_insert_with(|| {
                        leaf.segments()
                            .map_or(&[][..], |all| &all[Segment::find(all, from)..])
                            .iter()
                    });
                    let run = listed
                        .next()
                        .map_or_else(|| leaf.run_at(position), |run| run.rest(position));
                    let at = Pointers::packing(direction, data.wrapping_offset(run.offset), packed);
                    Any::copy(at, left.min(run.len));
                    left.min(run.len)
                }
            }
        };
    }
}

/// The kernel that moves `dataloop`, and the instruction set that it was chosen for.
#[cfg(feature = "alloc")]
pub(crate) fn kernel_name(
    direction: Direction,
    dataloop: &Dataloop<'_>,
) -> (&'static str, &'static str) {
    let (mut all, mut kernel) = (Axes::new(), Kernel::new(dataloop.leaf, direction));
    push_axes(&mut all, direction, dataloop, ONCE);
    let job = Job::new(kernel.len, &all);
    let mut nowhere = Pointers { dst: core::ptr::null_mut(), src: core::ptr::null() };
    match dataloop.leaf {
        Leaf::Parts(_) => kernel.name = "one for each part",
        Leaf::Run(_) => match normalise(&mut kernel.len, &mut all, &mut nowhere) {
            [] => kernel.name = "one copy",
            axes => choose_for_runs(job, &mut kernel, axes),
        },
        _ => for_lists(job, &mut kernel, &all),
    }
    (kernel.name, job.isa.name())
}
