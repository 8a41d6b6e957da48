//! Where each word of a log lies. This is the stored format, which `record.cl` also follows.

use crate::Error;

const MAGIC: u64 = u64::from_le_bytes(*b"SWPRINTF");

/// The words before the first array.
pub(super) const HEADER: usize = 16;

/// The header word that holds the version.
pub(super) const VERSION: usize = 1;

/// The header word in which a kernel counts the records of work items outside the range.
pub(super) const STRAYS: usize = 9;

/// The words in a cache line.
const LINE: usize = 8;

/// After the header come arrays with a word for each work item, `pitch` words apart: the counts,
/// and then for each of `room` records its marks and its `slots` slots.
#[derive(Clone, Copy, Debug)]
pub(super) struct Buffer {
    /// The fastest axis first, and 1 for the axes that the range lacks.
    range: [usize; 3],
    pub items: usize,
    pub room: usize,
    pub slots: usize,
    pub pitch: usize,
    /// The words from one record of a work item to its next.
    pub record_stride: usize,
    /// All the words, the header's included. Their bytes fit an `isize`.
    pub len: usize,
}

impl Buffer {
    pub fn new(axes: &[usize], room: usize, slots: usize) -> Result<Self, Error> {
        let mut range = [1; 3];
        range.iter_mut().zip(axes.iter().rev()).for_each(|(len, axis)| *len = *axis);
        let items = range.iter().try_fold(1, |items, &len| product(items, len))?;
        // A work item's words lie a pitch apart. An odd number of lines spreads them over all the
        // cache's sets, where a power of two would put them in one.
        let pitch = if items < 8 * LINE { items } else { product(items.div_ceil(LINE) | 1, LINE)? };
        let record_stride = product(slots.saturating_add(1), pitch)?;
        let len = product(room, record_stride)?.saturating_add(HEADER + pitch);
        product(len, size_of::<u64>())?;
        Ok(Self { range, items, room, slots, pitch, record_stride, len })
    }

    /// The position of the mark of `item`'s record `record`. Its slots follow, a pitch apart.
    #[inline]
    pub fn mark(&self, record: usize, item: usize) -> usize {
        HEADER + self.pitch + record * self.record_stride + item
    }

    /// The position of slot `slot` of `item`'s record `record`.
    pub fn slot(&self, record: usize, slot: usize, item: usize) -> usize {
        self.mark(record, item) + (1 + slot) * self.pitch
    }

    /// Each word of a new header, and what to say when it is something else.
    pub fn header(&self, version: u64, fingerprint: u64) -> [(u64, &'static str); HEADER] {
        let [x, y, z] = self.range.map(|len| (len as u64, "the log's range has an axis of length"));
        let mut header = [(0, "a reserved word is"); HEADER];
        header[..STRAYS].copy_from_slice(&[
            (MAGIC, "a printf buffer starts with `SWPRINTF`, which is"),
            (version, "a log of these formats has version"),
            (fingerprint, "the fingerprint of the log's formats is"),
            x,
            y,
            z,
            (self.room as u64, "the log's room is"),
            (self.slots as u64, "the log's number of slots is"),
            (self.pitch as u64, "the log's pitch is"),
        ]);
        header
    }
}

fn product(count: usize, each: usize) -> Result<usize, Error> {
    count.checked_mul(each).filter(|&product| isize::try_from(product).is_ok()).ok_or(
        Error::Overflow { what: "printf buffer's size", count: count as i128, each: each as i128 },
    )
}
