//! Array statements and reductions beside the hand loop, ndarray, strided-kernel and gfortran.

mod grids;
mod media;
mod named;
mod reductions;
mod row;
mod small;
mod sweep;

use clap::Parser;
use row::{FORTRAN, OURS};
use stridewise_bench::names::{LOOP, NDARRAY, STRIDED};
use stridewise_bench::table::{figure, geometric_mean, line};
use stridewise_bench::{Common, Size, Times};

/// Times statements with run-time shapes, on one core.
#[derive(Parser)]
struct Options {
    /// Run only the rows whose name contains one of these
    rows: Vec<String>,

    /// Run only these sizes
    #[arg(short, long, value_delimiter = ',', default_value = "cache,memory")]
    size: Vec<Size>,

    /// Look for cliffs instead, over element types, steps, layouts and lengths
    #[arg(long)]
    sweep: bool,

    #[command(flatten)]
    common: Common,
}

const CONTENDERS: [&str; 5] = [OURS, LOOP, NDARRAY, STRIDED, FORTRAN];

/// What we are compared with in each column of ratios.
const RIVALS: [&[&str]; 4] = [&[LOOP], &[NDARRAY], &[FORTRAN], &[LOOP, NDARRAY, STRIDED, FORTRAN]];

/// Runs the rows that the command line selects, and keeps their times.
struct Table<'a> {
    options: &'a Options,
    size: Size,
    times: Vec<Times>,
}

impl Table<'_> {
    /// Whichever of the two suits this table's size.
    fn pick<T>(&self, cache: T, memory: T) -> T {
        if self.size == Size::Memory { memory } else { cache }
    }

    fn add<I: row::Value, O: row::Value, const N: usize>(&mut self, row: row::Row<I, O, N>) {
        if self.options.rows.is_empty()
            || self.options.rows.iter().any(|part| row.name.contains(part))
        {
            let (name, elements) = (row.name.clone(), row.elements() as f64);
            let times = row.run(self.options.common.effort(self.size));
            let each =
                CONTENDERS.map(|who| times.seconds(who).map(|seconds| seconds * 1e9 / elements));
            line(
                &name,
                each.into_iter()
                    .chain(RIVALS.map(|rivals| times.speed_over(OURS, rivals)))
                    .map(figure),
            );
            self.times.push(times);
        }
    }

    fn summarise(&mut self) {
        let ratios =
            |rivals| self.times.iter().filter_map(move |times| times.speed_over(OURS, rivals));
        let blank = || CONTENDERS.map(|_| String::new()).into_iter();
        if !self.times.is_empty() {
            line(
                "geometric mean",
                blank().chain(RIVALS.map(|rivals| figure(geometric_mean(ratios(rivals))))),
            );
            line(
                "worst",
                blank().chain(RIVALS.map(|rivals| figure(ratios(rivals).reduce(f64::min)))),
            );
            println!();
        }
        self.times.clear();
    }
}

fn main() {
    let options = Options::parse();
    stridewise_bench::start(&options.common);
    if options.sweep {
        return sweep::run(&options.common);
    }
    println!(
        "Times are in ns per element of the shape, and ratios are our speed over the rival's.\n"
    );
    for &size in &options.size {
        let mut table = Table { options: &options, size, times: Vec::new() };
        line(
            size.name(),
            CONTENDERS.into_iter().chain(["/loop", "/ndarray", "/gfortran", "/best"]),
        );
        grids::add(&mut table);
        media::add(&mut table);
        reductions::add(&mut table);
        table.summarise();
        named::add(&mut table);
        table.summarise();
        small::add(&mut table);
        grids::add_others(&mut table);
        println!();
    }
}
