//! Hands halves of a nest to rayon. Without that feature there is one thread.

use super::pass::Outcome;

/// Fewer values than this take less time than waking a thread.
const PIECE: usize = 1 << 13;

/// Into how many pieces to cut the computing of that many values. Several for each thread even out
/// their speeds.
pub(super) fn pieces(work: usize) -> usize {
    #[cfg(feature = "rayon")]
    let threads = rayon::current_num_threads();
    #[cfg(not(feature = "rayon"))]
    let threads = 1;
    if threads == 1 { 1 } else { (work / PIECE).clamp(1, 4 * threads) }
}

/// Runs both, on two threads if `in_parallel`, and gives the first error.
///
/// # Safety
/// If `in_parallel`, the two may run at once, on any threads.
pub(super) unsafe fn join(
    in_parallel: bool,
    mut first: impl FnMut() -> Outcome,
    mut second: impl FnMut() -> Outcome,
) -> Outcome {
    #[cfg(feature = "rayon")]
    if in_parallel {
        struct Sendable<'a>(&'a mut dyn FnMut() -> Outcome);
        // SAFETY: the caller's.
        unsafe impl Send for Sendable<'_> {}
        let (first, second) = (Sendable(&mut first), Sendable(&mut second));
        let run = |half: Sendable<'_>| half.0();
        let (first, second) = rayon::join(move || run(first), move || run(second));
        return first.and(second);
    }
    let _ = in_parallel;
    first().and_then(|()| second())
}
