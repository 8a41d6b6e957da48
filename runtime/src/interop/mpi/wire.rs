//! The bytes of a message, as the count and datatype that MPI takes.

use alloc::sync::Arc;

use mpi::Count;
use mpi::ffi::{self, MPI_Datatype, MPI_Status};
use mpi::traits::{AsRaw, Equivalence};

use super::kept::{Kept, Recipe};
use crate::{Error, Scalar};

/// MPI lets the datatype be freed as soon as a call that uses it has started.
pub(super) struct Wire {
    pub(super) count: Count,
    derived: Option<Arc<Kept>>,
}

impl Wire {
    /// `len` bytes, which lie in one allocation.
    pub(super) fn bytes(len: usize) -> Result<Self, Error> {
        match Count::try_from(len) {
            Ok(count) => Ok(Self { count, derived: None }),
            Err(_) => {
                Recipe::Runs { unit: Scalar::U8, len, loops: (&[]).into() }.make().map(Self::of)
            }
        }
    }

    /// One item of `datatype`.
    pub(super) fn of(datatype: Arc<Kept>) -> Self {
        Self { count: 1, derived: Some(datatype) }
    }

    pub(super) fn datatype(&self) -> MPI_Datatype {
        self.derived.as_ref().map_or_else(byte, |derived| derived.0.as_raw())
    }
}

pub(super) fn byte() -> MPI_Datatype {
    u8::equivalent_datatype().as_raw()
}

pub(super) fn blank_status() -> MPI_Status {
    // SAFETY: a status is a C struct of integers.
    unsafe { core::mem::zeroed() }
}

/// The bytes in the message that `status` reports, which may be more than an `i32` holds.
pub(super) fn length(status: &MPI_Status) -> usize {
    let mut len = 0;
    // SAFETY: both pointers are to live values.
    unsafe { ffi::MPI_Get_elements_x(status, byte(), &mut len) };
    usize::try_from(len).unwrap_or(usize::MAX)
}
