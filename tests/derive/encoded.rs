//! Records that hold encoded values, by each way of moving them.

use std::net::Ipv4Addr;
use std::panic::catch_unwind;

use fastrand::Rng;
use stridewise::{Datatype, Error, Layout, Pack, Section, Unpack, UnpackWith, section, transfer};

#[derive(Datatype, Clone, Copy, Debug, PartialEq)]
#[repr(u16)]
enum Event {
    Idle = 0x0100,
    Key(char, bool),
    Move { by: [i16; 2], speed: Option<f64> },
}

#[derive(Datatype, Clone, Copy, Debug, PartialEq)]
#[repr(C)]
struct Record {
    id: u32,
    event: Event,
    #[datatype(skip)]
    mark: u8,
    #[datatype(as = u32)]
    host: Ipv4Addr,
    votes: [Option<bool>; 2],
}

const SIZE: usize = Record::LAYOUT.size();
const BLANK: Record =
    Record { id: 0, event: Event::Idle, mark: 0, host: Ipv4Addr::UNSPECIFIED, votes: [None; 2] };

fn records(count: usize) -> Vec<Record> {
    let mut rng = Rng::with_seed(count as u64);
    let record = |_| {
        let event = match rng.usize(..3) {
            0 => Event::Idle,
            1 => Event::Key(rng.char(..), rng.bool()),
            _ => Event::Move { by: [rng.i16(..), 5], speed: rng.bool().then(|| rng.f64()) },
        };
        let votes = [0; 2].map(|_| rng.bool().then(|| rng.bool()));
        Record { id: rng.u32(..), event, mark: 0, host: rng.u32(..).into(), votes }
    };
    (0..count).map(record).collect()
}

/// The bytes that the format gives to `records`.
fn model<'a>(records: impl IntoIterator<Item = &'a Record>, big_endian: bool) -> Vec<u8> {
    let mut out = Vec::new();
    for record in records {
        let mut scalars = vec![(record.id.into(), 4)];
        scalars.extend(match record.event {
            Event::Idle => vec![(0x100, 2), (0, 8), (0, 5)],
            Event::Key(key, down) => vec![(0x101, 2), (key.into(), 4), (down.into(), 1), (0, 8)],
            Event::Move { by, speed } => {
                let (tag, bits) = (speed.is_some().into(), speed.map_or(0, f64::to_bits));
                vec![(0x102, 2), (by[0] as u64, 2), (by[1] as u64, 2), (tag, 1), (bits, 8)]
            }
        });
        scalars.push((u32::from(record.host).into(), 4));
        scalars.extend(
            record
                .votes
                .iter()
                .flat_map(|vote| [vote.is_some(), *vote == Some(true)])
                .map(|flag| (flag.into(), 1)),
        );
        for (bits, width) in scalars {
            let mut bytes = u64::to_le_bytes(bits)[..width].to_vec();
            if big_endian || cfg!(target_endian = "big") {
                bytes.reverse();
            }
            out.extend(bytes);
        }
    }
    out
}

#[test]
fn sections_and_gathers_match_the_model_in_both_byte_orders() {
    for count in [0, 6, 1200] {
        let (source, list) = (records(count), Vec::from_iter((0..count).step_by(3).rev()));
        macro_rules! check {
            ($($subscripts:tt)*) => {
                let view = section![source $($subscripts)*];
                let (native, swapped) = (model(view.iter(), false), model(view.iter(), true));
                let mut out = vec![0xee; native.len()];
                assert!(view.pack(&mut out).is_ok() && out == native);
                assert!(view.pack_big_endian(&mut out).is_ok() && out == swapped);
                let [mut first, mut second] = [0; 2].map(|_| vec![Record { mark: 9, ..BLANK }; count]);
                section![mut first $($subscripts)*].unpack(&native).unwrap();
                section![mut second $($subscripts)*].unpack_big_endian(&swapped).unwrap();
                assert!(first == second && first.iter().all(|record| record.mark == 9));
                assert!(model(section![first $($subscripts)*].iter(), false) == native);
            };
        }
        check!([..]);
        check!([::-2]);
        check!([list[..]]);
    }
}

#[test]
fn streams_stop_and_resume_anywhere_in_both_byte_orders() {
    let source = records(700);
    for (piece, big_endian) in
        (1..=2 * SIZE).chain([1000, 9000, 20_000]).zip([false, true].into_iter().cycle())
    {
        let source = &source[..if piece < 1000 { 30 } else { 700 }];
        let (expected, mut target) = (model(source, big_endian), vec![BLANK; source.len()]);
        let (mut packer, mut unpacker) = (source.packer(), target.unpacker());
        if big_endian {
            (packer, unpacker) = (packer.big_endian(), unpacker.big_endian());
        }
        for bytes in expected.chunks(piece) {
            let mut read = vec![0xee; bytes.len()];
            packer.read(&mut read);
            assert!(read == bytes, "pieces of {piece}");
            unpacker.write(bytes).unwrap();
        }
        unpacker.finish().unwrap();
        assert!(target == source, "pieces of {piece}");
    }
}

#[test]
fn a_stream_holds_back_a_wide_value_and_cannot_seek_into_one() {
    let source = [Some([7u64; 1000]), None, Some([9; 1000])];
    let (mut bytes, mut target) = (vec![0; 3 * 8001], [None, Some([1u64; 1000]), None]);
    let mut packer = source.packer().big_endian();
    bytes.chunks_mut(999).for_each(|piece| _ = packer.read(piece));
    let mut unpacker = target.unpacker().big_endian();
    let split = unpacker.seek_to(8002);
    assert!(matches!(split, Err(Error::SplitValue { start: 8001, end: 16_002, .. })));
    bytes.chunks(1500).for_each(|piece| _ = unpacker.write(piece).unwrap());
    unpacker.finish().unwrap();
    assert!(target == source);
}

#[test]
fn transfer_and_unpack_with_take_whole_records() {
    let (source, mut target) = (records(900), vec![BLANK; 1800]);
    transfer(&section![source[::-1]], &mut section![mut target[::2]]).unwrap();
    assert!(target.iter().step_by(2).eq(source.iter().rev()));

    let mut totals = [Some(1), None, Some(3)];
    let add = |total: &mut Option<i32>, more: Option<i32>| {
        *total = more.map(|more| more + total.unwrap_or(0))
    };
    totals.unpack_with(&[Some(10), Some(20), None].pack_to_vec(), add).unwrap();
    assert_eq!(totals, [Some(11), Some(20), None]);
}

#[test]
fn a_plan_reaches_only_the_other_fields() {
    let mut source = records(2);
    let id = Layout::resized(&Layout::U32, 0, size_of::<Record>() as isize).commit();
    assert_eq!(
        id.over(&source, 0, 2).unwrap().pack_to_vec(),
        [source[0].id, source[1].id].pack_to_vec()
    );
    let event = std::mem::offset_of!(Record, event);
    assert!(matches!(id.over(&source, event, 1), Err(Error::NoTypemap { type_name: "Event", .. })));
    assert!(matches!(id.over_mut(&mut source, event, 1), Err(Error::NoTypemap { .. })));
    // This packs to just as many bytes as it takes.
    let byte = Layout::U8.commit();
    assert!(matches!(
        byte.over(&[None::<u8>], 1, 1),
        Err(Error::NoTypemap { type_name: "Option", .. })
    ));
}

#[test]
fn a_layout_with_an_encoded_value_makes_no_plan() {
    let descriptor = section![<[Record; 4]>[::2]].descriptor();
    let error = descriptor.to_plan(Record::LAYOUT).unwrap_err();
    assert!(matches!(error, Error::NoTypemap { type_name: "Event", .. }));
    let panic = catch_unwind(|| Layout::vector(2, 1, 2, Record::LAYOUT).commit()).unwrap_err();
    assert_eq!(panic.downcast_ref(), Some(&error.to_string()));
}

#[test]
fn a_size_past_the_address_space_fits_no_buffer() {
    let value = [Some(Some(true))];
    let repeated = Section::with_strides(&value, 0, [isize::MAX as usize], [0]).unwrap();
    assert_eq!(repeated.packed_size(), usize::MAX);
    assert!(matches!(repeated.pack(&mut [0; 8]), Err(Error::BufferLength { .. })));
}
