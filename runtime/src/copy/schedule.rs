//! Puts the axes of a copy in order, and runs a kernel over them.

use super::choose::{Job, for_runs};
use super::kernel::Kernel;
use super::plane::{Axis, Plane, Pointers, Step, axis};
use super::tiling::Tiling;
use crate::nest::{for_each, join, order};

/// Turns `axes` to go up the destination, the densest first, and joins those that continue each
/// other or the run of `len` bytes. Returns the axes that are left, all longer than 1.
#[inline(always)]
pub(super) fn normalise<'a>(
    len: &mut usize,
    axes: &'a mut [Axis],
    at: &mut Pointers,
) -> &'a mut [Axis] {
    for axis in axes.iter_mut().filter(|axis| axis.strides.dst < 0) {
        axis.reverse(at);
    }
    order(axes, |axis| axis.strides.dst);
    let joined = join(axes);
    let first = axis(&axes[..joined], 0);
    let is_run = first.len == 1 || first.strides == Step::both(*len);
    if is_run {
        *len *= first.len;
    }
    &mut axes[usize::from(is_run).min(joined)..joined]
}

/// The place of the axis along which the source is densest.
#[inline(always)]
pub(super) fn densest_in_source(axes: &[Axis]) -> usize {
    // A stride of 0 reads nothing new, so it ranks last.
    let pitch = |&place: &usize| axes[place].strides.src.unsigned_abs().wrapping_sub(1);
    (0..axes.len()).min_by_key(pitch).unwrap_or(0)
}

/// Completes `kernel`, whose leaf is a run, for axes from [`normalise`], which it reorders.
#[inline(always)]
pub(super) fn choose_for_runs(job: Job, kernel: &mut Kernel<'_>, axes: &mut [Axis]) {
    if axes.len() > 2
        && let densest @ 2.. = densest_in_source(axes)
    {
        axes[1..=densest].rotate_right(1);
    }
    for_runs(job, kernel, axes);
}

/// Moves a leaf at every position of `axes`, and returns how it cut them up.
///
/// # Safety
/// As for [`Kernel::run`], for all of those leaves. `kernel` was chosen for these axes.
#[inline(always)]
pub(super) unsafe fn run(job: Job, kernel: &Kernel<'_>, axes: &[Axis], at: Pointers) -> Tiling {
    let axes = &axes[usize::from(kernel.channels.len > 1)..];
    let plane = Plane::of(axes);
    let tiling = Tiling::choose(job, kernel, &plane);
    // SAFETY: each position of the outer axes starts one of the caller's planes.
    let run = |at| unsafe { tiling.run(kernel, at, &plane) };
    match axes {
        [_, _, outer @ ..] if !outer.is_empty() => each_plane(outer, at, &run),
        _ => run(at),
    }
    tiling
}

#[inline(never)]
fn each_plane(outer: &[Axis], at: Pointers, visit: &impl Fn(Pointers)) {
    for_each(outer, at, visit);
}
