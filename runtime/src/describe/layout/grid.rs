//! Which indices of each axis a subarray or a distributed array selects.

use super::tree::{Distribution, Kind};

/// Indices of one axis: `blocks` whole blocks of `block`, `period` apart from `first`, and then
/// `tail` more from `first + blocks * period`. No field exceeds the length of the axis, or 1.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Share {
    pub(crate) first: usize,
    pub(crate) block: usize,
    pub(crate) blocks: usize,
    pub(crate) period: usize,
    pub(crate) tail: usize,
}

impl Share {
    const NOTHING: Self = Self { first: 0, block: 1, blocks: 0, period: 1, tail: 0 };

    pub(super) const fn is_empty(&self) -> bool {
        self.blocks == 0 && self.tail == 0
    }
}

impl Kind<'_> {
    /// The indices that this, a `Darray` or `Subarray` with checked arguments, selects on `axis`.
    pub(crate) const fn share(&self, axis: usize) -> Share {
        match *self {
            Kind::Subarray { subsizes, starts, .. } => match subsizes[axis] {
                0 => Share::NOTHING,
                block => Share { first: starts[axis], block, blocks: 1, period: block, tail: 0 },
            },
            Kind::Darray { rank, gsizes, distribs, dargs, psizes, .. } => {
                let block = match (distribs[axis], dargs[axis]) {
                    (Distribution::None, _) => gsizes[axis],
                    (_, Some(darg)) => darg,
                    (Distribution::Block, None) => gsizes[axis].div_ceil(psizes[axis]),
                    (Distribution::Cyclic, None) => 1,
                };
                deal(gsizes[axis], block, psizes[axis], coordinate(rank, psizes, axis))
            }
            _ => panic!("only subarrays and darrays have axes"),
        }
    }
}

/// Where `rank` lies along `axis` of the process grid, which is row-major in either order.
const fn coordinate(mut rank: usize, psizes: &[usize], axis: usize) -> usize {
    // At most 64 axes have more than one process, so all the scans together take linear time.
    if psizes[axis] == 1 {
        return 0;
    }
    let mut faster = axis + 1;
    while faster < psizes.len() && rank > 0 {
        rank /= psizes[faster];
        faster += 1;
    }
    rank % psizes[axis]
}

/// The share of `process` when `len` indices go to `processes` in turn, `block` at a time.
const fn deal(len: usize, block: usize, processes: usize, process: usize) -> Share {
    const fn at_most(value: usize, limit: usize) -> usize {
        if value < limit { value } else { limit }
    }
    // Anything past the end of the axis selects the same as the end does.
    let first = process.saturating_mul(block);
    if first >= len {
        return Share::NOTHING;
    }
    let (block, period) = (at_most(block, len), at_most(processes.saturating_mul(block), len));
    let (rounds, left) = ((len - first) / period, (len - first) % period);
    let (blocks, tail) = if left >= block { (rounds + 1, 0) } else { (rounds, left) };
    Share { first, block, blocks, period, tail }
}
