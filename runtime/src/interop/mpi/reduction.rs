//! Running a reduction on which the ranks agree.

use core::slice;

use mpi::collective::UnsafeUserOperation;
use mpi::traits::{AsRaw, Equivalence};
use mpi::{Count, ffi};

use super::Reduction;
use super::agreement::{Agreed, Pattern};
use super::arithmetic::{Method, Operation, Widening};
use super::failure::checked;
use super::stage::{self, Outgoing, Stage};
use super::wire::Wire;
use crate::{Error, Kind, Layout, Pack, Scalar, Unpack};

/// The most operands in one call, which bounds the buffers for widened ones.
const MOST_OPERANDS: usize = 1 << 20;

impl Agreed {
    /// Combines the ranks' `data` into `target`. Where there is a root, only it has a target.
    pub(super) fn reduce(
        &self,
        data: &(impl Pack + ?Sized),
        target: &mut (impl Unpack + ?Sized),
    ) -> Result<(), Error> {
        let Some(reducer) = Reducer::new(self)? else { return Ok(()) };
        let bytes = Some(Outgoing::of(data)?).filter(|bytes| reducer.is_aligned(bytes.start));
        reducer.run(&bytes.map_or_else(|| Outgoing::staged(data), Ok)?, target)
    }

    /// As [`reduce`](Self::reduce), with `data` as the target too.
    pub(super) fn reduce_in_place(&self, data: &mut (impl Unpack + ?Sized)) -> Result<(), Error> {
        let Some(reducer) = Reducer::new(self)? else { return Ok(()) };
        reducer.run(&Outgoing::staged(data)?, data)
    }
}

struct Reducer<'a> {
    call: &'a Agreed,
    reduction: Reduction,
    scalar: Scalar,
    method: Method,
    /// One operand.
    wire: Wire,
    handle: ffi::MPI_Op,
    _owner: Option<UnsafeUserOperation>,
}

impl<'a> Reducer<'a> {
    /// It is `None` if there is no data. All ranks get the same answer.
    fn new(call: &'a Agreed) -> Result<Option<Self>, Error> {
        if call.share == 0 {
            return Ok(None);
        }
        let reduction = call.pattern.reduction().expect("the call is a reduction");
        let refuse = |reason| Error::BadReduction { call: call.pattern.name(), reason };
        let mixed = "the data holds scalars of several types; make a call for each type, as with \
                     `section![p[..].mass]`";
        let scalar = call.scalar.ok_or(refuse(mixed))?;
        let method = Method::of(reduction, scalar).map_err(refuse)?;
        let wire = Wire::item(method.unit, method.operand)?;
        let (handle, _owner) = match method.operation {
            Operation::System(operation) => (operation.as_raw(), None),
            Operation::Own(function) => {
                // SAFETY: it meets only the wire's datatype, which is the size of its operands.
                let owner = unsafe { UnsafeUserOperation::commutative(function) };
                (owner.as_raw(), Some(owner))
            }
        };
        Ok(Some(Self { call, reduction, scalar, method, wire, handle, _owner }))
    }

    /// MPI's own operations need that, and a plan or a packed struct need not have it.
    fn is_aligned(&self, start: *mut u8) -> bool {
        start.addr().is_multiple_of(self.scalar.size())
    }

    fn has_target(&self) -> bool {
        matches!(self.call.pattern, Pattern::AllReduce(_)) || self.call.rank == self.call.root
    }

    /// `data` is this call's share, aligned, and `target` is its target, if this rank has one.
    fn run(&self, data: &Outgoing, target: &mut (impl Unpack + ?Sized)) -> Result<(), Error> {
        let widening = self.method.widening.as_ref();
        let in_place = |start| widening.is_none() && self.is_aligned(start);
        stage::fill(target, in_place, |to| {
            let Some(widening) = widening else {
                return self.pieces().try_for_each(|(at, count)| {
                    // SAFETY: the piece lies in the share, and in the target if there is one.
                    unsafe { self.combine(data.start.add(at), to.wrapping_add(at), count) }
                });
            };
            let (size, room) = (self.call.share, usize::from(self.has_target()) * self.call.share);
            // SAFETY: the share is packed bytes, and `to` is a stage for the target.
            let (from, to) = unsafe {
                (slice::from_raw_parts(data.start, size), slice::from_raw_parts_mut(to, room))
            };
            self.combine_widened(widening, from, to)
        })
    }

    /// The first byte and the number of scalars of each piece of the share. Some algorithms gather
    /// every rank's operands, so the count leaves room to multiply it by twice the ranks.
    fn pieces(&self) -> impl Iterator<Item = (usize, usize)> {
        let most = (Count::MAX as usize / 2 / self.call.ranks).clamp(1, MOST_OPERANDS);
        let (width, count) = (self.scalar.size(), self.call.share / self.scalar.size());
        (0..count).step_by(most).map(move |first| (first * width, most.min(count - first)))
    }

    /// # Safety
    /// `from` has `count` aligned operands, and `to` has room for them if this rank has a target.
    unsafe fn combine(&self, from: *const u8, to: *mut u8, count: usize) -> Result<(), Error> {
        let Agreed { pattern, root, comm, .. } = *self.call;
        let (from, to, n, of) = (from.cast(), to.cast(), count as Count, self.wire.datatype());
        // SAFETY: the caller's, and the ranks agree on the pieces and the method.
        checked(pattern.name(), || unsafe {
            match pattern {
                Pattern::AllReduce(_) => ffi::MPI_Allreduce(from, to, n, of, self.handle, comm),
                _ => ffi::MPI_Reduce(from, to, n, of, self.handle, root, comm),
            }
        })
    }

    fn combine_widened(
        &self,
        widening: &Widening,
        from: &[u8],
        to: &mut [u8],
    ) -> Result<(), Error> {
        let (width, mut overflow) = (self.scalar.size(), None);
        for (at, count) in self.pieces() {
            let [mut mine, mut all] = [(); 2].map(|()| Stage::new(count * self.method.operand));
            (widening.widen)(&from[at..][..count * width], mine.bytes());
            // SAFETY: each stage is aligned, and has `count` operands.
            unsafe { self.combine(mine.start(), all.start(), count) }?;
            if self.has_target() && overflow.is_none() {
                let outcome = (widening.narrow)(all.bytes(), &mut to[at..][..count * width]);
                overflow = outcome.err().map(|index| at / width + index);
            }
        }
        let Some(index) = self.as_on_root(overflow)? else { return Ok(()) };
        Err(Error::CollectiveOverflow {
            call: self.call.pattern.name(),
            result: if self.reduction == Reduction::Sum { "sum" } else { "product" },
            index,
            scalar: Layout::try_new(Kind::Scalar(self.scalar))?.type_name(),
        })
    }

    /// Tells the other ranks of an overflow that only the root has seen.
    fn as_on_root(&self, overflow: Option<usize>) -> Result<Option<usize>, Error> {
        let Agreed { pattern: Pattern::Reduce(_), root, comm, .. } = *self.call else {
            return Ok(overflow);
        };
        let mut index = overflow.map_or(-1, |index| index as i64);
        let integer = i64::equivalent_datatype().as_raw();
        // SAFETY: the buffer is one integer.
        checked("MPI_Bcast", || unsafe {
            ffi::MPI_Bcast((&raw mut index).cast(), 1, integer, root, comm)
        })?;
        Ok(index.try_into().ok())
    }
}
