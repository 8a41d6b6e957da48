//! Which bytes of a stream have been moved.

use arrayvec::ArrayVec;

use crate::describe::Error;

/// The most separate ranges that are kept with no heap.
const INLINE: usize = 32;

/// The ranges of bytes that a stream has moved between its seeks.
#[derive(Default)]
pub(super) struct Coverage {
    /// Where the last seek went.
    start: usize,
    /// Starts and ends. No two touch.
    ranges: ArrayVec<(usize, usize), INLINE>,
    overflow: Overflow,
}

impl Coverage {
    /// Ends the current range at `end`, and begins another at `next`.
    pub(super) fn seek(&mut self, mut end: usize, next: usize) {
        let mut start = core::mem::replace(&mut self.start, next);
        if start >= end {
            return;
        }
        #[cfg(not(feature = "alloc"))]
        self.overflow.tally(start, end);
        for index in (0..self.ranges.len()).rev() {
            if self.ranges[index].0 <= end && start <= self.ranges[index].1 {
                let touching = self.ranges.swap_remove(index);
                (start, end) = (start.min(touching.0), end.max(touching.1));
            }
        }
        if self.ranges.is_full() {
            self.overflow.push(self.ranges.swap_remove(INLINE - 1));
        }
        self.ranges.push((start, end));
    }

    /// Checks that a stream which has stopped at `position` has moved all of its `size` bytes.
    pub(super) fn check(mut self, position: usize, size: usize) -> Result<(), Error> {
        self.seek(position, size);
        match size - self.overflow.bytes_with(&self.ranges, size)? {
            0 => Ok(()),
            missing => Err(Error::Truncated { missing, size }),
        }
    }
}

fn bytes_in(ranges: &[(usize, usize)]) -> usize {
    ranges.iter().map(|(start, end)| end - start).sum()
}

/// The ranges for which there was no room inline. They may overlap.
#[cfg(feature = "alloc")]
#[derive(Default)]
struct Overflow(alloc::vec::Vec<(usize, usize)>);

#[cfg(feature = "alloc")]
impl Overflow {
    /// Merges the list before it grows, so that repeats take no room.
    fn push(&mut self, range: (usize, usize)) {
        if self.0.len() == self.0.capacity() {
            self.merge();
            self.0.reserve(self.0.len().max(INLINE));
        }
        self.0.push(range);
    }

    fn merge(&mut self) {
        self.0.sort_unstable();
        self.0.dedup_by(|next, kept| {
            let touches = next.0 <= kept.1;
            kept.1 = if touches { kept.1.max(next.1) } else { kept.1 };
            touches
        });
    }

    /// How many bytes these and the `inline` ranges cover.
    fn bytes_with(mut self, inline: &[(usize, usize)], _size: usize) -> Result<usize, Error> {
        if self.0.is_empty() {
            return Ok(bytes_in(inline));
        }
        self.0.extend(inline);
        self.merge();
        Ok(bytes_in(&self.0))
    }
}

/// With no heap, ranges are forgotten. A tally can still show that each byte came exactly once.
#[cfg(not(feature = "alloc"))]
#[derive(Default)]
struct Overflow {
    forgot: bool,
    /// The sum of `hash(end) - hash(start)`, which cancels wherever two ranges meet.
    hashes: u64,
}

#[cfg(not(feature = "alloc"))]
impl Overflow {
    /// A well mixed function of a position, which is 0 at 0.
    fn hash(position: usize) -> u64 {
        (0..3).fold(position as u64, |x, _| (x ^ (x >> 32)).wrapping_mul(0x9e37_79b9_7f4a_7c15))
    }

    fn tally(&mut self, start: usize, end: usize) {
        self.hashes = self.hashes.wrapping_add(Self::hash(end)).wrapping_sub(Self::hash(start));
    }

    fn push(&mut self, _: (usize, usize)) {
        self.forgot = true;
    }

    /// How many of the `size` bytes are covered, if that is known.
    fn bytes_with(self, inline: &[(usize, usize)], size: usize) -> Result<usize, Error> {
        match bytes_in(inline) {
            bytes if bytes == size || !self.forgot => Ok(bytes),
            _ if self.hashes == Self::hash(size) => Ok(size),
            _ => Err(Error::Untracked { size, limit: INLINE }),
        }
    }
}
