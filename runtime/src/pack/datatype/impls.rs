//! `Datatype` for the types of the language and of `core`.
//!
//! Every impl is `do_not_recommend`, or an error about one field would list them all.

use core::marker::PhantomData;
use core::mem::offset_of;
use core::num::{NonZero, Saturating, Wrapping};

use super::Datatype;
use super::moves::{self, items_of, leaf_items};
use crate::describe::Layout;
use crate::pack::elements::Facts;
use crate::plan::Element;

macro_rules! scalars {
    ($($type:ty = $layout:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        // SAFETY: the layout is one scalar of the type's size, which accepts just its values.
        unsafe impl Datatype for $type {
            leaf_items!($layout);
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

const NOTHING: Layout = Layout::contiguous(0, &Layout::BYTE);

#[diagnostic::do_not_recommend]
// SAFETY: the type has no bytes, and the layout no data.
unsafe impl Datatype for () {
    leaf_items!(NOTHING);
}

#[diagnostic::do_not_recommend]
// SAFETY: the type has no bytes, and the layout no data.
unsafe impl<T: ?Sized> Datatype for PhantomData<T> {
    leaf_items!(NOTHING);
}

macro_rules! wrappers {
    ($($wrapper:ident)*) => {$(
        #[diagnostic::do_not_recommend]
        // SAFETY: the wrapper is `repr(transparent)` over a public `T`.
        unsafe impl<T: Datatype> Datatype for $wrapper<T> {
            items_of!(T);
        }
    )*};
}

wrappers!(Wrapping Saturating);

#[diagnostic::do_not_recommend]
// SAFETY: elements lie `size_of::<T>()` apart, which is the extent of `T::LAYOUT`.
unsafe impl<T: Datatype, const N: usize> Datatype for [T; N] {
    const LAYOUT: &'static Layout<'static> = &Layout::contiguous(N, T::LAYOUT);
    // A long array with gaps is a loop over its elements, as a slice of them would be.
    const __ELEMENT: Element = match Facts::<Self>::SIZE {
        256.. if !Facts::<Self>::IS_RUN => T::__ELEMENT.times(N),
        _ => Facts::<Self>::WHOLE,
    };

    #[inline]
    unsafe fn __pack(this: *const Self, out: *mut u8) {
        let size = const { T::LAYOUT.size() };
        // SAFETY: the caller's promise covers `N` elements and `N` times `size` bytes.
        unsafe {
            moves::pack(this, out, || {
                for index in 0..N {
                    T::__pack(this.cast::<T>().add(index), out.add(index * size));
                }
            });
        }
    }

    #[inline]
    unsafe fn __unpack(this: *mut Self, packed: *const u8) {
        let size = const { T::LAYOUT.size() };
        // SAFETY: the caller's promise covers `N` elements and `N` times `size` bytes.
        unsafe {
            moves::unpack(this, packed, || {
                for index in 0..N {
                    T::__unpack(this.cast::<T>().add(index), packed.add(index * size));
                }
            });
        }
    }

    #[inline]
    unsafe fn __is_valid(packed: *const u8) -> bool {
        let size = const { T::LAYOUT.size() };
        // SAFETY: the caller's promise covers `N` times `size` bytes.
        let is_valid = |index: usize| unsafe { T::__is_valid(packed.add(index * size)) };
        // With no early exit, the loop vectorises.
        !const { T::LAYOUT.is_checked() } || (0..N).fold(true, |all, index| all & is_valid(index))
    }
}

macro_rules! tuple {
    ($($index:tt $type:ident)*) => {
        #[diagnostic::do_not_recommend]
        // SAFETY: each field's own layout lies at the offset that the compiler gives.
        unsafe impl<$($type: Datatype),*> Datatype for ($($type,)*) {
            const LAYOUT: &'static Layout<'static> = &Self::__DERIVE.record(&Layout::structure(
                &[1; [$($index),*].len()],
                &[$(offset_of!(Self, $index) as isize),*],
                &[$($type::LAYOUT),*],
            ));

            #[inline]
            unsafe fn __pack(this: *const Self, out: *mut u8) {
                // SAFETY: the caller's promise covers every field, and their packed sizes in turn.
                unsafe {
                    Self::__DERIVE.pack(this, out, |out| {
                        $(out.pack(&raw const (*this).$index);)*
                    });
                }
            }

            #[inline]
            unsafe fn __unpack(this: *mut Self, packed: *const u8) {
                // SAFETY: the caller's promise covers every field, and their packed sizes in turn.
                unsafe {
                    Self::__DERIVE.unpack(this, packed, |packed| {
                        $(packed.unpack(&raw const (*this).$index);)*
                    });
                }
            }

            #[inline]
            unsafe fn __is_valid(packed: *const u8) -> bool {
                // SAFETY: the caller's promise covers the fields' packed sizes in turn.
                unsafe {
                    Self::__DERIVE.is_valid(packed, |packed| {
                        $(packed.check(|this| &raw const (*this).$index);)*
                    })
                }
            }
        }
    };
}

/// Implements the tuples that add one more field at a time to those in brackets.
macro_rules! tuples {
    ([$($done:tt)*]) => {};
    ([$($done:tt)*] $index:tt $type:ident $($rest:tt)*) => {
        tuple!($($done)* $index $type);
        tuples!([$($done)* $index $type] $($rest)*);
    };
}

tuples!([] 0 A 1 B 2 C 3 D 4 E 5 F 6 G 7 H 8 I 9 J 10 K 11 L);
