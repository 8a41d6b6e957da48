//! The checks that run in a constant, where a panic is a compile error.
//!
//! They only report: each is made again at run time. The constant learns the types from its cursors, which
//! the compiler infers from those outside it.

use super::cursor::Cursor;
use super::extent::{Axes, Extent, absent, extent_of};
use super::list::Entry;
use super::part::{Domain, INDEX, Part, Term, same_axis};
use crate::Error;
use crate::describe::error::Operands;
use crate::describe::overlap::{Access, meet};
use crate::describe::subscript::{BaseAxis, Bound, Pick, Stop, Subscript};

/// What a constant subscript picks, if that does not depend on what only run time knows. On an
/// axis of unknown length it may yet prove out of bounds.
const fn foresee(axis: usize, extent: Extent, subscript: Subscript) -> Result<Option<Pick>, Error> {
    let (lower, len) = match extent {
        Extent::Fixed(len) => (0, len),
        Extent::FromZero => (0, usize::MAX),
        Extent::Shifted => (isize::MIN, usize::MAX),
    };
    let exact = matches!(
        (extent, low_and_high(subscript)),
        (Extent::Fixed(_), _)
            | (_, (Bound::At(_), Bound::At(_)))
            | (Extent::FromZero, (Bound::Open, Bound::At(_)))
    );
    match (subscript.resolve(axis, lower, len), extent) {
        (Ok(pick), _) => Ok(if exact { Some(pick) } else { None }),
        (Err(error), Extent::Fixed(_))
        | (Err(error @ (Error::ZeroStep { .. } | Error::NegativeCount { .. })), _) => Err(error),
        (Err(error @ Error::ReversedBounds { .. }), _) if exact => Err(error),
        (
            Err(Error::IndexOutOfBounds { index, .. } | Error::RangeOutOfBounds { index, .. }),
            Extent::FromZero,
        ) if index < 0 => Err(before_zero(axis, index)),
        _ => Ok(None),
    }
}

/// The error for a negative index, on an axis whose length is not known.
const fn before_zero(axis: usize, index: i128) -> Error {
    Error::IndexOutOfBounds { axis, index, lower: 0, len: usize::MAX, operand: "" }
}

/// The bounds of a subscript, lower end of the axis first. A count stands on no bound.
const fn low_and_high(subscript: Subscript) -> (Bound, Bound) {
    let (from, to, step) = match subscript {
        Subscript::Index(index) => (index, index, 1),
        Subscript::Range(from, Stop::Before(to) | Stop::After(to), step) => (from, to, step),
        Subscript::Range(from, Stop::Count(_), step) => (from, Bound::At(0), step),
    };
    if step > 0 { (from, to) } else { (to, from) }
}

/// The axis that subscript `number` meets, if it is an array's.
const fn fixed<P: Axes>(number: usize) -> Option<BaseAxis> {
    match extent_of::<P>(number) {
        (Extent::Fixed(len), _) => Some(BaseAxis { len, stride: 0, lower: 0 }),
        _ => None,
    }
}

/// The axes of a statement whose lengths the compiler knows.
pub struct Foresight<const RANK: usize> {
    domain: Domain<RANK>,
    /// For each name, an array's axis on which it stands alone, and the operand that has it.
    alone: [Option<(BaseAxis, &'static str)>; RANK],
    /// Those that the next error is to name.
    pub operands: Operands,
}

impl<const RANK: usize> Foresight<RANK> {
    /// Before the first subscript.
    pub const START: Self =
        Self { domain: Domain::UNKNOWN, alone: [None; RANK], operands: &[""; 2] };

    #[track_caller]
    const fn require(operands: Operands, check: Result<(), Error>) {
        if let Err(error) = check {
            error.within(operands).panic()
        }
    }

    /// Checks subscript `number` of a part, which gives the loop that `axis`.
    #[track_caller]
    pub const fn subscript<E, P: Axes, Row>(
        &mut self,
        _: Cursor<E, P, Row>,
        number: usize,
        axis: u8,
        subscript: Subscript,
    ) {
        let outcome = match (foresee(number, extent_of::<P>(number).0, subscript), subscript) {
            (Err(error), _) => Err(error),
            (Ok(Some(pick)), _) => self.agree(axis, pick.count as i128),
            (_, Subscript::Range(_, Stop::Count(count), _)) => self.agree(axis, count),
            _ => Ok(()),
        };
        if let Err(error) = outcome {
            error.renumbered(absent::<P>(number).len()).within(self.operands).panic()
        }
    }

    /// Checks that a range of `count` indices can be the loop's `axis`.
    #[track_caller]
    pub const fn count(&mut self, axis: u8, count: i128) {
        Self::require(self.operands, self.agree(axis, count));
    }

    const fn agree(&mut self, axis: u8, count: i128) -> Result<(), Error> {
        if axis != INDEX && count >= 0 {
            self.domain.agree(axis as usize, count as usize)
        } else {
            Ok(())
        }
    }

    /// The `axis` that a range in a list of `I`s gives the loop. A mask has a length of its own.
    pub const fn unless_mask<I: Entry, P, Row>(_: Cursor<I, P, Row>, axis: u8) -> u8 {
        if I::IS_MASK { INDEX } else { axis }
    }

    /// Notes that the name of `axis` stands alone in subscript `number`. If it `follows`, it has no range
    /// of its own.
    #[track_caller]
    pub const fn alone<E, P: Axes, Row>(
        &mut self,
        _: Cursor<E, P, Row>,
        number: usize,
        axis: usize,
        follows: bool,
        [name, operand]: [&'static str; 2],
    ) {
        if let Some(over) = fixed::<P>(number) {
            match self.alone[axis] {
                Some((known, first)) => {
                    Self::require(self.operands, same_axis(known, over, &[name, first, operand]))
                }
                None => self.alone[axis] = Some((over, operand)),
            }
            if follows {
                self.domain.follow(axis, over);
            }
        }
    }

    /// Checks the range after `for`, which is `closed` if it does not depend on any axis.
    #[track_caller]
    pub const fn range(&mut self, axis: usize, number: usize, range: Subscript, closed: bool) {
        match self.alone[axis] {
            _ if closed => {
                Self::require(self.operands, self.domain.range(axis, number, range, None))
            }
            Some((over, _)) => {
                Self::require(self.operands, self.domain.range(axis, number, range, Some(over)))
            }
            None => {}
        }
    }

    /// Checks the two ends of a sum of names in subscript `number`.
    #[track_caller]
    pub const fn sum<E, P: Axes, Row>(
        &mut self,
        _: Cursor<E, P, Row>,
        number: usize,
        terms: &[Term],
    ) {
        let over = match (fixed::<P>(number), extent_of::<P>(number).0) {
            (Some(over), _) => over,
            (_, Extent::FromZero) => BaseAxis { len: usize::MAX, stride: 0, lower: 0 },
            _ => return,
        };
        let mut term = 0;
        while term < terms.len() {
            if terms[term].0 != INDEX && !self.domain.knows(terms[term].0 as usize) {
                return;
            }
            term += 1;
        }
        if let Err(error) = Part::<1, RANK>::sum_over(number, over, terms, &self.domain) {
            error.renumbered(absent::<P>(number).len()).within(self.operands).panic()
        }
    }
}

/// Refuses parts number `first` and `second` of a tuple if they are known to meet.
#[track_caller]
pub const fn foresee_apart<E, F, P: Axes, Q: Axes, R, S, const N: usize, const M: usize>(
    (first, _, a): (usize, Cursor<E, P, R>, [Subscript; N]),
    (second, _, b): (usize, Cursor<F, Q, S>, [Subscript; M]),
) {
    if let (Some(a), Some(b)) = (accesses::<P, N>(a), accesses::<Q, M>(b))
        && meet(&a, &b)
    {
        Error::PartsOverlap { first, second }.panic()
    }
}

const fn accesses<P: Axes, const N: usize>(subscripts: [Subscript; N]) -> Option<[Access; N]> {
    let (mut accesses, mut number) = ([Access::EMPTY; N], 0);
    while number < N {
        let Ok(Some(pick)) = foresee(number, extent_of::<P>(number).0, subscripts[number]) else {
            return None;
        };
        accesses[number].pick = pick;
        number += 1;
    }
    Some(accesses)
}
