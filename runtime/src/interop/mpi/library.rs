//! Which MPI library is linked, since they differ in what is fast and in what goes wrong.

use std::sync::OnceLock;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Library {
    OpenMpi,
    Mpich,
    Other,
}

impl Library {
    pub(super) fn linked() -> Self {
        static LINKED: OnceLock<Library> = OnceLock::new();
        *LINKED.get_or_init(|| match mpi::environment::library_version() {
            Ok(name) if name.starts_with("Open MPI") => Self::OpenMpi,
            Ok(name) if name.starts_with("MPICH") => Self::Mpich,
            _ => Self::Other,
        })
    }
}
