//! Types that can become bytes, and moving or checking one value.

mod converted;
pub(crate) mod impls;
pub(crate) mod support;
mod variants;

use core::marker::PhantomData;
use core::mem::MaybeUninit;

use zerocopy::{FromBytes, Immutable, IntoBytes};

use super::scalars;
use crate::arch::align_code;
use crate::copy;
use crate::describe::layout::encoding::{Encoding, SKIPPED, Variants};
use crate::describe::{Kind, Layout, Run};
use crate::plan::{Element, Record, RecordLoop};

/// A type whose values pack to bytes, and unpack from them, as its [`LAYOUT`](Self::LAYOUT) says.
///
/// It is implemented for integers, floats, `bool`, `char`, `NonZero`, `Wrapping`, `Saturating`,
/// `PhantomData`, `Option`, arrays, and tuples of up to 12. Derive it for a struct of any `repr`, an
/// enum with fields, or a fieldless enum with an integer `repr`. Fields pack in declaration order,
/// without padding, in native byte order. An enum packs as a tag and then its variant's fields, filled
/// with zeros to the longest.
///
/// ```
/// use stridewise::Datatype;
///
/// #[derive(Datatype)]
/// struct Particle {
///     alive: bool,
///     pos: [f64; 3],
///     #[datatype(skip)]
///     name: String,
/// }
///
/// assert_eq!(Particle::LAYOUT.size(), 25);
/// assert_eq!(Particle::LAYOUT.extent() as usize, size_of::<Particle>());
/// ```
///
/// | Attribute | On | Effect |
/// |---|---|---|
/// | `#[datatype(skip)]` | a field | It is never read or written, and may have any type. |
/// | `#[datatype(default)]` | a field | As `skip`, but [`unpack_new`](crate::unpack_new) gives it its type's default. |
/// | `#[datatype(as = Type)]` | a field | It packs as that `Datatype`, by `From` both ways. Its own type must be `Copy`, `Send` and `Sync`. |
/// | `#[datatype(bytes)]` | a field | It moves as plain bytes. Its type needs zerocopy's `FromBytes`, `IntoBytes` and `Immutable`, and alignment 1 for a big-endian stream. |
/// | `#[datatype(crate = "path")]` | the type | Names this crate, if you renamed or re-exported it. |
///
/// Deriving consents to unpacking, as deriving `Deserialize` does: anyone with a `&mut` to a value
/// can then give each field that is not skipped any value of its type, private or not, and anyone
/// can make a value that has no `skip` field.
///
/// # Safety
///
/// Only this crate and its derive may implement the trait, whose other items are hidden and change
/// between releases.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a `Datatype`",
    label = "this cannot be packed to bytes",
    note = "numbers, `bool`, `char`, `Option`, arrays and tuples are datatypes, and your own types take `#[derive(Datatype)]`; pointers and types that own memory are not",
    note = "to leave a field out, mark it `#[datatype(skip)]`; for a type from another crate, `#[datatype(as = …)]` or `#[datatype(bytes)]`",
    note = "if this is a view to unpack into, make it writable: `section![mut …]`, `over_mut` or `chain_mut`"
)]
pub unsafe trait Datatype: Sized {
    /// Where the scalars of a value lie. Its `lb` is 0 and its `extent` is `size_of::<Self>()`.
    // Unsafe code relies on more. The tree holds only scalars, `Contiguous`, `Struct` and `Resized`.
    // Its scalars are disjoint, inside the value, always initialised and free of interior
    // mutability, and any bits that they accept leave the value valid. An encoded value is a leaf
    // that lies inside the value, and only its own code touches it. `skips` tells of any other field.
    const LAYOUT: &'static Layout<'static>;

    /// The derive's helpers. It reaches them through the trait, and never by a path, so that no
    /// `crate = "…"` can pair the real trait with other helpers.
    #[doc(hidden)]
    const __DERIVE: Derive<Self> = Derive(PhantomData);

    /// The normal form of a value.
    #[doc(hidden)]
    const __ELEMENT: Element = one_leaf::<Self>();

    /// Calls `apply` on each field in packing order, and says whether all were valid.
    ///
    /// # Safety
    /// As for `apply`.
    #[doc(hidden)]
    unsafe fn __fields<const OPERATION: u8>(_value: *mut Self, _packed: *mut u8) -> bool {
        unreachable!("a type without fields is one scalar, or one run that needs no check")
    }
}

/// The helpers for deriving `T`, which an expansion gets from `Datatype::__DERIVE`.
pub struct Derive<T>(PhantomData<fn(T) -> T>);

/// Which fields qualify. The other helpers are in `support`.
impl<T: Datatype> Derive<T> {
    /// A field as it is. Every use of a field starts here, so a wrong one fails this bound alike
    /// each time, and the compiler reports it once. The pointer is `*mut` so that `F` is the field's own
    /// type: the code of a supertype could store a value that the field must not hold.
    #[inline(always)]
    pub const fn field<F: Datatype>(self, field: *mut F) -> *const F {
        field
    }

    /// A field as plain bytes.
    #[inline(always)]
    pub const fn bytes<F: PlainData>(self, field: *mut F) -> *const impl Datatype {
        field.cast::<Bytes<F>>()
    }
}

/// What `#[datatype(bytes)]` asks of a field.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not plain data, so it cannot be packed as `bytes`",
    label = "this may hold padding, a pointer, a cell or a value that some bytes would break",
    note = "`#[datatype(bytes)]` needs zerocopy's `FromBytes`, `IntoBytes` and `Immutable`",
    note = "if the type is a `Datatype`, remove the attribute; to leave the field out, write `#[datatype(skip)]`"
)]
pub trait PlainData: FromBytes + IntoBytes + Immutable {}

#[diagnostic::do_not_recommend]
impl<F: FromBytes + IntoBytes + Immutable> PlainData for F {}

/// A field marked `#[datatype(bytes)]`.
#[repr(transparent)]
struct Bytes<F>(F);

#[diagnostic::do_not_recommend]
// SAFETY: by zerocopy's traits every byte of an `F` is initialised, may hold any value, and does
// not change behind a shared reference.
unsafe impl<F: PlainData> Datatype for Bytes<F> {
    const LAYOUT: &'static Layout<'static> = &Layout::opaque::<F>();
}

/// What [`apply`] can do. A const parameter cannot be an enum.
pub(super) const PACK: u8 = 0;
pub(super) const UNPACK: u8 = 1;
pub(super) const CHECK: u8 = 2;
/// Gives each `#[datatype(default)]` field its first value, and moves nothing.
const DEFAULTS: u8 = 8;
/// Added to one of those, it says that the packed bytes are big-endian.
pub(super) const BIG_ENDIAN: u8 = if cfg!(target_endian = "little") { SWAPPED } else { 0 };
const SWAPPED: u8 = 4;

/// Whether `operation` only checks.
const fn is_check(operation: u8) -> bool {
    operation & CHECK != 0
}

/// The bytes that a `T` packs to.
#[inline(always)]
pub(crate) const fn packed_size<T: Datatype>() -> usize {
    const { T::LAYOUT.size() }
}

/// The bytes that `count` of them pack to, or `usize::MAX`. They fit the address space in memory, but
/// an encoded value may pack to more.
#[inline(always)]
pub(super) const fn packed_size_of<T: Datatype>(count: usize) -> usize {
    if const { packed_size::<T>() <= size_of::<T>() } {
        count * packed_size::<T>()
    } else {
        count.saturating_mul(packed_size::<T>())
    }
}

/// Packs `value` to `packed`, unpacks it from there, or checks `packed` and ignores `value`.
/// Returns false if a check finds an invalid scalar. Neither pointer need be aligned.
///
/// # Safety
/// `packed` has the packed size of a `T`, apart from the scalars of `value`. What is read is
/// readable, and what is written writable. To unpack, the bytes would pass the check.
#[inline(always)]
pub(super) unsafe fn apply<T: Datatype, const OPERATION: u8>(
    value: *mut T,
    packed: *mut u8,
) -> bool {
    if const { OPERATION == DEFAULTS && T::LAYOUT.skips() == 0 } {
        true
    } else if let Some(width) = const { unit_of_run(T::LAYOUT, OPERATION) } {
        let run = value.cast::<u8>().wrapping_offset(const { T::LAYOUT.true_lb() });
        let (to, from) = if OPERATION & UNPACK == 0 { (packed, run) } else { (run, packed) };
        // SAFETY: a single run is exactly the scalars, which the caller vouches for.
        unsafe {
            if const { OPERATION & SWAPPED == 0 } {
                to.copy_from_nonoverlapping(from, packed_size::<T>());
            } else {
                copy::swap(to, from, packed_size::<T>(), width);
            }
        }
        true
    } else if const { is_check(OPERATION) && !T::LAYOUT.is_checked() } {
        true
    } else if let Some(scalar) = const { lone_scalar(T::LAYOUT) } {
        // SAFETY: a scalar is one run, so this is a check, for which `packed` is readable.
        let bytes = unsafe { core::slice::from_raw_parts(packed, packed_size::<T>()) };
        match OPERATION & SWAPPED {
            0 => scalar.accepts(bytes),
            _ => scalar.accepts(&scalars::reversed(bytes)[..bytes.len()]),
        }
    } else {
        // SAFETY: the contract is the same.
        unsafe { T::__fields::<OPERATION>(value, packed) }
    }
}

/// If `operation` can move `layout` as one run, the width of the pieces whose bytes it reverses.
pub(super) const fn unit_of_run(layout: &Layout<'_>, operation: u8) -> Option<usize> {
    if is_check(operation) || operation == DEFAULTS || !layout.is_single_run() {
        None
    } else if operation & SWAPPED == 0 || layout.size() == 0 {
        Some(1)
    } else {
        layout.uniform_width()
    }
}

/// The value that `packed` holds, by an `OPERATION` that unpacks.
///
/// # Safety
/// As for [`apply`], and a `T` holds no `skip` field, as no encoded value does.
#[inline(always)]
pub(super) unsafe fn make<T: Datatype, const OPERATION: u8>(packed: *mut u8) -> T {
    debug_assert!(T::LAYOUT.skips() & SKIPPED == 0);
    let mut value = MaybeUninit::<T>::uninit();
    // SAFETY: unpacking only writes the value. Each field of it either packs or has a default.
    unsafe {
        apply::<T, OPERATION>(value.as_mut_ptr(), packed);
        apply::<T, DEFAULTS>(value.as_mut_ptr(), packed);
        value.assume_init()
    }
}

/// Stops the build unless all the scalars of a `T` lie in memory.
#[cfg(any(feature = "mpi", feature = "opencl"))]
pub(crate) const fn require_typemap<T: Datatype>() {
    if let Err(error) = T::LAYOUT.check_typemap() {
        error.panic();
    }
}

/// The scalar that is all of `layout`. An enum with `align` has padding after its tag.
const fn lone_scalar(layout: &'static Layout<'static>) -> Option<&'static Layout<'static>> {
    let data = if let Kind::Resized { of, .. } = layout.kind() { of } else { layout };
    if matches!(data.kind(), Kind::Scalar(_)) && !layout.has_encoded() { Some(data) } else { None }
}

/// Whether each whole `T` in `packed` passes the check `OPERATION`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn all_pass<T: Datatype, const OPERATION: u8>(packed: &[u8]) -> bool {
    const { assert!(is_check(OPERATION)) };
    let is_valid = |value: &[u8]| {
        // SAFETY: the chunk has the packed size of a `T`, and a check only reads it.
        unsafe { apply::<T, OPERATION>(core::ptr::null_mut(), value.as_ptr().cast_mut()) }
    };
    // With no early exit the loop vectorises.
    !const { T::LAYOUT.is_checked() }
        || packed.chunks_exact(packed_size::<T>()).fold(true, |all, value| all & is_valid(value))
}

/// Packs or unpacks `count` values, `stride` bytes apart from `first`.
///
/// # Safety
/// As for [`apply`], for each of them. If a `T` holds an encoded value, they are aligned.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) unsafe fn move_row<T: Datatype, const OPERATION: u8>(
    first: *mut u8,
    stride: isize,
    count: usize,
    packed: *mut u8,
) {
    for index in 0..count {
        // SAFETY: `index` is below `count`, so both offsets are those of one of the caller's values.
        unsafe {
            let value = first.offset(index as isize * stride).cast::<T>();
            // Then no enum in it has to ask.
            core::hint::assert_unchecked(!const { T::LAYOUT.has_encoded() } || value.is_aligned());
            apply::<T, OPERATION>(value, packed.add(index * packed_size::<T>()));
        }
    }
}

/// [`move_row`] as a [`RecordLoop`].
unsafe fn record_loop<T: Datatype, const OPERATION: u8>(
    first: *mut u8,
    stride: isize,
    count: usize,
    packed: *mut u8,
) {
    align_code();
    // SAFETY: the contract is the same.
    unsafe { move_row::<T, OPERATION>(first, stride, count, packed) }
}

/// The code of `T`, which is encoded.
const fn encoding<T: Datatype>(variants: Option<Variants>) -> Encoding {
    unsafe fn untyped<T: Datatype, const OPERATION: u8>(value: *mut u8, packed: *mut u8) {
        // SAFETY: the layout that holds this function is that of a `T`.
        unsafe { apply::<T, OPERATION>(value.cast(), packed) };
    }
    let full_name = core::any::type_name::<T>;
    Encoding { pack: untyped::<T, PACK>, unpack: untyped::<T, UNPACK>, full_name, variants }
}

/// `T` as a run, or else as a record that moves by its fields.
const fn one_leaf<T: Datatype>() -> Element {
    if T::LAYOUT.is_single_run() {
        Element::run(Run { offset: T::LAYOUT.true_lb(), len: T::LAYOUT.size() }, size_of::<T>())
    } else {
        Element::record(
            const {
                let (pack, unpack): (RecordLoop, RecordLoop) =
                    (record_loop::<T, PACK>, record_loop::<T, UNPACK>);
                &Record::new(T::LAYOUT, pack, unpack)
            },
        )
    }
}
