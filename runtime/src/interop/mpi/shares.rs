//! Moving the shares of a collective on which the ranks agree.
//!
//! The libraries add and multiply counts in an `int`. Open MPI's binomial gather does so for a
//! subtree, and stores the last shares outside the buffer; its all-gathers do for the blocks that
//! they forward. Which algorithm runs depends on the version, the ranks and the user's settings. So
//! no collective call is given more than [`MOST_BYTES`] over all its ranks, and a larger whole goes
//! as messages between pairs of ranks, where there is nothing to add.

use mpi::{Count, Rank, ffi};

use super::agreement::{Agreed, Pattern};
use super::failure::checked;
use super::private::Private;
use super::stage::{self, Outgoing};
use super::wire::{self, Wire};
use crate::{Error, Pack, Unpack};

/// Twice this fits an `i32`, which leaves room to round the ranks up to a power of two.
const MOST_BYTES: usize = 1000 << 20;

/// The peer of a message, and where its share starts.
type Leg = Option<(usize, *mut u8)>;

impl Agreed {
    /// Copies the root's `data`, which is this call's share, to that of every other rank.
    pub(super) fn broadcast(&self, data: &mut (impl Unpack + ?Sized)) -> Result<(), Error> {
        let broadcast = |start: *mut u8| {
            self.in_pieces(|at, count, datatype| {
                // SAFETY: the piece lies in the `share` bytes at `start`, on every rank.
                checked("MPI_Bcast", || unsafe {
                    ffi::MPI_Bcast(start.add(at).cast(), count, datatype, self.root, self.comm)
                })
            })
        };
        if self.rank == self.root {
            broadcast(Outgoing::of(data)?.start)
        } else {
            stage::fill(data, |_| true, broadcast)
        }
    }

    /// Moves shares from `data` to `target`, which this call describes.
    pub(super) fn exchange(
        &self,
        data: &(impl Pack + ?Sized),
        target: &mut (impl Unpack + ?Sized),
    ) -> Result<(), Error> {
        let bytes = Outgoing::of(data)?;
        stage::fill(
            target,
            |_| true,
            |to| {
                if self.share <= MOST_BYTES / self.ranks {
                    // SAFETY: these are the bytes of `data` and `target`.
                    return unsafe { self.at_once(bytes.start, to) };
                }
                // SAFETY: as above.
                unsafe { self.pairwise(Private::kept_with(self.comm)?, bytes.start, to) }
            },
        )
    }

    /// # Safety
    /// `from` and `to` have the bytes of the share or the whole that this rank sends and receives.
    unsafe fn at_once(&self, from: *mut u8, to: *mut u8) -> Result<(), Error> {
        let Self { comm, root, .. } = *self;
        let wire = Wire::dense(wire::unit(self.scalar), self.share)?;
        let (from, to, n, of) = (from.cast(), to.cast(), wire.count, wire.datatype());
        // SAFETY: the caller's, and the ranks agree on the share and on which of them has a whole.
        checked(self.pattern.name(), || unsafe {
            match self.pattern {
                Pattern::Gather => ffi::MPI_Gather(from, n, of, to, n, of, root, comm),
                Pattern::Scatter => ffi::MPI_Scatter(from, n, of, to, n, of, root, comm),
                Pattern::AllGather => ffi::MPI_Allgather(from, n, of, to, n, of, comm),
                Pattern::AllToAll => ffi::MPI_Alltoall(from, n, of, to, n, of, comm),
                _ => unreachable!("it moves no shares"),
            }
        })
    }

    /// # Safety
    /// As for [`at_once`](Self::at_once), and `comm` has this call's ranks and no other messages.
    unsafe fn pairwise(
        &self,
        comm: ffi::MPI_Comm,
        from: *mut u8,
        to: *mut u8,
    ) -> Result<(), Error> {
        for step in 0..self.ranks {
            let legs = self.legs(step, from, to);
            if legs == [None; 2] {
                continue;
            }
            self.in_pieces(|at, count, of| {
                let [(receiver, out, sent), (sender, into, received)] = legs.map(|leg| match leg {
                    Some((peer, start)) => (peer as Rank, start.wrapping_add(at).cast(), count),
                    None => (wire::no_process(), core::ptr::null_mut(), 0),
                });
                let status = &mut wire::blank_status();
                // SAFETY: each leg is a share of the caller's buffers, and its peer has the
                // matching leg and piece.
                checked(self.pattern.name(), || unsafe {
                    ffi::MPI_Sendrecv(
                        out, sent, of, receiver, 0, into, received, of, sender, 0, comm, status,
                    )
                })
            })?;
        }
        Ok(())
    }

    /// What this rank sends and what it receives at `step`. There is a step for each rank.
    fn legs(&self, step: usize, from: *mut u8, to: *mut u8) -> [Leg; 2] {
        let (me, root, ranks) = (self.rank as usize, self.root as usize, self.ranks);
        let share = |whole: *mut u8, rank: usize| whole.wrapping_add(rank * self.share);
        let ahead = |by| (me + by) % ranks;
        let behind = |by| (me + ranks - by) % ranks;
        match self.pattern {
            Pattern::Gather => [
                (me == step).then_some((root, from)),
                (me == root).then_some((step, share(to, step))),
            ],
            Pattern::Scatter => [
                (me == root).then_some((step, share(from, step))),
                (me == step).then_some((root, to)),
            ],
            Pattern::AllGather if step == 0 => [Some((me, from)), Some((me, share(to, me)))],
            // Round a ring, each rank passes on the share that it got last.
            Pattern::AllGather => [
                Some((ahead(1), share(to, behind(step - 1)))),
                Some((behind(1), share(to, behind(step)))),
            ],
            Pattern::AllToAll => [
                Some((ahead(step), share(from, ahead(step)))),
                Some((behind(step), share(to, behind(step)))),
            ],
            _ => unreachable!("it moves no shares"),
        }
    }

    /// Calls `carry` with the first byte, the count and the datatype of each piece of a share.
    fn in_pieces(
        &self,
        mut carry: impl FnMut(usize, Count, ffi::MPI_Datatype) -> Result<(), Error>,
    ) -> Result<(), Error> {
        (0..self.share).step_by(MOST_BYTES).try_for_each(|at| {
            let wire = Wire::dense(wire::unit(self.scalar), MOST_BYTES.min(self.share - at))?;
            carry(at, wire.count, wire.datatype())
        })
    }
}
