//! MPI datatypes: the cases that the libraries agree on, and the standard's answer to the rest.

use serde_json::{Value, json};
use stridewise::{Error, Pack, Unpack};
use stridewise_tests::corpus::{SENTINEL, cases, filled, hash};
use stridewise_tests::tree::with_layout;

#[test]
fn agreed_datatypes_match_both_libraries() {
    cases("datatypes.jsonl").iter().for_each(|case| check(case, case));
}

#[test]
fn disputed_datatypes_match_the_standard() {
    cases("disputed.jsonl").iter().for_each(|case| check(case, &case["standard"]));
}

fn check(case: &Value, answer: &Value) {
    let name = &case["name"];
    let expect = |key: &str, actual: Value| assert_eq!(actual, answer[key], "{key} of {name}");
    let [count, len, origin] =
        ["count", "buffer_len", "origin"].map(|key| case[key].as_u64().unwrap() as usize);

    let plan = with_layout(&case["layout"], |layout| {
        expect("size", json!(layout.size()));
        expect("lb", json!(layout.lb()));
        expect("extent", json!(layout.extent()));
        expect("true_lb", json!(layout.true_lb()));
        expect("true_extent", json!(layout.true_extent()));
        layout.commit()
    })
    .unwrap_or_else(|error| panic!("{name}: {error}"));

    let runs = Vec::from_iter(plan.runs(count).map(|run| (run.offset, run.len)));
    expect("run_count", json!(runs.len()));
    if answer.get("runs").is_some() {
        expect("runs", json!(runs));
    }

    let source = filled(len);
    let items = plan.over(&source, origin, count).unwrap_or_else(|error| panic!("{name}: {error}"));
    let packed = items.pack_to_vec();
    expect("packed_hash", json!(hash(&packed)));

    let mut target = vec![SENTINEL; len];
    let overlaps = case["overlaps"] == true;
    match plan.over_mut(&mut target, origin, count) {
        Ok(mut items) if !overlaps => {
            items.unpack(&packed).unwrap();
            expect("unpacked_hash", json!(hash(&target)));
        }
        Err(Error::SelfOverlap { .. }) if overlaps => {}
        other => panic!("{name}: overlaps is {overlaps}, but over_mut gave {other:?}"),
    }

    let external32 = ["external32_hash", "external32_hash_ompi"];
    let external32 = external32.into_iter().find(|key| answer.get(key).is_some()).unwrap();
    // The corpus reads the buffer's scalars as little-endian. Big-endian ones are left as they are.
    let external32 = if cfg!(target_endian = "big") { "packed_hash" } else { external32 };
    let mut rng = fastrand::Rng::with_seed(len as u64);
    for (big_endian, key) in [(false, "packed_hash"), (true, external32)] {
        for most_pieces in [1, 40] {
            let pieces = pieces(packed.len(), most_pieces, &mut rng);
            let mut bytes = vec![SENTINEL; packed.len()];
            let mut packer = if big_endian { items.packer().big_endian() } else { items.packer() };
            for piece in &pieces {
                assert_eq!(packer.read(&mut bytes[piece.clone()]), piece.len(), "{name}");
            }
            expect(key, json!(hash(&bytes)));
            if overlaps {
                continue;
            }
            target.fill(SENTINEL);
            let mut items = plan.over_mut(&mut target, origin, count).unwrap();
            let unpacker = items.unpacker();
            let mut unpacker = if big_endian { unpacker.big_endian() } else { unpacker };
            for piece in pieces.into_iter().rev() {
                unpacker.seek_to(piece.start).unwrap();
                assert_eq!(unpacker.write(&bytes[piece.clone()]), Ok(piece.len()), "{name}");
            }
            unpacker.finish().unwrap();
            expect("unpacked_hash", json!(hash(&target)));
        }
    }
}

/// `0..size`, cut at random into `count` pieces.
fn pieces(size: usize, count: usize, rng: &mut fastrand::Rng) -> Vec<std::ops::Range<usize>> {
    let mut cuts = Vec::from_iter((1..count).map(|_| rng.usize(..=size)).chain([0, size]));
    cuts.sort_unstable();
    cuts.windows(2).map(|pair| pair[0]..pair[1]).collect()
}
