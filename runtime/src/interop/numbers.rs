//! The numbers of `half` and `num-complex`, as datatypes and in reductions.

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

#[cfg(feature = "half")]
const _: () = {
    use half::{bf16, f16};

    use crate::compute::operations::{inexact, ordered};

    inexact!(f16 as f32, 0.0, 1.0, f16::from_f32);
    inexact!(bf16 as f32, 0.0, 1.0, bf16::from_f32);
    ordered!(NEG_INFINITY, INFINITY: f16 bf16);
};

#[cfg(feature = "num-complex")]
const _: () = {
    use num_complex::Complex;

    use crate::compute::operations::inexact;

    inexact!(Complex<f32> as Complex<f32>, Complex::new(0.0, 0.0), Complex::new(1.0, 0.0), core::convert::identity);
    inexact!(Complex<f64> as Complex<f64>, Complex::new(0.0, 0.0), Complex::new(1.0, 0.0), core::convert::identity);
};
