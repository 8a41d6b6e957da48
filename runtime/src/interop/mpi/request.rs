//! Sends and receives in flight.

use alloc::boxed::Box;
use core::fmt;

use mpi::Tag;
use mpi::ffi::{self, MPI_Request, MPI_Status};
use mpi::point_to_point::Status;
use mpi::request::{Scope, StaticScope};
use mpi::traits::{Destination, Source};

use super::failure::{check_receive, check_send, check_thread, checked, foreign, forgiving};
use super::stage::{Outgoing, Stage};
use super::{route, wire};
use crate::{Error, Pack, Unpack};

/// A nonblocking send or receive, which borrows its data until it is waited for or dropped.
///
/// Dropping one, as `?` or a panic does, waits for a send and cancels a receive, whose destination
/// then stays as it was. Leaking one aborts at the end of its scope, as with rsmpi's own.
///
/// ```
/// use mpi::traits::Communicator;
/// use stridewise::mpi::{PackedDestination, PackedSource};
/// use stridewise::section;
///
/// let universe = mpi::initialize().unwrap();
/// let world = universe.world();
/// let mut line = [1, 0, 2, 0];
/// let (even, mut odd) = section![line[0::2], mut line[1::2]];
/// mpi::request::scope(|scope| {
///     let receive = world.this_process().immediate_receive_packed(scope, &mut odd)?;
///     let send = world.this_process().immediate_send_packed(scope, &even)?;
///     receive.wait()?;
///     send.wait()
/// })?;
/// assert_eq!(line, [1, 1, 2, 2]);
/// # Ok::<(), stridewise::Error>(())
/// ```
#[must_use = "a receive stores nothing until `wait`"]
pub struct PackedRequest<'a, S: Scope<'a> = StaticScope> {
    state: State,
    role: Role<'a>,
    scope: S,
}

enum State {
    /// MPI may be using the role's bytes.
    Pending(MPI_Request),
    Complete(MPI_Status, Result<(), Error>),
}

/// Unpacks into a destination whose type has been erased.
type Store<'a> = Box<dyn FnMut(&[u8]) -> Result<(), Error> + 'a>;

enum Role<'a> {
    Send {
        _bytes: Outgoing<'a>,
    },
    /// The length is known only at the end, so the bytes never go straight to their destination.
    Receive {
        stage: Stage,
        expected: usize,
        store: Store<'a>,
    },
}

impl<'a, S: Scope<'a>> PackedRequest<'a, S> {
    pub(super) fn send<P: Pack + ?Sized>(
        to: &(impl Destination + ?Sized),
        scope: S,
        data: &'a P,
        tag: Tag,
    ) -> Result<Self, Error> {
        check_send(tag)?;
        let (bytes, wire) = Outgoing::routed(data, route::Peer::Busy)?;
        let start = bytes.start.cast();
        let (rank, comm) = (to.destination_rank(), forgiving(to.as_communicator()));
        // SAFETY: the request keeps `bytes` until it completes. If it is leaked a stage is never
        // freed, and the scope does not let a borrow end.
        Self::start("MPI_Isend", Role::Send { _bytes: bytes }, scope, |request| unsafe {
            ffi::MPI_Isend(start, wire.count, wire.datatype(), rank, tag, comm, request)
        })
    }

    pub(super) fn receive<U: Unpack + ?Sized>(
        from: &(impl Source + ?Sized),
        scope: S,
        target: &'a mut U,
        tag: Tag,
    ) -> Result<Self, Error> {
        check_receive(tag)?;
        let expected = target.packed_size();
        let (mut stage, wire) = route::fenced(expected, expected)?;
        let start = stage.start().cast();
        let (rank, comm) = (from.source_rank(), forgiving(from.as_communicator()));
        let role = Role::Receive { stage, expected, store: Box::new(|bytes| target.unpack(bytes)) };
        // SAFETY: the wire lies in the stage's room, which the request keeps until it completes.
        Self::start("MPI_Irecv", role, scope, |request| unsafe {
            ffi::MPI_Irecv(start, wire.count, wire.datatype(), rank, tag, comm, request)
        })
    }

    fn start(
        call: &'static str,
        role: Role<'a>,
        scope: S,
        post: impl FnOnce(&mut MPI_Request) -> i32,
    ) -> Result<Self, Error> {
        // SAFETY: it is a constant.
        let mut request = unsafe { ffi::RSMPI_REQUEST_NULL };
        checked(call, || post(&mut request))?;
        scope.register();
        Ok(Self { state: State::Pending(request), role, scope })
    }

    /// Whether [`wait`](Self::wait) would return at once. Asking also lets MPI make progress.
    pub fn test(&mut self) -> bool {
        if let State::Pending(request) = &mut self.state {
            let (mut done, mut status) = (0, wire::blank_status());
            // SAFETY: the request is pending.
            let test = || unsafe { ffi::MPI_Test(request, &mut done, &mut status) };
            let outcome = check_thread("MPI_Test").and_then(|()| checked("MPI_Test", test));
            if done == 0 && outcome.is_ok() {
                return false;
            }
            self.state = State::Complete(status, outcome);
        }
        true
    }

    /// Waits until the operation is complete. A receive then stores its message.
    ///
    /// # Errors
    /// As for [`receive_packed`](super::PackedSource::receive_packed). Where MPI does not say by
    /// how much a message was too long, the error is its own [`Error::Foreign`] for truncation.
    pub fn wait(mut self) -> Result<Status, Error> {
        // A request stays on its thread, so this fails only once MPI is finalized.
        check_thread("MPI_Wait")?;
        let (status, outcome) = self.complete();
        if let Role::Receive { stage, expected, store } = &mut self.role {
            let (expected, actual) = (*expected, wire::length(&status));
            // A library may count only what fitted, and Open MPI then may not even report a failure.
            let room = expected + route::SPARE;
            if actual == room {
                return Err(foreign("MPI_Irecv", ffi::MPI_ERR_TRUNCATE as i32));
            } else if actual > room || (outcome.is_ok() && actual != expected) {
                return Err(super::wrong_length(Status::from_raw(status), expected, actual));
            }
            outcome?;
            store(stage.bytes())?;
        }
        outcome.map(|()| Status::from_raw(status))
    }

    fn complete(&mut self) -> (MPI_Status, Result<(), Error>) {
        let (status, outcome) = match &mut self.state {
            State::Complete(status, outcome) => (*status, *outcome),
            State::Pending(request) => {
                let mut status = wire::blank_status();
                // SAFETY: the request is pending.
                let outcome =
                    checked("MPI_Wait", || unsafe { ffi::MPI_Wait(request, &mut status) });
                (status, outcome)
            }
        };
        self.state = State::Complete(status, outcome);
        (status, outcome)
    }
}

impl<'a, S: Scope<'a>> Drop for PackedRequest<'a, S> {
    fn drop(&mut self) {
        // Once finalized, MPI touches no buffer again.
        if let State::Pending(request) = &mut self.state
            && !mpi::is_finalized()
        {
            if let Role::Receive { .. } = self.role {
                // SAFETY: the request is pending. If this fails, the wait ends with its message.
                let _ = checked("MPI_Cancel", || unsafe { ffi::MPI_Cancel(request) });
            }
            let _ = self.complete();
        }
        // SAFETY: `start` registered the request, and MPI is done with it.
        unsafe { self.scope.unregister() };
    }
}

impl<'a, S: Scope<'a>> fmt::Debug for PackedRequest<'a, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PackedRequest")
            .field("is_receive", &matches!(self.role, Role::Receive { .. }))
            .field("is_pending", &matches!(self.state, State::Pending(_)))
            .finish()
    }
}
