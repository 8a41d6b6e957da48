//! The first bytes of a value that is stored only whole, while a stream waits for the rest.

use arrayvec::ArrayVec;

use crate::describe::Error;

/// The widest value that needs no heap.
const INLINE: usize = 128;

#[derive(Default)]
pub(super) struct Held {
    narrow: ArrayVec<u8, INLINE>,
    /// In use instead, for a wider value.
    #[cfg(feature = "alloc")]
    wide: alloc::vec::Vec<u8>,
}

impl Held {
    /// Adds the next `part` of a value of `width` bytes, or none of it.
    pub(super) fn extend(&mut self, part: &[u8], width: usize) -> Result<(), Error> {
        if width <= INLINE {
            self.narrow.extend(part.iter().copied());
            return Ok(());
        }
        #[cfg(feature = "alloc")]
        if self.wide.try_reserve_exact(width - self.wide.len()).is_ok() {
            self.wide.extend_from_slice(part);
            return Ok(());
        }
        Err(Error::OutOfMemory { bytes: width })
    }

    pub(super) fn bytes(&self) -> &[u8] {
        #[cfg(feature = "alloc")]
        if !self.wide.is_empty() {
            return &self.wide;
        }
        &self.narrow
    }
}
