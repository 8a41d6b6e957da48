//! The two operands of a copy on the loop nest, and loops whose unrolling is in our hands.

use crate::arch::opaque;
use crate::nest::{self, Strides};

/// Which way bytes go between the data and its packed form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// From the data.
    Pack,
    /// Into the data.
    Unpack,
}

impl Direction {
    /// Turns a pair for the data and the packed bytes into one for the destination and the source,
    /// or back.
    #[inline(always)]
    pub(crate) fn order<T>(self, data: T, packed: T) -> (T, T) {
        match self {
            Self::Pack => (packed, data),
            Self::Unpack => (data, packed),
        }
    }
}

/// A distance in bytes on each side of a copy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Step {
    pub(super) dst: isize,
    pub(super) src: isize,
}

impl Step {
    #[inline(always)]
    pub(super) const fn both(bytes: usize) -> Self {
        Self { dst: bytes as isize, src: bytes as isize }
    }

    #[inline(always)]
    pub(super) fn packing(direction: Direction, data: isize, packed: usize) -> Self {
        let (dst, src) = direction.order(data, packed as isize);
        Self { dst, src }
    }

    /// The longer of the two distances.
    #[inline(always)]
    pub(super) fn pitch(self) -> usize {
        self.dst.unsigned_abs().max(self.src.unsigned_abs())
    }
}

impl Strides for Step {
    type Position = Pointers;

    #[inline(always)]
    fn times(self, steps: isize) -> Self {
        Self { dst: self.dst.times(steps), src: self.src.times(steps) }
    }

    #[inline(always)]
    fn advance(self, at: &mut Pointers, steps: isize) {
        *at = at.offset(self.times(steps));
    }
}

/// A position on each side of a copy. It may wander outside them, as long as it is not used there.
#[derive(Clone, Copy)]
pub(super) struct Pointers {
    pub(super) dst: *mut u8,
    pub(super) src: *const u8,
}

impl Pointers {
    #[inline(always)]
    pub(super) fn packing(direction: Direction, data: *mut u8, packed: *mut u8) -> Self {
        let (dst, src) = direction.order(data, packed);
        Self { dst, src }
    }

    #[inline(always)]
    pub(super) fn offset(self, by: Step) -> Self {
        Self { dst: self.dst.wrapping_offset(by.dst), src: self.src.wrapping_offset(by.src) }
    }

    /// The same place, which the optimiser no longer knows. It would make a loop's pointers a base and an
    /// index, and a core makes fewer stores a cycle through those.
    #[inline(always)]
    pub(super) fn opaque(self) -> Self {
        let hide = |address| opaque(address as isize) as usize;
        Self { dst: self.dst.map_addr(hide), src: self.src.map_addr(hide) }
    }

    /// The same distance further on both sides.
    #[inline(always)]
    pub(super) fn skip(self, bytes: usize) -> Self {
        self.offset(Step::both(bytes))
    }
}

pub(super) type Axis = nest::Axis<Step>;

/// The axis at `place`, or past the last one an axis of length 1.
#[inline(always)]
pub(super) fn axis(axes: &[Axis], place: usize) -> Axis {
    axes.get(place).copied().unwrap_or(Axis { len: 1, strides: Step::both(0) })
}

/// Orders axes from the one along which the source is densest. A stride of 0 reads nothing new, so
/// it ranks last.
#[inline(always)]
pub(super) fn source_pitch(axis: &Axis) -> usize {
    axis.strides.src.unsigned_abs().wrapping_sub(1)
}

#[inline(always)]
pub(super) fn densest_in_source(axes: &[Axis]) -> usize {
    (0..axes.len()).min_by_key(|&place| source_pitch(&axes[place])).unwrap_or(0)
}

/// The two axes that one call of a kernel walks. Neither is empty.
#[derive(Clone, Copy, Debug)]
pub(super) struct Plane {
    pub(super) cols: Axis,
    pub(super) rows: Axis,
}

impl Plane {
    /// The two innermost of `axes`.
    #[inline(always)]
    pub(super) fn of(axes: &[Axis]) -> Self {
        Self { cols: axis(axes, 0), rows: axis(axes, 1) }
    }

    /// Whether the source is denser from row to row than along a row.
    #[inline(always)]
    pub(super) fn is_transposed(&self) -> bool {
        let [along, across] = [self.cols, self.rows].map(|axis| axis.strides.src.unsigned_abs());
        self.rows.len > 1 && across < along
    }

    /// Calls `visit` at each position, row by row.
    #[inline(always)]
    pub(super) fn for_each(self, at: Pointers, visit: impl Fn(Pointers) + Copy) {
        self.unrolled::<1>(at, visit);
    }

    /// The same, with `N` positions to a step of the inner loop.
    ///
    /// One pair of pointers goes through the plane, so that nothing is left on the stack. Loading it from
    /// there would wait for the stores of the row before.
    #[inline(always)]
    pub(super) fn unrolled<const N: usize>(self, mut at: Pointers, visit: impl Fn(Pointers)) {
        let Self { cols, rows } = self;
        let row = cols.strides.times(cols.len as isize);
        let skip = Step {
            dst: opaque(rows.strides.dst.wrapping_sub(row.dst)),
            src: opaque(rows.strides.src.wrapping_sub(row.src)),
        };
        let next = core::convert::identity(
            #[inline(always)]
            |at: &mut Pointers| {
                visit(*at);
                *at = at.offset(cols.strides).opaque();
            },
        );
        repeat(
            rows.len,
            #[inline(always)]
            || {
                repeat(
                    cols.len / N,
                    #[inline(always)]
                    || {
                        for _ in 0..N {
                            next(&mut at)
                        }
                    },
                );
                repeat(
                    cols.len % N,
                    #[inline(always)]
                    || next(&mut at),
                );
                at = at.offset(skip);
            },
        );
    }
}

/// Calls `step` that many `times`, in a loop that the optimiser will not unroll. That is for loops that are
/// short, or whose steps are long, where it would only make the program larger.
#[inline(always)]
pub(super) fn repeat(times: usize, mut step: impl FnMut()) {
    let mut left = times as isize;
    while left != 0 {
        step();
        left = opaque(left - 1);
    }
}

/// Calls `visit` at each step of `axis`, in such a loop.
#[inline(always)]
pub(super) fn rolled(mut at: Pointers, axis: Axis, visit: impl Fn(Pointers)) {
    repeat(
        axis.len,
        #[inline(always)]
        || {
            visit(at);
            at = at.offset(axis.strides).opaque();
        },
    );
}

/// `N` steps of an axis at a time.
///
/// Their offsets are hidden from the optimiser, which would otherwise make each address from the
/// one before and so allow one move a cycle.
#[derive(Clone, Copy)]
pub(super) struct Unrolled<const N: usize> {
    pub(super) offsets: [Step; N],
    /// The whole groups of `N` steps, and the steps that are left.
    pub(super) groups: Axis,
    pub(super) rest: Axis,
}

impl<const N: usize> Unrolled<N> {
    #[inline(always)]
    pub(super) fn of(axis: Axis) -> Self {
        let mut offsets = [Step::both(0); N];
        for (index, offset) in offsets.iter_mut().enumerate().skip(1) {
            let Step { dst, src } = axis.strides.times(index as isize);
            *offset = Step { dst: opaque(dst), src: opaque(src) };
        }
        Self { offsets, groups: axis.by(N), rest: axis.take(axis.len % N) }
    }

    /// Calls `visit` at each step of the group that starts `at`.
    #[inline(always)]
    pub(super) fn group(&self, at: Pointers, mut visit: impl FnMut(Pointers)) {
        for &offset in &self.offsets {
            visit(at.offset(offset));
        }
    }

    /// Calls `visit` at each step of the axis.
    #[inline(always)]
    pub(super) fn for_each(&self, at: Pointers, visit: impl Fn(Pointers) + Copy) {
        rolled(
            at,
            self.groups,
            #[inline(always)]
            |at| self.group(at, visit),
        );
        rolled(self.groups.after(at, self.groups.len), self.rest, visit);
    }
}
