//! What the MPI examples share: their arguments, and ending the job when one rank fails.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use mpi::topology::SimpleCommunicator;
use mpi::traits::Communicator;

pub type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// Runs `work` on this rank. If it fails the job is aborted, since finalizing would wait for ranks
/// that are waiting for this one.
pub fn run(work: impl FnOnce(&SimpleCommunicator) -> Outcome) {
    let universe = mpi::initialize().expect("MPI starts once");
    let world = universe.world();
    match catch_unwind(AssertUnwindSafe(|| work(&world))) {
        Ok(Ok(())) => return,
        Ok(Err(error)) => eprintln!("rank {}: {error}", world.rank()),
        Err(_already_printed) => {}
    }
    // MPICH's launcher drops output that it has not forwarded when the abort arrives.
    std::thread::sleep(std::time::Duration::from_millis(250));
    world.abort(1)
}

/// The numbers on the command line, each in place of its default.
pub fn arguments<const N: usize>(usage: &str, mut numbers: [usize; N]) -> Outcome<[usize; N]> {
    for (place, word) in std::env::args_os().skip(1).enumerate() {
        let number = word.to_str().and_then(|word| word.parse().ok()).filter(|&number| number > 0);
        match (numbers.get_mut(place), number) {
            (Some(default), Some(number)) => *default = number,
            _ => return Err(format!("usage: {usage}, all above 0; got {word:?}").into()),
        }
    }
    Ok(numbers)
}

/// Part `part` of `len` things that are dealt into `parts`, as evenly as can be.
pub fn share(len: usize, parts: i32, part: i32) -> Range<usize> {
    let edge = |part: i32| len * part as usize / parts as usize;
    edge(part)..edge(part + 1)
}
