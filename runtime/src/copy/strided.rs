//! The plain loops: one run, or one record, at a time.

use core::convert::identity;
use core::marker::PhantomData;

use super::kernel::{Algorithm, Kernel};
use super::moves::{Moves, STREAMED_RUN, memcpy};
use super::plane::{Axis, Direction, Plane, Pointers, Unrolled, rolled};
use crate::arch::{CACHE_LINE, prefetch};
use crate::plan::Leaf;

/// `for row { for col { copy the run } }`, with `UNROLL` runs to a step of the inner loop.
pub(super) struct Strided<M, const UNROLL: usize>(PhantomData<M>);

impl<M: Moves, const UNROLL: usize> Algorithm for Strided<M, UNROLL> {
    #[inline(always)]
    unsafe fn run(kernel: &Kernel<'_>, at: Pointers, plane: &Plane) {
        let len = kernel.len;
        // SAFETY: this is a leaf of the plane, and `choose` matched `M` to its length.
        let copy = identity(
            #[inline(always)]
            |at| unsafe { M::copy(at, len) },
        );
        if M::IS_WIDE {
            return plane.unrolled::<UNROLL>(at, copy);
        }
        let cols = Unrolled::<UNROLL>::of(plane.cols);
        rolled(
            at,
            plane.rows,
            #[inline(always)]
            |row| cols.for_each(row, copy),
        );
    }
}

/// The same for two to [`NARROW`] channels, where a loop over them would cost more than its moves.
pub(super) struct Narrow<M>(PhantomData<M>);

pub(super) const NARROW: usize = 4;

impl<M: Moves> Algorithm for Narrow<M> {
    #[inline(always)]
    unsafe fn run(kernel: &Kernel<'_>, at: Pointers, plane: &Plane) {
        let (len, channels) = (kernel.len, kernel.channels);
        let offsets = Unrolled::<NARROW>::of(channels).offsets;
        debug_assert!((2..=NARROW).contains(&channels.len));
        macro_rules! each {
            ($channels:expr) => {
                plane.for_each(at, #[inline(always)] |at| {
                    for &offset in &offsets[..$channels] {
                        // SAFETY: this is a channel of an item, and `choose` matched `M` to its length.
                        unsafe { M::copy(at.offset(offset), len) };
                    }
                })
            };
        }
        match channels.len {
            2 => each!(2),
            3 => each!(3),
            _ => each!(NARROW),
        }
    }
}

/// Copies long runs several at a time, by unroll-and-jam. The hardware must find each run anew
/// before it fetches ahead, and this way it finds some while the others flow.
pub(super) struct Jammed;

impl Jammed {
    const RUNS: usize = 4;
    /// The bytes of one run that are moved before the next.
    const CHUNK: usize = 2 * CACHE_LINE;

    /// Whether runs of `len` bytes along `cols`, `bytes` in all, lie on pages of their own and
    /// outgrow the near caches.
    #[inline(always)]
    pub(super) fn suits(len: usize, cols: Axis, bytes: usize) -> bool {
        len >= STREAMED_RUN && bytes >= 256 << 10 && cols.strides.pitch() >= 16 << 10
    }
}

impl Algorithm for Jammed {
    #[inline(always)]
    unsafe fn run(kernel: &Kernel<'_>, at: Pointers, &Plane { rows, cols }: &Plane) {
        debug_assert!(kernel.len >= Self::CHUNK);
        let together = |runs: Axis, first: &mut Pointers| {
            for done in (0..kernel.len).step_by(Self::CHUNK) {
                // The last chunk is pulled back to fit.
                rolled(first.skip(done.min(kernel.len - Self::CHUNK)), runs, |at| {
                    if done < 4 * Self::CHUNK {
                        // Meanwhile the next runs are started.
                        let next = cols.after(at, Self::RUNS);
                        prefetch(next.src);
                        prefetch(next.skip(CACHE_LINE).src);
                    }
                    // SAFETY: `suits` found the runs longer than a chunk, and this one ends in its run.
                    unsafe { memcpy(at, Self::CHUNK) };
                });
            }
        };
        rolled(at, rows, |mut row| cols.tiles(Self::RUNS, &mut row, together));
    }
}

/// Hands each row of records to the code that the derive wrote for their fields.
pub(super) struct Fields;

impl Algorithm for Fields {
    unsafe fn run(kernel: &Kernel<'_>, at: Pointers, &Plane { rows, cols }: &Plane) {
        let Leaf::Record(record) = kernel.leaf else { unreachable!("chosen for records") };
        let direction = kernel.direction;
        let move_row = if direction == Direction::Pack { record.pack } else { record.unpack };
        let (stride, packed_stride) = direction.order(cols.strides.dst, cols.strides.src);
        debug_assert!(cols.len == 1 || packed_stride == kernel.len as isize);
        rolled(at, rows, |row| {
            let (data, packed) = direction.order(row.dst, row.src.cast_mut());
            // SAFETY: a row of the plane is `cols.len` records, and their packed side is dense.
            unsafe { move_row(data, stride, cols.len, packed) }
        });
    }
}
