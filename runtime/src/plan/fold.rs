//! Turns a list of blocks into the fewest loops over the fewest runs, in linear time.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::ops::ControlFlow;

use super::node::{Body, Node, Part, Parts};
use super::segment::Segment;
use super::table::Table;
use crate::describe::Run;
use crate::nest::Axis;

/// A list is written out as runs, which makes its dataloop independent of its spelling, if that takes
/// no more than `SPELLED_OUT` runs, or `PER_BLOCK` for each block described.
const SPELLED_OUT: usize = 4096;
const PER_BLOCK: usize = 8;

/// The blocks one after another. None is empty, and there is at least one.
pub(super) fn sequence(blocks: impl Iterator<Item = Node> + Clone) -> Node {
    let (count, pieces) = blocks
        .clone()
        .fold((0usize, 0), |(count, pieces), block| (count + 1, pieces + block.pieces()));
    if count > 1 && pieces <= SPELLED_OUT.max(count.saturating_mul(PER_BLOCK)) {
        let mut runs = Vec::with_capacity(pieces);
        blocks.for_each(|block| spell_out(&block, &mut runs));
        return fold_runs(runs);
    }
    let (mut nodes, mut runs) = (Vec::new(), Vec::new());
    for block in blocks {
        if count > 1 && block.pieces() == 1 {
            spell_out(&block, &mut runs);
            continue;
        }
        if !runs.is_empty() {
            append(&mut nodes, fold_runs(core::mem::take(&mut runs)));
        }
        append(&mut nodes, block);
    }
    if !runs.is_empty() {
        append(&mut nodes, fold_runs(runs));
    }
    fold_nodes(nodes)
}

/// `node` in the dataloop that a list of its runs would get, if there are few enough to list.
pub(super) fn canonical(node: Node) -> Node {
    let from_a_list = node.axes.is_empty() && !matches!(node.body, Body::Parts(_));
    if from_a_list || node.pieces() > SPELLED_OUT {
        return node;
    }
    let mut runs = Vec::new();
    spell_out(&node, &mut runs);
    let listed = fold_runs(runs);
    // Joining runs across steps of a loop can leave a longer table with no loop in it.
    let stored = |node: &Node| node.dataloop().leaf.segments().map_or(1, <[_]>::len);
    if matches!(node.body, Body::Parts(_)) || stored(&listed) <= stored(&node) {
        listed
    } else {
        node
    }
}

#[inline]
fn spell_out(node: &Node, runs: &mut Vec<Segment>) {
    let mut push = |run| join(runs, run);
    match node.body {
        Body::Run(len) if node.axes.is_empty() => push(Run { offset: node.offset, len }),
        _ => {
            _ = node.dataloop().each_run(&mut |run| {
                push(run);
                ControlFlow::<()>::Continue(())
            })
        }
    }
}

#[inline]
fn join(runs: &mut Vec<Segment>, run: Run) {
    match runs.last_mut() {
        Some(last) if last.end() == run.offset => last.len += run.len,
        last => {
            let start = last.map_or(0, |last| last.start + last.len);
            runs.push(Segment { offset: run.offset, len: run.len, start });
        }
    }
}

/// [`sequence`], for at most `count` blocks that are each one run.
pub(crate) fn sequence_of_runs(count: usize, blocks: impl Iterator<Item = Run>) -> Node {
    let mut runs = Vec::with_capacity(count);
    blocks.for_each(|run| join(&mut runs, run));
    fold_runs(runs)
}

fn fold_runs(mut runs: Vec<Segment>) -> Node {
    let count = runs.len();
    if let [run] = runs[..] {
        return Node::run(run.offset, run.len);
    }
    let gap = |index: usize| runs[index + 1].offset.wrapping_sub(runs[index].end());
    if let Some(period) = period(count, |a, b| runs[a].len == runs[b].len, gap) {
        let stride = runs[period].offset - runs[0].offset;
        runs.truncate(period);
        return fold_runs(runs).repeated(count / period, stride);
    }
    // Where each step of a loop starts just as the last one ends, their runs have been joined.
    // Joining the last run to the first as well brings the period back into view.
    let last = runs[count - 1].len;
    let len = |index: usize| runs[index].len + if index == 0 { last } else { 0 };
    if let Some(period) = period(count - 1, |a, b| len(a) == len(b) && gap(a) == gap(b), |_| 0) {
        let stride = runs[period].offset + last as isize - runs[0].offset;
        runs.truncate(period + 1);
        runs[period].len = last;
        return fold_runs(runs).repeated((count - 1) / period, stride);
    }
    let offset = runs[0].offset;
    Node { offset, axes: Vec::new(), body: Body::Table(Arc::new(Table::new(runs))) }
}

fn fold_nodes(mut nodes: Vec<Node>) -> Node {
    let count = nodes.len();
    if count == 1 {
        return nodes.remove(0);
    }
    let alike =
        |a: usize, b: usize| nodes[a].axes == nodes[b].axes && nodes[a].body.same(&nodes[b].body);
    let step = |index: usize| nodes[index + 1].offset.wrapping_sub(nodes[index].offset);
    let Some(period) = period(count, alike, step) else {
        return in_parts(nodes);
    };
    let stride = nodes[period].offset.wrapping_sub(nodes[0].offset);
    nodes.truncate(period);
    fold_nodes(nodes).repeated(count / period, stride)
}

fn in_parts(nodes: Vec<Node>) -> Node {
    let offset = nodes[0].offset;
    let mut all = Parts { size: 0, span: 0..0, parts: Vec::new(), pieces: 0 };
    for node in nodes {
        let node = node.shifted(offset.wrapping_neg());
        let (start, span) = (all.size, node.dataloop().span());
        all.size += node.dataloop().size();
        all.span = all.span.start.min(span.start)..all.span.end.max(span.end);
        all.pieces += node.pieces();
        all.parts.push(Part { start, node });
    }
    Node { offset, axes: Vec::new(), body: Body::Parts(Arc::new(all)) }
}

/// Adds `next` to the list, or to the last node's outermost loop if it only carries that on.
fn append(nodes: &mut Vec<Node>, next: Node) {
    if let Some(last) = nodes.last_mut()
        && let Some((outer, inner)) = last.axes.split_last_mut()
        && last.body.same(&next.body)
        && next.offset == outer.after(last.offset, outer.len)
    {
        match next.axes.strip_prefix(inner) {
            Some([]) => return outer.len += 1,
            Some(&[Axis { len, strides }]) if strides == outer.strides => {
                return outer.len += len;
            }
            _ => {}
        }
    }
    nodes.push(next);
}

/// A number of items, less than `count`, that repeat a whole number of times to make the list.
/// `alike` compares two items, and `step` gives the distance from one to the next.
///
/// If any period exists, so does one of `count` over a prime, and a count has few primes. The
/// caller folds the period again, which finds the shortest.
fn period(
    count: usize,
    alike: impl Fn(usize, usize) -> bool,
    step: impl Fn(usize) -> isize,
) -> Option<usize> {
    let repeats = |period: usize| {
        (period..count).all(|item| {
            alike(item, item - period) && (item + 1 == count || step(item) == step(item - period))
        })
    };
    let mut rest = count;
    while rest > 1 {
        let prime = (2..=rest.isqrt()).find(|prime| rest.is_multiple_of(*prime)).unwrap_or(rest);
        if repeats(count / prime) {
            return Some(count / prime);
        }
        while rest.is_multiple_of(prime) {
            rest /= prime;
        }
    }
    None
}
