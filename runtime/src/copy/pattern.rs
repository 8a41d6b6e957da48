//! Which bytes of a few loads make a lane of packed items.

use super::plane::Axis;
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
}

// A lane's table is built in an integer, a byte for each entry.
const ONES: u128 = u128::MAX / 0xff;
const RAMP: u128 = 0x0f0e_0d0c_0b0a_0908_0706_0504_0302_0100;

/// A mask of the first `count` entries, from 1 to all.
#[inline(always)]
fn first_bytes(count: usize) -> u128 {
    u128::MAX >> (8 * (LANE - count))
}

impl Pattern {
    /// Finds the best grouping of the items along `cols`, each of which is the runs `item` and packs
    /// to a lane at most. Says whether that beats plain moves.
    #[inline(never)]
    pub(super) fn fit(&mut self, item: impl Iterator<Item = Run> + Clone, cols: &Axis) -> bool {
        let (low, high) = item.clone().fold((isize::MAX, isize::MIN), |(low, high), run| {
            (low.min(run.offset), high.max(run.end()))
        });
        let stride = cols.strides.src;
        let (width, pitch) = (high.abs_diff(low), stride.unsigned_abs());
        if width.max(pitch) > LOADS * LANE || pitch == 0 {
            return false;
        }
        // For each packed byte, its distance from the lowest; and how many plain moves they take.
        let (mut bytes, mut size, mut moves) = (0, 0, 0);
        for run in item {
            let distances = (RAMP + ONES * (run.offset - low) as u128) & first_bytes(run.len);
            bytes |= distances << (8 * size);
            (size, moves) = (size + run.len, moves + if run.len.is_power_of_two() { 1 } else { 2 });
        }
        // All of these are small, and narrow divisions are quick.
        let [size, width, pitch] = [size, width, pitch].map(|bytes| bytes as u16);
        let (lane, most) = (LANE as u16, LANE as u16 / size);
        // Costs are in quarters of a cycle, on a core with two loads and one wide store a cycle.
        let (mut items, mut cost, mut grouped) = (1, 3 * moves, false);
        for loads in width.div_ceil(lane)..LOADS as u16 + 1 {
            let fit = most.min((loads * lane - width) / pitch + 1);
            let stores = if fit * size == lane { 4 / Register::LANES as u16 } else { 4 };
            let fit_cost = (2 * loads).max(stores) + 1;
            if fit_cost * items < cost * fit {
                (items, cost, grouped) = (fit, fit_cost, true);
            }
            if fit == most {
                break;
            }
        }
        let loaded = ((items - 1) * pitch + width).max(lane);
        // A load that is wider than the group reaches on toward the items that follow.
        let reach = ((loaded - width).div_ceil(pitch) + 1).max(lane.div_ceil(size));
        // The items that a row has left over go a byte at a time.
        let least = reach + (Register::LANES as u16 - 1) * items + 6 * size * (reach - items);
        if !grouped || cols.len < least.into() {
            return false;
        }
        let skip = if stride > 0 { 0 } else { loaded - width };
        // Each round doubles the items. Bytes past the last may carry, but only into each other.
        let (mut from, mut made) =
            (bytes + (ONES & first_bytes(size.into())) * u128::from(skip), 1);
        while made < items {
            let done = usize::from(made * size);
            let shift = (ONES & first_bytes(done)).wrapping_mul((stride * made as isize) as u128);
            (from, made) = (from | from.wrapping_add(shift) << (8 * done), 2 * made);
        }
        self.from = (from | !first_bytes((items * size).into())).to_le_bytes();
        self.start = low - skip as isize;
        (self.loaded, self.items, self.size, self.reach) =
            (loaded as u8, items as u8, size as u8, reach as u8);
        true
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
