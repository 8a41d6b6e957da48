//! The hash of a sequence of scalars, built from the hashes of its parts.

use super::scalar::Scalar;

const MODULUS: u64 = (1 << 61) - 1;
/// A primitive root of the modulus, so that its powers take as long as possible to repeat.
const BASE: u64 = 0x1e37_79b9_7f4a_7c1a;

/// A sequence of scalars, which MPI calls a type signature, as a polynomial in `BASE`.
/// Equal sequences are equal values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TypeSignature {
    hash: u64,
    /// `BASE` to the number of scalars: the factor that makes room for them behind others.
    power: u64,
}

impl TypeSignature {
    pub(crate) const EMPTY: Self = Self { hash: 0, power: 1 };

    /// What starts each variant of an enum with fields, and ends the last. No scalar has these codes.
    const VARIANT: Self = Self { hash: 128, power: BASE };
    pub(super) const END_OF_ENUM: Self = Self { hash: 129, power: BASE };

    pub(super) const fn of(scalar: Scalar) -> Self {
        Self { hash: scalar as u64, power: BASE }
    }

    /// What starts variant `number`. A `tag` other than that number follows, a byte at a time.
    pub(super) const fn variant(number: usize, tag: u128, tag_width: usize) -> Self {
        let (mut whole, mut byte) = (Self::VARIANT, 0);
        while byte < tag_width && tag != number as u128 {
            whole = whole.then(Self { hash: 256 + tag.to_le_bytes()[byte] as u64, power: BASE });
            byte += 1;
        }
        whole
    }

    /// This sequence followed by `next`.
    #[inline]
    pub(crate) const fn then(self, next: Self) -> Self {
        Self {
            hash: multiply_add(self.hash, next.power, next.hash),
            power: multiply_add(self.power, next.power, 0),
        }
    }

    /// This sequence `count` times over, in `log(count)` steps.
    pub(crate) const fn repeat(mut self, mut count: usize) -> Self {
        let mut whole = if count % 2 == 1 { self } else { Self::EMPTY };
        while count > 1 {
            count /= 2;
            self = self.then(self);
            if count % 2 == 1 {
                whole = whole.then(self);
            }
        }
        whole
    }

    #[inline]
    pub(crate) const fn hash(self) -> u64 {
        self.hash
    }
}

/// `a * b + c` modulo `MODULUS`, for arguments below it.
#[inline]
const fn multiply_add(a: u64, b: u64, c: u64) -> u64 {
    let wide = a as u128 * b as u128 + c as u128;
    // 2^61 is 1 modulo `MODULUS`, so the high bits fold onto the low ones with no division.
    let folded = (wide as u64 & MODULUS) + (wide >> 61) as u64;
    if folded >= MODULUS { folded - MODULUS } else { folded }
}
