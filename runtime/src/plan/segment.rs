//! The entries of a list of runs.

use crate::describe::Run;

/// One run of a leaf that has several.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Segment {
    pub(crate) offset: isize,
    pub(crate) len: usize,
    /// How many of the leaf's packed bytes come before it.
    pub(crate) start: usize,
}

impl Segment {
    /// The index of the segment that holds packed byte `position`.
    #[inline]
    pub(crate) fn find(segments: &[Segment], position: usize) -> usize {
        segments.partition_point(|segment| segment.start <= position) - 1
    }

    /// From packed byte `position`, which it holds, to its end.
    #[inline]
    pub(crate) fn rest(self, position: usize) -> Run {
        let skip = position - self.start;
        Run { offset: self.offset + skip as isize, len: self.len - skip }
    }

    /// The offset of the byte after it.
    #[inline]
    pub(crate) const fn end(self) -> isize {
        self.offset + self.len as isize
    }
}
