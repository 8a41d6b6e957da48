//! What each reduction does to values of each type.

use core::marker::PhantomData;
use core::mem::MaybeUninit;

use super::formula::{Accumulator, Slots};
use super::kernel::is;
use crate::Error;

/// The types that `#sum` and `#product` take: the primitive numbers, and with their features those of
/// `half` and `num-complex`. It is a bound for generic code.
///
/// ```
/// use stridewise::{Summand, section};
///
/// fn total<T: Summand>(values: &[T]) -> T {
///     section![#sum(values[..])]
/// }
/// assert_eq!((total(&[1, 2]), total(&[0.5, 0.25])), (3, 0.75));
/// ```
#[diagnostic::on_unimplemented(
    message = "`#sum` and `#product` take numbers, not `{Self}`",
    label = "not a `Summand`",
    note = "`#count` counts `bool`s; for another type, iterate, as in `section![a[..] * b[..]].sum()`"
)]
pub trait Summand: Reducible<Sum, Output = Self> + Reducible<Product, Output = Self> {}

/// The types that `#min`, `#max`, `#argmin` and `#argmax` take. A value that differs from itself is a NaN.
///
/// ```
/// use stridewise::{Ordered, section};
///
/// #[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
/// struct Kelvin(f64);
///
/// impl Ordered for Kelvin {
///     const LEAST: Self = Kelvin(f64::NEG_INFINITY);
///     const GREATEST: Self = Kelvin(f64::INFINITY);
/// }
/// assert_eq!(section![#max([Kelvin(4.2), Kelvin(77.0)][..])], Kelvin(77.0));
/// ```
#[diagnostic::on_unimplemented(
    message = "`#min`, `#max`, `#argmin` and `#argmax` take numbers, not `{Self}`",
    label = "not `Ordered`",
    note = "compare a field, implement `stridewise::Ordered`, or iterate, as in `section![a[..]].iter().max()`"
)]
pub trait Ordered: Copy + PartialOrd + Send + Sync {
    /// No value is less than this.
    const LEAST: Self;
    /// No value is greater than this.
    const GREATEST: Self;
}

/// A value that `Op` can reduce. An accumulator has two halves, which are kept in separate arrays so
/// that both can be vectors.
#[diagnostic::on_unimplemented(message = "this reduction cannot take `{Self}`")]
pub trait Reducible<Op>: Copy {
    type First: Copy;
    type Second: Copy + PartialEq;
    type Output: Copy;

    /// The accumulator of no values.
    const START: Total<Op, Self>;
    /// How many accumulators a row is dealt among, so that they fill some vectors, and the most values that
    /// one is given between two merges. The optimiser regroups exact arithmetic by itself.
    const LANES: usize = 1;
    const RUN: usize = 4096;
    /// Whether `add` uses the position, and so must be given the values in the written order.
    const COUNTS: bool = false;
    const EMPTY: Option<&'static Error> = None;
    const OVERFLOW: Option<&'static Error> = None;

    /// Takes in the value that is at `position` in the written order.
    fn add(self, total: Total<Op, Self>, position: usize) -> Total<Op, Self>;
    fn merge(a: Total<Op, Self>, b: Total<Op, Self>) -> Total<Op, Self>;
    /// If it `COUNTS`, the second half once the value at `position` has won.
    #[inline(always)]
    fn place(_position: usize) -> Self::Second {
        Self::START.1
    }
    /// The result, unless it overflows. If it cannot, a `First` of that type with no `Second` is kept as it is.
    fn finish(total: Total<Op, Self>) -> Option<Self::Output>;

    /// The accumulator of at most 32,768 `values`, taken in order.
    #[inline(always)]
    fn of_few(values: impl Values<Self>) -> Total<Op, Self> {
        let mut total = Self::START;
        values.each(
            #[inline(always)]
            |value, position| total = value.add(total, position),
        );
        total
    }
}

/// An accumulator.
pub type Total<Op, V> = (<V as Reducible<Op>>::First, <V as Reducible<Op>>::Second);

/// Gives values, and their positions in the written order.
pub trait Values<V> {
    fn each(self, visit: impl FnMut(V, usize));
}

/// Names a reduction, and lets the compiler know its result before it knows which number `V` is.
pub struct Operation<Op, V, Output>(PhantomData<fn(Op, V) -> Output>);

impl<Op, V, Output> Clone for Operation<Op, V, Output> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<Op, V, Output> Copy for Operation<Op, V, Output> {}

#[derive(Clone)]
pub struct Sum;
#[derive(Clone)]
pub struct Product;
#[derive(Clone)]
pub struct Extreme<const GREATEST: bool>;
#[derive(Clone)]
pub struct Place<const GREATEST: bool>;
#[derive(Clone)]
pub struct Count;

/// The reductions, by the names that follow `#`.
pub mod named {
    use super::*;

    macro_rules! named {
        ($($name:ident$(<$V:ident: $bound:ident>)?: $Op:ty, $Value:ty => $Output:ty;)*) => {$(
            #[doc = concat!("`#", stringify!($name), "`")]
            #[inline(always)]
            pub fn $name$(<$V: $bound>)?() -> Operation<$Op, $Value, $Output> {
                Operation(PhantomData)
            }
        )*};
    }
    named! {
        sum<V: Summand>: Sum, V => V;
        product<V: Summand>: Product, V => V;
        min<V: Ordered>: Extreme<false>, V => V;
        max<V: Ordered>: Extreme<true>, V => V;
        argmin<V: Ordered>: Place<false>, V => usize;
        argmax<V: Ordered>: Place<true>, V => usize;
        any: Truth<true>, bool => bool;
        all: Truth<false>, bool => bool;
        count: Count, bool => usize;
    }
}

/// The `T`s in four vectors, within limits.
pub(crate) const fn lanes<T>() -> usize {
    match size_of::<T>() {
        ..=4 => 32,
        5..=8 => 16,
        _ => 8,
    }
}

/// Implements [`Reducible`] with the arithmetic given as closures.
macro_rules! reducible {
    (
        [$($generics:tt)*] $Op:ty, $Value:ty => $Output:ty, $First:ty, $Second:ty, $start:expr;
        $(const $NAME:ident: $Type:ty = $constant:expr;)*
        add |$value:tt, $total:pat_param, $position:pat_param| $add:expr;
        merge |$a:pat_param, $b:pat_param| $merge:expr;
        finish |$last:pat_param| $finish:expr;
        $(place |$winner:ident| $place:expr;)?
        $(few |$values:ident| $few:expr;)?
    ) => {
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> $crate::compute::operations::Reducible<$Op> for $Value {
            type First = $First;
            type Second = $Second;
            type Output = $Output;

            const START: ($First, $Second) = $start;
            $(const $NAME: $Type = $constant;)*

            #[inline(always)]
            fn add(self, $total: ($First, $Second), $position: usize) -> ($First, $Second) {
                let $value = self;
                $add
            }

            #[inline(always)]
            fn merge($a: ($First, $Second), $b: ($First, $Second)) -> ($First, $Second) {
                $merge
            }

            #[inline(always)]
            fn finish($last: ($First, $Second)) -> Option<$Output> {
                $finish
            }

            $(#[inline(always)]
            fn place($winner: usize) -> $Second {
                $place
            })?

            $(#[inline(always)]
            fn of_few($values: impl Values<Self>) -> ($First, $Second) {
                $few
            })?
        }
    };
}

/// Makes a [`Summand`] of a type that rounds. It is added and multiplied as a `$Wide`.
macro_rules! inexact {
    ($Value:ty as $Wide:ty, $zero:expr, $one:expr, $narrow:expr) => {
        #[diagnostic::do_not_recommend]
        impl $crate::Summand for $Value {}
        $crate::compute::operations::inexact!(@ Sum, +, $zero, $Value, $Wide, $narrow);
        $crate::compute::operations::inexact!(@ Product, *, $one, $Value, $Wide, $narrow);
    };
    (@ $Op:ident, $op:tt, $start:expr, $Value:ty, $Wide:ty, $narrow:expr) => {
        $crate::compute::operations::reducible! {
            [] $crate::compute::operations::$Op, $Value => $Value, $Wide, (), ($start, ());
            const LANES: usize = $crate::compute::operations::lanes::<$Wide>();
            const RUN: usize = 64;
            add |value, total, _| (total.0 $op <$Wide>::from(value), ());
            merge |a, b| (a.0 $op b.0, ());
            finish |total| Some($narrow(total.0));
        }
    };
}
pub(crate) use {inexact, reducible};

inexact!(f32 as f32, 0.0, 1.0, f32::from);
inexact!(f64 as f64, 0.0, 1.0, f64::from);

/// Sums of integers that are at most half as wide as an `i64`. A run cannot overflow that, and a merge that
/// does leaves its least value for good.
macro_rules! narrow_sums {
    ($($Value:ty)*) => {$(
        reducible! {
            [] Sum, $Value => $Value, i64, (), (0, ());
            const OVERFLOW: Option<&Error> =
                Some(&Error::ReductionOverflow { reduction: "sum", scalar: stringify!($Value) });
            add |value, (sum, ()), _| (sum + i64::from(value), ());
            merge |(a, ()), (b, ())| (a.checked_add(b).filter(|_| a.min(b) > i64::MIN).unwrap_or(i64::MIN), ());
            finish |(sum, ())| <$Value>::try_from(sum).ok();
            // In 32 bits, the upper halves cannot overflow, and tell how often the whole sum has wrapped.
            few |values| {
                let (mut wrapped, mut upper) = (0u32, 0i32);
                values.each(#[inline(always)] |value, _| {
                    wrapped = wrapped.wrapping_add(value as u32);
                    upper += value.unbounded_shr(16) as i32;
                });
                ((i64::from(upper) << 16) + i64::from(wrapped.wrapping_sub((upper as u32) << 16)), ())
            };
        }
    )*};
}
narrow_sums!(u8 u16 u32 i8 i16 i32);

/// Sums of wider ones. The low `$half` bits of the values are kept apart from the rest, each in a `$Wide`,
/// so that a run cannot overflow; a merge carries from one to the other.
macro_rules! wide_sums {
    ($Wide:ty, $half:literal: $($Value:ty)*) => {$(
        reducible! {
            [] Sum, $Value => $Value, $Wide, $Wide, (0, 0);
            const OVERFLOW: Option<&Error> =
                Some(&Error::ReductionOverflow { reduction: "sum", scalar: stringify!($Value) });
            add |value, (low, high), _| {
                let upper = value.unbounded_shr($half) as $Wide;
                (low + (value as $Wide & ((1 << $half) - 1)), high + upper)
            };
            merge |a, b| ((a.0 + b.0) & ((1 << $half) - 1), a.1.saturating_add(b.1).saturating_add((a.0 + b.0) >> $half));
            finish |(low, high)| {
                let (low, high) = ((low & ((1 << $half) - 1)) as i128, high.saturating_add(low >> $half) as i128);
                match high.checked_mul(1 << $half) {
                    Some(upper) => <$Value>::try_from(upper + low).ok(),
                    None => <$Value>::try_from(u128::try_from(high).ok()?.checked_mul(1 << $half)? + low as u128).ok(),
                }
            };
        }
    )*};
}
wide_sums!(i64, 32: u64 usize i64 isize);
wide_sums!(i128, 64: u128 i128);

/// Products of integers. One keeps its magnitude, and a bit each for a negative sign and for having
/// overflowed, which only a 0 undoes. So it is exact whatever the order, as the sums are.
macro_rules! products {
    ($($Value:ty)*) => {$(
        #[diagnostic::do_not_recommend]
        impl Summand for $Value {}

        reducible! {
            [] Product, $Value => $Value, u128, u8, (1, 0);
            const OVERFLOW: Option<&Error> =
                Some(&Error::ReductionOverflow { reduction: "product", scalar: stringify!($Value) });
            add |value, total, _| multiply(total, (value.abs_diff(0) as u128, u8::from(value.cmp(&0).is_lt())));
            merge |a, b| multiply(a, b);
            finish |(magnitude, bits)| match (magnitude, bits) {
                (0, _) | (_, 0) => <$Value>::try_from(magnitude).ok(),
                (_, NEGATIVE) => <$Value>::try_from(0i128.checked_sub_unsigned(magnitude)?).ok(),
                _ => None,
            };
        }
    )*};
}
products!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

const NEGATIVE: u8 = 1;
const OVERFLOWED: u8 = 2;

#[inline]
fn multiply(a: (u128, u8), b: (u128, u8)) -> (u128, u8) {
    let bits = (a.1 ^ b.1) & NEGATIVE | (a.1 | b.1) & OVERFLOWED;
    a.0.checked_mul(b.0).map_or((1, bits | OVERFLOWED), |magnitude| (magnitude, bits))
}

macro_rules! ordered {
    ($least:ident, $greatest:ident: $($Value:ty)*) => {$(
        #[diagnostic::do_not_recommend]
        impl $crate::Ordered for $Value {
            const LEAST: Self = Self::$least;
            const GREATEST: Self = Self::$greatest;
        }
    )*};
}
#[cfg(feature = "half")]
pub(crate) use ordered;

ordered!(MIN, MAX: u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize char);
ordered!(NEG_INFINITY, INFINITY: f32 f64);

#[diagnostic::do_not_recommend]
impl Ordered for bool {
    const LEAST: Self = false;
    const GREATEST: Self = true;
}

#[inline(always)]
#[allow(clippy::eq_op, reason = "only a NaN differs from itself")]
fn is_nan<V: Ordered>(value: V) -> bool {
    value != value
}

#[inline(always)]
fn beats<V: Ordered, const GREATEST: bool>(value: V, best: V) -> bool {
    if GREATEST { value > best } else { value < best }
}

reducible! {
    [V: Ordered, const GREATEST: bool] Extreme<GREATEST>, V => V, V, (), (if GREATEST { V::LEAST } else { V::GREATEST }, ());
    const LANES: usize = lanes::<V>();
    const RUN: usize = 256;
    const EMPTY: Option<&Error> = Some(&Error::EmptyReduction { reduction: if GREATEST { "max" } else { "min" } });
    add |value, (best, ()), _| (if beats::<V, GREATEST>(value, best) | is_nan(value) { value } else { best }, ());
    merge |a, (value, ())| Reducible::<Extreme<GREATEST>>::add(value, a, 0);
    finish |(best, ())| Some(best);
}

// If nothing beats the start, every value equals it, and the first is at 0.
reducible! {
    [V: Ordered, const GREATEST: bool] Place<GREATEST>, V => usize, V, usize,
        (if GREATEST { V::LEAST } else { V::GREATEST }, 0);
    const LANES: usize = 16;
    const RUN: usize = 256;
    const COUNTS: bool = true;
    const EMPTY: Option<&Error> = Some(&Error::EmptyReduction { reduction: if GREATEST { "argmax" } else { "argmin" } });
    add |value, (best, place), position| {
        let wins = displaces::<V, GREATEST>(value, best);
        (if wins { value } else { best }, if wins { position } else { place })
    };
    merge |a, b| {
        let wins = displaces::<V, GREATEST>(b.0, a.0) | (!displaces::<V, GREATEST>(a.0, b.0) & (b.1 < a.1));
        (if wins { b.0 } else { a.0 }, if wins { b.1 } else { a.1 })
    };
    finish |(_, place)| Some(place);
    place |position| position;
}

/// Whether `value` beats `best` or is the first NaN. Both tests are made, so that there is no branch.
#[inline(always)]
#[allow(clippy::neg_cmp_op_on_partial_ord, reason = "a NaN is meant to pass")]
fn displaces<V: Ordered, const GREATEST: bool>(value: V, best: V) -> bool {
    !(if GREATEST { value <= best } else { value >= best }) & !is_nan(best)
}

#[derive(Clone)]
pub struct Truth<const ANY: bool>;

reducible! {
    [const ANY: bool] Truth<ANY>, bool => bool, u8, (), (0, ());
    add |value, (found, ()), _| (found | u8::from(value == ANY), ());
    merge |a, b| (a.0 | b.0, ());
    finish |(found, ())| Some((found != 0) == ANY);
}

reducible! {
    [] Count, bool => usize, usize, (), (0, ());
    add |value, (count, ()), _| (count + usize::from(value), ());
    merge |a, b| (a.0 + b.0, ());
    finish |(count, ())| Some(count);
}

/// The accumulators of `Op` for `V`, with the types erased.
#[inline]
pub(super) fn accumulator<Op, V: Reducible<Op>>() -> Accumulator {
    const { assert!(size_of::<V>() <= 256 && align_of::<V>() <= 64, "this type is too large to reduce") };
    const { assert!(size_of::<V::First>() > 0, "a type with one value has nothing to reduce") };
    Accumulator {
        size: size_of::<V::Output>(),
        run: V::RUN.min(256),
        block: V::LANES * V::RUN,
        counts: V::COUNTS,
        is_result: is::<V::First, V::Output>()
            && size_of::<V::Second>() == 0
            && V::OVERFLOW.is_none(),
        empty: V::EMPTY,
        overflow: V::OVERFLOW,
        start: start::<Op, V>,
        merge: merge::<Op, V>,
        finish: finish::<Op, V>,
    }
}

/// # Safety
/// Each half has room for `count`.
unsafe fn start<Op, V: Reducible<Op>>([first, second]: Slots, count: usize) {
    for slot in 0..count {
        // SAFETY: the caller's.
        unsafe {
            (*first.cast::<V::First>().add(slot), *second.cast::<V::Second>().add(slot)) = V::START
        };
    }
}

type Halves<'a, Op, V> =
    (&'a mut [<V as Reducible<Op>>::First], &'a mut [<V as Reducible<Op>>::Second]);

/// # Safety
/// The slots hold `count` accumulators, which nothing else uses during `'a`.
#[inline(always)]
unsafe fn halves<'a, Op, V: Reducible<Op>>(
    [first, second]: Slots,
    count: usize,
) -> Halves<'a, Op, V> {
    use core::slice::from_raw_parts_mut;
    // SAFETY: the caller's.
    unsafe { (from_raw_parts_mut(first.cast(), count), from_raw_parts_mut(second.cast(), count)) }
}

#[inline(always)]
fn merge_all<Op, V: Reducible<Op>>(into: Halves<'_, Op, V>, from: Halves<'_, Op, V>) {
    for (into, from) in into.0.iter_mut().zip(into.1).zip(from.0.iter().zip(&*from.1)) {
        (*into.0, *into.1) = V::merge((*into.0, *into.1), (*from.0, *from.1));
    }
}

/// # Safety
/// As for [`halves`], for both.
unsafe fn merge<Op, V: Reducible<Op>>(into: Slots, from: Slots, count: usize) {
    // SAFETY: the caller's.
    unsafe { merge_all::<Op, V>(halves::<Op, V>(into, count), halves::<Op, V>(from, count)) }
}

/// # Safety
/// As for [`halves`], for `lanes` rows of `width`, and `out` has room for one row of results.
unsafe fn finish<Op, V: Reducible<Op>>(
    slots: Slots,
    [mut lanes, width]: [usize; 2],
    out: *mut u8,
) -> bool {
    // SAFETY: the caller's.
    let ((first, second), out) = unsafe {
        let out = out.cast::<MaybeUninit<V::Output>>();
        (halves::<Op, V>(slots, lanes * width), core::slice::from_raw_parts_mut(out, width))
    };
    while lanes > 1 {
        let (len, kept) = (lanes * width, lanes.div_ceil(2) * width);
        let (first, second) = (first[..len].split_at_mut(kept), second[..len].split_at_mut(kept));
        merge_all::<Op, V>((first.0, second.0), (first.1, second.1));
        lanes = lanes.div_ceil(2);
    }
    let totals = out.iter_mut().zip(first.iter().zip(&*second));
    totals.fold(true, |fits, (out, total)| {
        let result = V::finish((*total.0, *total.1));
        // A store that is always made can be a vector's.
        *out = result.map_or(MaybeUninit::uninit(), MaybeUninit::new);
        fits & result.is_some()
    })
}
