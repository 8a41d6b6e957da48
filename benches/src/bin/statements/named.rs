//! Statements with named axes. Each loop takes its axes in their best order.

use ndarray::{ArrayView, ArrayViewMut, Axis, Zip};
use stridewise::{Section, SectionMut, section};
use stridewise_bench::names::NDARRAY;

use crate::Table;
use crate::row::{OURS, Row, enter};

const MEAN: [f32; 3] = [124.0, 116.0, 104.0];
const DEVIATION: [f32; 3] = [58.0, 57.0, 59.0];

pub fn add(table: &mut Table) {
    sums(table, "tall", table.pick([1000, 8], [1 << 21, 8]));
    sums(table, "wide", table.pick([8, 1000], [8, 1 << 21]));
    sums(table, "square", table.pick([90, 90], [4000, 4000]));

    let n = table.pick(2000, 1 << 23);
    let mut row = Row::new(
        "scale_rows_of_three",
        [n, 3],
        (4 * n, 3 * n),
        |input: &[f32], out: &mut [f32], [n, _]| {
            let (scales, rows) = input.split_at(n);
            for ((out, row), scale) in
                out.as_chunks_mut::<3>().0.iter_mut().zip(rows.as_chunks::<3>().0).zip(scales)
            {
                *out = row.map(|x| x * scale);
            }
        },
    );
    enter!(row, OURS, |input, out, shape @ [n, _]| ((&input[..n], Section::new(&input[n..], shape).unwrap()), SectionMut::new(out, shape).unwrap()) => |(scales, rows), out| {
        section![out[#p][#k] = rows[#p][#k] * scales[#p]]
    });
    enter!(row, NDARRAY, |input, out, shape @ [n, _]| ((ArrayView::from(&input[..n]), ArrayView::from_shape(shape, &input[n..]).unwrap()), ArrayViewMut::from_shape(shape, out).unwrap()) => |(scales, rows), out| {
        (0..3).for_each(|k| Zip::from(out.column_mut(k)).and(rows.column(k)).and(scales).for_each(|out, x, scale| *out = x * scale))
    });
    table.add(row);

    let [h, w] = table.pick([48, 64], [3000, 4000]);
    let mut row = Row::new(
        "normalised_tensor",
        [h, w, 3],
        (3 * h * w, 3 * h * w),
        |hwc: &[u8], chw: &mut [f32], [h, w, _]| {
            for (c, plane) in chw.chunks_exact_mut(h * w).enumerate() {
                let (mean, deviation) = (MEAN[c], DEVIATION[c]);
                plane
                    .iter_mut()
                    .zip(hwc.as_chunks::<3>().0)
                    .for_each(|(out, pixel)| *out = (f32::from(pixel[c]) - mean) / deviation);
            }
        },
    );
    enter!(row, OURS, |hwc, chw, shape @ [h, w, _]| (Section::new(hwc, shape).unwrap(), SectionMut::new(chw, [3, h, w]).unwrap()) => |hwc, chw| {
        section![chw[#c][#y][#x] = (hwc[#y][#x][#c] as f32 - MEAN[#c]) / DEVIATION[#c]]
    });
    enter!(row, NDARRAY, |hwc, chw, [h, w, _]| (ArrayView::from_shape([h * w, 3], hwc).unwrap(), ArrayViewMut::from_shape([3, h * w], chw).unwrap()) => |hwc, chw| {
        (0..3).for_each(|c| Zip::from(chw.row_mut(c)).and(hwc.column(c)).for_each(|out, &x| *out = (f32::from(x) - MEAN[c]) / DEVIATION[c]))
    });
    table.add(row);

    let n = table.pick(1500, 1 << 22);
    let mut row = Row::new(
        "argmax_first_axis",
        [10, n],
        (10 * n, n),
        |scores: &[f32], labels: &mut [usize], [_, n]| {
            let mut best = scores[..n].to_vec();
            labels.fill(0);
            for (class, plane) in scores.chunks_exact(n).enumerate().skip(1) {
                for ((label, best), &score) in labels.iter_mut().zip(&mut best).zip(plane) {
                    (*label, *best) = if score > *best { (class, score) } else { (*label, *best) };
                }
            }
        },
    );
    enter!(row, OURS, |scores, labels, shape| (Section::new(scores, shape).unwrap(), labels) => |scores, labels| section![labels[#p] = #argmax(scores[..][#p])]);
    enter!(row, NDARRAY, |scores, labels, shape| (ArrayView::from_shape(shape, scores).unwrap(), ArrayViewMut::from(labels)) => |scores, labels| {
        Zip::from(labels).and(scores.columns()).for_each(|label, scores| *label = argmax(scores))
    });
    table.add(row);

    let mut row = Row::new(
        "argmax_last_axis",
        [n, 10],
        (10 * n, n),
        |scores: &[f32], labels: &mut [usize], [_, classes]| {
            labels
                .iter_mut()
                .zip(scores.chunks_exact(classes))
                .for_each(|(label, scores)| *label = argmax(scores));
        },
    );
    enter!(row, OURS, |scores, labels, shape| (Section::new(scores, shape).unwrap(), labels) => |scores, labels| section![labels[#p] = #argmax(scores[#p][..])]);
    enter!(row, NDARRAY, |scores, labels, shape| (ArrayView::from_shape(shape, scores).unwrap(), ArrayViewMut::from(labels)) => |scores, labels| {
        Zip::from(labels).and(scores.rows()).for_each(|label, scores| *label = argmax(scores))
    });
    table.add(row);

    let [h, w] = table.pick([60, 70], [4000, 4200]);
    let mut row = Row::new("table", [h, w], (0, h * w), |_: &[f64], out: &mut [f64], [_, w]| {
        for (i, line) in out.chunks_exact_mut(w).enumerate() {
            line.iter_mut().enumerate().for_each(|(j, out)| *out = (10 * i + j) as f64);
        }
    });
    enter!(row, OURS, |_, out, shape| ((), SectionMut::new(out, shape).unwrap()) => |(), out| section![out[#i][#j] = (10 * #i + #j) as f64]);
    enter!(row, NDARRAY, |_, out, shape| ((), ArrayViewMut::from_shape(shape, out).unwrap()) => |(), out| Zip::indexed(out).for_each(|(i, j), out| *out = (10 * i + j) as f64));
    table.add(row);

    frames(table);

    let n = table.pick(120, 600);
    let mut row = Row::new(
        "matrix_product",
        [n; 3],
        (2 * n * n, n * n),
        |ab: &[f64], c: &mut [f64], [n, ..]| {
            let (a, b) = ab.split_at(n * n);
            for (c, a) in c.chunks_exact_mut(n).zip(a.chunks_exact(n)) {
                c.fill(0.0);
                for (a, b) in a.iter().zip(b.chunks_exact(n)) {
                    c.iter_mut().zip(b).for_each(|(c, b)| *c += a * b);
                }
            }
        },
    );
    enter!(row, OURS, |ab, c, [n, ..]| (<[_; 2]>::from(ab.split_at(n * n)).map(|it| Section::new(it, [n, n]).unwrap()), SectionMut::new(c, [n, n]).unwrap()) => |[a, b], c| {
        section![c[#i][#j] = #sum(a[#i][#k] * b[#k][#j])]
    });
    table.add(row);

    fn six(out: &mut [f32]) -> [&mut [f32]; 6] {
        let mut arrays = out.chunks_exact_mut(out.len() / 6);
        std::array::from_fn(|_| arrays.next().unwrap())
    }
    let n = table.pick(1000, 2_000_000);
    let mut row = Row::new("six_fields", [n], (8 * n, 6 * n), |p: &[f32], out: &mut [f32], [n]| {
        let ([x, y, z, u, v, w], p) =
            (six(out).map(|array| &mut array[..n]), &p.as_chunks::<8>().0[..n]);
        for i in 0..n {
            [x[i], y[i], z[i], u[i], v[i], w[i], ..] = p[i];
        }
    });
    enter!(row, OURS, |p, out, _| (p.as_chunks::<8>().0, six(out)) => |p, [x, y, z, u, v, w]| {
        section![(x[:], y[:], z[:], u[:], v[:], w[:]) = (p[:][0], p[:][1], p[:][2], p[:][3], p[:][4], p[:][5])]
    });
    enter!(row, NDARRAY, |p, out, [n]| (ArrayView::from_shape([n, 8], p).unwrap(), ArrayViewMut::from_shape([6, n], out).unwrap()) => |p, out| {
        out.assign(&p.slice(ndarray::s![.., ..6]).t())
    });
    table.add(row);
}

fn argmax<'a>(scores: impl IntoIterator<Item = &'a f32>) -> usize {
    let better = |best: (usize, f32), (at, &score): (usize, &f32)| {
        if score > best.1 { (at, score) } else { best }
    };
    scores.into_iter().enumerate().fold((0, f32::NEG_INFINITY), better).0
}

fn sums(table: &mut Table, kind: &str, [h, w]: [usize; 2]) {
    let mut row = Row::new(
        &format!("row_sums_{kind}"),
        [h, w],
        (h * w, h),
        |a: &[f64], out: &mut [f64], [_, w]| {
            out.iter_mut().zip(a.chunks_exact(w)).for_each(|(out, line)| *out = line.iter().sum());
        },
    );
    enter!(row, OURS, |a, out, shape| (Section::new(a, shape).unwrap(), out) => |a, out| section![out[#r] = #sum(a[#r][..])]);
    enter!(row, NDARRAY, |a, out, shape| (ArrayView::from_shape(shape, a).unwrap(), ArrayViewMut::from(out)) => |a, out| {
        Zip::from(out).and(a.rows()).for_each(|out, line| *out = line.sum())
    });
    table.add(row);

    let mut row = Row::new(
        &format!("column_sums_{kind}"),
        [h, w],
        (h * w, w),
        |a: &[f64], out: &mut [f64], [_, w]| {
            out.fill(0.0);
            a.chunks_exact(w)
                .for_each(|line| out.iter_mut().zip(line).for_each(|(out, x)| *out += x));
        },
    );
    enter!(row, OURS, |a, out, shape| (Section::new(a, shape).unwrap(), out) => |a, out| section![out[#c] = #sum(a[..][#c])]);
    enter!(row, NDARRAY, |a, out, shape| (ArrayView::from_shape(shape, a).unwrap(), ArrayViewMut::from(out)) => |a, out| out.assign(&a.sum_axis(Axis(0))));
    table.add(row);
}

/// Frames of a signal, a quarter of their length apart.
fn frames(table: &mut Table) {
    let [count, len] = table.pick([24, 400], [80_000, 400]);
    let samples = (count - 1) * (len / 4) + len;
    let mut row = Row::new(
        "windowed_frames",
        [count, len],
        (len + samples, count * len),
        |input: &[f32], frames: &mut [f32], [_, len]| {
            let (window, x) = input.split_at(len);
            for (frame, x) in frames.chunks_exact_mut(len).zip(x.windows(len).step_by(len / 4)) {
                frame
                    .iter_mut()
                    .zip(x)
                    .zip(window)
                    .for_each(|((out, x), window)| *out = x * window);
            }
        },
    );
    enter!(row, OURS, |input, frames, shape @ [_, len]| ((input.split_at(len), len / 4), SectionMut::new(frames, shape).unwrap()) => |((window, x), hop), frames| {
        section![frames[#t][#k] = x[hop * #t + #k] * window[#k]]
    });
    enter!(row, NDARRAY, |input, frames, shape @ [_, len]| (input.split_at(len), ArrayViewMut::from_shape(shape, frames).unwrap()) => |(window, x), frames| {
        use ndarray::ShapeBuilder;
        let x = ArrayView::from_shape(frames.dim().strides((window.len() / 4, 1)), x).unwrap();
        Zip::from(frames).and(x).and_broadcast(window).for_each(|out, x, window| *out = x * window)
    });
    table.add(row);

    let mut row = Row::new(
        "overlap_add",
        [count, len],
        (count * len, samples),
        |frames: &[f32], out: &mut [f32], [_, len]| {
            for (t, frame) in frames.chunks_exact(len).enumerate() {
                out[t * (len / 4)..].iter_mut().zip(frame).for_each(|(out, x)| *out += x);
            }
        },
    );
    enter!(row, OURS, |frames, out, shape @ [_, len]| ((Section::new(frames, shape).unwrap(), len / 4), out) => |(frames, hop), out| section![out[hop * #t + #k] += frames[#t][#k]]);
    table.add(row);
}
