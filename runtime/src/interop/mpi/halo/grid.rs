//! The blocks of all the ranks: whether they fit together, and where one meets the others.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::array::from_fn;

use mpi::Rank;
use mpi::topology::CartesianCommunicator;
use mpi::traits::Communicator;

use crate::Error;
use crate::halo::{Block, Cells, Fields, Halo, Stencil, Summary};
use crate::mpi::PackedCollectives;

pub(super) const CALL: &str = "Halo::across";

/// Ranks along each axis, numbered with the last axis fastest, as MPI does.
pub(super) struct Grid<const RANK: usize> {
    ranks: [usize; RANK],
    periodic: [bool; RANK],
    rank: usize,
}

/// Where a block meets one other rank's, which may be on several sides. That rank's lists pair
/// with these crosswise: its `ghosts[i]` stand for this block's `owned[i]`.
#[derive(Default)]
pub(super) struct Border<const RANK: usize> {
    pub(super) owned: Vec<Cells<RANK>>,
    pub(super) ghosts: Vec<Cells<RANK>>,
}

/// What a rank tells the others: its block's shape, widths and order of axes, whether its stencil is
/// a box, and whether its fields have one shape, with their count, size and scalars.
type Proposal<const RANK: usize> = ([[usize; RANK]; 3], bool, (bool, usize, usize, u64));

impl<const RANK: usize> Grid<RANK> {
    /// This rank's block. Every rank checks all of them, so that all find the same mistake.
    pub(super) fn agree(
        communicator: &CartesianCommunicator,
        fields: &mut impl Fields<RANK>,
        widths: [usize; RANK],
        stencil: Stencil,
    ) -> Result<(Self, Block<RANK>, Summary), Error> {
        let (shape, order) = Halo::shape_and_order(fields);
        let summary = Summary::of(fields, shape);
        let Summary { count, size, scalars } = summary.unwrap_or_default();
        let mine: Proposal<RANK> = (
            [shape, widths, order],
            stencil == Stencil::Box,
            (summary.is_ok(), count, size, scalars),
        );
        let mut all = alloc::vec![mine; communicator.size() as usize];
        communicator.all_gather_packed(&mine, &mut all)?;

        let (grid, summary) = (Self::of(communicator)?, summary?);
        if let Some(rank) = all.iter().position(|(.., (is_one_shape, ..))| !is_one_shape) {
            return Err(bad_peer(rank, "has fields of different shapes"));
        }
        // Messages are in the order of rank 0's memory.
        let [.., order] = all[0].0;
        (0..all.len()).try_for_each(|rank| grid.compare(rank, &all))?;
        for (rank, ([shape, ..], ..)) in all.iter().enumerate() {
            grid.block(rank, *shape, widths, stencil, order).check()?;
        }
        let block = grid.block(grid.rank, shape, widths, stencil, order);
        Ok((grid, block, summary))
    }

    fn of(communicator: &CartesianCommunicator) -> Result<Self, Error> {
        let layout = communicator.get_layout();
        if layout.dims.len() != RANK {
            return Err(Error::BadArgument {
                call: CALL,
                argument: "the communicator's number of dimensions",
                entry: None,
                value: layout.dims.len() as i128,
                rule: "the fields' number of axes is",
                limit: RANK as i128,
            });
        }
        let ranks = from_fn(|axis| layout.dims[axis] as usize);
        let periodic = from_fn(|axis| layout.periods[axis]);
        Ok(Self { ranks, periodic, rank: communicator.rank() as usize })
    }

    /// Compares the proposal of `rank` with those of the ranks before it.
    fn compare(&self, rank: usize, all: &[Proposal<RANK>]) -> Result<(), Error> {
        let same = |what, entry, other: usize, value: &dyn Fn(&Proposal<RANK>) -> usize| {
            let values = [value(&all[other]), value(&all[rank])];
            let ranks = [other as Rank, rank as Rank];
            let differ = Error::RanksDiffer { call: CALL, what, entry, ranks, values };
            if values[0] == values[1] { Ok(()) } else { Err(differ) }
        };
        same("the number of fields", None, 0, &|&(.., (_, count, ..))| count)?;
        let ((_, is_box, fields), (_, first_is_box, first_fields)) = (all[rank], all[0]);
        if fields != first_fields {
            return Err(bad_peer(
                rank,
                "has fields of other scalars than rank 0, or in another order",
            ));
        }
        if is_box != first_is_box {
            return Err(bad_peer(rank, "has another stencil than rank 0"));
        }
        for axis in 0..RANK {
            same("widths", Some(axis), 0, &|([_, widths, _], ..)| widths[axis])?;
            let first_alongside = self.coordinate(rank, axis) * self.stride(axis);
            same("shape", Some(axis), first_alongside, &|([shape, ..], ..)| shape[axis])?;
        }
        Ok(())
    }

    fn block(
        &self,
        rank: usize,
        shape: [usize; RANK],
        widths: [usize; RANK],
        stencil: Stencil,
        order: [usize; RANK],
    ) -> Block<RANK> {
        let wraps = from_fn(|axis| self.periodic[axis] && self.ranks[axis] == 1);
        let borders = from_fn(|axis| {
            [false, true]
                .map(|is_high| self.next(rank, axis, is_high).is_some_and(|next| next != rank))
        });
        Block { shape, widths, stencil, order, wraps, borders }
    }

    /// From one rank to the next along `axis`.
    fn stride(&self, axis: usize) -> usize {
        self.ranks[axis + 1..].iter().product()
    }

    fn coordinate(&self, rank: usize, axis: usize) -> usize {
        rank / self.stride(axis) % self.ranks[axis]
    }

    /// The rank beside `rank` on `axis`, unless a wall is there.
    fn next(&self, rank: usize, axis: usize, is_high: bool) -> Option<usize> {
        let (at, len) = (self.coordinate(rank, axis), self.ranks[axis]);
        let next = if is_high { at + 1 } else { at + len - 1 } % len;
        let is_wall = !self.periodic[axis] && at == if is_high { len - 1 } else { 0 };
        (!is_wall).then(|| rank - at * self.stride(axis) + next * self.stride(axis))
    }

    /// The borders of this rank's block, by the rank on the other side.
    pub(super) fn borders(&self, block: &Block<RANK>) -> BTreeMap<Rank, Border<RANK>> {
        let mut borders = BTreeMap::<Rank, Border<RANK>>::new();
        // What one rank sends in some direction, the other receives from the opposite one.
        for direction in self.directions(block) {
            if let Some((rank, [_, owned])) = self.side(block, direction) {
                borders.entry(rank).or_default().owned.push(owned);
            }
            let opposite = direction.map(|step| step.map(|is_high| !is_high));
            if let Some((rank, [ghosts, _])) = self.side(block, opposite) {
                borders.entry(rank).or_default().ghosts.push(ghosts);
            }
        }
        borders
    }

    /// The ways to another rank, the same on all ranks. On each axis one stays, or steps up or down.
    fn directions(&self, block: &Block<RANK>) -> Vec<[Option<bool>; RANK]> {
        let mut directions = alloc::vec![[None; RANK]];
        for axis in (0..RANK).filter(|&axis| self.ranks[axis] > 1 && block.widths[axis] > 0) {
            let extended = if block.stencil == Stencil::Box { directions.len() } else { 1 };
            for (index, is_high) in (0..extended).flat_map(|index| [(index, false), (index, true)])
            {
                let mut direction = directions[index];
                direction[axis] = Some(is_high);
                directions.push(direction);
            }
        }
        directions.split_off(1)
    }

    /// The rank that lies in `direction`, the ghosts on that side, and the owned cells next to them.
    fn side(
        &self,
        block: &Block<RANK>,
        direction: [Option<bool>; RANK],
    ) -> Option<(Rank, [Cells<RANK>; 2])> {
        let mut ghosts: Cells<RANK> = from_fn(|axis| block.span(axis, true));
        let (mut rank, mut owned) = (self.rank, ghosts.clone());
        for (axis, step) in direction.into_iter().enumerate() {
            let Some(is_high) = step else { continue };
            rank = self.next(rank, axis, is_high)?;
            [ghosts[axis], owned[axis]] = block.layers(axis, is_high);
        }
        Some((rank as Rank, [ghosts, owned]))
    }
}

fn bad_peer(rank: usize, reason: &'static str) -> Error {
    Error::BadPeer { call: CALL, rank: rank as Rank, reason }
}
