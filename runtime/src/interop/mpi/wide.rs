//! A datatype for 128-bit integers, for which C's MPI has none.
//!
//! Two `MPI_UINT64_T`s move one faithfully, but external32 reverses each half by itself. Fortran's
//! 16-byte scalars are reversed whole, so one of those is used if the library has it intact.

use std::sync::OnceLock;

use mpi::datatype::{DatatypeRef, UncommittedDatatypeRef, UncommittedUserDatatype, View};
use mpi::ffi;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, Equivalence, FromRaw};

use super::failure::{checked, forgiving};
use super::library::Library;

/// `check_thread` has passed.
pub(super) fn integer() -> UncommittedUserDatatype {
    static CLASS: OnceLock<Option<u32>> = OnceLock::new();
    // Open MPI has no such integer, and asking for it would run a user's error handler.
    let classes = match Library::linked() {
        Library::OpenMpi => &[ffi::MPI_TYPECLASS_REAL][..],
        _ => &[ffi::MPI_TYPECLASS_INTEGER, ffi::MPI_TYPECLASS_REAL],
    };
    let choose = || classes.iter().copied().find(|&class| fortran(class).is_some_and(is_faithful));
    let halves = || UncommittedUserDatatype::contiguous(2, &u64::equivalent_datatype());
    CLASS.get_or_init(choose).and_then(fortran).unwrap_or_else(halves)
}

/// The 16-byte scalar of a type class, if the library has one.
fn fortran(class: u32) -> Option<UncommittedUserDatatype> {
    // A failure with no communicator is reported on one of these, by MPI's version.
    forgiving(&SimpleCommunicator::world());
    forgiving(&SimpleCommunicator::self_comm());
    // SAFETY: MPI is running, and what it finds is predefined, so never freed.
    let scalar = unsafe {
        let mut found = ffi::RSMPI_DATATYPE_NULL;
        let find = || ffi::MPI_Type_match_size(class as i32, 16, &mut found);
        checked("MPI_Type_match_size", find).ok()?;
        (found != ffi::RSMPI_DATATYPE_NULL).then(|| DatatypeRef::from_raw(found))?
    };
    // MPICH's strided kernels move it as a `long double`, which on x86 drops six bytes. They do not
    // enter a struct of two types.
    let types = [scalar, u8::equivalent_datatype()].map(UncommittedDatatypeRef::from);
    Some(UncommittedUserDatatype::structured(&[1, 0], &[0, 0], &types))
}

/// Whether every byte of `datatype` survives a strided pack.
fn is_faithful(datatype: UncommittedUserDatatype) -> bool {
    let ends = UncommittedUserDatatype::heterogeneous_vector(2, 1, 32, &datatype).commit();
    let values = [u128::MAX / 3, 0, u128::MAX / 7];
    // SAFETY: the datatype is the first and the last of the values.
    let view = unsafe {
        let bytes: &[u8] = zerocopy::IntoBytes::as_bytes(&values);
        View::with_count_and_datatype(bytes, 1, &ends)
    };
    SimpleCommunicator::self_comm().pack(&view)
        == [values[0], values[2]].map(u128::to_ne_bytes).concat()
}
