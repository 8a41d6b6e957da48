//! The order in which a block's cells go to and from its messages.

use alloc::vec::Vec;
use core::ops::Range;

use crate::halo::{Block, Cells};

/// The rows of a slab, whose cache lines and pages are all still at hand when the next box wants
/// them.
const SLAB_ROWS: usize = 512;

/// Some cells, and where they lie in the message of one neighbour.
pub(super) struct Piece<const RANK: usize> {
    pub(super) neighbour: usize,
    pub(super) cells: Cells<RANK>,
    /// Their numbers among the `total` cells that the message has of each field.
    numbers: Range<usize>,
    total: usize,
}

impl<const RANK: usize> Piece<RANK> {
    /// Its bytes of a field that packs to `size` a cell, after fields that together pack to `before`.
    pub(super) fn bytes(&self, before: usize, size: usize) -> Range<usize> {
        let start = before * self.total;
        start + size * self.numbers.start..start + size * self.numbers.end
    }
}

pub(super) fn count<const RANK: usize>(cells: &Cells<RANK>) -> usize {
    cells.iter().map(Range::len).product()
}

/// The pieces of `messages`, each of which is a list of boxes.
///
/// The two layers across the fastest axis share their cache lines and pages. So those are cut into
/// slabs along the slowest axis, and the pieces are taken in the order of that axis.
pub(super) fn pieces<'a, const RANK: usize>(
    block: &Block<RANK>,
    messages: impl Iterator<Item = &'a [Cells<RANK>]>,
) -> Vec<Piece<RANK>> {
    let mut pieces = Vec::new();
    for (neighbour, boxes) in messages.enumerate() {
        let (total, mut next) = (boxes.iter().map(count).sum(), 0);
        for cells in
            boxes.iter().filter(|cells| count(cells) > 0).flat_map(|cells| slabs(block, cells))
        {
            let numbers = next..next + count(&cells);
            next = numbers.end;
            pieces.push(Piece { neighbour, cells, numbers, total });
        }
    }
    pieces.sort_by_key(|piece| piece.cells[block.order[0]].start);
    pieces
}

/// `cells`, which are not empty, as boxes that pack to the same bytes one after another.
fn slabs<const RANK: usize>(
    block: &Block<RANK>,
    cells: &Cells<RANK>,
) -> impl Iterator<Item = Cells<RANK>> {
    let (slowest, fastest) = (block.order[0], block.order[RANK - 1]);
    let (along, row) = (cells[slowest].clone(), cells[fastest].len());
    let is_layer = slowest != fastest && row <= block.widths[fastest];
    let thickness =
        if is_layer { SLAB_ROWS.div_ceil(count(cells) / along.len() / row) } else { along.len() };
    along.clone().step_by(thickness).map(move |start| {
        let mut slab = cells.clone();
        slab[slowest] = start..along.end.min(start + thickness);
        slab
    })
}
