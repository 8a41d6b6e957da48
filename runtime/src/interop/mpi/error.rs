//! What the errors of MPI calls say.

use crate::Error;
use crate::describe::message::{Message, message};

/// The text of `error`, if it is one of this feature's.
pub(crate) fn text(error: &Error) -> Option<Message> {
    Some(match *error {
        Error::CountTooLarge { call, count, limit } => message!(
            [call] ": a count of " {count} " is more than its limit of " {limit}
        ),
        Error::MessageLength { source, tag, expected, actual } => message!(
            "the message from rank " {source} " with tag " {tag} " has " {actual}
            " bytes, but what receives it packs to " {expected}
        ),
        _ => return None,
    })
}
