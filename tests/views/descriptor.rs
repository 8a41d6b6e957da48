//! The queries of a descriptor, against the bytes of each element.

use fastrand::Rng;
use stridewise::{Descriptor, Run, Section};

use crate::model::{Model, at_each_rank};

#[test]
fn queries_agree_with_a_list_of_elements() {
    fn check<const RANK: usize>(rng: &mut Rng) {
        let model = Model::<RANK>::random(rng);
        let descriptor = model.of(&vec![[0u8; 3]; model.len]).descriptor();
        let starts: Vec<usize> = model.positions().iter().map(|position| 3 * position).collect();
        let runs: Vec<Run> = starts
            .chunk_by(|this, next| this + 3 == *next)
            .map(|run| Run { offset: run[0] as isize, len: 3 * run.len() })
            .collect();

        assert_eq!(descriptor.runs().collect::<Vec<_>>(), runs, "{model:?}");
        assert_eq!(descriptor.run_count(), runs.len(), "{model:?}");
        assert_eq!(descriptor.is_contiguous(), runs.len() <= 1, "{model:?}");
        assert_eq!((descriptor.len(), descriptor.size()), (starts.len(), 3 * starts.len()));
        assert_eq!((descriptor.elem_size(), descriptor.offset()), (3, 3 * model.origin));
        assert_eq!(descriptor.strides(), model.strides.map(|stride| 3 * stride));
        assert_eq!(descriptor.span(), 0..3 * model.len, "{model:?}");
    }
    at_each_rank!(check, 1000);
}

#[test]
fn rows_join_only_where_the_step_carries_over() {
    let every_other = |width: usize| {
        let data: Vec<usize> = (0..3 * width).collect();
        Section::new(&data, [3, width]).unwrap().slice_axis(1, 0..width, 2).unwrap().to_vec()
    };
    assert_eq!(every_other(20), (0..60).step_by(2).collect::<Vec<_>>());
    assert_eq!(every_other(5), [0, 2, 4, 5, 7, 9, 10, 12, 14]);

    let odd_width = Descriptor::new(4, [3, 5]).unwrap().slice_axis(1, 0..5, 2).unwrap();
    let runs: Vec<_> = odd_width.runs().map(|run| (run.offset, run.len)).collect();
    assert_eq!(runs, [(0, 4), (8, 4), (16, 8), (28, 4), (36, 8), (48, 4), (56, 4)]);
}

#[test]
#[cfg(target_pointer_width = "64")]
fn sizes_past_4_gib_are_exact_in_const() {
    const BLOCKS: Descriptor<2> = match Descriptor::new(1, [4, (1 << 31) - 1]) {
        Ok(descriptor) => descriptor,
        Err(_) => panic!("8 GiB can be described"),
    };
    assert_eq!(const { BLOCKS.size() }, 8_589_934_588);
    assert_eq!(Descriptor::new(1 << 30, [3]).unwrap().size(), 3_221_225_472);
}

#[test]
fn the_largest_array_can_be_sliced_and_counted() {
    let most = isize::MAX as usize;
    let ends = Descriptor::new(1, [most]).unwrap().slice_axis(0, 0..most, 1 - isize::MAX).unwrap();
    assert_eq!((ends.shape(), ends.offset(), ends.span()), ([2], most - 1, 0..most));
    assert_eq!(ends.runs().map(|run| run.offset).collect::<Vec<_>>(), [isize::MAX - 1, 0]);

    let side = 1 << (usize::BITS / 2 - 1);
    let comb = Descriptor::new(1, [side, side]).unwrap().slice_axis(1, 0..side, 2).unwrap();
    assert_eq!((comb.run_count(), comb.span()), (side * side / 2, 0..side * side - 1));
}

#[test]
fn a_step_longer_than_the_axis_takes_one_index() {
    for (step, offset) in [(isize::MAX, 16), (isize::MIN, 32)] {
        let one = Descriptor::new(8, [5]).unwrap().slice_axis(0, 2..5, step).unwrap();
        assert_eq!((one.shape(), one.span()), ([1], offset..offset + 8));
    }
}

#[test]
fn sizes_past_an_isize_are_refused_in_const_too() {
    const ROOT: usize = 1 << (usize::BITS / 2);
    const { assert!(Descriptor::new(2, [1 << (usize::BITS - 2)]).is_err()) };
    const { assert!(Descriptor::new(1, [ROOT, ROOT]).is_err()) };
    let side = ROOT / 4;
    assert_eq!(
        Descriptor::new(8, [side, side]).unwrap_err().to_string(),
        format!("the size overflows: {side} times {} is past the address space", 8 * side)
    );
    assert_eq!(
        Descriptor::new(0, [ROOT, ROOT]).unwrap_err().to_string(),
        format!("the element count overflows: {ROOT} times {ROOT} is past the address space")
    );
}
