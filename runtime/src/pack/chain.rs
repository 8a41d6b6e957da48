//! Several arrays in one message.

use core::fmt;
use core::marker::PhantomData;
use core::ops::Range;

use super::data::{Data, Handle, Visit};
use super::traits::{Pack, Unpack, impl_pack, impl_unpack};
use crate::copy::Direction;

/// Two things that pack as one, from [`chain`].
pub struct Chain<'a, A: ?Sized, B: ?Sized> {
    halves: [Handle; 2],
    borrow: PhantomData<(&'a A, &'a B)>,
}

/// Two things that pack and unpack as one, from [`chain_mut`].
pub struct ChainMut<'a, A: ?Sized, B: ?Sized> {
    halves: [Handle; 2],
    borrow: PhantomData<(&'a mut A, &'a mut B)>,
}

/// Packs as `first` followed by `second`. Chains nest, for any number of arrays.
///
/// ```
/// use stridewise::{Pack, Unpack, chain, chain_mut, section};
///
/// let (step, row) = (7u32, [1.0f64, 2.0, 3.0]);
/// let message = chain(&step, &section![row[::2]]).pack_to_vec();
///
/// let (mut step, mut ends) = (0u32, [0.0f64; 2]);
/// chain_mut(&mut step, &mut ends).unpack(&message)?;
/// assert_eq!((step, ends), (7, [1.0, 3.0]));
/// # Ok::<(), stridewise::Error>(())
/// ```
#[inline]
pub fn chain<'a, A: Pack + ?Sized, B: Pack + ?Sized>(
    first: &'a A,
    second: &'a B,
) -> Chain<'a, A, B> {
    Chain { halves: [first.raw_handle(), second.raw_handle()], borrow: PhantomData }
}

/// As [`chain`], and unpacks too. If either half refuses its bytes, neither is written.
///
/// ```
/// use stridewise::{Unpack, chain_mut, section};
///
/// let (mut is_last, mut row) = (false, [0u8; 3]);
/// chain_mut(&mut is_last, &mut section![mut row[::2]]).unpack(&[1, 7, 8])?;
/// assert_eq!((is_last, row), (true, [7, 0, 8]));
/// # Ok::<(), stridewise::Error>(())
/// ```
#[inline]
pub fn chain_mut<'a, A: Unpack + ?Sized, B: Unpack + ?Sized>(
    first: &'a mut A,
    second: &'a mut B,
) -> ChainMut<'a, A, B> {
    ChainMut { halves: [first.raw_handle_mut(), second.raw_handle_mut()], borrow: PhantomData }
}

impl<A: Data, B: Data> Data for (A, B) {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn size(&self) -> usize {
        self.0.size().saturating_add(self.1.size())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn accepts(&self, packed: &[u8]) -> bool {
        let (first, second) = packed.split_at(self.0.size());
        self.0.accepts(first) && self.1.accepts(second)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn move_all(&self, direction: Direction, packed: *mut u8) {
        // SAFETY: each half gets its own part of the caller's bytes.
        unsafe {
            self.0.move_all(direction, packed);
            self.1.move_all(direction, packed.add(self.0.size()));
        }
    }

    fn regions(&self, visit: Visit<'_>) {
        self.0.regions(visit);
        self.1.regions(visit);
    }

    #[inline]
    fn opaque_alignments(&self) -> u32 {
        self.0.opaque_alignments() | self.1.opaque_alignments()
    }

    #[inline]
    fn accepts_big_endian(&self, packed: &[u8]) -> bool {
        let (first, second) = packed.split_at(self.0.size());
        self.0.accepts_big_endian(first) && self.1.accepts_big_endian(second)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn move_big_endian(&self, direction: Direction, range: Range<usize>, packed: *mut u8) {
        let size = self.0.size();
        let first = range.start.min(size)..range.end.min(size);
        let second = range.start.saturating_sub(size)..range.end.saturating_sub(size);
        // SAFETY: each half gets its own part of the caller's range, which may be empty.
        unsafe {
            self.0.move_big_endian(direction, first.clone(), packed);
            self.1.move_big_endian(direction, second, packed.add(first.len()));
        }
    }
}

macro_rules! impl_chain {
    ($($chain:ident)*) => {$(
        impl_pack!(view [A: Pack + ?Sized, B: Pack + ?Sized] $chain<'_, A, B>, |chain| {
            // SAFETY: the handles are those of an `A` and a `B`, which the chain borrows.
            unsafe { (A::raw_data(chain.halves[0]), B::raw_data(chain.halves[1])) }
        });

        impl<A: Pack + ?Sized, B: Pack + ?Sized> fmt::Debug for $chain<'_, A, B> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_struct(stringify!($chain)).field("packed_size", &self.packed_size()).finish()
            }
        }
    )*};
}
impl_chain!(Chain ChainMut);

// SAFETY: `chain_mut` took writing handles from two unique borrows, which cannot overlap.
impl_unpack!([A: Unpack + ?Sized, B: Unpack + ?Sized] ChainMut<'_, A, B>, Handle::of_value);
