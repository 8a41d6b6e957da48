//! The dataloop of one Rust value, built in `const`.

use super::dataloop::{Builder, Dataloop, Leaf};
use super::record::Record;
use crate::describe::Run;
use crate::nest::Axis;

/// The normal form of a Rust type: `copies` of one leaf.
#[derive(Clone, Copy)]
pub struct Element {
    offset: isize,
    leaf: Leaf<'static>,
    copies: Axis<isize>,
}

impl Element {
    /// For a type whose fields are one run, which takes the same kernels as any other run.
    pub(crate) const fn run(run: Run, size: usize) -> Self {
        Self {
            offset: run.offset,
            leaf: Leaf::Run(run.len),
            copies: Axis { len: 1, strides: size as isize },
        }
    }

    pub(crate) const fn record(record: &'static Record) -> Self {
        Self {
            offset: 0,
            leaf: Leaf::Record(record),
            copies: Axis { len: 1, strides: record.layout.extent() },
        }
    }

    /// For an array of `count` of these. They have bytes, so the count fits.
    pub(crate) const fn times(mut self, count: usize) -> Self {
        self.copies.len *= count;
        self
    }

    /// Calls `visit` with the dataloop of a section of these. Returning its builder would copy a
    /// kilobyte.
    #[inline]
    pub(crate) fn with_dataloop<R>(
        &self,
        shape: &[usize],
        strides: &[isize],
        visit: impl FnOnce(Dataloop<'_>) -> R,
    ) -> R {
        let mut builder = Builder::new(self.offset, self.leaf);
        builder.repeat([self.copies]);
        visit(builder.axes(shape, strides))
    }
}
