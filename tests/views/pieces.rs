//! Cutting a view along an axis, and giving it another shape.

use fastrand::Rng;
use stridewise::{Error, Pack, Section, SectionMut, Unpack};

use crate::model::{Model, at_each_rank, counting, indices, random_shape};

/// The positions of the elements whose index on `axis` is in `range`.
fn part<const RANK: usize>(
    model: Model<RANK>,
    axis: usize,
    range: std::ops::Range<usize>,
) -> Vec<usize> {
    let inside = indices(model.shape).into_iter().filter(|index| range.contains(&index[axis]));
    inside.map(|index| model.position(index)).collect()
}

/// Takes from both ends of both at random, until they have ended twice.
fn assert_gives<'a, const RANK: usize>(
    rng: &mut Rng,
    mut pieces: impl DoubleEndedIterator<Item = Section<'a, usize, RANK>> + ExactSizeIterator,
    expected: impl Iterator<Item = Vec<usize>>,
) {
    let mut expected = expected.collect::<Vec<_>>().into_iter();
    for _ in 0..expected.len() + 2 {
        assert_eq!(pieces.len(), expected.len());
        let n = if rng.usize(..40) == 0 { usize::MAX } else { rng.usize(..3) };
        let (piece, positions) = match rng.usize(..4) {
            0 => (pieces.next(), expected.next()),
            1 => (pieces.next_back(), expected.next_back()),
            2 => (pieces.nth(n), expected.nth(n)),
            _ => (pieces.nth_back(n), expected.nth_back(n)),
        };
        assert_eq!(piece.map(|piece| piece.to_vec()), positions);
    }
}

#[test]
fn chunks_cover_the_axis_from_either_end() {
    fn check<const RANK: usize>(rng: &mut Rng) {
        let Some(axis) = rng.choice(0..RANK) else { return };
        let model = Model::<RANK>::random(rng);
        let (data, len) = (counting(model.len), model.shape[axis]);
        let chunk = [1, 2, 3, 7, usize::MAX][rng.usize(..5)];
        let expected = (0..len).step_by(chunk).map(|lo| part(model, axis, lo..lo + chunk));
        assert_gives(rng, model.of(&data).axis_chunks(axis, chunk).unwrap(), expected);
    }
    at_each_rank!(check, 200);
}

#[test]
fn each_index_of_an_axis_gives_a_view_without_it() {
    for seed in 0..300 {
        let rng = &mut Rng::with_seed(seed);
        let (model, axis) = (Model::<3>::random(rng), rng.usize(..3));
        let (data, mut others) = (counting(model.len), model.shape.to_vec());
        let len = others.remove(axis);
        for i in 0..len {
            let plane = model.of(&data).index_axis(axis, i).unwrap();
            assert_eq!(plane.shape()[..], others);
            assert_eq!(plane.to_vec(), part(model, axis, i..i + 1));
        }
        let expected = (0..len).map(|i| part(model, axis, i..i + 1));
        assert_gives(rng, model.of(&data).axis_iter(axis).unwrap(), expected);
    }
    assert!(Section::from(&[4, 5]).axis_iter(0).unwrap().map(|one| one[[]]).eq([4, 5]));
}

#[test]
fn pieces_of_given_lengths_can_all_be_written_at_once() {
    fn check<const RANK: usize>(rng: &mut Rng) {
        let Some(axis) = rng.choice(0..RANK) else { return };
        let shape = random_shape::<RANK>(rng);
        let model = Model::distinct(rng, shape);
        let mut cuts: Vec<_> = (0..rng.usize(..5)).map(|_| rng.usize(..=shape[axis])).collect();
        cuts.extend([0, shape[axis]]);
        cuts.sort();
        let lengths: Vec<_> = cuts.windows(2).map(|cut| cut[1] - cut[0]).collect();

        let (mut data, mut expected) = (vec![usize::MAX; model.len], vec![usize::MAX; model.len]);
        let pieces: Vec<_> = model.of_mut(&mut data).split_by(axis, &lengths).unwrap().collect();
        assert!(pieces.iter().map(|piece| piece.shape()[axis]).eq(lengths.iter().copied()));
        for (number, mut piece) in pieces.into_iter().enumerate() {
            piece.fill(number);
            for position in part(model, axis, cuts[number]..cuts[number + 1]) {
                expected[position] = number;
            }
        }
        assert_eq!(data, expected, "{model:?}");
    }
    at_each_rank!(check, 200);
}

#[cfg(feature = "rayon")]
#[test]
fn threads_get_each_piece_once_and_in_order() {
    use rayon::prelude::*;

    for seed in 0..100 {
        let rng = &mut Rng::with_seed(seed);
        let (shape, axis, chunk) =
            ([rng.usize(..40), rng.usize(..40)], rng.usize(..2), rng.usize(1..5));
        let model = Model::distinct(rng, shape);
        let mut data = counting(model.len);
        let lines = model.of(&data).axis_iter(axis).unwrap().into_par_iter().with_max_len(1);
        let lines: Vec<_> = lines.map(|line| line.to_vec()).collect();
        assert!(lines.into_iter().eq((0..shape[axis]).map(|i| part(model, axis, i..i + 1))));

        let chunks = model.of_mut(&mut data).axis_chunks(axis, chunk).unwrap().into_par_iter();
        chunks.with_max_len(1).enumerate().for_each(|(number, mut chunk)| chunk.fill(number));
        assert!(indices(shape).into_iter().all(|i| data[model.position(i)] == i[axis] / chunk));
    }
}

#[test]
fn a_reshape_succeeds_exactly_when_some_strides_give_the_same_order() {
    fn to<const RANK: usize, const NEW: usize>(rng: &mut Rng, model: Model<RANK>) {
        let (data, positions) = (counting(model.len), model.positions());
        let (mut shape, mut left) = ([1; NEW], positions.len());
        for len in &mut shape[1..] {
            *len = rng.choice((1..=6).filter(|len| left % len == 0).collect::<Vec<_>>()).unwrap();
            left /= *len;
        }
        shape[0] = left;
        rng.shuffle(&mut shape);
        // One step along each axis shows the only strides that could do.
        let strides = std::array::from_fn(|axis| {
            let next = positions.get(shape[axis + 1..].iter().product::<usize>());
            next.map_or(0, |&next| next as isize - positions[0] as isize)
        });
        let exists =
            Model { len: model.len, origin: model.origin, shape, strides }.positions() == positions;
        match model.of(&data).reshape(shape) {
            Ok(view) => assert_eq!((view.shape(), view.to_vec()), (shape, positions)),
            Err(error) => {
                assert!(!exists && matches!(error, Error::Reshape { .. }), "{model:?} {shape:?}")
            }
        }
    }
    fn check<const RANK: usize>(rng: &mut Rng) {
        let model = Model::<RANK>::random(rng);
        to::<RANK, 1>(rng, model);
        to::<RANK, 2>(rng, model);
        to::<RANK, 5>(rng, model);
    }
    at_each_rank!(check, 400);
    assert_eq!(Section::from(&[7]).reshape([]).unwrap()[[]], 7);
}

#[test]
fn refusals_give_the_numbers() {
    fn text<T>(result: Result<T, Error>) -> String {
        result.err().expect("it is refused").to_string()
    }
    let table = Section::new(&[0i32; 12], [3, 4]).unwrap();
    assert_eq!(
        text(table.slice_axis(1, 0..2, 1).unwrap().reshape([6])),
        "reshape: joining axes 0 and 1 takes a stride of 8 bytes on axis 0, which has 16; copy the \
         section first"
    );
    assert_eq!(
        text(table.reshape([5, 2])),
        "reshape: the new number of elements is 10, but the section has 12"
    );
    assert!(table.reshape([usize::MAX / 2 + 7, 2]).is_err(), "the product wraps to 12");
    assert_eq!(text(table.axis_iter(2)), "there is no axis 2 in a section of rank 2");
    assert_eq!(text(table.index_axis(0, 3)), "axis 0: index 3 is past length 3");
    assert_eq!(text(table.axis_chunks(0, 0)), "axis_chunks: the length is 0, but the least is 1");
    assert_eq!(
        text(table.split_by(1, &[2, 3])),
        "split_by: the sum of the lengths is 5, but the axis has length 4"
    );
    assert!(table.split_by(1, &[usize::MAX, 5]).is_err(), "the sum wraps to 4");

    let shifted = table.with_lower_bounds([1, -2]);
    assert_eq!(text(shifted.index_axis(0, 0)), "axis 0: index 0 is outside the indices 1:=3");
    assert_eq!(text(shifted.slice_axis(1, 0..3, 1)), "axis 1: 0:3 ends outside the indices -2:=1");
    assert_eq!(text(shifted.split_at(2, 0)), "there is no axis 2 in a section of rank 2");
}

#[test]
fn a_shifted_view_takes_its_own_indices_everywhere() {
    for seed in 0..200 {
        let rng = &mut Rng::with_seed(seed);
        let (model, axis) = (Model::<3>::random(rng), rng.usize(..3));
        let (data, lower) = (counting(model.len), [(); 3].map(|()| rng.isize(-5..5)));
        let (u, len) = (model.of(&data).with_lower_bounds(lower), model.shape[axis]);
        let own = |i: usize| lower[axis] + i as isize;
        let hi = rng.usize(..=len);
        let lo = rng.usize(..=hi);
        assert_eq!(
            u.slice_axis(axis, own(lo)..own(hi), 1).unwrap().to_vec(),
            part(model, axis, lo..hi)
        );
        assert_eq!(u.split_at(axis, own(hi)).unwrap().1.to_vec(), part(model, axis, hi..len));
        let plane = u.index_axis(axis, own(hi)).ok().map(|plane| plane.to_vec());
        assert_eq!(plane, (hi < len).then(|| part(model, axis, hi..hi + 1)));
        for index in indices(model.shape) {
            let [i, j, k] = [0, 1, 2].map(|axis| lower[axis] + index[axis] as isize);
            let turned = u.permuted([1, 2, 0]).unwrap();
            let found = [*u.get([i, j, k]).unwrap(), u.transposed()[[k, j, i]], turned[[j, k, i]]];
            assert_eq!(found, [model.position(index); 3]);
        }
        assert_eq!(u.get([lower[0] - 1, lower[1], lower[2]]), None);
    }
}

#[test]
fn a_shifted_view_packs_and_iterates_as_the_view_inside() {
    let mut data = [0u8; 4];
    let mut u = SectionMut::new(&mut data, [2, 2]).unwrap().transposed().with_lower_bounds([1, 1]);
    u.unpack(&[1, 2, 3, 4]).unwrap();
    for x in &mut u {
        *x *= 10;
    }
    assert_eq!(u.as_section().pack_to_vec(), [10, 20, 30, 40]);
    assert_eq!(data, [10, 30, 20, 40]);
}
