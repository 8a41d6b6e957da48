//! Copying between two shapes that hold the same scalars.

use core::mem::MaybeUninit;

use super::stream::{Message, STAGE, Stream};
use super::{Pack, Unpack};
use crate::describe::layout::Sequence;
use crate::describe::{Error, Layout, Scalar};
use crate::kernel::Direction;

/// Copies `source` into `destination`, whatever their shapes, as if by packing and unpacking, but
/// with no buffer that grows with the data.
///
/// ```
/// use stridewise::{section, transfer};
///
/// let pairs = [[1, 2, 0], [3, 4, 0], [5, 6, 0]];
/// let mut triples = [[0; 4]; 2];
/// transfer(&section![pairs[..][0:2]], &mut section![mut triples[..][1:]])?;
/// assert_eq!(triples, [[0, 1, 2, 3], [0, 4, 5, 6]]);
/// # Ok::<(), stridewise::Error>(())
/// ```
///
/// # Errors
/// [`Error::ScalarMismatch`] unless both hold the same sequence of scalars, or
/// [`Error::ScalarCount`] if only their lengths differ.
/// [`Error::InvalidValue`] if an integer is not a value of the enum or `NonZero` that it meets.
/// [`Error::Overflow`] for a chain of `usize::MAX` bytes or more. Nothing has been written then.
pub fn transfer<S, D>(source: &S, destination: &mut D) -> Result<(), Error>
where
    S: Pack + ?Sized,
    D: Unpack + ?Sized,
{
    between(Message::of(source).counted()?, Message::of_mut(destination).counted()?)
}

/// `destination` is from `Message::of_mut`.
fn between(source: Message<'_>, destination: Message<'_>) -> Result<(), Error> {
    same_scalars(&source, &destination)?;
    let (size, mut stage) = (source.size, [MaybeUninit::<u8>::uninit(); STAGE]);
    let stage = stage.as_mut_ptr().cast::<u8>();
    if destination.is_checked() {
        let mut from = 0;
        while from < size {
            let len = destination.boundary(from + STAGE.min(size - from)) - from;
            // SAFETY: the range is inside the source, and packing fills that much of the stage.
            let bytes = unsafe {
                source.move_range(Direction::Pack, from, stage, len);
                core::slice::from_raw_parts(stage, len)
            };
            destination.first_invalid(from, bytes).map_or(Ok(()), Err)?;
            from += len;
        }
    }
    // SAFETY: the sizes are equal, the borrows are apart, and the source, which cannot change, has
    // been found to hold only values that the destination accepts.
    unsafe {
        if let Some(data) = source.contiguous() {
            destination.move_range(Direction::Unpack, 0, data, size);
        } else if let Some(data) = destination.contiguous() {
            source.move_range(Direction::Pack, 0, data, size);
        } else {
            let mut sides = [
                (Stream::new(source), Direction::Pack),
                (Stream::new(destination), Direction::Unpack),
            ];
            for from in (0..size).step_by(STAGE) {
                for (stream, direction) in &mut sides {
                    stream.advance(*direction, stage, STAGE.min(size - from));
                }
            }
        }
    }
    Ok(())
}

/// The scalars of one side of a move.
pub(crate) trait Scalars {
    /// The packed size and the sequence.
    fn summary(&self) -> (usize, Sequence);

    /// The scalar that starts at packed byte `position`, and its name, unless that is the end.
    fn starting_at(&self, position: usize) -> Option<(Scalar, &'static str)>;
}

impl Scalars for Message<'_> {
    #[inline]
    fn summary(&self) -> (usize, Sequence) {
        (self.size, self.sequence())
    }

    fn starting_at(&self, position: usize) -> Option<(Scalar, &'static str)> {
        self.type_at(position)
    }
}

/// Back-to-back copies of `element`, which pack to `size` bytes.
#[cfg(feature = "opencl")]
pub(crate) struct Copies<'a> {
    pub(crate) element: &'a Layout<'a>,
    pub(crate) size: usize,
}

#[cfg(feature = "opencl")]
impl Scalars for Copies<'_> {
    fn summary(&self) -> (usize, Sequence) {
        let count = self.size.checked_div(self.element.size()).unwrap_or(0);
        (self.size, self.element.sequence().repeat(count))
    }

    fn starting_at(&self, position: usize) -> Option<(Scalar, &'static str)> {
        (position < self.size).then(|| super::scalars::type_at(self.element, position))
    }
}

/// Checks that two sides have the same packed size and sequence of scalars.
pub(crate) fn same_scalars(source: &impl Scalars, destination: &impl Scalars) -> Result<(), Error> {
    if source.summary() == destination.summary() {
        Ok(())
    } else {
        Err(mismatch(source, destination))
    }
}

/// Says how two sides differ. Scalars are named if they differ early enough to find quickly.
#[cold]
fn mismatch(source: &dyn Scalars, destination: &dyn Scalars) -> Error {
    let ((from_size, from), (to_size, to)) = (source.summary(), destination.summary());
    let (mut at, mut names) = (0, None);
    while let (..STAGE, Some(from), Some(to)) =
        (at, source.starting_at(at), destination.starting_at(at))
    {
        if from.0 != to.0 {
            names = Some((from.1, to.1));
            break;
        }
        at += from.0.size();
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
        source_signature: from.signature(),
        destination: to_size,
        destination_signature: to.signature(),
        position: names.map(|_| at),
        source_scalar,
        destination_scalar,
    }
}

/// The type of all the scalars in `size` packed bytes with this `sequence`, if they have one.
fn only_scalar(size: usize, sequence: Sequence) -> Option<&'static Layout<'static>> {
    Layout::SCALARS
        .iter()
        .find(|scalar| scalar.sequence().repeat(size.div_ceil(scalar.size())) == sequence)
}
