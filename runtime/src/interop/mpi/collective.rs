//! Packed collectives.

use alloc::vec::Vec;

use mpi::traits::{Communicator, Root};

use super::Reduction;
use super::agreement::{Call, Pattern};
use super::uneven::Uneven;
use crate::{Datatype, Error, Pack, Unpack};

/// Collectives with a root, over anything that packs. Every rsmpi [`Root`] has these methods.
///
/// A *share* is one rank's bytes, and a *whole* is every rank's share, in rank order. They may
/// have any shapes and sizes, but all shares hold the same scalars. All ranks must make the matching
/// `_packed` call.
///
/// ```
/// use mpi::traits::Communicator;
/// use stridewise::mpi::PackedRoot;
/// use stridewise::section;
///
/// let universe = mpi::initialize().unwrap();
/// let world = universe.world();
/// let (root, mine) = (world.process_at_rank(0), [world.rank(), -1, 7]);
/// if root.is_self() {
///     let mut all = vec![[0; 2]; world.size() as usize];
///     root.gather_packed_root(&section![mine[::2]], &mut all)?;
///     assert_eq!(all.last(), Some(&[world.size() - 1, 7]));
/// } else {
///     root.gather_packed(&section![mine[::2]])?;
/// }
/// # Ok::<(), stridewise::Error>(())
/// ```
///
/// # Errors
/// These reach every rank, with nothing written: [`Error::BadArgument`] if shares differ in size or
/// a whole is not their sum, if the ranks disagree on the root, or for an intercommunicator;
/// [`Error::CollectiveScalars`] if shares differ in their scalars; and [`Error::Foreign`] if the
/// ranks call different collectives. [`Error::InvalidValue`] reaches only the ranks that were to
/// store the value.
///
/// # Uneven shares
/// The `_uneven` forms take a list with an entry for each rank in place of a whole, and each share
/// may have its own size and scalars, or be empty. The `_extend` forms learn the sizes themselves,
/// and append records to a `Vec` in rank order, as [`unpack_extend`](crate::unpack_extend) does. One
/// call may mix the two forms. Every rank gets [`Error::BadShare`] if some share does not suit what
/// receives it, and [`Error::BadArgument`] if some list has the wrong length.
pub trait PackedRoot: Root {
    /// Copies the root's `data` to that of every other rank.
    fn broadcast_packed<U: Unpack + ?Sized>(&self, data: &mut U) -> Result<(), Error> {
        let call = Call::new(Pattern::Broadcast, self.as_communicator(), data)?;
        call.rooted(self.root_rank(), None).agree()?.broadcast(data)
    }

    /// Gives `share` to the root. The root calls [`gather_packed_root`](Self::gather_packed_root).
    fn gather_packed<P: Pack + ?Sized>(&self, share: &P) -> Result<(), Error> {
        let ranks = self.as_communicator();
        let call = Call::new(Pattern::Gather, ranks, share)?.rooted(self.root_rank(), Some(false));
        call.agree()?.exchange(share, &mut ())
    }

    /// On the root, stores its own `share` and the others' in `whole`.
    fn gather_packed_root<P: Pack + ?Sized, U: Unpack + ?Sized>(
        &self,
        share: &P,
        whole: &mut U,
    ) -> Result<(), Error> {
        let ranks = self.as_communicator();
        let call = Call::new(Pattern::Gather, ranks, share)?.rooted(self.root_rank(), Some(true));
        call.whole(whole).agree()?.exchange(share, whole)
    }

    /// Takes `share` from the root. The root calls
    /// [`scatter_packed_root`](Self::scatter_packed_root).
    fn scatter_packed<U: Unpack + ?Sized>(&self, share: &mut U) -> Result<(), Error> {
        let ranks = self.as_communicator();
        let call = Call::new(Pattern::Scatter, ranks, share)?.rooted(self.root_rank(), Some(false));
        call.agree()?.exchange(&(), share)
    }

    /// On the root, deals out `whole`, and stores its own part in `share`.
    fn scatter_packed_root<P: Pack + ?Sized, U: Unpack + ?Sized>(
        &self,
        whole: &P,
        share: &mut U,
    ) -> Result<(), Error> {
        let ranks = self.as_communicator();
        let call = Call::new(Pattern::Scatter, ranks, share)?.rooted(self.root_rank(), Some(true));
        call.whole(whole).agree()?.exchange(whole, share)
    }

    /// Gives an [uneven](Self#uneven-shares) `share` to the root, which calls one of the next two.
    fn gather_packed_uneven<P: Pack + ?Sized>(&self, share: &P) -> Result<(), Error> {
        start(self, Pattern::Gather, false, [share])?.store::<()>([])
    }

    /// On the root, stores each rank's `share` in its entry of `targets`.
    fn gather_packed_uneven_root<P: Pack + ?Sized, U: Unpack>(
        &self,
        share: &P,
        targets: &mut [U],
    ) -> Result<(), Error> {
        start(self, Pattern::Gather, true, [share])?.store(targets)
    }

    /// On the root, appends every rank's `share` to `records`, and gives the count from each.
    fn gather_packed_extend_root<P: Pack + ?Sized, T: Datatype + Default>(
        &self,
        share: &P,
        records: &mut Vec<T>,
    ) -> Result<Vec<usize>, Error> {
        start(self, Pattern::Gather, true, [share])?.extend(records)
    }

    /// Takes an [uneven](Self#uneven-shares) `share` from the root.
    fn scatter_packed_uneven<U: Unpack + ?Sized>(&self, share: &mut U) -> Result<(), Error> {
        start::<_, ()>(self, Pattern::Scatter, false, [])?.store([share])
    }

    /// On the root, gives each rank its entry of `shares`, and stores its own in `share`.
    fn scatter_packed_uneven_root<P: Pack, U: Unpack + ?Sized>(
        &self,
        shares: &[P],
        share: &mut U,
    ) -> Result<(), Error> {
        start(self, Pattern::Scatter, true, shares)?.store([share])
    }

    /// Appends a share from the root to `records`, and gives how many there were.
    fn scatter_packed_extend<T: Datatype + Default>(
        &self,
        records: &mut Vec<T>,
    ) -> Result<usize, Error> {
        Ok(start::<_, ()>(self, Pattern::Scatter, false, [])?.extend(records)?[0])
    }

    /// On the root, gives each rank its entry of `shares`, and appends its own to `records`.
    fn scatter_packed_extend_root<P: Pack, T: Datatype + Default>(
        &self,
        shares: &[P],
        records: &mut Vec<T>,
    ) -> Result<usize, Error> {
        Ok(start(self, Pattern::Scatter, true, shares)?.extend(records)?[0])
    }

    /// Gives `data` to a reduction on the root. The root calls
    /// [`reduce_packed_root`](Self::reduce_packed_root), or its form in place.
    ///
    /// # Errors
    /// As for [`all_reduce_packed`](PackedCollectives::all_reduce_packed).
    fn reduce_packed<P: Pack + ?Sized>(&self, data: &P, reduction: Reduction) -> Result<(), Error> {
        let call = Call::new(Pattern::Reduce(reduction), self.as_communicator(), data)?;
        call.rooted(self.root_rank(), Some(false)).agree()?.reduce(data, &mut ())
    }

    /// On the root, combines its own `data` and the others' into `target`, as
    /// [`all_reduce_packed`](PackedCollectives::all_reduce_packed) does on every rank.
    fn reduce_packed_root<P: Pack + ?Sized, U: Unpack + ?Sized>(
        &self,
        data: &P,
        target: &mut U,
        reduction: Reduction,
    ) -> Result<(), Error> {
        let call = Call::new(Pattern::Reduce(reduction), self.as_communicator(), data)?;
        call.rooted(self.root_rank(), Some(true)).whole(target).agree()?.reduce(data, target)
    }

    /// [`reduce_packed_root`](Self::reduce_packed_root), with the result in place of `data`.
    fn reduce_packed_root_in_place<U: Unpack + ?Sized>(
        &self,
        data: &mut U,
        reduction: Reduction,
    ) -> Result<(), Error> {
        let call = Call::new(Pattern::Reduce(reduction), self.as_communicator(), data)?;
        call.rooted(self.root_rank(), Some(true)).agree()?.reduce_in_place(data)
    }
}

impl<R: Root + ?Sized> PackedRoot for R {}

/// Starts an uneven call with a root, in the root's form or the others'.
fn start<'a, R: Root + ?Sized, P: Pack + ?Sized>(
    root: &R,
    pattern: Pattern,
    as_root: bool,
    shares: impl IntoIterator<Item = &'a P>,
) -> Result<Uneven<'a, P>, Error> {
    Uneven::start(pattern, root.as_communicator(), Some((root.root_rank(), as_root)), shares)
}

/// Collectives with no root, over anything that packs. Every rsmpi [`Communicator`] has these
/// methods, whose terms and errors are those of [`PackedRoot`].
///
/// ```
/// use mpi::traits::Communicator;
/// use stridewise::mpi::PackedCollectives;
/// use stridewise::section;
///
/// let universe = mpi::initialize().unwrap();
/// let world = universe.world();
/// let mut table = vec![[0; 3]; world.size() as usize];
/// world.all_gather_packed(&(10 + world.rank()), &mut section![mut table[..][1]])?;
/// assert_eq!(table[0], [0, 10, 0]);
/// # Ok::<(), stridewise::Error>(())
/// ```
pub trait PackedCollectives: Communicator {
    /// Stores every rank's `share` in every rank's `whole`.
    fn all_gather_packed<P: Pack + ?Sized, U: Unpack + ?Sized>(
        &self,
        share: &P,
        whole: &mut U,
    ) -> Result<(), Error> {
        let call = Call::new(Pattern::AllGather, self, share)?;
        call.whole(whole).agree()?.exchange(share, whole)
    }

    /// Cuts `data` into an equal share for each rank, and stores in `target` the share from each.
    fn all_to_all_packed<P: Pack + ?Sized, U: Unpack + ?Sized>(
        &self,
        data: &P,
        target: &mut U,
    ) -> Result<(), Error> {
        let call = Call::new(Pattern::AllToAll, self, data)?;
        call.whole(target).agree()?.exchange(data, target)
    }

    /// Stores each rank's [uneven](PackedRoot#uneven-shares) `share` in its entry of `targets`, on
    /// every rank.
    fn all_gather_packed_uneven<P: Pack + ?Sized, U: Unpack>(
        &self,
        share: &P,
        targets: &mut [U],
    ) -> Result<(), Error> {
        Uneven::start(Pattern::AllGather, self, None, [share])?.store(targets)
    }

    /// Appends every rank's `share` to every rank's `records`, and gives the count from each.
    fn all_gather_packed_extend<P: Pack + ?Sized, T: Datatype + Default>(
        &self,
        share: &P,
        records: &mut Vec<T>,
    ) -> Result<Vec<usize>, Error> {
        Uneven::start(Pattern::AllGather, self, None, [share])?.extend(records)
    }

    /// Gives each rank its entry of `shares`, which may be [uneven](PackedRoot#uneven-shares), and
    /// stores what each gives in its entry of `targets`.
    fn all_to_all_packed_uneven<P: Pack, U: Unpack>(
        &self,
        shares: &[P],
        targets: &mut [U],
    ) -> Result<(), Error> {
        Uneven::start(Pattern::AllToAll, self, None, shares)?.store(targets)
    }

    /// Gives each rank its entry of `shares`, appends what all give to `records`, and gives the
    /// count from each.
    ///
    /// ```
    /// use mpi::traits::Communicator;
    /// use stridewise::mpi::PackedCollectives;
    ///
    /// let universe = mpi::initialize().unwrap();
    /// let world = universe.world();
    /// let (mut leaving, mut arrived) = (vec![vec![]; world.size() as usize], Vec::<i32>::new());
    /// for key in 0..10 {
    ///     leaving[(key % world.size()) as usize].push(key);
    /// }
    /// world.all_to_all_packed_extend(&leaving, &mut arrived)?;
    /// assert!(arrived.iter().all(|key| key % world.size() == world.rank()));
    /// # Ok::<(), stridewise::Error>(())
    /// ```
    fn all_to_all_packed_extend<P: Pack, T: Datatype + Default>(
        &self,
        shares: &[P],
        records: &mut Vec<T>,
    ) -> Result<Vec<usize>, Error> {
        Uneven::start(Pattern::AllToAll, self, None, shares)?.extend(records)
    }

    /// Combines the ranks' `data`, scalar by scalar in packed order, into every rank's `target`.
    /// They may have any shapes, and hold the same number of one type of scalar.
    ///
    /// ```
    /// use mpi::traits::Communicator;
    /// use stridewise::mpi::{PackedCollectives, Reduction};
    /// use stridewise::section;
    ///
    /// let universe = mpi::initialize().unwrap();
    /// let world = universe.world();
    /// let (mut table, mut total) = ([[1, 0], [2, world.rank()]], [0; 2]);
    /// world.all_reduce_packed(&section![table[..][0]], &mut total, Reduction::Sum)?;
    /// world.all_reduce_packed_in_place(&mut section![mut table[..][1]], Reduction::Max)?;
    /// assert_eq!((total[1], table[1][1]), (2 * world.size(), world.size() - 1));
    /// # Ok::<(), stridewise::Error>(())
    /// ```
    ///
    /// # Errors
    /// Those of [`PackedRoot`], and these, which also reach every rank with nothing written.
    /// [`Error::CollectiveOverflow`] if an integer sum or product does not fit its type.
    /// [`Error::BadReduction`] for scalars of several types, for plain bytes, for a sum or product of
    /// `bool` or `char`, and for a product of elements that hold pairs, as complex numbers do.
    fn all_reduce_packed<P: Pack + ?Sized, U: Unpack + ?Sized>(
        &self,
        data: &P,
        target: &mut U,
        reduction: Reduction,
    ) -> Result<(), Error> {
        let call = Call::new(Pattern::AllReduce(reduction), self, data)?;
        call.whole(target).agree()?.reduce(data, target)
    }

    /// [`all_reduce_packed`](Self::all_reduce_packed), with the result in place of `data`.
    fn all_reduce_packed_in_place<U: Unpack + ?Sized>(
        &self,
        data: &mut U,
        reduction: Reduction,
    ) -> Result<(), Error> {
        Call::new(Pattern::AllReduce(reduction), self, data)?.agree()?.reduce_in_place(data)
    }
}

impl<C: Communicator + ?Sized> PackedCollectives for C {}
