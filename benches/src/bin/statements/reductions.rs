//! Reductions of whole arrays.

use ndarray::ArrayView;
use stridewise::section;
use stridewise_bench::names::NDARRAY;

use crate::Table;
use crate::row::{OURS, Row, enter};

macro_rules! rows {
    ($table:ident, $T:ident) => {
        let (n, name) = ($table.pick(32 << 10, 128 << 20) / size_of::<$T>(), |row: &str| format!("{row}_{}", stringify!($T)));

        let sum = |a: &[$T], out: &mut [$T], _| out[0] = a.iter().sum();
        let mut row = Row::new(&name("sum"), [n], (n, 1), sum);
        enter!(row, OURS, |a, out, _| (a, out) => |a, out| out[0] = section![#sum(a[..])]);
        enter!(row, NDARRAY, |a, out, _| (ArrayView::from(a), out) => |a, out| out[0] = a.sum());
        enter!(row, strided, |a, out, [n]| (view(a, &[n], &[1], 0), out) => |ref a, out| out[0] = strided_kernel::sum(a, serial()).unwrap());
        $table.add(row);

        let mut row = Row::new(&name("dot"), [n / 2], (n, 1), |ab: &[$T], out: &mut [$T], [n]| {
            out[0] = ab[..n].iter().zip(&ab[n..]).map(|(a, b)| a * b).sum();
        });
        enter!(row, OURS, |ab, out, [n]| (ab.split_at(n), out) => |(a, b), out| out[0] = section![#sum(a[..] * b[..])]);
        enter!(row, NDARRAY, |ab, out, [n]| (ab.split_at(n), out) => |(a, b), out| out[0] = ArrayView::from(a).dot(&ArrayView::from(b)));
        enter!(row, strided, |ab, out, [n]| ([0, n].map(|at| view(ab, &[n], &[1], at)), out) => |[ref a, ref b], out| out[0] = dot(a, b).unwrap());
        $table.add(row);

        let mut row = Row::new(&name("max"), [n], (n, 1), |a: &[$T], out: &mut [$T], _| {
            out[0] = a.iter().copied().fold($T::NEG_INFINITY, $T::max);
        });
        enter!(row, OURS, |a, out, _| (a, out) => |a, out| out[0] = section![#max(a[..])]);
        enter!(row, NDARRAY, |a, out, _| (ArrayView::from(a), out) => |a, out| out[0] = a.fold($T::NEG_INFINITY, |max, &x| max.max(x)));
        enter!(row, strided, |a, out, [n]| (view(a, &[n], &[1], 0), out) => |ref a, out| out[0] = reduce(a, |x| x, $T::max, $T::NEG_INFINITY, serial()).unwrap());
        $table.add(row);

        let mut row = Row::new(&name("argmax"), [n], (n, 1), |a: &[$T], out: &mut [usize], _| {
            let mut best = (0, a[0]);
            for (at, &x) in a.iter().enumerate() {
                if x > best.1 {
                    best = (at, x);
                }
            }
            out[0] = best.0;
        });
        enter!(row, OURS, |a, out, _| (a, out) => |a, out| out[0] = section![#argmax(a[..])]);
        $table.add(row);

        let mut row = Row::new(&name("iter_sum"), [n], (n, 1), sum);
        enter!(row, OURS, |a, out, _| (a, out) => |a, out| out[0] = section![a[..]].iter().sum());
        enter!(row, NDARRAY, |a, out, _| (ArrayView::from(a), out) => |a, out| out[0] = a.sum());
        $table.add(row);
    };
}

pub fn add(table: &mut Table) {
    rows!(table, f32);
    rows!(table, f64);
}
