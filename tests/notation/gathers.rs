//! Index lists.

use stridewise::{Error, Section, section, try_section};

use crate::{counting, grid, refusal};

#[test]
fn a_list_may_have_any_integer_type() {
    let a = counting::<300>();
    macro_rules! each {
        ($($integer:ty)*) => {$(
            let last = <$integer>::try_from(299).unwrap_or(<$integer>::MAX);
            let (list, expected) = ([last, 0, 5, 0], [last as i32, 0, 5, 0]);
            assert_eq!(section![a[list[..]]].to_vec(), expected);
            assert_eq!(section![a[list[::-2]]].to_vec(), [0, 0]);
            assert_eq!(section![a[list[..]] + 0].collect::<Vec<_>>(), expected);
        )*};
    }
    each!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);
}

#[test]
fn a_bad_entry_is_named_and_nothing_is_written() {
    let (mut g, list, signed) = (grid::<2, 4>(), [1u64, 3, 4, 9], [0i8, -1]);
    let text = refusal(try_section![g[0][list[..]] = 7]);
    assert_eq!(text, "axis 1: entry 2 of the index list is 4, past length 4");
    let text = refusal(try_section![mut g[signed[..]]]);
    assert_eq!(text, "axis 0: entry 1 of the index list is -1, before index 0 of length 2");
    assert!(try_section![g[0][..] = g[1][[1u128 << 64, 0, 0, 0][..]]].is_err());
    assert_eq!(g, grid());
}

#[test]
fn entries_are_held_to_exactly_the_indices_of_the_axis() {
    macro_rules! each {
        ($($integer:ty)*) => {$(
            for (lower, len) in [(0, 0), (0, 1), (0, 200), (0, 300), (-3, 5), (-200, 90), (250, 9)] {
                let data = vec![0u8; len];
                let base = Section::new(&data, [len]).unwrap().with_lower_bounds([lower]);
                let indices = lower..lower + len as isize;
                let near = (-210..310).filter_map(|entry| <$integer>::try_from(entry).ok());
                for entry in near.chain([<$integer>::MIN, <$integer>::MAX]) {
                    let inside = isize::try_from(entry).is_ok_and(|i| indices.contains(&i));
                    let accepted = try_section![base[[entry][..]]].is_ok();
                    assert_eq!(accepted, inside, "{entry} in {indices:?}");
                }
            }
        )*};
    }
    each!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);
}

#[test]
fn lists_mix_with_ranges_fields_and_each_other() {
    let (g, rows, columns) = (grid::<4, 5>(), [3, 0], [[4u8, 1], [0, 0], [2, 3]]);
    macro_rules! check {
        ([$($place:tt)*] $([$($ranges:tt)*])?, $shape:expr, $values:expr) => {
            let gather = section![$($place)* $($($ranges)*)?];
            assert_eq!((gather.shape(), gather.to_vec()), ($shape, $values.to_vec()));
            assert!(gather.into_iter().eq(&$values) && gather.iter().rev().eq($values.iter().rev()));
            assert!(section![$($place)* + 0 $($($ranges)*)?].eq($values));
            let mut rest = gather.iter();
            rest.next();
            assert_eq!(rest.sum::<i32>(), $values[1..].iter().sum::<i32>());
            let mut out = $values.map(|_| 0);
            gather.copy_to_slice(&mut out).unwrap();
            assert_eq!(out, $values);
        };
    }
    check!([g[rows[..]][1:3]], [2, 2], [31, 32, 1, 2]);
    check!([g[::-3][rows[..]]], [2, 2], [33, 30, 3, 0]);
    check!([g[2][columns[..][..]]], [3, 2], [24, 21, 20, 20, 22, 23]);
    check!([g[rows[#r]][columns[2 * #i][1 - #j]]] [for #i in 0:2, #j in 0:2], [2, 2, 2], [31, 34, 33, 32, 1, 4, 3, 2]);
    check!([g[columns[1:][..]][^1:]], [2, 2, 1], [4, 4, 24, 34]);
    let (pairs, links) = ([(0u8, 5), (0, 6), (0, 7)], [('a', 2), ('b', 0)]);
    check!([pairs[links[..].1].1], [2], [7, 5]);
}

#[test]
fn repeated_indices_apply_in_order() {
    let (mut force, pairs, pull) = ([0; 4], [3, 1, 3, 3], [1, 20, 300, 4000]);
    section![force[pairs[:]] += pull[:]];
    assert_eq!(force, [0, 20, 0, 4301]);
    section![force[pairs[:]] = pull[:]];
    assert_eq!(force, [0, 20, 0, 4000]);
    section![force[pairs[:]] = force[pairs[:]] + 1];
    assert_eq!(force, [0, 21, 0, 4001]);
    let mut rows = [[0; 2]; 4];
    section![rows[pairs[:]][..] += 1];
    assert_eq!(rows, [[0, 0], [1, 1], [0, 0], [3, 3]]);
}

#[test]
fn a_scatter_is_checked_once_and_reused() {
    let (mut a, list) = ([0; 4], [2, 0, 2]);
    let mut scatter = section![mut a[list[..]]];
    scatter.fill(5);
    scatter[[1]] += 1;
    assert_eq!((scatter.to_vec(), scatter.get([3])), (vec![5, 6, 5], None));
    assert!(matches!(scatter.copy_from_slice(&[1]), Err(Error::LengthMismatch { .. })));
    assert!(matches!(scatter.copy_from(section![list[1:]]), Err(Error::ShapeMismatch { .. })));
    scatter.copy_from(section![[7, 8, 9][::-1]]).unwrap();
    assert_eq!(format!("{scatter:?}"), "[7, 8, 7]");
    assert_eq!(a, [8, 0, 7, 0]);
}

#[test]
fn an_empty_list_picks_nothing() {
    let (mut none, list): (Vec<[i32; 2]>, Vec<u8>) = (vec![], vec![]);
    section![none[list[..]][..] = 1];
    let gather = section![none[list[..]][..]];
    assert_eq!((gather.shape(), gather.iter().count(), gather.get([0, 0])), ([0, 2], 0, None));
}

#[test]
fn a_list_in_the_destination_is_read_first() {
    let mut p = [1usize, 2, 3, 0];
    section![p[p[:]] = [1000, 2000, 3000, 4000][..]];
    assert_eq!(p, [4000, 1000, 2000, 3000]);
    let mut p = [1usize, 2, 3, 0];
    section![p[:] = p[p[:]]];
    assert_eq!(p, [2, 3, 0, 1]);
    let table = [100, 200, 300, 400];
    section![p[1:] = table[p[:^1]]];
    assert_eq!(p, [2, 300, 400, 100]);
    let (mut rows, wide) = ([[1, 0], [7, 7]], [[500, 600], [700, 800]]);
    section![rows[..][..] = wide[..][rows[0][..]]];
    assert_eq!(rows, [[600, 500], [800, 700]]);
}

#[test]
fn a_scatter_is_refused_only_if_an_entry_meets_another_part() {
    let (mut a, odd, even, mixed) = (counting::<6>(), [5, 1, 3], [4u8, 0, 2], [0, 3]);
    assert!(try_section![mut a[odd[..]], a[::2], a[even[..]]].is_ok());
    assert!(try_section![mut a[odd[..]], a[::3]].is_err());
    assert!(try_section![a[mixed[..]], mut a[odd[..]]].is_err());
    assert!(matches!(try_section![mut a[a[..]]], Err(Error::PartsOverlap { .. })));
    a[0] = 4;
    section![mut a[a[:1]]].fill(-1);
    assert_eq!(a, [4, 1, 2, 3, -1, 5]);
}
