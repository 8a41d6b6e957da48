//! Plans move exactly the bytes that the typemap lists.

use std::collections::HashSet;

use serde_json::Value;
use stridewise::{Distribution, Error, Layout, Order, Pack, Plan, Unpack, transfer};
use stridewise_tests::corpus::{SENTINEL, filled};
use stridewise_tests::tree::{Typemap, bounds, with_layout};

use crate::{trees, with_shared_tree};

/// Some items of a random tree in a buffer that just holds them and the origin.
struct Case {
    tree: Value,
    plan: Plan,
    count: usize,
    map: Typemap,
    origin: usize,
    source: Vec<u8>,
    /// Where in the buffer each packed byte lies.
    places: Vec<usize>,
}

/// Cases that pack to at most `max_size` bytes.
fn cases(seed: u64, count: usize, max_size: usize) -> impl Iterator<Item = Case> {
    let mut rng = fastrand::Rng::with_seed(seed);
    trees(seed, count).filter_map(move |tree| {
        let count = [0, 1, 1, 1, 2, 2, 3, 3, 9, 70][rng.usize(..10)];
        let plan = with_layout(&tree, |layout| layout.commit()).unwrap();
        if plan.layout().size() * count > max_size {
            return None;
        }
        let map = Typemap::of(&tree).repeated(count);
        let (start, end) = (map.span().0.min(0), map.span().1.max(0));
        let places = map.bytes().map(|offset| (offset - start) as usize).collect();
        let (origin, len) = (-start as usize, (end - start) as usize);
        (len < 1 << 16).then(|| Case {
            tree,
            plan,
            count,
            map,
            origin,
            source: filled(len),
            places,
        })
    })
}

impl Case {
    fn items(&self) -> impl Pack {
        self.plan.over(&self.source, self.origin, self.count).unwrap()
    }

    fn overlaps(&self) -> bool {
        HashSet::<&usize>::from_iter(&self.places).len() < self.places.len()
    }

    fn packed(&self, big_endian: bool) -> Vec<u8> {
        let mut bytes = Vec::from_iter(self.places.iter().map(|&place| self.source[place]));
        if big_endian && cfg!(target_endian = "little") {
            let mut start = 0;
            for entry in &self.map.entries {
                bytes[start..start + entry.width].reverse();
                start += entry.width;
            }
        }
        bytes
    }

    /// Checks that `write` stores the source's data in a fresh buffer, and nothing in the gaps.
    fn check_writes(&self, write: impl FnOnce(stridewise::PlannedMut)) {
        let mut expected = vec![SENTINEL; self.source.len()];
        let mut buffer = expected.clone();
        self.places.iter().for_each(|&place| expected[place] = self.source[place]);
        write(self.plan.over_mut(&mut buffer, self.origin, self.count).unwrap());
        assert!(buffer == expected, "{self}");
    }

    /// Packs and unpacks `pieces` of the stream, in that order.
    fn check_pieces(&self, pieces: &[(usize, usize)], big_endian: bool) {
        let (items, expected) = (self.items(), self.packed(big_endian));
        let mut packer = if big_endian { items.packer().big_endian() } else { items.packer() };
        let (mut packed, mut position) = (vec![SENTINEL; expected.len()], 0);
        for &(start, end) in pieces {
            if std::mem::replace(&mut position, end) != start {
                packer.seek_to(start).unwrap();
            }
            assert_eq!(packer.read(&mut packed[start..end]), end - start, "{self}");
            assert_eq!(packer.remaining(), expected.len() - end, "{self}");
        }
        assert!(packed == expected, "{pieces:?}, big endian {big_endian}, {self}");
        packer.finish().unwrap();
        if self.overlaps() {
            return;
        }
        self.check_writes(|mut items| {
            let unpacker = items.unpacker();
            let mut unpacker = if big_endian { unpacker.big_endian() } else { unpacker };
            let mut position = 0;
            for &(start, end) in pieces {
                if std::mem::replace(&mut position, end) != start {
                    unpacker.seek_to(start).unwrap();
                }
                assert_eq!(unpacker.write(&packed[start..end]), Ok(end - start), "{self}");
            }
            unpacker.finish().unwrap();
        });
    }
}

impl std::fmt::Display for Case {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} of {}", self.count, self.tree)
    }
}

#[test]
fn runs_are_the_longest_in_packing_order() {
    for case in cases(10, 3000, 4000) {
        let offsets = Vec::from_iter(case.map.bytes());
        let expected = offsets.chunk_by(|a, b| a + 1 == *b).map(|run| (run[0] as isize, run.len()));
        assert!(case.plan.runs(case.count).map(|run| (run.offset, run.len)).eq(expected), "{case}");
    }
}

#[test]
fn whole_messages_pack_and_unpack() {
    for case in cases(11, 3000, 4000) {
        let packed = case.items().pack_to_vec();
        assert!(packed == case.packed(false), "{case}");
        if !case.overlaps() {
            case.check_writes(|mut items| items.unpack(&packed).unwrap());
        }
    }
}

#[test]
fn whole_messages_pack_and_unpack_big_endian() {
    for case in cases(19, 2000, 4000) {
        let mut packed = vec![SENTINEL; case.places.len()];
        case.items().pack_big_endian(&mut packed).unwrap();
        assert!(packed == case.packed(true), "{case}");
        if !case.overlaps() {
            case.check_writes(|mut items| items.unpack_big_endian(&packed).unwrap());
        }
    }
}

#[test]
fn streams_resume_at_every_byte() {
    for case in cases(12, 400, 120) {
        let size = case.places.len();
        for split in 0..=size {
            case.check_pieces(&[(0, split), (split, size)], false);
            case.check_pieces(&[(0, split), (split, size)], true);
            case.check_pieces(&[(split, size), (0, split)], split % 2 == 0);
        }
    }
}

#[test]
fn pieces_come_in_any_order() {
    let mut rng = fastrand::Rng::with_seed(13);
    for case in cases(13, 1500, 4000) {
        let size = case.places.len();
        let mut cuts =
            Vec::from_iter((0..rng.u8(..80)).map(|_| rng.usize(..=size)).chain([0, size]));
        cuts.sort_unstable();
        let mut pieces = Vec::from_iter(cuts.windows(2).map(|pair| (pair[0], pair[1])));
        rng.shuffle(&mut pieces);
        case.check_pieces(&pieces, rng.bool());
    }
}

#[test]
fn a_stream_one_byte_short_is_reported() {
    for case in cases(14, 300, 4000).filter(|case| !case.overlaps() && !case.places.is_empty()) {
        let mut buffer = case.source.clone();
        let mut items = case.plan.over_mut(&mut buffer, case.origin, case.count).unwrap();
        let mut unpacker = items.unpacker();
        unpacker.write(&case.packed(false)[..case.places.len() - 1]).unwrap();
        assert!(matches!(unpacker.finish(), Err(Error::Truncated { missing: 1, .. })), "{case}");
    }
}

#[test]
fn transfer_reaches_another_shape_with_the_same_scalars() {
    for case in cases(15, 1200, 2000) {
        // The items in reverse order, far enough apart to be disjoint, with the scalars of each.
        let one = Typemap::of(&case.tree);
        let types = Vec::from_iter(one.entries.iter().map(|entry| scalar_with_code(entry.code)));
        let displs =
            Vec::from_iter((0..types.len() as isize).map(|index| index / 3 * 50 + index % 3 * 16));
        let ones = vec![1; types.len()];
        let spread = Layout::structure(&ones, &displs, &types);
        let other = Layout::resized(&spread, 0, -spread.true_extent()).commit();
        let step = spread.true_extent() as usize;
        let (mut buffer, origin) =
            (vec![SENTINEL; step * case.count], step * case.count.saturating_sub(1));
        let mut middle = other.over_mut(&mut buffer, origin, case.count).unwrap();
        transfer(&case.items(), &mut middle).unwrap();
        assert!(middle.pack_to_vec() == case.packed(false), "{case}");
        if !case.overlaps() {
            case.check_writes(|mut items| transfer(&middle, &mut items).unwrap());
            case.check_writes(|mut items| transfer(&case.items(), &mut items).unwrap());
        }
    }
}

fn scalar_with_code(code: u64) -> &'static Layout<'static> {
    use Layout as L;
    static ALL: [Layout; 15] = [
        L::U8,
        L::I8,
        L::U16,
        L::I16,
        L::U32,
        L::I32,
        L::U64,
        L::I64,
        L::U128,
        L::I128,
        L::F16,
        L::BF16,
        L::F32,
        L::F64,
        L::BYTE,
    ];
    ALL.iter().find(|scalar| scalar.signature() == code).unwrap()
}

#[test]
fn transfer_refuses_other_scalars_of_the_same_size() {
    let (source, mut target) = ([1_u32; 4], [0_u32; 4]);
    let (integers, floats) = (Layout::U32.commit(), Layout::F32.commit());
    let mut items = floats.over_mut(&mut target, 0, 4).unwrap();
    let result = transfer(&integers.over(&source, 0, 4).unwrap(), &mut items);
    assert!(matches!(result, Err(Error::ScalarMismatch { .. })));
    assert_eq!(target, [0; 4]);
}

#[test]
fn over_mut_refuses_exactly_the_overlaps() {
    let mut seen = [0, 0];
    for case in cases(16, 4000, 4000) {
        seen[usize::from(case.overlaps())] += 1;
        match case.plan.over_mut(&mut case.source.clone(), case.origin, case.count) {
            Ok(_) => assert!(!case.overlaps(), "{case}"),
            Err(Error::SelfOverlap { offset, .. }) => {
                let times = case.map.bytes().filter(|&byte| byte == offset as i128).count();
                assert!(times > 1, "byte {offset} of {case}");
            }
            Err(error) => panic!("{error}: {case}"),
        }
    }
    assert!(seen.iter().all(|&cases| cases > 300), "{seen:?}");
}

#[test]
fn a_buffer_one_byte_short_at_either_end_is_refused() {
    for mut case in cases(17, 1500, 4000).filter(|case| !case.places.is_empty()) {
        let end = *case.places.iter().max().unwrap();
        let mut attempts = vec![(0..end, case.origin)];
        if case.map.span().0 < 0 {
            attempts.push((1..case.source.len(), case.origin - 1));
        }
        for (range, origin) in attempts {
            let shared = case.plan.over(&case.source[range.clone()], origin, case.count).err();
            let unique = case.plan.over_mut(&mut case.source[range], origin, case.count).err();
            assert!(matches!(shared, Some(Error::OutsideBuffer { .. })), "{case}");
            assert_eq!(shared, unique, "{case}");
        }
    }
}

#[test]
fn a_plan_keeps_its_layout_for_use_as_a_child() {
    for case in cases(18, 500, 4000) {
        assert_eq!(bounds(case.plan.layout()), Typemap::of(&case.tree).bounds(), "{case}");
        let all = Layout::contiguous(case.count, case.plan.layout()).commit();
        let packed = all.over(&case.source, case.origin, 1).unwrap().pack_to_vec();
        assert!(packed == case.packed(false), "{case}");
    }
}

#[test]
fn blocks_with_no_data_may_lie_anywhere() {
    const NOTHING: &Layout = &Layout::contiguous(0, &Layout::F64);
    const WORD: &Layout = &Layout::U16;
    const LAYOUTS: [Layout; 5] = [
        Layout::vector(1, 1, isize::MIN, WORD),
        Layout::indexed(&[0, 1, 0], &[isize::MAX, 0, isize::MIN], WORD),
        Layout::structure(&[usize::MAX, 1], &[isize::MIN, 0], &[NOTHING, WORD]),
        Layout::structure(&[1, 1], &[0, 0], &[WORD, &Layout::hvector(usize::MAX, 0, 9, WORD)]),
        Layout::hindexed_block(
            1,
            &[isize::MIN + 2],
            &Layout::hindexed_block(1, &[isize::MAX - 2], WORD),
        ),
    ];
    for (index, layout) in LAYOUTS.iter().enumerate() {
        // The two displacements of the last add up to -1.
        let origin = usize::from(index == 4);
        let packed = layout.commit().over(&[7_u8, 8, 9], origin, 1).unwrap().pack_to_vec();
        assert_eq!(packed, [7, 8], "{layout}");
    }
}

#[test]
fn cost_follows_the_description() {
    let levels = usize::BITS as usize - 4;
    let plan = Layout::vector(1 << levels, 1, 0, &Layout::U16).commit();
    let items = plan.over(&[5_u8, 6], 0, 1).unwrap();
    let (mut packer, mut piece) = (items.packer(), [0; 4]);
    packer.seek_to((2 << levels) - 3).unwrap();
    assert_eq!((packer.read(&mut piece), piece), (3, [6, 5, 6, 0]));
    assert!(plan.over_mut(&mut [0_u8; 2], 0, 1).is_err());

    with_shared_tree(&Layout::U8, levels, &mut |layout| {
        let plan = layout.commit();
        let items = plan.over(&[9_u8], 0, 1).unwrap();
        let mut packer = items.packer().big_endian();
        packer.seek_to((1 << levels) - 2).unwrap();
        assert_eq!((packer.read(&mut piece), piece[1]), (2, 9));
        assert!(plan.over_mut(&mut [0_u8], 0, 1).is_err());
    });

    let mut sizes = vec![1; 100_000];
    sizes[0] = 2;
    let (blocks, dargs) = (vec![Distribution::Block; sizes.len()], vec![None; sizes.len()]);
    let share = Layout::darray(2, 1, &sizes, &blocks, &dargs, &sizes, Order::C, &Layout::U8);
    assert_eq!(share.commit().over(&[5_u8, 6], 0, 1).unwrap().pack_to_vec(), [6]);
}

#[test]
#[cfg(target_pointer_width = "64")]
fn a_run_past_4_gib_is_moved() {
    const FAR: usize = (1 << 32) + 24;
    // Only the pages that are touched take memory.
    let mut buffer =
        memmap2::MmapOptions::new().len(FAR + 64).no_reserve_swap().map_anon().unwrap();
    let plan = Layout::hvector(2, 2, FAR as isize, &Layout::U64).commit();
    let bytes = filled(32);
    plan.over_mut(&mut buffer, 8, 1).unwrap().unpack(&bytes).unwrap();
    assert_eq!([&buffer[8..24], &buffer[FAR + 8..FAR + 24]].concat(), bytes);
    assert_eq!(buffer[24..64], [0; 40], "a truncated offset would land here");
    let items = plan.over(&buffer, 8, 1).unwrap();
    let (mut packer, mut piece) = (items.packer(), [0; 13]);
    packer.seek_to(19).unwrap();
    assert_eq!((packer.read(&mut piece), &piece[..]), (13, &bytes[19..]));
    assert_eq!(items.pack_to_vec(), bytes);
}
