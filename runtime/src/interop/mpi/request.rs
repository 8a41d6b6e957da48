//! Sends and receives in flight.

use alloc::boxed::Box;
use core::fmt;

use mpi::ffi::{self, MPI_Comm, MPI_Request, MPI_Status};
use mpi::point_to_point::Status;
use mpi::request::{Scope, StaticScope};
use mpi::traits::{AsRaw, Destination, Equivalence};
use mpi::{Rank, Tag};

use super::contents::Contents;
use super::failure::{check_send, check_thread, checked, foreign, forgiving};
use super::library::Library;
use super::listening::{self, Listener};
use super::matched::Envelope;
use super::stage::{Outgoing, Stage};
use super::{route, wire};
use crate::{Error, Pack};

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
    /// A receive of any length has yet to meet its message.
    Listening,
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
    /// A receive of any length, which has a stage once it has met its message.
    Extend {
        listener: Option<Listener>,
        stage: Option<Stage>,
        store: Store<'a>,
    },
}

impl Role<'_> {
    /// The result of an operation that MPI has completed. A receive stores its message.
    fn finish(&mut self, raw: MPI_Status, outcome: Result<(), Error>) -> Result<Status, Error> {
        let status = Status::from_raw(raw);
        let (stage, expected, room, store) = match self {
            Self::Send { .. } => return outcome.map(|()| status),
            Self::Extend { listener, stage, store } => {
                *listener = None;
                let stage = stage.as_mut().expect("a request comes with its stage");
                return outcome.and_then(|()| store(stage.bytes())).map(|()| status);
            }
            Self::Receive { stage, expected, room, store, .. } => (stage, *expected, *room, store),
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

    /// A receive of just the bytes of `contents`.
    pub(super) fn receive(
        envelope: Envelope,
        scope: S,
        contents: Contents,
        store: Store<'a>,
    ) -> Result<Self, Error> {
        listening::check_unclaimed(envelope)?;
        let (Envelope { comm, source: rank, tag }, Contents { size: expected, scalar, .. }) =
            (envelope, contents);
        let unit = wire::unit(scalar);
        let (mut stage, wire) = route::fenced(unit, expected, expected)?;
        let start = stage.start().cast();
        let role = Role::Receive {
            stage,
            expected,
            room: expected + route::SPARE * unit.size(),
            store,
            _hold: Hold::of(comm, rank, tag)?,
        };
        // SAFETY: the wire lies in the stage's room, which the request keeps until it completes.
        Self::start("MPI_Irecv", role, scope, |request| unsafe {
            ffi::MPI_Irecv(start, wire.count, wire.datatype(), rank, tag, comm, request)
        })
    }

    /// A receive of any length, whose communicator is borrowed for `'a`.
    pub(super) fn listen(listener: Listener, scope: S, store: Store<'a>) -> Self {
        scope.register();
        let role = Role::Extend { listener: Some(listener), stage: None, store };
        Self { state: State::Listening, role, scope }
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
    ///
    #[doc = example!(me: Process, "let mut step = 0.0;
mpi::request::scope(|scope| {
    let mut receive = me.immediate_receive_packed(scope, &mut step)?;
    assert!(!receive.test());
    me.send_packed(&0.5)?;
    while !receive.test() { /* other work */ }
    receive.wait()
})?;
assert_eq!(step, 0.5);")]
    pub fn test(&mut self) -> bool {
        if let State::Complete(_) = self.state {
            return true;
        }
        // A request stays on its thread, so this fails only once MPI is finalized.
        if let Err(finalized) = check_thread("MPI_Test") {
            self.state = State::Complete(Some(Err(finalized)));
            return true;
        }
        listening::probe();
        self.take_arrival();
        if let State::Pending(request) = &mut self.state {
            let (mut done, mut status) = (0, wire::blank_status());
            // SAFETY: the request is pending.
            let outcome =
                checked("MPI_Test", || unsafe { ffi::MPI_Test(request, &mut done, &mut status) });
            if done != 0 || outcome.is_err() {
                self.finish(status, outcome);
            }
        }
        matches!(self.state, State::Complete(_))
    }

    /// Waits until the operation is complete, and a receive has stored its message.
    ///
    #[doc = example!(me: Process, "let mut step = 0.0;
let status = mpi::request::scope(|scope| {
    let receive = me.immediate_receive_packed(scope, &mut step)?;
    me.send_packed(&0.5)?;
    receive.wait()
})?;
assert_eq!((step, status.source_rank()), (0.5, world.rank()));")]
    ///
    /// # Errors
    /// As for [`receive_packed`](super::PackedSource::receive_packed). Where MPI does not say by
    /// how much a message was too long, the error is its own [`Error::Foreign`] for truncation.
    pub fn wait(mut self) -> Result<Status, Error> {
        if !matches!(self.state, State::Complete(_)) {
            check_thread("MPI_Wait")?;
        }
        self.complete().expect("only this takes the result")
    }

    /// Moves on from listening, if the message has been met.
    fn take_arrival(&mut self) {
        let Role::Extend { listener, stage, .. } = &mut self.role else { return };
        match listener.as_ref().and_then(Listener::take_arrival) {
            Some(Ok((request, room))) => {
                (self.state, *stage) = (State::Pending(request), Some(room))
            }
            Some(Err(error)) => (self.state, *listener) = (State::Complete(Some(Err(error))), None),
            None => {}
        }
    }

    /// Stores what MPI has completed. The state changes first, since storing may panic.
    fn finish(&mut self, status: MPI_Status, outcome: Result<(), Error>) {
        self.state = State::Complete(None);
        let mut cancelled = 0;
        if let (Role::Receive { .. }, Ok(())) = (&self.role, outcome) {
            // SAFETY: both pointers are to live values.
            unsafe { ffi::MPI_Test_cancelled(&status, &mut cancelled) };
        }
        if cancelled == 0 {
            self.state = State::Complete(Some(self.role.finish(status, outcome)));
        }
    }

    /// Waits while MPI is running, and takes the result that nobody has been told of.
    fn complete(&mut self) -> Option<Result<Status, Error>> {
        loop {
            self.take_arrival();
            match &mut self.state {
                State::Complete(result) => return result.take(),
                State::Pending(request) if !listening::is_needed() => {
                    let mut status = wire::blank_status();
                    // SAFETY: the request is pending.
                    let outcome =
                        checked("MPI_Wait", || unsafe { ffi::MPI_Wait(request, &mut status) });
                    self.finish(status, outcome);
                }
                _ => _ = self.test(),
            }
        }
    }

    /// Ends a request that nobody waits for, and gives the error that nobody has been told of.
    fn abandon(&mut self) -> Option<Error> {
        self.take_arrival();
        match (&mut self.state, &self.role) {
            (State::Listening, _) => return None,
            // Once finalized, MPI touches no buffer again.
            (State::Pending(_), _) if mpi::is_finalized() => return None,
            (State::Pending(request), Role::Receive { .. }) => {
                // SAFETY: the request is pending. If this fails, the wait ends with its message.
                let _ = checked("MPI_Cancel", || unsafe { ffi::MPI_Cancel(request) });
            }
            _ => {}
        }
        self.complete()?.err()
    }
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
            .field("is_receive", &!matches!(self.role, Role::Send { .. }))
            .field("is_pending", &!matches!(self.state, State::Complete(_)))
            .finish()
    }
}
