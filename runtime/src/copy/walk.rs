//! Drives the kernels over a whole dataloop, a range of its packed bytes, or a strided copy.

use super::choose::Purpose;
use super::order::arrange;
use super::{At, Direction, Kernel, Plane, Step, move_bytes};
use crate::arch::Isa;
use crate::nest::Axis;
use crate::plan::{Dataloop, Leaf, Segment};

/// Moves every byte of `dataloop` between the data at `base` and `packed`.
///
/// # Safety
/// Each run of `dataloop` from `base` lies in one allocation, and `packed` has `dataloop.size()` bytes
/// apart from them. The source is readable and the destination writable. To unpack, `dataloop` holds no
/// byte twice, and the bytes are valid for the data.
#[inline]
pub(crate) unsafe fn move_all(
    direction: Direction,
    dataloop: &Dataloop<'_>,
    base: *mut u8,
    packed: *mut u8,
) {
    // SAFETY: the caller's, as one turn of an outer loop adds nothing.
    unsafe { move_turns(direction, dataloop, Axis { len: 1, strides: 0 }, base, packed) }
}

/// [`move_all`], for `dataloop` inside the loop `outer`.
pub(super) unsafe fn move_turns(
    direction: Direction,
    dataloop: &Dataloop<'_>,
    outer: Axis<isize>,
    base: *mut u8,
    packed: *mut u8,
) {
    let data = base.wrapping_offset(dataloop.offset);
    #[cfg(feature = "alloc")]
    if let Leaf::Parts(parts) = dataloop.leaf {
        let size = dataloop.size();
        for turn in 0..outer.len {
            for leaf in 0..size / parts.size {
                let base = base.wrapping_offset(outer.after(0, turn) + dataloop.leaf_offset(leaf));
                let packed = packed.wrapping_add(turn * size + leaf * parts.size);
                for part in &parts.parts {
                    let packed = packed.wrapping_add(part.start);
                    // SAFETY: a part of one leaf is some of the caller's runs, at its own place.
                    unsafe { move_all(direction, &part.node.dataloop(), base, packed) };
                }
            }
        }
        return;
    }
    let mut steps = arrayvec::ArrayVec::new();
    push_steps(&mut steps, direction, dataloop, outer);
    let at = At::packing(direction, data, packed);
    // SAFETY: the steps visit the caller's runs, and the packed bytes in order.
    unsafe { run(dataloop.leaf, direction, Purpose::Whole, &mut steps, at) }
}

#[inline(always)]
fn push_steps(
    steps: &mut arrayvec::ArrayVec<Step, 64>,
    direction: Direction,
    dataloop: &Dataloop<'_>,
    outer: Axis<isize>,
) {
    let mut size = dataloop.leaf.size();
    for &each in dataloop.axes.iter().chain((outer.len > 1).then_some(&outer)) {
        steps.push(Step::packing(direction, each, size));
        size *= each.len;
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
    mut packed: *mut u8,
    mut len: usize,
) {
    let Some((outer, inner)) = dataloop.split_outer() else {
        let data = base.wrapping_offset(dataloop.offset);
        // SAFETY: with no loops the dataloop is its leaf.
        return unsafe { move_leaf_range(direction, dataloop.leaf, data, from, packed, len) };
    };
    let size = inner.size();
    let (mut turn, mut skip) = (from / size, from % size);
    while len > 0 {
        let base = base.wrapping_offset(outer.after(0, turn));
        let whole = if skip == 0 { len / size } else { 0 };
        let moved = if whole > 0 { whole * size } else { len.min(size - skip) };
        // SAFETY: these are whole turns, or part of one, inside the caller's range.
        unsafe {
            if whole > 0 {
                move_turns(direction, &inner, Axis { len: whole, ..outer }, base, packed);
            } else {
                move_range(direction, &inner, base, skip, packed, moved);
            }
        }
        (turn, skip) = (turn + whole.max(1), 0);
        (packed, len) = (packed.wrapping_add(moved), len - moved);
    }
}

/// [`move_range`], for one leaf at `data`.
unsafe fn move_leaf_range(
    direction: Direction,
    leaf: Leaf<'_>,
    data: *mut u8,
    from: usize,
    packed: *mut u8,
    len: usize,
) {
    let (mut position, end) = (from, from + len);
    #[cfg(feature = "alloc")]
    if let Leaf::Parts(parts) = leaf {
        for part in parts.from(from).iter().take_while(|part| part.start < end) {
            let (dataloop, packed) = (part.node.dataloop(), packed.wrapping_add(position - from));
            let len = end.min(part.start + dataloop.size()) - position;
            // SAFETY: this is where the caller's range meets the part.
            unsafe { move_range(direction, &dataloop, data, position - part.start, packed, len) };
            position += len;
        }
        return;
    }
    let mut listed = leaf.segments().map(|all| all[Segment::find(all, from)..].iter());
    while position < end {
        let (offset, len) = match listed.as_mut().and_then(Iterator::next) {
            Some(run) => {
                (run.offset + (position - run.start) as isize, run.start + run.len - position)
            }
            None => {
                let run = leaf.run_at(position);
                (run.offset, run.len)
            }
        };
        let len = len.min(end - position);
        let at = At::packing(
            direction,
            data.wrapping_offset(offset),
            packed.wrapping_add(position - from),
        );
        // SAFETY: this is where the caller's range meets one run.
        unsafe { move_bytes(at.dst, at.src, len) };
        position += len;
    }
}

/// [`super::copy`] for any shape with elements in it.
pub(super) unsafe fn copy_strided(
    at: At,
    dst_strides: &[isize],
    src_strides: &[isize],
    shape: &[usize],
    len: usize,
) {
    let mut steps = arrayvec::ArrayVec::new();
    for axis in (0..shape.len()).rev().filter(|&axis| shape[axis] > 1) {
        steps.push(Step { count: shape[axis], dst: dst_strides[axis], src: src_strides[axis] });
    }
    // SAFETY: the steps visit the caller's elements, less the axes that turn once.
    unsafe { run(Leaf::Run(len), Direction::Pack, Purpose::Copy, &mut steps, at) }
}

/// Moves `leaf` at every turn of `steps`, which are innermost first and all turn at least twice.
///
/// # Safety
/// As for [`Kernel::run`], for all of those leaves.
#[inline(always)]
unsafe fn run(
    mut leaf: Leaf<'_>,
    direction: Direction,
    purpose: Purpose,
    steps: &mut arrayvec::ArrayVec<Step, 64>,
    mut at: At,
) {
    let (job, outer) = arrange(&mut leaf, purpose, steps, &mut at);
    let mut kernel = Kernel::new(leaf, direction);
    // SAFETY: `arrange` only reordered and joined the caller's loops.
    unsafe {
        if matches!(leaf, Leaf::Run(_)) && job.leaves == 1 && !job.is_far(&kernel) {
            return core::ptr::copy_nonoverlapping(at.src, at.dst, kernel.len);
        }
        Isa::best().choose(&job, &mut kernel);
        planes(&kernel, job.plane, outer, at);
    }
}

/// # Safety
/// As for [`Kernel::run`], for `plane` at every turn of `outer`.
#[inline]
pub(super) unsafe fn planes(kernel: &Kernel<'_>, plane: &Plane, outer: &[Step], at: At) {
    // SAFETY: each turn of each outer step starts one of the caller's planes.
    unsafe {
        match *outer {
            [] => kernel.run(at, plane),
            [ref inner @ .., step] => {
                (0..step.count).for_each(|turn| planes(kernel, plane, inner, at.after(step, turn)));
            }
        }
    }
}

/// The kernel that moves `dataloop`, and the back end that chose it.
#[cfg(feature = "alloc")]
pub(crate) fn kernel_name(
    direction: Direction,
    dataloop: &Dataloop<'_>,
) -> (&'static str, &'static str) {
    let (isa, mut steps, mut leaf) = (Isa::best(), arrayvec::ArrayVec::new(), dataloop.leaf);
    push_steps(&mut steps, direction, dataloop, Axis { len: 1, strides: 0 });
    let nowhere = &mut At { dst: core::ptr::null_mut(), src: core::ptr::null() };
    let (job, _) = arrange(&mut leaf, Purpose::Whole, &mut steps, nowhere);
    let mut kernel = Kernel::new(leaf, direction);
    match leaf {
        Leaf::Parts(_) => kernel.name = "one for each part",
        Leaf::Run(_) if job.leaves == 1 => kernel.name = "one copy",
        _ => isa.choose(&job, &mut kernel),
    }
    (kernel.name, isa.name())
}
