//! Chooses the rows, the columns, the tiles and the kernel of a pass, from its strides.

use super::formula::{Axes, Axis, Formula, Kernel, Kind, Operand, Step};
use super::kernel::{VERY_SHORT, has_vector_kernels};
use crate::arch::CACHE_LINE;

/// The bytes for the buffers of one tile, which share the nearest cache with the data.
pub(super) const SCRATCH: usize = 16 << 10;

/// The most operands that can have a buffer. The macro allows no more reductions in one loop.
pub(super) const MAX_BUFFERS: usize = 32;

/// The most elements in a tile, and its rows if an operand is denser between them than along them.
const TILE: usize = 4096;
const CROSSED_ROWS: usize = 32;

/// Fewer elements do not repay choosing a copy kernel.
const FEW: usize = 256;

/// So few do not repay the call of a kernel.
const TINY: usize = 64;

/// Rows this short leave a vector loop no room, and [`VERY_SHORT`] ones leave a scalar loop none.
const SHORT: usize = 15;

/// What a pass may do with the order of its elements.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Order {
    /// Anything that keeps the ordered steps in order.
    Free,
    /// The rows go in the order of the nest. No row reads what it writes.
    Rows,
    /// So do the elements of each.
    Elements,
    /// The rows stay whole, and the `delayed` kernel takes them.
    Delayed,
    /// Each row is reduced to one accumulator, so the rows stay whole as well as in order.
    WholeRows,
}

/// How a pass walks the two innermost axes.
pub(super) struct Tiling {
    pub(super) kernel: Kernel,
    /// The most rows and columns in a tile.
    pub(super) rows: usize,
    pub(super) columns: usize,
    /// Whether the kernel takes a whole tile as one row.
    pub(super) flat: bool,
    /// How many of the next axes are short ones that a longer has displaced from the tile.
    pub(super) displaced: usize,
    /// A bit for each operand that is copied to a dense buffer.
    staged: u32,
}

impl Tiling {
    /// The operands that are read from a buffer: the staged ones, and the reductions.
    pub(super) fn buffered<'f>(
        &self,
        formula: &'f Formula<'_>,
    ) -> impl Iterator<Item = usize> + use<'f> {
        let (staged, operands) = (self.staged, formula.operands.iter().enumerate());
        let is_staged = move |number| number < MAX_BUFFERS && staged >> number & 1 == 1;
        operands.filter_map(move |(number, it)| {
            (is_staged(number) || matches!(it.kind, Kind::Reduced(_))).then_some(number)
        })
    }
}

/// A formula, whose first `redirected` operands have a buffer in their place.
#[derive(Clone, Copy)]
pub(super) struct Layout<'a> {
    pub(super) formula: &'a Formula<'a>,
    pub(super) redirected: usize,
}

impl Layout<'_> {
    #[inline]
    pub(super) fn stride(self, operand: usize, step: Step<'_>) -> isize {
        let size = self.formula.operands[operand].size as isize;
        match self.formula.operands[operand].kind {
            _ if operand < self.redirected => step.slots * size,
            Kind::Reduced(reduction) => isize::from(step.moves(reduction)) * size,
            _ => step.stride(operand),
        }
    }

    /// Whether `operand` skips memory along `columns` that it reaches along `rows`.
    fn is_crossed(self, operand: usize, columns: &Axis<'_>, rows: &Axis<'_>) -> bool {
        let pitch = |axis: &Axis<'_>| self.stride(operand, axis.strides).unsigned_abs();
        matches!(self.formula.operands[operand].kind, Kind::Place | Kind::Value)
            && (1..pitch(columns).min(CACHE_LINE)).contains(&pitch(rows))
    }

    fn crosses(self, columns: &Axis<'_>, rows: &Axis<'_>) -> bool {
        (0..self.formula.operands.len()).any(|operand| self.is_crossed(operand, columns, rows))
    }

    /// Chooses for `axes`, of which there are at least two, and leaves the columns and the rows first.
    pub(super) fn tiling(self, axes: &mut Axes<'_>, order: Order) -> Tiling {
        let Formula { kernels, operands, .. } = self.formula;
        let mut tiling = Tiling {
            kernel: kernels.strided,
            rows: usize::MAX,
            columns: usize::MAX,
            flat: false,
            displaced: 0,
            staged: 0,
        };
        let is_free = |axis: &Axis<'_>| order == Order::Free && !axis.strides.ordered;
        if let (Some(copy), Order::Free | Order::Rows) = (kernels.copy, order) {
            let rows = if order == Order::Rows { 1 } else { usize::MAX };
            return Tiling { kernel: copy, rows, ..tiling };
        }
        if let (Some(delayed), Order::Delayed) = (kernels.delayed, order) {
            return Tiling { kernel: delayed, ..tiling };
        }
        let may_tile = is_free(&axes[0]) || is_free(&axes[1]);
        let mut crosses = may_tile && axes[1].len > 1 && self.crosses(&axes[0], &axes[1]);
        let crossing = |&at: &usize| is_free(&axes[at]) && self.crosses(&axes[0], &axes[at]);
        if let Some(at) = (2..axes.len()).find(crossing).filter(|_| may_tile && !crosses) {
            axes[1..=at].rotate_right(1);
            crosses = true;
        }
        let is_long = |&at: &usize| is_free(&axes[at]) && axes[at].len > SHORT;
        let is_tiny = is_free(&axes[0])
            && axes[0].len.saturating_mul(axes[1].len) <= TINY
            && axes[1].len <= SHORT;
        if let Some(at) = (2..axes.len()).find(is_long).filter(|_| is_tiny) {
            axes[1..=at].rotate_right(1);
            (tiling.displaced, crosses) = (at - 1, true);
        }
        let has_vectors = order != Order::Elements && has_vector_kernels();
        let is_narrow = |len| may_tile && axes[0].len <= len && axes[1].len > 4 * axes[0].len;
        let suits = |_: &Kernel| has_vectors && is_narrow(VERY_SHORT) && self.rows_abut(axes);
        let narrow = kernels.narrow.filter(suits);
        if let Some(narrow) = narrow {
            tiling.kernel = narrow;
        } else if has_vectors
            && is_narrow(SHORT)
            && self.fit(axes, &mut tiling, order, Staging::Flat)
        {
            tiling.flat = true;
        } else {
            if is_narrow(VERY_SHORT) {
                axes.swap(0, 1);
                crosses = true;
            }
            if has_vectors
                && !self.fit(axes, &mut tiling, order, Staging::None)
                && (may_tile || order == Order::WholeRows)
            {
                self.fit(axes, &mut tiling, order, Staging::Rows);
            }
        }

        let (count, size) = tiling
            .buffered(self.formula)
            .fold((0, 0), |all, it| (all.0 + 1, all.1 + operands[it].size));
        if crosses || count > 0 {
            // Each buffer starts on a line of its own.
            let mut len = TILE.min((SCRATCH - CACHE_LINE * (count.max(1) - 1)) / size.max(1));
            if crosses {
                // A line that is crossed stays in the nearest cache until its last element is used.
                let widest = operands.iter().map(|operand| operand.size).fold(1, usize::max);
                len = len.min((SCRATCH / widest).max(CROSSED_ROWS * CROSSED_ROWS / 4));
            }
            let least_rows =
                if crosses && !tiling.flat { axes[1].len.min(CROSSED_ROWS) } else { 1 };
            let columns = (len / least_rows).max(1);
            tiling.columns = axes[0].len.min(if (33..axes[0].len).contains(&columns) {
                columns / 32 * 32
            } else {
                columns
            });
            tiling.rows = if may_tile || tiling.columns == axes[0].len {
                axes[1].len.min(len / tiling.columns)
            } else {
                1
            };
        }
        if narrow.is_some() && tiling.columns < axes[0].len {
            tiling.kernel = kernels.strided;
        }
        tiling
    }

    /// Whether the strides are those of the `narrow` kernel.
    fn rows_abut(self, axes: &[Axis<'_>]) -> bool {
        let abuts = |(number, operand): (usize, &Operand<'_>)| {
            let between = match operand.expected {
                0 => operand.size as isize,
                along => along.wrapping_mul(axes[0].len as isize),
            };
            !matches!(operand.kind, Kind::Index)
                && self.stride(number, axes[0].strides) == operand.expected
                && self.stride(number, axes[1].strides) == between
        };
        axes[0].len > 1 && self.formula.operands.iter().enumerate().all(abuts)
    }

    /// Sets a vector kernel that suits the strides, if there is one.
    fn fit(self, axes: &[Axis<'_>], tiling: &mut Tiling, order: Order, staging: Staging) -> bool {
        let Formula { kernels, operands, .. } = self.formula;
        let (columns, rows, flat) = (&axes[0], &axes[1], staging == Staging::Flat);
        let may_stage = staging != Staging::None && operands.len() <= MAX_BUFFERS;
        for (kernel, dense) in [(kernels.expected, false), (kernels.dense, true)] {
            let Some(kernel) = kernel else { continue };
            let (mut staged, mut bytes) = (0, 0);
            let accumulators = if order == Order::WholeRows { self.redirected } else { 0 };
            let fits = operands.iter().enumerate().skip(accumulators).all(|(number, operand)| {
                let (size, stride) = (operand.size as isize, self.stride(number, columns.strides));
                let wanted = if dense { size } else { operand.expected };
                let rows_follow = || match operand.kind {
                    Kind::Reduced(_) => self.stride(number, rows.strides) == stride,
                    _ => {
                        self.stride(number, rows.strides)
                            == stride.wrapping_mul(columns.len as isize)
                    }
                };
                let suits = match operand.kind {
                    Kind::Count => true,
                    Kind::Index if dense => true,
                    _ => stride == wanted,
                };
                if suits && (!flat || rows_follow()) {
                    return true;
                }
                let stages = may_stage && matches!(operand.kind, Kind::Value) && wanted == size;
                (staged, bytes) = (
                    staged | 1u32.wrapping_shl(number as u32),
                    bytes + CACHE_LINE + columns.len.min(SCRATCH) * operand.size,
                );
                stages && (flat || self.repays_staging(number, columns, rows))
            });
            // Buffers that cut a whole row would change the order of its sum.
            let cuts = || {
                staged != 0
                    && (bytes > SCRATCH
                        || columns.len > TILE
                        || self.formula.reductions().next().is_some())
            };
            if fits && !(order == Order::WholeRows && cuts()) {
                (tiling.kernel, tiling.staged) = (kernel, staged);
                return true;
            }
        }
        false
    }

    /// Whether a copy kernel makes an operand dense faster than a scalar loop reads it.
    fn repays_staging(self, operand: usize, columns: &Axis<'_>, rows: &Axis<'_>) -> bool {
        let size = self.formula.operands[operand].size;
        let pitch = |axis: &Axis<'_>| self.stride(operand, axis.strides).unsigned_abs();
        let is_transposed = pitch(rows) == size && rows.len * size >= 16 && size < 8;
        columns.len > SHORT
            && columns.len.saturating_mul(rows.len) >= FEW
            && (is_shuffled(size, pitch(columns)) || is_transposed)
    }
}

/// Whether elements of that `size` lie so close that shuffles make them dense faster than a scalar loop reads them.
#[inline(always)]
pub(super) fn is_shuffled(size: usize, pitch: usize) -> bool {
    pitch <= 8 || (size < 4 && pitch <= 16)
}

/// How operands may be copied to dense buffers: not at all, a row at a time, or a tile as one row.
#[derive(Clone, Copy, PartialEq)]
enum Staging {
    None,
    Rows,
    Flat,
}
