//! Particles fly round a ring of cells that is cut into a stretch for each MPI rank.
//!
//! After each step, those that have left a rank's stretch go to their new owner, however many and
//! however far. At the end rank 0 collects them, and they must equal those of one process.
//!
//! ```text
//! cargo build --release --features mpi --example migrate_mpi
//! mpirun -n 4 target/release/examples/migrate_mpi [PARTICLES [STEPS]]
//! ```

mod job;

use job::Outcome;
use mpi::topology::SimpleCommunicator;
use mpi::traits::Communicator;
use stridewise::Datatype;
use stridewise::mpi::{PackedCollectives, PackedRoot};

const CELLS: usize = 100;

#[derive(Datatype, Default, PartialEq)]
struct Particle {
    id: u32,
    is_charged: bool,
    position: f64,
    speed: f64,
}

impl Particle {
    fn new(id: u32) -> Self {
        let mut rng = fastrand::Rng::with_seed(id.into());
        let (position, speed) = (rng.f64() * CELLS as f64, 80.0 * (rng.f64() - 0.5).powi(3));
        Self { id, is_charged: rng.bool(), position, speed }
    }

    fn fly(&mut self) {
        self.speed += if self.is_charged { 0.25 } else { 0.0 };
        self.position = (self.position + self.speed).rem_euclid(CELLS as f64);
    }

    fn owner(&self, ranks: i32) -> i32 {
        let cell = self.position as usize % CELLS;
        (0..ranks)
            .find(|&rank| job::share(CELLS, ranks, rank).contains(&cell))
            .expect("the shares cover the ring")
    }
}

/// Sends each particle that lies in another rank's stretch there, and takes those that come here.
fn migrate(world: &SimpleCommunicator, particles: &mut Vec<Particle>) -> Outcome {
    let (me, ranks) = (world.rank(), world.size());
    let mut leaving = Vec::from_iter((0..ranks).map(|_| Vec::new()));
    for particle in particles.extract_if(.., |particle| particle.owner(ranks) != me) {
        leaving[particle.owner(ranks) as usize].push(particle);
    }
    world.all_to_all_packed_extend(&leaving, particles)?;
    Ok(())
}

fn simulate(world: &SimpleCommunicator) -> Outcome {
    let [count, steps] = job::arguments("migrate_mpi [PARTICLES [STEPS]]", [2000, 20])?;
    if count > 1 << 26 {
        return Err(format!("{count} particles are past the 2^26 that rank 0 will check").into());
    }
    let everyone = || (0..count as u32).map(Particle::new);
    let is_mine = |particle: &Particle| particle.owner(world.size()) == world.rank();
    let mut mine = Vec::from_iter(everyone().filter(is_mine));
    for _ in 0..steps {
        mine.iter_mut().for_each(Particle::fly);
        migrate(world, &mut mine)?;
        if !mine.iter().all(is_mine) {
            return Err("a particle is on the wrong rank".into());
        }
    }

    let root = world.process_at_rank(0);
    if !root.is_self() {
        return Ok(root.gather_packed_uneven(&mine)?);
    }
    let (mut collected, mut expected) = (Vec::<Particle>::new(), Vec::from_iter(everyone()));
    let counts = root.gather_packed_extend_root(&mine, &mut collected)?;
    collected.sort_by_key(|particle| particle.id);
    (0..steps).for_each(|_| expected.iter_mut().for_each(Particle::fly));
    if collected != expected {
        return Err("the particles differ from the one-process result".into());
    }
    println!("After {steps} steps the ranks hold {counts:?} particles.");
    println!("Every particle equals the one-process result.");
    Ok(())
}

fn main() {
    job::run(simulate);
}
