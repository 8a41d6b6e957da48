//! A layout in the few constructors that every MPI library gets right.
//!
//! The libraries disagree on the bounds of derived types, so nothing here depends on one: all
//! displacements are in bytes, and only scalars come in blocks longer than 1. Pieces with no data
//! are left out, and every count fits an `i32`.

#![forbid(unsafe_code)]

use alloc::collections::BTreeMap;
use alloc::rc::Rc;
use alloc::vec::Vec;

use mpi::Count;

use crate::describe::{Kind, Layout, Order, Scalar};

/// A count too large for MPI is split into groups of this many.
const GROUP: usize = 1 << 30;

/// A typemap with some data in it.
#[derive(Clone)]
pub(super) struct Spelling {
    pub(super) shape: Rc<Shape>,
    /// How many blocks it takes to write out with nothing shared, which is how Open MPI keeps it.
    pub(super) blocks: usize,
}

pub(super) enum Shape {
    Run { scalar: Scalar, len: Count },
    Repeat { count: Count, stride: isize, of: Spelling },
    Placed(Vec<(isize, Spelling)>),
}

impl Spelling {
    /// One item of `layout`, unless it has no data.
    pub(super) fn of(layout: &Layout<'_>) -> Option<Self> {
        (layout.size() > 0).then(|| Speller::default().layout(layout))
    }

    pub(super) fn run(scalar: Scalar, len: Count) -> Self {
        Self { shape: Rc::new(Shape::Run { scalar, len }), blocks: 1 }
    }

    /// Each of `members`, of which there are some, at its displacement.
    pub(super) fn placed(members: impl IntoIterator<Item = (isize, Self)>) -> Self {
        let members: Vec<_> = members.into_iter().collect();
        if let [(0, only)] = &members[..] {
            return only.clone();
        }
        let blocks = members.iter().fold(0usize, |sum, (_, of)| sum.saturating_add(of.blocks));
        Self { shape: Rc::new(Shape::Placed(members)), blocks }
    }

    /// `count` copies, `stride` bytes apart. There is at least one, and the last is at an offset
    /// that fits `isize`.
    pub(super) fn repeat(self, count: usize, stride: isize) -> Self {
        if count == 1 {
            return self;
        }
        if stride == -1 {
            // Open MPI takes a stride of -1 byte to mean "the child's extent".
            let pair = Self::placed([(0, self.clone()), (-1, self.clone())]);
            return self.in_groups(count, stride, 2, pair);
        }
        let Ok(count) = Count::try_from(count) else {
            let group = self.clone().repeat(GROUP, stride);
            return self.in_groups(count, stride, GROUP, group);
        };
        if let Shape::Run { scalar, len } = *self.shape
            && i128::from(len) * scalar.size() as i128 == stride as i128
            && let Some(len) = len.checked_mul(count)
        {
            return Self::run(scalar, len);
        }
        Self { blocks: self.blocks, shape: Rc::new(Shape::Repeat { count, stride, of: self }) }
    }

    /// [`repeat`](Self::repeat), given a `group` of the first `len` copies.
    fn in_groups(self, count: usize, stride: isize, len: usize, group: Self) -> Self {
        let (groups, rest) = (count / len, count % len);
        let whole = (0, group.repeat(groups, times(len, stride)));
        let tail = (rest > 0).then(|| (times(count - rest, stride), self.repeat(rest, stride)));
        Self::placed([whole].into_iter().chain(tail))
    }
}

/// A layout has checked each product that places data, so only one that is never used can wrap.
fn times(count: usize, stride: isize) -> isize {
    stride.wrapping_mul(count as isize)
}

/// The blocks spelled so far, by their child's address and their length, so that a child used twice
/// stays shared.
#[derive(Default)]
struct Speller(BTreeMap<(*const (), usize), Spelling>);

impl Speller {
    /// `len` copies of `of`, one extent apart.
    fn block(&mut self, len: usize, of: &Layout<'_>) -> Spelling {
        let key = (core::ptr::from_ref(of).cast(), len);
        if let Some(known) = self.0.get(&key) {
            return known.clone();
        }
        let block =
            if len == 1 { self.layout(of) } else { self.block(1, of).repeat(len, of.extent()) };
        self.0.insert(key, block.clone());
        block
    }

    /// A block at each of `displs`, counted in `unit`s, with the length and type that `block` gives.
    fn list<'a>(
        &mut self,
        displs: &[isize],
        unit: isize,
        block: impl Fn(usize) -> (usize, &'a Layout<'a>),
    ) -> Spelling {
        Spelling::placed(displs.iter().enumerate().filter_map(|(index, at)| {
            let (len, of) = block(index);
            (len > 0 && of.size() > 0).then(|| (at.wrapping_mul(unit), self.block(len, of)))
        }))
    }

    /// `layout` has data.
    fn layout(&mut self, layout: &Layout<'_>) -> Spelling {
        match layout.kind() {
            Kind::Scalar(scalar) => Spelling::run(scalar, 1),
            Kind::Resized { of, .. } => self.block(1, of),
            Kind::Contiguous { count, of } => self.block(count, of),
            Kind::Vector { count, blocklen, stride, of } => {
                self.block(blocklen, of).repeat(count, stride.wrapping_mul(of.extent()))
            }
            Kind::Hvector { count, blocklen, stride, of } => {
                self.block(blocklen, of).repeat(count, stride)
            }
            Kind::Indexed { blocklens, displs, of } => {
                self.list(displs, of.extent(), |index| (blocklens[index], of))
            }
            Kind::Hindexed { blocklens, displs, of } => {
                self.list(displs, 1, |index| (blocklens[index], of))
            }
            Kind::IndexedBlock { blocklen, displs, of } => {
                self.list(displs, of.extent(), |_| (blocklen, of))
            }
            Kind::HindexedBlock { blocklen, displs, of } => {
                self.list(displs, 1, |_| (blocklen, of))
            }
            Kind::Struct { blocklens, displs, types } => {
                self.list(displs, 1, |index| (blocklens[index], types[index]))
            }
            kind @ (Kind::Subarray { sizes, order, of, .. }
            | Kind::Darray { gsizes: sizes, order, of, .. }) => self.grid(&kind, sizes, order, of),
        }
    }

    /// The part of an array of `sizes` that `kind` selects.
    fn grid(&mut self, kind: &Kind<'_>, sizes: &[usize], order: Order, of: &Layout) -> Spelling {
        let mut axes: Vec<_> = sizes.iter().enumerate().collect();
        if order == Order::C {
            axes.reverse();
        }
        let (mut item, mut stride) = (self.block(1, of), of.extent());
        for (axis, &size) in axes {
            let share = kind.share(axis);
            let whole = (share.blocks > 0).then(|| {
                let block = item.clone().repeat(share.block, stride);
                (
                    times(share.first, stride),
                    block.repeat(share.blocks, times(share.period, stride)),
                )
            });
            let tail = (share.tail > 0).then(|| {
                let first = share.first + share.blocks * share.period;
                (times(first, stride), item.repeat(share.tail, stride))
            });
            (item, stride) = (Spelling::placed(whole.into_iter().chain(tail)), times(size, stride));
        }
        item
    }
}
