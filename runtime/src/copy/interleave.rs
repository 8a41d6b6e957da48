//! Interleaves a few dense channels into dense items, or splits such items into their channels.
//!
//! ```text
//! for each group of items that has a lane of each channel:
//!     load a lane for each channel
//!     for each channel: store(shuffle(lane_0, table_0) | shuffle(lane_1, table_1) | …)
//! ```
//! On one side the lanes are the channels, and on the other they follow each other.

use super::kernel::{Algorithm, Entry, Kernel, vectorised};
use super::moves::{Any, Moves};
use super::plane::{Axis, Plane, Pointers, Step};
use crate::arch::{LANE, Register, Vector};
use crate::nest::Strides;

/// The kernel for `channels` of `len` bytes in each item along `items`, if there is one.
#[inline(always)]
pub(super) fn entry(len: usize, channels: Axis, items: Axis) -> Option<Entry> {
    let (run, item) = (len as isize, (len * channels.len) as isize);
    let merges = channels.strides.dst == run && items.strides == Step { dst: item, src: run };
    let splits = channels.strides.src.abs() == run && items.strides == Step { dst: run, src: item };
    // A lane takes a shuffle for each channel, or else a plain move for each item.
    let pays = items.len * len >= 4 * LANE && len <= LANE / 2 && channels.len * len <= 2 * LANE;
    if !(pays && (merges || splits)) {
        return None;
    }
    Some(match channels.len {
        2 => vectorised::<Interleave<2>>,
        3 => vectorised::<Interleave<3>>,
        4 => vectorised::<Interleave<4>>,
        5 => vectorised::<Interleave<5>>,
        6 => vectorised::<Interleave<6>>,
        7 => vectorised::<Interleave<7>>,
        8 => vectorised::<Interleave<8>>,
        _ => return None,
    })
}

/// For each lane that is stored, its table for each lane that is loaded.
#[inline(always)]
fn tables<const CHANNELS: usize>(len: usize, merges: bool) -> [[[u8; LANE]; CHANNELS]; CHANNELS] {
    let (mut tables, used) = ([[[0x80; LANE]; CHANNELS]; CHANNELS], LANE / len * len);
    let (mut lane, mut place) = (0, 0);
    for item in 0..LANE / len {
        for channel in 0..CHANNELS {
            for byte in item * len..(item + 1) * len {
                let (planar, interleaved) = ((channel, byte), (lane, place));
                let (to, from) = if merges { (interleaved, planar) } else { (planar, interleaved) };
                tables[to.0][from.0][to.1] = from.1 as u8;
                (lane, place) = if place + 1 == used { (lane + 1, 0) } else { (lane, place + 1) };
            }
        }
    }
    // The last lane of a group runs on over the next group, which may have been stored already.
    for byte in (used..LANE).filter(|_| merges) {
        tables[CHANNELS - 1][0][byte] = byte as u8;
    }
    tables
}

struct Interleave<const CHANNELS: usize>;

impl<const CHANNELS: usize> Algorithm for Interleave<CHANNELS> {
    #[inline(always)]
    unsafe fn run(kernel: &Kernel<'_>, mut row: Pointers, &Plane { rows, cols }: &Plane) {
        let (len, mut channels) = (kernel.len, kernel.channels);
        debug_assert!(channels.len == CHANNELS && len <= LANE);
        let (items, merges) = (LANE / len, cols.strides.src == len as isize);
        if !merges && channels.strides.src < 0 {
            channels.reverse(&mut row);
        }
        let (used, group) = ((items * len) as isize, cols.strides.times(items as isize));
        let lanes = match merges {
            true => Axis { strides: Step { dst: used, ..channels.strides }, ..channels },
            false => Axis { strides: Step { src: used, ..channels.strides }, ..channels },
        };
        // Lanes that items do not fill reach into one more item.
        let width = Register::LANES * items;
        let last = cols.len.checked_sub(width + usize::from(used != LANE as isize));
        let done = last.map_or(0, |last| last + width);
        // SAFETY: no group starts after `last`, so its lanes end inside the row, which is dense on
        // both sides. What a store leaves past its items is right, or is written again.
        unsafe {
            let mut registers = [[Register::splat([0; LANE]); CHANNELS]; CHANNELS];
            let tables = tables::<CHANNELS>(len, merges);
            for (register, table) in
                registers.as_flattened_mut().iter_mut().zip(tables.as_flattened())
            {
                *register = Register::splat(*table);
            }
            for _ in 0..rows.len {
                let mut col = 0;
                while col < done {
                    // The last groups are pulled back to fit.
                    let at = cols.after(row, col.min(done - width));
                    let mut loaded = registers[0];
                    for (lane, bytes) in loaded.iter_mut().enumerate() {
                        *bytes = Register::load_lanes(lanes.after(at, lane).src, group.src);
                    }
                    for (lane, tables) in registers.iter().enumerate() {
                        Register::select(loaded, tables)
                            .store_lanes(lanes.after(at, lane).dst, group.dst);
                    }
                    col += width;
                }
                let rest = Plane { cols: channels, rows: cols.take(cols.len - done) };
                rest.for_each(cols.after(row, done), |at| Any::copy(at, len));
                rows.advance(&mut row, 1);
            }
        }
    }
}
