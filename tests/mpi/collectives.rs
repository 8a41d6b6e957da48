//! Collectives by the packed route.

use std::num::NonZeroU8;

use mpi::traits::Communicator;
use stridewise::mpi::{PackedCollectives, PackedRoot};
use stridewise::{Error, chain, chain_mut, section};

use crate::launch::on_ranks;
use crate::particle;

#[test]
fn shares_arrive_in_rank_order_and_gaps_stay() {
    on_ranks(&[1, 2, 4], |world| {
        let (me, ranks) = (world.rank(), world.size());
        let root = world.process_at_rank(ranks - 1);
        let table = |row: &dyn Fn(i32) -> [i32; 3]| Vec::from_iter((0..ranks).map(row));

        let mut record = particle(me, "mine");
        root.broadcast_packed(&mut record).unwrap();
        assert_eq!(record, particle(root.rank(), "mine"));
        let mut plain = [me; 3];
        root.broadcast_packed(&mut plain).unwrap();
        assert_eq!(plain, [root.rank(); 3]);

        let (mine, mut all) = ([me, -5, 10 * me], table(&|_| [-1; 3]));
        let mut back = [-2; 3];
        if root.is_self() {
            root.gather_packed_root(&section![mine[::2]], &mut section![mut all[..][1:]]).unwrap();
            assert_eq!(all, table(&|rank| [-1, rank, 10 * rank]));
            let whole = section![all[::-1][1:]];
            root.scatter_packed_root(&whole, &mut section![mut back[::-2]]).unwrap();
        } else {
            root.gather_packed(&section![mine[::2]]).unwrap();
            root.scatter_packed(&mut section![mut back[::-2]]).unwrap();
        }
        assert_eq!(back, [10 * (ranks - 1 - me), -2, ranks - 1 - me]);

        world.all_gather_packed(&section![mine[::-1]], &mut all).unwrap();
        assert_eq!(all, table(&|rank| [10 * rank, -5, rank]));

        let out = table(&|to| [me, 0, to]);
        world.all_to_all_packed(&section![out[..][::2]], &mut section![mut all[..][:2]]).unwrap();
        assert_eq!(all, table(&|from| [from, me, from]));

        world.all_to_all_packed(&Vec::<u8>::new(), &mut Vec::<u8>::new()).unwrap();
    });
}

#[test]
fn one_ranks_mistake_is_every_ranks_error() {
    on_ranks(&[2, 4], |world| {
        let (me, ranks) = (world.rank() as usize, world.size() as usize);
        let root = world.process_at_rank(0);
        let (odd_one, mut whole) = (usize::from(me == 1), vec![9u8; 2 * ranks]);
        let mut uneven = vec![me as u8; 2 + odd_one];

        let wrong_lengths = [
            root.broadcast_packed(&mut uneven),
            world.all_gather_packed(&uneven, &mut whole),
            world.all_gather_packed(&[1u8; 2], &mut whole[odd_one..]),
            world.all_to_all_packed(&vec![1u8; 2 * ranks + odd_one], &mut whole),
            match me {
                0 => root.gather_packed_root(&[1u8; 2], &mut whole[1..]),
                _ => root.gather_packed(&[1u8; 2]),
            },
            match me {
                0 => root.scatter_packed_root(&whole, &mut uneven),
                _ => root.scatter_packed(&mut uneven),
            },
        ];
        for outcome in wrong_lengths {
            let text = outcome.unwrap_err().to_string();
            assert!(text.contains("share in bytes") || text.contains("size in bytes"), "{text}");
        }
        // The bytes divide evenly among the ranks, but not between scalars.
        let ranks = world.size() as usize;
        let wide = vec![0u128; ranks - 1];
        let error =
            world.all_to_all_packed(&chain(&0u64, &chain(&wide, &0u64)), &mut vec![0u128; ranks]);
        assert!(error.unwrap_err().to_string().contains("equal shares of whole scalars"));

        let error = world.this_process().broadcast_packed(&mut whole).unwrap_err();
        assert!(error.to_string().contains("another rank's root"), "{error}");
        let error = root.gather_packed(&[1u8; 2]).unwrap_err();
        assert!(error.to_string().contains("the rank that called the wrong form is 0"), "{error}");
        let error = root.gather_packed_root(&[1u8; 2], &mut whole).unwrap_err();
        assert!(matches!(error, Error::BadArgument { .. }), "{error}");

        let outcome = match me {
            0 => root.scatter_packed_root(&whole.clone(), &mut [0u8; 2]),
            _ => root.gather_packed(&[1u8; 2]),
        };
        assert!(outcome.unwrap_err().to_string().contains("a different collective"));
        let outcome = match me {
            1 => root.broadcast_packed(&mut [0u8; 2]),
            _ => world.all_gather_packed(&[1u8; 2], &mut whole),
        };
        assert!(outcome.unwrap_err().to_string().contains("a different collective"));

        assert_eq!((uneven, whole), (vec![me as u8; 2 + odd_one], vec![9; 2 * ranks]));

        let mut counts = vec![NonZeroU8::MAX; ranks];
        let outcome = world.all_gather_packed(&(1 - odd_one as u8), &mut counts);
        assert!(matches!(outcome, Err(Error::InvalidValue { position: 1, value: 0, .. })));
        assert_eq!(counts, vec![NonZeroU8::MAX; ranks]);
    });
}

#[test]
fn scalars_that_differ_are_every_ranks_error() {
    on_ranks(&[2], |world| {
        let (root, mut floats, mut ints) = (world.process_at_rank(0), [9f32; 2], [9i32; 2]);
        let outcomes = if root.is_self() {
            [
                root.broadcast_packed(&mut floats),
                root.gather_packed_root(&1f32, &mut floats),
                root.scatter_packed_root(&[1f32; 2], &mut floats[0]),
                world.all_gather_packed(&1f32, &mut floats),
                world.all_gather_packed(&1f32, &mut floats),
                world.all_to_all_packed(&[1f32; 2], &mut floats),
            ]
        } else {
            [
                root.broadcast_packed(&mut ints),
                root.gather_packed(&1i32),
                root.scatter_packed(&mut ints[0]),
                world.all_gather_packed(&1i32, &mut ints),
                world.all_gather_packed(&1f32, &mut ints),
                world.all_to_all_packed(&[1i32; 2], &mut ints),
            ]
        };
        for outcome in outcomes {
            let text = outcome.unwrap_err().to_string();
            assert!(text.ends_with("there is both `i32` and `f32`"), "{text}");
        }
        assert_eq!((floats, ints), ([9.0; 2], [9; 2]));

        // Records are compared by their scalars in order, however those are grouped.
        let (me, mut whole) = (world.rank(), [(9f32, 9i32); 2]);
        assert!(world.all_gather_packed(&(me, 1f32), &mut whole).is_err());
        assert!(world.all_to_all_packed(&(1f32, me), &mut whole[0]).is_err());
        let mut halves = (9f32, 9i32, 9i32, 9f32);
        assert!(world.all_gather_packed(&(1f32, me), &mut halves).is_err());
        assert_eq!(whole, [(9.0, 9); 2]);
        world.all_gather_packed(&chain(&1f32, &me), &mut whole).unwrap();
        let (mut first, mut rest) = (0f32, (9i32, (0f32, 9i32)));
        world.all_to_all_packed(&whole, &mut chain_mut(&mut first, &mut rest)).unwrap();
        assert_eq!((first, rest), (1.0, (me, (1.0, me))));
    });
}

#[test]
fn uneven_shares_are_told_what_to_use() {
    on_ranks(&[2], |world| {
        let me = world.rank() as usize;
        for (sent, room) in [(2 + 2 * me, 4 - 2 * me), (3, 3), (2 + me, 3 - me), (4, 6)] {
            let outcome = world.all_to_all_packed(&vec![1.5f64; sent], &mut vec![0f64; room]);
            let text = outcome.unwrap_err().to_string();
            assert!(text.contains("shares must be equal"), "{text}");
            assert!(text.contains("`_uneven`"), "{text}");
        }
    });
}

#[test]
fn wholes_are_divided_wherever_their_rows_fall() {
    on_ranks(&[2], |world| {
        let (me, mut table) = (world.rank(), [[9; 2]; 3]);
        world.all_gather_packed(&[me; 3], &mut section![mut table[::-1][..]]).unwrap();
        assert_eq!(table, [[1, 1], [0, 1], [0, 0]]);
        world.all_gather_packed(&(5 + me), &mut section![mut table[:1][..]]).unwrap();
        assert_eq!(table[0], [5, 6]);
        let data = [[0, 1], [2, 3], [4, 5]].map(|row| row.map(|n| 10 * me + n));
        world.all_to_all_packed(&section![data[..][..]], &mut section![mut table[..][..]]).unwrap();
        assert_eq!(table.as_flattened(), [0, 1, 2, 10, 11, 12].map(|n| n + 3 * me));
    });
}
