//! Copying between two shapes that hold the same scalars.

use core::mem::MaybeUninit;

use super::data::{Data, data};
use super::datatype::{Datatype, PACK, UNPACK, apply, packed_size};
use super::message::{Message, MessageMut};
use super::mismatch::same_scalars;
use super::packer::Packer;
use super::scalars::STAGE;
use super::stream::Stream;
use super::traits::{Pack, Unpack};
use super::unpacker::Unpacker;
use crate::copy;
use crate::describe::Error;

/// No kernel could gain on one run of so few bytes what it takes to choose it.
const SHORT_RUN: usize = 64 << 10;

/// Copies `source` into `destination`, whatever their shapes, as if by packing and unpacking, but
/// with no buffer that grows with the data.
///
/// ```
/// use stridewise::{section, transfer};
///
/// let pairs = [[1, 2, 0], [3, 4, 0], [5, 6, 0]];
/// let mut triples = [[0; 4]; 2];
/// transfer(&section![pairs[..][0:2]], &mut section![mut triples[..][1:]])?;
/// assert_eq!(triples, [[0, 1, 2, 3], [0, 4, 5, 6]]);
/// # Ok::<(), stridewise::Error>(())
/// ```
///
/// # Errors
/// [`Error::ScalarMismatch`] unless both hold the same sequence of scalars, or
/// [`Error::ScalarCount`] if only their lengths differ.
/// [`Error::InvalidValue`] if an integer is not a value of the enum or `NonZero` that it meets.
/// [`Error::Overflow`] for a chain of `usize::MAX` bytes or more. Nothing has been written then.
#[inline]
pub fn transfer<S, D>(source: &S, destination: &mut D) -> Result<(), Error>
where
    S: Pack + ?Sized,
    D: Unpack + ?Sized,
{
    if copy_alike(source, destination) {
        return Ok(());
    }
    between(Message::of(source), MessageMut::of(destination))
}

/// Copies the usual case while its types are known, and says whether this is it: two arrays of one
/// shape, with like elements that need no check.
#[cfg_attr(not(debug_assertions), inline(always))]
fn copy_alike<S: Pack + ?Sized, D: Unpack + ?Sized>(source: &S, destination: &mut D) -> bool {
    // SAFETY: the handle is that of `destination`, which stays borrowed.
    let (source, destination) =
        (data(source), unsafe { D::raw_data(destination.raw_handle_mut()) });
    let (Some(from), Some(to)) = (source.as_array(), destination.as_array()) else { return false };
    let is_alike = from.shape.iter().eq(to.shape)
        && from.element.size() == to.element.size()
        && from.element.type_signature() == to.element.type_signature()
        && !to.element.is_checked();
    let (size, mut span) = (source.size(), to.element.size());
    for ((&len, &stride), &other) in to.shape.iter().zip(to.strides).zip(from.strides) {
        let reach = len.saturating_sub(1).saturating_mul(stride as usize);
        span = if stride == other { span.saturating_add(reach) } else { usize::MAX };
    }
    if is_alike && span == size && size <= SHORT_RUN {
        // SAFETY: the destination's elements are distinct and go up from the first, so they fill its span.
        // The source's lie likewise, and the rest is as below.
        unsafe { to.first.copy_from_nonoverlapping(from.first, size) };
    } else if is_alike && size > 0 {
        // SAFETY: both have these runs, any bytes are valid, and the destination is borrowed uniquely.
        unsafe {
            copy::copy_arrays(
                to.first,
                to.strides,
                from.first,
                from.strides,
                from.shape,
                from.element.size(),
            )
        };
    }
    is_alike
}

fn between(source: Message<'_>, destination: MessageMut<'_>) -> Result<(), Error> {
    source.check_size().and(destination.check_size())?;
    same_scalars(&source, &*destination)?;
    if destination.is_checked() {
        check_values(&source, &destination)?;
    }
    if destination.is_checked() && (source.has_encoded() || destination.has_encoded()) {
        // This stores each encoded value whole. It also checks again, as a user's `From` need not
        // give the same bytes twice.
        return stream(source, Unpacker::native(destination));
    }
    let is_copied = destination.with_runs(|dst, dst_len, dst_axes| {
        // SAFETY: the two have the same scalars, whose values have been checked, and the
        // destination is borrowed uniquely.
        source.with_runs(|src, src_len, src_axes| unsafe {
            copy::copy_between(dst, src, [(dst_len, dst_axes), (src_len, src_axes)])
        })
    });
    if is_copied == Some(Some(true)) {
        return Ok(());
    }
    let size = source.size;
    if let Some(start) = source.contiguous() {
        // SAFETY: the source is this one run, whose values have been checked.
        unsafe { destination.write(0, core::slice::from_raw_parts(start, size)) };
    } else if let Some(start) = destination.contiguous() {
        // SAFETY: the destination is this one run, borrowed uniquely, and gets only valid values.
        source.read(0, unsafe { core::slice::from_raw_parts_mut(start, size) });
    } else {
        // SAFETY: it gets all the bytes of the source, whose values have been checked.
        stream(source, unsafe { Unpacker::unchecked(destination) })?;
    }
    Ok(())
}

/// Gives `unpacker` all of `source`, in pieces that split none of its scalars.
fn stream(source: Message<'_>, mut unpacker: Unpacker<'_>) -> Result<(), Error> {
    let (destination, mut stage) = (unpacker.stream.message, [0; STAGE]);
    let mut packer = Packer::new(Stream::new(source));
    while let left @ 1.. = packer.remaining() {
        let (len, _) = destination.split_scalars(source.size - left, STAGE.min(left));
        packer.read(&mut stage[..len]);
        unpacker.write(&stage[..len])?;
    }
    Ok(())
}

/// Copies the fields that pack, and leaves the skipped ones.
#[inline(always)]
pub(crate) fn copy_fields<T: Datatype>(to: &mut T, from: &T) {
    /// Only an encoded value packs to more bytes than it takes, and seldom to many more.
    type Room<T> = MaybeUninit<(T, [u8; 256])>;
    if const { packed_size::<T>() > size_of::<Room<T>>() } {
        return transfer(from, to).expect("a value's own bytes are valid");
    }
    let mut packed = Room::<T>::uninit();
    // SAFETY: the packed bytes fit, and those of a value are valid.
    unsafe {
        apply::<T, PACK>(core::ptr::from_ref(from).cast_mut(), packed.as_mut_ptr().cast());
        apply::<T, UNPACK>(to, packed.as_mut_ptr().cast());
    }
}

/// Checks that `destination` accepts every value of `source`.
fn check_values(source: &Message<'_>, destination: &Message<'_>) -> Result<(), Error> {
    let (mut from, mut stage) = (0, [0; STAGE]);
    while from < source.size {
        let (len, _) = destination.split_scalars(from, STAGE.min(source.size - from));
        source.read(from, &mut stage[..len]);
        destination.first_invalid(from, &stage[..len], false).map_or(Ok(()), Err)?;
        from += len;
    }
    Ok(())
}
