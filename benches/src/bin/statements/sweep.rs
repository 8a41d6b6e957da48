//! Looks for cliffs: a few statements over element types, steps, layouts and lengths, beside their loops.

use stridewise::{Section, SectionMut, section};
use stridewise_bench::Common;
use stridewise_bench::names::LOOP;
use stridewise_bench::table::{figure, geometric_mean, line};

use crate::row::{OURS, Row, Value, enter};

const LENGTHS: [usize; 8] = [2, 3, 7, 16, 40, 100, 1000, 10_000];

/// The elements in a matrix, whose rows have each of those lengths.
const ELEMENTS: usize = 20_000;

struct Sweep<'a> {
    common: &'a Common,
    ratios: Vec<f64>,
}

impl Sweep<'_> {
    fn add<I: Value, O: Value, const N: usize>(
        &mut self,
        name: &str,
        row: impl Fn(usize) -> Row<I, O, N>,
    ) {
        let ratios =
            LENGTHS.map(|len| row(len).run(self.common.warm(0.02)).speed_over(OURS, &[LOOP]));
        self.ratios.extend(ratios.into_iter().flatten());
        line(name, ratios.map(figure));
    }
}

macro_rules! statements {
    ($sweep:ident, $($T:ident: $add:expr, $Sum:ty;)*) => {$(
        let name = |what: &str| format!("{} {what}", stringify!($T));
        $sweep.add(&name("line"), |n| {
            let mut row = Row::new("", [n], (n, n), |x: &[$T], y: &mut [$T], _| y.iter_mut().zip(x).for_each(|(y, &x)| *y = $add(*y, x)));
            enter!(row, OURS, |x, y, _| (x, y) => |x, y| section![y[..] = $add(y[..], x[..])]);
            row
        });
        for step in [2, 5] {
            $sweep.add(&name(&format!("step {step}")), |n| {
                let mut row = Row::new("", [n, step], (n * step, n), |x: &[$T], y: &mut [$T], [_, step]| {
                    y.iter_mut().zip(x.chunks_exact(step)).for_each(|(y, x)| *y = $add(*y, x[0]));
                });
                enter!(row, OURS, |x, y, [_, step]| ((x, step), y) => |(x, step), y| section![y[..] = $add(y[..], x[::step])]);
                row
            });
        }
        $sweep.add(&name("block"), |w| {
            let h = ELEMENTS / w;
            let mut row = Row::new("", [h, w], (h * (w + 1), h * w), |x: &[$T], y: &mut [$T], [_, w]| {
                for (y, x) in y.chunks_exact_mut(w).zip(x.chunks_exact(w + 1)) {
                    y.iter_mut().zip(&x[1..]).for_each(|(y, &x)| *y = $add(*y, x));
                }
            });
            enter!(row, OURS, |x, y, [h, w]| (Section::column_major(x, [w + 1, h]).unwrap(), SectionMut::column_major(y, [w, h]).unwrap()) => |x, y| {
                section![y[..][..] = $add(y[..][..], x[1:][..])]
            });
            row
        });
        $sweep.add(&name("into block"), |w| {
            let h = ELEMENTS / w;
            let mut row = Row::new("", [h, w], (h * w, h * (w + 1)), |x: &[$T], y: &mut [$T], [_, w]| {
                for (y, x) in y.chunks_exact_mut(w + 1).zip(x.chunks_exact(w)) {
                    y[1..].iter_mut().zip(x).for_each(|(y, &x)| *y = $add(*y, x));
                }
            });
            enter!(row, OURS, |x, y, [h, w]| (Section::new(x, [h, w]).unwrap(), SectionMut::new(y, [h, w + 1]).unwrap()) => |x, y| {
                section![y[..][1:] = $add(y[..][1:], x[..][..])]
            });
            row
        });
        $sweep.add(&name("transposed"), |w| {
            let h = ELEMENTS / w;
            let mut row = Row::new("", [h, w], (h * w, h * w), |x: &[$T], y: &mut [$T], [h, w]| {
                for (i, y) in y.chunks_exact_mut(w).enumerate() {
                    y.iter_mut().zip(x[i..].iter().step_by(h)).for_each(|(y, &x)| *y = $add(*y, x));
                }
            });
            enter!(row, OURS, |x, y, shape| (Section::column_major(x, shape).unwrap(), SectionMut::new(y, shape).unwrap()) => |x, y| {
                section![y[..][..] = $add(y[..][..], x[..][..])]
            });
            row
        });
        $sweep.add(&name("sum"), |n| {
            let mut row = Row::new("", [n], (n, 1), |x: &[$T], y: &mut [$Sum], _| y[0] = x.iter().map(|&x| x as $Sum).sum());
            enter!(row, OURS, |x, y, _| (x, y) => |x, y| y[0] = section![#sum(x[..] as $Sum)]);
            row
        });
        $sweep.add(&name("row sums"), |w| {
            let h = ELEMENTS / w;
            let mut row = Row::new("", [h, w], (h * w, h), |x: &[$T], y: &mut [$Sum], [_, w]| {
                y.iter_mut().zip(x.chunks_exact(w)).for_each(|(y, x)| *y = x.iter().map(|&x| x as $Sum).sum());
            });
            enter!(row, OURS, |x, y, shape| (Section::new(x, shape).unwrap(), y) => |x, y| section![y[#r] = #sum(x[#r][..] as $Sum)]);
            row
        });
        $sweep.add(&name("column sums"), |w| {
            let h = ELEMENTS / w;
            let mut row = Row::new("", [h, w], (h * w, w), |x: &[$T], y: &mut [$Sum], [_, w]| {
                y.fill(0 as $Sum);
                x.chunks_exact(w).for_each(|x| y.iter_mut().zip(x).for_each(|(y, &x)| *y += x as $Sum));
            });
            enter!(row, OURS, |x, y, shape| (Section::new(x, shape).unwrap(), y) => |x, y| section![y[#c] = #sum(x[..][#c] as $Sum)]);
            row
        });
    )*};
}

#[allow(clippy::unnecessary_cast, reason = "one macro serves every type")]
pub fn run(common: &Common) {
    let mut sweep = Sweep { common, ratios: Vec::new() };
    println!("Our speed over the loop's.\n");
    line("row length", LENGTHS);
    statements! {
        sweep,
        u8: u8::saturating_add, i32;
        i16: i16::wrapping_add, i32;
        f32: std::ops::Add::add, f32;
        f64: std::ops::Add::add, f64;
    }
    let below = sweep.ratios.iter().filter(|&&ratio| ratio < 0.9).count();
    println!(
        "\ngeometric mean {}; {below} of {} below 0.9",
        figure(geometric_mean(sweep.ratios.iter().copied())),
        sweep.ratios.len()
    );
}
