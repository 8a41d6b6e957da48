//! A step's messages to and from all the neighbours of one rank.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::fmt;
use core::ops::Range;
use core::panic::{RefUnwindSafe, UnwindSafe};

use mpi::Rank;

use super::grid::Border;
use super::link::{Link, Stream};
use super::pieces::{Piece, count, pieces};
use super::posted::Posted;
use crate::Error;
use crate::halo::{Block, EachField, Field, Neighbours, Step};
use crate::mpi::failure::check_thread;
use crate::mpi::private::Private;

const CALL: &str = "Halo";
const EXCHANGE: u8 = Step::Exchange as u8;
/// From this many bytes in a step, the cells that were packed first have left the nearer caches
/// before the ghosts beside them are filled.
const LARGE: usize = 1 << 18;

pub(super) struct Links<const RANK: usize> {
    block: Block<RANK>,
    /// By ascending rank.
    neighbours: Vec<(Rank, Box<dyn Link>)>,
    owned: Vec<Piece<RANK>>,
    ghosts: Vec<Piece<RANK>>,
    is_large: bool,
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
            is_large: size
                * borders.values().flat_map(|border| &border.owned).map(count).sum::<usize>()
                >= LARGE,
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

    /// Sends the messages that have been packed.
    fn dispatch(&mut self, step: Step) -> Result<(), Error> {
        for (_, link) in &mut self.neighbours {
            link.send(step as u8).inspect_err(|&error| self.state = State::Broken(error))?;
        }
        self.state = State::Sent(step);
        Ok(())
    }

    /// Whether every link is a stream, on which the other rank has begun an exchange too.
    fn open_streams(&mut self) -> Result<bool, Error> {
        self.settle()?;
        if !self.neighbours.iter_mut().all(|(_, link)| link.as_stream().is_some()) {
            return Ok(false);
        }
        self.neighbours.iter_mut().for_each(|(_, link)| stream(link).offer(EXCHANGE, 0));
        self.neighbours
            .iter_mut()
            .try_fold(true, |all, (_, link)| Ok(all && stream(link).expect(0)? == EXCHANGE))
    }

    /// Exchanges one field. Each piece of ghosts is filled as soon as it has come, while the cells
    /// beside it are in the cache from being packed.
    ///
    /// It waits only once the field is all packed, so no ranks wait for each other in a circle.
    fn stream(&mut self, field: &mut dyn Field<RANK>, within: &Range<usize>) -> Result<(), Error> {
        let (mut filled, mut outcome) = (0, Ok(()));
        for (packed, piece) in self.owned.iter().enumerate() {
            let (link, bytes) = (&mut self.neighbours[piece.neighbour].1, piece.bytes(within));
            field.pack(&self.block, &piece.cells, link.outgoing(bytes.clone()));
            stream(link).offer(EXCHANGE, bytes.end);

            let is_last = packed + 1 == self.owned.len();
            for piece in &self.ghosts[filled..=packed] {
                let (link, bytes) = (&mut self.neighbours[piece.neighbour].1, piece.bytes(within));
                if is_last {
                    stream(link).expect(bytes.end)?;
                } else if stream(link).peek(bytes.end).is_none() {
                    break;
                }
                outcome =
                    outcome.and(field.unpack(&self.block, &piece.cells, link.incoming(bytes)));
                filled += 1;
            }
        }
        outcome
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
        each_field(fields, |field, within| {
            for piece in pieces {
                let link = &mut self.neighbours[piece.neighbour].1;
                field.pack(&self.block, &piece.cells, link.outgoing(piece.bytes(within)));
            }
            Ok(())
        })?;
        self.dispatch(step)
    }

    fn receive(&mut self, fields: EachField<'_, RANK>) -> Result<(), Error> {
        let State::Sent(step) = self.state else { unreachable!("a step sends first") };
        let pieces = match (step, self.settle()?) {
            (Step::Refuse, _) => return Ok(()),
            (_, Some(dissent)) => return Err(dissent),
            (Step::Exchange, None) => &self.ghosts,
            (Step::Accumulate, None) => &self.owned,
        };
        each_field(fields, |field, within| {
            pieces.iter().try_for_each(|piece| {
                let link = &mut self.neighbours[piece.neighbour].1;
                field.unpack(&self.block, &piece.cells, link.incoming(piece.bytes(within)))
            })
        })
    }

    fn exchange(&mut self, fields: EachField<'_, RANK>) -> Result<(), Error> {
        if !(self.is_large && self.open_streams()?) {
            self.send(Step::Exchange, fields)?;
            return self.receive(fields);
        }
        let outcome = each_field(fields, |field, within| self.stream(field, within));
        self.dispatch(Step::Exchange)?;
        self.settle().and(outcome)
    }
}

/// Calls `visit` with each field, and its bytes among those of one cell of them all. Gives the first
/// error.
fn each_field<const RANK: usize>(
    fields: EachField<'_, RANK>,
    mut visit: impl FnMut(&mut dyn Field<RANK>, &Range<usize>) -> Result<(), Error>,
) -> Result<(), Error> {
    let (mut within, mut first) = (0..0, None);
    fields(&mut |field| {
        within = within.end..within.end + field.describe().1.size();
        if let Err(error) = visit(field, &within) {
            first.get_or_insert(error);
        }
    });
    first.map_or(Ok(()), Err)
}

fn stream(link: &mut Box<dyn Link>) -> &mut dyn Stream {
    link.as_stream().expect("`open_streams` found that every link is one")
}

impl<const RANK: usize> Drop for Links<RANK> {
    fn drop(&mut self) {
        // Unless MPI has ended, it may still use the links of a step that cannot be settled.
        let is_idle = matches!(self.state, State::Idle);
        if !is_idle && self.settle().is_err() && !mpi::is_finalized() {
            core::mem::forget(core::mem::take(&mut self.neighbours));
        }
    }
}

impl<const RANK: usize> fmt::Debug for Links<RANK> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.neighbours.iter().map(|(rank, link)| (rank, link))).finish()
    }
}
