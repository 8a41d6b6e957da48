//! Moves a whole dataloop, a range of its packed bytes, or a strided array.

use super::choose::{Job, for_lists, for_runs};
use super::kernel::Kernel;
use super::moves::{Any, Moves, memcpy};
use super::plane::{Axis, Direction, Pointers, Step};
use super::schedule::{self, normalise};
use super::tiling::Tiling;
use super::{blocked, encoded};
use crate::arch::{Register, Vector};
use crate::nest;
use crate::plan::{Axes, Dataloop, Leaf, Segment};

/// An axis of the data alone.
type DataAxis = nest::Axis<isize>;
/// The length of a run, and the axes that repeat it.
type Runs<'a> = (usize, &'a [DataAxis]);

pub(super) const ONCE: DataAxis = DataAxis { len: 1, strides: 0 };

/// Moves `leaf` at every position of `axes`, none of which is empty. Returns the kernel's name and
/// its tiling.
///
/// # Safety
/// As for [`Kernel::run`], for all of those leaves, but it makes the fence itself.
#[inline(always)]
pub(super) unsafe fn move_leaves(
    job: Job,
    leaf: Leaf<'_>,
    direction: Direction,
    mut axes: &mut [Axis],
    mut at: Pointers,
) -> (&'static str, Tiling) {
    let (mut kernel, mut tiling) = (Kernel::new(leaf, direction), Tiling::Whole);
    let is_run = matches!(leaf, Leaf::Run(_));
    if is_run {
        axes = normalise(&mut kernel.len, axes, &mut at);
    }
    // SAFETY: the caller's axes have only been reordered and joined, and a job that streams has a
    // vector instruction set.
    unsafe {
        if is_run && axes.is_empty() && !job.streams() {
            memcpy(at, kernel.len);
        } else if is_run && blocked::suits(job, kernel.len, axes) {
            blocked::copy(job, kernel.len, axes, at);
            kernel.name = "blocked";
        } else {
            if is_run {
                for_runs(job, &mut kernel, axes)
            } else {
                for_lists(job, &mut kernel, axes)
            }
            schedule::run(&kernel, axes, at, |plane| {
                tiling = Tiling::choose(job, &kernel, plane);
                tiling
            });
        }
        if job.streams() {
            Register::fence();
        }
    }
    (kernel.name, tiling)
}

/// [`move_leaves`], for runs of `len` bytes.
pub(super) unsafe fn copy_runs(len: usize, axes: &mut [Axis], at: Pointers) {
    // SAFETY: the contract is the same.
    unsafe { move_leaves(Job::new(len, axes), Leaf::Run(len), Direction::Pack, axes, at) };
}

/// [`copy`](super::copy), for any rank and size of element, and out of line.
///
/// # Safety
/// As for that.
pub(crate) unsafe fn copy_arrays(
    dst: *mut u8,
    dst_strides: &[isize],
    src: *const u8,
    src_strides: &[isize],
    shape: &[usize],
    elem_size: usize,
) {
    if elem_size == 0 || shape.contains(&0) {
        return;
    }
    let mut axes = Axes::new();
    for ((&len, &dst), &src) in shape.iter().zip(dst_strides).zip(src_strides).rev() {
        if len > 1 {
            axes.push(Axis { len, strides: Step { dst, src } });
        }
    }
    // SAFETY: these are the caller's elements.
    unsafe { copy_runs(elem_size, &mut axes, Pointers { dst, src }) };
}

/// Copies one side's runs to the other's, and says whether the two could be walked together.
///
/// # Safety
/// As for [`move_leaves`], and both sides have the same number of bytes, which is not 0.
pub(crate) unsafe fn copy_between(dst: *mut u8, src: *const u8, sides: [Runs<'_>; 2]) -> bool {
    let run = |len| [DataAxis { len, strides: 1 }].into_iter();
    let mut axes = Axes::new();
    let is_zipped =
        nest::zip(sides.map(|(len, rest)| run(len).chain(rest.iter().copied())), |axis| {
            let [dst, src] = axis.strides;
            axes.push(Axis { len: axis.len, strides: Step { dst, src } });
        });
    if is_zipped {
        // SAFETY: the common axes pair each of the caller's bytes with its like.
        unsafe { copy_runs(1, &mut axes, Pointers { dst, src }) };
    }
    is_zipped
}

/// Adds the axes of `dataloop` and then `outer` to `axes`, with the packed bytes as the other side.
#[inline(always)]
fn push_axes(axes: &mut Axes<Step>, direction: Direction, data: &Dataloop<'_>, outer: DataAxis) {
    let mut size = data.leaf.size();
    for axis in data.axes.iter().chain((outer.len > 1).then_some(&outer)) {
        axes.push(Axis { len: axis.len, strides: Step::packing(direction, axis.strides, size) });
        size *= axis.len;
    }
}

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
pub(crate) unsafe fn move_repeated(
    direction: Direction,
    dataloop: &Dataloop<'_>,
    outer: DataAxis,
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
            leaf => _ = move_leaves(Job::new(leaf.size(), &axes), leaf, direction, &mut axes, at),
        }
    }
}

/// Moves packed bytes `from..from + len` of `dataloop`, to or from the `len` bytes at `packed`.
///
/// # Safety
/// As for [`move_all`], and the range lies inside `dataloop.size()`. To unpack, it splits no
/// encoded value.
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
    let listed = dataloop.leaf.segments().filter(|_| dataloop.axes.is_empty());
    let mut listed = listed.map_or(&[][..], |all| &all[Segment::find(all, from)..]).iter();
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
                    if let Leaf::Record(record) = leaf
                        && let Some(piece) = record.encoded_at(position)
                    {
                        position += encoded::move_piece(direction, piece, data, packed, left);
                        continue;
                    }
                    let run = listed.next().map(|run| run.rest(position));
                    let run = run.unwrap_or_else(|| leaf.run_at(position));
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
pub(crate) fn kernel_name(direction: Direction, dataloop: &Dataloop<'_>) -> [&'static str; 2] {
    let (mut all, mut kernel) = (Axes::new(), Kernel::new(dataloop.leaf, direction));
    push_axes(&mut all, direction, dataloop, ONCE);
    let job = Job::new(kernel.len, &all);
    let mut nowhere = Pointers { dst: core::ptr::null_mut(), src: core::ptr::null() };
    match dataloop.leaf {
        Leaf::Parts(_) => kernel.name = "one for each part",
        Leaf::Run(_) => match normalise(&mut kernel.len, &mut all, &mut nowhere) {
            [] => kernel.name = "one copy",
            axes => for_runs(job, &mut kernel, axes),
        },
        _ => for_lists(job, &mut kernel, &all),
    }
    [kernel.name, job.isa.name()]
}
