//! Copies next to the workloads': pixel moves, permutations and big-endian records.

mod big_endian;
#[cfg(feature = "libyuv")]
mod libyuv;
mod permutations;
mod pixels;
mod transfers;
mod variants;

use clap::Parser;
use stridewise::{Datatype, Section};
use stridewise_bench::names::RUN_TIME;
use stridewise_bench::table::geometric_mean;
use stridewise_bench::{Buffers, Common, Plain, Race, Strided, cast, time_pack};

#[derive(Clone, Copy, clap::ValueEnum)]
enum Part {
    /// Split, merge, reorder, mirror, rotate and pad, beside the loop and libyuv
    Pixels,
    /// 200 MB of `f32` with its axes permuted, beside `memcpy`
    Permutations,
    /// Samples and records to and from big-endian, beside the loop
    BigEndian,
    /// `transfer` between column-major matrices, beside `copy_from_slice`
    Transfers,
    /// Records with an `Option` and an enum, beside the loop
    Variants,
}

/// Times pixel moves, permutations and big-endian records.
#[derive(Parser)]
struct Options {
    /// Run only these parts
    #[arg(default_values = ["pixels", "permutations", "big-endian", "transfers", "variants"])]
    parts: Vec<Part>,

    /// Run only the rows whose name contains this
    #[arg(long, default_value = "")]
    rows: String,

    #[command(flatten)]
    common: Common,
}

/// Enters stridewise, packing `pattern` as a section with a run-time shape.
fn enter_section<T: Datatype + Plain>(race: &mut Race<Buffers>, pattern: &Strided)
where
    [T]: Plain,
{
    fn of_rank<T: Datatype, const RANK: usize>(race: &mut Race<Buffers>, pattern: &Strided)
    where
        [T]: Plain,
    {
        let axes: [_; RANK] = pattern.axes[..].try_into().unwrap();
        let (origin, shape, strides) = (pattern.origin, axes.map(|a| a.0), axes.map(|a| a.1));
        race.enter(RUN_TIME, move |buffers, watch| {
            let (_, array, packed) = buffers.sides();
            let section = Section::with_strides(cast::<[T]>(array), origin, shape, strides);
            time_pack(watch, &mut section.unwrap(), packed);
        });
    }
    match pattern.axes.len() {
        2 => of_rank::<T, 2>(race, pattern),
        3 => of_rank::<T, 3>(race, pattern),
        4 => of_rank::<T, 4>(race, pattern),
        5 => of_rank::<T, 5>(race, pattern),
        _ => of_rank::<T, 6>(race, pattern),
    }
}

/// Prints the geometric mean, the median and the worst of our speeds over `rival`.
fn summarise(rival: &str, mut speeds: Vec<f64>) {
    let Some(mean) = geometric_mean(speeds.iter().copied()) else { return };
    speeds.sort_by(f64::total_cmp);
    let (median, worst) = (speeds[speeds.len() / 2], speeds[0]);
    println!("Over {rival}: mean {mean:.2}, median {median:.2}, worst {worst:.2}");
}

fn main() {
    let options = Options::parse();
    stridewise_bench::start(&options.common);
    for part in &options.parts {
        println!();
        match part {
            Part::Pixels => pixels::run(&options),
            Part::Permutations => permutations::run(&options),
            Part::BigEndian => big_endian::run(&options),
            Part::Transfers => transfers::run(&options),
            Part::Variants => variants::run(&options),
        }
    }
}
