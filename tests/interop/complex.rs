#![cfg(feature = "num-complex")]

use num_complex::Complex;
use stridewise::{Datatype, Layout, Pack, Unpack, section};

#[test]
fn each_part_is_swapped_on_its_own_in_big_endian() {
    let wave = [Complex::new(1.0f32, -2.0), Complex::new(9.0, 9.0), Complex::new(0.5, 4.0)];
    let mut bytes = [0; 16];
    section![wave[::2]].packer().big_endian().read(&mut bytes);
    assert_eq!(bytes[..], [1.0f32, -2.0, 0.5, 4.0].map(f32::to_be_bytes).concat());

    let mut back = [Complex::new(0.0f32, 0.0); 2];
    back.unpacker().big_endian().write(&bytes).unwrap();
    assert_eq!(back, [wave[0], wave[2]]);
}

#[test]
fn a_complex_number_is_a_pair_with_fields() {
    assert_eq!(Complex::<f64>::LAYOUT.signature(), <[f64; 2]>::LAYOUT.signature());
    let wave = [Complex::new(1i16, 2), Complex::new(3, 4)];
    assert_eq!(section![wave[..].im].pack_to_vec(), [2i16, 4].pack_to_vec());

    let mut flags = Complex::new(false, false);
    assert!(flags.unpack(&[1, 2]).is_err());
    assert_eq!(flags, Complex::new(false, false));
}

#[test]
fn a_plan_lies_over_complex_numbers() {
    let mut z = [1.0, 2.0, 3.0].map(|re| Complex::<f64>::new(re, -re));
    let ends = Layout::vector(2, 1, 2, <Complex<f64>>::LAYOUT).commit();
    let bytes = ends.over(&z, 0, 1).unwrap().pack_to_vec();
    assert_eq!(bytes, [1.0, -1.0, 3.0, -3.0f64].pack_to_vec());
    ends.over_mut(&mut z, 0, 1).unwrap().unpack(&[5.0, 6.0, 7.0, 8.0f64].pack_to_vec()).unwrap();
    assert_eq!(z.map(|z| (z.re, z.im)), [(5.0, 6.0), (2.0, -2.0), (7.0, 8.0)]);
}
