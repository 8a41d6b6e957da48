//! Views and descriptors whose rank is a value.

use fastrand::Rng;
use stridewise::{
    Datatype, Descriptor, DynDescriptor, DynSection, DynSectionMut, Error, Layout, Pack, Section,
    SectionMut, Subscripts, Unpack, transfer,
};

use crate::model::{Model, at_each_rank, counting, indices, random_shape};

/// As `at_each_rank`, and on both sides of each rank where other code takes over.
macro_rules! at_more_ranks {
    ($check:ident, $rounds:expr) => {
        at_each_rank!($check, $rounds);
        for seed in 0..$rounds / 4 {
            $check::<5>(&mut Rng::with_seed(seed));
            $check::<9>(&mut Rng::with_seed(seed));
        }
    };
}

fn of<'a, T, const RANK: usize>(model: Model<RANK>, data: &'a [T]) -> DynSection<'a, T> {
    DynSection::with_strides(data, model.origin, &model.shape, &model.strides).unwrap()
}

fn of_mut<'a, T, const RANK: usize>(model: Model<RANK>, data: &'a mut [T]) -> DynSectionMut<'a, T> {
    DynSectionMut::with_strides(data, model.origin, &model.shape, &model.strides).unwrap()
}

#[test]
fn a_view_holds_the_models_elements() {
    fn check<const RANK: usize>(rng: &mut Rng) {
        let model = Model::<RANK>::random(rng);
        let (data, positions) = (counting(model.len), model.positions());
        let (view, fixed) = (of(model, &data), model.of(&data));
        assert_eq!(
            (view.rank(), view.shape(), view.len()),
            (RANK, &model.shape[..], positions.len())
        );
        let mut copy = vec![usize::MAX; positions.len()];
        assert!(
            view.copy_to_slice(&mut copy).is_ok() && view.copy_to_slice(&mut [0; 4001]).is_err()
        );
        assert_eq!((&view.to_vec(), &copy), (&positions, &positions));
        assert!(view.iter().eq(&positions) && view.into_iter().rev().eq(positions.iter().rev()));
        assert!(indices(model.shape).iter().all(|i| view.get(i) == Some(&model.position(*i))));
        assert_eq!((view.get(&[0; 10]), view.as_slice()), (None, fixed.as_slice()));
        assert_eq!(format!("{view:?}"), format!("{fixed:?}"));

        let (ours, theirs) = (*view.descriptor(), fixed.descriptor());
        assert_eq!((ours, Descriptor::try_from(ours)), (theirs.into(), Ok(theirs)));
        assert_eq!((ours.size(), ours.span()), (theirs.size(), theirs.span()));
        assert!(ours.runs().eq(theirs.runs()) && ours.run_count() == theirs.run_count());
        assert_eq!((DynSection::from(fixed), Section::try_from(view)), (view, Ok(fixed)));
    }
    at_more_ranks!(check, 60);
}

#[test]
fn views_of_views_are_those_of_a_fixed_rank() {
    fn same<const RANK: usize>(
        view: Result<DynSection<usize>, Error>,
        fixed: Result<Section<usize, RANK>, Error>,
    ) {
        assert_eq!(
            view.map(|view| *view.descriptor()),
            fixed.map(|fixed| fixed.descriptor().into())
        );
    }
    fn check<const RANK: usize>(rng: &mut Rng) {
        let model = Model::<RANK>::random(rng);
        let data = counting(model.len);
        let (view, fixed) = (of(model, &data), model.of(&data));
        let axis = rng.usize(..=RANK);
        let len = model.shape.get(axis).copied().unwrap_or(0);
        let (lo, hi, step) = (rng.usize(..=len / 2), rng.usize(..=len + 1), rng.isize(-3..=3));
        same(view.slice_axis(axis, lo..hi, step), fixed.slice_axis(axis, lo..hi, step));
        same(view.split_at(axis, hi).map(|two| two.0), fixed.split_at(axis, hi).map(|two| two.0));
        same(view.split_at(axis, hi).map(|two| two.1), fixed.split_at(axis, hi).map(|two| two.1));
        same(Ok(view.transposed()), Ok(fixed.transposed()));
        same(view.reshape(&[1, view.len()]), fixed.reshape([1, view.len()]));

        let mut axes: [usize; RANK] = std::array::from_fn(|axis| axis);
        rng.shuffle(&mut axes);
        if RANK > 0 && rng.usize(..4) == 0 {
            axes[0] = axis;
        }
        same(view.permuted(&axes), fixed.permuted(axes));

        let plane = view.index_axis(axis, lo).ok().map(|plane| (plane.rank() + 1, plane.to_vec()));
        let slab = fixed.slice_axis(axis, lo..lo + 1, 1).ok().map(|slab| (RANK, slab.to_vec()));
        assert_eq!(plane, slab);

        let dense = counting(view.len());
        same(DynSection::new(&dense, &model.shape), Section::new(&dense, model.shape));
        let columns = Section::column_major(&dense, model.shape);
        same(DynSection::column_major(&dense, &model.shape), columns);
        let described = DynDescriptor::column_major(size_of::<usize>(), &model.shape);
        assert_eq!(described, columns.map(|columns| columns.descriptor().into()));
    }
    at_more_ranks!(check, 200);
}

#[test]
fn writes_reach_the_elements_and_nothing_else() {
    type Write<'w> = &'w dyn Fn(DynSectionMut<usize>);
    fn check<const RANK: usize>(rng: &mut Rng) {
        let shape = random_shape::<RANK>(rng);
        let (to, from) = (Model::distinct(rng, shape), Model::any(rng, shape));
        let (source, values) = (counting(from.len), from.positions());
        let mut expected = vec![usize::MAX; to.len];
        to.positions().into_iter().zip(&values).for_each(|(at, &value)| expected[at] = value);

        let source = of(from, &source);
        let writes: [Write; 6] = [
            &|mut view| view.copy_from(&source).unwrap(),
            &|mut view| view.copy_from_slice(&values).unwrap(),
            &|mut view| view.iter_mut().zip(source).for_each(|(to, from)| *to = *from),
            &|mut view| transfer(&source, &mut view).unwrap(),
            &|view| {
                SectionMut::<_, RANK>::try_from(view).unwrap().copy_from_slice(&values).unwrap()
            },
            &|mut view| {
                indices(shape).iter().for_each(|i| *view.get_mut(i).unwrap() = from.position(*i))
            },
        ];
        for write in writes {
            let mut data = vec![usize::MAX; to.len];
            write(of_mut(to, &mut data));
            assert_eq!(data, expected, "{to:?} from {from:?}");
        }
        let mut marks = vec![false; to.len];
        of_mut(to, &mut marks).fill(true);
        assert!(marks.into_iter().eq(expected.iter().map(|&value| value != usize::MAX)));
    }
    at_more_ranks!(check, 40);
}

#[derive(Datatype, Clone, Copy, Debug, Default, PartialEq)]
struct Cell {
    wet: bool,
    depth: u32,
}

#[test]
fn packed_bytes_are_those_of_the_elements_in_order() {
    fn check<const RANK: usize>(rng: &mut Rng) {
        let shape = random_shape::<RANK>(rng);
        let model = Model::distinct(rng, shape);
        let cell = |i: usize| Cell { wet: i % 3 == 1, depth: i as u32 + 1 };
        let data: Vec<Cell> = (0..model.len).map(cell).collect();
        let bytes_of = |order: fn(u32) -> [u8; 4]| -> Vec<u8> {
            let cells = model.positions().into_iter().map(cell);
            cells.flat_map(|cell| [cell.wet.into()].into_iter().chain(order(cell.depth))).collect()
        };
        let (native, big) = (bytes_of(u32::to_ne_bytes), bytes_of(u32::to_be_bytes));

        let (view, mut out) = (of(model, &data), vec![0; native.len()]);
        assert_eq!(view.pack_to_vec(), native);
        assert_eq!((view.pack_big_endian(&mut out), &out), (Ok(big.len()), &big));
        let mut packer = view.packer();
        out.chunks_mut(7).for_each(|piece| assert_eq!(packer.read(piece), piece.len()));
        assert_eq!(out, native);
        let plan = view.descriptor().to_plan(Cell::LAYOUT).unwrap();
        assert_eq!(plan.over(&data, 0, 1).unwrap().pack_to_vec(), native);

        let mut expected = vec![Cell::default(); model.len];
        model.positions().into_iter().for_each(|at| expected[at] = cell(at));
        let [mut first, mut second] = [(); 2].map(|()| vec![Cell::default(); model.len]);
        of_mut(model, &mut first).unpack(&native).unwrap();
        of_mut(model, &mut second).unpack_big_endian(&big).unwrap();
        assert!(first == expected && second == expected, "{model:?}");

        if !out.is_empty() {
            out[native.len() - 5] = 2;
            let mut target = of_mut(model, &mut first);
            assert!(matches!(target.unpack(&out), Err(Error::InvalidValue { value: 2, .. })));
            assert!(matches!(target.unpack_big_endian(&out), Err(Error::InvalidValue { .. })));
            assert_eq!(first, expected);
        }
    }
    at_more_ranks!(check, 40);
}

#[test]
fn the_highest_rank_works_and_one_more_is_refused() {
    let (mut shape, data) = ([1; 64], [0u8, 1, 2, 3, 4, 5]);
    (shape[0], shape[63]) = (2, 3);
    let view = DynSection::new(&data, &shape).unwrap().transposed();
    assert_eq!(view.pack_to_vec(), [0, 3, 1, 4, 2, 5]);
    let plan = view.descriptor().to_plan(&Layout::U8).unwrap();
    assert_eq!(plan.over(&data, 0, 1).unwrap().pack_to_vec(), [0, 3, 1, 4, 2, 5]);

    let mut copy = [0; 6];
    let mut target = DynSectionMut::new(&mut copy, &shape).unwrap();
    assert!(matches!(target.copy_from(&view), Err(Error::ShapeMismatch { axis: 0, .. })));
    assert!(matches!(target.copy_from_slice(&[1; 5]), Err(Error::LengthMismatch { .. })));
    target.transposed().copy_from(&view).unwrap();
    assert_eq!(copy, data);

    let swapped = view.slice(Subscripts::parse_numpy("None, ..., 1").unwrap()).unwrap();
    assert_eq!((swapped.rank(), swapped.to_vec()), (64, vec![3, 4, 5]));
    let refused =
        [view.slice(Subscripts::parse_numpy("None").unwrap()), DynSection::new(&[0], &[1; 65])];
    assert!(refused.iter().all(|it| matches!(it, Err(Error::TooManyAxes { rank: 65, .. }))));
}

#[test]
fn refusals_count_the_users_own_axes() {
    let mut data = [0; 6];
    let mut cube = DynSectionMut::new(&mut data, &[1, 2, 3]).unwrap();
    let source = |shape: &[usize]| DynSection::new(&[1; 6], shape).unwrap();
    for (error, text) in [
        (
            cube.copy_from(&source(&[1, 3, 2])).err(),
            "shapes differ on axis 1: length 2 on the left, 3 on the right",
        ),
        (cube.copy_from(&source(&[2, 3])).err(), "the rank must be 3, but it is 2"),
        (Section::<_, 2>::try_from(source(&[6])).err(), "the rank must be 2, but it is 1"),
        (source(&[2, 3]).permuted(&[0]).err(), "the rank must be 2, but it is 1"),
        (source(&[2, 3]).index_axis(1, 3).err(), "axis 1: index 3 is past length 3"),
        (DynSection::new(&[0; 5], &[2, 3]).err(), "the shape has 6 elements, but the slice has 5"),
    ] {
        assert_eq!(error.unwrap().to_string(), text);
    }
    assert_eq!(data, [0; 6]);
    let repeating = DynSectionMut::with_strides(&mut data, 0, &[3, 2], &[1, 1]);
    assert!(matches!(repeating, Err(Error::SelfOverlap { .. })));
    assert!(matches!(DynDescriptor::new(8, &[usize::MAX / 2, 4]), Err(Error::Overflow { .. })));
}
