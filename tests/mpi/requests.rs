//! Nonblocking sends and receives by the packed route.

use mpi::request::scope;
use mpi::traits::{Communicator, CommunicatorCollectives, Destination};
use stridewise::mpi::{PackedDestination, PackedSource, send_receive_packed};
use stridewise::{Error, section};
use stridewise_tests::corpus::{SENTINEL, filled};

use crate::launch::{aborts_with, on_ranks, ring};

#[test]
fn receives_match_in_the_order_posted_and_progress_in_other_calls() {
    on_ranks(&[1, 2, 4], |world| {
        let (next, previous) = ring(world);
        let (long, mut out) = (filled(100_000), vec![0u8; 200_000]);
        let (mut even, mut odd) = section![mut out[0::2], mut out[1::2]];
        let backwards = section![long[::-1]];
        scope(|scope| {
            let first = previous.immediate_receive_packed(scope, &mut even).unwrap();
            let mut second =
                previous.immediate_receive_packed_with_tag(scope, &mut odd, 4).unwrap();
            assert!(!second.test());
            world.barrier();
            // This cannot return until the first receive has taken it.
            next.synchronous_send_with_tag(&long, 4);
            let send = next.immediate_send_packed_with_tag(scope, &backwards, 4).unwrap();
            while !second.test() {
                std::thread::yield_now();
            }
            assert_eq!(second.wait().unwrap().source_rank(), previous.rank());
            assert_eq!(first.wait().unwrap().tag(), 4);
            send.wait().unwrap();
        });
        assert_eq!(section![out[0::2]].to_vec(), long);
        assert_eq!(section![out[1::2]], backwards);
    });
}

#[test]
fn a_wrong_length_or_value_is_an_error_that_writes_nothing() {
    on_ranks(&[1, 2], |world| {
        let (next, previous) = ring(world);
        // The longest would overrun the heap under Open MPI, were the receive contiguous.
        for (len, sent) in [(0, 1), (0, 9), (8, 0), (8, 7), (8, 9), (8, 11), (70_000, 9_000_000)] {
            for polls in [false, true] {
                let (data, mut out) = (filled(sent), vec![SENTINEL; len]);
                let error = scope(|scope| {
                    let mut receive = previous.immediate_receive_packed(scope, &mut out).unwrap();
                    let send = next.immediate_send_packed(scope, &data).unwrap();
                    while polls && !receive.test() {
                        std::thread::yield_now();
                    }
                    let error = receive.wait().unwrap_err();
                    send.wait().unwrap();
                    error
                });
                match error {
                    Error::MessageLength { expected, actual, .. } => {
                        assert_eq!((expected, actual), (len, sent));
                    }
                    _ => assert!(sent > len && error.to_string().contains("truncated"), "{error}"),
                }
                assert_eq!(out, vec![SENTINEL; len]);
            }
        }

        let mut letters = ['a', 'b'];
        let outcome = scope(|scope| {
            let receive = previous.immediate_receive_packed(scope, &mut letters)?;
            next.immediate_send_packed(scope, &[0x63u32, 0xd800])?.wait()?;
            receive.wait()
        });
        assert!(matches!(outcome, Err(Error::InvalidValue { position: 4, .. })), "{outcome:?}");
        assert_eq!(letters, ['a', 'b']);
    });
}

#[test]
fn unwinding_completes_a_send_and_cancels_a_receive() {
    on_ranks(&[2], |world| {
        let (peer, data, mut out) = (ring(world).0, filled(300_000), [0u8; 2]);
        if world.rank() == 0 {
            let unwound = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
                scope(|scope| {
                    let _receive = peer.immediate_receive_packed(scope, &mut out).unwrap();
                    let _send = peer.immediate_send_packed(scope, &data).unwrap();
                    std::panic::resume_unwind(Box::new(()));
                })
            }));
            assert!(unwound.is_err());
        } else {
            let mut whole = vec![0u8; data.len()];
            peer.receive_packed(&mut whole).unwrap();
            assert_eq!(whole, data);
        }
        world.barrier();
        assert_eq!(out, [0, 0]);
        send_receive_packed(&[3u8, 4], &peer, &mut out, &peer).unwrap();
        assert_eq!(out, [3, 4], "the cancelled receive took no message");
    });
}

#[test]
fn a_dropped_receive_stores_the_message_that_it_has_matched() {
    on_ranks(&[2], |world| {
        let peer = ring(world).0;
        for (len, polls) in [(4, true), (4, false), (300_000, true), (300_000, false)] {
            let (data, mut out) = (filled(len), vec![SENTINEL; len]);
            scope(|scope| {
                let mut receive =
                    peer.immediate_receive_packed_with_tag(scope, &mut out, 1).unwrap();
                world.barrier();
                let _send = peer.immediate_send_packed_with_tag(scope, &data, 1).unwrap();
                // Messages do not overtake, so once this has come the first has matched.
                send_receive_packed(&0u8, &peer, &mut 0u8, &peer).unwrap();
                while polls && !receive.test() {
                    std::thread::yield_now();
                }
                drop(receive);
            });
            assert!(out == data, "{len} bytes were lost");
        }
    });
}

#[test]
fn a_receive_outlives_its_communicator() {
    on_ranks(&[2], |world| {
        for sent in [4, 5, 400] {
            let (ranks, data, mut out) = (world.duplicate(), vec![1.5f64; sent], [0.0; 4]);
            let outcome = scope(|scope| {
                let peer = ring(&ranks).0;
                let receive = peer.immediate_receive_packed(scope, &mut out).unwrap();
                peer.send_packed(&data).unwrap();
                drop(ranks);
                receive.wait()
            });
            assert_eq!(outcome.is_ok(), sent == 4);
            assert_eq!(out, [if sent == 4 { 1.5 } else { 0.0 }; 4]);
        }
    });
}

#[test]
fn a_message_that_ends_inside_a_scalar_has_its_length_reported() {
    on_ranks(&[2], |world| {
        let peer = ring(world).0;
        for (len, sent) in [(2, 15), (2, 17), (2, 3), (9000, 71_999), (9000, 72_001)] {
            let (data, mut out) = (filled(sent), vec![1.5f64; len]);
            let outcomes = [
                send_receive_packed(&data, &peer, &mut out, &peer),
                scope(|scope| {
                    let receive = peer.immediate_receive_packed(scope, &mut out)?;
                    peer.send_packed(&data)?;
                    receive.wait()
                }),
            ];
            for outcome in outcomes {
                let is_right =
                    matches!(outcome, Err(Error::MessageLength { actual, .. }) if actual == sent);
                assert!(is_right, "{sent} bytes: {outcome:?}");
            }
            assert_eq!(out, vec![1.5; len]);
        }
    });
}

#[test]
fn a_leaked_request_cannot_outlive_its_borrow() {
    aborts_with("dropped without being completed", |world| {
        let data = filled(300_000);
        scope(|scope| std::mem::forget(world.this_process().immediate_send_packed(scope, &data)));
    });
}
