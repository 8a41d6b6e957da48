//! A list of irregular runs, and the same runs cut into moves of fixed widths.

use alloc::vec::Vec;
use core::ops::Range;

use super::segment::Segment;

/// The widest move.
const WIDEST: usize = 32;
/// Runs longer than this on average gain nothing from being cut up.
const SHORT: usize = 96;
/// Moves are grouped by width within this many runs, so that a long table is still one pass.
const GROUP: usize = 256;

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
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Table {
    pub(crate) size: usize,
    pub(crate) span: Range<isize>,
    pub(crate) segments: Vec<Segment>,
    /// Empty if the runs are long, or too far apart for a [`Move`].
    pub(crate) batches: Vec<Batch>,
    pub(crate) moves: Vec<Move>,
}

impl Table {
    /// The table of `segments`, which it moves so that the first is at offset 0.
    pub(super) fn new(mut segments: Vec<Segment>) -> Self {
        segments.shrink_to_fit();
        let (first, count) = (segments[0].offset, segments.len());
        let (mut size, mut span) = (0, 0..0);
        for segment in &mut segments {
            segment.offset -= first;
            size += segment.len;
            span = span.start.min(segment.offset)..span.end.max(segment.end());
        }
        let mut table = Self { size, span, segments, batches: Vec::new(), moves: Vec::new() };
        if size / count <= SHORT && size.max(table.span.len()) <= i32::MAX as usize {
            table.cut_into_moves();
        }
        table
    }

    /// Cuts the runs into moves, and groups those by width.
    fn cut_into_moves(&mut self) {
        let count = |run: &Segment| Cut::of(run.len).whole + usize::from(Cut::of(run.len).has_tail);
        let spare: usize = self.segments.iter().map(count).sum();
        self.moves = alloc::vec![Move { data: 0, packed: 0 }; spare + 1];
        let mut end = 0;
        for group in self.segments.chunks(GROUP) {
            // First how many moves each width has, and then where its next one goes.
            let mut next = [0; WIDEST.ilog2() as usize + 1];
            for cut in group.iter().map(|run| Cut::of(run.len)) {
                next[cut.class] += cut.whole;
                next[cut.tail_class] += usize::from(cut.has_tail);
            }
            for (class, next) in next.iter_mut().enumerate().filter(|(_, count)| **count > 0) {
                (*next, end) = (end, end + *next);
                match self.batches.last_mut() {
                    Some(last) if last.width == 1 << class => last.moves.end = end,
                    _ => self.batches.push(Batch { width: 1 << class, moves: *next..end }),
                }
            }
            for run in group {
                let cut = Cut::of(run.len);
                let at = |skip: usize| Move {
                    data: (run.offset + skip as isize) as i32,
                    packed: (run.start + skip) as u32,
                };
                for index in 0..cut.whole {
                    self.moves[next[cut.class] + index] = at(index << cut.class);
                }
                next[cut.class] += cut.whole;
                // Irregular lengths would defeat a branch, so a tail that is not needed is
                // written to a spare place.
                let place =
                    core::hint::select_unpredictable(cut.has_tail, next[cut.tail_class], spare);
                self.moves[place] = at(run.len - (1 << cut.tail_class));
                next[cut.tail_class] += usize::from(cut.has_tail);
            }
        }
        self.moves.pop();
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
