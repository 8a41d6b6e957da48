//! From a layout's tree to its normal form.

use alloc::collections::BTreeMap;

use super::dataloop::{Dataloop, Leaf};
use super::fold::{canonical, sequence, sequence_of_runs};
use super::node::Node;
use crate::describe::{Kind, Layout, Order, Run};

/// The normal form of one item of `layout`.
pub(crate) fn commit(layout: &Layout<'_>) -> Node {
    if layout.size() == 0 { Node::EMPTY } else { canonical(Seen::default().node(layout)) }
}

/// The children met so far, by address, so that a child used twice is normalised once.
#[derive(Default)]
struct Seen(BTreeMap<*const (), Node>);

/// `len` back-to-back copies of `of`, whose dataloop is `item`, from `displacement` on.
fn block(item: &Node, of: &Layout<'_>, len: usize, displacement: isize) -> Node {
    item.clone().repeated(len, of.extent()).shifted(displacement)
}

impl Seen {
    fn child(&mut self, layout: &Layout<'_>) -> Node {
        let address = core::ptr::from_ref(layout).cast();
        if let Some(node) = self.0.get(&address) {
            return node.clone();
        }
        let node = self.node(layout);
        self.0.insert(address, node.clone());
        node
    }

    /// `layout` has data. Products wrap only where they are never used to move, such as the stride
    /// of an axis of length 1.
    fn node(&mut self, layout: &Layout<'_>) -> Node {
        let kind = layout.kind();
        let unit = kind.displacement_unit();
        match kind {
            Kind::Scalar(scalar) => Node::run(0, scalar.size()),
            Kind::Resized { of, .. } => self.child(of),
            Kind::Contiguous { count, of } => block(&self.child(of), of, count, 0),
            Kind::Vector { count, blocklen, stride, of }
            | Kind::Hvector { count, blocklen, stride, of } => {
                block(&self.child(of), of, blocklen, 0).repeated(count, stride.wrapping_mul(unit))
            }
            Kind::Indexed { blocklens, displs, of } | Kind::Hindexed { blocklens, displs, of } => {
                let item = self.child(of);
                let blocks = blocklens.iter().zip(displs).filter(|(len, _)| **len > 0);
                if of.is_single_run() && of.extent() == of.size() as isize {
                    let offset = |at: isize| at.wrapping_mul(unit).wrapping_add(item.offset);
                    let run =
                        |(len, &at): (&usize, _)| Run { offset: offset(at), len: len * of.size() };
                    return sequence_of_runs(displs.len(), blocks.map(run));
                }
                sequence(blocks.map(|(&len, at)| block(&item, of, len, at.wrapping_mul(unit))))
            }
            Kind::IndexedBlock { blocklen, displs, of }
            | Kind::HindexedBlock { blocklen, displs, of } => {
                let item = block(&self.child(of), of, blocklen, 0);
                if let Dataloop { offset, axes: [], leaf: Leaf::Run(len) } = item.dataloop() {
                    let run = |at: &isize| Run {
                        offset: at.wrapping_mul(unit).wrapping_add(offset),
                        len,
                    };
                    return sequence_of_runs(displs.len(), displs.iter().map(run));
                }
                sequence(displs.iter().map(|at| item.clone().shifted(at.wrapping_mul(unit))))
            }
            Kind::Struct { blocklens, displs, types } => {
                let members = (0..types.len()).filter(|&i| blocklens[i] > 0 && types[i].size() > 0);
                let blocks: alloc::vec::Vec<_> = members
                    .map(|i| block(&self.child(types[i]), types[i], blocklens[i], displs[i]))
                    .collect();
                sequence(blocks.iter().cloned())
            }
            Kind::Subarray { sizes, subsizes, starts, order, of } => {
                self.array(sizes, order, of, |item, axis, stride| {
                    item.repeated(subsizes[axis], stride)
                        .shifted(stride.wrapping_mul(starts[axis] as isize))
                })
            }
            Kind::Darray { gsizes, order, of, .. } => {
                self.array(gsizes, order, of, |item, axis, stride| {
                    let share = kind.share(axis);
                    let at = |index: usize| stride.wrapping_mul(index as isize);
                    let whole = (share.blocks > 0).then(|| {
                        let block = item.clone().repeated(share.block, stride);
                        block.repeated(share.blocks, at(share.period))
                    });
                    let tail = (share.tail > 0).then(|| {
                        let after = at(share.blocks.wrapping_mul(share.period));
                        item.repeated(share.tail, stride).shifted(after)
                    });
                    sequence(whole.into_iter().chain(tail)).shifted(at(share.first))
                })
            }
        }
    }

    /// Applies `select` along each axis of a dense array of `of`, the fastest first.
    fn array(
        &mut self,
        sizes: &[usize],
        order: Order,
        of: &Layout<'_>,
        select: impl Fn(Node, usize, isize) -> Node,
    ) -> Node {
        let (mut node, mut stride) = (self.child(of), of.extent());
        for depth in 0..sizes.len() {
            let axis = if matches!(order, Order::C) { sizes.len() - 1 - depth } else { depth };
            node = select(node, axis, stride);
            stride = stride.wrapping_mul(sizes[axis] as isize);
        }
        node
    }
}
