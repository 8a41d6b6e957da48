//! Lets `cargo check` evaluate a constant that depends on inferred types.
//!
//! A constant is evaluated that early only where it is a pattern, and a pattern must not depend on a
//! generic parameter. So each length that may be generic is first replaced by an unknown one.
//!
//! Only a list of lengths tells a generic one from a number. The choice is made by a *tag*, the literal
//! `0`. If its length is not listed it can only be a `u8`; otherwise it can be an `i32` too, and falls
//! back to that. Unlike method lookup, this waits until the length has been inferred.

use core::marker::PhantomData;

use super::cursor::Cursor;
use super::extent::{Absent, AnyStart, Fixed, FromZero};

/// A type that has no generic parameter in it.
pub trait Concrete {}

// Coherence compares each pair of these, which takes about half a second.
stridewise_macros::each_length!(4096);

macro_rules! concrete {
    ($($Type:ty)*) => {$(impl Concrete for $Type {})*};
}
concrete!(Absent FromZero AnyStart bool u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

/// What a check needs to know of a type, by way of the tags in `Tags`.
pub trait Erase<Tags> {
    /// With nothing generic left.
    type Concrete;
    /// As it is, for `cargo build` to check each instance.
    type Exact;
}

/// The tag of an extent.
pub struct Axis<Tag>(pub Tag);

/// The tag of a list's entries. A type that is not listed can be no entry, which another error says.
pub struct Entries<Tag>(pub Tag);

macro_rules! erase {
    ($($Tagged:ident: $T:ident => $Unknown:ty, $Exact:ty;)*) => {$(
        impl<T: Concrete> Erase<$Tagged<i32>> for T {
            type Concrete = T;
            type Exact = T;
        }

        impl<$T> Erase<$Tagged<u8>> for $T {
            type Concrete = $Unknown;
            type Exact = $Exact;
        }
    )*};
}
erase! {
    Axis: X => AnyStart, X;
    Entries: I => u8, u8;
}

/// A type that does not matter, and the end of a list of types.
impl<T> Erase<()> for T {
    type Concrete = ();
    type Exact = ();
}

impl<A: Erase<M>, B: Erase<N>, M, N> Erase<(M, N)> for (A, B) {
    type Concrete = (A::Concrete, B::Concrete);
    type Exact = (A::Exact, B::Exact);
}

/// The axes that a cursor has passed.
impl<Before: Erase<M>, X: Erase<N>, E, M, N> Erase<(M, N)> for (Before, X, E) {
    type Concrete = (Before::Concrete, X::Concrete, ());
    type Exact = (Before::Exact, X::Exact, ());
}

impl<At: Erase<M>, P: Erase<N>, Row, M, N> Erase<(M, N)> for Cursor<At, P, Row> {
    type Concrete = Cursor<At::Concrete, P::Concrete>;
    type Exact = Cursor<At::Exact, P::Exact>;
}

/// A value, its tags, and the types that they make of its type. Being no call, it costs a debug build nothing.
pub struct Erased<T: Erase<Tags>, Tags>(
    pub T,
    pub Tags,
    pub PhantomData<T::Concrete>,
    pub PhantomData<T::Exact>,
);
