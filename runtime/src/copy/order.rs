//! Puts the loops of a copy in the order that suits the cache.

use super::choose::{Job, Purpose};
use super::strided::NARROW;
use super::{At, Plane, Step};
use crate::arch::LANE;
use crate::plan::Leaf;

/// Splits `steps` into the job for a kernel and the loops outside its plane.
#[inline(always)]
pub(super) fn arrange<'a>(
    leaf: &mut Leaf<'_>,
    purpose: Purpose,
    steps: &'a mut arrayvec::ArrayVec<Step, 64>,
    at: &mut At,
) -> (Job<'a>, &'a [Step]) {
    // Both sides of a run are alike, so its loops can go in any order.
    if let Leaf::Run(len) = leaf {
        sort_up_the_destination(steps, at);
        let kept = join(steps, len);
        steps.truncate(kept);
        pair_with_the_source(steps, *len);
    }
    let leaves = steps.iter().map(|step| step.count).product();
    while steps.len() < 2 {
        steps.push(Step::ONCE);
    }
    let (plane, outer) = steps.split_first_chunk().expect("two were just made up");
    (Job { purpose, plane: Plane::of(plane), leaves }, outer)
}

#[inline(always)]
fn sort_up_the_destination(steps: &mut [Step], at: &mut At) {
    for index in 0..steps.len() {
        if steps[index].dst < 0 {
            steps[index].reverse(at);
        }
        let mut place = index;
        while place > 0 && steps[place].dst < steps[place - 1].dst {
            steps.swap(place, place - 1);
            place -= 1;
        }
    }
}

/// Joins each loop that only continues the run or the loop inside it. Returns how many are left.
#[inline(always)]
fn join(steps: &mut [Step], len: &mut usize) -> usize {
    let mut kept = 0;
    for index in 0..steps.len() {
        let Step { count, dst, src } = steps[index];
        let continues = |turns: usize, inner_dst: isize, inner_src: isize| {
            let turns = turns as isize;
            inner_dst.checked_mul(turns) == Some(dst) && inner_src.checked_mul(turns) == Some(src)
        };
        match steps[..kept].last_mut() {
            None if continues(*len, 1, 1) => *len *= count,
            Some(inner) if continues(inner.count, inner.dst, inner.src) => inner.count *= count,
            _ if kept == index => kept += 1,
            _ => (steps[kept], kept) = (Step { count, dst, src }, kept + 1),
        }
    }
    kept
}

/// Puts next to the innermost loop the one along which the source is densest.
#[inline(always)]
fn pair_with_the_source(steps: &mut [Step], len: usize) {
    if steps.len() > 2 {
        // A stride of 0 reads nothing new, so it ranks last.
        let pitch = |&index: &usize| steps[index].src.unsigned_abs().wrapping_sub(1);
        let densest = (0..steps.len()).min_by_key(pitch).unwrap_or(0);
        (2..=densest).rev().for_each(|place| steps.swap(place, place - 1));
    }
    // A short inner loop whose turns lie far apart, as when planes are interleaved, goes outside.
    if let Some(pair) = steps.first_chunk_mut() {
        let plane @ Plane { rows, cols } = Plane::of(pair);
        if cols.count > NARROW
            && cols.count * len < LANE
            && rows.count > cols.count
            && plane.is_crossed()
        {
            pair.swap(0, 1);
        }
    }
}
