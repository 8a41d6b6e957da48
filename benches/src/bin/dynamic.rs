//! Views whose rank is a value, beside those of a fixed rank with the same run-time shape.

use std::hint::black_box;

use clap::Parser;
use stridewise::{DynSection, DynSectionMut, Section, SectionMut, Subscripts};
use stridewise_bench::table::{figure, geometric_mean, line};
use stridewise_bench::{
    Buffers, Common, Direction, Effort, Pattern, Race, Strided, cast, time_pack, time_unpack,
};

/// Times `pack`, `unpack` and `copy_from` of `f32` sections, from 1 KiB to 1 MiB.
#[derive(Parser)]
struct Options {
    #[command(flatten)]
    common: Common,
}

/// Each call at a fixed rank, and at a run-time rank.
const CALLS: [[&str; 2]; 3] =
    [["pack", "dyn pack"], ["unpack", "dyn unpack"], ["copy", "dyn copy"]];

/// A name, and a section of `256 * n` elements.
type Shape = (&'static str, fn(usize) -> Strided);

const SHAPES: [Shape; 7] = [
    ("every_other 1", |n| Strided::array::<f32>(&[512 * n]).slice(0, 0, 256 * n, 2)),
    ("crop 2", |n| Strided::array::<f32>(&[16 * n, 24]).slice(1, 4, 16, 1)),
    ("transpose 2", |n| Strided::array::<f32>(&[16, 16 * n]).transposed()),
    ("block 3", |n| Strided::array::<f32>(&[4 * n, 10, 10]).slice(1, 1, 8, 1).slice(2, 1, 8, 1)),
    ("mirror 4", |n| Strided::array::<f32>(&[2 * n, 4, 8, 4]).slice(2, 7, 8, -1)),
    ("thinned 6", |n| {
        Strided::array::<f32>(&[n, 2, 4, 2, 4, 16]).slice(2, 0, 2, 2).slice(4, 0, 2, 2)
    }),
    ("thinned 10", |n| {
        let array = Strided::array::<f32>(&[n, 1, 2, 2, 4, 2, 2, 4, 2, 2]);
        array.slice(4, 0, 2, 2).slice(7, 0, 2, 2)
    }),
];

fn contenders<const RANK: usize>(pattern: &Strided) -> Race<'static, Buffers> {
    let shape: [usize; RANK] = std::array::from_fn(|axis| pattern.axes[axis].0);
    let strides: [isize; RANK] = std::array::from_fn(|axis| pattern.axes[axis].1);
    let (origin, mut race) = (pattern.origin, Race::<Buffers>::new());
    for &name in CALLS.as_flattened() {
        race.enter(name, move |buffers, watch| {
            let (direction, array, packed) = buffers.sides();
            let mut part =
                SectionMut::with_strides(cast::<[f32]>(array), origin, shape, strides).unwrap();
            match (name, direction) {
                ("pack", Direction::Pack) => time_pack(watch, &mut part, packed),
                ("dyn pack", Direction::Pack) => {
                    time_pack(watch, &mut DynSectionMut::from(part), packed)
                }
                ("unpack", Direction::Unpack) => time_unpack(watch, &mut part, packed),
                ("dyn unpack", Direction::Unpack) => {
                    time_unpack(watch, &mut DynSectionMut::from(part), packed)
                }
                ("copy", Direction::Unpack) => {
                    let mut dense = Section::new(cast::<[f32]>(packed), shape).unwrap();
                    watch.call(&mut part, &mut dense, |to, from| to.copy_from(*from).unwrap());
                }
                ("dyn copy", Direction::Unpack) => {
                    let mut dense = DynSection::new(cast::<[f32]>(packed), &shape).unwrap();
                    let mut part = DynSectionMut::from(part);
                    watch.call(&mut part, &mut dense, |to, from| to.copy_from(from).unwrap());
                }
                _ => (),
            }
        });
    }
    race
}

/// For each call, the nanoseconds at a fixed rank, and the speed of the run-time rank over that.
fn measure(
    name: &str,
    strided: Strided,
    buffers: &mut Buffers,
    effort: Effort,
) -> [[Option<f64>; 2]; 3] {
    let mut race = match strided.axes.len() {
        1 => contenders::<1>(&strided),
        2 => contenders::<2>(&strided),
        3 => contenders::<3>(&strided),
        4 => contenders::<4>(&strided),
        6 => contenders::<6>(&strided),
        10 => contenders::<10>(&strided),
        rank => unreachable!("no shape has rank {rank}"),
    };
    let pattern = Pattern::Strided(strided);
    let [packs, unpacks] =
        Direction::BOTH.map(|way| buffers.race(name, &mut race, &pattern, way, effort));
    std::array::from_fn(|call| {
        let ([fixed, dynamic], times) = (CALLS[call], if call == 0 { &packs } else { &unpacks });
        [times.seconds(fixed).map(|seconds| seconds * 1e9), times.speed_over(dynamic, &[fixed])]
    })
}

/// Prints what it costs to make a view.
fn set_up(effort: Effort) {
    const TEXT: &str = "1:3, ::-1, 2";
    let data = [0f32; 64];
    let (cube, subscripts) =
        (DynSection::new(&data, &[4, 4, 4]).unwrap(), Subscripts::parse_numpy(TEXT).unwrap());
    let mut race = Race::<()>::new();
    race.enter("new", |_, watch| {
        watch.time(|| DynSection::new(&data, black_box(&[4, 4, 4])).unwrap())
    });
    race.enter("slice_axis", |_, watch| {
        watch.time(|| black_box(&cube).slice_axis(1, 1..3, 1).unwrap())
    });
    race.enter("parse_numpy", |_, watch| {
        watch.time(|| Subscripts::parse_numpy(black_box(TEXT)).unwrap())
    });
    race.enter("slice", |_, watch| {
        watch.time(|| black_box(&cube).slice(black_box(subscripts)).unwrap())
    });
    let (times, names) =
        (race.time(&mut (), effort), ["new", "slice_axis", "parse_numpy", "slice"]);
    for name in names {
        line(&format!("{name}, ns"), [figure(times.seconds(name).map(|seconds| seconds * 1e9))]);
    }
}

fn main() {
    let Options { common } = Options::parse();
    stridewise_bench::start(&common);
    let mut buffers = Buffers::new(common.offset);
    for kibibytes in [1, 4, 32, 1024] {
        println!();
        line(
            &format!("{kibibytes} KiB, by rank"),
            ["pack ns", "dyn/fixed", "unpack ns", "dyn/fixed", "copy ns", "dyn/fixed"],
        );
        let mut ratios = Vec::new();
        for (name, select) in SHAPES {
            let cells = measure(name, select(kibibytes), &mut buffers, common.warm(0.1));
            line(name, cells.as_flattened().iter().copied().map(figure));
            ratios.extend(cells.iter().filter_map(|cell| cell[1]));
        }
        line("geometric mean", [figure(geometric_mean(ratios))]);
    }
    println!();
    set_up(common.warm(0.1));
}
