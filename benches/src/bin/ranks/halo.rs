//! Filling all the ghosts of a periodic grid that is cut into two cubes.

use std::array::from_fn;

use mpi::traits::Communicator;
use stridewise::SectionMut;
use stridewise::halo::{Halo, Stencil};
use stridewise_bench::table::{figure, geometric_mean};

use crate::Bench;
use crate::by_hand::ByHand;

const COLUMNS: [&str; 3] = ["Halo", "by hand", "subarray"];
/// A sample is as many exchanges as fill about this many ghosts.
const SAMPLE_GHOSTS: usize = 1 << 16;

/// The cubes of one row: `n` owned cells each way, side by side along `cut`.
#[derive(Clone, Copy)]
struct Cubes {
    n: usize,
    width: usize,
    cut: usize,
    rank: usize,
}

impl Cubes {
    fn side(self) -> usize {
        self.n + 2 * self.width
    }

    /// Calls `visit` with each cell of `fields`, whether it is owned, and its owner's value.
    fn each_cell(self, fields: &mut [Vec<f64>], mut visit: impl FnMut(&mut f64, bool, f64)) {
        let Self { n, width, cut, rank } = self;
        let [xs, ys, zs] = from_fn(|axis| {
            let (corner, len) = if axis == cut { (rank * n, 2 * n) } else { (0, n) };
            let place =
                |index| ((width..width + n).contains(&index), (corner + len + index - width) % len);
            Vec::from_iter((0..self.side()).map(place))
        });
        for (number, field) in fields.iter_mut().enumerate() {
            let mut rows = field.chunks_exact_mut(self.side());
            for (x, y) in xs.iter().flat_map(|x| ys.iter().map(move |y| (x, y))) {
                for (cell, z) in rows.next().unwrap().iter_mut().zip(&zs) {
                    let value = ((number * 1000 + x.1) * 1000 + y.1) * 1000 + z.1;
                    visit(cell, x.0 & y.0 & z.0, value as i64 as f64);
                }
            }
        }
    }
}

impl Bench {
    pub fn halos(&self) {
        self.line("microseconds a step", COLUMNS.into_iter().chain(["speed-up"]));
        let mut speed_ups = Vec::new();
        for n in if self.is_small { &[8, 32][..] } else { &[8, 32, 128, 256] } {
            let rows = [
                Self::halo::<1, 1>,
                Self::halo::<2, 1>,
                Self::halo::<3, 1>,
                Self::halo::<1, 5>,
                Self::halo::<2, 5>,
                Self::halo::<3, 5>,
            ];
            speed_ups.extend(rows.into_iter().flat_map(|row| row(self, *n)));
        }
        let least = speed_ups.iter().copied().reduce(f64::min);
        self.line("geometric mean, least", [geometric_mean(speed_ups), least].map(figure));
    }

    /// Checks and times a row for each axis that can be cut, and gives their speed-ups.
    fn halo<const WIDTH: usize, const FIELDS: usize>(&self, n: usize) -> [f64; 3] {
        let (side, rank) = (n + 2 * WIDTH, self.world.rank());
        let mut fields: [_; FIELDS] = from_fn(|_| vec![0.0; side.pow(3)]);
        fn views<const N: usize>(
            fields: &mut [Vec<f64>; N],
            side: usize,
        ) -> [SectionMut<'_, f64, 3>; N] {
            fields.each_mut().map(|cells| SectionMut::new(cells, [side; 3]).unwrap())
        }
        from_fn(|cut| {
            let counts: [_; 3] = from_fn(|axis| if axis == cut { 2 } else { 1 });
            let grid =
                self.world.create_cartesian_communicator(&counts, &[true; 3], false).unwrap();
            let mut halo =
                Halo::across(&grid, &mut views(&mut fields, side), [WIDTH; 3], Stencil::Box)
                    .unwrap();
            let mut by_hand = ByHand::<WIDTH>::new(side, cut, FIELDS, 1 - rank);
            let mut step = |contender, fields: &mut [Vec<f64>; FIELDS]| match contender {
                0 => halo.exchange(&mut views(fields, side)).unwrap(),
                1 => by_hand.packed(fields),
                _ => by_hand.subarray(fields),
            };

            let cubes = Cubes { n, width: WIDTH, cut, rank: rank as usize };
            cubes.each_cell(&mut fields, |cell, is_owned, value| {
                *cell = if is_owned { value } else { -1.0 }
            });
            for (contender, name) in COLUMNS.iter().enumerate() {
                step(contender, &mut fields);
                cubes.each_cell(&mut fields, |cell, is_owned, value| {
                    assert!(*cell == value, "{name} gave a wrong result");
                    if !is_owned {
                        *cell = -1.0;
                    }
                });
            }

            let calls = SAMPLE_GHOSTS.div_ceil(FIELDS * (side.pow(3) - n.pow(3)));
            let rounds = self
                .race(COLUMNS.len(), |contender| self.time(calls, || step(contender, &mut fields)));
            let (times, speed_up) =
                ([0, 1, 2].map(|each| rounds.microseconds(each)), rounds.speed_up(1..3));
            let label = format!("{n}^3 w{WIDTH} x{FIELDS} cut {cut}");
            self.line(&label, times.into_iter().chain([speed_up]).map(Some).map(figure));
            speed_up
        })
    }
}
