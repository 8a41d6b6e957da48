//! Whether two parts of one array share an element, and how far apart in a loop they reach it.
//!
//! Everything is decided on indices, so element sizes and strides play no part.

use super::subscript::Pick;

/// What one subscript of a part takes from its axis.
#[derive(Clone, Copy, Debug)]
pub struct Access {
    /// For an index list or a sum of names, a range that holds all its indices.
    pub(crate) pick: Pick,
    /// The axis of the loop that walks `pick` in order, if one does.
    pub(crate) axis: Option<usize>,
}

impl Access {
    pub(crate) const EMPTY: Self = Self { pick: Pick { first: 0, count: 0, step: 1 }, axis: None };
}

/// A non-empty pick, lowest index first.
#[derive(Clone, Copy)]
struct Ascending {
    low: usize,
    high: usize,
    step: usize,
}

impl Pick {
    #[inline]
    const fn ascending(self) -> Ascending {
        // With two indices or more the step is shorter than the axis, so it fits.
        let step = if self.count > 1 { self.step.unsigned_abs() as usize } else { 1 };
        let reach = (self.count - 1) * step;
        let low = if self.step < 0 { self.first - reach } else { self.first };
        Ascending { low, high: low + reach, step }
    }

    /// How many steps lead to `index`, which is picked.
    #[inline]
    const fn position(self, index: usize) -> usize {
        index.abs_diff(self.first) / self.ascending().step
    }

    #[inline]
    pub(crate) const fn contains(self, index: usize) -> bool {
        self.count > 0 && {
            let Ascending { low, high, step } = self.ascending();
            low <= index && index <= high && (index - low).is_multiple_of(step)
        }
    }
}

/// The greatest common divisor `g` of `a` and `b`, and the inverse of `a / g` modulo `b / g`.
pub(crate) const fn divisor_and_inverse(a: usize, b: usize) -> (usize, usize) {
    let (mut remainders, mut factors) = ((a, b), (1i128, 0i128));
    while remainders.1 != 0 {
        let quotient = (remainders.0 / remainders.1) as i128;
        remainders = (remainders.1, remainders.0 % remainders.1);
        factors = (factors.1, factors.0 - quotient * factors.1);
    }
    (remainders.0, factors.0.rem_euclid((b / remainders.0) as i128) as usize)
}

/// The lowest and the highest index that two non-empty picks share.
#[inline]
const fn shared(a: Pick, b: Pick) -> Option<(usize, usize)> {
    let (a, b) = (a.ascending(), b.ascending());
    let (a, b) = if a.low >= b.low { (a, b) } else { (b, a) };
    let high = if a.high < b.high { a.high } else { b.high };
    if a.low > high {
        return None;
    }
    if a.step == b.step {
        let (gap, rest) =
            if a.step == 1 { (0, 0) } else { ((a.low - b.low) % a.step, (high - a.low) % a.step) };
        return if gap == 0 { Some((a.low, high - rest)) } else { None };
    }
    // Solve `a.step * steps = gap` modulo `b.step`. Products of two `usize` fit a `u128`.
    let gap = (b.step - (a.low - b.low) % b.step) % b.step;
    let (divisor, inverse) = divisor_and_inverse(a.step, b.step);
    if !gap.is_multiple_of(divisor) {
        return None;
    }
    let cycle = b.step / divisor;
    let steps = (gap / divisor) as u128 * inverse as u128 % cycle as u128;
    let low = a.low as u128 + steps * a.step as u128;
    if low > high as u128 {
        return None;
    }
    let low = low as usize;
    match a.step.checked_mul(cycle) {
        Some(period) => Some((low, high - (high - low) % period)),
        None => Some((low, low)),
    }
}

#[inline]
const fn is_empty(accesses: &[Access]) -> bool {
    let mut at = 0;
    while at < accesses.len() && accesses[at].pick.count > 0 {
        at += 1;
    }
    at < accesses.len()
}

/// Whether two parts share an element, given that they name the same fields on the way. The part
/// with fewer subscripts holds all of whatever the other goes on to pick from.
#[inline]
pub(crate) const fn meet(a: &[Access], b: &[Access]) -> bool {
    if is_empty(a) || is_empty(b) {
        return false;
    }
    let mut at = 0;
    while at < a.len() && at < b.len() {
        if shared(a[at].pick, b[at].pick).is_none() {
            return false;
        }
        at += 1;
    }
    true
}

/// Bounds on the dependence distance along one axis of a loop: from the step at which an element is
/// written to a step at which it is read.
#[derive(Clone, Copy, Default)]
pub struct Distance {
    /// Whether any element is both. If not, the rest means nothing.
    pub(crate) exists: bool,
    /// The most steps by which the reading may come earlier, and later.
    pub(crate) earlier: usize,
    pub(crate) later: usize,
    pub(crate) never_zero: bool,
    /// The farthest that the reading may be from the writing, if that is counted from the other end.
    pub(crate) mirrored: usize,
}

impl Distance {
    /// The distance for a loop that takes steps of `by`.
    pub(crate) fn along(self, by: isize) -> Self {
        if by < 0 { Self { earlier: self.later, later: self.earlier, ..self } } else { self }
    }
}

/// The least and the greatest of something.
#[derive(Clone, Copy)]
struct Interval(i128, i128);

impl Interval {
    fn narrow(&mut self, a: i128, b: i128) {
        *self = Self(self.0.max(a.min(b)), self.1.min(a.max(b)));
    }
}

/// Sets the distance on each axis of a loop over `shape`, which writes one part and reads another that
/// it [`meet`]s. They start as the default.
pub(crate) fn measure(
    shape: &[usize],
    written: &[Access],
    read: &[Access],
    distances: &mut [Distance],
) {
    for (axis, &len) in shape.iter().enumerate() {
        // An empty axis may be that of a reduction which neither part is in.
        let last = len.saturating_sub(1) as i128;
        let [mut writing, mut reading] = [Interval(0, last); 2];
        let (mut difference, mut sum) = (Interval(-last, last), Interval(0, 2 * last));
        for (to, from) in written.iter().zip(read) {
            let walked = [to, from].map(|access| access.axis == Some(axis));
            let ends = (walked != [false; 2]).then(|| shared(to.pick, from.pick)).flatten();
            let Some((low, high)) = ends else { continue };
            let [w, r] =
                [to, from].map(|it| [low, high].map(|index| it.pick.position(index) as i128));
            if walked[0] {
                writing.narrow(w[0], w[1]);
            }
            if walked[1] {
                reading.narrow(r[0], r[1]);
            }
            if walked == [true; 2] {
                difference.narrow(r[0] - w[0], r[1] - w[1]);
                sum.narrow(r[0] + w[0], r[1] + w[1]);
            }
        }
        difference.narrow(reading.0 - writing.1, reading.1 - writing.0);
        sum.narrow(reading.0 + writing.0, reading.1 + writing.1);
        if [writing, reading, difference].iter().any(|it| it.0 > it.1) {
            return distances.fill(Distance::default());
        }
        distances[axis] = Distance {
            exists: true,
            earlier: (-difference.0).max(0) as usize,
            later: difference.1.max(0) as usize,
            never_zero: difference.0 > 0 || difference.1 < 0,
            mirrored: (last - sum.0).abs().max((sum.1 - last).abs()) as usize,
        };
    }
}
