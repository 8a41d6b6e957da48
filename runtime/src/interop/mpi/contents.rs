//! Which scalars some data holds, found from its layouts alone.

use crate::describe::layout::TypeSignature;
use crate::pack::message::Message;
use crate::{Kind, Layout, Pack, Scalar};

/// What decides how data is handed to MPI.
#[derive(Clone, Copy)]
pub(super) struct Contents {
    pub(super) size: usize,
    /// The type of all its scalars, if there are some and they have one.
    pub(super) scalar: Option<Scalar>,
    /// Whether some bytes would be refused.
    pub(super) is_checked: bool,
}

impl Contents {
    pub(super) fn of(data: &(impl Pack + ?Sized)) -> Self {
        let (mut common, mut is_checked) = (None, false);
        each_array(data, &mut |element, _| {
            let scalar = only_scalar(element);
            common = Some(scalar.filter(|_| common.is_none_or(|before| before == scalar)));
            is_checked |= element.is_checked();
        });
        Self { size: data.packed_size(), scalar: common.flatten(), is_checked }
    }
}

/// The sequence of the whole scalars in the first `len` packed bytes of `data`.
pub(super) fn sequence(data: &(impl Pack + ?Sized), mut len: usize) -> TypeSignature {
    let mut sequence = TypeSignature::EMPTY;
    each_array(data, &mut |element, size| {
        sequence = sequence.then(prefix(element, size.min(len)));
        len = len.saturating_sub(size);
    });
    sequence
}

/// Whether `data` holds arrays of two scalars, which is the layout of a complex number.
pub(super) fn has_pairs(data: &(impl Pack + ?Sized)) -> bool {
    fn holds(layout: &Layout<'_>) -> bool {
        match layout.kind() {
            Kind::Contiguous { count: 2, of } if matches!(of.kind(), Kind::Scalar(_)) => true,
            _ => parts(layout).any(|(of, _)| holds(of)),
        }
    }
    let mut found = false;
    each_array(data, &mut |element, _| found |= holds(element));
    found
}

/// Calls `visit` with the element and the packed size of each array in `data` that has any bytes.
fn each_array<P: Pack + ?Sized>(data: &P, visit: &mut dyn FnMut(&Layout<'_>, usize)) {
    Message::of(data).fold((), |(), region| visit(region.element, region.size));
}

/// The children that give `layout` its data, in order, each with the packed size of all its copies.
fn parts<'a>(layout: &Layout<'a>) -> impl Iterator<Item = (&'a Layout<'a>, usize)> {
    let (kind, whole) = (layout.kind(), layout.size());
    let part = move |index: usize| {
        let of = kind.children()[index];
        match kind {
            Kind::Struct { blocklens, .. } => (of, blocklens[index] * of.size()),
            _ => (of, whole),
        }
    };
    (0..kind.children().len()).map(part).filter(|&(_, size)| size > 0)
}

/// The type of all the scalars of `layout`, if there are some and they have one.
pub(super) fn only_scalar(layout: &Layout<'_>) -> Option<Scalar> {
    let (width, mut first, mut has_members) = (layout.uniform_width()?, layout, false);
    loop {
        match first.kind() {
            Kind::Scalar(scalar) => {
                let all_alike = || first.type_signature().repeat(layout.size() / width);
                return (!has_members || all_alike() == layout.type_signature()).then_some(scalar);
            }
            kind => has_members |= kind.children().len() > 1,
        }
        first = parts(first).next()?.0;
    }
}

/// As [`sequence`], for back-to-back copies of `layout`, which has data.
fn prefix(layout: &Layout<'_>, len: usize) -> TypeSignature {
    let mut sequence = layout.type_signature().repeat(len / layout.size());
    // An encoded value counts only whole.
    let mut rest = if layout.encoding().is_some() { 0 } else { len % layout.size() };
    for (of, size) in parts(layout) {
        if rest == 0 {
            break;
        }
        sequence = sequence.then(prefix(of, size.min(rest)));
        rest = rest.saturating_sub(size);
    }
    sequence
}
