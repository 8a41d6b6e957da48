//! A link through memory that two ranks of one host both map, so that cells are packed straight to
//! where the other rank reads them.
//!
//! It has two buffers, and the ranks swap them at every step: each writes to the one that it has
//! just read, which the other has finished with. So no step waits for an acknowledgement.
//!
//! It is not an MPI window. Freeing one waits for every rank, so a rank that dropped its halo on
//! an error would hang, and making one aborts where there is too little shared memory.

use core::fmt;
use core::ops::Range;
use core::sync::atomic::{AtomicU64, Ordering};
use std::fs::{File, OpenOptions};
use std::hash::{BuildHasher, RandomState};
use std::os::fd::AsRawFd;
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;

use mpi::Rank;
use mpi::ffi::{self, MPI_Comm};
use mpi::traits::{AsRaw, Equivalence};

use super::link::{Link, Stream};
use crate::Error;
use crate::arch::CACHE_LINE;
use crate::mpi::failure::checked;
use crate::mpi::{listening, wire};

/// Setting this to 0 turns shared memory off.
const SWITCH: &str = "STRIDEWISE_SHARED_MEMORY";
/// A buffer starts with a stamp. From the top, that has a byte that counts the steps, the note, and
/// how many of the message's bytes are there.
const HEADER: usize = CACHE_LINE;
/// The count of bytes once a buffer has been handed over.
const ALL: u64 = (1 << 48) - 1;
/// Buffers start half way through a page. A large array starts near the start of one, and a copy
/// between nearly equal offsets in their pages is slow.
const MARGIN: usize = 2048;
/// How often a rank looks at a stamp before it lets MPI and other processes run.
const SPINS: usize = 256;

pub(super) struct Shared {
    mapping: Mapping,
    len: usize,
    comm: MPI_Comm,
    step: u8,
    /// The buffer that this rank writes in this step, and how many of its bytes it has given up.
    held: usize,
    given: u64,
    /// The buffer that this rank may read, and how many of its bytes.
    readable: (usize, u64),
}

impl Shared {
    /// The link with `peer`, which makes the matching call, if both can map the memory. `comm`
    /// outlives it.
    pub(super) fn open(
        comm: MPI_Comm,
        rank: Rank,
        peer: Rank,
        len: usize,
    ) -> Result<Option<Self>, Error> {
        let size = MARGIN + 2 * Self::pitch(len);
        let is_on = std::env::var_os(SWITCH).is_none_or(|value| value != "0");
        // The lower rank names a file, which only a rank on its host will find.
        let file = (is_on && rank < peer).then(|| Temporary::create(size)).flatten();
        let offered = swap(comm, peer, file.as_ref().map_or([0; 2], |file| file.name))?;
        let mapping = match &file {
            Some(file) => Mapping::of(&file.file, size),
            None if is_on && offered != [0; 2] => {
                options().open(path(offered)).ok().and_then(|file| Mapping::of(&file, size))
            }
            None => None,
        };
        let [is_mapped, _] = swap(comm, peer, [mapping.is_some().into(), 0])?;
        let held = usize::from(rank < peer);
        let link =
            |mapping| Self { mapping, len, comm, step: 1, held, given: 0, readable: (held, 0) };
        Ok(mapping.filter(|_| is_mapped == 1).map(link))
    }

    /// From one buffer to the other.
    fn pitch(len: usize) -> usize {
        (HEADER + len).next_multiple_of(2 * MARGIN)
    }

    fn buffer(&self, index: usize) -> *mut u8 {
        self.mapping.start.wrapping_add(MARGIN + index * Self::pitch(self.len))
    }

    fn stamp(&self, index: usize) -> &AtomicU64 {
        // SAFETY: a buffer is aligned and mapped, and both ranks use its first word only so.
        unsafe { AtomicU64::from_ptr(self.buffer(index).cast()) }
    }

    fn give(&mut self, note: u8, len: u64) {
        assert!(self.given < ALL && self.given <= len);
        if self.readable.0 == self.held {
            self.readable.1 = 0;
        }
        self.given = len;
        let stamp = u64::from(self.step) << 56 | u64::from(note) << 48 | len;
        self.stamp(self.held).store(stamp, Ordering::Release);
    }

    fn look(&mut self, len: u64) -> Option<u8> {
        let stamp = self.stamp(1 - self.held).load(Ordering::Acquire);
        ((stamp >> 56) as u8 == self.step && stamp & ALL >= len).then(|| {
            self.readable = (1 - self.held, stamp & ALL);
            (stamp >> 48) as u8
        })
    }

    fn look_until(&mut self, len: u64) -> Result<u8, Error> {
        loop {
            for _ in 0..SPINS {
                if let Some(note) = self.look(len) {
                    return Ok(note);
                }
                core::hint::spin_loop();
            }
            // The other rank may be held up by a message from this one, or be waiting for its core.
            advance_messages(self.comm)?;
            std::thread::yield_now();
        }
    }
}

impl Link for Shared {
    fn outgoing(&mut self, bytes: Range<usize>) -> &mut [u8] {
        assert!(self.given <= bytes.start as u64 && bytes.end <= self.len);
        let start = self.buffer(self.held).wrapping_add(HEADER + bytes.start);
        // SAFETY: the other rank has handed this buffer over, and reads only what it is given.
        unsafe { core::slice::from_raw_parts_mut(start, bytes.len()) }
    }

    fn send(&mut self, note: u8) -> Result<(), Error> {
        self.give(note, ALL);
        Ok(())
    }

    fn wait(&mut self) -> Result<u8, Error> {
        let note = self.look_until(ALL)?;
        (self.step, self.held, self.given) = (self.step.wrapping_add(1), 1 - self.held, 0);
        Ok(note)
    }

    fn incoming(&mut self, bytes: Range<usize>) -> &[u8] {
        let (index, len) = self.readable;
        assert!(bytes.end as u64 <= len && bytes.end <= self.len);
        let start = self.buffer(index).wrapping_add(HEADER + bytes.start);
        // SAFETY: the other rank has given these bytes up, until this one hands their buffer back.
        unsafe { core::slice::from_raw_parts(start, bytes.len()) }
    }

    fn as_stream(&mut self) -> Option<&mut dyn Stream> {
        Some(self)
    }
}

impl Stream for Shared {
    fn offer(&mut self, note: u8, len: usize) {
        self.give(note, len as u64);
    }

    fn peek(&mut self, len: usize) -> Option<u8> {
        self.look(len as u64)
    }

    fn expect(&mut self, len: usize) -> Result<u8, Error> {
        self.look_until(len as u64)
    }
}

impl fmt::Debug for Shared {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} bytes by shared memory", self.len)
    }
}

/// Lets the user's messages make progress, by looking for one that never comes.
fn advance_messages(comm: MPI_Comm) -> Result<(), Error> {
    const UNUSED_TAG: i32 = 1;
    listening::probe();
    let (mut found, mut status) = (0, wire::blank_status());
    // SAFETY: the communicator is alive, and the pointers are to live values.
    checked("MPI_Iprobe", || unsafe {
        ffi::MPI_Iprobe(ffi::RSMPI_ANY_SOURCE, UNUSED_TAG, comm, &mut found, &mut status)
    })
}

/// Sends `words` to `peer`, and gives those that it sends.
fn swap(comm: MPI_Comm, peer: Rank, mut words: [u64; 2]) -> Result<[u64; 2], Error> {
    let (word, status) = (u64::equivalent_datatype().as_raw(), &mut wire::blank_status());
    // SAFETY: the buffer is two words, on both ranks.
    checked("MPI_Sendrecv_replace", || unsafe {
        ffi::MPI_Sendrecv_replace(
            words.as_mut_ptr().cast(),
            2,
            word,
            peer,
            0,
            peer,
            0,
            comm,
            status,
        )
    })?;
    Ok(words)
}

fn path([high, low]: [u64; 2]) -> PathBuf {
    std::format!("/dev/shm/stridewise-{high:016x}{low:016x}").into()
}

fn options() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.read(true).write(true).mode(0o600).custom_flags(libc::O_NOFOLLOW);
    options
}

/// A file of zeros in memory, with a random name that it loses when this is dropped.
struct Temporary {
    name: [u64; 2],
    file: File,
}

impl Temporary {
    fn create(size: usize) -> Option<Self> {
        let name = [0, 1].map(|half| RandomState::new().hash_one(half));
        let made = Self { name, file: options().create_new(true).open(path(name)).ok()? };
        // Pages that were only promised would be a bus error once the file system is full.
        // SAFETY: the descriptor is open.
        let failure =
            unsafe { libc::posix_fallocate(made.file.as_raw_fd(), 0, size.try_into().ok()?) };
        (failure == 0).then_some(made)
    }
}

impl Drop for Temporary {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(path(self.name));
    }
}

struct Mapping {
    start: *mut u8,
    size: usize,
}

impl Mapping {
    /// All of `file`, if it has this size.
    fn of(file: &File, size: usize) -> Option<Self> {
        file.metadata().ok().filter(|metadata| metadata.len() == size as u64)?;
        let (access, flags) =
            (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_SHARED | libc::MAP_POPULATE);
        // SAFETY: the kernel picks the address, so no other mapping is replaced.
        let start =
            unsafe { libc::mmap(core::ptr::null_mut(), size, access, flags, file.as_raw_fd(), 0) };
        (start != libc::MAP_FAILED).then(|| Self { start: start.cast(), size })
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: `of` mapped these bytes, and nothing borrows them.
        unsafe { libc::munmap(self.start.cast(), self.size) };
    }
}
