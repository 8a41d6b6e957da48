//! The statements of solvers.

use std::hint::black_box;

use ndarray::{ArrayView, ArrayViewMut, ShapeBuilder, Zip, s};
use stridewise::{Section, SectionMut, section, transfer};
use stridewise_bench::names::{LOOP, NDARRAY};

use crate::Table;
use crate::row::{OURS, Row, enter};

pub fn add(table: &mut Table) {
    stencil(table, "stencil", false);
    stencil(table, "stencil_column_major", true);
    triad(table, "triad", false);
    triad(table, "triad_column_major", true);
    let ([h, w], n) = (table.pick([44, 50], [4000, 4200]), table.pick(3000, 1 << 24));

    let mut row = Row::new("fill_column_major", [h, w], (0, h * w), |_: &[f64], b, _| b.fill(1.5));
    enter!(row, OURS, |_, b, shape| ((), SectionMut::column_major(b, shape).unwrap()) => |(), b| b.fill(1.5));
    enter!(row, NDARRAY, |_, b, shape| ((), ArrayViewMut::from_shape(shape.f(), b).unwrap()) => |(), b| b.fill(1.5));
    table.add(row);

    let mut row = Row::new("smooth_in_place", [n], (0, n), |_: &[f64], u: &mut [f64], _| {
        let mut before = u[0];
        for i in 1..u.len() - 1 {
            (before, u[i]) = (u[i], 0.5 * (before + u[i + 1]));
        }
    });
    enter!(row, OURS, |_, u, _| ((), u) => |(), u| section![u[1:^1] = 0.5 * (u[:^2] + u[2:])]);
    enter!(row, NDARRAY, |_, u, _| ((), ArrayViewMut::from(u)) => |(), u| {
        let new = Zip::from(u.slice(s![..-2])).and(u.slice(s![2..])).map_collect(|a, b| 0.5 * (a + b));
        u.slice_mut(s![1..=new.len()]).assign(&new)
    });
    table.add(row);

    let mut row = Row::new("red_black", [h, w], (0, h * w), |_: &[f64], u: &mut [f64], [h, w]| {
        for y in (1..h - 1).step_by(2) {
            let (above, rest) = u[(y - 1) * w..].split_at_mut(w);
            let (line, below) = rest.split_at_mut(w);
            for x in (1..w - 1).step_by(2) {
                line[x] = 0.25 * (above[x] + below[x] + line[x - 1] + line[x + 1]);
            }
        }
    });
    enter!(row, OURS, |_, u, shape| ((), SectionMut::new(u, shape).unwrap()) => |(), u| {
        section![u[1:^1:2][1:^1:2] = 0.25 * (u[:^2:2][1:^1:2] + u[2::2][1:^1:2] + u[1:^1:2][:^2:2] + u[1:^1:2][2::2])]
    });
    table.add(row);

    let mut row =
        Row::new("add_transposed", [h, w], (h * w, h * w), |b: &[f64], a: &mut [f64], [h, w]| {
            for (y, line) in a.chunks_exact_mut(w).enumerate() {
                line.iter_mut().zip(b[y..].iter().step_by(h)).for_each(|(a, b)| *a += b);
            }
        });
    enter!(row, OURS, |b, a, [h, w]| (Section::new(b, [w, h]).unwrap(), SectionMut::new(a, [h, w]).unwrap()) => |b, a| {
        section![a[..][..] += b.transposed()[..][..]]
    });
    enter!(row, NDARRAY, |b, a, [h, w]| (ArrayView::from_shape([w, h], b).unwrap(), ArrayViewMut::from_shape([h, w], a).unwrap()) => |b, a| *a += &b.t());
    enter!(row, strided, |b, a, [h, w]| (view(b, &[h, w], &[1, h as isize], 0), view_mut(a, &[h, w], &[w as isize, 1])) => |ref b, a| {
        strided_kernel::add(a, b, serial()).unwrap()
    });
    table.add(row);

    let mut row = Row::new("add_reversed", [n], (n, n), |b: &[f32], a: &mut [f32], _| {
        a.iter_mut().zip(b.iter().rev()).for_each(|(a, b)| *a += b);
    });
    enter!(row, OURS, |b, a, _| (b, a) => |b, a| section![a[..] += b[::-1]]);
    enter!(row, NDARRAY, |b, a, _| (ArrayView::from(b).slice_move(s![..;-1]), ArrayViewMut::from(a)) => |b, a| *a += &b);
    enter!(row, strided, |b, a, [n]| (view(b, &[n], &[-1], n - 1), view_mut(a, &[n], &[1])) => |ref b, a| strided_kernel::add(a, b, serial()).unwrap());
    table.add(row);

    macro_rules! each {
        ($($function:ident)*) => {$(
            let mut row = Row::new(stringify!($function), [n], (n, n), |x: &[f32], y: &mut [f32], _| {
                y.iter_mut().zip(x).for_each(|(y, x)| *y = (0.25 * x).$function());
            });
            enter!(row, OURS, |x, y, _| (x, y) => |x, y| section![y[..] = (0.25 * x[..]).$function()]);
            enter!(row, NDARRAY, |x, y, _| (ArrayView::from(x), ArrayViewMut::from(y)) => |x, y| Zip::from(y).and(x).for_each(|y, x| *y = (0.25 * x).$function()));
            enter!(row, strided, |x, y, [n]| (view(x, &[n], &[1], 0), view_mut(y, &[n], &[1])) => |ref x, y| {
                map_into(y, x, |x: f32| (0.25 * x).$function(), serial()).unwrap()
            });
            table.add(row);
        )*};
    }
    each!(round floor abs);

    let mut row = Row::new("transfer_column_major", [h, w], (h * w, h * w), |a: &[f64], b, _| {
        b.copy_from_slice(a)
    });
    enter!(row, OURS, |a, b, shape| (Section::column_major(a, shape).unwrap(), SectionMut::column_major(b, shape).unwrap()) => |a, b| transfer(&a, b).unwrap());
    table.add(row);

    // Each contender makes a vector, and keeps a sample of it.
    let mut row = Row::new("collect", [n], (2 * n, 1), |ab: &[f64], out: &mut [f64], [n]| {
        out[0] =
            black_box(ab[..n].iter().zip(&ab[n..]).map(|(a, b)| a + 2.0 * b).collect::<Vec<_>>())
                [n / 2];
    });
    enter!(row, OURS, |ab, out, [n]| (ab.split_at(n), out) => |(a, b), out| out[0] = black_box(section![a[..] + 2.0 * b[..]].collect::<Vec<_>>())[a.len() / 2]);
    enter!(row, NDARRAY, |ab, out, [n]| (ab.split_at(n), out) => |(a, b), out| {
        out[0] = black_box(Zip::from(a).and(b).map_collect(|a, b| a + 2.0 * b))[a.len() / 2]
    });
    table.add(row);
}

/// The rows that are in no mean: a constant shape, and threads.
pub fn add_others(table: &mut Table) {
    type Matrix = [[f32; 3]; 3];
    fn matrices<'a>(input: &'a [f32], output: &'a mut [f32]) -> (&'a [Matrix; 2], &'a mut Matrix) {
        (
            zerocopy::transmute_ref!(<&[f32; 18]>::try_from(input).unwrap()),
            zerocopy::transmute_mut!(<&mut [f32; 9]>::try_from(output).unwrap()),
        )
    }
    let mut row = Row::new("constant_3x3", [3, 3], (18, 9), |ab: &[f32], c: &mut [f32], _| {
        (0..9).for_each(|i| c[i] = ab[i] + 2.0 * ab[9 + i])
    });
    enter!(row, OURS, |ab, c, _| matrices(ab, c) => |[a, b], c| section![c[..][..] = a[..][..] + 2.0 * b[..][..]]);
    enter!(row, LOOP, |ab, c, _| matrices(ab, c) => |[a, b], c| (0..3).for_each(|i| (0..3).for_each(|j| c[i][j] = a[i][j] + 2.0 * b[i][j])));
    if table.pick(true, false) {
        table.add(row);
    }

    // Here the loop's column has `section!`, on one thread.
    #[cfg(feature = "rayon")]
    {
        use stridewise::par_section;

        let n = table.pick(1 << 16, 1 << 23);
        let mut row = Row::new("threads_map", [n], (n, n), |x: &[f64], y: &mut [f64], _| {
            section![y[..] = x[..].sin() * x[..].cos()]
        });
        enter!(row, OURS, |x, y, _| (x, y) => |x, y| par_section![y[..] = x[..].sin() * x[..].cos()]);
        table.add(row);
        let mut row = Row::new("threads_sum", [n], (n, 1), |x: &[f64], y: &mut [f64], _| {
            y[0] = section![#sum(x[..].sin() * x[..].cos())]
        });
        enter!(row, OURS, |x, y, _| (x, y) => |x, y| y[0] = par_section![#sum(x[..].sin() * x[..].cos())]);
        table.add(row);
    }
}

/// A step of diffusion inside a cube. It is symmetric, so one loop serves both layouts.
fn stencil(table: &mut Table, name: &str, by_columns: bool) {
    let n = table.pick(24, 256);
    let mut row =
        Row::new(name, [n; 3], (n * n * n, n * n * n), |u: &[f64], next: &mut [f64], [n, ..]| {
            for (z, y) in (1..n - 1).flat_map(|z| (1..n - 1).map(move |y| (z, y))) {
                let start = (z * n + y) * n + 1;
                let line = |start: usize| &u[start..][..n - 2];
                let [below, above, front, back] =
                    [start - n * n, start + n * n, start - n, start + n].map(line);
                let [left, right, centre] = [start - 1, start + 1, start].map(line);
                let next = &mut next[start..][..n - 2];
                for x in 0..n - 2 {
                    next[x] = 0.125
                        * (below[x]
                            + above[x]
                            + front[x]
                            + back[x]
                            + left[x]
                            + right[x]
                            + 2.0 * centre[x]);
                }
            }
        });
    row.enter(OURS, move |u, next, shape, watch| {
        let (mut u, mut next) =
            (Section::new(u, shape).unwrap(), SectionMut::new(next, shape).unwrap());
        if by_columns {
            (u, next) = (u.transposed(), next.transposed());
        }
        watch.call(&mut u, &mut next, |u, next| {
            section![next[1:^1][1:^1][1:^1] = 0.125 * (
                u[:^2][1:^1][1:^1] + u[2:][1:^1][1:^1] + u[1:^1][:^2][1:^1] + u[1:^1][2:][1:^1]
                    + u[1:^1][1:^1][:^2] + u[1:^1][1:^1][2:] + 2.0 * u[1:^1][1:^1][1:^1]
            )];
        });
    });
    // `Zip` takes at most six arrays, so it makes two passes.
    row.enter(NDARRAY, move |u, next, shape @ [n, ..], watch| {
        let u = ArrayView::from_shape(shape.set_f(by_columns), u).unwrap();
        let at = |[z, y, x]: [usize; 3]| u.slice(s![z..z + n - 2, y..y + n - 2, x..x + n - 2]);
        let mut u =
            [[0, 1, 1], [2, 1, 1], [1, 0, 1], [1, 2, 1], [1, 1, 0], [1, 1, 2], [1; 3]].map(at);
        let mut next = ArrayViewMut::from_shape(shape.set_f(by_columns), next)
            .unwrap()
            .slice_move(s![1..n - 1, 1..n - 1, 1..n - 1]);
        watch.call(&mut u, &mut next, |u, next| {
            Zip::from(&mut *next)
                .and(u[0])
                .and(u[1])
                .and(u[2])
                .and(u[3])
                .for_each(|next, a, b, c, d| *next = a + b + c + d);
            Zip::from(next)
                .and(u[4])
                .and(u[5])
                .and(u[6])
                .for_each(|next, a, b, centre| *next = 0.125 * (*next + a + b + 2.0 * centre));
        });
    });
    table.add(row);
}

/// `b = a + 2 * c`
fn triad(table: &mut Table, name: &str, by_columns: bool) {
    let [h, w] = table.pick([44, 50], [2400, 2500]);
    let mut row = Row::new(name, [h, w], (2 * h * w, h * w), |ac: &[f64], b: &mut [f64], _| {
        let (a, c) = ac.split_at(b.len());
        b.iter_mut().zip(a).zip(c).for_each(|((b, a), c)| *b = a + 2.0 * c);
    });
    row.enter(OURS, move |ac, b, shape, watch| {
        let new = if by_columns { Section::column_major } else { Section::new };
        let mut ac = <[_; 2]>::from(ac.split_at(b.len())).map(|half| new(half, shape).unwrap());
        let mut b =
            if by_columns { SectionMut::column_major(b, shape) } else { SectionMut::new(b, shape) }
                .unwrap();
        watch.call(&mut ac, &mut b, |[a, c], b| section![b[..][..] = a[..][..] + 2.0 * c[..][..]]);
    });
    row.enter(NDARRAY, move |ac, b, shape, watch| {
        let mut ac = <[_; 2]>::from(ac.split_at(b.len()))
            .map(|half| ArrayView::from_shape(shape.set_f(by_columns), half).unwrap());
        let mut b = ArrayViewMut::from_shape(shape.set_f(by_columns), b).unwrap();
        watch.call(&mut ac, &mut b, |[a, c], b| {
            Zip::from(b).and(*a).and(*c).for_each(|b, a, c| *b = a + 2.0 * c)
        });
    });
    enter!(row, strided, |ac, b, [h, w]| ([0, h * w].map(|at| view(ac, &[h, w], &[1, h as isize], at)), view_mut(b, &[h, w], &[1, h as isize])) => |[ref a, ref c], b| {
        zip_map2_into(b, a, c, |a: f64, c: f64| a + 2.0 * c, serial()).unwrap()
    });
    table.add(row);
}
