//! Nonblocking receives of a length that is not known.
//!
//! MPI has no such request: a message must be probed for before there can be room for it. So each
//! thread lists these receives, and probes for all of them whenever it tests or waits for any packed
//! message or a halo. Otherwise two ranks that each waited for a large send would wait for ever.

use alloc::rc::Rc;
use alloc::vec::Vec;
use core::cell::{Cell, RefCell};

use mpi::ffi::MPI_Request;

use super::matched::{Envelope, Matched};
use super::stage::Stage;
use crate::{Error, Scalar};

std::thread_local! {
    /// In the order in which they were started.
    static LISTED: RefCell<Vec<Rc<Entry>>> = const { RefCell::new(Vec::new()) };
}

/// A receive that has been started, and the room that it writes to.
pub(super) type Arrival = Result<(MPI_Request, Stage), Error>;

struct Entry {
    envelope: Envelope,
    unit: Scalar,
    is_matched: Cell<bool>,
    arrival: Cell<Option<Arrival>>,
}

/// A listed receive. Its holder keeps the communicator alive, and takes any arrival before a drop.
pub(super) struct Listener(Rc<Entry>);

impl Listener {
    pub(super) fn new(envelope: Envelope, unit: Scalar) -> Self {
        let entry =
            Rc::new(Entry { envelope, unit, is_matched: false.into(), arrival: None.into() });
        LISTED.with_borrow_mut(|listed| listed.push(Rc::clone(&entry)));
        Self(entry)
    }

    pub(super) fn take_arrival(&self) -> Option<Arrival> {
        self.0.arrival.take()
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        let _ = LISTED
            .try_with(|listed| listed.borrow_mut().retain(|entry| !Rc::ptr_eq(entry, &self.0)));
    }
}

fn any_listed(test: impl Fn(&Entry) -> bool) -> bool {
    LISTED.try_with(|listed| listed.borrow().iter().any(|entry| test(entry))).unwrap_or(false)
}

/// Whether some receive of this thread's has no message yet, so that a wait must [`probe`].
pub(super) fn is_needed() -> bool {
    any_listed(|entry| !entry.is_matched.get())
}

/// Starts to receive the messages that have come. `check_thread` has passed.
pub(super) fn probe() {
    let _ = LISTED.try_with(|listed| {
        let listed = listed.borrow();
        let unmatched = || listed.iter().filter(|entry| !entry.is_matched.get());
        for entry in unmatched() {
            let Some(message) = Matched::try_probe(entry.envelope).transpose() else { continue };
            // It may have come just after an earlier receive looked for it.
            let earlier = message
                .as_ref()
                .ok()
                .and_then(|message| unmatched().find(|each| each.envelope.meets(message.envelope)));
            let taker = earlier.unwrap_or(entry);
            taker.is_matched.set(true);
            taker.arrival.set(Some(message.and_then(|message| message.start(taker.unit))));
        }
    });
}

/// Refuses a receive of another kind that could take the message of an earlier, listed one.
pub(super) fn check_unclaimed(envelope: Envelope) -> Result<(), Error> {
    if !any_listed(|entry| entry.envelope.meets(envelope)) {
        return Ok(());
    }
    let name = "an earlier `immediate_receive_packed_extend` may take the same message; wait for \
                that first, or give the two different tags";
    Err(Error::Foreign { call: "receiving", code: -1, name })
}

/// Waits for a message, while the listed receives go on.
pub(super) fn next_message(envelope: Envelope) -> Result<Matched, Error> {
    check_unclaimed(envelope)?;
    while is_needed() {
        if let Some(message) = Matched::try_probe(envelope)? {
            return Ok(message);
        }
        probe();
    }
    Matched::probe(envelope)
}
