//! One axis of a nest, and what is done to a list of them.

/// How far one step along an axis moves each operand.
pub(crate) trait Strides: Copy + PartialEq {
    /// Where all the operands are.
    type Position;

    /// The strides of `steps` steps at once.
    fn times(self, steps: isize) -> Self;

    /// Moves `position` by `steps` steps.
    fn advance(self, position: &mut Self::Position, steps: isize);
}

/// A stride for each of `K` operands, whose position is an offset for each.
impl<const K: usize> Strides for [isize; K] {
    type Position = [isize; K];

    #[inline(always)]
    fn times(self, steps: isize) -> Self {
        let mut scaled = [0; K];
        self.advance(&mut scaled, steps);
        scaled
    }

    #[inline(always)]
    fn advance(self, offsets: &mut [isize; K], steps: isize) {
        for operand in 0..K {
            offsets[operand] = offsets[operand].wrapping_add(self[operand].wrapping_mul(steps));
        }
    }
}

/// The stride of a lone operand, whose position is an offset.
impl Strides for isize {
    type Position = isize;

    #[inline(always)]
    fn times(self, steps: isize) -> Self {
        self.wrapping_mul(steps)
    }

    #[inline(always)]
    fn advance(self, offset: &mut isize, steps: isize) {
        *offset = offset.wrapping_add(self.times(steps));
    }
}

/// One loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Axis<S> {
    pub(crate) len: usize,
    pub(crate) strides: S,
}

impl<S: Strides> Axis<S> {
    /// The first `len` steps.
    #[inline(always)]
    pub(crate) fn take(self, len: usize) -> Self {
        Self { len, ..self }
    }

    /// The whole groups of `steps` steps, as one step each.
    #[inline(always)]
    pub(crate) fn by(self, steps: usize) -> Self {
        Self { len: self.len / steps, strides: self.strides.times(steps as isize) }
    }

    /// Moves `position` by `steps` steps along this axis.
    #[inline(always)]
    pub(crate) fn advance(self, position: &mut S::Position, steps: usize) {
        self.strides.advance(position, steps as isize);
    }

    /// The position `steps` steps after `start`.
    #[inline(always)]
    pub(crate) fn after(self, mut start: S::Position, steps: usize) -> S::Position {
        self.advance(&mut start, steps);
        start
    }

    /// Undoes [`advance`](Self::advance).
    #[inline(always)]
    pub(crate) fn rewind(self, position: &mut S::Position, steps: usize) {
        self.advance(position, steps.wrapping_neg());
    }

    /// Makes the axis run from its other end, and moves `start` there.
    #[inline(always)]
    pub(crate) fn reverse(&mut self, start: &mut S::Position) {
        self.advance(start, self.len.wrapping_sub(1));
        self.strides = self.strides.times(-1);
    }

    /// Takes in `outer`, if the two are one longer axis for every operand. The order is kept.
    #[inline(always)]
    pub(crate) fn absorb(&mut self, outer: Self) -> bool {
        if self.len == 1 {
            *self = outer;
        } else if outer.len == 1 || outer.strides == self.strides.times(self.len as isize) {
            self.len = self.len.wrapping_mul(outer.len);
        } else {
            return false;
        }
        true
    }

    /// The steps before `at` and the rest, for two threads or two halves of a sum. The rest begin at
    /// `start`, which is moved there.
    #[inline(always)]
    pub(crate) fn split(self, at: usize, start: &mut S::Position) -> (Self, Self) {
        self.advance(start, at);
        (self.take(at), self.take(self.len - at))
    }

    /// Calls `visit` with each tile of `size` steps, or fewer in the last, and its start. `visit`
    /// leaves the position as it found it, and so does this.
    #[inline(always)]
    pub(crate) fn tiles(
        self,
        size: usize,
        position: &mut S::Position,
        mut visit: impl FnMut(Self, &mut S::Position),
    ) {
        let mut left = self.len;
        while left > 0 {
            let len = size.min(left);
            visit(self.take(len), position);
            self.advance(position, len);
            left -= len;
        }
        self.rewind(position, self.len);
    }
}

/// Sorts the axes so that the least `key` is innermost. Equals keep their order.
#[inline(always)]
pub(crate) fn order<A, Key: Ord>(axes: &mut [A], key: impl Fn(&A) -> Key) {
    for next in 1..axes.len() {
        let mut place = next;
        while place > 0 && key(&axes[place]) < key(&axes[place - 1]) {
            axes.swap(place, place - 1);
            place -= 1;
        }
    }
}

/// Joins each axis to the one inside it wherever it can, and returns how many are left at the front.
#[inline(always)]
pub(crate) fn join<S: Strides>(axes: &mut [Axis<S>]) -> usize {
    let mut kept = axes.len().min(1);
    for next in 1..axes.len() {
        let outer = axes[next];
        if !axes[kept - 1].absorb(outer) {
            axes[kept] = outer;
            kept += 1;
        }
    }
    kept
}

/// Joins to the innermost axis as many of the next as it can, and leaves each of those one step. So every
/// axis keeps a place that the optimiser knows.
#[inline(always)]
pub(crate) fn lengthen<S: Strides>(axes: &mut [Axis<S>]) {
    let Some((row, outer)) = axes.split_first_mut() else { return };
    for axis in outer {
        if !row.absorb(*axis) {
            return;
        }
        axis.len = 1;
    }
}

/// Moves `position` from the nest's start to its element `number`, which exists. `found` is told the
/// index on each axis.
#[inline(always)]
pub(crate) fn seek<S: Strides>(
    axes: &[Axis<S>],
    mut number: usize,
    position: &mut S::Position,
    mut found: impl FnMut(usize, usize),
) {
    for (place, axis) in axes.iter().enumerate() {
        let index = if place + 1 == axes.len() { number } else { number % axis.len };
        number /= axis.len;
        axis.advance(position, index);
        found(place, index);
    }
}

/// Calls `visit` at each position, in order. With no axes there is one.
///
/// Up to three axes, with their number known, these are plain nested loops, which a constant shape
/// unrolls.
#[inline(always)]
pub(crate) fn for_each<S: Strides<Position: Copy>>(
    axes: &[Axis<S>],
    start: S::Position,
    mut visit: impl FnMut(S::Position),
) {
    let len = |place: usize| axes.get(place).map_or(1, |axis| axis.len);
    let step = |place: usize, position: &mut S::Position| {
        if let Some(axis) = axes.get(place) {
            axis.advance(position, 1);
        }
    };
    let outer = axes.get(3..).unwrap_or(&[]);
    // Only a product that a 0 cancels can wrap.
    for number in 0..outer.iter().fold(1usize, |count, axis| count.wrapping_mul(axis.len)) {
        let mut plane = start;
        seek(outer, number, &mut plane, |_, _| {});
        for _ in 0..len(2) {
            let mut row = plane;
            for _ in 0..len(1) {
                let mut position = row;
                for _ in 0..len(0) {
                    visit(position);
                    step(0, &mut position);
                }
                step(1, &mut row);
            }
            step(2, &mut plane);
        }
    }
}
