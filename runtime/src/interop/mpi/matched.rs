//! Finding a message, and so its length, before receiving it.

use mpi::ffi::{self, MPI_Comm, MPI_Message, MPI_Request};
use mpi::point_to_point::Status;
use mpi::traits::Source;
use mpi::{Rank, Tag};

use super::failure::{any_tag, check_receive, checked, forgiving};
use super::route;
use super::stage::Stage;
use super::wire::{self, Wire};
use crate::{Error, Scalar};

/// The messages that a receive takes.
#[derive(Clone, Copy)]
pub(super) struct Envelope {
    pub(super) comm: MPI_Comm,
    pub(super) source: Rank,
    pub(super) tag: Tag,
}

impl Envelope {
    /// Checks that this thread may receive with `tag`. The result is used only while `source` is
    /// borrowed.
    pub(super) fn of(source: &(impl Source + ?Sized), tag: Tag) -> Result<Self, Error> {
        check_receive(tag)?;
        Ok(Self { comm: forgiving(source.as_communicator()), source: source.source_rank(), tag })
    }

    /// Whether some message suits both.
    pub(super) fn meets(self, other: Self) -> bool {
        let meet = |a, b, any| a == b || a == any || b == any;
        // SAFETY: they are constants.
        let (anyone, nobody) = unsafe { (ffi::RSMPI_ANY_SOURCE, ffi::RSMPI_PROC_NULL) };
        self.comm == other.comm
            && ![self.source, other.source].contains(&nobody)
            && meet(self.source, other.source, anyone)
            && meet(self.tag, other.tag, any_tag())
    }
}

/// A message of `len` bytes that has arrived, and that no other thread can now receive.
pub(super) struct Matched {
    handle: MPI_Message,
    pub(super) envelope: Envelope,
    pub(super) len: usize,
}

impl Matched {
    fn new(comm: MPI_Comm, handle: MPI_Message, raw: ffi::MPI_Status) -> Self {
        let status = Status::from_raw(raw);
        let envelope = Envelope { comm, source: status.source_rank(), tag: status.tag() };
        Self { handle, envelope, len: wire::length(&raw) }
    }

    pub(super) fn probe(Envelope { comm, source, tag }: Envelope) -> Result<Self, Error> {
        // SAFETY: it is a constant.
        let (mut handle, mut status) = (unsafe { ffi::RSMPI_MESSAGE_NULL }, wire::blank_status());
        // SAFETY: the communicator is borrowed, `Source` vouches for the rank, and the tag is checked.
        checked("MPI_Mprobe", || unsafe {
            ffi::MPI_Mprobe(source, tag, comm, &mut handle, &mut status)
        })?;
        Ok(Self::new(comm, handle, status))
    }

    /// As [`probe`](Self::probe), without waiting.
    pub(super) fn try_probe(
        Envelope { comm, source, tag }: Envelope,
    ) -> Result<Option<Self>, Error> {
        // SAFETY: it is a constant.
        let (mut handle, mut status) = (unsafe { ffi::RSMPI_MESSAGE_NULL }, wire::blank_status());
        let mut found = 0;
        // SAFETY: as in `probe`.
        checked("MPI_Improbe", || unsafe {
            ffi::MPI_Improbe(source, tag, comm, &mut found, &mut handle, &mut status)
        })?;
        Ok((found != 0).then(|| Self::new(comm, handle, status)))
    }

    /// # Safety
    /// `wire` has at least `len` bytes, and any values may be written to them from `start`.
    pub(super) unsafe fn receive(mut self, start: *mut u8, wire: &Wire) -> Result<Status, Error> {
        let mut status = wire::blank_status();
        // SAFETY: the caller's, and the handle is received once.
        checked("MPI_Mrecv", || unsafe {
            ffi::MPI_Mrecv(start.cast(), wire.count, wire.datatype(), &mut self.handle, &mut status)
        })?;
        Ok(Status::from_raw(status))
    }

    pub(super) fn staged(self, unit: Scalar) -> Result<(Stage, Status), Error> {
        let (mut stage, wire) = route::landing(unit, self.len)?;
        // SAFETY: the wire lies in the stage's room, and has at least `len` bytes.
        let status = unsafe { self.receive(stage.start(), &wire) }?;
        Ok((stage, status))
    }

    /// Starts to receive it into a stage, which must be kept until the request completes.
    pub(super) fn start(mut self, unit: Scalar) -> Result<(MPI_Request, Stage), Error> {
        let (mut stage, wire) = route::landing(unit, self.len)?;
        // SAFETY: it is a constant.
        let (start, mut request) = (stage.start().cast(), unsafe { ffi::RSMPI_REQUEST_NULL });
        // SAFETY: as in `staged`.
        checked("MPI_Imrecv", || unsafe {
            ffi::MPI_Imrecv(start, wire.count, wire.datatype(), &mut self.handle, &mut request)
        })?;
        Ok((request, stage))
    }
}
