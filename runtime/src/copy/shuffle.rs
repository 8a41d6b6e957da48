//! Packs small items that lie close together, by byte shuffles.
//!
//! ```text
//! for each group of items that fills a lane:
//!     lane = shuffle(load(a), table_a) | shuffle(load(b), table_b) | …
//!     store(lane)
//! ```
//! The tables depend only on the item's bytes and the stride, so one set serves the whole row.

use super::kernel::{Algorithm, Entry, Kernel, vectorised};
use super::moves::memcpy;
use super::pattern::{LOADS, Pattern};
use super::plane::{Axis, Plane, Pointers, Step, rolled};
use crate::arch::{LANE, Register, Vector};
use crate::nest::Strides;

/// How one group follows another.
const APART: u8 = 0;
/// The loads of one group end where those of the next begin, so whole registers can be loaded.
const UP: u8 = 1;
const DOWN: u8 = 2;

/// The kernel for `pattern`, whose items lie `stride` apart.
#[inline(always)]
pub(super) fn entry(pattern: &Pattern, stride: isize) -> Entry {
    fn with<const FULL: bool, const NEXT: u8>(loads: usize) -> Entry {
        match loads {
            1 => vectorised::<Shuffle<1, FULL, NEXT>>,
            2 => vectorised::<Shuffle<2, FULL, NEXT>>,
            3 => vectorised::<Shuffle<3, FULL, NEXT>>,
            _ => vectorised::<Shuffle<LOADS, FULL, NEXT>>,
        }
    }
    let (loads, items) = (usize::from(pattern.loaded).div_ceil(LANE), usize::from(pattern.items));
    let abuts = Register::LANES > 1 && stride.unsigned_abs() * items == loads * LANE;
    match (items * usize::from(pattern.size) == LANE, abuts) {
        (true, true) if stride > 0 => with::<true, UP>(loads),
        (true, true) if loads == 1 => vectorised::<Shuffle<1, true, DOWN>>,
        (false, true) if stride > 0 && loads == 1 => vectorised::<Shuffle<1, false, UP>>,
        (true, _) => with::<true, APART>(loads),
        (false, _) => with::<false, APART>(loads),
    }
}

/// `FULL` says that a group fills its lane, so that the lanes make one store.
struct Shuffle<const LOADS: usize, const FULL: bool, const NEXT: u8>;

impl<const LOADS: usize, const FULL: bool, const NEXT: u8> Algorithm
    for Shuffle<LOADS, FULL, NEXT>
{
    #[inline(always)]
    unsafe fn run(kernel: &Kernel<'_>, mut row: Pointers, &Plane { rows, cols }: &Plane) {
        let pattern = &kernel.pattern;
        debug_assert!(cols.strides.dst == pattern.size.into());
        let (items, last_load) = (usize::from(pattern.items), pattern.loaded - LANE as u8);
        let group = cols.strides.times(items as isize);
        let step = group.times(Register::LANES as isize);
        // The last step is pulled back to fit, and repeats some of the one before.
        let last = cols.len.checked_sub(usize::from(pattern.reach) + (Register::LANES - 1) * items);
        let done = last.map_or(0, |last| last + Register::LANES * items);
        // SAFETY: `reach` items follow each group of the last step. Earlier steps have one more,
        // which covers loading whole groups. The destination is dense, and what a store leaves
        // past its items is written again, at the latest by `bytewise`.
        unsafe {
            // The last load can end with the group, and then reaches past it only if it must.
            let mut tight = [Register::splat(pattern.table(last_load)); LOADS];
            let mut whole = tight;
            for (load, table) in whole.iter_mut().enumerate() {
                *table = Register::splat(pattern.table((load * LANE) as u8));
            }
            tight[..LOADS - 1].copy_from_slice(&whole[..LOADS - 1]);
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
                    if NEXT == APART || by_lanes {
                        let (skip, tables) = match NEXT {
                            UP => (((LOADS - 1) * LANE) as u8, &whole),
                            _ => (last_load, &tight),
                        };
                        while at.dst < end.dst {
                            Self::groups(at, group, Some(skip), tables);
                            at = at.offset(step);
                        }
                    }
                    // With one load the loop itself is much of the work, so it is unrolled.
                    while NEXT != APART && LOADS == 1 && at.offset(step).dst < end.dst {
                        Self::groups(at, group, None, &whole);
                        Self::groups(at.offset(step), group, None, &whole);
                        at = at.offset(step.times(2));
                    }
                    while NEXT != APART && at.dst < end.dst {
                        Self::groups(at, group, None, &whole);
                        at = at.offset(step);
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

impl<const LOADS: usize, const FULL: bool, const NEXT: u8> Shuffle<LOADS, FULL, NEXT> {
    /// Moves a group in each lane. It loads lanes, the last of them `last_load` bytes after the
    /// first, or else whole registers.
    ///
    /// # Safety
    /// `at.src` is the first byte to load, and the row has `reach` items from each group on. To load
    /// whole registers it has one item more, and `NEXT` is not [`APART`].
    #[inline(always)]
    unsafe fn groups(at: Pointers, group: Step, last_load: Option<u8>, tables: &[Register; LOADS]) {
        let mut loaded = *tables;
        // SAFETY: `reach` was chosen so that the loads and the store stay inside the row, and a
        // whole group ends before the item after it does.
        unsafe {
            if let Some(last_load) = last_load {
                for (load, bytes) in loaded.iter_mut().enumerate() {
                    let is_last = load > 0 && load + 1 == LOADS;
                    let skip = if is_last { last_load.into() } else { load * LANE };
                    *bytes = Register::load_lanes(at.src.add(skip), group.src);
                }
            } else {
                let lowest = if NEXT == DOWN { at.src.sub(LOADS * LANE) } else { at.src };
                for (load, bytes) in loaded.iter_mut().enumerate() {
                    *bytes = Register::load(lowest.add(load * size_of::<Register>()));
                }
                loaded = match NEXT {
                    DOWN => Register::regroup::<LOADS, true>(loaded),
                    _ => Register::regroup::<LOADS, false>(loaded),
                };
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
