//! The `image` crate's buffers as bases, and sections as new buffers.

use alloc::vec::Vec;
use core::ops::{Deref, DerefMut};

use image::{ImageBuffer, Pixel};

use crate::{AsSection, AsSectionMut, Error, Section, SectionMut};

const FITS: &str = "an `ImageBuffer` has room for its pixels";

/// The rows, columns and channels of `image`, and how many samples they come to. Its container may
/// have more.
#[inline]
fn shape<P: Pixel, C: Deref<Target = [P::Subpixel]>>(
    image: &ImageBuffer<P, C>,
) -> ([usize; 3], usize) {
    let shape = [image.height() as usize, image.width() as usize, P::CHANNEL_COUNT.into()];
    (shape, shape.iter().product())
}

/// The axes are the row, the column and the channel.
///
/// ```
/// let picture = image::RgbImage::from_fn(3, 2, |x, y| image::Rgb([x as u8, y as u8, 9]));
/// assert_eq!(stridewise::section![picture[1][::-1][0]], [2, 1, 0]);
/// ```
impl<P: Pixel, C: Deref<Target = [P::Subpixel]>> AsSection for ImageBuffer<P, C> {
    type Section<'a>
        = Section<'a, P::Subpixel, 3>
    where
        Self: 'a;

    #[inline]
    fn as_section(&self) -> Self::Section<'_> {
        let (shape, len) = shape(self);
        Section::new(&(**self)[..len], shape).expect(FITS)
    }
}

/// ```
/// let mut picture = image::RgbImage::from_pixel(3, 2, image::Rgb([1, 2, 3]));
/// stridewise::section![picture[..][..][::-1] = picture[..][..][..]];
/// assert_eq!(picture[(0, 0)], image::Rgb([3, 2, 1]));
/// ```
impl<P: Pixel, C: DerefMut<Target = [P::Subpixel]>> AsSectionMut for ImageBuffer<P, C> {
    type SectionMut<'a>
        = SectionMut<'a, P::Subpixel, 3>
    where
        Self: 'a;

    #[inline]
    fn as_section_mut(&mut self) -> Self::SectionMut<'_> {
        let (shape, len) = shape(self);
        SectionMut::new(&mut (**self)[..len], shape).expect(FITS)
    }
}

/// A copy of a section whose axes are the row, the column and the channel.
///
/// # Errors
/// [`Error::BadArgument`] if the last axis is not as long as a pixel, or another passes `u32::MAX`.
///
/// ```
/// use image::{GrayImage, Rgb, RgbImage};
///
/// let picture = RgbImage::from_pixel(640, 480, Rgb([1, 2, 3]));
/// let green = GrayImage::try_from(stridewise::section![picture[::2][::2][1:2]])?;
/// assert_eq!((green.dimensions(), green[(0, 0)].0), ((320, 240), [2]));
/// # Ok::<(), stridewise::Error>(())
/// ```
impl<P: Pixel> TryFrom<Section<'_, P::Subpixel, 3>> for ImageBuffer<P, Vec<P::Subpixel>> {
    type Error = Error;

    fn try_from(section: Section<'_, P::Subpixel, 3>) -> Result<Self, Error> {
        let shape = section.shape();
        let refusal = |axis: usize, rule, limit: u32| Error::BadArgument {
            call: "converting to an image",
            argument: "shape",
            entry: Some(axis),
            value: shape[axis] as i128,
            rule,
            limit: limit.into(),
        };
        if shape[2] != usize::from(P::CHANNEL_COUNT) {
            return Err(refusal(
                2,
                "the number of channels in a pixel is",
                P::CHANNEL_COUNT.into(),
            ));
        }
        let side =
            |axis| u32::try_from(shape[axis]).map_err(|_| refusal(axis, "the most is", u32::MAX));
        let (height, width) = (side(0)?, side(1)?);
        let too_wide =
            Error::Overflow { what: "size", count: width.into(), each: shape[2] as i128 };
        Self::from_raw(width, height, section.to_vec()).ok_or(too_wide)
    }
}
