//! Collectives whose shares differ in size.
//!
//! The ranks first pass round what each share holds, and agree that all of it fits. The shares then
//! go between pairs of ranks, so MPI has no counts to add, and contiguous ones need no buffer.

use alloc::vec::Vec;
use core::ops::Range;

use mpi::traits::{AsRaw, Communicator, Equivalence};
use mpi::{Rank, ffi};

use super::agreement::{Agreed, Call, Pattern};
use super::batch::Batch;
use super::contents;
use super::failure::checked;
use super::private::Private;
use super::stage::{Outgoing, Stage};
use crate::pack::message::{Message, MessageMut};
use crate::{Datatype, Error, Pack, Unpack};

/// The packed size of a share, and the signature of its scalars.
type Label = [u64; 2];

fn label(share: &(impl Pack + ?Sized)) -> Label {
    [share.packed_size() as u64, contents::sequence(share, share.packed_size()).hash()]
}

/// Why a rank cannot take part: a kind, the rank that sends to it, and two sizes.
type Fault = [u64; 4];
const LIST_LENGTH: u64 = 0;
const SHARE_SIZE: u64 = 1;
const PARTIAL_RECORD: u64 = 2;
const OTHER_SCALARS: u64 = 3;

/// A call in which this rank knows what is coming to it.
pub(super) struct Uneven<'a, P: ?Sized> {
    call: Agreed,
    /// One for each of `receivers`, or in an all-gather one for all.
    shares: Vec<&'a P>,
    receivers: Range<usize>,
    senders: Range<usize>,
    /// One for each of `senders`.
    coming: Vec<Label>,
    fault: Option<Fault>,
}

impl<'a, P: Pack + ?Sized> Uneven<'a, P> {
    /// Starts a call that sends `shares`. `root` has the root, and whether this is the root's form.
    pub(super) fn start(
        pattern: Pattern,
        communicator: &(impl Communicator + ?Sized),
        root: Option<(Rank, bool)>,
        shares: impl IntoIterator<Item = &'a P>,
    ) -> Result<Self, Error> {
        let call = Call::uneven(pattern, communicator)?;
        let call = match root {
            Some((root, as_root)) => call.rooted(root, Some(as_root)),
            None => call,
        };
        let call = call.agree()?;
        let (all, root) = (0..call.ranks, call.root as usize..call.root as usize + 1);
        let all_if_root = if call.rank == call.root { all.clone() } else { 0..0 };
        let (receivers, senders) = match pattern {
            Pattern::Gather => (root, all_if_root),
            Pattern::Scatter => (all_if_root, root),
            _ => (all.clone(), all),
        };
        let shares = Vec::from_iter(shares);
        let expected = if let Pattern::AllGather = pattern { 1 } else { receivers.len() };
        let mut labels = Vec::from_iter(shares.iter().map(|&share| label(share)));
        labels.resize(expected, [0; 2]);
        let mut coming = alloc::vec![[0; 2]; senders.len()];
        Agreed { share: size_of::<Label>(), ..call }.exchange(&labels, &mut coming)?;
        let fault = list_fault(shares.len(), expected);
        Ok(Self { call, shares, receivers, senders, coming, fault })
    }

    /// Ends the call, with a target for each rank that sends to this one.
    pub(super) fn store<'t, U: Unpack + ?Sized + 't>(
        self,
        targets: impl IntoIterator<Item = &'t mut U>,
    ) -> Result<(), Error> {
        let targets = Vec::from_iter(targets);
        let misfit = |((sender, &coming), target): ((usize, &Label), &&mut U)| {
            let room = label(*target);
            let kind = if coming[0] == room[0] { OTHER_SCALARS } else { SHARE_SIZE };
            (coming != room).then_some([kind, sender as u64, coming[0], room[0]])
        };
        let mut pairs = self.senders.clone().zip(&self.coming).zip(&targets);
        self.agree(
            list_fault(targets.len(), self.senders.len()).or_else(|| pairs.find_map(misfit)),
        )?;
        self.carry(targets)
    }

    /// Ends the call, by appending what comes to `records`. Gives the count from each rank.
    pub(super) fn extend<T: Datatype + Default>(
        self,
        records: &mut Vec<T>,
    ) -> Result<Vec<usize>, Error> {
        let record = T::LAYOUT.size() as u64;
        let count = |&[size, _]: &Label| size.checked_div(record).unwrap_or(0) as usize;
        let misfit = |(sender, coming): (usize, &Label)| {
            let whole = [
                count(coming) as u64 * record,
                T::LAYOUT.type_signature().repeat(count(coming)).hash(),
            ];
            let kind = if coming[0] == whole[0] { OTHER_SCALARS } else { PARTIAL_RECORD };
            (*coming != whole).then_some([kind, sender as u64, coming[0], record])
        };
        self.agree(self.senders.clone().zip(&self.coming).find_map(misfit))?;

        let (counts, before) = (Vec::from_iter(self.coming.iter().map(count)), records.len());
        records.resize_with(before + counts.iter().sum::<usize>(), T::default);
        let mut room = &mut records[before..];
        let targets = counts.iter().filter_map(|&count| room.split_off_mut(..count)).collect();
        self.carry(targets).inspect_err(|_| records.truncate(before))?;
        Ok(counts)
    }

    /// Gives every rank the error of the lowest one that has a fault.
    fn agree(&self, fault: Option<Fault>) -> Result<(), Error> {
        let (Agreed { comm, rank, .. }, fault) = (self.call, self.fault.or(fault));
        let (mine, mut lowest) = (fault.map_or(Rank::MAX, |_| rank), Rank::MAX);
        // SAFETY: each buffer is one integer.
        checked("MPI_Allreduce", || unsafe {
            let (from, to, of) = (&raw const mine, &raw mut lowest, Rank::equivalent_datatype());
            ffi::MPI_Allreduce(from.cast(), to.cast(), 1, of.as_raw(), ffi::RSMPI_MIN, comm)
        })?;
        if lowest == Rank::MAX {
            return Ok(());
        }
        let mut fault = fault.unwrap_or_default();
        Agreed { root: lowest, share: size_of::<Fault>(), ..self.call }.broadcast(&mut fault)?;
        Err(explain(self.call.pattern.name(), lowest, fault))
    }

    /// Moves the shares, once every rank has agreed that they fit its targets.
    fn carry<U: Unpack + ?Sized>(&self, mut targets: Vec<&mut U>) -> Result<(), Error> {
        let (me, comm) = (self.call.rank as usize, Private::kept_with(self.call.comm)?);
        // Nothing is written until every value has been checked.
        let is_checked = targets.iter().any(|target| Message::of(*target).is_checked());
        let (mut outgoing, mut stages) = (Vec::new(), Vec::new());
        let mut batch = Batch::new(comm);

        for (slot, sender) in self.senders.clone().enumerate().filter(|&(_, sender)| sender != me) {
            let target = MessageMut::of(targets[slot]);
            let start = target.contiguous().filter(|_| !is_checked).unwrap_or_else(|| {
                let mut stage = Stage::new(target.size);
                let start = stage.start();
                stages.push((slot, stage));
                start
            });
            // SAFETY: the room has the size of the share, takes any bytes, and is left alone until
            // the batch ends.
            unsafe { batch.receive(start, target.size, sender as Rank) }?;
        }
        // Each rank starts with the next, so that they do not all send to the same one at once.
        let (earlier, later) =
            self.receivers.clone().partition::<Vec<_>, _>(|&receiver| receiver <= me);
        let mut own = None;
        for receiver in later.into_iter().chain(earlier) {
            let share = self.shares[if self.shares.len() == 1 { 0 } else { receiver }];
            if outgoing.len() < self.shares.len() {
                outgoing.push(Outgoing::of(share)?);
            }
            let (start, len) = (outgoing[outgoing.len() - 1].start, share.packed_size());
            // SAFETY: `outgoing` keeps these packed bytes until the batch has ended.
            unsafe {
                if receiver == me {
                    own = Some(core::slice::from_raw_parts(start, len));
                } else {
                    batch.send(start, len, receiver as Rank)?;
                }
            }
        }
        batch.wait()?;

        let staged = stages.iter_mut().map(|(slot, stage)| (*slot, &*stage.bytes()));
        let arrived =
            Vec::from_iter(own.map(|own| (me - self.senders.start, own)).into_iter().chain(staged));
        if is_checked {
            arrived
                .iter()
                .try_for_each(|&(slot, bytes)| crate::pack::check(targets[slot], bytes))?;
        }
        arrived.into_iter().try_for_each(|(slot, bytes)| targets[slot].unpack(bytes))
    }
}

fn list_fault(len: usize, expected: usize) -> Option<Fault> {
    (len != expected).then_some([LIST_LENGTH, 0, len as u64, expected as u64])
}

fn explain(call: &'static str, receiver: Rank, [kind, sender, given, expected]: Fault) -> Error {
    let (reason, expected) = match kind {
        LIST_LENGTH => {
            let (argument, rule) = ("the length of some rank's list", "the number of ranks is");
            let (value, limit) = (given.into(), expected.into());
            return Error::BadArgument { call, argument, entry: None, value, rule, limit };
        }
        SHARE_SIZE => ("its target packs to", Some(expected as usize)),
        PARTIAL_RECORD => ("whole records come to a multiple of", Some(expected as usize)),
        _ => ("not the scalars of what receives it", None),
    };
    Error::BadShare {
        call,
        sender: sender as Rank,
        receiver,
        size: given as usize,
        reason,
        expected,
    }
}
