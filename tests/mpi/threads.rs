//! Which threads may call MPI, and when.

use mpi::Threading;
use mpi::request::scope;
use mpi::topology::SimpleCommunicator;
use mpi::traits::Communicator;
use stridewise::mpi::{
    MpiType, PackedCollectives, PackedDestination, PackedRoot, PackedSource, send_receive_packed,
};
use stridewise::{Layout, section};

use crate::launch::{in_jobs, ring};

/// Checks that every kind of call on the only rank is refused with `reason`.
fn assert_refused(world: &SimpleCommunicator, me: &mpi::topology::Process, reason: &str) {
    let mut byte = 0u8;
    let errors = [
        me.send_packed_with_tag(&1u8, 40_000).err(),
        me.receive_packed(&mut byte).err(),
        me.receive_packed_extend(&mut vec![0u8]).err(),
        scope(|scope| me.immediate_send_packed(scope, &1u8).err()),
        scope(|scope| me.immediate_receive_packed(scope, &mut byte).err()),
        send_receive_packed(&1u8, me, &mut byte, me).err(),
        me.broadcast_packed(&mut byte).err(),
        me.gather_packed_root(&1u8, &mut byte).err(),
        world.all_to_all_packed(&1u8, &mut byte).err(),
        MpiType::new(&Layout::U8).err(),
    ];
    for error in errors {
        assert!(error.is_some_and(|error| error.to_string().contains(reason)), "{error:?}");
    }
}

#[test]
fn calls_after_finalizing_are_refused() {
    in_jobs(&[1], || {
        let universe = mpi::initialize().unwrap();
        let world = universe.world();
        let (me, mut byte, mut other) = (world.this_process(), 0u8, 0u8);
        scope(|scope| {
            let mut receive = me.immediate_receive_packed(scope, &mut byte).unwrap();
            let mut send = me.immediate_send_packed(scope, &1u8).unwrap();
            while !(receive.test() & send.test()) {}
            let mut late = me.immediate_receive_packed(scope, &mut other).unwrap();
            me.send_packed(&2u8).unwrap();
            drop(universe);
            assert!(late.test() && late.wait().unwrap_err().to_string().contains("finalized"));
            receive.wait().unwrap();
        });
        assert_eq!(byte, 1, "a message that came in time is kept");
        assert_refused(&world, &me, "keep the `Universe` alive");
    });
}

#[test]
fn other_threads_are_refused_when_they_could_race() {
    in_jobs(&[1], || {
        let (_universe, level) = mpi::initialize_with_threading(Threading::Serialized).unwrap();
        assert_eq!(level, Threading::Serialized);
        let other = std::thread::spawn(|| {
            let world = SimpleCommunicator::world();
            assert_refused(&world, &world.this_process(), "`Threading::Multiple`");
        });
        other.join().unwrap();
    });
}

#[test]
fn threads_exchange_at_once_when_mpi_allows_it() {
    in_jobs(&[2], || {
        let (_universe, level) = mpi::initialize_with_threading(Threading::Multiple).unwrap();
        assert_eq!(level, Threading::Multiple);
        let exchange = |tag| {
            let (world, data, mut out) = (SimpleCommunicator::world(), [tag; 64], [0; 64]);
            let (peer, half) = (ring(&world).0, section![data[::2]]);
            for len in [32, 31].repeat(10) {
                let outcome = scope(|scope| {
                    let _send = peer.immediate_send_packed_with_tag(scope, &half, tag)?;
                    peer.receive_packed_with_tag(&mut section![mut out[0:2 * len:2]], tag)
                });
                assert_eq!(outcome.is_ok(), len == 32);
            }
            assert_eq!(out[..], [tag, 0].repeat(32));
        };
        std::thread::scope(|threads| {
            (1..4).for_each(|tag| _ = threads.spawn(move || exchange(tag)))
        });
    });
}
