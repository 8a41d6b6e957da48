//! What the compiler's checks must leave alone.

use stridewise::{section, try_section};

#[test]
fn a_generic_length_is_not_refused_even_if_it_is_inferred_later() {
    fn shifted<const N: usize, const M: usize>(a: &[u8; M]) -> [u8; N] {
        let mut out = std::array::from_fn(|_| 0);
        section![out[#i] = a[#i]];
        section![out[1:] = a[:^1]];
        out
    }
    assert_eq!(shifted(&[1, 2, 3]), [1, 1, 2]);
}

#[test]
fn lengths_on_both_sides_of_the_longest_that_check_knows_work() {
    let (a, b, n) = ([1u8; 4096], [1u8; 4097], 4097);
    assert_eq!(section![#count(a[:4096] == b[1:4097])], 4096);
    assert!(try_section![a[:n]].is_err());
}

#[test]
fn a_generic_list_is_not_taken_for_a_mask() {
    fn pick<I: Copy + Into<usize>>(a: &[u8; 3], list: &[I; 2]) -> Vec<u8> {
        section![a[<I as Into<usize>>::into(list[0:2])]].to_vec()
    }
    assert_eq!(pick(&[4, 5, 6], &[2u8, 0]), [6, 4]);
}
