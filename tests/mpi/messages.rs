//! Blocking sends and receives by the packed route.

use mpi::request::scope;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{AsCommunicator, Communicator, Destination, Root, Source};
use stridewise::mpi::{
    MpiType, PackedCollectives, PackedDestination, PackedRoot, PackedSource, Reduction,
    send_receive_packed, send_receive_packed_with_tags,
};
use stridewise::{
    Datatype, DynSection, DynSectionMut, Error, Layout, Pack, Subscripts, chain, chain_mut, section,
};
use stridewise_tests::allocations;
use stridewise_tests::corpus::{SENTINEL, filled};

use crate::launch::{aborts_with, on_ranks, ring};
use crate::particle;

#[test]
fn everything_that_packs_goes_round_a_ring() {
    on_ranks(&[1, 2, 4], |world| {
        let (next, previous) = ring(world);
        let (me, from) = (world.rank(), previous.rank());

        let mut grid = [[me, 10 + me, -1], [20 + me, 30 + me, -1]];
        let (edge, mut ghost) = section![grid[::-1][1], mut grid[..][^1]];
        let status = send_receive_packed(&edge, &next, &mut ghost, &previous).unwrap();
        assert_eq!(grid, [[me, 10 + me, 30 + from], [20 + me, 30 + me, 10 + from]]);
        assert_eq!((status.source_rank(), status.tag()), (from, 0));

        let (line, picks, mut slots) = ([me, 1, 2, 3], [3usize, 0, 3], [-1; 5]);
        let (gather, places) = (section![line[picks[:]]], [4usize, 0, 1]);
        send_receive_packed(&gather, &next, &mut section![mut slots[places[:]]], &previous)
            .unwrap();
        assert_eq!(slots, [from, 3, -1, -1, 3]);

        let mut kept = [particle(0, "first"), particle(0, "second")];
        let sent = vec![particle(me, "sent"), particle(7, "sent")];
        send_receive_packed(&sent, &next, &mut kept, &previous).unwrap();
        assert_eq!(kept, [particle(from, "first"), particle(7, "second")]);

        let plan = Layout::indexed(&[2, 1], &[2, 0], &Layout::I32).commit();
        let (items, mut step, mut out) = (plan.over(&line, 0, 1).unwrap(), 0u8, [-1; 4]);
        let mut into = plan.over_mut(&mut out, 0, 1).unwrap();
        let (both, mut target) = (chain(&9u8, &items), chain_mut(&mut step, &mut into));
        let status = send_receive_packed_with_tags(&both, &next, 5, &mut target, &previous, 5);
        assert_eq!((status.unwrap().tag(), step, out), (5, 9, [from, -1, 2, 3]));

        let nothing = section![line[2:2]];
        let status = send_receive_packed(&nothing, &next, &mut Vec::<u8>::new(), &previous);
        assert_eq!(status.unwrap().source_rank(), from);
    });
}

#[test]
fn tags_select_messages_and_rsmpi_can_be_the_other_side() {
    on_ranks(&[2], |world| {
        let (peer, line) = (ring(world).0, [1.5f64, 2.5, 3.5]);
        if world.rank() == 0 {
            peer.send_packed_with_tag(&section![line[::2]], 40_000).unwrap();
            peer.send_with_tag(&line, 2);
            let error = peer.send_packed_with_tag(&line, -7).unwrap_err();
            assert_eq!(error.to_string(), "sending: the tag is -7, but the lowest is 0");
            let error = peer.receive_packed_with_tag(&mut 0u8, -7).unwrap_err();
            assert!(matches!(error, Error::BadArgument { value: -7, .. }));
        } else {
            let mut out = [0.0; 3];
            world.any_process().receive_packed_with_tag(&mut section![mut out[::-1]], 2).unwrap();
            assert_eq!(out, [3.5, 2.5, 1.5]);
            assert_eq!(peer.receive_vec::<f64>().0, [1.5, 3.5]);
        }
    });
}

#[test]
fn a_refused_message_is_used_up_and_writes_nothing() {
    on_ranks(&[1, 2], |world| {
        let (next, previous) = ring(world);
        for len in [0usize, 6, 100_000] {
            for sent in [0, len.saturating_sub(1), len + 1, 3 * len + 70_000] {
                for step in (1..=2).filter(|_| sent != len) {
                    let mut out = vec![SENTINEL; 2 * len];
                    let mut target = section![mut out[0:len * step:step]];
                    let error = send_receive_packed(&filled(sent), &next, &mut target, &previous);
                    let Err(Error::MessageLength { expected, actual, .. }) = error else {
                        panic!("{sent} bytes into {len}: {error:?}");
                    };
                    assert_eq!((expected, actual), (len, sent));
                    assert_eq!(out, vec![SENTINEL; 2 * len]);
                }
            }
        }

        let mut flags = [false; 3];
        let error = send_receive_packed(&[1u8, 1, 2], &next, &mut flags, &previous).unwrap_err();
        assert_eq!(error.to_string(), "packed byte 2: 2 is not a valid `bool`");
        assert_eq!(flags, [false; 3]);
        send_receive_packed(&[1u8, 0, 1], &next, &mut flags, &previous).unwrap();
        assert_eq!(flags, [true, false, true]);
    });
}

#[test]
fn records_of_unknown_number_are_appended() {
    on_ranks(&[2], |world| {
        let peer = ring(world).0;
        if world.rank() == 0 {
            peer.send_packed(&[particle(1, "a"), particle(2, "b")]).unwrap();
            return peer.send_packed_with_tag(&[0u8; 26], 3).unwrap();
        }
        let mut all = vec![particle(0, "mine")];
        peer.receive_packed_extend(&mut all).unwrap();
        let error = peer.receive_packed_extend_with_tag(&mut all, 3).unwrap_err();
        assert_eq!(error.to_string(), "26 bytes are not a whole number of 25-byte records");
        assert_eq!(all, [particle(0, "mine"), particle(1, ""), particle(2, "")]);
    });
}

#[test]
fn contiguous_data_needs_no_buffer_and_the_rest_reuses_one() {
    on_ranks(&[2], |world| {
        let (next, previous) = ring(world);
        let (data, mut out) = (filled(200_000), vec![0u8; 200_000]);
        let mut allocations_at = |step: usize| {
            let (from, mut to) = (section![data[::step]], section![mut out[::step]]);
            let trip = || send_receive_packed(&from, &next, &mut to, &previous).unwrap();
            let count = allocations::during(trip).1;
            assert_eq!(to.pack_to_vec(), from.pack_to_vec());
            count
        };
        assert_eq!(allocations_at(1), 0);
        assert_ne!(allocations_at(2), 0);
        assert_eq!([2, 3, 2].map(allocations_at), [0; 3]);
    });
}

#[test]
fn a_failure_in_rsmpis_own_call_is_still_fatal() {
    aborts_with("fatal MPI error", |world| {
        let peer = ring(world).0;
        assert!(send_receive_packed(&[1u8; 4], &peer, &mut 0u8, &peer).is_err());
        mpi::point_to_point::send_receive_into(&[1u8; 4], &peer, &mut 0u8, &peer);
    });
}

/// What lies past the end of a line of ranks.
pub struct Nobody<'a>(pub &'a SimpleCommunicator);

impl AsCommunicator for Nobody<'_> {
    type Out = SimpleCommunicator;

    fn as_communicator(&self) -> &SimpleCommunicator {
        self.0
    }
}

// SAFETY: `MPI_PROC_NULL` is a source on every communicator.
unsafe impl Source for Nobody<'_> {
    fn source_rank(&self) -> i32 {
        // SAFETY: it is a constant.
        unsafe { mpi::ffi::RSMPI_PROC_NULL }
    }
}

impl Destination for Nobody<'_> {
    fn destination_rank(&self) -> i32 {
        self.source_rank()
    }
}

#[test]
fn a_receive_from_no_process_succeeds_and_writes_nothing() {
    on_ranks(&[1], |world| {
        let line = world.duplicate();
        for nobody in [Nobody(world), Nobody(&line)] {
            let (mut out, mut records) = ([1.5f64; 4], vec![7u16]);
            let statuses = [
                nobody.receive_packed(&mut out),
                nobody.receive_packed(&mut section![mut out[::2]]),
                nobody.receive_packed(&mut [0u8; 0]),
                nobody.receive_packed_extend(&mut records),
                send_receive_packed(&1u8, &nobody, &mut out, &nobody),
                scope(|scope| nobody.immediate_receive_packed(scope, &mut out)?.wait()),
            ];
            let sources = statuses.map(|status| status.map(|status| status.source_rank()));
            assert_eq!(sources, [Ok(nobody.source_rank()); 6]);
            assert_eq!((out, records), ([1.5; 4], vec![7]));
        }
    });
}

#[test]
fn a_failure_inside_mpi_is_an_error() {
    struct Missing<'a>(&'a SimpleCommunicator);
    impl AsCommunicator for Missing<'_> {
        type Out = SimpleCommunicator;

        fn as_communicator(&self) -> &SimpleCommunicator {
            self.0
        }
    }
    impl Destination for Missing<'_> {
        fn destination_rank(&self) -> i32 {
            99
        }
    }
    impl Root for Missing<'_> {
        fn root_rank(&self) -> i32 {
            99
        }
    }
    on_ranks(&[1], |world| {
        let missing = Missing(world);
        let outcome = missing.send_packed(&1u8);
        assert!(matches!(outcome, Err(Error::Foreign { call: "MPI_Send", .. })), "{outcome:?}");
        let error = missing.gather_packed(&1u8).unwrap_err();
        assert_eq!(error.to_string(), "gather_packed: the root is 99, but the ranks are 0 to 0");
    });
}

#[test]
fn a_view_whose_rank_is_a_value_meets_one_of_any_rank() {
    on_ranks(&[1, 2], |world| {
        let (next, previous) = ring(world);
        for len in [2, 100_000] {
            let cells = |rank: i32| (0..6 * len as i32).map(|i| 2 * i + rank).collect::<Vec<_>>();
            let (mine, theirs) = (cells(world.rank()), cells(previous.rank()));
            let sent = DynSection::new(&mine, &[len, 2, 3]).unwrap();
            let sent = sent.slice(Subscripts::parse_numpy("..., ::-2").unwrap()).unwrap();

            let mut slots = vec![-1; 8 * len];
            let target = DynSectionMut::new(&mut slots, &[4 * len, 2]).unwrap();
            let mut target = target.index_axis(1, 0).unwrap();
            send_receive_packed(&sent, &next, &mut target, &previous).unwrap();
            let expected = theirs.chunks(3).flat_map(|row| [row[2], -1, row[0], -1]);
            assert!(slots.into_iter().eq(expected));
        }
    });
}

#[test]
fn options_travel_packed_and_have_no_datatype() {
    on_ranks(&[1, 2], |world| {
        let (next, previous) = ring(world);
        let values = |rank: i32| Vec::from_iter((0..9000).map(|n| (n % 3 > 0).then_some(n + rank)));
        let (sent, mut received) = (values(world.rank()), vec![Some(-1); 18_000]);
        send_receive_packed(&sent, &next, &mut section![mut received[::2]], &previous).unwrap();
        assert!(section![received[::2]].to_vec() == values(previous.rank()));

        let mut kept = Some(7u8);
        let refused = send_receive_packed(&[2u8, 0], &next, &mut kept, &previous);
        assert!(matches!(refused, Err(Error::InvalidValue { type_name: "Option", .. })));
        let summed = world.all_reduce_packed_in_place(&mut kept, Reduction::Sum);
        assert!(matches!(summed, Err(Error::BadReduction { .. })), "{summed:?}");
        assert_eq!(kept, Some(7));
        assert!(matches!(MpiType::new(<Option<u8>>::LAYOUT), Err(Error::NoTypemap { .. })));
    });
}
