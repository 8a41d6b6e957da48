//! `[...]` does what a `[..]` for each remaining axis does.

use stridewise::{Section, SectionMut, section, try_section};

use crate::refusal;

fn cube() -> [[[i32; 4]; 3]; 2] {
    std::array::from_fn(|i| {
        std::array::from_fn(|j| std::array::from_fn(|k| (100 * i + 10 * j + k) as i32))
    })
}

#[test]
fn a_view_has_the_rank_that_is_left_on_every_kind_of_base() {
    macro_rules! check {
        ($($base:expr),*) => {$(
            let a = $base;
            assert_eq!(section![a[...]].shape(), [2, 3, 4]);
            assert_eq!(section![a[1][...]], section![a[1][..][..]]);
            assert_eq!(section![a[...][^1]], section![a[..][..][^1]]);
            assert_eq!(section![a[::-1][...][1::2]], section![a[::-1][..][1::2]]);
            assert_eq!(section![a[1][2][...][1:]], section![a[1][2][1:]]);
            assert_eq!(section![a[1][2][3][...]][[]], 123);
        )*};
    }
    let nested = cube();
    let rows = nested.as_flattened();
    check!(
        nested,
        nested.to_vec(),
        Section::new(rows, [2, 3]).unwrap(),
        Section::new(rows.as_flattened(), [2, 3, 4]).unwrap()
    );
}

#[test]
fn it_stops_at_a_field_and_at_a_generic_element() {
    let mut p = [[(1, [2, 3]), (4, [5, 6])]];
    assert_eq!(section![p[...].1[0]].to_vec(), [2, 5]);
    section![mut p[0][1].1[...]].fill(0);
    assert_eq!(p, [[(1, [2, 3]), (4, [0, 0])]]);
    fn shape<T>(a: &[[T; 2]]) -> [usize; 2] {
        section![a[...]].shape()
    }
    assert_eq!(shape(&cube().map(|plane| [plane[0], plane[1]])), [2, 2]);
}

#[test]
fn statements_and_reductions_take_it_beside_names_and_lists() {
    let (a, gain, mut expected) = (cube(), [1, 2, 3, 4], cube());
    let mut flat = vec![0; 24];
    let mut b = SectionMut::column_major(&mut flat, [2, 3, 4]).unwrap();
    section![b[...] = a[...] + 1];
    section![b[...][#c] *= gain[#c]];
    section![expected[..][..][#c] = (a[..][..][#c] + 1) * gain[#c]];
    assert_eq!(b.to_vec(), expected.as_flattened().as_flattened());
    assert_eq!(section![#sum(a[...])], section![#sum(a[..][..][..])]);
    let (mut totals, list) = ([0; 2], [3, 0]);
    section![totals[#c] = #max(a[...][list[#c]])];
    assert_eq!(totals, [123, 120]);
    assert!(section![-a[1][...]].eq(section![-a[1][..][..]]));
}

#[test]
fn parts_that_pad_different_axes_still_overlap() {
    for n in [3, 40] {
        let (mut a, mut b): (Vec<_>, Vec<_>) = ((0..n * n * n).collect(), (0..n * n * n).collect());
        let (mut u, mut v) =
            (SectionMut::new(&mut a, [n; 3]).unwrap(), SectionMut::new(&mut b, [n; 3]).unwrap());
        section![u[...][1] += u[1][...]];
        section![v[..][..][1] += v[1][..][..]];
        assert!(try_section![mut u[...][1], u[2][..][..]].is_err());
        assert!(try_section![mut u[...][1], u[2][..][2]].is_ok());
        assert_eq!(a, b);
    }
    let mut p = [(0, [1, 2, 3])];
    assert!(try_section![mut p[...].1, p[..].1[2]].is_err());
}

#[test]
fn errors_number_the_axes_of_the_base() {
    let (a, mut b, n) = (cube().to_vec(), vec![[0; 4]; 2], 4);
    assert_eq!(refusal(try_section![a[...][n]]), "axis 2: index 4 is past length 4");
    assert_eq!(
        refusal(try_section![b[...] = a[0][...]]),
        "shapes differ on axis 0: length 2 on the left, 3 on the right (`b[...]` against `a[0][...]`)"
    );
}
