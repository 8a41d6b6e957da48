//! A section of a type, to be applied to its values later.

use core::fmt;
use core::ptr::NonNull;

use super::Invariant;
use crate::{Descriptor, Section, SectionMut};

/// The elements of type `T` that `section![<A>[…]]` selects from any `A`. It holds no data, and can
/// be a `const`.
///
/// ```
/// use stridewise::{Selection, section};
///
/// type Grid = [[i32; 4]; 3];
/// const EAST: Selection<Grid, i32, 1> = section![<Grid>[..][^1]];
///
/// let mut grid: Grid = [[0; 4]; 3];
/// EAST.of_mut(&mut grid).fill(7);
/// assert_eq!(grid[1], [0, 0, 0, 7]);
/// assert_eq!(EAST.of(&grid).to_vec(), [7, 7, 7]);
/// assert_eq!(EAST.descriptor().offset(), 12);
/// ```
pub struct Selection<A, T, const RANK: usize> {
    // Invariant: it places distinct, aligned `T`s inside any `A`.
    pub(super) descriptor: Descriptor<RANK>,
    pub(super) types: Invariant<(A, T)>,
}

impl<A, T, const RANK: usize> Selection<A, T, RANK> {
    /// The selected elements of `array`.
    ///
    /// ```
    /// let east = stridewise::section![<[[i32; 2]; 2]>[..][^1]];
    /// assert_eq!(east.of(&[[1, 2], [3, 4]]), [2, 4]);
    /// ```
    #[inline(always)]
    pub const fn of<'a>(&self, array: &'a A) -> Section<'a, T, RANK> {
        let base = NonNull::new(core::ptr::from_ref(array).cast_mut()).unwrap();
        // SAFETY: by the invariant the elements are inside `array`, which is borrowed for `'a`.
        unsafe { Section::from_parts(base.cast(), self.descriptor) }
    }

    /// The selected elements of `array`, to write to.
    ///
    /// ```
    /// let east = stridewise::section![<[[i32; 2]; 2]>[..][^1]];
    /// let mut grid = [[1, 2], [3, 4]];
    /// east.of_mut(&mut grid).fill(0);
    /// assert_eq!(grid, [[1, 0], [3, 0]]);
    /// ```
    #[inline(always)]
    pub const fn of_mut<'a>(&self, array: &'a mut A) -> SectionMut<'a, T, RANK> {
        let base = NonNull::new(core::ptr::from_mut(array)).unwrap();
        // SAFETY: by the invariant the elements are distinct and inside `array`, which is borrowed
        // exclusively for `'a`.
        unsafe { SectionMut::from_parts(base.cast(), self.descriptor) }
    }

    /// Where the elements lie, counted from the start of an `A`.
    ///
    /// ```
    /// let east = stridewise::section![<[[i32; 2]; 2]>[..][^1]];
    /// assert_eq!((east.descriptor().offset(), east.descriptor().strides()), (4, [8]));
    /// ```
    #[inline(always)]
    pub const fn descriptor(&self) -> Descriptor<RANK> {
        self.descriptor
    }
}

impl<A, T, const RANK: usize> Clone for Selection<A, T, RANK> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<A, T, const RANK: usize> Copy for Selection<A, T, RANK> {}

impl<A, T, const RANK: usize> fmt::Debug for Selection<A, T, RANK> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Selection").field(&self.descriptor).finish()
    }
}
