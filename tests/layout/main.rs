//! Layouts and their plans, against a literal model of MPI's typemaps.

mod bounds;
mod display;
mod fields;
mod known_faults;
mod moving;
mod refusals;
mod signature;
mod validity;

use serde_json::Value;
use stridewise::Layout;
use stridewise_tests::tree;

/// `count` seeded trees, one to three constructors deep.
fn trees(seed: u64, count: usize) -> impl Iterator<Item = Value> {
    let mut rng = fastrand::Rng::with_seed(seed);
    (0..count).map(move |index| tree::random(&mut rng, 1 + index % 3))
}

/// Lends `visit` a layout of `depth` structs, each of which holds the one below twice at 0.
fn with_shared_tree(leaf: &Layout, depth: usize, visit: &mut dyn FnMut(&Layout)) {
    match depth.checked_sub(1) {
        None => visit(leaf),
        Some(rest) => {
            with_shared_tree(&Layout::structure(&[1, 1], &[0, 0], &[leaf, leaf]), rest, visit);
        }
    }
}
