//! How a message between two ranks gets to and from MPI. The choice never shows in its bytes.
//!
//! Open MPI sends data with gaps in fragments, so that one rank unpacks while the other still
//! packs, and with no copy of its own between. A message that we pack must be whole before it
//! starts. So where our kernels have nothing to gain, it is given the data where it lies. MPICH is
//! faster when given packed bytes.

use core::ops::RangeInclusive;

use super::kept::Recipe;
use super::library::Library;
use super::stage::Stage;
use super::wire::{self, Wire};
use crate::arch::CACHE_LINE;
use crate::nest::Axis;
use crate::pack::message::Message;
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

/// The address and the wire of exactly the bytes of `message`, unless it should be packed. `scalar`
/// is the type of all its scalars, if they have one.
pub(super) fn in_place(
    message: &Message,
    scalar: Option<Scalar>,
    peer: Peer,
) -> Result<Option<(*mut u8, Wire)>, Error> {
    let walked = match peer {
        Peer::Idle => LEAST_WALKED..=i32::MAX as usize,
        Peer::Busy => LEAST_WALKED..=*BUFFERED.end(),
    };
    let choose = |start: *mut u8, len: usize, loops: &[Axis<isize>]| {
        let wire = if loops.is_empty() {
            Wire::dense(wire::unit(scalar), len)
        } else if walked.contains(&message.size) && Library::linked() == Library::OpenMpi {
            let unit = sparse_unit(start.addr(), len, loops, scalar)?;
            Recipe::Runs { unit, len: len / unit.size(), loops: loops.into() }.kept().map(Wire::of)
        } else {
            return None;
        };
        Some(wire.map(|wire| (start, wire)))
    };
    message.with_runs(choose).flatten().transpose()
}

/// The scalar in which Open MPI is to move these runs, if it does so about as fast as we would.
/// That is the data's own, and for mixed data whichever it moves best.
fn sparse_unit(
    address: usize,
    len: usize,
    loops: &[Axis<isize>],
    scalar: Option<Scalar>,
) -> Option<Scalar> {
    let strides = loops.iter().map(|each| each.strides.unsigned_abs());
    // Runs a line apart share no vector load, and their time goes in waiting for memory.
    if strides.clone().any(|stride| stride < CACHE_LINE) {
        return None;
    }
    // It copies 2, 4 or 8 bytes in one move, but takes wider scalars inline only where they align.
    let alignment = strides.fold(address | len, |bits, stride| bits | stride).trailing_zeros();
    let best = match len {
        2 | 4 | 8 => Scalar::U8,
        _ if alignment >= 3 && len <= 8 * INLINE_UNITS => Scalar::U64,
        _ if alignment >= 2 && len <= 4 * INLINE_UNITS => Scalar::U32,
        CACHE_LINE.. => Scalar::U8,
        _ => return None,
    };
    let unit = if scalar.is_some() { wire::unit(scalar) } else { best };
    // It moves a short run of narrower scalars one at a time, which is slower than packing.
    (unit.size() == best.size() || unit.size() == len || len > CACHE_LINE).then_some(unit)
}

/// A stage for a message that is known to have `len` bytes, and a wire that fits its room. The wire
/// is of `unit`s if the message can be.
pub(super) fn landing(unit: Scalar, len: usize) -> Result<(Stage, Wire), Error> {
    let unit = if len.is_multiple_of(unit.size()) { unit } else { Scalar::U8 };
    if BUFFERED.contains(&len) && Library::linked() == Library::OpenMpi {
        fenced(unit, len, *BUFFERED.end())
    } else {
        Ok((Stage::new(len), Wire::dense(unit, len)?))
    }
}

/// The units that a [`fenced`] wire can take beyond the most asked for.
pub(super) const SPARE: usize = 2;

/// A stage of `len` bytes, with room behind them for a message of `most`, and a wire that keeps a
/// message of any length inside that room. Both lengths are whole `unit`s.
///
/// Open MPI copies the whole of a long message into a contiguous buffer that is too short for it,
/// past the end, and only then reports truncation. It respects a datatype with a gap. MPICH needs
/// none, and with one could not give the length of a message that ends inside a unit.
pub(super) fn fenced(unit: Scalar, len: usize, most: usize) -> Result<(Stage, Wire), Error> {
    let stage = Stage::with_room(len, most.saturating_add((SPARE + 1) * unit.size()));
    let wire = if Library::linked() == Library::Mpich {
        Wire::dense(unit, most + SPARE * unit.size())?
    } else {
        Wire::of(Recipe::Gapped { unit, len: most / unit.size() + SPARE - 1 }.kept()?)
    };
    Ok((stage, wire))
}
