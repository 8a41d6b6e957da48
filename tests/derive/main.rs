//! `Datatype`, derived and built in.

mod converted;
mod encoded;
mod enums;
mod new_values;
mod structs;
mod surroundings;
mod validity;
mod variants;

use std::fmt::Debug;

use stridewise::{Datatype, Pack, Unpack};

/// The native bytes of some numbers, one after another.
macro_rules! bytes {
    ($($number:expr),*) => {
        [$(&$number.to_ne_bytes()[..]),*].concat()
    };
}
use bytes;

/// Checks that `value` packs to `expected`, and that those bytes turn `other` into `value`: by the
/// per-field code, and by the layout, which streams follow.
#[track_caller]
fn round_trip<T>(value: T, other: impl Fn() -> T, expected: &[u8])
where
    T: Datatype + PartialEq + Debug,
{
    assert_eq!((T::LAYOUT.lb(), T::LAYOUT.extent()), (0, size_of::<T>() as isize));
    assert_eq!(T::LAYOUT.size(), expected.len());
    assert_eq!(value.pack_to_vec(), expected);
    let mut target = other();
    target.unpack(expected).unwrap();
    assert_eq!(target, value);

    let mut target = other();
    let (mut packer, mut unpacker) = (value.packer(), target.unpacker());
    for &byte in expected {
        let mut piece = [0];
        assert_eq!((packer.read(&mut piece), piece), (1, [byte]));
        unpacker.write(&piece).unwrap();
    }
    unpacker.finish().unwrap();
    assert_eq!(target, value);

    let mut targets = Vec::from_iter((0..70).map(|_| other()));
    targets[..].unpack(&expected.repeat(70)).unwrap();
    assert!(targets.iter().all(|target| *target == value));
    assert_eq!(targets[..].pack_to_vec(), expected.repeat(70));
}
