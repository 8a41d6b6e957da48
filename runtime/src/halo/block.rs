//! Where the ghosts of one block lie, and the cells that they stand for.

use core::array::from_fn;
use core::ops::Range;

use crate::{Descriptor, Error};

/// A box of cells, as its indices on each axis.
pub(crate) type Cells<const RANK: usize> = [Range<usize>; RANK];

/// Which ghosts a [`Halo`](super::Halo) has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stencil {
    /// Those on the faces, for a stencil that steps along one axis at a time.
    Star,
    /// Those on the edges and corners too.
    Box,
}

/// The owned cells of a block, and the ghosts round them.
#[derive(Clone, Copy, Debug)]
#[allow(unnameable_types, reason = "only a hidden method takes it")]
pub struct Block<const RANK: usize> {
    /// With the ghosts.
    pub(crate) shape: [usize; RANK],
    pub(crate) widths: [usize; RANK],
    pub(crate) stencil: Stencil,
    /// Each axis once, in the order of memory, slowest first.
    pub(crate) order: [usize; RANK],
    /// Whether the block is its own neighbour on each axis.
    pub(crate) wraps: [bool; RANK],
    /// Whether another block lies below it, and whether one lies above, on each axis.
    pub(crate) borders: [[bool; 2]; RANK],
}

impl<const RANK: usize> Block<RANK> {
    /// Checks that the ghosts fit, and that a neighbour's can be filled from the owned cells.
    pub(crate) fn check(&self) -> Result<(), Error> {
        for (axis, (len, width)) in self.shape.into_iter().zip(self.widths).enumerate() {
            let is_sent = self.wraps[axis] || self.borders[axis] != [false; 2];
            let (rule, limit) = match len.checked_sub(width.saturating_mul(2)) {
                None => ("the ghosts of both ends must fit in a length of", len),
                Some(owned) if is_sent && owned < width => {
                    ("a block must be as thick as its ghosts, and one owns only", owned)
                }
                Some(_) => continue,
            };
            let (call, argument, entry) = ("Halo", "widths", Some(axis));
            let (value, limit) = (width as i128, limit as i128);
            return Err(Error::BadArgument { call, argument, entry, value, rule, limit });
        }
        Ok(())
    }

    /// The indices of the ghosts at one end of `axis`, and of as many owned cells next to them.
    #[inline]
    pub(crate) fn layers(&self, axis: usize, is_high: bool) -> [Range<usize>; 2] {
        let (len, width) = (self.shape[axis], self.widths[axis]);
        let starts = if is_high { [len - width, len - 2 * width] } else { [0, width] };
        starts.map(|start| start..start + width)
    }

    /// The indices of `axis` that a layer across another axis spans. For a box stencil those take in
    /// the ghosts beyond a wall, and the ghosts of a wrapped axis once it `is_filled`.
    #[inline]
    pub(crate) fn span(&self, axis: usize, is_filled: bool) -> Range<usize> {
        let is_known = self.stencil == Stencil::Box && (is_filled || !self.wraps[axis]);
        let [low, high] = self.borders[axis]
            .map(|border| if is_known && !border { 0 } else { self.widths[axis] });
        low..self.shape[axis] - high
    }

    /// The `cells` of a field, with their axes in the block's order.
    #[inline(always)]
    pub(super) fn part(&self, field: Descriptor<RANK>, cells: &Cells<RANK>) -> Descriptor<RANK> {
        assert!(cells.iter().zip(field.shape()).all(|(range, len)| range.end <= len));
        let shape = self.order.map(|axis| cells[axis].len());
        let strides = self.order.map(|axis| field.strides()[axis]);
        // Where there are no cells, the strides may be anything.
        let shifts = cells.iter().zip(field.strides()).filter(|_| !shape.contains(&0));
        let shift: isize = shifts.map(|(range, stride)| range.start as isize * stride).sum();
        Descriptor::from_parts(
            field.elem_size(),
            field.offset().wrapping_add_signed(shift),
            shape,
            strides,
        )
    }

    /// The owned cells that are out of reach of other blocks.
    pub(super) fn inner(&self) -> Cells<RANK> {
        from_fn(|axis| {
            let (len, width) = (self.shape[axis], self.widths[axis]);
            let [low, high] = self.borders[axis].map(|border| width * (1 + usize::from(border)));
            low..low.max(len - high)
        })
    }

    /// The other owned cells, as boxes that share none.
    pub(super) fn shell(&self) -> impl Iterator<Item = Cells<RANK>> {
        let inner = self.inner();
        let mut rest = from_fn(|axis| self.widths[axis]..self.shape[axis] - self.widths[axis]);
        self.order.into_iter().flat_map(move |axis| {
            let [mut low, mut high]: [Cells<RANK>; 2] = [rest.clone(), rest.clone()];
            (low[axis].end, high[axis].start) = (inner[axis].start, inner[axis].end);
            rest[axis] = inner[axis].clone();
            [low, high]
        })
    }

    /// `cells` and all that their stencils reach.
    pub(super) fn window(&self, cells: &Cells<RANK>) -> Cells<RANK> {
        from_fn(|axis| cells[axis].start - self.widths[axis]..cells[axis].end + self.widths[axis])
    }
}
