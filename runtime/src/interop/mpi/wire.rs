//! The bytes of a message, as the count and datatype that MPI takes.

use alloc::sync::Arc;

use mpi::ffi::{self, MPI_Datatype, MPI_Status};
use mpi::point_to_point::Status;
use mpi::traits::AsRaw;
use mpi::{Count, Rank};

use super::datatype::predefined;
use super::kept::{Kept, Recipe};
use crate::{Error, Scalar};

/// MPI lets the datatype be freed as soon as a call that uses it has started.
pub(super) struct Wire {
    pub(super) count: Count,
    items: Items,
}

enum Items {
    Predefined(Scalar),
    Derived(Arc<Kept>),
}

impl Wire {
    /// `len` bytes of `unit`s, which lie back to back in one allocation.
    pub(super) fn dense(unit: Scalar, len: usize) -> Result<Self, Error> {
        let len = len / unit.size();
        match Count::try_from(len) {
            Ok(count) => Ok(Self { count, items: Items::Predefined(unit) }),
            Err(_) => Recipe::Runs { unit, len, loops: (&[]).into() }.make().map(Self::of),
        }
    }

    /// As [`dense`](Self::dense), as a single item.
    pub(super) fn item(unit: Scalar, len: usize) -> Result<Self, Error> {
        match len / unit.size() {
            1 => Self::dense(unit, len),
            len => Recipe::Runs { unit, len, loops: (&[]).into() }.kept().map(Self::of),
        }
    }

    /// One item of `datatype`.
    pub(super) fn of(datatype: Arc<Kept>) -> Self {
        Self { count: 1, items: Items::Derived(datatype) }
    }

    pub(super) fn datatype(&self) -> MPI_Datatype {
        match &self.items {
            Items::Predefined(unit) => predefined(*unit).as_raw(),
            Items::Derived(derived) => derived.0.as_raw(),
        }
    }
}

/// What data travels as, if all of it is of the type `scalar`, or if it is mixed.
pub(super) fn unit(scalar: Option<Scalar>) -> Scalar {
    match scalar {
        Some(Scalar::U128 | Scalar::I128) => Scalar::U64,
        scalar => scalar.unwrap_or(Scalar::U8),
    }
}

/// `MPI_PROC_NULL`.
pub(super) fn no_process() -> Rank {
    // SAFETY: it is a constant.
    unsafe { ffi::RSMPI_PROC_NULL }
}

pub(super) fn wrong_length(status: Status, expected: usize, actual: usize) -> Error {
    Error::MessageLength { source: status.source_rank(), tag: status.tag(), expected, actual }
}

pub(super) fn blank_status() -> MPI_Status {
    // SAFETY: a status is a C struct of integers.
    unsafe { core::mem::zeroed() }
}

/// The bytes in the message that `status` reports, which may be more than an `i32` holds.
pub(super) fn length(status: &MPI_Status) -> usize {
    let mut len = 0;
    // SAFETY: both pointers are to live values.
    unsafe { ffi::MPI_Get_elements_x(status, predefined(Scalar::U8).as_raw(), &mut len) };
    usize::try_from(len).unwrap_or(usize::MAX)
}
