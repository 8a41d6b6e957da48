//! Messages of plain bytes that are all waited for at once.

use alloc::vec::Vec;

use mpi::Rank;
use mpi::ffi::{self, MPI_Comm, MPI_Request};

use super::failure::checked;
use super::wire::Wire;
use crate::{Error, Scalar};

/// Requests on a communicator of our own. MPI has done with their bytes once this is dropped.
pub(super) struct Batch {
    comm: MPI_Comm,
    receives: Vec<MPI_Request>,
    sends: Vec<MPI_Request>,
}

impl Batch {
    /// `comm` outlives the batch.
    pub(super) fn new(comm: MPI_Comm) -> Self {
        Self { comm, receives: Vec::new(), sends: Vec::new() }
    }

    /// No message travels if `len` is 0.
    ///
    /// # Safety
    /// The `len` bytes at `start` may be written while the batch lasts, and `peer` sends as many.
    pub(super) unsafe fn receive(
        &mut self,
        start: *mut u8,
        len: usize,
        peer: Rank,
    ) -> Result<(), Error> {
        // SAFETY: the caller's.
        post("MPI_Irecv", &mut self.receives, len, |wire, request| unsafe {
            ffi::MPI_Irecv(start.cast(), wire.count, wire.datatype(), peer, 0, self.comm, request)
        })
    }

    /// # Safety
    /// The `len` bytes at `start` may be read while the batch lasts.
    pub(super) unsafe fn send(
        &mut self,
        start: *const u8,
        len: usize,
        peer: Rank,
    ) -> Result<(), Error> {
        // SAFETY: the caller's.
        post("MPI_Isend", &mut self.sends, len, |wire, request| unsafe {
            ffi::MPI_Isend(start.cast(), wire.count, wire.datatype(), peer, 0, self.comm, request)
        })
    }

    pub(super) fn wait(mut self) -> Result<(), Error> {
        self.complete()
    }

    /// Waits for every request, and gives the first failure.
    fn complete(&mut self) -> Result<(), Error> {
        let mut outcome = Ok(());
        for mut request in self.receives.drain(..).chain(self.sends.drain(..)) {
            // SAFETY: the request is pending.
            let wait = || unsafe { ffi::MPI_Wait(&mut request, ffi::RSMPI_STATUS_IGNORE) };
            outcome = outcome.and(checked("MPI_Wait", wait));
        }
        outcome
    }
}

fn post(
    call: &'static str,
    requests: &mut Vec<MPI_Request>,
    len: usize,
    start: impl FnOnce(&Wire, &mut MPI_Request) -> i32,
) -> Result<(), Error> {
    if len > 0 {
        // SAFETY: it is a constant.
        let (wire, mut request) =
            (Wire::dense(Scalar::U8, len)?, unsafe { ffi::RSMPI_REQUEST_NULL });
        checked(call, || start(&wire, &mut request))?;
        requests.push(request);
    }
    Ok(())
}

impl Drop for Batch {
    /// Requests are left only after a failure, which is being reported.
    fn drop(&mut self) {
        for request in &mut self.receives {
            // SAFETY: the request is pending.
            let _ = checked("MPI_Cancel", || unsafe { ffi::MPI_Cancel(request) });
        }
        let _ = self.complete();
    }
}
