//! Sizes at which a count, or a sum of counts, passes `i32::MAX`.

use mpi::traits::Communicator;
use stridewise::mpi::{PackedCollectives, PackedDestination, PackedRoot, PackedSource};

use crate::launch::{on_ranks, ring};

const MIB: usize = 1 << 20;

/// Shares of `len` bytes, each full of its mark.
fn marked(len: usize, marks: impl IntoIterator<Item = i32>) -> Vec<u8> {
    let marks = Vec::from_iter(marks);
    let mut whole = vec![0; len * marks.len()];
    for (share, mark) in whole.chunks_mut(len).zip(marks) {
        share[..MIB].fill(mark as u8);
        let (first, rest) = share.split_at_mut(MIB);
        rest.chunks_mut(MIB).for_each(|part| part.copy_from_slice(&first[..part.len()]));
    }
    whole
}

/// The mark of each share, if it is full of one.
fn marks(len: usize, whole: &[u8]) -> Option<Vec<i32>> {
    let mark = |share: &[u8]| (share[1..] == share[..len - 1]).then_some(share[0].into());
    whole.chunks(len).map(mark).collect()
}

#[test]
#[ignore = "needs 6 GiB of memory"]
fn nine_ranks_gather_more_than_an_i32_counts() {
    on_ranks(&[9], |world| {
        let (root, len) = (world.process_at_rank(0), 257 * MIB);
        let share = marked(len, [1 + world.rank()]);
        if root.is_self() {
            let mut whole = vec![0u8; 9 * len];
            root.gather_packed_root(&share, &mut whole).unwrap();
            assert_eq!(marks(len, &whole), Some(Vec::from_iter(1..=9)));
        } else {
            root.gather_packed(&share).unwrap();
        }
    });
}

#[test]
#[ignore = "needs 6 GiB of memory"]
fn large_wholes_go_between_pairs_of_ranks_and_meet_no_other_message() {
    on_ranks(&[3], |world| {
        let (me, root, len) = (world.rank(), world.process_at_rank(1), 334 * MIB + 1);
        let (mut share, mut whole) = (marked(len, [1 + me]), vec![0u8; 3 * len]);
        let mut word = 0u8;
        mpi::request::scope(|scope| {
            let bystander = world.any_process().immediate_receive_packed(scope, &mut word).unwrap();
            world.all_gather_packed(&share, &mut whole).unwrap();
            assert_eq!(marks(len, &whole), Some(vec![1, 2, 3]));

            let data = marked(len, (0..3).map(|to| 10 * me + to));
            world.all_to_all_packed(&data, &mut whole).unwrap();
            assert_eq!(marks(len, &whole), Some(vec![me, 10 + me, 20 + me]));

            if root.is_self() {
                root.scatter_packed_root(&data, &mut share).unwrap();
                root.gather_packed_root(&share, &mut whole).unwrap();
                assert_eq!(marks(len, &whole), Some(vec![10, 11, 12]));
            } else {
                root.scatter_packed(&mut share).unwrap();
                root.gather_packed(&share).unwrap();
            }
            assert_eq!(marks(len, &share), Some(vec![10 + me]));
            ring(world).0.send_packed(&7u8).unwrap();
            bystander.wait().unwrap();
        });
        assert_eq!(word, 7);
    });
}

#[test]
#[ignore = "needs 7 GiB of memory"]
fn a_message_or_share_past_i32_arrives_whole() {
    on_ranks(&[2], |world| {
        let (peer, len) = (ring(world).0, (1 << 31) + 5);
        let (mut data, marks) = (vec![0u8; len], [0, (1 << 30) + 1, 1 << 31, len - 1]);
        let root = world.process_at_rank(0);
        for way in 1..=4 {
            if root.is_self() {
                marks.iter().for_each(|&at| data[at] = way);
            }
            match way {
                1 => root.broadcast_packed(&mut data).unwrap(),
                4 if root.is_self() => {
                    root.scatter_packed_uneven_root(&[&data[..0], &data[..]], &mut ()).unwrap()
                }
                4 => root.scatter_packed_uneven(&mut data).unwrap(),
                _ if root.is_self() => peer.send_packed(&data).unwrap(),
                2 => _ = peer.receive_packed(&mut data).unwrap(),
                _ => mpi::request::scope(|scope| {
                    peer.immediate_receive_packed(scope, &mut data).unwrap().wait().unwrap();
                }),
            }
            assert_eq!(marks.map(|at| data[at]), [way; 4]);
        }
        if root.is_self() {
            let (alone, mut whole) =
                (mpi::topology::SimpleCommunicator::self_comm(), vec![0u8; len]);
            alone.all_gather_packed(&data, &mut whole).unwrap();
            assert_eq!(marks.map(|at| whole[at]), [4; 4]);
        }
    });
}
