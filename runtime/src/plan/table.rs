//! A list of irregular runs, and the same runs cut into moves of fixed widths.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::ops::Range;
use core::sync::atomic::{AtomicBool, Ordering};

use once_cell::race::OnceBox;

use super::segment::Segment;

/// The widest move.
const WIDEST: usize = 32;
/// Runs longer than this on average gain nothing from being cut up.
const SHORT: usize = 96;
/// Among short runs, one this long is still copied whole.
const LONG: usize = 256;
/// A table of up to this many runs is cut into moves when it is made.
const CUT_AT_ONCE: usize = 4096;
/// Moves are grouped by width within this many runs, so that a long table is still one pass.
pub(super) const GROUP: usize = 256;

/// One move of its batch's width, by its offsets in the data and in the packed bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Move {
    pub(crate) data: i32,
    pub(crate) packed: u32,
}

/// Some of a table's moves, all `width` bytes wide.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Batch {
    pub(crate) width: usize,
    pub(crate) moves: Range<usize>,
}

/// Two or more runs, the first at offset 0.
pub(crate) struct Table {
    pub(crate) size: usize,
    pub(crate) span: Range<isize>,
    pub(crate) segments: Vec<Segment>,
    cut: OnceBox<MoveTable>,
    was_moved: AtomicBool,
}

/// The runs of a [`Table`] as moves, grouped by width, but for the long ones.
pub(crate) struct MoveTable {
    pub(crate) batches: Vec<Batch>,
    pub(crate) moves: Vec<Move>,
    pub(crate) long: Vec<Segment>,
}

impl Table {
    /// The table of `segments`, which it moves so that the first is at offset 0.
    pub(super) fn new(mut segments: Vec<Segment>) -> Self {
        segments.shrink_to_fit();
        let first = segments[0].offset;
        let (mut size, mut span) = (0, 0..0);
        for segment in &mut segments {
            segment.offset -= first;
            size += segment.len;
            span = span.start.min(segment.offset)..span.end.max(segment.end());
        }
        let table = Self { size, span, segments, cut: OnceBox::new(), was_moved: false.into() };
        if table.has_short_runs() && table.segments.len() <= CUT_AT_ONCE {
            table.cut();
        }
        table
    }

    /// Whether the runs gain from being cut into moves, and lie close enough for a [`Move`].
    #[inline]
    pub(crate) fn has_short_runs(&self) -> bool {
        self.size <= self.segments.len().saturating_mul(SHORT)
            && self.size.max(self.span.len()) <= i32::MAX as usize
    }

    /// The moves for a copy of this many `leaves`. Cutting costs more than one use saves, so a long
    /// table has none until it is used again.
    #[inline]
    pub(crate) fn moves(&self, leaves: usize) -> Option<&MoveTable> {
        let is_reused = || leaves > 1 || self.was_moved.swap(true, Ordering::Relaxed);
        self.cut.get().or_else(|| is_reused().then(|| self.cut()))
    }

    fn cut(&self) -> &MoveTable {
        debug_assert!(self.has_short_runs());
        self.cut.get_or_init(|| Box::new(MoveTable::of(&self.segments)))
    }
}

impl MoveTable {
    pub(super) fn of(segments: &[Segment]) -> Self {
        let is_short = |run: &&Segment| run.len < LONG;
        let count = |run: &Segment| Cut::of(run.len).whole + usize::from(Cut::of(run.len).has_tail);
        let spare: usize = segments.iter().filter(is_short).map(count).sum();
        let mut moves = alloc::vec![Move { data: 0, packed: 0 }; spare + 1];
        let (mut batches, mut end) = (Vec::<Batch>::new(), 0);
        for group in segments.chunks(GROUP).map(|group| group.iter().filter(is_short)) {
            // First how many moves each width has, and then where its next one goes.
            let mut next = [0; WIDEST.ilog2() as usize + 1];
            for cut in group.clone().map(|run| Cut::of(run.len)) {
                next[cut.class] += cut.whole;
                next[cut.tail_class] += usize::from(cut.has_tail);
            }
            for (class, next) in next.iter_mut().enumerate().filter(|(_, count)| **count > 0) {
                (*next, end) = (end, end + *next);
                match batches.last_mut() {
                    Some(last) if last.width == 1 << class => last.moves.end = end,
                    _ => batches.push(Batch { width: 1 << class, moves: *next..end }),
                }
            }
            for run in group {
                let cut = Cut::of(run.len);
                let at = |skip: usize| Move {
                    data: (run.offset + skip as isize) as i32,
                    packed: (run.start + skip) as u32,
                };
                for index in 0..cut.whole {
                    moves[next[cut.class] + index] = at(index << cut.class);
                }
                next[cut.class] += cut.whole;
                // Irregular lengths would defeat a branch, so a tail that is not needed is
                // written to a spare place.
                let place =
                    core::hint::select_unpredictable(cut.has_tail, next[cut.tail_class], spare);
                moves[place] = at(run.len - (1 << cut.tail_class));
                next[cut.tail_class] += usize::from(cut.has_tail);
            }
        }
        moves.pop();
        Self {
            batches,
            moves,
            long: segments.iter().filter(|run| !is_short(run)).copied().collect(),
        }
    }
}

/// How a run is covered: by the widest moves that fit, and then by the narrowest that reaches its
/// end, overlapping if it must. A class is the logarithm of a width.
struct Cut {
    class: usize,
    whole: usize,
    has_tail: bool,
    tail_class: usize,
}

impl Cut {
    #[inline]
    fn of(len: usize) -> Self {
        let class = (len.min(WIDEST) | 1).ilog2() as usize;
        let rest = len & ((1 << class) - 1);
        let tail_class = ((2 * rest).saturating_sub(1) | 1).ilog2() as usize;
        Self { class, whole: len >> class, has_tail: rest > 0, tail_class }
    }
}
