//! The same bytes as elements of another type.

use std::ptr::from_ref;

use fastrand::Rng;
use stridewise::{Pack, Section, SectionMut, section};
use zerocopy::{BigEndian, IntoBytes, U32, Unalign};

#[test]
fn arrays_become_an_axis_and_back_at_any_strides() {
    let (mut rng, pixels) =
        (Rng::with_seed(1), Vec::from_iter((0..64u16).map(|n| [n, n + 100, 7])));
    for _ in 0..200 {
        let (shape, strides) =
            ([(); 2].map(|()| rng.usize(..4)), [(); 2].map(|()| rng.isize(-5..6)));
        let arrays = Section::with_strides(&pixels, 32, shape, strides).unwrap();
        let elements = arrays.into_elements();
        assert_eq!(elements.shape(), [shape[0], shape[1], 3]);
        assert!(elements.iter().map(from_ref).eq(arrays.iter().flatten().map(from_ref)));
        let back = elements.into_arrays::<3, 2>().unwrap();
        assert_eq!(back.shape(), shape);
        assert!(back.iter().map(from_ref).eq(arrays.iter().map(from_ref)));
    }
}

#[test]
fn only_a_dense_last_axis_of_the_right_length_becomes_arrays() {
    let mut table = [[0u16, 1, 2, 3], [4, 5, 6, 7]];
    let refusal = |part: Section<u16, 2>| part.into_arrays::<2, 1>().unwrap_err().to_string();
    assert_eq!(
        refusal(section![table[..][1:]]),
        "into_arrays: shape[1] is 3, but the arrays have length 2"
    );
    assert_eq!(
        refusal(section![table[..][::2]]),
        "into_arrays: byte stride[1] is 4, but the last axis must have no gaps, and the element's size is 2"
    );
    assert!(refusal(section![table[..][1::-1]]).contains("is -2"));
    assert_eq!(section![table[..][::9]].into_arrays().unwrap(), [[0], [4]]);

    let mut pairs = section![mut table[::-1][1:3]].into_arrays().unwrap();
    section![pairs[:] = [pairs[:][1], 9]];
    assert_eq!(table, [[0, 2, 9, 3], [4, 6, 9, 7]]);
}

#[test]
fn sliding_windows_become_arrays_that_overlap() {
    let line = Vec::from_iter(0..200u8);
    let windows = Section::with_strides(&line, 0, [197, 4], [1, 1]).unwrap();
    let expected =
        Vec::from_iter(line.windows(4).map(|window| <[u8; 4]>::try_from(window).unwrap()));
    let arrays = windows.into_arrays::<4, 1>().unwrap();
    assert_eq!(arrays.to_vec(), expected);
    assert_eq!(arrays.pack_to_vec(), expected.as_flattened());

    let (words, mut read) = (windows.cast::<U32<BigEndian>>().unwrap(), [0; 197]);
    section![read[:] = words[:][0].get()];
    assert!(expected.into_iter().map(u32::from_be_bytes).eq(read));
}

#[test]
fn a_cast_keeps_the_bytes_or_is_refused_just_where_it_must_be() {
    let words = Vec::from_iter((0..64u32).map(|n| n.wrapping_mul(0x9e37_79b9)));
    let (mut rng, mut made) = (Rng::with_seed(2), 0);
    for _ in 0..3000 {
        let (origin, rows, row) = (100 + rng.usize(..8), rng.usize(1..3), 2 * rng.usize(1..5));
        let strides = [2 * rng.isize(-9..9), [1, 1, 1, -1, 2][rng.usize(..5)]];
        let bytes = Section::with_strides(words.as_bytes(), origin, [rows, row], strides).unwrap();
        let is_whole = strides[1] == 1 && row % 4 == 0;
        let is_aligned = origin % 4 == 0 && (rows == 1 || strides[0] % 4 == 0);

        let anywhere = bytes.cast::<Unalign<u32>>().map(|cast| cast.to_vec().as_bytes().to_vec());
        assert_eq!(anywhere.ok(), is_whole.then(|| bytes.to_vec()));
        assert_eq!(bytes.cast::<u32>().is_ok(), is_whole && is_aligned);
        if let Ok(cast) = bytes.cast::<u32>() {
            assert_eq!((cast.shape(), cast.pack_to_vec()), ([rows, row / 4], bytes.to_vec()));
            assert_eq!(cast.cast::<u8>().unwrap().to_vec(), bytes.to_vec());
            made += 1;
        }
    }
    assert!(made > 100);
}

#[test]
fn a_refused_cast_gives_the_numbers() {
    let words = [0u32; 4];
    let bytes = words.as_bytes();
    assert_eq!(
        section![bytes[:6]].cast::<u32>().unwrap_err().to_string(),
        "cast: the last axis's size in bytes is 6, but whole elements come to a multiple of 4"
    );
    assert_eq!(
        section![bytes[1:5]].cast::<u32>().unwrap_err().to_string(),
        "cast: the first element's distance from an aligned address is 1, but only `Unalign<_>` \
         and the like can lie anywhere, and this type's alignment is 4"
    );
}

#[test]
fn unaligned_values_are_written_in_place_and_the_gaps_stay() {
    let mut records = [[9u8; 5]; 2];
    let mut values = section![mut records[..][1:]].cast::<U32<BigEndian>>().unwrap();
    section![values[#r][0] = U32::new(0x0102_0300 + #r as u32)];
    assert_eq!(records, [[9, 1, 2, 3, 0], [9, 1, 2, 3, 1]]);
}

#[test]
fn sections_with_no_axis_no_elements_or_no_size_are_cast() {
    let one = Section::new(&[1f32], []).unwrap();
    assert_eq!(one.cast::<u32>().unwrap().to_vec(), [1f32.to_bits()]);

    let mut bytes = [0u8; 3];
    let none =
        SectionMut::with_strides(&mut bytes, 1, [0, 8], [3, 5]).unwrap().cast::<u32>().unwrap();
    assert_eq!((none.shape(), none.as_slice()), ([0, 2], Some(&[][..])));
    let vast = Section::with_strides(&[0u32], 0, [0, usize::MAX], [1, 1]).unwrap();
    assert!(vast.cast::<u8>().is_err());

    assert_eq!(Section::from(&[[0u8; 0]; 3]).into_elements().shape(), [3, 0]);
    assert_eq!(Section::from(&[[(); 2]; 3]).into_elements().into_arrays().unwrap(), [[(); 2]; 3]);
}
