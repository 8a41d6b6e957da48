//! Where the packed bytes of a message lie: in the data itself, or in a buffer that is reused.

use alloc::vec::Vec;
use core::cell::RefCell;
use core::marker::PhantomData;

use super::contents::Contents;
use super::route::{self, Peer};
use super::wire::{self, Wire};
use crate::arch::CACHE_LINE;
use crate::pack::message::{Message, MessageMut};
use crate::{Error, Pack, Unpack};

/// A thread keeps at most this many idle bytes, dropping the buffers it used longest ago.
const KEPT_BYTES: usize = 1 << 30;
/// And at most this many idle buffers, which covers sends and receives with 26 neighbours.
const KEPT_BUFFERS: usize = 64;

std::thread_local! {
    static IDLE: RefCell<Vec<Vec<u8>>> = const { RefCell::new(Vec::new()) };
}

/// A buffer from this thread's pool, which goes back when dropped. Its bytes never move.
pub(super) struct Stage {
    storage: Vec<u8>,
    skip: usize,
    len: usize,
}

impl Stage {
    pub(super) fn new(len: usize) -> Self {
        Self::with_room(len, len)
    }

    /// A stage of `len` bytes, which are the first of `room` at [`start`](Self::start).
    pub(super) fn with_room(len: usize, room: usize) -> Self {
        // It starts on a cache line, so that vector stores do not straddle two.
        let needed = room.saturating_add(CACHE_LINE);
        let reused = IDLE.try_with(|idle| {
            let mut idle = idle.borrow_mut();
            // The tightest fit, and of those the last returned, which is likeliest to be cached.
            let fits = (0..idle.len()).rev().filter(|&index| idle[index].len() >= needed);
            let best = fits.min_by_key(|&index| idle[index].len());
            best.map(|index| idle.remove(index))
        });
        // The slack lets a message that grows a little at each step keep its buffer.
        let fresh = || allocate(needed.saturating_add(needed / 8));
        let storage = reused.ok().flatten().unwrap_or_else(fresh);
        Self { skip: storage.as_ptr().addr().wrapping_neg() % CACHE_LINE, storage, len }
    }

    pub(super) fn start(&mut self) -> *mut u8 {
        self.storage[self.skip..].as_mut_ptr()
    }

    pub(super) fn bytes(&mut self) -> &mut [u8] {
        &mut self.storage[self.skip..][..self.len]
    }
}

/// Asks for huge pages, since the kernel pins each page that it copies between ranks.
fn allocate(len: usize) -> Vec<u8> {
    let storage = alloc::vec![0; len];
    #[cfg(target_os = "linux")]
    {
        const HUGE_PAGE: usize = 2 << 20;
        let skip = storage.as_ptr().addr().wrapping_neg() % HUGE_PAGE;
        if let Some(pages @ [_, ..]) =
            storage.get(skip..).map(|rest| rest.as_chunks::<HUGE_PAGE>().0)
        {
            let start = pages.as_ptr().cast_mut().cast();
            // SAFETY: the pages are the vector's, and this advice changes no byte of them.
            unsafe { libc::madvise(start, size_of_val(pages), libc::MADV_HUGEPAGE) };
        }
    }
    storage
}

impl Drop for Stage {
    fn drop(&mut self) {
        let storage = core::mem::take(&mut self.storage);
        // On a thread that is ending, there is no pool to go back to.
        let _ = IDLE.try_with(|idle| {
            let mut idle = idle.borrow_mut();
            idle.extend(Some(storage).filter(|storage| storage.len() <= KEPT_BYTES));
            while idle.len() > KEPT_BUFFERS || idle.iter().map(Vec::len).sum::<usize>() > KEPT_BYTES
            {
                idle.remove(0);
            }
        });
    }
}

/// The bytes of some data, readable from `start` while this lives.
pub(super) struct Outgoing<'a> {
    pub(super) start: *mut u8,
    _stage: Option<Stage>,
    borrow: PhantomData<&'a [u8]>,
}

impl<'a> Outgoing<'a> {
    /// The packed bytes of `data`, back to back.
    pub(super) fn of<P: Pack + ?Sized>(data: &'a P) -> Result<Self, Error> {
        Message::of(data)
            .contiguous()
            .map_or_else(|| Self::staged(data), |start| Ok(Self::at(start)))
    }

    /// The bytes of `data` for one other rank, and how they lie.
    pub(super) fn routed<P: Pack + ?Sized>(data: &'a P, peer: Peer) -> Result<(Self, Wire), Error> {
        let Contents { size, scalar, .. } = Contents::of(data);
        Ok(match route::in_place(&Message::of(data), scalar, peer)? {
            Some((start, wire)) => (Self::at(start), wire),
            None => (Self::staged(data)?, Wire::dense(wire::unit(scalar), size)?),
        })
    }

    fn at(start: *mut u8) -> Self {
        Self { start, _stage: None, borrow: PhantomData }
    }

    /// A copy of the packed bytes, which is aligned for any scalar and does not borrow `data`.
    pub(super) fn staged<P: Pack + ?Sized>(data: &P) -> Result<Self, Error> {
        let mut stage = Stage::new(crate::describe::byte_size(1, data.packed_size())?);
        data.pack(stage.bytes())?;
        Ok(Self { start: stage.start(), _stage: Some(stage), borrow: PhantomData })
    }
}

/// Stores in `target` the bytes that `receive` writes, in place if no check can refuse them and
/// `suits` passes their address.
///
/// `receive` gets room for `packed_size` bytes, and must already know that just so many will come.
pub(super) fn fill<U: Unpack + ?Sized, R>(
    target: &mut U,
    suits: impl FnOnce(*mut u8) -> bool,
    receive: impl FnOnce(*mut u8) -> Result<R, Error>,
) -> Result<R, Error> {
    let message = MessageMut::of(target);
    if let Some(start) = message.contiguous().filter(|&at| !message.is_checked() && suits(at)) {
        return receive(start);
    }
    let mut stage = Stage::new(message.size);
    let outcome = receive(stage.start())?;
    target.unpack(stage.bytes())?;
    Ok(outcome)
}
