//! `#sum` and its like.

use std::cell::Cell;

use stridewise::{Error, Section, SectionMut, section, try_section};

use crate::{grid, refusal};

#[test]
fn each_reduction_gives_its_value() {
    let a = [4, 1, 7, 1, 7, 5];
    assert_eq!(section![(#sum(a[..]), #product(a[..]), #min(a[..]), #max(a[..]))], (25, 980, 1, 7));
    assert_eq!(section![(#argmax(a[..]), #argmin(a[..]), #argmax(a[::-1]))], (2, 1, 1));
    assert_eq!(section![(#any(a[..] > 6), #all(a[..] > 1), #count(a[..] == 7))], (true, false, 2));
    assert_eq!(section![#sum([3.0f64, 4.0][..] * [3.0, 4.0][..])].sqrt(), 5.0);
    assert_eq!(section![#argmax(grid::<3, 4>()[..][1:])], [2, 2]);
    assert_eq!(section![#sum(#i * #i) for #i in 1:=3], 14);
    assert_eq!(section![a[#argmin(a[..]):#argmax(a[..]) + 1]].to_vec(), [1, 7]);
}

#[test]
fn unnamed_ranges_in_a_reduction_are_its_own() {
    let (mut p, weights) = ([1.0, 3.0], [2.0; 5]);
    section![p[:] = p[:] / #sum(p[:]) + #sum(weights[:])];
    assert_eq!(p, [10.25, 10.75]);
}

#[test]
fn twenty_million_ones_sum_exactly_by_every_spelling() {
    const N: usize = 20_000_000;
    let ones = vec![[1.0f32; 2]; N];
    assert_eq!(section![#sum(ones[..][0])], 2e7);
    assert_eq!(section![ones[..][0]].iter().sum::<f32>(), 2e7);
    assert_eq!(section![ones[..][0] * ones[..][1]].sum::<f32>(), 2e7);
    let mut columns = [0.0; 2];
    section![columns[#c] = #sum(ones[..][#c])];
    assert_eq!(columns, [2e7; 2]);
}

#[test]
fn a_float_sum_is_accurate_along_every_axis_and_layout() {
    let tenths = vec![0.1f32; 1_200_000];
    let is_close = |sum: f32, count: usize| {
        (f64::from(sum) / count as f64 / f64::from(0.1f32) - 1.0).abs() < 2e-6
    };
    for shape @ [rows, columns] in [[400_000, 3], [3, 400_000], [30_000, 40], [1200, 1000]] {
        for a in
            [Section::new(&tenths, shape).unwrap(), Section::column_major(&tenths, shape).unwrap()]
        {
            let (mut across, mut down) = (vec![0.0; rows], vec![0.0; columns]);
            section![across[#r] = #sum(a[#r][..])];
            section![down[#c] = #sum(a[..][#c])];
            assert!(
                across.iter().all(|&sum| is_close(sum, columns))
                    && down.iter().all(|&sum| is_close(sum, rows))
            );
            assert!(is_close(section![#sum(a[1:][1:])], (rows - 1) * (columns - 1)), "{shape:?}");
            assert!(
                is_close(section![a[1:][1:]].iter().sum(), (rows - 1) * (columns - 1)),
                "{shape:?}"
            );
        }
    }
}

#[test]
fn an_iterators_sum_keeps_infinities_and_the_sign_of_zero() {
    let mut a = vec![1.0f64; 5000];
    a[7] = f64::INFINITY;
    assert_eq!(section![a[..]].iter().sum::<f64>(), f64::INFINITY);
    a[4000] = f64::NEG_INFINITY;
    assert!(section![a[..] * 1.0].sum::<f64>().is_nan());
    assert_eq!(
        section![a[0:0]].iter().sum::<f64>().to_bits(),
        a[..0].iter().sum::<f64>().to_bits()
    );
    assert_eq!(section![a[[1, 2, 2][..]]].iter().sum::<f64>(), 3.0);
}

#[test]
fn a_nan_wins_and_ties_go_to_the_first_index_in_any_layout() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..300 {
        let shape @ [rows, columns] = [random.usize(1..70), random.usize(1..70)];
        let mut data: Vec<f32> = (0..rows * columns).map(|_| f32::from(random.u8(..4))).collect();
        for sign in [1.0, -1.0].into_iter().take(random.usize(..3)) {
            data[random.usize(..rows * columns)] = f32::NAN.copysign(sign);
        }
        let stored = if random.bool() {
            Section::new(&data, shape)
        } else {
            Section::column_major(&data, shape)
        };
        let a = stored.unwrap().slice_axis(1, 0..columns, [1, -1][random.usize(..2)]).unwrap();
        let first = |values: Vec<f32>, pick: fn(f32, f32) -> f32| {
            let best = values.iter().copied().reduce(pick);
            values
                .iter()
                .position(|x| x.is_nan())
                .or(values.iter().position(|&x| Some(x) == best))
                .unwrap()
        };
        let (greatest, least) = (first(a.to_vec(), f32::max), first(a.to_vec(), f32::min));
        let at = |number: usize| [number / columns, number % columns];
        assert_eq!(section![(#argmax(a[..][..]), #argmin(a[..][..]))], (at(greatest), at(least)));
        let same = |x: f32, y: f32| x == y || (x.is_nan() && y.is_nan());
        assert!(
            same(section![#max(a[..][..])], a[at(greatest)])
                && same(section![#min(a[..][..])], a[at(least)])
        );
        let mut labels = vec![0; columns];
        section![labels[#c] = #argmax(a[..][#c])];
        assert!((0..columns).all(|c| labels[c] == first(section![a[..][c]].to_vec(), f32::max)));
    }
    let ends = [f64::NEG_INFINITY; 100];
    assert_eq!(section![(#argmax(ends[..]), #max(ends[..]))], (0, f64::NEG_INFINITY));
}

#[test]
fn an_integer_result_is_exact_or_an_error_whatever_the_order() {
    macro_rules! each {
        ($($integer:ty)*) => {$(
            for len in [3, 700] {
                let (least, greatest) = (<$integer>::MIN, <$integer>::MAX);
                let mut a = vec![0 as $integer; len];
                a[0] = greatest;
                assert_eq!(try_section![#sum(a[..])], Ok(greatest));
                a[len - 1] = 1;
                assert!(matches!(try_section![#sum(a[..])], Err(Error::ReductionOverflow { .. })));
                assert_eq!(try_section![#product(a[..])], Ok(0));
                if least != 0 {
                    (a[1], a[len - 1]) = (greatest, least);
                    assert_eq!(try_section![#sum(a[..])], Ok(greatest - 1));
                    a[1] = least;
                    assert!(try_section![#sum(a[..])].is_err());
                }
                a.fill(1);
                for end in [least, greatest] {
                    a[1] = end;
                    assert_eq!(try_section![#product(a[..])], Ok(end));
                }
                a[0] = 2;
                assert!(try_section![#product(a[..])].is_err());
            }
        )*};
    }
    each!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);
    assert_eq!(section![#product([64i8, 2, -1][..])], -128);
    assert_eq!(
        refusal(try_section![#sum([200u8, 100][..])]),
        "the sum does not fit `u8`; widen the values, as in `#sum(a[..] as i64)`"
    );
}

#[test]
fn a_short_sum_may_wrap_many_times_on_the_way() {
    let mut rng = fastrand::Rng::with_seed(7);
    macro_rules! each {
        ($($integer:ident)*) => {$(
            for len in 0..130 {
                let mut a = Vec::from_iter((0..len).map(|_| rng.$integer(..) >> rng.u8(..8)));
                // In every other case the second half cancels the first, or nearly.
                for at in (0..len / 2).filter(|_| len % 2 == 0) {
                    a[len - 1 - at] = (0 as $integer).saturating_sub(a[at]);
                }
                let exact = a.iter().map(|&value| i64::from(value)).sum::<i64>();
                assert_eq!(try_section![#sum(a[..])].ok(), exact.try_into().ok(), "{a:?}");
            }
        )*};
    }
    each!(u8 u16 u32 i8 i16 i32);
}

#[test]
fn a_sum_that_overflows_along_an_axis_writes_nothing() {
    let mut a = vec![[1u8; 2]; 50_000];
    a[49_999] = [200; 2];
    let (mut sums, mut texts) = (vec![0; 50_000], vec![String::new(); 50_000]);
    assert!(try_section![sums[#r] = #sum(a[#r][..])].is_err());
    assert!(try_section![texts[#r] = #sum(a[#r][..]).to_string()].is_err());
    assert!(sums.iter().all(|&sum| sum == 0) && texts.iter().all(String::is_empty));
}

#[test]
fn only_the_extremes_of_nothing_are_an_error() {
    let (none, mut out) = (Vec::<[f64; 3]>::new(), [1.0; 3]);
    assert_eq!(
        section![(#sum(none[..][..]), #product(none[..][0]), #count(none[..][0] > 0.0))],
        (0.0, 1.0, 0)
    );
    assert_eq!(section![(#any(none[..][0] > 0.0), #all(none[..][0] > 0.0))], (false, true));
    assert_eq!(
        refusal(try_section![#argmin(none[..][..])]),
        "`#argmin` needs at least one element, and has none"
    );
    assert!(try_section![out[#c] = #max(none[..][#c])].is_err());
    section![out[#c] = #sum(none[..][#c])];
    assert_eq!(out, [0.0; 3]);
    assert_eq!(try_section![out[#r] = #max(none[#r][..]) for #r in 0:0], Ok(()));
}

#[test]
fn a_reduction_is_computed_once_for_each_value_of_its_other_names() {
    let data: Vec<f64> = (1..=30_000).map(f64::from).collect();
    for shape @ [rows, _] in [[5, 6000], [6000, 5], [150, 200]] {
        for e in [Section::new(&data, shape).unwrap(), Section::column_major(&data, shape).unwrap()]
        {
            let (mut out, calls) = (vec![0.0; data.len()], Cell::new(0));
            let counted = |x: f64| (calls.set(calls.get() + 1), x).1;
            let mut p = stridewise::SectionMut::new(&mut out, shape).unwrap();
            section![p[#r][#c] = e[#r][#c] / #sum(counted(e[#r][..]))];
            section![p[#r][#c] += 0.0 * #max(counted(e[..][#c]))];
            assert_eq!(calls.get(), 2 * data.len(), "{shape:?}");
            assert!((0..rows).all(|r| (section![#sum(p[r][..])] - 1.0).abs() < 1e-12));
            section![p[#r][#c] /= #max(p[#r][..])];
            assert!((0..rows).all(|r| section![#max(p[r][..])] == 1.0));
        }
    }
}

#[test]
fn reductions_nest_and_stand_in_branches_and_iterators() {
    let (g, flags) = (grid::<3, 4>(), [true, false, true]);
    assert_eq!(section![#max(#sum(g[#r][..]) + 0 * g[#r][0])], 86);
    assert!(section![#r as i32 + #sum(g[#r][..])].eq([6, 47, 88]));
    let mut out = [0; 3];
    section![out[#r] = #sum(g[#r][..] - #min(g[#r][..]))];
    assert_eq!(out, [6; 3]);
    section![out[#r] = if flags[#r] { #sum(120 / (g[#r][..] - 11)) } else { 0 }];
    assert_eq!(out, [-50, 0, 45]);
    section![out[#r] = #sum(g[#r][#k] * #k as i32 for #k in 2:)];
    assert_eq!(out, [13, 63, 113]);
}

#[test]
fn rows_of_every_length_are_reduced_as_a_loop_would() {
    let mut random = fastrand::Rng::with_seed(5);
    for (rows, columns) in
        (1..20).chain([63, 127, 128, 129, 130]).flat_map(|n| [(3, n), (77, n), (1101, n)])
    {
        let data: Vec<f32> = (0..rows * columns).map(|_| f32::from(random.i8(-3..4))).collect();
        let a = Section::new(&data, [rows, columns]).unwrap();
        let (mut sums, mut whole, mut places, mut last) =
            (vec![0.0; rows], vec![0; rows], vec![0; rows], vec![0; rows]);
        section![sums[#r] = #sum(a[#r][..])];
        section![whole[#r] = #sum(a[#r][..] as i64)];
        section![places[#r] = #argmin(a[#r][..])];
        section![last[#r] = #argmax(a[#r][::-1])];
        for (r, row) in data.chunks(columns).enumerate() {
            let [least, greatest] =
                [f32::min, f32::max].map(|pick| row.iter().copied().reduce(pick));
            assert_eq!(
                (sums[r], whole[r] as f32),
                (row.iter().sum(), row.iter().sum()),
                "{columns}"
            );
            assert_eq!(Some(places[r]), row.iter().position(|&x| Some(x) == least), "{columns}");
            assert_eq!(
                Some(last[r]),
                row.iter().rev().position(|&x| Some(x) == greatest),
                "{columns}"
            );
        }
    }
}

#[test]
fn a_small_reduction_that_overflows_or_is_not_needed_writes_nothing() {
    let (a, mut sums) = ([[1u8, 2], [200, 100]], [7; 2]);
    assert!(try_section![sums[#r] = #sum(a[#r][..])].is_err());
    assert_eq!(sums, [7; 2]);
    let (mut none, zeros) = ([[0; 0]; 2], [[0; 2]; 2]);
    section![none[#r][#c] = #sum(1 / zeros[#r][..])];
}

#[test]
fn many_small_products_and_windows_are_those_of_the_loops() {
    let mut random = fastrand::Rng::with_seed(6);
    for _ in 0..60 {
        let [count, n, k] =
            [[20, 300, 1500][random.usize(..3)], random.usize(1..6), random.usize(1..10)];
        let data = Vec::from_iter((0..count * 90).map(|_| f64::from(random.i8(-3..4))));
        let lay = [Section::new, Section::column_major][random.usize(..2)];
        let (a, b) = (
            lay(&data[..count * n * k], [count, n, k]).unwrap(),
            lay(&data[9..][..count * k * n], [count, k, n]).unwrap(),
        );
        let (mut products, mut outer) = (vec![0.0; count * n * n], vec![0.0; count * n * n]);
        let mut c = SectionMut::new(&mut products, [count, n, n]).unwrap();
        let mut d = SectionMut::new(&mut outer, [count, n, n]).unwrap();
        section![c[#p][#i][#j] = #sum(a[#p][#i][#k] * b[#p][#k][#j])];
        section![d[#p][#i][#j] = a[#p][#i][0] * b[#p][0][#j]];
        for at in 0..count * n * n {
            let [p, i, j] = [at / n / n, at / n % n, at % n];
            let term = |k| a[[p, i, k]] * b[[p, k, j]];
            assert_eq!((products[at], outer[at]), ((0..k).map(term).sum(), term(0)));
        }

        let (image, shape @ [h, w]) =
            (Section::new(&data, [count, 90]).unwrap(), [count / k, 90 / k]);
        let (mut sums, mut places) = (vec![0; h * w], vec![[0; 2]; h * w]);
        let (mut s, mut m) = (
            SectionMut::new(&mut sums, shape).unwrap(),
            SectionMut::new(&mut places, shape).unwrap(),
        );
        section![s[#y][#x] = #sum(image[k * #y + #i][k * #x + #j] as i32) for #i in 0:k, #j in 0:k];
        section![m[#y][#x] = #argmax(image[k * #y + #i][k * #x + #j]) for #i in 0:k, #j in 0:k];
        for at in 0..h * w {
            let window = section![image[at / w * k:+k][at % w * k:+k]].to_vec();
            let greatest = window.iter().copied().reduce(f64::max);
            let first = window.iter().position(|&x| Some(x) == greatest).unwrap();
            assert_eq!(
                (f64::from(sums[at]), places[at]),
                (window.iter().sum(), [first / k, first % k])
            );
        }
    }
}

#[test]
fn the_last_result_takes_its_values_in_the_order_of_the_others() {
    let mut block = [[0f32; 6]; 5];
    (block[0][3], block[1][0]) = (1.0, 1.0);
    let cancelling = [[1e8f32, 1.0, 1.0, 0.0], [-1e8, 1.0, 1.0, 0.0], [0.0; 4], [0.0; 4]];
    for count in [513, 1025, 2049, 4097] {
        let (a, b) = (vec![block; count], vec![cancelling; count]);
        let (mut places, mut sums) = (vec![[9; 2]; count], vec![0.0; count]);
        section![places[#k] = #argmax(a[#k][..][0:5])];
        section![sums[#k] = #sum(b[#k][..][0:3])];
        assert_eq!((places, &sums), (vec![[0, 3]; count], &vec![sums[0]; count]));
    }
}

#[test]
fn results_too_large_for_a_whole_row_of_them_stay_inside_the_target() {
    #[derive(Clone, Copy, PartialEq, PartialOrd)]
    struct Large([u64; 32]);
    impl stridewise::Ordered for Large {
        const LEAST: Self = Self([0; 32]);
        const GREATEST: Self = Self([u64::MAX; 32]);
    }
    let (b, mut all) = (vec![[Large([1; 32]); 17]; 100], vec![[0; 4]; 101]);
    let a = &mut all[..100];
    macro_rules! add {
        ($($first:literal)*) => { section![a[#i][#c] += 0 $(+ #max(b[#i][$first:+2]).0[0])*] };
    }
    add!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
    assert_eq!(all.split_last(), Some((&[0; 4], &[[16; 4]; 100][..])));
}
