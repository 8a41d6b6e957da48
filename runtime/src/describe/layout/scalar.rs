//! The leaves of a layout.

macro_rules! scalars {
    ($($variant:ident = $code:literal, $name:literal, $size:literal, $doc:literal;)*) => {
        /// The type of a leaf of a [`Layout`](super::Layout).
        ///
        /// The discriminant is the scalar's code in a [`signature`](super::Layout::signature). `usize`,
        /// `isize`, `NonZero` and enums count as the integer that stores them.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Scalar {
            $(#[doc = $doc] $variant = $code,)*
        }

        impl Scalar {
            #[inline]
            pub(crate) const fn size(self) -> usize {
                match self {
                    $(Self::$variant => $size,)*
                }
            }

            pub(super) const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

scalars! {
    U8 = 1, "u8", 1, "A `u8`.";
    I8 = 2, "i8", 1, "An `i8`.";
    U16 = 3, "u16", 2, "A `u16`.";
    I16 = 4, "i16", 2, "An `i16`.";
    U32 = 5, "u32", 4, "A `u32`.";
    I32 = 6, "i32", 4, "An `i32`.";
    U64 = 7, "u64", 8, "A `u64`.";
    I64 = 8, "i64", 8, "An `i64`.";
    U128 = 9, "u128", 16, "A `u128`.";
    I128 = 10, "i128", 16, "An `i128`.";
    F16 = 11, "f16", 2, "An IEEE 754 half-precision float.";
    Bf16 = 12, "bf16", 2, "A bfloat16: the upper half of an `f32`.";
    F32 = 13, "f32", 4, "An `f32`.";
    F64 = 14, "f64", 8, "An `f64`.";
    Bool = 15, "bool", 1, "A `bool`: one byte, 0 or 1.";
    Char = 16, "char", 4, "A `char`: a Unicode scalar value in four bytes.";
    Byte = 17, "byte", 1, "A byte with no meaning of its own, as `MPI_BYTE`.";
}

impl Scalar {
    #[inline]
    pub(crate) const fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64 | Self::I128)
    }
}
