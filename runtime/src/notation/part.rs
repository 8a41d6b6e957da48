//! The numbers of a statement: the axes of its loop, and where each part lies along them.

use crate::arch::SMALL_CODE;
use crate::describe::overlap::Access;
use crate::describe::subscript::{BaseAxis, Pick, Subscript};
use crate::view::repeat::repeated_position;
use crate::{Descriptor, Error};

/// In place of an axis of the loop: a subscript or a term that has none.
pub(super) const INDEX: u8 = u8::MAX;
/// The same, for a subscript that is applied by a call of its own.
const LATER: u8 = u8::MAX - 1;

/// An axis of the loop, or [`INDEX`], and the integer that its index, or 1, is multiplied by.
pub type Term = (u8, i128);

/// The axes of a statement's loops. A named one also has the first value of its name, and the step.
#[derive(Clone, Copy)]
pub struct Domain<const RANK: usize> {
    pub(super) shape: [usize; RANK],
    pub(super) firsts: [isize; RANK],
    pub(super) steps: [isize; RANK],
    /// A bit for each axis whose length has been given.
    known: u64,
}

impl<const RANK: usize> Domain<RANK> {
    /// Before the first subscript.
    pub const UNKNOWN: Self =
        Self { shape: [0; RANK], firsts: [0; RANK], steps: [1; RANK], known: 0 };

    #[inline(always)]
    pub(super) const fn knows(&self, axis: usize) -> bool {
        self.known >> axis & 1 == 1
    }

    /// Gives `axis` its length, or checks the one that it has.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) const fn agree(&mut self, axis: usize, len: usize) -> Result<(), Error> {
        if self.knows(axis) && self.shape[axis] != len {
            return Err(Error::ShapeMismatch {
                axis,
                left: self.shape[axis],
                right: len,
                operands: [""; 2],
            });
        }
        (self.shape[axis], self.known) = (len, self.known | 1 << axis);
        Ok(())
    }

    /// Makes the name of `axis` run over all of a base's axis.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub const fn follow(&mut self, axis: usize, over: BaseAxis) {
        (self.shape[axis], self.firsts[axis], self.known) =
            (over.len, over.lower, self.known | 1 << axis);
    }

    /// Makes the name of `axis` run over a `range`, of the base's axis in subscript `number` if it
    /// depends on one.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub const fn range(
        &mut self,
        axis: usize,
        number: usize,
        range: Subscript,
        over: Option<BaseAxis>,
    ) -> Result<(), Error> {
        let (lower, len) = match over {
            Some(over) => (over.lower, over.len),
            None => (isize::MIN, usize::MAX),
        };
        let pick = match range.resolve(number, lower, len) {
            Ok(pick) => pick,
            Err(error) => return Err(error),
        };
        self.steps[axis] = if pick.count > 1 { pick.step as isize } else { 1 };
        if pick.count > 1 && self.steps[axis] as i128 != pick.step {
            return Err(Error::Overflow { what: "step", count: 1, each: pick.step });
        }
        self.follow(
            axis,
            BaseAxis { len: pick.count, stride: 0, lower: lower.wrapping_add_unsigned(pick.first) },
        );
        Ok(())
    }

    /// Checks that the elements along those `axes`, of `elem_size` bytes each, can be counted. Only
    /// those that take no room, or that are repeated, can outnumber the addresses.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub const fn check_count(&self, axes: u64, elem_size: usize) -> Result<(), Error> {
        let (mut shape, mut axis) = (self.shape, 0);
        while axis < RANK {
            shape[axis] = if axes >> axis & 1 == 1 { shape[axis] } else { 1 };
            axis += 1;
        }
        match Descriptor::strided(elem_size, 0, shape, [0; RANK]) {
            Ok(_) => Ok(()),
            Err(error) => Err(error),
        }
    }

    /// The length of `axis` and its first index.
    #[cfg(feature = "alloc")]
    #[inline(always)]
    pub(super) fn indices(&self, axis: usize) -> BaseAxis {
        BaseAxis { len: self.shape[axis], stride: 0, lower: self.firsts[axis] }
    }

    /// The lengths of those `axes`.
    #[inline(always)]
    pub fn lens<const N: usize>(&self, axes: [usize; N]) -> [usize; N] {
        axes.map(|axis| self.shape[axis])
    }
}

/// Checks that a name can stand alone on both axes. The texts are the name and the two operands.
#[inline]
pub const fn same_axis(
    a: BaseAxis,
    b: BaseAxis,
    &[name, first, second]: &[&'static str; 3],
) -> Result<(), Error> {
    if a.len == b.len && a.lower == b.lower {
        return Ok(());
    }
    Err(Error::AxisMismatch {
        name,
        first,
        second,
        left: a.len,
        right: b.len,
        left_lower: a.lower,
        right_lower: b.lower,
    })
}

/// A base with `N` subscripts, in a statement that has `RANK` axes.
#[derive(Clone, Copy)]
pub struct Part<const N: usize, const RANK: usize> {
    /// The offset of the root's own first element.
    origin: usize,
    /// The offset of the first element. Index lists add to it, so it may have wrapped.
    pub(super) offset: usize,
    /// The axis of the base that each subscript is applied to.
    pub axes: [BaseAxis; N],
    pub(super) accesses: [Access; N],
    pub(super) strides: [isize; RANK],
    /// A bit for each axis of the loop along which it may come to an element again.
    pub repeats: u64,
}

impl<const N: usize, const RANK: usize> Part<N, RANK> {
    /// The first of `axes` are replaced by `leading`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) const fn new(
        origin: usize,
        fields: usize,
        leading: &[BaseAxis],
        mut axes: [BaseAxis; N],
    ) -> Self {
        axes.split_at_mut(leading.len()).0.copy_from_slice(leading);
        let (offset, accesses) = (origin.wrapping_add(fields), [Access::EMPTY; N]);
        Self { origin, offset, axes, accesses, strides: [0; RANK], repeats: 0 }
    }

    /// Applies each of `subscripts`, which gives the loop the axis beside it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub const fn select(
        &mut self,
        domain: &mut Domain<RANK>,
        subscripts: [Subscript; N],
        axes: [u8; N],
    ) -> Result<(), Error> {
        // Written out, the first few are folded before the optimiser has to weigh a loop of them.
        let mut inside = (N < 1 || self.take(0, &subscripts, axes))
            & (N < 2 || self.take(1, &subscripts, axes))
            & (N < 3 || self.take(2, &subscripts, axes));
        let mut number = 3;
        while number < N {
            inside &= self.take(number, &subscripts, axes);
            number += 1;
        }
        if !inside {
            if SMALL_CODE && N <= 3 {
                return Err(self.fault_in_line(subscripts, axes));
            }
            return Err(first_fault(&{ self.axes }, &{ subscripts }, &{ axes }));
        }
        if let (Err(error), _, _) | (_, Err(error), _) | (_, _, Err(error)) =
            (self.agree(0, domain, axes), self.agree(1, domain, axes), self.agree(2, domain, axes))
        {
            return Err(error);
        }
        number = 3;
        while number < N {
            if let Err(error) = self.agree(number, domain, axes) {
                return Err(error);
            }
            number += 1;
        }
        Ok(())
    }

    /// [`first_fault`] of up to three subscripts, written out so that only the faults that they can
    /// have take room in a program.
    #[inline(always)]
    const fn fault_in_line(&self, subscripts: [Subscript; N], axes: [u8; N]) -> Error {
        if N > 0 && (N == 1 || self.is_outside(0, &subscripts, axes)) {
            subscripts[0].fault(0, self.axes[0].lower, self.axes[0].len)
        } else if N > 1 && (N == 2 || self.is_outside(1, &subscripts, axes)) {
            subscripts[1].fault(1, self.axes[1].lower, self.axes[1].len)
        } else {
            subscripts[2].fault(2, self.axes[2].lower, self.axes[2].len)
        }
    }

    #[inline(always)]
    const fn is_outside(&self, number: usize, subscripts: &[Subscript; N], axes: [u8; N]) -> bool {
        axes[number] != LATER && pick(subscripts[number], self.axes[number]).is_none()
    }

    /// Gives the loop the length of subscript `number`, if there is one and it has an axis.
    #[cfg_attr(not(debug_assertions), inline(always))]
    const fn agree(
        &self,
        number: usize,
        domain: &mut Domain<RANK>,
        axes: [u8; N],
    ) -> Result<(), Error> {
        if number < N && axes[number] < LATER {
            domain.agree(axes[number] as usize, self.accesses[number].pick.count)
        } else {
            Ok(())
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    const fn take(&mut self, number: usize, subscripts: &[Subscript; N], axes: [u8; N]) -> bool {
        let (over, axis) = (self.axes[number], axes[number] as usize);
        if axes[number] == LATER {
            return true;
        }
        let Some(pick) = pick(subscripts[number], over) else { return false };
        let (shift, stride) = pick.scale(over.stride);
        self.offset = self.offset.wrapping_add_signed(shift);
        self.accesses[number].pick = pick;
        if axis < RANK {
            self.accesses[number].axis = Some(axis);
            self.strides[axis] = self.strides[axis].wrapping_add(stride);
        }
        true
    }

    /// Applies a sum of names, whose ranges `domain` has, as subscript `number`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn sum<const TERMS: usize>(
        &mut self,
        domain: &Domain<RANK>,
        number: usize,
        terms: [Term; TERMS],
    ) -> Result<(), Error> {
        let over = self.axes[number];
        let (first, hull) = Self::sum_over(number, over, &terms, domain)?;
        self.offset = self.offset.wrapping_add_signed(over.stride.wrapping_mul(first as isize));
        self.accesses[number].pick = hull;
        let names = terms.iter().filter(|term| term.0 != INDEX);
        let is_alone = names.clone().count() == 1;
        for &(axis, factor) in names {
            let (axis, step) =
                (usize::from(axis), factor.wrapping_mul(domain.steps[usize::from(axis)] as i128));
            self.strides[axis] =
                self.strides[axis].wrapping_add(over.stride.wrapping_mul(step as isize));
            if is_alone && factor != 0 {
                let (count, step) = (domain.shape[axis], if hull.count > 1 { step } else { 1 });
                self.accesses[number] =
                    Access { pick: Pick { first, count, step }, axis: Some(axis) };
            } else {
                self.repeats |= 1 << axis;
            }
        }
        Ok(())
    }

    /// Checks the two ends of a sum against the axis `over`. Returns its first value, and all from its
    /// least to its greatest, counted from the start of the axis.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) const fn sum_over(
        number: usize,
        over: BaseAxis,
        mut terms: &[Term],
        domain: &Domain<RANK>,
    ) -> Result<(usize, Pick), Error> {
        // Below this nothing overflows, and no sum that is inside an axis has a term above it.
        const HUGE: u128 = 1 << 100;
        let (mut first, mut below, mut above, mut huge) = (0i128, 0i128, 0i128, None);
        while let [(axis, factor), rest @ ..] = terms {
            let (axis, factor) = (*axis as usize, *factor);
            let (start, travel) = match axis < RANK {
                false => (factor, 0),
                true if domain.shape[axis] == 0 => return Ok((0, Access::EMPTY.pick)),
                true => {
                    let range = (domain.shape[axis] - 1) as i128 * domain.steps[axis] as i128;
                    (
                        factor.saturating_mul(domain.firsts[axis] as i128),
                        factor.saturating_mul(range),
                    )
                }
            };
            if start.unsigned_abs() > HUGE || travel.unsigned_abs() > HUGE {
                huge = Some(if start.unsigned_abs() > HUGE { start } else { travel });
            } else {
                first += start;
                *(if travel < 0 { &mut below } else { &mut above }) += travel;
            }
            terms = rest;
        }
        let (BaseAxis { len, lower, .. }, start) = (over, over.lower as i128);
        let index = match huge {
            Some(index) => index,
            None if first + below < start => first + below,
            None if first + above >= start + len as i128 => first + above,
            None => {
                let (least, count) =
                    ((first + below - start) as usize, (above - below + 1) as usize);
                return Ok(((first - start) as usize, Pick { first: least, count, step: 1 }));
            }
        };
        Err(Error::IndexOutOfBounds { axis: number, index, lower, len, operand: "" })
    }

    /// Where the elements lie, for a part with no index list that has every axis of `domain`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) const fn descriptor(
        &self,
        domain: &Domain<RANK>,
        elem_size: usize,
    ) -> Result<Descriptor<RANK>, Error> {
        if (elem_size == 0 || self.repeats != 0)
            && let Err(error) = domain.check_count(u64::MAX, elem_size)
        {
            return Err(error);
        }
        let described = Descriptor::from_parts(elem_size, self.offset, domain.shape, self.strides);
        // An empty base may have any strides, so an offset made from them could lie anywhere.
        let offset = if described.is_empty() { self.origin } else { self.offset };
        Ok(Descriptor::from_parts(elem_size, offset, domain.shape, self.strides))
    }

    /// Checks that this part, which `descriptor` describes, holds no element twice. No step is 0, so
    /// only a sum of names can.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn check_distinct(&self, descriptor: Descriptor<RANK>) -> Result<(), Error> {
        if self.repeats != 0
            && let Some(above_lowest) = repeated_position(descriptor.shape(), descriptor.strides())?
        {
            return Err(Error::SelfOverlap {
                offset: (descriptor.span().start + above_lowest) as isize,
            });
        }
        Ok(())
    }
}

/// Keeps a debug build to one copy of the arithmetic.
#[cfg_attr(not(debug_assertions), inline(always))]
const fn pick(subscript: Subscript, over: BaseAxis) -> Option<Pick> {
    subscript.pick(over.lower, over.len)
}

#[cold]
const fn first_fault(over: &[BaseAxis], subscripts: &[Subscript], axes: &[u8]) -> Error {
    let mut number = 0;
    while axes[number] == LATER || pick(subscripts[number], over[number]).is_some() {
        number += 1;
    }
    subscripts[number].fault(number, over[number].lower, over[number].len)
}
