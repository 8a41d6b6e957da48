//! What can stand before the first bracket.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Mutex;

use stridewise::{Section, SectionMut, section, try_section};

use crate::{counting, grid, refusal};

#[test]
fn anything_that_derefs_to_an_array_is_a_base() {
    let (boxed, shared): (Box<[i32]>, _) = (counting::<4>().into(), Rc::new(counting::<4>()));
    let (twice, cell, lock) = (&&boxed, RefCell::new(vec![1, 2, 3]), Mutex::new([1, 2, 3]));
    assert_eq!(section![twice[1::2]].to_vec(), section![shared[1::2]].to_vec());
    section![mut cell.borrow_mut()[1:cell.borrow().len()]].fill(0);
    section![lock.lock().unwrap()[1:] = lock.lock().unwrap()[:^1]];
    assert_eq!((cell.into_inner(), lock.into_inner().unwrap()), (vec![1, 0, 0], [1, 1, 2]));
}

#[test]
fn a_temporary_base_lives_to_the_end_of_the_statement() {
    assert_eq!(section![(1..4).collect::<Vec<_>>()[::-1]].to_vec(), [3, 2, 1]);
    assert_eq!(try_section![Vec::from([1, 2, 3])[1:]].unwrap().to_vec(), [2, 3]);
    assert_eq!(section![b"abc"[::2]].to_vec(), b"ac");
}

#[test]
fn parentheses_end_the_base() {
    let (mut planes, ch) = (vec![vec![1, 2, 3], vec![4, 5, 6, 7]], 1);
    section![(planes[ch])[1:] = (planes[ch])[:^1]];
    assert_eq!(section![(planes[ch])[..]].to_vec(), [4, 4, 5, 6]);
    assert_eq!(section![(planes[1][1..])[::2]].to_vec(), [4, 6]);
}

#[test]
fn subscripts_continue_into_the_elements_of_a_vec() {
    let pixels = Vec::from([[1u8, 2, 3], [4, 5, 6]]);
    assert_eq!(section![pixels[..][::-1]].to_vec(), [3, 2, 1, 6, 5, 4]);
    assert_eq!(section![pixels[1:]].to_vec(), [[4, 5, 6]]);
}

#[test]
fn a_section_of_a_section_keeps_the_lifetime_of_the_data() {
    fn inner<'a>(s: &Section<'a, i32, 2>) -> Section<'a, i32, 2> {
        section![s[1:^1][1:^1]]
    }
    fn tail(slice: &mut [i32]) -> SectionMut<'_, i32, 1> {
        section![mut slice[1:]]
    }
    let mut g = grid::<4, 5>();
    let middle = inner(&section![g[::-1][..]]);
    assert_eq!(middle.to_vec(), [21, 22, 23, 11, 12, 13]);
    assert_eq!(section![(section![g[..][1]])[::2]].to_vec(), [1, 21]);
    let mut rest = tail(&mut g[0]);
    section![rest[1:] = rest[:^1]];
    assert_eq!(g[0], [0, 1, 1, 2, 3]);
}

#[test]
fn column_major_data_is_still_visited_last_axis_fastest() {
    let data = counting::<6>();
    let s = Section::column_major(&data, [2, 3]).unwrap();
    assert_eq!(section![s[..][1:]].to_vec(), [2, 4, 3, 5]);
}

#[test]
fn a_shifted_base_starts_where_its_bounds_say() {
    let mut g = grid::<3, 5>();
    let mut s = section![mut g[..][..]].with_lower_bounds([1, -2]);
    assert_eq!(section![s[1][-2:=0]].to_vec(), [0, 1, 2]);
    assert_eq!(section![s[^1][:-1]].to_vec(), [20]);
    assert_eq!(refusal(try_section![s[0][..]]), "axis 0: index 0 is outside the indices 1:=3");
    let list = [2i8, -2];
    assert_eq!(section![s[2][list[..]]].to_vec(), [14, 10]);
    section![s[3][-1:] = s[3][:2]];
    section![s[1][list[..]] += 100];
    assert_eq!((g[0], g[2]), ([100, 1, 2, 3, 104], [20, 20, 21, 22, 23]));
}

#[test]
fn a_base_that_is_written_to_is_evaluated_once() {
    let (mut a, mut calls) = (counting::<4>(), 0);
    fn counted<'a>(a: &'a mut [i32], calls: &mut i32) -> &'a mut [i32] {
        *calls += 1;
        a
    }
    section![counted(&mut a, &mut calls)[:2] += (counted(&mut a, &mut calls))[2:]];
    assert_eq!((a, calls), ([2, 4, 2, 3], 1));
}

#[test]
fn variables_of_one_name_from_different_macros_are_different_arrays() {
    macro_rules! add_own {
        ($theirs:ident, $lo:ident) => {{
            let (a, lo) = ([10, 20, 30], 0);
            section![$theirs[..] += a[..]];
            section![$theirs[$lo:+1] += $theirs[lo:+1]];
        }};
    }
    let (mut a, lo) = ([1, 2, 3], 2);
    add_own!(a, lo);
    assert_eq!(a, [11, 22, 44]);
}

#[test]
fn fragments_from_macro_rules_keep_their_meaning() {
    macro_rules! scaled {
        ($to:expr, $from:expr, $lo:expr, $step:expr, $range:expr, $by:expr) => {
            section![$to = $from[$lo::$step] * $by + $from[$range] * $by]
        };
    }
    macro_rules! whole {
        ($section:expr) => {
            section![$section]
        };
        ($type:ty, $base:tt) => {
            section![$base[$type::MIN]]
        };
    }
    let (g, mut out, lo, step) = (grid::<2, 4>(), [0; 2], 1, 2);
    scaled!(out[..], g[1], lo, step, 0..2, lo + 1);
    assert_eq!((out, whole!(g[1][2..]).to_vec()), ([42, 48], vec![12, 13]));
    assert_eq!(whole!(u8, out)[[]], 42);
}
