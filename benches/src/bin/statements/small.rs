//! Reductions of a few values each, beside loops that know how many. These are in no mean.

use stridewise::{Section, SectionMut, section};
use stridewise_bench::names::LOOP;

use crate::Table;
use crate::row::{OURS, Row, enter};

type Matrix = [[f32; 3]; 3];

/// The matrices at the start of `input`, and as many vectors after them.
fn operands(input: &[f32]) -> (&[Matrix], &[[f32; 3]]) {
    let (rows, vectors) = input.as_chunks::<3>().0.split_at(input.len() / 4);
    (rows.as_chunks().0, vectors)
}

fn product(matrix: &Matrix, vector: &[f32; 3]) -> [f32; 3] {
    matrix.map(|row| row[0] * vector[0] + row[1] * vector[1] + row[2] * vector[2])
}

fn products(input: &[f32], out: &mut [f32], _: [usize; 3]) {
    let (matrices, vectors) = operands(input);
    for ((out, matrix), vector) in out.as_chunks_mut().0.iter_mut().zip(matrices).zip(vectors) {
        *out = product(matrix, vector);
    }
}

pub fn add(table: &mut Table) {
    fn one<'a>(
        input: &'a [f32],
        out: &'a mut [f32],
    ) -> ((&'a Matrix, &'a [f32; 3]), &'a mut [f32; 3]) {
        let (matrices, vectors) = operands(input);
        ((&matrices[0], &vectors[0]), &mut out.as_chunks_mut().0[0])
    }
    let mut row = Row::new("one_product_3x3", [1, 3, 3], (12, 3), products);
    enter!(row, OURS, |input, out, _| one(input, out) => |(m, x), y| section![y[#i] = #sum(m[#i][#k] * x[#k])]);
    enter!(row, LOOP, |input, out, _| one(input, out) => |(m, x), y| **y = product(m, x));
    if table.pick(true, false) {
        table.add(row);
    }

    let n = table.pick(1000, 4_000_000);
    let mut row = Row::new("many_products_3x3", [n, 3, 3], (12 * n, 3 * n), products);
    enter!(row, OURS, |input, out, _| (operands(input), out.as_chunks_mut::<3>().0) => |(m, x), y| {
        section![y[#p][#i] = #sum(m[#p][#i][#k] * x[#p][#k])]
    });
    table.add(row);

    let [h, w] = table.pick([50, 100], [3000, 3000]);
    let mut row = Row::new(
        "pool_2x2",
        [h, w, 4],
        (4 * h * w, h * w),
        |a: &[f32], out: &mut [f32], [_, w, _]| {
            for (out, rows) in out.chunks_exact_mut(w).zip(a.as_chunks::<2>().0.chunks_exact(2 * w))
            {
                for ((out, upper), lower) in out.iter_mut().zip(rows).zip(&rows[w..]) {
                    *out = upper[0].max(upper[1]).max(lower[0]).max(lower[1]);
                }
            }
        },
    );
    enter!(row, OURS, |a, out, [h, w, _]| (Section::new(a, [2 * h, 2 * w]).unwrap(), SectionMut::new(out, [h, w]).unwrap()) => |a, out| {
        section![out[#y][#x] = #max(a[2 * #y + #i][2 * #x + #j]) for #i in 0:2, #j in 0:2]
    });
    table.add(row);
}
