//! Assignments, element-wise expressions and reductions.

use std::cell::Cell;

use stridewise::{Section, section, try_section};

use crate::{counting, grid, refusal};

#[test]
fn a_plain_assignment_copies_and_leaves_the_gaps() {
    let (g, mut out) = (grid::<6, 4>(), [[-1; 3]; 3]);
    section![out[..][::2] = g[0:6:2][^1:0:-2]];
    assert_eq!(out, [[3, -1, 1], [23, -1, 21], [43, -1, 41]]);
}

#[test]
fn a_stencil_matches_its_loop() {
    let u = grid::<5, 7>().map(|row| row.map(|x| f64::from(x * x)));
    let (mut next, mut expected) = ([[0.0; 7]; 5], [[0.0; 7]; 5]);
    section![next[1:^1][1:^1] = 0.25 * (u[:^2][1:^1] + u[2:][1:^1] + u[1:^1][:^2] + u[1:^1][2:])];
    for (r, c) in (1..4).flat_map(|r| (1..6).map(move |c| (r, c))) {
        expected[r][c] = 0.25 * (u[r - 1][c] + u[r + 1][c] + u[r][c - 1] + u[r][c + 1]);
    }
    assert_eq!(next, expected);
}

#[test]
fn rows_of_every_length_are_each_computed_once() {
    for shape @ [blocks, planes, rows, columns] in
        (0..20).flat_map(|columns| [[2, 3, 4, columns], [1, 1, 1, columns], [2, 2, 0, columns]])
    {
        let padded = shape.map(|len| len + 1);
        let source: Vec<u64> = (0..padded.iter().product::<usize>() as u64).collect();
        let (mut result, mut expected) = (vec![7; source.len()], vec![7; source.len()]);
        let at = |[b, p, r, c]: [usize; 4]| ((b * padded[1] + p) * padded[2] + r) * padded[3] + c;
        for turn in 0..blocks * planes * rows * columns {
            let (row, c) = (turn / columns, turn % columns);
            let [b, p, r] = [row / rows / planes, row / rows % planes, row % rows];
            expected[at([b, p, r + 1, c])] += source[at([b + 1, p, rows - r, c + 1])] * 1000;
        }

        let from = stridewise::Section::new(&source, padded).unwrap();
        let mut to = stridewise::SectionMut::new(&mut result, padded).unwrap();
        let calls = Cell::new(0);
        let stamp = |value: u64| (value * 1000, calls.set(calls.get() + 1)).0;
        section![to[:^1][:^1][1:][:^1] += stamp(from[1:][:^1][:0:-1][1:])];
        assert_eq!((result, calls.get()), (expected, shape.iter().product()), "{shape:?}");
    }
}

#[test]
fn every_compound_operator_applies_per_element() {
    macro_rules! each {
        ($($op:tt)*) => {$(
            let (mut a, mut expected, b) = ([29, 50, 77], [29, 50, 77], [1, 2, 3]);
            section![a[::2] $op b[1:]];
            expected[0] $op 2;
            expected[2] $op 3;
            assert_eq!(a, expected, stringify!($op));
        )*};
    }
    each!(+= -= *= /= %= ^= &= |= <<= >>=);
}

#[test]
fn casts_calls_methods_and_conditions_apply_per_element() {
    let (x, mut y) = ([4.0f64, -1.0, 9.0], [7.0; 3]);
    section![y[..] = if x[..] > 0.0 { x[..].sqrt() } else { 0.0 }];
    assert_eq!(y, [2.0, 0.0, 3.0]);
    let (mut n, halve) = ([0u8; 3], |v: f64| v / 2.0);
    section![n[..] = halve(f64::max(-x[..], y[..] * 4.0)) as u8];
    assert_eq!(n, [4, 0, 6]);
    section![
        n[..] = if n[..] == 0 {
            1
        } else if x[..] > 5.0 {
            2
        } else {
            n[..]
        }
    ];
    assert_eq!(n, [4, 1, 2]);
    let both = section![(n[..], [x[..], y[::-1]])].collect::<Vec<_>>();
    assert_eq!(both[0], (4, [4.0, 3.0]));
}

#[test]
fn names_bound_inside_an_expression_differ_per_element() {
    let (maybe, x, mut y, v) = ([Some(1), None, Some(3)], counting::<3>(), [0; 3], 100);
    section![
        y[..] = match maybe[..] {
            Some(v) if v > 1 => {
                v * x[..]
            }
            Some(v) => -v,
            None => v,
        }
    ];
    assert_eq!(y, [-1, 100, 6]);
    section![
        y[..] = if let Some(v) = maybe[..] {
            let w = v + 1;
            w * w
        } else {
            v
        }
    ];
    assert_eq!(y, [4, 100, 16]);
    let scale = Some(2);
    y = [1, 0, 2];
    section![y[..] += if let Some(k) = scale { k * x[..] } else { unreachable!() }];
    assert_eq!(y, [1, 2, 6]);
    let texts = section![match maybe[..] {
        Some(v) => format!("{v}"),
        None => format!("{v}?"),
    }];
    assert_eq!(texts.collect::<Vec<_>>(), ["1", "100?", "3"]);
}

#[test]
fn an_operand_with_no_range_is_evaluated_once() {
    let (calls, mut a, b) = (Cell::new(0), [0; 4], counting::<4>());
    let next = || {
        calls.set(calls.get() + 1);
        calls.get()
    };
    section![a[..] = b[..] * next() + next().max(b[..]) + { b[1..].iter().sum::<i32>() }];
    assert_eq!((a, calls.get()), ([8, 9, 10, 12], 2));
    section![a[0:0] = next()];
    section![a[2:] = next()];
    assert_eq!((a, calls.get()), ([8, 9, 4, 4], 4));
}

#[test]
fn a_scalar_from_the_destination_is_read_first() {
    let mut a = [2, 4, 6, 8];
    section![a[..] = a[..] / a[0] + a[^1] - a.len() as i32];
    assert_eq!(a, [5, 6, 7, 8]);
    section![a[..] -= section![a[..] * 1].sum::<i32>() / 4 + (a[^1] - a[^2])];
    assert_eq!(a, [-2, -1, 0, 1]);
    section![a[::-1] = if a[::-1] < a[^1] { a[^1].min(a[::-1]) - 1 } else { 9 }];
    section![a[0] = a[^1]];
    assert_eq!(a, [9, -2, -1, 9]);
    let (mut v, far) = (vec![1], 2);
    assert_eq!(
        refusal(try_section![v[..] += v[^far]]),
        "axis 0: ^2 lies before the start of length 1"
    );
}

#[test]
fn elements_need_not_be_copy() {
    let (mut names, wanted) = (["a", "bb", "ccc"].map(String::from), String::from("bb"));
    assert_eq!(section![names[..].len()].sum::<usize>(), 6);
    assert_eq!(section![names[..] == wanted].position(|same| same), Some(1));
    let borrowed: Vec<&str> = section![names[::-1].as_str()].collect();
    assert_eq!(borrowed, ["ccc", "bb", "a"]);
    section![names[1:] = names[:^1].clone() + &wanted];
    section![names[..] += "!"];
    assert_eq!(names, ["a!", "abb!", "bbbb!"]);
    section![names[1:] = if names[1:] == names[1] { names[0] } else { wanted }];
    assert_eq!(names, ["a!", "a!", "bb"]);
    section![names[::2] = format!("{}-{:>2}", names[:2], [7, 8][..])];
    assert_eq!(names, ["a!- 7", "a!", "a!- 8"]);
    section![names[..] = String::from("z")];
    assert_eq!(names, ["z"; 3]);
}

#[test]
fn structs_are_built_per_element() {
    #[derive(Debug, PartialEq)]
    struct Tagged {
        value: Option<i32>,
        tag: String,
    }
    let (maybe, tag) = ([Some(1), None], String::from("t"));
    let built: Vec<_> = section![Tagged { value: maybe[..], tag }].collect();
    assert_eq!(built, maybe.map(|value| Tagged { value, tag: "t".into() }));
    assert!(section![matches!(maybe[::-1], Some(1 | 2))].eq([false, true]));
    assert!(section![[0x0102u16][..].to_be_bytes()[1]].eq([2]));
}

#[test]
fn an_iterator_may_keep_state_between_elements() {
    fn running(total: &mut i32, x: i32) -> i32 {
        *total += x;
        *total
    }
    let (g, mut totals) = (grid::<2, 2>(), [0]);
    assert!(section![running(&mut totals[0], g[..][..])].eq([0, 1, 11, 22]));
    let total = &mut totals[0];
    assert!(section![running(total, g[1][..])].eq([32, 43]));
    let (x, mut last) = ([1, 0, 3, 0], 0);
    let held = section![
        100 * last
            + if x[..] > 0 {
                last = x[..];
                last
            } else {
                last
            }
    ];
    assert!(held.eq([1, 101, 103, 303]));
}

#[test]
fn fields_of_one_struct_are_separate_bases() {
    struct State {
        u: Vec<f32>,
        v: Vec<f32>,
        dt: f32,
    }
    impl State {
        fn step(&mut self) {
            section![self.u[..] += self.dt * self.v[..].min(self.dt) + self.half()];
        }
        fn half(&self) -> f32 {
            self.dt / 2.0
        }
    }
    let mut state = State { u: vec![0.0, 1.0], v: vec![1.0, 3.0], dt: 2.0 };
    state.step();
    assert_eq!(state.u, [3.0, 6.0]);
}

#[test]
fn shapes_and_bounds_are_checked_before_the_first_write() {
    let (mut a, b, n) = (vec![[0; 3]; 2], vec![[1; 3]; 2], 2);
    let text = refusal(try_section![a[..][..] = b[..][..] + b[..][:n]]);
    assert_eq!(
        text,
        "shapes differ on axis 1: length 3 on the left, 2 on the right (`a[..][..]` against `b[..][:n]`)"
    );
    assert!(try_section![a[..][..] = b[1:][..]].is_err());
    assert!(try_section![a[..][0] += b[..][0] + b[..][n + 1]].is_err());
    assert!(try_section![a[..][0] * b[0][..]].is_err());
    assert_eq!(a, [[0; 3]; 2]);
    assert_eq!(try_section![a[..][..] = b[..][..]], Ok(()));
}

#[test]
fn an_expression_is_an_exact_size_iterator_from_either_end() {
    let g = grid::<3, 4>();
    let mut sums = section![g[..][1:] + g[::-1][:^1] * 100];
    let all: Vec<_> = (0..9).map(|i| g[i / 3][i % 3 + 1] + g[2 - i / 3][i % 3] * 100).collect();
    for taken in 0..=4 {
        let rest = &all[taken..9 - taken];
        assert_eq!(sums.len(), rest.len());
        let folded = sums.clone().fold(Vec::new(), |seen, sum| [seen, vec![sum]].concat());
        assert_eq!(folded, rest);
        assert_eq!(sums.next(), rest.first().copied());
        assert_eq!(sums.next_back(), rest[1..].last().copied());
    }
    assert_eq!(sums.next(), None);
}

#[test]
fn an_expression_can_be_returned_and_sent() {
    fn scaled(s: Section<'_, i32, 2>, by: i32) -> impl ExactSizeIterator<Item = i32> + Send {
        section![s[..][..] * by]
    }
    let g = grid::<2, 3>();
    let values = scaled(section![g[..][..]], 2);
    let sum = std::thread::scope(|scope| scope.spawn(|| values.sum::<i32>()).join().unwrap());
    assert_eq!(sum, 72);
    assert_eq!(scaled(section![g[..][0:0]], 2).count(), 0);
    assert_eq!(scaled(section![g[0:0][..]], 2).count(), 0);
}

#[test]
fn another_macro_is_never_handed_unsafe_code() {
    macro_rules! checked {
        ($($tokens:tt)*) => {{
            assert!(!stringify!($($tokens)*).contains("unsafe"));
            $($tokens)*
        }};
    }
    let (a, mut b, back) = (vec![1, 2, 3], [0; 3], 4);
    section![b[..] = checked!(a[..] * a[^1]) + checked!(a[^2])];
    assert_eq!(b, [5, 8, 11]);
    let error = refusal(try_section![b[..] = checked!(a[^back])]);
    assert_eq!(error, "axis 0: ^4 lies before the start of length 3");
}

#[test]
fn a_row_past_the_cache_has_each_element_computed_once() {
    // No cache is taken to hold 32 MiB of a target, and wide elements keep the test quick.
    let len = (32 << 20) / size_of::<[u64; 8]>() + 77;
    let (mut wide, numbers) = (vec![[1u64; 8]; len], Vec::from_iter(0..len as u64));
    section![mut wide[..]].fill([2; 8]);
    section![wide[..] = add_to_last(wide[..], numbers[..])];
    assert!(wide.iter().zip(0..).all(|(each, number)| each[0] == 2 && each[7] == 2 + number));

    fn add_to_last(mut each: [u64; 8], number: u64) -> [u64; 8] {
        each[7] += number;
        each
    }
}

#[test]
fn rows_of_narrow_elements_are_computed_whole_at_every_length() {
    macro_rules! each {
        ($($integer:ty)*) => {$(
            for len in 1..300 {
                let from = Vec::from_iter((0..4 * len).map(|at| at as $integer));
                let mut to = vec![1 as $integer; 4 * (len + 1)];
                let from_rows = stridewise::Section::new(&from, [4, len]).unwrap();
                let mut rows = stridewise::SectionMut::new(&mut to, [4, len + 1]).unwrap();
                section![rows[..][1:] = rows[..][1:].wrapping_add(from_rows[..][..])];
                let row = |row: &[$integer]| [&[1][..], &Vec::from_iter(row.iter().map(|it| it.wrapping_add(1)))].concat();
                assert_eq!(to, Vec::from_iter(from.chunks(len).flat_map(row)), "rows of {len}");
            }
        )*};
    }
    each!(u8 i16);
}
