//! What the errors of devices say.

use crate::Error;
use crate::describe::message::{Message, message};

/// The text of `error`, if it is one of this feature's.
pub(crate) fn text(error: &Error) -> Option<Message> {
    Some(match *error {
        Error::NoDevice { advice } => message!("no device can be used: "[advice]),
        Error::BadBuffer { side, reason } => message!("the " [side] " buffer " [reason]),
        Error::DeviceSize { expected, actual, unit } => message!(
            "the array has " {expected} " " [unit] ", but the device buffer has " {actual} " "
            [unit] [if actual < expected {
                "; create a buffer of the array's size"
            } else {
                "; describe the whole buffer, then select a part with `section!`"
            }]
        ),
        _ => return None,
    })
}
