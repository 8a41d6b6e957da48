//! The descriptor of one format.

use core::iter;

use super::directive::{Directive, Kind, Parser, Type};
use crate::Error;

/// A checked C format, with its name and the strings that its `%s` directives can print.
///
/// [`formats!`](super::formats) makes one at compile time, and [`Format::parse`] at run time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format<'a> {
    pub(super) name: &'a str,
    pub(super) text: &'a str,
    pub(super) strings: &'a [&'a str],
    pub(super) arguments: usize,
    pub(super) slots: usize,
    /// A hash of the name, text and strings, by which a log finds the format.
    pub(super) id: u64,
}

impl<'a> Format<'a> {
    /// Parses `text`. A kernel calls the format as `printf_<name>`; on the host any name will do.
    ///
    /// ```
    /// use stridewise::printf::Format;
    ///
    /// assert_eq!(Format::parse("side", "%s: %v3hlf\n", &["west", "east"])?.slots(), 4);
    /// let error = Format::parse("wide", "x = %lc", &[]).unwrap_err();
    /// assert!(error.to_string().starts_with("bytes 4..7 of the format: wide characters"));
    /// # Ok::<(), stridewise::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::BadDirective`] for a directive that is malformed or not supported, and for a `%s`
    /// when `strings` is empty.
    pub const fn parse(
        name: &'a str,
        text: &'a str,
        strings: &'a [&'a str],
    ) -> Result<Self, Error> {
        let mut parser = Parser::new(text);
        let (mut arguments, mut slots) = (0, 0_usize);
        loop {
            let directive = match parser.next() {
                Ok(Some(directive)) => directive,
                Ok(None) => break,
                Err(error) => return Err(error),
            };
            let Some(value) = directive.value else { continue };
            if matches!(value.kind, Kind::String) && strings.is_empty() {
                let reason = "`%s` prints one of the format's constant strings, and it has none; \
                              list them after the text, as in `\"%s\", [\"yes\", \"no\"]`";
                let Directive { start, end, .. } = directive;
                return Err(Error::BadDirective { start, end, reason });
            }
            // Each argument takes a byte of the text, but a lane does not. A saturated count is
            // refused by `Log::new`.
            arguments += directive.arguments();
            slots = slots.saturating_add(directive.stars() + value.lanes);
        }

        let mut id = hash_text(hash_text(HASH_START, name), text);
        let mut index = 0;
        while index < strings.len() {
            id = hash_text(id, strings[index]);
            index += 1;
        }
        Ok(Self { name, text, strings, arguments, slots, id })
    }

    /// The slots that a record of this format fills: one for each argument, or lane of a vector.
    ///
    /// ```
    /// use stridewise::printf::Format;
    ///
    /// assert_eq!(Format::parse("at", "%d: %v2hlf\n", &[])?.slots(), 3);
    /// # Ok::<(), stridewise::Error>(())
    /// ```
    pub const fn slots(&self) -> usize {
        self.slots
    }

    pub(super) const fn check_count(&self, actual: usize) -> Result<(), Error> {
        if actual == self.arguments {
            Ok(())
        } else {
            Err(Error::ArgumentCount { expected: self.arguments, actual })
        }
    }

    /// The type of argument `index`, and the directive that takes it.
    pub(super) const fn argument(&self, mut index: usize) -> Option<(Type, Directive)> {
        let mut parser = Parser::new(self.text);
        while let Ok(Some(directive)) = parser.next() {
            if index < directive.arguments() {
                return Some((directive.argument(index), directive));
            }
            index -= directive.arguments();
        }
        None
    }

    pub(super) fn directives(&self) -> impl Iterator<Item = Directive> {
        let mut parser = Parser::new(self.text);
        iter::from_fn(move || parser.next().expect("the text was parsed when `self` was made"))
    }

    /// The word that stands for `string`, given as argument `argument`.
    #[inline]
    pub(super) const fn string_index(&self, string: &str, argument: usize) -> Result<u64, Error> {
        let mut index = 0;
        while index < self.strings.len() {
            if equal(self.strings[index].as_bytes(), string.as_bytes()) {
                return Ok(index as u64);
            }
            index += 1;
        }
        Err(Error::UnknownString { argument, strings: self.strings.len() })
    }
}

#[inline]
const fn equal(left: &[u8], right: &[u8]) -> bool {
    if left.len() != right.len() {
        return false;
    }
    let mut at = 0;
    while at < left.len() && left[at] == right[at] {
        at += 1;
    }
    at == left.len()
}

/// Where FNV-1a starts.
pub(super) const HASH_START: u64 = 0xcbf2_9ce4_8422_2325;

/// Continues a 64-bit FNV-1a hash.
pub(super) const fn hash(mut state: u64, mut bytes: &[u8]) -> u64 {
    while let [byte, rest @ ..] = bytes {
        state = (state ^ *byte as u64).wrapping_mul(0x0100_0000_01b3);
        bytes = rest;
    }
    state
}

/// No UTF-8 holds the closing byte, so two lists of texts never run together alike.
const fn hash_text(state: u64, text: &str) -> u64 {
    hash(hash(state, text.as_bytes()), &[0xff])
}
