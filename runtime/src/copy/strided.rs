//! The plain loops: one run, or one record, at a time.

use core::marker::PhantomData;

use super::moves::One;
use super::{Algorithm, At, Kernel, Moves, Plane, Step, Turns, rolled};
use crate::plan::Leaf;

/// `for row { for col { copy the run } }`
pub(super) struct Strided<M>(PhantomData<M>);

impl<M: Moves> Algorithm for Strided<M> {
    #[inline(always)]
    unsafe fn run(kernel: &Kernel<'_>, at: At, &Plane { rows, cols }: &Plane) {
        let len = kernel.len;
        for row in 0..rows.count {
            // SAFETY: `at` is a leaf of the plane, and `choose` matched `M` to its length.
            rolled(
                at.after(rows, row),
                cols,
                cols.count,
                #[inline(always)]
                |at| unsafe { M::copy(at.dst, at.src, len) },
            );
        }
        M::finish();
    }
}

/// Which side of an [`Unrolled`] row has no gaps.
pub(super) const NEITHER: u8 = 0;
pub(super) const DST: u8 = 1;
pub(super) const SRC: u8 = 2;

/// The same, `N` runs at a time, for runs so short that the loop around them matters. The offsets
/// of a `DENSE` side are constants, which leaves the registers to unroll twice as far.
///
/// `TWICE` doubles the loop again, for data that is not cached: more runs of a short row then have
/// an instruction to themselves, whose stride from row to row the hardware learns and fetches by.
pub(super) struct Unrolled<const LEN: usize, const N: usize, const DENSE: u8, const TWICE: bool>;

impl<const LEN: usize, const N: usize, const DENSE: u8, const TWICE: bool> Algorithm
    for Unrolled<LEN, N, DENSE, TWICE>
{
    #[inline(always)]
    unsafe fn run(_: &Kernel<'_>, mut row: At, &Plane { rows, cols }: &Plane) {
        let mut turns = Turns::<N>::of(cols);
        for (turn, (dst, src)) in turns.offsets.iter_mut().enumerate() {
            match DENSE {
                DST => *dst = (turn * LEN) as isize,
                SRC => *src = (turn * LEN) as isize,
                _ => {}
            }
        }
        // SAFETY: `at` only visits leaves of the plane, and `choose` matched `LEN` and `DENSE`.
        let copy = |at: At| unsafe { One::<LEN>::copy(at.dst, at.src, LEN) };
        let times = if TWICE { 2 } else { 1 };
        let step = Step {
            count: cols.count / (N * times as usize),
            dst: turns.all.dst.wrapping_mul(times),
            src: turns.all.src.wrapping_mul(times),
        };
        for _ in 0..rows.count {
            rolled(
                row,
                step,
                step.count,
                #[inline(always)]
                |at| {
                    let at = turns.each(at, copy);
                    if TWICE {
                        turns.each(at, copy);
                    }
                },
            );
            let mut at = row.after(step, step.count);
            if TWICE && cols.count & N != 0 {
                at = turns.each(at, copy);
            }
            rolled(at, cols, cols.count % N, copy);
            row = row.after(rows, 1);
        }
    }
}

/// The same for rows of at most [`NARROW`] runs, where an inner loop would cost more than its moves.
pub(super) struct Narrow<const LEN: usize>;

pub(super) const NARROW: usize = 4;

impl<const LEN: usize> Algorithm for Narrow<LEN> {
    #[inline(always)]
    unsafe fn run(_: &Kernel<'_>, at: At, plane: &Plane) {
        // SAFETY: `choose` picks this for rows of at most four leaves, so each arm has the count.
        unsafe {
            match plane.cols.count {
                2 => Self::rows::<2>(at, plane),
                3 => Self::rows::<3>(at, plane),
                4 => Self::rows::<4>(at, plane),
                _ => Self::rows::<1>(at, plane),
            }
        }
    }
}

impl<const LEN: usize> Narrow<LEN> {
    /// # Safety
    /// As for [`Algorithm::run`], and `COLS` is `plane.cols.count`.
    #[inline(always)]
    unsafe fn rows<const COLS: usize>(at: At, &Plane { rows, cols }: &Plane) {
        let cols = Turns::<COLS>::of(cols);
        // SAFETY: these are leaves of the plane, and `choose` matched `LEN` to their length.
        let copy = |at: At| unsafe { One::<LEN>::copy(at.dst, at.src, LEN) };
        rolled(
            at,
            rows,
            rows.count,
            #[inline(always)]
            |row| _ = cols.each(row, copy),
        );
    }
}

/// Hands each row of records to the code that the derive wrote for their fields.
pub(super) struct Fields<const PACK: bool>;

impl<const PACK: bool> Algorithm for Fields<PACK> {
    #[inline(always)]
    unsafe fn run(kernel: &Kernel<'_>, at: At, &Plane { rows, cols }: &Plane) {
        let Leaf::Record(record) = kernel.leaf else { unreachable!("chosen for records") };
        for row in 0..rows.count {
            let At { dst, src } = at.after(rows, row);
            // SAFETY: a row of the plane is `cols.count` records, and their packed side is dense.
            unsafe {
                if PACK {
                    (record.pack)(src.cast_mut(), cols.src, cols.count, dst);
                } else {
                    (record.unpack)(dst, cols.dst, cols.count, src.cast_mut());
                }
            }
        }
    }
}
