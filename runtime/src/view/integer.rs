//! Any primitive integer as a subscript.

/// The primitive integers.
///
/// # Safety
/// The type is a primitive integer, signed as `SIGNED` says, and `surely_within` is right when it
/// says yes.
#[diagnostic::on_unimplemented(
    message = "an index, a bound or a step must be an integer, not `{Self}`",
    label = "not an integer",
    note = "mark a range that a variable holds, as in `a[@range]`",
    note = "an index list or a mask needs subscripts of its own, as in `a[list[..]]`"
)]
pub unsafe trait Integer: Copy {
    /// Whether it has negative values.
    const SIGNED: bool;

    /// A quick test that every entry lies in `low..=high`, which may say no when they do. It has no
    /// early exit and only cheap operations, so that it vectorises without any CPU feature.
    fn surely_within(entries: impl Iterator<Item = Self>, low: i128, high: i128) -> bool;
}

macro_rules! integers {
    ($($unsigned:ty, $signed:ty;)*) => {$(
        integers!(@ $unsigned, $unsigned);
        integers!(@ $signed, $unsigned);
    )*};
    (@ $integer:ty, $unsigned:ty) => {
        // SAFETY: only primitive integers are listed. `surely_within` says yes only if each entry's
        // wrapped distance from `low` is at most that of `high`, both clamped to the type.
        #[diagnostic::do_not_recommend]
        unsafe impl Integer for $integer {
            const SIGNED: bool = <$integer>::MIN != 0;

            #[inline]
            fn surely_within(entries: impl Iterator<Item = Self>, low: i128, high: i128) -> bool {
                let (low, high) = (low.max(wide(Self::MIN)), high.min(wide(Self::MAX)));
                let span = high.abs_diff(low) as $unsigned;
                let distances = entries.map(|entry| entry.wrapping_sub(low as Self) as $unsigned);
                if low > high {
                    false
                } else if Self::BITS <= 32 {
                    let mask = |distance| <$unsigned>::from(distance > span).wrapping_neg();
                    distances.fold(0, |outside, distance| outside | mask(distance)) == 0
                } else {
                    // SSE2 cannot compare 64-bit lanes, but a borrow shows in the top bit.
                    let bits = distances.fold(span, |bits, d| bits | d | span.wrapping_sub(d));
                    bits.leading_zeros() > 0
                }
            }
        }
    };
}
integers!(u8, i8; u16, i16; u32, i32; u64, i64; u128, i128; usize, isize;);

/// `value` as an `i128`. A `u128` too large for that saturates, which is past every axis too.
#[inline]
pub const fn wide<I: Integer>(value: I) -> i128 {
    // A trait's method cannot be called in `const`, so the bits are read instead.
    let bits = &raw const value;
    // SAFETY: `Integer` promises a primitive integer, and each arm reads one of its size.
    unsafe {
        match (size_of::<I>(), I::SIGNED) {
            (1, false) => *bits.cast::<u8>() as i128,
            (2, false) => *bits.cast::<u16>() as i128,
            (4, false) => *bits.cast::<u32>() as i128,
            (8, false) => *bits.cast::<u64>() as i128,
            (1, true) => *bits.cast::<i8>() as i128,
            (2, true) => *bits.cast::<i16>() as i128,
            (4, true) => *bits.cast::<i32>() as i128,
            (8, true) => *bits.cast::<i64>() as i128,
            (_, false) if *bits.cast::<i128>() < 0 => i128::MAX,
            _ => *bits.cast::<i128>(),
        }
    }
}

/// `-value`, so that `::-step` serves for an unsigned `step` too.
#[inline]
pub const fn negated<I: Integer>(value: I) -> i128 {
    wide(value).saturating_neg()
}
