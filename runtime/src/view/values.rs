//! Printing and comparing sections by their values.

use core::fmt::{self, Debug};

use super::{Section, SectionMut};

/// The elements whose indices begin with `index[..axis]`, as nested lists.
struct Nested<'a, T, const RANK: usize> {
    section: Section<'a, T, RANK>,
    index: [usize; RANK],
    axis: usize,
}

impl<T: Debug, const RANK: usize> Debug for Nested<'_, T, RANK> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { section, mut index, axis } = *self;
        if axis == RANK {
            return section[index].fmt(f);
        }
        // An empty section can have any number of empty rows.
        let len = if section.is_empty() { 0 } else { section.shape()[axis] };
        let rows = (0..len).map(|row| {
            index[axis] = row;
            Self { section, index, axis: axis + 1 }
        });
        f.debug_list().entries(rows).finish()
    }
}

/// Writes a level of lists for each axis from `axis` on. Those before it have length 1.
pub(super) fn write_nested<T: Debug, const RANK: usize>(
    f: &mut fmt::Formatter<'_>,
    section: Section<'_, T, RANK>,
    axis: usize,
) -> fmt::Result {
    Nested { section, index: [0; RANK], axis }.fmt(f)
}

impl<T: Debug, const RANK: usize> Debug for Section<'_, T, RANK> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_nested(f, *self, 0)
    }
}

impl<T: Debug, const RANK: usize> Debug for SectionMut<'_, T, RANK> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_section().fmt(f)
    }
}

macro_rules! equality {
    ($($Section:ident),*) => {$(
        equality!(@section $Section == Section);
        equality!(@section $Section == SectionMut);
        equality!(@list $Section == [U]);
        equality!(@list $Section == &[U]);
        equality!(@list $Section == [U; N], N);
        #[cfg(feature = "alloc")]
        equality!(@list $Section == alloc::vec::Vec<U>);

        impl<T: Eq, const RANK: usize> Eq for $Section<'_, T, RANK> {}
    )*};
    (@section $Left:ident == $Right:ident) => {
        /// Sections are equal if their shapes and values are, whatever their strides.
        impl<T: PartialEq<U>, U, const RANK: usize> PartialEq<$Right<'_, U, RANK>>
            for $Left<'_, T, RANK>
        {
            fn eq(&self, other: &$Right<'_, U, RANK>) -> bool {
                self.shape() == other.shape() && self.iter().eq(other)
            }
        }
    };
    (@list $Left:ident == $List:ty $(, $N:ident)?) => {
        impl<T: PartialEq<U>, U $(, const $N: usize)?> PartialEq<$List> for $Left<'_, T, 1> {
            fn eq(&self, other: &$List) -> bool {
                *self == Section::from(&other[..])
            }
        }
    };
}
equality!(Section, SectionMut);
