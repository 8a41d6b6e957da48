//! Streams runs that continue earlier ones, with no partial cache line where they meet.
//!
//! A partial line must first be read from memory. So a run's last bytes are held back, until the
//! run that completes their line comes.

use core::mem::MaybeUninit;

use super::moves::{Any, Moves, Streamed, memcpy};
use super::plane::Pointers;
use crate::arch::CACHE_LINE;

/// How many runs of a block can be held.
const RUNS: usize = 256;

pub(super) struct Seams {
    /// Where each held run ends, or null. Its bytes in that line have yet to be stored.
    ends: [*mut u8; RUNS],
    /// Its last `CACHE_LINE` bytes.
    bytes: MaybeUninit<[[u8; CACHE_LINE]; RUNS]>,
}

impl Seams {
    #[inline(always)]
    pub(super) fn new() -> Self {
        Self { ends: [core::ptr::null_mut(); RUNS], bytes: MaybeUninit::uninit() }
    }

    #[inline(always)]
    fn held(&mut self, number: usize) -> *mut u8 {
        self.bytes.as_mut_ptr().cast::<u8>().wrapping_add(number * CACHE_LINE)
    }

    /// Streams run `number` of a block. If it `goes_on` in the next, its end may be held.
    ///
    /// # Safety
    /// As for [`Streamed`], and [`flush`](Self::flush) follows while the destination is writable.
    #[inline(always)]
    pub(super) unsafe fn stream(&mut self, number: usize, at: Pointers, len: usize, goes_on: bool) {
        let (mut start, mut end) = (0, len);
        let mut seam = MaybeUninit::<[u8; 2 * CACHE_LINE]>::uninit();
        let (seam, before) = (seam.as_mut_ptr().cast::<u8>(), at.dst.addr() % CACHE_LINE);
        // SAFETY: the run has a line's worth of bytes at each end. Those before it in its first line are
        // stored only if they are held, and so belong to a run of the same destination.
        unsafe {
            if number < RUNS && len >= 2 * CACHE_LINE {
                let held = self.held(number);
                if self.ends[number] == at.dst {
                    memcpy(Pointers { dst: seam, src: held }, CACHE_LINE);
                    memcpy(Pointers { dst: seam.add(CACHE_LINE), ..at }, CACHE_LINE);
                    start = CACHE_LINE - before;
                    self.ends[number] = core::ptr::null_mut();
                }
                if let after @ 1.. = (at.dst.addr() + len) % CACHE_LINE
                    && goes_on
                    && self.ends[number].is_null()
                {
                    memcpy(Pointers { dst: held, ..at.skip(len - CACHE_LINE) }, CACHE_LINE);
                    (self.ends[number], end) = (at.dst.add(len), len - after);
                }
            }
            Streamed::copy(at.skip(start), end - start);
            // Loading the seam waits until it has been stored, so it goes last.
            if start > 0 {
                Streamed::line(Pointers { dst: at.dst.sub(before), src: seam.add(start) });
            }
        }
    }

    /// Stores what is still held.
    ///
    /// # Safety
    /// Those runs' destinations are writable.
    pub(super) unsafe fn flush(&mut self) {
        for number in 0..RUNS {
            let end = core::mem::replace(&mut self.ends[number], core::ptr::null_mut());
            let (len, held) = (end.addr() % CACHE_LINE, self.held(number + 1));
            // SAFETY: these are the last bytes of a run, or none.
            unsafe { Any::copy(Pointers { dst: end.wrapping_sub(len), src: held.sub(len) }, len) };
        }
    }
}
