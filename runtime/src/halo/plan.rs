//! The halo itself: what a step does, and in which order.

use core::cmp::Reverse;
use core::fmt::Debug;
use core::ops::Range;
use core::panic::{RefUnwindSafe, UnwindSafe};

use super::block::{Block, Cells, Stencil};
use super::fields::{Fields, Summary, Visit, Windows};
use super::store::Sum;
use crate::Error;

/// The ghost cells round one block of a grid, and where their values come from.
///
/// The block is one or more [`Fields`] of one shape. On each axis the first and last `width`
/// indices are *ghosts*, and the rest are *owned*. A ghost stands for a cell that the next block
/// owns, which on a periodic axis may be this one. Past the end of any other axis lies a *wall*.
/// The ghosts there are yours to set, and under [`Stencil::Box`] they travel along the other axes
/// as owned cells do.
///
/// [`new`](Self::new) plans it for one process, and with the `mpi` feature `across` does so for a
/// Cartesian communicator. No step allocates.
///
/// ```
/// use stridewise::halo::{Halo, Stencil};
/// use stridewise::section;
///
/// let mut line = [0, 1, 2, 3, 0];
/// let mut u = section![mut line[..]];
/// let mut halo = Halo::new(&mut u, [1], [true], Stencil::Star)?;
/// halo.exchange(&mut u)?;
/// assert_eq!(u, [3, 1, 2, 3, 1]);
/// halo.accumulate(&mut u)?;
/// assert_eq!(section![u[1:^1]], [2, 2, 6]);
/// # Ok::<(), stridewise::Error>(())
/// ```
///
/// # Errors
/// A step gives [`Error::ShapeMismatch`] or [`Error::UnplannedFields`], with nothing written,
/// unless its fields have the shape and the scalars of those that were planned for.
///
/// Across ranks, the neighbours then get [`Error::BadPeer`], as they do if they take different
/// kinds of step. They have stored nothing from other ranks, and the halo can be used again.
#[derive(Debug)]
pub struct Halo<const RANK: usize> {
    pub(crate) block: Block<RANK>,
    pub(crate) fields: Summary,
    pub(crate) neighbours: Option<Owner<dyn Neighbours<RANK>>>,
}

#[cfg(feature = "alloc")]
type Owner<T> = alloc::boxed::Box<T>;
/// With no heap there are never any neighbours.
#[cfg(not(feature = "alloc"))]
type Owner<T> = &'static mut T;

/// What a block does in one step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Step {
    Exchange,
    Accumulate,
    /// Nothing, since its fields are not those of the plan.
    Refuse,
}

/// [`Fields::each`], for fields whose type is erased.
pub(crate) type EachField<'a, const RANK: usize> = &'a mut dyn FnMut(Visit<'_, RANK>);

/// The other blocks. Each step sends to all of them, and then receives from all.
pub(crate) trait Neighbours<const RANK: usize>:
    Debug + Send + Sync + UnwindSafe + RefUnwindSafe
{
    fn send(&mut self, step: Step, fields: EachField<'_, RANK>) -> Result<(), Error>;
    fn receive(&mut self, fields: EachField<'_, RANK>) -> Result<(), Error>;
    /// Both halves of an exchange, which may take turns.
    fn exchange(&mut self, fields: EachField<'_, RANK>) -> Result<(), Error>;
}

impl<const RANK: usize> Halo<RANK> {
    /// Plans the halo of a grid that is all in this process, for fields like these. Their shape
    /// includes the ghosts, of which each axis has its entry in `widths` at either end.
    ///
    /// ```
    /// use stridewise::halo::{Halo, Stencil};
    /// use stridewise::section;
    ///
    /// // The first axis wraps, and the second has walls.
    /// let mut grid = [[0, 0, 0], [0, 1, 0], [0, 2, 0], [0, 0, 0]];
    /// let mut u = section![mut grid[..][..]];
    /// Halo::new(&mut u, [1, 1], [true, false], Stencil::Star)?.exchange(&mut u)?;
    /// assert_eq!(grid, [[0, 2, 0], [0, 1, 0], [0, 2, 0], [0, 1, 0]]);
    /// # Ok::<(), stridewise::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::ShapeMismatch`] if the fields differ in shape, and [`Error::BadArgument`] if the
    /// ghosts do not fit, or a `periodic` axis owns fewer cells than its width.
    pub fn new(
        fields: &mut impl Fields<RANK>,
        widths: [usize; RANK],
        periodic: [bool; RANK],
        stencil: Stencil,
    ) -> Result<Self, Error> {
        let (shape, order) = Self::shape_and_order(fields);
        let borders = [[false; 2]; RANK];
        let block = Block { shape, widths, stencil, order, wraps: periodic, borders };
        block.check()?;
        Ok(Self { block, fields: Summary::of(fields, shape)?, neighbours: None })
    }

    /// The shape of the first field, and its axes from the slowest in memory to the fastest.
    pub(crate) fn shape_and_order(
        fields: &mut impl Fields<RANK>,
    ) -> ([usize; RANK], [usize; RANK]) {
        let (mut first, mut order) = (None, core::array::from_fn(|axis| axis));
        fields.each(&mut |field| first = first.or(Some(field.describe().0)));
        let (shape, strides) =
            first.map_or(([0; RANK], [0; RANK]), |of| (of.shape(), of.strides()));
        order.sort_unstable_by_key(|&axis| (Reverse(strides[axis].unsigned_abs()), axis));
        (shape, order)
    }

    /// Fills each ghost with the value of its owner.
    ///
    /// ```
    /// use stridewise::halo::{Halo, Stencil};
    /// use stridewise::section;
    ///
    /// let mut line = [0, 0, 1, 2, 3, 0, 0];
    /// let mut u = section![mut line[..]];
    /// Halo::new(&mut u, [2], [true], Stencil::Star)?.exchange(&mut u)?;
    /// assert_eq!(line, [2, 3, 1, 2, 3, 1, 2]);
    /// # Ok::<(), stridewise::Error>(())
    /// ```
    ///
    /// # Errors
    /// [Those of any step](Self#errors).
    pub fn exchange(&mut self, fields: &mut impl Fields<RANK>) -> Result<(), Error> {
        self.fill_own(fields)?;
        let Some(neighbours) = &mut self.neighbours else { return Ok(()) };
        neighbours.exchange(&mut |visit| fields.each(visit))
    }

    /// Fills the ghosts, and has `compute` work on every owned cell once, as much as it can while
    /// the messages travel.
    ///
    /// `compute` gets a *window* on the fields, and the indices of a box of owned cells. The window
    /// is that box with a width more at each end of each axis. The first box is the inner one, whose
    /// window needs nothing from another rank. The boxes of the shell follow once the ghosts have
    /// come. Empty boxes are left out.
    ///
    /// ```
    /// use stridewise::halo::{Halo, Stencil};
    /// use stridewise::section;
    ///
    /// let (mut line, mut slope) = ([0, 1, 4, 9, 0], [0; 5]);
    /// let mut u = section![mut line[..]];
    /// let mut halo = Halo::new(&mut u, [1], [true], Stencil::Star)?;
    /// halo.exchange_overlapped(&mut u, |u, [x]| section![slope[x.start:x.end] = u[2:] - u[:^2]])?;
    /// assert_eq!(slope, [0, -5, 8, -3, 0]);
    /// # Ok::<(), stridewise::Error>(())
    /// ```
    ///
    /// # Errors
    /// [Those of any step](Self#errors). The shell is not computed then.
    pub fn exchange_overlapped<F: Fields<RANK>>(
        &mut self,
        fields: &mut F,
        mut compute: impl FnMut(<F as Windows<'_, RANK>>::Window, [Range<usize>; RANK]),
    ) -> Result<(), Error> {
        let block = self.block;
        let mut compute = |fields: &F, cells: Cells<RANK>| {
            if !cells.iter().any(Range::is_empty) {
                compute(fields.window(&block.window(&cells)), cells);
            }
        };
        self.fill_own(fields)?;
        self.send(Step::Exchange, fields)?;
        compute(fields, block.inner());
        self.receive(fields)?;
        block.shell().for_each(|cells| compute(fields, cells));
        Ok(())
    }

    /// Adds each ghost to its owner with `+=`, in an order that is the same on every run. It is the
    /// reverse of [`exchange`](Self::exchange). Ghosts may be left with partial sums.
    ///
    /// ```
    /// use stridewise::halo::{Halo, Stencil};
    /// use stridewise::section;
    ///
    /// let mut charge = [10, 1, 2, 3, 20];
    /// let mut u = section![mut charge[..]];
    /// Halo::new(&mut u, [1], [true], Stencil::Star)?.accumulate(&mut u)?;
    /// assert_eq!(section![charge[1:^1]], [21, 2, 13]);
    /// # Ok::<(), stridewise::Error>(())
    /// ```
    ///
    /// # Errors
    /// [Those of any step](Self#errors).
    pub fn accumulate(&mut self, fields: &mut impl Fields<RANK, Sum>) -> Result<(), Error> {
        self.admit(fields)?;
        self.send(Step::Accumulate, fields)?;
        self.receive(fields)?;
        fields.each(&mut |field| field.wrap(&self.block));
        Ok(())
    }

    /// The block's own ghosts come first, since the layers that it sends take them in.
    fn fill_own(&mut self, fields: &mut impl Fields<RANK>) -> Result<(), Error> {
        self.admit(fields)?;
        fields.each(&mut |field| field.wrap(&self.block));
        Ok(())
    }

    /// Checks `fields` against the plan. The neighbours hear of a refusal, and so do not wait.
    fn admit<How>(&mut self, fields: &mut impl Fields<RANK, How>) -> Result<(), Error> {
        let error = match Summary::of(fields, self.block.shape) {
            Ok(given) if given == self.fields => return Ok(()),
            Ok(given) => Error::UnplannedFields { planned: self.fields.count, given: given.count },
            Err(error) => error,
        };
        self.send(Step::Refuse, fields).and_then(|()| self.receive(fields)).and(Err(error))
    }

    fn send<How>(&mut self, step: Step, fields: &mut impl Fields<RANK, How>) -> Result<(), Error> {
        let Some(neighbours) = &mut self.neighbours else { return Ok(()) };
        neighbours.send(step, &mut |visit| fields.each(visit))
    }

    fn receive<How>(&mut self, fields: &mut impl Fields<RANK, How>) -> Result<(), Error> {
        let Some(neighbours) = &mut self.neighbours else { return Ok(()) };
        neighbours.receive(&mut |visit| fields.each(visit))
    }
}
