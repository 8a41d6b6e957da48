//! One call of `pack`, `unpack`, `transfer` or `unpack_extend`.

use std::num::NonZero;

use fastrand::Rng;
use stridewise::{
    Datatype, Error, Pack, Section, SectionMut, Unpack, chain, chain_mut, section, transfer,
    unpack_extend,
};
use stridewise_tests::corpus::{SENTINEL, filled};

#[derive(Datatype, Clone, Debug, Default, PartialEq)]
struct Tagged {
    alive: bool,
    #[datatype(skip)]
    name: String,
    mass: u32,
}

/// A shape, signed strides that hold no element twice, the origin, and the array's length.
pub fn random_layout(rng: &mut Rng) -> ([usize; 4], [isize; 4], usize, usize) {
    let mut shape = [0; 4].map(|_| rng.usize(1..4));
    shape[rng.usize(2..4)] = rng.usize(0..60);
    let mut order = [3, 2, 1, 0];
    if rng.bool() {
        rng.shuffle(&mut order);
    }
    let (mut strides, mut origin, mut len) = ([0; 4], 0, 1);
    for axis in order {
        let stride = len * [1, 1, 2, 3][rng.usize(..4)];
        let reach = stride * shape[axis].saturating_sub(1);
        let reversed = rng.usize(..4) == 0;
        strides[axis] = if reversed { -(stride as isize) } else { stride as isize };
        origin += if reversed { reach } else { 0 };
        len += reach + rng.usize(..2);
    }
    (shape, strides, origin, len)
}

fn packs_as_it_iterates<const N: usize>(rng: &mut Rng) {
    let (shape, strides, origin, len) = random_layout(rng);
    let source = filled(len * N).as_chunks::<N>().0.to_vec();
    let section = Section::with_strides(&source, origin, shape, strides).unwrap();
    let packed = section.pack_to_vec();
    assert_eq!(packed, section.iter().flatten().copied().collect::<Vec<_>>(), "{section:?}");

    let [mut actual, mut expected] = [0; 2].map(|_| vec![[SENTINEL; N]; len]);
    SectionMut::with_strides(&mut actual, origin, shape, strides).unwrap().unpack(&packed).unwrap();
    let mut model = SectionMut::with_strides(&mut expected, origin, shape, strides).unwrap();
    model.iter_mut().zip(section.iter()).for_each(|(to, from)| *to = *from);
    assert_eq!(actual, expected, "{}", section.descriptor());
}

#[test]
fn any_section_packs_as_it_iterates_and_unpacks_only_its_elements() {
    let rng = &mut Rng::with_seed(11);
    for _ in 0..120 {
        packs_as_it_iterates::<1>(rng);
        packs_as_it_iterates::<2>(rng);
        packs_as_it_iterates::<3>(rng);
        packs_as_it_iterates::<8>(rng);
        packs_as_it_iterates::<24>(rng);
    }
}

#[test]
fn pack_accepts_a_longer_buffer_and_leaves_the_rest() {
    let mut out = [SENTINEL; 5];
    assert_eq!(section![[1u8, 2, 3, 4, 5].as_slice()[::2]].pack(&mut out), Ok(3));
    assert_eq!(out, [1, 3, 5, SENTINEL, SENTINEL]);
}

#[test]
fn a_wrong_buffer_length_gives_both_numbers_and_writes_nothing() {
    let (mut data, mut out) = ([1u16; 6], [SENTINEL; 5]);
    let error = section![data[::2]].pack(&mut out).unwrap_err();
    assert!(matches!(error, Error::BufferLength { expected: 6, actual: 5, .. }));
    assert_eq!(error.to_string(), "the packed size is 6 bytes, but the buffer has 5");
    for len in [0, 5, 7] {
        let error = section![mut data[::2]].unpack(&vec![0; len]).unwrap_err();
        assert!(matches!(error, Error::BufferLength { expected: 6, actual, .. } if actual == len));
    }
    assert_eq!((data, out), ([1; 6], [SENTINEL; 5]));
}

#[test]
fn the_first_invalid_value_is_named_and_nothing_is_written() {
    let mut records = vec![(true, 'a', NonZero::new(-1i8).unwrap()); 3000];
    let (before, mut bytes) = (records.clone(), vec![(false, 'b', 1i8); 3000].pack_to_vec());
    bytes[6 * 2900] = 2;
    bytes[6 * 2001 + 5] = 0;
    bytes[6 * 2000 + 1..][..4].copy_from_slice(&0xd800u32.to_ne_bytes());
    let error = records.unpack(&bytes).unwrap_err();
    assert_eq!(error.to_string(), "packed byte 12001: 55296 is not a valid `char`");
    assert_eq!(records, before);
}

#[test]
fn a_chain_writes_neither_half_if_the_second_is_refused() {
    let (mut number, mut flag) = (7u8, false);
    let error = chain_mut(&mut number, &mut flag).unpack(&[1, 9]).unwrap_err();
    assert!(matches!(error, Error::InvalidValue { position: 1, value: 9, .. }));
    assert_eq!((number, flag), (7, false));
}

#[test]
fn a_chain_too_large_to_count_is_refused() {
    let one = [0u8];
    let huge = Section::with_strides(&one, 0, [isize::MAX as usize], [0]).unwrap();
    let two = chain(&huge, &huge);
    assert!(matches!(chain(&two, &two).pack(&mut [0; 8]), Err(Error::BufferLength { .. })));
}

/// Its saturated size would end inside a `char`, whose first bytes would be stored unchecked.
#[test]
#[cfg(target_pointer_width = "64")]
fn a_chain_too_large_to_count_has_no_stream_and_no_transfer() {
    use std::panic::{AssertUnwindSafe, catch_unwind};

    let zeros = vec![0u8; 1 << 20];
    let [mut a, mut b, mut c, mut d] = [[[['a']]]; 4];
    let [mut a, mut b, mut c, mut d] = [&mut a, &mut b, &mut c, &mut d]
        .map(|one| section![mut one[zeros[#i]][zeros[#j]][zeros[#k]]]);
    let (mut first, mut second) = (chain_mut(&mut a, &mut b), chain_mut(&mut c, &mut d));
    let mut all = chain_mut(&mut first, &mut second);

    let message = "the size overflows: 18446744073709551616 is past the address space";
    assert_eq!(transfer(&all, &mut 'a').unwrap_err().to_string(), message);
    assert_eq!(transfer(&'a', &mut all).unwrap_err().to_string(), message);
    assert!(catch_unwind(AssertUnwindSafe(|| all.packer().remaining())).is_err());
    assert!(catch_unwind(AssertUnwindSafe(|| all.unpacker().remaining())).is_err());
}

#[test]
fn transfer_pairs_the_elements_of_any_two_sections_in_order() {
    let mut rng = Rng::with_seed(15);
    for _ in 0..300 {
        let (shape, strides, origin, len) = random_layout(&mut rng);
        let source: Vec<_> = (0..len as u32).collect();
        let source = Section::with_strides(&source, origin, shape, strides).unwrap();
        let mut other = shape;
        rng.shuffle(&mut other);
        let mut target = vec![u32::MAX; source.len()];
        let mut target = SectionMut::new(&mut target, other).unwrap().transposed();
        transfer(&source, &mut target).unwrap();
        assert!(target.iter().eq(source.iter()), "{source:?} to {other:?}");
    }
}

#[test]
fn transfer_between_sections_of_one_shape_leaves_gaps_and_skipped_fields() {
    #[derive(stridewise::Datatype, Clone, Copy, Debug, PartialEq)]
    #[repr(C)]
    struct Marked(#[datatype(skip)] u32, u32);
    let source = [[1u32, 2, 3], [4, 5, 6]];
    let mut target = [[Marked(9, 0); 3]; 3];
    transfer(&section![source[..][::-1]], &mut section![mut target[::2][..]]).unwrap();
    assert_eq!(target, [[3, 2, 1], [0; 3], [6, 5, 4]].map(|row| row.map(|n| Marked(9, n))));
    transfer(&section![source[..][:0]], &mut section![mut target[1:][:0]]).unwrap();
}

#[test]
fn transfer_regroups_runs_of_two_into_runs_of_three() {
    let source: Vec<[u32; 3]> = (0..9000).map(|i| [2 * i, 2 * i + 1, u32::MAX]).collect();
    let mut target = vec![[7u32; 5]; 6000];
    transfer(&section![source[..][:2]], &mut section![mut target[..][1:4]]).unwrap();
    assert!(target.iter().zip(0..).all(|(row, i)| *row == [7, 3 * i, 3 * i + 1, 3 * i + 2, 7]));
}

#[test]
fn transfer_refuses_other_scalars_of_the_same_size() {
    let mut floats = [1.0f32; 4];
    let error = transfer(&[0u32; 4], &mut floats).unwrap_err();
    assert!(matches!(error, Error::ScalarMismatch { source: 16, destination: 16, .. }));
    let error = transfer(&(1f32, 2f32, 3f64), &mut floats).unwrap_err().to_string();
    assert!(error.ends_with("at packed byte 8 the source has `f64` and the destination `f32`"));
    assert!(transfer(&[0f32; 3], &mut floats).is_err());
    assert_eq!(floats, [1.0; 4]);
}

#[test]
fn transfer_checks_every_value_before_it_writes_one() {
    let mut source = vec![5u32; 10_000];
    source[9998] = 0;
    let mut target = vec![NonZero::<u32>::MIN; 5000];
    let error = transfer(&section![source[::2]], &mut target).unwrap_err();
    assert!(matches!(error, Error::InvalidValue { position: 19_996, value: 0, .. }));
    assert!(target.iter().all(|value| value.get() == 1));
}

#[test]
fn unpack_extend_appends_whole_valid_records_or_none() {
    let record = |mass| Tagged { alive: true, name: "kept".into(), mass };
    let (mut records, mut bytes) = (vec![record(1)], [record(2), record(3)].pack_to_vec());
    let partial = unpack_extend(&mut records, &bytes[..9]).unwrap_err();
    assert!(matches!(partial, Error::PartialRecord { len: 9, record: 5, .. }));
    assert_eq!(unpack_extend(&mut records, &bytes), Ok(2));
    bytes[5] = 3;
    assert!(matches!(
        unpack_extend(&mut records, &bytes),
        Err(Error::InvalidValue { position: 5, .. })
    ));
    let arrived = |mass| Tagged { name: String::new(), ..record(mass) };
    assert_eq!(records, [record(1), arrived(2), arrived(3)]);
}

#[test]
fn types_with_no_bytes_pack_to_nothing() {
    let mut units = [(); 100];
    assert_eq!(section![units[::3]].pack_to_vec(), [0u8; 0]);
    assert_eq!(section![mut units[::3]].unpack(&[]), Ok(()));
    assert_eq!(units.packer().finish(), Ok(()));
    assert!(unpack_extend(&mut Vec::<()>::new(), &[1]).is_err());
}
