//! Gaps may belong to another thread. These tests also run under ThreadSanitizer.

use std::hint::black_box;
use std::sync::Barrier;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

use stridewise::{Datatype, Pack, Unpack, section};

/// Each thread keeps writing its half and reading it back. A kernel that stored to a gap, even its
/// old value, would sooner or later undo the other thread's write.
fn halves_keep_their_own_values<const N: usize>() {
    let mut array = [[0u8; N]; 1000];
    let (even, odd) = section![mut array[0::2], mut array[1::2]];
    let start = Barrier::new(2);
    std::thread::scope(|scope| {
        let threads = [(even, 0u8), (odd, 128)].map(|(mut half, first)| {
            let start = &start;
            scope.spawn(move || {
                start.wait();
                for round in 0..1500 {
                    let bytes = vec![first + (round % 128) as u8; 500 * N];
                    half.unpack(&bytes).unwrap();
                    assert!(half.pack_to_vec() == bytes);
                }
            })
        });
        // ThreadSanitizer sees a join, but not the fence that would otherwise end the scope.
        threads.into_iter().for_each(|thread| thread.join().unwrap());
    });
}

#[test]
fn two_threads_pack_and_write_interleaved_halves() {
    halves_keep_their_own_values::<1>();
    halves_keep_their_own_values::<2>();
    halves_keep_their_own_values::<3>();
    halves_keep_their_own_values::<4>();
    halves_keep_their_own_values::<12>();
}

#[derive(Datatype, Default)]
#[repr(C)]
struct Watched {
    tag: u16,
    #[datatype(skip)]
    hits: AtomicU32,
    value: u32,
}

#[test]
fn a_skipped_field_may_change_while_its_neighbours_pack() {
    let record = |i: u16| Watched { tag: i, value: u32::from(i) * 3, ..Watched::default() };
    let records: Vec<_> = (0..300).map(record).collect();
    let (expected, done) = (records.pack_to_vec(), AtomicBool::new(false));
    let rounds = std::thread::scope(|scope| {
        let writer = scope.spawn(|| {
            let count =
                |_: &u32| records.iter().for_each(|record| _ = record.hits.fetch_add(1, Relaxed));
            (0..).take_while(|_| !done.load(Relaxed)).inspect(count).count()
        });
        let same = (0..2000).all(|_| black_box(&records).pack_to_vec() == expected);
        done.store(true, Relaxed);
        assert!(same);
        writer.join().unwrap()
    });
    assert!(records.iter().all(|record| record.hits.load(Relaxed) as usize == rounds));
}

#[test]
#[cfg(feature = "rayon")]
fn threads_split_no_option() {
    let source = Vec::from_iter((0..300_001u64).map(|n| (n % 3 > 0).then_some(n)));
    let (mut bytes, mut target) = (vec![0; source.packed_size()], vec![Some(7); source.len()]);
    rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap().install(|| {
        source.par_pack(&mut bytes).unwrap();
        target.par_unpack(&bytes).unwrap();
    });
    assert!(bytes == source.pack_to_vec() && target == source);
}
