//! The `mpi` feature, on real ranks. Each test starts itself again under `mpirun`.

#![cfg(feature = "mpi")]

mod c_rank;
mod collectives;
mod combining;
mod exported;
mod halo;
mod large;
mod launch;
mod listening;
mod messages;
mod reductions;
mod requests;
mod routes;
mod scalars;
mod threads;
mod uneven;

use stridewise::Datatype;

#[global_allocator]
static ALLOCATOR: stridewise_tests::allocations::Counting = stridewise_tests::allocations::Counting;

/// A record with padding, a checked field and a skipped one.
#[derive(Datatype, Clone, Debug, Default, PartialEq)]
struct Particle {
    alive: bool,
    pos: [f64; 3],
    #[datatype(skip)]
    name: String,
}

fn particle(number: i32, name: &str) -> Particle {
    Particle { alive: number % 2 == 1, pos: [number.into(), 0.5, -1.0], name: name.to_owned() }
}
