//! [`Error`] as a standard error, with the texts that each feature keeps for itself.

use core::fmt;

use crate::Error;
use crate::describe::message::Message;

const FEATURE_TEXTS: &[fn(&Error) -> Option<Message>] = &[
    #[cfg(feature = "mpi")]
    crate::interop::mpi::error::text,
    #[cfg(feature = "opencl")]
    crate::offload::error::text,
    #[cfg(feature = "printf")]
    crate::printf::error::text,
];

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = FEATURE_TEXTS.iter().find_map(|text| text(self));
        f.pad(text.unwrap_or_else(|| self.message()).as_str())
    }
}

impl core::error::Error for Error {}

#[cfg(feature = "std")]
impl From<Error> for std::io::Error {
    fn from(error: Error) -> Self {
        use std::io::ErrorKind;
        let kind = match error {
            Error::InvalidValue { .. } | Error::BadLog { .. } | Error::BadStringIndex { .. } => {
                ErrorKind::InvalidData
            }
            Error::OutOfMemory { .. } => ErrorKind::OutOfMemory,
            Error::Truncated { .. } => ErrorKind::UnexpectedEof,
            _ => ErrorKind::InvalidInput,
        };
        Self::new(kind, error)
    }
}
