//! A field with `as` packs as another type, by `From` both ways.

use std::net::Ipv4Addr;
use std::sync::atomic::{AtomicU8, Ordering};

use stridewise::{Datatype, Error, Layout, Pack, Unpack, transfer};

use crate::{bytes, round_trip};

/// As vector libraries have: padded, and stored in an order of its own.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C, align(16))]
struct Vector {
    z: f32,
    y: f32,
    x: f32,
}

impl From<[f32; 3]> for Vector {
    fn from([x, y, z]: [f32; 3]) -> Self {
        Self { x, y, z }
    }
}

impl From<Vector> for [f32; 3] {
    fn from(Vector { x, y, z }: Vector) -> Self {
        [x, y, z]
    }
}

#[derive(Datatype, Clone, Copy, Debug, Default, PartialEq)]
struct Body {
    #[datatype(as = [f32; 3])]
    position: Vector,
    mass: f32,
}

const BODY: Body = Body { position: Vector { x: 1.0, y: 2.0, z: 3.0 }, mass: 4.0 };

#[test]
fn a_converted_field_has_the_bytes_and_the_signature_of_its_scalars() {
    round_trip(BODY, Body::default, &bytes![1f32, 2f32, 3f32, 4f32]);
    assert_eq!(Body::LAYOUT.signature(), <[f32; 4]>::LAYOUT.signature());
    let (mut numbers, mut bodies) = ([0f32; 8], [Body::default(); 2]);
    transfer(&[BODY; 2], &mut numbers).unwrap();
    transfer(&numbers, &mut bodies).unwrap();
    assert_eq!((numbers, bodies), ([1.0, 2.0, 3.0, 4.0, 1.0, 2.0, 3.0, 4.0], [BODY; 2]));
}

#[test]
fn it_may_be_generic_quoted_or_in_a_variant() {
    #[derive(Datatype, Debug, PartialEq)]
    enum Peer<V, const N: usize> {
        Host(#[datatype(as = "u32")] Ipv4Addr),
        Place(#[datatype(as = [f32; N])] V),
    }
    let (host, place) = (|| Peer::Host(Ipv4Addr::LOCALHOST), || Peer::<_, 3>::Place(BODY.position));
    round_trip(host(), place, &bytes![0u8, 0x7f00_0001u32, 0u64]);
    round_trip(place(), host, &bytes![1u8, 1f32, 2f32, 3f32]);
}

#[test]
fn what_it_packs_as_is_checked() {
    #[derive(Clone, Copy, Debug, PartialEq)]
    struct Flag(u64);
    impl From<bool> for Flag {
        fn from(flag: bool) -> Self {
            Self(flag.into())
        }
    }
    impl From<Flag> for bool {
        fn from(flag: Flag) -> Self {
            flag.0 != 0
        }
    }
    #[derive(Datatype, Debug, PartialEq)]
    struct Flagged(u8, #[datatype(as = bool)] Flag);
    let mut value = Flagged(0, Flag(0));
    let error = value.unpack(&[1, 2]).unwrap_err().to_string();
    assert_eq!((&*error, value), ("packed byte 1: 2 is not a valid `bool`", Flagged(0, Flag(0))));
}

#[test]
fn a_conversion_that_changes_its_answer_stores_no_invalid_value() {
    static NEXT: AtomicU8 = AtomicU8::new(1);
    #[derive(Clone, Copy)]
    struct Countdown;
    impl From<u8> for Countdown {
        fn from(_: u8) -> Self {
            Self
        }
    }
    impl From<Countdown> for u8 {
        fn from(_: Countdown) -> Self {
            NEXT.swap(0, Ordering::Relaxed)
        }
    }
    #[derive(Datatype)]
    struct Fickle(#[datatype(as = u8)] Countdown);
    let mut target = std::num::NonZero::<u8>::MAX;
    assert!(transfer(&Fickle(Countdown), &mut target).is_err());
    assert_eq!(target.get(), u8::MAX);
}

#[test]
fn a_plan_over_elements_of_no_size_reaches_nothing() {
    #[derive(Clone, Copy)]
    struct Magic;
    impl From<u32> for Magic {
        fn from(_: u32) -> Self {
            Self
        }
    }
    impl From<Magic> for u32 {
        fn from(_: Magic) -> Self {
            0xcafe
        }
    }
    #[derive(Datatype)]
    struct Marker(#[datatype(as = u32)] Magic);
    let (markers, word) = ([Marker(Magic)], Layout::U32.commit());
    assert_eq!(word.over(&markers, 0, 0).unwrap().pack_to_vec(), []);
    assert!(matches!(word.over(&markers, 0, 1), Err(Error::OutsideBuffer { .. })));
}
