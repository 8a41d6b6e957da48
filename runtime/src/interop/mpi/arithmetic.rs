//! How each reduction combines each type of scalar.
//!
//! MPI's own operations serve only for sums and products of floats, and for sums that cannot
//! overflow. Its minimum and maximum may drop a NaN, and its integers wrap. An integer is *widened*
//! on the way, so that whether a result fits never depends on the order in which ranks are taken.

use core::ffi::{c_int, c_void};

use mpi::collective::{SystemOperation, UnsafeUserFunction};
use mpi::ffi::MPI_Datatype;
use zerocopy::{FromBytes, Immutable, IntoBytes};

use crate::Scalar;

/// How a reduction combines the values that the ranks have in one place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reduction {
    /// Their sum. For integers it is exact, or an error if it does not fit their type.
    Sum,
    /// Their product, exact for integers in the same way.
    Product,
    /// The least. It is NaN if any is, and -0.0 is below 0.0. For `bool`, whether all are true.
    Min,
    /// The greatest, in the same way. For `bool`, whether any is true.
    Max,
}

/// One reduction of one type of scalar.
pub(super) struct Method {
    /// What MPI combines is `operand` bytes, made of `unit`s.
    pub(super) operand: usize,
    pub(super) unit: Scalar,
    pub(super) operation: Operation,
    /// Unless the operands are the scalars themselves.
    pub(super) widening: Option<Widening>,
}

pub(super) enum Operation {
    System(SystemOperation),
    /// It takes operands at any alignment.
    Own(UnsafeUserFunction),
}

pub(super) struct Widening {
    /// Makes operands of scalars.
    pub(super) widen: fn(&[u8], &mut [u8]),
    /// Makes scalars of operands, or gives the index of the first that does not fit.
    pub(super) narrow: fn(&[u8], &mut [u8]) -> Result<(), usize>,
}

impl Method {
    /// The method, or why there is none.
    pub(super) fn of(reduction: Reduction, scalar: Scalar) -> Result<Self, &'static str> {
        let is_arithmetic = matches!(reduction, Reduction::Sum | Reduction::Product);
        Ok(match scalar {
            Scalar::Bool | Scalar::Char if is_arithmetic => {
                return Err("a `bool` or `char` has no sum or product; convert it to an integer");
            }
            Scalar::U8 | Scalar::Bool => Self::integer::<u8, i64>(reduction, scalar),
            Scalar::I8 => Self::integer::<i8, i64>(reduction, scalar),
            Scalar::U16 => Self::integer::<u16, i64>(reduction, scalar),
            Scalar::I16 => Self::integer::<i16, i64>(reduction, scalar),
            Scalar::U32 | Scalar::Char => Self::integer::<u32, i64>(reduction, scalar),
            Scalar::I32 => Self::integer::<i32, i64>(reduction, scalar),
            Scalar::U64 => Self::integer::<u64, i128>(reduction, scalar),
            Scalar::I64 => Self::integer::<i64, i128>(reduction, scalar),
            Scalar::U128 => Self::integer::<u128, I256>(reduction, Scalar::U64),
            Scalar::I128 => Self::integer::<i128, I256>(reduction, Scalar::U64),
            Scalar::F32 => Self::float::<f32>(reduction, scalar),
            Scalar::F64 => Self::float::<f64>(reduction, scalar),
            #[cfg(feature = "half")]
            Scalar::F16 => Self::float::<f32>(reduction, Scalar::F32).widened::<half::f16, f32>(),
            #[cfg(feature = "half")]
            Scalar::Bf16 => Self::float::<f32>(reduction, Scalar::F32).widened::<half::bf16, f32>(),
            #[cfg(not(feature = "half"))]
            Scalar::F16 | Scalar::Bf16 => return Err("half floats need the `half` feature"),
            Scalar::Byte => return Err("plain bytes are not numbers; select the fields that are"),
        })
    }

    fn integer<T: Narrow<W> + Plain + Ordered, W: Exact>(
        reduction: Reduction,
        unit: Scalar,
    ) -> Self {
        match reduction {
            Reduction::Sum if size_of::<W>() == size_of::<i64>() => {
                Self::system(SystemOperation::sum(), Scalar::I64).widened::<T, W>()
            }
            Reduction::Sum => Self::own::<W, Sum>(Scalar::I64).widened::<T, W>(),
            Reduction::Product => Self::own::<W, Product>(Scalar::I64).widened::<T, W>(),
            Reduction::Min => Self::own::<T, Min>(unit),
            Reduction::Max => Self::own::<T, Max>(unit),
        }
    }

    fn float<T: Plain + Ordered>(reduction: Reduction, unit: Scalar) -> Self {
        match reduction {
            Reduction::Sum => Self::system(SystemOperation::sum(), unit),
            Reduction::Product => Self::system(SystemOperation::product(), unit),
            Reduction::Min => Self::own::<T, Min>(unit),
            Reduction::Max => Self::own::<T, Max>(unit),
        }
    }

    fn system(operation: SystemOperation, unit: Scalar) -> Self {
        Self { operand: unit.size(), unit, operation: Operation::System(operation), widening: None }
    }

    fn own<T: Plain, O: Operator<T>>(unit: Scalar) -> Self {
        let operation = Operation::Own(combine::<T, O>);
        Self { operand: size_of::<T>(), unit, operation, widening: None }
    }

    fn widened<T: Narrow<W>, W: Plain>(self) -> Self {
        Self { widening: Some(Widening { widen: widen::<T, W>, narrow: narrow::<T, W> }), ..self }
    }
}

/// # Safety
/// As MPI calls it for a datatype of the size of `T`: `from` and `into` each hold `len` of them.
unsafe extern "C" fn combine<T: Plain, O: Operator<T>>(
    from: *mut c_void,
    into: *mut c_void,
    len: *mut c_int,
    _: *mut MPI_Datatype,
) {
    // SAFETY: the caller's, and any bytes are a `T`.
    unsafe {
        for index in 0..*len as usize {
            let (from, into) = (from.cast::<T>().add(index), into.cast::<T>().add(index));
            into.write_unaligned(O::apply(from.read_unaligned(), into.read_unaligned()));
        }
    }
}

fn widen<T: Narrow<W>, W: Plain>(scalars: &[u8], operands: &mut [u8]) {
    let scalars = scalars.chunks_exact(size_of::<T::Bits>());
    for (scalar, operand) in scalars.zip(operands.chunks_exact_mut(size_of::<W>())) {
        operand.copy_from_slice(T::widen(read(scalar)).as_bytes());
    }
}

fn narrow<T: Narrow<W>, W: Plain>(operands: &[u8], scalars: &mut [u8]) -> Result<(), usize> {
    let scalars = scalars.chunks_exact_mut(size_of::<T::Bits>());
    for (index, (scalar, operand)) in scalars.zip(operands.chunks_exact(size_of::<W>())).enumerate()
    {
        scalar.copy_from_slice(T::narrow(read(operand)).ok_or(index)?.as_bytes());
    }
    Ok(())
}

fn read<T: Plain>(bytes: &[u8]) -> T {
    T::read_from_bytes(bytes).expect("a chunk is one value")
}

trait Plain: FromBytes + IntoBytes + Immutable + Copy {}

impl<T: FromBytes + IntoBytes + Immutable + Copy> Plain for T {}

trait Operator<T> {
    fn apply(a: T, b: T) -> T;
}

macro_rules! operators {
    ($($operator:ident = $bound:ident::$method:ident;)*) => {$(
        struct $operator;

        impl<T: $bound> Operator<T> for $operator {
            fn apply(a: T, b: T) -> T {
                a.$method(b)
            }
        }
    )*};
}
operators! {
    Sum = Exact::plus;
    Product = Exact::times;
    Min = Ordered::least;
    Max = Ordered::greatest;
}

trait Ordered {
    fn least(self, other: Self) -> Self;
    fn greatest(self, other: Self) -> Self;
}

/// An integer that holds any sum of `i32::MAX` narrower ones. A product that outgrows it sticks at
/// a value that none of those has, until it meets a zero.
trait Exact: Plain {
    fn plus(self, other: Self) -> Self;
    fn times(self, other: Self) -> Self;
}

/// A scalar that is combined as a `W`.
trait Narrow<W> {
    type Bits: Plain;

    fn widen(bits: Self::Bits) -> W;
    fn narrow(wide: W) -> Option<Self::Bits>;
}

macro_rules! ordered_integers {
    ($($type:ty)*) => {$(
        impl Ordered for $type {
            fn least(self, other: Self) -> Self {
                self.min(other)
            }

            fn greatest(self, other: Self) -> Self {
                self.max(other)
            }
        }
    )*};
}
ordered_integers!(u8 i8 u16 i16 u32 i32 u64 i64 u128 i128);

macro_rules! ordered_floats {
    ($($type:ty)*) => {$(
        impl Ordered for $type {
            fn least(self, other: Self) -> Self {
                let least = core::cmp::min_by(self, other, Self::total_cmp);
                if self.is_nan() || other.is_nan() { Self::NAN } else { least }
            }

            fn greatest(self, other: Self) -> Self {
                let greatest = core::cmp::max_by(self, other, Self::total_cmp);
                if self.is_nan() || other.is_nan() { Self::NAN } else { greatest }
            }
        }
    )*};
}
ordered_floats!(f32 f64);

macro_rules! widened_to {
    ($wide:ty: $($type:ty)*) => {
        impl Exact for $wide {
            fn plus(self, other: Self) -> Self {
                self + other
            }

            fn times(self, other: Self) -> Self {
                self.saturating_mul(other)
            }
        }

        $(impl Narrow<$wide> for $type {
            type Bits = Self;

            fn widen(bits: Self) -> $wide {
                bits.into()
            }

            fn narrow(wide: $wide) -> Option<Self> {
                wide.try_into().ok()
            }
        })*
    };
}
widened_to!(i64: u8 i8 u16 i16 u32 i32);
widened_to!(i128: u64 i64);

/// The low and the high half of a two's complement integer.
type I256 = [u128; 2];

impl Exact for I256 {
    fn plus(self, other: Self) -> Self {
        let (low, carry) = self[0].overflowing_add(other[0]);
        [low, self[1].wrapping_add(other[1]).wrapping_add(carry.into())]
    }

    fn times(self, other: Self) -> Self {
        let negated = |[low, high]: Self| [!low, !high].plus([1, 0]);
        let is_negative = |[_, high]: Self| high.cast_signed() < 0;
        let magnitude = |value| if is_negative(value) { negated(value) } else { value };
        let product = match [self, other].map(magnitude) {
            [[0, 0], _] | [_, [0, 0]] => [0, 0],
            [[a, 0], [b, 0]] => a.checked_mul(b).map_or([0, 1], |low| [low, 0]),
            _ => [0, 1],
        };
        if is_negative(self) == is_negative(other) { product } else { negated(product) }
    }
}

macro_rules! widened_to_256 {
    ($($type:ty, $high:expr;)*) => {$(
        impl Narrow<I256> for $type {
            type Bits = Self;

            fn widen(bits: Self) -> I256 {
                [bits as u128, $high(bits)]
            }

            fn narrow(wide: I256) -> Option<Self> {
                Some(wide[0] as Self).filter(|&bits| Self::widen(bits) == wide)
            }
        }
    )*};
}
widened_to_256! {
    u128, |_| 0;
    i128, |bits| (bits >> 127) as u128;
}

#[cfg(feature = "half")]
macro_rules! half_floats {
    ($($type:ty)*) => {$(
        impl Narrow<f32> for $type {
            type Bits = u16;

            fn widen(bits: u16) -> f32 {
                Self::from_bits(bits).to_f32()
            }

            fn narrow(wide: f32) -> Option<u16> {
                Some(Self::from_f32(wide).to_bits())
            }
        }
    )*};
}
#[cfg(feature = "half")]
half_floats!(half::f16 half::bf16);
