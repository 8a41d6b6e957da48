//! However a message is handed to MPI at either end, it is the same bytes.

use mpi::request::scope;
use mpi::traits::{Communicator, Destination, Source};
use stridewise::mpi::{PackedDestination, PackedSource, send_receive_packed};
use stridewise::{Error, Layout, Pack, Plan, section};
use stridewise_tests::allocations;
use stridewise_tests::corpus::SENTINEL;

use crate::launch::{on_ranks, ring};

/// Planes of rows of runs, each `strides` apart, at any alignment in a buffer of bytes.
#[derive(Debug)]
struct Grid {
    run: usize,
    counts: [usize; 3],
    strides: [isize; 3],
    origin: usize,
    span: usize,
}

impl Grid {
    /// Some grid of `size` bytes, dense or sparse, with some of its axes reversed.
    fn random(rng: &mut fastrand::Rng, size: usize) -> Self {
        let mut left = size;
        let mut factor = |rng: &mut fastrand::Rng, most: usize| {
            let factor = rng.choice(Vec::from_iter((1..=most).filter(|&n| left.is_multiple_of(n))));
            left /= factor.unwrap();
            factor.unwrap()
        };
        let (run, columns, planes) = (factor(rng, 100), factor(rng, 60), factor(rng, 3));
        let (counts, unit) = ([columns, left, planes], 1 << rng.usize(..4));
        let skip = unit * rng.usize(..3);
        let (mut origin, mut span) = (skip, run);
        let strides = counts.map(|count| {
            let stride = (span + [0, 3, 64, 64, 70, 70][rng.usize(..6)]).next_multiple_of(unit);
            span += (count - 1) * stride;
            let is_reversed = rng.u8(..4) == 0;
            origin += if is_reversed { (count - 1) * stride } else { 0 };
            if is_reversed { -(stride as isize) } else { stride as isize }
        });
        Self { run, counts, strides, origin, span: skip + span + 8 }
    }

    fn plan(&self) -> Plan {
        let Self { run, counts: [columns, rows, planes], strides, .. } = *self;
        let row = Layout::hvector(columns, run, strides[0], &Layout::U8);
        Layout::hvector(planes, 1, strides[2], &Layout::hvector(rows, 1, strides[1], &row)).commit()
    }

    /// A buffer with `bytes` in the runs, and sentinels between them.
    fn holding(&self, bytes: &[u8]) -> Vec<u8> {
        let mut buffer = vec![SENTINEL; self.span];
        for (mut number, run) in bytes.chunks(self.run).enumerate() {
            let mut at = self.origin as isize;
            for (count, stride) in self.counts.into_iter().zip(self.strides) {
                (at, number) = (at + (number % count) as isize * stride, number / count);
            }
            buffer[at as usize..][..self.run].copy_from_slice(run);
        }
        buffer
    }
}

#[test]
fn any_two_grids_of_one_size_exchange_their_runs_and_nothing_else() {
    on_ranks(&[1, 2], |world| {
        let ((next, previous), mut rng) = (ring(world), fastrand::Rng::with_seed(6));
        // There are more shapes than datatypes are kept for.
        for round in 0..300 {
            let size = [3960, 5040, 16_380, 16_384, 20_160, 50_400, 100_800, 277_200][round % 8];
            let mut bytes = vec![0; size];
            rng.fill(&mut bytes);
            let [from, to] = [(); 2].map(|()| Grid::random(&mut rng, size));
            let (source, mut target) = (from.holding(&bytes), vec![SENTINEL; to.span]);
            let (from_plan, to_plan) = (from.plan(), to.plan());
            let data = from_plan.over(&source, from.origin, 1).unwrap();
            let mut into = to_plan.over_mut(&mut target, to.origin, 1).unwrap();
            match round % 3 {
                0 => scope(|scope| {
                    let receive = previous.immediate_receive_packed(scope, &mut into).unwrap();
                    next.send_packed(&data).unwrap();
                    receive.wait().unwrap();
                }),
                1 if world.size() == 2 => {
                    for sender in 0..2 {
                        match world.rank() == sender {
                            true => next.send_packed(&data).unwrap(),
                            false => _ = previous.receive_packed(&mut into).unwrap(),
                        }
                    }
                }
                _ => _ = send_receive_packed(&data, &next, &mut into, &previous).unwrap(),
            }
            assert!(target == to.holding(&bytes), "from {from:?} to {to:?}");
        }
    });
}

#[test]
fn a_sparse_face_is_its_packed_bytes_to_rsmpi() {
    on_ranks(&[2], |world| {
        let peer = ring(world).0;
        let rows = Vec::from_iter((0..9000).map(|row| [f64::from(row); 9]));
        let column = Vec::from_iter((0..9000).rev().map(f64::from));
        if world.rank() == 0 {
            peer.send_packed(&section![rows[::-1][4]]).unwrap();
            peer.send_packed(&section![rows[::-1][4]]).unwrap();
            let mut blank = vec![[0.0; 9]; rows.len()];
            let status = peer.receive_packed(&mut section![mut blank[..][8]]).unwrap();
            assert_eq!(
                status.count(<u8 as mpi::traits::Equivalence>::equivalent_datatype()),
                72_000
            );
            assert_eq!(section![blank[..][8]].to_vec(), column);
        } else {
            assert_eq!(peer.receive_vec::<f64>().0, column);
            assert_eq!(peer.receive_vec::<u8>().0, column.pack_to_vec());
            peer.send(&column);
        }
    });
}

#[test]
fn a_sparse_face_refuses_a_wrong_length_or_value_and_stays_as_it_was() {
    on_ranks(&[1, 2], |world| {
        let (next, previous) = ring(world);
        let (len, mut flags) = (20_000, vec![[false; 64]; 20_000]);
        let mut source = vec![[1u8; 64]; 2 * len];
        for sent in [len - 1, len + 1, 2 * len] {
            let mut target = vec![[SENTINEL; 64]; len];
            let (data, mut face) = (section![source[:sent][0]], section![mut target[..][5]]);
            let error = send_receive_packed(&data, &next, &mut face, &previous).unwrap_err();
            assert!(matches!(error, Error::MessageLength { actual, .. } if actual == sent));
            assert!(target.iter().all(|row| *row == [SENTINEL; 64]));
        }
        source[len - 1][0] = 2;
        let (data, mut face) = (section![source[:len][0]], section![mut flags[..][5]]);
        let error = send_receive_packed(&data, &next, &mut face, &previous).unwrap_err();
        assert_eq!(error.to_string(), "packed byte 19999: 2 is not a valid `bool`");
        assert!(flags.iter().all(|row| *row == [false; 64]));
    });
}

#[test]
fn repeating_a_sparse_exchange_allocates_nothing() {
    on_ranks(&[2], |world| {
        let (next, previous) = ring(world);
        let mut cube = vec![[[world.rank(); 20]; 80]; 80];
        let (edge, mut ghost) = section![cube[1:^1][1:^1][^2], mut cube[1:^1][1:^1][0]];
        let mut step = || send_receive_packed(&edge, &next, &mut ghost, &previous).unwrap();
        step();
        assert_eq!(allocations::during(step).1, 0);
        assert_eq!(cube[78][78][..2], [previous.rank(), world.rank()]);
    });
}
