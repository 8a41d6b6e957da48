//! Moves of the channels and pixels of a 640 by 480 image, from warm caches.

use std::hint::black_box;

use stridewise::{Section, section};
use stridewise_bench::names::{LOOP, RUN_TIME};
use stridewise_bench::table::{figure, line};
use stridewise_bench::{Buffers, Direction, Model, Pattern, Race, Strided, cast, time_pack};

use crate::{Options, enter_section, summarise};

pub const WIDTH: usize = 640;
pub const HEIGHT: usize = 480;
pub const PIXELS: usize = WIDTH * HEIGHT;
pub const LIBYUV: &str = "libyuv";

/// Blue, green, red and alpha, from red, green, blue and alpha.
pub const BGRA: [u8; 4] = [2, 1, 0, 3];
/// How many times padding repeats each edge.
const BORDER: usize = 16;

type Row = (Pattern, Race<'static, Buffers>);
type Build = fn() -> Row;

/// A name gives the channels, and the bytes of each.
const ROWS: [(&str, Build); 24] = [
    ("split 2x1", split::<2, 1>),
    ("split 3x1", split::<3, 1>),
    ("split 4x1", split::<4, 1>),
    ("split 2x2", split::<2, 2>),
    ("merge 2x1", merge::<2, 1>),
    ("merge 3x1", merge::<3, 1>),
    ("merge 4x1", merge::<4, 1>),
    ("merge 2x2", merge::<2, 2>),
    ("merge 2x3", merge::<2, 3>),
    ("merge 6x2", merge::<6, 2>),
    ("reverse 2x1", reverse::<2>),
    ("reverse 3x1", reverse::<3>),
    ("reverse 4x1", reverse::<4>),
    ("reorder 4x1", reorder),
    ("mirror 1x1", mirror::<1>),
    ("mirror 2x1", mirror::<2>),
    ("mirror 3x1", mirror::<3>),
    ("mirror 4x1", mirror::<4>),
    ("rotate 1x1", rotate::<1>),
    ("rotate 2x1", rotate::<2>),
    ("rotate 3x1", rotate::<3>),
    ("rotate 4x1", rotate::<4>),
    ("alpha 4x1", alpha),
    ("pad 3x1", pad),
];

fn enter_loop<A, B>(race: &mut Race<Buffers>, by_hand: impl Fn(&[A], &mut [B]) + 'static)
where
    [A]: stridewise_bench::Plain,
    [B]: stridewise_bench::Plain,
{
    race.enter(LOOP, move |buffers, watch| {
        let (_, array, packed) = buffers.sides();
        watch.call(cast::<[A]>(array), cast::<[B]>(packed), |from, to| by_hand(from, to));
    });
}

/// A row that packs a section of elements of `SIZE` bytes.
fn strided<const SIZE: usize>(
    pattern: Strided,
    by_hand: impl Fn(&[[u8; SIZE]], &mut [[u8; SIZE]]) + 'static,
) -> Row {
    let mut race = Race::new();
    enter_section::<[u8; SIZE]>(&mut race, &pattern);
    enter_loop(&mut race, by_hand);
    (Pattern::Strided(pattern), race)
}

fn split<const CHANNELS: usize, const SIZE: usize>() -> Row {
    strided::<SIZE>(Strided::array::<[u8; SIZE]>(&[PIXELS, CHANNELS]).transposed(), |from, to| {
        let planes: &mut [[_; PIXELS]; CHANNELS] = to.as_chunks_mut().0.try_into().unwrap();
        for (index, pixel) in from.as_chunks::<CHANNELS>().0[..PIXELS].iter().enumerate() {
            planes.iter_mut().zip(pixel).for_each(|(plane, value)| plane[index] = *value);
        }
    })
}

fn merge<const CHANNELS: usize, const SIZE: usize>() -> Row {
    strided::<SIZE>(Strided::array::<[u8; SIZE]>(&[CHANNELS, PIXELS]).transposed(), |from, to| {
        let planes: &[[_; PIXELS]; CHANNELS] = from.as_chunks().0.try_into().unwrap();
        for (index, pixel) in to.as_chunks_mut::<CHANNELS>().0[..PIXELS].iter_mut().enumerate() {
            *pixel = std::array::from_fn(|channel| planes[channel][index]);
        }
    })
}

/// The channels of each pixel, backwards.
fn reverse<const CHANNELS: usize>() -> Row {
    let image = Strided::array::<u8>(&[HEIGHT, WIDTH, CHANNELS]);
    strided::<1>(image.slice(2, CHANNELS - 1, CHANNELS, -1), |from, to| {
        for (to, from) in to.as_chunks_mut().0.iter_mut().zip(from.as_chunks::<CHANNELS>().0) {
            *to = *from;
            to.reverse();
        }
    })
}

fn mirror<const SIZE: usize>() -> Row {
    let image = Strided::array::<[u8; SIZE]>(&[HEIGHT, WIDTH]);
    strided::<SIZE>(image.slice(1, WIDTH - 1, WIDTH, -1), |from, to| {
        for (to, from) in to.chunks_exact_mut(WIDTH).zip(from.chunks_exact(WIDTH)) {
            to.iter_mut().zip(from.iter().rev()).for_each(|(to, from)| *to = *from);
        }
    })
}

/// A quarter turn clockwise.
fn rotate<const SIZE: usize>() -> Row {
    let image = Strided::array::<[u8; SIZE]>(&[HEIGHT, WIDTH]);
    strided::<SIZE>(image.slice(0, HEIGHT - 1, HEIGHT, -1).transposed(), |from, to| {
        for (x, row) in to.chunks_exact_mut(HEIGHT).take(WIDTH).enumerate() {
            let column = from.chunks_exact(WIDTH).rev().map(|row| row[x]);
            row.iter_mut().zip(column).for_each(|(to, from)| *to = from);
        }
    })
}

fn alpha() -> Row {
    strided::<1>(Strided::array::<u8>(&[HEIGHT, WIDTH, 4]).slice(2, 3, 1, 1), |from, to| {
        to.iter_mut().zip(from.as_chunks::<4>().0).for_each(|(to, pixel)| *to = pixel[3]);
    })
}

/// The model of a row that takes elements of `elem` bytes at `indices`, of `len`.
fn gathered(elem: usize, len: usize, indices: impl Iterator<Item = usize>) -> Pattern {
    let indices = indices.map(|index| index as u32).collect();
    Pattern::Gather(field::Gather { elem, len, indices })
}

/// The channels of each pixel, by an index list.
fn reorder() -> Row {
    let mut race = Race::<Buffers>::new();
    race.enter(RUN_TIME, |buffers, watch| {
        let (_, array, packed) = buffers.sides();
        let (image, order) = (Section::new(array, [HEIGHT, WIDTH, 4]).unwrap(), black_box(BGRA));
        time_pack(watch, &mut section![image[..][..][order[:]]], packed);
    });
    enter_loop(&mut race, |from: &[[u8; 4]], to: &mut [[u8; 4]]| {
        to.iter_mut().zip(from).for_each(|(to, from)| *to = BGRA.map(|c| from[usize::from(c)]));
    });
    let indices = (0..PIXELS).flat_map(|pixel| BGRA.map(|c| 4 * pixel + usize::from(c)));
    (gathered(1, 4 * PIXELS, indices), race)
}

/// The image with its edges repeated, by two index lists.
fn pad() -> Row {
    let clamped = |len: usize| -> Vec<_> {
        (0..len + 2 * BORDER).map(|at| at.saturating_sub(BORDER).min(len - 1)).collect()
    };
    let (rows, columns) = (clamped(HEIGHT), clamped(WIDTH));
    let indices = rows.iter().flat_map(|y| columns.iter().map(move |x| y * WIDTH + x));
    let (pattern, mut race) = (gathered(3, PIXELS, indices), Race::<Buffers>::new());
    race.enter(RUN_TIME, move |buffers, watch| {
        let (_, array, packed) = buffers.sides();
        let image = Section::new(array, [HEIGHT, WIDTH, 3]).unwrap();
        time_pack(watch, &mut section![image[rows[#y]][columns[#x]][..]], packed);
    });
    enter_loop(&mut race, |from: &[[u8; 3]], to: &mut [[u8; 3]]| {
        for (y, to) in to.chunks_exact_mut(WIDTH + 2 * BORDER).enumerate() {
            let from = &from[y.saturating_sub(BORDER).min(HEIGHT - 1) * WIDTH..][..WIDTH];
            to[..BORDER].fill(from[0]);
            to[BORDER..][..WIDTH].copy_from_slice(from);
            to[BORDER + WIDTH..].fill(from[WIDTH - 1]);
        }
    });
    (pattern, race)
}

pub fn run(options: &Options) {
    line("Pixels, GB/s", ["ours", LOOP, LIBYUV, "/loop", "/libyuv"]);
    let (mut buffers, mut over) = (Buffers::new(options.common.offset), [vec![], vec![]]);
    for (name, row) in ROWS.into_iter().filter(|(name, _)| name.contains(&options.rows)) {
        let (pattern, mut race) = row();
        #[cfg(feature = "libyuv")]
        crate::libyuv::enter(&mut race, name);
        let effort = options.common.warm(0.2);
        let times = buffers.race(name, &mut race, &pattern, Direction::Pack, effort);
        let rates = [RUN_TIME, LOOP, LIBYUV]
            .map(|who| times.gigabytes_per_second(who, pattern.packed_len()));
        let speeds = [LOOP, LIBYUV].map(|rival| times.speed_over(RUN_TIME, &[rival]));
        over.iter_mut().zip(speeds).for_each(|(all, speed)| all.extend(speed));
        line(name, rates.into_iter().chain(speeds).map(figure));
    }
    ["the loop", LIBYUV].into_iter().zip(over).for_each(|(rival, all)| summarise(rival, all));
}
