//! Which bytes of a few loads make a lane of packed items.

use crate::arch::{LANE, Register, Vector};
use crate::describe::Run;

/// The most loads for one lane. With more, plain moves are as good.
pub(super) const LOADS: usize = 4;

/// Where the packed bytes of one group of items come from.
#[derive(Clone, Copy, Default)]
pub(super) struct Pattern {
    /// For each packed byte, its distance from the first byte loaded.
    pub(super) from: [u8; LANE],
    /// From the first item's place to the first byte loaded.
    pub(super) start: isize,
    /// The bytes that a group's loads cover: its own, or a lane if that is more.
    pub(super) loaded: u8,
    /// The items in a group, and the packed bytes of each.
    pub(super) items: u8,
    pub(super) size: u8,
    /// How many items the row must still hold for a group's loads and store to stay inside it.
    pub(super) reach: u8,
    /// The fewest items in a row for which it beats plain moves.
    pub(super) least: u16,
}

// A lane's table is built in an integer, a byte for each entry.
const ONES: u128 = u128::MAX / 0xff;
const RAMP: u128 = 0x0f0e_0d0c_0b0a_0908_0706_0504_0302_0100;

/// A mask of the first `count` entries, from 1 to all.
#[inline(always)]
const fn first_bytes(count: usize) -> u128 {
    u128::MAX >> (8 * (LANE - count))
}

/// One item, which packs to a lane at most.
#[derive(Clone, Copy)]
struct Item {
    /// For each packed byte, its distance from the lowest.
    bytes: u128,
    size: usize,
    /// The bytes from the lowest to the highest, and the plain moves that they take.
    width: usize,
    moves: usize,
}

impl Item {
    const EMPTY: Self = Self { bytes: 0, size: 0, width: 0, moves: 0 };

    #[inline(always)]
    const fn then(self, offset: usize, len: usize) -> Self {
        let distances = (RAMP + ONES * offset as u128) & first_bytes(len);
        Self {
            bytes: self.bytes | distances << (8 * self.size),
            size: self.size + len,
            width: max(self.width, offset + len),
            moves: self.moves + if len.is_power_of_two() { 1 } else { 2 },
        }
    }
}

const fn max(a: usize, b: usize) -> usize {
    if a > b { a } else { b }
}

/// Finding a pattern takes as long as copying a kilobyte. So those of a reversal, and of one channel of two
/// to four, are found at compile time for each length up to a word.
const STEPS: [isize; 4] = [-1, 2, 3, 4];
static KNOWN: [[Option<Pattern>; STEPS.len()]; 8] = {
    let (mut known, mut number) = ([[None; STEPS.len()]; 8], 0);
    while number < 8 * STEPS.len() {
        let (len, step) = (number / STEPS.len() + 1, number % STEPS.len());
        known[len - 1][step] = Pattern::best(Item::EMPTY.then(0, len), len as isize * STEPS[step]);
        number += 1;
    }
    known
};

impl Pattern {
    /// Finds the best grouping of runs of `len` bytes, less than a lane, that lie `stride` apart. Says
    /// whether any beats plain moves.
    #[inline(always)]
    pub(super) fn fit_runs(&mut self, len: usize, stride: isize) -> bool {
        let step = STEPS.iter().position(|step| step * len as isize == stride);
        match (KNOWN.get(len.wrapping_sub(1)), step) {
            (Some(known), Some(step)) => known[step].map(|known| *self = known).is_some(),
            _ => self.fit(core::iter::once(Run { offset: 0, len }), stride),
        }
    }

    /// The same for items that are each these `runs`.
    #[inline(never)]
    pub(super) fn fit(&mut self, runs: impl Iterator<Item = Run> + Clone, stride: isize) -> bool {
        let (low, high) = runs.clone().fold((isize::MAX, isize::MIN), |(low, high), run| {
            (low.min(run.offset), high.max(run.end()))
        });
        if high.abs_diff(low).max(stride.unsigned_abs()) > LOADS * LANE || stride == 0 {
            return false;
        }
        let item = runs.fold(Item::EMPTY, |item, run| item.then(run.offset.abs_diff(low), run.len));
        let best = Self::best(item, stride);
        best.map(|best| *self = Self { start: low + best.start, ..best }).is_some()
    }

    #[inline(always)]
    const fn best(Item { bytes, size, width, moves }: Item, stride: isize) -> Option<Self> {
        let (pitch, most) = (stride.unsigned_abs(), LANE / size);
        // Costs are in quarters of a cycle, on a core with two loads and one wide store a cycle.
        let (mut items, mut cost, mut loads) = (0, 3 * moves, width.div_ceil(LANE));
        while loads <= LOADS && items < most {
            let fit = (loads * LANE - width) / pitch + 1;
            let (fit, is_full) =
                (if fit < most { fit } else { most }, fit >= most && most * size == LANE);
            let fit_cost =
                1 + if is_full { max(2 * loads, 4 / Register::LANES) } else { max(3 * loads, 4) };
            if fit_cost * max(items, 1) < cost * fit {
                (items, cost) = (fit, fit_cost);
            }
            loads += 1;
        }
        if items == 0 {
            return None;
        }
        let loaded = max((items - 1) * pitch + width, LANE);
        // A load that is wider than the group reaches on toward the items that follow.
        let reach = max((loaded - width).div_ceil(pitch) + 1, LANE.div_ceil(size));
        // The items that a row has left over go a byte at a time.
        let least = reach + (Register::LANES - 1) * items + 6 * size * (reach - items);
        let skip = if stride > 0 { 0 } else { loaded - width };
        // Each round doubles the items. Bytes past the last may carry, but only into each other.
        let (mut from, mut made) = (bytes + (ONES & first_bytes(size)) * skip as u128, 1);
        while made < items {
            let shift =
                (ONES & first_bytes(made * size)).wrapping_mul((stride * made as isize) as u128);
            (from, made) = (from | from.wrapping_add(shift) << (8 * made * size), 2 * made);
        }
        Some(Self {
            from: (from | !first_bytes(items * size)).to_le_bytes(),
            start: -(skip as isize),
            loaded: loaded as u8,
            items: items as u8,
            size: size as u8,
            reach: reach as u8,
            least: least as u16,
        })
    }

    /// The table for a load that starts `skip` bytes after the first.
    #[inline(always)]
    pub(super) fn table(&self, skip: u8) -> [u8; LANE] {
        let mut table = self.from;
        for at in &mut table {
            *at = at.wrapping_sub(skip);
            *at = if *at < LANE as u8 { *at } else { 0x80 };
        }
        table
    }
}
