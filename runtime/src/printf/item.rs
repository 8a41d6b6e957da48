//! Recording on the host.

use core::fmt;
use core::iter::FusedIterator;
use core::ops::Range;
use core::sync::atomic::AtomicU64;
use core::sync::atomic::Ordering::Relaxed;

use zerocopy::{FromBytes, IntoBytes};

use super::argument::Parameter;
use super::buffer::{Buffer, HEADER};
use super::catalog::{Catalog, Marks};
use super::{Argument, Format, Log};
use crate::Error;

/// The most lanes that a directive takes.
const LANES: usize = 16;

/// What all the handles of a log share.
#[derive(Clone, Copy)]
struct Shared<'a, const RANK: usize> {
    range: &'a [usize; RANK],
    catalog: &'a Catalog,
    /// This and `buffer` are copies, because the optimiser reloads memory after each store.
    marks: Marks<'a>,
    buffer: Buffer,
    /// Work items interleave, so slices cannot part them. Each word has one writer all the same,
    /// which needs only relaxed loads and stores, and those are plain moves.
    words: &'a [AtomicU64],
}

/// The handles of consecutive work items, from [`Log::items`]. No two are for the same item.
pub struct Items<'a, const RANK: usize> {
    shared: Shared<'a, RANK>,
    indices: Range<usize>,
}

impl<'a, const RANK: usize> Items<'a, RANK> {
    #[inline]
    pub(super) fn new(log: &'a mut Log<RANK>) -> Self {
        let Log { range, catalog, buffer, words } = log;
        let words = <[AtomicU64]>::mut_from_bytes(words.as_mut_bytes())
            .expect("the allocator aligns words to their size");
        let shared = Shared { range, catalog, marks: catalog.marks(), buffer: *buffer, words };
        Self { shared, indices: 0..buffer.items }
    }

    /// Parts these into runs of `len` work items, one for each thread. The last may be shorter.
    ///
    /// ```
    /// use stridewise::printf::{Log, formats, printf};
    ///
    /// formats! { const CELL = "%d "; }
    ///
    /// let (mut log, mut text) = (Log::new(&[CELL], [5], 1)?, Vec::new());
    /// std::thread::scope(|scope| {
    ///     for run in log.items().chunks(2) {
    ///         scope.spawn(|| {
    ///             for mut item in run {
    ///                 let [cell] = item.id();
    ///                 printf!(item, CELL, cell);
    ///             }
    ///         });
    ///     }
    /// });
    /// log.write_to(&mut text)?;
    /// assert_eq!(text, b"0 1 2 3 4 ");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Panics
    /// If `len` is 0.
    #[track_caller]
    pub fn chunks(self, len: usize) -> impl ExactSizeIterator<Item = Self> {
        assert!(len > 0, "a chunk holds at least 1 work item, not 0");
        let Self { shared, indices } = self;
        let end = indices.end;
        let chunk =
            move |start: usize| Self { shared, indices: start..start + len.min(end - start) };
        indices.step_by(len).map(chunk)
    }
}

impl<'a, const RANK: usize> Iterator for Items<'a, RANK> {
    type Item = Item<'a, RANK>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.nth(0)
    }

    #[inline]
    fn nth(&mut self, n: usize) -> Option<Self::Item> {
        let index = self.indices.nth(n)?;
        let Shared { buffer, words, .. } = self.shared;
        let counter = &words[HEADER + index];
        let count = counter.load(Relaxed);
        let next = buffer.mark(count.min(buffer.room as u64) as usize, index);
        Some(Item { shared: self.shared, index, counter, count, next })
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.indices.size_hint()
    }
}

impl<const RANK: usize> ExactSizeIterator for Items<'_, RANK> {}
impl<const RANK: usize> FusedIterator for Items<'_, RANK> {}

/// The right to record for one work item, with [`printf!`](super::printf) or [`Item::record`].
pub struct Item<'a, const RANK: usize> {
    shared: Shared<'a, RANK>,
    index: usize,
    counter: &'a AtomicU64,
    /// What `counter` holds.
    count: u64,
    /// Where the next record's mark goes. It is past the buffer once the room is used up.
    next: usize,
}

impl<const RANK: usize> Item<'_, RANK> {
    /// Where this work item lies in the log's range.
    ///
    /// ```
    /// use stridewise::printf::{Log, formats};
    ///
    /// formats! { const HELLO = "hello\n"; }
    ///
    /// let mut log = Log::new(&[HELLO], [2, 2], 1)?;
    /// assert!(log.items().map(|item| item.id()).eq([[0, 0], [0, 1], [1, 0], [1, 1]]));
    /// # Ok::<(), stridewise::Error>(())
    /// ```
    #[inline]
    pub fn id(&self) -> [usize; RANK] {
        let mut id = [self.index; RANK];
        for axis in (1..RANK).rev() {
            let len = self.shared.range[axis];
            (id[axis - 1], id[axis]) = (id[axis] / len, id[axis] % len);
        }
        id
    }

    /// As [`printf!`](super::printf), for a format known only at run time.
    ///
    /// ```
    /// use stridewise::printf::{Format, Log};
    ///
    /// let text = String::from("%-5s|%6.2f\n");
    /// let format = Format::parse("row", &text, &["min", "max"])?;
    /// let mut log = Log::new(&[format], [1], 1)?;
    /// for mut item in log.items() {
    ///     assert!(item.record(&format, &[&"max", &3]).is_err());
    ///     item.record(&format, &[&"max", &3.0])?;
    /// }
    ///
    /// let mut text = Vec::new();
    /// log.write_to(&mut text)?;
    /// assert_eq!(text, b"max  |  3.00\n");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::UnknownFormat`], [`Error::ArgumentCount`], [`Error::ArgumentType`],
    /// [`Error::UnknownString`], or [`Error::BadArgument`] for an integer that needs more than 64
    /// bits; then nothing is recorded or counted. A lack of room is reported by [`Log::write_to`].
    pub fn record(&mut self, format: &Format, arguments: &[&dyn Argument]) -> Result<(), Error> {
        let catalog = self.shared.catalog;
        let mark = self.shared.marks.of(format).ok_or_else(|| catalog.unknown())?;
        format.check_count(arguments.len())?;
        let mut words = [0; LANES];
        let typed = || {
            let expected = catalog.entry(mark).into_iter().flat_map(|entry| entry.arguments());
            arguments.iter().zip(expected).enumerate()
        };
        for (index, (argument, expected)) in typed() {
            expected.admit(argument.argument_type(), index)?;
            argument.write_words(Parameter { format, index, cast: expected.cast }, &mut words)?;
        }

        if let Some(mut put) = self.claim(mark) {
            for (index, (argument, expected)) in typed() {
                argument
                    .write_words(Parameter { format, index, cast: expected.cast }, &mut words)?;
                put(&words[..expected.lanes]);
            }
        }
        Ok(())
    }

    /// The body of `printf!`, which has compared the arguments with `format`.
    #[doc(hidden)]
    #[inline(always)]
    #[track_caller]
    pub fn __printf(&mut self, format: &Format, arguments: &[&[u64]]) {
        let Some(mark) = self.shared.marks.of(format) else {
            super::__private::refuse(format, self.shared.catalog.unknown())
        };
        if let Some(mut put) = self.claim(mark) {
            arguments.iter().for_each(|words| put(words));
        }
    }

    /// Counts a record. If there is room, marks it and returns what fills its slots, in order.
    #[inline(always)]
    fn claim(&mut self, mark: u64) -> Option<impl FnMut(&[u64])> {
        let Shared { buffer, words, .. } = self.shared;
        self.count = self.count.wrapping_add(1);
        self.counter.store(self.count, Relaxed);
        let mut at = self.next;
        words.get(at)?.store(mark, Relaxed);
        self.next += buffer.record_stride;
        Some(move |lanes: &[u64]| {
            for &lane in lanes {
                at += buffer.pitch;
                words[at].store(lane, Relaxed);
            }
        })
    }
}

impl<const RANK: usize> fmt::Debug for Items<'_, RANK> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Items").field(&self.indices).finish()
    }
}

impl<const RANK: usize> fmt::Debug for Item<'_, RANK> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Item").field(&self.id()).finish()
    }
}
