//! `Datatype` for the numbers of `half` and `num-complex`.

use crate::Datatype;

#[cfg(feature = "half")]
#[diagnostic::do_not_recommend]
// SAFETY: the type is `repr(transparent)` over a `u16`, and any bits are a value.
unsafe impl Datatype for half::f16 {
    const LAYOUT: &'static crate::Layout<'static> = &crate::Layout::F16;
}

#[cfg(feature = "half")]
#[diagnostic::do_not_recommend]
// SAFETY: as for `f16`.
unsafe impl Datatype for half::bf16 {
    const LAYOUT: &'static crate::Layout<'static> = &crate::Layout::BF16;
}

#[cfg(feature = "num-complex")]
#[diagnostic::do_not_recommend]
// SAFETY: the type is `repr(C)` with two public fields of type `T`, so it is laid out as `[T; 2]`.
unsafe impl<T: Datatype> Datatype for num_complex::Complex<T> {
    crate::pack::datatype::impls::laid_out_as!([T; 2]);
}
