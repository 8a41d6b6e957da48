//! ndarray's `ArrayD`, to and from views whose rank is a value.

#![cfg(feature = "ndarray")]

use ndarray::{ArrayD, ArrayViewD, ArrayViewMutD, Axis, Slice};
use stridewise::{DynSection, DynSectionMut, Error, section};

#[test]
fn a_view_of_any_rank_goes_there_and_back() {
    for seed in 0..300 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut len = |_| if rng.usize(..30) == 0 { 0 } else { rng.usize(1..4) };
        let shape: Vec<usize> = (0..seed % 10).map(&mut len).collect();
        let values = (0..shape.iter().product::<usize>() as i32).collect();
        let mut array = ArrayD::from_shape_vec(shape, values).unwrap();
        let mut axes: Vec<_> = (0..array.ndim()).collect();
        rng.shuffle(&mut axes);
        let mut view = array.view_mut().permuted_axes(axes);
        for axis in 0..view.ndim() {
            view.slice_axis_inplace(Axis(axis), Slice::new(0, None, [1, 2, -1][rng.usize(..3)]));
        }
        let before = view.to_owned();

        let section = DynSection::try_from(&view).unwrap();
        assert!(section.shape() == view.shape() && section.iter().eq(&view));
        assert_eq!(ArrayViewD::try_from(section).unwrap(), view);

        let mut section = DynSectionMut::try_from(&mut view).unwrap();
        section.iter_mut().for_each(|x| *x += 1);
        ArrayViewMutD::try_from(section).unwrap().mapv_inplace(|x| 2 * x);
        assert_eq!(view, (before + 1) * 2);
    }
}

#[test]
fn what_the_other_side_cannot_hold_is_refused() {
    let tall = ArrayD::<u8>::zeros(vec![1; 65]);
    assert!(matches!(DynSection::try_from(&tall), Err(Error::TooManyAxes { rank: 65, .. })));
    let one = ndarray::arr0(0u64);
    let wide = one.broadcast(isize::MAX as usize).unwrap();
    assert!(matches!(DynSection::try_from(wide), Err(Error::Overflow { .. })));

    let records = [[([0u8; 2], 0u8); 2]; 1];
    let fields = DynSection::from(section![records[:][:].0]);
    let error = ArrayViewD::try_from(fields).unwrap_err();
    assert!(matches!(error, Error::BadArgument { entry: Some(1), value: 3, .. }), "{error}");
}
