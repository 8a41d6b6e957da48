//! Assignments, carried out as if the right side were read first.

use super::cursor::{Course, Cursor};
use super::lanes::{Body, Lane, Lanes, Position, Reach};
use super::root::Root;
use crate::describe::overlap::Order;
use crate::{Error, copy};

/// Computes each value with `body`, and has `store` put it in the element at `place`.
///
/// # Safety
/// `place` and `body` are sound at every position of `lanes`, as long as nothing they read has been
/// written, and `order` is what all those reads ask for. `place` gives elements of a base that is
/// borrowed exclusively: those of lane 0, unless `SCATTER`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub unsafe fn assign<const SCATTER: bool, T, V, Kept, const RANK: usize, const K: usize>(
    _destination: Reach<'_, T>,
    mut lanes: Lanes<RANK, K>,
    order: Order,
    mut body: Body<Kept, impl FnMut(Position<K>, &mut Kept) -> V>,
    place: impl Fn(Position<K>) -> *mut T,
    store: impl Fn(&mut T, V),
) -> Result<(), Error> {
    if order.needs_temporary() {
        // SAFETY: the caller's promise.
        return unsafe {
            through_temporary::<SCATTER, _, _, _, RANK, K>(lanes, body, place, store)
        };
    }
    lanes.reverse(order.backward);
    lanes.join_rows();
    // Rows that are slices walked from their ends keep typed strides, and count down instead.
    let mut turned = lanes;
    turned.reverse(last_axis(RANK));
    let counts_down = order.backward & last_axis(RANK) != 0 && turned.is_dense();
    let row_len = lanes.row_len();
    let step = &mut inlined(
        #[inline(always)]
        |at| {
            let value = (body.value)(at, &mut body.kept);
            // SAFETY: in this order nothing read here has been written, and the references that
            // `body` made into the destination's array have ended.
            store(unsafe { &mut *place(at) }, value);
        },
    );
    if counts_down {
        turned.for_each_row(
            #[inline(always)]
            |row| {
                for column in (0..row_len).rev() {
                    step(Position { column, dense: true, ..row });
                }
            },
        );
    } else if !lanes.is_dense() {
        // Spaced elements take a store each, so the loop's own cost shows, and it is unrolled. Any
        // other destination may be vectorised, which that would spoil.
        let is_spaced = lanes.row([0; RANK]).strides[0].unsigned_abs() > size_of::<T>();
        let fours = if is_spaced { row_len / 4 } else { 0 };
        lanes.for_each_row(
            #[inline(always)]
            |row| {
                for four in 0..fours {
                    for turn in 0..4 {
                        step(Position { column: 4 * four + turn, ..row });
                    }
                }
                for column in 4 * fours..row_len {
                    step(Position { column, ..row });
                }
            },
        );
    } else if SCATTER || order.meets {
        lanes.for_each_row(
            #[inline(always)]
            |row| {
                for column in 0..row_len {
                    step(Position { column, dense: true, ..row });
                }
            },
        );
    } else {
        // The call is through a pointer so that it is LLVM that inlines it. The compiler's own
        // inliner would forget that `&mut [T]` aliases nothing, and each row would test for that.
        let dense_row: fn(&mut [T], Position<K>, &mut _) = dense_row;
        let visit = inlined(
            #[inline(always)]
            |row| {
                // SAFETY: lane 0 is dense, and no other lane meets it.
                let slice = unsafe { core::slice::from_raw_parts_mut(row.row[0].cast(), row_len) };
                dense_row(slice, row, step);
            },
        );
        if const { RANK > 1 } && row_len >= const { long_row::<T>() } {
            lanes.for_each_long_row(visit);
        } else {
            lanes.for_each_row(visit);
        }
    }
    Ok(())
}

/// The fewest elements in a row that is best vectorised along its length.
const fn long_row<T>() -> usize {
    match size_of::<T>() {
        size @ 1..8 => 64 / size,
        _ => 8,
    }
}

/// The bit for the last axis, if there is one.
const fn last_axis(rank: usize) -> u64 {
    if rank == 0 { 0 } else { 1 << (rank - 1) }
}

/// Gives a closure its signature, and a place where it may have an attribute.
#[inline(always)]
fn inlined<const K: usize, F: FnMut(Position<K>)>(step: F) -> F {
    step
}

#[inline(always)]
fn dense_row<T, const K: usize>(
    destination: &mut [T],
    mut row: Position<K>,
    step: &mut impl FnMut(Position<K>),
) {
    let len = destination.len();
    row.row[0] = destination.as_mut_ptr().cast();
    for column in 0..len {
        step(Position { column, dense: true, ..row });
    }
}

/// # Safety
/// As [`assign`], in any order.
#[cfg(feature = "alloc")]
#[inline]
unsafe fn through_temporary<const SCATTER: bool, T, V, Kept, const RANK: usize, const K: usize>(
    lanes: Lanes<RANK, K>,
    body: Body<Kept, impl FnMut(Position<K>, &mut Kept) -> V>,
    place: impl Fn(Position<K>) -> *mut T,
    store: impl Fn(&mut T, V),
) -> Result<(), Error> {
    use alloc::vec::Vec;

    use super::elements::Elements;

    fn collect<V>(items: impl ExactSizeIterator<Item = V>) -> Vec<V> {
        let mut all = Vec::with_capacity(items.len());
        items.for_each(|item| all.push(item));
        all
    }

    // SAFETY: nothing is written until every value and every looked-up place is known. The other
    // places take no reading to find.
    unsafe {
        let mut values = collect(Elements::new(lanes, body)).into_iter();
        let places = Elements::new(lanes, Body::new((), |at, ()| place(at)));
        let put = |place: *mut T| values.next().into_iter().for_each(|v| store(&mut *place, v));
        if SCATTER { collect(places).into_iter().for_each(put) } else { places.for_each(put) }
    }
    Ok(())
}

#[cfg(not(feature = "alloc"))]
unsafe fn through_temporary<const SCATTER: bool, T, V, Kept, const RANK: usize, const K: usize>(
    lanes: Lanes<RANK, K>,
    _: Body<Kept, impl FnMut(Position<K>, &mut Kept) -> V>,
    _: impl Fn(Position<K>) -> *mut T,
    _: impl Fn(&mut T, V),
) -> Result<(), Error> {
    Err(Error::NeedsAlloc { len: lanes.len() })
}

/// Elements that a plain `=` can copy from elements of type `Source`.
///
/// # Safety
/// `Source` is `Self`, and is `Copy`.
#[diagnostic::on_unimplemented(
    message = "cannot copy `{Source}` elements to `{Self}` elements: a plain `=` needs one `Copy` type",
    label = "from `{Source}` to `{Self}`",
    note = "convert each element, as in `b[..] = a[..] as f64` or `b[..] = a[..].clone()`"
)]
pub unsafe trait CopyFrom<Source> {}

// SAFETY: as the bounds say.
#[diagnostic::do_not_recommend]
unsafe impl<T: Copy> CopyFrom<T> for T {}

/// One side of a [`copy`].
pub struct Side<'a, T, const RANK: usize> {
    lane: Lane<RANK>,
    shape: [usize; RANK],
    reach: Reach<'a, T>,
}

impl<'a, T, const AXES: usize, const WRITES: bool, X> Root<'a, T, AXES, WRITES, X> {
    /// A part with no index list, as one side of a [`copy`].
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn side<E, P, const N: usize, const RANK: usize>(
        &self,
        cursor: Cursor<E, P>,
        course: &Course<N, RANK>,
    ) -> Side<'a, E, RANK> {
        let lane = Lane { strides: course.strides, ..self.lane(cursor, course) };
        Side { lane, shape: course.shape, reach: self.reach(cursor) }
    }
}

/// `to[…] = from[…]`. The source comes first so that, if the types differ, the compiler reports
/// `CopyFrom` and does not infer one from the other.
///
/// # Safety
/// Each side is a checked walk from its root, the shapes are equal, `to` is borrowed exclusively,
/// and `order` is what reading `from` asks for.
#[cfg_attr(not(debug_assertions), inline(always))]
pub unsafe fn copy<T: CopyFrom<U>, U, const RANK: usize>(
    from: Side<'_, U, RANK>,
    to: Side<'_, T, RANK>,
    order: Order,
) -> Result<(), Error> {
    let (dst, src) = (to.lane, from.lane);
    if order.meets {
        // SAFETY: the caller's promise, and by `CopyFrom` the source's elements are `T: Copy`.
        return unsafe { shift(to.reach, Lanes { shape: to.shape, lanes: [dst, src] }, order) };
    }
    // SAFETY: as above, and parts that do not meet share no byte.
    unsafe { disjoint(dst, src, to.shape, size_of::<T>()) };
    Ok(())
}

/// Keeps a debug build to one copy of the kernels for each rank.
#[cfg_attr(not(debug_assertions), inline(always))]
unsafe fn disjoint<const RANK: usize>(
    dst: Lane<RANK>,
    src: Lane<RANK>,
    shape: [usize; RANK],
    elem_size: usize,
) {
    if !shape.contains(&0) {
        // SAFETY: the caller's promise.
        unsafe { copy::copy(dst.first, dst.strides, src.first, src.strides, shape, elem_size) };
    }
}

/// Copies `Copy` elements from lane 1 to lane 0, which it meets.
#[cfg_attr(not(debug_assertions), inline(always))]
unsafe fn shift<T, const RANK: usize>(
    reach: Reach<'_, T>,
    mut lanes: Lanes<RANK, 2>,
    order: Order,
) -> Result<(), Error> {
    if lanes.is_dense() && !order.needs_temporary() {
        // `ptr::copy` finds the direction along a row by itself.
        lanes.reverse(order.backward & !last_axis(RANK));
        let len = lanes.row_len();
        // SAFETY: both rows are dense, and the rows are taken in a safe order.
        lanes.for_each_row(|at| unsafe { at.row[1].cast::<T>().copy_to(at.row[0].cast(), len) });
        return Ok(());
    }
    // SAFETY: lane 1 holds `T`s, which are `Copy`.
    let body = Body::new((), |at, ()| unsafe { at.moving(1, reach).read() });
    let place = |at: Position<2>| at.moving(0, reach);
    // SAFETY: the caller's promise.
    unsafe { assign::<false, _, _, _, RANK, 2>(reach, lanes, order, body, place, |to, v| *to = v) }
}
