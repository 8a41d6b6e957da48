//! Packs runs whose length is no power of two, by one move each of the next width up, or of a word.
//!
//! What a move leaves past its run is overwritten by those that follow. The last of a row move exactly.

use super::kernel::{Algorithm, Entry, Kernel, vectorised};
use super::moves::{Any, Moves};
use super::plane::{Axis, Plane, Pointers, Unrolled, rolled};
use crate::arch::{LANE, Register, Vector};

const WORD: usize = size_of::<u64>();
const REGISTER: usize = size_of::<Register>();

/// The kernel for runs of `len` bytes, if there is one and `cols` suits it.
#[inline(always)]
pub(super) fn entry(len: usize, cols: Axis) -> Option<Entry> {
    let ascends = cols.strides.dst == len as isize && cols.strides.src >= len as isize;
    match len.next_power_of_two() {
        width if width == len || !ascends || cols.len < 16 => None,
        ..=WORD => Some(vectorised::<Widened<WORD>>),
        LANE => Some(vectorised::<Widened<LANE>>),
        // A lane and a word are as fast as a register that straddles two lines.
        width => {
            (width == REGISTER && len > LANE + WORD).then_some(vectorised::<Widened<REGISTER>>)
        }
    }
}

/// Runs of more than a third of `WIDTH`.
struct Widened<const WIDTH: usize>;

impl<const WIDTH: usize> Algorithm for Widened<WIDTH> {
    #[inline(always)]
    unsafe fn run(kernel: &Kernel<'_>, mut row: Pointers, &Plane { rows, cols }: &Plane) {
        let len = kernel.len;
        let reached = if WIDTH > WORD || WIDTH < 2 * len { 1 } else { 2 };
        // A tile may have fewer columns than the plane that this was chosen for.
        let exact = cols.len.min(reached);
        let wide = Unrolled::<4>::of(cols.take(cols.len - exact));
        debug_assert!(WIDTH <= (reached + 1) * len && cols.strides.dst == len as isize);
        debug_assert!(cols.strides.src >= len as isize);
        for _ in 0..rows.len {
            // SAFETY: on both sides `reached` runs follow each wide move, which ends before the last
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
                rolled(cols.after(row, cols.len - exact), cols.take(exact), |at| {
                    Any::copy(at, len)
                });
            }
            rows.advance(&mut row, 1);
        }
    }
}
