//! A [`Halo`] across the ranks of a Cartesian communicator.

mod grid;
mod link;
mod links;
mod pieces;
mod posted;
#[cfg(target_os = "linux")]
mod shared;

use alloc::boxed::Box;

use mpi::topology::CartesianCommunicator;
use mpi::traits::Communicator;

use super::failure::{check_thread, forgiving};
use super::private::Private;
use crate::Error;
use crate::halo::{Fields, Halo, Stencil};
use grid::{CALL, Grid};
use links::Links;

impl<const RANK: usize> Halo<RANK> {
    /// Plans the halo of this rank's block of `grid`, for fields like these. Their shape includes
    /// the ghosts, of which each axis has its entry in `widths` at either end. The axes are the
    /// dimensions of `grid`, which says which are periodic.
    ///
    /// Every rank of `grid` calls this, and then takes the same steps. A step sends one message to
    /// each neighbour, on a communicator of its own or through shared memory. The halo may outlive
    /// `grid`, and dropping it waits for no other rank, unless a panic has cut a step short.
    ///
    /// ```
    /// use mpi::traits::Communicator;
    /// use stridewise::halo::{Halo, Stencil};
    /// use stridewise::section;
    ///
    /// let universe = mpi::initialize().unwrap();
    /// let world = universe.world();
    /// let ring = world.create_cartesian_communicator(&[world.size()], &[true], false).unwrap();
    /// let (mut heat, mut owner) = ([0.0, 1.5, 2.5, 0.0], [world.rank(); 4]);
    /// let mut fields = (section![mut heat[..]], section![mut owner[..]]);
    /// let mut halo = Halo::across(&ring, &mut fields, [1], Stencil::Star)?;
    /// halo.exchange(&mut fields)?;
    /// assert_eq!((heat[3], owner[3]), (1.5, (world.rank() + 1) % world.size()));
    /// # Ok::<(), stridewise::Error>(())
    /// ```
    ///
    /// # Errors
    /// These reach every rank. [`Error::RanksDiffer`] if the ranks differ in their grid, widths or
    /// number of fields or axes, or blocks side by side in their lengths. [`Error::BadPeer`] if they differ
    /// in their stencil or scalars, or the fields of one in shape. [`Error::BadArgument`] if a block
    /// with a neighbour owns fewer cells than the width, or `grid` does not have `RANK` dimensions.
    pub fn across(
        grid: &CartesianCommunicator,
        fields: &mut impl Fields<RANK>,
        widths: [usize; RANK],
        stencil: Stencil,
    ) -> Result<Self, Error> {
        check_thread(CALL)?;
        let (agreed, block, fields) = Grid::agree(grid, fields, widths, stencil)?;
        let private = Private::duplicate(forgiving(grid))?;
        let links = Links::open(private, grid.rank(), &block, fields.size, agreed.borders(&block))?;
        Ok(Self { block, fields, neighbours: Some(Box::new(links)) })
    }
}
