//! One message each way at each step, between two ranks.

use core::fmt::Debug;
use core::ops::Range;

use crate::Error;

/// A step fills `outgoing`, and calls `send` and `wait`. Both messages have one length, and carry a
/// *note* of one byte beside that.
pub(super) trait Link: Debug {
    /// Some bytes of this step's message, which have not been sent or offered.
    fn outgoing(&mut self, bytes: Range<usize>) -> &mut [u8];

    fn send(&mut self, note: u8) -> Result<(), Error>;

    /// Waits for the other rank's message, and gives its note.
    fn wait(&mut self) -> Result<u8, Error>;

    /// Some bytes that are known to have come.
    fn incoming(&mut self, bytes: Range<usize>) -> &[u8];

    fn as_stream(&mut self) -> Option<&mut dyn Stream> {
        None
    }
}

/// A link on which the start of a message can be read while the rest is being written.
pub(super) trait Stream {
    /// Lets the other rank have the first `len` bytes, ahead of `send`.
    fn offer(&mut self, note: u8, len: usize);

    /// The other rank's note, if its first `len` bytes have come.
    fn peek(&mut self, len: usize) -> Option<u8>;

    /// Waits until `peek` gives a note.
    fn expect(&mut self, len: usize) -> Result<u8, Error>;
}
