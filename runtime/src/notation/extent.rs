//! What the type of a base tells about its axes. The traits here are the errors of `cargo check`.

use core::marker::PhantomData;

/// How much of an axis is known at compile time.
#[derive(Clone, Copy)]
pub enum Extent {
    /// An array of this length.
    Fixed(usize),
    /// Indices start at 0, and the length comes at run time.
    FromZero,
    /// Both ends come at run time.
    Shifted,
}

/// An `Extent` as a type, which an inline `const` can infer.
pub trait Known {
    /// The value that the type stands for.
    const EXTENT: Extent;
    /// The type of an index of such an axis.
    type Index;
    /// Whether it is `Absent`.
    const IS_ABSENT: bool = false;
}

/// [`Extent::Fixed`].
pub struct Fixed<const LEN: usize>;
/// [`Extent::FromZero`].
pub struct FromZero;
/// [`Extent::Shifted`].
pub struct AnyStart;
/// An axis that only pads a `[...]`.
pub struct Absent;

impl Known for Absent {
    const EXTENT: Extent = Extent::Fixed(1);
    type Index = usize;
    const IS_ABSENT: bool = true;
}

impl<const LEN: usize> Known for Fixed<LEN> {
    const EXTENT: Extent = Extent::Fixed(LEN);
    type Index = usize;
}

impl Known for FromZero {
    const EXTENT: Extent = Extent::FromZero;
    type Index = usize;
}

impl Known for AnyStart {
    const EXTENT: Extent = Extent::Shifted;
    type Index = isize;
}

/// An axis on which `-BACK` can be an index.
#[diagnostic::on_unimplemented(
    message = "`-{BACK}` is negative, and indices do not wrap: write `^{BACK}` for {BACK} before the end",
    label = "this axis starts at 0",
    note = "only a base from `with_lower_bounds` has negative indices"
)]
pub trait Negative<const BACK: u128> {}

/// An axis on which a range can walk down to `-1`.
#[diagnostic::on_unimplemented(
    message = "`-1` is not an index; to walk down to index 0, leave the second bound out, as in `5::-1`",
    label = "this axis starts at 0",
    note = "only a base from `with_lower_bounds` has negative indices"
)]
pub trait BelowZero {}

#[diagnostic::do_not_recommend]
impl BelowZero for AnyStart {}

#[diagnostic::do_not_recommend]
impl<const BACK: u128> Negative<BACK> for AnyStart {}

/// What subscript number `AXIS` can be applied to.
#[diagnostic::on_unimplemented(
    message = "there is no axis {AXIS}: this subscript is applied to `{Self}`, which is not an array",
    label = "one subscript too many",
    note = "subscripts continue only into arrays `[T; N]`, since the rows of a `Vec<Vec<_>>` or of other pointers lie anywhere",
    note = "the base ends at the first `[` outside parentheses, so take one such row as `(planes[ch])[..]`",
    note = "to give flat data more axes, take `Section::new(&data, [h, w])?` or `SectionMut::new` as the base"
)]
pub trait Array<const AXIS: usize> {
    /// What the next subscript or field is applied to.
    type Element;
    /// What is known of this axis.
    type Extent: Known;
}

#[diagnostic::do_not_recommend]
impl<T, const LEN: usize, const AXIS: usize> Array<AXIS> for [T; LEN] {
    type Element = T;
    type Extent = Fixed<LEN>;
}

/// An axis whose length and stride the root gives at run time. It has the size of the root's element,
/// which is the stride to expect of it.
pub struct RootAxis<T, X>(T, PhantomData<X>);

#[diagnostic::do_not_recommend]
impl<T, X: Known, const AXIS: usize> Array<AXIS> for RootAxis<T, X> {
    type Element = T;
    type Extent = X;
}

/// The number of a root's axes, as a type.
pub struct Rank<const RANK: usize>;

/// A root of rank `RANK` that `GIVEN` subscripts reach the elements of.
#[diagnostic::on_unimplemented(
    message = "a section of rank {RANK} needs a subscript for each axis, but has {GIVEN}",
    label = "this base has rank {RANK}",
    note = "write `[..]` for an axis that is taken whole, or `[...]` for all the others",
    note = "a section can be a base up to rank 12",
    note = "the rank must be a number here; code that is generic in it has `slice_axis` and `split_at`"
)]
pub trait Covered<const RANK: usize, const GIVEN: usize> {
    /// `T` inside a [`RootAxis`] for each axis.
    type Axes<T, X>;
}

macro_rules! covered {
    ($axes:ty;) => {};
    ($axes:ty; $rank:literal $($higher:literal)*) => {
        covered!(@given $axes; $rank; $rank $($higher)*);
        covered!(RootAxis<$axes, X>; $($higher)*);
    };
    (@given $axes:ty; $rank:literal; $($given:literal)*) => {$(
        #[diagnostic::do_not_recommend]
        impl Covered<$rank, $given> for Rank<$rank> {
            type Axes<T, X> = $axes;
        }
    )*};
}
covered!(T; 0 1 2 3 4 5 6 7 8 9 10 11 12);

// No part has this many subscripts. With no impl at all for a rank, such as a generic one, method
// lookup would fail before the compiler got to the message above.
#[diagnostic::do_not_recommend]
impl<const RANK: usize> Covered<RANK, { usize::MAX }> for Rank<RANK> {
    type Axes<T, X> = ();
}

/// The axes that a part's subscripts have met, each as its extent and its element:
/// `(((), X, A), Y, B)`.
pub trait Axes {
    /// The last of them.
    const LAST: Option<&'static Link>;
}

/// One of some [`Axes`].
pub struct Link {
    number: usize,
    extent: Extent,
    is_absent: bool,
    elem_size: usize,
    before: Option<&'static Link>,
}

impl Axes for () {
    const LAST: Option<&'static Link> = None;
}

impl<Before: Axes, X: Known, Element> Axes for (Before, X, Element) {
    const LAST: Option<&'static Link> = Some(&Link {
        number: match Before::LAST {
            Some(link) => link.number + 1,
            None => 0,
        },
        extent: X::EXTENT,
        is_absent: X::IS_ABSENT,
        elem_size: size_of::<Element>(),
        before: Before::LAST,
    });
}

/// The extent that subscript `number` met, and the size of its element.
pub(super) const fn extent_of<P: Axes>(number: usize) -> (Extent, usize) {
    let mut next = P::LAST;
    while let Some(link) = next {
        if link.number == number {
            return (link.extent, link.elem_size);
        }
        next = link.before;
    }
    (Extent::Shifted, 0)
}

/// The numbers of the subscripts that met absent axes, which are all in a row.
#[derive(Clone, Copy)]
pub(super) struct Absentees {
    pub(super) start: usize,
    end: usize,
}

impl Absentees {
    pub(super) const fn len(self) -> usize {
        self.end - self.start
    }
}

/// Those that come before subscript `number`.
pub(super) const fn absent<P: Axes>(number: usize) -> Absentees {
    let (mut next, mut start, mut count) = (P::LAST, 0, 0);
    while let Some(link) = next {
        if link.is_absent && link.number < number {
            assert!(count == 0 || start == link.number + 1, "absent axes are in a row");
            (start, count) = (link.number, count + 1);
        }
        next = link.before;
    }
    Absentees { start, end: start + count }
}
