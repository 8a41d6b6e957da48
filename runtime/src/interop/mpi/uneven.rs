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
        let mut targets = Vec::from_iter(targets);
        let misfit = |((sender, &coming), target): ((usize, &Label), &&mut U)| {
            let room = label(*target);
            let kind = if coming[0] == room[0] { OTHER_SCALARS } else { SHARE_SIZE };
            (coming != room).then_some([kind, sender as u64, coming[0], room[0]])
        };
        let mut pairs = self.senders.clone().zip(&self.coming).zip(&targets);
        self.agree(
            list_fault(targets.len(), self.senders.len()).or_else(|| pairs.find_map(misfit)),
        )?;

        // Nothing is written until every value has been checked.
        let is_checked = targets.iter().any(|target| Message::of(*target).is_checked());
        let in_place = |target: &mut &mut U| MessageMut::of(*target).contiguous();
        let places = targets.iter_mut().map(|target| in_place(target).filter(|_| !is_checked));
        // SAFETY: the targets have the sizes that are coming, and those in place take any bytes.
        let mut arrived = unsafe { self.carry(places) }?;
        if is_checked {
            arrived
                .each()
                .try_for_each(|(slot, bytes)| crate::pack::check(targets[slot], bytes))?;
        }
        arrived.each().try_for_each(|(slot, bytes)| targets[slot].unpack(bytes))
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

        // `T::default` runs only once the messages have come, so its panic leaves none behind.
        // SAFETY: nothing is received in place.
        let mut arrived = unsafe { self.carry(self.senders.clone().map(|_| None)) }?;
        let before = records.len();
        records.reserve(self.coming.iter().map(count).sum());
        let appended = arrived.each().map(|(_, bytes)| crate::unpack_extend(records, bytes));
        appended.collect::<Result<_, _>>().inspect_err(|_| records.truncate(before))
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

    /// Moves the shares, once every rank has agreed that they fit. That of each sender goes to its
    /// entry of `places`, if it has one and is another rank.
    ///
    /// # Safety
    /// There is an entry for each sender. A place has the size of its share, and takes any bytes.
    unsafe fn carry(
        &self,
        places: impl Iterator<Item = Option<*mut u8>>,
    ) -> Result<Arrived<'a>, Error> {
        let (me, comm) = (self.call.rank as usize, Private::kept_with(self.call.comm)?);
        let (mut outgoing, mut stages) = (Vec::new(), Vec::new());
        let mut batch = Batch::new(comm);

        for ((sender, &[size, _]), place) in self.senders.clone().zip(&self.coming).zip(places) {
            let (size, mut stage) = (size as usize, None);
            if sender != me {
                let start = place.unwrap_or_else(|| stage.insert(Stage::new(size)).start());
                // SAFETY: the room has the size of the share, takes any bytes, and is left alone
                // until the batch ends.
                unsafe { batch.receive(start, size, sender as Rank) }?;
            }
            stages.push(stage);
        }
        // Each rank starts with the next, so that they do not all send to the same one at once, and
        // ends with itself.
        let (earlier, later) =
            self.receivers.clone().partition::<Vec<_>, _>(|&receiver| receiver <= me);
        for receiver in later.into_iter().chain(earlier) {
            let share = self.share_for(receiver);
            if outgoing.len() < self.shares.len() {
                outgoing.push(Outgoing::of(share)?);
            }
            if receiver != me {
                let start = outgoing[outgoing.len() - 1].start;
                // SAFETY: `outgoing` keeps these packed bytes until the batch has ended.
                unsafe { batch.send(start, share.packed_size(), receiver as Rank) }?;
            }
        }
        batch.wait()?;
        let own = outgoing.pop().filter(|_| self.receivers.contains(&me)).map(|share| {
            let size = self.share_for(me).packed_size();
            (me - self.senders.start, share, size)
        });
        Ok(Arrived { stages, own })
    }

    fn share_for(&self, receiver: usize) -> &'a P {
        self.shares[if self.shares.len() == 1 { 0 } else { receiver }]
    }
}

/// The shares that have come to a rank, and are not yet in their places.
struct Arrived<'a> {
    /// An entry for each sender.
    stages: Vec<Option<Stage>>,
    /// The entry of the rank itself, and the share that it gives itself, with its packed size.
    own: Option<(usize, Outgoing<'a>, usize)>,
}

impl Arrived<'_> {
    /// The packed bytes of each, with its sender's place among the senders.
    fn each(&mut self) -> impl Iterator<Item = (usize, &[u8])> {
        self.stages.iter_mut().enumerate().filter_map(|(slot, stage)| match &self.own {
            Some((own, share, size)) if *own == slot => {
                // SAFETY: `Outgoing::of` keeps the packed bytes back to back at its start.
                Some((slot, unsafe { core::slice::from_raw_parts(share.start, *size) }))
            }
            _ => Some((slot, &*stage.as_mut()?.bytes())),
        })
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
