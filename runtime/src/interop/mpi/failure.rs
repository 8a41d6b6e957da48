//! Turning MPI's failures into an [`Error`].
//!
//! By default a failure aborts the job, and rsmpi relies on that: it ignores return codes. So
//! `MPI_ERRORS_RETURN` cannot be set, even for a moment, on a communicator that another thread may
//! be using. The fatal handler is replaced by one that spares only the calls made by [`checked`].

use alloc::collections::BTreeMap;
use alloc::string::String;
use core::cell::Cell;
use core::ffi::c_int;
use std::sync::{Mutex, OnceLock, PoisonError};

use mpi::ffi::{self, MPI_Comm, MPI_Errhandler};
use mpi::traits::Communicator;
use mpi::{Tag, Threading};

use crate::Error;

std::thread_local! {
    /// Inside [`checked`], the code of the failure so far, or 0.
    static SPARED: Cell<Option<c_int>> = const { Cell::new(None) };
}

/// Runs `work`, which is the MPI function `call` and gives its return code.
pub(super) fn checked(call: &'static str, work: impl FnOnce() -> c_int) -> Result<(), Error> {
    let before = SPARED.replace(Some(0));
    let returned = work();
    // MPICH returns success once a handler has returned, so only the handler sees the code.
    match (returned, SPARED.replace(before)) {
        (0, None | Some(0)) => Ok(()),
        (0, Some(code)) | (code, _) => Err(foreign(call, code)),
    }
}

/// Checks that this thread may call MPI now, which must come before any other call.
///
/// A communicator proves nothing: it outlives the `Universe`, and any thread can make one. Nor is
/// `Serialized` enough, since nothing here could stop two threads from calling at once.
pub(super) fn check_thread(call: &'static str) -> Result<(), Error> {
    let is_main = || {
        let mut flag = 0;
        // SAFETY: any thread may ask this while MPI is running.
        unsafe { ffi::MPI_Is_thread_main(&mut flag) };
        flag != 0
    };
    let name = if !mpi::is_initialized() {
        "MPI is not initialized; call `mpi::initialize` first"
    } else if mpi::is_finalized() {
        "MPI is finalized; keep the `Universe` alive"
    } else if !is_main() && mpi::environment::threading_support() < Threading::Multiple {
        "only the thread that initialized MPI may call it, unless it got `Threading::Multiple`"
    } else {
        return Ok(());
    };
    Err(Error::Foreign { call, code: -1, name })
}

/// The handle of `communicator`, on which [`checked`] calls now return their failures. A handler
/// that the user chose is left in place.
pub(super) fn forgiving(communicator: &(impl Communicator + ?Sized)) -> MPI_Comm {
    let comm = communicator.as_raw();
    // SAFETY: the communicator is borrowed, and the handler that is got is freed once.
    unsafe {
        let mut current = ffi::RSMPI_ERRORS_RETURN;
        ffi::MPI_Comm_get_errhandler(comm, &mut current);
        if current == ffi::RSMPI_ERRORS_ARE_FATAL {
            ffi::MPI_Comm_set_errhandler(comm, handler());
        }
        ffi::MPI_Errhandler_free(&mut current);
    }
    comm
}

fn handler() -> MPI_Errhandler {
    type Fixed = unsafe extern "C" fn(*mut MPI_Comm, *mut c_int);
    type Variadic = unsafe extern "C" fn(*mut MPI_Comm, *mut c_int, ...);
    struct Shared(MPI_Errhandler);
    // SAFETY: a handle is only a name, which MPI lets any thread use.
    unsafe impl Send for Shared {}
    // SAFETY: as above.
    unsafe impl Sync for Shared {}
    static HANDLER: OnceLock<Shared> = OnceLock::new();

    // SAFETY: stable Rust cannot define a variadic function, but in the C calling conventions that
    // MPI runs on, named pointer arguments are passed alike whether or not others follow.
    let create = || unsafe {
        let function = core::mem::transmute::<Fixed, Variadic>(abort_unless_spared);
        let mut handler = ffi::RSMPI_ERRORS_ARE_FATAL;
        ffi::MPI_Comm_create_errhandler(Some(function), &mut handler);
        Shared(handler)
    };
    HANDLER.get_or_init(create).0
}

unsafe extern "C" fn abort_unless_spared(comm: *mut MPI_Comm, code: *mut c_int) {
    // SAFETY: MPI passes a handler its communicator and the code.
    let (comm, code) = unsafe { (*comm, *code) };
    if SPARED.get().is_some() {
        return SPARED.set(Some(code));
    }
    std::eprintln!("fatal MPI error: {}", describe(code));
    // MPICH's launcher drops output that it has not forwarded when the abort arrives.
    std::thread::sleep(core::time::Duration::from_millis(250));
    // SAFETY: as above.
    unsafe { ffi::MPI_Abort(comm, 1) };
    std::process::abort();
}

#[cold]
pub(super) fn foreign(call: &'static str, code: c_int) -> Error {
    // There are a few dozen classes, where MPICH has a new code for each failure.
    static NAMES: Mutex<BTreeMap<c_int, &str>> = Mutex::new(BTreeMap::new());
    let mut class = code;
    // SAFETY: the code came from MPI.
    unsafe { ffi::MPI_Error_class(code, &mut class) };
    let mut names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
    let name = *names.entry(class).or_insert_with(|| describe(class).leak());
    Error::Foreign { call, code: class, name }
}

fn describe(code: c_int) -> String {
    let (mut text, mut len) = ([0u8; ffi::MPI_MAX_ERROR_STRING as usize], 0);
    // SAFETY: the code came from MPI, and the buffer has the length that it asks for.
    unsafe { ffi::MPI_Error_string(code, text.as_mut_ptr().cast(), &mut len) };
    String::from_utf8_lossy(&text[..len as usize]).into_owned()
}

/// Checks that this thread may send a message with this tag.
pub(super) fn check_send(tag: Tag) -> Result<(), Error> {
    check_thread("sending")?;
    check_tag("sending", tag)
}

/// As [`check_send`], for a receive, which may take any tag.
pub(super) fn check_receive(tag: Tag) -> Result<(), Error> {
    check_thread("receiving")?;
    if tag == any_tag() { Ok(()) } else { check_tag("receiving", tag) }
}

/// Checks the tag of a message, since a library that is built for speed may not.
fn check_tag(call: &'static str, tag: Tag) -> Result<(), Error> {
    /// Every library allows this much.
    const PORTABLE: Tag = 32767;
    let (rule, limit) = match tag {
        0..=PORTABLE => return Ok(()),
        ..0 => ("the lowest is", 0),
        // SAFETY: the attribute is a pointer to an `int` that lasts as long as MPI does.
        _ => unsafe {
            let (mut highest, mut found): (*const Tag, _) = (&PORTABLE, 0);
            let (key, value) = (ffi::MPI_TAG_UB as c_int, (&raw mut highest).cast());
            ffi::MPI_Comm_get_attr(ffi::RSMPI_COMM_WORLD, key, value, &mut found);
            if tag <= *highest {
                return Ok(());
            }
            ("this library's highest is", *highest)
        },
    };
    let (value, limit) = (tag.into(), limit.into());
    Err(Error::BadArgument { call, argument: "the tag", entry: None, value, rule, limit })
}

pub(super) fn any_tag() -> Tag {
    // SAFETY: it is a constant.
    unsafe { ffi::RSMPI_ANY_TAG }
}
