//! Transposes a complex matrix whose rows are dealt among MPI ranks, as a 2-D FFT does.
//!
//! The sizes need not divide by the ranks, so the blocks are uneven, and some may be empty. Each rank
//! compares its rows of the result with those of a transpose in one process.
//!
//! ```text
//! cargo build --release --features mpi,num-complex --example transpose_mpi
//! mpirun -n 4 target/release/examples/transpose_mpi [ROWS COLUMNS]
//! ```

mod job;

use job::Outcome;
use mpi::topology::SimpleCommunicator;
use mpi::traits::Communicator;
use num_complex::Complex64;
use stridewise::mpi::{PackedCollectives, Reduction};
use stridewise::{Section, SectionMut, section};

/// Gives this rank's rows of the transpose of a matrix of `shape`, from `mine`, its rows of that.
fn transpose(
    world: &SimpleCommunicator,
    shape: [usize; 2],
    mine: &[Complex64],
) -> Outcome<Vec<Complex64>> {
    let [rows, columns] = shape;
    let share = |len, rank| job::share(len, world.size(), rank);
    let source = Section::new(mine, [share(rows, world.rank()).len(), columns])?;
    let height = share(columns, world.rank()).len();
    let mut result = vec![Complex64::default(); height * rows];

    // Each rank gets its columns of our rows, and its rows fill some columns of ours.
    let (mut shares, mut targets) = (Vec::new(), Vec::new());
    let mut rest = SectionMut::new(&mut result, [height, rows])?;
    for rank in 0..world.size() {
        let theirs = share(columns, rank);
        shares.push(section![source[..][theirs.start:theirs.end]].transposed());
        let (target, after) = rest.split_at(1, share(rows, rank).len())?;
        targets.push(target);
        rest = after;
    }
    world.all_to_all_packed_uneven(&shares, &mut targets)?;
    Ok(result)
}

fn check(world: &SimpleCommunicator) -> Outcome {
    let [rows, columns] = job::arguments("transpose_mpi [ROWS COLUMNS]", [201, 153])?;
    if rows.saturating_mul(columns) > 1 << 26 {
        return Err(
            format!("{rows} by {columns} is past the 2^26 entries that a rank will check").into()
        );
    }
    let entry =
        |number: usize| Complex64::new((number / columns) as f64, (number % columns) as f64 + 0.5);
    let whole = Vec::from_iter((0..rows * columns).map(entry));
    let [before, after] = [rows, columns].map(|len| job::share(len, world.size(), world.rank()));

    let result =
        transpose(world, [rows, columns], &whole[before.start * columns..before.end * columns])?;

    let expected = after.flat_map(|column| (0..rows).map(move |row| row * columns + column));
    let mut is_right = result.into_iter().eq(expected.map(|number| whole[number]));
    world.all_reduce_packed_in_place(&mut is_right, Reduction::Min)?;
    if !is_right {
        return Err("the transpose differs from the one-process result".into());
    }
    if world.rank() == 0 {
        println!(
            "A complex matrix of {rows} by {columns}, transposed across {} ranks.",
            world.size()
        );
        println!("Every entry equals the one-process result.");
    }
    Ok(())
}

fn main() {
    job::run(check);
}
