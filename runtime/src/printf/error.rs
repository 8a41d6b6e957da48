//! What the errors of printf say.

use crate::Error;
use crate::describe::message::{Message, message};

/// The text of `error`, if it is one of this feature's.
pub(crate) const fn text(error: &Error) -> Option<Message> {
    Some(match *error {
        Error::BadDirective { start, end, reason } => {
            message!("bytes " {start} ".." {end} " of the format: " [reason])
        }
        Error::ArgumentCount { expected, actual } => message!(
            "the format takes " {expected} [if expected == 1 { " argument" } else { " arguments" }]
            ", but was given " {actual}
        ),
        Error::ArgumentType { argument, expected, expected_lanes, actual, actual_lanes } => {
            message!(
                "argument " {argument} " is " [lanes(actual, actual_lanes).as_str()]
                ", but the format takes " [lanes(expected, expected_lanes).as_str()]
            )
        }
        Error::UnknownString { argument, strings } => message!(
            "argument " {argument} " is not among the format's strings (it has " {strings}
            "); list it where the format is made"
        ),
        Error::UnknownFormat { formats } => message!(
            "the format is not among the log's formats (it has " {formats}
            "); list it in `Log::new`"
        ),
        Error::BadLog { word: 0, item: None, value, .. } => message!(
            "the printf buffer is not a log: word 0 is " {value} ", not `SWPRINTF`; the log was "
            "probably not uploaded, so copy all of `words()` to the device before the launch"
        ),
        Error::BadLog { word: 2, item: None, value: 0, .. } => message!(
            "the kernel was built for other formats than the log's, and recorded nothing; "
            "build it with this log's `declarations()`"
        ),
        Error::BadLog { word, item, value, rule, limit } => {
            let advice = match (word, item, value) {
                (2, None, _) => {
                    "; it was made for other formats, so give `Log::new` the same \
                                 ones, in the same order"
                }
                (3..=6, None, _) => "; give `Log::new` the range and room that it was made with",
                (_, Some(_), 0) => "; check that all of `words()` was copied, in both directions",
                _ => "",
            };
            let owner = match item {
                Some(item) => message!("from work item " {item}),
                None => message!("in the header"),
            };
            message!(
                "word " {word} " of the printf buffer, " [owner.as_str()] ", is " {value}
                ", but " [rule] " " {limit} [advice]
            )
        }
        Error::BadStringIndex { item, format, index, strings } => message!(
            "work item " {item} " gave " {index} " to a `%s` of the log's format " {format}
            ", which lists " {strings} [if strings == 1 { " string" } else { " strings" }]
            "; pass the index of one of the format's strings (both count from 0)"
        ),
        Error::BadName { format, reason } => {
            message!("a kernel cannot call format " {format} " by its name, which " [reason])
        }
        _ => return None,
    })
}

/// The text of any error, for the checks that run at compile time.
pub(super) const fn explain(error: &Error) -> Message {
    match text(error) {
        Some(text) => text,
        None => error.message(),
    }
}

const fn lanes(kind: &str, lanes: usize) -> Message {
    match (lanes, kind.as_bytes()) {
        (1, [b'i', ..]) => message!("an "[kind]),
        (1, _) => message!("a "[kind]),
        _ => message!("an array of " {lanes} " " [kind] "s"),
    }
}
