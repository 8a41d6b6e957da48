//! A nest of loops over a leaf, and finding a packed byte in it.

#[cfg(feature = "alloc")]
use core::ops::ControlFlow;
use core::ops::Range;

use arrayvec::ArrayVec;

#[cfg(feature = "alloc")]
use super::node::{Body, Node, Parts};
use super::record::Record;
use super::segment::Segment;
#[cfg(feature = "alloc")]
use super::table::Table;
use crate::describe::Run;
use crate::nest::{Axis, seek};

/// The axes of a nest that needs no heap. Each has two steps or more, so no size allows more axes.
pub(crate) type Axes<S> = ArrayVec<Axis<S>, { isize::BITS as usize }>;

/// What the innermost loop repeats.
#[derive(Clone, Copy)]
pub(crate) enum Leaf<'a> {
    /// This many contiguous bytes.
    Run(usize),
    /// The fields of a Rust type.
    Record(&'a Record),
    /// Irregular runs.
    #[cfg(feature = "alloc")]
    Table(&'a Table),
    /// Unlike dataloops one after another, which have too many runs to list.
    #[cfg(feature = "alloc")]
    Parts(&'a Parts),
}

/// The bytes to move, in packing order. The word is MPICH's, for the normal form of a datatype.
///
/// A dataloop with no bytes is a `Run(0)` with no loops. Whoever makes a dataloop has checked that its
/// size fits a `usize`, and the offset of each of its bytes an `isize`.
#[derive(Clone, Copy)]
pub(crate) struct Dataloop<'a> {
    /// Where the first leaf lies.
    pub(crate) offset: isize,
    /// Innermost first.
    pub(crate) axes: &'a [Axis<isize>],
    pub(crate) leaf: Leaf<'a>,
}

/// Lets `outer` lengthen what it is about to enclose, if it only continues that: the outermost of
/// `axes`, or with none a lone `run`. Returns whether it did.
#[inline]
fn absorb(axes: &mut [Axis<isize>], run: Option<&mut usize>, outer: Axis<isize>) -> bool {
    match (axes.last_mut(), run) {
        (Some(inner), _) => inner.absorb(outer),
        (None, Some(len)) if *len as isize == outer.strides => {
            *len *= outer.len;
            true
        }
        (None, _) => outer.len == 1,
    }
}

/// What `span` grows to when it is repeated along `axis`.
pub(crate) fn widen(span: Range<isize>, axis: &Axis<isize>) -> Range<isize> {
    let last = axis.after(0, axis.len - 1);
    span.start + last.min(0)..span.end + last.max(0)
}

impl<'a> Leaf<'a> {
    #[inline]
    pub(crate) fn size(self) -> usize {
        match self {
            Self::Run(len) => len,
            Self::Record(record) => record.layout.size(),
            #[cfg(feature = "alloc")]
            Self::Table(table) => table.size,
            #[cfg(feature = "alloc")]
            Self::Parts(parts) => parts.size,
        }
    }

    pub(crate) fn span(self) -> Range<isize> {
        match self {
            Self::Run(len) => 0..len as isize,
            Self::Record(Record { layout, .. }) => {
                layout.true_lb()..layout.true_lb() + layout.true_extent()
            }
            #[cfg(feature = "alloc")]
            Self::Table(table) => table.span.clone(),
            #[cfg(feature = "alloc")]
            Self::Parts(parts) => parts.span.clone(),
        }
    }

    /// Its runs, if it keeps a list of them.
    #[inline]
    pub(crate) fn segments(self) -> Option<&'a [Segment]> {
        match self {
            Self::Record(record) => record.segments(),
            #[cfg(feature = "alloc")]
            Self::Table(table) => Some(&table.segments),
            _ => None,
        }
    }

    /// From packed byte `position` to the end of the piece that holds it.
    pub(crate) fn run_at(self, position: usize) -> Run {
        match self {
            Self::Run(len) => Run { offset: position as isize, len: len - position },
            Self::Record(record) => record.run_at(position),
            #[cfg(feature = "alloc")]
            Self::Table(table) => {
                table.segments[Segment::find(&table.segments, position)].rest(position)
            }
            #[cfg(feature = "alloc")]
            Self::Parts(parts) => {
                let part = parts.holding(position);
                part.node.dataloop().run_at(position - part.start)
            }
        }
    }
}

impl Dataloop<'_> {
    #[inline]
    pub(crate) fn size(self) -> usize {
        self.axes.iter().fold(self.leaf.size(), |size, each| size * each.len)
    }

    /// From the lowest byte to one past the highest.
    pub(crate) fn span(self) -> Range<isize> {
        let leaf = self.leaf.span();
        let first = self.offset + leaf.start..self.offset + leaf.end;
        self.axes.iter().fold(first, widen)
    }

    /// The outermost loop, and what it repeats.
    #[inline]
    pub(crate) fn split_outer(self) -> Option<(Axis<isize>, Self)> {
        let (&outer, axes) = self.axes.split_last()?;
        Some((outer, Self { axes, ..self }))
    }

    /// The same bytes, `by` further on.
    #[inline]
    pub(crate) fn shifted(self, by: isize) -> Self {
        Self { offset: self.offset.wrapping_add(by), ..self }
    }

    /// The offset of leaf number `index`.
    #[inline]
    pub(crate) fn leaf_offset(self, index: usize) -> isize {
        let mut offset = self.offset;
        seek(self.axes, index, &mut offset, |_, _| {});
        offset
    }

    /// Calls `visit` with each piece of a committed dataloop, in order, until it breaks.
    #[cfg(feature = "alloc")]
    pub(crate) fn each_run<B>(
        self,
        visit: &mut dyn FnMut(Run) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        if let Some((outer, inner)) = self.split_outer() {
            return (0..outer.len)
                .try_for_each(|step| inner.shifted(outer.after(0, step)).each_run(visit));
        }
        let mut run = |offset: isize, len| visit(Run { offset: self.offset + offset, len });
        match (self.leaf, self.leaf.segments()) {
            (Leaf::Parts(parts), _) => parts
                .parts
                .iter()
                .try_for_each(|part| part.node.dataloop().shifted(self.offset).each_run(visit)),
            (_, Some(segments)) => segments.iter().try_for_each(|each| run(each.offset, each.len)),
            (leaf, None) => run(0, leaf.size()),
        }
    }

    /// From packed byte `position` to the end of the piece that holds it.
    #[cfg(feature = "alloc")]
    pub(crate) fn run_at(self, position: usize) -> Run {
        let size = self.leaf.size();
        let run = self.leaf.run_at(position % size);
        Run { offset: self.leaf_offset(position / size) + run.offset, ..run }
    }
}

#[cfg(feature = "alloc")]
impl Node {
    #[inline]
    pub(crate) fn dataloop(&self) -> Dataloop<'_> {
        let leaf = match &self.body {
            Body::Run(len) => Leaf::Run(*len),
            Body::Table(table) => Leaf::Table(table),
            Body::Parts(parts) => Leaf::Parts(parts),
        };
        Dataloop { offset: self.offset, axes: &self.axes, leaf }
    }

    /// `len` copies, `stride` apart. `len` is not 0.
    pub(super) fn repeated(mut self, len: usize, stride: isize) -> Self {
        let outer = Axis { len, strides: stride };
        let run = if let Body::Run(len) = &mut self.body { Some(len) } else { None };
        if !absorb(&mut self.axes, run, outer) {
            self.axes.push(outer);
        }
        self
    }
}

/// Builds a [`Dataloop`] from the inside out, with no heap.
pub(crate) struct Builder<'a> {
    offset: isize,
    axes: Axes<isize>,
    leaf: Leaf<'a>,
}

impl<'a> Builder<'a> {
    #[inline(always)]
    pub(crate) fn new(offset: isize, leaf: Leaf<'a>) -> Self {
        Self { offset, axes: Axes::new(), leaf }
    }

    /// Encloses everything so far in `axes`, the innermost first.
    #[inline]
    pub(crate) fn repeat(
        &mut self,
        axes: impl IntoIterator<Item = Axis<isize>> + Clone,
    ) -> Dataloop<'_> {
        if self.leaf.size() == 0 || axes.clone().into_iter().any(|axis| axis.len == 0) {
            return Dataloop { offset: 0, axes: &[], leaf: Leaf::Run(0) };
        }
        for outer in axes {
            let run = if let Leaf::Run(len) = &mut self.leaf { Some(len) } else { None };
            if !absorb(&mut self.axes, run, outer) {
                self.axes.push(outer);
            }
        }
        Dataloop { offset: self.offset, axes: &self.axes, leaf: self.leaf }
    }

    /// Encloses everything so far in the axes of a section.
    #[inline]
    pub(crate) fn axes(&mut self, shape: &[usize], strides: &[isize]) -> Dataloop<'_> {
        self.repeat(shape.iter().zip(strides).rev().map(|(&len, &strides)| Axis { len, strides }))
    }
}
