//! Tells `a[..] = value` from `a[..] = array`, to explain the second.
//!
//! Method lookup tries a [`Scalar`], an [`OfAnotherType`] and an [`Other`] in turn. So a value that has the
//! elements' type, or has none yet, is never refused.

use core::marker::PhantomData;
use core::ops::Deref;

use super::cursor::Cursor;
use crate::{Section, SectionMut};

/// A `V` that is assigned to every `T` of a section.
pub struct Scalar<T, V>(OfAnotherType<T, V>);

/// A `V` that is not a `T`.
pub struct OfAnotherType<T, V>(PhantomData<(T, V)>);

/// A value that is left for the compiler to judge.
pub struct Other;

impl<T, V> Scalar<T, V> {
    /// Takes the two types.
    #[inline]
    pub fn of<P, Row>(_: Cursor<T, P, Row>, _: &V) -> Self {
        Self(OfAnotherType(PhantomData))
    }
}

impl<T> Scalar<T, T> {
    /// Accepts the value.
    #[inline]
    pub fn stridewise_is_one_value(&self) {}
}

impl<T, V: Many<T>> OfAnotherType<T, V> {
    /// Refuses the value.
    pub fn stridewise_is_one_value(&self)
    where
        V: OneValue,
    {
    }
}

impl Other {
    /// Accepts the value.
    #[inline]
    pub fn stridewise_is_one_value(&self) {}
}

impl<T, V> Deref for Scalar<T, V> {
    type Target = OfAnotherType<T, V>;

    fn deref(&self) -> &OfAnotherType<T, V> {
        &self.0
    }
}

impl<T, V> Deref for OfAnotherType<T, V> {
    type Target = Other;

    fn deref(&self) -> &Other {
        &Other
    }
}

/// Collections that a user may take for a section of `T`s.
pub trait Many<T> {}

impl<T, E, const LEN: usize> Many<T> for [E; LEN] {}
impl<T, const LEN: usize> Many<T> for &[T; LEN] {}
impl<T> Many<T> for &[T] {}
impl<T, E, const RANK: usize> Many<T> for Section<'_, E, RANK> {}
impl<T, E, const RANK: usize> Many<T> for SectionMut<'_, E, RANK> {}
#[cfg(feature = "alloc")]
impl<T, E> Many<T> for alloc::vec::Vec<E> {}
#[cfg(feature = "alloc")]
impl<T> Many<T> for &alloc::vec::Vec<T> {}

/// Implemented for nothing.
#[diagnostic::on_unimplemented(
    message = "an array on the right needs its subscripts: write `b[..]` for `b`, or `[1, 2][..]` for `[1, 2]`",
    label = "with no range, this whole `{Self}` would go into each element"
)]
pub trait OneValue {}
