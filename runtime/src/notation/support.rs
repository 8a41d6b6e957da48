//! The hidden items that `section!` names.

pub use core::marker::PhantomData;
pub use core::option::Option::{None, Some};
pub use core::result::Result::{Err, Ok};

pub use stridewise_macros::section as expand_section;

pub use super::concrete::{Axis, Entries, Erased};
pub use super::cursor::Cursor;
#[cfg(feature = "alloc")]
pub use super::elements::evaluate;
pub use super::elements::{Unused, elements};
pub use super::ellipsis::same_rank;
pub use super::extent::Axes;
pub use super::field::Probe;
pub use super::foresight::{Foresight, foresee_apart};
pub use super::list::{Entry, gather, scatter};
pub use super::name::{Name, held_range, unravel};
pub use super::operand::{
    Lasting, Passing, ResultOf, Unknown, assigned, copy, formula_in_any_order, in_order,
    independent, reducer, shared,
};
pub use super::part::{Domain, same_axis};
pub use super::root::{Borrow, BorrowMut, Borrowed, Root};
pub use super::scalar::Scalar;
pub use crate::__sketch as sketch;
pub use crate::compute::assign::assign;
pub use crate::compute::kernel::{At, Traits, unmasked};
pub use crate::compute::operations::named as reductions;
pub use crate::compute::reducer::{Reducer, Room};
pub use crate::describe::subscript::Bound::{At as Of, FromEnd, Open};
pub use crate::describe::subscript::Stop::{After, Before, Count};
pub use crate::describe::subscript::Subscript::{Index, Range};
pub use crate::view::integer::{negated, wide};

use crate::Error;
use crate::describe::error::Operands;
use crate::describe::subscript::Subscript;

/// `[..]`
pub const ALL: Subscript = Range(Open, Before(Open), 1);

/// The type of `try_section!`.
pub type Tried<T> = Result<T, Error>;

/// Panics as slice indexing does, where `try_section!` would return the error.
#[inline]
#[track_caller]
pub fn or_panic<T>(result: Result<T, Error>) -> T {
    match result {
        Ok(value) => value,
        // The text is made only if the panic handler asks, so firmware that halts links none of it.
        Err(error) if crate::arch::SMALL_CODE => panic!("{error}"),
        Err(error) => error.panic(),
    }
}

/// The same, for an error that is to name its operands.
#[inline]
#[track_caller]
pub fn or_panic_in<T>(result: Result<T, Error>, operands: Operands) -> T {
    match result {
        Ok(value) => value,
        Err(error) if crate::arch::SMALL_CODE => panic!("{}", error.within(operands)),
        Err(error) => error.within(operands).panic(),
    }
}

/// `result`, with an error that names its operands.
#[inline]
pub fn within<T>(result: Result<T, Error>, operands: Operands) -> Result<T, Error> {
    result.map_err(|error| error.within(operands))
}

/// [`or_panic`] for a selection, which may be a `const`.
#[inline]
#[track_caller]
pub const fn copy_or_panic<T: Copy>(result: Result<T, Error>) -> T {
    match result {
        Ok(value) => value,
        Err(error) => error.panic(),
    }
}

/// A product in a subscript. One that saturates is past every axis too.
#[inline(always)]
pub const fn times(a: i128, b: i128) -> i128 {
    a.saturating_mul(b)
}

/// A scalar operand's value, for one more element.
#[inline]
pub fn each_element<T: Clone>(scalar: &T) -> T {
    scalar.clone()
}

/// A scalar in a branch, which is evaluated when an element first takes that branch.
#[derive(Clone)]
pub struct Lazy<C>(C);

macro_rules! lazy {
    ($new:ident, $Cell:ty) => {
        /// One that no element has come to.
        #[inline(always)]
        pub fn $new<T>() -> Lazy<$Cell> {
            Lazy(<$Cell>::new())
        }

        impl<T> Lazy<$Cell> {
            /// Its value. The name shows in the error for a scalar that changes a variable.
            #[inline(always)]
            pub fn in_any_order(&self, scalar: impl Fn() -> T) -> &T {
                // No lock is held meanwhile, since rayon may run another element on this thread.
                self.0.get().unwrap_or_else(|| {
                    let value = scalar();
                    self.0.get_or_init(|| value)
                })
            }
        }
    };
}
lazy!(lazy, core::cell::OnceCell<T>);
#[cfg(feature = "rayon")]
lazy!(shared_lazy, std::sync::OnceLock<T>);

/// A scalar in a branch, which was evaluated beforehand if any element was found to take that branch.
#[inline]
#[track_caller]
pub fn foreseen<T>(scalar: &Option<T>) -> &T {
    scalar.as_ref().expect("a condition gave another answer the second time that it was asked")
}
