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
        Error::CollectiveScalars { call, first, second } => {
            let name = |scalar: Option<&str>| match scalar {
                Some(scalar) => message!("`" [scalar] "`"),
                None => message!("a mix of types"),
            };
            let second = if first == second { message!("another mix") } else { name(second) };
            message!(
                [call] ": all ranks must send and receive the same scalars, since none is "
                "converted, but there is both " [name(first).as_str()] " and " [second.as_str()]
            )
        }
        Error::RanksDiffer { call, what, entry, ranks, values } => {
            let entry = entry.map_or(Message::new(), |entry| message!("[" {entry} "]"));
            message!(
                [call] ": ranks " {ranks[0]} " and " {ranks[1]} " must agree on " [what]
                [entry.as_str()] ", but have " {values[0]} " and " {values[1]}
            )
        }
        Error::BadShare { call, sender, receiver, size, reason, expected } => {
            let expected = expected.map_or(Message::new(), |expected| message!(" " {expected}));
            message!(
                [call] ": the share from rank " {sender} " to rank " {receiver} " has " {size}
                " bytes, but " [reason] [expected.as_str()]
            )
        }
        Error::BadPeer { call, rank, reason } => message!([call] ": rank " {rank} " " [reason]),
        Error::CollectiveOverflow { call, result, index, scalar } => message!(
            [call] ": the " [result] " of the ranks' values at index " {index} " does not fit `"
            [scalar] "`"
        ),
        _ => return None,
    })
}
