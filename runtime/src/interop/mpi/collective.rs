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
    ///
    #[doc = example!(root: Process, "let mut line = [world.rank() + 1; 3];
root.broadcast_packed(&mut section![mut line[::2]])?;
assert_eq!(line, [1, world.rank() + 1, 1]);")]
    fn broadcast_packed<U: Unpack + ?Sized>(&self, data: &mut U) -> Result<(), Error> {
        let call = Call::new(Pattern::Broadcast, self.as_communicator(), data)?;
        call.rooted(self.root_rank(), None).agree()?.broadcast(data)
    }

    /// Gives `share` to the root. The root calls [`gather_packed_root`](Self::gather_packed_root).
    ///
    #[doc = example!(root: Process, "if root.is_self() {
    let mut ranks = vec![0; world.size() as usize];
    root.gather_packed_root(&0, &mut ranks)?;
    assert!(ranks.into_iter().eq(0..world.size()));
} else {
    root.gather_packed(&world.rank())?;
}")]
    fn gather_packed<P: Pack + ?Sized>(&self, share: &P) -> Result<(), Error> {
        let ranks = self.as_communicator();
        let call = Call::new(Pattern::Gather, ranks, share)?.rooted(self.root_rank(), Some(false));
        call.agree()?.exchange(share, &mut ())
    }

    /// On the root, stores its own `share` and the others' in `whole`.
    ///
    #[doc = example!(root: Process, "let share = 10 + world.rank();
if root.is_self() {
    let mut table = vec![[0; 2]; world.size() as usize];
    root.gather_packed_root(&share, &mut section![mut table[..][1]])?;
    assert_eq!(table[0], [0, 10]);
} else {
    root.gather_packed(&share)?;
}")]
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
    ///
    #[doc = example!(root: Process, "let mut share = -1;
if root.is_self() {
    root.scatter_packed_root(&Vec::from_iter(0..world.size()), &mut share)?;
} else {
    root.scatter_packed(&mut share)?;
}
assert_eq!(share, world.rank());")]
    fn scatter_packed<U: Unpack + ?Sized>(&self, share: &mut U) -> Result<(), Error> {
        let ranks = self.as_communicator();
        let call = Call::new(Pattern::Scatter, ranks, share)?.rooted(self.root_rank(), Some(false));
        call.agree()?.exchange(&(), share)
    }

    /// On the root, deals out `whole`, and stores its own part in `share`.
    ///
    #[doc = example!(root: Process, "let mut row = [0; 2];
if root.is_self() {
    let table = vec![[1, 2, 3]; world.size() as usize];
    root.scatter_packed_root(&section![table[..][::2]], &mut row)?;
} else {
    root.scatter_packed(&mut row)?;
}
assert_eq!(row, [1, 3]);")]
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
    ///
    #[doc = example!(root: Process, "let share = vec![7; world.rank() as usize + 1];
if root.is_self() {
    let mut all = Vec::<i32>::new();
    let counts = root.gather_packed_extend_root(&share, &mut all)?;
    assert_eq!(all, vec![7; counts.iter().sum()]);
} else {
    root.gather_packed_uneven(&share)?;
}")]
    fn gather_packed_uneven<P: Pack + ?Sized>(&self, share: &P) -> Result<(), Error> {
        start(self, Pattern::Gather, false, [share])?.store::<()>([])
    }

    /// On the root, stores each rank's `share` in its entry of `targets`.
    ///
    #[doc = example!(root: Process, "let share = vec![7; world.rank() as usize + 1];
if root.is_self() {
    let mut targets = Vec::from_iter((1..=world.size() as usize).map(|len| vec![0; len]));
    root.gather_packed_uneven_root(&share, &mut targets)?;
    assert_eq!(targets[0], [7]);
} else {
    root.gather_packed_uneven(&share)?;
}")]
    fn gather_packed_uneven_root<P: Pack + ?Sized, U: Unpack>(
        &self,
        share: &P,
        targets: &mut [U],
    ) -> Result<(), Error> {
        start(self, Pattern::Gather, true, [share])?.store(targets)
    }

    /// On the root, appends every rank's `share` to `records`, and gives the count from each.
    ///
    #[doc = example!(root: Process, "let share = vec![7; world.rank() as usize + 1];
if root.is_self() {
    let counts = root.gather_packed_extend_root(&share, &mut Vec::<i32>::new())?;
    assert!(counts.into_iter().eq(1..=world.size() as usize));
} else {
    root.gather_packed_uneven(&share)?;
}")]
    fn gather_packed_extend_root<P: Pack + ?Sized, T: Datatype + Default>(
        &self,
        share: &P,
        records: &mut Vec<T>,
    ) -> Result<Vec<usize>, Error> {
        start(self, Pattern::Gather, true, [share])?.extend(records)
    }

    /// Takes an [uneven](Self#uneven-shares) `share` from the root.
    ///
    #[doc = example!(root: Process, "let mut share = vec![0; world.rank() as usize + 1];
if root.is_self() {
    let shares = Vec::from_iter((1..=world.size() as usize).map(|len| vec![7; len]));
    root.scatter_packed_uneven_root(&shares, &mut share)?;
} else {
    root.scatter_packed_uneven(&mut share)?;
}
assert!(share.iter().all(|&value| value == 7));")]
    fn scatter_packed_uneven<U: Unpack + ?Sized>(&self, share: &mut U) -> Result<(), Error> {
        start::<_, ()>(self, Pattern::Scatter, false, [])?.store([share])
    }

    /// On the root, gives each rank its entry of `shares`, and stores its own in `share`.
    ///
    #[doc = example!(root: Process, "// Rank r gets the first r + 1 values.
let mut share = vec![0; world.rank() as usize + 1];
if root.is_self() {
    let values = Vec::from_iter(1..=world.size());
    let shares = Vec::from_iter((1..=world.size()).map(|len| section![values[:len]]));
    root.scatter_packed_uneven_root(&shares, &mut share)?;
} else {
    root.scatter_packed_uneven(&mut share)?;
}
assert_eq!(share.last(), Some(&(world.rank() + 1)));")]
    fn scatter_packed_uneven_root<P: Pack, U: Unpack + ?Sized>(
        &self,
        shares: &[P],
        share: &mut U,
    ) -> Result<(), Error> {
        start(self, Pattern::Scatter, true, shares)?.store([share])
    }

    /// Appends a share from the root to `records`, and gives how many there were.
    ///
    #[doc = example!(root: Process, "let mut records = Vec::<i32>::new();
if root.is_self() {
    let shares = Vec::from_iter((1..=world.size() as usize).map(|len| vec![7; len]));
    root.scatter_packed_extend_root(&shares, &mut records)?;
} else {
    root.scatter_packed_extend(&mut records)?;
}
assert_eq!(records, vec![7; world.rank() as usize + 1]);")]
    fn scatter_packed_extend<T: Datatype + Default>(
        &self,
        records: &mut Vec<T>,
    ) -> Result<usize, Error> {
        Ok(start::<_, ()>(self, Pattern::Scatter, false, [])?.extend(records)?[0])
    }

    /// On the root, gives each rank its entry of `shares`, and appends its own to `records`.
    ///
    #[doc = example!(root: Process, "let mut records = vec![1];
if root.is_self() {
    root.scatter_packed_extend_root(&vec![[2, 3]; world.size() as usize], &mut records)?;
} else {
    root.scatter_packed_extend(&mut records)?;
}
assert_eq!(records, [1, 2, 3]);")]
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
    #[doc = example!(world: PackedRoot & Reduction, "let root = world.process_at_rank(0);
if root.is_self() {
    let mut count = 0;
    root.reduce_packed_root(&1, &mut count, Reduction::Sum)?;
    assert_eq!(count, world.size());
} else {
    root.reduce_packed(&1, Reduction::Sum)?;
}")]
    ///
    /// # Errors
    /// As for [`all_reduce_packed`](PackedCollectives::all_reduce_packed).
    fn reduce_packed<P: Pack + ?Sized>(&self, data: &P, reduction: Reduction) -> Result<(), Error> {
        let call = Call::new(Pattern::Reduce(reduction), self.as_communicator(), data)?;
        call.rooted(self.root_rank(), Some(false)).agree()?.reduce(data, &mut ())
    }

    /// On the root, combines its own `data` and the others' into `target`, as
    /// [`all_reduce_packed`](PackedCollectives::all_reduce_packed) does on every rank.
    ///
    #[doc = example!(world: PackedRoot & Reduction, "let (root, mine) = (world.process_at_rank(0), [world.rank(), -world.rank()]);
if root.is_self() {
    let mut highest = [0; 2];
    root.reduce_packed_root(&mine, &mut highest, Reduction::Max)?;
    assert_eq!(highest, [world.size() - 1, 0]);
} else {
    root.reduce_packed(&mine, Reduction::Max)?;
}")]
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
    ///
    #[doc = example!(world: PackedRoot & Reduction, "let (root, mut counts) = (world.process_at_rank(0), [1, 2]);
if root.is_self() {
    root.reduce_packed_root_in_place(&mut counts, Reduction::Sum)?;
    assert_eq!(counts, [world.size(), 2 * world.size()]);
} else {
    root.reduce_packed(&counts, Reduction::Sum)?;
}")]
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
    ///
    #[doc = example!(world: PackedCollectives, "let mut ranks = vec![0; world.size() as usize];
world.all_gather_packed(&world.rank(), &mut ranks)?;
assert!(ranks.into_iter().eq(0..world.size()));")]
    fn all_gather_packed<P: Pack + ?Sized, U: Unpack + ?Sized>(
        &self,
        share: &P,
        whole: &mut U,
    ) -> Result<(), Error> {
        let call = Call::new(Pattern::AllGather, self, share)?;
        call.whole(whole).agree()?.exchange(share, whole)
    }

    /// Cuts `data` into an equal share for each rank, and stores in `target` the share from each.
    ///
    #[doc = example!(world: PackedCollectives, "let data = Vec::from_iter((0..world.size()).map(|to| [world.rank(), to]));
let mut arrived = vec![[0; 2]; world.size() as usize];
world.all_to_all_packed(&data, &mut arrived)?;
assert_eq!(arrived[0], [0, world.rank()]);")]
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
    ///
    #[doc = example!(world: PackedCollectives, "let share = vec![7; world.rank() as usize + 1];
let mut targets = Vec::from_iter((1..=world.size() as usize).map(|len| vec![0; len]));
world.all_gather_packed_uneven(&share, &mut targets)?;
assert_eq!(targets[0], [7]);")]
    fn all_gather_packed_uneven<P: Pack + ?Sized, U: Unpack>(
        &self,
        share: &P,
        targets: &mut [U],
    ) -> Result<(), Error> {
        Uneven::start(Pattern::AllGather, self, None, [share])?.store(targets)
    }

    /// Appends every rank's `share` to every rank's `records`, and gives the count from each.
    ///
    #[doc = example!(world: PackedCollectives, "let share = vec![7; world.rank() as usize + 1];
let counts = world.all_gather_packed_extend(&share, &mut Vec::<i32>::new())?;
assert!(counts.into_iter().eq(1..=world.size() as usize));")]
    fn all_gather_packed_extend<P: Pack + ?Sized, T: Datatype + Default>(
        &self,
        share: &P,
        records: &mut Vec<T>,
    ) -> Result<Vec<usize>, Error> {
        Uneven::start(Pattern::AllGather, self, None, [share])?.extend(records)
    }

    /// Gives each rank its entry of `shares`, which may be [uneven](PackedRoot#uneven-shares), and
    /// stores what each gives in its entry of `targets`.
    ///
    #[doc = example!(world: PackedCollectives, "// Rank r gets r + 1 values from each.
let (len, shares) = (world.rank() as usize + 1, Vec::from_iter((1..=world.size() as usize).map(|len| vec![7; len])));
let mut targets = vec![vec![0; len]; shares.len()];
world.all_to_all_packed_uneven(&shares, &mut targets)?;
assert_eq!(targets[0], vec![7; len]);")]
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
    ///
    #[doc = example!(world: PackedCollectives & Reduction, "let mut residual = f64::from(world.rank());
world.all_reduce_packed_in_place(&mut residual, Reduction::Max)?;
assert_eq!(residual, f64::from(world.size() - 1));")]
    fn all_reduce_packed_in_place<U: Unpack + ?Sized>(
        &self,
        data: &mut U,
        reduction: Reduction,
    ) -> Result<(), Error> {
        Call::new(Pattern::AllReduce(reduction), self, data)?.agree()?.reduce_in_place(data)
    }
}

impl<C: Communicator + ?Sized> PackedCollectives for C {}
