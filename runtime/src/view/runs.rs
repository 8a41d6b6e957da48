//! A gather whose innermost list is used many times, as a plan.
//!
//! The list's entries, each with the dense axes after it, are a list of runs. Committing that joins
//! neighbours and finds any stride, and then the copy kernels apply: reordering the channels of each
//! pixel is a shuffle, and padding a row is a few long copies.

use core::ops::Range;
use core::{array, iter};

use super::lists::Listed;
use crate::copy::{self, Direction};
use crate::describe::Run;
use crate::nest::Axis;
use crate::plan::{self, Builder};

/// A list repays committing if it is used this often, for this many elements in all.
const LEAST_USES: usize = 64;
const LEAST_ELEMENTS: usize = 2048;
/// A call of the kernels is repaid by this many elements.
const LEAST_PER_CALL: usize = 64;
/// A longer list would take much of the heap.
const MOST_ENTRIES: usize = 1 << 14;

impl<const RANK: usize> Listed<RANK> {
    /// Copies the bytes `part` of each element to `out`, back to back, if a plan is the faster way.
    /// Says whether it did.
    ///
    /// # Safety
    /// `part` lies inside an element, and `out` has room for all the
    /// parts, apart from the elements.
    #[inline]
    pub(crate) unsafe fn try_copy_runs(&self, part: Run, mut out: *mut u8) -> bool {
        let is_listed = |axis: &usize| self.lists.iter().any(|list| list.strides[*axis] != 0);
        let count = |axes: Range<usize>| self.shape[axes].iter().product::<usize>();
        if RANK < 2 || self.len() < LEAST_ELEMENTS || part.len == 0 {
            return false;
        }
        let Some(listed) = (0..RANK).rfind(is_listed) else { return false };
        // The axes from here to the list's only repeat it, a stride apart.
        let strided = (0..listed).rfind(is_listed).map_or(0, |axis| axis + 1);
        let is_dense = |axis: usize| {
            self.shape[axis] == 1
                || self.strides[axis] == (count(axis + 1..RANK) * part.len) as isize
        };
        let is_repeated = self.lists.iter().all(|list| {
            list.strides[listed] == 0 || list.strides[..listed].iter().all(|&stride| stride == 0)
        });
        let (entries, per_entry) = (self.shape[listed], count(listed + 1..RANK));
        let per_call = count(strided..RANK);
        let pays = count(0..listed) >= LEAST_USES && per_call >= LEAST_PER_CALL;
        if !(pays && entries <= MOST_ENTRIES && is_repeated && (listed + 1..RANK).all(is_dense)) {
            return false;
        }

        let mut starts = self.addresses(0..strided).peekable();
        let first = starts.peek().expect("there are elements").addr();
        let runs = self.addresses(listed..listed + 1).map(|address| Run {
            offset: address.addr().wrapping_sub(first) as isize + part.offset,
            len: per_entry * part.len,
        });
        let node = plan::sequence_of_runs(entries, runs);
        let list = node.dataloop();
        let mut builder = Builder::new(list.offset, list.leaf);
        builder.repeat(list.axes.iter().copied());
        let dataloop = builder.axes(&self.shape[strided..listed], &self.strides[strided..listed]);
        while let Some(start) = starts.next() {
            // One call takes all the next starts that are evenly spaced.
            let strides = starts.peek().map_or(0, |next| next.addr().wrapping_sub(start.addr()));
            let mut outer = Axis { len: 1, strides: strides as isize };
            while starts.next_if_eq(&start.wrapping_offset(outer.after(0, outer.len))).is_some() {
                outer.len += 1;
            }
            // SAFETY: the list is the same at each index of the outer axes, so from each start the
            // dataloop holds the parts of the next `per_call` elements.
            unsafe {
                copy::move_repeated(Direction::Pack, &dataloop, outer, start, out);
                out = out.add(outer.len * per_call * part.len);
            }
        }
        true
    }

    /// The addresses of the elements whose index is 0 on all but those `axes`, in order.
    fn addresses(&self, axes: Range<usize>) -> impl Iterator<Item = *mut u8> {
        let shape = array::from_fn(|axis| {
            if axes.contains(&axis) { self.shape[axis] } else { self.shape[axis].min(1) }
        });
        let mut positions = Self { shape, ..*self }.positions(0);
        iter::from_fn(move || {
            // SAFETY: those are among the positions of the whole shape.
            positions.next::<false>().map(|offsets| unsafe { self.address(offsets) })
        })
    }
}
