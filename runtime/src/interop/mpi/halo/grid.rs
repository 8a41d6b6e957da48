//! The blocks of all the ranks: whether they fit together, and where one meets the others.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::array::from_fn;

use mpi::Rank;
use mpi::topology::CartesianCommunicator;
use mpi::traits::Communicator;

use crate::halo::{Block, Cells, Fields, Halo, Stencil, Summary};
use crate::mpi::PackedCollectives;
use crate::{Datatype, Error};

pub(super) const CALL: &str = "Halo::across";
const DIMENSIONS: &str = "the communicator's number of dimensions";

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

/// What a rank tells the others of its block.
#[derive(Clone, Copy, Datatype)]
#[datatype(crate = "crate")]
struct Proposal<const RANK: usize> {
    shape: [usize; RANK],
    widths: [usize; RANK],
    order: [usize; RANK],
    is_box: bool,
    is_one_shape: bool,
    /// Their count, size and scalars.
    fields: (usize, usize, u64),
}

impl<const RANK: usize> Grid<RANK> {
    /// This rank's block. Every rank checks all of them, so that all find the same mistake.
    pub(super) fn agree(
        communicator: &CartesianCommunicator,
        fields: &mut impl Fields<RANK>,
        widths: [usize; RANK],
        stencil: Stencil,
    ) -> Result<(Self, Block<RANK>, Summary), Error> {
        let grid = Self::of(communicator)?;
        let (shape, order) = Halo::shape_and_order(fields);
        let summary = Summary::of(fields, shape);
        let Summary { count, size, scalars } = summary.unwrap_or_default();
        let (is_box, is_one_shape) = (stencil == Stencil::Box, summary.is_ok());
        let fields = (count, size, scalars);
        let mine = Proposal { shape, widths, order, is_box, is_one_shape, fields };
        let (all, summary) = (gathered(communicator, mine)?, summary?);
        if let Some(rank) = all.iter().position(|proposal| !proposal.is_one_shape) {
            return Err(bad_peer(rank, "has fields of different shapes"));
        }
        // Messages are in the order of rank 0's memory.
        let order = all[0].order;
        (0..all.len()).try_for_each(|rank| grid.compare(rank, &all))?;
        for (rank, proposal) in all.iter().enumerate() {
            grid.block(rank, proposal.shape, widths, stencil, order).check()?;
        }
        let block = grid.block(grid.rank, shape, widths, stencil, order);
        Ok((grid, block, summary))
    }

    /// The grid of `communicator`, if every rank has the same. MPI does not compare what they made
    /// it from.
    fn of(communicator: &CartesianCommunicator) -> Result<Self, Error> {
        let layout = communicator.get_layout();
        let counts = gathered(communicator, [RANK, layout.dims.len()])?;
        for rank in 0..counts.len() {
            same("the fields' number of axes", None, [0, rank], |rank| counts[rank][0])?;
            same(DIMENSIONS, None, [0, rank], |rank| counts[rank][1])?;
        }
        if layout.dims.len() != RANK {
            return Err(Error::BadArgument {
                call: CALL,
                argument: DIMENSIONS,
                entry: None,
                value: layout.dims.len() as i128,
                rule: "the fields' number of axes is",
                limit: RANK as i128,
            });
        }
        let ranks: [usize; RANK] = from_fn(|axis| layout.dims[axis] as usize);
        let periodic: [bool; RANK] = from_fn(|axis| layout.periods[axis]);
        let all = gathered(communicator, (ranks, periodic))?;
        for (rank, axis) in (0..all.len()).flat_map(|rank| (0..RANK).map(move |axis| (rank, axis)))
        {
            let (entry, pair) = (Some(axis), [0, rank]);
            same("the communicator's dims", entry, pair, |rank| all[rank].0[axis])?;
            same("the communicator's periods", entry, pair, |rank| all[rank].1[axis].into())?;
        }
        Ok(Self { ranks, periodic, rank: communicator.rank() as usize })
    }

    /// Compares the proposal of `rank` with those of the ranks before it.
    fn compare(&self, rank: usize, all: &[Proposal<RANK>]) -> Result<(), Error> {
        same("the number of fields", None, [0, rank], |rank| all[rank].fields.0)?;
        if all[rank].fields != all[0].fields {
            return Err(bad_peer(
                rank,
                "has fields of other scalars than rank 0, or in another order",
            ));
        }
        if all[rank].is_box != all[0].is_box {
            return Err(bad_peer(rank, "has another stencil than rank 0"));
        }
        for axis in 0..RANK {
            same("widths", Some(axis), [0, rank], |rank| all[rank].widths[axis])?;
            let first_alongside = self.coordinate(rank, axis) * self.stride(axis);
            same("shape", Some(axis), [first_alongside, rank], |rank| all[rank].shape[axis])?;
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

/// Every rank's `mine`.
fn gathered<T: Datatype + Copy>(
    communicator: &CartesianCommunicator,
    mine: T,
) -> Result<Vec<T>, Error> {
    let mut all = alloc::vec![mine; communicator.size() as usize];
    communicator.all_gather_packed(&mine, &mut all).map(|()| all)
}

/// Checks that two `ranks` have the same `value` of `what`.
fn same(
    what: &'static str,
    entry: Option<usize>,
    ranks: [usize; 2],
    value: impl Fn(usize) -> usize,
) -> Result<(), Error> {
    let (values, ranks) = (ranks.map(value), ranks.map(|rank| rank as Rank));
    let differ = Error::RanksDiffer { call: CALL, what, entry, ranks, values };
    if values[0] == values[1] { Ok(()) } else { Err(differ) }
}

fn bad_peer(rank: usize, reason: &'static str) -> Error {
    Error::BadPeer { call: CALL, rank: rank as Rank, reason }
}
