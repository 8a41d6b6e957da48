//! Other containers as bases.

use super::root::{AnyStart, Base, BaseMut, Host, Root};
use crate::{Section, SectionMut, Shifted};

/// A strided container, which is a base of [`section!`](crate::section) by lending its elements.
///
/// The trait is safe to implement: the view that it gives has been checked, and every subscript is
/// checked against that view. Anything that derefs to the container is a base too.
///
/// ```
/// use stridewise::{AsSection, Section, section};
///
/// /// Rows that are padded to `pitch`.
/// struct Frame { pixels: Vec<u8>, height: usize, width: usize, pitch: isize }
///
/// impl AsSection for Frame {
///     type Section<'a> = Section<'a, u8, 2>;
///
///     fn as_section(&self) -> Self::Section<'_> {
///         Section::with_strides(&self.pixels, 0, [self.height, self.width], [self.pitch, 1]).unwrap()
///     }
/// }
///
/// let frame = Frame { pixels: vec![1, 2, 0, 3, 4, 0], height: 2, width: 2, pitch: 3 };
/// assert_eq!(section![frame[::-1][..]].to_vec(), [3, 4, 1, 2]);
/// ```
pub trait AsSection {
    /// A [`Section`], or a [`Shifted`] one if the indices do not start at 0. That of a container
    /// which is itself a view may have the lifetime of the data in place of `'a`.
    type Section<'a>: View<false>
    where
        Self: 'a;

    /// All the elements.
    ///
    /// ```
    /// # #[cfg(feature = "ndarray")] {
    /// use stridewise::{AsSection, Pack};
    ///
    /// let array = ndarray::array![[1u8, 2], [3, 4]];
    /// assert_eq!(array.as_section().transposed().pack_to_vec(), [1, 3, 2, 4]);
    /// # }
    /// ```
    fn as_section(&self) -> Self::Section<'_>;
}

/// A strided container that [`section!`](crate::section) can write to.
///
/// ```
/// use stridewise::{AsSectionMut, SectionMut, Shifted, section};
///
/// /// Fortran's `a(1:2, 1:3)`.
/// struct Fortran([i32; 6]);
///
/// impl AsSectionMut for Fortran {
///     type SectionMut<'a> = Shifted<SectionMut<'a, i32, 2>, 2>;
///
///     fn as_section_mut(&mut self) -> Self::SectionMut<'_> {
///         SectionMut::column_major(&mut self.0, [2, 3]).unwrap().with_lower_bounds([1, 1])
///     }
/// }
///
/// let mut a = Fortran([0; 6]);
/// section![a[2][1:=2] = 7];
/// assert_eq!(a.0, [0, 7, 0, 7, 0, 0]);
/// ```
pub trait AsSectionMut {
    /// A [`SectionMut`], or a [`Shifted`] one.
    type SectionMut<'a>: View<true>
    where
        Self: 'a;

    /// All the elements.
    ///
    /// ```
    /// # #[cfg(feature = "ndarray")] {
    /// use stridewise::{AsSectionMut, Unpack};
    ///
    /// let mut array = ndarray::Array2::<u8>::zeros((2, 2));
    /// array.as_section_mut().unpack(&[1, 2, 3, 4]).unwrap();
    /// assert_eq!(array, ndarray::array![[1, 2], [3, 4]]);
    /// # }
    /// ```
    fn as_section_mut(&mut self) -> Self::SectionMut<'_>;
}

/// A view that a container may lend, which is exclusive if `WRITES`.
#[allow(unnameable_types, reason = "users must not implement it")]
#[diagnostic::on_unimplemented(
    message = "a container cannot lend its elements as `{Self}`",
    note = "`AsSection` gives a `Section`, and `AsSectionMut` a `SectionMut`; either may be `Shifted`"
)]
pub trait View<const WRITES: bool> {
    type Root;

    fn into_root(self) -> Self::Root;
}

macro_rules! views {
    ($($Section:ident: $writes:literal),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<'a, T, const RANK: usize> View<$writes> for $Section<'a, T, RANK> {
            type Root = Root<'a, T, RANK, $writes>;

            #[inline]
            fn into_root(self) -> Self::Root {
                // SAFETY: the view's borrow passes to the root, and a `SectionMut` holds each
                // element once.
                unsafe { Root::within(Host(self.base()), self.descriptor(), [0; RANK]) }
            }
        }

        #[diagnostic::do_not_recommend]
        impl<'a, T, const RANK: usize> View<$writes> for Shifted<$Section<'a, T, RANK>, RANK> {
            type Root = Root<'a, T, RANK, $writes, AnyStart>;

            #[inline]
            fn into_root(self) -> Self::Root {
                // SAFETY: as above.
                unsafe { Root::within(Host(self.section.base()), self.section.descriptor(), self.lower) }
            }
        }
    )*};
}
views!(Section: false, SectionMut: true);

#[diagnostic::do_not_recommend]
impl<C: AsSection + ?Sized> Base for C {
    type Root<'a>
        = <C::Section<'a> as View<false>>::Root
    where
        Self: 'a;

    #[inline]
    fn root(&self) -> Self::Root<'_> {
        self.as_section().into_root()
    }
}

#[diagnostic::do_not_recommend]
impl<C: AsSectionMut + ?Sized> BaseMut for C {
    type Root<'a>
        = <C::SectionMut<'a> as View<true>>::Root
    where
        Self: 'a;

    #[inline]
    fn root_mut(&mut self) -> Self::Root<'_> {
        self.as_section_mut().into_root()
    }
}
