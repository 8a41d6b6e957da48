//! A grid that is cut into blocks, and what each cell of a block must hold after a halo's step.

use std::array::from_fn;
use std::collections::HashMap;
use std::ops::AddAssign;

use fastrand::Rng;
use stridewise::halo::{Halo, Stencil};
use stridewise::{Datatype, Section, SectionMut};

/// A record with padding, and a skipped field that no step may change.
#[derive(Datatype, Clone, Copy, Debug, Default, PartialEq)]
pub struct Record {
    count: i16,
    #[datatype(skip)]
    home: u8,
    mass: f64,
}

impl AddAssign for Record {
    fn add_assign(&mut self, other: Self) {
        (self.count, self.mass) = (self.count + other.count, self.mass + other.mass);
    }
}

/// Three fields, which [`Grid::check`] gives a layout each.
pub type Triple<'a, const RANK: usize> =
    (SectionMut<'a, f64, RANK>, SectionMut<'a, Record, RANK>, SectionMut<'a, u32, RANK>);

/// Blocks, numbered with the last axis fastest.
#[derive(Debug)]
pub struct Grid<const RANK: usize> {
    /// On each axis, how many cells each block owns.
    pub lengths: [Vec<usize>; RANK],
    /// The ghosts at each end of each axis.
    pub widths: [usize; RANK],
    /// Which axes have no walls.
    pub periodic: [bool; RANK],
    /// Which ghosts are filled.
    pub stencil: Stencil,
}

/// What a cell of a block is. A position is in the whole grid, where a wall's ghosts lie outside.
#[derive(Clone, Copy)]
enum Role<const RANK: usize> {
    Original([isize; RANK]),
    Ghost([isize; RANK]),
    Unused,
}

/// Every index of `shape`, last axis fastest.
fn indices<const RANK: usize>(shape: [usize; RANK]) -> impl Iterator<Item = [usize; RANK]> {
    let index = move |number: usize| {
        from_fn(|axis| number / shape[axis + 1..].iter().product::<usize>() % shape[axis])
    };
    (0..shape.iter().product()).map(index)
}

/// A view of `cells` with its axes in any order, and some reversed.
fn laid_out<'a, T, const RANK: usize>(
    cells: &'a mut [T],
    shape: [usize; RANK],
    rng: &mut Rng,
) -> SectionMut<'a, T, RANK> {
    let mut order: [usize; RANK] = from_fn(|axis| axis);
    rng.shuffle(&mut order);
    let stored = SectionMut::new(cells, order.map(|axis| shape[axis])).unwrap();
    let back = from_fn(|axis| order.iter().position(|&stored| stored == axis).unwrap());
    (0..RANK).fold(stored.permuted(back).unwrap(), |view, axis| {
        view.slice_axis(axis, 0..shape[axis], if rng.u8(..4) == 0 { -1 } else { 1 }).unwrap()
    })
}

fn store<const RANK: usize>(fields: &mut Triple<RANK>, index: [usize; RANK], value: u32, home: u8) {
    fields.0[index] = f64::from(value) / 2.0;
    fields.1[index] = Record { count: value as i16, home, mass: -f64::from(value) };
    fields.2[index] = value;
}

/// The value at `index`, on which the fields must agree.
fn load<const RANK: usize>(
    (half, record, value): (Section<f64, RANK>, Section<Record, RANK>, Section<u32, RANK>),
    index: [usize; RANK],
) -> (u32, u8) {
    let (Record { count, home, mass }, value) = (record[index], value[index]);
    assert_eq!((2.0 * half[index], count, -mass), (value.into(), value as i16, value.into()));
    (value, home)
}

fn shared<'a, const RANK: usize>(
    fields: &'a Triple<RANK>,
) -> (Section<'a, f64, RANK>, Section<'a, Record, RANK>, Section<'a, u32, RANK>) {
    (fields.0.as_section(), fields.1.as_section(), fields.2.as_section())
}

/// A small number that differs between nearby positions.
fn mark(seed: usize, position: impl IntoIterator<Item = isize>) -> u32 {
    let mixed = position.into_iter().fold(seed as i64, |mixed, index| mixed * 31 + index as i64);
    1 + mixed.rem_euclid(251) as u32
}

impl<const RANK: usize> Grid<RANK> {
    /// Uneven blocks, `counts` of them along each axis. Some are as thin as their ghosts, and so
    /// some have no cells.
    pub fn random(counts: [usize; RANK], rng: &mut Rng) -> Self {
        let widths = from_fn(|_| rng.usize(..=if RANK > 3 { 1 } else { 3 }));
        let mut lengths = |axis: usize| {
            let least = widths[axis].max(usize::from(rng.u8(..8) > 0));
            (0..counts[axis]).map(|_| least + rng.usize(..=widths[axis] + 1)).collect()
        };
        Self {
            lengths: from_fn(&mut lengths),
            widths,
            periodic: from_fn(|_| rng.u8(..3) > 0),
            stencil: if rng.bool() { Stencil::Star } else { Stencil::Box },
        }
    }

    fn blocks(&self) -> impl Iterator<Item = [usize; RANK]> {
        indices(self.lengths.each_ref().map(Vec::len))
    }

    fn shape(&self, block: [usize; RANK]) -> [usize; RANK] {
        from_fn(|axis| self.lengths[axis][block[axis]] + 2 * self.widths[axis])
    }

    fn is_owned(&self, block: [usize; RANK], index: [usize; RANK], axis: usize) -> bool {
        (self.widths[axis]..self.shape(block)[axis] - self.widths[axis]).contains(&index[axis])
    }

    fn role(&self, block: [usize; RANK], index: [usize; RANK]) -> Role<RANK> {
        let (mut outside, mut is_ghost) = (0, false);
        let position = from_fn(|axis| {
            let sum = |lengths: &[usize]| lengths.iter().sum::<usize>() as isize;
            let (corner, len) = (sum(&self.lengths[axis][..block[axis]]), sum(&self.lengths[axis]));
            let at = corner + index[axis] as isize - self.widths[axis] as isize;
            if !self.is_owned(block, index, axis) {
                outside += 1;
                is_ghost |= self.periodic[axis] || (0..len).contains(&at);
            }
            if self.periodic[axis] { at.rem_euclid(len) } else { at }
        });
        match (is_ghost, outside, self.stencil) {
            (false, ..) => Role::Original(position),
            (true, 2.., Stencil::Star) => Role::Unused,
            (true, ..) => Role::Ghost(position),
        }
    }

    /// The shape of block `number`, and each cell's position: before an exchange, and after it.
    pub fn positions(&self, number: usize) -> ([usize; RANK], [Vec<[isize; RANK]>; 2]) {
        let block = self.blocks().nth(number).unwrap();
        let positions = |is_after| {
            let position = |index| match self.role(block, index) {
                Role::Original(position) => position,
                Role::Ghost(position) if is_after => position,
                _ => [isize::MIN; RANK],
            };
            indices(self.shape(block)).map(position).collect()
        };
        (self.shape(block), [false, true].map(positions))
    }

    /// Takes each kind of step twice on block `number`, with the halo that `plan` makes.
    pub fn check(
        &self,
        number: usize,
        rng: &mut Rng,
        plan: impl FnOnce(&mut Triple<RANK>) -> Halo<RANK>,
    ) {
        let block = self.blocks().nth(number).unwrap();
        let (shape, len) = (self.shape(block), self.shape(block).iter().product());
        let mut cells = (vec![0.0; len], vec![Record::default(); len], vec![0; len]);
        let mut fields = (
            laid_out(&mut cells.0, shape, rng),
            laid_out(&mut cells.1, shape, rng),
            laid_out(&mut cells.2, shape, rng),
        );
        let mut halo = plan(&mut fields);
        for round in 0..2 {
            self.check_exchange(block, &mut fields, &mut halo, (2 * round, false));
            self.check_exchange(block, &mut fields, &mut halo, (2 * round + 1, true));
            self.check_accumulate(block, &mut fields, &mut halo, round);
        }
    }

    fn check_exchange(
        &self,
        block: [usize; RANK],
        fields: &mut Triple<RANK>,
        halo: &mut Halo<RANK>,
        (seed, is_overlapped): (usize, bool),
    ) {
        let home = |index: [usize; RANK]| index.iter().sum::<usize>() as u8;
        let expected = |index| match self.role(block, index) {
            Role::Original(position) | Role::Ghost(position) => (mark(seed, position), home(index)),
            Role::Unused => (0, home(index)),
        };
        for index in indices(self.shape(block)) {
            let is_original = matches!(self.role(block, index), Role::Original(_));
            store(fields, index, if is_original { expected(index).0 } else { 0 }, home(index));
        }
        if is_overlapped {
            let mut computed = Vec::new();
            let outcome = halo.exchange_overlapped(fields, |window, cells| {
                let lengths = cells.each_ref().map(|range| range.len());
                assert_eq!(window.0.shape(), from_fn(|axis| lengths[axis] + 2 * self.widths[axis]));
                for at in indices(window.0.shape()) {
                    let index = from_fn(|axis| cells[axis].start - self.widths[axis] + at[axis]);
                    assert_eq!(load(window, at), expected(index), "{index:?} of {self:?}");
                }
                computed.extend(
                    indices(lengths).map(|at| from_fn(|axis| cells[axis].start + at[axis])),
                );
            });
            outcome.unwrap();
            computed.sort();
            let is_owned = |&index: &_| (0..RANK).all(|axis| self.is_owned(block, index, axis));
            assert_eq!(computed, Vec::from_iter(indices(self.shape(block)).filter(is_owned)));
        } else {
            halo.exchange(fields).unwrap();
        }
        for index in indices(self.shape(block)) {
            assert_eq!(load(shared(fields), index), expected(index), "{index:?} of {self:?}");
        }
    }

    fn check_accumulate(
        &self,
        block: [usize; RANK],
        fields: &mut Triple<RANK>,
        halo: &mut Halo<RANK>,
        seed: usize,
    ) {
        let deposit = |block: [usize; RANK], index: [usize; RANK]| {
            mark(seed, block.into_iter().chain(index).map(|index| index as isize))
        };
        let mut from_ghosts = HashMap::<_, u32>::new();
        for other in self.blocks() {
            for index in indices(self.shape(other)) {
                if let Role::Ghost(position) = self.role(other, index) {
                    *from_ghosts.entry(position).or_default() += deposit(other, index);
                }
            }
        }
        indices(self.shape(block)).for_each(|index| store(fields, index, deposit(block, index), 9));
        halo.accumulate(fields).unwrap();
        for index in indices(self.shape(block)) {
            let added = match self.role(block, index) {
                Role::Original(position) => from_ghosts.get(&position).copied().unwrap_or(0),
                Role::Unused => 0,
                Role::Ghost(_) => continue,
            };
            let expected = (deposit(block, index) + added, 9);
            assert_eq!(load(shared(fields), index), expected, "{index:?} of {self:?}");
        }
    }
}
