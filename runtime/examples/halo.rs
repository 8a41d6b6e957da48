//! Heat spreads through a cube that is cut into eight blocks, as it would be across eight ranks.
//!
//! Before each step, neighbouring blocks send each other their faces. The same statements run on
//! row-major and on column-major blocks, and are timed beside plain loops in the best order for
//! each. Every result must equal, bit for bit, that of plain loops over the undivided cube.
//!
//! ```text
//! cargo run --release --example halo [STEPS]
//! ```

use std::process::ExitCode;
use std::time::{Duration, Instant};

use stridewise::{Pack, Section, SectionMut, Selection, Unpack, section};

/// Cells along the side of a block. The whole cube is two blocks wide.
const N: usize = 32;
const RATE: f64 = 0.125;

/// The outermost cells of a block are ghosts: copies of a neighbour's cells, or the cold wall.
type Block = [[[f64; N + 2]; N + 2]; N + 2];
/// One layer of the whole cube, walls included.
type Layer = [[f64; 2 * N + 2]; 2 * N + 2];
type Face = Selection<Block, f64, 2>;

/// The low and the high face along each axis. A subscript outside a `Block` would not compile.
const FACES: [[Face; 2]; 3] = [
    [section![<Block>[1][1:^1][1:^1]], section![<Block>[^2][1:^1][1:^1]]],
    [section![<Block>[1:^1][1][1:^1]], section![<Block>[1:^1][^2][1:^1]]],
    [section![<Block>[1:^1][1:^1][1]], section![<Block>[1:^1][1:^1][^2]]],
];

/// The ghost cells just outside those faces.
const GHOSTS: [[Face; 2]; 3] = [
    [section![<Block>[0][1:^1][1:^1]], section![<Block>[^1][1:^1][1:^1]]],
    [section![<Block>[1:^1][0][1:^1]], section![<Block>[1:^1][^1][1:^1]]],
    [section![<Block>[1:^1][1:^1][0]], section![<Block>[1:^1][1:^1][^1]]],
];

/// Bit `axis` of a block's number says in which half of that axis of its memory it lies.
fn half(block: usize, axis: usize) -> usize {
    (block >> axis) & 1
}

/// Sends each inward face to the block across it, through a message as MPI would.
fn exchange(blocks: &mut [Block]) {
    let mut message = [0; N * N * size_of::<f64>()];
    for from in 0..blocks.len() {
        for axis in 0..3 {
            let (to, side) = (from ^ (1 << axis), half(from, axis));
            FACES[axis][1 - side].of(&blocks[from]).pack(&mut message).expect("a face fits");
            GHOSTS[axis][side].of_mut(&mut blocks[to]).unpack(&message).expect("faces are alike");
        }
    }
}

fn diffuse(mut next: SectionMut<f64, 3>, u: Section<f64, 3>) {
    section![next[#i][#j][#k] = (1.0 - 6.0 * RATE) * u[#i][#j][#k] + RATE * (
        u[#i - 1][#j][#k] + u[#i + 1][#j][#k] +
        u[#i][#j - 1][#k] + u[#i][#j + 1][#k] +
        u[#i][#j][#k - 1] + u[#i][#j][#k + 1]
    ) for #i in 1:^1, #j in 1:^1, #k in 1:^1];
}

/// The most that any cell has changed.
fn change(next: Section<f64, 3>, u: Section<f64, 3>) -> f64 {
    section![#max((next[1:^1][1:^1][1:^1] - u[1:^1][1:^1][1:^1]).abs())]
}

/// The axes of the cube as they lie in a block's memory, slowest first.
const fn axes(column_major: bool) -> [usize; 3] {
    if column_major { [2, 1, 0] } else { [0, 1, 2] }
}

/// A block with its axes in the cube's order.
fn view(block: &Block, column_major: bool) -> Section<'_, f64, 3> {
    section![block[:][:][:]].permuted(axes(column_major)).expect("each axis is named once")
}

fn view_mut(block: &mut Block, column_major: bool) -> SectionMut<'_, f64, 3> {
    section![mut block[:][:][:]].permuted(axes(column_major)).expect("each axis is named once")
}

/// The same steps without the library, to check against and to race.
#[allow(clippy::needless_range_loop, reason = "these are the loops that sections replace")]
mod by_hand {
    use super::{Block, N, RATE, half};

    pub fn exchange(blocks: &mut [Block]) {
        for from in 0..blocks.len() {
            send::<0>(blocks, from);
            send::<1>(blocks, from);
            send::<2>(blocks, from);
        }
    }

    fn send<const AXIS: usize>(blocks: &mut [Block], from: usize) {
        let (face, ghost) = if half(from, AXIS) == 0 { (N, 0) } else { (1, N + 1) };
        let cell = |layer, a, b| [(layer, a, b), (a, layer, b), (a, b, layer)][AXIS];
        let mut message = [[0.0; N]; N];
        for a in 0..N {
            for b in 0..N {
                let (i, j, k) = cell(face, a + 1, b + 1);
                message[a][b] = blocks[from][i][j][k];
            }
        }
        let (to, message) = (&mut blocks[from ^ (1 << AXIS)], std::hint::black_box(&message));
        for a in 0..N {
            for b in 0..N {
                let (i, j, k) = cell(ghost, a + 1, b + 1);
                to[i][j][k] = message[a][b];
            }
        }
    }

    /// The loops follow memory, and the neighbours are added in the order of the cube's axes.
    pub fn diffuse<const M: usize, const COLUMN_MAJOR: bool>(
        next: &mut [[[f64; M]; M]],
        u: &[[[f64; M]; M]],
    ) {
        for a in 1..M - 1 {
            for b in 1..M - 1 {
                for c in 1..M - 1 {
                    let slow = [u[a - 1][b][c], u[a + 1][b][c]];
                    let fast = [u[a][b][c - 1], u[a][b][c + 1]];
                    let (i, k) = if COLUMN_MAJOR { (fast, slow) } else { (slow, fast) };
                    let around = i[0] + i[1] + u[a][b - 1][c] + u[a][b + 1][c] + k[0] + k[1];
                    next[a][b][c] = (1.0 - 6.0 * RATE) * u[a][b][c] + RATE * around;
                }
            }
        }
    }

    pub fn change(next: &Block, u: &Block) -> f64 {
        let mut most = 0.0f64;
        for a in 1..=N {
            for b in 1..=N {
                for c in 1..=N {
                    most = most.max((next[a][b][c] - u[a][b][c]).abs());
                }
            }
        }
        most
    }
}

/// Cuts the whole cube into eight blocks, with cold ghosts.
fn divide(whole: &[Layer], column_major: bool) -> Vec<Block> {
    let mut blocks = vec![[[[0.0; N + 2]; N + 2]; N + 2]; 8];
    for (number, block) in blocks.iter_mut().enumerate() {
        let [i, j, k] = axes(column_major).map(|axis| 1 + N * half(number, axis));
        let mut block = view_mut(block, column_major);
        section![block[1:^1][1:^1][1:^1] = whole[i:+N][j:+N][k:+N]];
    }
    blocks
}

/// The blocks at the end, the largest change in the last step, and the best time of each stage.
struct Outcome {
    blocks: Vec<Block>,
    change: f64,
    times: [Duration; 3],
}

fn simulate(
    mut blocks: Vec<Block>,
    steps: u32,
    exchange: fn(&mut [Block]),
    diffuse: fn(&mut Block, &Block),
    change: fn(&Block, &Block) -> f64,
) -> Outcome {
    let (mut next, mut most, mut times) = (blocks.clone(), 0.0, [Duration::MAX; 3]);
    for _ in 0..steps {
        let mut timed = |stage: usize, work: &mut dyn FnMut()| {
            let started = Instant::now();
            work();
            times[stage] = times[stage].min(started.elapsed());
        };
        timed(0, &mut || exchange(&mut blocks));
        timed(1, &mut || next.iter_mut().zip(&blocks).for_each(|(next, u)| diffuse(next, u)));
        timed(2, &mut || {
            let changes: [f64; 8] = std::array::from_fn(|n| change(&next[n], &blocks[n]));
            most = section![#max(changes[:])];
        });
        std::mem::swap(&mut blocks, &mut next);
    }
    Outcome { blocks, change: most, times }
}

/// Runs sections and loops from `start` on blocks of one layout, prints their times, and checks that
/// both come to `end`.
fn race<const COLUMN_MAJOR: bool>(start: &[Layer], end: &[Layer], steps: u32) -> Outcome {
    let ours = simulate(
        divide(start, COLUMN_MAJOR),
        steps,
        exchange,
        |next, u| diffuse(view_mut(next, COLUMN_MAJOR), view(u, COLUMN_MAJOR)),
        |next, u| change(view(next, COLUMN_MAJOR), view(u, COLUMN_MAJOR)),
    );
    let theirs = simulate(
        divide(start, COLUMN_MAJOR),
        steps,
        by_hand::exchange,
        |next, u| by_hand::diffuse::<{ N + 2 }, COLUMN_MAJOR>(next, u),
        by_hand::change,
    );
    let layout = if COLUMN_MAJOR { "column-major" } else { "row-major" };
    for (stage, name) in ["exchange", "stencil", "change"].into_iter().enumerate() {
        let (ours, theirs) = (ours.times[stage], theirs.times[stage]);
        let speed_up = theirs.div_duration_f64(ours);
        println!("{layout:<14}{name:<10}{ours:>12.1?}{theirs:>12.1?}{speed_up:>9.2}x");
    }

    let expected = divide(end, COLUMN_MAJOR);
    for blocks in [&ours.blocks, &theirs.blocks] {
        let same = section![#all(blocks[:][1:^1][1:^1][1:^1] == expected[:][1:^1][1:^1][1:^1])];
        assert!(same, "the {layout} blocks differ from the undivided cube");
    }
    assert_eq!(ours.change, theirs.change, "the largest change differs from the loop's");
    ours
}

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let steps = match &arguments[..] {
        [] if cfg!(debug_assertions) => Some(5),
        [] => Some(500),
        [steps] => steps.to_str().and_then(|text| text.parse().ok()).filter(|&steps| steps > 0),
        _ => None,
    };
    let Some(steps) = steps else {
        eprintln!("usage: halo [STEPS], with STEPS from 1 to {}; got {arguments:?}", u32::MAX);
        return ExitCode::FAILURE;
    };

    println!("Heat in a cube of {} cells a side, as 8 blocks, for {steps} steps.\n", 2 * N);
    for (axis, [low, _]) in FACES.iter().enumerate() {
        println!("The low face of axis {axis}: {}", low.descriptor());
    }

    // A hot brick, off centre, that reaches into every block.
    let mut start: Vec<Layer> = vec![[[0.0; 2 * N + 2]; 2 * N + 2]; 2 * N + 2];
    section![start[20:40][28:50][10:36] = 100.0];

    let (mut end, mut next) = (start.clone(), start.clone());
    for _ in 0..steps {
        by_hand::diffuse::<{ 2 * N + 2 }, false>(&mut next, &end);
        std::mem::swap(&mut end, &mut next);
    }

    println!("\n{:<24}{:>12}{:>12}{:>10}", "fastest step", "sections", "hand loop", "speed-up");
    race::<false>(&start, &end, steps);
    let Outcome { blocks, change, .. } = race::<true>(&start, &end, steps);

    let cells = section![blocks[:][1:^1][1:^1][1:^1]];
    let hottest = section![#max(cells[:][:][:][:])];
    let kept = 100.0 * section![#sum(cells[:][:][:][:])] / section![#sum(start[:][:][:])];
    println!("\nEvery cell equals the undivided cube's. The hottest is now {hottest:.3} degrees,");
    println!(
        "the last step changed none by more than {change:.3}, and {kept:.1}% of the heat is left."
    );
    ExitCode::SUCCESS
}
