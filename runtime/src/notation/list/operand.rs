//! A checked list as an operand of a loop, or as part of a gather.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;
use core::marker::PhantomData;

use super::Lookup;
use crate::compute::formula::{Kind, Operand};
use crate::compute::kernel::At;
use crate::compute::operands::Strided;
use crate::notation::cursor::Expected;
use crate::notation::operand::{Access, Address, Source};
use crate::notation::part::Domain;
#[cfg(feature = "alloc")]
use crate::view::Computed;
use crate::view::integer::Integer;
use crate::view::lists::{self, IndexList, Listed, MAX_LISTS};
use crate::{Error, Gather, Scatter};

/// What a body keeps of an index list, whose expected stride is `STEP` entries.
pub struct Scale<'a, I, Owner, const STEP: isize> {
    scale: isize,
    _owner: Owner,
    borrow: PhantomData<&'a I>,
}

/// A list that has an owner is not cloned, since the loop would go on reading the first.
impl<I, const STEP: isize> Clone for Scale<'_, I, (), STEP> {
    fn clone(&self) -> Self {
        Self { ..*self }
    }
}

impl<'a, I: Integer, Owner, const RANK: usize> Lookup<'a, I, Owner, RANK> {
    /// The list as an operand, and what the body keeps of it.
    #[inline(always)]
    pub fn operand<const STEP: isize>(self) -> (Strided<'static, RANK>, Scale<'a, I, Owner, STEP>) {
        let (IndexList { first, strides, scale, .. }, size) = (self.entries.list, size_of::<I>());
        let operand = Operand {
            kind: Kind::Place,
            first: first.cast_mut(),
            size,
            expected: STEP.wrapping_mul(size as isize),
        };
        (Strided(operand, strides), Scale { scale, _owner: self.owner, borrow: PhantomData })
    }

    /// Makes this list number `place` of a gather.
    ///
    /// # Safety
    /// The gather is of the part that this was applied to.
    #[inline(always)]
    pub unsafe fn add_to<T, L>(
        self,
        mut gather: Gather<'a, T, RANK, L>,
        place: usize,
    ) -> Gather<'a, T, RANK, Owner::With>
    where
        Owner: Joins<L>,
    {
        gather.listed.lists[place] = self.entries.list;
        Gather {
            listed: gather.listed,
            lists: self.owner.join(gather.lists, place),
            borrow: PhantomData,
        }
    }
}

impl<I: Integer, Owner, const STEP: isize> Scale<'_, I, Owner, STEP> {
    /// Moves `address` by this position's entry.
    ///
    /// # Safety
    /// `operand` is this list.
    #[inline(always)]
    pub unsafe fn apply<T, const K: usize>(
        &self,
        at: &At<K>,
        operand: usize,
        address: Address<T>,
    ) -> Address<T> {
        // SAFETY: the caller's.
        let entry = unsafe {
            lists::read::<I>(
                at.element::<I>(operand, STEP.wrapping_mul(size_of::<I>() as isize)).cast(),
            )
        };
        Address(address.0.wrapping_byte_offset(entry.wrapping_mul(self.scale)))
    }
}

/// The owner of one list, which a gather that owns `L` takes over.
pub trait Joins<L> {
    type With;

    fn join(self, lists: L, place: usize) -> Self::With;
}

impl<L> Joins<L> for () {
    type With = L;

    #[inline(always)]
    fn join(self, lists: L, _: usize) -> L {
        lists
    }
}

#[cfg(feature = "alloc")]
impl Joins<Computed> for Vec<isize> {
    type With = Computed;

    fn join(self, mut lists: Computed, place: usize) -> Computed {
        lists.0[place] = self;
        lists
    }
}

#[cfg(feature = "alloc")]
impl Joins<()> for Vec<isize> {
    type With = Computed;

    fn join(self, (): (), place: usize) -> Computed {
        self.join(Computed::default(), place)
    }
}

/// Starts a gather.
///
/// # Safety
/// As for `Root::view`, but the part has index lists, each of which is added before the result is used.
#[cfg_attr(not(debug_assertions), inline(always))]
pub unsafe fn gather<'a, E, Row: Expected<E>, How: Access<'a, E>, const RANK: usize>(
    (Strided(operand, strides), _): (Strided<'_, RANK>, Source<'a, E, Row, How>),
    domain: &Domain<RANK>,
) -> Result<Gather<'a, E, RANK>, Error> {
    domain.check_count(u64::MAX, size_of::<E>())?;
    let listed = Listed {
        first: operand.first,
        shape: domain.shape,
        strides,
        lists: [IndexList::NONE; MAX_LISTS],
    };
    Ok(Gather { listed, lists: (), borrow: PhantomData })
}

/// # Safety
/// As for `Root::view_mut`, but for repeats. The lists count as other parts. The source is the
/// gather's own, and keeps the compiler from shortening a lifetime in `T`.
#[inline(always)]
pub unsafe fn scatter<'a, T, Row, How, const RANK: usize, L>(
    elements: Gather<'a, T, RANK, L>,
    _unchanged: Source<'a, T, Row, How>,
) -> Scatter<'a, T, RANK, L> {
    Scatter { elements, borrow: PhantomData }
}
