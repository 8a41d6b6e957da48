//! Packed reductions.

use std::fmt::Debug;

use mpi::topology::SimpleCommunicator;
use mpi::traits::Communicator;
use stridewise::mpi::Reduction::{self, Max, Min, Product, Sum};
use stridewise::mpi::{PackedCollectives, PackedRoot};
use stridewise::{Datatype, Error, Layout, Pack, section};

use crate::launch::on_ranks;
use crate::particle;

/// Reduces one of `values` from each rank, by every form of the call. They must all agree, and
/// write nothing if they fail.
fn reduce<T>(world: &SimpleCommunicator, values: &[T], reduction: Reduction) -> Result<T, Error>
where
    T: Datatype + Copy,
{
    let (mine, root) = (values[world.rank() as usize], world.process_at_rank(world.size() - 1));
    let mut out = [mine; 4];
    let [a, b, c, d] = &mut out;
    let outcome = world.all_reduce_packed(&mine, a, reduction);
    assert_eq!(world.all_reduce_packed_in_place(b, reduction), outcome);
    let rooted = match root.is_self() {
        true => [
            root.reduce_packed_root(&mine, c, reduction),
            root.reduce_packed_root_in_place(d, reduction),
        ],
        false => [(); 2].map(|()| root.reduce_packed(&mine, reduction)),
    };
    assert_eq!(rooted.map(|rooted| rooted.is_ok()), [outcome.is_ok(); 2]);
    let everywhere = if outcome.is_ok() { out[0] } else { mine };
    let here = if root.is_self() { everywhere } else { mine };
    assert_eq!(out.pack_to_vec(), [everywhere, everywhere, here, here].pack_to_vec());
    outcome.map(|()| out[0])
}

#[test]
fn sections_and_fields_are_combined_and_gaps_stay() {
    on_ranks(&[1, 2, 3], |world| {
        let (me, ranks) = (f64::from(world.rank()), f64::from(world.size()));
        let total = ranks * (ranks - 1.0) / 2.0;
        let mut a = [[9.0; 4]; 3];
        world.all_reduce_packed(&[me, 1.0, 2.0, 3.0], &mut section![mut a[1][::-1]], Sum).unwrap();
        assert_eq!(a, [[9.0; 4], [3.0 * ranks, 2.0 * ranks, ranks, total], [9.0; 4]]);

        let mut p = [particle(world.rank(), "a"), particle(3, "b")];
        world.all_reduce_packed_in_place(&mut section![mut p[..].pos[0]], Sum).unwrap();
        world.all_reduce_packed_in_place(&mut section![mut p[..].pos[1:]], Product).unwrap();
        world.all_reduce_packed_in_place(&mut section![mut p[..].alive], Max).unwrap();
        let pos = |x| [x, 0.5f64.powf(ranks), (-1f64).powf(ranks)];
        assert_eq!(p[0], crate::Particle { alive: ranks > 1.0, pos: pos(total), name: "a".into() });
        assert_eq!(p[1], crate::Particle { pos: pos(3.0 * ranks), ..particle(3, "b") });

        // These floats are not aligned.
        let (plan, mut bytes) = (Layout::F64.commit(), [0u64; 10]);
        let mut odd = plan.over_mut(&mut bytes, 1, 9).unwrap();
        world.all_reduce_packed(&[me; 9], &mut odd, Sum).unwrap();
        let mut back = [0.0; 9];
        world.all_reduce_packed(&odd, &mut back, Sum).unwrap();
        assert_eq!(back, [total * ranks; 9]);

        world.all_reduce_packed_in_place(&mut Vec::<f32>::new(), Min).unwrap();
    });
}

#[test]
fn integers_are_exact_or_refused_in_any_order() {
    fn check<T: Datatype + Copy + Debug + Ord>(
        world: &SimpleCommunicator,
        pool: &[T],
        sum: fn([T; 3]) -> Option<T>,
        product: fn([T; 3]) -> Option<T>,
    ) {
        let pairs = pool.iter().flat_map(|&a| pool.iter().map(move |&b| (a, b)));
        let triples = Vec::from_iter(pairs.flat_map(|(a, b)| pool.iter().map(move |&c| [a, b, c])));
        let least: fn([T; 3]) -> Option<T> = |values| values.into_iter().min();
        let greatest: fn([T; 3]) -> Option<T> = |values| values.into_iter().max();
        let (me, mut rng) = (world.rank() as usize, fastrand::Rng::with_seed(12));
        for (how, model) in [(Sum, sum), (Product, product), (Min, least), (Max, greatest)] {
            // Three values fit if they do in some order.
            let exact =
                |[a, b, c]: [T; 3]| [[a, b, c], [b, c, a], [c, a, b]].into_iter().find_map(model);
            let (fit, unfit): (Vec<_>, Vec<_>) =
                triples.iter().partition(|&&all| exact(all).is_some());
            let mut mine = Vec::from_iter(fit.iter().map(|all: &[T; 3]| all[me]));
            world.all_reduce_packed_in_place(&mut mine, how).unwrap();
            assert_eq!(mine, Vec::from_iter(fit.into_iter().filter_map(exact)), "{how:?}");
            for mut values in rng.choose_multiple(unfit, 6) {
                let outcome = world.all_reduce_packed_in_place(&mut values[me], how);
                assert!(matches!(outcome, Err(Error::CollectiveOverflow { .. })), "{values:?}");
            }
        }
    }
    on_ranks(&[3], |world| {
        macro_rules! check {
            ($($type:ty)*) => {$(
                check::<$type>(
                    world,
                    &[0, 1, 2, !0, !2, <$type>::MIN, <$type>::MAX, <$type>::MAX / 2],
                    |[a, b, c]| a.checked_add(b)?.checked_add(c),
                    |[a, b, c]| a.checked_mul(b)?.checked_mul(c),
                );
            )*};
        }
        check!(u8 i8 u16 i16 u32 i32 u64 i64 u128 i128);
        assert_eq!(reduce(world, &[i128::MIN, -1, -1], Product), Ok(i128::MIN));
        assert_eq!(reduce(world, &[u128::MAX, u128::MAX, 0], Product), Ok(0));
        assert_eq!(reduce(world, &[i64::MAX, i64::MAX, i64::MIN], Sum), Ok(i64::MAX - 1));
        assert!(reduce(world, &[100i8, 27, 1], Sum).is_err());
    });
}

#[test]
fn a_nan_on_any_rank_is_the_minimum_and_the_maximum() {
    on_ranks(&[3], |world| {
        for (place, nan) in (0..3).flat_map(|place| [(place, f64::NAN), (place, -f64::NAN)]) {
            let mut values = [2.0, f64::NEG_INFINITY, 4.5];
            values[place] = nan;
            for reduction in [Min, Max] {
                assert!(reduce(world, &values, reduction).unwrap().is_nan());
                assert!(reduce(world, &values.map(|x| x as f32), reduction).unwrap().is_nan());
            }
        }
        assert_eq!(
            [Min, Max].map(|how| reduce(world, &[2f32, -7.0, 4.5], how)),
            [Ok(-7.0), Ok(4.5)]
        );
        let sign = |how| reduce(world, &[0f64, -0.0, 0.0], how).unwrap().is_sign_negative();
        assert_eq!([Min, Max].map(sign), [true, false]);
        assert_eq!(reduce(world, &[true, false, true], Min), Ok(false));
        #[cfg(feature = "half")]
        {
            let values = [2048.0, 1.0, 1.0].map(half::f16::from_f32);
            assert_eq!(reduce(world, &values, Sum).unwrap().to_f32(), 2050.0);
        }
    });
}

#[test]
fn long_data_is_reduced_whole_or_not_at_all() {
    on_ranks(&[2], |world| {
        let len = (1 << 20) + 3;
        let mut floats = Vec::from_iter((0..len).map(|index| index as f32));
        world.all_reduce_packed_in_place(&mut floats, Sum).unwrap();
        assert!(floats.iter().enumerate().all(|(index, &sum)| sum == 2.0 * index as f32));

        let mut bytes = vec![1u8; len];
        bytes[len - 2] = 100;
        world.all_reduce_packed_in_place(&mut bytes, Sum).unwrap();
        let error = world.all_reduce_packed_in_place(&mut bytes, Sum).unwrap_err();
        let text =
            "all_reduce_packed: the sum of the ranks' values at index 1048577 does not fit `u8`";
        assert_eq!(error.to_string(), text);
        assert_eq!((bytes[0], &bytes[len - 3..]), (2, &[2, 200, 2][..]));
    });
}

#[test]
fn one_ranks_mistake_is_every_ranks_error() {
    on_ranks(&[3], |world| {
        let (is_odd, root, mut out) = (world.rank() == 1, world.process_at_rank(0), [9f32; 3]);
        let (ones, short) = ([1f32; 3], 3 - usize::from(is_odd));
        let refused = |outcome: Result<(), Error>, reason: &str| {
            let text = outcome.unwrap_err().to_string();
            assert!(text.contains(reason), "{text}");
        };
        refused(world.all_reduce_packed_in_place(&mut out[..short], Sum), "share in bytes");
        refused(world.all_reduce_packed(&ones, &mut out[..short], Sum), "the target's size");
        let how = if is_odd { Min } else { Max };
        refused(world.all_reduce_packed(&ones, &mut out, how), "a different reduction");
        refused(root.reduce_packed(&ones, Sum), "the wrong form");
        let outcome = match is_odd {
            true => world.all_reduce_packed(&[1i32; 3], &mut out, Sum),
            false => world.all_reduce_packed(&ones, &mut out, Sum),
        };
        refused(outcome, "both `i32` and `f32`");
        refused(world.all_reduce_packed_in_place(&mut (1f32, 1i32), Sum), "several types");
        refused(world.all_reduce_packed_in_place(&mut true, Sum), "no sum or product");
        assert_eq!(out, [9.0; 3]);

        // This is the layout of a slice of complex numbers.
        let mut pairs = vec![[2f64, 1.0]; 3];
        let outcome = match is_odd {
            true => world.all_reduce_packed_in_place(&mut pairs, Product),
            false => world.all_reduce_packed_in_place(&mut section![mut pairs[..][..]], Product),
        };
        refused(outcome, "may be complex numbers");
        world.all_reduce_packed_in_place(&mut section![mut pairs[..][..]], Product).unwrap();
        world.all_reduce_packed_in_place(&mut pairs, Sum).unwrap();
        assert_eq!(pairs, [[24.0, 3.0]; 3]);
    });
}
