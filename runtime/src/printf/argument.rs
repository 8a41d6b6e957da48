//! The Rust values that can be printed, and the words that stand for them.

use alloc::string::String;

use super::directive::{Cast, Kind, Type};
use super::format::Format;
use crate::Error;
use crate::notation::extent::Fixed;

/// A value that a directive can print. The trait is sealed.
///
/// | Directive | Takes |
/// |---|---|
/// | `%d %i %o %u %x %X %c`, and a `*` | any primitive integer, `bool` or `char` |
/// | `%f %F %e %E %g %G %a %A` | `f32` or `f64` |
/// | `%s` | a `str` or `String` equal to one of the format's strings |
/// | `%p` | a raw pointer |
/// | a vector, such as `%v4hlf` | an array of as many integers or floats |
///
/// A reference to any of these serves too.
pub trait Argument: Erased {}

impl<T: Value + ?Sized> Argument for T {}

/// Argument `index` of `format`.
#[derive(Clone, Copy)]
pub struct Parameter<'a> {
    pub(super) format: &'a Format<'a>,
    pub(super) index: usize,
    pub(super) cast: Cast,
}

/// [`Value`], for arguments whose types are compared with the format at run time.
pub trait Erased {
    fn argument_type(&self) -> Type;

    /// Writes a word for each lane to the start of `words`.
    fn write_words(&self, parameter: Parameter<'_>, words: &mut [u64]) -> Result<(), Error>;
}

impl<T: Value + ?Sized> Erased for T {
    fn argument_type(&self) -> Type {
        T::TYPE
    }

    fn write_words(&self, parameter: Parameter<'_>, words: &mut [u64]) -> Result<(), Error> {
        words[..T::TYPE.lanes].copy_from_slice(self.words(parameter)?.as_ref());
        Ok(())
    }
}

/// What `printf!` knows of an argument from its type.
#[diagnostic::on_unimplemented(
    message = "printf cannot record a `{Self}`",
    label = "not a number, a string, a raw pointer or an array of numbers",
    note = "a record holds only raw values; pass the fields one by one, each with its directive"
)]
pub trait Value {
    /// Its kind and its lanes.
    const TYPE: Type;

    /// A type of that kind with no generic parameter.
    type Scalar: Value + ?Sized;
    /// The number of lanes, as an extent.
    type Lanes;

    /// A word for each lane.
    type Words: AsRef<[u64]>;

    /// What a record holds of it.
    fn words(&self, parameter: Parameter<'_>) -> Result<Self::Words, Error>;
}

/// What can be a lane of a vector.
pub trait Number: Value + Copy {
    fn word(self, parameter: Parameter<'_>) -> Result<u64, Error>;
}

/// Implements [`Value`] for a type that is one word.
macro_rules! scalar {
    ($kind:ident, [$($generics:tt)*] $type:ty as $Scalar:ty, |$value:ident, $parameter:tt| $word:expr) => {
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Value for $type {
            const TYPE: Type = Type::scalar(Kind::$kind);
            type Scalar = $Scalar;
            type Lanes = Fixed<1>;
            type Words = [u64; 1];

            #[inline]
            fn words(&self, $parameter: Parameter<'_>) -> Result<[u64; 1], Error> {
                let $value = self;
                Ok([$word])
            }
        }
    };
}

macro_rules! numbers {
    ($kind:ident, |$value:ident, $parameter:tt| $word:expr, $($number:ty)*) => {$(
        scalar!($kind, [] $number as Self, |number, parameter| number.word(parameter)?);

        impl Number for $number {
            #[inline]
            fn word(self, $parameter: Parameter<'_>) -> Result<u64, Error> {
                let $value = self;
                Ok($word)
            }
        }
    )*};
}

/// The word for an integer of `size` bytes, which has been extended by its own sign.
#[inline(always)]
fn integer(extended: u64, size: usize, cast: Cast) -> u64 {
    match cast {
        Cast::Unsigned if size <= 4 => u64::from(extended as u32),
        Cast::Character => u64::from(extended as u8),
        _ => extended,
    }
}

/// The word for a 128-bit integer that needs `bits` bits, and ends in `low`.
#[inline]
fn wide_integer(low: u64, bits: u32, parameter: Parameter<'_>) -> Result<u64, Error> {
    if bits <= u64::BITS || matches!(parameter.cast, Cast::Narrow | Cast::Character) {
        return Ok(integer(low, size_of::<u128>(), parameter.cast));
    }
    Err(Error::BadArgument {
        call: "printf",
        argument: "the number of bits in arguments",
        entry: Some(parameter.index),
        value: bits.into(),
        rule: "it must be printed in parts, since a record holds at most",
        limit: u64::BITS.into(),
    })
}

#[inline]
fn character(value: char, cast: Cast) -> u64 {
    if cast != Cast::Character {
        return value.into();
    }
    let mut bytes = [0; 8];
    value.encode_utf8(&mut bytes);
    u64::from_le_bytes(bytes)
}

numbers!(
    Integer,
    |n, at| integer(n as u64, size_of::<Self>(), at.cast),
    u8 u16 u32 u64 usize i8 i16 i32 i64 isize bool
);
numbers!(Integer, |n, at| wide_integer(n as u64, 128 - n.leading_zeros(), at)?, u128);
numbers!(
    Integer,
    |n, at| {
        let bits = if n < 0 { 129 - n.leading_ones() } else { 128 - n.leading_zeros() };
        wide_integer(n as u64, bits, at)?
    },
    i128
);
numbers!(Integer, |value, at| character(value, at.cast), char);
numbers!(Float, |x, _| x.to_bits(), f64);
// Rust leaves the sign of a widened NaN open, and `-nan` shows it.
numbers!(Float, |x, _| f64::from(x).abs().to_bits() | u64::from(x.is_sign_negative()) << 63, f32);

scalar!(Pointer, [T: ?Sized] *const T as *const (), |pointer, _| pointer.addr() as u64);
scalar!(Pointer, [T: ?Sized] *mut T as *const (), |pointer, _| pointer.addr() as u64);
scalar!(String, [] str as Self, |string, at| at.format.string_index(string, at.index)?);
scalar!(String, [] String as Self, |string, at| at.format.string_index(string, at.index)?);

#[diagnostic::do_not_recommend]
impl<T: Number, const LANES: usize> Value for [T; LANES] {
    const TYPE: Type = Type { lanes: LANES, ..T::TYPE };
    type Scalar = T::Scalar;
    type Lanes = Fixed<LANES>;
    type Words = [u64; LANES];

    #[inline]
    fn words(&self, parameter: Parameter<'_>) -> Result<[u64; LANES], Error> {
        let mut words = [0; LANES];
        for (word, lane) in words.iter_mut().zip(self) {
            *word = lane.word(parameter)?;
        }
        Ok(words)
    }
}

macro_rules! references {
    ($($reference:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: Value + ?Sized> Value for $reference {
            const TYPE: Type = T::TYPE;
            type Scalar = T::Scalar;
            type Lanes = T::Lanes;
            type Words = T::Words;

            #[inline]
            fn words(&self, parameter: Parameter<'_>) -> Result<T::Words, Error> {
                T::words(self, parameter)
            }
        }
    )*};
}

references!(&T, &mut T);
