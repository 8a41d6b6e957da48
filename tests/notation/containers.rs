//! A user's own container as a base.

use std::cell::Cell;

use stridewise::{AsSection, AsSectionMut, Section, SectionMut, Shifted, section, try_section};

/// Lends one element fewer each time that it is asked.
struct Shrinking<T> {
    values: Vec<T>,
    loans: Cell<usize>,
}

impl<T> Shrinking<T> {
    fn of(values: impl Into<Vec<T>>) -> Self {
        Self { values: values.into(), loans: Cell::new(0) }
    }

    fn next_len(&self) -> usize {
        self.values.len() - self.loans.replace(self.loans.get() + 1)
    }
}

impl<T> AsSection for Shrinking<T> {
    type Section<'a>
        = Section<'a, T, 1>
    where
        T: 'a;

    fn as_section(&self) -> Self::Section<'_> {
        self.values[..self.next_len()].into()
    }
}

impl<T> AsSectionMut for Shrinking<T> {
    type SectionMut<'a>
        = SectionMut<'a, T, 1>
    where
        T: 'a;

    fn as_section_mut(&mut self) -> Self::SectionMut<'_> {
        let len = self.next_len();
        (&mut self.values[..len]).into()
    }
}

#[test]
fn a_container_that_is_written_to_lends_its_elements_once() {
    let mut line = Box::new(Shrinking::of([1, 2, 3, 4]));
    section![line[1:] += line[:^1]];
    assert_eq!((&line.values[..], line.loans.get()), (&[1, 3, 5, 7][..], 1));
    let (left, mut right) = section![line[:1], mut line[2:]];
    right.copy_from(left).unwrap();
    assert_eq!(line.values, [1, 3, 1, 7]);
}

#[test]
fn subscripts_are_checked_against_each_loan() {
    let (line, mut sums) = (Shrinking::of([1, 2, 3]), [0; 3]);
    let again = || &line;
    let error = try_section![sums[:] = line[0:3] + again()[0:3]].unwrap_err();
    assert_eq!(
        (error.to_string().as_str(), sums),
        ("axis 0: 0:3 ends past length 2 (in `again()[0:3]`)", [0; 3])
    );
}

#[test]
fn subscripts_and_fields_go_on_into_a_containers_elements() {
    let (pairs, picks) = (Shrinking::of([[(1, 'a'), (2, 'b')]; 2]), Shrinking::of([1usize, 1, 0]));
    assert_eq!(section![pairs[^1][picks[:]].1].to_vec(), ['b', 'b', 'a']);
}

#[test]
fn a_container_chooses_its_first_indices() {
    struct Centred([i32; 3]);
    impl AsSection for Centred {
        type Section<'a> = Shifted<Section<'a, i32, 1>, 1>;

        fn as_section(&self) -> Self::Section<'_> {
            Section::from(&self.0).with_lower_bounds([-1])
        }
    }
    let weights = Centred([4, 5, 6]);
    assert_eq!(section![weights[-1:=0]], [4, 5]);
}
