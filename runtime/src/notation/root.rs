//! What can be the base of a section.
//!
//! The expansion calls `base.stridewise_root()` or `_mut()`, and opens the [`Borrowed`] to get a
//! [`Root`]. A container gets [`Base`] from [`AsSection`](super::AsSection). A base whose elements are
//! not in the host's memory implements `Base`, [`BaseMut`] and [`Memory`] itself.

use core::marker::PhantomData;
use core::ptr::NonNull;

use super::cursor::Cursor;
pub(crate) use super::extent::{AnyStart, FromZero};
use super::extent::{Axes, Covered, Rank};
use super::part::{Domain, Part};
use crate::describe::subscript::BaseAxis;
use crate::{Descriptor, DynSection, DynSectionMut, Error, Section, SectionMut, Shifted};

/// What a section can be taken from.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the base of a section",
    label = "not an array",
    note = "a base is an array, a slice, a `Vec`, a section, a container with `AsSection`, or anything that derefs to one",
    note = "a `VecDeque` needs `make_contiguous()` first, and an ndarray `ArrayD` a fixed rank, from `into_dimensionality::<Ix2>()`"
)]
pub trait Base {
    /// The borrowed base.
    type Root<'a>
    where
        Self: 'a;

    /// Borrows it.
    fn root(&self) -> Self::Root<'_>;
}

/// What a `mut` section can be taken from.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the base of a section that is written to",
    label = "not a mutable array",
    note = "such a base is an array, a slice, a `Vec`, a `SectionMut`, a container with `AsSectionMut`, or anything that derefs mutably to one",
    note = "a `VecDeque` needs `make_contiguous()` first, and an ndarray `ArrayD` a fixed rank, from `into_dimensionality::<Ix2>()`"
)]
pub trait BaseMut {
    /// The borrowed base.
    type Root<'a>
    where
        Self: 'a;

    /// Borrows it exclusively.
    fn root_mut(&mut self) -> Self::Root<'_>;
}

/// Nothing has this trait. It words the error for a base whose rank is a value.
#[diagnostic::on_unimplemented(
    message = "`section!` needs a base whose rank is in its type",
    label = "the rank of this is a value",
    note = "give it a fixed rank first, as in `Section::<_, 2>::try_from(view)?` or `SectionMut::<_, 2>::try_from(view)?`",
    note = "or take a part by `view.slice(Subscripts::parse(\"[1:][0]\")?)?`"
)]
pub trait FixedRank {}

#[doc(hidden)]
impl<T> DynSection<'_, T> {
    pub fn stridewise_root<R>(&self) -> R
    where
        Self: FixedRank,
    {
        unreachable!("nothing is `FixedRank`")
    }
}

#[doc(hidden)]
impl<T> DynSectionMut<'_, T> {
    pub fn stridewise_root<R>(&self) -> R
    where
        Self: FixedRank,
    {
        unreachable!("nothing is `FixedRank`")
    }

    pub fn stridewise_root_mut<R>(&self) -> R
    where
        Self: FixedRank,
    {
        unreachable!("nothing is `FixedRank`")
    }
}

/// A root that `Base` gave, or `BaseMut` if `MUT`, and that nothing else holds.
///
/// Method lookup may find a `stridewise_root` of the user's. Without this proof it could return a
/// reference to a root, to be used again, or something that derefs to another root each time.
pub struct Borrowed<R, const MUT: bool>(R);

impl<R, const MUT: bool> Borrowed<R, MUT> {
    /// The root. Called by its path, and by value, so that nothing is coerced.
    #[inline(always)]
    pub fn open(self) -> R {
        self.0
    }
}

/// Lets method lookup find a `Base` behind references and smart pointers.
pub trait Borrow: Base {
    /// `Base::root`, under a name that nothing on the way will have.
    #[inline]
    fn stridewise_root(&self) -> Borrowed<Self::Root<'_>, false> {
        Borrowed(self.root())
    }
}

impl<B: Base + ?Sized> Borrow for B {}

/// Lets method lookup find a `BaseMut` behind references and smart pointers.
pub trait BorrowMut: BaseMut {
    /// `BaseMut::root_mut`, under a name that nothing on the way will have.
    #[inline]
    fn stridewise_root_mut(&mut self) -> Borrowed<Self::Root<'_>, true> {
        Borrowed(self.root_mut())
    }
}

impl<B: BaseMut + ?Sized> BorrowMut for B {}

/// Where a root's elements are, as far as views of `E`s are concerned.
pub trait Memory<'a, E, const RANK: usize> {
    type View;
    type ViewMut;

    /// Whether a view that is not `mut` may hold an element twice.
    const MAY_REPEAT: bool;

    /// # Safety
    /// `descriptor` places `E`s inside the root, which nothing writes to during `'a`.
    unsafe fn view(&self, descriptor: Descriptor<RANK>) -> Self::View;

    /// # Safety
    /// `descriptor` places distinct `E`s inside the root, which nothing else uses during `'a`.
    unsafe fn view_mut(&self, descriptor: Descriptor<RANK>) -> Self::ViewMut;
}

/// The host's memory, from this address on.
pub struct Host(pub(super) NonNull<u8>);

impl<'a, E: 'a, const RANK: usize> Memory<'a, E, RANK> for Host {
    type View = Section<'a, E, RANK>;
    type ViewMut = SectionMut<'a, E, RANK>;

    const MAY_REPEAT: bool = true;

    #[inline(always)]
    unsafe fn view(&self, descriptor: Descriptor<RANK>) -> Self::View {
        // SAFETY: the caller's.
        unsafe { Section::from_parts(self.0, descriptor) }
    }

    #[inline(always)]
    unsafe fn view_mut(&self, descriptor: Descriptor<RANK>) -> Self::ViewMut {
        // SAFETY: the caller's.
        unsafe { SectionMut::from_parts(self.0, descriptor) }
    }
}

/// Memory whose elements the program can reach.
#[diagnostic::on_unimplemented(
    message = "this section is on a device, so the host cannot reach its elements",
    label = "assignments, expressions and index lists need data on the host",
    note = "move it with an `Offload`, as in `offload.upload(&section![a[..]], &mut section![mut b[..]])`",
    note = "to gather on the device, lay an `indexed_block` plan over the buffer with `Plan::over_device`"
)]
pub trait OnHost {
    fn start(&self) -> *mut u8;
}

#[diagnostic::do_not_recommend]
impl OnHost for Host {
    #[inline(always)]
    fn start(&self) -> *mut u8 {
        self.0.as_ptr()
    }
}

/// A base borrowed for `'a`: `AXES` axes of extent `X` that are known at run time, over elements of
/// type `T`. The borrow is exclusive if `WRITES`, so it is invariant in `T`.
pub struct Root<'a, T, const AXES: usize, const WRITES: bool, X = FromZero, M = Host> {
    pub(super) memory: M,
    origin: usize,
    axes: [BaseAxis; AXES],
    types: PhantomData<(&'a (), *mut T, X)>,
}

impl<'a, T, const AXES: usize, const WRITES: bool, X, M> Root<'a, T, AXES, WRITES, X, M> {
    /// The elements that `descriptor` places in `memory`, with indices that start at `lower`.
    ///
    /// # Safety
    /// They are valid `T`s, borrowed for `'a`. If `WRITES`, they are borrowed exclusively and
    /// distinct. `lower` is all zeros unless `X` is [`AnyStart`].
    #[inline]
    pub(crate) unsafe fn within(
        memory: M,
        descriptor: Descriptor<AXES>,
        lower: [isize; AXES],
    ) -> Self {
        let (shape, strides) = (descriptor.shape(), descriptor.strides());
        let axes = core::array::from_fn(|axis| BaseAxis {
            len: shape[axis],
            stride: strides[axis],
            lower: lower[axis],
        });
        Self { memory, origin: descriptor.offset(), axes, types: PhantomData }
    }

    /// The types to start from, if `GIVEN` subscripts come before the first field.
    #[inline]
    pub fn cursor<const GIVEN: usize>(
        &self,
    ) -> Cursor<<Rank<AXES> as Covered<AXES, GIVEN>>::Axes<T, X>>
    where
        Rank<AXES>: Covered<AXES, GIVEN>,
    {
        Cursor::START
    }

    /// The axes that `cursor` has met on its way from this root, ready for their subscripts.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn part<E, P: Axes, Row, const N: usize, const RANK: usize>(
        &self,
        cursor: Cursor<E, P, Row>,
    ) -> Part<N, RANK> {
        cursor.part(self.origin, &self.axes)
    }

    /// # Safety
    /// `part` is that of the cursor and this root, and every subscript has been applied to it and to
    /// `domain`. None is an index list. Nothing writes to those elements during `'a`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub unsafe fn view<E, P, const N: usize, const RANK: usize>(
        &self,
        _: Cursor<E, P>,
        part: &Part<N, RANK>,
        domain: &Domain<RANK>,
    ) -> Result<M::View, Error>
    where
        M: Memory<'a, E, RANK>,
    {
        let descriptor = part.descriptor(domain, size_of::<E>())?;
        if !M::MAY_REPEAT {
            part.check_distinct(descriptor)?;
        }
        // SAFETY: every subscript was checked, so they pick `E`s inside the borrowed base.
        Ok(unsafe { self.memory.view(descriptor) })
    }
}

impl<'a, T, const AXES: usize, X, M> Root<'a, T, AXES, true, X, M> {
    /// # Safety
    /// As [`view`](Self::view). No other part made from this root shares an element with this one.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub unsafe fn view_mut<E, P, const N: usize, const RANK: usize>(
        &self,
        _: Cursor<E, P>,
        part: &Part<N, RANK>,
        domain: &Domain<RANK>,
    ) -> Result<M::ViewMut, Error>
    where
        M: Memory<'a, E, RANK>,
    {
        let descriptor = part.descriptor(domain, size_of::<E>())?;
        part.check_distinct(descriptor)?;
        // SAFETY: as in `view`, and the elements have just been found to be distinct.
        Ok(unsafe { self.memory.view_mut(descriptor) })
    }
}

impl<T, const WRITES: bool> Root<'_, T, 0, WRITES> {
    #[inline]
    fn of_array(array: NonNull<T>) -> Self {
        Self { memory: Host(array.cast()), origin: 0, axes: [], types: PhantomData }
    }
}

impl<T, const WRITES: bool> Root<'_, T, 1, WRITES> {
    #[inline]
    fn of_slice(slice: NonNull<[T]>) -> Self {
        let axes = [BaseAxis { len: slice.len(), stride: size_of::<T>() as isize, lower: 0 }];
        Self { memory: Host(slice.cast()), origin: 0, axes, types: PhantomData }
    }
}

/// Implements `Base` or `BaseMut` for each type, with the root that follows it.
macro_rules! bases {
    ($trait:ident::$method:ident(&$($mut:ident)?) {}) => {};
    ($trait:ident::$method:ident(&$($mut:ident)?) {
        [$($generics:tt)*] $base:ty => $root:ty, |$this:ident| $borrow:expr; $($rest:tt)*
    }) => {
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> $trait for $base {
            type Root<'a> = $root where Self: 'a;

            #[inline]
            fn $method(&$($mut)? self) -> Self::Root<'_> {
                let $this = self;
                $borrow
            }
        }
        bases!($trait::$method(&$($mut)?) { $($rest)* });
    };
}

/// The root of a section, which is borrowed as long, and as exclusively, as the `bases!` row says.
macro_rules! section_root {
    ($section:expr, $lower:expr) => {
        // SAFETY: a section holds valid elements, and a `SectionMut` holds each of them once. Only
        // a `Section`, which is `Copy`, gives a root that outlives the borrow of itself.
        unsafe { Root::within(Host($section.base()), $section.descriptor(), $lower) }
    };
}

bases!(Base::root(&) {
    [T, const LEN: usize] [T; LEN] => Root<'a, [T; LEN], 0, false>, |array| Root::of_array(array.into());
    [T] [T] => Root<'a, T, 1, false>, |slice| Root::of_slice(slice.into());
    ['s, T, const RANK: usize] Section<'s, T, RANK> => Root<'s, T, RANK, false>,
        |section| section_root!(section, [0; RANK]);
    [T, const RANK: usize] SectionMut<'_, T, RANK> => Root<'a, T, RANK, false>,
        |section| section_root!(section, [0; RANK]);
    ['s, T, const RANK: usize] Shifted<Section<'s, T, RANK>, RANK> => Root<'s, T, RANK, false, AnyStart>,
        |shifted| section_root!(shifted.section, shifted.lower);
    [T, const RANK: usize] Shifted<SectionMut<'_, T, RANK>, RANK> => Root<'a, T, RANK, false, AnyStart>,
        |shifted| section_root!(shifted.section, shifted.lower);
});

bases!(BaseMut::root_mut(&mut) {
    [T, const LEN: usize] [T; LEN] => Root<'a, [T; LEN], 0, true>, |array| Root::of_array(array.into());
    [T] [T] => Root<'a, T, 1, true>, |slice| Root::of_slice(slice.into());
    [T, const RANK: usize] SectionMut<'_, T, RANK> => Root<'a, T, RANK, true>,
        |section| section_root!(section, [0; RANK]);
    [T, const RANK: usize] Shifted<SectionMut<'_, T, RANK>, RANK> => Root<'a, T, RANK, true, AnyStart>,
        |shifted| section_root!(shifted.section, shifted.lower);
});
