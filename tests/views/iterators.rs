//! The iterators, against a vector's.

use fastrand::Rng;
use stridewise::{Section, SectionMut};

use crate::model::{Model, at_each_rank, counting, random_shape};

/// Takes random steps from both ends, then drains what is left in one of several ways.
fn assert_walks<I>(rng: &mut Rng, mut ours: I, expected: Vec<usize>)
where
    I: DoubleEndedIterator + ExactSizeIterator<Item: std::borrow::Borrow<usize>>,
{
    let value = |item: I::Item| *std::borrow::Borrow::borrow(&item);
    let push = |mut list: Vec<usize>, item| {
        list.push(value(item));
        list
    };
    let mut model = expected.into_iter();
    for _ in 0..rng.usize(..8) {
        let n = if rng.usize(..30) == 0 { usize::MAX } else { rng.usize(..=model.len() / 3) };
        match rng.usize(..4) {
            0 => assert_eq!(ours.next().map(value), model.next()),
            1 => assert_eq!(ours.next_back().map(value), model.next_back()),
            2 => assert_eq!(ours.nth(n).map(value), model.nth(n)),
            _ => assert_eq!(ours.nth_back(n).map(value), model.nth_back(n)),
        }
        assert_eq!(ours.size_hint(), model.size_hint());
    }
    match rng.usize(..6) {
        0 => assert_eq!(ours.fold(Vec::new(), push), model.collect::<Vec<_>>()),
        1 => assert_eq!(ours.rfold(Vec::new(), push), model.rev().collect::<Vec<_>>()),
        2 => assert!(ours.map(value).eq(model)),
        3 => assert!(model.rev().all(|x| ours.next_back().map(value) == Some(x))),
        4 => assert_eq!(ours.last().map(value), model.next_back()),
        _ => assert_eq!(ours.count(), model.len()),
    }
}

#[test]
fn any_mix_of_steps_from_both_ends_meets_each_element_once() {
    fn check<const RANK: usize>(rng: &mut Rng) {
        let model = Model::<RANK>::random(rng);
        assert_walks(rng, model.of(&counting(model.len)).iter(), model.positions());
        let shape = random_shape::<RANK>(rng);
        let model = Model::distinct(rng, shape);
        assert_walks(rng, model.of_mut(&mut counting(model.len)).iter_mut(), model.positions());
    }
    at_each_rank!(check, 1500);
}

#[test]
fn mutable_references_can_all_be_held_at_once() {
    let mut data = counting(6);
    let columns = SectionMut::new(&mut data, [2, 3]).unwrap().transposed();
    let all: Vec<&mut usize> = columns.into_iter().collect();
    all.into_iter().enumerate().for_each(|(order, element)| *element = order);
    assert_eq!(data, [0, 2, 4, 1, 3, 5]);
}

#[test]
#[cfg(target_pointer_width = "64")]
fn skipping_does_not_walk() {
    let huge = Section::with_strides(&[0u8, 1, 2], 0, [1 << 30, 3, 1 << 30], [0, 1, 0]).unwrap();
    let mut iter = huge.iter();
    assert_eq!(iter.nth((3 << 58) + (1 << 30)), Some(&1));
    assert_eq!(iter.nth_back(3 << 58), Some(&2));
    assert_eq!(iter.count(), (3 << 59) - (1 << 30) - 2);
}

#[test]
fn a_clone_and_a_printout_show_what_is_left() {
    let mut data = [1, 2, 3];
    let mut iter = Section::from(&data).into_iter();
    iter.next();
    assert_eq!(iter.clone().sum::<i32>(), 5);
    assert_eq!(format!("{iter:?}"), "Iter([2, 3])");
    let mut iter = SectionMut::from(&mut data).into_iter();
    iter.next_back();
    assert_eq!(format!("{iter:?}"), "IterMut([1, 2])");
}
