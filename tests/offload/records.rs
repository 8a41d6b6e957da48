//! Derived types: their gaps, their fields, and the checks on what comes back.

use std::mem::offset_of;
use std::num::NonZeroU8;

use opencl3::memory::CL_MEM_READ_WRITE;
use stridewise::offload::DeviceSection;
use stridewise::{Datatype, Error, Layout, Pack, section, transfer};
use stridewise_tests::corpus::{SENTINEL, filled};

use crate::device::{blank, flagged, holding, offload, read};

#[derive(Datatype, Clone, Debug, Default, PartialEq)]
#[repr(C)]
struct Particle {
    alive: bool,
    pos: [f64; 3],
    #[datatype(skip)]
    name: String,
    id: u16,
}

/// The same scalars, in other places.
#[derive(Datatype, Clone, Copy, Debug, Default, PartialEq)]
struct Compact(bool, f64, f64, f64, u16);

fn particles(count: u16) -> Vec<Particle> {
    let particle = |id| {
        let x = f64::from(id);
        Particle { alive: id % 3 == 0, pos: [x, x + 0.5, -x], name: format!("p{id}"), id }
    };
    (0..count).map(particle).collect()
}

#[test]
fn an_upload_leaves_padding_and_skipped_fields_alone() {
    let (host, buffer) = (particles(1000), blank::<Particle>(2000));
    let mut device = DeviceSection::new(&buffer, [2000]).unwrap();
    offload().upload(&host, &mut section![mut device[1::2]]).unwrap();

    let mut expected = vec![SENTINEL; 2000 * size_of::<Particle>()];
    for (slot, particle) in expected.chunks_mut(size_of::<Particle>()).skip(1).step_by(2).zip(&host)
    {
        particle.alive.pack(&mut slot[offset_of!(Particle, alive)..]).unwrap();
        particle.pos.pack(&mut slot[offset_of!(Particle, pos)..]).unwrap();
        particle.id.pack(&mut slot[offset_of!(Particle, id)..]).unwrap();
    }
    assert!(read::<u8>(&buffer) == expected);
}

#[test]
fn records_cross_between_types_with_the_same_scalars() {
    let (mut offload, host) = (offload(), particles(900));
    let (first, second) = (blank::<Compact>(900), blank::<Particle>(900));
    let mut compact = DeviceSection::new(&first, [30, 30]).unwrap();
    let mut wide = DeviceSection::new(&second, [900]).unwrap();
    offload.upload(&host, &mut compact).unwrap();
    offload.copy(&compact, &mut section![mut wide[::-1]]).unwrap();

    let mut back = vec![Particle { name: "kept".into(), ..Particle::default() }; 900];
    offload.download(&wide, &mut section![mut back[::-1]]).unwrap();
    let expected = host.into_iter().map(|each| Particle { name: "kept".into(), ..each });
    assert_eq!(back, Vec::from_iter(expected));
}

#[test]
fn a_field_of_every_element_is_a_section() {
    let (mut offload, buffer) = (offload(), blank::<Particle>(5));
    let mut device = DeviceSection::new(&buffer, [5]).unwrap();
    offload.upload(&particles(5), &mut device).unwrap();
    offload.upload(&[70u16, 80], &mut section![mut device[0:4:3].id]).unwrap();

    let (mut ids, mut heights) = ([0u16; 5], [0f64; 4]);
    offload.download(&section![device[..].id], &mut ids).unwrap();
    offload.download(&section![device[3:].pos[1:]], &mut heights).unwrap();
    assert_eq!((ids, heights), ([70, 1, 2, 80, 4], [3.5, -3.0, 4.5, -4.0]));
}

#[test]
fn a_record_of_many_runs_moves_as_on_the_host() {
    #[derive(Datatype, Clone, Copy)]
    #[repr(C)]
    struct Pair(u8, u32);
    type Many = (u16, [Pair; 40]);

    let bytes = filled(7 * size_of::<Many>());
    let (buffer, message) = (flagged::<Many>(CL_MEM_READ_WRITE, &bytes), blank::<u8>(7 * 202));
    offload().pack(&DeviceSection::new(&buffer, [7]).unwrap(), &message, 0).unwrap();
    let plan = Many::LAYOUT.commit();
    assert_eq!(read::<u8>(&message), plan.over(&bytes, 0, 7).unwrap().pack_to_vec());
}

#[test]
fn a_bad_value_is_found_before_anything_is_stored() {
    let mut offload = offload();
    let mut bytes = vec![1; 100_000];
    bytes[99_998] = 2;
    let buffer = flagged::<bool>(CL_MEM_READ_WRITE, &bytes);
    let device = DeviceSection::new(&buffer, [500, 200]).unwrap();

    let sources =
        [device, section![device[..][50:]], section![device[..][::2]], device.transposed()];
    for source in sources {
        let mut flags = vec![false; source.descriptor().len()];
        let error = offload.download(&source, &mut flags).unwrap_err();
        assert!(
            matches!(error, Error::InvalidValue { value: 2, type_name: "bool", .. }),
            "{error}"
        );
        assert!(!flags.contains(&true));
    }
}

#[test]
fn the_hosts_type_decides_what_is_valid() {
    #[derive(Datatype, Clone, Copy, Debug, PartialEq)]
    #[repr(u8)]
    enum Phase {
        Solid,
        Liquid,
        Gas,
    }
    let (mut offload, buffer) = (offload(), holding(&[2u8, 1, 0, 3]));
    let device = DeviceSection::new(&buffer, [4]).unwrap();

    let mut phases = [Phase::Solid; 3];
    let error = offload.download(&section![device[1:]], &mut phases).unwrap_err();
    assert!(matches!(error, Error::InvalidValue { position: 2, value: 3, .. }), "{error}");
    assert_eq!(phases, [Phase::Solid; 3]);
    offload.download(&section![device[:3]], &mut phases).unwrap();
    assert_eq!(phases, [Phase::Gas, Phase::Liquid, Phase::Solid]);

    let mut sizes = [NonZeroU8::MAX; 4];
    assert!(matches!(offload.download(&device, &mut sizes), Err(Error::InvalidValue { .. })));
    assert_eq!(sizes, [NonZeroU8::MAX; 4]);
}

#[test]
fn different_scalars_are_refused_with_nothing_written() {
    let (mut offload, floats, integers) = (offload(), blank::<f32>(4), holding(&[1u32; 4]));
    let mut device = DeviceSection::new(&floats, [4]).unwrap();
    let words = Layout::U32.commit();
    let mut host = [7u32; 4];
    let results = [
        offload.upload(&host, &mut device),
        offload.download(&device, &mut host),
        offload.copy(&words.over_device(&integers, 0, 4).unwrap(), &mut device),
    ];
    for (result, (from, to)) in
        results.into_iter().zip([("u32", "f32"), ("f32", "u32"), ("u32", "f32")])
    {
        assert!(matches!(result, Err(Error::ScalarMismatch { .. })), "{result:?}");
        let text = format!("at packed byte 0 the source has `{from}` and the destination `{to}`");
        assert!(result.unwrap_err().to_string().ends_with(&text), "{result:?}");
    }
    assert_eq!((host, read::<u8>(&floats)), ([7; 4], vec![SENTINEL; 16]));
}

#[test]
fn sides_that_differ_only_in_length_are_counted() {
    let (mut offload, floats, records) = (offload(), blank::<f32>(80), blank::<Compact>(1000));
    let mut line = DeviceSection::new(&floats, [80]).unwrap();
    let mut records = DeviceSection::new(&records, [1000]).unwrap();
    let cases = [
        (offload.upload(&[0f32; 72], &mut line).err(), "72 `f32`", 80),
        (offload.upload(&[[0f32; 9]; 9], &mut line).err(), "81 `f32`", 80),
        (offload.upload(&[0f32; 0], &mut line).err(), "0 `f32`", 80),
        (offload.download(&line, &mut Vec::<f32>::new()).err(), "80 `f32`", 0),
        (offload.copy(&section![line[:8]], &mut section![line[8:]]).err(), "8 `f32`", 72),
        (offload.upload(&particles(999), &mut records).err(), "26973 packed bytes", 27_000),
        (transfer(&vec![0u16; 9000], &mut vec![0u16; 9001]).err(), "9000 `u16`", 9001),
        (transfer(&(0u8, 0f32), &mut (0u8, 0f32, 0u16)).err(), "5 packed bytes", 7),
    ];
    for (error, source, destination) in cases {
        assert!(matches!(error, Some(Error::ScalarCount { .. })), "{error:?}");
        let text = format!("the source has {source}, but the destination has {destination};");
        assert!(error.unwrap().to_string().starts_with(&text), "{error:?}");
    }
    assert_eq!(read::<u8>(&floats), [SENTINEL; 320]);
}

#[test]
fn a_late_difference_is_not_taken_for_one_of_length() {
    let buffer = blank::<u8>(10_000);
    let mut device = DeviceSection::new(&buffer, [10_000]).unwrap();
    let error = offload().upload(&([0u8; 9000], 0f32), &mut device).unwrap_err();
    assert!(matches!(error, Error::ScalarMismatch { position: None, .. }), "{error}");
}

#[test]
fn a_converted_field_reaches_the_device_as_its_scalars() {
    #[derive(Datatype, Clone, Copy, Debug, PartialEq)]
    struct Host(#[datatype(as = u32)] std::net::Ipv4Addr);
    let (hosts, buffer) = ([1u32, 0x7f00_0001].map(|bits| Host(bits.into())), blank::<u32>(2));
    let mut device = DeviceSection::new(&buffer, [2]).unwrap();
    offload().upload(&hosts, &mut device).unwrap();
    let (mut numbers, mut back) = ([0u32; 2], [hosts[0]; 2]);
    offload().download(&device, &mut numbers).unwrap();
    offload().download(&device, &mut back).unwrap();
    assert_eq!((numbers, back), ([1, 0x7f00_0001], hosts));
}
