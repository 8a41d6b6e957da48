//! Whether a dataloop holds a byte twice.

use alloc::collections::BTreeSet;
use alloc::vec::Vec;
use core::ops::{ControlFlow, Range};

use super::dataloop::{Dataloop, Leaf, widen};
use crate::nest::order;

/// A byte that `dataloop` holds twice, if there is one. Its span is that of a buffer that exists.
pub(crate) fn repeated_byte(dataloop: Dataloop<'_>) -> Option<isize> {
    find(dataloop, &mut BTreeSet::new()).break_value()
}

/// `cleared` holds the addresses of the shared leaves already found to be free of repeats.
fn find(dataloop: Dataloop<'_>, cleared: &mut BTreeSet<*const ()>) -> ControlFlow<isize> {
    find_in_leaf(dataloop.leaf, cleared).map_break(|byte| dataloop.offset + byte)?;
    // The order of the loops does not change which bytes they reach. Taken from the shortest
    // stride up, a loop that steps over all that the earlier ones cover cannot repeat a byte.
    let mut axes = dataloop.axes.to_vec();
    order(&mut axes, |each| each.strides.unsigned_abs());
    let (mut span, mut interleaved) = (dataloop.leaf.span(), 0);
    let first = dataloop.leaf.run_at(0);
    for (index, each) in axes.iter().enumerate() {
        if each.strides.unsigned_abs() < first.len {
            return ControlFlow::Break(dataloop.offset + first.offset + each.strides.max(0));
        }
        if each.strides.unsigned_abs() < span.len() {
            interleaved = index + 1;
        }
        span = widen(span, each);
    }
    if interleaved == 0 {
        return ControlFlow::Continue(());
    }
    search(Dataloop { axes: &axes[..interleaved], ..dataloop })
}

fn find_in_leaf(leaf: Leaf<'_>, cleared: &mut BTreeSet<*const ()>) -> ControlFlow<isize> {
    let mut first_visit = |address: *const ()| cleared.insert(address);
    match leaf {
        Leaf::Table(table) if first_visit(core::ptr::from_ref(table).cast()) => {
            meeting(table.segments.iter().map(|run| run.offset..run.offset + run.len as isize))
        }
        Leaf::Parts(parts) if first_visit(core::ptr::from_ref(parts).cast()) => {
            let dataloops = parts.parts.iter().map(|part| part.node.dataloop());
            dataloops.clone().try_for_each(|dataloop| find(dataloop, cleared))?;
            if meeting(dataloops.map(Dataloop::span)).is_break() {
                search(Dataloop { offset: 0, axes: &[], leaf })?;
            }
            ControlFlow::Continue(())
        }
        _ => ControlFlow::Continue(()),
    }
}

/// A byte that two of `spans` share.
fn meeting(spans: impl Iterator<Item = Range<isize>>) -> ControlFlow<isize> {
    let mut spans: Vec<_> = spans.collect();
    spans.sort_unstable_by_key(|span| span.start);
    let shared = spans.windows(2).find(|pair| pair[1].start < pair[0].end);
    shared.map_or(ControlFlow::Continue(()), |pair| ControlFlow::Break(pair[1].start))
}

/// The exact answer for interleaved bytes: by sorting the runs if they are few, and otherwise by a
/// bit for each byte of the span, which stops at the first repeat.
fn search(dataloop: Dataloop<'_>) -> ControlFlow<isize> {
    let span = dataloop.span();
    let (mut runs, room) = (Vec::new(), span.len() / 8 / size_of::<Range<isize>>());
    let listed = dataloop.each_run(&mut |run| {
        runs.push(run.offset..run.end());
        if runs.len() > room.min(1 << 20) {
            ControlFlow::Break(0)
        } else {
            ControlFlow::Continue(())
        }
    });
    meeting(runs.into_iter())?;
    if listed.is_continue() {
        return listed;
    }
    let mut taken = alloc::vec![0u64; span.len().div_ceil(64)];
    dataloop.each_run(&mut |run| {
        let mut bit = (run.offset - span.start) as usize;
        let end = bit + run.len;
        while bit < end {
            let bits = (end - bit).min(64 - bit % 64);
            let mask = (u64::MAX >> (64 - bits)) << (bit % 64);
            let twice = taken[bit / 64] & mask;
            if twice != 0 {
                let byte = bit / 64 * 64 + twice.trailing_zeros() as usize;
                return ControlFlow::Break(span.start + byte as isize);
            }
            taken[bit / 64] |= mask;
            bit += bits;
        }
        ControlFlow::Continue(())
    })
}
