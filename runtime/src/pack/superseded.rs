//! The elements of a scatter whose index comes again later in the message.
//!
//! Unpacking in order overwrites them. A stream that has gone back must leave them out instead.

use core::ops::Range;

use super::data::Place;
use super::message::Message;
use crate::describe::Error;

/// The address of each such element, and its packed bytes, by which they are sorted.
#[cfg(feature = "alloc")]
pub(super) struct Superseded(alloc::vec::Vec<(usize, Range<usize>)>);

#[cfg(feature = "alloc")]
impl Superseded {
    pub(super) fn find(message: &Message<'_>) -> Result<Self, Error> {
        let count = message.fold(0usize, |count, region| match region.place {
            Place::Gather(..) => count + region.size / region.element.size(),
            Place::Dataloop(..) => count,
        });
        let mut elements = alloc::vec::Vec::new();
        let bytes = count.saturating_mul(3 * size_of::<usize>());
        elements.try_reserve_exact(count).map_err(|_| Error::OutOfMemory { bytes })?;
        message.each_part(0, message.size, |region, _, part| {
            if let (Place::Gather(gather, _), size) = (&region.place, region.element.size()) {
                let element = |(number, at)| (gather.address(number).addr(), at..at + size);
                elements.extend(part.step_by(size).enumerate().map(element));
            }
        });
        // The first of each address is then the one that wins.
        elements
            .sort_unstable_by_key(|(address, bytes)| (*address, core::cmp::Reverse(bytes.start)));
        let mut previous = None;
        elements.retain(|&(address, _)| previous.replace(address) == Some(address));
        elements.sort_unstable_by_key(|(_, bytes)| bytes.start);
        elements.shrink_to_fit();
        Ok(Self(elements))
    }

    /// The packed bytes of the first such element that has some of the `len` from `from`.
    pub(super) fn first(&self, _: &Message<'_>, from: usize, len: usize) -> Option<Range<usize>> {
        let (_, bytes) = self.0.get(self.0.partition_point(|(_, bytes)| bytes.end <= from))?;
        (bytes.start < from + len).then(|| bytes.clone())
    }
}

/// With no heap to list them in, each element is compared with all that follow it.
#[cfg(not(feature = "alloc"))]
pub(super) struct Superseded;

#[cfg(not(feature = "alloc"))]
impl Superseded {
    pub(super) fn find(_: &Message<'_>) -> Result<Self, Error> {
        Ok(Self)
    }

    pub(super) fn first(
        &self,
        message: &Message<'_>,
        from: usize,
        len: usize,
    ) -> Option<Range<usize>> {
        let mut first = None;
        message.each_part(from, len, |region, own, part| {
            if let (Place::Gather(gather, _), None) = (&region.place, &first) {
                let (size, start) = (region.element.size(), from + part.start - own.start);
                let comes_again = |&number: &usize| {
                    let address = gather.address(number);
                    (number + 1..region.size / size).any(|later| gather.address(later) == address)
                };
                let number = (own.start / size..own.end.div_ceil(size)).find(comes_again);
                first = number.map(|number| start + number * size..start + (number + 1) * size);
            }
        });
        first
    }
}
