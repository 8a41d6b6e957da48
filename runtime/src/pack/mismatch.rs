//! Whether the two sides of a move hold the same scalars, and how they differ if not.

use super::data::Region;
use super::message::Message;
use super::scalars::descend;
use crate::describe::layout::TypeSignature;
use crate::describe::layout::encoding::Encoding;
use crate::describe::{Error, Layout};

/// A difference is named if it lies in this many packed bytes, which are quick to search.
const SEARCHED: usize = 8192;

/// The scalars of one side of a move.
pub(crate) trait Scalars {
    /// The packed size and the type signature.
    fn totals(&self) -> (usize, TypeSignature);

    /// The [`scalar`] that starts at packed byte `position`, unless that is the end.
    fn starting_at(&self, position: usize) -> Option<Named>;
}

/// A scalar, or an enum with fields, and what Rust calls it.
pub(crate) struct Named {
    signature: TypeSignature,
    size: usize,
    name: &'static str,
}

/// The scalar at packed byte `position` of copies of `layout`.
pub(crate) fn scalar(layout: &Layout<'_>, position: usize) -> Named {
    let (leaf, skip) = descend(layout, position, |_| false);
    let name = match leaf.encoding() {
        Some(Encoding { variants: None, .. }) => return scalar(leaf.kind().children()[0], skip),
        Some(encoding) => (encoding.full_name)(),
        None => leaf.type_name(),
    };
    Named { signature: leaf.type_signature(), size: leaf.size(), name }
}

impl Scalars for Message<'_> {
    #[inline]
    fn totals(&self) -> (usize, TypeSignature) {
        let then = |before: TypeSignature, Region { element, size, .. }: &Region<'_>| {
            before.then(element.type_signature().repeat(size / element.size()))
        };
        (self.size, self.fold(TypeSignature::EMPTY, then))
    }

    fn starting_at(&self, position: usize) -> Option<Named> {
        self.at(position, |region, own| scalar(region.element, own))
    }
}

/// Checks that two sides have the same packed size and sequence of scalars.
pub(crate) fn same_scalars(source: &impl Scalars, destination: &impl Scalars) -> Result<(), Error> {
    if source.totals() == destination.totals() {
        Ok(())
    } else {
        Err(mismatch(source, destination))
    }
}

/// Says how two sides differ.
#[cold]
fn mismatch(source: &dyn Scalars, destination: &dyn Scalars) -> Error {
    let ((from_size, from), (to_size, to)) = (source.totals(), destination.totals());
    let (mut at, mut names) = (0, None);
    while let (..SEARCHED, Some(from), Some(to)) =
        (at, source.starting_at(at), destination.starting_at(at))
    {
        if from.signature != to.signature {
            names = Some((from.name, to.name));
            break;
        }
        at += from.size;
    }
    // Two sequences give the same whole in either order only if both repeat one record.
    let is_prefix = at == from_size.min(to_size) || from.then(to) == to.then(from);
    if names.is_none() && is_prefix {
        let only = if from_size < to_size {
            only_scalar(to_size, to)
        } else {
            only_scalar(from_size, from)
        };
        let width = only.map_or(1, |scalar| scalar.size());
        return Error::ScalarCount {
            source: from_size / width,
            destination: to_size / width,
            scalar: only.map(|scalar| scalar.type_name()),
        };
    }
    let (source_scalar, destination_scalar) = names.unwrap_or_default();
    Error::ScalarMismatch {
        source: from_size,
        source_signature: from.hash(),
        destination: to_size,
        destination_signature: to.hash(),
        position: names.map(|_| at),
        source_scalar,
        destination_scalar,
    }
}

/// The type of all the scalars in `size` packed bytes with this `signature`, if they have one.
fn only_scalar(size: usize, signature: TypeSignature) -> Option<&'static Layout<'static>> {
    Layout::SCALARS
        .iter()
        .find(|scalar| scalar.type_signature().repeat(size.div_ceil(scalar.size())) == signature)
}
