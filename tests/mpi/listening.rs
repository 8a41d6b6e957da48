//! Nonblocking receives of a length that is not known.

use mpi::topology::SimpleCommunicator;
use mpi::traits::Communicator;
use stridewise::Error;
use stridewise::mpi::{PackedDestination, PackedSource, send_receive_packed_with_tags};

use crate::launch::{on_ranks, on_ranks_over_tcp, ring};
use crate::{Particle, particle};

/// Each way to send ends only once the next rank's receive has taken the message.
fn large_messages_round_a_ring(world: &SimpleCommunicator) {
    let (next, previous) = ring(world);
    let sent =
        |rank: i32| Vec::from_iter((0..3000 * ((rank + 1) % 3)).map(|n| particle(n + rank, "")));
    let mine = sent(world.rank());
    for way in 0..3 {
        let mut arrived = vec![particle(-1, "kept")];
        let status = mpi::request::scope(|scope| {
            let receive =
                previous.immediate_receive_packed_extend_with_tag(scope, &mut arrived, 0)?;
            match way {
                0 => next.send_packed(&mine)?,
                1 => _ = next.immediate_send_packed(scope, &mine)?.wait()?,
                _ => {
                    // The ranks pass a word on only after their large sends, so this receive waits
                    // for those.
                    if world.rank() == 0 && world.size() > 1 {
                        previous.receive_packed_with_tag(&mut 0u8, 1)?;
                    }
                    next.send_packed(&mine)?;
                    if next.rank() == 0 && world.size() > 1 {
                        next.send_packed_with_tag(&1u8, 1)?;
                    }
                }
            }
            receive.wait()
        });
        assert_eq!(status.unwrap().source_rank(), previous.rank());
        assert!(arrived[0] == particle(-1, "kept") && arrived[1..] == sent(previous.rank()));
    }
}

#[test]
fn a_receive_goes_on_while_its_rank_waits_for_something_else() {
    on_ranks(&[1, 2, 3, 4, 8], large_messages_round_a_ring);
}

#[test]
fn a_receive_goes_on_over_tcp_too() {
    on_ranks_over_tcp(&[2], large_messages_round_a_ring);
}

#[test]
fn receives_take_messages_in_the_order_in_which_they_were_started() {
    on_ranks(&[2], |world| {
        let (peer, mut lists) = (ring(world).0, vec![Vec::<u16>::new(); 200]);
        mpi::request::scope(|scope| {
            let start = |list| peer.immediate_receive_packed_extend(scope, list).unwrap();
            let receives = Vec::from_iter(lists.iter_mut().map(start));
            (0..200u16).for_each(|len| peer.send_packed(&vec![len; len.into()]).unwrap());
            receives.into_iter().rev().for_each(|receive| _ = receive.wait().unwrap());
        });
        assert!((0..200).all(|len| lists[usize::from(len)] == vec![len; len.into()]));
    });
}

#[test]
fn a_receive_that_could_take_the_same_message_is_refused() {
    on_ranks(&[1], |world| {
        let (me, mut list, mut word, mut spare) =
            (world.this_process(), Vec::<u8>::new(), 0u8, 0u8);
        mpi::request::scope(|scope| {
            let first = me.immediate_receive_packed_extend_with_tag(scope, &mut list, 4).unwrap();
            let refusals = [
                world.any_process().receive_packed(&mut word).map(drop),
                me.immediate_receive_packed_with_tag(scope, &mut spare, 4).map(drop),
                send_receive_packed_with_tags(&1u8, &me, 4, &mut word, &me, 4).map(drop),
            ];
            for refusal in refusals {
                assert!(refusal.unwrap_err().to_string().contains("different tags"));
            }
            send_receive_packed_with_tags(&5u8, &me, 5, &mut word, &me, 5).unwrap();
            me.send_packed_with_tag(&[2u8, 3], 4).and(first.wait()).unwrap();
        });
        assert_eq!((list, word), (vec![2, 3], 5));
        send_receive_packed_with_tags(&6u8, &me, 4, &mut word, &me, 4).unwrap();
    });
}

#[test]
fn a_dropped_receive_stores_the_message_that_it_has_met_and_leaves_any_other() {
    on_ranks(&[1], |world| {
        let (me, mut met, mut unmet) = (world.this_process(), Vec::<u8>::new(), Vec::<u8>::new());
        mpi::request::scope(|scope| {
            let mut early = me.immediate_receive_packed_extend(scope, &mut unmet).unwrap();
            assert!(!early.test());
            drop(early);
            let mut receive = me.immediate_receive_packed_extend(scope, &mut met).unwrap();
            me.send_packed(&[1u8, 2]).unwrap();
            while !receive.test() {}
        });
        assert_eq!((met, unmet), (vec![1, 2], vec![]));
    });
}

#[test]
fn a_message_of_part_of_a_record_is_refused_and_no_process_sends_none() {
    on_ranks(&[1], |world| {
        let (me, mut list) = (world.this_process(), vec![Particle::default()]);
        let partial = mpi::request::scope(|scope| {
            let receive = me.immediate_receive_packed_extend(scope, &mut list)?;
            me.send_packed(&[0u8; 30]).and(receive.wait())
        });
        assert!(matches!(partial, Err(Error::PartialRecord { len: 30, record: 25, .. })));
        let nobody = crate::messages::Nobody(world);
        mpi::request::scope(|scope| {
            nobody.immediate_receive_packed_extend(scope, &mut list)?.wait()
        })
        .unwrap();
        assert_eq!(list, [Particle::default()]);
    });
}
