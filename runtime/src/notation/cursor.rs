//! The types that one part's subscripts and fields lead through. It is `const`, and touches no data.

use core::marker::PhantomData;

use super::Invariant;
use super::extent::{Array, Axes, BelowZero, Extent, Known, Negative, absent, extent_of};
use super::field::{Field, Witness};
use super::name::Name;
use super::part::{Domain, Part};
use super::selection::Selection;
use crate::describe::subscript::BaseAxis;

/// The type `At` that a part has reached, by way of the `Axes` `P`, and the offset of its fields.
/// `Row` is how it is `Expected` to move along a row of the loop.
pub struct Cursor<At, P = (), Row = ()>(usize, Invariant<(At, P, Row)>);

impl<At, P, Row> Clone for Cursor<At, P, Row> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<At, P, Row> Copy for Cursor<At, P, Row> {}

/// The stride that the tokens and types suggest for an operand's `E`s.
pub trait Expected<E> {
    const STRIDE: isize;
}

/// An operand that lacks the axis.
impl<E> Expected<E> for () {
    const STRIDE: isize = 0;
}

/// `STEP` indices of an array of `T`s. Further indices of the base suggest `CHANNELS` to each.
pub struct Steps<T, const STEP: isize, const CHANNELS: usize>(PhantomData<T>);

impl<T, E, const STEP: isize, const CHANNELS: usize> Expected<E> for Steps<T, STEP, CHANNELS> {
    const STRIDE: isize = {
        let (whole, channels) = (size_of::<T>(), size_of::<E>().saturating_mul(CHANNELS));
        STEP.wrapping_mul(if whole > channels { whole } else { channels } as isize)
    };
}

type Element<At, const NUMBER: usize> = <At as Array<NUMBER>>::Element;

/// Where subscript `NUMBER` leads from `At`.
type Inside<At, P, Row, const NUMBER: usize> =
    Cursor<Element<At, NUMBER>, (P, <At as Array<NUMBER>>::Extent, Element<At, NUMBER>), Row>;

impl<At, P, Row> Cursor<At, P, Row> {
    /// Before the first subscript. In a `const` block it stands for a cursor outside.
    pub const START: Self = Self(0, PhantomData);

    #[inline(always)]
    pub(super) const fn cast<To>(self) -> Cursor<To, P, Row> {
        Cursor(self.0, PhantomData)
    }

    /// Passes a subscript.
    #[inline(always)]
    pub const fn axis<const NUMBER: usize>(self) -> Inside<At, P, Row, NUMBER>
    where
        At: Array<NUMBER>,
    {
        Cursor(self.0, PhantomData)
    }

    /// Passes the subscript that is expected to move along a row of the loop.
    #[inline(always)]
    pub const fn row_axis<const NUMBER: usize, const STEP: isize, const CHANNELS: usize>(
        self,
    ) -> Inside<At, P, Steps<Element<At, NUMBER>, STEP, CHANNELS>, NUMBER>
    where
        At: Array<NUMBER>,
    {
        Cursor(self.0, PhantomData)
    }

    /// Moves to a field. `_borrow` is never called: it is there for the compiler to refuse a field
    /// that safe code cannot take a reference to.
    #[inline(always)]
    pub const fn field<F>(
        self,
        _borrow: fn(Witness<'_, At>),
        field: Field<At, F>,
    ) -> Cursor<F, P, Row> {
        Cursor(self.0 + field.offset, PhantomData)
    }
}

impl<At, P, X: Known, E, Row> Cursor<At, (P, X, E), Row> {
    /// Demands that the literal `-BACK` can be an index of the last axis.
    #[inline(always)]
    pub const fn negative<const BACK: u128>(self) -> Self
    where
        X: Negative<BACK>,
    {
        self
    }

    /// Demands that a range on the last axis can walk down to `-1`.
    #[inline(always)]
    pub const fn below_zero(self) -> Self
    where
        X: BelowZero,
    {
        self
    }

    /// A name for the last axis.
    #[inline(always)]
    pub const fn name(self) -> Name<X::Index> {
        Name::NEW
    }
}

impl<At, P: Axes, Row> Cursor<At, P, Row> {
    /// The axes that were passed, `origin` bytes into a base whose first axes are `leading`. Absent ones
    /// come last.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub const fn part<const N: usize, const RANK: usize>(
        self,
        origin: usize,
        leading: &[BaseAxis],
    ) -> Part<N, RANK> {
        let arrays = const {
            let (mut axes, mut number) = ([BaseAxis { len: 0, stride: 0, lower: 0 }; N], 0);
            let absent = absent::<P>(N);
            while number < N {
                let place = match number.checked_sub(absent.start) {
                    None => number,
                    Some(past) if past < absent.len() => N - absent.len() + past,
                    Some(_) => number - absent.len(),
                };
                if let (Extent::Fixed(len), size) = extent_of::<P>(number) {
                    (axes[place].len, axes[place].stride) = (len, size as isize);
                }
                number += 1;
            }
            axes
        };
        assert!(
            leading.len() <= const { N - absent::<P>(N).len() },
            "each axis of the base has a subscript"
        );
        Part::new(origin, self.0, leading, arrays)
    }

    /// # Safety
    /// This cursor has come from the start of an `A`. `part` is its own, and every subscript has been
    /// applied to it and to `domain`. Each is an index or a range.
    #[inline]
    #[track_caller]
    pub const unsafe fn selection<A, const N: usize, const RANK: usize>(
        self,
        _start: Cursor<A>,
        part: &Part<N, RANK>,
        domain: &Domain<RANK>,
    ) -> Result<Selection<A, At, RANK>, crate::Error> {
        match part.descriptor(domain, size_of::<At>()) {
            Ok(descriptor) => Ok(Selection { descriptor, types: PhantomData }),
            Err(error) => Err(error),
        }
    }
}
