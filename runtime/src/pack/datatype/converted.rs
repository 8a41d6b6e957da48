//! Fields marked `#[datatype(as = …)]`.

use core::marker::PhantomData;

use super::{Datatype, Derive, UNPACK, apply, encoding, is_check, make};
use crate::describe::Layout;

/// What `#[datatype(as = A)]` asks of a field. A stream may convert it on any thread.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be packed as `{A}`",
    label = "this needs both `{A}: From<{Self}>` and `{Self}: From<{A}>`",
    note = "`#[datatype(as = …)]` also needs a field that is `Copy`, `Send` and `Sync`",
    note = "if either `From` is missing, or would lose bits, derive a datatype of your own that has both, and name it after `as`"
)]
pub trait PacksAs<A>: Copy + Send + Sync + From<A> + Into<A> {}

#[diagnostic::do_not_recommend]
impl<F: Copy + Send + Sync + From<A> + Into<A>, A> PacksAs<A> for F {}

impl<T: Datatype> Derive<T> {
    /// A field as the `A` that it converts to.
    #[inline(always)]
    pub const fn converted<A: Datatype, F: PacksAs<A>>(
        self,
        field: *mut F,
    ) -> *const impl Datatype {
        field.cast::<Converted<F, A>>()
    }
}

#[repr(transparent)]
struct Converted<F, A>(F, PhantomData<A>);

#[diagnostic::do_not_recommend]
// SAFETY: the layout is one encoded value with the bytes of an `A`. The field is only ever copied or
// replaced whole, by safe conversions.
unsafe impl<F: PacksAs<A>, A: Datatype> Datatype for Converted<F, A> {
    const LAYOUT: &'static Layout<'static> = &Layout::encoded::<Self>(
        "#[datatype(as = …)]",
        A::LAYOUT,
        &const { encoding::<Self>(None) },
    );

    #[inline(always)]
    unsafe fn __fields<const OPERATION: u8>(value: *mut Self, packed: *mut u8) -> bool {
        let field = value.cast::<F>();
        // SAFETY: the packed bytes are those of an `A`, and a check takes no value.
        unsafe {
            if const { is_check(OPERATION) } {
                return apply::<A, OPERATION>(core::ptr::null_mut(), packed);
            } else if const { OPERATION & UNPACK == 0 } {
                apply::<A, OPERATION>(&mut field.read_unaligned().into(), packed);
            } else {
                field.write_unaligned(make::<A, OPERATION>(packed).into());
            }
        }
        true
    }
}
