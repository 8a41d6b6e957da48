//! Named axes. `tests/generated` compares many more statements with their loops.

use stridewise::{Error, Pack, Section, SectionMut, section, try_section};

use crate::{counting, grid, refusal};

#[test]
fn an_operand_repeats_along_the_names_that_it_lacks() {
    let (force, mass, mut vel) = ([[2.0, 4.0, 6.0], [3.0, 6.0, 9.0]], [2.0, 3.0], [[0.0; 3]; 2]);
    section![vel[#p][#k] += 2.0 * force[#p][#k] / mass[#p]];
    assert_eq!(vel, [[2.0, 4.0, 6.0]; 2]);
    let (mut image, gain) = ([[[1, 1]; 3]; 2], [2, 3]);
    section![image[:][:][#c] *= gain[#c]];
    assert_eq!(image, [[[2, 3]; 3]; 2]);
    section![image[#y][:][:] = gain[#y]];
    assert_eq!(image, [[[2; 2]; 3], [[3; 2]; 3]]);
}

#[test]
fn names_permute_and_take_diagonals_in_place() {
    let mut m = grid::<3, 3>();
    section![m[#i][#j] += m[#j][#i]];
    section![m[#i][#i] = -1];
    assert_eq!(m, [[-1, 11, 22], [11, -1, 33], [22, 33, -1]]);
    let mut m = grid::<70, 70>();
    section![m[#i][#j] = m[#j][#i]];
    assert!((0..70).all(|i| (0..70).all(|j| m[i][j] == (10 * j + i) as i32)));
}

#[test]
fn a_name_is_its_index() {
    let mut table = [[0; 3]; 2];
    section![table[#i][#j] = 10 * #i + #j];
    assert_eq!(table, [[0, 1, 2], [10, 11, 12]]);
    section![table[#i][#j] = Some(1).map_or(0, |one| one + #j) for #j in ^1:0:-1];
    assert_eq!(table, [[0, 2, 3], [10, 2, 3]]);
    assert!(section![#k * #k for #k in -2:=1].eq([4isize, 1, 0, 1]));
    let low = -1;
    assert!(matches!(
        try_section![#k + 0 for #k in low:2],
        Err(Error::NegativeName { index: -1, .. })
    ));
}

#[test]
fn on_a_shifted_base_a_name_follows_its_indices() {
    let (mut data, source) = ([0isize; 4], [1, 2, 4, 8]);
    let mut u = SectionMut::from(&mut data).with_lower_bounds([-1]);
    let v = Section::from(&source).with_lower_bounds([-1]);
    section![u[#i] = #i];
    section![u[#i] += 10 * (v[#i - 1] + v[#i + 1]) for #i in 0:^1];
    assert_eq!(
        refusal(try_section![u[#i] = source[#i]]),
        "`#i` has 4 indices from -1 in `u[#i]`, but 4 indices from 0 in `source[#i]`; to run over a part of each, end with `for #i in lo:hi`"
    );
    assert_eq!(data, [-1, 50, 101, 2]);
}

#[test]
fn lengths_must_agree_unless_a_closed_range_is_given() {
    let (mut a, b, n) = (vec![0; 3], vec![1, 2, 3, 4], 2);
    assert!(
        refusal(try_section![a[#i] = b[#i]])
            .starts_with("`#i` has length 3 in `a[#i]`, but length 4 in `b[#i]`")
    );
    assert!(try_section![a[#i] = b[#i] for #i in 1:].is_err());
    section![a[#i] = b[#i] for #i in 0:n];
    assert_eq!(
        refusal(try_section![a[#i] = b[#i] for #i in 0:n + 2]),
        "axis 0: index 3 is past length 3 (in `a[#i]`)"
    );
    assert_eq!(a, [1, 2, 0]);
}

#[test]
fn both_ends_of_a_sum_are_checked_before_the_first_write() {
    let (x, mut y, far) = (counting::<6>().to_vec(), vec![0; 3], i128::MAX);
    assert_eq!(
        refusal(try_section![y[#i] = x[3 * #i]]),
        "axis 0: index 6 is past length 6 (in `x[3 * #i]`)"
    );
    assert!(
        refusal(try_section![y[#i] = x[1 - #i]]).starts_with("axis 0: index -1 is before index 0")
    );
    assert!(try_section![y[#i] = x[far * (far * #i) - far * #i]].is_err());
    assert!(try_section![y[#i] = x[(1u128 << 64) * #i]].is_err());
    assert_eq!(y, [0; 3]);
    section![y[#i] = x[2 * (2 - #i) + 1]];
    section![y[#i] = x[#i + 100] for #i in 0:0];
    assert_eq!(y, [5, 3, 1]);
}

#[test]
fn a_destination_that_repeats_acts_as_a_scatter() {
    let (frames, hop, mut out) = (grid::<3, 4>(), 2, [0; 8]);
    section![out[hop * #t + #k] += frames[#t][#k]];
    assert_eq!(out, [0, 1, 12, 14, 32, 34, 22, 23]);
    section![out[hop * #t + #k] = frames[#t][#k]];
    assert_eq!(out, [0, 1, 10, 11, 20, 21, 22, 23]);
}

#[test]
fn two_lists_pair_up_or_combine_as_their_names_say() {
    let (w, mut t) = ([0, 1, 2, 0, 1, 1], [[0; 3]; 3]);
    section![t[w[#p]][w[#p + 1]] += 1 for #p in :^1];
    assert_eq!(t, [[0, 2, 0], [0, 1, 1], [1, 0, 0]]);
    let (g, i, j) = (grid::<3, 3>(), [2u8, 0], [1i64, 2]);
    assert_eq!(section![g[i[#p]][j[#p]]].to_vec(), [21, 2]);
    assert_eq!(section![g[i[#p]][j[#q]]].to_vec(), [21, 22, 1, 2]);
    assert_eq!(section![g[i[#p]][j[#p] - 1]].pack_to_vec(), [20, 1].pack_to_vec());
}

#[test]
fn a_view_has_its_axes_in_the_order_that_they_first_appear() {
    let (mut x, g) = (counting::<6>(), grid::<3, 3>());
    assert_eq!(section![g[#i][#i]].to_vec(), [0, 11, 22]);
    let windows = section![x[2 * #t + #k] for #k in 0:3, #t in 0:2];
    assert_eq!(format!("{windows:?}"), "[[0, 1, 2], [2, 3, 4]]");
    assert!(section![g[#j][0] * 100 + g[0][#i] for #i in 1:].eq([1, 2, 1001, 1002, 2001, 2002]));
    assert!(matches!(
        try_section![mut x[2 * #t + #k] for #t in 0:2, #k in 0:3],
        Err(Error::SelfOverlap { offset: 8, .. })
    ));
    section![mut x[3 * #t + #k] for #t in 0:2, #k in 0:2].fill(9);
    assert_eq!(x, [9, 9, 2, 9, 9, 5]);
}

#[test]
fn names_reach_fields() {
    struct Particle {
        pos: [f32; 2],
        mass: f32,
    }
    let p = [Particle { pos: [1.0, 2.0], mass: 2.0 }, Particle { pos: [3.0, 5.0], mass: 1.0 }];
    let mut moment = [0.0; 2];
    section![moment[#k] = #sum(p[#i].mass * p[#i].pos[#k])];
    assert_eq!(moment, [5.0, 9.0]);
}

#[test]
fn a_range_may_be_held_in_a_variable() {
    let (mut g, inner, through, from) = (grid::<4, 4>(), 1..3, 0u8..=2, 2..);
    section![g[@inner][@inner] = -g[@from][@through:2]];
    assert_eq!(g[1..3], [[10, -20, -22, 13], [20, -30, -32, 23]]);
    assert_eq!(section![#sum(g[#i][0]) for #i in inner], 30);
    let past = 1..5;
    assert_eq!(refusal(try_section![g[0][@past]]), "axis 1: 1:5 ends past length 4");
}

#[test]
fn a_loop_too_long_to_count_is_an_error() {
    let n = 1u64 << 40;
    assert!(matches!(
        try_section![#count(#i < #j) for #i in 0:n, #j in 0:n],
        Err(Error::Overflow { .. } | Error::RangeOutOfBounds { .. })
    ));
}

#[test]
fn a_value_is_repeated_along_very_short_rows() {
    for (rows, columns) in [1, 2, 3, 4, 5].into_iter().flat_map(|n| [(9, n), (203, n), (5001, n)]) {
        let data = Vec::from_iter((0..rows * columns).map(|n| (n % 11 + 1) as f32));
        let scales = Vec::from_iter((0..rows).map(|n| (n % 7) as f32));
        let (mut scaled, mut shares) = (vec![0.0; data.len()], data.clone());
        let a = Section::new(&data, [rows, columns]).unwrap();
        let mut b = SectionMut::new(&mut scaled, [rows, columns]).unwrap();
        let mut c = SectionMut::new(&mut shares, [rows, columns]).unwrap();
        section![b[#p][#k] = a[#p][#k] * scales[#p]];
        section![b[#p][#k] += a[#p][#k] / #max(a[#p][..])];
        section![c[#p][#k] /= #max(c[#p][..])];
        for (n, &x) in data.iter().enumerate() {
            let greatest =
                data[n / columns * columns..][..columns].iter().fold(x, |a, &b| a.max(b));
            assert_eq!(
                (scaled[n], shares[n]),
                (x * scales[n / columns] + x / greatest, x / greatest)
            );
        }
    }
}

#[test]
fn a_name_has_its_value_in_long_rows_of_any_step() {
    let (mut rising, mut stepped, mut falling) = (vec![0; 900], vec![0; 900], vec![0; 900]);
    section![rising[#i] = #i];
    section![stepped[#i] = #i for #i in 1::3];
    section![falling[899 - #i] = #i for #i in 0:900];
    for i in 0..900 {
        assert_eq!(
            (rising[i], stepped[i], falling[i]),
            (i, if i % 3 == 1 { i } else { 0 }, 899 - i)
        );
    }
}
