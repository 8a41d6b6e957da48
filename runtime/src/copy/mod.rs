//! The loops that move bytes, and the choice among them.
//!
//! A kernel moves a [`Plane`]: two loops around one leaf. `walk` supplies any further loops, and
//! `choose` picks the kernel from the leaf and the strides alone.
//!
//! Nothing here writes a byte outside the destination's runs. Only the `asm!` loads of
//! [`Vector`](crate::arch::Vector) read gaps, and only between the first and last byte of one row.

mod abreast;
mod backend;
mod choose;
mod far;
#[cfg(feature = "alloc")]
mod few;
mod indexed;
mod inline;
#[cfg(feature = "alloc")]
mod irregular;
mod moves;
mod order;
mod shuffle;
mod spread;
mod strided;
#[cfg(test)]
mod tests;
mod tiles;
mod transpose;
mod unroll;
mod walk;
mod window;

pub(crate) use indexed::follow;
pub(crate) use inline::{copy, each_row, is_small};
use moves::{Moves, move_bytes};
use unroll::{Turns, rolled};
#[cfg(feature = "alloc")]
pub(crate) use walk::kernel_name;
pub(crate) use walk::{move_all, move_range};
pub(crate) use window::Window;

use crate::nest::Axis;
use crate::plan::Leaf;

/// Which way bytes go between the data and its packed dataloop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// From the data.
    Pack,
    /// Into the data.
    Unpack,
}

impl Direction {
    /// Orders something of the data's and its like of the packed bytes as (destination, source).
    #[inline(always)]
    pub(crate) fn order<T>(self, data: T, packed: T) -> (T, T) {
        match self {
            Self::Pack => (packed, data),
            Self::Unpack => (data, packed),
        }
    }
}

/// A loop that advances both sides of a copy, by these many bytes each turn.
#[derive(Clone, Copy, Debug)]
struct Step {
    count: usize,
    dst: isize,
    src: isize,
}

impl Step {
    const ONCE: Self = Self { count: 1, dst: 0, src: 0 };

    /// A loop of the data, each turn of which packs to `size` bytes.
    #[inline(always)]
    fn packing(direction: Direction, each: Axis<isize>, size: usize) -> Self {
        let (dst, src) = direction.order(each.strides, size as isize);
        Self { count: each.len, dst, src }
    }

    /// Walks the same turns from the other end, and moves `at` there.
    #[inline(always)]
    fn reverse(&mut self, at: &mut At) {
        *at = at.after(*self, self.count - 1);
        (self.dst, self.src) = (self.dst.wrapping_neg(), self.src.wrapping_neg());
    }

    #[inline(always)]
    fn take(self, count: usize) -> Self {
        Self { count, ..self }
    }
}

/// A place on both sides of a copy. It may wander outside them, as long as it is not used there.
#[derive(Clone, Copy)]
struct At {
    dst: *mut u8,
    src: *const u8,
}

impl At {
    #[inline(always)]
    fn packing(direction: Direction, data: *mut u8, packed: *mut u8) -> Self {
        let (dst, src) = direction.order(data, packed);
        Self { dst, src }
    }

    #[inline(always)]
    fn offset(self, dst: isize, src: isize) -> Self {
        Self { dst: self.dst.wrapping_offset(dst), src: self.src.wrapping_offset(src) }
    }

    #[inline(always)]
    fn after(self, step: Step, turns: usize) -> Self {
        self.offset(step.dst.wrapping_mul(turns as isize), step.src.wrapping_mul(turns as isize))
    }
}

/// `rows` around `cols` around a leaf. Neither count is 0.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
struct Plane {
    cols: Step,
    rows: Step,
}

impl Plane {
    /// The two innermost of some loops, where they lie.
    #[inline(always)]
    fn of(steps: &[Step; 2]) -> &Self {
        // SAFETY: `repr(C)` lays two fields of one type out as an array of two.
        unsafe { &*steps.as_ptr().cast() }
    }

    /// Whether the source is denser from row to row than along a row.
    #[inline(always)]
    fn is_crossed(&self) -> bool {
        self.rows.count > 1 && self.rows.src.unsigned_abs() < self.cols.src.unsigned_abs()
    }

    /// The part from `row` and `col` on, of at most `height` and `width`.
    #[inline(always)]
    fn tile(&self, row: usize, col: usize, (height, width): (usize, usize)) -> Self {
        let Self { rows, cols } = *self;
        Self {
            rows: rows.take(height.min(rows.count - row)),
            cols: cols.take(width.min(cols.count - col)),
        }
    }
}

/// A compiled [`Algorithm`].
type Entry = unsafe fn(&Kernel<'_>, At, &Plane);

/// One way to move a plane, written once and compiled for each back end.
trait Algorithm {
    /// # Safety
    /// As for [`Kernel::run`], and `kernel` is what `choose` made for this algorithm.
    unsafe fn run(kernel: &Kernel<'_>, at: At, plane: &Plane);
}

/// A loop chosen for one leaf and one set of strides.
#[derive(Clone, Copy)]
struct Kernel<'a> {
    name: &'static str,
    entry: Entry,
    leaf: Leaf<'a>,
    /// Which side of a leaf with several runs is the packed one.
    direction: Direction,
    /// The size of the leaf.
    len: usize,
    /// What calls `entry`, on `tile` rows and columns at a time. With no tiles it is `entry` itself.
    driver: Entry,
    tile: (usize, usize),
    shuffle: shuffle::Pattern,
}

impl<'a> Kernel<'a> {
    /// A kernel for `leaf` that is yet to be chosen.
    #[inline(always)]
    fn new(leaf: Leaf<'a>, direction: Direction) -> Self {
        let entry: Entry = |_, _, _| unreachable!("`choose` sets every kernel");
        let shuffle = shuffle::Pattern::default();
        Self {
            name: "",
            entry,
            leaf,
            direction,
            len: leaf.size(),
            driver: entry,
            tile: (0, 0),
            shuffle,
        }
    }

    /// Whether each row is one item of a shuffle, and so must be moved whole.
    #[inline(always)]
    fn shuffles_rows(&self) -> bool {
        self.shuffle.item_size() > self.len
    }

    /// # Safety
    /// `plane` is the one that this kernel was chosen for, or has fewer rows; or fewer columns that
    /// still pack to more than a lane. From `at`, each leaf of the source is readable and each leaf of the destination writable, and no byte is written twice or both
    /// read and written. The source's leaves lie in one allocation.
    #[inline(always)]
    unsafe fn run(&self, at: At, plane: &Plane) {
        // SAFETY: the caller's.
        unsafe { (self.driver)(self, at, plane) }
    }
}
