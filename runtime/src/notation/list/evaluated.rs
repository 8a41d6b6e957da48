//! Masks and computed lists, whose entries are kept on the heap.

use alloc::vec::Vec;
use core::marker::PhantomData;

use super::{Entries, Entry, Lookup, Spans};
use crate::Error;
use crate::describe::subscript::BaseAxis;
use crate::notation::name::unravel;
use crate::notation::part::{Domain, Part, same_axis};
use crate::view::lists::IndexList;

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

/// The values of an expression in a subscript: indices, or where a mask is true, last axis fastest.
pub struct Evaluated<I, const OWN: usize> {
    indices: Vec<isize>,
    shape: [usize; OWN],
    /// The first index of each axis that has a name.
    firsts: [isize; OWN],
    /// The first value that is no `isize`, and its position.
    too_large: Option<(usize, i128)>,
    entry: PhantomData<I>,
}

impl<I: Entry, const OWN: usize> Evaluated<I, OWN> {
    pub(crate) fn new(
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
                let each = unravel(*index as usize, self.shape).into_iter().zip(over);
                *index = each
                    .map(|(index, axis)| axis.stride.wrapping_mul(index as isize))
                    .fold(0, isize::wrapping_add);
            }
        }
        list.list.first = self.indices.as_ptr().cast();
        Ok((list, self.indices))
    }
}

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

impl<const N: usize, const RANK: usize> Part<N, RANK> {
    /// Applies the values of an expression as `BASE` subscripts from `number` on. Its axes are those
    /// `axes` of the loop; a mask gives only the first. `names` has what [`same_axis`] is to say of each.
    ///
    /// # Safety
    /// The result's `entries` are not used once its owner has been dropped.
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
}
