//! Runs a formula over a nest, a tile at a time.

use arrayvec::ArrayVec;

use super::formula::{
    Axes, Axis, Formula, Kind, MAX_RANK, Position, Reduction, Scratch, Tile, count, join,
};
use super::threads;
use super::tiling::{Layout, MAX_BUFFERS, Order, SCRATCH, Tiling};
use crate::arch::CACHE_LINE;
use crate::{Error, copy, nest};

/// Only a reduction can fail once the loop has started.
pub(super) type Outcome = Result<(), &'static Error>;

/// Writes the results of a reduction for some columns and rows, from a position, to rows with that pitch.
pub(super) type Reduce = for<'a> unsafe fn(
    &'a Reduction<'a>,
    [Axis<'a>; 2],
    &mut Position,
    (*mut u8, usize),
    bool,
) -> Outcome;

/// One walk over a nest.
#[derive(Clone, Copy)]
pub(super) struct Pass<'a, 's> {
    pub(super) formula: &'a Formula<'a>,
    /// The buffers that stand in for the first operands.
    pub(super) slots: &'s [*mut u8],
    pub(super) order: Order,
    pub(super) threads: bool,
    /// Whether only the reductions are computed, to learn if they fit.
    pub(super) rehearsal: bool,
    pub(super) reduce: Reduce,
}

/// A loop over the tiles of one axis.
#[derive(Clone, Copy)]
struct Level<'a> {
    axis: Axis<'a>,
    tile: usize,
    /// 0 for the columns, 1 for the rows, and more for the axes around them.
    place: usize,
    /// A bit for each buffer whose contents change from tile to tile.
    changes: u32,
}

/// An operand's stand-in for one tile.
struct Buffer {
    operand: usize,
    start: *mut u8,
    /// Along a row, and between rows.
    strides: [isize; 2],
}

/// A pass under way. Each `unsafe fn` has the contract of [`Pass::run`], for the positions that it is given.
struct Walk<'a> {
    pass: &'a Pass<'a, 'a>,
    tiling: &'a Tiling,
    buffers: &'a [Buffer],
    /// A bit for each buffer that must be filled before the next tile.
    stale: u32,
    /// The columns and the rows of the current tile.
    tile: [Axis<'a>; 2],
    outcome: Outcome,
}

impl<'a> Pass<'a, '_> {
    fn layout(&self) -> Layout<'a> {
        Layout { formula: self.formula, redirected: self.slots.len() }
    }

    /// Visits each position of `axes` from `start`. It rearranges `axes`, and leaves `start` as it was.
    ///
    /// # Safety
    /// Each is inside the formula's shape, and has its slot in `slots`. In the pass's `order`, each
    /// reads only what has not been written. If `threads`, the body may be run on several.
    pub(super) unsafe fn run(&self, axes: &mut Axes<'a>, start: &mut Position) -> Outcome {
        if matches!(self.order, Order::Free | Order::Elements) {
            join(axes);
        }
        let work = || count(axes).saturating_mul(self.formula.work());
        let pieces =
            if self.threads && self.order == Order::Free { threads::pieces(work()) } else { 1 };
        // SAFETY: joining keeps the positions and their order.
        unsafe {
            if pieces > 1 { self.share(axes, start, pieces) } else { self.run_alone(axes, start) }
        }
    }

    /// Shares the positions among threads, in about that many pieces.
    ///
    /// # Safety
    /// As for [`run`](Self::run), here and in `run_alone`.
    #[inline(never)]
    unsafe fn share(&self, axes: &mut Axes<'a>, start: &mut Position, pieces: usize) -> Outcome {
        // Both halves of an axis that a reduction lacks would have to compute it.
        let can_split = |axis: &Axis<'a>| {
            let splits = |each: &Reduction<'_>| axis.strides.moves(each);
            axis.len > 1 && !axis.strides.ordered && self.formula.reductions().all(splits)
        };
        let Some(place) = (pieces > 1).then(|| axes.iter().rposition(can_split)).flatten() else {
            // SAFETY: the caller's.
            return unsafe { self.run_alone(axes, start) };
        };
        let (mut other, mut middle) = (axes.clone(), Position::default());
        middle.copy_from(start);
        (axes[place], other[place]) = axes[place].split(axes[place].len / 2, &mut middle);
        // SAFETY: the caller's, and the halves of an axis that is not ordered write different elements.
        unsafe {
            threads::join(
                true,
                || self.share(axes, start, pieces / 2),
                || self.share(&mut other, &mut middle, pieces - pieces / 2),
            )
        }
    }

    unsafe fn run_alone(&self, axes: &mut Axes<'a>, start: &mut Position) -> Outcome {
        while axes.len() < 2 {
            axes.push(self.formula.once());
        }
        let (tiling, tile) = (self.layout().tiling(axes, self.order), [axes[0], axes[1]]);
        let mut walk =
            Walk { pass: self, tiling: &tiling, buffers: &[], stale: 0, tile, outcome: Ok(()) };
        // SAFETY: the caller's, and a tiling keeps what the order asks for.
        unsafe {
            if tiling.buffered(self.formula).next().is_some() {
                walk.with_buffers(axes, start)
            } else {
                walk.run(axes, start)
            }
        }
    }
}

impl<'a> Walk<'a> {
    /// It is a function of its own, so that only a pass with buffers takes the stack for them.
    #[inline(never)]
    unsafe fn with_buffers(self, axes: &[Axis<'a>], start: &mut Position) -> Outcome {
        let (mut scratch, mut used) = (Scratch::<SCRATCH>::new(), 0);
        let (first, operands) = (scratch.start(), self.pass.formula.operands);
        let mut buffers = ArrayVec::<_, MAX_BUFFERS>::new();
        for operand in self.tiling.buffered(self.pass.formula) {
            let size = operands[operand].size;
            let mut strides = [size as isize, (self.tiling.columns * size) as isize];
            if let Kind::Reduced(reduction) = operands[operand].kind {
                strides = match self.tile.map(|axis| axis.strides.moves(reduction)) {
                    [true, true] => strides,
                    moves => moves.map(|moves| isize::from(moves) * size as isize),
                };
            }
            buffers.push(Buffer { operand, start: first.wrapping_add(used), strides });
            used =
                used.next_multiple_of(CACHE_LINE) + self.tiling.rows * self.tiling.columns * size;
            assert!(used <= SCRATCH, "a tile's buffers fit the scratch");
            used = used.next_multiple_of(CACHE_LINE);
        }
        // SAFETY: the caller's.
        unsafe { Walk { buffers: &buffers, stale: u32::MAX, ..self }.run(axes, start) }
    }

    unsafe fn run(&mut self, axes: &[Axis<'a>], start: &mut Position) -> Outcome {
        let (layout, mut levels) = (self.pass.layout(), ArrayVec::<_, { MAX_RANK + 2 }>::new());
        for (place, &axis) in axes.iter().enumerate() {
            let tile = [self.tiling.columns, self.tiling.rows].get(place).copied().unwrap_or(1);
            let changes = |(bit, buffer): (usize, &Buffer)| {
                u32::from(layout.stride(buffer.operand, axis.strides) != 0) << bit
            };
            if axis.len > tile {
                levels.push(Level {
                    axis,
                    tile,
                    place,
                    changes: self.buffers.iter().enumerate().map(changes).sum(),
                });
            }
        }
        // Short axes that gave up their place are walked while their tile is cached.
        let below = |place| levels.iter().take_while(|level| level.place < place).count();
        let (tiled, displaced) = (below(2), below(2 + self.tiling.displaced));
        levels[..displaced].rotate_left(tiled);
        // The loops that a reduction lacks go inside, so that it is computed once for them.
        if !self.buffers.is_empty()
            && self.pass.order == Order::Free
            && !axes.iter().any(|axis| axis.strides.ordered)
        {
            nest::order(&mut levels, |level| {
                layout.formula.reductions().filter(|it| level.axis.strides.moves(it)).count()
            });
        }
        // SAFETY: the caller's.
        unsafe { self.descend(&levels, start) };
        self.outcome
    }

    unsafe fn descend(&mut self, levels: &[Level<'a>], position: &mut Position) {
        let Some((level, inner)) = levels.split_last() else {
            // SAFETY: the levels have led to a tile of the caller's positions.
            return unsafe { self.visit(position) };
        };
        level.axis.tiles(level.tile, position, |axis, position| {
            if let Some(side) = self.tile.get_mut(level.place) {
                *side = axis;
            }
            self.stale |= level.changes;
            if self.outcome.is_ok() {
                // SAFETY: the caller's.
                unsafe { self.descend(inner, position) }
            }
        });
    }

    /// Runs the kernel on the tile at `position`.
    unsafe fn visit(&mut self, position: &mut Position) {
        // SAFETY: the tile is among the caller's positions. The tiling chose the kernel for these strides, and
        // only one that assumes no overlap where the order allows it.
        unsafe {
            for (bit, buffer) in self.buffers.iter().enumerate() {
                if self.stale >> bit & 1 == 1 {
                    self.outcome = self.outcome.and_then(|()| self.fill(buffer, position));
                }
            }
            self.stale = 0;
            if self.outcome.is_ok() && !self.pass.rehearsal {
                (self.tiling.kernel)(self.pass.formula.body, &|tile| self.describe(tile, position));
            }
        }
    }

    /// The first tile of an axis is its longest, so a buffer that is not stale is long enough.
    unsafe fn fill(&self, buffer: &Buffer, position: &mut Position) -> Outcome {
        let (&Buffer { operand, start, strides }, formula) = (buffer, self.pass.formula);
        let [columns, rows] = self.tile;
        let Kind::Reduced(reduction) = formula.operands[operand].kind else {
            let (source, size) =
                (formula.address(operand, position), formula.operands[operand].size);
            let from = [rows, columns].map(|axis| axis.strides.stride(operand));
            let (to, shape) = ([strides[1], strides[0]], [rows.len, columns.len]);
            // SAFETY: these are the tile's elements, which are `Copy`, and the buffer has room for a tile.
            unsafe { copy::copy_arrays(start, &to, source, &from, &shape, size) };
            return Ok(());
        };
        let (along, across) = match strides {
            [0, 0] => (columns.take(1), rows.take(1)),
            [0, _] => (rows, columns.take(1)),
            [_, 0] => (columns, rows.take(1)),
            _ => (columns, rows),
        };
        let inside =
            |axis: Axis<'a>| Axis { len: axis.len, strides: axis.strides.inside(reduction) };
        let (results, out) = ([inside(along), inside(across)], (start, self.tiling.columns));
        // SAFETY: these are the tile's positions, and the buffer has room for their results.
        unsafe { (self.pass.reduce)(reduction, results, position, out, self.pass.threads) }
    }

    fn describe(&self, tile: Tile<'_>, position: &Position) -> (usize, usize) {
        let ([columns, rows], formula) = (&self.tile, self.pass.formula);
        let rooms =
            tile.starts.iter_mut().zip(tile.along_row.iter_mut().zip(&mut *tile.between_rows));
        for (number, (start, (along, between))) in rooms.enumerate() {
            (*start, *along, *between) = match self.pass.slots.get(number) {
                Some(slots) => {
                    let size = formula.operands[number].size as isize;
                    let start = slots.wrapping_offset(position.slot * size);
                    (start, columns.strides.slots * size, rows.strides.slots * size)
                }
                None => {
                    let start = formula.address(number, position);
                    (start, columns.strides.stride(number), rows.strides.stride(number))
                }
            };
        }
        for &Buffer { operand, start, strides } in self.buffers {
            tile.starts[operand] = start;
            [tile.along_row[operand], tile.between_rows[operand]] = strides;
        }
        if self.tiling.flat { (1, rows.len * columns.len) } else { (rows.len, columns.len) }
    }
}
