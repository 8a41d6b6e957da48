//! Index lists and masks: checked once, then trusted.

#[cfg(feature = "alloc")]
mod evaluated;
mod operand;
mod overlap;

use core::marker::PhantomData;

#[cfg(feature = "alloc")]
pub use evaluated::Evaluated;
pub use operand::{gather, scatter};

use super::operand::Source;
use super::part::{Domain, Part};
use crate::Error;
use crate::compute::kernel::At;
use crate::compute::operands::Strided;
use crate::compute::rows::{Read, Rows};
use crate::describe::subscript::{BaseAxis, Pick};
use crate::nest::Positions;
use crate::view::integer::{Integer, wide};
use crate::view::lists::IndexList;

/// What a section or an expression in a subscript may hold.
#[diagnostic::on_unimplemented(
    message = "an index list holds integers, and a mask `bool`s, not `{Self}`",
    label = "neither",
    note = "a mask needs the `alloc` feature"
)]
pub trait Entry: Copy {
    /// Whether it is `bool`.
    const IS_MASK: bool;

    /// What the loop reads.
    type Index: Integer;
    /// What owns that.
    type Owner;

    /// The index that an entry stands for. A mask's is 1 where it is true.
    fn index(self) -> i128;

    /// Checks `list`, whose entries have this type, as a subscript of an axis.
    ///
    /// # Safety
    /// Its entries can be read.
    unsafe fn look_up<const RANK: usize>(
        list: Entries<RANK>,
    ) -> Result<(Entries<RANK>, Self::Owner), Error>;
}

/// Entries that can have `OWN` unnamed axes and no others, and stand for `BASE` axes of the base.
#[diagnostic::on_unimplemented(
    message = "a list of `{Self}` cannot stand for {BASE} of the base's axes here",
    label = "if this is a mask, it has names or more than one range",
    note = "a mask over several axes must show that it is one, as in `a[mask[..][..] == true]`",
    note = "with named axes, put the condition outside: `if mask[#i] {{ a[#i] = 0 }}`"
)]
pub trait Spans<const OWN: usize, const BASE: usize> {}

#[diagnostic::do_not_recommend]
impl<I: Integer, const OWN: usize> Spans<OWN, 1> for I {}
#[diagnostic::do_not_recommend]
impl<const RANK: usize> Spans<RANK, RANK> for bool {}

#[diagnostic::do_not_recommend]
impl<I: Integer> Entry for I {
    const IS_MASK: bool = false;

    type Index = I;
    type Owner = ();

    #[inline(always)]
    fn index(self) -> i128 {
        wide(self)
    }

    #[inline]
    unsafe fn look_up<const RANK: usize>(
        mut list: Entries<RANK>,
    ) -> Result<(Entries<RANK>, ()), Error> {
        let BaseAxis { len, lower, .. } = list.over;
        let (axis, indices) = (list.number, lower as i128..lower as i128 + len as i128);
        // SAFETY: the caller's.
        let entries = || unsafe { list.typed::<I>() };
        if !I::surely_within(entries(), indices.start, indices.end - 1)
            && let Some((position, index)) =
                entries().map(wide).enumerate().find(|(_, it)| !indices.contains(it))
        {
            return Err(Error::GatherOutOfBounds {
                axis,
                position,
                index,
                lower,
                len,
                operand: "",
            });
        }
        list.list.entry = (size_of::<I>() as u8, I::SIGNED);
        Ok((list, ()))
    }
}

/// An index list in subscript `number` of a part, where it meets the axis `over`.
#[derive(Clone, Copy)]
pub struct Entries<const RANK: usize> {
    list: IndexList<RANK>,
    /// The axes of the loop that it has, and the shape, which is 1 on the others.
    axes: u64,
    shape: [usize; RANK],
    number: usize,
    over: BaseAxis,
}

/// Reads the entries of a list of `I`s.
struct Values<I>(PhantomData<I>);

impl<I: Copy> Read<1> for Values<I> {
    type Item = I;

    #[inline(always)]
    unsafe fn read(&mut self, at: &At<1>) -> I {
        // SAFETY: the position is one of the list's.
        unsafe { *at.element(0, size_of::<I>() as isize) }
    }
}

impl<const RANK: usize> Entries<RANK> {
    /// # Safety
    /// The entries are `I`s, and can be read while the result lives.
    #[inline(always)]
    unsafe fn typed<I: Copy>(&self) -> Rows<Values<I>, RANK, 1> {
        let (first, positions) =
            (self.list.first.cast_mut(), Positions::new(self.shape, [self.list.strides]));
        // SAFETY: the caller's.
        unsafe {
            Rows::new(Values(PhantomData), [first], positions, |[stride]| {
                stride == size_of::<I>() as isize
            })
        }
    }
}

/// A list of `I`s whose entries all lie in their axis. It is borrowed for `'a`, or else `owner` has it.
pub struct Lookup<'a, I, Owner, const RANK: usize> {
    pub entries: Entries<RANK>,
    owner: Owner,
    borrow: PhantomData<&'a I>,
}

impl<const N: usize, const RANK: usize> Part<N, RANK> {
    /// Applies the section `list` as subscript `number`. It has those `axes` of the loop, `OWN` of them
    /// unnamed or else 0, with their lengths in `own`.
    ///
    /// # Safety
    /// `list` is the operand of `_source`, and was checked in `own`. The result is not used on entries
    /// that have been written to since.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub unsafe fn look_up<'a, const OWN: usize, I: Entry + Spans<OWN, 1>, Row, How>(
        &mut self,
        domain: &mut Domain<RANK>,
        number: usize,
        (Strided(list, strides), _source): (Strided<'_, RANK>, Source<'a, I, Row, How>),
        (own, axes): (&Domain<RANK>, u64),
    ) -> Result<Lookup<'a, I::Index, I::Owner, RANK>, Error> {
        own.check_count(axes, 0)?;
        let shape =
            core::array::from_fn(|axis| if axes >> axis & 1 == 1 { own.shape[axis] } else { 1 });
        let list = IndexList { first: list.first, strides, ..IndexList::NONE };
        // SAFETY: the caller's.
        let (entries, owner) =
            unsafe { I::look_up(Entries { list, axes, shape, number, over: self.axes[number] }) }?;
        self.apply(domain, number..number + 1, entries, owner)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn apply<'a, I, Owner>(
        &mut self,
        domain: &mut Domain<RANK>,
        numbers: core::ops::Range<usize>,
        mut entries: Entries<RANK>,
        owner: Owner,
    ) -> Result<Lookup<'a, I, Owner, RANK>, Error> {
        for axis in (0..RANK).filter(|axis| entries.axes >> axis & 1 == 1) {
            domain.agree(axis, entries.shape[axis])?;
        }
        for number in numbers {
            let count = if entries.shape.contains(&0) { 0 } else { self.axes[number].len };
            self.accesses[number].pick = Pick { first: 0, count, step: 1 };
        }
        // Then an entry times the stride is all that is left to add.
        entries.list.scale = entries.over.stride;
        self.offset =
            self.offset.wrapping_sub(entries.over.lower.wrapping_mul(entries.over.stride) as usize);
        self.repeats |= entries.axes;
        Ok(Lookup { entries, owner, borrow: PhantomData })
    }
}
