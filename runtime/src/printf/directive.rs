//! The parser of C formats. It is `const`, so compile time and run time share it.

use crate::Error;

/// The largest width or precision, which bounds the text of one directive.
pub(super) const WIDEST: u16 = u16::MAX;

/// What sort of value a directive prints.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Integer,
    Float,
    String,
    Pointer,
}

impl Kind {
    const fn name(self) -> &'static str {
        match self {
            Self::Integer => "integer",
            Self::Float => "float",
            Self::String => "string",
            Self::Pointer => "pointer",
        }
    }
}

/// The type of an argument. Each lane takes one slot of a record.
#[derive(Clone, Copy, Debug)]
pub struct Type {
    pub(super) kind: Kind,
    pub(super) lanes: usize,
    /// Of a directive's argument. That of a Rust type means nothing.
    pub(super) cast: Cast,
}

/// How an integer becomes a word, where that depends on the directive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cast {
    /// It is extended by its own sign, and must fit.
    Whole,
    /// As `Whole`, but a type of up to 32 bits first becomes C's `unsigned`: for `%o %u %x %X`.
    Unsigned,
    /// Only its low bits will be printed: for `h`, `hh` and `hl`.
    Narrow,
    /// It becomes the bytes that `%c` writes, the first lowest.
    Character,
}

impl Type {
    pub(super) const fn scalar(kind: Kind) -> Self {
        Self { kind, lanes: 1, cast: Cast::Whole }
    }

    /// Checks that `actual` can be the argument at `argument`, which has this type.
    pub(super) const fn admit(self, actual: Self, argument: usize) -> Result<(), Error> {
        if self.kind as u8 == actual.kind as u8 && self.lanes == actual.lanes {
            return Ok(());
        }
        Err(Error::ArgumentType {
            argument,
            expected: self.kind.name(),
            expected_lanes: self.lanes,
            actual: actual.kind.name(),
            actual_lanes: actual.lanes,
        })
    }
}

/// A width or a precision.
#[derive(Clone, Copy, Debug)]
pub(super) enum Size {
    Absent,
    Fixed(u16),
    Star,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Flags {
    pub left: bool,
    pub plus: bool,
    pub space: bool,
    pub alternate: bool,
    pub zero: bool,
}

#[derive(Clone, Copy)]
enum Length {
    Absent,
    Char,
    Short,
    /// OpenCL's `hl`.
    Int,
    Long,
    /// `ll`, `j`, `z` and `t`, which only scalar integers take.
    Longest,
}

/// One `%…` of a format, at bytes `start..end`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Directive {
    pub start: usize,
    pub end: usize,
    pub flags: Flags,
    pub width: Size,
    pub precision: Size,
    /// The width to which an integer is cut.
    pub bits: u32,
    pub conversion: u8,
    /// What it prints. `%%` prints no argument.
    pub value: Option<Type>,
}

impl Directive {
    /// How many integers come before the value, for a `*` width and a `*` precision.
    pub const fn stars(&self) -> usize {
        matches!(self.width, Size::Star) as usize + matches!(self.precision, Size::Star) as usize
    }

    pub const fn arguments(&self) -> usize {
        self.stars() + self.value.is_some() as usize
    }

    /// The type of its argument `index`, which is below [`Self::arguments`].
    pub const fn argument(&self, index: usize) -> Type {
        match self.value {
            Some(value) if index == self.stars() => value,
            _ => Type::scalar(Kind::Integer),
        }
    }
}

pub(super) struct Parser<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Parser<'a> {
    pub const fn new(text: &'a str) -> Self {
        Self { text, at: 0 }
    }

    /// The next directive, or `None` once only literal text is left.
    pub const fn next(&mut self) -> Result<Option<Directive>, Error> {
        while self.at < self.text.len() {
            let start = self.at;
            if self.take() == b'%' {
                return match self.directive(start) {
                    Ok(directive) => Ok(Some(directive)),
                    Err(reason) => {
                        while !self.text.is_char_boundary(self.at) {
                            self.at += 1;
                        }
                        Err(Error::BadDirective { start, end: self.at, reason })
                    }
                };
            }
        }
        Ok(None)
    }

    /// The bytes not yet read.
    const fn rest(&self) -> &'a [u8] {
        self.text.as_bytes().split_at(self.at).1
    }

    const fn take(&mut self) -> u8 {
        self.at += 1;
        self.text.as_bytes()[self.at - 1]
    }

    const fn eat(&mut self, byte: u8) -> bool {
        let found = matches!(self.rest(), [first, ..] if *first == byte);
        self.at += found as usize;
        found
    }

    /// The digits that come next, if any, saturating.
    const fn number(&mut self) -> Option<u32> {
        let mut number = None;
        while let [b'0'..=b'9', ..] = self.rest() {
            let tens = if let Some(so_far) = number { u32::saturating_mul(so_far, 10) } else { 0 };
            number = Some(tens.saturating_add((self.take() - b'0') as u32));
        }
        number
    }

    const fn flags(&mut self) -> Flags {
        let mut flags =
            Flags { left: false, plus: false, space: false, alternate: false, zero: false };
        loop {
            match self.rest() {
                [b'-', ..] => flags.left = true,
                [b'+', ..] => flags.plus = true,
                [b' ', ..] => flags.space = true,
                [b'#', ..] => flags.alternate = true,
                [b'0', ..] => flags.zero = true,
                _ => return flags,
            }
            self.at += 1;
        }
    }

    /// A width or precision, `missing` if nothing is written, and `None` if it is too large.
    const fn size(&mut self, missing: Size) -> Option<Size> {
        if self.eat(b'*') {
            return Some(Size::Star);
        }
        match self.number() {
            None => Some(missing),
            Some(number) if number <= WIDEST as u32 => Some(Size::Fixed(number as u16)),
            Some(_) => None,
        }
    }

    const fn length(&mut self) -> Length {
        let (length, bytes) = match self.rest() {
            [b'h', b'h', ..] => (Length::Char, 2),
            [b'h', b'l', ..] => (Length::Int, 2),
            [b'h', ..] => (Length::Short, 1),
            [b'l', b'l', ..] => (Length::Longest, 2),
            [b'l', ..] => (Length::Long, 1),
            [b'j' | b'z' | b't', ..] => (Length::Longest, 1),
            _ => (Length::Absent, 0),
        };
        self.at += bytes;
        length
    }

    /// What follows the `%` at `start`, or why it is refused.
    const fn directive(&mut self, start: usize) -> Result<Directive, &'static str> {
        let flags = self.flags();
        let Some(width) = self.size(Size::Absent) else {
            return Err("a width is at most 65535");
        };
        let precision = if self.eat(b'.') { self.size(Size::Fixed(0)) } else { Some(Size::Absent) };
        let Some(precision) = precision else {
            return Err("a precision is at most 65535");
        };
        let lanes = match self.eat(b'v') {
            false => 1,
            true => match self.number() {
                Some(lanes @ (2 | 3 | 4 | 8 | 16)) => lanes as usize,
                _ => return Err("a vector has 2, 3, 4, 8 or 16 lanes, as in `%v4hlf`"),
            },
        };
        let length = self.length();
        if self.rest().is_empty() {
            return Err("the format ends inside a directive; write `%%` for a percent sign");
        }
        let conversion = self.take();
        let cast = match (conversion, length) {
            (b'c', _) => Cast::Character,
            (_, Length::Char | Length::Short | Length::Int) => Cast::Narrow,
            (b'o' | b'u' | b'x' | b'X', Length::Absent) => Cast::Unsigned,
            _ => Cast::Whole,
        };
        let value = match kind(conversion, length, lanes > 1) {
            _ if conversion == b'%' && self.at == start + 2 => None,
            Ok(kind) => Some(Type { kind, lanes, cast }),
            Err(reason) => return Err(reason),
        };
        let bits = match length {
            Length::Char => 8,
            Length::Short => 16,
            Length::Int => 32,
            Length::Absent | Length::Long | Length::Longest => 64,
        };
        Ok(Directive { start, end: self.at, flags, width, precision, bits, conversion, value })
    }
}

/// What `conversion` prints, if it goes with its length modifier.
const fn kind(conversion: u8, length: Length, vector: bool) -> Result<Kind, &'static str> {
    const WIDE: &str = "wide characters are not supported; use `%c` or `%s`, which print bytes";
    let kind = match (conversion, length) {
        (b'd' | b'i' | b'o' | b'u' | b'x' | b'X', _) => Kind::Integer,
        (b'a' | b'A' | b'e' | b'E' | b'f' | b'F' | b'g' | b'G', _) => Kind::Float,
        (b'c' | b's' | b'p', _) if vector => {
            return Err("a vector holds integers or floats, not characters, strings or pointers");
        }
        (b'c', Length::Absent) => Kind::Integer,
        (b's', Length::Absent) => Kind::String,
        (b'p', Length::Absent) => Kind::Pointer,
        (b'c' | b's', Length::Long) | (b'C' | b'S', _) => return Err(WIDE),
        (b'c' | b's' | b'p', _) => return Err("`%c`, `%s` and `%p` take no length modifier"),
        (b'n', _) => return Err("`%n` is not supported: the text is made after the call returns"),
        (b'L', _) => {
            return Err("`L` is not supported; write `%f` for an `f64`, `%ld` for an `i64`");
        }
        (b'$', _) => return Err("numbered arguments are not supported; pass them in order"),
        (b'\'', _) => return Err("the `'` flag is not supported: the locale is always C"),
        (b'%', _) => return Err("`%%` takes nothing between its two signs"),
        _ => {
            return Err("a directive ends in one of `diouxXfFeEgGaAcsp`; \
                        write `%%` for a percent sign");
        }
    };
    match (kind, length, vector) {
        (_, Length::Absent | Length::Longest, true) => {
            Err("a vector needs its lanes' length, `hh`, `h`, `hl` or `l`, as in `%v4hlf`")
        }
        (_, Length::Int, false) => Err("`hl` is for vectors, as in `%v4hlf`; leave it out"),
        (Kind::Float, Length::Char, true) => Err("a vector of floats takes `h`, `hl` or `l`"),
        (Kind::Float, Length::Char | Length::Short | Length::Longest, false) => {
            Err("a float takes no length modifier but `l`; `%f` prints an `f32` or an `f64`")
        }
        _ => Ok(kind),
    }
}
