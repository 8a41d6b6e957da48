//! `transfer` between column-major matrices of `f64`, from warm caches, beside `copy_from_slice`.

use stridewise::{Section, SectionMut, transfer};
use stridewise_bench::Race;
use stridewise_bench::names::{LOOP, RUN_TIME};
use stridewise_bench::table::{figure, line};

use crate::Options;

const SHAPES: [[usize; 2]; 3] = [[4, 5], [44, 50], [200, 210]];

pub fn run(options: &Options) {
    line("Transfers, ns", ["ours", LOOP, "/loop"]);
    for shape in SHAPES {
        let (name, len) = (format!("{} by {}", shape[0], shape[1]), shape[0] * shape[1]);
        let mut race = Race::<[Vec<f64>; 2]>::new();
        race.enter(RUN_TIME, move |[from, to], watch| {
            let mut from = Section::column_major(from, shape).unwrap();
            let mut to = SectionMut::column_major(to, shape).unwrap();
            watch.call(&mut from, &mut to, |from, to| transfer(from, to).unwrap());
        });
        race.enter(LOOP, |[from, to], watch| {
            watch.call(from, to, |from, to| to.copy_from_slice(from))
        });
        let mut state = [(0..len).map(|at| at as f64).collect(), vec![0.0; len]];
        race.check(&name, &mut state, |[_, to]| to.fill(-1.0), |[from, to], _| from == to);
        let times = race.time(&mut state, options.common.warm(0.1));
        let [ours, by_hand] =
            [RUN_TIME, LOOP].map(|who| times.seconds(who).map(|seconds| seconds * 1e9));
        line(&name, [ours, by_hand, times.speed_over(RUN_TIME, &[LOOP])].map(figure));
    }
}
