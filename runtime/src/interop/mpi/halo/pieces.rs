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
    /// Its bytes in the message. Its field has the bytes `within` those of one cell of all the fields.
    pub(super) fn bytes(&self, within: &Range<usize>) -> Range<usize> {
        let at = |number| within.start * self.total + within.len() * number;
        at(self.numbers.start)..at(self.numbers.end)
    }
}

pub(super) fn count<const RANK: usize>(cells: &Cells<RANK>) -> usize {
    cells.iter().map(Range::len).product()
}

/// The pieces of `messages`, each of which is a list of boxes. A message has its pieces in this order.
///
/// The two layers across the fastest axis share their cache lines and pages. So those are cut into
/// slabs along the slowest axis, and the pieces are taken in the order of that axis.
pub(super) fn pieces<'a, const RANK: usize>(
    block: &Block<RANK>,
    messages: impl Iterator<Item = &'a [Cells<RANK>]>,
) -> Vec<Piece<RANK>> {
    let (mut pieces, mut totals) = (Vec::new(), Vec::new());
    for (neighbour, boxes) in messages.enumerate() {
        totals.push(boxes.iter().map(count).sum());
        for cells in boxes.iter().filter(|cells| count(cells) > 0) {
            // This depends only on the shape of the box, so both ranks find the same order.
            let place =
                |slab: &Cells<RANK>| slab[block.order[0]].start - cells[block.order[0]].start;
            pieces.extend(slabs(block, cells).map(|slab| (place(&slab), neighbour, slab)));
        }
    }
    pieces.sort_by_key(|&(place, ..)| place);
    let mut next = alloc::vec![0; totals.len()];
    let number = |(_, neighbour, cells): (usize, usize, Cells<RANK>)| {
        let numbers = next[neighbour]..next[neighbour] + count(&cells);
        next[neighbour] = numbers.end;
        Piece { neighbour, cells, numbers, total: totals[neighbour] }
    };
    pieces.into_iter().map(number).collect()
}

/// `cells`, which are not empty, as one box, or as slabs if they are a layer across the fastest axis.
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
