//! The formats of a log, and the marks that stand for them.

use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;

use super::Format;
use super::directive::{Cast, Directive, Type};
use super::format::{HASH_START, hash};
use crate::Error;

/// A log's own copy of a format, parsed.
#[derive(Clone, Debug)]
pub(super) struct Entry {
    pub name: String,
    pub text: String,
    pub strings: Vec<String>,
    pub directives: Vec<Directive>,
}

impl Entry {
    pub fn arguments(&self) -> impl Iterator<Item = Type> {
        self.directives
            .iter()
            .flat_map(|directive| (0..directive.arguments()).map(|index| directive.argument(index)))
    }
}

/// A format's mark is its position plus 1, so that a word never written is no mark.
#[derive(Clone, Debug)]
pub(super) struct Catalog {
    pub entries: Vec<Entry>,
    pub fingerprint: u64,
    /// The buffer's version: 2 if an integer's word depends on its directive, and otherwise 1.
    pub version: u64,
    table: Vec<(u64, u64)>,
}

impl Catalog {
    pub fn new(formats: &[Format]) -> Self {
        let entry = |format: &Format| Entry {
            name: format.name.into(),
            text: format.text.into(),
            strings: format.strings.iter().map(|&string| string.into()).collect(),
            directives: format.directives().collect(),
        };
        let ids = formats.iter().map(|format| format.id);
        let mut table = vec![(0, 0); (8 * formats.len()).next_power_of_two()];
        // Backwards, so that a format listed twice keeps its first mark.
        for (index, id) in ids.clone().enumerate().rev() {
            let place = Marks(&table).place(id);
            table[place] = (id, index as u64 + 1);
        }
        let entries: Vec<Entry> = formats.iter().map(entry).collect();
        let is_cast = |argument: Type| matches!(argument.cast, Cast::Unsigned | Cast::Character);
        Self {
            version: if entries.iter().flat_map(Entry::arguments).any(is_cast) { 2 } else { 1 },
            entries,
            fingerprint: ids.fold(HASH_START, |state, id| hash(state, &id.to_le_bytes())),
            table,
        }
    }

    #[inline]
    pub fn marks(&self) -> Marks<'_> {
        Marks(&self.table)
    }

    /// The error for a format that has no mark.
    pub fn unknown(&self) -> Error {
        Error::UnknownFormat { formats: self.entries.len() }
    }

    pub fn entry(&self, mark: u64) -> Option<&Entry> {
        self.entries.get(usize::try_from(mark).ok()?.checked_sub(1)?)
    }
}

/// Pairs of id and mark, open addressed, and mostly empty. An id is already a hash, and a
/// constant at its call site, so finding a mark is usually one probe.
#[derive(Clone, Copy)]
pub(super) struct Marks<'a>(&'a [(u64, u64)]);

impl Marks<'_> {
    /// Where `id` is, or would be.
    #[cold]
    fn place(self, id: u64) -> usize {
        let mask = self.0.len() - 1;
        let mut place = id as usize & mask;
        while self.0[place].0 != id && self.0[place].1 != 0 {
            place = (place + 1) & mask;
        }
        place
    }

    #[inline]
    pub fn of(self, format: &Format) -> Option<u64> {
        let mark = match self.0.get(format.id as usize & (self.0.len() - 1)) {
            Some(&(id, mark)) if id == format.id => mark,
            _ => self.0[self.place(format.id)].1,
        };
        (mark != 0).then_some(mark)
    }
}
