//! A job of one Rust rank and one C rank, which is `peer.c`.

use std::path::Path;
use std::process::Command;

use mpi::traits::{Communicator, Destination, Source};
use stridewise::mpi::{PackedDestination, PackedSource, export, export_mut};
use stridewise::{Datatype, section};

use crate::launch::{assert_finished, is_rank, mpirun, on_ranks};

#[derive(Datatype, Debug, PartialEq)]
struct Atom {
    kind: u8,
    #[datatype(skip)]
    note: &'static str,
    pos: [f64; 2],
    id: i32,
}

#[test]
fn a_c_rank_exchanges_vectors_and_structs_by_both_routes() {
    if !is_rank() {
        let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/mpi/peer.c");
        let peer = Path::new(env!("CARGO_TARGET_TMPDIR")).join("mpi-peer");
        let built = Command::new("mpicc").args([source, "-o"]).arg(&peer).status();
        assert!(built.expect("`mpicc` should be on the PATH").success());
        return assert_finished(1, &mpirun(1, &[":".into(), "-n".into(), "1".into(), peer.into()]));
    }
    on_ranks(&[], |world| {
        let peer = world.process_at_rank(1);
        for exported in [true, false] {
            let mut grid = [0.5, 1.5, 2.5, 3.5].map(|x| [9.0, x, 9.0]);
            let (column, mut answer) = section![grid[..][1], mut grid[::-1][2]];
            let atom =
                |i: u8| Atom { kind: 7 + i, note: "", pos: [i.into(), 0.25], id: -(i as i32) };
            let mut atoms = [0, 1, 2].map(|i| Atom { note: "kept", ..atom(i) });
            if exported {
                // SAFETY: the peer's datatypes have the same scalars.
                unsafe {
                    peer.send(&export(column).unwrap());
                    peer.receive_into(&mut export_mut(answer).unwrap());
                    peer.send(&export(section![atoms[..]]).unwrap());
                    peer.receive_into(&mut export_mut(section![mut atoms[..]]).unwrap());
                }
            } else {
                peer.send_packed(&column).unwrap();
                peer.receive_packed(&mut answer).unwrap();
                peer.send_packed(&atoms).unwrap();
                peer.receive_packed(&mut atoms).unwrap();
            }
            assert_eq!(grid, [0.5, 1.5, 2.5, 3.5].map(|x| [9.0, x, x - 4.0]));
            let answered = |Atom { kind, pos: [x, _], id, .. }| Atom {
                kind: kind + 100,
                note: "kept",
                pos: [x, 0.5],
                id: id - 1000,
            };
            assert_eq!(atoms, [0, 1, 2].map(atom).map(answered));
        }
    });
}
