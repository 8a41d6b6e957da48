//! Structs, tuples and arrays pack their fields in order, without padding.

use std::cell::Cell;
use std::marker::PhantomData;
use std::num::{Saturating, Wrapping};
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use stridewise::{Datatype, Layout, Pack, Unpack, chain_mut};
use zerocopy::{FromBytes, Immutable, IntoBytes};

use crate::{bytes, round_trip};

#[test]
fn every_repr_packs_in_declaration_order() {
    macro_rules! check {
        ($($repr:meta),*) => {$({
            #[derive(Clone, Copy, Datatype, Debug, Default, PartialEq)]
            #[$repr]
            struct Mixed {
                a: u8,
                b: u64,
                c: [(u8, u16); 2],
                d: f32,
            }
            let value = Mixed { a: 1, b: 2, c: [(3, 4), (5, 6)], d: 7.5 };
            round_trip(value, Mixed::default, &bytes![1_u8, 2_u64, 3_u8, 4_u16, 5_u8, 6_u16, 7.5_f32]);
        })*};
    }
    check!(repr(Rust), repr(C), repr(Rust, packed), repr(C, packed(2)), repr(C, align(64)));
}

#[test]
fn tuple_unit_and_transparent_structs_pack() {
    #[derive(Datatype, Debug, Default, PartialEq)]
    struct Unit;
    #[derive(Datatype, Debug, Default, PartialEq)]
    #[repr(transparent)]
    struct Metres(f64, Unit);
    #[derive(Datatype, Debug, Default, PartialEq)]
    struct Leg(u8, Metres, [Unit; 3], [u64; 0], ());
    round_trip(Unit, Unit::default, &[]);
    let leg = Leg(1, Metres(2.0, Unit), [Unit, Unit, Unit], [], ());
    round_trip(leg, Leg::default, &bytes![1_u8, 2.0_f64]);
}

#[test]
fn built_in_types_pack() {
    let twelve = (1_u8, 2_i8, 3_u16, 4_i16, 5_u32, 6_i32, 7_u64, 8_i64, 9_u128, -1_i128, 'é', true);
    let expected = bytes![
        1_u8,
        2_i8,
        3_u16,
        4_i16,
        5_u32,
        6_i32,
        7_u64,
        8_i64,
        9_u128,
        (-1_i128),
        0xe9_u32,
        1_u8
    ];
    round_trip(twelve, Default::default, &expected);
    let wrapped = (Wrapping(1_usize), PhantomData::<String>, Saturating(-2_isize));
    round_trip(wrapped, Default::default, &bytes![1_usize, (-2_isize)]);
}

#[test]
fn array_lengths_come_from_the_compiler() {
    const N: usize = 7;
    type Odd = [f32; 2 * N + 1];
    #[derive(Datatype)]
    struct Named([f32; N], [f32; 2 * N + 1]);
    #[derive(Datatype)]
    struct Aliased(Odd);
    #[derive(Datatype)]
    struct Generic<const LEN: usize = 7>([f32; LEN]);
    #[derive(Datatype)]
    struct Associated([f32; Self::LEN]);
    impl Associated {
        const LEN: usize = N;
    }
    assert_eq!((Named::LAYOUT.size(), Aliased::LAYOUT.size()), (28 + 60, 60));
    assert_eq!((<Generic>::LAYOUT.size(), Generic::<{ 2 * N + 1 }>::LAYOUT.size()), (28, 60));
    assert_eq!(Associated::LAYOUT.size(), 28);
}

#[test]
fn only_the_fields_that_pack_need_be_datatypes() {
    #[derive(Datatype, Debug, PartialEq)]
    struct Sample<'a, I: Iterator, Note: ?Sized, const N: usize>
    where
        I::Item: Copy,
    {
        values: [I::Item; N],
        source: PhantomData<I>,
        #[datatype(skip)]
        note: &'a Note,
    }
    #[derive(Datatype, Debug, PartialEq)]
    struct Outer<'a, 'b, Note: ?Sized>(
        Sample<'a, std::ops::Range<u16>, Note, 2>,
        PhantomData<&'b u8>,
    );
    let note = String::from("kept");
    let sample = |values| Outer(Sample { values, source: PhantomData, note: &*note }, PhantomData);
    round_trip(sample([1, 2]), || sample([0, 0]), &bytes![1_u16, 2_u16]);
}

#[test]
fn markers_may_differ_only_in_a_lifetime() {
    #[derive(Datatype)]
    struct Branded<'a, 'b, T>(PhantomData<&'a T>, PhantomData<&'b T>, u8);
    assert_eq!(<Branded<String>>::LAYOUT.size(), 1);
}

#[test]
fn skipped_fields_keep_their_values() {
    #[derive(Datatype, Debug, PartialEq)]
    #[repr(C)]
    struct Particle {
        #[datatype(skip)]
        name: String,
        alive: bool,
        #[datatype(skip)]
        visits: Cell<u8>,
        mass: u16,
    }
    let particle = |alive, mass| Particle { name: "ion".into(), alive, visits: 9.into(), mass };
    round_trip(particle(true, 5), || particle(false, 0), &bytes![1_u8, 5_u16]);
}

#[test]
fn one_run_between_skipped_fields_moves_alone() {
    #[derive(Datatype, Debug, PartialEq)]
    #[repr(C)]
    struct Framed(#[datatype(skip)] u16, u16, [u8; 2], #[datatype(skip)] u16);
    round_trip(Framed(7, 1, [2, 3], 8), || Framed(7, 0, [0; 2], 8), &bytes![1_u16, 2_u8, 3_u8]);
    #[derive(Datatype, Debug, PartialEq)]
    struct Hidden(#[datatype(skip)] u32);
    round_trip([Hidden(1), Hidden(2)], || [Hidden(1), Hidden(2)], &[]);
}

#[test]
fn another_thread_may_write_a_skipped_field_during_a_pack() {
    #[derive(Datatype)]
    #[repr(C)]
    struct Shared(u8, #[datatype(skip)] AtomicU8, u8);
    let shared = Vec::from_iter((0..100).map(|_| Shared(1, 0.into(), 2)));
    std::thread::scope(|scope| {
        scope.spawn(|| shared.iter().for_each(|item| item.1.store(0xff, Relaxed)));
        assert_eq!(shared[..].pack_to_vec(), [1, 2].repeat(100));
    });
}

#[test]
fn plain_data_moves_as_bytes_and_is_big_endian_only_if_unaligned() {
    #[derive(Debug, Default, FromBytes, Immutable, IntoBytes, PartialEq)]
    #[repr(C)]
    struct Foreign(u16, u16);
    #[derive(Datatype, Debug, Default, PartialEq)]
    struct Tagged<T> {
        tag: u16,
        #[datatype(bytes)]
        body: T,
    }
    let value = || Tagged { tag: 0x0102, body: Foreign(0x0304, 5) };
    round_trip(value(), Tagged::default, &bytes![0x0102_u16, 0x0304_u16, 5_u16]);

    let refusal = value().packer().try_big_endian().unwrap_err().to_string();
    assert!(refusal.contains("`#[datatype(bytes)]` field is 2") && refusal.ends_with(" 1"));
    let (mut nested, mut count) = ([(1_u8, value())], 0_u32);
    assert!(chain_mut(&mut count, &mut nested).unpacker().try_big_endian().is_err());
    let plan = Layout::vector(2, 1, 2, Tagged::<Foreign>::LAYOUT).commit();
    assert!(plan.over(&[0_u8; 18], 0, 1).unwrap().packer().try_big_endian().is_err());
    assert_eq!(value().pack_big_endian(&mut [0; 6]).unwrap_err().to_string(), refusal);
    assert!(chain_mut(&mut count, &mut nested).unpack_big_endian(&[0; 11]).is_err());
    assert!(plan.over(&[0_u8; 18], 0, 1).unwrap().pack_big_endian(&mut [0; 12]).is_err());
    let panic = std::panic::catch_unwind(|| value().packer().big_endian().remaining());
    assert_eq!(panic.unwrap_err().downcast_ref(), Some(&refusal));

    let unaligned = Tagged { tag: 0x0102, body: [3_u8, 4] };
    let (mut external, mut back) = ([0; 4], Tagged::default());
    unaligned.packer().big_endian().read(&mut external);
    assert_eq!(external, [1, 2, 3, 4]);
    back.unpacker().big_endian().write(&external).unwrap();
    assert_eq!(back, unaligned);
}

/// Builds only if the compiler's work grows gently with the depth.
#[test]
fn structs_nest_forty_deep() {
    macro_rules! nest {
        ($last:ident) => { type Outermost = $last; };
        ($inner:ident $outer:ident $($rest:ident)*) => {
            #[derive(Datatype, Debug, Default, PartialEq)]
            struct $outer($inner, u8);
            nest!($outer $($rest)*);
        };
    }
    #[derive(Datatype, Debug, Default, PartialEq)]
    struct Core(u16, bool);
    nest!(
        Core A0 A1 A2 A3 A4 A5 A6 A7 A8 A9 B0 B1 B2 B3 B4 B5 B6 B7 B8 B9
        C0 C1 C2 C3 C4 C5 C6 C7 C8 C9 D0 D1 D2 D3 D4 D5 D6 D7 D8 D9
    );
    let mut bytes = Vec::from_iter([9, 9].into_iter().chain(1..42));
    let mut value = Outermost::default();
    value.unpack(&bytes).unwrap();
    assert_eq!((value.1, value.0.1), (41, 40));
    round_trip(value, Outermost::default, &bytes);
    bytes[2] = 2;
    assert!(Outermost::default().unpack(&bytes).is_err());
}

#[test]
#[cfg(target_pointer_width = "64")]
fn a_struct_may_be_larger_than_4_gib() {
    #[derive(Datatype)]
    #[repr(C)]
    struct Huge([f64; 1 << 29], u8);
    assert_eq!((Huge::LAYOUT.size(), Huge::LAYOUT.extent()), ((1 << 32) + 1, (1 << 32) + 8));
}
