//! The derive's output is quiet under strict lints, and needs nothing from its surroundings.

#![forbid(unsafe_code, unused_unsafe, unsafe_op_in_unsafe_fn)]
#![deny(warnings, unused, unused_qualifications, unused_results, rust_2018_idioms)]
#![deny(trivial_casts, let_underscore_drop, unreachable_code, clippy::pedantic)]

#[no_implicit_prelude]
mod bare {
    use ::stridewise as renamed;

    #[derive(renamed::Datatype)]
    #[datatype(crate = "renamed")]
    pub struct Record<'a, T, const N: usize> {
        pub lanes: [T; N],
        pub kind: Kind,
        #[datatype(bytes)]
        pub raw: [u8; N],
        #[datatype(skip)]
        pub _name: &'a str,
    }

    #[derive(::stridewise::Datatype)]
    #[repr(u8)]
    pub enum Kind {
        Solid,
        #[deprecated]
        Liquid,
    }

    #[derive(::stridewise::Datatype)]
    pub struct Old {
        #[deprecated]
        pub value: u8,
    }

    #[derive(::stridewise::Datatype)]
    pub struct Unit;

    #[derive(::stridewise::Datatype)]
    pub enum Event<T> {
        Idle,
        #[deprecated]
        Key(T, #[datatype(as = u32)] ::core::net::Ipv4Addr),
    }

    #[derive(::stridewise::Datatype)]
    pub enum Lone {
        Only { value: u8 },
    }

    #[derive(::stridewise::Datatype)]
    pub struct Cached(#[datatype(default)] pub u8);
}

macro_rules! record {
    ($name:ident { $($field:ident: $type:ty),* }) => {
        #[derive(stridewise::Datatype)]
        #[datatype(crate = $crate::runtime)]
        struct $name { $($field: $type),* }
    };
}
use stridewise as runtime;
record!(Pair { left: u8, right: [f32; 2] });

fn main() {
    use stridewise::Datatype;
    assert_eq!(<bare::Record<'_, u16, 3>>::LAYOUT.size(), 10);
    assert_eq!(<(bare::Unit, bare::Old)>::LAYOUT.size(), 1);
    assert_eq!(<(bare::Event<u8>, bare::Lone, bare::Cached)>::LAYOUT.size(), 8);
    assert_eq!(Pair::LAYOUT.size(), 9);
}
