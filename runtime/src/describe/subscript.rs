//! One subscript, and the indices that it picks from an axis.

use core::ops::Range;

use super::Error;

/// One end of a range, or a lone index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    /// Left out: the end of the axis where the walk starts or stops.
    Open,
    /// `i`
    At(i128),
    /// `^k`
    FromEnd(i128),
}

/// How a range says where to stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// `lo:hi`
    Before(Bound),
    /// `lo:=hi`
    After(Bound),
    /// `lo:+len`
    Count(i128),
}

/// A subscript as written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subscript {
    /// One index, which drops the axis.
    Index(Bound),
    /// A start, a stop and a step.
    Range(Bound, Stop, i128),
}

/// The `count` indices `first`, `first + step`, …, counted from 0 and all inside their axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pick {
    /// It means nothing when `count` is 0.
    pub(crate) first: usize,
    pub(crate) count: usize,
    /// Never 0.
    pub(crate) step: i128,
}

impl Bound {
    /// The index meant, on an axis whose indices stop before `end`.
    #[inline]
    const fn index(self, open: i128, end: i128) -> i128 {
        match self {
            Self::Open => open,
            Self::At(index) => index,
            Self::FromEnd(back) => end.saturating_sub(back),
        }
    }

    /// `error`, unless this counts back too far, which is better told as it was written.
    #[inline]
    const fn explain(self, error: Error, axis: usize, len: usize) -> Error {
        match self {
            Self::FromEnd(back) if back > len as i128 => {
                Error::BeforeStart { axis, back, len, operand: "" }
            }
            _ => error,
        }
    }
}

/// An axis of a base: `len` indices from `lower` on, `stride` bytes apart.
#[derive(Clone, Copy)]
pub struct BaseAxis {
    pub(crate) len: usize,
    pub(crate) stride: isize,
    pub(crate) lower: isize,
}

/// A subscript's bounds as indices of one axis.
struct Ends {
    lo: i128,
    /// The second number as it was written, and the first index that the range may not step on.
    hi: i128,
    beyond: i128,
    step: i128,
    /// A bound that lies outside the axis.
    outside: Option<i128>,
}

impl Subscript {
    #[inline(always)]
    const fn ends(self, lower: isize, len: usize) -> Ends {
        let start = lower as i128;
        let end = start + len as i128;
        let (from, stop, step) = match self {
            Self::Range(from, stop, step) => (from, stop, step),
            Self::Index(index) => (index, Stop::Count(1), 1),
        };
        let ascending = step > 0;
        let (near, far) = if ascending { (start, end) } else { (end - 1, start - 1) };
        let lo = from.index(near, end);
        // `last` is the far bound that must be checked, and whether it may be the axis's end.
        let (hi, beyond, last) = match stop {
            Stop::Before(Bound::Open) | Stop::After(Bound::Open) => (far, far, None),
            Stop::Before(bound) => {
                let hi = bound.index(far, end);
                (hi, hi, Some((hi, ascending)))
            }
            Stop::After(bound) => {
                let hi = bound.index(far, end);
                let beyond = hi.saturating_add(step.signum());
                (hi, beyond, if beyond == lo { None } else { Some((hi, false)) })
            }
            Stop::Count(0) => (0, lo, None),
            Stop::Count(count) => {
                let last = lo.saturating_add(count.saturating_sub(1).saturating_mul(step));
                (count, last.saturating_add(step.signum()), Some((last, false)))
            }
        };
        let outside = match last {
            _ if !matches!(from, Bound::Open) && !within(lo, start, end, ascending) => Some(lo),
            Some((index, or_end)) if !within(index, start, end, or_end) => Some(index),
            _ => None,
        };
        Ends { lo, hi, beyond, step, outside }
    }

    /// What this subscript picks from an axis of `len` indices from `lower` on, unless it has a
    /// [`fault`](Self::fault). It makes no error, so that little is left of it where it is inlined.
    #[inline(always)]
    pub(crate) const fn pick(self, lower: isize, len: usize) -> Option<Pick> {
        let Ends { lo, beyond, step, outside, .. } = self.ends(lower, len);
        if step == 0 || outside.is_some() || matches!(self, Self::Range(_, Stop::Count(..0), _)) {
            return None;
        }
        let distance = if step > 0 { beyond - lo } else { lo - beyond };
        if distance < 0 {
            return None;
        }
        // The distance is at most `len`, so the division need not be a wide one.
        let count = if step.unsigned_abs() > usize::MAX as u128 {
            (distance > 0) as usize
        } else {
            (distance as usize).div_ceil(step.unsigned_abs() as usize)
        };
        Some(Pick { first: (lo - lower as i128) as usize, count, step })
    }

    /// Why this subscript picks nothing from axis number `axis`.
    #[cold]
    #[cfg_attr(target_os = "none", inline(always))]
    pub(crate) const fn fault(self, axis: usize, lower: isize, len: usize) -> Error {
        let Ends { lo, hi, step, outside, .. } = self.ends(lower, len);
        let (from, notation, to) = match self {
            Self::Index(bound) => {
                return bound.explain(
                    Error::IndexOutOfBounds { axis, index: lo, lower, len, operand: "" },
                    axis,
                    len,
                );
            }
            Self::Range(_, _, 0) => return Error::ZeroStep { axis, operand: "" },
            Self::Range(_, Stop::Count(count @ ..0), _) => {
                return Error::NegativeCount { axis, count, operand: "" };
            }
            Self::Range(from, Stop::Count(_), _) => (from, ":+", Bound::Open),
            Self::Range(from, Stop::Before(to) | Stop::After(to @ Bound::Open), _) => {
                (from, ":", to)
            }
            Self::Range(from, Stop::After(to), _) => (from, ":=", to),
        };
        let Some(index) = outside else {
            let is_short = matches!((from, to), (Bound::At(_), Bound::FromEnd(_))) && step > 0;
            let len = if is_short { Some(len) } else { None };
            return Error::ReversedBounds { axis, lo, notation, hi, step, len, operand: "" };
        };
        let error = Error::RangeOutOfBounds {
            axis,
            lo,
            sign: notation.as_bytes()[notation.len() - 1] as char,
            hi,
            step,
            index,
            lower,
            len,
            operand: "",
        };
        from.explain(to.explain(error, axis, len), axis, len)
    }

    /// Checks this subscript against axis number `axis`, which has `len` indices from `lower` on.
    #[inline(always)]
    pub(crate) const fn resolve(
        self,
        axis: usize,
        lower: isize,
        len: usize,
    ) -> Result<Pick, Error> {
        match self.pick(lower, len) {
            Some(pick) => Ok(pick),
            None => Err(self.fault(axis, lower, len)),
        }
    }
}

/// Every `step`th index of an ascending `range`, from its last if `step` is negative, on axis number
/// `axis`, which has `len` indices.
#[inline]
pub(super) const fn pick_range(
    axis: usize,
    len: usize,
    range: Range<usize>,
    step: isize,
) -> Result<Pick, Error> {
    let (lo, hi) = (Bound::At(range.start as i128), Bound::At(range.end as i128));
    let forward = Subscript::Range(lo, Stop::Before(hi), step.unsigned_abs() as i128);
    match forward.resolve(axis, 0, len) {
        Ok(pick) if step < 0 && pick.count > 0 => {
            Ok(Pick { first: range.end - 1, step: step as i128, ..pick })
        }
        Err(Error::ReversedBounds { .. }) => {
            Err(descending(axis, range.start as i128, range.end as i128, step))
        }
        outcome => outcome,
    }
}

/// The error for a Rust range, with a step beside it, that does not ascend.
pub(crate) const fn descending(axis: usize, lo: i128, hi: i128, step: isize) -> Error {
    Error::ReversedBounds {
        axis,
        lo,
        notation: "..",
        hi,
        step: step as i128,
        len: None,
        operand: "",
    }
}

#[inline]
const fn within(index: i128, start: i128, end: i128, or_end: bool) -> bool {
    index >= start && (index < end || (or_end && index == end))
}

impl Pick {
    /// The byte offset of the first index and the byte stride between indices, on an axis of
    /// stride `stride` whose whole length fits an `isize` of bytes.
    #[inline]
    pub(crate) const fn scale(self, stride: isize) -> (isize, isize) {
        // With two indices or more the step is shorter than the axis, so the product is exact.
        // With fewer it is never used to move, and only the direction is worth keeping.
        let step = if self.count > 1 { self.step } else { self.step.signum() };
        (stride.wrapping_mul(self.first as isize), stride.wrapping_mul(step as isize))
    }
}
