//! A statement with its types erased, and its loops as a nest.

use core::mem::MaybeUninit;

use arrayvec::ArrayVec;

use crate::Error;
use crate::nest::{self, Strides};

/// One bit of a `u64` stands for each axis of a statement.
pub(crate) const MAX_RANK: usize = 64;

/// What the loop may do with an operand.
#[derive(Clone, Copy)]
pub(crate) enum Kind<'a> {
    /// Elements that are used where they lie.
    Place,
    /// `Copy` elements whose address the body never sees, so a dense copy of them will do.
    Value,
    /// An index. Its address is the number.
    Index,
    /// The same for how many values of a reduction come before this one. Any stride is expected of it.
    Count,
    /// The result of a reduction along other axes, which is computed a tile at a time.
    Reduced(&'a Reduction<'a>),
}

/// Something that changes from element to element. Operand 0 is the one that is written.
#[derive(Clone, Copy)]
pub(crate) struct Operand<'a> {
    pub(crate) kind: Kind<'a>,
    /// Its address where every index is 0.
    pub(crate) first: *mut u8,
    pub(crate) size: usize,
    /// The stride along a row that the subscripts suggest. One kernel is compiled for these.
    pub(crate) expected: isize,
}

impl Operand<'_> {
    /// Whether the `expected` kernel can take it where it lies, in a row with this stride.
    #[inline(always)]
    pub(crate) fn expects(&self, stride: isize) -> bool {
        match self.kind {
            Kind::Reduced(_) => false,
            Kind::Count => true,
            Kind::Place | Kind::Value | Kind::Index => stride == self.expected,
        }
    }
}

/// Where the operands of a tile start, and their strides.
pub(crate) struct Tile<'a> {
    pub(crate) starts: &'a mut [*mut u8],
    pub(crate) along_row: &'a mut [isize],
    pub(crate) between_rows: &'a mut [isize],
}

/// Runs a body on a tile. It lends room for the tile's description, and is told the rows and columns.
/// The body may be run there, and the strides are those that the kernel is for.
pub(crate) type Kernel = unsafe fn(body: *const (), describe: &dyn Fn(Tile<'_>) -> (usize, usize));

/// The loops that were compiled for one body.
///
/// All but `strided` and `delayed` may assume that nothing else that they touch in a row overlaps operand 0,
/// and `narrow` that nothing in the tile does.
#[derive(Clone, Copy)]
pub(crate) struct Kernels {
    /// For any strides. An assignment takes its elements in order, and an accumulator its values.
    pub(crate) strided: Kernel,
    /// For the `expected` strides, in vector instructions.
    pub(crate) expected: Option<Kernel>,
    /// For rows that are slices, in vector instructions.
    pub(crate) dense: Option<Kernel>,
    /// For very short rows with the `expected` strides that follow each other, in vector instructions.
    pub(crate) narrow: Option<Kernel>,
    /// For any strides, if the body is a plain copy.
    pub(crate) copy: Option<Kernel>,
    /// For the `expected` strides, where a row reads what it has just written.
    pub(crate) delayed: Option<Kernel>,
}

impl Kernels {
    #[inline(always)]
    pub(crate) fn only(strided: Kernel) -> Self {
        Self { strided, expected: None, dense: None, narrow: None, copy: None, delayed: None }
    }
}

/// A body, and the operands that it is run on.
///
/// Invariant: the kernels are those of `body`, which may be run wherever each index is inside `shape`.
#[derive(Clone, Copy)]
pub(crate) struct Formula<'a> {
    pub(crate) body: *const (),
    pub(crate) kernels: Kernels,
    pub(crate) operands: &'a [Operand<'a>],
    /// For each operand, a stride for each axis.
    pub(crate) strides: &'a [isize],
    /// Every axis of the statement, those of its reductions too.
    pub(crate) shape: &'a [usize],
    /// The axes that this formula loops over.
    pub(crate) axes: u64,
}

/// A formula whose operands 0 and 1 are the two halves of its accumulators.
pub(crate) struct Reduction<'a> {
    pub(crate) formula: Formula<'a>,
    /// The axes of the loops around it that its result depends on.
    pub(crate) free: u64,
    /// The loops that reduce each row to one accumulator. Those of `formula` have one for each column.
    pub(crate) across: Kernels,
    /// The same for short rows, whose accumulators follow each other.
    pub(crate) jammed: Kernels,
    pub(crate) accumulator: Accumulator,
}

/// Where the two halves of some accumulators start.
pub(crate) type Slots = [*mut u8; 2];

/// What is done to the accumulators of one reduction of one type.
#[derive(Clone, Copy)]
pub(crate) struct Accumulator {
    /// The size of a result.
    pub(crate) size: usize,
    /// How many values one accumulator takes in order, and how many a row may have to be reduced as one.
    pub(crate) run: usize,
    pub(crate) block: usize,
    /// Whether an accumulator must take its values in the written order.
    pub(crate) counts: bool,
    /// Whether the first half of an accumulator is its result as it stands.
    pub(crate) is_result: bool,
    /// The error if there are no values, and if the result does not fit.
    pub(crate) empty: Option<&'static Error>,
    pub(crate) overflow: Option<&'static Error>,
    /// Sets that many to the value of no elements.
    pub(crate) start: unsafe fn(Slots, usize),
    /// Adds that many of the second to the first.
    pub(crate) merge: unsafe fn(Slots, Slots, usize),
    /// Folds that many rows of that many accumulators into one, and writes the results, if they fit.
    pub(crate) finish: unsafe fn(Slots, [usize; 2], *mut u8) -> bool,
}

/// Room on the stack, aligned for any vector.
#[repr(C, align(64))]
pub(crate) struct Scratch<const BYTES: usize>(MaybeUninit<[u8; BYTES]>);

impl<const BYTES: usize> Scratch<BYTES> {
    #[inline(always)]
    pub(crate) fn new() -> Self {
        Self(MaybeUninit::uninit())
    }

    #[inline(always)]
    pub(crate) fn start(&mut self) -> *mut u8 {
        self.0.as_mut_ptr().cast()
    }
}

/// An index on each axis of a statement, and a place in the buffer that stands in for operand 0.
#[derive(Default)]
pub(crate) struct Position {
    pub(crate) index: ArrayVec<isize, MAX_RANK>,
    pub(crate) slot: isize,
}

impl Position {
    pub(crate) fn set(&mut self, index: impl IntoIterator<Item = isize>) {
        self.index.clear();
        index.into_iter().for_each(|index| self.index.push(index));
    }

    pub(crate) fn copy_from(&mut self, other: &Self) {
        self.set(other.index.iter().copied());
        self.slot = other.slot;
    }
}

/// One step of a loop. It moves `by` indices along `axis` of the statement, which gives the stride of
/// every operand, however many there are.
#[derive(Clone, Copy)]
pub(crate) struct Step<'a> {
    pub(crate) formula: &'a Formula<'a>,
    pub(crate) axis: usize,
    pub(crate) by: isize,
    /// How far it moves in the buffer that stands in for operand 0, if one does.
    pub(crate) slots: isize,
    /// Whether two steps may write one element, so that they must be taken in order.
    pub(crate) ordered: bool,
}

pub(crate) type Axis<'a> = nest::Axis<Step<'a>>;

/// A reduction splits one axis in two, and adds one. These lists are long, so they are filled where
/// they lie, and never moved.
pub(crate) type Axes<'a> = ArrayVec<Axis<'a>, { MAX_RANK + 2 }>;

impl Strides for Step<'_> {
    type Position = Position;

    fn times(self, steps: isize) -> Self {
        Self { by: self.by.wrapping_mul(steps), slots: self.slots.wrapping_mul(steps), ..self }
    }

    fn advance(self, position: &mut Position, steps: isize) {
        let Self { by, slots, .. } = self.times(steps);
        if let Some(index) = position.index.get_mut(self.axis) {
            *index = index.wrapping_add(by);
        }
        position.slot = position.slot.wrapping_add(slots);
    }
}

impl PartialEq for Step<'_> {
    fn eq(&self, other: &Self) -> bool {
        let is_alike = |(number, operand): (usize, &Operand<'_>)| match operand.kind {
            Kind::Reduced(reduction) => self.inside(reduction) == other.inside(reduction),
            _ => self.stride(number) == other.stride(number),
        };
        (self.slots, self.ordered) == (other.slots, other.ordered)
            && self.formula.operands.iter().enumerate().all(is_alike)
    }
}

impl Step<'_> {
    #[inline]
    pub(crate) fn stride(self, operand: usize) -> isize {
        let strides = self.formula.strides.get(operand * self.formula.shape.len() + self.axis);
        strides.map_or(0, |stride| stride.wrapping_mul(self.by))
    }

    /// Whether it may change the result of `reduction`.
    #[inline]
    pub(crate) fn moves(self, reduction: &Reduction<'_>) -> bool {
        self.by != 0 && reduction.free >> self.axis & 1 == 1
    }

    /// Ranks steps by the memory that they bring in: first in cache lines, then by distance.
    pub(crate) fn cost(self) -> (usize, usize) {
        let mut cost = (0, 0usize);
        for (number, operand) in self.formula.operands.iter().enumerate() {
            let (lines, bytes) = match operand.kind {
                Kind::Index | Kind::Count => continue,
                Kind::Reduced(reduction) => self.inside(reduction).cost(),
                Kind::Place | Kind::Value => {
                    let bytes = self.stride(number).unsigned_abs();
                    (bytes.min(crate::arch::CACHE_LINE), bytes)
                }
            };
            cost = (cost.0 + lines, cost.1.saturating_add(bytes));
        }
        cost
    }

    /// The same step, for the operands of `reduction`.
    pub(crate) fn inside<'r>(self, reduction: &'r Reduction<'r>) -> Step<'r> {
        Step { formula: &reduction.formula, axis: self.axis, by: self.by, slots: 0, ordered: false }
    }
}

impl<'a> Formula<'a> {
    fn strides_of(&self, operand: usize) -> &[isize] {
        &self.strides[operand * self.shape.len()..][..self.shape.len()]
    }

    pub(crate) fn reductions(&self) -> impl Iterator<Item = &'a Reduction<'a>> {
        self.operands.iter().filter_map(|operand| match operand.kind {
            Kind::Reduced(reduction) => Some(reduction),
            _ => None,
        })
    }

    /// Whether a reduction in it may prove not to fit.
    pub(crate) fn may_overflow(&self) -> bool {
        self.reductions()
            .any(|each| each.accumulator.overflow.is_some() || each.formula.may_overflow())
    }

    /// Roughly how many values are computed for each of its own elements.
    pub(crate) fn work(&self) -> usize {
        let inside = |Reduction { formula, .. }: &Reduction<'_>| {
            formula.len().saturating_mul(formula.work())
        };
        self.reductions().map(inside).fold(1, usize::saturating_add)
    }

    pub(crate) fn address(&self, operand: usize, position: &Position) -> *mut u8 {
        let offsets = self.strides_of(operand).iter().zip(&position.index);
        offsets.fold(self.operands[operand].first, |address, (stride, &index)| {
            address.wrapping_offset(stride.wrapping_mul(index))
        })
    }

    /// An axis of one step.
    pub(crate) fn once(&'a self) -> Axis<'a> {
        Axis { len: 1, strides: Step { formula: self, axis: 0, by: 0, slots: 0, ordered: false } }
    }

    /// Those `axes` that have more or less than one step, last axis first.
    pub(crate) fn nest(&'a self, axes: u64) -> impl Iterator<Item = Axis<'a>> {
        let all = self.shape.iter().enumerate().rev();
        let wanted = all.filter(move |&(axis, &len)| axes >> axis & 1 == 1 && len != 1);
        wanted
            .map(|(axis, &len)| Axis { len, strides: Step { axis, by: 1, ..self.once().strides } })
    }

    /// The number of its own positions.
    pub(crate) fn len(&self) -> usize {
        self.nest(self.axes).fold(1, |count, axis| count.saturating_mul(axis.len))
    }
}

/// The number of positions in a nest.
pub(crate) fn count(axes: &[Axis<'_>]) -> usize {
    axes.iter().fold(1, |count, axis| count.saturating_mul(axis.len))
}

/// Joins the axes that continue each other.
pub(crate) fn join(axes: &mut Axes<'_>) {
    let kept = nest::join(axes);
    axes.truncate(kept);
}

/// Turns `axis` so that it goes up the first operand that it moves, as the `expected` strides do.
pub(crate) fn ascend(axis: &mut Axis<'_>, start: &mut Position) {
    let mut strides =
        (0..axis.strides.formula.operands.len()).map(|each| axis.strides.stride(each));
    if strides.find(|&stride| stride != 0).is_some_and(|stride| stride < 0) {
        axis.reverse(start);
    }
}
