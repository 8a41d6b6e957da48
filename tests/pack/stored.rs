//! Bytes and signatures in format 1, as they are stored in `data/format1`.

use std::net::Ipv4Addr;
use std::num::{NonZero, Wrapping};

use stridewise::{
    Datatype, Layout, Order, Pack, Unpack, chain, chain_mut, section, unpack_new,
    unpack_new_big_endian,
};
use zerocopy::network_endian::U16;

#[derive(Datatype, Clone, Copy, Debug, Default, PartialEq)]
#[repr(i16)]
enum Spin {
    Down = -300,
    #[default]
    Up = 7,
}

/// Holds every kind of scalar and field.
#[derive(Datatype, Clone, Debug, PartialEq)]
struct Record {
    alive: bool,
    unsigned: (u8, u16, u32, u64, u128),
    signed: (i8, i16, i32, i64, i128),
    #[datatype(skip)]
    name: &'static str,
    floats: [(f32, f64); 2],
    symbol: char,
    spin: Spin,
    id: NonZero<u32>,
    ticks: Wrapping<u16>,
    #[datatype(bytes)]
    port: U16,
}

fn record(n: u8) -> Record {
    let wide = 0x0102_0304_0506_0708_090a_0b0c_0d0e_0f10 * u128::from(n);
    let negative = -(wide as i128);
    Record {
        alive: n % 2 == 1,
        unsigned: (n, wide as u16, wide as u32, wide as u64, wide),
        signed: (negative as i8, negative as i16, negative as i32, negative as i64, negative),
        name: "",
        floats: [(f32::from(n) / 3.0, -f64::from(n) / 7.0), (f32::INFINITY, 5e-324)],
        symbol: char::from_u32(0x1_f600 + u32::from(n)).unwrap(),
        spin: if n % 3 == 1 { Spin::Down } else { Spin::Up },
        id: NonZero::new(1 + 1000 * u32::from(n)).unwrap(),
        ticks: Wrapping(257 * u16::from(n) + 1),
        port: U16::new(8000 + u16::from(n)),
    }
}

const WINDOW: Layout = Layout::subarray(&[4, 3], &[2, 2], &[1, 1], Order::Fortran, &Layout::I32);

fn stored(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/data/format1/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// A section, a gather and a plan in one message pack to the file `name`, and unpack from it.
fn assert_opens(name: &str, big_endian: bool) {
    let (records, plan, list) = ([1, 2, 3, 4, 5].map(record), WINDOW.commit(), [3, 0, 2]);
    let (masses, grid) = ([0.5, 1.5, 2.5, 3.5], Vec::from_iter((0..12).map(|n| -1000 * n)));
    let (odd, gather) = (section![records[::-2]], section![masses[list[..]]]);
    let (arrays, window) = (chain(&odd, &gather), plan.over(&grid, 0, 1).unwrap());
    let message = chain(&arrays, &window);
    let mut packer = if big_endian { message.packer().big_endian() } else { message.packer() };
    let mut bytes = vec![0; packer.remaining()];
    packer.read(&mut bytes);
    assert_eq!(bytes, stored(name));

    let (mut records, mut numbers) = ([0; 3].map(record), ([0.0; 3], [0; 4]));
    let mut message = chain_mut(&mut records, &mut numbers);
    let mut unpacker = message.unpacker();
    if big_endian {
        unpacker = unpacker.big_endian();
    }
    unpacker.write(&stored(name)).unwrap();
    unpacker.finish().unwrap();
    assert_eq!(records, [5, 3, 1].map(record));
    assert_eq!(numbers, ([3.5, 0.5, 2.5], [-5000, -6000, -9000, -10_000]));
}

#[test]
#[cfg(target_endian = "little")]
fn native_bytes_open() {
    assert_opens("packed-little-endian.bin", false);
}

#[test]
fn big_endian_bytes_open() {
    assert_opens("packed-big-endian.bin", true);
}

#[test]
fn signatures_are_the_same() {
    let halves = Layout::structure(&[2, 1], &[8, 0], &[&Layout::F16, &Layout::BF16]);
    let vast = Layout::contiguous(1 << 20, Record::LAYOUT);
    let layouts = [
        ("record", Record::LAYOUT),
        ("enum", Spin::LAYOUT),
        ("window", &WINDOW),
        ("halves", &halves),
        ("vast", &vast),
        ("nothing", <()>::LAYOUT),
    ];
    let lines = layouts.map(|(name, layout)| format!("{name} {}\n", layout.signature()));
    assert_eq!(lines.concat(), String::from_utf8(stored("signatures.txt")).unwrap());
}

#[derive(Datatype, Debug, PartialEq)]
enum Shape {
    Point,
    Circle(f32),
    Window { size: [u16; 2], is_open: bool, is_focused: Option<bool> },
}

#[derive(Datatype, Debug, PartialEq)]
#[repr(i16)]
enum Command {
    Stop = -300,
    Type(char) = 7,
}

#[derive(Datatype, Debug, PartialEq)]
struct Reading(Option<f64>, Shape, Command, #[datatype(as = u32)] Ipv4Addr);

fn readings() -> [Reading; 3] {
    let window = Shape::Window { size: [640, 480], is_open: true, is_focused: Some(true) };
    [
        Reading(Some(1.5), Shape::Point, Command::Stop, Ipv4Addr::LOCALHOST),
        Reading(None, Shape::Circle(2.5), Command::Type('\u{1f600}'), Ipv4Addr::new(10, 0, 1, 2)),
        Reading(Some(-0.25), window, Command::Type('a'), Ipv4Addr::new(192, 168, 0, 1)),
    ]
}

#[test]
#[cfg(target_endian = "little")]
fn native_encoded_values_open() {
    let bytes = stored("encoded-little-endian.bin");
    assert_eq!(readings().pack_to_vec(), bytes);
    assert_eq!(unpack_new(&bytes), Ok((readings(), &[][..])));
}

#[test]
fn big_endian_encoded_values_open() {
    let (bytes, mut out) = (stored("encoded-big-endian.bin"), vec![0; readings().packed_size()]);
    readings().pack_big_endian(&mut out).unwrap();
    assert_eq!(out, bytes);
    assert_eq!(unpack_new_big_endian(&bytes), Ok((readings(), &[][..])));
}

#[test]
fn signatures_of_encoded_values_are_the_same() {
    let layouts = [
        ("option", <Option<f64>>::LAYOUT),
        ("shape", Shape::LAYOUT),
        ("command", Command::LAYOUT),
        ("reading", Reading::LAYOUT),
    ];
    let lines = layouts.map(|(name, layout)| format!("{name} {}\n", layout.signature()));
    assert_eq!(lines.concat(), String::from_utf8(stored("encoded-signatures.txt")).unwrap());
}
