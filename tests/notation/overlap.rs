//! Assignments within one array, against copying the right side first.

use stridewise::{SectionMut, section, try_section};
use stridewise_tests::allocations::{self, Counting};

use crate::{counting, grid};

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn allocates(work: impl FnOnce()) -> bool {
    allocations::during(work).1 > 0
}

/// The first index and the step of a range.
type Walk = (isize, isize);

/// Every way to take `count` indices from `0..len`.
fn walks(len: isize, count: isize) -> Vec<Walk> {
    let steps = (-len..=len).filter(|&step| step != 0);
    let all = steps.flat_map(|step| (0..len).map(move |lo| (lo, step)));
    all.filter(|(lo, step)| count == 0 || (0..len).contains(&(lo + (count - 1) * step))).collect()
}

fn indices((lo, step): Walk, count: isize) -> Vec<usize> {
    (0..count).map(|i| (lo + i * step) as usize).collect()
}

#[test]
fn every_pair_of_small_triplets_acts_as_if_read_first() {
    const LEN: usize = 9;
    for n in 0..=LEN as isize {
        let all = walks(LEN as isize, n);
        for (&(lo, step), &(from, by)) in all.iter().flat_map(|a| all.iter().map(move |b| (a, b))) {
            let (written, read) = (indices((lo, step), n), indices((from, by), n));
            let before = counting::<LEN>();
            let (mut copied, mut added, mut expected) = (before, before, [before; 2]);
            for (&to, &from) in written.iter().zip(&read) {
                expected[0][to] = before[from];
                expected[1][to] += before[from] * 100;
            }
            let temporaries = [
                allocates(|| section![copied[lo:+n:step] = copied[from:+n:by]]),
                allocates(|| section![added[lo:+n:step] += added[from:+n:by] * 100]),
            ];
            let refused = try_section![mut copied[lo:+n:step], copied[from:+n:by]].is_err();
            let meet = written.iter().any(|index| read.contains(index));
            assert_eq!(
                ([copied, added], temporaries, refused),
                (expected, [false; 2], meet),
                "{lo}:+{n}:{step} from {from}:+{n}:{by}"
            );
        }
    }
}

#[test]
fn blocks_of_a_grid_act_as_if_read_first() {
    let mut random = fastrand::Rng::with_seed(4);
    let all: Vec<_> = (0..5).map(|count| walks(6, count)).collect();
    for _ in 0..20_000 {
        let (h, w) = (random.isize(1..5), random.isize(1..5));
        let mut block = || [h, w].map(|count| *random.choice(&all[count as usize]).unwrap());
        let blocks = [block(), block(), block()];
        let [[(r0, s0), (c0, t0)], [(r1, s1), (c1, t1)], [(r2, s2), (c2, t2)]] = blocks;
        let [written, first, second] = blocks.map(|[rows, columns]| {
            let row = |r| indices(columns, w).into_iter().map(move |c| 6 * r + c);
            indices(rows, h).into_iter().flat_map(row).collect::<Vec<_>>()
        });
        let before = grid::<6, 6>();
        let (mut a, mut b, mut expected, old) =
            (before, before, [before; 2], before.as_flattened());
        for (at, &to) in written.iter().enumerate() {
            expected[0].as_flattened_mut()[to] = old[first[at]];
            expected[1].as_flattened_mut()[to] = old[first[at]] * 100 + old[second[at]];
        }
        let temporary = allocates(|| section![a[r0:+h:s0][c0:+w:t0] = a[r1:+h:s1][c1:+w:t1]]);
        section![b[r0:+h:s0][c0:+w:t0] = b[r1:+h:s1][c1:+w:t1] * 100 + b[r2:+h:s2][c2:+w:t2]];
        assert_eq!(([a, b], temporary), (expected, false), "{h} by {w}: {blocks:?}");
    }
}

#[test]
fn a_row_and_a_column_cross_without_a_temporary() {
    for (row, column) in (0..16).map(|i| (i / 4, i % 4)) {
        let (mut g, mut expected) = (grid::<4, 4>(), grid::<4, 4>());
        expected[row] = g.map(|each| each[column]);
        assert!(!allocates(|| section![g[row][..] = g[..][column]]));
        assert_eq!(g, expected);
    }
}

#[test]
fn constant_subscripts_choose_as_run_time_ones_do() {
    let mut a = [4, 3, 4, 6, 5, 0, 0, 0];
    assert!(!allocates(|| section![a[3:+3] = a[2:+3]]));
    assert_eq!(a, [4, 3, 4, 4, 6, 5, 0, 0]);
    let mut v = counting::<8>().to_vec();
    assert!(!allocates(|| section![v[0:4] = v[0:8:2]]));
    assert!(!allocates(|| section![v[0:8:2] += v[0:4]]));
    assert!(!allocates(|| section![v[..] = v[..] * v[..]]));
    assert_eq!(v, [0, 4, 36, 36, 64, 25, 144, 49]);
}

#[test]
fn a_reversal_and_a_stencil_in_place_need_no_heap_at_any_length() {
    for len in [0, 1, 2, 33, 1023, 1024, 1025, 2048, 4097, 8191, 20_000] {
        let before: Vec<i64> = (0..len).map(|i| i * i).collect();
        let [mut a, mut b, mut c] = [(); 3].map(|()| before.clone());
        assert!(!allocates(|| {
            section![a[..] = a[::-1]];
            section![b[..] -= 2 * b[::-1]];
            try_section![c[1:^1] = c[:^2] * 10 + c[2:]].ok();
        }));
        assert!(a.iter().eq(before.iter().rev()), "{len}");
        assert!(b.into_iter().eq(before.iter().zip(&a).map(|(x, y)| x - 2 * y)), "{len}");
        assert!(
            before.windows(3).zip(c.iter().skip(1)).all(|(w, &x)| x == w[0] * 10 + w[2]),
            "{len}"
        );
    }
}

#[test]
fn pixels_and_rows_are_rewritten_through_a_bounded_window() {
    let before: Vec<[u8; 3]> = (0..640 * 48).map(|i| [i as u8, (i >> 8) as u8, 7]).collect();
    let mut rgb = before.clone();
    assert!(!allocates(|| section![rgb[..][::-1] = rgb[..][..]]));
    assert!(rgb.iter().zip(&before).all(|(&[b, g, r], old)| [r, g, b] == *old));

    const WIDTH: usize = 3000;
    let old: Vec<[i32; WIDTH]> =
        (0..60).map(|row| counting().map(|x| x * x + row * row * row)).collect();
    let (mut u, mut flipped) = (old.clone(), old.clone());
    let ((), bytes) = allocations::bytes_during(|| {
        section![u[1:^1][1:^1] = u[:^2][1:^1] + u[2:][1:^1] - u[1:^1][:^2] - u[1:^1][2:]];
        section![flipped[..][..] = flipped[::-1][::-1]];
    });
    assert!(bytes <= 8 * size_of::<[i32; WIDTH]>(), "{bytes} bytes");
    for (r, c) in (1..59).flat_map(|r| (1..WIDTH - 1).map(move |c| (r, c))) {
        assert_eq!(u[r][c], old[r - 1][c] + old[r + 1][c] - old[r][c - 1] - old[r][c + 1]);
    }
    assert!(flipped.as_flattened().iter().eq(old.as_flattened().iter().rev()));
}

#[test]
fn elements_that_own_memory_overlap_at_any_length() {
    let before: Vec<_> = (0..300).map(|i| i.to_string()).collect();
    let (mut shifted, mut reversed) = (before.clone(), before.clone());
    section![shifted[1:] = shifted[:^1].clone()];
    section![reversed[..] = reversed[::-1].clone()];
    assert_eq!(shifted[1..], before[..299]);
    assert!(reversed.iter().eq(before.iter().rev()));
}

#[test]
#[cfg(target_pointer_width = "64")]
fn a_temporary_that_cannot_be_had_is_an_error() {
    let (mut table, zeros) = ([[1u64; 2]; 2], vec![0u8; 1 << 22]);
    let result = try_section![table[zeros[#i]][zeros[#j]] += table[zeros[#j]][zeros[#i]]];
    assert!(matches!(result, Err(stridewise::Error::OutOfMemory { .. })), "{result:?}");
    assert_eq!(table, [[1; 2]; 2]);
}

#[test]
fn whole_rows_overlap_with_their_own_elements() {
    let mut g = grid::<3, 2>();
    assert!(!allocates(|| section![g[1:] = [g[:^1][1], g[:^1][0]]]));
    assert_eq!(g, [[0, 1], [1, 0], [11, 10]]);
}

#[test]
fn different_fields_need_no_order() {
    let mut pairs = [(1, 0), (2, 0), (3, 0)];
    assert!(!allocates(|| section![pairs[..].1 = pairs[::-1].0]));
    assert_eq!(pairs, [(1, 3), (2, 2), (3, 1)]);
}

#[test]
fn lists_within_one_array_act_as_if_read_first() {
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..5_000 {
        let n = random.isize(0..4);
        let mut list = || (0..n).map(|_| random.usize(..6)).collect::<Vec<_>>();
        let (p, q, (lo, step)) = (list(), list(), random.choice(walks(6, n)).unwrap());
        let (before, range) = (grid::<3, 6>(), indices((lo, step), n));
        let expected = |to: &[usize], from: &[usize]| {
            let mut after = before;
            for (row, (&to, &from)) in (1..3).flat_map(|r| to.iter().zip(from).map(move |i| (r, i)))
            {
                after[row][to] = before[row - 1][from];
            }
            after
        };
        let [mut a, mut b, mut c] = [before; 3];
        assert!(!allocates(|| {
            section![a[1:][p[..]] = a[:2][q[..]]];
            section![b[1:][p[..]] = b[:2][lo:+n:step]];
            section![c[1:][lo:+n:step] = c[:2][q[..]]];
        }));
        assert_eq!([a, b, c], [expected(&p, &q), expected(&p, &range), expected(&range, &q)]);

        let [mut a, mut b, _] = [before[0]; 3];
        section![a[p[..]] = a[q[..]]];
        let temporary = allocates(|| section![b[p[..]] = b[lo:+n:step]]);
        let top_row = |from| expected(&p, from)[1].map(|x| x % 10);
        assert_eq!([a, b], [top_row(&q), top_row(&range)]);
        assert!(!temporary || p.iter().any(|index| range.contains(index)));
        let meet = p.iter().any(|index| q.contains(index));
        assert_eq!(try_section![mut a[p[..]], a[q[..]]].is_err(), meet);
    }
}

/// Runs `g[to] += 4 * (g[from] + g[other])` on a 4 by 4 grid of indices, in place and then by the
/// definition. Each side is given as a row and a column for the position `(i, j)` of the loop.
macro_rules! as_if_read_first {
    ($g:ident, $shape:expr, [$($statement:tt)*], |$i:ident, $j:ident| $($at:expr),*) => {{
        let (mut expected, [rows, columns]): (_, [usize; 2]) = ($g, $shape);
        for ($i, $j) in (0..rows * columns).map(|n| (n / columns, n % columns)) {
            let [to, from, other] = [$($at),*];
            expected[to.0][to.1] += 4 * ($g[from.0][from.1] + $g[other.0][other.1]);
        }
        let mut $g = $g;
        section![$($statement)*];
        assert_eq!($g, expected, "{}", stringify!($($statement)*));
    }};
}

#[test]
fn lists_that_the_assignment_overwrites_are_read_first() {
    let mut random = fastrand::Rng::with_seed(11);
    let all: Vec<_> = (0..5).map(|count| walks(4, count)).collect();
    for _ in 0..5_000 {
        let g: [[usize; 4]; 4] = [(); 4].map(|()| [(); 4].map(|()| random.usize(..4)));
        let (h, w, k) = (random.usize(..5), random.usize(..5), random.usize(..4));
        let [(a, s), (b, t), (c, u), (d, v)] =
            [h, h, w, w].map(|count| *random.choice(&all[count]).unwrap());
        let [r0, r1] = [(a, s), (b, t)].map(|walk| indices(walk, h as isize));
        let [c0, c1] = [(c, u), (d, v)].map(|walk| indices(walk, w as isize));
        as_if_read_first!(
            g,
            [h, w],
            [g[a:+h:s][g[k][c:+w:u]] += 4 * (g[b:+h:t][d:+w:v] + g[b:+h:t][c:+w:u])],
            |i, j| (r0[i], g[k][c0[j]]), (r1[i], c1[j]), (r1[i], c0[j])
        );
        as_if_read_first!(
            g,
            [h, w],
            [g[g[a:+h:s][k]][c:+w:u] += 4 * (g[b:+h:t][d:+w:v] + g[g[b:+h:t][0]][c:+w:u])],
            |i, j| (g[r0[i]][k], c0[j]), (r1[i], c1[j]), (g[r1[i]][0], c0[j])
        );
        as_if_read_first!(
            g,
            [h, w],
            [g[a:+h:s][c:+w:u] += 4 * (g[k][g[b:+h:t][d:+w:v]] + g[a:+h:s][c:+w:u])],
            |i, j| (r0[i], c0[j]), (k, g[r1[i]][c1[j]]), (r0[i], c0[j])
        );
        as_if_read_first!(
            g,
            [h, w],
            [g[k][g[a:+h:s][c:+w:u]] += 4 * (g[b:+h:t][g[0][d:+w:v]] + g[b:+h:t][d:+w:v])],
            |i, j| (k, g[r0[i]][c0[j]]), (r1[i], g[0][c1[j]]), (r1[i], c1[j])
        );
    }
}

#[test]
fn a_row_that_reads_its_neighbours_at_any_distance_acts_as_if_read_first() {
    macro_rules! check {
        ($($T:ty)*) => {$(
            for (len, behind, ahead) in [31, 32, 129, 300].into_iter().flat_map(|len| {
                [0, 1, 15, 16, 17, 32, 33, 128, 129].into_iter().flat_map(move |behind| {
                    [0, 1, 40].map(|ahead| (len, behind, ahead))
                })
            }) {
                let width = behind + len + ahead;
                let before: Vec<$T> = (0..2 * width).map(|i| (i * i % 61) as $T).collect();
                let (mut set, mut added) = (before.clone(), before.clone());
                let mut u = SectionMut::new(&mut set, [2, width]).unwrap();
                section![u[..][behind:+len] = u[..][:len] + u[..][behind + ahead:]];
                let mut u = SectionMut::new(&mut added, [2, width]).unwrap();
                section![u[..][behind:+len] += u[..][:len] + u[..][behind + ahead:]];
                for (i, &old) in before.iter().enumerate() {
                    let new = (behind..behind + len).contains(&(i % width)).then(|| before[i - behind] + before[i + ahead]);
                    let expected = new.map_or((old, old), |new| (new, old + new));
                    assert_eq!((set[i], added[i]), expected, "{len} {behind} {ahead} at {i}");
                }
            }
        )*};
    }
    check!(u8 f32 f64 u128);
}

#[test]
fn an_empty_reduction_beside_an_overlap_does_not_hide_it() {
    for n in [4, 400] {
        let (none, mut a) = (vec![[0; 0]; n], Vec::from_iter(0..n));
        section![a[#i] = a[n - 1 - #i] + #sum(none[#i][..])];
        assert!(a.iter().copied().eq((0..n).rev()));
    }
}

#[test]
fn a_mask_over_several_axes_does_not_hide_that_fields_are_the_same() {
    let (mask, mut a) = ([[true; 2]], [[((0, 1),), ((0, 2),)]]);
    assert!(try_section![mut a[mask[..][..] == true].0.1, a[..][..].0.1].is_err());
    assert!(try_section![mut a[mask[..][..] == true].0.1, a[..][..].0.0].is_ok());
}

#[test]
fn every_row_is_done_when_each_is_longer_than_the_window() {
    let before: Vec<[usize; 7001]> =
        (0..3).map(|row| std::array::from_fn(|n| 10_000 * row + n)).collect();
    let (mut mirrored, mut halved) = (before.clone(), before.clone());
    section![mirrored[..][::-1] = mirrored[..][..]];
    section![halved[..][:3500] += halved[..][1::2]];
    for (row, n) in (0..3).flat_map(|row| (0..7001).map(move |n| (row, n))) {
        let added = if n < 3500 { before[row][2 * n + 1] } else { 0 };
        assert_eq!(
            (mirrored[row][n], halved[row][n]),
            (before[row][7000 - n], before[row][n] + added)
        );
    }
}
