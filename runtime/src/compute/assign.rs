//! Assignments, from their types to a formula.

use core::marker::PhantomData;

use arrayvec::ArrayVec;

use super::delay;
use super::formula::{Kernels, Kind, Operand, Tile};
use super::kernel::{At, Body, STRIDED, Traits, Visit, ask, traits};
use super::operands::{Operands, Strided};
use super::schedule::Assignment;
use crate::describe::overlap::Distance;
use crate::nest::{self, Positions};
use crate::{Error, copy};

/// An assignment that may overlap holds so many values in line, if they take so few bytes each.
const SMALL: usize = 32;
const SMALL_VALUE: usize = 64;

/// What is known of an assignment's first target, whose elements are `T`s that are `Copy` if `COPY`.
pub struct Target<T, const COPY: bool> {
    /// The axes along which any target may repeat an element.
    pub(crate) repeats: u64,
    pub(crate) element: PhantomData<fn(T) -> T>,
}

/// Computes a value at each position with `body`, and hands it to `store`, as if all came first. `store` is
/// also told whether it is in a vector loop.
///
/// # Safety
/// `body` may be run at each position of `operands`, as long as nothing that it reads has been stored
/// to, and `store` on each of its values. `dependences` has one for each operand that may read a
/// target. Those are borrowed exclusively, and `target` and `TRAITS` are true of them.
#[cfg_attr(not(debug_assertions), inline(always))]
pub unsafe fn assign<
    const TRAITS: u8,
    T,
    Kept,
    F,
    Store,
    V,
    const COPY: bool,
    const RANK: usize,
    const K: usize,
    const D: usize,
>(
    _: Traits<TRAITS>,
    target: Target<T, COPY>,
    operands: Operands<'_, RANK, K>,
    dependences: impl FnOnce() -> [[Distance; RANK]; D],
    body: Body<Kept, F>,
    store: Store,
) -> Result<(), Error>
where
    F: Fn(&At<K>, &Kept) -> V,
    Store: Fn(V, bool),
{
    let Body { kept, value } = body;
    let is_alone = const { D == 0 && TRAITS & traits::THREADS == 0 };
    let is_small = if is_alone { operands.suits_a_plain_loop() } else { operands.is_small(SMALL) };
    if is_small {
        if const { D == 0 } {
            operands.for_each(
                #[cfg_attr(not(debug_assertions), inline(always))]
                |at| store(value(at, &kept), false),
            );
            return Ok(());
        } else if const { size_of::<V>() <= SMALL_VALUE } {
            let mut values = ArrayVec::<V, SMALL>::new();
            operands.for_each(
                #[cfg_attr(not(debug_assertions), inline(always))]
                |at| values.push(value(at, &kept)),
            );
            values.into_iter().for_each(|value| store(value, false));
            return Ok(());
        }
    }
    let assigner = Assigner(Body { kept, value }, store, PhantomData::<T>);
    let (body, dependences) = ((&raw const assigner).cast(), dependences());
    let mut kernels = Kernels::of::<Assigner<T, Kept, F, Store>, K, TRAITS>();
    // SAFETY: the caller's, and there is no dependence.
    if const { RANK == 1 } && is_alone && unsafe { operands.run_as_row(body, kernels.expected) } {
        return Ok(());
    }
    // A copy is lent, so that the paths above keep the original in registers.
    let operands = { operands };
    if const { D > 0 && is_movable::<T>(COPY, TRAITS) && delay::takes(size_of::<T>(), TRAITS) } {
        kernels.delayed = Some(delay::tile::<Assigner<T, Kept, F, Store>, K, TRAITS>);
    }
    let assignment = Assignment {
        dependences: dependences.as_flattened(),
        repeats: target.repeats,
        movable: is_movable::<T>(COPY, TRAITS),
        overwrites: TRAITS & traits::OVERWRITES != 0,
        threads: TRAITS & traits::THREADS != 0,
    };
    // SAFETY: the caller's.
    unsafe {
        if assignment.is_simple() && operands.run_without_plan(body, &kernels, target.repeats == 0)
        {
            return Ok(());
        }
        let done = run(&operands, body, &kernels, &assignment)?;
        if const { D > 0 && !is_movable::<T>(COPY, TRAITS) } && !done {
            return through_values(&operands, &assigner.0, &assigner.1);
        }
    }
    Ok(())
}

/// # Safety
/// As for [`Assignment::run`].
#[inline(never)]
unsafe fn run<const RANK: usize, const K: usize>(
    operands: &Operands<'_, RANK, K>,
    body: *const (),
    kernels: &Kernels,
    assignment: &Assignment<'_>,
) -> Result<bool, Error> {
    // SAFETY: the caller's.
    unsafe { assignment.run(&operands.formula(body, *kernels)) }
}

/// A body whose values say what to store where, and the function that stores one.
struct Assigner<T, Kept, F, Store>(Body<Kept, F>, Store, PhantomData<T>);

impl<T, Kept, F: Fn(&At<K>, &Kept) -> V, Store: Fn(V, bool), V, const K: usize> Visit<K>
    for Assigner<T, Kept, F, Store>
{
    const SIZE: usize = size_of::<T>();

    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn row(&self, mut at: At<K>, columns: usize) {
        let in_vectors = at.compiled_for != STRIDED;
        macro_rules! until {
            ($end:expr) => {
                for _ in 0..$end {
                    (self.1)((self.0.value)(&at, &self.0.kept), in_vectors);
                    at.column += 1;
                }
            };
        }
        // Of narrow elements the optimiser would take 128 bytes at a time, then 8 elements, and the rest one by
        // one. So it is shown the vectors in between.
        if const { size_of::<T>() <= 2 } && in_vectors {
            if const { size_of::<T>() == 1 } {
                until!(columns & !127);
                until!(columns & 96);
                until!(columns & 16);
                until!(columns & 8);
            } else {
                until!(columns & !7);
            }
            until!(columns & 4);
            until!(columns & 3);
        } else {
            until!(columns);
        }
    }
}

const fn is_movable<T>(copy: bool, traits: u8) -> bool {
    copy && traits & traits::ONE_TARGET != 0 && align_of::<T>() <= 64
}

/// Holds every value until the last has been computed.
///
/// # Safety
/// As for [`assign`].
#[cfg(feature = "alloc")]
unsafe fn through_values<Kept, F: Fn(&At<K>, &Kept) -> V, V, const RANK: usize, const K: usize>(
    operands: &Operands<'_, RANK, K>,
    body: &Body<Kept, F>,
    store: &impl Fn(V, bool),
) -> Result<(), Error> {
    use alloc::vec::Vec;
    use core::cell::RefCell;

    struct Collector<'a, Kept, F, V>(&'a Body<Kept, F>, RefCell<Vec<V>>);

    impl<Kept, F: Fn(&At<K>, &Kept) -> V, V, const K: usize> Visit<K> for Collector<'_, Kept, F, V> {
        const SIZE: usize = 0;

        #[inline(always)]
        unsafe fn row(&self, at: At<K>, columns: usize) {
            let values =
                (0..columns).map(|column| (self.0.value)(&At { column, ..at }, &self.0.kept));
            self.1.borrow_mut().extend(values);
        }
    }

    let (len, mut values) = (operands.len(), Vec::new());
    let bytes = len.saturating_mul(size_of::<V>());
    values.try_reserve_exact(len).map_err(|_| Error::OutOfMemory { bytes })?;
    let collector = Collector(body, RefCell::new(values));
    let kernels = Kernels::strided::<Collector<'_, Kept, F, V>, K>();
    // SAFETY: the caller's, and nothing is stored yet.
    unsafe {
        super::schedule::run_in_order(&operands.formula((&raw const collector).cast(), kernels))
    }?;
    collector.1.into_inner().into_iter().for_each(|value| store(value, false));
    Ok(())
}

#[cfg(not(feature = "alloc"))]
unsafe fn through_values<Kept, F, V, const RANK: usize, const K: usize>(
    operands: &Operands<'_, RANK, K>,
    _: &Body<Kept, F>,
    _: &impl Fn(V, bool),
) -> Result<(), Error> {
    Err(Error::NeedsAlloc { len: operands.len() })
}

/// Copies operand 1 to operand 0, as if all of it were read first.
///
/// # Safety
/// Both hold `T`s, which are `Copy`. Operand 0 is borrowed exclusively and repeats no element, and
/// `dependence` is that of operand 1 on it, if they may overlap.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) unsafe fn copy<T, const RANK: usize, const D: usize>(
    operands: Operands<'_, RANK, 2>,
    dependence: impl FnOnce() -> [[Distance; RANK]; D],
    threads: bool,
) -> Result<(), Error> {
    let ([to, from], [to_strides, from_strides]) = (operands.firsts(), operands.strides);
    // SAFETY: the caller's. Each path reads every element before it writes any that overlap.
    unsafe {
        if const { D > 0 && size_of::<T>() <= SMALL_VALUE } && operands.is_small(SMALL) {
            let mut values = ArrayVec::<(*mut T, T), SMALL>::new();
            operands.for_each(
                #[cfg_attr(not(debug_assertions), inline(always))]
                |at| values.push((at.row[0].cast(), at.row[1].cast::<T>().read())),
            );
            values.into_iter().for_each(|(to, value)| to.write(value));
        } else if D > 0 || threads {
            let (operands, dependence) = ({ operands }, dependence());
            let size = size_of::<T>();
            let kernels =
                Kernels { copy: Some(copy_tile::<true>), ..Kernels::only(copy_tile::<false>) };
            let (dependences, repeats) = (dependence.as_flattened(), 0);
            // The kernels move bytes, so a buffer need not be aligned for `T`.
            let assignment =
                Assignment { dependences, repeats, movable: true, overwrites: true, threads };
            assignment.run(&operands.formula((&raw const size).cast(), kernels))?;
        } else if !operands.shape.contains(&0) {
            copy::copy(to, to_strides, from, from_strides, operands.shape, size_of::<T>());
        }
    }
    Ok(())
}

/// The `copy` kernel of [`copy`] if the two sides of a tile are `APART`, and else its `strided` one.
///
/// # Safety
/// `size` points at the size of an element, and each element is read before it is written.
unsafe fn copy_tile<const APART: bool>(
    size: *const (),
    describe: &dyn Fn(Tile<'_>) -> (usize, usize),
) {
    let (At { row: [to, from], strides: along, .. }, between, (rows, columns)) =
        ask::<2>(describe, STRIDED);
    let (mut shape, strides) = ([rows, columns], [0, 1].map(|side| [between[side], along[side]]));
    // SAFETY: the caller's. `ptr::copy` reads all of a dense row before it writes any.
    unsafe {
        let (mut size, mut start) = (*size.cast::<usize>(), [0; 2]);
        if APART {
            return copy::copy_arrays(to, &strides[0], from, &strides[1], &shape, size);
        } else if along[0] == along[1] && along[0].unsigned_abs() == size {
            start = [(along[0] * (columns - 1) as isize).min(0); 2];
            (shape[1], size) = (1, size * columns);
        }
        nest::for_each(&Positions::axes(shape, strides), start, |offsets| {
            from.offset(offsets[1]).copy_to(to.offset(offsets[0]), size);
        });
    }
}

/// Sets each element to a clone of `value`.
///
/// # Safety
/// `first` and `strides` place `shape` distinct `T`s, which are borrowed exclusively.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) unsafe fn fill<T: Clone, const RANK: usize>(
    first: *mut T,
    shape: [usize; RANK],
    strides: [isize; RANK],
    value: T,
) {
    const TRAITS: u8 = traits::WRITES_SLICES;
    let size = size_of::<T>();
    let operand = Operand { kind: Kind::Place, first: first.cast(), size, expected: size as isize };
    let operands = Operands::new(shape, u64::MAX, [Strided(operand, strides)]);
    // SAFETY: the caller's.
    let value_at = |at: &At<1>, value: &T| unsafe {
        (*at.element::<T>(0, size_of::<T>() as isize)).clone_from(value)
    };
    let (target, body) = (
        Target::<T, false> { repeats: 0, element: PhantomData },
        Body { kept: value, value: value_at },
    );
    // SAFETY: the caller's, and the body reads no element but the one that it writes.
    let filled = unsafe { assign(Traits::<TRAITS>, target, operands, || [], body, |(), _| ()) };
    debug_assert!(filled.is_ok(), "only a dependence or a reduction can fail");
}
