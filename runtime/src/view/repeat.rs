//! Whether strides reach one element twice.
//!
//! They do when some moves `m`, not all 0 and each shorter than its axis, have
//! `m[0] * stride[0] + m[1] * stride[1] + … == 0`. Nested strides, the usual kind, are settled by a
//! sort. Interleaved ones are searched axis by axis, trying only the moves that the inner axes can
//! reach and divide. That solves the two innermost outright, so the two longest axes go there, and
//! the search is bounded by the lengths of the others. In general it is the subset-sum problem, so
//! it gives up after [`MAX_STEPS`].

use core::cmp::Reverse;

use crate::Error;
use crate::describe::overlap::divisor_and_inverse;

/// The most moves that the search tries, which takes some milliseconds.
const MAX_STEPS: usize = 1 << 18;

/// An axis, and what the axes searched inside it can do together.
#[derive(Clone, Copy, Default)]
struct Axis {
    stride: i128,
    last: i128,
    /// The farthest that the inner axes go.
    inner_reach: i128,
    /// The greatest common divisor of this stride and the inner ones.
    divisor: i128,
    /// Moves that leave a multiple of the inner strides' divisor are this far apart.
    period: i128,
    /// The inverse of `stride / divisor`, modulo `period`.
    inverse: i128,
}

/// The distance from the lowest element to one that two indices name, if there is one.
/// The elements must all lie in one slice, which keeps every sum below 2^65.
pub(crate) fn repeated_position<const RANK: usize>(
    shape: [usize; RANK],
    strides: [isize; RANK],
) -> Result<Option<usize>, Error> {
    if shape.contains(&0) {
        return Ok(None);
    }
    let mut axes = [Axis::default(); RANK];
    let mut count = 0;
    for (len, stride) in shape.into_iter().zip(strides).filter(|&(len, _)| len > 1) {
        (axes[count].stride, axes[count].last) = ((stride as i128).abs(), len as i128 - 1);
        count += 1;
    }
    let axes = &mut axes[..count];
    axes.sort_unstable_by_key(|axis| axis.stride);
    if axes.first().is_some_and(|axis| axis.stride == 0) {
        return Ok(Some(0));
    }
    // A stride that outreaches all the shorter ones together cannot be cancelled by them.
    measure_reach(axes);
    let Some(last) = axes.iter().rposition(|axis| axis.stride <= axis.inner_reach) else {
        return Ok(None);
    };
    let axes = &mut axes[..=last];
    axes.sort_unstable_by_key(|axis| (Reverse(axis.last), axis.stride));
    measure_reach(axes);
    let mut inner_divisor = axes[0].stride;
    for axis in axes.iter_mut() {
        let (divisor, inverse) = divisor_and_inverse(axis.stride as usize, inner_divisor as usize);
        (axis.divisor, axis.inverse) = (divisor as i128, inverse as i128);
        axis.period = inner_divisor / axis.divisor;
        inner_divisor = axis.divisor;
    }
    // Negating every move gives another solution, so the outermost axis used may go forward.
    let mut steps = 0;
    match (0..=last).find_map(|outer| search(&axes[..=outer], 0, true, &mut steps)) {
        None if steps > MAX_STEPS => Err(Error::BadArgument {
            call: "with_strides",
            argument: "the number of axes that interleave",
            entry: None,
            value: axes.len() as i128,
            rule: "they are too tangled to check for a repeated element; if there is none, use \
                   `from_raw_parts`. The search stops at step",
            limit: MAX_STEPS as i128,
        }),
        found => Ok(found.map(|position| position as usize)),
    }
}

fn measure_reach(axes: &mut [Axis]) {
    let mut reach = 0;
    for axis in axes {
        axis.inner_reach = reach;
        reach += axis.last * axis.stride;
    }
}

/// Looks for moves that add up to `target`, a multiple of the strides' divisor, and gives the sum
/// of the forward ones. With `forward`, the outermost axis must be among those. Once `steps` is
/// past the limit, `None` proves nothing.
fn search(axes: &[Axis], target: i128, forward: bool, steps: &mut usize) -> Option<i128> {
    let Some((axis, inner)) = axes.split_last() else { return Some(0) };
    let least = if forward { 1 } else { -axis.last };
    let low = least.max(-(axis.inner_reach - target).div_euclid(axis.stride));
    let high = axis.last.min((axis.inner_reach + target).div_euclid(axis.stride));
    let residue = (target / axis.divisor) % axis.period * axis.inverse;
    let first = low + (residue - low).rem_euclid(axis.period);
    for moves in (first..=high).step_by(axis.period as usize) {
        *steps += 1;
        if *steps > MAX_STEPS {
            return None;
        }
        if let Some(rest) = search(inner, target - moves * axis.stride, false, steps) {
            return Some(rest + moves.max(0) * axis.stride);
        }
    }
    None
}
