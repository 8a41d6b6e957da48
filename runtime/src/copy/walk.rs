//! Drives the kernels over a whole form, a range of its packed bytes, or a strided copy.

use super::choose::Purpose;
use super::order::arrange;
use super::{At, Direction, Kernel, Plane, Step, move_bytes};
use crate::arch::Isa;
use crate::plan::{Form, Leaf, Loop, Segment, Stack};

/// Moves every byte of `form` between the data at `base` and `packed`.
///
/// # Safety
/// Each run of `form` from `base` lies in one allocation, and `packed` has `form.size()` bytes
/// apart from them. The source is readable and the destination writable. To unpack, `form` holds no
/// byte twice, and the bytes are valid for the data.
#[inline]
pub(crate) unsafe fn move_all(
    direction: Direction,
    form: &Form<'_>,
    base: *mut u8,
    packed: *mut u8,
) {
    // SAFETY: the caller's, as one turn of an outer loop adds nothing.
    unsafe { move_turns(direction, form, Loop::ONCE, base, packed) }
}

/// [`move_all`], for `form` inside the loop `outer`.
pub(super) unsafe fn move_turns(
    direction: Direction,
    form: &Form<'_>,
    outer: Loop,
    base: *mut u8,
    packed: *mut u8,
) {
    let data = base.wrapping_offset(form.offset);
    #[cfg(feature = "alloc")]
    if let Leaf::Parts(parts) = form.leaf {
        let size = form.size();
        for turn in 0..outer.count {
            for leaf in 0..size / parts.size {
                let base = base.wrapping_offset(outer.at(turn) + form.leaf_offset(leaf));
                let packed = packed.wrapping_add(turn * size + leaf * parts.size);
                for part in &parts.parts {
                    let packed = packed.wrapping_add(part.start);
                    // SAFETY: a part of one leaf is some of the caller's runs, at its own place.
                    unsafe { move_all(direction, &part.node.form(), base, packed) };
                }
            }
        }
        return;
    }
    let mut steps = Stack::new();
    push_steps(&mut steps, direction, form, outer);
    let at = At::packing(direction, data, packed);
    // SAFETY: the steps visit the caller's runs, and the packed bytes in order.
    unsafe { run(form.leaf, direction, Purpose::Whole, &mut steps, at) }
}

#[inline(always)]
fn push_steps(steps: &mut Stack<Step>, direction: Direction, form: &Form<'_>, outer: Loop) {
    let mut size = form.leaf.size();
    for &each in form.loops.iter().chain((outer.count > 1).then_some(&outer)) {
        steps.push(Step::packing(direction, each, size));
        size *= each.count;
    }
}

/// Moves packed bytes `from..from + len` of `form`, to or from the `len` bytes at `packed`.
///
/// # Safety
/// As for [`move_all`], and the range lies inside `form.size()`.
pub(crate) unsafe fn move_range(
    direction: Direction,
    form: &Form<'_>,
    base: *mut u8,
    from: usize,
    mut packed: *mut u8,
    mut len: usize,
) {
    let Some((outer, inner)) = form.split_outer() else {
        let data = base.wrapping_offset(form.offset);
        // SAFETY: with no loops the form is its leaf.
        return unsafe { move_leaf_range(direction, form.leaf, data, from, packed, len) };
    };
    let size = inner.size();
    let (mut turn, mut skip) = (from / size, from % size);
    while len > 0 {
        let base = base.wrapping_offset(outer.at(turn));
        let whole = if skip == 0 { len / size } else { 0 };
        let moved = if whole > 0 { whole * size } else { len.min(size - skip) };
        // SAFETY: these are whole turns, or part of one, inside the caller's range.
        unsafe {
            if whole > 0 {
                move_turns(direction, &inner, Loop { count: whole, ..outer }, base, packed);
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
            let (form, packed) = (part.node.form(), packed.wrapping_add(position - from));
            let len = end.min(part.start + form.size()) - position;
            // SAFETY: this is where the caller's range meets the part.
            unsafe { move_range(direction, &form, data, position - part.start, packed, len) };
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
    let mut steps = Stack::new();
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
    steps: &mut Stack<Step>,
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

/// The kernel that moves `form`, and the back end that chose it.
#[cfg(feature = "alloc")]
pub(crate) fn kernel_name(direction: Direction, form: &Form<'_>) -> (&'static str, &'static str) {
    let (isa, mut steps, mut leaf) = (Isa::best(), Stack::new(), form.leaf);
    push_steps(&mut steps, direction, form, Loop::ONCE);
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
