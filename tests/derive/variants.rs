//! An `Option` or an enum with fields packs as a tag, its variant's fields and then zeros.

use std::num::NonZero;

use stridewise::{Datatype, Error, Pack, Unpack, transfer};
use zerocopy::network_endian::U16;

use crate::{bytes, round_trip};

#[derive(Datatype, Clone, Copy, Debug, PartialEq)]
enum Shape {
    Point,
    Circle(f32),
    Box { filled: bool, size: [u16; 2], label: Option<char> },
}

const BOX: Shape = Shape::Box { filled: true, size: [3, 4], label: Some('é') };

#[test]
fn an_option_has_a_tag_even_where_memory_has_a_niche() {
    round_trip(Some(1.5f64), || None, &bytes![1u8, 1.5f64]);
    round_trip(None, || Some(1.5f64), &[0; 9]);
    round_trip(NonZero::new(7u16), || None, &bytes![1u8, 7u16]);
    round_trip(None, || NonZero::new(7u16), &[0; 3]);
    round_trip(Some(None), || Some(Some(true)), &[1, 0, 0]);
    round_trip(Some(()), || None, &[1]);
    round_trip([Some((1u8, 2u32)), None], || [None; 2], &bytes![1u8, 1u8, 2u32, 0u16, 0u32]);
}

#[test]
fn variants_are_numbered_in_order_and_filled_with_zeros() {
    round_trip(Shape::Point, || BOX, &[0; 11]);
    round_trip(Shape::Circle(2.0), || BOX, &bytes![1u8, 2f32, 0u16, 0u32]);
    round_trip(BOX, || Shape::Point, &bytes![2u8, 1u8, 3u16, 4u16, 1u8, u32::from('é')]);
}

#[test]
fn a_repr_gives_the_tag_its_type_and_its_discriminants() {
    #[derive(Datatype, Debug, PartialEq)]
    #[repr(i16)]
    enum Command {
        Stop = -1,
        Go(u8),
        Send(#[datatype(bytes)] U16) = Self::BASE + 2,
        #[cfg(any())]
        Gone(String),
        Wait {},
    }
    impl Command {
        const BASE: i16 = 300;
    }
    round_trip(Command::Stop, || Command::Go(1), &bytes![-1i16, 0u16]);
    round_trip(Command::Go(9), || Command::Stop, &bytes![0i16, 9u8, 0u8]);
    round_trip(Command::Send(U16::new(5)), || Command::Stop, &bytes![302i16, 0u8, 5u8]);
    round_trip(Command::Wait {}, || Command::Stop, &bytes![303i16, 0u16]);
    let error = Command::Stop.unpack(&bytes![-2i16, 0u16]).unwrap_err();
    assert_eq!(error.to_string(), "packed byte 0: -2 is not a valid `Command`");
}

#[test]
fn generic_lone_and_unaligned_variants_pack_alike() {
    #[derive(Datatype, Clone, Copy, Debug, PartialEq)]
    enum Either<L, R, const N: usize> {
        Left(L),
        Right([R; N]),
    }
    #[derive(Datatype, Debug, PartialEq)]
    enum Only {
        One(u32),
    }
    #[derive(Datatype, Clone, Copy, Debug, PartialEq)]
    #[repr(C, packed)]
    struct Tight(u8, Either<u64, u8, 2>);
    let left = || Tight(0, Either::Left(u64::MAX));
    round_trip(Tight(7, Either::Right([1, 2])), left, &[7, 1, 1, 2, 0, 0, 0, 0, 0, 0]);
    round_trip(Only::One(3), || Only::One(0), &bytes![0u8, 3u32]);
}

#[test]
fn each_invalid_tag_or_payload_is_named_and_changes_nothing() {
    let (good, before) = ([BOX; 3].pack_to_vec(), [Shape::Circle(1.0); 3]);
    let top_of_char = if cfg!(target_endian = "little") { 10 } else { 7 };
    // The byte of the second shape, its least invalid value, and where that value starts.
    for (byte, least, start, name) in
        [(0, 3, 0, "Shape"), (1, 2, 1, "bool"), (6, 2, 6, "Option"), (top_of_char, 1, 7, "char")]
    {
        for value in least..=u8::MAX {
            let (mut bad, mut target) = (good.clone(), before);
            bad[11 + byte] = value;
            let error = target.unpack(&bad).unwrap_err();
            let Error::InvalidValue { position, type_name, .. } = error else { panic!("{error}") };
            assert_eq!((position, type_name, target), (11 + start, name, before));

            let mut unpacker = target.unpacker();
            let streamed = bad
                .chunks(1 + usize::from(value) % 33)
                .try_for_each(|piece| unpacker.write(piece).map(drop));
            assert_eq!((streamed, unpacker.remaining()), (Err(error), 22));
            drop(unpacker);
            assert_eq!(target, [BOX, before[1], before[2]]);
        }
    }
}

#[test]
fn the_bytes_after_a_variant_are_not_read() {
    let mut value = Some(true);
    value.unpack(&[0, 9]).unwrap();
    assert_eq!(value, None);
    value.unpacker().write(&[0, 9]).unwrap();
}

#[test]
fn a_transfer_refuses_variants_whose_tags_differ() {
    #[derive(Datatype)]
    #[repr(u8)]
    enum Rising {
        Whole(u32) = 1,
        Real(f32) = 2,
    }
    #[derive(Datatype)]
    #[repr(u8)]
    enum Falling {
        Whole(u32) = 2,
        Real(f32) = 1,
    }
    let refusal = transfer(&Rising::Whole(1), &mut Falling::Whole(0));
    assert!(matches!(refusal, Err(Error::ScalarMismatch { .. })));
}

#[test]
fn a_signature_tells_the_variants_apart() {
    #[derive(Datatype, Debug, PartialEq)]
    enum Maybe {
        No,
        Yes(f32),
    }
    let mut maybe = Maybe::No;
    transfer(&Some(2f32), &mut maybe).unwrap();
    assert_eq!(maybe, Maybe::Yes(2.0));
    let error = transfer(&Some(2i32), &mut Some(0f32)).unwrap_err().to_string();
    assert!(
        error.contains("Option<i32>` and the destination `") && error.ends_with("Option<f32>`"),
        "{error}"
    );
    assert!(matches!(transfer(&(1u8, 2f32), &mut maybe), Err(Error::ScalarMismatch { .. })));
    assert!(matches!(transfer(&[Some(1f32); 2], &mut maybe), Err(Error::ScalarCount { .. })));
}
