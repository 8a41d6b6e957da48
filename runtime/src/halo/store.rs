//! The two things that a step can do with a value.

#![allow(unnameable_types, reason = "users must not implement or call it")]

use core::ops::AddAssign;

use crate::pack::copy_fields;
use crate::{Datatype, Error, SectionMut, Unpack, UnpackWith, combine};

/// Values replace those that they meet, as in [`exchange`](super::Halo::exchange).
#[derive(Debug)]
pub enum Fill {}

/// Values are added to those that they meet, as in [`accumulate`](super::Halo::accumulate).
#[derive(Debug)]
pub enum Sum {}

/// How values of type `T` are stored.
pub trait Store<T> {
    const IS_SUM: bool;

    fn unpack<const RANK: usize>(cells: SectionMut<T, RANK>, bytes: &[u8]) -> Result<(), Error>;

    /// Fills a row of `len` ghosts from their owners, or adds it to them.
    ///
    /// # Safety
    /// Both rows have elements `stride` bytes apart that are borrowed exclusively, and share none.
    unsafe fn meet(ghosts: *mut T, owners: *mut T, len: usize, stride: isize);
}

impl<T: Datatype> Store<T> for Fill {
    const IS_SUM: bool = false;

    fn unpack<const RANK: usize>(
        mut cells: SectionMut<T, RANK>,
        bytes: &[u8],
    ) -> Result<(), Error> {
        cells.unpack(bytes)
    }

    #[inline(always)]
    unsafe fn meet(ghosts: *mut T, owners: *mut T, len: usize, stride: isize) {
        // SAFETY: the caller's. Whole elements are copied only if every byte of one is data.
        unsafe {
            if const { T::LAYOUT.size() == size_of::<T>() && !T::LAYOUT.has_encoded() }
                && stride == size_of::<T>() as isize
            {
                return ghosts.copy_from_nonoverlapping(owners, len);
            }
            for at in (0..len as isize).map(|index| index * stride) {
                copy_fields(&mut *ghosts.byte_offset(at), &*owners.byte_offset(at));
            }
        }
    }
}

impl<T: Datatype + AddAssign + Clone> Store<T> for Sum {
    const IS_SUM: bool = true;

    fn unpack<const RANK: usize>(
        mut cells: SectionMut<T, RANK>,
        bytes: &[u8],
    ) -> Result<(), Error> {
        cells.unpack_with(bytes, combine::add)
    }

    #[inline(always)]
    unsafe fn meet(ghosts: *mut T, owners: *mut T, len: usize, stride: isize) {
        for at in (0..len as isize).map(|index| index * stride) {
            // SAFETY: the caller's.
            unsafe { *owners.byte_offset(at) += (*ghosts.byte_offset(at)).clone() };
        }
    }
}
