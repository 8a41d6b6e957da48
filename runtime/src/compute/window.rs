//! Runs an assignment that overlaps itself by holding back its stores.
//!
//! One axis is cut into chunks. Each is computed into a buffer, and stored once the next has been
//! computed, since no element is read from farther away than that. A reversal takes its chunks from
//! both ends at once. At worst there is one chunk, and the buffer is a whole temporary.

use arrayvec::ArrayVec;

use super::formula::{Axes, Axis, MAX_RANK, Position, Scratch, count};
use super::pass::{Outcome, Pass};
use super::tiling::Order;
use crate::describe::overlap::Distance;
use crate::{Error, copy, nest};

/// The bytes of buffer that are taken from the stack.
const STACK: usize = 16 << 10;

/// The elements in a chunk that several threads share.
const SHARED_CHUNK: usize = 1 << 18;

pub(super) struct Window {
    /// Which axis of the nest is cut, and the steps in a chunk.
    place: usize,
    chunk: usize,
    /// Whether chunks are taken from the front, and from the back.
    ends: [bool; 2],
    /// Whether a chunk waits for the next before it is stored.
    waits: bool,
    /// The elements in all the buffers, and the size of one.
    len: usize,
    size: usize,
}

impl Window {
    /// A window for an assignment over `axes` to elements of that `size`. It is one chunk if `whole`.
    pub(super) fn new<'d>(
        axes: &[Axis<'_>],
        dependences: impl Iterator<Item = &'d [Distance]> + Clone,
        size: usize,
        whole: bool,
        threads: bool,
    ) -> Self {
        let farthest = |axis: &Axis<'_>, measure: fn(Distance) -> usize| {
            let on_axis =
                dependences.clone().map(|each| each[axis.strides.axis].along(axis.strides.by));
            on_axis.map(measure).max().unwrap_or(0)
        };
        let crosses = |axis: &Axis<'_>| farthest(axis, |it| it.earlier.max(it.later)) > 0;
        let first = if whole { axes.len() } else { axes.iter().rposition(crosses).unwrap_or(0) };
        for (place, axis) in axes.iter().enumerate().skip(first) {
            let ways = [
                (farthest(axis, |it| it.later), [true, false]),
                (farthest(axis, |it| it.earlier), [false, true]),
                (farthest(axis, |it| it.mirrored.min(it.earlier.max(it.later))), [true, true]),
            ];
            let (distance, ends) = ways.into_iter().min_by_key(|way| way.0).unwrap_or(ways[0]);
            let buffers = (1 + usize::from(distance > 0)) * (1 + usize::from(ends == [true; 2]));
            let slab = count(&axes[..place]);
            let room = if threads { SHARED_CHUNK } else { STACK / buffers / size.max(1) };
            let chunk = distance.max(room / slab).max(1);
            if chunk.saturating_mul(buffers) < axis.len {
                return Self {
                    place,
                    chunk,
                    ends,
                    waits: distance > 0,
                    len: buffers * chunk * slab,
                    size,
                };
            }
        }
        Self {
            place: axes.len(),
            chunk: 1,
            ends: [true, false],
            waits: false,
            len: count(axes),
            size,
        }
    }

    fn bytes(&self) -> usize {
        self.len.saturating_mul(self.size)
    }

    pub(super) fn is_on_the_stack(&self) -> bool {
        self.bytes() <= STACK
    }

    pub(super) fn is_possible(&self) -> bool {
        cfg!(feature = "alloc") || self.is_on_the_stack()
    }

    /// # Safety
    /// As for [`Pass::run`], but for what the window's dependences read. It was made for `axes`, and a
    /// buffer may stand in for operand 0, which the body does not read if it `overwrites` it.
    #[inline(never)]
    pub(super) unsafe fn run<'a>(
        &self,
        pass: Pass<'a, '_>,
        axes: &mut Axes<'a>,
        start: &mut Position,
        overwrites: bool,
    ) -> Result<(), Error> {
        let mut stack = Scratch::<STACK>::new();
        #[cfg(feature = "alloc")]
        let mut heap = alloc::vec::Vec::<Scratch<64>>::new();
        let buffer = match self.bytes() {
            ..=STACK => stack.start(),
            #[cfg(feature = "alloc")]
            bytes => {
                heap.try_reserve_exact(bytes.div_ceil(64))
                    .map_err(|_| Error::OutOfMemory { bytes })?;
                heap.as_mut_ptr().cast()
            }
            #[cfg(not(feature = "alloc"))]
            _ => return Err(Error::NeedsAlloc { len: self.len }),
        };
        axes.push(pass.formula.once());
        let (inner, outer) = axes.split_at_mut(self.place + 1);
        let mut slots = 1usize;
        for axis in inner.iter_mut() {
            (axis.strides.slots, slots) = (slots as isize, slots.wrapping_mul(axis.len));
        }
        let pass = Pass { slots: &[buffer], order: Order::Free, ..pass };
        let mut position = Position::default();
        for number in 0..count(outer) {
            position.copy_from(start);
            nest::seek(outer, number, &mut position, |_, _| {});
            // SAFETY: the caller's. Nothing is read across a step of the outer axes.
            unsafe { self.slide(&pass, inner, &mut position, overwrites) }
                .map_err(|error| *error)?;
        }
        Ok(())
    }

    /// Computes and stores each chunk of the outermost of `axes`.
    ///
    /// # Safety
    /// As for [`run`](Self::run), and `pass` has the buffer as its slots.
    unsafe fn slide<'a>(
        &self,
        pass: &Pass<'a, '_>,
        axes: &mut [Axis<'a>],
        position: &mut Position,
        overwrites: bool,
    ) -> Outcome {
        let (cut, mut chunk) = (axes[self.place], Axes::new());
        // Calls `work` on the steps `first..first + len`, whose buffer starts at `slot`.
        let mut on_chunk =
            |[first, len, slot]: [usize; 3],
             work: &mut dyn FnMut(&[Axis<'a>], &mut Position) -> Outcome| {
                cut.advance(position, first);
                (position.slot, axes[self.place].len) = (slot as isize, len);
                let outcome = work(axes, position);
                cut.rewind(position, first);
                axes[self.place] = cut;
                outcome
            };
        let (mut left, mut slot, mut waiting) = (0..cut.len, 0, ArrayVec::<_, 4>::new());
        while !left.is_empty() {
            let earlier = waiting.len();
            for end in (0..2).filter(|&end| self.ends[end]) {
                let len = self.chunk.min(left.len());
                let first = if end == 0 { left.start } else { left.end - len };
                left = if end == 0 { first + len..left.end } else { left.start..first };
                waiting.extend((len > 0).then_some([first, len, slot]));
                slot += self.chunk * cut.strides.slots as usize;
                slot = if slot < self.len { slot } else { 0 };
            }
            for &each in &waiting[earlier..] {
                // SAFETY: what this chunk reads has not been stored, and its buffer is free, since the
                // chunk that had it has been.
                on_chunk(each, &mut |axes, position| unsafe {
                    if !overwrites {
                        transfer(pass, axes, position, false);
                    }
                    chunk.clear();
                    chunk.extend(axes.iter().copied());
                    pass.run(&mut chunk, position)
                })?;
            }
            let done = if self.waits && !left.is_empty() { earlier } else { waiting.len() };
            for each in waiting.drain(..done) {
                on_chunk(each, &mut |axes, position| {
                    // SAFETY: the buffer holds this chunk, and no chunk to come reads it.
                    unsafe { transfer(pass, axes, position, true) };
                    Ok(())
                })?;
            }
        }
        Ok(())
    }
}

/// Copies a chunk of operand 0 to its buffer, or back if `store`.
///
/// # Safety
/// As for [`Pass::run`], and what is copied is initialised.
unsafe fn transfer(pass: &Pass<'_, '_>, chunk: &[Axis<'_>], position: &Position, store: bool) {
    let size = pass.formula.operands[0].size;
    let buffer = pass.slots[0].wrapping_offset(position.slot * size as isize);
    let (firsts, to) = ([buffer, pass.formula.address(0, position)], usize::from(store));
    let mut shape = ArrayVec::<_, { MAX_RANK + 2 }>::new();
    let mut strides = [ArrayVec::<_, { MAX_RANK + 2 }>::new(), ArrayVec::new()];
    for axis in chunk {
        shape.push(axis.len);
        strides[0].push(axis.strides.slots * size as isize);
        strides[1].push(axis.strides.stride(0));
    }
    if size > 0 {
        // SAFETY: the caller's. One side is distinct `Copy` elements and the other their slots, and no
        // chunk is empty.
        unsafe {
            copy::copy_arrays(
                firsts[to],
                &strides[to],
                firsts[1 - to],
                &strides[1 - to],
                &shape,
                size,
            )
        };
    }
}
