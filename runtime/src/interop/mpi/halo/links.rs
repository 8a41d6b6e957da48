//! A step's messages to and from all the neighbours of one rank.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::fmt;
use core::panic::{RefUnwindSafe, UnwindSafe};

use mpi::Rank;

use super::grid::Border;
use super::link::Link;
use super::pieces::{Piece, count, pieces};
use super::posted::Posted;
use crate::Error;
use crate::halo::{Block, EachField, Neighbours, Step};
use crate::mpi::failure::check_thread;
use crate::mpi::private::Private;

const CALL: &str = "Halo";

pub(super) struct Links<const RANK: usize> {
    block: Block<RANK>,
    /// By ascending rank.
    neighbours: Vec<(Rank, Box<dyn Link>)>,
    owned: Vec<Piece<RANK>>,
    ghosts: Vec<Piece<RANK>>,
    state: State,
    /// It is dropped after the links that use it.
    _private: Private,
}

enum State {
    Idle,
    Sent(Step),
    /// MPI has failed, and may still be using the links.
    Broken(Error),
}

// SAFETY: handles are only names, and the mappings are the process's. All are used through `&mut`,
// after `check_thread`.
unsafe impl<const RANK: usize> Send for Links<RANK> {}
// SAFETY: as above.
unsafe impl<const RANK: usize> Sync for Links<RANK> {}
// The next step completes one that a panic has cut short.
impl<const RANK: usize> UnwindSafe for Links<RANK> {}
impl<const RANK: usize> RefUnwindSafe for Links<RANK> {}

impl<const RANK: usize> Links<RANK> {
    /// Links this `rank` across its `borders`, for fields that pack to `size` bytes a cell. The
    /// ranks take their neighbours in ascending order, so none waits for another in a circle.
    pub(super) fn open(
        private: Private,
        rank: Rank,
        block: &Block<RANK>,
        size: usize,
        borders: BTreeMap<Rank, Border<RANK>>,
    ) -> Result<Self, Error> {
        let open = |(&peer, border): (&Rank, &Border<RANK>)| -> Result<(_, Box<dyn Link>), Error> {
            let len = size * border.owned.iter().map(count).sum::<usize>();
            #[cfg(target_os = "linux")]
            if let Some(link) = super::shared::Shared::open(private.0, rank, peer, len)? {
                return Ok((peer, Box::new(link)));
            }
            Ok((peer, Box::new(Posted::open(private.0, peer, len)?)))
        };
        Ok(Self {
            block: *block,
            neighbours: borders.iter().map(open).collect::<Result<_, _>>()?,
            owned: pieces(block, borders.values().map(|border| &border.owned[..])),
            ghosts: pieces(block, borders.values().map(|border| &border.ghosts[..])),
            state: State::Idle,
            _private: private,
        })
    }

    /// Waits for the messages of the step that was sent, if any was. Gives the error of the first
    /// neighbour that took another step.
    fn settle(&mut self) -> Result<Option<Error>, Error> {
        check_thread(CALL)?;
        let step = match self.state {
            State::Idle => return Ok(None),
            State::Sent(step) => step,
            State::Broken(error) => return Err(error),
        };
        let mut dissent = None;
        for &mut (rank, ref mut link) in &mut self.neighbours {
            let reason = match link
                .wait()
                .inspect_err(|&error| self.state = State::Broken(error))?
            {
                note if note == step as u8 => continue,
                note if note == Step::Refuse as u8 => "gave fields that are not those of the plan",
                _ => "took another kind of step: one rank exchanges where the other accumulates",
            };
            dissent = dissent.or(Some(Error::BadPeer { call: CALL, rank, reason }));
        }
        self.state = State::Idle;
        Ok(dissent)
    }
}

impl<const RANK: usize> Neighbours<RANK> for Links<RANK> {
    fn send(&mut self, step: Step, fields: EachField<'_, RANK>) -> Result<(), Error> {
        self.settle()?;
        let pieces = match step {
            Step::Exchange => &self.owned[..],
            Step::Accumulate => &self.ghosts,
            Step::Refuse => &[],
        };
        let mut before = 0;
        fields(&mut |field| {
            let size = field.describe().1.size();
            for piece in pieces {
                let message = self.neighbours[piece.neighbour].1.outgoing();
                field.pack(&self.block, &piece.cells, &mut message[piece.bytes(before, size)]);
            }
            before += size;
        });
        for (_, link) in &mut self.neighbours {
            link.send(step as u8).inspect_err(|&error| self.state = State::Broken(error))?;
        }
        self.state = State::Sent(step);
        Ok(())
    }

    fn receive(&mut self, fields: EachField<'_, RANK>) -> Result<(), Error> {
        let State::Sent(step) = self.state else { unreachable!("a step sends first") };
        let pieces = match (step, self.settle()?) {
            (Step::Refuse, _) => return Ok(()),
            (_, Some(dissent)) => return Err(dissent),
            (Step::Exchange, None) => &self.ghosts,
            (Step::Accumulate, None) => &self.owned,
        };
        let (mut before, mut outcome) = (0, Ok(()));
        fields(&mut |field| {
            let size = field.describe().1.size();
            for piece in pieces {
                let bytes =
                    &self.neighbours[piece.neighbour].1.incoming()[piece.bytes(before, size)];
                if let Err(error) = field.unpack(&self.block, &piece.cells, bytes) {
                    outcome = Err(error);
                }
            }
            before += size;
        });
        outcome
    }
}

impl<const RANK: usize> Drop for Links<RANK> {
    fn drop(&mut self) {
        // Unless MPI has ended, it may still use the links, or this thread may not free them.
        if self.settle().is_err() && !mpi::is_finalized() {
            core::mem::forget(core::mem::take(&mut self.neighbours));
        }
    }
}

impl<const RANK: usize> fmt::Debug for Links<RANK> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.neighbours.iter().map(|(rank, link)| (rank, link))).finish()
    }
}
