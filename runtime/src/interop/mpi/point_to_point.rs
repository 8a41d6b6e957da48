//! Packed messages between two ranks.

use alloc::vec::Vec;

use mpi::Tag;
use mpi::ffi::{self, MPI_Message, MPI_Status};
use mpi::point_to_point::Status;
use mpi::request::Scope;
use mpi::traits::{Destination, Source};

use super::PackedRequest;
use super::contents::Contents;
use super::failure::{any_tag, check_receive, check_send, checked, forgiving};
use super::route::{self, Peer};
use super::stage::{Outgoing, Stage};
use super::wire::{self, Wire};
use crate::pack::message::MessageMut;
use crate::{Datatype, Error, Pack, Scalar, Unpack};

/// Sends anything that packs, as one message of its packed bytes. Every rsmpi [`Destination`] has
/// these methods. Data of one scalar type travels as that type. Contiguous data is sent in place,
/// and under Open MPI so are most sparse sections. The rest goes through a buffer that is reused.
///
/// ```
/// use mpi::traits::Communicator;
/// use stridewise::mpi::{PackedDestination, PackedSource};
/// use stridewise::section;
///
/// let universe = mpi::initialize().unwrap();
/// let world = universe.world();
/// let mut grid = [[world.rank(); 4]; 3];
/// if world.rank() > 0 {
///     world.process_at_rank(0).send_packed(&section![grid[..][1]])?;
/// } else {
///     for _ in 1..world.size() {
///         let status = world.any_process().receive_packed(&mut section![mut grid[..][^1]])?;
///         assert_eq!(grid[2][3], status.source_rank());
///     }
/// }
/// # Ok::<(), stridewise::Error>(())
/// ```
pub trait PackedDestination: Destination {
    /// Sends `data` with tag 0, and returns when it may be changed.
    ///
    /// # Errors
    /// [`Error::Foreign`] if MPI fails.
    fn send_packed<P: Pack + ?Sized>(&self, data: &P) -> Result<(), Error> {
        self.send_packed_with_tag(data, 0)
    }

    /// [`send_packed`](Self::send_packed) with this tag.
    ///
    /// # Errors
    /// As for `send_packed`, and [`Error::BadArgument`] for a tag outside MPI's range.
    fn send_packed_with_tag<P: Pack + ?Sized>(&self, data: &P, tag: Tag) -> Result<(), Error> {
        check_send(tag)?;
        let (bytes, wire) = Outgoing::routed(data, Peer::Idle)?;
        let (rank, comm) = (self.destination_rank(), forgiving(self.as_communicator()));
        // SAFETY: the wire is that of `bytes`, which outlive the call.
        checked("MPI_Send", || unsafe {
            ffi::MPI_Send(bytes.start.cast(), wire.count, wire.datatype(), rank, tag, comm)
        })
    }

    /// Starts to send `data` with tag 0. As in rsmpi, `data` must be made outside the scope.
    ///
    /// # Errors
    /// As for [`send_packed`](Self::send_packed).
    fn immediate_send_packed<'a, S: Scope<'a>, P: Pack + ?Sized>(
        &self,
        scope: S,
        data: &'a P,
    ) -> Result<PackedRequest<'a, S>, Error> {
        self.immediate_send_packed_with_tag(scope, data, 0)
    }

    /// [`immediate_send_packed`](Self::immediate_send_packed) with this tag.
    ///
    /// # Errors
    /// As for [`send_packed_with_tag`](Self::send_packed_with_tag).
    fn immediate_send_packed_with_tag<'a, S: Scope<'a>, P: Pack + ?Sized>(
        &self,
        scope: S,
        data: &'a P,
        tag: Tag,
    ) -> Result<PackedRequest<'a, S>, Error> {
        PackedRequest::send(self, scope, data, tag)
    }
}

impl<D: Destination + ?Sized> PackedDestination for D {}

/// Receives one message into anything that unpacks. Every rsmpi [`Source`] has these methods.
///
/// A message that is refused is used up, and its destination stays as it was. A receive from
/// `MPI_PROC_NULL` succeeds, and writes nothing.
/// [`PackedDestination`] has an example.
pub trait PackedSource: Source {
    /// Receives a message with any tag into `target`: in place if it would be sent so and any bytes
    /// are valid for it, and otherwise through a buffer that is reused.
    ///
    /// # Errors
    /// [`Error::MessageLength`] unless the message has exactly the packed size of `target`,
    /// [`Error::InvalidValue`] for a bad `bool`, `char`, `NonZero` or enum, and [`Error::Foreign`]
    /// if MPI fails.
    fn receive_packed<U: Unpack + ?Sized>(&self, target: &mut U) -> Result<Status, Error> {
        self.receive_packed_with_tag(target, any_tag())
    }

    /// [`receive_packed`](Self::receive_packed), of a message with this tag.
    ///
    /// # Errors
    /// As for `receive_packed`.
    fn receive_packed_with_tag<U: Unpack + ?Sized>(
        &self,
        target: &mut U,
        tag: Tag,
    ) -> Result<Status, Error> {
        check_receive(tag)?;
        receive(self, target, tag, Peer::Idle)
    }

    /// Receives a message of any length and tag, and appends its records to `records`, as
    /// [`unpack_extend`](crate::unpack_extend) does.
    ///
    /// # Errors
    /// As for `unpack_extend`, and [`Error::Foreign`] if MPI fails.
    fn receive_packed_extend<T: Datatype + Default>(
        &self,
        records: &mut Vec<T>,
    ) -> Result<Status, Error> {
        self.receive_packed_extend_with_tag(records, any_tag())
    }

    /// [`receive_packed_extend`](Self::receive_packed_extend), of a message with this tag.
    ///
    /// # Errors
    /// As for `receive_packed_extend`.
    fn receive_packed_extend_with_tag<T: Datatype + Default>(
        &self,
        records: &mut Vec<T>,
        tag: Tag,
    ) -> Result<Status, Error> {
        check_receive(tag)?;
        let unit = wire::unit(super::contents::only_scalar(T::LAYOUT));
        let (mut stage, status) = Matched::probe(self, tag)?.staged(unit)?;
        crate::unpack_extend(records, stage.bytes()).map(|_| status)
    }

    /// Starts to receive a message with any tag, which is checked and stored in `target` when the
    /// request completes. As in rsmpi, `target` must be made outside the scope.
    ///
    /// # Errors
    /// [`Error::Foreign`] if MPI fails.
    fn immediate_receive_packed<'a, S: Scope<'a>, U: Unpack + ?Sized>(
        &self,
        scope: S,
        target: &'a mut U,
    ) -> Result<PackedRequest<'a, S>, Error> {
        self.immediate_receive_packed_with_tag(scope, target, any_tag())
    }

    /// [`immediate_receive_packed`](Self::immediate_receive_packed), of a message with this tag.
    ///
    /// # Errors
    /// As for `immediate_receive_packed`.
    fn immediate_receive_packed_with_tag<'a, S: Scope<'a>, U: Unpack + ?Sized>(
        &self,
        scope: S,
        target: &'a mut U,
        tag: Tag,
    ) -> Result<PackedRequest<'a, S>, Error> {
        PackedRequest::receive(self, scope, target, tag)
    }
}

impl<S: Source + ?Sized> PackedSource for S {}

/// Sends `data` to `destination` with tag 0, while receiving a message with any tag from `source`
/// into `target`, so that ranks in a ring cannot deadlock. The [module](super) has an example.
///
/// # Errors
/// As for [`PackedSource::receive_packed`]. The send is completed even if the receive is refused.
pub fn send_receive_packed<P: Pack + ?Sized, U: Unpack + ?Sized>(
    data: &P,
    destination: &impl Destination,
    target: &mut U,
    source: &impl Source,
) -> Result<Status, Error> {
    send_receive_packed_with_tags(data, destination, 0, target, source, any_tag())
}

/// [`send_receive_packed`] with these tags.
///
/// # Errors
/// As for `send_receive_packed`.
pub fn send_receive_packed_with_tags<P: Pack + ?Sized, U: Unpack + ?Sized>(
    data: &P,
    destination: &impl Destination,
    send_tag: Tag,
    target: &mut U,
    source: &impl Source,
    receive_tag: Tag,
) -> Result<Status, Error> {
    check_receive(receive_tag)?;
    mpi::request::scope(|scope| {
        let send = PackedRequest::send(destination, scope, data, send_tag)?;
        let received = receive(source, target, receive_tag, Peer::Busy);
        send.wait().and(received)
    })
}

/// `check_receive` has passed `tag`.
fn receive<U: Unpack + ?Sized>(
    source: &(impl Source + ?Sized),
    target: &mut U,
    tag: Tag,
    peer: Peer,
) -> Result<Status, Error> {
    let Contents { size: expected, scalar, is_checked } = Contents::of(target);
    let data = MessageMut::of(target);
    let place = if is_checked { None } else { route::in_place(&data, scalar, peer)? };
    let message = Matched::probe(source, tag)?;
    let actual = message.len;
    if let Some((start, wire)) = place.filter(|_| actual == expected) {
        // SAFETY: the wire is the bytes of `target`, which take any values, and is as long as
        // the message. Runs of a `Target` hold no byte twice.
        return unsafe { message.receive(start, &wire) };
    }
    let (mut stage, status) = message.staged(wire::unit(scalar))?;
    if status.source_rank() == wire::no_process() {
        return Ok(status);
    }
    if actual != expected {
        return Err(wire::wrong_length(status, expected, actual));
    }
    target.unpack(stage.bytes()).map(|()| status)
}

/// A message of `len` bytes that has arrived, and that no other thread can now receive.
struct Matched {
    handle: MPI_Message,
    status: MPI_Status,
    len: usize,
}

impl Matched {
    /// `check_receive` has passed `tag`.
    fn probe(source: &(impl Source + ?Sized), tag: Tag) -> Result<Self, Error> {
        let (rank, comm) = (source.source_rank(), forgiving(source.as_communicator()));
        // SAFETY: it is a constant.
        let (mut handle, mut status) = (unsafe { ffi::RSMPI_MESSAGE_NULL }, wire::blank_status());
        // SAFETY: the communicator is borrowed, `Source` vouches for the rank, and the tag is checked.
        checked("MPI_Mprobe", || unsafe {
            ffi::MPI_Mprobe(rank, tag, comm, &mut handle, &mut status)
        })?;
        Ok(Self { handle, status, len: wire::length(&status) })
    }

    /// # Safety
    /// `wire` has at least `len` bytes, and any values may be written to them from `start`.
    unsafe fn receive(self, start: *mut u8, wire: &Wire) -> Result<Status, Error> {
        let Self { mut handle, mut status, .. } = self;
        // SAFETY: the caller's, and the handle is received once.
        checked("MPI_Mrecv", || unsafe {
            ffi::MPI_Mrecv(start.cast(), wire.count, wire.datatype(), &mut handle, &mut status)
        })?;
        Ok(Status::from_raw(status))
    }

    fn staged(self, unit: Scalar) -> Result<(Stage, Status), Error> {
        let (mut stage, wire) = route::landing(unit, self.len)?;
        // SAFETY: the wire lies in the stage's room, and has at least `len` bytes.
        let status = unsafe { self.receive(stage.start(), &wire) }?;
        Ok((stage, status))
    }
}
