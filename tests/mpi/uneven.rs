//! Collectives whose shares differ in size.

use mpi::topology::SimpleCommunicator;
use mpi::traits::Communicator;
use stridewise::mpi::{PackedCollectives, PackedDestination, PackedRoot, PackedSource};
use stridewise::{Error, Section, SectionMut, section};

use crate::launch::{on_ranks, on_ranks_over_tcp, ring};
use crate::{Particle, particle};

/// What goes from one rank to another. Some shares are empty, and some too large to send at once.
fn share(from: i32, to: i32) -> Vec<i32> {
    let len = [3, 0, 1, 20_000, 0, 7][(2 * from + to) as usize % 6];
    (0..len).map(|index| 1000 * index + 10 * from + to).collect()
}

/// `values` as every `step`th entry of a vector, with -1 in the gaps.
fn spaced(values: &[i32], step: usize) -> Vec<i32> {
    values.iter().flat_map(|&value| [value, -1].into_iter().take(step)).collect()
}

/// The entries of a list are contiguous and strided by turns.
fn step(rank: usize) -> usize {
    1 + rank % 2
}

/// Has `call` fill a target for each of `expected`, and checks those and their gaps.
fn receive_list(
    expected: &[Vec<i32>],
    call: impl FnOnce(&mut [SectionMut<i32, 1>]) -> Result<(), Error>,
) {
    let filled =
        Vec::from_iter(expected.iter().enumerate().map(|(rank, share)| spaced(share, step(rank))));
    let mut rooms = Vec::from_iter(filled.iter().map(|room| vec![-1; room.len()]));
    let targets = rooms.iter_mut().enumerate().map(|(rank, room)| section![mut room[::step(rank)]]);
    call(&mut Vec::from_iter(targets)).unwrap();
    assert!(rooms == filled);
}

/// Has `call` append `expected`, and checks the counts that it gives.
fn receive_records(
    expected: &[Vec<i32>],
    call: impl FnOnce(&mut Vec<i32>) -> Result<Vec<usize>, Error>,
) {
    let mut records = vec![-5];
    assert_eq!(call(&mut records), Ok(Vec::from_iter(expected.iter().map(Vec::len))));
    assert!(records[0] == -5 && records[1..] == expected.concat());
}

fn every_form(world: &SimpleCommunicator) {
    let (me, ranks) = (world.rank(), 0..world.size());
    let stored =
        Vec::from_iter(ranks.clone().map(|to| spaced(&share(me, to), step(to as usize + 1))));
    let shares: Vec<Section<i32, 1>> =
        stored.iter().enumerate().map(|(to, share)| section![share[::step(to + 1)]]).collect();
    let from_all = |to| Vec::from_iter(ranks.clone().map(|from| share(from, to)));

    receive_list(&from_all(me), |targets| world.all_to_all_packed_uneven(&shares, targets));
    receive_records(&from_all(me), |records| world.all_to_all_packed_extend(&shares, records));
    receive_list(&from_all(0), |targets| world.all_gather_packed_uneven(&shares[0], targets));
    receive_records(&from_all(0), |records| world.all_gather_packed_extend(&shares[0], records));

    for at in [0, world.size() - 1] {
        let (root, mine, dealt) =
            (world.process_at_rank(at), &shares[at as usize], [share(at, me)]);
        if root.is_self() {
            receive_list(&from_all(at), |targets| root.gather_packed_uneven_root(mine, targets));
            receive_records(&from_all(at), |records| root.gather_packed_extend_root(mine, records));
            receive_list(&dealt, |target| root.scatter_packed_uneven_root(&shares, &mut target[0]));
            receive_records(&dealt, |records| {
                Ok(vec![root.scatter_packed_extend_root(&shares, records)?])
            });
        } else {
            root.gather_packed_uneven(mine).and(root.gather_packed_uneven(mine)).unwrap();
            // The forms may be mixed.
            receive_records(&dealt, |records| Ok(vec![root.scatter_packed_extend(records)?]));
            receive_list(&dealt, |target| root.scatter_packed_uneven(&mut target[0]));
        }
    }
}

#[test]
fn shares_of_any_size_arrive_in_rank_order_and_gaps_stay() {
    on_ranks(&[1, 2, 3, 4, 8], every_form);
}

#[test]
fn shares_arrive_over_tcp_too() {
    on_ranks_over_tcp(&[4], every_form);
}

#[test]
fn records_are_picked_by_index_and_get_default_skipped_fields() {
    on_ranks(&[3], |world| {
        let me = world.rank();
        let mine = Vec::from_iter((0..3).map(|number| particle(10 * me + number, "sent")));
        let picks = [vec![2, 0], vec![], vec![1]];
        let leaving = picks.each_ref().map(|picks: &Vec<usize>| section![mine[picks[..]]]);
        let mut arrived = Vec::<Particle>::new();
        world.all_to_all_packed_extend(&leaving, &mut arrived).unwrap();
        let numbers = (0..3)
            .flat_map(|from| picks[me as usize].iter().map(move |&pick| 10 * from + pick as i32));
        assert_eq!(arrived, Vec::from_iter(numbers.map(|number| particle(number, ""))));
    });
}

#[test]
fn one_ranks_mistake_is_every_ranks_error_and_nothing_is_written() {
    on_ranks(&[3], |world| {
        let is_odd = world.rank() == 2;
        let text = |outcome: Result<(), Error>| outcome.unwrap_err().to_string();
        let (shares, mut targets) = (vec![vec![1i32; 2]; 3], vec![vec![0i32; 2]; 3]);

        let mut longer = targets.clone();
        longer[1].resize(if is_odd { 3 } else { 2 }, 0);
        assert_eq!(
            text(world.all_to_all_packed_uneven(&shares, &mut longer)),
            "all_to_all_packed: the share from rank 1 to rank 2 has 8 bytes, but its target packs to 12"
        );
        let short =
            "all_to_all_packed: the length of some rank's list is 2, but the number of ranks is 3";
        let len = if is_odd { 2 } else { 3 };
        assert_eq!(text(world.all_to_all_packed_uneven(&shares[..len], &mut targets)), short);
        assert_eq!(text(world.all_to_all_packed_uneven(&shares, &mut targets[..len])), short);

        let floats = match is_odd {
            true => world.all_gather_packed_uneven(&[1f32; 2], &mut targets),
            false => world.all_gather_packed_uneven(&shares[0], &mut targets),
        };
        assert_eq!(
            text(floats),
            "all_gather_packed: the share from rank 2 to rank 0 has 8 bytes, but not the scalars of what receives it"
        );
        let (mut pairs, mut floats) = (vec![(7i32, 7i32)], Vec::<f32>::new());
        assert_eq!(
            text(world.all_gather_packed_extend(&[1i32; 4][..len], &mut pairs).map(drop)),
            "all_gather_packed: the share from rank 0 to rank 0 has 12 bytes, but whole records come to a multiple of 8"
        );
        let other_records = world.all_gather_packed_extend(&shares[0], &mut floats);
        assert!(matches!(other_records, Err(Error::BadShare { expected: None, .. })));

        let even = match is_odd {
            true => world.all_gather_packed(&(), &mut ()),
            false => world.all_gather_packed_uneven(&shares[0], &mut targets),
        };
        assert!(text(even).contains("a different collective"));
        let root = world.process_at_rank(0);
        assert!(text(root.gather_packed_uneven(&shares[0])).contains("the wrong form"));
        assert!(targets.iter().chain(&longer).flatten().all(|&value| value == 0));
        assert_eq!((pairs, floats), (vec![(7, 7)], vec![]));
    });
}

#[test]
fn a_bad_value_from_one_rank_keeps_out_those_of_all() {
    on_ranks(&[3], |world| {
        let (value, one) = (if world.rank() == 2 { 0u8 } else { 9 }, std::num::NonZero::<u8>::MIN);
        let mut targets = [one; 3];
        let outcome = world.all_gather_packed_uneven(&value, &mut targets);
        assert!(matches!(outcome, Err(Error::InvalidValue { value: 0, .. })));
        assert_eq!(targets, [one; 3]);

        #[derive(stridewise::Datatype, Debug, Default, PartialEq)]
        #[repr(u8)]
        enum Only {
            #[default]
            Nine = 9,
        }
        let mut records = vec![Only::Nine];
        assert!(world.all_gather_packed_extend(&value, &mut records).is_err());
        assert_eq!(records, [Only::Nine]);
    });
}

#[test]
fn a_panic_in_making_a_record_leaves_no_message_for_the_next_call() {
    #[derive(stridewise::Datatype)]
    struct Unmade(u8);
    impl Default for Unmade {
        fn default() -> Self {
            std::panic::resume_unwind(Box::new(()))
        }
    }
    on_ranks(&[2], |world| {
        let (root, mut bytes) = (world.process_at_rank(0), Vec::<u8>::new());
        if !root.is_self() {
            return root
                .gather_packed_uneven(&[1u8; 9])
                .and(root.gather_packed_uneven(&2u8))
                .unwrap();
        }
        let gather = || root.gather_packed_extend_root(&(), &mut Vec::<Unmade>::new());
        assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(gather)).is_err());
        assert_eq!(root.gather_packed_extend_root(&(), &mut bytes), Ok(vec![0, 1]));
        assert_eq!(bytes, [2]);
    });
}

#[test]
fn shares_meet_no_other_message_and_their_communicator_ends_with_the_users() {
    on_ranks(&[2], |world| {
        let mut word = 0u8;
        mpi::request::scope(|scope| {
            let bystander = world.any_process().immediate_receive_packed(scope, &mut word).unwrap();
            world.all_gather_packed_uneven(&1u8, &mut [0u8; 2]).unwrap();
            ring(world).0.send_packed(&7u8).and(bystander.wait()).unwrap();
        });
        assert_eq!(word, 7);
        // MPICH has 2,048 communicators in all.
        if world.rank() == 0 {
            for _ in 0..2100 {
                let alone = SimpleCommunicator::self_comm().duplicate();
                alone.all_gather_packed_uneven(&1u8, &mut [0u8]).unwrap();
            }
        }
    });
}
