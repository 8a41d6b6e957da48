//! Packers and unpackers.

use std::io::{self, Read, Seek, SeekFrom, Write};
use std::panic::{RefUnwindSafe, UnwindSafe};

use fastrand::Rng;
use stridewise::{
    Chain, ChainMut, Datatype, Error, Layout, Pack, Packer, Plan, Planned, PlannedMut, Section,
    SectionMut, Unpack, Unpacker, chain, chain_mut, section,
};
use stridewise_tests::allocations;
use stridewise_tests::corpus::filled;

use crate::whole::random_layout;

#[global_allocator]
static COUNTING: allocations::Counting = allocations::Counting;

#[derive(Datatype, Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
struct Glyph {
    bold: bool,
    code: char,
    advance: [u16; 3],
    id: u64,
}

fn glyphs(count: u16) -> Vec<Glyph> {
    let glyph = |i: u16| Glyph {
        bold: i.is_multiple_of(3),
        code: char::from_u32(0x1_f600 + u32::from(i)).unwrap(),
        advance: [i, i + 0x100, i + 0x200],
        id: 0x0102_0304_0506_0708 + u64::from(i),
    };
    (0..count).map(glyph).collect()
}

fn external32(glyph: &Glyph) -> Vec<u8> {
    let advance = glyph.advance.map(u16::to_be_bytes);
    let code = u32::from(glyph.code).to_be_bytes();
    [&[u8::from(glyph.bold)][..], &code, advance.as_flattened(), &glyph.id.to_be_bytes()].concat()
}

fn streams_as_it_packs<T: Datatype + Copy + Default + PartialEq + std::fmt::Debug>(rng: &mut Rng) {
    let (shape, strides, origin, len) = random_layout(rng);
    let [mut source, mut actual, mut expected] = [0; 3].map(|_| vec![T::default(); len]);
    source.unpack(&filled(source.packed_size())).unwrap();
    let section = Section::with_strides(&source, origin, shape, strides).unwrap();
    let packed = section.pack_to_vec();
    SectionMut::with_strides(&mut expected, origin, shape, strides)
        .unwrap()
        .unpack(&packed)
        .unwrap();

    let mut target = SectionMut::with_strides(&mut actual, origin, shape, strides).unwrap();
    let (mut packer, mut unpacker, mut streamed) =
        (section.packer(), target.unpacker(), Vec::new());
    let longest = [4, 40, 300, 1500][rng.usize(..4)];
    while packer.remaining() > 0 {
        let mut piece = vec![0; rng.usize(..longest)];
        let len = packer.read(&mut piece);
        assert_eq!(unpacker.write(&piece), Ok(len));
        streamed.extend_from_slice(&piece[..len]);
    }
    assert_eq!((packer.finish(), unpacker.finish()), (Ok(()), Ok(())));
    assert_eq!(streamed, packed, "{}", section.descriptor());
    assert_eq!(actual, expected, "{}", section.descriptor());
}

#[test]
fn pieces_of_any_size_make_the_same_bytes_as_one_call() {
    let rng = &mut Rng::with_seed(12);
    for _ in 0..150 {
        streams_as_it_packs::<u8>(rng);
        streams_as_it_packs::<[u8; 3]>(rng);
        streams_as_it_packs::<u32>(rng);
        streams_as_it_packs::<(u8, u32, u8, u64)>(rng);
    }
    for _ in 0..10 {
        streams_as_it_packs::<[(u8, u32); 20]>(rng);
        streams_as_it_packs::<[[(u8, u32); 20]; 3]>(rng);
    }
}

#[test]
fn big_endian_structs_resume_at_every_byte() {
    let source = glyphs(7);
    let expected: Vec<_> = source.iter().rev().flat_map(external32).chain([1, 2]).collect();
    let (reversed, trailer) = (section![source[::-1]], 0x0102u16);
    let message = chain(&reversed, &trailer);
    for size in 1..=expected.len() {
        let (mut packer, mut packed) = (message.packer().big_endian(), vec![0; expected.len()]);
        packed.chunks_mut(size).for_each(|piece| assert_eq!(packer.read(piece), piece.len()));
        assert_eq!(packed, expected, "pieces of {size}");

        let (mut target, mut trailer) = (vec![Glyph::default(); 7], 0u16);
        let mut reversed = section![mut target[::-1]];
        let mut message = chain_mut(&mut reversed, &mut trailer);
        let mut unpacker = message.unpacker().big_endian();
        expected.chunks(size).for_each(|piece| assert_eq!(unpacker.write(piece), Ok(piece.len())));
        unpacker.finish().unwrap();
        assert_eq!((&target, trailer), (&source, 0x0102), "pieces of {size}");
    }
}

#[test]
fn big_endian_pieces_larger_than_the_stage_are_whole() {
    let source = glyphs(2000);
    let expected: Vec<_> = source.iter().flat_map(external32).collect();
    let (mut packed, mut target) = (vec![0; expected.len()], vec![Glyph::default(); 2000]);
    assert_eq!(source.packer().big_endian().read(&mut packed), expected.len());
    assert_eq!(target.unpacker().big_endian().write(&expected), Ok(expected.len()));
    assert!(packed == expected && target == source);
}

#[test]
fn one_big_endian_call_moves_a_chain_or_refuses_it_whole() {
    let (source, list) = (glyphs(700), [3, 1, 3]);
    let mut expected: Vec<_> = source.iter().rev().flat_map(external32).collect();
    expected.extend(list.iter().flat_map(|&index: &usize| external32(&source[index])));
    let mut packed = vec![0; expected.len()];
    let (reversed, picked) = (section![source[::-1]], section![source[list[:]]]);
    assert_eq!(chain(&reversed, &picked).pack_big_endian(&mut packed), Ok(expected.len()));
    assert!(packed == expected);

    let unpacked = |bytes: &[u8]| {
        let (mut all, mut some) = (vec![Glyph::default(); 700], [Glyph::default(); 4]);
        let (mut reversed, mut picked) = (section![mut all[::-1]], section![mut some[list[:]]]);
        (chain_mut(&mut reversed, &mut picked).unpack_big_endian(bytes), all, some[3])
    };
    assert!(unpacked(&packed) == (Ok(()), source.clone(), source[3]));
    for position in [19 * 5 + 1, 19 * 701 + 1] {
        let mut spoiled = packed.clone();
        spoiled[position..][..4].copy_from_slice(&0xd800_u32.to_be_bytes());
        let (result, all, last) = unpacked(&spoiled);
        let message = format!("packed byte {position}: 55296 is not a valid `char`");
        assert_eq!(result.unwrap_err().to_string(), message);
        assert!(all.iter().chain([&last]).all(|glyph| *glyph == Glyph::default()));
    }
    assert!(matches!(unpacked(&packed[1..]).0, Err(Error::BufferLength { .. })));
}

fn swaps_each_scalar<T: Datatype + Copy + Default>(width: usize, rng: &mut Rng) {
    let (shape, strides, origin, len) = random_layout(rng);
    let [mut source, mut target] = [0; 2].map(|_| vec![T::default(); len]);
    source.unpack(&filled(source.packed_size())).unwrap();
    let section = Section::with_strides(&source, origin, shape, strides).unwrap();
    let mut expected = section.pack_to_vec();
    if cfg!(target_endian = "little") {
        expected.chunks_mut(width).for_each(<[u8]>::reverse);
    }
    let [mut whole, mut pieces] = [0; 2].map(|_| vec![0; expected.len()]);
    section.pack_big_endian(&mut whole).unwrap();
    let mut packer = section.packer().big_endian();
    pieces.chunks_mut(rng.usize(1..300)).for_each(|piece| _ = packer.read(piece));
    assert!(whole == expected && pieces == expected, "{shape:?} by {strides:?}");

    let mut target = SectionMut::with_strides(&mut target, origin, shape, strides).unwrap();
    target.unpack_big_endian(&expected).unwrap();
    assert!(target.pack_to_vec() == section.pack_to_vec(), "{shape:?} by {strides:?}");
}

#[test]
fn scalars_of_every_width_are_swapped_in_any_layout() {
    let rng = &mut Rng::with_seed(14);
    for _ in 0..60 {
        swaps_each_scalar::<[u8; 3]>(1, rng);
        swaps_each_scalar::<i16>(2, rng);
        swaps_each_scalar::<[u32; 3]>(4, rng);
        swaps_each_scalar::<u64>(8, rng);
        swaps_each_scalar::<u128>(16, rng);
    }
}

#[test]
fn plans_of_long_and_short_runs_are_swapped_in_pieces_of_any_size() {
    let (mut rng, source) = (Rng::with_seed(17), Vec::from_iter(0..40_000u32));
    let rows = Layout::vector(3, 70, 75, &Layout::U32);
    let layouts = [
        Layout::vector(5, 2, -4, &rows),
        Layout::indexed(&[100, 1, 250], &[300, 0, 20], &Layout::U32),
        Layout::vector(3000, 2, 3, &Layout::U32),
    ];
    for plan in layouts.map(|layout| layout.commit()) {
        let items = plan.over(&source, 64_000, 2).unwrap();
        let native = items.pack_to_vec();
        let expected =
            native.as_chunks().0.iter().flat_map(|&bytes| u32::from_ne_bytes(bytes).to_be_bytes());
        let expected = Vec::from_iter(expected);
        for piece in [3, 1001, rng.usize(1..3000), expected.len()] {
            let (mut packer, mut bytes) = (items.packer().big_endian(), vec![0; expected.len()]);
            bytes.chunks_mut(piece).for_each(|piece| _ = packer.read(piece));
            assert!(bytes == expected, "{plan} in pieces of {piece}");

            let [mut target, mut by_native] = [0; 2].map(|_| vec![7u32; source.len()]);
            plan.over_mut(&mut by_native, 64_000, 2).unwrap().unpack(&native).unwrap();
            let mut items = plan.over_mut(&mut target, 64_000, 2).unwrap();
            let mut unpacker = items.unpacker().big_endian();
            expected.chunks(piece).for_each(|piece| _ = unpacker.write(piece).unwrap());
            unpacker.finish().unwrap();
            assert!(target == by_native, "{plan} in pieces of {piece}");
        }
    }
}

#[test]
fn shuffled_pieces_finish_and_a_lost_one_is_counted() {
    let source: Vec<u64> = (0..3000).map(|i| i * 0x0101_0101).collect();
    let mut packed = vec![0; 24_000];
    source.packer().big_endian().read(&mut packed);
    let mut pieces: Vec<_> = packed.chunks(30).enumerate().collect();
    Rng::with_seed(13).shuffle(&mut pieces);
    let deliver = |pieces: &[(usize, &[u8])]| {
        let mut target = vec![[0u64; 2]; 3000];
        let (result, count) = allocations::during(|| {
            let mut column = section![mut target[..][1]];
            let mut unpacker = column.unpacker().big_endian();
            for (index, piece) in pieces {
                unpacker.seek_to(index * 30)?;
                unpacker.write(piece)?;
            }
            unpacker.finish()
        });
        assert!(count < 8, "{count} allocations for 800 pieces");
        result.map(|()| section![target[..][1]].to_vec())
    };
    assert_eq!(deliver(&pieces), Ok(source));
    assert!(matches!(
        deliver(&pieces[1..]),
        Err(Error::Truncated { missing: 30, size: 24_000, .. })
    ));
    pieces[0] = pieces[1];
    assert!(matches!(deliver(&pieces), Err(Error::Truncated { missing: 30, .. })));
}

#[test]
fn a_stream_in_few_ranges_allocates_nothing() {
    let mut target = [0u8; 64];
    let (result, count) = allocations::during(|| {
        let mut unpacker = target.unpacker();
        for position in (0..64).step_by(2).chain((1..64).step_by(2)) {
            unpacker.seek_to(position)?;
            unpacker.write(&[1])?;
        }
        unpacker.finish()
    });
    assert_eq!((result, count), (Ok(()), 0));
}

#[test]
fn finish_counts_the_missing_bytes_after_any_order_and_any_repeats() {
    let missing = |size: usize, pieces: &[(usize, usize)]| {
        let (source, mut target) = (vec![1u8; size], vec![0u8; size]);
        let (mut packer, mut unpacker) = (source.packer(), target.unpacker());
        for &(start, len) in pieces {
            packer.seek_to(start).and(unpacker.seek_to(start)).unwrap();
            let piece = &mut [0; 8][..len];
            packer.read(piece);
            unpacker.write(piece).unwrap();
        }
        let result = unpacker.finish();
        assert_eq!(packer.finish(), result);
        let unwritten = target.iter().filter(|&&byte| byte == 0).count();
        match result {
            Ok(()) => assert_eq!(unwritten, 0),
            Err(Error::Truncated { missing, .. }) => assert_eq!(missing, unwritten),
            Err(other) => panic!("{other}"),
        }
        unwritten
    };
    let even = (0..100).step_by(2).chain((0..80).step_by(2));
    assert_eq!(missing(100, &Vec::from_iter(even.map(|start| (start, 1)))), 50);
    let rng = &mut Rng::with_seed(14);
    let mut is_whole = |count| {
        let pieces = Vec::from_iter(
            (0..count).map(|_| (rng.usize(..600).saturating_sub(20), rng.usize(..8))),
        );
        missing(580, &pieces) == 0
    };
    let whole = (0..100).filter(|round| is_whole(round * 25)).count();
    assert!((20..80).contains(&whole), "{whole} of 100 is too lopsided to test both answers");
}

/// Would take hours if each piece cost a pass over the members.
#[test]
fn a_stream_over_a_flat_struct_takes_linear_time() {
    const MEMBERS: usize = 300_000;
    let kinds = [&Layout::BOOL, &Layout::U32, <()>::LAYOUT];
    let types = Vec::from_iter(kinds.into_iter().cycle().take(MEMBERS));
    let displs = Vec::from_iter((0..MEMBERS as isize).map(|member| 4 * member));
    let plan = Layout::structure(&[1; MEMBERS], &displs, &types).commit();
    let source = Vec::from_iter(
        (0..MEMBERS as u32 / 3).flat_map(|n| [u32::from_ne_bytes([1, 0, 0, 0]), n, 0]),
    );
    let items = plan.over(&source, 0, 1).unwrap();
    for big_endian in [false, true] {
        let mut target = vec![0u32; MEMBERS];
        let mut room = plan.over_mut(&mut target, 0, 1).unwrap();
        let (mut packer, mut unpacker, mut piece) = (items.packer(), room.unpacker(), [0; 7]);
        if big_endian {
            (packer, unpacker) = (packer.big_endian(), unpacker.big_endian());
        }
        while let len @ 1.. = packer.read(&mut piece) {
            unpacker.write(&piece[..len]).unwrap();
        }
        assert_eq!(unpacker.finish(), Ok(()));
        assert!(target == source);
    }
}

#[test]
fn what_packs_can_cross_threads_and_catch_unwind() {
    fn shared<T: Send + Sync + UnwindSafe + RefUnwindSafe>() {}
    fn unique<T: Send + Sync + RefUnwindSafe>() {}
    shared::<(Plan, Planned, PlannedMut, Layout, Packer, Unpacker, Chain<[u8], u8>, Error)>();
    unique::<ChainMut<[u8], u8>>();
    let plan = Layout::contiguous(3, &Layout::U16).commit();
    assert_eq!(std::panic::catch_unwind(|| plan.layout().size()).ok(), Some(6));
}

#[test]
fn a_piece_may_be_sent_again() {
    let mut target = [0u8; 8];
    let mut unpacker = target.unpacker();
    for start in [4, 4, 0, 2] {
        unpacker.seek_to(start).unwrap();
        unpacker.write(&[1; 4]).unwrap();
    }
    assert_eq!(unpacker.finish(), Ok(()));
}

#[test]
fn a_truncated_stream_says_how_much_is_missing() {
    let mut target = [0u32; 4];
    let mut unpacker = target.unpacker();
    unpacker.write(&[1; 9]).unwrap();
    let error = unpacker.finish().unwrap_err();
    assert_eq!(error.to_string(), "the stream is cut short: 7 of its 16 bytes are missing");
}

#[test]
fn a_split_char_is_held_back_and_cannot_be_entered() {
    let (mut target, bytes) = (['a'; 2], ['\u{1f600}', 'z'].pack_to_vec());
    let mut unpacker = target.unpacker();
    let error = unpacker.seek_to(6).unwrap_err();
    assert!(matches!(error, Error::SplitValue { position: 6, start: 4, end: 8, .. }));
    unpacker.write(&bytes[..2]).unwrap();
    unpacker.seek_to(4).unwrap();
    unpacker.write(&bytes[4..]).unwrap();
    assert!(matches!(unpacker.finish(), Err(Error::Truncated { missing: 4, .. })));
    assert_eq!(target, ['a', 'z']);
}

#[test]
fn a_stream_keeps_what_came_before_a_bad_value_and_can_go_on() {
    let bytes = [u32::from('x'), 0xd800, u32::from('y')].pack_to_vec();
    for size in 1..=12 {
        let mut target = ['a'; 3];
        let mut unpacker = target.unpacker();
        let error = bytes.chunks(size).find_map(|piece| unpacker.write(piece).err()).unwrap();
        assert!(matches!(error, Error::InvalidValue { position: 4, value: 0xd800, .. }));
        assert_eq!(unpacker.remaining(), 8);
        unpacker.write(&'m'.pack_to_vec()).unwrap();
        assert_eq!(target, ['x', 'm', 'a']);
    }
}

#[test]
fn streams_are_readers_and_writers() {
    let (source, mut target) = (glyphs(600), vec![Glyph::default(); 600]);
    let (mut packer, mut unpacker) = (source.packer(), target.unpacker());
    assert_eq!(io::copy(&mut packer, &mut unpacker).unwrap(), 600 * 19);
    assert_eq!(unpacker.write_all(&[0]).unwrap_err().kind(), io::ErrorKind::WriteZero);
    assert_eq!(packer.seek(SeekFrom::End(-8)).unwrap(), 600 * 19 - 8);
    let mut id = [0; 8];
    packer.read_exact(&mut id).unwrap();
    assert_eq!(u64::from_ne_bytes(id), source[599].id);
    for outside in [SeekFrom::Current(1), SeekFrom::End(i64::MIN), SeekFrom::Start(u64::MAX)] {
        assert_eq!(packer.seek(outside).unwrap_err().kind(), io::ErrorKind::InvalidInput);
    }
    assert_eq!(target, source);

    let mut flags = [false; 3];
    let error = flags.unpacker().write_all(&[1, 2, 1]).unwrap_err();
    assert_eq!((error.kind(), flags), (io::ErrorKind::InvalidData, [true, false, false]));
}

#[test]
fn a_plan_of_any_runs_swaps_them_in_one_call() {
    let data = Vec::from_iter((0..4000u32).map(|n| n.wrapping_mul(0x0102_0305)));
    for len in [1, 3, 4, 5, 8, 11, 70] {
        let row = Layout::vector(3, len, -(len as isize) - 1, &Layout::U32);
        let plan = Layout::vector(2, 1, 2, &row).commit();
        let (source, mut back) = (plan.over(&data, 1000, 3).unwrap(), vec![0u32; 4000]);
        let (mut expected, mut packed) = (source.pack_to_vec(), vec![0; source.packed_size()]);
        source.pack_big_endian(&mut packed).unwrap();
        plan.over_mut(&mut back, 1000, 3).unwrap().unpack_big_endian(&packed).unwrap();
        assert_eq!(plan.over(&back, 1000, 3).unwrap().pack_to_vec(), expected);
        assert_eq!(back.iter().filter(|&&word| word != 0).count(), 18 * len);
        for word in expected.as_chunks_mut().0 {
            *word = u32::from_ne_bytes(*word).to_be_bytes();
        }
        assert_eq!(packed, expected);
    }
}
