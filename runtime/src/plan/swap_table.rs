//! The moves that take a plan to or from big-endian bytes in one pass.
//!
//! A dataloop joins runs whatever their types. Here they are cut again where the width of their scalars
//! changes, for as much of the dataloop as it takes for that to repeat.

use alloc::vec::Vec;
use core::ops::ControlFlow;

use super::dataloop::{Dataloop, Leaf};
use super::segment::Segment;
use super::table::{GROUP, MoveTable};
use crate::nest::Axis;

/// A unit takes in axes that are shorter than this, up to that many bytes.
const SHORT_AXIS: usize = 32;
const SMALL_UNIT: usize = 1024;
/// A unit is spelled out if it has at most this many runs, or that many for each of its leaf's.
const SPELLED_OUT: usize = 4096;
const PER_RUN: usize = 8;

/// One item of a plan, as a nest over a *unit* of whole records.
pub(crate) struct SwapTable {
    pub(crate) axes: Vec<Axis<isize>>,
    /// The offset of the first unit, and its packed size.
    pub(crate) offset: isize,
    pub(crate) size: usize,
    /// The moves of a unit, with the width of their scalars.
    pub(crate) moves: Vec<(usize, MoveTable)>,
    /// The offset in a unit of each packed byte, if they fit a lane.
    pub(crate) bytes: Option<Vec<isize>>,
}

impl SwapTable {
    /// The table for `item`, which has bytes, unless it would be much longer than its description.
    ///
    /// Its scalars repeat every `period` bytes. `alike` gives the width of the one at a packed byte, and how
    /// many bytes from there have that width.
    pub(crate) fn of(
        item: Dataloop<'_>,
        period: usize,
        alike: impl Fn(usize) -> (usize, usize),
    ) -> Option<Self> {
        let (mut leaf, mut axes) = (item.leaf, item.axes.to_vec());
        if let Leaf::Run(len) = leaf
            && len > period.max(SMALL_UNIT)
            && len.is_multiple_of(period)
        {
            axes.insert(0, Axis { len: len / period, strides: period as isize });
            leaf = Leaf::Run(period);
        }
        let (mut size, mut inner) = (leaf.size(), 0);
        while let Some(Axis { len, .. }) = axes.get(inner)
            && (!size.is_multiple_of(period) || (*len < SHORT_AXIS && size * len <= SMALL_UNIT))
        {
            (size, inner) = (size * len, inner + 1);
        }
        let unit = Dataloop { offset: 0, axes: &axes[..inner], leaf };
        if size.max(unit.span().len()) > i32::MAX as usize {
            return None;
        }
        let most = SPELLED_OUT.max(PER_RUN * leaf.segments().map_or(1, <[_]>::len));
        let runs = cut(unit, most, alike)?;
        let mut moves = Vec::new();
        for (group, width) in
            runs.chunks(GROUP).flat_map(|group| [1, 2, 4, 8, 16].map(|it| (group, it)))
        {
            let like: Vec<_> = group.iter().filter(|run| run.0 == width).map(|run| run.1).collect();
            moves.extend((!like.is_empty()).then(|| (width, MoveTable::of(&like))));
        }
        let swapped = |&(width, run): &(usize, Segment)| {
            (0..run.len).map(move |byte| run.offset + (byte ^ (width - 1)) as isize)
        };
        let bytes = (size <= 16).then(|| runs.iter().flat_map(swapped).collect());
        Some(Self { axes: axes.split_off(inner), offset: item.offset, size, moves, bytes })
    }
}

/// The runs of `unit` that each have one width, with that width, unless it takes more than `most` steps.
fn cut(
    unit: Dataloop<'_>,
    mut most: usize,
    alike: impl Fn(usize) -> (usize, usize),
) -> Option<Vec<(usize, Segment)>> {
    let (mut runs, mut start) = (Vec::<(usize, Segment)>::new(), 0);
    let outcome = unit.each_run(&mut |run| {
        let (mut offset, end) = (run.offset, start + run.len);
        while start < end {
            let Some(left) = most.checked_sub(1) else { return ControlFlow::Break(()) };
            let (width, len) = alike(start);
            let len = len.min(end - start);
            match runs.last_mut() {
                Some((like, last)) if *like == width && last.end() == offset => last.len += len,
                _ => runs.push((width, Segment { offset, len, start })),
            }
            (offset, start, most) = (offset + len as isize, start + len, left);
        }
        ControlFlow::Continue(())
    });
    outcome.is_continue().then_some(runs)
}
