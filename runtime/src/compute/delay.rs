//! The loop for a row that reads its own neighbours: it stores each block once the next is computed.
//!
//! It is a [window](super::window) small enough for registers, so it costs no second pass.

use super::formula::{Axis, Formula, Scratch, Tile};
use super::kernel::{At, EXPECTED, STRIDED, Visit, advance, ask, has_vector_kernels, traits};
use crate::describe::overlap::Distance;
use crate::nest::Strides;

/// The bytes in a block. Two blocks fill half of AVX2's registers.
const BLOCK: usize = 128;

/// Whether the loop is worth compiling for a target whose elements have that size.
pub(super) const fn takes(size: usize, traits: u8) -> bool {
    size > 0 && 4 * size <= BLOCK && traits & traits::WRITES_SLICES != 0
}

/// Whether the loop runs `formula` over `axes` as if all were read first: its rows are as expected and do
/// not meet, and no element is read more than a block after it is written.
pub(super) fn suits<'d>(
    formula: &Formula<'_>,
    axes: &[Axis<'_>],
    mut dependences: impl Iterator<Item = &'d [Distance]>,
) -> bool {
    let (Some((row, outer)), Some(_)) = (axes.split_first(), formula.kernels.delayed) else {
        return false;
    };
    let (block, mut operands) =
        (BLOCK / formula.operands[0].size, formula.operands.iter().enumerate());
    let along = |each: &[Distance], axis: &Axis<'_>| each[axis.strides.axis].along(axis.strides.by);
    has_vector_kernels()
        && row.len >= block
        && operands.all(|(number, operand)| operand.expects(row.strides.stride(number)))
        && dependences.all(|each| {
            let mut between_rows = outer.iter().map(|axis| along(each, axis));
            along(each, row).later <= block && between_rows.all(|it| it.earlier.max(it.later) == 0)
        })
}

/// # Safety
/// `body` is a `V` whose size this [`takes`], and the tile is part of a nest that this [`suits`]. Operand 0
/// is the only target and is `Copy`, with an alignment of at most 64.
#[cfg_attr(
    all(target_arch = "x86_64", target_feature = "sse2"),
    target_feature(enable = "avx2,fma,bmi1,bmi2,lzcnt,popcnt,f16c")
)]
pub(super) unsafe fn tile<V: Visit<K>, const K: usize, const TRAITS: u8>(
    body: *const (),
    describe: &dyn Fn(Tile<'_>) -> (usize, usize),
) {
    let (mut start, between_rows, (rows, columns)) = ask::<K>(describe, EXPECTED);
    let block = BLOCK / V::SIZE;
    let bytes = block * V::SIZE;
    debug_assert!(columns >= block && start.strides[0] == V::SIZE as isize);
    // SAFETY: `suits` found that a row has a block at least, and that a block reads nothing which is written
    // before the block behind it. That one is stored only once this has been computed.
    unsafe {
        let body = &*body.cast::<V>();
        for _ in 0..rows {
            let (mut at, mut held) = (At { ..start }, Scratch::<BLOCK>::new());
            for number in 0..columns / block {
                let next = compute::<V, K, TRAITS>(body, &at, block);
                if number > 0 {
                    held.start().copy_to_nonoverlapping(at.row[0].sub(bytes), bytes);
                }
                held = next;
                advance(&mut at.row, &at.strides.times(block as isize));
            }
            let rest = columns % block;
            let mut last = compute::<V, K, TRAITS>(body, &At { compiled_for: STRIDED, ..at }, rest);
            held.start().copy_to_nonoverlapping(at.row[0].sub(bytes), bytes);
            last.start().copy_to_nonoverlapping(at.row[0], rest * V::SIZE);
            advance(&mut start.row, &between_rows);
        }
    }
}

/// What `len` elements of operand 0 are to become.
///
/// # Safety
/// As for [`Visit::row`], and they fit in a block.
#[inline(always)]
unsafe fn compute<V: Visit<K>, const K: usize, const TRAITS: u8>(
    body: &V,
    at: &At<K>,
    len: usize,
) -> Scratch<BLOCK> {
    let (mut values, mut at) = (Scratch::new(), At { ..*at });
    let target = core::mem::replace(&mut at.row[0], values.start());
    // SAFETY: the caller's. The block stands in for the target, whose values it has if they are read.
    unsafe {
        if const { TRAITS & traits::OVERWRITES == 0 } {
            target.copy_to_nonoverlapping(at.row[0], len * V::SIZE);
        }
        body.row(at, len);
    }
    values
}
