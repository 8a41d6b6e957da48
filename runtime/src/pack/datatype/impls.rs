//! `Datatype` for the types of the language and of `core`.
//!
//! Every impl is `do_not_recommend`, or an error about one field would list them all.

use core::marker::PhantomData;
use core::mem::offset_of;
use core::num::{NonZero, Saturating, Wrapping};

use super::{Datatype, one_leaf};
use crate::describe::Layout;
use crate::plan::Element;

macro_rules! scalars {
    ($($type:ty = $layout:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        // SAFETY: the layout is one scalar of the type's size, which accepts just its values.
        unsafe impl Datatype for $type {
            const LAYOUT: &'static Layout<'static> = &$layout;
        }
    )*};
}

macro_rules! integers {
    ($($type:ident $layout:ident)*) => {$(
        scalars! {
            $type = Layout::$layout;
            NonZero<$type> = Layout::$layout.non_zero(concat!("NonZero<", stringify!($type), ">"));
        }
    )*};
}

integers!(u8 U8 u16 U16 u32 U32 u64 U64 u128 U128 usize USIZE);
integers!(i8 I8 i16 I16 i32 I32 i64 I64 i128 I128 isize ISIZE);
scalars! {
    f32 = Layout::F32;
    f64 = Layout::F64;
    bool = Layout::BOOL;
    char = Layout::CHAR;
}

#[diagnostic::do_not_recommend]
// SAFETY: the type has no bytes, and the layout no data.
unsafe impl Datatype for () {
    const LAYOUT: &'static Layout<'static> = &Layout::contiguous(0, &Layout::BYTE);
}

#[diagnostic::do_not_recommend]
// SAFETY: as for `()`.
unsafe impl<T: ?Sized> Datatype for PhantomData<T> {
    const LAYOUT: &'static Layout<'static> = <()>::LAYOUT;
}

/// The items of a `Datatype` impl for a type that is laid out as `$like`, and has its values.
macro_rules! laid_out_as {
    ($like:ty) => {
        const LAYOUT: &'static $crate::Layout<'static> = <$like>::LAYOUT;

        #[inline]
        unsafe fn __fields<const OPERATION: u8>(value: *mut Self, packed: *mut u8) -> bool {
            // SAFETY: the impl vouches that the value is a `$like`, so the contract is the same.
            unsafe { <$like>::__fields::<OPERATION>(value.cast(), packed) }
        }
    };
}
#[cfg(any(feature = "image", feature = "num-complex"))]
pub(crate) use laid_out_as;

#[diagnostic::do_not_recommend]
// SAFETY: the wrapper is `repr(transparent)` over a public `T`.
unsafe impl<T: Datatype> Datatype for Wrapping<T> {
    laid_out_as!(T);
}

#[diagnostic::do_not_recommend]
// SAFETY: as for `Wrapping`.
unsafe impl<T: Datatype> Datatype for Saturating<T> {
    laid_out_as!(T);
}

#[diagnostic::do_not_recommend]
// SAFETY: elements lie `size_of::<T>()` apart, which is the extent of `T::LAYOUT`.
unsafe impl<T: Datatype, const N: usize> Datatype for [T; N] {
    const LAYOUT: &'static Layout<'static> = &Layout::contiguous(N, T::LAYOUT);
    // A long array with gaps is a loop over its elements, as a slice of them would be.
    const __ELEMENT: Element = match Self::LAYOUT.size() {
        256.. if !Self::LAYOUT.is_single_run() => T::__ELEMENT.times(N),
        _ => one_leaf::<Self>(),
    };

    #[inline]
    unsafe fn __fields<const OPERATION: u8>(value: *mut Self, packed: *mut u8) -> bool {
        Self::__DERIVE.each_field::<OPERATION>(value, packed, |cursor| {
            for index in 0..N {
                // SAFETY: element `index` is inside the array, and the next in its layout.
                unsafe { cursor.apply(|array| array.cast::<T>().add(index)) };
            }
        })
    }
}

macro_rules! tuple {
    ($($index:tt $type:ident)*) => {
        #[diagnostic::do_not_recommend]
        // SAFETY: each field's own layout lies at the offset that the compiler gives.
        unsafe impl<$($type: Datatype),*> Datatype for ($($type,)*) {
            const LAYOUT: &'static Layout<'static> = &Self::__DERIVE.record(&Self::__DERIVE.members(
                &[$(offset_of!(Self, $index) as isize),*],
                &[$($type::LAYOUT),*],
            ));

            #[inline]
            unsafe fn __fields<const OPERATION: u8>(value: *mut Self, packed: *mut u8) -> bool {
                // SAFETY: these are the tuple's fields, in the order of its layout.
                Self::__DERIVE.each_field::<OPERATION>(value, packed, |cursor| unsafe {
                    $(cursor.apply(|tuple| &raw const (*tuple).$index);)*
                })
            }
        }
    };
}

/// Calls the macro `$each` with the indices and types of each tuple of up to 12.
macro_rules! for_tuples {
    ($each:ident) => {
        for_tuples!($each [] 0 A 1 B 2 C 3 D 4 E 5 F 6 G 7 H 8 I 9 J 10 K 11 L);
    };
    ($each:ident [$($done:tt)*]) => {};
    ($each:ident [$($done:tt)*] $index:tt $type:ident $($rest:tt)*) => {
        $each!($($done)* $index $type);
        for_tuples!($each [$($done)* $index $type] $($rest)*);
    };
}
pub(crate) use for_tuples;

for_tuples!(tuple);
