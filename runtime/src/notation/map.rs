//! Where the elements of a gather or a scatter lie, with the types erased.

use core::iter::FusedIterator;
use core::ops::Range;

use super::integer::{Integer, wide};
use super::lanes::{advance, unravel};
use crate::copy::follow;

/// The type of an index list's entries.
#[derive(Clone, Copy, Debug)]
pub(crate) struct IndexKind {
    pub(crate) width: u8,
    pub(crate) signed: bool,
}

impl IndexKind {
    pub(super) const fn of<I: Integer>() -> Self {
        Self { width: size_of::<I>() as u8, signed: I::SIGNED }
    }
}

/// Evaluates `$body` with `$integer` naming a type that reads entries of `$kind`. Offsets wrap, so
/// from 64 bits up the sign makes no difference.
macro_rules! with_integer {
    ($kind:expr, $integer:ident => $body:expr) => {
        with_integer!(@ $kind, $integer, $body;
            (1, false) u8, (1, true) i8, (2, false) u16, (2, true) i16, (4, false) u32,
            (4, true) i32, (8, _) i64, _ i128)
    };
    (@ $kind:expr, $integer:ident, $body:expr; $($pattern:tt $type:ty),*) => {
        match ($kind.width, $kind.signed) {
            $($pattern => {
                type $integer = $type;
                $body
            })*
        }
    };
}

/// A checked index list.
#[derive(Clone, Copy, Debug)]
pub(crate) struct IndexList {
    pub(crate) first: *const u8,
    pub(crate) kind: IndexKind,
    /// The bytes of data for each unit of an entry.
    pub(crate) scale: isize,
}

impl IndexList {
    /// The data's offset for the entry `offset` bytes into the list.
    ///
    /// # Safety
    /// There is an entry there, of type `I`.
    #[inline(always)]
    unsafe fn shift<I: Integer>(&self, offset: isize) -> isize {
        // SAFETY: the caller's promise.
        let entry = unsafe { *self.first.offset(offset).cast::<I>() };
        (wide(entry) as isize).wrapping_mul(self.scale)
    }

    /// # Safety
    /// The list is a dense array of `I`s that has those entries, and is borrowed for `'a`. There is
    /// at least one, since an empty list may lie at any address.
    #[inline(always)]
    unsafe fn part<'a, I>(&self, numbers: Range<usize>) -> &'a [I] {
        // SAFETY: the caller's promise.
        unsafe {
            core::slice::from_raw_parts(self.first.cast::<I>().add(numbers.start), numbers.len())
        }
    }
}

/// One axis of a [`Map`]. It moves through the data or through a list, so one stride is 0.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MapAxis {
    pub(crate) len: usize,
    pub(crate) stride: isize,
    pub(crate) index_stride: isize,
    /// On the last axis of each list. The entry is at the sum of the index offsets since the list
    /// before.
    pub(crate) list: Option<IndexList>,
}

/// An element's address is `first`, plus its strides, plus its scaled entries, all wrapping. The
/// element count and their size in bytes are known to fit, and `RANK` is at least 1.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Map<const RANK: usize> {
    pub(crate) first: *mut u8,
    pub(crate) axes: [MapAxis; RANK],
}

impl<const RANK: usize> Map<RANK> {
    #[inline]
    pub(crate) fn shape(&self) -> [usize; RANK] {
        self.axes.map(|axis| axis.len)
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.axes.iter().fold(1, |len, axis| len.wrapping_mul(axis.len))
    }

    /// The address, and the offset into the list still open, after the first axes at `index`.
    ///
    /// # Safety
    /// The lists are still borrowed, the map is not empty, and `index` is inside its shape.
    #[inline(always)]
    unsafe fn locate(&self, index: &[usize]) -> (*mut u8, isize) {
        let (mut address, mut entry) = (self.first, 0isize);
        for (axis, &i) in self.axes.iter().zip(index) {
            address = address.wrapping_offset(axis.stride.wrapping_mul(i as isize));
            entry += axis.index_stride.wrapping_mul(i as isize);
            if let Some(list) = &axis.list {
                // SAFETY: every axis of this list has been given an index inside it.
                let shift = unsafe { with_integer!(list.kind, I => list.shift::<I>(entry)) };
                (address, entry) = (address.wrapping_offset(shift), 0);
            }
        }
        (address, entry)
    }

    /// The address of the element at `index`, if there is one.
    ///
    /// # Safety
    /// The lists are still borrowed.
    #[inline]
    pub(crate) unsafe fn get(&self, index: [usize; RANK]) -> Option<*mut u8> {
        let inside = self.axes.iter().zip(index).all(|(axis, i)| i < axis.len);
        // SAFETY: the index has just been checked.
        inside.then(|| unsafe { self.locate(&index).0 })
    }

    /// The addresses of the elements with those numbers, in order. `fold` and `for_each` go row by
    /// row, with the entries' type known.
    ///
    /// # Safety
    /// The lists stay borrowed while the result is used, and `numbers` ends within `len()`.
    #[inline]
    pub(crate) unsafe fn addresses(&self, numbers: Range<usize>) -> Addresses<RANK> {
        let start = if numbers.is_empty() { 0 } else { numbers.start };
        let index = if start == 0 { [0; RANK] } else { unravel(start, self.shape()) };
        Addresses { map: *self, index, numbers }
    }

    /// Calls `each` once for each element with those numbers, and its place among them. If it
    /// `WRITES` to them, the calls are in order, so that the last of a repeated index wins.
    ///
    /// # Safety
    /// As for [`addresses`](Self::addresses).
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) unsafe fn visit<T, const WRITES: bool>(
        &self,
        numbers: Range<usize>,
        each: impl Fn(usize, *mut T),
    ) {
        // In the usual case, a slice of indices into a slice, an address costs no arithmetic.
        if let [MapAxis { index_stride, list: Some(list), .. }] = self.axes[..]
            && (index_stride, list.scale) == (list.kind.width.into(), size_of::<T>() as isize)
            && !numbers.is_empty()
        {
            let first = self.first.cast();
            // SAFETY: the caller's, and as just checked the list is a dense array of the type that each
            // arm names, with some entries to read.
            unsafe {
                match (list.kind.width, list.kind.signed) {
                    (4, false) => return follow::<T, u32, WRITES>(first, list.part(numbers), each),
                    (4, true) => return follow::<T, i32, WRITES>(first, list.part(numbers), each),
                    (8, _) => return follow::<T, i64, WRITES>(first, list.part(numbers), each),
                    _ => {}
                }
            }
        }
        // SAFETY: the caller's.
        let addresses = unsafe { self.addresses(numbers) };
        addresses.enumerate().for_each(|(place, element)| each(place, element.cast()));
    }
}

/// See [`Map::addresses`].
#[derive(Clone)]
pub(crate) struct Addresses<const RANK: usize> {
    map: Map<RANK>,
    /// The index of element `numbers.start`.
    index: [usize; RANK],
    numbers: Range<usize>,
}

impl<const RANK: usize> Iterator for Addresses<RANK> {
    type Item = *mut u8;

    #[inline]
    fn next(&mut self) -> Option<*mut u8> {
        self.numbers.next()?;
        // SAFETY: `Map::addresses` was promised the borrow, and that this element exists.
        let address = unsafe { self.map.locate(&self.index).0 };
        advance(&mut self.index, &self.map.shape());
        Some(address)
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.numbers.size_hint()
    }

    #[inline]
    fn fold<B, F: FnMut(B, *mut u8) -> B>(mut self, mut folded: B, mut f: F) -> B {
        let (last, shape) = (self.map.axes[RANK - 1], self.map.shape());
        let (mut start, mut left) = (self.index[RANK - 1], self.numbers.len());
        while left > 0 {
            let columns = start..start + left.min(last.len - start);
            (start, left) = (0, left - columns.len());
            // SAFETY: as in `next`.
            let (row, entry) = unsafe { self.map.locate(&self.index[..RANK - 1]) };
            folded = match last.list {
                None => columns.fold(folded, |folded, column| {
                    f(folded, row.wrapping_offset(last.stride.wrapping_mul(column as isize)))
                }),
                Some(list) => with_integer!(list.kind, I => {
                    let mut visit = |folded, offset: isize| {
                        // SAFETY: the column is inside the list's last axis.
                        f(folded, row.wrapping_offset(unsafe { list.shift::<I>(entry + offset) }))
                    };
                    if last.index_stride == size_of::<I>() as isize {
                        columns.fold(folded, |folded, i| visit(folded, (i * size_of::<I>()) as isize))
                    } else {
                        columns.fold(folded, |folded, i| {
                            visit(folded, last.index_stride.wrapping_mul(i as isize))
                        })
                    }
                }),
            };
            advance(&mut self.index[..RANK - 1], &shape);
        }
        folded
    }
}

impl<const RANK: usize> DoubleEndedIterator for Addresses<RANK> {
    #[inline]
    fn next_back(&mut self) -> Option<*mut u8> {
        let index = unravel(self.numbers.next_back()?, self.map.shape());
        // SAFETY: as in `next`.
        Some(unsafe { self.map.locate(&index).0 })
    }
}

impl<const RANK: usize> ExactSizeIterator for Addresses<RANK> {}

impl<const RANK: usize> FusedIterator for Addresses<RANK> {}
