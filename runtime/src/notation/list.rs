//! Index lists and masks: checked once, then trusted.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;
use core::marker::PhantomData;

use super::cursor::Expected;
use super::operand::{Access as ElementAccess, Address, Source};
#[cfg(feature = "alloc")]
use super::part::same_axis;
use super::part::{Domain, Part};
use crate::compute::formula::{Kind, Operand};
use crate::compute::kernel::At;
use crate::compute::operands::Strided;
use crate::compute::rows::{Read, Rows};
use crate::describe::overlap::{Access, Distance, measure, meet};
use crate::describe::subscript::{BaseAxis, Pick};
use crate::nest::Positions;
#[cfg(feature = "alloc")]
use crate::view::Computed;
use crate::view::integer::{Integer, wide};
use crate::view::lists::{self, IndexList, Listed, MAX_LISTS};
use crate::{Error, Gather, Scatter};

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

#[cfg(feature = "alloc")]
#[diagnostic::do_not_recommend]
impl Entry for bool {
    const IS_MASK: bool = true;

    type Index = isize;
    type Owner = Vec<isize>;

    #[inline(always)]
    fn index(self) -> i128 {
        self.into()
    }

    unsafe fn look_up<const RANK: usize>(
        list: Entries<RANK>,
    ) -> Result<(Entries<RANK>, Vec<isize>), Error> {
        let axis = list.axes.trailing_zeros() as usize;
        // SAFETY: the caller's.
        let mask = Evaluated::new(
            unsafe { list.typed::<bool>() },
            [BaseAxis { len: list.shape[axis], ..list.over }],
        )?;
        mask.select(&[list.over], list.number, axis)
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

    /// The checked entries, counted from the start of their axis.
    fn indices(&self) -> impl Iterator<Item = usize> {
        let mut positions = Positions::new(self.shape, [self.list.strides]);
        let entry = |[offset]: [isize; 1]| {
            // SAFETY: only a `Lookup` gives out its entries, and only until the statement first writes.
            unsafe { self.list.entry(offset) }.wrapping_sub(self.over.lower) as usize
        };
        core::iter::from_fn(move || positions.next::<false>()).map(entry)
    }

    /// Whether neither list lies wholly below the other.
    fn interleaves<const OTHER: usize>(&self, other: &Entries<OTHER>) -> bool {
        self.indices().min() <= other.indices().max()
            && other.indices().min() <= self.indices().max()
    }

    fn shares_an_entry<const OTHER: usize>(&self, other: &Entries<OTHER>) -> bool {
        #[cfg(feature = "alloc")]
        {
            let mut sorted: Vec<_> = self.indices().collect();
            sorted.sort_unstable();
            other.indices().any(|entry| sorted.binary_search(&entry).is_ok())
        }
        #[cfg(not(feature = "alloc"))]
        self.indices().any(|entry| other.indices().any(|other| entry == other))
    }
}

/// The values of an expression in a subscript: indices, or where a mask is true, last axis fastest.
#[cfg(feature = "alloc")]
pub struct Evaluated<I, const OWN: usize> {
    indices: Vec<isize>,
    shape: [usize; OWN],
    /// The first index of each axis that has a name.
    firsts: [isize; OWN],
    /// The first value that is no `isize`, and its position.
    too_large: Option<(usize, i128)>,
    entry: PhantomData<I>,
}

#[cfg(feature = "alloc")]
impl<I: Entry, const OWN: usize> Evaluated<I, OWN> {
    pub(super) fn new(
        values: impl ExactSizeIterator<Item = I>,
        axes: [BaseAxis; OWN],
    ) -> Result<Self, Error> {
        let (shape, firsts) = (axes.map(|axis| axis.len), axes.map(|axis| axis.lower));
        let (mut indices, mut too_large, len) = (Vec::new(), None, values.len());
        assert!(
            shape.into_iter().fold(1, usize::saturating_mul) == len,
            "a list has an entry at each position"
        );
        let bytes = len.saturating_mul(size_of::<isize>());
        indices
            .try_reserve_exact(if I::IS_MASK { 0 } else { len })
            .map_err(|_| Error::OutOfMemory { bytes })?;
        values.enumerate().for_each(|(position, value)| {
            match (I::IS_MASK, isize::try_from(value.index())) {
                (true, Ok(0)) => {}
                (true, _) => indices.push(position as isize),
                (false, Ok(index)) => indices.push(index),
                (false, Err(_)) => too_large = too_large.or(Some((position, value.index()))),
            }
        });
        Ok(Self { indices, shape, firsts, too_large, entry: PhantomData })
    }

    /// Makes a list along the loop's `axis` of this mask, over the axes from subscript `number` on.
    fn select<const RANK: usize>(
        mut self,
        over: &[BaseAxis],
        number: usize,
        axis: usize,
    ) -> Result<(Entries<RANK>, Vec<isize>), Error> {
        if let Some(at) = (0..OWN).find(|&at| over[at].len != self.shape[at]) {
            return Err(Error::MaskLength {
                axis: number + at,
                expected: over[at].len,
                actual: self.shape[at],
                operand: "",
            });
        }
        let mut list = Entries::of(
            &self.indices,
            [(axis, self.indices.len())],
            number,
            BaseAxis { lower: 0, ..over[0] },
        );
        if OWN > 1 {
            // No one axis has these indices, so they become offsets.
            (list.number, list.over.stride) = (usize::MAX, 1);
            for index in &mut self.indices {
                let each = super::name::unravel(*index as usize, self.shape).into_iter().zip(over);
                *index = each
                    .map(|(index, axis)| axis.stride.wrapping_mul(index as isize))
                    .fold(0, isize::wrapping_add);
            }
        }
        list.list.first = self.indices.as_ptr().cast();
        Ok((list, self.indices))
    }
}

#[cfg(feature = "alloc")]
impl<const RANK: usize> Entries<RANK> {
    /// Dense `indices`, along those axes of the loop with those lengths.
    fn of<const OWN: usize>(
        indices: &[isize],
        axes: [(usize, usize); OWN],
        number: usize,
        over: BaseAxis,
    ) -> Self {
        let list = IndexList {
            first: indices.as_ptr().cast(),
            entry: (size_of::<isize>() as u8, true),
            ..IndexList::NONE
        };
        let (mut entries, mut stride) =
            (Self { list, axes: 0, shape: [1; RANK], number, over }, size_of::<isize>());
        for (axis, len) in axes.into_iter().rev() {
            (entries.list.strides[axis], entries.shape[axis]) = (stride as isize, len);
            (entries.axes, stride) = (entries.axes | 1 << axis, stride.wrapping_mul(len));
        }
        entries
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

    /// Applies the values of an expression as `BASE` subscripts from `number` on. Its axes are those
    /// `axes` of the loop; a mask gives only the first. `names` has what [`same_axis`] is to say of each.
    ///
    /// # Safety
    /// The result's `entries` are not used once its owner has been dropped.
    #[cfg(feature = "alloc")]
    pub unsafe fn look_up_values<
        const UNNAMED: usize,
        const BASE: usize,
        I: Entry + Spans<UNNAMED, BASE>,
        const OWN: usize,
    >(
        &mut self,
        domain: &mut Domain<RANK>,
        number: usize,
        values: Evaluated<I, OWN>,
        axes: [usize; OWN],
        names: [Option<&[&'static str; 3]>; OWN],
    ) -> Result<Lookup<'static, isize, Vec<isize>, RANK>, Error> {
        for (own, texts) in names.iter().enumerate().filter_map(|(own, it)| Some((own, (*it)?))) {
            let indices = BaseAxis { len: values.shape[own], stride: 0, lower: values.firsts[own] };
            if domain.knows(axes[own]) {
                same_axis(domain.indices(axes[own]), indices, texts)?;
            } else {
                domain.follow(axes[own], indices);
            }
        }
        let over = self.axes[number];
        let (entries, owner) = if I::IS_MASK {
            values.select(&self.axes[number..], number, axes[0])?
        } else if let Some((position, index)) = values.too_large {
            return Err(Error::GatherOutOfBounds {
                axis: number,
                position,
                index,
                lower: over.lower,
                len: over.len,
                operand: "",
            });
        } else {
            let axes: [_; OWN] = core::array::from_fn(|own| (axes[own], values.shape[own]));
            // SAFETY: the entries are the indices, of which there is one for each position of the shape.
            (
                unsafe { isize::look_up(Entries::of(&values.indices, axes, number, over)) }?.0,
                values.indices,
            )
        };
        self.apply(domain, number..number + BASE, entries, owner)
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

    /// Checks that this part and `other`, with those `lists` and those numbers in a tuple, share no element.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn apart<const M: usize, const OTHER: usize>(
        &self,
        other: &Part<M, OTHER>,
        lists: (&[Entries<RANK>], &[Entries<OTHER>]),
        [first, second]: [usize; 2],
    ) -> Result<(), Error> {
        let (a, b) = ((&self.accesses[..], lists.0), (&other.accesses[..], lists.1));
        if meet(a.0, b.0) && entries_meet(a, b, Entries::shares_an_entry) {
            return Err(Error::PartsOverlap { first, second });
        }
        Ok(())
    }

    /// The distances from writing this part to reading `other`, with those `lists`.
    #[inline]
    pub fn dependence<const M: usize>(
        &self,
        other: &Part<M, RANK>,
        lists: (&[Entries<RANK>], &[Entries<RANK>]),
        domain: &Domain<RANK>,
    ) -> [Distance; RANK] {
        let (written, read, mut distances) =
            (self.accesses, other.accesses, [Distance::default(); RANK]);
        // Comparing two lists exactly costs more than the temporary that it might save.
        let compare =
            if cfg!(feature = "alloc") { Entries::interleaves } else { Entries::shares_an_entry };
        if entries_meet((&written, lists.0), (&read, lists.1), compare) {
            measure(&{ domain.shape }, &written, &read, &mut distances);
        }
        distances
    }
}

/// Whether two parts may meet on each axis where either has a list, which counts for its entries alone.
#[inline(always)]
fn entries_meet<const A: usize, const B: usize>(
    a: (&[Access], &[Entries<A>]),
    b: (&[Access], &[Entries<B>]),
    compare: fn(&Entries<A>, &Entries<B>) -> bool,
) -> bool {
    (a.1.is_empty() && b.1.is_empty())
        || a.0.iter().zip(b.0).enumerate().all(|(number, (a_access, b_access))| {
            match (
                a.1.iter().find(|list| list.number == number),
                b.1.iter().find(|list| list.number == number),
            ) {
                (Some(a_list), Some(b_list)) => compare(a_list, b_list),
                (Some(list), None) => list.indices().any(|entry| b_access.pick.contains(entry)),
                (None, Some(list)) => list.indices().any(|entry| a_access.pick.contains(entry)),
                (None, None) => true,
            }
        })
}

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
pub unsafe fn gather<'a, E, Row: Expected<E>, How: ElementAccess<'a, E>, const RANK: usize>(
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
