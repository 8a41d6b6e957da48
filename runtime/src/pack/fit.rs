//! Whether a layout that is laid over a slice of some type reaches only the fields that pack.
//!
//! Only a byte's place within its element matters. So each part of the layout is looked at once for
//! each place where it can start, however many times it repeats.

use alloc::collections::BTreeSet;

use crate::describe::{Error, Kind, Layout, Order};

pub(super) struct Fit {
    element: &'static Layout<'static>,
    is_write: bool,
    /// The layouts, by address, and the places at which they have been looked at.
    seen: BTreeSet<(*const (), usize)>,
}

impl Fit {
    /// For a slice of a `Datatype` that has this layout, and some bytes.
    pub(super) fn new(mut element: &'static Layout<'static>, is_write: bool) -> Self {
        while let Kind::Contiguous { of, .. } = element.kind() {
            element = of;
        }
        Self { element, is_write, seen: BTreeSet::new() }
    }

    /// The place that is `count` times `unit` bytes on from `at`.
    fn after(&self, at: usize, count: isize, unit: isize) -> usize {
        (at as i128 + count as i128 * unit as i128).rem_euclid(self.element.extent() as i128)
            as usize
    }

    /// The places of `count` things that lie `stride` times `unit` bytes apart, until they repeat.
    fn steps(
        &self,
        at: usize,
        count: usize,
        stride: isize,
        unit: isize,
    ) -> impl Iterator<Item = usize> + use<> {
        let (step, size) = (self.after(0, stride, unit), self.element.extent() as usize);
        let at = at % size;
        core::iter::successors(Some(at), move |place| {
            Some((place + step) % size).filter(|&next| next != at)
        })
        .take(count)
    }

    /// Checks `count` items of `layout`, the first at byte `at`.
    pub(super) fn block(
        &mut self,
        layout: &Layout<'_>,
        count: usize,
        at: usize,
    ) -> Result<(), Error> {
        self.steps(at, count, 1, layout.extent()).try_for_each(|at| self.item(layout, at))
    }

    fn item(&mut self, layout: &Layout<'_>, at: usize) -> Result<(), Error> {
        if layout.size() == 0 || !self.seen.insert((core::ptr::from_ref(layout).cast(), at)) {
            return Ok(());
        }
        let kind = layout.kind();
        let unit = kind.displacement_unit();
        match kind {
            Kind::Scalar(_) => self.scalar(layout, at),
            Kind::Resized { of, .. } => self.item(of, at),
            Kind::Contiguous { count, of } => self.block(of, count, at),
            Kind::Vector { count, blocklen, stride, of }
            | Kind::Hvector { count, blocklen, stride, of } => {
                self.steps(at, count, stride, unit).try_for_each(|at| self.block(of, blocklen, at))
            }
            Kind::Indexed { blocklens, displs, of } | Kind::Hindexed { blocklens, displs, of } => {
                (0..displs.len())
                    .try_for_each(|i| self.block(of, blocklens[i], self.after(at, displs[i], unit)))
            }
            Kind::IndexedBlock { blocklen, displs, of }
            | Kind::HindexedBlock { blocklen, displs, of } => displs
                .iter()
                .try_for_each(|&displ| self.block(of, blocklen, self.after(at, displ, unit))),
            Kind::Struct { blocklens, displs, types } => (0..displs.len())
                .try_for_each(|i| self.block(types[i], blocklens[i], self.after(at, displs[i], 1))),
            Kind::Subarray { sizes, order, of, .. }
            | Kind::Darray { gsizes: sizes, order, of, .. } => {
                let (mut places, mut stride) = (BTreeSet::from([at]), of.extent());
                for turn in 0..sizes.len() {
                    let axis =
                        if matches!(order, Order::C) { sizes.len() - 1 - turn } else { turn };
                    let (share, mut reached) = (kind.share(axis), BTreeSet::new());
                    for first in
                        places.into_iter().map(|at| self.after(at, share.first as isize, stride))
                    {
                        for start in self.steps(first, share.blocks, share.period as isize, stride)
                        {
                            reached.extend(self.steps(start, share.block, 1, stride));
                        }
                        let tail = self.after(
                            first,
                            share.blocks.wrapping_mul(share.period) as isize,
                            stride,
                        );
                        reached.extend(self.steps(tail, share.tail, 1, stride));
                    }
                    (places, stride) = (reached, stride.wrapping_mul(sizes[axis] as isize));
                }
                places.into_iter().try_for_each(|at| self.item(of, at))
            }
        }
    }

    /// A checked field may be written only by a scalar that is just like it, and so is checked alike.
    fn scalar(&self, scalar: &Layout<'_>, at: usize) -> Result<(), Error> {
        for (byte, offset) in
            (0..scalar.size()).map(|byte| (byte, self.after(at, byte as isize, 1)))
        {
            let field = match field_at(self.element, offset) {
                Some((field, _)) if field.has_encoded() => return field.check_typemap(),
                Some((field, _)) if !(self.is_write && field.is_checked()) => continue,
                Some((field, skip)) if skip == byte && field.has_values_of(scalar) => continue,
                other => other.map(|(field, _)| field.type_name()),
            };
            return Err(Error::OutsideFields {
                offset,
                size: self.element.extent() as usize,
                field,
            });
        }
        Ok(())
    }
}

/// The scalar or encoded value that holds byte `offset` of a value with this layout, and that byte's place in it.
fn field_at(
    layout: &'static Layout<'static>,
    offset: usize,
) -> Option<(&'static Layout<'static>, usize)> {
    match layout.kind() {
        _ if offset >= layout.extent() as usize => None,
        _ if layout.encoding().is_some() => Some((layout, offset)),
        Kind::Scalar(_) => Some((layout, offset)),
        Kind::Contiguous { of, .. } => field_at(of, offset % of.extent() as usize),
        Kind::Resized { of, .. } => match of.kind() {
            Kind::Struct { displs, types, .. } => displs
                .iter()
                .zip(types)
                .find_map(|(&displ, of)| field_at(of, offset.checked_sub(displ as usize)?)),
            _ => field_at(of, offset),
        },
        _ => unreachable!("a `Datatype` has no other layouts"),
    }
}
