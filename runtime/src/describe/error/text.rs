//! What each error says.

use super::Error;
use crate::describe::message::{Message, message};

impl Error {
    /// The text, or for a feature's own error only its kind: that feature's folder has the details.
    pub(crate) const fn message(&self) -> Message {
        let fault = self.fault();
        if let Some(&mut operand) = { *self }.operand_mut()
            && !operand.is_empty()
        {
            return message!([fault.as_str()] " (in `" [operand] "`)");
        }
        match *self {
            Self::ShapeMismatch { operands: [left, right], .. } if !right.is_empty() => {
                message!([fault.as_str()] " (`" [left] "` against `" [right] "`)")
            }
            _ => fault,
        }
    }

    const fn fault(&self) -> Message {
        match *self {
            Self::IndexOutOfBounds { axis, index, lower, len, .. } => message!(
                "axis " {axis} ": index " {index} " is " [outside(index, lower, len).as_str()]
            ),
            Self::RangeOutOfBounds { axis, lo, sign, hi, step, index, lower, len, .. } => {
                let notation = match sign {
                    '=' => ":=",
                    '+' => ":+",
                    _ => ":",
                };
                let verb = match sign {
                    _ if index == lo => message!(" starts "),
                    ':' => message!(" ends "),
                    _ => message!(" reaches index " {index} ", "),
                };
                message!(
                    "axis " {axis} ": " [range(lo, notation, hi, step).as_str()]
                    [verb.as_str()] [outside(index, lower, len).as_str()]
                )
            }
            Self::ReversedBounds { axis, lo, notation, hi, .. }
                if matches!(notation.as_bytes(), b"..") =>
            {
                message!(
                    "axis " {axis} ": the range " {lo} ".." {hi} " must ascend, whatever the step; a negative one walks "
                    {hi} ".." {lo} " from its last index"
                )
            }
            Self::ReversedBounds { axis, lo, notation, hi, step, len: Some(len), .. } => message!(
                "axis " {axis} ": the bounds of " [range(lo, notation, hi, step).as_str()]
                " are reversed; the second counts from the end, and length " {len} " is too short"
            ),
            Self::ReversedBounds { axis, lo, notation, hi, step, .. } => message!(
                "axis " {axis} ": the bounds of " [range(lo, notation, hi, step).as_str()]
                " are reversed; the first is the first index visited, so "
                [if step > 0 { "walk down with a negative step" } else { "put the higher first" }]
            ),
            Self::BeforeStart { axis, back, len, .. } => {
                message!("axis " {axis} ": ^" {back} " lies before the start of length " {len})
            }
            Self::ZeroStep { axis, .. } => message!("axis " {axis} ": the step is 0"),
            Self::NegativeCount { axis, count, .. } => message!(
                "axis " {axis} ": the count " {count} " is negative; to walk down, negate the step"
            ),
            Self::GatherOutOfBounds { axis, position, index, lower, len, .. } => message!(
                "axis " {axis} ": entry " {position} " of the index list is " {index} ", "
                [outside_axis(index, lower, len).as_str()]
            ),
            Self::NoSuchAxis { axis, rank } => {
                message!("there is no axis " {axis} " in a section of rank " {rank})
            }
            Self::NegativeIndex { axis, index, len } => {
                message!("axis " {axis} ": index " {index} " lies before the start of length " {len})
            }
            Self::BadText { column, reason } => message!("column " {column} ": " [reason]),
            Self::TooManySubscripts { given, rank } => {
                message!("too many subscripts: " {given} ", where the rank is " {rank})
            }
            Self::TooManyAxes { rank, limit } => {
                message!("the rank is " {rank} ", and the limit is " {limit})
            }
            Self::RankMismatch { expected, actual } => {
                message!("the rank must be " {expected} ", but it is " {actual})
            }
            Self::RepeatedAxis { axis } => message!("the permutation names axis " {axis} " twice"),
            Self::Reshape { outer, inner, actual, needed } => message!(
                "reshape: joining axes " {outer} " and " {inner} " takes a stride of " {needed}
                " bytes on axis " {outer} ", which has " {actual} "; copy the section first"
            ),
            Self::ShapeMismatch { axis, left, right, .. } => message!(
                "shapes differ on axis " {axis} ": length " {left} " on the left, " {right}
                " on the right"
            ),
            Self::AxisMismatch { name, first, second, left, right, left_lower, right_lower } => {
                let shifted = left_lower != right_lower;
                message!(
                    "`" [name] "` has " [indices(left, left_lower, shifted).as_str()] " in `" [first]
                    "`, but " [indices(right, right_lower, shifted).as_str()] " in `" [second]
                    "`; to run over a part of each, end with `for " [name] " in lo:hi`"
                )
            }
            Self::NegativeName { name, index } => message!(
                "`" [name] "` reaches " {index} ", but it is a `usize` unless its range starts with a "
                "negative literal or its base has lower bounds"
            ),
            Self::MaskLength { axis, expected, actual, .. } => message!(
                "axis " {axis} ": the mask has length " {actual} ", but the axis has " {expected}
            ),
            Self::EmptyReduction { reduction } => {
                message!("`#" [reduction] "` needs at least one element, and has none")
            }
            Self::ReductionOverflow { reduction, scalar } => message!(
                "the " [reduction] " does not fit `" [scalar] "`; widen the values, as in `#"
                [reduction] "(a[..] as " [wider(scalar)] ")`"
            ),
            Self::LengthMismatch { expected, actual } => {
                message!("the shape has " {expected} " elements, but the slice has " {actual})
            }
            Self::PartsOverlap { first, second } => message!(
                "parts " {first} " and " {second} " share an element, and one of them is `mut`"
            ),
            Self::NeedsAlloc { len } => message!(
                "the two sides overlap so that no direction is safe; a temporary of " {len}
                " elements needs the `alloc` feature"
            ),
            Self::SelfOverlap { offset } => {
                message!("the destination overlaps itself: it holds byte " {offset} " twice")
            }
            Self::OutsideBuffer { start, end, len } => message!(
                "bytes " {start} ".." {end} " do not lie inside a buffer of " {len} " bytes"
            ),
            Self::OutsideFields { offset, size, field } => {
                let part = match field {
                    Some(name) => {
                        message!("part of a `" [name] "`, which only that type may write")
                    }
                    None => message!("padding or a skipped field"),
                };
                message!("the layout reaches byte " {offset} " of a " {size} "-byte element, and that is " [part.as_str()])
            }
            Self::NoTypemap { type_name } => message!(
                "`" [type_name] "` is converted as it packs, so no plan, MPI datatype or device can "
                "find its scalars in memory; pack the values or a section of them, or select the "
                "other fields"
            ),
            Self::Overflow { what, count: 1, each } => {
                message!("the " [what] " overflows: " {each} " is past the address space")
            }
            Self::Overflow { what, count, each } => message!(
                "the " [what] " overflows: " {count} " times " {each} " is past the address space"
            ),
            Self::TooDeep { depth, limit } => {
                message!("layouts are nested " {depth} " deep, and the limit is " {limit})
            }
            Self::BadArgument { call, argument, entry, value, rule, limit } => {
                let entry = match entry {
                    Some(entry) => message!("[" {entry} "]"),
                    None => Message::new(),
                };
                message!(
                    [call] ": " [argument] [entry.as_str()] " is " {value} ", but " [rule] " "
                    {limit}
                )
            }
            Self::Foreign { call, code, name } => {
                message!([call] " failed: " [name] " (" {code} ")")
            }
            Self::BufferLength { expected, actual } => message!(
                "the packed size is " {expected} " bytes, but the buffer has " {actual}
            ),
            Self::PartialRecord { len, record } => message!(
                {len} " bytes are not a whole number of " {record} "-byte records"
            ),
            Self::InvalidValue { position, value, type_name } => message!(
                "packed byte " {position} ": " {value} " is not a valid `" [type_name] "`"
            ),
            Self::Truncated { missing, size } => message!(
                "the stream is cut short: " {missing} " of its " {size} " bytes are missing"
            ),
            Self::Untracked { size, limit } => message!(
                "it is not known that all " {size} " bytes came: once they lie in more than " {limit}
                " separate stretches, each must come exactly once, and some came again"
            ),
            Self::SeekOutOfBounds { position, size } => {
                message!("byte " {position} " is outside a stream of " {size} " bytes")
            }
            Self::SplitValue { position, start, end } => message!(
                "byte " {position} " is inside the value at bytes " {start} ".." {end}
                ", which is checked and stored whole, so a seek cannot split it"
            ),
            Self::ScalarMismatch {
                position: Some(position),
                source_scalar,
                destination_scalar,
                ..
            } => message!(
                "the two sides must hold the same scalars, since none is converted: at packed byte "
                {position} " the source has `" [source_scalar] "` and the destination `"
                [destination_scalar] "`"
            ),
            Self::ScalarMismatch {
                source,
                source_signature,
                destination,
                destination_signature,
                ..
            } => {
                message!(
                    "the two sides hold different scalars: the source has " {source}
                    " bytes with signature " {source_signature} ", the destination " {destination}
                    " bytes with signature " {destination_signature}
                )
            }
            Self::ScalarCount { source, destination, scalar } => {
                let unit = match scalar {
                    Some(scalar) => message!("`" [scalar] "`"),
                    None => message!("packed bytes"),
                };
                message!(
                    "the source has " {source} " " [unit.as_str()] ", but the destination has "
                    {destination} "; give them the same length"
                    [if destination < source { " first, since a destination never grows" } else { "" }]
                )
            }
            Self::OutOfMemory { bytes } => message!("cannot allocate " {bytes} " bytes"),
            Self::BadReduction { call, reason } => message!([call] ": " [reason]),
            Self::UnplannedFields { planned, given } if planned == given => {
                message!("the fields have other scalars than the halo's plan, or another order")
            }
            Self::UnplannedFields { planned, given } => message!(
                "the number of fields is " {given} ", but the halo was planned for " {planned}
            ),
            Self::CountTooLarge { .. }
            | Self::RanksDiffer { .. }
            | Self::BadShare { .. }
            | Self::BadPeer { .. }
            | Self::MessageLength { .. }
            | Self::CollectiveScalars { .. }
            | Self::CollectiveOverflow { .. } => {
                message!("an MPI call is refused")
            }
            Self::NoDevice { .. } | Self::BadBuffer { .. } | Self::DeviceSize { .. } => {
                message!("a call to a device is refused")
            }
            Self::BadDirective { .. }
            | Self::ArgumentCount { .. }
            | Self::ArgumentType { .. }
            | Self::UnknownString { .. }
            | Self::UnknownFormat { .. }
            | Self::BadLog { .. }
            | Self::BadStringIndex { .. }
            | Self::BadName { .. } => message!("a printf format, call or log is refused"),
        }
    }
}

const fn range(lo: i128, notation: &str, hi: i128, step: i128) -> Message {
    if step == 1 {
        message!({lo} [notation] {hi})
    } else {
        message!({lo} [notation] {hi} ":" {step})
    }
}

const fn wider(integer: &str) -> &'static str {
    match integer.as_bytes() {
        [_, b'8'] | [_, b'1', b'6'] | [_, b'3', b'2'] => "i64",
        [_, b'1', b'2', b'8'] => "f64",
        _ => "i128",
    }
}

const fn indices(len: usize, lower: isize, with_lower: bool) -> Message {
    if with_lower { message!({len} " indices from " {lower}) } else { message!("length " {len}) }
}

const fn outside_axis(index: i128, lower: isize, len: usize) -> Message {
    if lower != 0 {
        message!("outside the indices " {lower} ":=" {lower as i128 + len as i128 - 1})
    } else if index < 0 && len == usize::MAX {
        // The compiler gives that length to an axis whose own it does not know.
        message!("before index 0")
    } else if index < 0 {
        message!("before index 0 of length " {len})
    } else {
        message!("past length " {len})
    }
}

/// As [`outside_axis`], with our spelling for those who expect a negative index to wrap.
const fn outside(index: i128, lower: isize, len: usize) -> Message {
    let mut text = outside_axis(index, lower, len);
    if lower == 0 && index < 0 {
        text.push("; nothing wraps, and `^k` is k before the end");
    }
    text
}
