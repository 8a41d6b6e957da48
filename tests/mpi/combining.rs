//! Receives that combine a message with what is already there.

use mpi::traits::Communicator;
use stridewise::mpi::{PackedDestination, PackedSource};
use stridewise::{Error, combine, section};

use crate::launch::on_ranks;

#[test]
fn every_ranks_message_is_combined_into_one_target() {
    on_ranks(&[1, 2, 3, 4, 8], |world| {
        let (me, ranks, root) = (world.rank(), world.size(), world.process_at_rank(0));
        let (mine, mut table, mut bins) = ([me, 1, -me], [[0, 9]; 3], [0; 2]);
        mpi::request::scope(|scope| {
            let sends =
                [0, 1].map(|tag| root.immediate_send_packed_with_tag(scope, &mine, tag).unwrap());
            for _ in 0..if me == 0 { ranks } else { 0 } {
                let (anyone, places) = (world.any_process(), [1, 1, 0]);
                let mut column = section![mut table[..][0]];
                anyone.receive_packed_combine_with_tag(&mut column, combine::max, 0).unwrap();
                let mut scatter = section![mut bins[places[..]]];
                mpi::request::scope(|scope| {
                    anyone
                        .immediate_receive_packed_combine_with_tag(
                            scope,
                            &mut scatter,
                            combine::add,
                            1,
                        )?
                        .wait()
                })
                .unwrap();
            }
            sends.into_iter().for_each(|send| _ = send.wait().unwrap());
        });
        if me == 0 {
            let sum = ranks * (ranks - 1) / 2;
            assert_eq!((table, bins), ([[ranks - 1, 9], [1, 9], [0, 9]], [-sum, sum + ranks]));
        }
    });
}

#[test]
fn a_message_of_the_wrong_length_is_not_combined() {
    on_ranks(&[1], |world| {
        let (me, mut totals) = (world.this_process(), [1.0, 2.0]);
        mpi::request::scope(|scope| {
            let _sends = [(); 2].map(|()| me.immediate_send_packed(scope, &5.0).unwrap());
            let blocking = me.receive_packed_combine(&mut totals, combine::add);
            let immediate = mpi::request::scope(|scope| {
                me.immediate_receive_packed_combine(scope, &mut totals, combine::add)?.wait()
            });
            for outcome in [blocking, immediate] {
                assert!(matches!(
                    outcome,
                    Err(Error::MessageLength { expected: 16, actual: 8, .. })
                ));
            }
        });
        assert_eq!(totals, [1.0, 2.0]);
    });
}
