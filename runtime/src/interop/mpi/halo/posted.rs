//! A link through MPI's messages.
//!
//! Its requests are not persistent, since Open MPI starts those more slowly than new ones.

use core::fmt;
use core::ops::Range;

use mpi::Rank;
use mpi::ffi::{self, MPI_Comm, MPI_Request};

use super::link::Link;
use crate::mpi::failure::checked;
use crate::mpi::listening;
use crate::mpi::stage::Stage;
use crate::mpi::wire::{self, Wire};
use crate::{Error, Scalar};

/// It is not dropped while MPI may use its stages.
pub(super) struct Posted {
    comm: MPI_Comm,
    peer: Rank,
    len: usize,
    /// To receive, and to send. The note follows the message.
    stages: [Stage; 2],
    wire: Wire,
    pending: Option<[MPI_Request; 2]>,
}

impl Posted {
    /// `comm` outlives the link, and has no other message between these ranks.
    pub(super) fn open(comm: MPI_Comm, peer: Rank, len: usize) -> Result<Self, Error> {
        let (stages, wire) =
            ([(); 2].map(|()| Stage::new(len + 1)), Wire::dense(Scalar::U8, len + 1)?);
        Ok(Self { comm, peer, len, stages, wire, pending: None })
    }

    fn bytes(&mut self, stage: usize) -> &mut [u8] {
        assert!(self.pending.is_none());
        self.stages[stage].bytes()
    }
}

impl Link for Posted {
    fn outgoing(&mut self, bytes: Range<usize>) -> &mut [u8] {
        &mut self.bytes(1)[bytes]
    }

    fn send(&mut self, note: u8) -> Result<(), Error> {
        let Self { comm, peer, len, .. } = *self;
        self.bytes(1)[len] = note;
        let [into, from] = self.stages.each_mut().map(|stage| stage.start().cast());
        let (count, of) = (self.wire.count, self.wire.datatype());
        // SAFETY: the wire is the bytes of a stage, on both ranks, and nothing borrows the stages
        // while the requests are pending.
        unsafe {
            let [receive, send] = self.pending.insert([ffi::RSMPI_REQUEST_NULL; 2]);
            checked("MPI_Irecv", || ffi::MPI_Irecv(into, count, of, peer, 0, comm, receive))?;
            checked("MPI_Isend", || ffi::MPI_Isend(from, count, of, peer, 0, comm, send))
        }
    }

    fn wait(&mut self) -> Result<u8, Error> {
        let (requests, len) = (self.pending.as_mut().expect("a step sends first"), self.len);
        let (mut statuses, mut is_done) = ([wire::blank_status(); 2], 0);
        // The other rank may be held up by a message that this one has to look for.
        while is_done == 0 && listening::is_needed() {
            listening::probe();
            // SAFETY: both arrays have two entries.
            checked("MPI_Testall", || unsafe {
                ffi::MPI_Testall(2, requests.as_mut_ptr(), &mut is_done, statuses.as_mut_ptr())
            })?;
        }
        // SAFETY: both arrays have two entries, and a request that has completed is null.
        checked("MPI_Waitall", || unsafe {
            ffi::MPI_Waitall(2, requests.as_mut_ptr(), statuses.as_mut_ptr())
        })?;
        self.pending = None;
        Ok(self.bytes(0)[len])
    }

    fn incoming(&mut self, bytes: Range<usize>) -> &[u8] {
        &self.bytes(0)[bytes]
    }
}

impl fmt::Debug for Posted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} bytes by message", self.len)
    }
}
