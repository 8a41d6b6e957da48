//! Sends and receives in flight.

use alloc::boxed::Box;
use core::fmt;

use mpi::ffi::{self, MPI_Comm, MPI_Request, MPI_Status};
use mpi::point_to_point::Status;
use mpi::request::{Scope, StaticScope};
use mpi::traits::{AsRaw, Destination, Equivalence, Source};
use mpi::{Rank, Tag};

use super::contents::Contents;
use super::failure::{check_receive, check_send, check_thread, checked, foreign, forgiving};
use super::library::Library;
use super::stage::{Outgoing, Stage};
use super::{route, wire};
use crate::{Error, Pack, Unpack};

/// A nonblocking send or receive, which borrows its data until it is waited for or dropped.
///
/// Dropping one, as `?` or a panic does, waits for a send. It cancels a receive that no message has
/// matched, and completes one that a message has, so that the message is stored. Only `wait` can
/// return an error; a drop prints it. Leaking one aborts at the end of its scope, as with rsmpi's.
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
#[must_use = "dropping a request waits for a send, and cancels a receive"]
pub struct PackedRequest<'a, S: Scope<'a> = StaticScope> {
    state: State,
    role: Role<'a>,
    scope: S,
}

enum State {
    /// MPI may be using the role's bytes.
    Pending(MPI_Request),
    /// A receive has stored or refused its message. This is what nobody has yet been told.
    Complete(Option<Result<Status, Error>>),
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
        /// The most bytes that the wire takes.
        room: usize,
        store: Store<'a>,
        _hold: Option<Hold>,
    },
}

impl Role<'_> {
    /// The result of an operation that MPI has completed. A receive stores its message.
    fn finish(&mut self, raw: MPI_Status, outcome: Result<(), Error>) -> Result<Status, Error> {
        let status = Status::from_raw(raw);
        let Self::Receive { ref mut stage, expected, room, ref mut store, .. } = *self else {
            return outcome.map(|()| status);
        };
        if outcome.is_ok() && status.source_rank() == wire::no_process() {
            return Ok(status);
        }
        // A library may count only what fitted, and Open MPI then may not even report a failure.
        let actual = wire::length(&raw);
        if actual == room {
            return Err(foreign("MPI_Irecv", ffi::MPI_ERR_TRUNCATE as i32));
        } else if actual > room || (outcome.is_ok() && actual != expected) {
            return Err(wire::wrong_length(status, expected, actual));
        }
        outcome?;
        store(stage.bytes()).map(|()| status)
    }
}

/// Keeps a communicator from being destroyed, by a receive that is never started.
///
/// Open MPI lets go of a failed request's communicator before it looks for the error handler. If
/// the user has dropped theirs, it then finds none and aborts.
struct Hold(MPI_Request);

impl Hold {
    /// `comm` is borrowed, and `source` and `tag` suit a receive on it.
    fn of(comm: MPI_Comm, source: Rank, tag: Tag) -> Result<Option<Self>, Error> {
        // SAFETY: they are constants.
        let (world, mut request) = unsafe { (ffi::RSMPI_COMM_WORLD, ffi::RSMPI_REQUEST_NULL) };
        if comm == world || Library::linked() != Library::OpenMpi {
            return Ok(None);
        }
        let (nowhere, byte) = (core::ptr::null_mut(), u8::equivalent_datatype().as_raw());
        // SAFETY: the receive has no bytes, and never runs.
        checked("MPI_Recv_init", || unsafe {
            ffi::MPI_Recv_init(nowhere, 0, byte, source, tag, comm, &mut request)
        })?;
        Ok(Some(Self(request)))
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        if !mpi::is_finalized() {
            // SAFETY: the request is inactive, and is freed once.
            unsafe { ffi::MPI_Request_free(&mut self.0) };
        }
    }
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
        let Contents { size: expected, scalar, .. } = Contents::of(target);
        let unit = wire::unit(scalar);
        let (mut stage, wire) = route::fenced(unit, expected, expected)?;
        let start = stage.start().cast();
        let (rank, comm) = (from.source_rank(), forgiving(from.as_communicator()));
        let role = Role::Receive {
            stage,
            expected,
            room: expected + route::SPARE * unit.size(),
            store: Box::new(|bytes| target.unpack(bytes)),
            _hold: Hold::of(comm, rank, tag)?,
        };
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
        let State::Pending(request) = &mut self.state else { return true };
        let result = match check_thread("MPI_Test") {
            Ok(()) => {
                let (mut done, mut status) = (0, wire::blank_status());
                // SAFETY: the request is pending.
                let test = || unsafe { ffi::MPI_Test(request, &mut done, &mut status) };
                let outcome = checked("MPI_Test", test);
                if done == 0 && outcome.is_ok() {
                    return false;
                }
                self.role.finish(status, outcome)
            }
            Err(finalized) => Err(finalized),
        };
        self.state = State::Complete(Some(result));
        true
    }

    /// Waits until the operation is complete, and a receive has stored its message.
    ///
    /// # Errors
    /// As for [`receive_packed`](super::PackedSource::receive_packed). Where MPI does not say by
    /// how much a message was too long, the error is its own [`Error::Foreign`] for truncation.
    pub fn wait(mut self) -> Result<Status, Error> {
        let result = match &mut self.state {
            State::Complete(result) => result.take().expect("only this takes it"),
            State::Pending(request) => {
                // A request stays on its thread, so this fails only once MPI is finalized.
                check_thread("MPI_Wait")?;
                let (status, outcome) = complete(request);
                self.role.finish(status, outcome)
            }
        };
        self.state = State::Complete(None);
        result
    }

    /// Ends a request that nobody waits for, and gives the error that nobody has been told of.
    fn abandon(&mut self) -> Option<Error> {
        let request = match &mut self.state {
            State::Complete(result) => return result.take()?.err(),
            // Once finalized, MPI touches no buffer again.
            State::Pending(_) if mpi::is_finalized() => return None,
            State::Pending(request) => request,
        };
        if let Role::Receive { .. } = self.role {
            // SAFETY: the request is pending. If this fails, the wait ends with its message.
            let _ = checked("MPI_Cancel", || unsafe { ffi::MPI_Cancel(request) });
        }
        let ((status, outcome), mut cancelled) = (complete(request), 0);
        // SAFETY: both pointers are to live values.
        unsafe { ffi::MPI_Test_cancelled(&status, &mut cancelled) };
        if cancelled == 0 { self.role.finish(status, outcome).err() } else { None }
    }
}

/// Waits for `request`, which is pending while MPI is running.
fn complete(request: &mut MPI_Request) -> (MPI_Status, Result<(), Error>) {
    let mut status = wire::blank_status();
    // SAFETY: the request is pending.
    let outcome = checked("MPI_Wait", || unsafe { ffi::MPI_Wait(request, &mut status) });
    (status, outcome)
}

impl<'a, S: Scope<'a>> Drop for PackedRequest<'a, S> {
    fn drop(&mut self) {
        let error = self.abandon();
        // SAFETY: `start` registered the request, and MPI is done with it.
        unsafe { self.scope.unregister() };
        if let Some(error) = error {
            std::eprintln!("a request that was dropped without `wait` failed: {error}");
        }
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
