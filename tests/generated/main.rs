//! The statements that `generator.rs` writes, against their loops, in many shapes and layouts.

use std::ops::{Index, IndexMut};

use fastrand::Rng;
use stridewise::{Section, SectionMut};

#[allow(clippy::all, unused, reason = "it is generated")]
mod statements {
    use std::hint::black_box;

    use stridewise::section;

    use super::Case;

    include!(concat!(env!("OUT_DIR"), "/statements.rs"));
}

/// The most elements in an array, and in a loop.
const LARGEST: usize = 40_000;
const LONGEST: isize = 9_000;

/// The choices for one run of a statement.
#[derive(Debug)]
pub struct Case {
    random: Rng,
    lens: Vec<isize>,
    offsets: Vec<isize>,
    /// For each array, the least shape that holds its parts, and the strides that it was given.
    shapes: [[usize; 3]; 3],
    strides: Vec<Vec<isize>>,
}

impl Case {
    fn len(&mut self) -> isize {
        let longest = [4, 4, 20, 70, 300, LONGEST][self.random.usize(..6)];
        self.lens.push(self.random.isize(1..=longest));
        self.lens[self.lens.len() - 1]
    }

    /// The offset of a subscript whose terms have those lengths and steps. Offsets lie close together,
    /// so that parts overlap.
    fn offset(&mut self, base: usize, axis: usize, terms: &[(isize, isize)]) -> isize {
        let reach = |sign: isize| {
            terms.iter().map(|(len, step)| (sign * step).max(0) * (len - 1)).sum::<isize>()
        };
        let offset = reach(-1) + self.random.isize(0..2) * self.random.isize(0..3);
        self.shapes[base][axis] = self.shapes[base][axis].max((offset + reach(1) + 1) as usize);
        self.offsets.push(offset);
        offset
    }

    /// Indices that every axis has, unless the loop is too long.
    fn list(&mut self) -> Option<Vec<u8>> {
        let least =
            self.shapes.as_flattened().iter().copied().filter(|&len| len > 0).min().unwrap_or(1);
        let longest = *self.lens.iter().max()?;
        (self.lens.iter().copied().fold(1, isize::saturating_mul) <= LONGEST)
            .then(|| (0..longest).map(|_| self.random.usize(..least.min(9)) as u8).collect())
    }

    /// Random values in a random layout, unless there would be too many.
    fn array<T: From<i8>, const RANK: usize>(&mut self, base: usize) -> Option<Array<T, RANK>> {
        let shape: [usize; RANK] = std::array::from_fn(|axis| self.shapes[base][axis].max(1));
        let mut order: Vec<_> = (0..RANK).rev().collect();
        match self.random.u8(..4) {
            0 => order.reverse(),
            1 => self.random.shuffle(&mut order),
            _ => {}
        }
        let (mut strides, mut origin, mut len) =
            ([0; RANK], 0, 1 + usize::from(self.random.u8(..8) == 0));
        for axis in order {
            let next = len.checked_mul(shape[axis]).filter(|&next| next <= LARGEST)?;
            strides[axis] = len as isize;
            if self.random.u8(..6) == 0 {
                (strides[axis], origin) = (-strides[axis], origin + next - len);
            }
            len = next;
        }
        self.strides.push(strides.to_vec());
        let data = (0..len).map(|_| self.random.i8(-3..=3).into()).collect();
        Some(Array { data, origin, shape, strides })
    }
}

#[derive(Clone, PartialEq)]
struct Array<T, const RANK: usize> {
    data: Vec<T>,
    origin: usize,
    shape: [usize; RANK],
    strides: [isize; RANK],
}

impl<T, const RANK: usize> Array<T, RANK> {
    fn section(&self) -> Section<'_, T, RANK> {
        Section::with_strides(&self.data, self.origin, self.shape, self.strides).unwrap()
    }

    fn section_mut(&mut self) -> SectionMut<'_, T, RANK> {
        SectionMut::with_strides(&mut self.data, self.origin, self.shape, self.strides).unwrap()
    }

    fn position(&self, index: [isize; RANK]) -> usize {
        self.origin.wrapping_add_signed(
            index.iter().zip(self.strides).map(|(index, stride)| index * stride).sum(),
        )
    }
}

impl<T, const RANK: usize> Index<[isize; RANK]> for Array<T, RANK> {
    type Output = T;

    fn index(&self, index: [isize; RANK]) -> &T {
        &self.data[self.position(index)]
    }
}

impl<T, const RANK: usize> IndexMut<[isize; RANK]> for Array<T, RANK> {
    fn index_mut(&mut self, index: [isize; RANK]) -> &mut T {
        let position = self.position(index);
        &mut self.data[position]
    }
}

/// `STRIDEWISE_CASES` asks for more runs of each statement.
#[test]
fn generated_statements_agree_with_their_loops_on_each_instruction_set() {
    let cases = std::env::var("STRIDEWISE_CASES").map_or(16, |cases| cases.parse().unwrap());
    for (number, statement) in (0..).zip(statements::ALL) {
        let (mut random, mut done) = (Rng::with_seed(number), 0);
        while done < cases {
            stridewise::__private::use_portable_kernels(done % 4 == 3);
            let mut case = Case {
                random: random.fork(),
                lens: Vec::new(),
                offsets: Vec::new(),
                shapes: [[0; 3]; 3],
                strides: Vec::new(),
            };
            done += usize::from(statement(&mut case).is_some());
        }
    }
}
