//! A `bool` or `char` anywhere in a tree is checked before it is stored.

use serde_json::Value;
use stridewise::{Error, Pack, Unpack};
use stridewise_tests::tree::{Entry, Typemap, with_layout};

use crate::trees;

const BOOL: u64 = 15;
const CHAR: u64 = 16;

/// `tree` with some of its scalars turned into checked ones of the same width.
fn with_checked_scalars(tree: &Value) -> Value {
    let mut text = tree.to_string();
    for (plain, checked) in [("u8", "bool"), ("i8", "bool"), ("u32", "char"), ("f32", "char")] {
        text = text.replace(&format!("\"{plain}\""), &format!("\"{checked}\""));
    }
    text.parse().unwrap()
}

/// Packed bytes that are valid for `entry`, and for as few other scalars as possible.
fn valid_bytes(entry: &Entry, big_endian: bool) -> Vec<u8> {
    match entry.code {
        BOOL => vec![1],
        CHAR if big_endian => u32::from('🦀').to_be_bytes().to_vec(),
        CHAR => u32::from('🦀').to_ne_bytes().to_vec(),
        _ => vec![0xd8; entry.width],
    }
}

#[test]
fn a_bad_value_is_found_wherever_it_lies() {
    let (mut rng, mut tried) = (fastrand::Rng::with_seed(20), 0);
    for tree in trees(20, 3000).map(|tree| with_checked_scalars(&tree)) {
        let count = rng.usize(1..4);
        let map = Typemap::of(&tree).repeated(count);
        let checked = |&index: &usize| matches!(map.entries[index].code, BOOL | CHAR);
        let Some(victim) = rng.choice(Vec::from_iter((0..map.entries.len()).filter(checked)))
        else {
            continue;
        };
        let plan = with_layout(&tree, |layout| layout.commit()).unwrap();
        let (start, end) = (map.span().0.min(0), map.span().1.max(0));
        let mut buffer = vec![0_u8; (end - start) as usize];
        let Ok(mut items) = plan.over_mut(&mut buffer, -start as usize, count) else { continue };
        tried += 1;

        let packed = |big| Vec::from_iter(map.entries.iter().flat_map(|e| valid_bytes(e, big)));
        let position: usize = map.entries[..victim].iter().map(|entry| entry.width).sum();
        let spoiled = |big_endian| {
            let mut bytes = packed(big_endian);
            bytes[position..][..map.entries[victim].width].fill(0xd8);
            bytes
        };
        let is_at_victim =
            |error| matches!(error, Error::InvalidValue { position: at, .. } if at == position);

        assert!(is_at_victim(items.unpack(&spoiled(false)).unwrap_err()), "{count} of {tree}");
        let error = items.unpack_big_endian(&spoiled(true)).unwrap_err();
        assert!(is_at_victim(error), "{count} of {tree}");
        assert!(items.pack_to_vec().iter().all(|&byte| byte == 0), "{count} of {tree}");

        let big_endian = rng.bool();
        let mut unpacker =
            if big_endian { items.unpacker().big_endian() } else { items.unpacker() };
        let bytes = spoiled(big_endian);
        let error = bytes.chunks(rng.usize(1..40)).find_map(|piece| unpacker.write(piece).err());
        assert!(error.is_some_and(is_at_victim), "{count} of {tree}");
        let mut expected = packed(false);
        expected[position..].fill(0);
        assert!(items.pack_to_vec() == expected, "{count} of {tree}");

        let mut external = vec![0; expected.len()];
        items.unpack_big_endian(&packed(true)).unwrap();
        items.pack_big_endian(&mut external).unwrap();
        assert!(
            items.pack_to_vec() == packed(false) && external == packed(true),
            "{count} of {tree}"
        );

        items.unpack(&packed(false)).unwrap();
        assert!(items.pack_to_vec() == packed(false), "{count} of {tree}");
    }
    assert!(tried > 200, "only {tried} trees were of use");
}
