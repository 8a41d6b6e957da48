//! Heat spreads through a box that is cut into a block for each MPI rank.
//!
//! The stencil reaches two cells each way. Each rank computes the middle of its block while the
//! ghosts travel. At the end rank 0 collects the blocks, which must equal plain loops over the
//! undivided box, bit for bit.
//!
//! ```text
//! cargo build --release --features mpi --example halo_mpi
//! mpirun -n 4 target/release/examples/halo_mpi [NX NY NZ [STEPS]]
//! ```

mod job;

use std::array::from_fn;
use std::ops::Range;

use job::Outcome;
use mpi::topology::{CartesianCommunicator, SimpleCommunicator};
use mpi::traits::Communicator;
use stridewise::halo::{Halo, Stencil};
use stridewise::mpi::{PackedDestination, PackedSource};
use stridewise::{Section, SectionMut, section};

const WIDTH: usize = 2;
/// The box is a ring along its first axis, with cold walls on the other two.
const PERIODIC: [bool; 3] = [true, false, false];
/// A step's weights for a cell, for those next to it, and for those two away.
const WEIGHTS: [f64; 3] = [1.0 - 90.0 / 128.0, 16.0 / 128.0, -1.0 / 128.0];

type Cells = [Range<usize>; 3];

/// Some cells of the box, and the ghosts round them.
#[derive(Clone)]
struct Block {
    cells: Vec<f64>,
    shape: [usize; 3],
}

impl Block {
    /// These cells as they are at the start.
    fn warm(owned: &Cells) -> Self {
        let [_, rows, cols] = owned.each_ref().map(|range| range.len());
        let shape = owned.each_ref().map(|range| range.len() + 2 * WIDTH);
        let mut block = Self { cells: vec![0.0; shape.iter().product()], shape };
        let (mut u, [x, y, z]) = (block.view(), owned.each_ref().map(|range| range.start));
        for (n, cell) in section![mut u[2:^2][2:^2][2:^2]].iter_mut().enumerate() {
            let (i, j, k) = (n / cols / rows, n / cols % rows, n % cols);
            *cell = (((x + i) * 31 + (y + j) * 17 + (z + k) * 7) % 101) as f64;
        }
        block
    }

    fn view(&mut self) -> SectionMut<'_, f64, 3> {
        SectionMut::new(&mut self.cells, self.shape).expect("the cells fit the shape")
    }
}

/// Takes a step on some cells of `next`, given those cells of `u` and two more each way.
fn diffuse(mut next: SectionMut<f64, 3>, u: Section<f64, 3>, [x, y, z]: Cells) {
    let [centre, near, far] = WEIGHTS;
    section![next[x.start:x.end][y.start:y.end][z.start:z.end] = centre * u[2:^2][2:^2][2:^2]
        + near * (
            u[1:^3][2:^2][2:^2] + u[3:^1][2:^2][2:^2] +
            u[2:^2][1:^3][2:^2] + u[2:^2][3:^1][2:^2] +
            u[2:^2][2:^2][1:^3] + u[2:^2][2:^2][3:^1]
        )
        + far * (
            u[:^4][2:^2][2:^2] + u[4:][2:^2][2:^2] +
            u[2:^2][:^4][2:^2] + u[2:^2][4:][2:^2] +
            u[2:^2][2:^2][:^4] + u[2:^2][2:^2][4:]
        )
    ];
}

fn solve(grid: &CartesianCommunicator, owned: &Cells, steps: usize) -> Outcome<Block> {
    let (mut now, mut next) = (Block::warm(owned), Block::warm(owned));
    let mut halo = Halo::across(grid, &mut now.view(), [WIDTH; 3], Stencil::Star)?;
    for _ in 0..steps {
        halo.exchange_overlapped(&mut now.view(), |u, cells| diffuse(next.view(), u, cells))?;
        std::mem::swap(&mut now, &mut next);
    }
    Ok(now)
}

/// The same steps in one process, with plain loops.
fn undivided(size: [usize; 3], steps: usize) -> Block {
    let whole = Block::warm(&size.map(|len| 0..len));
    let (mut now, mut next) = (whole.clone(), whole);
    let (row, plane) = (now.shape[2], now.shape[1] * now.shape[2]);
    let [xs, ys, zs] = size.map(|len| WIDTH..WIDTH + len);
    for _ in 0..steps {
        let u = &mut now.cells;
        u.copy_within(size[0] * plane..xs.end * plane, 0);
        u.copy_within(xs.start * plane..2 * WIDTH * plane, xs.end * plane);
        for (i, j) in xs.clone().flat_map(|i| ys.clone().map(move |j| (i, j))) {
            for n in zs.clone().map(|k| i * plane + j * row + k) {
                let [near, far] = [1, 2].map(|by| {
                    let [x, y] = [by * plane, by * row];
                    u[n - x] + u[n + x] + u[n - y] + u[n + y] + u[n - by] + u[n + by]
                });
                next.cells[n] = WEIGHTS[0] * u[n] + WEIGHTS[1] * near + WEIGHTS[2] * far;
            }
        }
        std::mem::swap(&mut now, &mut next);
    }
    now
}

/// How many blocks to cut along each axis, for the least area between them.
fn cuts(size: [usize; 3], ranks: i32) -> [i32; 3] {
    let divisors = |n: i32| (1..=n).filter(move |&d| n % d == 0);
    let ways =
        divisors(ranks).flat_map(|x| divisors(ranks / x).map(move |y| [x, y, ranks / x / y]));
    let cells: usize = size.iter().product();
    let area = |cuts: &[i32; 3]| {
        (0..3).map(|axis| (cuts[axis] - 1) as usize * cells / size[axis]).sum::<usize>()
    };
    ways.min_by_key(area).expect("1 divides any number")
}

fn heat(world: &SimpleCommunicator) -> Outcome {
    let [x, y, z, steps] = job::arguments("halo_mpi [NX NY NZ [STEPS]]", [37, 30, 23, 20])?;
    let size = [x, y, z];
    if size.iter().fold(1usize, |cells, len| cells.saturating_mul(len.saturating_add(2 * WIDTH)))
        > 1 << 28
    {
        return Err(
            format!("a box of {size:?} is past the 2^28 cells that rank 0 will check").into()
        );
    }
    let cuts = cuts(size, world.size());
    let grid = world
        .create_cartesian_communicator(&cuts, &PERIODIC, true)
        .expect("every rank has a block");
    let owned_by = |rank| -> Cells {
        let at = grid.rank_to_coordinates(rank);
        from_fn(|axis| job::share(size[axis], cuts[axis], at[axis]))
    };
    let mut block = solve(&grid, &owned_by(grid.rank()), steps)?;

    let mine = block.view();
    if grid.rank() > 0 {
        return Ok(grid.process_at_rank(0).send_packed(&section![mine[2:^2][2:^2][2:^2]])?);
    }
    let mut expected = undivided(size, steps);
    let whole = expected.view();
    for rank in 0..grid.size() {
        let mut cells = Vec::<f64>::new();
        match rank {
            0 => cells = section![mine[2:^2][2:^2][2:^2]].to_vec(),
            _ => _ = grid.process_at_rank(rank).receive_packed_extend(&mut cells)?,
        }
        let [x, y, z] = owned_by(rank).map(|range| WIDTH + range.start..WIDTH + range.end);
        if cells != section![whole[x.start:x.end][y.start:y.end][z.start:z.end]].to_vec() {
            return Err(
                format!("the cells of rank {rank} differ from the one-process result").into()
            );
        }
    }
    println!("Heat in a box of {size:?} cells, as {cuts:?} blocks, for {steps} steps.");
    println!("Every cell equals the one-process result.");
    Ok(())
}

fn main() {
    job::run(heat);
}
