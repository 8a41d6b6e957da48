//! Loops, runs and pictures of bytes, for people to read.

use core::fmt::{self, Display, Formatter};
use core::ops::Range;

use super::dataloop::{Builder, Dataloop, Leaf};
use crate::describe::{Descriptor, Run};

/// How many runs, or parts, are shown before the rest are only counted.
const SHOWN: usize = 6;
/// The picture is this many bytes wide, and at most `PICTURE` bytes in all.
const LINE: usize = 64;
const PICTURE: usize = 8 * LINE;

impl<const RANK: usize> Display for Descriptor<RANK> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (shape, strides, count) = (self.shape(), self.strides(), self.run_count());
        let (size, offset) = (self.elem_size(), self.offset());
        write!(f, "{shape:?} of {size}-byte elements at {offset}, strides {strides:?}; ")?;
        write!(f, "{count} {}", if count == 1 { "run" } else { "runs" })?;
        write_runs(f, self.runs(), count)?;
        if f.alternate() {
            write_picture(
                f,
                Builder::new(offset as isize, Leaf::Run(size)).axes(&shape, &strides),
            )?;
        }
        Ok(())
    }
}

fn write_runs(f: &mut Formatter<'_>, runs: impl Iterator<Item = Run>, count: usize) -> fmt::Result {
    for (index, run) in runs.take(SHOWN).enumerate() {
        write!(f, "{} {}..{}", if index == 0 { ":" } else { "," }, run.offset, run.end())?;
    }
    if count > SHOWN { write!(f, " and {} more", count - SHOWN) } else { Ok(()) }
}

/// Writes a line for each loop and leaf, and with `{:#}` the picture.
#[cfg(feature = "alloc")]
pub(crate) fn write_dataloop(f: &mut Formatter<'_>, dataloop: Dataloop<'_>) -> fmt::Result {
    write_tree(f, dataloop, 1, &mut (4 * SHOWN))?;
    if f.alternate() { write_picture(f, dataloop) } else { Ok(()) }
}

/// Stops listing parts once it has written `lines` leaves.
#[cfg(feature = "alloc")]
fn write_tree(
    f: &mut Formatter<'_>,
    dataloop: Dataloop<'_>,
    depth: usize,
    lines: &mut usize,
) -> fmt::Result {
    let line = |f: &mut Formatter<'_>| write!(f, "\n{:1$}", "", 2 * depth);
    if let Some((outer, inner)) = dataloop.split_outer() {
        line(f)?;
        write!(f, "{} times, {} bytes apart", outer.len, outer.strides)?;
        return write_tree(f, inner, depth + 1, lines);
    }
    *lines = lines.saturating_sub(1);
    if let Leaf::Parts(parts) = dataloop.leaf {
        for (index, part) in parts.parts.iter().enumerate() {
            if index == SHOWN || *lines == 0 {
                line(f)?;
                return write!(f, "and {} more parts", parts.parts.len() - index);
            }
            write_tree(f, part.node.dataloop().shifted(dataloop.offset), depth, lines)?;
        }
        return Ok(());
    }
    line(f)?;
    let run = |offset: isize, len| Run { offset: dataloop.offset + offset, len };
    match dataloop.leaf.segments() {
        Some(segments) => {
            write!(f, "{} runs", segments.len())?;
            write_runs(f, segments.iter().map(|each| run(each.offset, each.len)), segments.len())
        }
        None if dataloop.size() == 0 => f.write_str("no runs"),
        None => write!(f, "1 run: {}..{}", dataloop.offset, run(0, dataloop.size()).end()),
    }
}

/// Draws the start of the span: `#` for a selected byte and `.` for a gap.
fn write_picture(f: &mut Formatter<'_>, dataloop: Dataloop<'_>) -> fmt::Result {
    let span = dataloop.span();
    let window = span.start..span.start + span.len().min(PICTURE) as isize;
    let mut canvas = Canvas { window, cells: [false; PICTURE], effort: 1 << 20, cut: false };
    canvas.paint(dataloop);
    for (line, cells) in canvas.cells[..canvas.window.len()].chunks(LINE).enumerate() {
        write!(f, "\n{:>8} ", span.start + (line * LINE) as isize)?;
        cells.iter().try_for_each(|&selected| f.write_str(if selected { "#" } else { "." }))?;
    }
    if canvas.cut {
        f.write_str("\n         (too many repeats to draw them all)")?;
    }
    match span.len() - canvas.window.len() {
        0 => Ok(()),
        rest => write!(f, "\n         and {rest} more bytes, up to {}", span.end),
    }
}

struct Canvas {
    window: Range<isize>,
    cells: [bool; PICTURE],
    /// How many more dataloops and runs may be visited.
    effort: usize,
    /// Whether something in the window was left out for want of effort.
    cut: bool,
}

impl Canvas {
    /// The window starts at the lowest byte, so only the steps that lie lowest can reach it.
    fn paint(&mut self, dataloop: Dataloop<'_>) {
        let lowest = dataloop.span().start;
        self.effort = self.effort.saturating_sub(1);
        if lowest >= self.window.end {
            return;
        } else if self.effort == 0 {
            self.cut = true;
            return;
        }
        if let Some((outer, inner)) = dataloop.split_outer() {
            let room = (self.window.end - lowest - 1) as usize;
            let steps = room.checked_div(outer.strides.unsigned_abs()).unwrap_or(0) + 1;
            for step in 0..steps.min(outer.len) {
                let step = if outer.strides < 0 { outer.len - 1 - step } else { step };
                self.paint(inner.shifted(outer.after(0, step)));
            }
            return;
        }
        match (dataloop.leaf, dataloop.leaf.segments()) {
            #[cfg(feature = "alloc")]
            (Leaf::Parts(parts), _) => {
                parts
                    .parts
                    .iter()
                    .for_each(|part| self.paint(part.node.dataloop().shifted(dataloop.offset)));
            }
            (_, Some(segments)) => {
                self.effort = self.effort.saturating_sub(segments.len());
                segments.iter().for_each(|each| self.mark(dataloop.offset + each.offset, each.len));
            }
            (leaf, None) => self.mark(dataloop.offset, leaf.size()),
        }
    }

    fn mark(&mut self, offset: isize, len: usize) {
        let start = (offset - self.window.start) as usize;
        self.cells.iter_mut().skip(start).take(len).for_each(|cell| *cell = true);
    }
}
