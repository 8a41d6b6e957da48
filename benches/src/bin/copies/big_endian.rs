//! Values to and from big-endian bytes, from warm caches, beside `to_be_bytes` on each field.

use stridewise::{Datatype, Pack, Unpack};
use stridewise_bench::names::LOOP;
use stridewise_bench::table::{figure, line};
use stridewise_bench::{Direction, Race};

use crate::{Options, summarise};

const PAYLOAD: usize = 48 << 10;
const WAYS: [&str; 3] = ["one call", "a stream", "by value"];

/// A value with the code that a user would write for its big-endian bytes.
trait ByHand: Datatype + Copy + Default + PartialEq + 'static {
    const SIZE: usize = Self::LAYOUT.size();

    fn write(&self, bytes: &mut [u8]);
    fn read(&mut self, bytes: &[u8]);
}

macro_rules! scalars {
    ($($type:ty)*) => {$(
        impl ByHand for $type {
            #[inline(always)]
            fn write(&self, bytes: &mut [u8]) {
                bytes.copy_from_slice(&self.to_be_bytes());
            }

            #[inline(always)]
            fn read(&mut self, bytes: &[u8]) {
                *self = Self::from_be_bytes(bytes.try_into().unwrap());
            }
        }
    )*};
}
scalars!(u8 i16 i32 u64 f32 f64);

impl<T: ByHand, const N: usize> ByHand for [T; N]
where
    Self: Default,
{
    #[inline(always)]
    fn write(&self, bytes: &mut [u8]) {
        self.iter().zip(bytes.chunks_exact_mut(T::SIZE)).for_each(|(value, to)| value.write(to));
    }

    #[inline(always)]
    fn read(&mut self, bytes: &[u8]) {
        self.iter_mut().zip(bytes.chunks_exact(T::SIZE)).for_each(|(value, from)| value.read(from));
    }
}

macro_rules! record {
    ($name:ident { $($field:ident: $type:ty),* }) => {
        #[derive(Clone, Copy, Default, PartialEq, Datatype)]
        struct $name { $($field: $type),* }

        impl ByHand for $name {
            #[inline(always)]
            fn write(&self, mut bytes: &mut [u8]) {
                $(self.$field.write(bytes.split_off_mut(..<$type>::SIZE).unwrap());)*
            }

            #[inline(always)]
            fn read(&mut self, mut bytes: &[u8]) {
                $(self.$field.read(bytes.split_off(..<$type>::SIZE).unwrap());)*
            }
        }
    };
}
record!(Star {
    id: u64,
    position: [f64; 3],
    velocity: [f32; 3],
    magnitudes: [f32; 5],
    epoch: f64,
    tile: i32,
    counts: [i16; 3],
    class: u8,
    flags: u8
});
record!(Tagged { tag: u8, value: f64 });

/// The values and their bytes.
type State<T> = (Vec<T>, Vec<u8>);

fn contenders<T: ByHand>(direction: Direction) -> Race<'static, State<T>> {
    let mut race = Race::<State<T>>::new();
    macro_rules! enter {
        ($name:expr, $pack:expr, $unpack:expr) => {
            race.enter($name, move |(values, bytes), watch| match direction {
                Direction::Pack => watch.call(&mut values[..], &mut bytes[..], $pack),
                Direction::Unpack => watch.call(&mut values[..], &mut bytes[..], $unpack),
            })
        };
    }
    enter!(WAYS[0], |values, bytes| _ = values.pack_big_endian(bytes).unwrap(), |values, bytes| {
        values.unpack_big_endian(bytes).unwrap()
    });
    enter!(
        WAYS[1],
        |values, bytes| _ = values.packer().big_endian().read(bytes),
        |values, bytes| _ = values.unpacker().big_endian().write(bytes).unwrap()
    );
    enter!(
        WAYS[2],
        |values, bytes| for (value, to) in values.iter().zip(bytes.chunks_exact_mut(T::SIZE)) {
            value.pack_big_endian(to).unwrap();
        },
        |values, bytes| for (value, from) in values.iter_mut().zip(bytes.chunks_exact(T::SIZE)) {
            value.unpack_big_endian(from).unwrap();
        }
    );
    enter!(LOOP, |values, bytes| write_all(values, bytes), |values, bytes| read_all(values, bytes));
    race
}

#[inline(always)]
fn write_all<T: ByHand>(values: &[T], bytes: &mut [u8]) {
    values.iter().zip(bytes.chunks_exact_mut(T::SIZE)).for_each(|(value, to)| value.write(to));
}

#[inline(always)]
fn read_all<T: ByHand>(values: &mut [T], bytes: &[u8]) {
    values.iter_mut().zip(bytes.chunks_exact(T::SIZE)).for_each(|(value, from)| value.read(from));
}

/// Prints a line for each direction, and returns our speeds over the loop.
fn row<T: ByHand>(name: &str, options: &Options) -> Vec<f64> {
    let mut speeds = Vec::new();
    // Bytes this small make no NaN.
    let bytes: Vec<_> = (0..PAYLOAD / T::SIZE * T::SIZE).map(|_| fastrand::u8(..0x70)).collect();
    let mut values = vec![T::default(); bytes.len() / T::SIZE];
    read_all(&mut values, &bytes);
    let right = (values, bytes);
    for direction in Direction::BOTH.into_iter().filter(|_| name.contains(&options.rows)) {
        let (mut race, mut state) = (contenders::<T>(direction), right.clone());
        let reset = |(values, bytes): &mut State<T>| match direction {
            Direction::Pack => bytes.fill(0),
            Direction::Unpack => values.fill(T::default()),
        };
        race.check(name, &mut state, reset, |state, _| *state == right);
        let times = race.time(&mut state, options.common.warm(0.1));
        let ours = WAYS.map(|way| times.speed_over(way, &[LOOP]));
        speeds.extend(ours.into_iter().flatten());
        let cells = [times.gigabytes_per_second(LOOP, right.1.len())].into_iter().chain(ours);
        line(&format!("{name} {}", direction.name()), cells.map(figure));
    }
    speeds
}

pub fn run(options: &Options) {
    line("Big-endian, over loop", ["loop GB/s"].into_iter().chain(WAYS));
    let speeds = [
        row::<i16>("i16", options),
        row::<f64>("f64", options),
        row::<Tagged>("9-byte record", options),
        row::<Star>("84-byte record", options),
    ];
    summarise("the loop", speeds.concat());
}
