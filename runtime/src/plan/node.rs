//! A normal form that owns its loops and tables.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::ops::Range;

use super::table::Table;
use crate::nest::Axis;

/// An owned [`Dataloop`](super::Dataloop). Its offset is that of its first packed byte.
#[derive(Clone)]
pub(crate) struct Node {
    pub(super) offset: isize,
    pub(super) axes: Vec<Axis<isize>>,
    pub(super) body: Body,
}

#[derive(Clone)]
pub(super) enum Body {
    Run(usize),
    Table(Arc<Table>),
    Parts(Arc<Parts>),
}

/// One of several dataloops in a row.
pub(crate) struct Part {
    /// How many packed bytes the parts before it hold.
    pub(crate) start: usize,
    pub(crate) node: Node,
}

/// Two or more dataloops, none empty, the first at offset 0.
pub(crate) struct Parts {
    pub(crate) size: usize,
    pub(crate) span: Range<isize>,
    pub(crate) parts: Vec<Part>,
    pub(super) pieces: usize,
}

impl Node {
    pub(super) const EMPTY: Self = Self::run(0, 0);

    pub(super) const fn run(offset: isize, len: usize) -> Self {
        Self { offset, axes: Vec::new(), body: Body::Run(len) }
    }

    /// Offsets wrap on the way, and are right in the end because the layout checked them.
    pub(super) fn shifted(mut self, by: isize) -> Self {
        self.offset = self.offset.wrapping_add(by);
        self
    }

    /// How many runs it has before neighbours are joined.
    pub(super) fn pieces(&self) -> usize {
        let leaf = match &self.body {
            Body::Run(_) => 1,
            Body::Table(table) => table.segments.len(),
            Body::Parts(parts) => parts.pieces,
        };
        self.axes.iter().fold(leaf, |pieces, each| pieces * each.len)
    }
}

impl Body {
    /// Whether both are surely the same bytes. Large bodies count only if they are shared, so
    /// that the answer takes constant time.
    pub(super) fn same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Run(a), Self::Run(b)) => a == b,
            (Self::Table(a), Self::Table(b)) => {
                Arc::ptr_eq(a, b) || (a.segments.len() <= 64 && a.segments == b.segments)
            }
            (Self::Parts(a), Self::Parts(b)) => Arc::ptr_eq(a, b),
            _ => false,
        }
    }
}

impl Parts {
    /// The part that holds packed byte `position`.
    pub(crate) fn holding(&self, position: usize) -> &Part {
        &self.parts[self.parts.partition_point(|part| part.start <= position) - 1]
    }
}
