//! Packing, unpacking and copying on rayon's threads.

use rayon::prelude::*;

use super::message::{Message, MessageMut};
use crate::arch::THREADS;
use crate::describe::Error;
use crate::view::{Section, SectionMut};

/// A thread is worth waking for this many bytes.
const LEAST_CHUNK: usize = 1 << 20;

/// How many of `size` bytes each thread takes, unless one thread should do them all.
pub(super) fn chunk_size(size: usize) -> Option<usize> {
    if size < 2 * LEAST_CHUNK {
        return None;
    }
    let threads = rayon::current_num_threads().min(size / LEAST_CHUNK);
    (threads > 1).then(|| size.div_ceil(threads).next_multiple_of(4096))
}

/// Runs `work`, which moves `part` of `size` bytes while other threads move the rest, and so has
/// only its share of the cache.
fn sharing<R>(size: usize, part: usize, work: impl FnOnce() -> R) -> R {
    let before = THREADS.replace(size.div_ceil(part));
    let result = work();
    THREADS.set(before);
    result
}

pub(super) fn pack(message: &Message<'_>, out: &mut [u8], chunk: usize) {
    out.par_chunks_mut(chunk).enumerate().for_each(|(index, part)| {
        sharing(message.size, chunk, || message.read(index * chunk, part))
    });
}

/// # Safety
/// `bytes` are valid for the whole message, which holds no byte twice.
pub(super) unsafe fn unpack(message: &MessageMut<'_>, bytes: &[u8], chunk: usize) {
    let edge = |index: usize| message.scalar_start(bytes.len().min(index * chunk));
    (0..bytes.len().div_ceil(chunk)).into_par_iter().for_each(|index| {
        let part = edge(index)..edge(index + 1);
        // SAFETY: the parts are disjoint, and split no scalar.
        sharing(bytes.len(), chunk, || unsafe { message.write(part.start, &bytes[part]) });
    });
}

impl<T: Copy + Send + Sync, const RANK: usize> SectionMut<'_, T, RANK> {
    /// [`copy_from`](Self::copy_from) on rayon's threads, or on this one if the data is too small
    /// to gain.
    ///
    /// ```
    /// use stridewise::section;
    ///
    /// let (image, mut green) = (vec![[1u8, 2, 3]; 1000], vec![0; 1000]);
    /// section![mut green[..]].par_copy_from(section![image[..][1]])?;
    /// assert_eq!(green, [2; 1000]);
    /// # Ok::<(), stridewise::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for `copy_from`.
    pub fn par_copy_from(&mut self, source: Section<'_, T, RANK>) -> Result<(), Error> {
        fn halve<T: Copy + Send + Sync, const RANK: usize>(
            mut to: SectionMut<'_, T, RANK>,
            from: Section<'_, T, RANK>,
            (size, chunk): (usize, usize),
        ) -> Result<(), Error> {
            // Splitting the destination's outermost axis keeps the threads off each other's lines.
            let (shape, strides) = (to.shape(), to.descriptor().strides());
            let axes = (0..RANK).filter(|&axis| shape[axis] > 1);
            match axes.max_by_key(|&axis| strides[axis].unsigned_abs()) {
                Some(axis) if to.descriptor().size() > chunk + chunk / 4 => {
                    let (to, from) = (
                        to.split_at(axis, shape[axis] / 2)?,
                        from.split_at(axis, shape[axis] / 2)?,
                    );
                    let done = rayon::join(
                        || halve(to.0, from.0, (size, chunk)),
                        || halve(to.1, from.1, (size, chunk)),
                    );
                    done.0.and(done.1)
                }
                _ => sharing(size, chunk, || to.copy_from(from)),
            }
        }
        let size = self.descriptor().size();
        match chunk_size(size) {
            Some(chunk) if self.shape() == source.shape() => {
                halve(self.reborrow(), source, (size, chunk))
            }
            _ => self.copy_from(source),
        }
    }
}
