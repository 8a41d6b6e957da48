//! Small inputs of kinds that have broken other libraries.

use stridewise::{Datatype, Layout, Order, Pack, Plan, Unpack};
use stridewise_tests::tree::bounds;
use zerocopy::{FromBytes, Immutable, IntoBytes};

/// The values that `count` items of `layout` select from the start of `data`.
fn gathered<T>(layout: &Layout, data: &[T], count: usize) -> Vec<T>
where
    T: stridewise::Datatype + FromBytes + IntoBytes + Immutable,
{
    let packed = layout.commit().over(data, 0, count).unwrap().pack_to_vec();
    packed.chunks(size_of::<T>()).map(|bytes| T::read_from_bytes(bytes).unwrap()).collect()
}

fn runs(plan: &Plan, count: usize) -> Vec<(isize, usize)> {
    plan.runs(count).map(|run| (run.offset, run.len)).collect()
}

const INDICES: [i32; 8] = [0, 1, 2, 3, 4, 5, 6, 7];

#[test]
fn nested_vectors_resume_in_pieces_of_every_size() {
    let plan = Layout::contiguous(2, &Layout::vector(3, 2, 4, &Layout::F64)).commit();
    let values = Vec::from_iter((1..=36).map(f64::from));
    let mut expected = [-1.0; 60];
    for (index, &value) in values.iter().enumerate() {
        expected[index / 6 * 10 + [0, 1, 4, 5, 8, 9][index % 6]] = value;
    }
    for piece in 1..=288 {
        let mut slots = [-1.0_f64; 60];
        let mut items = plan.over_mut(&mut slots, 0, 3).unwrap();
        let mut unpacker = items.unpacker();
        for bytes in values.as_bytes().chunks(piece) {
            assert_eq!(unpacker.write(bytes), Ok(bytes.len()));
        }
        unpacker.finish().unwrap();
        assert_eq!(slots, expected, "pieces of {piece}");
    }
}

#[test]
fn tail_padding_is_not_merged_into_a_run() {
    #[derive(Datatype)]
    #[repr(C, align(8))]
    struct Record(i64, i64, bool);
    assert_eq!((Record::LAYOUT.size(), Record::LAYOUT.extent()), (17, 24));
    let plan = Record::LAYOUT.commit();
    assert_eq!(runs(&plan, 525), Vec::from_iter((0..525).map(|index| (index * 24, 17))));
    assert_eq!(plan.over(&[0_u8; 12_593], 0, 525).unwrap().packed_size(), 8925);
    assert!(plan.over(&[0_u8; 12_592], 0, 525).is_err());
}

#[test]
fn items_resized_to_overlap_repeat_their_values() {
    let four = Layout::contiguous(4, &Layout::I32);
    assert_eq!(gathered(&Layout::resized(&four, 0, 4), &INDICES, 2), [0, 1, 2, 3, 1, 2, 3, 4]);
    assert_eq!(gathered(&Layout::resized(&four, 0, 8), &INDICES, 2), [0, 1, 2, 3, 2, 3, 4, 5]);
}

#[test]
fn a_repeated_index_is_not_merged_away() {
    let layout = Layout::indexed(&[2, 2, 1, 3], &[0, 2, 3, 5], &Layout::I32);
    assert_eq!(gathered(&layout, &INDICES, 1), [0, 1, 2, 3, 3, 5, 6, 7]);
}

#[test]
fn a_subarray_starts_at_its_offset() {
    let grid = Vec::from_iter((0..32).map(|index| f64::from(100 * (index / 8) + index % 8)));
    let window = Layout::subarray(&[4, 8], &[2, 4], &[1, 4], Order::C, &Layout::F64);
    assert_eq!(
        gathered(&window, &grid, 1),
        [104, 105, 106, 107, 204, 205, 206, 207].map(f64::from)
    );
}

#[test]
fn a_negative_extent_walks_backwards() {
    const ITEM: Layout = Layout::resized(&Layout::contiguous(4, &Layout::BYTE), 6, -9);
    const THREE: Layout = Layout::contiguous(3, &ITEM);
    assert_eq!(bounds(&THREE), [12, -12, 9, -18, 22]);
    assert_eq!(runs(&THREE.commit(), 1), [(0, 4), (-9, 4), (-18, 4)]);
}

#[test]
fn empty_blocks_have_no_bounds() {
    assert_eq!(bounds(&Layout::indexed(&[0], &[5], &Layout::I32)), [0; 5]);
    assert_eq!(bounds(&Layout::contiguous(0, &Layout::I32)), [0; 5]);
    let partly = Layout::indexed(&[0, 2], &[100, 3], &Layout::I32);
    assert_eq!(bounds(&partly), [8, 12, 8, 12, 8]);
    assert_eq!(gathered(&partly, &INDICES, 1), [3, 4]);
}

#[test]
#[cfg(target_pointer_width = "64")]
fn sizes_pass_32_bits_in_constants() {
    const THREE: Layout = Layout::vector(3, 1 << 30, 1 << 30, &Layout::BYTE);
    const FOUR: Layout = Layout::vector(4, (1 << 31) - 1, 1 << 31, &Layout::BYTE);
    assert_eq!((THREE.size(), FOUR.size()), (3_221_225_472, 8_589_934_588));
    assert_eq!(runs(&THREE.commit(), 1), [(0, 3_221_225_472)]);
    assert_eq!(runs(&FOUR.commit(), 1)[3], (3 << 31, (1 << 31) - 1));
}

#[test]
fn alignment_widens_the_extent_and_not_the_size() {
    #[derive(Datatype)]
    #[repr(C, align(2))]
    struct Padded(u8);
    assert_eq!((Padded::LAYOUT.size(), Padded::LAYOUT.extent()), (1, 2));
    assert_eq!([Padded(1), Padded(2), Padded(3)].pack_to_vec(), [1, 2, 3]);
}
