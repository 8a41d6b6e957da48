//! A plan over a slice of any datatype reaches only the fields that pack.

use std::num::NonZero;

use stridewise::{Datatype, Error, Layout, Pack, Unpack};
use stridewise_tests::tree::{Typemap, with_layout};

use crate::{trees, with_shared_tree};

#[derive(Datatype, Clone, Debug, Default, PartialEq)]
#[repr(C)]
struct Particle {
    pos: [f64; 2],
    is_alive: bool,
    kind: u16,
    #[datatype(skip)]
    name: String,
}

/// Fields at bytes `0..BEFORE` and from `BEFORE + 1` on, round one that is skipped.
#[derive(Datatype, Clone, Copy)]
#[repr(C)]
struct Holed<const BEFORE: usize, const AFTER: usize>(
    [u8; BEFORE],
    #[datatype(skip)] u8,
    [u8; AFTER],
);

#[test]
fn a_random_layout_is_refused_exactly_if_it_reaches_a_hole() {
    fn check<const BEFORE: usize, const AFTER: usize>(seed: u64) {
        let (size, mut rng, mut refused) =
            (BEFORE + 1 + AFTER, fastrand::Rng::with_seed(seed), [0; 2]);
        let buffer = vec![[Holed([1; BEFORE], 0, [1; AFTER]); 2]; (1 << 14) / size];
        for tree in trees(seed, 400) {
            let (plan, item) =
                (with_layout(&tree, |layout| layout.commit()).unwrap(), Typemap::of(&tree));
            // Some origins come again, for a plan that remembers an answer.
            for _ in 0..4 {
                let (count, origin) =
                    (rng.usize(..4), 8000 / size * size + rng.usize(..2) * rng.usize(..size));
                let map = item.repeated(count);
                if map.span().0 < -7000 || map.span().1 > 7000 {
                    continue;
                }
                let is_holed =
                    map.bytes().any(|byte| (origin as i128 + byte) as usize % size == BEFORE);
                match plan.over(&buffer, origin, count) {
                    Ok(items) => assert!(!is_holed && !items.pack_to_vec().contains(&0), "{tree}"),
                    Err(Error::OutsideFields { offset, field: None, .. }) => {
                        assert!(is_holed && offset == BEFORE, "{tree}");
                    }
                    Err(other) => panic!("{other}"),
                }
                refused[usize::from(is_holed)] += usize::from(!map.entries.is_empty());
            }
        }
        assert!(refused.iter().all(|&cases| cases > 100), "{refused:?} is too lopsided");
    }
    check::<7, 0>(1);
    check::<20, 16>(2);
    check::<40, 87>(3);
}

#[test]
fn whole_structs_and_their_fields_move_and_the_rest_stays() {
    let named = |n: u16, name: &str| Particle {
        pos: [n.into(), 0.5],
        is_alive: n % 2 == 1,
        kind: n,
        name: name.into(),
    };
    let source = Vec::from_iter((0..4).map(|n| named(n, "source")));
    let mut target = vec![named(8, "target"); 4];

    let picked = Layout::indexed_block(1, &[3, 1], Particle::LAYOUT).commit();
    let bytes = picked.over(&source, 0, 1).unwrap().pack_to_vec();
    picked.over_mut(&mut target, 0, 1).unwrap().unpack(&bytes).unwrap();
    assert_eq!(target, [8, 1, 8, 3].map(|n| named(n, "target")));

    let kinds = Layout::resized(&Layout::U16, 0, size_of::<Particle>() as isize).commit();
    assert_eq!(kinds.over(&source, 18, 4).unwrap().pack_to_vec(), [0u16, 1, 2, 3].pack_to_vec());
    let text = |origin| kinds.over(&source, origin, 4).unwrap_err().to_string();
    let size = size_of::<Particle>();
    let hole = |byte| {
        format!(
            "the layout reaches byte {byte} of a {size}-byte element, and that is padding or a skipped field"
        )
    };
    assert_eq!([text(16), text(19), text(24)], [hole(17), hole(20), hole(24)]);
}

#[test]
fn a_checked_field_is_read_as_anything_and_written_only_as_its_own_type() {
    let (byte, flag) = (Layout::U8.commit(), Layout::BOOL.commit());
    let mut particles = [Particle::default()];
    assert_eq!(byte.over(&particles, 16, 1).unwrap().pack_to_vec(), [0]);
    let error = byte.over_mut(&mut particles, 16, 1).unwrap_err().to_string();
    assert!(error.ends_with("that is part of a `bool`, which only that type may write"), "{error}");
    assert!(flag.over_mut(&mut particles, 16, 1).unwrap().unpack(&[2]).is_err());
    flag.over_mut(&mut particles, 16, 1).unwrap().unpack(&[1]).unwrap();
    assert!(particles[0].is_alive);

    // A plan that has fitted one type is checked again for the next.
    let (mut counts, plan) = ([NonZero::<u16>::MAX; 2], <NonZero<u16>>::LAYOUT.commit());
    assert!(plan.over_mut(&mut counts, 0, 2).is_ok());
    assert!(plan.over_mut(&mut ['a'], 0, 2).is_err());
    assert!(plan.over_mut(&mut counts, 1, 1).is_err());
    assert!(<NonZero<u8>>::LAYOUT.commit().over_mut(&mut [false], 0, 1).is_err());
    assert!(Layout::U16.commit().over_mut(&mut counts, 0, 1).is_err());
}

#[test]
fn the_check_costs_what_the_description_does() {
    let pairs = [(1u8, 2u32); 2];
    let offset = std::mem::offset_of!((u8, u32), 1);
    let repeated = Layout::hvector(1 << (usize::BITS - 4), 1, 0, &Layout::U32).commit();
    assert!(repeated.over(&pairs, offset, 1).is_ok());
    with_shared_tree(&Layout::U32, usize::BITS as usize - 14, &mut |tree| {
        assert!(tree.commit().over(&pairs, offset, 1).is_ok())
    });
}
