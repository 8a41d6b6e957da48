//! Communicators of our own, on which no message can meet one of the user's.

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
}

impl Drop for Private {
    fn drop(&mut self) {
        if check_thread("MPI_Comm_free").is_ok() {
            // SAFETY: the duplicate is freed once.
            unsafe { ffi::MPI_Comm_free(&mut self.0) };
        }
    }
}
