//! Anything that packs, with its type erased, addressed by packed byte.

use core::marker::PhantomData;
use core::ops::{Deref, Range};

use super::data::{Data, Handle, Place, Region, Source, Target, Visit, data, each_part};
use super::scalars::{self, Enclosing};
use crate::copy::Direction;
use crate::describe::Error;
use crate::nest::Axis;
use crate::plan::Leaf;

/// Data to read, borrowed for `'a`.
#[derive(Clone, Copy)]
pub(crate) struct Message<'a> {
    pub(super) handle: Handle,
    /// [`Data::regions`], for the type of the handle.
    regions: unsafe fn(Handle, Visit<'_>),
    pub(crate) size: usize,
    borrow: PhantomData<&'a ()>,
}

/// Data to write, borrowed uniquely for `'a`.
pub(crate) struct MessageMut<'a>(Message<'a>);

impl<'a> Message<'a> {
    pub(crate) fn of<S: Source + ?Sized>(source: &'a S) -> Self {
        // SAFETY: only `Message::regions` calls this, with a handle of `source`.
        let regions = |handle, visit: Visit<'_>| unsafe { S::raw_data(handle) }.regions(visit);
        Self {
            handle: source.raw_handle(),
            regions,
            size: data(source).size(),
            borrow: PhantomData,
        }
    }

    fn regions(&self, visit: Visit<'_>) {
        // SAFETY: `of` paired the function with its type's handle, which is borrowed for `'a`.
        unsafe { (self.regions)(self.handle, visit) }
    }

    /// Refuses a size that has saturated. The message would seem to end inside a scalar, so
    /// whatever has no buffer to compare the size with must ask.
    #[inline]
    pub(super) fn check_size(&self) -> Result<(), Error> {
        if self.size < usize::MAX {
            return Ok(());
        }
        let mut size = 0;
        self.regions(&mut |region| size += region.size as i128);
        Err(Error::Overflow { what: "size", count: 1, each: size })
    }

    /// Calls `visit` with each region that has some of the `len` packed bytes from `from`. It also
    /// gets where those lie in the region, and where among the `len`.
    pub(super) fn each_part(
        &self,
        from: usize,
        len: usize,
        visit: impl FnMut(&Region<'_>, Range<usize>, Range<usize>),
    ) {
        each_part(|each| self.regions(each), from..from.saturating_add(len), visit);
    }

    /// Folds over the regions that have bytes.
    pub(crate) fn fold<R: Copy>(
        &self,
        mut folded: R,
        mut step: impl FnMut(R, &Region<'_>) -> R,
    ) -> R {
        self.each_part(0, self.size, |region, _, _| folded = step(folded, region));
        folded
    }

    /// Asks about the region that holds packed byte `position`, and that byte's place in it, unless
    /// the message has ended.
    pub(super) fn at<R>(
        &self,
        position: usize,
        mut ask: impl FnMut(&Region<'_>, usize) -> R,
    ) -> Option<R> {
        let mut answer = None;
        self.each_part(position, 1, |region, own, _| answer = Some(ask(region, own.start)));
        answer
    }

    /// Fills `out` with the packed bytes from `from`.
    pub(super) fn read(&self, from: usize, out: &mut [u8]) {
        debug_assert!(from + out.len() <= self.size);
        // SAFETY: `each_part` cuts the range to the region and to `out`, which is borrowed apart.
        self.each_part(from, out.len(), |region, own, part| unsafe {
            region.move_range(Direction::Pack, own, out[part].as_mut_ptr());
        });
    }

    /// The scalar that holds byte `position`, unless that is the end of the message.
    pub(super) fn scalar_at(&self, position: usize) -> Option<Enclosing> {
        self.at(position, |region, own| scalars::enclosing(region.element, own))
    }

    /// Where the scalar that holds byte `position` starts. The end of the message is its own start.
    pub(super) fn scalar_start(&self, position: usize) -> usize {
        position - self.scalar_at(position).map_or(0, |scalar| scalar.skip)
    }

    /// The length of the longest start of the `len` bytes from `from` that is whole scalars. If
    /// there is none: of the part that lies in the first scalar, which is given too.
    pub(super) fn split_scalars(&self, from: usize, len: usize) -> (usize, Option<Enclosing>) {
        let first = self.scalar_at(from).expect("the bytes are inside the message");
        if first.skip > 0 || len < first.width {
            return (len.min(first.width - first.skip), Some(first));
        }
        (self.scalar_start(from + len) - from, None)
    }

    /// The first value that may not be stored among `bytes`, which start at byte `from` and split
    /// no checked scalar.
    #[inline(never)]
    pub(super) fn first_invalid(
        &self,
        from: usize,
        bytes: &[u8],
        big_endian: bool,
    ) -> Option<Error> {
        let mut first = None;
        self.each_part(from, bytes.len(), |region, own, part| {
            let (position, bytes) = (from + part.start, &bytes[part]);
            first = first.or_else(|| {
                scalars::first_invalid(region.element, own.start, bytes, position, big_endian)
            });
        });
        first
    }

    /// Whether some bytes would be refused.
    pub(crate) fn is_checked(&self) -> bool {
        self.fold(false, |any, region| any | region.element.is_checked())
    }

    /// Whether it holds an encoded value.
    pub(super) fn has_encoded(&self) -> bool {
        self.fold(false, |any, region| any | region.element.has_encoded())
    }

    /// Whether some element may be held twice, so that the order of writing matters.
    #[cfg(feature = "rayon")]
    pub(super) fn has_gather(&self) -> bool {
        self.fold(false, |any, region| any | matches!(region.place, Place::Gather(..)))
    }

    /// Where the data is, if it already lies as its packed bytes do.
    pub(crate) fn contiguous(&self) -> Option<*mut u8> {
        self.with_runs(|start, _, loops| loops.is_empty().then_some(start)).flatten()
    }

    /// If the message is one nest of loops over a run, calls `visit` with the address of the first
    /// run, its length, and the loops. Only the runs of a [`MessageMut`] may be written.
    pub(crate) fn with_runs<R>(
        &self,
        visit: impl Fn(*mut u8, usize, &[Axis<isize>]) -> R,
    ) -> Option<R> {
        self.at(0, |region, _| match region.place {
            Place::Dataloop(base, dataloop) if region.size == self.size => match dataloop.leaf {
                Leaf::Run(len) => {
                    Some(visit(base.wrapping_offset(dataloop.offset), len, dataloop.axes))
                }
                _ => None,
            },
            _ => None,
        })?
    }
}

impl<'a> MessageMut<'a> {
    pub(crate) fn of<T: Target + ?Sized>(target: &'a mut T) -> Self {
        let Message { regions, size, .. } = Message::of(target);
        Self(Message { handle: target.raw_handle_mut(), regions, size, borrow: PhantomData })
    }

    /// Stores `bytes` as the packed bytes from `from`.
    ///
    /// # Safety
    /// The data holds only valid values by the time that anyone can see it, and no other thread
    /// writes the same bytes meanwhile. The bytes split no encoded value.
    pub(super) unsafe fn write(&self, from: usize, bytes: &[u8]) {
        debug_assert!(from + bytes.len() <= self.size);
        // SAFETY: the handle is a target's, and `each_part` cuts the range to the region and `bytes`.
        self.each_part(from, bytes.len(), |region, own, part| unsafe {
            region.move_range(Direction::Unpack, own, bytes[part].as_ptr().cast_mut());
        });
    }
}

impl<'a> Deref for MessageMut<'a> {
    type Target = Message<'a>;

    fn deref(&self) -> &Message<'a> {
        &self.0
    }
}
