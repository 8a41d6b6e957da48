//! Unpacking that combines each value with the one already there.

use stridewise::{Datatype, Error, Layout, Pack, SectionMut, Unpack, UnpackWith, combine, section};
use stridewise_tests::allocations;

#[test]
fn any_section_is_combined_in_packed_order_and_its_gaps_stay() {
    let rng = &mut fastrand::Rng::with_seed(3);
    for _ in 0..200 {
        let shape = [(); 3].map(|()| rng.usize(..7));
        let steps = [(); 3].map(|()| [1, 1, 2, -1, -3][rng.usize(..5)]);
        let is_transposed = rng.bool();
        let view = |cells| {
            let whole = SectionMut::<i32, 3>::new(cells, shape).unwrap();
            let part = (0..3).fold(whole, |part, axis| {
                part.slice_axis(axis, 0..shape[axis], steps[axis]).unwrap()
            });
            if is_transposed { part.transposed() } else { part }
        };
        let mut cells = Vec::from_iter((0..shape.iter().product()).map(|_| rng.i32(..)));
        let mut expected = cells.clone();
        let mut model = view(&mut expected);
        let values = Vec::from_iter((0..model.len()).map(|_| rng.i32(..)));
        model.iter_mut().zip(&values).for_each(|(cell, value)| *cell = cell.wrapping_sub(*value));

        let bytes = values.pack_to_vec();
        let subtract = |cell: &mut i32, value| *cell = cell.wrapping_sub(value);
        let mut part = view(&mut cells);
        assert_eq!(allocations::during(|| part.unpack_with(&bytes, subtract)), (Ok(()), 0));
        assert_eq!(cells, expected);
    }
}

#[test]
fn a_scatter_combines_every_value_of_a_repeated_index_in_order() {
    for len in [0, 5, 1000] {
        let places = Vec::from_iter((0..len).map(|entry| entry * 7 % 3u32));
        let append =
            |digits: &mut u32, digit| *digits = digits.wrapping_mul(10).wrapping_add(digit);
        let (mut bins, mut expected) = ([0; 3], [0; 3]);
        (0..len).for_each(|entry| append(&mut expected[places[entry as usize] as usize], entry));
        section![mut bins[places[..]]]
            .unpack_with(&Vec::from_iter(0..len).pack_to_vec(), append)
            .unwrap();
        assert_eq!(bins, expected);
    }
}

#[test]
fn a_nan_on_either_side_is_the_minimum_and_the_maximum() {
    let incoming = [1.0, 3.0, f64::NAN, 2.0].pack_to_vec();
    let [mut low, mut high, mut sum] = [[2.0, 2.0, 2.0, f64::NAN]; 3];
    low.unpack_with(&incoming, combine::min).unwrap();
    high.unpack_with(&incoming, combine::max).unwrap();
    sum.unpack_with(&incoming, combine::add).unwrap();
    assert_eq!(
        format!("{low:?} {high:?} {sum:?}"),
        "[1.0, 2.0, NaN, NaN] [2.0, 3.0, NaN, NaN] [3.0, 5.0, NaN, NaN]"
    );
}

#[test]
fn records_are_checked_first_and_come_with_their_elements_skipped_fields() {
    #[derive(Datatype, Clone, Debug, PartialEq)]
    struct Cell(bool, u32, #[datatype(skip)] String);
    let mut cells = vec![Cell(false, 1, "a".into()), Cell(true, 2, "b".into())];
    let merge = |cell: &mut Cell, Cell(flag, count, name)| {
        *cell = Cell(cell.0 | flag, cell.1 + count, name + "!")
    };

    let before = cells.clone();
    let invalid = cells.unpack_with(&[(1u8, 10u32), (2, 20)].pack_to_vec(), merge);
    assert!(matches!(invalid, Err(Error::InvalidValue { position: 5, .. })));
    assert!(matches!(
        cells.unpack_with(&[0; 9], merge),
        Err(Error::BufferLength { expected: 10, .. })
    ));
    assert_eq!(cells, before);

    cells.unpack_with(&[(true, 10u32), (false, 20)].pack_to_vec(), merge).unwrap();
    assert_eq!(cells, [Cell(true, 11, "a!".into()), Cell(true, 22, "b!".into())]);
}

#[test]
fn a_plan_is_combined_scalar_by_scalar_at_any_alignment() {
    let plan = Layout::hindexed(&[2, 1], &[9, 2], &Layout::U16).commit();
    let (mut buffer, mut expected) = ([0u8; 40], [0u8; 40]);
    let mut items = plan.over_mut(&mut buffer, 0, 2).unwrap();
    items.unpack(&[255u16, 2, 3, 4, 5, 6].pack_to_vec()).unwrap();
    items.unpack_with(&[1u16, 20, 30, 40, 50, 60].pack_to_vec(), combine::add::<u16>).unwrap();
    let refusal = items.unpack_with(&[0; 12], combine::add::<i16>).unwrap_err().to_string();
    assert!(refusal.contains("must be of the function's type"), "{refusal}");
    assert!(items.unpack_with(&[0; 12], |_: &mut [u16; 2], _| ()).is_err());
    plan.over_mut(&mut expected, 0, 2)
        .unwrap()
        .unpack(&[256u16, 22, 33, 44, 55, 66].pack_to_vec())
        .unwrap();
    assert_eq!(buffer, expected);

    // A sum of `u8`s could leave a zero here.
    let (mut counts, plan) =
        ([std::num::NonZero::<u8>::MAX], <std::num::NonZero<u8>>::LAYOUT.commit());
    let wrap = |count: &mut u8, more| *count = count.wrapping_add(more);
    assert!(plan.over_mut(&mut counts, 0, 1).unwrap().unpack_with(&[1], wrap).is_err());
}
