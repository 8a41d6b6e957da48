//! Several targets, conditions, masks and computed index lists.

use stridewise::{Error, Pack, Unpack, section, try_section};

use crate::{counting, grid, refusal};

#[test]
fn several_targets_are_assigned_as_if_read_first() {
    let (p, mut x, mut y) = ([([1, 2], 0), ([3, 4], 0)], [0; 2], [0.0; 2]);
    section![(x[:], y[:]) = (p[:].0[0], p[:].0[1] as f64)];
    assert_eq!((x, y), ([1, 3], [2.0, 4.0]));
    let split = |n: i32| (n / 2, f64::from(n % 2));
    section![(x[:], y[:]) = split(x[:])];
    assert_eq!((x, y), ([0, 1], [1.0, 1.0]));
    for half in [2, 200] {
        let mut a: Vec<_> = (0..2 * half).collect();
        section![(a[:half], a[half:]) = (a[half:], a[:half])];
        assert!(a.iter().copied().eq((half..2 * half).chain(0..half)));
        assert!(matches!(
            try_section![(a[:half], a[1:+half]) = (0, 1)],
            Err(Error::PartsOverlap { .. })
        ));
    }
}

#[test]
fn a_condition_leaves_the_other_elements_unwritten() {
    for len in [4, 400] {
        let before: Vec<f64> = (0..len).map(|i| f64::from(i % 4 - 2)).collect();
        let (mut a, mut b) = (before.clone(), vec![10.0; before.len()]);
        section![if a[:] < 0.0 { a[:] = 0.0 } else { b[:] += a[:] }];
        assert_eq!((&a[..4], &b[..4]), (&[0.0, 0.0, 0.0, 1.0][..], &[10.0, 10.0, 10.0, 11.0][..]));
        let mut c = before.clone();
        section![if c[::-1] > 0.0 { c[:] -= 1.0; } else if c[:] == 0.0 { c[:] = 7.0; }];
        section![match before[#i] as i32 { -1 => c[#i] = #i as f64, _ => {} }];
        assert!(
            c.chunks(4).zip(0..).all(|(four, i)| four == [-3.0, f64::from(4 * i + 1), 7.0, 1.0])
        );
    }
    let (mut names, flags) = (["a", "b"].map(String::from), [false, true]);
    section![if flags[..] {
        names[..] = "z".to_string()
    }];
    assert_eq!(names, ["a", "z"]);
}

#[test]
fn a_mask_selects_elements_to_read_and_to_write() {
    let (mut p, edge) = ([(1.0, 'a'), (5.0, 'b'), (7.0, 'c')], 2.0);
    let leavers = section![p[p[:].0 > edge]];
    assert_eq!((leavers.len(), leavers[[1]], leavers.iter().count()), (2, (7.0, 'c'), 2));
    let bytes = section![p[p[:].0 > edge].0].pack_to_vec();
    assert_eq!(bytes, [5.0f64, 7.0].pack_to_vec());
    let flags = [true, true, false];
    section![mut p[flags[:]].0].unpack(&bytes).unwrap();
    section![p[!flags[:]].1 = 'z'];
    assert_eq!(p, [(5.0, 'a'), (7.0, 'b'), (7.0, 'z')]);
    assert!(section![p[flags[:]].1].into_iter().eq(&['a', 'b']));
}

#[test]
fn a_mask_packs_and_unpacks_as_in_fortran() {
    let (mut a, mut packed) = (counting::<6>(), [0; 3]);
    section![packed[:] = a[a[:] % 2 == 1] * 10];
    section![a[a[:] % 2 == 0] = packed[::-1]];
    section![a[a[:] > 9] += a[a[:] > 9]];
    assert_eq!(a, [100, 1, 60, 3, 20, 5]);
    assert!(matches!(
        try_section![packed[:] = a[a[:] > 2]],
        Err(Error::ShapeMismatch { left: 3, right: 5, .. })
    ));
    assert_eq!(
        refusal(try_section![a[packed[:] > 0]]),
        "axis 0: the mask has length 3, but the axis has 6"
    );
    let x = [1.0, f64::NAN];
    assert_eq!(section![[1, 2][x[..].is_nan()]].to_vec(), [2]);
}

#[test]
fn a_mask_may_cover_several_axes_or_stand_beside_others() {
    let (mut g, rows) = (grid::<3, 3>(), [true, false, true]);
    assert_eq!(section![g[g[:][:] % 11 == 0]].to_vec(), [0, 11, 22]);
    section![g[g[:][:] > 11] = -1];
    assert_eq!(g, [[0, 1, 2], [10, 11, -1], [-1, -1, -1]]);
    assert_eq!(format!("{:?}", section![g[rows[..]][1:]].shape()), "[2, 2]");
    assert!(section![g[..][rows[..]] + 1].eq([1, 3, 11, 0, 0, 0]));
}

#[test]
fn an_index_list_may_be_computed() {
    let (mut b, ix) = (counting::<4>(), [4u8, 1, 1]);
    assert_eq!(section![b[ix[:] - 1]].to_vec(), [3, 0, 0]);
    assert_eq!(section![b[b[ix[1:]]]].to_vec(), [1, 1]);
    section![b[ix[:] - 1] += 10];
    assert_eq!(
        refusal(try_section![b[ix[:] * 1] = 0]),
        "axis 0: entry 0 of the index list is 4, past length 4"
    );
    assert!(try_section![b[u128::from(ix[:]) << 70] = 0].is_err());
    assert_eq!(b, [20, 1, 2, 13]);
    let v = [0; 3];
    assert_eq!(section![b[v[1..].len():]].to_vec(), [2, 13]);
    assert_eq!(section![b[v[..].len()]][[]], 13);
}

#[test]
fn a_tuple_of_sections_and_gathers_packs_in_order() {
    let (mut a, mut b, list) = (counting::<4>(), [0.5f32, 1.5], [3, 0]);
    let bytes = section![a[list[..]], b[::-1]].pack_to_vec();
    assert_eq!(bytes, ([3, 0], [1.5f32, 0.5]).pack_to_vec());
    section![mut a[1:3], mut b[[0, 1][..]]].unpack(&bytes).unwrap();
    assert_eq!((a, b), ([0, 3, 0, 3], [1.5, 0.5]));
}

#[test]
fn a_tuple_of_scatters_adds_every_entry() {
    let (cell, mass, mut counts, mut totals) =
        ([0, 0, 0, 1], [1.0, 2.0, 3.0, 4.0], [0; 2], [0.0; 2]);
    section![(counts[cell[:]], totals[cell[:]]) += (1, mass[:])];
    assert_eq!((counts, totals), ([3, 1], [6.0, 4.0]));
}

#[test]
fn a_name_has_the_same_indices_in_a_computed_list_as_around_it() {
    let (table, list, mut out) = (counting::<9>(), vec![0, 1, 2, 3, 4], vec![0; 3]);
    let error = try_section![out[#i] = table[list[#i] + 1] for #i in ^2:].unwrap_err();
    assert!(matches!(error, Error::AxisMismatch { left_lower: 1, right_lower: 3, .. }));
    section![out[#i] = table[list[#i] + 1] for #i in 1:3];
    assert_eq!(out, [0, 2, 3]);
}

#[test]
#[should_panic(expected = "a list has an entry at each position")]
fn a_list_that_was_partly_consumed_is_refused() {
    let list = [0, 1];
    let mut values = section![list[..] + 0];
    values.next();
    let _ = stridewise::__private::evaluate::<1, _, _, _>(values);
}

#[test]
fn an_error_in_a_statement_of_several_sections_names_its_operand() {
    let (mut a, b, list, n) = (vec![0; 4], vec![0; 6], [7; 4], 7);
    assert_eq!(
        refusal(try_section![a[..] = b[:4] + b[3:n]]),
        "axis 0: 3:7 ends past length 6 (in `b[3:n]`)"
    );
    assert!(refusal(try_section![a[..] = b[:4] + b[1:]]).ends_with("(`a[..]` against `b[1:]`)"));
    assert!(refusal(try_section![a[..] = b[list[..]]]).ends_with("(in `b[list[..]]`)"));
    assert!(refusal(try_section![a[#i] = b[#i + 3]]).ends_with("(in `b[#i + 3]`)"));
}
