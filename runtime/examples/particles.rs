//! Particles drift between two cells, and those that cross over travel in one message.
//!
//! Each step moves the particles and picks those that leave by a condition. At the end their charge
//! is deposited on a mesh, through two lists of indices. The results must equal those of plain loops.
//!
//! ```text
//! cargo run --release --example particles
//! ```

use stridewise::{Datatype, Error, Pack, section, unpack_extend};

const PARTICLES: u32 = 10_000;
const STEPS: u32 = 8;
const DT: f64 = 0.05;

/// The mesh has this many bins a side, for `x` and `y` in `-2.0..2.0`. No particle gets further.
const BINS: usize = 8;
type Mesh = [[i32; BINS]; BINS];

#[derive(Datatype, Clone, Debug, Default, PartialEq)]
struct Particle {
    id: u32,
    charge: i8,
    pos: [f64; 3],
    vel: [f64; 3],
    /// Steps spent in the present cell. It is not sent, so it is 0 on arrival.
    #[datatype(skip)]
    stay: u32,
}

/// Cell 0 holds the particles with a negative `x`, and cell 1 the others.
fn home(particle: &Particle) -> usize {
    usize::from(particle.pos[0] >= 0.0)
}

fn bin(coordinate: f64) -> usize {
    ((coordinate + 2.0) / 4.0 * BINS as f64) as usize
}

fn drift(cell: &mut [Particle]) {
    section![cell[:].pos[:] += DT * cell[:].vel[:]];
    section![cell[:].stay += 1];
}

/// Takes out the particles that no longer belong in cell `number`, as one message.
fn emigrate(cell: &mut Vec<Particle>, number: usize) -> Vec<u8> {
    let message = section![cell[home(&cell[:]) != number]].pack_to_vec();
    cell.retain(|particle| home(particle) == number);
    message
}

/// Adds each particle's charge to its bin. Many share one, and each of them counts.
fn deposit(mesh: &mut Mesh, cell: &[Particle]) {
    let ix: Vec<usize> = section![bin(cell[:].pos[0])].collect();
    let iy: Vec<usize> = section![bin(cell[:].pos[1])].collect();
    section![mesh[ix[#p]][iy[#p]] += i32::from(cell[#p].charge)];
}

fn main() -> Result<(), Error> {
    if std::env::args_os().len() > 1 {
        eprintln!("usage: particles, with no arguments");
        std::process::exit(1);
    }
    let mut rng = fastrand::Rng::with_seed(1);
    let mut vector = || [(); 3].map(|()| 2.0 * rng.f64() - 1.0);
    let mut all: Vec<Particle> = (0..PARTICLES)
        .map(|id| Particle {
            id,
            charge: [-1, 1, 2][id as usize % 3],
            pos: vector(),
            vel: vector(),
            stay: 0,
        })
        .collect();
    let (left, right) = all.iter().cloned().partition(|particle| home(particle) == 0);
    let mut cells: [Vec<Particle>; 2] = [left, right];

    let (in_memory, packed) = (size_of::<Particle>(), Particle::LAYOUT.size());
    println!("A particle takes {in_memory} bytes in memory, and {packed} in a message.\n");
    println!("step   cell 0   cell 1   bytes 0 to 1   bytes 1 to 0");
    for step in 1..=STEPS {
        cells.iter_mut().for_each(|cell| drift(cell));
        let messages = [0, 1].map(|number| emigrate(&mut cells[number], number));
        unpack_extend(&mut cells[1], &messages[0])?;
        unpack_extend(&mut cells[0], &messages[1])?;

        let ([left, right], [sent, returned]) = (&cells, messages.map(|message| message.len()));
        println!("{step:>4} {:>8} {:>8} {sent:>14} {returned:>14}", left.len(), right.len());
    }

    let mut mesh = Mesh::default();
    cells.iter().for_each(|cell| deposit(&mut mesh, cell));
    println!("\nThe charge on the mesh, {} in all:", section![#sum(mesh[:][:])]);
    mesh.iter().for_each(|row| println!("{row:4?}"));

    let mut expected_mesh = Mesh::default();
    for particle in &mut all {
        for _ in 0..STEPS {
            let before = home(particle);
            particle.pos = [0, 1, 2].map(|axis| particle.pos[axis] + DT * particle.vel[axis]);
            particle.stay = if home(particle) == before { particle.stay + 1 } else { 0 };
        }
        expected_mesh[bin(particle.pos[0])][bin(particle.pos[1])] += i32::from(particle.charge);
    }
    assert_eq!(mesh, expected_mesh, "the mesh differs from the plain loop's");
    for (number, cell) in cells.iter_mut().enumerate() {
        cell.sort_by_key(|particle| particle.id);
        let expected = all.iter().filter(|particle| home(particle) == number);
        assert!(cell.iter().eq(expected), "cell {number} differs from the plain loop's");
    }
    println!("\nAll {PARTICLES} particles and their charge are where a plain loop puts them.");
    Ok(())
}
