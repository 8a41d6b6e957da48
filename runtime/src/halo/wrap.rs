//! The axes on which a block is its own neighbour.

use super::block::Block;
use super::store::Store;
use crate::SectionMut;
use crate::arch::prefetch;
use crate::nest::{Axis, Positions, for_each, join};

/// How many rows on a short row is fetched. The processor does not look across pages by itself.
const AHEAD: isize = 16;

/// Has each ghost of the wrapped axes of `block` meet its owner in `field`.
///
/// A layer across one axis takes in the ghosts of those before it, which carries values to the
/// edges and corners. Sums take the same way back.
pub(super) fn wrap<T, How: Store<T>, const RANK: usize>(
    field: &mut SectionMut<T, RANK>,
    block: &Block<RANK>,
) {
    assert!(field.shape() == block.shape);
    let (first, strides) = (field.as_mut_ptr(), field.descriptor().strides());
    let turns = (0..RANK).map(|step| if How::IS_SUM { step } else { RANK - 1 - step });
    for turn in turns.filter(|&turn| block.wraps[block.order[turn]]) {
        let across = block.order[turn];
        let mut layer =
            core::array::from_fn(|axis| block.span(axis, block.order[turn..].contains(&axis)));
        layer[across] = 0..block.widths[across];
        if layer.iter().any(|range| range.is_empty()) {
            continue;
        }
        let corner = block.part(field.descriptor(), &layer);
        let shift = corner.offset() as isize - field.descriptor().offset() as isize;
        let [[below, low], [above, high]] = [false, true].map(|is_high| {
            let at =
                |start: usize| first.wrapping_byte_offset(shift + start as isize * strides[across]);
            block.layers(across, is_high).map(|range| at(range.start))
        });
        let mut axes = Positions::<RANK, 1>::axes(corner.shape(), [corner.strides()]);
        // SAFETY: the field has the block's shape, so these four layers are elements of it, and
        // `Block::check` keeps the ghosts apart from the owned cells.
        unsafe { both_ends::<T, How>(&mut axes, [below, above], [high, low]) };
    }
}

/// Moves both ends of an axis in one pass, since across the fastest axis they share cache lines.
///
/// # Safety
/// From each pointer, `axes` reach elements that are borrowed exclusively. No ghost is an owner.
unsafe fn both_ends<T, How: Store<T>>(
    axes: &mut [Axis<[isize; 1]>],
    ghosts: [*mut T; 2],
    owners: [*mut T; 2],
) {
    let kept = if axes[0].len > 4 { join(axes) } else { axes.len() };
    let (Axis { len, strides: [stride] }, rows) = (axes[0], &axes[1..kept]);
    let ahead = rows.first().map_or(0, |axis| axis.strides[0].wrapping_mul(AHEAD));
    let each_row = {
        #[inline(always)]
        |len: usize, stride: isize| {
            for_each(
                rows,
                [0],
                #[inline(always)]
                |[row]| {
                    for (ghost, owner) in ghosts.into_iter().zip(owners) {
                        prefetch(ghost.wrapping_byte_offset(row.wrapping_add(ahead)).cast());
                        // SAFETY: these are two of the caller's rows.
                        unsafe {
                            How::meet(ghost.byte_offset(row), owner.byte_offset(row), len, stride)
                        };
                    }
                },
            );
        }
    };
    // The usual widths each get a loop that knows its row.
    let dense = size_of::<T>() as isize;
    match (len, stride == dense) {
        (1, _) => each_row(1, dense),
        (2, true) => each_row(2, dense),
        (3, true) => each_row(3, dense),
        (4, true) => each_row(4, dense),
        _ => each_row(len, stride),
    }
}
