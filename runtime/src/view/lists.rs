//! Index lists, and where the elements that they pick lie. The types are erased.

use core::ops::Range;

use super::integer::{Integer, wide};
use crate::copy::follow;
use crate::nest::Positions;

/// The most index lists in one view. The macro allows no more.
pub(crate) const MAX_LISTS: usize = 3;

/// The data and its lists, as the operands of a nest.
pub(crate) const OPERANDS: usize = MAX_LISTS + 1;

/// The indices that a mask or an expression gave, which a [`Gather`](crate::Gather) or a
/// [`Scatter`](crate::Scatter) owns.
#[cfg(feature = "alloc")]
#[derive(Debug, Default)]
pub struct Computed(pub(crate) [alloc::vec::Vec<isize>; MAX_LISTS]);

/// A checked index list. It moves along some axes of a result of rank `RANK`.
#[derive(Clone, Copy)]
pub(crate) struct IndexList<const RANK: usize> {
    pub(crate) first: *const u8,
    pub(crate) strides: [isize; RANK],
    /// The bytes of data for each unit of an entry.
    pub(crate) scale: isize,
    /// The size of an entry, or 0 for no list, and whether it is signed.
    pub(crate) entry: (u8, bool),
}

/// Evaluates `$body` with `$integer` naming a type that reads such an `$entry`. Offsets wrap, so from
/// 64 bits up the sign makes no difference.
macro_rules! with_integer {
    ($entry:expr, $integer:ident => $body:expr) => {
        with_integer!(@ $entry, $integer, $body;
            (1, false) u8, (1, true) i8, (2, false) u16, (2, true) i16, (4, false) u32,
            (4, true) i32, (8, _) i64, _ i128)
    };
    (@ $entry:expr, $integer:ident, $body:expr; $($pattern:tt $type:ty),*) => {
        match $entry {
            $($pattern => {
                type $integer = $type;
                $body
            })*
        }
    };
}

impl<const RANK: usize> IndexList<RANK> {
    pub(crate) const NONE: Self =
        Self { first: core::ptr::null(), strides: [0; RANK], scale: 0, entry: (0, false) };

    /// The entry `offset` bytes into the list, modulo the address space.
    ///
    /// # Safety
    /// There is one, and the list is still borrowed.
    #[inline(always)]
    pub(crate) unsafe fn entry(&self, offset: isize) -> isize {
        // SAFETY: the caller's.
        unsafe { with_integer!(self.entry, I => read::<I>(self.first.offset(offset))) }
    }
}

/// # Safety
/// `entry` is the address of an `I`.
#[inline(always)]
pub(crate) unsafe fn read<I: Integer>(entry: *const u8) -> isize {
    // SAFETY: the caller's.
    wide(unsafe { *entry.cast::<I>() }) as isize
}

/// An element's address is `first`, plus its strides, plus its scaled entries, all wrapping. The
/// element count and their size in bytes are known to fit. The lists come before any `NONE`.
///
/// Invariant: it is only ever part of a gather, which keeps the lists borrowed.
#[derive(Clone, Copy)]
pub(crate) struct Listed<const RANK: usize> {
    pub(crate) first: *mut u8,
    pub(crate) shape: [usize; RANK],
    pub(crate) strides: [isize; RANK],
    pub(crate) lists: [IndexList<RANK>; MAX_LISTS],
}

impl<const RANK: usize> Listed<RANK> {
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.shape.iter().fold(1, |len, &axis| len.wrapping_mul(axis))
    }

    /// The offsets into the data and the lists, from element `number` on.
    #[inline]
    pub(crate) fn positions(&self, number: usize) -> Positions<RANK, OPERANDS> {
        let mut strides = [self.strides; OPERANDS];
        strides[1..].copy_from_slice(&self.lists.map(|list| list.strides));
        let mut positions = Positions::new(self.shape, strides);
        positions.skip::<false>(number);
        positions
    }

    /// # Safety
    /// `offsets` are among the [`positions`](Self::positions).
    #[inline(always)]
    pub(crate) unsafe fn address(&self, offsets: [isize; OPERANDS]) -> *mut u8 {
        let lists = self.lists.iter().zip(&offsets[1..]).take_while(|(list, _)| list.entry.0 > 0);
        lists.fold(self.first.wrapping_offset(offsets[0]), |address, (list, &offset)| {
            // SAFETY: the caller's.
            address.wrapping_offset(unsafe { list.entry(offset) }.wrapping_mul(list.scale))
        })
    }

    /// The address of the element with that number, if there is one.
    #[inline]
    pub(crate) fn nth(&self, number: usize) -> Option<*mut u8> {
        // SAFETY: that is one of the positions.
        self.positions(number).next::<false>().map(|offsets| unsafe { self.address(offsets) })
    }

    /// Calls `each` once for each element with those numbers, and its place among them. If it
    /// `WRITES` to them, the calls are in order, so that the last of a repeated index wins.
    ///
    /// # Safety
    /// `numbers` ends within `len()`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) unsafe fn visit<T, const WRITES: bool>(
        &self,
        numbers: Range<usize>,
        each: impl Fn(usize, *mut T),
    ) {
        let [list, second, ..] = &self.lists;
        let is_alone = second.entry.0 == 0;
        // In the usual case, a slice of indices into a slice, an address costs no arithmetic.
        if let ([0], [stride], true) = (&self.strides[..], &list.strides[..], is_alone)
            && (*stride, list.scale) == (list.entry.0.into(), size_of::<T>() as isize)
            && !numbers.is_empty()
        {
            let (first, len) = (self.first.cast(), numbers.len());
            let entries = list.first.wrapping_offset(numbers.start as isize * stride);
            use core::slice::from_raw_parts as slice;
            // SAFETY: the caller's, and as just checked the list is a dense array of the type that each
            // arm names, with some entries to read.
            unsafe {
                match list.entry {
                    (4, false) => {
                        return follow::<T, u32, WRITES>(first, slice(entries.cast(), len), each);
                    }
                    (4, true) => {
                        return follow::<T, i32, WRITES>(first, slice(entries.cast(), len), each);
                    }
                    (8, _) => {
                        return follow::<T, i64, WRITES>(first, slice(entries.cast(), len), each);
                    }
                    _ => {}
                }
            }
        }
        // SAFETY: the caller's.
        unsafe { self.visit_rows(numbers, each) }
    }

    /// [`visit`](Self::visit), in order.
    unsafe fn visit_rows<T>(&self, numbers: Range<usize>, each: impl Fn(usize, *mut T)) {
        let (mut positions, mut place) = (self.positions(numbers.start), 0);
        let (strides, list) = (positions.row_strides(), &self.lists[0]);
        while let Some((mut offsets, len)) = positions.next_row::<false>(numbers.len() - place) {
            let places = (place..place + len).zip(0isize..);
            // SAFETY: the caller's, and the columns are those of this row.
            unsafe {
                match strides {
                    [stride, 0, 0, 0] => {
                        let row = self.address(offsets);
                        places.for_each(|(place, column)| {
                            each(place, row.offset(stride * column).cast())
                        });
                    }
                    [0, stride, 0, 0] => {
                        let own = list.entry(offsets[1]).wrapping_mul(list.scale);
                        let (row, entries) = (
                            self.address(offsets).wrapping_offset(own.wrapping_neg()),
                            list.first.offset(offsets[1]),
                        );
                        with_integer!(list.entry, I => places.for_each(|(place, column)| {
                            let entry = read::<I>(entries.offset(stride * column));
                            each(place, row.wrapping_offset(entry.wrapping_mul(list.scale)).cast());
                        }));
                    }
                    _ => places.for_each(|(place, _)| {
                        each(place, self.address(offsets).cast());
                        crate::nest::Strides::advance(strides, &mut offsets, 1);
                    }),
                }
            }
            place += len;
        }
    }
}
