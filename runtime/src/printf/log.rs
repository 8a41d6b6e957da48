//! The owner of a printf buffer.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;
use std::io;

use super::buffer::{Buffer, HEADER, STRAYS};
use super::catalog::Catalog;
use super::{Format, Items, source, text};
use crate::{Error, Section};

/// A buffer with room for the records of every work item in a range of 1, 2 or 3 axes.
///
/// Work items are numbered with the last axis fastest, and that is the order of the text.
#[derive(Clone)]
pub struct Log<const RANK: usize> {
    pub(super) range: [usize; RANK],
    pub(super) catalog: Catalog,
    pub(super) buffer: Buffer,
    pub(super) words: Vec<u64>,
}

/// What [`Log::write_to`] returns inside its `io::Error` when the text lacks some records.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dropped {
    /// How many, as [`Log::dropped`] counts them.
    pub records: u64,
    room: usize,
}

impl fmt::Display for Dropped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { records, room } = self;
        write!(
            f,
            "the text lacks {records} of the log's records: a work item printed more than its room \
             of {room}, or lay outside the range; give `Log::new` more of either"
        )
    }
}

impl core::error::Error for Dropped {}

impl<const RANK: usize> Log<RANK> {
    /// An empty log, in which each work item of `range` can keep `room` records of any of
    /// `formats`. It keeps its own copy of the formats and their strings.
    ///
    #[doc = example!(log: Log, "assert_eq!(log.items().count(), 2);")]
    ///
    /// # Errors
    /// [`Error::Overflow`] or [`Error::OutOfMemory`] if the buffer is too large.
    pub fn new(formats: &[Format], range: [usize; RANK], room: usize) -> Result<Self, Error> {
        const { assert!(matches!(RANK, 1..=3), "a range of work items has 1, 2 or 3 axes") };
        let slots = formats.iter().map(Format::slots).max().unwrap_or(0);
        let buffer = Buffer::new(&range, room, slots)?;
        let mut words = Vec::new();
        words
            .try_reserve_exact(buffer.len)
            .map_err(|_| Error::OutOfMemory { bytes: buffer.len * size_of::<u64>() })?;
        words.resize(buffer.len, 0);
        let mut log = Self { range, catalog: Catalog::new(formats), buffer, words };
        log.clear();
        Ok(log)
    }

    /// A handle for each work item, to record on the host. New records follow those already kept.
    ///
    #[doc = example!(log: Log, "for mut item in log.items() {
    printf!(item, STEP, 8);
}
assert_eq!(log.counts(), [1, 2]);")]
    pub fn items(&mut self) -> Items<'_, RANK> {
        Items::new(self)
    }

    /// Writes the text, ordered by work item and then as each item printed. Writes are buffered.
    ///
    #[doc = example!(log: Log, "let mut text = Vec::new();
log.write_to(&mut text).unwrap();
assert_eq!(text, b\"step 7\\n\");")]
    ///
    /// # Errors
    /// Those of `writer`. If records were dropped, an `io::Error` around [`Dropped`], once the text
    /// of the others has been written.
    ///
    /// Also, before anything is written, [`io::ErrorKind::InvalidData`] around
    /// an [`Error::BadLog`] if the buffer is corrupt or a `*` asks for more than 65535, or an
    /// [`Error::BadStringIndex`] if a kernel named a string that its format lacks.
    pub fn write_to(&self, mut writer: impl io::Write) -> io::Result<()> {
        text::write(self, &mut writer)?;
        match self.dropped() {
            0 => Ok(()),
            records => Err(io::Error::other(Dropped { records, room: self.buffer.room })),
        }
    }

    /// How many records were lost, because their work item had no room left or, in a kernel, lay
    /// outside the range.
    ///
    #[doc = example!(log: Log, "printf!(second, STEP, 8);
assert_eq!(log.dropped(), 1);")]
    pub fn dropped(&self) -> u64 {
        let over = |count: &u64| count.saturating_sub(self.buffer.room as u64);
        self.counts().iter().map(over).fold(self.words[STRAYS], u64::saturating_add)
    }

    /// Forgets every record, and restores the header.
    ///
    #[doc = example!(log: Log, "log.clear();
assert_eq!(log.counts(), [0, 0]);")]
    pub fn clear(&mut self) {
        let header = self.buffer.header(self.catalog.version, self.catalog.fingerprint);
        self.words[..HEADER].copy_from_slice(&header.map(|(word, _)| word));
        let most = self.counts().iter().fold(0, |most, &count| most.max(count));
        let used = self.buffer.mark(most.min(self.buffer.room as u64) as usize, 0);
        self.words[HEADER..used].fill(0);
    }

    /// OpenCL C to put before a kernel's source. For each format it declares
    /// `printf_<name>(buffer, arguments…)`, where `buffer` is a `global ulong *` to a copy of
    /// [`words`](Self::words), and a `%s` takes the index of its string.
    ///
    /// The last axis of the range is `get_global_id(0)`. The source depends only on the formats,
    /// so one program serves logs of any range and room.
    ///
    /// ```
    /// use stridewise::printf::{Log, formats};
    ///
    /// formats! { const CELL = "cell %d is %f\n"; }
    ///
    /// let kernel = "kernel void show(global const float *a, global ulong *out) {
    ///     printf_CELL(out, get_global_id(0), a[get_global_id(0)]);
    /// }";
    /// let source = Log::new(&[CELL], [64], 1)?.declarations()? + kernel;
    /// assert!(source.contains("#define printf_CELL("));
    /// # Ok::<(), stridewise::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::BadName`] unless the names differ, and hold only ASCII letters, digits and `_`.
    pub fn declarations(&self) -> Result<String, Error> {
        source::declarations(&self.catalog)
    }

    /// The whole buffer, to upload or to store.
    ///
    #[doc = example!(log: Log, "assert_eq!(&log.words()[0].to_le_bytes(), b\"SWPRINTF\");")]
    pub fn words(&self) -> &[u64] {
        &self.words
    }

    /// The whole buffer, to download or to load into. [`write_to`](Self::write_to) checks it.
    ///
    #[doc = example!(log: Log, "let mut copy = Log::new(&[STEP], [2], 1)?;
copy.words_mut().copy_from_slice(log.words());
assert_eq!(copy.counts(), [0, 1]);")]
    pub fn words_mut(&mut self) -> &mut [u64] {
        &mut self.words
    }

    /// How many times each work item printed, dropped records included.
    ///
    #[doc = example!(log: Log, "assert_eq!(log.counts(), [0, 1]);")]
    pub fn counts(&self) -> Section<'_, u64, 1> {
        self.section(HEADER, [self.buffer.items], [1])
    }

    /// Each record's format, by record and then work item, as its position in the log's formats
    /// plus 1. It is 0 past an item's [`counts`](Self::counts).
    ///
    #[doc = example!(log: Log, "assert_eq!(log.marks().to_vec(), [0, 1]);")]
    pub fn marks(&self) -> Section<'_, u64, 2> {
        self.array(self.buffer.mark(0, 0))
    }

    /// Slot `slot` of each record, indexed as [`marks`](Self::marks) is, or `None` if no format has
    /// that slot. A word is an integer extended to 64 bits, the bits of an `f64`, the index of a
    /// string, or an address.
    ///
    /// ```
    /// use stridewise::printf::{Log, formats, printf};
    ///
    /// formats! { const SQUARE = "%d squared is %d\n"; }
    ///
    /// let mut log = Log::new(&[SQUARE], [4], 1)?;
    /// for (n, mut item) in log.items().enumerate() {
    ///     printf!(item, SQUARE, n, n * n);
    /// }
    /// assert_eq!(log.slot(1).unwrap().to_vec(), [0, 1, 4, 9]);
    /// # Ok::<(), stridewise::Error>(())
    /// ```
    pub fn slot(&self, slot: usize) -> Option<Section<'_, u64, 2>> {
        (slot < self.buffer.slots).then(|| self.array(self.buffer.slot(0, slot, 0)))
    }

    fn array(&self, origin: usize) -> Section<'_, u64, 2> {
        let Buffer { items, room, record_stride, .. } = self.buffer;
        // With no records there is no first word, and nothing for a stride to span.
        let (origin, stride) = if room == 0 { (0, 0) } else { (origin, record_stride as isize) };
        self.section(origin, [room, items], [stride, 1])
    }

    fn section<const N: usize>(
        &self,
        origin: usize,
        shape: [usize; N],
        strides: [isize; N],
    ) -> Section<'_, u64, N> {
        Section::with_strides(&self.words, origin, shape, strides)
            .expect("`Buffer::new` sized the buffer for all of its arrays")
    }
}

impl<const RANK: usize> fmt::Debug for Log<RANK> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let formats: Vec<_> = self.catalog.entries.iter().map(|entry| &entry.text).collect();
        f.debug_struct("Log")
            .field("formats", &formats)
            .field("range", &self.range)
            .field("room", &self.buffer.room)
            .field("dropped", &self.dropped())
            .finish_non_exhaustive()
    }
}
