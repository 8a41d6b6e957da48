//! Whether a driver can copy between two dataloops in one call.

use alloc::vec::Vec;

use crate::nest::{Axis, join, order, zip};
use crate::plan::{Dataloop, Leaf};

/// A dataloop of like runs, as loops over single bytes, innermost first.
pub(super) struct Lattice {
    offset: isize,
    loops: Vec<Axis<isize>>,
}

impl Lattice {
    pub(super) fn of(dataloop: Dataloop<'_>) -> Option<Self> {
        let Leaf::Run(len) = dataloop.leaf else { return None };
        Some(Self::runs(dataloop.offset, len, dataloop.axes))
    }

    pub(super) fn runs(offset: isize, len: usize, loops: &[Axis<isize>]) -> Self {
        let mut lattice = Self::run(offset, len);
        lattice.loops.extend(loops);
        lattice
    }

    pub(super) fn run(offset: isize, len: usize) -> Self {
        Self { offset, loops: alloc::vec![Axis { len, strides: 1 }] }
    }

    /// Where it starts, if it is one run.
    pub(super) fn as_run(&self) -> Option<isize> {
        (self.loops.len() == 1).then_some(self.offset)
    }
}

/// Where a rectangle lies on one side.
#[derive(Clone, Copy, Debug)]
pub(super) struct Placement {
    /// Of its lowest byte.
    pub(super) offset: isize,
    /// At least the width.
    pub(super) row_pitch: usize,
    /// A multiple of the row pitch, that has room for all the rows.
    pub(super) slice_pitch: usize,
}

/// A box of bytes with one shape on two sides, whose pitches keep the rules of both OpenCL and CUDA.
#[derive(Clone, Copy, Debug)]
pub struct Rectangle {
    /// Bytes in a row, rows in a slice, and slices. None is 0.
    pub(super) region: [usize; 3],
    pub(super) sides: [Placement; 2],
}

impl Rectangle {
    /// The first `len` bytes of both sides.
    pub(super) fn plain(len: usize) -> Self {
        let start = Placement { offset: 0, row_pitch: len, slice_pitch: len };
        Self { region: [len, 1, 1], sides: [start; 2] }
    }

    /// The rectangle that pairs the bytes of two lattices of one size, which is not 0.
    ///
    /// A copy may take its pairs in any order, so axes are turned round and sorted. That finds the
    /// rectangle in two sections that are both reversed, or both column-major.
    pub(super) fn between(sides: [&Lattice; 2]) -> Option<Self> {
        let (mut axes, mut offsets) = (Vec::new(), sides.map(|side| side.offset));
        if !zip(sides.map(|side| side.loops.iter().copied()), |axis| axes.push(axis)) {
            return None;
        }
        for axis in axes.iter_mut().filter(|axis| axis.strides.iter().all(|&stride| stride < 0)) {
            axis.reverse(&mut offsets);
        }
        order(&mut axes, |axis| axis.strides);
        let joined = join(&mut axes);
        axes.truncate(joined);
        if axes.first().is_none_or(|axis| axis.strides != [1, 1]) {
            axes.insert(0, Axis { len: 1, strides: [1, 1] });
        }
        if axes.len() > 3 {
            return None;
        }

        let region = [0, 1, 2].map(|axis| axes.get(axis).map_or(1, |axis| axis.len));
        let place = |side: usize| {
            let pitch = |axis: usize, least: usize| match axes.get(axis) {
                Some(axis) => usize::try_from(axis.strides[side]).ok().filter(|&p| p >= least),
                None => Some(least),
            };
            let row_pitch = pitch(1, region[0])?;
            let slice_pitch = pitch(2, row_pitch.checked_mul(region[1])?)?;
            let placement = Placement { offset: offsets[side], row_pitch, slice_pitch };
            slice_pitch.is_multiple_of(row_pitch).then_some(placement)
        };
        Some(Self { region, sides: [place(0)?, place(1)?] })
    }

    pub(super) fn rows(&self) -> usize {
        self.region[1] * self.region[2]
    }
}
