pub use core::marker::PhantomData;

pub use stridewise_macros::printf as expand;

pub use super::argument::Value;
pub use crate::notation::concrete::{Axis, Erased};
pub use crate::notation::extent::Known;

use super::Format;
use super::argument;
use super::directive::{Cast, Kind, Type};
use super::error::explain;
use crate::Error;
use crate::describe::message::message;
use crate::notation::concrete::Erase;
use crate::notation::extent::{AnyStart, Extent};

/// [`Format::parse`], for a constant.
#[track_caller]
pub const fn format<'a>(name: &'a str, text: &'a str, strings: &'a [&'a str]) -> Format<'a> {
    match Format::parse(name, text, strings) {
        Ok(format) => format,
        Err(error @ Error::BadDirective { start, end, .. }) => {
            message!("`" [excerpt(text, start, end)] "`, " [explain(&error).as_str()]).panic()
        }
        Err(error) => explain(&error).panic(),
    }
}

/// `format`, if it takes `count` arguments.
#[track_caller]
pub const fn call<'a>(format: &'a Format<'a>, count: usize) -> &'a Format<'a> {
    match format.check_count(count) {
        Ok(()) => format,
        Err(error) => refuse(format, error),
    }
}

/// Proof that a `T` can be argument `index` of `format`.
pub struct Parameter<T: ?Sized> {
    untyped: argument::Parameter<'static>,
    value: PhantomData<fn(&T)>,
}

impl<T: ?Sized> Parameter<T> {
    /// `count` is how many arguments the call has.
    #[track_caller]
    pub const fn new(format: &'static Format<'static>, index: usize, count: usize) -> Self
    where
        T: Value,
    {
        check(format, index, count, T::TYPE);
        let cast = match format.argument(index) {
            Some((expected, _)) => expected.cast,
            None => Cast::Whole,
        };
        Self { untyped: argument::Parameter { format, index, cast }, value: PhantomData }
    }
}

/// An argument, of which only the kind and the lanes matter.
pub struct Given<'a, T: ?Sized>(pub &'a T);

impl<T: Value<Lanes: Erase<Axis<Tag>>> + ?Sized, Tag> Erase<(i32, Axis<Tag>)> for Given<'_, T> {
    type Concrete = (PhantomData<T::Scalar>, <T::Lanes as Erase<Axis<Tag>>>::Concrete);
    type Exact = ();
}

/// What cannot be recorded is left to [`words`] to refuse.
impl<T: ?Sized, Tag> Erase<(u8, Axis<Tag>)> for Given<'_, T> {
    type Concrete = (PhantomData<u8>, AnyStart);
    type Exact = ();
}

/// The check of [`Parameter::new`], for `cargo check` to make if the lanes are known.
#[track_caller]
pub const fn foresee<S: Value + ?Sized, Lanes: Known>(format: &Format, index: usize, count: usize) {
    if let Extent::Fixed(lanes) = Lanes::EXTENT {
        check(format, index, count, Type { lanes, ..S::TYPE });
    }
}

/// The words of an argument.
#[inline(always)]
#[track_caller]
pub fn words<T: Value + ?Sized>(value: &T, parameter: Parameter<T>) -> T::Words {
    match value.words(parameter.untyped) {
        Ok(words) => words,
        Err(error) => refuse(parameter.untyped.format, error),
    }
}

/// The word of a string literal, which is looked up at compile time.
#[track_caller]
pub const fn literal(format: &Format, index: usize, count: usize, string: &str) -> [u64; 1] {
    check(format, index, count, Type::scalar(Kind::String));
    match format.string_index(string, index) {
        Ok(word) => [word],
        Err(error) if count == format.arguments => refuse(format, error),
        Err(_) => [0],
    }
}

/// A wrong count shifts the arguments after it, so then only [`call`] speaks.
#[track_caller]
const fn check(format: &Format, index: usize, count: usize, actual: Type) {
    if count == format.arguments
        && let Some((expected, directive)) = format.argument(index)
        && let Err(error) = expected.admit(actual, index)
    {
        message!(
            "`" [format.name] "`: " [explain(&error).as_str()] " for `"
            [excerpt(format.text, directive.start, directive.end)] "`" [advice(expected, actual)]
        )
        .panic()
    }
}

const fn advice(expected: Type, actual: Type) -> &'static str {
    match (expected.kind, actual.kind) {
        _ if expected.lanes != actual.lanes => "; `%v<n>` takes an array of `n` numbers",
        (Kind::Float, Kind::Integer) => "; write `as f64`, or end the directive in `d`",
        (Kind::Integer, Kind::Float) => "; write `as i64`, or end the directive in `f`",
        (_, Kind::Integer) => "; `%d` prints an integer",
        (_, Kind::Float) => "; `%f` prints a float",
        (_, Kind::String) => "; `%s` prints a string",
        (_, Kind::Pointer) => "; `%p` prints a pointer",
    }
}

#[cold]
#[inline(never)]
#[track_caller]
pub(super) const fn refuse(format: &Format, error: Error) -> ! {
    message!("`" [format.name] "`: " [explain(&error).as_str()]).panic()
}

const fn excerpt(text: &str, start: usize, end: usize) -> &str {
    text.split_at(end).0.split_at(start).1.trim_ascii_end()
}
