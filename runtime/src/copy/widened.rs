//! Packs runs whose length is no power of two, by one move each of the next width up.
//!
//! What a move leaves past its run is overwritten by the next run. The last of a row moves exactly.

use super::kernel::{Algorithm, Entry, Kernel, vectorised};
use super::moves::{Any, Moves};
use super::plane::{Axis, Plane, Pointers, Unrolled};
use crate::arch::{LANE, Register, Vector};

const WORD: usize = size_of::<u64>();
const REGISTER: usize = size_of::<Register>();

/// The kernel for runs of `len` bytes, if there is one and `cols` suits it.
#[inline(always)]
pub(super) fn entry(len: usize, cols: Axis) -> Option<Entry> {
    let ascends = cols.strides.dst == len as isize && cols.strides.src >= len as isize;
    match len.next_power_of_two() {
        width if width == len || !ascends || cols.len < 16 => None,
        WORD => Some(vectorised::<Widened<WORD>>),
        LANE => Some(vectorised::<Widened<LANE>>),
        // A lane and a word are as fast as a register that straddles two lines.
        width => {
            (width == REGISTER && len > LANE + WORD).then_some(vectorised::<Widened<REGISTER>>)
        }
    }
}

/// Runs of more than half of `WIDTH`.
struct Widened<const WIDTH: usize>;

impl<const WIDTH: usize> Algorithm for Widened<WIDTH> {
    #[inline(always)]
    unsafe fn run(kernel: &Kernel<'_>, mut row: Pointers, &Plane { rows, cols }: &Plane) {
        let (len, wide) = (kernel.len, Unrolled::<4>::of(cols.take(cols.len - 1)));
        debug_assert!(WIDTH < 2 * len && cols.strides.dst == len as isize);
        debug_assert!(cols.strides.src >= len as isize);
        for _ in 0..rows.len {
            // SAFETY: on both sides another run follows each wide move, which ends before that run
            // does. No pointer fits a run that is shorter than a word, so none loses its provenance.
            unsafe {
                wide.for_each(
                    row,
                    #[inline(always)]
                    |Pointers { dst, src }| match WIDTH {
                        WORD => dst.cast::<u64>().write_unaligned(Register::load_word(src).to_le()),
                        LANE => Register::move_lane(dst, src),
                        _ => Register::load(src).store(dst),
                    },
                );
                Any::copy(cols.after(row, cols.len - 1), len);
            }
            rows.advance(&mut row, 1);
        }
    }
}
