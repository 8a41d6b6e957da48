//! Puts the axes of a copy in order, and runs a kernel over them.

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

/// Moves a leaf at every position of `axes`, with each plane cut up as `tiling` says.
///
/// # Safety
/// As for [`Kernel::run`], for all of those leaves. `kernel` was chosen for these axes.
#[inline(always)]
pub(super) unsafe fn run(
    kernel: &Kernel<'_>,
    axes: &[Axis],
    at: Pointers,
    tiling: impl FnOnce(&Plane) -> Tiling,
) {
    let axes = &axes[usize::from(kernel.channels.len > 1)..];
    let plane = Plane::of(axes);
    let tiling = tiling(&plane);
    // SAFETY: each position of the outer axes starts one of the caller's planes.
    let run = |at| unsafe { tiling.run(kernel, at, &plane) };
    match axes {
        [_, _, outer @ ..] if !outer.is_empty() => each_plane(outer, at, &run),
        _ => run(at),
    }
}

#[inline(never)]
fn each_plane(outer: &[Axis], at: Pointers, visit: &impl Fn(Pointers)) {
    for_each(outer, at, visit);
}
