//! Moving and checking a value as a whole, which every implementation shares.

use core::ptr::copy_nonoverlapping;

use super::Datatype;
use crate::describe::{Kind, Layout};

/// Packs with one copy of a constant size if the data is one run, and otherwise by `parts`.
///
/// # Safety
///
/// As for `Datatype::__pack`.
#[inline(always)]
pub(crate) unsafe fn pack<T: Datatype>(this: *const T, out: *mut u8, parts: impl FnOnce()) {
    if const { T::LAYOUT.is_single_run() } {
        let (start, size) = const { (T::LAYOUT.true_lb(), T::LAYOUT.size()) };
        // SAFETY: a single run is exactly the scalars, which the caller lets us copy to `out`.
        unsafe { copy_nonoverlapping(this.cast::<u8>().offset(start), out, size) }
    } else {
        parts();
    }
}

/// Unpacks with one copy of a constant size if the data is one run, and otherwise by `parts`.
///
/// # Safety
///
/// As for `Datatype::__unpack`.
#[inline(always)]
pub(crate) unsafe fn unpack<T: Datatype>(this: *mut T, packed: *const u8, parts: impl FnOnce()) {
    if const { T::LAYOUT.is_single_run() } {
        let (start, size) = const { (T::LAYOUT.true_lb(), T::LAYOUT.size()) };
        // SAFETY: a single run is exactly the scalars, and the caller has validated `packed`.
        unsafe { copy_nonoverlapping(packed, this.cast::<u8>().offset(start), size) }
    } else {
        parts();
    }
}

/// `Datatype::__is_valid` for a type with at most one checked scalar, which is then all its data.
///
/// # Safety
///
/// As for `Datatype::__is_valid`.
#[inline(always)]
pub(crate) unsafe fn leaf_is_valid<T: Datatype>(packed: *const u8) -> bool {
    let scalar = const {
        match T::LAYOUT.kind() {
            Kind::Resized { of, .. } => of,
            _ => T::LAYOUT,
        }
    };
    // SAFETY: the caller gives the packed size of `T`, which is that of its scalar.
    !const { T::LAYOUT.is_checked() } || scalar.accepts(unsafe { read_bits(scalar, packed) })
}

/// The bits of `scalar` at `from`, in native order, zero-extended.
///
/// # Safety
///
/// `from` points to `scalar.size()` readable bytes.
#[inline(always)]
pub(crate) const unsafe fn read_bits(scalar: &Layout, from: *const u8) -> u128 {
    // SAFETY: each arm reads the bytes that the caller vouches for, as 16 is the only other width.
    unsafe {
        match scalar.size() {
            1 => from.read() as u128,
            2 => from.cast::<u16>().read_unaligned() as u128,
            4 => from.cast::<u32>().read_unaligned() as u128,
            8 => from.cast::<u64>().read_unaligned() as u128,
            _ => from.cast::<u128>().read_unaligned(),
        }
    }
}

/// The items of a `Datatype` impl for a type that is one scalar, or one run of unchecked ones.
macro_rules! leaf_items {
    ($layout:expr) => {
        const LAYOUT: &'static $crate::Layout<'static> = &$layout;

        #[inline]
        unsafe fn __pack(this: *const Self, out: *mut u8) {
            // SAFETY: the caller's promise is the same.
            unsafe { $crate::pack::datatype::moves::pack(this, out, || unreachable!()) }
        }

        #[inline]
        unsafe fn __unpack(this: *mut Self, packed: *const u8) {
            // SAFETY: the caller's promise is the same.
            unsafe { $crate::pack::datatype::moves::unpack(this, packed, || unreachable!()) }
        }

        #[inline]
        unsafe fn __is_valid(packed: *const u8) -> bool {
            // SAFETY: the caller's promise is the same.
            unsafe { $crate::pack::datatype::moves::leaf_is_valid::<Self>(packed) }
        }
    };
}
pub(crate) use leaf_items;

/// The items of a `Datatype` impl for a type that is laid out as `$like`, and has its values.
macro_rules! items_of {
    ($like:ty) => {
        const LAYOUT: &'static $crate::Layout<'static> = <$like>::LAYOUT;

        #[inline]
        unsafe fn __pack(this: *const Self, out: *mut u8) {
            // SAFETY: the caller's promise is the same.
            unsafe { <$like>::__pack(this.cast(), out) }
        }

        #[inline]
        unsafe fn __unpack(this: *mut Self, packed: *const u8) {
            // SAFETY: the caller's promise is the same.
            unsafe { <$like>::__unpack(this.cast(), packed) }
        }

        #[inline]
        unsafe fn __is_valid(packed: *const u8) -> bool {
            // SAFETY: the caller's promise is the same.
            unsafe { <$like>::__is_valid(packed) }
        }
    };
}
pub(crate) use items_of;
