//! Values to and from big-endian bytes, from warm caches, beside `to_be_bytes` on each field.

use stridewise::{Datatype, Layout, Pack, Unpack, section};
use stridewise_bench::names::LOOP;
use stridewise_bench::table::{figure, line};
use stridewise_bench::{Direction, Race, Stopwatch};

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

/// Enters a contender that packs by one closure, and unpacks by another.
macro_rules! enter {
    ($race:ident, $direction:ident, $name:expr, $pack:expr, $unpack:expr) => {
        $race.enter($name, move |(values, bytes), watch| match $direction {
            Direction::Pack => watch.call(&mut values[..], &mut bytes[..], $pack),
            Direction::Unpack => watch.call(&mut values[..], &mut bytes[..], $unpack),
        })
    };
}

fn contenders<T: ByHand>(direction: Direction) -> Race<'static, State<T>> {
    let mut race = Race::<State<T>>::new();
    enter!(
        race,
        direction,
        WAYS[0],
        |values, bytes| _ = values.pack_big_endian(bytes).unwrap(),
        |values, bytes| { values.unpack_big_endian(bytes).unwrap() }
    );
    enter!(
        race,
        direction,
        WAYS[1],
        |values, bytes| _ = values.packer().big_endian().read(bytes),
        |values, bytes| _ = values.unpacker().big_endian().write(bytes).unwrap()
    );
    enter!(
        race,
        direction,
        WAYS[2],
        |values, bytes| for (value, to) in values.iter().zip(bytes.chunks_exact_mut(T::SIZE)) {
            value.pack_big_endian(to).unwrap();
        },
        |values, bytes| for (value, from) in values.iter_mut().zip(bytes.chunks_exact(T::SIZE)) {
            value.unpack_big_endian(from).unwrap();
        }
    );
    enter!(race, direction, LOOP, |values, bytes| write_all(values, bytes), |values, bytes| {
        read_all(values, bytes)
    });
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

/// Prints a line for each direction, and returns our speeds over the loop. In the `right` state the
/// values that do not move are 0.
fn compare<T: ByHand>(
    name: &str,
    options: &Options,
    right: State<T>,
    contenders: impl Fn(Direction) -> Race<'static, State<T>>,
) -> Vec<f64> {
    let mut speeds = Vec::new();
    for direction in Direction::BOTH.into_iter().filter(|_| name.contains(&options.rows)) {
        let (mut race, mut state) = (contenders(direction), right.clone());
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

/// `len` values that `read` has taken from `size` random bytes, and those bytes.
fn random<T: ByHand>(len: usize, size: usize, read: impl Fn(&mut [T], &[u8])) -> State<T> {
    // Bytes this small make no NaN.
    let bytes: Vec<_> = (0..size).map(|_| fastrand::u8(..0x70)).collect();
    let mut values = vec![T::default(); len];
    read(&mut values, &bytes);
    (values, bytes)
}

fn row<T: ByHand>(name: &str, options: &Options) -> Vec<f64> {
    let len = PAYLOAD / T::SIZE;
    compare(name, options, random(len, len * T::SIZE, read_all::<T>), contenders)
}

/// A row that moves that many `items` of `layout` in an array of `T`s, beside these two loops.
fn planned<T: ByHand>(
    name: &str,
    options: &Options,
    (layout, items): (Layout<'_>, usize),
    write: impl Fn(&[T], &mut [u8]) + Copy + 'static,
    read: impl Fn(&mut [T], &[u8]) + Copy + 'static,
) -> Vec<f64> {
    let len = items * layout.extent() as usize / size_of::<T>();
    compare(name, options, random(len, items * layout.size(), read), |direction| {
        let (mut race, plan) = (Race::<State<T>>::new(), layout.commit());
        let streamed = plan.clone();
        race.enter(WAYS[0], move |(values, bytes), watch| match direction {
            Direction::Pack => time_pack(watch, &mut plan.over(values, 0, items).unwrap(), bytes),
            Direction::Unpack => {
                time_unpack(watch, &mut plan.over_mut(values, 0, items).unwrap(), bytes)
            }
        });
        race.enter(WAYS[1], move |(values, bytes), watch| {
            let view = &mut streamed.over_mut(values, 0, items).unwrap();
            watch.call(view, &mut bytes[..], |view, bytes| match direction {
                Direction::Pack => _ = view.packer().big_endian().read(bytes),
                Direction::Unpack => _ = view.unpacker().big_endian().write(bytes).unwrap(),
            });
        });
        enter!(race, direction, LOOP, |values, bytes| write(values, bytes), |values, bytes| read(
            values, bytes
        ));
        race
    })
}

/// Records, by a plan of their layout.
fn records<T: ByHand>(name: &str, options: &Options) -> Vec<f64> {
    planned(name, options, (*T::LAYOUT, PAYLOAD / T::SIZE), write_all::<T>, read_all::<T>)
}

/// Short blocks at irregular places.
fn blocks(options: &Options) -> Vec<f64> {
    let (mut rng, mut end) = (fastrand::Rng::with_seed(1), 0);
    let block = |_| {
        let start = end + if end > 0 { rng.usize(1..4) } else { 0 };
        end = start + rng.usize(1..6);
        start..end
    };
    let blocks: &[_] = Vec::from_iter((0..PAYLOAD / (3 * f64::SIZE)).map(block)).leak();
    let (lens, displs): (Vec<_>, Vec<_>) =
        blocks.iter().map(|block| (block.len(), block.start as isize)).unzip();
    let write = move |values: &[f64], mut bytes: &mut [u8]| {
        for block in blocks {
            write_all(
                &values[block.clone()],
                bytes.split_off_mut(..block.len() * f64::SIZE).unwrap(),
            );
        }
    };
    let read = move |values: &mut [f64], mut bytes: &[u8]| {
        for block in blocks {
            read_all(
                &mut values[block.clone()],
                bytes.split_off(..block.len() * f64::SIZE).unwrap(),
            );
        }
    };
    planned("blocks plan", options, (Layout::indexed(&lens, &displs, &Layout::F64), 1), write, read)
}

fn time_pack(watch: &mut Stopwatch, view: &mut impl Pack, bytes: &mut [u8]) {
    watch.call(view, bytes, |view, bytes| _ = view.pack_big_endian(bytes).unwrap());
}

fn time_unpack(watch: &mut Stopwatch, view: &mut impl Unpack, bytes: &mut [u8]) {
    watch.call(view, bytes, |view, bytes| view.unpack_big_endian(bytes).unwrap());
}

/// The upper triangle of a matrix.
fn triangle(options: &Options) -> Vec<f64> {
    const SIDE: usize = 110;
    let (lens, displs): (Vec<_>, Vec<_>) =
        (0..SIDE).map(|row| (SIDE - row, (row * (SIDE + 1)) as isize)).unzip();
    let write = |matrix: &[f64], mut bytes: &mut [u8]| {
        for (index, row) in matrix.chunks_exact(SIDE).enumerate() {
            write_all(&row[index..], bytes.split_off_mut(..(SIDE - index) * f64::SIZE).unwrap());
        }
    };
    let read = |matrix: &mut [f64], mut bytes: &[u8]| {
        for (index, row) in matrix.chunks_exact_mut(SIDE).enumerate() {
            read_all(&mut row[index..], bytes.split_off(..(SIDE - index) * f64::SIZE).unwrap());
        }
    };
    planned(
        "triangle plan",
        options,
        (Layout::indexed(&lens, &displs, &Layout::F64), 1),
        write,
        read,
    )
}

/// Two of every four values.
fn pairs(options: &Options) -> Vec<f64> {
    let write = |values: &[f64], bytes: &mut [u8]| {
        for (four, to) in values.chunks_exact(4).zip(bytes.chunks_exact_mut(2 * f64::SIZE)) {
            write_all(&four[..2], to);
        }
    };
    let read = |values: &mut [f64], bytes: &[u8]| {
        for (four, from) in values.chunks_exact_mut(4).zip(bytes.chunks_exact(2 * f64::SIZE)) {
            read_all(&mut four[..2], from);
        }
    };
    let count = PAYLOAD / (2 * f64::SIZE);
    let vector = Layout::vector(count, 2, 4, &Layout::F64);
    let layout = Layout::resized(&vector, 0, (count * 4 * f64::SIZE) as isize);
    planned("pairs plan", options, (layout, 1), write, read)
}

/// A quarter of an array, by an ascending index list.
fn gather(options: &Options) -> Vec<f64> {
    let list: &[u32] =
        Vec::from_iter((0..(PAYLOAD / f32::SIZE) as u32).map(|at| 4 * at + fastrand::u32(..4)))
            .leak();
    let write = move |values: &[f32], bytes: &mut [u8]| {
        for (&index, to) in list.iter().zip(bytes.chunks_exact_mut(f32::SIZE)) {
            values[index as usize].write(to);
        }
    };
    let read = move |values: &mut [f32], bytes: &[u8]| {
        for (&index, from) in list.iter().zip(bytes.chunks_exact(f32::SIZE)) {
            values[index as usize].read(from);
        }
    };
    compare("gather", options, random(4 * list.len(), PAYLOAD, read), |direction| {
        let mut race = Race::<State<f32>>::new();
        race.enter(WAYS[0], move |(values, bytes), watch| match direction {
            Direction::Pack => time_pack(watch, &mut section![values[list[..]]], bytes),
            Direction::Unpack => time_unpack(watch, &mut section![mut values[list[..]]], bytes),
        });
        enter!(race, direction, LOOP, |values, bytes| write(values, bytes), |values, bytes| read(
            values, bytes
        ));
        race
    })
}

pub fn run(options: &Options) {
    line("Big-endian, over loop", ["loop GB/s"].into_iter().chain(WAYS));
    let speeds = [
        row::<i16>("i16", options),
        row::<f64>("f64", options),
        row::<Tagged>("9-byte record", options),
        row::<Star>("84-byte record", options),
        triangle(options),
        pairs(options),
        blocks(options),
        records::<Tagged>("9-byte plan", options),
        records::<Star>("84-byte plan", options),
        gather(options),
    ];
    summarise("the loop", speeds.concat());
}
