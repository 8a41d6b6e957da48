//! The runs of one Rust value, built in `const` from its layout.

use super::segment::Segment;
use crate::describe::{Kind, Layout, Run};

/// The most runs that a record lists. One with more finds them in its layout.
const LISTED: usize = 16;

/// Moves `count` records, `stride` apart from `data` on, to or from `packed` by per-field code.
pub(crate) type RecordLoop = unsafe fn(data: *mut u8, stride: isize, count: usize, packed: *mut u8);

/// A type whose fields make more than one run.
pub(crate) struct Record {
    pub(crate) layout: &'static Layout<'static>,
    pub(crate) pack: RecordLoop,
    pub(crate) unpack: RecordLoop,
    segments: [Segment; LISTED],
    listed: Option<usize>,
}

impl Record {
    pub(crate) const fn new(
        layout: &'static Layout<'static>,
        pack: RecordLoop,
        unpack: RecordLoop,
    ) -> Self {
        let mut segments = [Segment { offset: 0, len: 0, start: 0 }; LISTED];
        let (mut count, mut start) = (0, 0);
        while start < layout.size() {
            let Run { offset, len } = run_at(layout, start);
            if count > 0 && segments[count - 1].end() == offset {
                segments[count - 1].len += len;
            } else if count == LISTED {
                return Self { layout, pack, unpack, segments, listed: None };
            } else {
                segments[count] = Segment { offset, len, start };
                count += 1;
            }
            start += len;
        }
        Self { layout, pack, unpack, segments, listed: Some(count) }
    }

    #[inline]
    pub(super) fn segments(&self) -> Option<&[Segment]> {
        self.segments.get(..self.listed?)
    }

    pub(super) fn run_at(&self, position: usize) -> Run {
        run_at(self.layout, position)
    }
}

/// From packed byte `position` to the end of its piece, in back-to-back copies of the layout of a
/// Rust type. Those use only the kinds below, and lie within the type's size.
const fn run_at(layout: &Layout<'_>, position: usize) -> Run {
    let (index, mut position) = (position / layout.size(), position % layout.size());
    let (shift, run) = match layout.kind() {
        _ if layout.is_single_run() => {
            (layout.true_lb(), Run { offset: position as isize, len: layout.size() - position })
        }
        Kind::Contiguous { of, .. } | Kind::Resized { of, .. } => (0, run_at(of, position)),
        Kind::Struct { blocklens, displs, types } => {
            let mut member = 0;
            while position >= blocklens[member] * types[member].size() {
                position -= blocklens[member] * types[member].size();
                member += 1;
            }
            (displs[member], run_at(types[member], position))
        }
        _ => panic!("the layout of a `Datatype` is made of scalars, arrays and structs"),
    };
    Run { offset: index as isize * layout.extent() + shift + run.offset, len: run.len }
}
