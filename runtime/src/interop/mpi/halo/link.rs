//! One message each way at each step, between two ranks.

use core::fmt::Debug;

use crate::Error;

/// A step calls `outgoing`, `send`, `wait` and `incoming`, in that order. Both messages have one
/// length, and carry a *note* of one byte beside that.
pub(super) trait Link: Debug {
    /// Room for this step's message.
    fn outgoing(&mut self) -> &mut [u8];

    fn send(&mut self, note: u8) -> Result<(), Error>;

    /// Waits for the other rank's message, and gives its note.
    fn wait(&mut self) -> Result<u8, Error>;

    fn incoming(&mut self) -> &[u8];
}
