//! A place in a dataloop that a stream can go on from with no seeking.

use super::moves::{Any, Moves};
use super::plane::{Direction, Pointers};
use super::walk::{ONCE, move_repeated};
use crate::nest::Axis;
use crate::plan::{Dataloop, Leaf, Segment};

/// A piece this long is worth choosing a kernel for.
const BULK: usize = 256;

/// The rest of one plane of a dataloop: its two innermost axes, around runs that are listed.
pub(crate) struct Cursor<'a> {
    /// The packed bytes from here to the end of the plane.
    left: usize,
    /// The next byte of data, and how many more its run has.
    at: *mut u8,
    run_left: usize,
    /// The current run's place in `segments`, which is empty if the leaf is one run.
    run: usize,
    segments: &'a [Segment],
    /// The first run of a leaf.
    first: Segment,
    leaf_at: *mut u8,
    row_at: *mut u8,
    col: usize,
    cols: Axis<isize>,
    rows: Axis<isize>,
    leaf: Leaf<'a>,
}

impl<'a> Cursor<'a> {
    /// A cursor with no bytes left.
    pub(crate) const CLOSED: Self = Self {
        left: 0,
        at: core::ptr::null_mut(),
        run_left: 0,
        run: 0,
        segments: &[],
        first: Segment { offset: 0, len: 0, start: 0 },
        leaf_at: core::ptr::null_mut(),
        row_at: core::ptr::null_mut(),
        col: 0,
        cols: ONCE,
        rows: ONCE,
        leaf: Leaf::Run(0),
    };

    #[inline(always)]
    pub(crate) fn left(&self) -> usize {
        self.left
    }

    pub(crate) fn close(&mut self) {
        self.left = 0;
    }

    /// Goes to packed byte `position` of `dataloop` over `base`, whose leaf is `leaf`. The cursor
    /// stays closed if the leaf's runs are not listed.
    pub(crate) fn open(
        &mut self,
        dataloop: &Dataloop<'_>,
        leaf: Leaf<'a>,
        base: *mut u8,
        position: usize,
    ) {
        let size = leaf.size();
        let (index, skip) = (position / size, position % size);
        let (segments, first, run) = match (leaf, leaf.segments()) {
            (Leaf::Run(len), _) => (&[][..], Segment { offset: 0, len, start: 0 }, 0),
            (_, Some(all)) => (all, all[0], Segment::find(all, skip)),
            _ => return self.close(),
        };
        let [cols, rows] = [0, 1].map(|place| dataloop.axes.get(place).copied().unwrap_or(ONCE));
        let (plane, col) = (cols.len * rows.len, index % cols.len);
        let here = segments.get(run).unwrap_or(&first).rest(skip);
        let leaf_at = base.wrapping_offset(dataloop.leaf_offset(index));
        *self = Self {
            left: (plane - index % plane) * size - skip,
            at: leaf_at.wrapping_offset(here.offset),
            run_left: here.len,
            row_at: leaf_at.wrapping_offset(cols.after(0, col).wrapping_neg()),
            run,
            segments,
            first,
            leaf_at,
            col,
            cols,
            rows,
            leaf,
        };
    }

    /// Moves the next `len` bytes.
    ///
    /// # Safety
    /// `len` is at most [`left`](Self::left), and the rest is as for
    /// [`move_range`](super::move_range) with the dataloop that opened the cursor.
    #[inline(always)]
    pub(crate) unsafe fn advance(&mut self, direction: Direction, packed: *mut u8, len: usize) {
        self.left -= len;
        // SAFETY: both have this contract.
        unsafe {
            if len < BULK {
                self.runs(direction, packed, len);
            } else {
                self.bulk(direction, packed, len);
            }
        }
    }

    /// [`advance`](Self::advance), one run at a time.
    #[inline(always)]
    unsafe fn runs(&mut self, direction: Direction, packed: *mut u8, len: usize) {
        // SAFETY: these are the runs of the caller's piece.
        self.each_run(
            direction,
            packed,
            len,
            #[inline(always)]
            |at, len| unsafe { Any::copy(at, len) },
        );
    }

    /// Passes the next `len` bytes, at most [`left`](Self::left), and calls `visit` with each run of
    /// them. The last may be empty, and then lies anywhere.
    pub(super) fn visit_runs(
        &mut self,
        direction: Direction,
        packed: *mut u8,
        len: usize,
        visit: impl Fn(Pointers, usize),
    ) {
        self.left -= len;
        self.each_run(direction, packed, len, visit);
    }

    #[inline(always)]
    fn each_run(
        &mut self,
        direction: Direction,
        mut packed: *mut u8,
        mut len: usize,
        visit: impl Fn(Pointers, usize),
    ) {
        let (mut data, mut run_left) = (self.at, self.run_left);
        loop {
            let part = len.min(run_left);
            visit(Pointers::packing(direction, data, packed), part);
            if len < run_left {
                (self.at, self.run_left) = (data.wrapping_add(len), run_left - len);
                return;
            }
            (packed, len) = (packed.wrapping_add(part), len - part);
            self.run += 1;
            (data, run_left) = match self.segments.get(self.run) {
                Some(next) => (self.leaf_at.wrapping_offset(next.offset), next.len),
                None => self.skip_leaves(1),
            };
        }
    }

    /// Goes `count` leaves along the row, at most to its end, and returns the first run there.
    #[inline(always)]
    fn skip_leaves(&mut self, count: usize) -> (*mut u8, usize) {
        self.run = 0;
        self.col += count;
        self.leaf_at = self.leaf_at.wrapping_offset(self.cols.after(0, count));
        if self.col == self.cols.len {
            self.col = 0;
            self.row_at = self.row_at.wrapping_offset(self.rows.strides);
            self.leaf_at = self.row_at;
        }
        (self.leaf_at.wrapping_offset(self.first.offset), self.first.len)
    }

    /// [`advance`](Self::advance), with a kernel for whole rows and for long parts of a row.
    #[inline(never)]
    unsafe fn bulk(&mut self, direction: Direction, mut packed: *mut u8, mut len: usize) {
        let size = self.leaf.size();
        let row_size = size * self.cols.len;
        while len > 0 {
            let run = self.segments.get(self.run).unwrap_or(&self.first);
            let leaf_left = size - run.start - run.len + self.run_left;
            let in_row = len.min((self.cols.len - 1 - self.col) * size + leaf_left);
            let (cols, rows) = match in_row {
                _ if in_row == row_size => (self.cols, self.rows.take(len / row_size)),
                BULK.. if leaf_left == size => (self.cols.take(in_row / size), ONCE),
                _ => (self.cols.take(0), ONCE),
            };
            let mut moved = size * cols.len * rows.len;
            // SAFETY: these are the next bytes of the caller's piece: whole leaves from the start
            // of one, or else runs.
            unsafe {
                if moved > 0 {
                    let row = Dataloop { offset: 0, axes: &[cols], leaf: self.leaf };
                    move_repeated(direction, &row, rows, self.leaf_at, packed);
                    self.row_at = self.row_at.wrapping_offset(rows.after(0, rows.len - 1));
                    (self.at, self.run_left) = self.skip_leaves(cols.len);
                } else {
                    moved = if in_row < BULK { in_row } else { in_row.min(leaf_left) };
                    self.runs(direction, packed, moved);
                }
            }
            (packed, len) = (packed.wrapping_add(moved), len - moved);
        }
    }
}
