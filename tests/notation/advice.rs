//! Each spelling that an error message advises compiles, and does what the message says.

use std::collections::VecDeque;
use std::ops::Deref;

use stridewise::{Datatype, DynSection, Pack, Section, SectionMut, section};

use crate::{counting, grid};

#[test]
fn the_spellings_of_subscripts() {
    mod config {
        #[allow(non_upper_case_globals, reason = "the advice is for a lower-case name")]
        pub const len: usize = 2;
    }
    let (a, g, n, range) = (counting::<8>(), grid::<3, 4>(), 1, 2..7);
    assert_eq!(section![g[1][2:]], section![g[1][2..]]);
    assert_eq!(section![g[...][0]], section![g[..][0]]);
    assert_eq!(section![g[1:^1][^1]], [g[1][3]]);
    assert_eq!(section![a[1:^1:2]], [1, 3, 5]);
    assert_eq!(section![a[1:7:3]], [1, 4]);
    assert_eq!(section![a[1:+2]], section![a[1..=2]]);
    assert_eq!(section![a[1:=2]], [1, 2]);
    assert_eq!(section![a[0:(config::len)]], [0, 1]);
    assert_eq!((section![a[^1]][[]], section![a[^(n + 1)]][[]]), (7, 6));
    assert_eq!(section![a[2::-1]], [2, 1, 0]);
    assert_eq!(section![a[5:2:-1]], [5, 4, 3]);
    assert_eq!((section![a[@range]].len(), section![a[@range:2]].len()), (5, 3));
    assert_eq!(section![a[{ N }:]], [7]);
    assert_eq!(Section::from(&a).slice_axis(0, 2..5, -1).unwrap(), [4, 3, 2]);
    const N: usize = 7;
}

#[test]
fn the_spellings_of_bases_and_fields() {
    let (planes, ch, mut queue) = (vec![vec![1, 2]], 0, VecDeque::from([3, 4]));
    assert_eq!(section![(planes[ch])[..]], [1, 2]);
    assert_eq!(section![queue.make_contiguous()[..]], [3, 4]);
    let table = Section::new(&planes[0], [2, 1]).unwrap();
    assert_eq!(section![table[..][0]], [1, 2]);
    assert_eq!(section![<[[i32; 4]; 3]>[..][1]].of_mut(&mut grid()).len(), 3);

    struct Inner {
        field: u8,
    }
    struct Wrapper(Inner);
    impl Deref for Wrapper {
        type Target = Inner;
        fn deref(&self) -> &Inner {
            &self.0
        }
    }
    assert_eq!(section![[([1, 2],), ([3, 4],)][...].0[1]], [2, 4]);
    let any_rank = DynSection::from(table);
    assert_eq!(section![Section::<_, 2>::try_from(any_rank).unwrap()[1][..]], [2]);
    assert_eq!(
        any_rank.slice(stridewise::Subscripts::parse("[1:][0]").unwrap()).unwrap().to_vec(),
        [2]
    );
    let (items, boxes) = ([Wrapper(Inner { field: 5 })], [Box::new(Inner { field: 6 })]);
    assert_eq!(section![items[..].0.field].pack_to_vec(), [5]);
    assert!(section![(items[..]).field + (boxes[..]).field].eq([11]));

    #[derive(Datatype)]
    struct Own(#[datatype(bytes)] std::num::Wrapping<u8>);
    assert_eq!(section![[Own(std::num::Wrapping(9))][..]].pack_to_vec(), [9]);
}

#[test]
fn the_spellings_of_statements() {
    let (mut a, mut b, mut floats) = (counting::<3>(), [5; 3], [0.0; 3]);
    let set = |x: &mut i32| *x += 1;
    for x in section![mut a[..]] {
        set(x)
    }
    section![a[:] += 1];
    assert_eq!(a, [2, 3, 4]);
    let f = || ();
    section![a[:] = match b[:] { x => { f(); x + 5 } }];
    section![a[#i] += match b[#i] { x => { f(); x + 5 } }];
    assert_eq!(a, [20; 3]);
    section![a[..] = { section![b[:]].len() as i32 + (&b[0..])[0] }];
    section![
        a[..] += match b[..] {
            x => i32::from(matches!(x, 5)),
        }
    ];
    assert_eq!(a, [9; 3]);
    section![if a[..] > 0 {
        b[..] = 0
    }];
    section![a[..] = if b[..] == 0 { [1, 2, 3][..] } else { 0 }];
    section![floats[..] = a[..] as f64];
    section![(a[..], b[..]) = (b[..], a[..].max(b[..]))];
    assert_eq!((a, b, floats), ([0; 3], [1, 2, 3], [1.0, 2.0, 3.0]));
    let mut last = 0;
    for (y, x) in section![mut a[..]].into_iter().zip(section![b[..]]) {
        last += x;
        *y = last;
    }
    assert_eq!(a, [1, 3, 6]);
    section![a[..]].iter().for_each(|x| last += *x);
    assert_eq!(last, 16);
    let (words, mut copies) = ([String::from("a")], [String::new()]);
    section![copies[..] = words[..].clone()];
    assert_eq!(section![copies[..]].iter().max(), words.first());
}

#[test]
fn the_spellings_of_names_and_reductions() {
    let (m, mut a, mut b, n) = (grid::<3, 4>(), [1; 3], [0; 3], 2);
    let sum = section![#sum(a[..] * a[..])];
    assert_eq!((sum, section![a[..] * b[..]].sum::<i32>(), section![#count(a[..] > 0)]), (3, 0, 3));
    assert_eq!(section![#sum([200u8; 2][..] as u32)], 400);
    section![b[#i] = #sum(m[#i][..])];
    section![a[#i] = #sum(m[#i][#k])];
    let (mut totals, total) = ([0; 3], section![#sum(m[#i][:])]);
    section![totals[:] = total + #sum(m[#i][#k]) + #sum(a[#k])];
    assert_eq!(totals, [3 * b.iter().sum::<i32>(); 3]);
    assert_eq!(a, b);
    let (mut g, ones) = ([[2; 2]; 3], [1, 1, 1, 1, 1]);
    section![g[#i][#j] *= [1, 2, 3][#i]];
    section![g[...][#c] *= [1, 0][#c]];
    section![g[#i][#j] += [1, 0][#j]];
    assert_eq!(g, [[3, 0], [5, 0], [7, 0]]);
    section![a[#i] = #sum(if #k <= #i { ones[#k] } else { 0 })];
    section![b[#i] = #sum(ones[#i + #k]) for #k in 0:3];
    assert_eq!((a, b), ([1, 2, 3], [3; 3]));
    section![a[#i] = ones[#i] for #i in 0..n];
    section![b[#i] = 0 for #i in 0:n:2];
    section![g[#i][#j] = 7 for #i in 1:^1, #j in 0:n];
    assert_eq!((a, b, g[1]), ([1, 1, 3], [0, 3, 3], [7, 7]));
}

#[test]
fn the_spellings_of_lists_and_masks() {
    let (m, i, j, mut a) = (grid::<3, 4>(), [0, 2], [1, 3], [1, -1, 2]);
    assert_eq!(section![m[i[#p]][j[#p]]].to_vec(), [m[0][1], m[2][3]]);
    assert_eq!(section![m[i[#p]][j[#q]]].to_vec(), [m[0][1], m[0][3], m[2][1], m[2][3]]);
    assert_eq!(section![a[i[..]]].to_vec(), section![a[i[#i]]].to_vec());
    let mask = [[true, false, false, true]; 3];
    assert_eq!(section![m[mask[..][..] == true]].len(), 6);
    section![if a[#i] > 0 { a[#i] = 0 }];
    section![if mask[0][#i] { a[#i] += 5 } for #i in 0:3];
    assert_eq!(a, [5, -1, 0]);
}

#[test]
fn an_element_of_any_section_is_spelled_as_that_of_an_array() {
    let (x, y, mut z, i) = ([1, 2, 3, 4], [5, 6, 7, 8], [0; 4], 1);
    let (a, c) = (Section::new(&x, [2, 2]).unwrap(), Section::column_major(&y, [2, 2]).unwrap());
    let (mut b, shifted) = (SectionMut::new(&mut z, [2, 2]).unwrap(), c.with_lower_bounds([-1, 1]));
    section![b[i][..] += a[i][..] * c[i][0] + shifted[-1][2]];
    assert_eq!(z, [0, 0, 25, 31]);
}
