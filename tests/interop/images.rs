#![cfg(feature = "image")]

use image::{GrayImage, ImageBuffer, Luma, Rgb, RgbImage, imageops};
use stridewise::{AsSection, Section, section, try_section};

fn picture() -> RgbImage {
    RgbImage::from_fn(40, 30, |x, y| Rgb([x as u8, y as u8, (x * y) as u8]))
}

#[test]
fn crops_flips_and_turns_equal_the_crates_own() {
    let mut picture = picture();
    let crop = imageops::crop_imm(&picture, 5, 10, 20, 8).to_image();
    let flipped = RgbImage::try_from(section![picture[10:18][24:4:-1][..]]).unwrap();
    assert_eq!(flipped, imageops::flip_horizontal(&crop));

    let turned = section![picture[::-1][..][..]].permuted([1, 0, 2]).unwrap();
    assert_eq!(RgbImage::try_from(turned).unwrap(), imageops::rotate90(&picture));

    let expected = imageops::flip_vertical(&picture);
    section![picture[..][..][..] = picture[::-1][..][..]];
    assert_eq!(picture, expected);
}

#[test]
fn a_borrowed_buffer_is_a_base_and_its_spare_samples_are_not() {
    let mut samples = [1u16, 2, 3, 4, 5];
    let mut grey = ImageBuffer::<Luma<u16>, _>::from_raw(2, 2, &mut samples[..]).unwrap();
    assert_eq!(grey.as_section().shape(), [2, 2, 1]);
    section![grey[..][..][0] *= 10];
    assert_eq!(
        try_section![grey[2][..][0]].unwrap_err().to_string(),
        "axis 0: index 2 is past length 2"
    );
    assert_eq!(samples, [10, 20, 30, 40, 5]);
    assert!(section![RgbImage::new(0, 7)[..][..][..]].is_empty());
    assert_eq!(section![(*picture())[3:6]], [1, 0, 0]);
}

#[test]
fn a_section_of_another_shape_is_not_an_image() {
    assert_eq!(
        GrayImage::try_from(picture().as_section()).unwrap_err().to_string(),
        "converting to an image: shape[2] is 3, but the number of channels in a pixel is 1"
    );
    let vast = Section::<u8, 3>::with_strides(&[], 0, [0, usize::MAX, 3], [0; 3]).unwrap();
    assert!(RgbImage::try_from(vast).is_err());
}

#[test]
fn pixels_pack_as_their_channels() {
    use stridewise::{Datatype, Pack};

    #[derive(Datatype)]
    struct Brush(image::Rgb<u8>, Option<image::LumaA<u16>>);
    let mut bytes = [0; 8];
    Brush(image::Rgb([1, 2, 3]), Some(image::LumaA([4, 5]))).pack_big_endian(&mut bytes).unwrap();
    assert_eq!(bytes, [1, 2, 3, 1, 0, 4, 0, 5]);
}
