//! Two MPI ranks: stridewise beside what rsmpi and MPI do alone.
//!
//! ```text
//! cargo build --release --features mpi-ranks --bin ranks && mpirun -n 2 target/release/ranks halo
//! ```

mod by_hand;
mod halo;
mod transpose;
mod trips;

use std::process::ExitCode;
use std::time::Instant;

use clap::{Parser, ValueEnum};
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives, Root};
use stridewise_bench::table;

#[derive(Parser)]
#[command(about = "Times communication between two MPI ranks")]
struct Options {
    #[arg(value_enum, default_value_t = Table::Trips)]
    table: Table,
    /// How long to sample each row for [default: 2, and 0.25 for halos]
    #[arg(long)]
    seconds: Option<f64>,
    /// Only the sizes that fit in cache
    #[arg(long)]
    small: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Table {
    /// Round trips of one message
    Trips,
    /// Halo exchanges
    Halo,
    /// Transposes by an uneven all-to-all
    Transpose,
}

struct Bench {
    world: SimpleCommunicator,
    seconds: f64,
    is_small: bool,
}

/// The seconds that each contender took, in each round. Ours is the first.
struct Rounds(Vec<Vec<f64>>);

impl Bench {
    /// Takes a `sample` of each of the `contenders` in turn, round after round.
    fn race(&self, contenders: usize, mut sample: impl FnMut(usize) -> f64) -> Rounds {
        // Both ranks shuffle alike, so that none always finds the caches as another left them.
        let (mut order, mut rng) = (Vec::from_iter(0..contenders), fastrand::Rng::with_seed(1));
        let (mut rounds, start, mut done) = (Vec::new(), Instant::now(), false);
        while !done {
            let mut times = vec![0.0; contenders];
            rng.shuffle(&mut order);
            order.iter().for_each(|&contender| times[contender] = sample(contender));
            rounds.push(times);
            done = rounds.len() >= 9 && start.elapsed().as_secs_f64() >= self.seconds;
            self.world.process_at_rank(0).broadcast_into(&mut done);
        }
        Rounds(rounds)
    }

    /// The seconds that `work` takes, over this many `calls` after one that warms the caches.
    fn time(&self, calls: usize, mut work: impl FnMut()) -> f64 {
        work();
        self.world.barrier();
        let start = Instant::now();
        (0..calls).for_each(|_| work());
        start.elapsed().as_secs_f64() / calls as f64
    }

    fn line(&self, label: &str, cells: impl IntoIterator<Item = impl std::fmt::Display>) {
        if self.world.rank() == 0 {
            table::line(label, cells);
        }
    }
}

impl Rounds {
    fn microseconds(&self, contender: usize) -> f64 {
        median(self.0.iter().map(|times| times[contender] * 1e6))
    }

    /// Our speed over the fastest of `rivals`. The cost of crossing between cores drifts, so ratios
    /// are taken within each round.
    fn speed_up(&self, rivals: std::ops::Range<usize>) -> f64 {
        let over = |rival: usize| median(self.0.iter().map(|times| times[rival] / times[0]));
        rivals.map(over).fold(f64::INFINITY, f64::min)
    }
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn main() -> ExitCode {
    let Options { table, seconds, small } = Options::parse();
    let universe = mpi::initialize().expect("MPI starts once");
    let seconds = seconds.unwrap_or(if matches!(table, Table::Halo) { 0.25 } else { 2.0 });
    let bench = Bench { world: universe.world(), seconds, is_small: small };
    if bench.world.size() != 2 {
        eprintln!("this needs 2 ranks, not {}: start it with `mpirun -n 2`", bench.world.size());
        return ExitCode::FAILURE;
    }
    if bench.world.rank() == 0 {
        let library = mpi::environment::library_version().unwrap_or_default();
        let library = library.split([',', '\n']).next().unwrap_or_default();
        println!("{}; {library}", stridewise_bench::Machine::detect());
    }
    match table {
        Table::Trips => bench.trips(),
        Table::Halo => bench.halos(),
        Table::Transpose => bench.transposes(),
    }
    ExitCode::SUCCESS
}
