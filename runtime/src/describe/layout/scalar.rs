//! The leaves of a layout, and which of their bit patterns are valid.

use super::{Kind, Layout};

macro_rules! scalars {
    ($($variant:ident = $code:literal, $layout:ident, $name:literal, $size:literal, $doc:literal;)*) => {
        /// The type of a leaf of a [`Layout`].
        ///
        /// The discriminant is the scalar's code in a [`signature`](Layout::signature). `usize`,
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

        impl Layout<'static> {
            $(#[doc = $doc] pub const $layout: Self = Self::new(Kind::Scalar(Scalar::$variant));)*

            /// One of each scalar.
            pub(crate) const SCALARS: &'static [Self] = &[$(Self::$layout),*];
        }
    };
}

scalars! {
    U8 = 1, U8, "u8", 1, "A `u8`.";
    I8 = 2, I8, "i8", 1, "An `i8`.";
    U16 = 3, U16, "u16", 2, "A `u16`.";
    I16 = 4, I16, "i16", 2, "An `i16`.";
    U32 = 5, U32, "u32", 4, "A `u32`.";
    I32 = 6, I32, "i32", 4, "An `i32`.";
    U64 = 7, U64, "u64", 8, "A `u64`.";
    I64 = 8, I64, "i64", 8, "An `i64`.";
    U128 = 9, U128, "u128", 16, "A `u128`.";
    I128 = 10, I128, "i128", 16, "An `i128`.";
    F16 = 11, F16, "f16", 2, "An IEEE 754 half-precision float.";
    Bf16 = 12, BF16, "bf16", 2, "A bfloat16: the upper half of an `f32`.";
    F32 = 13, F32, "f32", 4, "An `f32`.";
    F64 = 14, F64, "f64", 8, "An `f64`.";
    Bool = 15, BOOL, "bool", 1, "A `bool`: one byte, 0 or 1.";
    Char = 16, CHAR, "char", 4, "A `char`: a Unicode scalar value in four bytes.";
    Byte = 17, BYTE, "byte", 1, "A byte with no meaning of its own, as `MPI_BYTE`.";
}

impl Scalar {
    #[inline]
    pub(crate) const fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64 | Self::I128)
    }
}

/// Which bit patterns a scalar may hold, and what to call it when it holds another.
#[derive(Clone, Copy)]
pub(super) struct Values {
    type_name: &'static str,
    rule: Rule,
}

#[derive(Clone, Copy)]
enum Rule {
    Any,
    Char,
    NonZero,
    /// Tags that count up by one, which need no search.
    Consecutive(&'static [u128]),
    Listed(&'static [u128]),
}

impl Values {
    pub(super) const UNCHECKED: Self = Self { type_name: "", rule: Rule::Any };

    pub(super) const fn all(scalar: Scalar) -> Self {
        let rule = match scalar {
            Scalar::Bool => Rule::Consecutive(&[0, 1]),
            Scalar::Char => Rule::Char,
            _ => Rule::Any,
        };
        Self { type_name: scalar.name(), rule }
    }

    pub(super) const fn are_restricted(&self) -> bool {
        !matches!(self.rule, Rule::Any)
    }
}

impl Layout<'static> {
    /// A `usize`: the unsigned integer as wide as a pointer.
    pub const USIZE: Self = Self::pointer_sized(Self::U16, Self::U32, Self::U64);
    /// An `isize`: the signed integer as wide as a pointer.
    pub const ISIZE: Self = Self::pointer_sized(Self::I16, Self::I32, Self::I64);

    const fn pointer_sized(two: Self, four: Self, eight: Self) -> Self {
        match size_of::<usize>() {
            2 => two,
            4 => four,
            8 => eight,
            _ => panic!("pointers of this width are not supported"),
        }
    }

    /// This integer, without zero.
    pub(crate) const fn non_zero(self, type_name: &'static str) -> Self {
        self.restricted(type_name, Rule::NonZero)
    }

    /// This integer, holding only `tags`, which are zero-extended.
    pub(crate) const fn one_of(self, type_name: &'static str, tags: &'static [u128]) -> Self {
        let mut counted = 0;
        while counted < tags.len() && self.distance(tags[0], tags[counted]) == counted as u128 {
            counted += 1;
        }
        let rule = if counted as u128 > self.mask() {
            Rule::Any
        } else if counted > 0 && counted == tags.len() {
            Rule::Consecutive(tags)
        } else {
            Rule::Listed(tags)
        };
        self.restricted(type_name, rule)
    }

    const fn restricted(mut self, type_name: &'static str, rule: Rule) -> Self {
        self.values = Values { type_name, rule };
        self.facts.checked = self.values.are_restricted();
        self
    }
}

impl Layout<'_> {
    /// Whether this scalar may hold `bits`, which are zero-extended.
    #[inline]
    pub(crate) const fn accepts(&self, bits: u128) -> bool {
        match self.values.rule {
            Rule::Any => true,
            Rule::Char => char::from_u32(bits as u32).is_some(),
            Rule::NonZero => bits != 0,
            Rule::Consecutive(tags) => self.distance(tags[0], bits) < tags.len() as u128,
            Rule::Listed(tags) => {
                let mut index = 0;
                while index < tags.len() && tags[index] != bits {
                    index += 1;
                }
                index < tags.len()
            }
        }
    }

    /// What this scalar is called in Rust, for messages.
    #[inline]
    pub(crate) const fn type_name(&self) -> &'static str {
        self.values.type_name
    }

    /// The steps up from `from` to `to`, wrapping at this scalar's width so that -1 is next to 0.
    #[inline]
    const fn distance(&self, from: u128, to: u128) -> u128 {
        to.wrapping_sub(from) & self.mask()
    }

    #[inline]
    const fn mask(&self) -> u128 {
        u128::MAX >> (128 - 8 * self.size())
    }
}
