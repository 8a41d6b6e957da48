//! A statement means what it looks like: each section is its element, and each scalar runs at most once.
//!
//! The kinds of expression that are refused are in `ui-tests/statement`.

use std::cell::Cell;
use std::collections::HashMap;

use stridewise::{section, try_section};

const X: [i32; 4] = [1, 0, 3, 0];
const B: [i32; 4] = [1, 2, 3, 4];

/// Takes an element and a slice alike, so that mistaking one for the other would compile.
trait Probe {
    fn probe(&self) -> i32;
}

impl Probe for i32 {
    fn probe(&self) -> i32 {
        *self
    }
}

impl Probe for [i32] {
    fn probe(&self) -> i32 {
        -1000
    }
}

fn probe<P: Probe + ?Sized>(value: &P) -> i32 {
    value.probe()
}

struct Wrapper {
    value: i32,
}

macro_rules! twice {
    ($value:expr) => {
        $value + $value
    };
}

#[test]
#[allow(
    clippy::all,
    unused_parens,
    unused_unsafe,
    clippy::undocumented_unsafe_blocks,
    unused_braces,
    reason = "every kind of expression"
)]
fn every_kind_of_expression_takes_the_element() {
    let (b, map) = (B.to_vec(), HashMap::from(B.map(|x| (x, x))));
    macro_rules! each {
        ($([$($expression:tt)*])*) => {$(
            let mut f = [0; 4];
            section![f[..] = $($expression)*];
            assert_eq!(f, B, "{}", stringify!($($expression)*));
            assert!(section![0 + ($($expression)*)].eq(B), "{}", stringify!($($expression)*));
        )*};
    }
    each! {
        [[b[..].probe(), 0][0]]
        [[b[..].probe(); 2][1]]
        [b[..].probe() * 1]
        [probe(&b[..])]
        [b[..].probe() as i64 as i32]
        [(b[..].probe(), 0).0]
        [(b[..].probe())]
        [-(-b[..].probe())]
        [(0..b[..].probe()).end]
        [Wrapper { value: b[..].probe() }.value]
        [Wrapper { ..Wrapper { value: b[..].probe() } }.value]
        [unsafe { b[..].probe() }]
        [unsafe { (*&raw const b[..]).probe() }]
        [if b[..].probe() > 0 { b[..].probe() } else { 0 }]
        [if false { 0 } else if false { 0 } else { b[..].probe() }]
        [if let Some(x) = Some(b[..].probe()) { x } else { 0 }]
        [if let Some(x) = Some(1) && b[..].probe() >= x { b[..].probe() } else { 0 }]
        [match b[..].probe() { x => x }]
        [match 0 { x if b[..].probe() > x => { b[..].probe() } _ => 0 }]
        [i32::from(matches!(b[..].probe(), x if x == b[..].probe())) * b[..]]
        [loop { break b[..].probe() }]
        ['found: loop { loop { break 'found b[..].probe() } }]
        [if true { let x = b[..].probe(); x } else { 0 }]
        [if true { let Some(x) = b[..].probe().checked_abs() else { panic!("{}", b[..].probe()) }; x } else { 0 }]
        [if true { let x; x = b[..].probe(); x } else { 0 }]
        [if true { let mut x = 0; x += b[..].probe(); x } else { 0 }]
        [if true { let mut x = 0; { x += b[..].probe(); } x } else { 0 }]
        [if b[..] > 0 { let x = 0; let y = { x + b[..].probe() }; y } else { 0 }]
        [if true { let x = 0; let y = 'found: { if x == 0 { break 'found b[..].probe() } 0 }; y } else { 0 }]
        [if true { let mut x = 0; for _ in 0..1 { x += b[..].probe() } x } else { 0 }]
        [if true { let mut x = 0; for _ in 0..b[..].probe() { x += 1 } x } else { 0 }]
        [if true { let mut x = 0; while x < b[..].probe() { x += 1; continue } x } else { 0 }]
        [if true { let mut x = [0; 5]; x[b[..].probe() as usize] = 1; x.iter().position(|&x| x == 1).unwrap() as i32 } else { 0 }]
        [if true { assert!(b[..].probe() > 0); b[..] } else { 0 }]
        [match &map { map => map[&b[..].probe()] }]
        [match b[..].probe() { x => Some(0).map_or(0, |zero| zero + x) }]
        [twice!(b[..].probe()) / 2]
        [vec![b[..].probe(); 2].pop().unwrap()]
        [format!("{x}{}", "", x = b[..].probe()).parse::<i32>().unwrap()]
    }
}

#[test]
fn a_guard_in_matches_compares_elements() {
    let (b, x, mut f) = (B, X, [false; 4]);
    section![f[..] = matches!(b[..], 1..=3 if b[..] == x[..])];
    assert_eq!(f, [true, false, true, false]);
}

#[test]
fn braces_and_closures_may_hold_a_slice_that_is_plainly_one() {
    let (b, mut f) = (B.to_vec(), [0; 4]);
    section![
        f[..] = b[..] + { b[1..].len() as i32 + probe(&b[..2]) } + Some(1).map_or(0, |i| b[i..][0])
    ];
    assert_eq!(f, B.map(|x| x + 3 - 1000 + 2));
}

#[test]
fn an_operand_in_a_branch_that_no_element_takes_does_not_run() {
    let (b, k, none, mut f) = (B, 0, None::<i32>, [9; 4]);
    section![f[..] = if k != 0 { b[..] * (10 / k) } else { 0 }];
    assert_eq!(f, [0; 4]);
    section![f[..] += if b[..] > 4 { none.unwrap() + b[4 + k as usize] } else { 1 }];
    section![
        f[..] += i32::from(b[..] > 4 && 10 / k > 0) + i32::from(b[..] > 0 || none.unwrap() > 0)
    ];
    section![f[..] += match b[..] { 1..=4 => 1, _ if none.unwrap() > 0 => #max(b[0:0]), _ => 10 / k }];
    assert_eq!(f, [3; 4]);
    assert_eq!(section![#sum(if b[..] > 4 { none.unwrap() } else { b[..] })], 10);
}

#[test]
fn a_branch_may_read_the_destination_as_it_was() {
    struct State {
        u: Vec<i32>,
    }
    impl State {
        fn first(&self) -> i32 {
            self.u[0]
        }
    }
    for len in [3, 300] {
        let mut state = State { u: (1..=len).collect() };
        section![state.u[..] = if state.u[..] % 2 == 1 { state.first() + state.u[^1] } else { 0 }];
        assert!(state.u.iter().copied().eq((1..=len).map(|x| x % 2 * (1 + len))));

        let (mut a, k) = (state.u.clone(), std::hint::black_box(0usize));
        section![
            a[..] = if k > 0 {
                a[k - 1]
            } else if a[..] < 0 {
                a[1000]
            } else {
                a[..]
            }
        ];
        section![a[#i] = match a[#i] { ..0 => a[1000], x if #i > 1000 => x + a[1000], x => x }];
        assert_eq!(a, state.u);
        section![a[..] = if a[..] == 0 { #sum(a[..]) } else { 0 }];
        assert_eq!(a[1], state.u.iter().sum::<i32>());
    }
}

#[test]
fn try_section_checks_an_element_in_a_branch_only_if_that_is_taken() {
    let (b, k, mut f) = (B.to_vec(), 7, [0; 4]);
    assert!(try_section![f[..] = if b[..] > 3 { b[k] } else { 1 }].is_err());
    assert_eq!(f, [0; 4]);
    assert_eq!(try_section![f[..] = if b[..] > 4 { b[k] } else { 1 }], Ok(()));
    assert_eq!(f, [1; 4]);
}

#[test]
#[allow(clippy::useless_vec, reason = "a macro is one of the places")]
fn a_scalar_runs_once_wherever_it_stands() {
    let (b, calls) = (B, Cell::new(0));
    let next = || calls.replace(calls.get() + 1) + 1;
    let pair = |x: i32, y: i32| [x + 100 * y, 0];
    macro_rules! each {
        ($([$($expression:tt)*])*) => {$(
            let mut f = [0; 4];
            calls.set(0);
            section![f[..] = $($expression)*];
            assert_eq!((f, calls.get()), (B.map(|x| x + 100), 1), "{}", stringify!($($expression)*));
        )*};
    }
    each! {
        [pair(b[..], next())[0]]
        [(pair(b[..], next()), 0).0[0]]
        [[0, b[..] + 100][next() as usize]]
        [format!("{}0{}", next(), b[..]).parse().unwrap()]
        [vec![b[..], next()].iter().zip([1, 100]).map(|(x, y)| x * y).sum()]
        [twice!(b[..] + 100 * next()) / 2]
        [if b[..] > 0 { b[..] + 100 * next() } else { 0 }]
        [b[..] + 100 * i32::from(b[..] > 0 && next() == 1)]
    }
}

#[test]
fn a_statement_in_a_branch_runs_for_each_element_that_takes_it() {
    let (x, calls, mut f) = (X, Cell::new(0), [0; 4]);
    section![
        f[..] = if x[..] > 0 {
            calls.set(calls.get() + 1);
            calls.get()
        } else {
            0
        }
    ];
    f.sort_unstable();
    assert_eq!(f, [0, 0, 1, 2]);
}

#[test]
fn bases_that_are_only_read_are_each_evaluated() {
    let calls = Cell::new(0);
    let noise = || vec![10 * calls.replace(calls.get() + 1); 4];
    let mut f = [0; 4];
    section![f[..] = noise()[..] - noise()[..]];
    assert_eq!(f, [-10; 4]);
    assert_eq!(section![#sum(noise()[..] - noise()[..])], -40);
}

#[test]
fn only_a_vec_is_collected_ahead_of_being_asked() {
    let (b, calls) = (B, Cell::new(0));
    let below_two = |x: i32| (calls.set(calls.get() + 1), (x < 2).then_some(x)).1;
    assert_eq!((section![below_two(b[..])].collect::<Option<Vec<_>>>(), calls.get()), (None, 2));
}
