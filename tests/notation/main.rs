//! `section!` and `try_section!`.

mod advice;
mod bases;
mod conditions;
mod constants;
mod containers;
mod elements;
mod ellipsis;
mod expressions;
mod fields;
mod formulas;
mod gathers;
mod lints;
mod names;
mod overlap;
mod panics;
mod reductions;
#[cfg(feature = "rayon")]
mod threads;
mod triplets;
mod views;

/// `[0, 1, 2, …]`
fn counting<const N: usize>() -> [i32; N] {
    std::array::from_fn(|i| i as i32)
}

/// A grid that holds `10 * row + column`.
fn grid<const H: usize, const W: usize>() -> [[i32; W]; H] {
    std::array::from_fn(|row| std::array::from_fn(|column| (10 * row + column) as i32))
}

/// The text of the error that a `try_section!` gave.
#[track_caller]
fn refusal<T>(result: Result<T, stridewise::Error>) -> String {
    result.err().expect("it was accepted").to_string()
}
