//! Packs small items that lie close together, by byte shuffles.
//!
//! ```text
//! for each group of items that fills a lane:
//!     lane = shuffle(load(a), table_a) | shuffle(load(b), table_b) | …
//!     store(lane)
//! ```
//! The tables depend only on the item's bytes and the stride, so one set serves the whole row.

use core::marker::PhantomData;

use super::backend::Backend;
use super::moves::One;
use super::{Algorithm, At, Entry, Kernel, Moves, Plane, Step};
use crate::arch::{LANE, Vector};
use crate::describe::Run;

/// The most loads for one lane. With more, plain moves are as good.
const LOADS: usize = 4;

/// Where the packed bytes of one group of items come from.
#[derive(Clone, Copy, Default)]
pub(super) struct Pattern {
    /// For each packed byte, its distance from the first byte loaded.
    from: [u8; LANE],
    /// From the first item's place to the first byte loaded.
    start: isize,
    /// The bytes that a group's loads cover: its own, or a lane if that is more.
    loaded: u8,
    /// The items in a group, and the packed bytes of each.
    items: u8,
    size: u8,
    /// How many items the row must still hold for a group's loads and store to stay inside it.
    reach: u8,
}

/// One item, ready to be grouped.
struct Item {
    /// For each packed byte, its distance from the lowest, which lies `low` from the item's place.
    bytes: u128,
    low: isize,
    size: u8,
    width: u8,
    /// How many plain moves would copy it.
    moves: u16,
}

// A lane's table is built in an integer, a byte for each entry.
const ONES: u128 = u128::MAX / 0xff;
const RAMP: u128 = 0x0f0e_0d0c_0b0a_0908_0706_0504_0302_0100;

/// A mask of the first `count` entries, from 1 to all.
#[inline(always)]
fn first_bytes(count: usize) -> u128 {
    u128::MAX >> (8 * (LANE - count))
}

/// How one group follows another.
const APART: u8 = 0;
/// The loads of one group end where those of the next begin, so whole registers can be loaded.
const UP: u8 = 1;
const DOWN: u8 = 2;

impl Pattern {
    /// Finds the best grouping of `step`'s items, each of which is the runs `item` and packs to a
    /// lane at most. Returns its kernel, unless plain moves are as good.
    #[inline(always)]
    pub(super) fn fit<V: Vector + Backend>(
        &mut self,
        item: impl Iterator<Item = Run> + Clone,
        step: &Step,
    ) -> Option<Entry> {
        let (low, high) = item.clone().fold((isize::MAX, isize::MIN), |(low, high), run| {
            (low.min(run.offset), high.max(run.end()))
        });
        let (width, pitch) = (high.abs_diff(low), step.src.unsigned_abs());
        if width.max(pitch) > LOADS * LANE || pitch == 0 {
            return None;
        }
        let (mut bytes, mut size, mut moves) = (0, 0, 0);
        for run in item {
            bytes |=
                ((RAMP + ONES * (run.offset - low) as u128) & first_bytes(run.len)) << (8 * size);
            (size, moves) = (size + run.len, moves + if run.len.is_power_of_two() { 1 } else { 2 });
        }
        self.group::<V>(Item { bytes, low, size: size as u8, width: width as u8, moves }, step)
    }

    #[inline(never)]
    fn group<V: Vector + Backend>(&mut self, item: Item, step: &Step) -> Option<Entry> {
        // All of these are small, and narrow divisions are quick.
        let (size, width, pitch) =
            (u16::from(item.size), u16::from(item.width), step.src.unsigned_abs() as u16);
        let (lane, most) = (LANE as u16, LANE as u16 / size);
        // Costs are in quarters of a cycle, on a core with two loads and one wide store a cycle.
        let (mut items, mut cost, mut grouped) = (1, 3 * item.moves, false);
        for loads in width.div_ceil(lane)..LOADS as u16 + 1 {
            let fit = most.min((loads * lane - width) / pitch + 1);
            let stores = if fit * size == lane { 4 / V::LANES as u16 } else { 4 };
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
        if !grouped || step.count < usize::from(reach) + (V::LANES - 1) * usize::from(items) {
            return None;
        }
        let skip = if step.src > 0 { 0 } else { loaded - width };
        // Each round doubles the items. Bytes past the last may carry, but only into each other.
        let (mut from, mut made) =
            (item.bytes + (ONES & first_bytes(size.into())) * u128::from(skip), 1);
        while made < items {
            let bytes = usize::from(made * size);
            let shift =
                (ONES & first_bytes(bytes)).wrapping_mul((step.src * made as isize) as u128);
            (from, made) = (from | from.wrapping_add(shift) << (8 * bytes), 2 * made);
        }
        self.from = (from | !first_bytes((items * size).into())).to_le_bytes();
        self.start = item.low - skip as isize;
        (self.loaded, self.items, self.size, self.reach) =
            (loaded as u8, items as u8, item.size, reach as u8);
        Some(self.entry::<V>(step.src))
    }

    /// The packed bytes of an item, or 0 before `fit` has found a kernel.
    #[inline(always)]
    pub(super) fn item_size(&self) -> usize {
        self.size.into()
    }

    #[inline(always)]
    fn entry<V: Vector + Backend>(&self, stride: isize) -> Entry {
        fn with<V: Vector + Backend, const FULL: bool, const NEXT: u8>(loads: usize) -> Entry {
            match loads {
                1 => V::entry::<Shuffle<V, 1, FULL, NEXT>>(),
                2 => V::entry::<Shuffle<V, 2, FULL, NEXT>>(),
                3 => V::entry::<Shuffle<V, 3, FULL, NEXT>>(),
                _ => V::entry::<Shuffle<V, LOADS, FULL, NEXT>>(),
            }
        }
        let (loads, group) =
            (usize::from(self.loaded).div_ceil(LANE), stride * isize::from(self.items));
        let abuts = V::LANES > 1 && group.unsigned_abs() == loads * LANE;
        match (usize::from(self.items * self.size) == LANE, abuts) {
            (true, true) if stride > 0 => with::<V, true, UP>(loads),
            (true, true) if loads == 1 => V::entry::<Shuffle<V, 1, true, DOWN>>(),
            (false, true) if stride > 0 && loads == 1 => V::entry::<Shuffle<V, 1, false, UP>>(),
            (true, _) => with::<V, true, APART>(loads),
            (false, _) => with::<V, false, APART>(loads),
        }
    }

    /// The table for a load that starts `skip` bytes after the first.
    #[inline(always)]
    fn table(&self, skip: u8) -> [u8; LANE] {
        let mut table = self.from;
        for at in &mut table {
            *at = at.wrapping_sub(skip);
            *at = if *at < LANE as u8 { *at } else { 0x80 };
        }
        table
    }

    /// Moves the last `count` items of a row a byte at a time.
    ///
    /// # Safety
    /// `count` turns of `cols` from `at` are items that may be moved.
    #[inline(never)]
    unsafe fn finish(&self, mut at: At, cols: Step, count: usize) {
        for _ in 0..count {
            for (byte, &from) in self.from[..self.size.into()].iter().enumerate() {
                let at = at.offset(byte as isize, self.start + isize::from(from));
                // SAFETY: the first `size` entries of `from` are the bytes of one item.
                unsafe { One::<1>::copy(at.dst, at.src, 1) };
            }
            at = at.after(cols, 1);
        }
    }
}

/// `FULL` says that a group fills its lane, so that the lanes make one store.
struct Shuffle<V, const LOADS: usize, const FULL: bool, const NEXT: u8>(PhantomData<V>);

impl<V: Vector + Backend, const LOADS: usize, const FULL: bool, const NEXT: u8> Algorithm
    for Shuffle<V, LOADS, FULL, NEXT>
{
    #[inline(always)]
    unsafe fn run(kernel: &Kernel<'_>, mut row: At, plane: &Plane) {
        let pattern = &kernel.shuffle;
        let (&rows, &cols) = if kernel.shuffles_rows() {
            (&Step::ONCE, &plane.rows)
        } else {
            (&plane.rows, &plane.cols)
        };
        let (items, last_load) = (usize::from(pattern.items), pattern.loaded - LANE as u8);
        // The last load can end with the group, and then reaches past it only if it must.
        // SAFETY: `Isa` gave this back end.
        let mut tight = [unsafe { V::splat(pattern.table(last_load)) }; LOADS];
        let mut whole = tight;
        for (load, table) in whole.iter_mut().enumerate() {
            // SAFETY: as above.
            *table = unsafe { V::splat(pattern.table((load * LANE) as u8)) };
        }
        tight[..LOADS - 1].copy_from_slice(&whole[..LOADS - 1]);
        let group =
            Step { count: 1, dst: cols.dst * items as isize, src: cols.src * items as isize };
        // The last turn is pulled back to fit, and repeats some of the one before.
        let last = cols.count.checked_sub(usize::from(pattern.reach) + (V::LANES - 1) * items);
        let done = last.map_or(0, |last| last + V::LANES * items);
        for _ in 0..rows.count {
            if let Some(last) = last {
                let mut at = row.offset(0, pattern.start);
                let end = at.after(cols, last);
                // SAFETY: `reach` items follow each group of the last turn. Earlier turns have one
                // more, which covers loading whole groups. The destination is dense, and what a
                // store leaves past its items is written again.
                unsafe {
                    if FULL && V::LANES > 1 && at.dst.addr() & LANE != 0 && last >= 32 * items {
                        // In a long row, half a turn brings the stores to a register's boundary, or near it.
                        Self::store(Self::load(at, last_load, group), &tight, at, group);
                        at = at.after(group, 1);
                    }
                    // Whole registers would straddle cache lines here, where single lanes do not.
                    let by_lanes = LOADS.is_multiple_of(2) && at.src.addr() % (2 * LANE) == LANE;
                    if NEXT == APART || by_lanes {
                        let (skip, tables) = if NEXT == UP {
                            (((LOADS - 1) * LANE) as u8, &whole)
                        } else {
                            (last_load, &tight)
                        };
                        while at.dst < end.dst {
                            Self::store(Self::load(at, skip, group), tables, at, group);
                            at = at.after(group, V::LANES);
                        }
                    } else {
                        // With one load the loop itself is much of the work, so it is unrolled.
                        while LOADS == 1 && at.after(group, V::LANES).dst < end.dst {
                            at = Self::abutting(Self::abutting(at, &whole, group), &whole, group);
                        }
                        while at.dst < end.dst {
                            at = Self::abutting(at, &whole, group);
                        }
                    }
                    Self::store(Self::load(end, last_load, group), &tight, end, group);
                }
            }
            if done < cols.count {
                // SAFETY: these are the remaining items of the row.
                unsafe { pattern.finish(row.after(cols, done), cols, cols.count - done) };
            }
            row = row.after(rows, 1);
        }
    }
}

impl<V: Vector + Backend, const LOADS: usize, const FULL: bool, const NEXT: u8>
    Shuffle<V, LOADS, FULL, NEXT>
{
    /// Moves a group in each lane by loading whole registers, and returns the place after them.
    ///
    /// # Safety
    /// As for [`load`](Self::load), with one item more, and `NEXT` is not [`APART`].
    #[inline(always)]
    unsafe fn abutting(at: At, tables: &[V; LOADS], group: Step) -> At {
        // SAFETY: a whole group ends before the item after it does.
        unsafe {
            let loaded = if NEXT == DOWN {
                V::load_groups::<LOADS, true>(at.src)
            } else {
                V::load_groups::<LOADS, false>(at.src)
            };
            Self::store(loaded, tables, at, group);
        }
        at.after(group, V::LANES)
    }

    /// Loads one group into each lane.
    ///
    /// # Safety
    /// `at.src` is the first byte to load, and the row has `reach` items from each group on.
    #[inline(always)]
    unsafe fn load(at: At, last_load: u8, group: Step) -> [V; LOADS] {
        // SAFETY: `reach` was chosen so that these loads stay inside the row.
        unsafe {
            let mut loaded = [V::load_lanes(at.src, group.src); LOADS];
            for (load, bytes) in loaded.iter_mut().enumerate().skip(1) {
                let skip = if load + 1 < LOADS { load * LANE } else { last_load.into() };
                *bytes = V::load_lanes(at.src.wrapping_add(skip), group.src);
            }
            loaded
        }
    }

    /// # Safety
    /// The row has `reach` items from each group on.
    #[inline(always)]
    unsafe fn store(loaded: [V; LOADS], tables: &[V; LOADS], at: At, group: Step) {
        // SAFETY: `reach` was chosen so that a lane's store stays inside the row.
        unsafe {
            let mut packed = loaded[0].shuffle(tables[0]);
            for load in 1..LOADS {
                packed = packed.or(loaded[load].shuffle(tables[load]));
            }
            if FULL { packed.store(at.dst) } else { packed.store_lanes(at.dst, group.dst) }
        }
    }
}
