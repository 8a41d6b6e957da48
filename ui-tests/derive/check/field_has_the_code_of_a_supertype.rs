//! What is implemented for a `Sink<'static>` could keep a borrow that a `Sink<'a>` is given.
use stridewise::Datatype;

#[derive(Clone, Copy)]
struct Sink<'a>(fn(&'a u8));

impl Default for Sink<'static> {
    fn default() -> Self {
        Self(|_| {})
    }
}

impl From<u8> for Sink<'static> {
    fn from(_: u8) -> Self {
        Self::default()
    }
}

impl From<Sink<'_>> for u8 {
    fn from(_: Sink<'_>) -> Self {
        0
    }
}

#[derive(Datatype)]
struct Defaulted<'a>(#[datatype(default)] Sink<'a>);

#[derive(Datatype)]
struct Converted<'a>(#[datatype(as = u8)] Sink<'a>);

#[derive(Datatype)]
enum Variant<'a> {
    Only(#[datatype(as = u8)] Sink<'a>),
}

#[derive(Datatype)]
struct Inner<T>(#[datatype(as = u8)] T);

#[derive(Datatype)]
struct Outer<'a>(Inner<Sink<'a>>);

fn main() {}
