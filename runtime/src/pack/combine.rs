//! The usual functions for [`unpack_with`](crate::UnpackWith::unpack_with), which each combine an
//! incoming value into an element.

use core::ops::AddAssign;

/// `*element += incoming`, which treats an integer's overflow as that operator does.
#[inline]
pub fn add<T: AddAssign>(element: &mut T, incoming: T) {
    *element += incoming;
}

/// Keeps the lesser, or a NaN if either is one.
#[inline]
pub fn min<T: PartialOrd>(element: &mut T, incoming: T) {
    if incoming < *element || is_nan(&incoming) {
        *element = incoming;
    }
}

/// Keeps the greater, or a NaN if either is one.
#[inline]
pub fn max<T: PartialOrd>(element: &mut T, incoming: T) {
    if incoming > *element || is_nan(&incoming) {
        *element = incoming;
    }
}

#[inline]
fn is_nan<T: PartialOrd>(value: &T) -> bool {
    value.partial_cmp(value).is_none()
}
