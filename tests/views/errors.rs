//! Refusals give the numbers, and write nothing.

use stridewise::{Error, Section, SectionMut};

fn table() -> Section<'static, i32, 2> {
    Section::new(&[0; 6], [2, 3]).unwrap()
}

#[track_caller]
fn assert_says<T: std::fmt::Debug>(result: Result<T, Error>, text: &str) {
    assert_eq!(result.unwrap_err().to_string(), text);
}

#[test]
fn flat_data_must_have_exactly_the_length_of_the_shape() {
    assert_says(Section::new(&[0; 7], [2, 3]), "the shape has 6 elements, but the slice has 7");
    let short = "the shape has 6 elements, but the slice has 5";
    assert_says(Section::column_major(&[(); 5], [2, 3]), short);
    assert_says(SectionMut::new(&mut [0; 5], [2, 3]), short);
    assert_says(SectionMut::column_major(&mut [0; 5], [2, 3]), short);
}

#[test]
fn a_shape_whose_product_wraps_to_the_length_is_refused() {
    let shape = [(1 << (usize::BITS - 1)) + 3, 2];
    assert!(matches!(Section::new(&[0u8; 6], shape), Err(Error::Overflow { .. })));
    assert!(matches!(Section::new(&[(); 6], shape), Err(Error::Overflow { .. })));
}

#[test]
fn bad_strides_name_the_element() {
    let data = &mut [0; 12];
    assert_says(
        Section::with_strides(data, 0, [8], [2]),
        "with_strides: the highest index reached is 14, but the slice has length 12",
    );
    assert_says(
        Section::with_strides(data, 3, [2, 2], [-4, 1]),
        "with_strides: the lowest index reached is -1, but the slice has length 12",
    );
    assert_says(
        Section::with_strides(data, 13, [0], [1]),
        "with_strides: the origin is 13, but the slice has length 12",
    );
    assert_says(
        SectionMut::with_strides(data, 1, [2, 3], [2, 1]),
        "the destination overlaps itself: it holds byte 12 twice",
    );
}

#[test]
fn bad_axes_and_ranges_are_named() {
    let no_axis = "there is no axis 2 in a section of rank 2";
    assert_says(table().slice_axis(2, 0..1, 1), no_axis);
    assert_says(table().split_at(2, 0), no_axis);
    assert_says(table().permuted([0, 2]), no_axis);
    assert_says(table().permuted([1, 1]), "the permutation names axis 1 twice");
    assert_says(table().slice_axis(1, 0..3, 0), "axis 1: the step is 0");
    assert_says(table().slice_axis(1, 1..4, 1), "axis 1: 1:4 ends past length 3");
    assert_says(table().split_at(0, 3), "axis 0: 0:3 ends past length 2");
    for step in [1, -1] {
        let reversed = table().slice_axis(1, std::ops::Range { start: 2, end: 1 }, step);
        assert!(matches!(reversed, Err(Error::ReversedBounds { axis: 1, lo: 2, hi: 1, .. })));
    }
}

#[test]
fn a_refused_copy_writes_nothing() {
    let mut data = [7; 6];
    let mut tall = SectionMut::new(&mut data, [3, 2]).unwrap();
    assert_says(
        tall.copy_from(table()),
        "shapes differ on axis 0: length 3 on the left, 2 on the right",
    );
    assert_says(tall.copy_from_slice(&[0; 5]), "the shape has 6 elements, but the slice has 5");
    assert_says(tall.copy_from_slice(&[0; 7]), "the shape has 6 elements, but the slice has 7");
    assert_says(
        table().copy_to_slice(&mut data[1..]),
        "the shape has 6 elements, but the slice has 5",
    );
    assert_eq!(data, [7; 6]);
}

#[test]
#[should_panic = "axis 1: index 3 is past length 3"]
fn an_index_does_not_spill_into_the_next_row() {
    let _ = table()[[0, 3]];
}

#[test]
#[should_panic = "axis 0: index 2 is past length 2"]
fn writing_past_the_end_panics() {
    SectionMut::from(&mut [0; 2])[2] = 1;
}

#[test]
#[should_panic = "axis 1: index -3 is outside the indices -2:=0"]
fn a_shifted_index_is_reported_as_written() {
    let _ = table().with_lower_bounds([1, -2])[[1, -3]];
}

#[test]
#[should_panic = "the size overflows"]
fn raw_parts_that_cannot_be_described_panic() {
    // SAFETY: every element is the one borrowed.
    unsafe { Section::from_raw_parts(&0u64, [1 << (usize::BITS - 4)], [0]) };
}
