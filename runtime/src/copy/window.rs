//! A place in a dataloop that a stream can go on from, with no seeking and its kernel already chosen.

use super::choose::{Job, Purpose};
use super::walk::move_turns;
use super::{At, Direction, Kernel, Plane, Step, move_bytes};
use crate::arch::Isa;
use crate::arch::LANE;
use crate::nest::Axis;
use crate::plan::{Dataloop, Leaf, Segment};

/// A piece this long is worth a kernel's call.
const BULK: usize = 8 * LANE;

/// The rest of one plane of a dataloop: its two innermost loops, around runs that are listed.
pub(crate) struct Window<'a> {
    /// The packed bytes from here to the end of the plane.
    left: usize,
    /// The next byte of data, and how many more its run has.
    at: *mut u8,
    run_left: usize,
    /// The current run's place in `segments`, which is empty if the leaf is one run.
    run: usize,
    segments: &'a [Segment],
    /// The packed size of a leaf, and the length and offset of its first run.
    size: usize,
    first: (usize, isize),
    leaf_at: *mut u8,
    row_at: *mut u8,
    col: usize,
    cols: Axis<isize>,
    rows: Axis<isize>,
    leaf: Leaf<'a>,
    kernel: Option<Kernel<'a>>,
}

impl<'a> Window<'a> {
    /// A window with no bytes left.
    pub(crate) const CLOSED: Self = Self {
        left: 0,
        at: core::ptr::null_mut(),
        run_left: 0,
        run: 0,
        segments: &[],
        size: 0,
        first: (0, 0),
        leaf_at: core::ptr::null_mut(),
        row_at: core::ptr::null_mut(),
        col: 0,
        cols: Axis { len: 1, strides: 0 },
        rows: Axis { len: 1, strides: 0 },
        leaf: Leaf::Run(0),
        kernel: None,
    };

    #[inline(always)]
    pub(crate) fn left(&self) -> usize {
        self.left
    }

    pub(crate) fn close(&mut self) {
        self.left = 0;
    }

    /// Moves the window to packed byte `position` of `dataloop`, which is `offset`, `loops` and `leaf`
    /// over `base`. It stays closed if the leaf's runs are not listed.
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
            (Leaf::Run(len), _) => (&[][..], (len, 0), 0),
            (_, Some(all)) => (all, (all[0].len, all[0].offset), Segment::find(all, skip)),
            _ => return self.close(),
        };
        let each =
            |depth: usize| dataloop.axes.get(depth).copied().unwrap_or(Axis { len: 1, strides: 0 });
        let (cols, rows) = (each(0), each(1));
        let (plane, col) = (cols.len * rows.len, index % cols.len);
        let here = segments.get(run).copied().unwrap_or(Segment { offset: 0, len: size, start: 0 });
        let leaf_at = base.wrapping_offset(dataloop.leaf_offset(index));
        *self = Self {
            left: (plane - index % plane) * size - skip,
            at: leaf_at.wrapping_offset(here.offset).wrapping_add(skip - here.start),
            run_left: here.start + here.len - skip,
            row_at: leaf_at.wrapping_offset(cols.after(0, col).wrapping_neg()),
            kernel: None,
            run,
            segments,
            size,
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
    /// `len` is at most [`left`](Self::left), `direction` is the same on every call, and the rest
    /// is as for [`move_range`](super::move_range) with the dataloop that opened the window.
    #[inline(always)]
    pub(crate) unsafe fn advance(&mut self, direction: Direction, packed: *mut u8, len: usize) {
        self.left -= len;
        // SAFETY: the caller's.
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
    unsafe fn runs(&mut self, direction: Direction, mut packed: *mut u8, mut len: usize) {
        let (mut data, mut run_left) = (self.at, self.run_left);
        loop {
            let (at, part) = (At::packing(direction, data, packed), len.min(run_left));
            // SAFETY: `part` is no more than is left of this run, and of the caller's piece.
            unsafe { move_bytes(at.dst, at.src, part) };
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
        (self.leaf_at.wrapping_offset(self.first.1), self.first.0)
    }

    #[inline(always)]
    fn kernel(&mut self, direction: Direction, plane: &Plane) -> &Kernel<'a> {
        self.kernel.get_or_insert_with(|| {
            let (mut kernel, leaves) =
                (Kernel::new(self.leaf, direction), plane.rows.count * plane.cols.count);
            Isa::best().choose(&Job { purpose: Purpose::Pieces, plane, leaves }, &mut kernel);
            kernel
        })
    }

    /// [`advance`](Self::advance), with the kernel for whole rows and for long parts of a row.
    #[inline(never)]
    unsafe fn bulk(&mut self, direction: Direction, mut packed: *mut u8, mut len: usize) {
        let row_size = self.size * self.cols.len;
        let cols = Step::packing(direction, self.cols, self.size);
        let rows = Step::packing(direction, self.rows, row_size);
        while len > 0 {
            let leaf_left = match self.segments.get(self.run) {
                Some(run) => self.size - run.start - run.len + self.run_left,
                None => self.run_left,
            };
            let row_left = (self.cols.len - 1 - self.col) * self.size + leaf_left;
            let part = if row_left == row_size && len >= row_size {
                Plane { rows: rows.take(len / row_size), cols }
            } else if leaf_left == self.size && row_left.min(len) >= BULK.max(self.size) + LANE {
                Plane { rows: rows.take(1), cols: cols.take(row_left.min(len) / self.size) }
            } else {
                let short = if row_left.min(len) < BULK + LANE { row_left } else { leaf_left };
                let short = short.min(len);
                // SAFETY: this is the start of what is left of the caller's piece.
                unsafe { self.runs(direction, packed, short) };
                (packed, len) = (packed.wrapping_add(short), len - short);
                continue;
            };
            let at = At::packing(direction, self.leaf_at, packed);
            // SAFETY: `part` is whole leaves from here on, within the caller's piece. It is whole
            // rows, or at least half of `BULK` bytes of one, which is more than a lane.
            unsafe {
                if cols.dst < 0 || (rows.count > 1 && rows.dst < cols.dst) {
                    // These loops are better turned or swapped, which depends on the part.
                    let loops = [Axis { len: part.cols.count, ..self.cols }];
                    let row = Dataloop {
                        offset: 0,
                        axes: &loops[..usize::from(part.cols.count > 1)],
                        leaf: self.leaf,
                    };
                    let rows = Axis { len: part.rows.count, ..self.rows };
                    move_turns(direction, &row, rows, self.leaf_at, packed);
                } else {
                    self.kernel(direction, &Plane { rows, cols }).run(at, &part);
                }
            }
            self.row_at = self.row_at.wrapping_offset(self.rows.after(0, part.rows.count - 1));
            (self.at, self.run_left) = self.skip_leaves(part.cols.count);
            let moved = part.rows.count * part.cols.count * self.size;
            (packed, len) = (packed.wrapping_add(moved), len - moved);
        }
    }
}
