//! How a message between two ranks gets to and from MPI. The choice never shows in its bytes.
//!
//! Open MPI sends data with gaps in fragments, so that one rank unpacks while the other still
//! packs, and with no copy of its own between. A message that we pack must be whole before it
//! starts. So where our kernels have nothing to gain, it is given the data where it lies. MPICH is
//! faster when given packed bytes.

use core::ops::RangeInclusive;
use std::sync::OnceLock;

use super::kept::Recipe;
use super::stage::Stage;
use super::wire::Wire;
use crate::kernel::CACHE_LINE;
use crate::pack::stream::Message;
use crate::plan::Loop;
use crate::{Error, Scalar};

/// Open MPI copies a run of up to this many scalars inline, and calls `memcpy` for a longer one.
const INLINE_UNITS: usize = 8;
/// A shorter message has nothing to overlap, and is packed.
const LEAST_WALKED: usize = 16 << 10;
/// The sizes at which Open MPI would have the kernel copy between two ranks of a host, and at which
/// its shared buffers are faster. A gap in the receiver's datatype makes it use those.
const BUFFERED: RangeInclusive<usize> = 4000..=256 << 10;

/// What the peer is likely to be doing while this rank packs or unpacks.
#[derive(Clone, Copy)]
pub(super) enum Peer {
    /// Waiting for this message, so that fragments put both ranks to work.
    Idle,
    /// Packing or unpacking too, as in an exchange. Only the copy through the shared buffers is then saved.
    Busy,
}

fn is_open_mpi() -> bool {
    static ANSWER: OnceLock<bool> = OnceLock::new();
    let ask = || mpi::environment::library_version().is_ok_and(|name| name.starts_with("Open MPI"));
    *ANSWER.get_or_init(ask)
}

/// The address and the wire of exactly the bytes of `message`, unless it should be packed.
pub(super) fn in_place(message: &Message, peer: Peer) -> Result<Option<(*mut u8, Wire)>, Error> {
    let walked = match peer {
        Peer::Idle => LEAST_WALKED..=i32::MAX as usize,
        Peer::Busy => LEAST_WALKED..=*BUFFERED.end(),
    };
    let choose = |start: *mut u8, len: usize, loops: &[Loop]| {
        let wire = if loops.is_empty() {
            Wire::bytes(len)
        } else if walked.contains(&message.size) && is_open_mpi() {
            let unit = sparse_unit(start.addr(), len, loops)?;
            Recipe::Runs { unit, len: len / unit.size(), loops: loops.into() }.kept().map(Wire::of)
        } else {
            return None;
        };
        Some(wire.map(|wire| (start, wire)))
    };
    message.with_runs(choose).flatten().transpose()
}

/// The scalar in which Open MPI moves these runs best, if it does so about as fast as we would.
fn sparse_unit(address: usize, len: usize, loops: &[Loop]) -> Option<Scalar> {
    let strides = loops.iter().map(|each| each.stride.unsigned_abs());
    // Runs a line apart share no vector load, and their time goes in waiting for memory.
    if strides.clone().any(|stride| stride < CACHE_LINE) {
        return None;
    }
    // It copies 2, 4 or 8 bytes in one move, but takes wider scalars inline only where they align.
    let alignment = strides.fold(address | len, |bits, stride| bits | stride).trailing_zeros();
    match len {
        2 | 4 | 8 => Some(Scalar::U8),
        _ if alignment >= 3 && len <= 8 * INLINE_UNITS => Some(Scalar::U64),
        _ if alignment >= 2 && len <= 4 * INLINE_UNITS => Some(Scalar::U32),
        CACHE_LINE.. => Some(Scalar::U8),
        _ => None,
    }
}

/// A stage for a message that is known to have `len` bytes, and a wire that fits its room.
pub(super) fn landing(len: usize) -> Result<(Stage, Wire), Error> {
    if BUFFERED.contains(&len) && is_open_mpi() {
        fenced(len, *BUFFERED.end())
    } else {
        Ok((Stage::new(len), Wire::bytes(len)?))
    }
}

/// The bytes that a [`fenced`] wire can take beyond the most asked for.
pub(super) const SPARE: usize = 2;

/// A stage of `len` bytes, with room behind them for a message of `most`, and a wire that keeps a
/// message of any length inside that room.
///
/// Open MPI copies the whole of a long message into a contiguous buffer that is too short for it,
/// past the end, and only then reports truncation. It respects a datatype with a gap.
pub(super) fn fenced(len: usize, most: usize) -> Result<(Stage, Wire), Error> {
    let stage = Stage::with_room(len, most.saturating_add(SPARE + 1));
    let recipe = Recipe::Gapped(most + SPARE - 1);
    // MPICH would list a kept datatype as leaked.
    let datatype = if is_open_mpi() { recipe.kept() } else { recipe.make() };
    Ok((stage, Wire::of(datatype?)))
}
