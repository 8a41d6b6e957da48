//! Which strides `with_strides` accepts.

use fastrand::Rng;
use stridewise::{Error, Section, SectionMut};

use crate::model::{Model, at_each_rank};

/// Returns whether the model repeats an element.
fn assert_refused_exactly<const RANK: usize>(model: Model<RANK>) -> bool {
    let Model { len, origin, shape, strides } = model;
    let mut uses = vec![0u32; len];
    model.positions().into_iter().for_each(|position| uses[position] += 1);
    let repeats = uses.iter().any(|&count| count > 1);
    match SectionMut::with_strides(&mut vec![0u16; len], origin, shape, strides) {
        Ok(_) => assert!(!repeats, "accepted {model:?}"),
        Err(Error::SelfOverlap { offset, .. }) => {
            assert!(uses[offset as usize / 2] > 1, "{model:?}")
        }
        Err(error) => panic!("{error}: {model:?}"),
    }
    let units = &mut vec![(); len];
    assert_eq!(SectionMut::with_strides(units, origin, shape, strides).is_err(), repeats);
    repeats
}

#[test]
fn every_small_pair_of_strides_is_refused_exactly_if_it_repeats() {
    for [rows, columns, a, b] in crate::model::indices([6, 6, 15, 15]) {
        assert_refused_exactly(Model::new([rows, columns], [a as isize - 7, b as isize - 7]));
    }
}

#[test]
fn interleaved_strides_are_refused_exactly_if_they_repeat() {
    fn refusals<const RANK: usize>(longest: usize, widest: isize) -> usize {
        let rng = &mut Rng::with_seed(RANK as u64);
        let model = || {
            let shape: [usize; RANK] = std::array::from_fn(|_| rng.usize(1..=longest));
            Model::new(shape, std::array::from_fn(|_| rng.isize(-widest..=widest)))
        };
        std::iter::repeat_with(model)
            .take(2000)
            .filter(|&model| assert_refused_exactly(model))
            .count()
    }
    for count in [refusals::<3>(6, 30), refusals::<4>(4, 60), refusals::<6>(3, 200)] {
        assert!(
            (200..1800).contains(&count),
            "{count} of 2000 is too lopsided to test both answers"
        );
    }
}

#[test]
fn huge_interleaved_strides_are_decided_without_visiting_the_elements() {
    let units = &mut [(); usize::MAX];
    let (a, b) = (1 << (usize::BITS / 2 - 1), (1 << (usize::BITS / 2 - 1)) + 1);
    assert!(SectionMut::with_strides(units, 0, [b, a], [a as isize, b as isize]).is_ok());
    assert!(SectionMut::with_strides(units, 0, [b + 1, a + 1], [a as isize, b as isize]).is_err());
    assert!(
        SectionMut::with_strides(
            units,
            isize::MIN.unsigned_abs(),
            [2, 2],
            [isize::MIN, isize::MAX - 1]
        )
        .is_ok()
    );
    let comb = [2 * a as isize, 2 * b as isize, 3];
    assert!(SectionMut::with_strides(units, 0, [a / 2, a / 2, 2], comb).is_ok());
}

#[test]
fn strides_too_tangled_to_check_are_refused_at_the_limit() {
    // In Conway and Guy's set no two subsets have one sum, and no stride outreaches the rest.
    fn tangled<const RANK: usize>() -> Result<usize, Error> {
        let mut terms = vec![0, 1];
        for n in 1..RANK {
            terms.push(2 * terms[n] - terms[n - (2.0 * n as f64).sqrt().round() as usize]);
        }
        let strides = std::array::from_fn(|axis| terms[RANK] - terms[axis]);
        SectionMut::with_strides(&mut [(); usize::MAX], 0, [2; RANK], strides).map(|all| all.len())
    }
    assert_eq!(tangled::<12>(), Ok(1 << 12));
    for refused in [tangled::<20>(), tangled::<{ usize::BITS as usize * 3 / 4 }>()] {
        assert!(matches!(refused, Err(Error::BadArgument { limit: 262_144, .. })), "{refused:?}");
    }
}

#[test]
fn one_element_past_either_end_is_refused() {
    fn check<const RANK: usize>(rng: &mut Rng) {
        let Model { len, origin, shape, strides } = Model::<RANK>::random(rng);
        let fits = |len: usize, origin| {
            let fits = Section::with_strides(&vec![0u32; len], origin, shape, strides).is_ok();
            assert_eq!(Section::with_strides(&vec![(); len], origin, shape, strides).is_ok(), fits);
            fits
        };
        assert!(fits(len, origin) && !fits(len, origin + 1));
        assert!(len == 0 || !fits(len - 1, origin));
        assert!(origin == 0 || !fits(len, origin - 1));
    }
    at_each_rank!(check, 200);
}

#[test]
fn strides_that_would_wrap_back_inside_are_refused() {
    let data = [0u64; 8];
    let wraps = 1 << (isize::BITS - 3);
    for stride in [wraps, 2 * wraps, isize::MAX, isize::MIN] {
        assert!(Section::with_strides(&data, 0, [9], [stride]).is_err());
        assert!(Section::with_strides(&data, 7, [usize::MAX; 3], [stride; 3]).is_err());
    }
    assert!(Section::with_strides(&data, wraps as usize, [1], [1]).is_err());
    assert!(Section::with_strides(&data, usize::MAX, [2], [1]).is_err());
    assert!(Section::with_strides(&data, 0, [wraps as usize / 2], [0]).is_err());
}

#[test]
fn a_stride_that_is_never_taken_may_be_anything() {
    let mut data = [1u64, 2, 3];
    for stride in [0, isize::MAX, isize::MIN, isize::MIN / 8] {
        let row = SectionMut::with_strides(&mut data, 0, [1, 3], [stride, 1]).unwrap();
        let column = row.slice_axis(0, 0..1, -1).unwrap().transposed();
        assert_eq!((column.to_vec(), column.iter().rev().sum()), (vec![1, 2, 3], 6u64));
        assert_eq!(column.descriptor().span(), 0..24);
    }
}
