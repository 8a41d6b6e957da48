//! Subscripts, views, selections and tuples.

use stridewise::{Error, Section, Selection, section, try_section};

use crate::{counting, grid, refusal};

#[test]
fn each_spelling_of_a_range_selects_its_indices() {
    let a = counting::<10>();
    assert_eq!(section![a[2:6:2]].to_vec(), [2, 4]);
    assert_eq!(section![a[2:=6:2]].to_vec(), [2, 4, 6]);
    assert_eq!(section![a[1:+3:2]].to_vec(), [1, 3, 5]);
    assert_eq!(section![a[5:2:-1]].to_vec(), [5, 4, 3]);
    assert_eq!(section![a[::-4]].to_vec(), [9, 5, 1]);
    assert_eq!(section![a[2::-1]].to_vec(), [2, 1, 0]);
    assert_eq!(section![a[:+2]].to_vec(), [0, 1]);
    assert_eq!(section![a[:=1]].to_vec(), [0, 1]);
    assert_eq!(section![a[^3:^1]].to_vec(), [7, 8]);
    assert_eq!(section![a[^2:^0]].to_vec(), [8, 9]);
    assert_eq!(section![a[7..]].to_vec(), [7, 8, 9]);
    assert_eq!(section![a[..2]].to_vec(), [0, 1]);
    assert_eq!(section![a[1..=2]].to_vec(), [1, 2]);
    assert_eq!(section![a[^3..=^2]].to_vec(), [7, 8]);
    assert_eq!([section![a[..]].len(), section![a[:]].len(), section![a[::]].len()], [10; 3]);
    assert_eq!(section![a[^1]][[]], 9);
}

#[test]
fn empty_ranges_are_accepted_at_any_place() {
    let (a, square, one) = (counting::<5>(), grid::<5, 5>(), [[1]]);
    for empty in [
        section![a[5:5]],
        section![a[3:+0]],
        section![a[3:=2]],
        section![a[2:=3:-1]],
        section![a[0:=-1]],
    ] {
        assert!(empty.is_empty());
    }
    assert_eq!(section![square[0:0:-1][..]].shape(), [0, 5]);
    let wide = Section::with_strides(one.as_flattened(), 0, [1, 1], [10, 1]).unwrap();
    let none = section![wide[1:1][..]];
    assert_eq!((none.shape(), none.as_ptr()), ([0, 1], &raw const one[0][0]));
}

#[test]
fn rows_do_not_merge_across_a_gap() {
    let flat = counting::<15>();
    let rows: [[i32; 5]; 3] = std::array::from_fn(|r| std::array::from_fn(|c| flat[5 * r + c]));
    assert_eq!(section![rows[..][::2]].to_vec(), [0, 2, 4, 5, 7, 9, 10, 12, 14]);
    let rows: [[i32; 20]; 3] = std::array::from_fn(|r| counting().map(|c| 20 * r as i32 + c));
    assert_eq!(section![rows[..][::2]].to_vec(), (0..60).step_by(2).collect::<Vec<_>>());
}

#[test]
fn a_reversed_axis_starts_at_its_last_index() {
    let (a, mut b) = (counting::<64>(), [-1; 64]);
    section![b[..] = a[::-1]];
    assert!(b.into_iter().eq((0..64).rev()));
}

#[test]
fn a_count_that_runs_off_the_end_names_the_index() {
    let a = counting::<8>();
    assert_eq!(section![a[0:+4:2]].to_vec(), [0, 2, 4, 6]);
    let text = refusal(try_section![a[0:+{ 8 }:2]]);
    assert_eq!(text, "axis 0: 0:+8:2 reaches index 14, past length 8");
}

#[test]
fn run_time_mistakes_give_the_numbers() {
    let g = grid::<6, 8>();
    let (nine, zero, two, minus) = (9, 0, 2, -1);
    assert_eq!(refusal(try_section![g[2:nine][..]]), "axis 0: 2:9 ends past length 6");
    assert_eq!(refusal(try_section![g[0][nine]]), "axis 1: index 9 is past length 8");
    assert_eq!(refusal(try_section![g[..][::zero]]), "axis 1: the step is 0");
    assert!(refusal(try_section![g[two:5:-1]]).contains("2:5:-1 are reversed"));
    assert!(refusal(try_section![g[minus]]).contains("nothing wraps"));
    assert!(matches!(try_section![g[0:+minus]], Err(Error::NegativeCount { count: -1, .. })));
}

#[test]
#[should_panic(expected = "axis 0: 0:4 ends past length 3")]
fn section_panics_where_try_section_refuses() {
    let v = Vec::from([1, 2, 3]);
    let _ = section![v[0:4]];
}

#[test]
fn any_primitive_integer_serves() {
    let a = counting::<200>();
    macro_rules! each {
        ($($integer:ty)*) => {$(
            let (lo, hi, step): ($integer, $integer, $integer) = (1, 120, 100);
            assert_eq!(section![a[lo:hi:step]].to_vec(), [1, 101]);
            assert_eq!(section![a[hi::-step]].to_vec(), [120, 20]);
            assert_eq!(section![a[::<$integer>::MAX]].len(), if <$integer>::MAX as u128 > 199 { 1 } else { 2 });
        )*};
    }
    each!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);
    let (huge, least) = (u128::MAX, i128::MIN);
    assert!(try_section![a[huge]].is_err() && try_section![a[least]].is_err());
    assert!(try_section![a[^least:]].is_err() && try_section![a[1:+huge:least]].is_err());
    assert_eq!(section![a[::least]].to_vec(), [199]);
    assert_eq!(section![a[::10_000_000_000]].to_vec(), [0]);
}

#[test]
fn double_colons_are_told_from_paths() {
    mod cfg {
        pub const N: usize = 3;
        pub mod deep {
            #[allow(non_upper_case_globals)]
            pub const low: usize = 4;
        }
    }
    struct Channel {
        number: usize,
    }
    use std::cmp;
    const N: usize = 4;
    let (a, ch, n, own) = (counting::<8>(), 1, 3, Channel { number: 2 });
    assert_eq!(section![a[ch::n]].to_vec(), [1, 4, 7]);
    assert_eq!(section![a[ch + 1::n + 1]].to_vec(), [2, 6]);
    assert_eq!(section![a[(ch)::N]].to_vec(), [1, 5]);
    assert_eq!(section![a[::N]].to_vec(), [0, 4]);
    assert_eq!(section![a[::cfg::N]].to_vec(), [0, 3, 6]);
    assert_eq!(section![a[cfg::N::3]].to_vec(), [3, 6]);
    assert_eq!(section![a[own.number::N]].to_vec(), [2, 6]);
    assert_eq!(section![a[ch::own.number]].to_vec(), [1, 3, 5, 7]);
    assert_eq!(section![a[^cfg::N:]].to_vec(), [5, 6, 7]);
    assert_eq!(section![a[cfg::N]][[]], 3);
    assert_eq!(section![a[cfg::deep::low]][[]], 4);
    assert_eq!(section![a[cmp::min(ch, n)]][[]], 1);
    assert_eq!(section![a[size_of::<(u8, u8)>():size_of::<Result<u16, u16>>()]].to_vec(), [2, 3]);
    assert_eq!(section![a[[1, 2].iter().sum::<usize>()::3]].to_vec(), [3, 6]);
}

#[test]
fn generic_constants_are_checked_per_instance_and_braces_put_that_off() {
    fn ends<const N: usize>(a: &[i32; N]) -> Vec<i32> {
        if N >= 9 { section![a[0:{ 9 }:8]].to_vec() } else { section![a[::N - 1]].to_vec() }
    }
    assert_eq!((ends(&counting::<4>()), ends(&counting::<12>())), (vec![0, 3], vec![0, 8]));
    let a = counting::<8>();
    assert_eq!(section![a[const { size_of::<u16>() }:+2]].to_vec(), [2, 3]);
}

#[test]
fn subscripts_run_once_from_left_to_right_before_the_borrow() {
    let (mut g, mut calls) = (grid::<3, 4>(), Vec::new());
    let mut note = |value: usize| {
        calls.push(value);
        value
    };
    section![mut g[note(0):note(3):note(2)][note(1):g[0].len() - 1]].fill(-1);
    assert_eq!(calls, [0, 3, 2, 1]);
    assert_eq!(g, [[0, -1, -1, 3], [10, 11, 12, 13], [20, -1, -1, 23]]);
    let ends = [0, 2];
    assert_eq!(section![g[1][:ends[^1]]].to_vec(), [10, 11]);
}

#[test]
fn ranks_run_from_zero_past_eight() {
    let mut deep = [[[[[[[[[0u8; 2]; 2]; 2]; 2]; 2]; 2]; 2]; 2]; 2];
    section![deep[1:][..][..][..][..][..][..][..][:1] = 1];
    assert_eq!(section![deep[..][..][..][..][..][..][..][..][..] as u32].sum::<u32>(), 128);
    assert_eq!(section![deep[1][0][1][0][1][0][1][0][0]].to_vec(), [1]);
}

#[test]
fn a_selection_is_a_constant_that_applies_to_any_value() {
    type Grid = [[i32; 8]; 4];
    const BLOCK: Selection<Grid, i32, 2> = section![<Grid>[1:3][4:]];
    const OFFSET: usize = BLOCK.descriptor().offset();
    const REFUSED: bool = try_section![<Grid>[{ 4 }]].is_err();
    const fn row(i: usize) -> Selection<Grid, [i32; 8], 0> {
        section![<Grid>[i]]
    }
    let mut g: Box<Grid> = Box::new(grid());
    assert_eq!((OFFSET, REFUSED), (48, true));
    assert_eq!(BLOCK.of(&g).to_vec(), [14, 15, 16, 17, 24, 25, 26, 27]);
    assert_eq!(BLOCK.descriptor(), section![g[1:3][4:]].descriptor());
    BLOCK.of_mut(&mut g).fill(0);
    assert_eq!(row(2).of(&g)[[]], [20, 21, 22, 23, 0, 0, 0, 0]);
}

#[test]
fn a_tuple_lends_disjoint_parts_of_one_array() {
    let (mut a, b) = (counting::<6>(), [7; 2]);
    let (mut even, odd, other) = section![mut a[0::2], a[1::2], b[..]];
    even.copy_from(odd).unwrap();
    assert_eq!((a, other.len()), ([1, 1, 3, 3, 5, 5], 2));

    let mut g = grid::<3, 3>();
    let (mut row, mut column, shared, again) = section![mut g[0], mut g[1:][0], g[2][1:], g[2][2]];
    row.fill([0; 3]);
    column.fill(shared[[0]] + again[[]]);
    assert_eq!(g, [[0, 0, 0], [43, 11, 12], [43, 21, 22]]);
}

#[test]
fn a_tuple_is_refused_when_a_mut_part_meets_another() {
    let (mut v, n) = (vec![[0; 4]; 13], 3);
    let text = refusal(try_section![v[1:2], mut v[::4], v[n::3]]);
    assert_eq!(text, "parts 1 and 2 share an element, and one of them is `mut`");
    assert!(try_section![mut v[:12:4], v[n::3]].is_ok());
    assert!(try_section![mut v[n], v[..][2]].is_err());
    assert!(try_section![mut v[n], v[..][2:2]].is_ok());
}

#[test]
fn elements_of_no_size_overlap_by_their_indices() {
    let (mut units, n) = (vec![(); usize::MAX], 1usize << (usize::BITS * 5 / 8));
    assert!(try_section![mut units[:n + 1], units[n:]].is_err());
    assert!(try_section![mut units[:n], units[n:]].is_ok());
    // The first common index of these two would be past `usize::MAX`.
    assert!(try_section![mut units[1::n + 1], units[0::n]].is_ok());
    assert!(try_section![mut units[1::n + 1], units[2::n]].is_err());
    let square = [[(); usize::MAX]; 2];
    assert!(matches!(try_section![square[..][..]], Err(Error::Overflow { .. })));
}
