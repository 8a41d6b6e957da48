//! The offset and type of a field, for an element type that the macro cannot name.

use core::marker::PhantomData;
use core::mem::MaybeUninit;
use core::ops::Deref;

use super::Invariant;

/// A field of type `F`, `offset` bytes into an `E`. Invariant, since it is used for writing.
pub struct Field<E, F> {
    pub(super) offset: usize,
    types: Invariant<(E, F)>,
}

/// Room for an `E`, to measure in `const`. A field behind a pointer cannot be evaluated there,
/// because the pointer is uninitialised.
pub struct Probe<E>(MaybeUninit<E>, Invariant<E>);

impl<E> Probe<E> {
    /// Uninitialised room.
    #[allow(clippy::new_without_default, reason = "it is only of use in `const`")]
    pub const fn new() -> Self {
        Self(MaybeUninit::uninit(), PhantomData)
    }

    /// For a branch that is never taken, which tells the compiler `E` before it meets the field.
    pub const fn infer<F>(&self) -> Field<E, F> {
        panic!("only here for its type")
    }

    /// The address of the room.
    pub const fn element(&mut self) -> *mut E {
        self.0.as_mut_ptr()
    }

    /// # Safety
    /// `field` is the address of a field of the struct or tuple at `element`, aligned in any `E`.
    pub const unsafe fn measure<F>(element: *mut E, field: *mut F) -> Field<E, F> {
        // SAFETY: a field lies in its struct's allocation, and not before it.
        let offset = unsafe { field.byte_offset_from_unsigned(element) };
        Field { offset, types: PhantomData }
    }
}

/// An element, in a closure that is never called. It is packed, so an inner closure captures all of it or none.
#[repr(Rust, packed)]
pub struct Witness<'a, E> {
    /// The element.
    pub element: &'a E,
    not_sync: PhantomData<*const ()>,
}

/// A closure that captures no [`Witness`].
#[diagnostic::on_unimplemented(
    message = "this field is not stored in the element: `{E}` reaches it through `Deref`, so the fields are not evenly spaced",
    label = "not stored in the array itself",
    note = "name the field that holds it, as in `items[..].0.field`; or in an expression, parentheses read it element by element: `(items[..]).field`"
)]
pub trait CallsNoDeref<E> {}

#[diagnostic::do_not_recommend]
impl<F: Send, E> CallsNoDeref<E> for F {}

impl<E> Witness<'_, E> {
    /// Takes a closure that only mentions a field. That captures nothing, unless it has to call `deref`.
    pub fn stores(&self, _mention: impl CallsNoDeref<E>) {}
}

/// The pointers that the `.` operator sees through with no call of `deref`.
pub trait Pointer {}

impl<T: ?Sized> Pointer for &T {}
impl<T: ?Sized> Pointer for &mut T {}
#[cfg(feature = "alloc")]
impl<T: ?Sized> Pointer for alloc::boxed::Box<T> {}

/// Implemented for nothing.
#[diagnostic::on_unimplemented(
    message = "this field is behind a pointer, `{Self}`, so the fields are not evenly spaced",
    label = "not stored in the array itself",
    note = "in an expression, parentheses read it element by element: `(items[..]).field`"
)]
pub trait HoldsItsFields {}

impl<E: Pointer> Witness<'_, E> {
    /// Method lookup finds this one for a pointer, and [`NoPointer`]'s for anything else.
    pub fn holds_its_fields(&self)
    where
        E: HoldsItsFields,
    {
    }
}

/// Where method lookup goes on to from a [`Witness`].
pub struct NoPointer;

impl NoPointer {
    /// Accepts the element.
    pub fn holds_its_fields(&self) {}
}

impl<E> Deref for Witness<'_, E> {
    type Target = NoPointer;

    fn deref(&self) -> &NoPointer {
        &NoPointer
    }
}
