//! A gather whose innermost list is used many times, as a plan.
//!
//! The list's entries, each with the dense axes after it, are a list of runs. Committing that joins
//! neighbours and finds any stride, and then the copy kernels apply: reordering the channels of each
//! pixel is a shuffle, and padding a row is a few long copies.

use super::lists::Listed;
use crate::copy::{self, Direction};
use crate::describe::Run;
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
    /// The lists are still borrowed, `part` lies inside an element, and `out` has room for all the
    /// parts, apart from the elements.
    #[inline]
    pub(crate) unsafe fn try_copy_runs(&self, part: Run, out: *mut u8) -> bool {
        let is_listed = |axis: &usize| self.lists.iter().any(|list| list.strides[*axis] != 0);
        let count = |axes: core::ops::Range<usize>| self.shape[axes].iter().product::<usize>();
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

        // SAFETY: the lists are borrowed.
        let address = |number| unsafe { self.nth(number) }.expect("the element exists");
        let first = address(0).addr();
        let runs = (0..entries).map(|entry| Run {
            offset: address(entry * per_entry).addr().wrapping_sub(first) as isize + part.offset,
            len: per_entry * part.len,
        });
        let node = plan::sequence_of_runs(entries, runs);
        let list = node.dataloop();
        let mut builder = Builder::new(list.offset, list.leaf);
        builder.repeat(list.axes.iter().copied());
        let dataloop = builder.axes(&self.shape[strided..listed], &self.strides[strided..listed]);
        for number in (0..self.len()).step_by(per_call) {
            // SAFETY: the list is the same at each index of the outer axes, so from this element
            // the dataloop holds the parts of the next `per_call`.
            unsafe {
                copy::move_all(
                    Direction::Pack,
                    &dataloop,
                    address(number),
                    out.add(number * part.len),
                )
            };
        }
        true
    }
}
