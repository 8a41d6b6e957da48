//! Making a value from bytes.

use stridewise::{Datatype, Error, Pack, Unpack, unpack_new, unpack_new_big_endian};

#[derive(Datatype, Debug, PartialEq)]
struct Header {
    length: u16,
    urgent: Option<bool>,
}

#[test]
fn a_value_comes_with_the_rest_of_the_bytes() {
    let header = Header { length: 0x0102, urgent: Some(false) };
    let native = [header.pack_to_vec(), vec![7, 8]].concat();
    assert_eq!(unpack_new_big_endian(&[1, 2, 1, 0, 7, 8]), unpack_new::<Header>(&native));
    assert_eq!(unpack_new(&native), Ok((header, &[7, 8][..])));
    assert_eq!(unpack_new(&[7]), Ok(((), &[7][..])));
}

#[test]
fn short_or_invalid_bytes_make_no_value() {
    let short = unpack_new::<Header>(&[1, 2, 1]);
    assert!(matches!(short, Err(Error::BufferLength { expected: 4, actual: 3, .. })));
    let error = unpack_new::<Header>(&[1, 2, 1, 5]).unwrap_err();
    assert_eq!(error.to_string(), "packed byte 3: 5 is not a valid `bool`");
    let error = unpack_new_big_endian::<char>(&[0, 0, 0xd8, 0]).unwrap_err();
    assert_eq!(error.to_string(), "packed byte 0: 55296 is not a valid `char`");
}

#[test]
fn a_default_field_is_made_once_and_otherwise_left_alone() {
    #[derive(Debug, PartialEq)]
    struct Name(String);
    impl Default for Name {
        fn default() -> Self {
            Self("new".into())
        }
    }
    #[derive(Datatype, Debug, PartialEq)]
    struct Named<T>(u8, #[datatype(default)] T);
    #[derive(Datatype, Debug, PartialEq)]
    struct Empty(#[datatype(default)] Name);

    let named = |number| Named(number, Name::default());
    let (mut made, _) = unpack_new::<([Named<Name>; 2], Empty)>(&[1, 2]).unwrap();
    assert_eq!(made, ([named(1), named(2)], Empty(Name::default())));
    made.0[0].1 = Name("kept".into());
    made.unpack(&[3, 4]).unwrap();
    assert_eq!(made.0, [Named(3, Name("kept".into())), named(4)]);
}
