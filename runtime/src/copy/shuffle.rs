//! Packs small items that lie close together, by byte shuffles.
//!
//! ```text
//! for each group of items that fills a lane:
//!     lane = shuffle(load(a), table_a) | shuffle(load(b), table_b) | …
//!     store(lane)
//! ```
//! The tables depend only on the item's bytes and the stride, so one set serves the whole row.

use core::convert::identity;

use super::kernel::{Algorithm, Entry, Kernel, vectorised};
use super::moves::memcpy;
use super::pattern::{LOADS, Pattern};
use super::plane::{Axis, Plane, Pointers, Step, repeat, rolled};
use super::tiling::{ABREAST, PAGE};
use crate::arch::{CACHE_LINE, LANE, Register, Vector};
use crate::nest::Strides;

/// The kernel for `pattern`, whose items lie `stride` apart.
#[inline(always)]
pub(super) fn entry(pattern: &Pattern, stride: isize) -> Entry {
    fn with<const FULL: bool, const ABUTS: bool>(loads: usize) -> Entry {
        match loads {
            1 => vectorised::<Shuffle<1, FULL, ABUTS>>,
            2 => vectorised::<Shuffle<2, FULL, ABUTS>>,
            3 => vectorised::<Shuffle<3, FULL, ABUTS>>,
            _ => vectorised::<Shuffle<LOADS, FULL, ABUTS>>,
        }
    }
    let (loads, items) = (usize::from(pattern.loaded).div_ceil(LANE), usize::from(pattern.items));
    let abuts = Register::LANES > 1 && stride * items as isize == (loads * LANE) as isize;
    match (items * usize::from(pattern.size) == LANE, abuts) {
        (true, true) => with::<true, true>(loads),
        (true, false) => with::<true, false>(loads),
        (false, _) => with::<false, false>(loads),
    }
}

/// Whether rows along `cols` are long enough to be [`Streamed`], and the groups of `pattern` fill their lanes.
#[inline(always)]
pub(super) fn streams(pattern: &Pattern, cols: &Axis) -> bool {
    let size = usize::from(pattern.size);
    usize::from(pattern.items) * size == LANE && cols.len * size >= 64 * CACHE_LINE
}

pub(super) fn streamed_entry(pattern: &Pattern) -> Entry {
    match usize::from(pattern.loaded).div_ceil(LANE) {
        1 => vectorised::<Streamed<1>>,
        2 => vectorised::<Streamed<2>>,
        3 => vectorised::<Streamed<3>>,
        _ => vectorised::<Streamed<LOADS>>,
    }
}

/// Stores whole lines past the cache, a line from each of several rows in turn.
struct Streamed<const LOADS: usize>;

impl<const LOADS: usize> Algorithm for Streamed<LOADS> {
    #[inline(always)]
    unsafe fn run(kernel: &Kernel<'_>, at: Pointers, &Plane { rows, cols }: &Plane) {
        // SAFETY: these are the rows of the plane.
        unsafe {
            if rows.len == ABREAST {
                Self::rows::<ABREAST>(kernel, at, rows, cols);
            } else {
                rolled(
                    at,
                    rows,
                    #[inline(always)]
                    |at| Self::rows::<1>(kernel, at, rows, cols),
                );
            }
        }
    }
}

impl<const LOADS: usize> Streamed<LOADS> {
    /// # Safety
    /// As for [`Algorithm::run`], for the first `ROWS` from `at`.
    #[inline(always)]
    unsafe fn rows<const ROWS: usize>(kernel: &Kernel<'_>, at: Pointers, rows: Axis, cols: Axis) {
        let (pattern, cached) = (&kernel.pattern, vectorised::<Shuffle<LOADS, true, false>>);
        let (size, last_load) = (usize::from(pattern.size), pattern.loaded - LANE as u8);
        let (group, line) = (cols.by(pattern.items.into()), CACHE_LINE / size);
        // Each row has less than a line before its first whole one, and `reach` items after its last.
        let lines = cols.take(cols.len.saturating_sub(line + usize::from(pattern.reach))).by(line);
        let is_aligned = (at.dst.addr() | rows.strides.dst as usize).is_multiple_of(size);
        // SAFETY: each row is divided into a head, whole lines at multiples of their size, and a tail.
        // The job streams, so a fence follows.
        unsafe {
            if lines.len == 0 || !is_aligned {
                return cached(kernel, at, &Plane { cols, rows: rows.take(ROWS) });
            }
            let mut starts = [at; ROWS];
            for (number, start) in starts.iter_mut().enumerate() {
                let (row, rows) = (rows.after(at, number), rows.take(1));
                let head = row.dst.addr().wrapping_neg() % CACHE_LINE / size;
                let tail = head + lines.len * line;
                if head > 0 {
                    cached(kernel, row, &Plane { cols: cols.take(head), rows });
                }
                cached(
                    kernel,
                    cols.after(row, tail),
                    &Plane { cols: cols.take(cols.len - tail), rows },
                );
                *start = cols.after(row, head).offset(Step { dst: 0, src: pattern.start });
            }
            let tables = tables::<LOADS>(pattern, last_load);
            let step =
                Step { dst: size_of::<Register>() as isize, ..group.by(Register::LANES).strides };
            let line = identity(
                #[inline(always)]
                |at: &mut Pointers| {
                    for _ in 0..CACHE_LINE / size_of::<Register>() {
                        let loaded = load_groups(at.src, group.strides.src, last_load, tables);
                        Register::select(loaded, &tables).stream(at.dst);
                        *at = at.offset(step).opaque();
                    }
                },
            );
            // Rows are often a power of two apart, and in step they would fight over memory banks.
            let is_in_step = (rows.strides.src as usize).wrapping_add(256) % PAGE < 512;
            let lead = if is_in_step { (lines.len / (2 * ROWS)).min(9) } else { 0 };
            for (number, at) in starts.iter_mut().enumerate() {
                repeat(
                    number * lead,
                    #[inline(always)]
                    || line(at),
                );
            }
            repeat(
                lines.len - (ROWS - 1) * lead,
                #[inline(always)]
                || {
                    for at in &mut starts {
                        line(at)
                    }
                },
            );
            for (number, at) in starts.iter_mut().rev().enumerate() {
                repeat(
                    number * lead,
                    #[inline(always)]
                    || line(at),
                );
            }
        }
    }
}

/// The table for each load of a group, the last of which starts `last_load` bytes after the first.
///
/// # Safety
/// The CPU has vectors.
#[inline(always)]
unsafe fn tables<const LOADS: usize>(pattern: &Pattern, last_load: u8) -> [Register; LOADS] {
    // SAFETY: the caller's.
    unsafe {
        let mut tables = [Register::splat(pattern.table(last_load)); LOADS];
        for (load, table) in tables[..LOADS - 1].iter_mut().enumerate() {
            *table = Register::splat(pattern.table((load * LANE) as u8));
        }
        tables
    }
}

/// Fills `loaded` with such loads, of a group for each lane. The groups lie `apart`.
///
/// # Safety
/// `first` is the first byte to load, and the row has `reach` items from each group on.
#[inline(always)]
unsafe fn load_groups<const LOADS: usize>(
    first: *const u8,
    apart: isize,
    last_load: u8,
    mut loaded: [Register; LOADS],
) -> [Register; LOADS] {
    for (load, bytes) in loaded.iter_mut().enumerate() {
        let skip = if load > 0 && load + 1 == LOADS { last_load.into() } else { load * LANE };
        // SAFETY: `reach` was chosen so that the loads stay inside the row.
        *bytes = unsafe { Register::load_lanes(first.add(skip), apart) };
    }
    loaded
}

/// `FULL` says that a group fills its lane, so that the lanes make one store. `ABUTS` says that the loads
/// of one group end where those of the next begin, so that whole registers can be loaded.
struct Shuffle<const LOADS: usize, const FULL: bool, const ABUTS: bool>;

impl<const LOADS: usize, const FULL: bool, const ABUTS: bool> Algorithm
    for Shuffle<LOADS, FULL, ABUTS>
{
    #[inline(always)]
    unsafe fn run(kernel: &Kernel<'_>, mut row: Pointers, &Plane { rows, cols }: &Plane) {
        let pattern = &kernel.pattern;
        debug_assert!(cols.strides.dst == pattern.size.into());
        let (items, last_load) = (usize::from(pattern.items), pattern.loaded - LANE as u8);
        let group = match ABUTS {
            true => Step { dst: LANE as isize, src: (LOADS * LANE) as isize },
            false => cols.strides.times(items as isize),
        };
        let step = group.times(Register::LANES as isize);
        // The last step is pulled back to fit, and repeats some of the one before.
        let last = cols.len.checked_sub(usize::from(pattern.reach) + (Register::LANES - 1) * items);
        let done = last.map_or(0, |last| last + Register::LANES * items);
        // SAFETY: `reach` items follow each group of the last step. Earlier steps have one more,
        // which covers loading whole groups. The destination is dense, and what a store leaves
        // past its items is written again, at the latest by `bytewise`.
        unsafe {
            // The last load can end with the group, and then reaches past it only if it must.
            let tight = tables(pattern, last_load);
            let whole = tables(pattern, ((LOADS - 1) * LANE) as u8);
            for _ in 0..rows.len {
                if let Some(last) = last {
                    let mut at = row.offset(Step { dst: 0, src: pattern.start });
                    let end = cols.after(at, last);
                    if FULL
                        && Register::LANES > 1
                        && at.dst.addr() & LANE != 0
                        && last >= 32 * items
                    {
                        // In a long row, half a step brings the stores to a register's boundary.
                        Self::groups(at, group, Some(last_load), &tight);
                        at = at.offset(group);
                    }
                    // Whole registers would straddle cache lines here, where single lanes do not.
                    let by_lanes = LOADS.is_multiple_of(2) && at.src.addr() % (2 * LANE) == LANE;
                    let (skip, tables) = if ABUTS {
                        (((LOADS - 1) * LANE) as u8, &whole)
                    } else {
                        (last_load, &tight)
                    };
                    // With one load the loop itself is much of the work, so it is unrolled.
                    while LOADS == 1 && at.offset(step).dst < end.dst {
                        for at in [at, at.offset(step)] {
                            Self::groups(at, group, (!ABUTS).then_some(skip), tables);
                        }
                        at = at.offset(step.times(2)).opaque();
                    }
                    while (!ABUTS || by_lanes) && at.dst < end.dst {
                        Self::groups(at, group, Some(skip), tables);
                        at = at.offset(step).opaque();
                    }
                    while ABUTS && at.dst < end.dst {
                        Self::groups(at, group, None, &whole);
                        at = at.offset(step).opaque();
                    }
                    Self::groups(end, group, Some(last_load), &tight);
                }
                if done < cols.len {
                    bytewise(pattern, cols.after(row, done), cols.take(cols.len - done));
                }
                rows.advance(&mut row, 1);
            }
        }
    }
}

impl<const LOADS: usize, const FULL: bool, const ABUTS: bool> Shuffle<LOADS, FULL, ABUTS> {
    /// Moves a group in each lane. It loads lanes, the last of them `last_load` bytes after the
    /// first, or else whole registers.
    ///
    /// # Safety
    /// `at.src` is the first byte to load, and the row has `reach` items from each group on. To load
    /// whole registers it has one item more, and the groups abut.
    #[inline(always)]
    unsafe fn groups(at: Pointers, group: Step, last_load: Option<u8>, tables: &[Register; LOADS]) {
        let mut loaded = *tables;
        // SAFETY: `reach` was chosen so that the loads and the store stay inside the row, and a
        // whole group ends before the item after it does.
        unsafe {
            if let Some(last_load) = last_load {
                loaded = load_groups(at.src, group.src, last_load, loaded);
            } else {
                for (load, bytes) in loaded.iter_mut().enumerate() {
                    *bytes = Register::load(at.src.add(load * size_of::<Register>()));
                }
                loaded = Register::regroup(loaded);
            }
            let packed = Register::select(loaded, tables);
            if FULL { packed.store(at.dst) } else { packed.store_lanes(at.dst, group.dst) }
        }
    }
}

/// Moves the last items of a row a byte at a time.
///
/// # Safety
/// Those along `cols` from `at` may be moved.
#[inline(never)]
unsafe fn bytewise(pattern: &Pattern, at: Pointers, cols: Axis) {
    rolled(at, cols, |item| {
        for (byte, &from) in pattern.from[..pattern.size.into()].iter().enumerate() {
            let offset = Step { dst: byte as isize, src: pattern.start + isize::from(from) };
            // SAFETY: the first `size` entries of `from` are the bytes of one item.
            unsafe { memcpy(item.offset(offset), 1) };
        }
    });
}
