//! The usual functions for [`unpack_with`](crate::UnpackWith::unpack_with), which each combine an
//! incoming value into an element.

use core::ops::AddAssign;

/// `*element += incoming`, which treats an integer's overflow as that operator does.
///
/// ```
/// use stridewise::{UnpackWith, combine};
///
/// let mut values = [1u8, 9];
/// values.unpack_with(&[5, 5], combine::add)?;
/// assert_eq!(values, [6, 14]);
/// # Ok::<(), stridewise::Error>(())
/// ```
#[inline]
pub fn add<T: AddAssign>(element: &mut T, incoming: T) {
    *element += incoming;
}

/// Keeps the lesser, or a NaN if either is one.
///
/// ```
/// use stridewise::{UnpackWith, combine};
///
/// let mut values = [1u8, 9];
/// values.unpack_with(&[5, 5], combine::min)?;
/// assert_eq!(values, [1, 5]);
/// # Ok::<(), stridewise::Error>(())
/// ```
#[inline]
pub fn min<T: PartialOrd>(element: &mut T, incoming: T) {
    if incoming < *element || is_nan(&incoming) {
        *element = incoming;
    }
}

/// Keeps the greater, or a NaN if either is one.
///
/// ```
/// use stridewise::{UnpackWith, combine};
///
/// let mut values = [1u8, 9];
/// values.unpack_with(&[5, 5], combine::max)?;
/// assert_eq!(values, [5, 9]);
/// # Ok::<(), stridewise::Error>(())
/// ```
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
