//! The strides that give the same elements, in the same order, another shape.

use super::descriptor::element_count;
use super::{Descriptor, Error};

impl<const RANK: usize> Descriptor<RANK> {
    /// Describes the same elements, in the same order, with another shape.
    ///
    /// # Errors
    /// If the number of elements differs, or [`Error::Reshape`] if no strides can do it.
    ///
    /// ```
    /// let rows = stridewise::Descriptor::new(8, [2, 6])?.slice_axis(1, 0..4, 1)?;
    /// assert_eq!(rows.reshape([2, 2, 2])?.strides(), [48, 16, 8]);
    /// # Ok::<(), stridewise::Error>(())
    /// ```
    #[inline]
    pub fn reshape<const NEW: usize>(self, shape: [usize; NEW]) -> Result<Descriptor<NEW>, Error> {
        let mut strides = [0; NEW];
        find_strides(self.elem_size(), (&self.shape(), &self.strides()), (&shape, &mut strides))?;
        Ok(Descriptor::from_parts(self.elem_size(), self.offset(), shape, strides))
    }
}

/// Fills in the `strides` of `shape`. The old axes are those of a descriptor.
#[inline]
pub(super) fn find_strides(
    elem_size: usize,
    (old_shape, old_strides): (&[usize], &[isize]),
    (shape, strides): (&[usize], &mut [isize]),
) -> Result<(), Error> {
    let count = element_count(old_shape).expect("a descriptor's count fits");
    if element_count(shape) != Some(count) {
        return Err(Error::BadArgument {
            call: "reshape",
            argument: "the new number of elements",
            entry: None,
            value: shape.iter().fold(1i128, |all, &len| all.saturating_mul(len as i128)),
            rule: "the section has",
            limit: count as i128,
        });
    }
    if count == 0 {
        return Ok(());
    }
    // From the last axis outwards, the new axes divide up `left` steps of `stride` bytes. Where a
    // length does not divide those, they must go on into the next old axis.
    let mut old_axes = (0..old_shape.len()).rev().filter(|&axis| old_shape[axis] > 1);
    let (mut left, mut stride, mut inner) = (1, elem_size as i128, 0);
    for (&len, new_stride) in shape.iter().zip(strides).rev() {
        while left % len != 0 {
            let outer = old_axes.next().expect("the counts agree");
            let (actual, needed) = (old_strides[outer], stride * left as i128);
            if left == 1 {
                stride = actual as i128;
            } else if actual as i128 != needed {
                return Err(Error::Reshape { outer, inner, actual, needed });
            }
            (left, inner) = (left * old_shape[outer], outer);
        }
        // Only an axis of length 1, whose stride is never taken, can have one that does not fit.
        *new_stride = isize::try_from(stride).unwrap_or(0);
        (left, stride) = (left / len, stride * len as i128);
    }
    Ok(())
}
