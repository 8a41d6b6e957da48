//! The statements of image and audio code.

use ndarray::{ArrayView, ArrayViewMut, Zip, s};
use stridewise::{Section, SectionMut, section};
use stridewise_bench::names::NDARRAY;

use crate::Table;
use crate::row::{OURS, Row, enter};

fn grey(r: u8, g: u8, b: u8) -> u8 {
    ((77 * u16::from(r) + 150 * u16::from(g) + 29 * u16::from(b)) >> 8) as u8
}

fn normalised(sample: u8) -> f32 {
    (f32::from(sample) - 128.0) * 0.0078125
}

fn mixed(left: i16, right: i16) -> i16 {
    ((i32::from(left) + i32::from(right)) >> 1) as i16
}

pub fn add(table: &mut Table) {
    let ([h, w], n) = (table.pick([120, 160], [6000, 8000]), table.pick(10_000, 1 << 25));

    let mut row =
        Row::new("swap_in_place", [h, w], (0, 3 * h * w), |_: &[u8], rgb: &mut [u8], _| {
            rgb.as_chunks_mut::<3>().0.iter_mut().for_each(|pixel| pixel.swap(0, 2));
        });
    enter!(row, OURS, |_, rgb, _| ((), rgb.as_chunks_mut::<3>().0) => |(), rgb| section![rgb[..][::-1] = rgb[..][..]]);
    table.add(row);

    let greys = |rgb: &[u8], out: &mut [u8], _| {
        out.iter_mut().zip(rgb.as_chunks().0).for_each(|(out, &[r, g, b])| *out = grey(r, g, b));
    };
    let mut row = Row::new("grey", [h, w], (3 * h * w, h * w), greys);
    enter!(row, OURS, |rgb, out, [h, w]| (Section::new(rgb, [h, w, 3]).unwrap(), SectionMut::new(out, [h, w]).unwrap()) => |rgb, out| {
        section![out[..][..] = grey(rgb[..][..][0], rgb[..][..][1], rgb[..][..][2])]
    });
    enter!(row, NDARRAY, |rgb, out, [h, w]| (ArrayView::from_shape([h * w, 3], rgb).unwrap(), ArrayViewMut::from(out)) => |rgb, out| {
        Zip::from(out).and(rgb.column(0)).and(rgb.column(1)).and(rgb.column(2)).for_each(|out, &r, &g, &b| *out = grey(r, g, b))
    });
    enter!(row, strided, |rgb, out, [h, w]| ([0, 1, 2].map(|at| view(rgb, &[h * w], &[3], at)), view_mut(out, &[h * w], &[1])) => |[ref r, ref g, ref b], out| {
        zip_map3_into(out, r, g, b, grey, serial()).unwrap()
    });
    table.add(row);

    let mut row = Row::new("grey_of_arrays", [h, w], (3 * h * w, h * w), greys);
    enter!(row, OURS, |rgb, out, _| (rgb.as_chunks::<3>().0, out) => |rgb, out| section![out[..] = grey(rgb[..][0], rgb[..][1], rgb[..][2])]);
    table.add(row);

    let mut row =
        Row::new("channel", [h, w], (3 * h * w, h * w), |rgb: &[u8], out: &mut [f32], _| {
            out.iter_mut()
                .zip(rgb.as_chunks::<3>().0)
                .for_each(|(out, pixel)| *out = normalised(pixel[1]));
        });
    enter!(row, OURS, |rgb, out, [h, w]| (Section::new(rgb, [h, w, 3]).unwrap(), SectionMut::new(out, [h, w]).unwrap()) => |rgb, out| {
        section![out[..][..] = normalised(rgb[..][..][1])]
    });
    enter!(row, NDARRAY, |rgb, out, [h, w]| (ArrayView::from_shape([h * w, 3], rgb).unwrap(), ArrayViewMut::from(out)) => |rgb, out| {
        Zip::from(out).and(rgb.column(1)).for_each(|out, &g| *out = normalised(g))
    });
    enter!(row, strided, |rgb, out, [h, w]| (view(rgb, &[h * w], &[3], 1), view_mut(out, &[h * w], &[1])) => |ref g, out| map_into(out, g, normalised, serial()).unwrap());
    table.add(row);

    let mix = |stereo: &[i16], mono: &mut [i16], _| {
        mono.iter_mut()
            .zip(stereo.as_chunks().0)
            .for_each(|(mono, &[left, right])| *mono = mixed(left, right));
    };
    let mut row = Row::new("mix_by_steps", [n], (2 * n, n), mix);
    enter!(row, OURS, |stereo, mono, _| (stereo, mono) => |stereo, mono| section![mono[..] = mixed(stereo[::2], stereo[1::2])]);
    enter!(row, NDARRAY, |stereo, mono, _| (ArrayView::from(stereo), ArrayViewMut::from(mono)) => |stereo, mono| {
        Zip::from(mono).and(stereo.slice(s![..;2])).and(stereo.slice(s![1..;2])).for_each(|mono, &left, &right| *mono = mixed(left, right))
    });
    enter!(row, strided, |stereo, mono, [n]| ([0, 1].map(|at| view(stereo, &[n], &[2], at)), view_mut(mono, &[n], &[1])) => |[ref left, ref right], mono| {
        zip_map2_into(mono, left, right, mixed, serial()).unwrap()
    });
    table.add(row);

    let mut row = Row::new("mix_by_columns", [n], (2 * n, n), mix);
    enter!(row, OURS, |stereo, mono, [n]| (Section::new(stereo, [n, 2]).unwrap(), mono) => |stereo, mono| section![mono[..] = mixed(stereo[..][0], stereo[..][1])]);
    table.add(row);
}
