//! From a buffer, which may hold anything, to its text.

use alloc::string::String;
use alloc::vec::Vec;
use std::io::{self, BufWriter, Write};

use super::Log;
use super::buffer::{STRAYS, VERSION};
use super::catalog::Entry;
use super::digits::Field;
use super::directive::{Cast, Directive, Kind, Size, WIDEST};
use crate::{Error, Section};

/// A part of the text, checked but not yet formatted.
enum Piece<'a> {
    Literal(&'a str),
    String(Field, &'a str),
    Word(Field, u64),
}

pub(super) fn write<const RANK: usize>(log: &Log<RANK>, writer: &mut dyn Write) -> io::Result<()> {
    check_header(log)?;
    // A dry run, so that a refused call has written nothing.
    each_piece(log, |_| Ok(()))?;

    let mut writer = BufWriter::new(writer);
    each_piece(log, |piece| match piece {
        Piece::Literal(text) => writer.write_all(text.as_bytes()),
        Piece::String(field, string) => field.write_string(string, &mut writer),
        Piece::Word(field, word) => field.write_word(word, &mut writer),
    })?;
    writer.flush()
}

fn check_header<const RANK: usize>(log: &Log<RANK>) -> Result<(), Error> {
    let expected = log.buffer.header(log.catalog.version, log.catalog.fingerprint);
    for (word, (&value, (limit, rule))) in log.words.iter().zip(expected).enumerate() {
        if value != limit && word != STRAYS && (word, value) != (VERSION, 1) {
            return Err(Error::BadLog { word, item: None, value: value.into(), rule, limit });
        }
    }
    Ok(())
}

fn each_piece<const RANK: usize>(
    log: &Log<RANK>,
    mut visit: impl FnMut(Piece) -> io::Result<()>,
) -> io::Result<()> {
    let marks = log.marks();
    let slots: Vec<_> = (0..).map_while(|slot| log.slot(slot)).collect();
    for (item, &count) in log.counts().iter().enumerate() {
        for record in 0..count.min(log.buffer.room as u64) as usize {
            let mark = marks[[record, item]];
            let entry = log.catalog.entry(mark).ok_or_else(|| Error::BadLog {
                word: log.buffer.mark(record, item),
                item: Some(item),
                value: mark.into(),
                rule: "the mark of a counted record is from 1 to",
                limit: log.catalog.entries.len() as u64,
            })?;
            let format = mark as usize - 1;
            Record { log, slots: &slots, record, item, format, taken: 0 }
                .visit(entry, &mut visit)?;
        }
    }
    Ok(())
}

/// Reads one record's slots in order.
struct Record<'a, const RANK: usize> {
    log: &'a Log<RANK>,
    slots: &'a [Section<'a, u64, 2>],
    record: usize,
    item: usize,
    format: usize,
    taken: usize,
}

impl<const RANK: usize> Record<'_, RANK> {
    fn visit(
        mut self,
        entry: &Entry,
        visit: &mut impl FnMut(Piece) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut from = 0;
        for directive in &entry.directives {
            visit(Piece::Literal(&entry.text[from..directive.start]))?;
            from = directive.end;
            let Some(value) = directive.value else {
                visit(Piece::Literal("%"))?;
                continue;
            };
            let field = self.field(directive)?;
            for lane in 0..value.lanes {
                if lane > 0 {
                    visit(Piece::Literal(","))?;
                }
                visit(match value.kind {
                    Kind::String => Piece::String(field, self.string(entry)?),
                    _ => Piece::Word(field, self.take_value(value.cast)),
                })?;
            }
        }
        visit(Piece::Literal(&entry.text[from..]))
    }

    fn take(&mut self) -> u64 {
        self.taken += 1;
        self.slots[self.taken - 1][[self.record, self.item]]
    }

    /// Version 1 leaves the cast to its reader, and does not say how wide an integer's type was. A
    /// negative word that fits 32 bits is taken to be from a type that does.
    fn take_value(&mut self, cast: Cast) -> u64 {
        let word = self.take();
        match (self.log.words[VERSION], cast) {
            (1, Cast::Unsigned) if i32::try_from(word as i64).is_ok() => u64::from(word as u32),
            (1, Cast::Character) => u64::from(word as u8),
            _ => word,
        }
    }

    fn string<'e>(&mut self, entry: &'e Entry) -> Result<&'e str, Error> {
        let index = self.take() as i64;
        let string = usize::try_from(index).ok().and_then(|index| entry.strings.get(index));
        let (item, format, strings) = (self.item, self.format, entry.strings.len());
        string.map(String::as_str).ok_or(Error::BadStringIndex { item, format, index, strings })
    }

    /// `directive`, with its `*`s read.
    fn field(&mut self, directive: &Directive) -> Result<Field, Error> {
        let Directive { mut flags, bits, conversion, .. } = *directive;
        let width = match directive.width {
            Size::Absent => 0,
            Size::Fixed(width) => width,
            Size::Star => {
                let width = self.take() as i64;
                flags.left |= width < 0;
                self.size(width, "the magnitude of a `*` width is at most")?
            }
        };
        let precision = match directive.precision {
            Size::Absent => None,
            Size::Fixed(precision) => Some(precision),
            Size::Star => match self.take() as i64 {
                ..0 => None,
                precision => Some(self.size(precision, "a `*` precision is at most")?),
            },
        };
        Ok(Field { flags, width, precision, bits, conversion })
    }

    /// The magnitude of `star`, which is the slot last taken.
    fn size(&self, star: i64, rule: &'static str) -> Result<u16, Error> {
        u16::try_from(star.unsigned_abs()).map_err(|_| Error::BadLog {
            word: self.log.buffer.slot(self.record, self.taken - 1, self.item),
            item: Some(self.item),
            value: star.into(),
            rule,
            limit: WIDEST.into(),
        })
    }
}
