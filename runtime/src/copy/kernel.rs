//! A loop that has been chosen for one leaf and one set of strides.

use super::pattern::Pattern;
use super::plane::{Axis, Direction, Plane, Pointers, axis};
use crate::plan::Leaf;

/// One way to move a plane.
pub(super) trait Algorithm {
    /// # Safety
    /// As for [`Kernel::run`], and `choose` set `kernel` to this algorithm.
    unsafe fn run(kernel: &Kernel<'_>, at: Pointers, plane: &Plane);
}

/// A compiled [`Algorithm`]: `A::run` for any CPU, or [`vectorised`].
pub(super) type Entry = unsafe fn(&Kernel<'_>, Pointers, &Plane);

/// `A::run`, compiled for the vector instruction set, which calling it needs.
#[cfg_attr(all(target_arch = "x86_64", target_feature = "sse2"), target_feature(enable = "avx2"))]
pub(super) unsafe fn vectorised<A: Algorithm>(kernel: &Kernel<'_>, at: Pointers, plane: &Plane) {
    // SAFETY: an `Entry` has the contract of `Algorithm::run`.
    unsafe { A::run(kernel, at, plane) }
}

/// It is filled in where it lies. Copying a struct that was just written a field at a time stalls
/// the core, and a few such copies cost more than a small pack.
pub(super) struct Kernel<'a> {
    pub(super) name: &'static str,
    pub(super) entry: Entry,
    pub(super) leaf: Leaf<'a>,
    /// The size of the leaf, or of the longer run that it has been joined into.
    pub(super) len: usize,
    /// Which side of a leaf with several runs is the packed one.
    pub(super) direction: Direction,
    /// A short innermost axis that the kernel walks at each position of its plane, as it would the
    /// channels of a pixel. Otherwise its length is 1.
    pub(super) channels: Axis,
    pub(super) pattern: Pattern,
    /// Whether it takes several rows side by side, and so is best given whole, distant ones.
    pub(super) abreast: bool,
}

impl<'a> Kernel<'a> {
    /// A kernel for `leaf` that is yet to be chosen.
    #[inline(always)]
    pub(super) fn new(leaf: Leaf<'a>, direction: Direction) -> Self {
        let entry: Entry = |_, _, _| unreachable!("`choose` sets every kernel");
        let (len, channels, pattern) = (leaf.size(), axis(&[], 0), Pattern::default());
        Self { name: "", entry, leaf, len, direction, channels, pattern, abreast: false }
    }

    #[inline(always)]
    pub(super) fn set(&mut self, name: &'static str, entry: Entry) {
        (self.name, self.entry) = (name, entry);
    }

    /// Sets `entry`, and says whether there was one.
    #[inline(always)]
    pub(super) fn try_set(&mut self, name: &'static str, entry: Option<Entry>) -> bool {
        entry.inspect(|&entry| self.set(name, entry)).is_some()
    }

    /// The bytes that it moves at each position of its plane.
    #[inline(always)]
    pub(super) fn item_size(&self) -> usize {
        self.len * self.channels.len
    }

    /// # Safety
    /// `plane` has the strides that this kernel was chosen for, and any lengths from 1 up. From `at`, each leaf of the source
    /// is readable and each leaf of the destination writable, and no byte is written twice or both
    /// read and written. The source's leaves lie in one allocation. If the job streams, a fence follows.
    #[inline(always)]
    pub(super) unsafe fn run(&self, at: Pointers, plane: &Plane) {
        debug_assert!(plane.cols.len > 0 && plane.rows.len > 0);
        // SAFETY: `choose` set an entry that suits the leaf, the strides and this CPU.
        unsafe { (self.entry)(self, at, plane) }
    }
}
