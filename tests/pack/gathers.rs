//! Gathers and scatters as messages.

use stridewise::{Datatype, Error, Pack, Section, Unpack, chain, chain_mut, section, transfer};

type Record = (u8, char, [u16; 2]);

fn records() -> Vec<Record> {
    (0..20u8).map(|i| (i, char::from(b'a' + i), [i.into(), 0x100 + u16::from(i)])).collect()
}

#[test]
fn a_gather_packs_in_the_order_of_its_list_and_can_be_reused() {
    let (source, list) = (records(), [19i8, 0, 7, 7, 3]);
    let gather = section![source[list[::-1]]];
    let expected = [3, 7, 7, 0, 19].map(|i| source[i]).pack_to_vec();
    assert_eq!((gather.pack_to_vec(), gather.pack_to_vec()), (expected.clone(), expected));
    assert_eq!(section![source[list[:2]].2[1]].pack_to_vec(), [0x113u16, 0x100].pack_to_vec());
}

/// Packs, unpacks and copies by lists that repeat indices, against plain indexing.
fn assert_lists_match_indexing<T: Datatype + Copy + PartialEq>(value: impl Fn(usize) -> T) {
    let mut rng = fastrand::Rng::with_seed(size_of::<T>() as u64);
    for len in (0..20).chain((235..400).step_by(13)).chain([1000, 65_535, 65_536, 65_543]) {
        let array: Vec<T> = (0..=len / 2).map(&value).collect();
        let list: Vec<usize> = (0..len).map(|_| rng.usize(..array.len())).collect();
        let picked = Vec::from_iter(list.iter().map(|&index| array[index]));
        let (mut scattered, incoming) = (array.clone(), Vec::from_iter((7..len + 7).map(&value)));
        list.iter().zip(&incoming).for_each(|(&index, &new)| scattered[index] = new);
        macro_rules! check {
            ($($index:ty)*) => {$(
                let list: Box<[$index]> = list.iter().map(|&index| index as $index).collect();
                let gather = section![array[list[..]]];
                assert!(gather.pack_to_vec() == picked.pack_to_vec(), "packing {len}");
                assert!(gather.to_vec() == picked, "copying {len} out");
                let mut target = array.clone();
                section![mut target[list[..]]].unpack(&incoming.pack_to_vec()).unwrap();
                assert!(target == scattered, "unpacking {len}");
                target.copy_from_slice(&array);
                section![mut target[list[..]]].copy_from_slice(&incoming).unwrap();
                assert!(target == scattered, "copying {len} in");
            )*};
        }
        check!(u32 i32 u64 u16);
    }
}

#[test]
fn lists_of_every_length_match_indexing_and_the_last_repeat_wins() {
    assert_lists_match_indexing(|i| (i % 251) as u8);
    assert_lists_match_indexing(|i| i as f32);
    assert_lists_match_indexing(|i| (i as u8, i as u32));
    assert_lists_match_indexing(|i| [i as f64, 0.5, -(i as f64)]);
    assert_lists_match_indexing(|i| [i as u64; 9]);
}

#[test]
fn an_empty_list_is_never_read_wherever_it_lies() {
    let (mut array, nothing) = ([1u8; 4], [0u32; 0]);
    // Row 1 lies at address 0.
    let stride = -((nothing.as_ptr().addr() / 4) as isize);
    let rows = Section::with_strides(&nothing, 0, [2, 0], [stride, 1]).unwrap();
    let gather = section![array[rows[1][..]]];
    assert_eq!((gather.to_vec(), gather.pack_to_vec()), (vec![], vec![]));
    let mut scatter = section![mut array[rows[1][..]]];
    scatter.copy_from_slice(&[]).unwrap();
    scatter.unpack(&[]).unwrap();
    assert_eq!(array, [1; 4]);
}

#[test]
fn a_chained_gather_streams_into_a_scatter_at_every_piece_size() {
    let (source, from, to, count) = (records(), [4u64, 18, 2, 9], [1u16, 0, 5, 0], 4u32);
    let gather = section![source[from[..]]];
    let message = chain(&count, &gather);
    for size in 1..=message.packed_size() {
        let (mut target, mut arrived) = ([Record::default(); 6], 0u32);
        let mut scatter = section![mut target[to[..]]];
        let mut both = chain_mut(&mut arrived, &mut scatter);
        let (mut packer, mut unpacker) =
            (message.packer().big_endian(), both.unpacker().big_endian());
        let mut piece = vec![0; size];
        while let len @ 1.. = packer.read(&mut piece) {
            unpacker.write(&piece[..len]).unwrap();
        }
        unpacker.finish().unwrap();
        let blank = Record::default();
        assert_eq!((arrived, target), (4, [source[9], source[4], blank, blank, blank, source[2]]));
    }
}

#[test]
fn pieces_in_any_order_leave_a_repeated_index_as_one_unpack_does() {
    let rng = &mut fastrand::Rng::with_seed(15);
    for round in 0..300 {
        let (len, big_endian) = (rng.usize(1..20), round % 2 == 1);
        let list = Vec::from_iter((0..len).map(|_| rng.u8(..5)));
        let values = Vec::from_iter((0..2 * len).map(|_| (rng.u64(..), rng.bool())));
        let message = chain(&7u16, &values);
        let [mut whole, mut streamed] = [[[(0u64, false); 2]; 5]; 2];
        section![mut whole[list[..]][..]].unpack(&values.pack_to_vec()).unwrap();

        let (mut header, mut scatter) = (0u16, section![mut streamed[list[..]][..]]);
        let mut both = chain_mut(&mut header, &mut scatter);
        let (mut packer, mut unpacker) = (message.packer(), both.unpacker());
        if big_endian {
            (packer, unpacker) = (packer.big_endian(), unpacker.big_endian());
        }
        let mut bytes = vec![0; packer.remaining()];
        packer.read(&mut bytes);
        let size = rng.usize(1..30);
        let mut pieces = Vec::from_iter(bytes.chunks(size).enumerate());
        pieces.push(pieces[rng.usize(..pieces.len())]);
        rng.shuffle(&mut pieces);
        for (index, piece) in pieces {
            unpacker.seek_to(index * size).unwrap();
            unpacker.write(piece).unwrap();
        }
        unpacker.finish().unwrap();
        assert_eq!((header, streamed), (7, whole), "{list:?} in pieces of {size}");
    }
}

#[test]
fn a_scatter_checks_its_values_and_takes_a_transfer() {
    let (mut flags, list) = ([false; 4], [3, 1]);
    let refused = section![mut flags[list[..]]].unpack(&[1, 2]);
    assert!(matches!(refused, Err(Error::InvalidValue { position: 1, .. })));
    assert_eq!(flags, [false; 4]);
    transfer(&[true, true], &mut section![mut flags[list[..]]]).unwrap();
    assert_eq!(flags, [false, true, false, true]);
}

#[cfg(feature = "rayon")]
#[test]
fn a_parallel_scatter_still_lets_the_last_index_win() {
    let (list, values): (Vec<u8>, Vec<u32>) = (0..600_000).map(|i| ((i / 7 % 3) as u8, i)).unzip();
    let [mut serial, mut parallel] = [[0u32; 3]; 2];
    section![mut serial[list[..]]].unpack(&values.pack_to_vec()).unwrap();
    section![mut parallel[list[..]]].par_unpack(&values.pack_to_vec()).unwrap();
    assert_eq!(parallel, serial);
}

#[test]
fn lists_that_are_used_many_times_pack_and_copy_as_they_iterate() {
    let mut rng = fastrand::Rng::with_seed(16);
    let data: Vec<u16> = (0..40 * 70 * 5).collect();
    let image = Section::new(&data, [40, 70, 5]).unwrap();
    for _ in 0..40 {
        // Mostly neighbours, so that runs join, with repeats and jumps among them.
        let mut list = |len: usize, limit: usize| {
            let mut at = 0;
            let next = |_| {
                at = if rng.usize(..4) == 0 { rng.usize(..limit) } else { (at + 1) % limit };
                at
            };
            (0..len).map(next).collect::<Vec<_>>()
        };
        let (rows, columns, channels, table) =
            (list(80, 40), list(90, 70), list(4, 5), list(6400, 70));
        let table = Section::new(&table, [80, 80]).unwrap();
        macro_rules! check {
            ($($subscripts:tt)*) => {{
                let gather = section![image $($subscripts)*];
                let expected: Vec<_> = gather.iter().copied().collect();
                assert!(gather.to_vec() == expected, stringify!($($subscripts)*));
                assert!(gather.pack_to_vec() == expected.pack_to_vec(), stringify!($($subscripts)*));
            }};
        }
        check!([..][..][channels[:]]);
        check!([::-1][1::2][channels[:3]]);
        check!([rows[#y]][columns[#x]][#c]);
        check!([rows[#y]][columns[#x]][channels[#c]]);
        check!([rows[#y]][#x][channels[#c]]);
        check!([rows[#y]][columns[#x]][2]);
        check!([3][table[..][..]][..]);
        check!([3][table[..][..]][::2]);
    }
}
