//! The same bytes as elements of another type.

use core::array::from_fn;

use zerocopy::{FromBytes, Immutable, IntoBytes};

use super::axes::{OneAbove, Rank};
use super::{Section, SectionMut};
use crate::describe::byte_size;
use crate::{Descriptor, Error};

fn refusal(
    call: &'static str,
    (argument, entry, value): (&'static str, Option<usize>, i128),
    (rule, limit): (&'static str, usize),
) -> Error {
    Error::BadArgument { call, argument, entry, value, rule, limit: limit as i128 }
}

/// `arrays`, with an axis for the `len` elements of `size` bytes in each.
#[inline]
#[track_caller]
fn with_array_axis<const RANK: usize, const HIGHER: usize>(
    arrays: Descriptor<RANK>,
    len: usize,
    size: usize,
) -> Descriptor<HIGHER> {
    let shape = from_fn(|axis| arrays.shape().get(axis).copied().unwrap_or(len));
    let strides = from_fn(|axis| arrays.strides().get(axis).copied().unwrap_or(size as isize));
    Descriptor::strided(size, arrays.offset(), shape, strides).unwrap_or_else(|error| error.panic())
}

/// `elements`, with their last axis as arrays of `len`, which is not 0.
#[inline]
fn without_array_axis<const RANK: usize, const LOWER: usize>(
    elements: Descriptor<RANK>,
    len: usize,
) -> Result<Descriptor<LOWER>, Error> {
    const CALL: &str = "into_arrays";
    let (shape, strides) = (elements.shape(), elements.strides());
    if shape[LOWER] != len {
        let given = ("shape", Some(LOWER), shape[LOWER] as i128);
        return Err(refusal(CALL, given, ("the arrays have length", len)));
    }
    check_dense(CALL, elements)?;
    let size = byte_size(len, elements.elem_size())?;
    let (shape, strides) = (from_fn(|axis| shape[axis]), from_fn(|axis| strides[axis]));
    Ok(Descriptor::from_parts(size, elements.offset(), shape, strides))
}

/// Checks that the elements along the last axis, which exists, lie in order with no gaps.
#[inline]
fn check_dense<const RANK: usize>(call: &'static str, of: Descriptor<RANK>) -> Result<(), Error> {
    let (last, size) = (RANK - 1, of.elem_size());
    let stride = of.strides()[last];
    if of.size() == 0 || of.shape()[last] == 1 || stride == size as isize {
        return Ok(());
    }
    let rule = "the last axis must have no gaps, and the element's size is";
    Err(refusal(call, ("byte stride", Some(last), stride as i128), (rule, size)))
}

/// The bytes of `section`, as aligned `U`s.
#[inline]
fn cast<T, U, const RANK: usize>(section: Section<'_, T, RANK>) -> Result<Descriptor<RANK>, Error> {
    const CALL: &str = "cast";
    const {
        let is_resized = size_of::<T>() != size_of::<U>();
        assert!(size_of::<T>() > 0 && size_of::<U>() > 0, "`cast` needs elements that have a size");
        assert!(RANK > 0 || !is_resized, "`cast` needs an axis to change the size of an element");
    }
    let (old, size, align) = (section.descriptor(), size_of::<U>(), align_of::<U>());
    let (mut shape, mut strides) = (old.shape(), old.strides());
    if size != size_of::<T>() {
        check_dense(CALL, old)?;
        let row = byte_size(shape[RANK - 1], size_of::<T>())?;
        if !row.is_multiple_of(size) {
            let given = ("the last axis's size in bytes", None, row as i128);
            return Err(refusal(CALL, given, ("whole elements come to a multiple of", size)));
        }
        (shape[RANK - 1], strides[RANK - 1]) = (row / size, size as isize);
    }
    if !old.is_empty() {
        let rule = "only `Unalign<_>` and the like can lie anywhere, and this type's alignment is";
        let past = section.as_ptr().addr() % align;
        if past != 0 {
            let given =
                ("the first element's distance from an aligned address", None, past as i128);
            return Err(refusal(CALL, given, (rule, align)));
        }
        let is_askew = |&axis: &usize| shape[axis] > 1 && strides[axis] % align as isize != 0;
        if let Some(axis) = (0..RANK).find(is_askew) {
            let given = ("byte stride", Some(axis), strides[axis] as i128);
            return Err(refusal(CALL, given, (rule, align)));
        }
    }
    Ok(Descriptor::from_parts(size, old.offset(), shape, strides))
}

/// The casts of both views, each with its example. `cast` has the bounds that its borrow needs.
macro_rules! casts {
    (
        $Section:ident, $into_elements:literal, $into_arrays:literal,
        $cast:literal where T: $($from:path),*; U: $($to:path),*
    ) => {
        impl<'a, T, const N: usize, const RANK: usize> $Section<'a, [T; N], RANK> {
            /// The elements of the arrays, which become a last axis of length `N`. It undoes
            /// [`into_arrays`](Self::into_arrays).
            ///
            /// # Panics
            /// If the elements have no size, and there are more than `usize::MAX`.
            ///
            #[doc = concat!("```\n", $into_elements, "\n```")]
            #[inline]
            #[track_caller]
            pub fn into_elements<const HIGHER: usize>(self) -> $Section<'a, T, HIGHER>
            where
                Rank<RANK>: OneBelow<HIGHER>,
            {
                let descriptor = with_array_axis(self.descriptor(), N, size_of::<T>());
                // SAFETY: these are the elements of the arrays, each as often as its array.
                unsafe { $Section::from_parts(self.base(), descriptor) }
            }
        }

        impl<'a, T, const RANK: usize> $Section<'a, T, RANK> {
            /// The last axis as arrays `[T; N]`, which are the elements of a view without it.
            ///
            /// # Errors
            /// [`Error::BadArgument`] unless that axis has length `N`, in order and with no gaps.
            ///
            #[doc = example!(table: $Section, $into_arrays)]
            #[inline]
            pub fn into_arrays<const N: usize, const LOWER: usize>(
                self,
            ) -> Result<$Section<'a, [T; N], LOWER>, Error>
            where
                Rank<RANK>: OneAbove<LOWER>,
            {
                const { assert!(N > 0, "an axis of length 0 has no place for arrays to lie") };
                let descriptor = without_array_axis(self.descriptor(), N)?;
                // SAFETY: `without_array_axis` found each array to be `N` of the elements, back
                // to back.
                Ok(unsafe { $Section::from_parts(self.base(), descriptor) })
            }

            /// The same bytes as elements of type `U`, as NumPy's `view` gives them. If a `U` has
            /// another size, the length of the last axis changes to match.
            ///
            /// zerocopy's `Unalign<U>` and its `byteorder` types can lie at any address.
            ///
            /// # Errors
            /// [`Error::BadArgument`] if a `U` would not be aligned, or if the sizes differ and the
            /// last axis has gaps, is reversed, or is not a whole number of `U`s.
            ///
            #[doc = concat!("```\n", $cast, "\n# Ok::<(), stridewise::Error>(())\n```")]
            #[inline]
            pub fn cast<U>(self) -> Result<$Section<'a, U, RANK>, Error>
            where
                T: $($from +)*,
                U: $($to +)*,
            {
                let (base, descriptor) = (self.base(), cast::<T, U, RANK>(self.into())?);
                // SAFETY: `cast` found aligned `U`s in the elements' bytes, each byte as often as
                // before. By the bounds, whatever can be read or written there is valid as both.
                Ok(unsafe { $Section::from_parts(base, descriptor) })
            }
        }
    };
}

casts!(
    Section,
    "let pixels = stridewise::Section::from(&[[1, 2, 3], [4, 5, 6]]);
assert_eq!(pixels.into_elements().transposed().to_vec(), [1, 4, 2, 5, 3, 6]);",
    "assert_eq!(table.into_arrays()?, [[0, 1, 2], [3, 4, 5]]);",
    "use zerocopy::{BigEndian, U16};

let file = [b'#', 0, 1, 1, 0];
let samples = stridewise::section![file[1:]].cast::<U16<BigEndian>>()?;
assert_eq!([samples[0].get(), samples[1].get()], [1, 256]);"
    where T: IntoBytes, Immutable; U: FromBytes, Immutable
);

casts!(
    SectionMut,
    "let mut pixels = [[1, 2, 3], [4, 5, 6]];
stridewise::SectionMut::from(&mut pixels).into_elements().index_axis(1, 2).unwrap().fill(0);
assert_eq!(pixels, [[1, 2, 0], [4, 5, 0]]);",
    "table.into_arrays()?.fill([7, 8, 9]);
assert_eq!(data, [7, 8, 9, 7, 8, 9]);",
    "let mut samples = [-1.5f32, -2.5, -3.5];
let mut bits = stridewise::section![mut samples[::2]].cast::<u32>()?;
stridewise::section![bits[..] &= u32::MAX >> 1];
assert_eq!(samples, [1.5, -2.5, 3.5]);"
    where T: IntoBytes, FromBytes; U: IntoBytes, FromBytes
);

#[allow(unnameable_types, reason = "users must not implement it")]
mod sealed {
    /// Lets the compiler work out `RANK + 1`, which a signature cannot say.
    #[diagnostic::on_unimplemented(
        message = "adding an axis to this section does not give rank {HIGHER}",
        note = "the rank must be a number from 0 to 11"
    )]
    pub trait OneBelow<const HIGHER: usize> {}

    macro_rules! ranks {
        ($($lower:literal)*) => {$(impl OneBelow<{ $lower + 1 }> for super::Rank<$lower> {})*};
    }
    ranks!(0 1 2 3 4 5 6 7 8 9 10 11);
}
use sealed::OneBelow;
