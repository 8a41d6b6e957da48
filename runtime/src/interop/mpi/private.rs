//! Communicators of our own, on which no message can meet one of the user's.

use alloc::boxed::Box;
use core::ffi::{c_int, c_void};
use std::sync::OnceLock;

use mpi::ffi::{self, MPI_Comm};

use super::failure::{check_thread, checked};
use crate::Error;

/// A duplicate of a communicator. Unlike rsmpi's, it may outlive MPI.
pub(super) struct Private(pub(super) MPI_Comm);

impl Private {
    /// Every rank of `comm` calls this. It is borrowed, and has been made `forgiving`, which a
    /// duplicate inherits.
    pub(super) fn duplicate(comm: MPI_Comm) -> Result<Self, Error> {
        let mut duplicate = comm;
        // SAFETY: the communicator is alive.
        checked("MPI_Comm_dup", || unsafe { ffi::MPI_Comm_dup(comm, &mut duplicate) })?;
        Ok(Self(duplicate))
    }

    /// A duplicate that is made on the first call, as above, and freed with `comm`.
    pub(super) fn kept_with(comm: MPI_Comm) -> Result<MPI_Comm, Error> {
        let (key, mut kept, mut found) = (key(), core::ptr::null_mut::<Self>(), 0);
        // SAFETY: the communicator is alive, and the attribute is always a box of a `Private`.
        unsafe {
            checked("MPI_Comm_get_attr", || {
                ffi::MPI_Comm_get_attr(comm, key, (&raw mut kept).cast(), &mut found)
            })?;
            if found == 0 {
                kept = Box::into_raw(Box::new(Self::duplicate(comm)?));
                checked("MPI_Comm_set_attr", || ffi::MPI_Comm_set_attr(comm, key, kept.cast()))?;
            }
            Ok((*kept).0)
        }
    }
}

impl Drop for Private {
    fn drop(&mut self) {
        if check_thread("MPI_Comm_free").is_ok() {
            // SAFETY: the duplicate is freed once.
            unsafe { ffi::MPI_Comm_free(&mut self.0) };
        }
    }
}

/// The key of the attribute that holds a communicator's duplicate.
fn key() -> c_int {
    type Value = *mut c_void;
    unsafe extern "C" fn leave_behind(
        _: MPI_Comm,
        _: c_int,
        _: Value,
        _: Value,
        _: Value,
        is_copied: *mut c_int,
    ) -> c_int {
        // SAFETY: MPI passes a flag to set.
        unsafe { *is_copied = 0 };
        0
    }
    unsafe extern "C" fn free(_: MPI_Comm, _: c_int, kept: Value, _: Value) -> c_int {
        // SAFETY: MPI passes the attribute once, when its communicator ends.
        drop(unsafe { Box::from_raw(kept.cast::<Private>()) });
        0
    }
    static KEY: OnceLock<c_int> = OnceLock::new();
    *KEY.get_or_init(|| {
        let mut key = 0;
        // SAFETY: the functions have the types that MPI calls.
        unsafe {
            ffi::MPI_Comm_create_keyval(
                Some(leave_behind),
                Some(free),
                &mut key,
                core::ptr::null_mut(),
            )
        };
        key
    })
}
