#![cfg(feature = "nalgebra")]

use std::ptr::from_ref;

use nalgebra::{DMatrix, DVector, Matrix2x3, RowDVector};
use stridewise::{AsSection, section, try_section};

#[test]
fn random_views_keep_their_addresses_and_their_gaps() {
    let mut rng = fastrand::Rng::with_seed(4);
    for _ in 0..300 {
        let mut matrix = DMatrix::<u32>::zeros(14, 15);
        let [start, shape, steps] = [3, 5, 3].map(|end| (rng.usize(..end), rng.usize(..end)));
        let mut view = matrix.view_with_steps_mut(start, shape, steps);
        let places = (0..shape.0).flat_map(|i| (0..shape.1).map(move |j| (i, j)));
        assert_eq!(view.as_section().shape(), <[usize; 2]>::from(shape));
        assert!(
            section![view[..][..]].iter().map(from_ref).eq(places.map(|at| from_ref(&view[at])))
        );
        section![view[..][..] += 1];
        assert_eq!(matrix.sum() as usize, shape.0 * shape.1);
    }
}

#[test]
fn statements_equal_nalgebras_arithmetic() {
    let mut m = DMatrix::from_fn(5, 7, |i, j| (10 * i + j) as i64);
    let (row, column) = (RowDVector::from_fn(7, |_, j| j as i64), DVector::from_element(5, 1));
    let expected = &m + &column * &row;
    section![m[#i][#j] += row[0][#j]];
    assert_eq!(m, expected);

    let mut sums = column;
    section![sums[#i][0] = #sum(m[#i][:])];
    assert_eq!(sums, m.column_sum());
}

#[test]
fn a_fixed_matrix_is_subscripted_by_row_and_then_column() {
    let mut m = Matrix2x3::new(1, 2, 3, 4, 5, 6);
    assert_eq!(section![m[..][..]].to_vec(), [1, 2, 3, 4, 5, 6]);
    section![m[..][1:] = m[..][:^1]];
    assert_eq!(m, Matrix2x3::new(1, 1, 2, 4, 4, 5));
    assert_eq!(try_section![m[0:3][..]].unwrap_err().to_string(), "axis 0: 0:3 ends past length 2");
}

#[test]
fn a_vector_field_packs_as_an_array() {
    use stridewise::{Datatype, Pack, unpack_new};

    #[derive(Datatype, Debug, PartialEq)]
    struct Body(#[datatype(as = [f32; 3])] nalgebra::Vector3<f32>);
    let (body, bytes) =
        (Body(nalgebra::Vector3::new(1.0, 2.0, 3.0)), [1f32, 2.0, 3.0].pack_to_vec());
    assert_eq!(body.pack_to_vec(), bytes);
    assert_eq!(unpack_new(&bytes), Ok((body, &[][..])));
}
