//! `Datatype` for the numbers of `half` and `num-complex`.

use crate::Datatype;
use crate::pack::datatype::moves;

#[cfg(feature = "half")]
#[diagnostic::do_not_recommend]
// SAFETY: the type is `repr(transparent)` over a `u16`, and any bits are a value.
unsafe impl Datatype for half::f16 {
    moves::leaf_items!(crate::Layout::F16);
}

#[cfg(feature = "half")]
#[diagnostic::do_not_recommend]
// SAFETY: as for `f16`.
unsafe impl Datatype for half::bf16 {
    moves::leaf_items!(crate::Layout::BF16);
}

#[cfg(feature = "num-complex")]
#[diagnostic::do_not_recommend]
// SAFETY: the type is `repr(C)` with two public fields of type `T`, so it is laid out as `[T; 2]`.
unsafe impl<T: Datatype> Datatype for num_complex::Complex<T> {
    moves::items_of!([T; 2]);
}
