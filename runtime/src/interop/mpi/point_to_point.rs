//! Packed messages between two ranks.

use alloc::boxed::Box;
use alloc::vec::Vec;

use mpi::point_to_point::Status;
use mpi::request::Scope;
use mpi::traits::{Destination, Source};
use mpi::{Tag, ffi};

use super::PackedRequest;
use super::contents::{Contents, only_scalar};
use super::failure::{any_tag, check_send, checked, forgiving};
use super::listening::{self, Listener};
use super::matched::{Envelope, Matched};
use super::route::{self, Peer};
use super::stage::Outgoing;
use super::wire;
use crate::pack::message::MessageMut;
use crate::{Datatype, Error, Pack, Unpack, UnpackWith};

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
    #[doc = example!(world: PackedDestination & PackedSource, "if world.rank() == 0 {
    let grid = [[1, 2], [3, 4]];
    world.process_at_rank(1).send_packed(&section![grid[..][1]])?;
} else if world.rank() == 1 {
    let mut column = [0; 2];
    world.process_at_rank(0).receive_packed(&mut column)?;
    assert_eq!(column, [2, 4]);
}")]
    ///
    /// # Errors
    /// [`Error::Foreign`] if MPI fails.
    fn send_packed<P: Pack + ?Sized>(&self, data: &P) -> Result<(), Error> {
        self.send_packed_with_tag(data, 0)
    }

    /// [`send_packed`](Self::send_packed) with this tag.
    ///
    #[doc = example!(world: PackedDestination & PackedSource, "if world.rank() == 0 {
    world.process_at_rank(1).send_packed_with_tag(&0.5, 7)?;
} else if world.rank() == 1 {
    assert_eq!(world.process_at_rank(0).receive_packed(&mut 0.0)?.tag(), 7);
}")]
    ///
    /// # Errors
    /// As for `send_packed`, and [`Error::BadArgument`] for a tag outside MPI's range.
    fn send_packed_with_tag<P: Pack + ?Sized>(&self, data: &P, tag: Tag) -> Result<(), Error> {
        if listening::is_needed() {
            let send =
                mpi::request::scope(|scope| PackedRequest::send(self, scope, data, tag)?.wait());
            return send.map(drop);
        }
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
    #[doc = example!(me: Process, "let (line, mut ends) = ([1, 2, 3], [0; 2]);
let sent = section![line[::2]];
mpi::request::scope(|scope| {
    let send = me.immediate_send_packed(scope, &sent)?;
    me.receive_packed(&mut ends)?;
    send.wait()
})?;
assert_eq!(ends, [1, 3]);")]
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
    #[doc = example!(me: Process, "let mut step = 0.0;
mpi::request::scope(|scope| {
    let send = me.immediate_send_packed_with_tag(scope, &0.5, 7)?;
    me.receive_packed_with_tag(&mut step, 7)?;
    send.wait()
})?;
assert_eq!(step, 0.5);")]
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
pub trait PackedSource: Source {
    /// Receives a message with any tag into `target`: in place if it would be sent so and any bytes
    /// are valid for it, and otherwise through a buffer that is reused.
    ///
    #[doc = example!(world: PackedDestination & PackedSource, "if world.rank() == 0 {
    world.process_at_rank(1).send_packed(&[2, 4])?;
} else if world.rank() == 1 {
    let mut grid = [[0; 2]; 2];
    world.process_at_rank(0).receive_packed(&mut section![mut grid[..][1]])?;
    assert_eq!(grid, [[0, 2], [0, 4]]);
}")]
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
    #[doc = example!(world: PackedDestination & PackedSource, "if world.rank() == 0 {
    world.process_at_rank(1).send_packed_with_tag(&0.5, 7)?;
} else if world.rank() == 1 {
    let mut step = 0.0;
    world.process_at_rank(0).receive_packed_with_tag(&mut step, 7)?;
    assert_eq!(step, 0.5);
}")]
    ///
    /// # Errors
    /// As for `receive_packed`.
    fn receive_packed_with_tag<U: Unpack + ?Sized>(
        &self,
        target: &mut U,
        tag: Tag,
    ) -> Result<Status, Error> {
        receive(Envelope::of(self, tag)?, target, Peer::Idle)
    }

    /// Receives a message with any tag, and combines it into `target` as
    /// [`unpack_with`](UnpackWith::unpack_with) does.
    ///
    /// ```
    /// use mpi::traits::Communicator;
    /// use stridewise::mpi::{PackedDestination, PackedSource};
    /// use stridewise::{combine, section};
    ///
    /// let universe = mpi::initialize().unwrap();
    /// let world = universe.world();
    /// let (me, mut totals) = (world.this_process(), [1, 2, 3]);
    /// mpi::request::scope(|scope| {
    ///     let send = me.immediate_send_packed(scope, &[10, 20])?;
    ///     me.receive_packed_combine(&mut section![mut totals[::2]], combine::add)?;
    ///     send.wait()
    /// })?;
    /// assert_eq!(totals, [11, 2, 23]);
    /// # Ok::<(), stridewise::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`receive_packed`](Self::receive_packed).
    fn receive_packed_combine<T, U: UnpackWith<T> + ?Sized>(
        &self,
        target: &mut U,
        combine: impl FnMut(&mut T, T),
    ) -> Result<Status, Error> {
        self.receive_packed_combine_with_tag(target, combine, any_tag())
    }

    /// [`receive_packed_combine`](Self::receive_packed_combine), of a message with this tag.
    ///
    #[doc = example!(world: PackedDestination & PackedSource, "if world.rank() == 0 {
    world.process_at_rank(1).send_packed_with_tag(&[10, 20], 7)?;
} else if world.rank() == 1 {
    let mut totals = [1, 2];
    world.process_at_rank(0).receive_packed_combine_with_tag(&mut totals, stridewise::combine::add, 7)?;
    assert_eq!(totals, [11, 22]);
}")]
    ///
    /// # Errors
    /// As for `receive_packed_combine`.
    fn receive_packed_combine_with_tag<T, U: UnpackWith<T> + ?Sized>(
        &self,
        target: &mut U,
        combine: impl FnMut(&mut T, T),
        tag: Tag,
    ) -> Result<Status, Error> {
        let message = listening::next_message(Envelope::of(self, tag)?)?;
        receive_staged(message, Contents::of(target), |bytes| target.unpack_with(bytes, combine))
    }

    /// Receives a message of any length and tag, and appends its records to `records`, as
    /// [`unpack_extend`](crate::unpack_extend) does.
    ///
    #[doc = example!(world: PackedDestination & PackedSource, "if world.rank() == 0 {
    world.process_at_rank(1).send_packed(&[2, 3])?;
} else if world.rank() == 1 {
    let mut records = vec![1];
    world.process_at_rank(0).receive_packed_extend(&mut records)?;
    assert_eq!(records, [1, 2, 3]);
}")]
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
    #[doc = example!(world: PackedDestination & PackedSource, "if world.rank() == 0 {
    world.process_at_rank(1).send_packed_with_tag(&[2, 3], 7)?;
} else if world.rank() == 1 {
    let mut records = vec![1];
    world.process_at_rank(0).receive_packed_extend_with_tag(&mut records, 7)?;
    assert_eq!(records, [1, 2, 3]);
}")]
    ///
    /// # Errors
    /// As for `receive_packed_extend`.
    fn receive_packed_extend_with_tag<T: Datatype + Default>(
        &self,
        records: &mut Vec<T>,
        tag: Tag,
    ) -> Result<Status, Error> {
        let message = listening::next_message(Envelope::of(self, tag)?)?;
        let (mut stage, status) = message.staged(wire::unit(only_scalar(T::LAYOUT)))?;
        crate::unpack_extend(records, stage.bytes()).map(|_| status)
    }

    /// Starts to receive a message with any tag, which is checked and stored in `target` when the
    /// request completes. As in rsmpi, `target` must be made outside the scope.
    ///
    #[doc = example!(me: Process, "let mut line = [0; 3];
let mut ends = section![mut line[::2]];
mpi::request::scope(|scope| {
    let receive = me.immediate_receive_packed(scope, &mut ends)?;
    me.send_packed(&[1, 3])?;
    receive.wait()
})?;
assert_eq!(line, [1, 0, 3]);")]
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
    #[doc = example!(me: Process, "let mut step = 0.0;
mpi::request::scope(|scope| {
    let receive = me.immediate_receive_packed_with_tag(scope, &mut step, 7)?;
    me.send_packed_with_tag(&0.5, 7)?;
    receive.wait()
})?;
assert_eq!(step, 0.5);")]
    ///
    /// # Errors
    /// As for `immediate_receive_packed`.
    fn immediate_receive_packed_with_tag<'a, S: Scope<'a>, U: Unpack + ?Sized>(
        &self,
        scope: S,
        target: &'a mut U,
        tag: Tag,
    ) -> Result<PackedRequest<'a, S>, Error> {
        let (envelope, contents) = (Envelope::of(self, tag)?, Contents::of(target));
        PackedRequest::receive(envelope, scope, contents, Box::new(|bytes| target.unpack(bytes)))
    }

    /// Starts a [`receive_packed_combine`](Self::receive_packed_combine), which combines when the
    /// request completes.
    ///
    #[doc = example!(me: Process, "let (mut totals, add) = ([1, 2], stridewise::combine::add);
mpi::request::scope(|scope| {
    let receive = me.immediate_receive_packed_combine(scope, &mut totals, add)?;
    me.send_packed(&[10, 20])?;
    receive.wait()
})?;
assert_eq!(totals, [11, 22]);")]
    ///
    /// # Errors
    /// As for [`immediate_receive_packed`](Self::immediate_receive_packed).
    fn immediate_receive_packed_combine<'a, S: Scope<'a>, T, U: UnpackWith<T> + ?Sized>(
        &self,
        scope: S,
        target: &'a mut U,
        combine: impl FnMut(&mut T, T) + 'a,
    ) -> Result<PackedRequest<'a, S>, Error> {
        self.immediate_receive_packed_combine_with_tag(scope, target, combine, any_tag())
    }

    /// [`immediate_receive_packed_combine`](Self::immediate_receive_packed_combine), of a message
    /// with this tag.
    ///
    #[doc = example!(me: Process, "let (mut peaks, max) = ([1, 9], stridewise::combine::max);
mpi::request::scope(|scope| {
    let receive = me.immediate_receive_packed_combine_with_tag(scope, &mut peaks, max, 7)?;
    me.send_packed_with_tag(&[5, 5], 7)?;
    receive.wait()
})?;
assert_eq!(peaks, [5, 9]);")]
    ///
    /// # Errors
    /// As for `immediate_receive_packed_combine`.
    fn immediate_receive_packed_combine_with_tag<'a, S: Scope<'a>, T, U: UnpackWith<T> + ?Sized>(
        &self,
        scope: S,
        target: &'a mut U,
        mut combine: impl FnMut(&mut T, T) + 'a,
        tag: Tag,
    ) -> Result<PackedRequest<'a, S>, Error> {
        let (envelope, contents) = (Envelope::of(self, tag)?, Contents::of(target));
        let store = Box::new(move |bytes: &[u8]| target.unpack_with(bytes, &mut combine));
        PackedRequest::receive(envelope, scope, contents, store)
    }

    /// Starts a [`receive_packed_extend`](Self::receive_packed_extend), which appends when the
    /// request completes. It borrows this source too, so make that outside the scope.
    ///
    /// MPI cannot post a receive of unknown length, so the message is looked for whenever this
    /// thread tests or waits in a `_packed` send or receive, or a halo's step. Until the request
    /// completes, a packed receive of another kind that could take the same message is refused.
    ///
    /// ```
    /// use mpi::traits::Communicator;
    /// use stridewise::mpi::{PackedDestination, PackedSource};
    ///
    /// let universe = mpi::initialize().unwrap();
    /// let world = universe.world();
    /// let (me, mut arrived) = (world.this_process(), Vec::<(u8, f64)>::new());
    /// mpi::request::scope(|scope| {
    ///     let receive = me.immediate_receive_packed_extend(scope, &mut arrived)?;
    ///     me.send_packed(&[(1u8, 0.5), (2, 1.5)])?;
    ///     receive.wait()
    /// })?;
    /// assert_eq!(arrived, [(1, 0.5), (2, 1.5)]);
    /// # Ok::<(), stridewise::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`immediate_receive_packed`](Self::immediate_receive_packed).
    fn immediate_receive_packed_extend<'a, S: Scope<'a>, T: Datatype + Default>(
        &'a self,
        scope: S,
        records: &'a mut Vec<T>,
    ) -> Result<PackedRequest<'a, S>, Error> {
        self.immediate_receive_packed_extend_with_tag(scope, records, any_tag())
    }

    /// [`immediate_receive_packed_extend`](Self::immediate_receive_packed_extend), of a message with
    /// this tag.
    ///
    #[doc = example!(me: Process, "let mut records = vec![1];
mpi::request::scope(|scope| {
    let receive = me.immediate_receive_packed_extend_with_tag(scope, &mut records, 7)?;
    me.send_packed_with_tag(&[2, 3], 7)?;
    receive.wait()
})?;
assert_eq!(records, [1, 2, 3]);")]
    ///
    /// # Errors
    /// As for `immediate_receive_packed_extend`.
    fn immediate_receive_packed_extend_with_tag<'a, S: Scope<'a>, T: Datatype + Default>(
        &'a self,
        scope: S,
        records: &'a mut Vec<T>,
        tag: Tag,
    ) -> Result<PackedRequest<'a, S>, Error> {
        let listener = Listener::new(Envelope::of(self, tag)?, wire::unit(only_scalar(T::LAYOUT)));
        let store = Box::new(|bytes: &[u8]| crate::unpack_extend(records, bytes).map(drop));
        Ok(PackedRequest::listen(listener, scope, store))
    }
}

impl<S: Source + ?Sized> PackedSource for S {}

/// Sends `data` to `destination` with tag 0, while receiving a message with any tag from `source`
/// into `target`, so that ranks in a ring cannot deadlock.
///
#[doc = example!(world: send_receive_packed, "let east = world.process_at_rank((world.rank() + 1) % world.size());
let west = world.process_at_rank((world.rank() + world.size() - 1) % world.size());
let mut from = -1;
send_receive_packed(&world.rank(), &east, &mut from, &west)?;
assert_eq!(from, west.rank());")]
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
#[doc = example!(world: send_receive_packed_with_tags, "let (me, mut copy) = (world.this_process(), [0; 2]);
let status = send_receive_packed_with_tags(&[1, 2], &me, 7, &mut copy, &me, 7)?;
assert_eq!((copy, status.tag()), ([1, 2], 7));")]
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
    let envelope = Envelope::of(source, receive_tag)?;
    listening::check_unclaimed(envelope)?;
    mpi::request::scope(|scope| {
        let send = PackedRequest::send(destination, scope, data, send_tag)?;
        let received = receive(envelope, target, Peer::Busy);
        send.wait().and(received)
    })
}

fn receive<U: Unpack + ?Sized>(
    envelope: Envelope,
    target: &mut U,
    peer: Peer,
) -> Result<Status, Error> {
    let contents = Contents::of(target);
    let data = MessageMut::of(target);
    let place =
        if contents.is_checked { None } else { route::in_place(&data, contents.scalar, peer)? };
    let message = listening::next_message(envelope)?;
    if let Some((start, wire)) = place.filter(|_| message.len == contents.size) {
        // SAFETY: the wire is the bytes of `target`, which take any values, and is as long as
        // the message. Runs of a `Target` hold no byte twice.
        return unsafe { message.receive(start, &wire) };
    }
    receive_staged(message, contents, |bytes| target.unpack(bytes))
}

/// Receives `message` into a buffer, and has `store` take it if it has the size of `contents`.
fn receive_staged(
    message: Matched,
    contents: Contents,
    store: impl FnOnce(&[u8]) -> Result<(), Error>,
) -> Result<Status, Error> {
    let actual = message.len;
    let (mut stage, status) = message.staged(wire::unit(contents.scalar))?;
    if status.source_rank() == wire::no_process() {
        return Ok(status);
    }
    if actual != contents.size {
        return Err(wire::wrong_length(status, contents.size, actual));
    }
    store(stage.bytes()).map(|()| status)
}
