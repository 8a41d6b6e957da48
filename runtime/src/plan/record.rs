//! The runs of one Rust value, built in `const` from its layout.

use super::segment::Segment;
use crate::describe::{Kind, Layout, Run};

/// The most runs that a record lists. One with more finds them in its layout.
const LISTED: usize = 16;

/// Moves `count` records, `stride` apart from `data` on, to or from `packed` by per-field code.
pub(crate) type RecordLoop = unsafe fn(data: *mut u8, stride: isize, count: usize, packed: *mut u8);

/// A type whose fields make more than one run, or are encoded.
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
        if layout.has_encoded() {
            return Self { layout, pack, unpack, segments, listed: None };
        }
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

    /// The piece that holds packed byte `position`, if that is an encoded value.
    pub(crate) fn encoded_at(&self, position: usize) -> Option<Piece<'static>> {
        let piece = self.layout.has_encoded().then(|| piece_at(self.layout, position))?;
        piece.layout.encoding().map(|_| piece)
    }
}

/// A part of a record that is one run, or one encoded value.
#[derive(Clone, Copy)]
pub(crate) struct Piece<'a> {
    pub(crate) layout: &'a Layout<'a>,
    /// Where its displacement 0 lies in the record.
    pub(crate) offset: isize,
    /// How many of its packed bytes come before the one that was asked for.
    pub(crate) skip: usize,
}

/// From packed byte `position` to the end of its piece, which is not encoded.
const fn run_at(layout: &Layout<'_>, position: usize) -> Run {
    let Piece { layout, offset, skip } = piece_at(layout, position);
    assert!(layout.is_single_run(), "an encoded value has no runs");
    Run { offset: offset + layout.true_lb() + skip as isize, len: layout.size() - skip }
}

/// The piece that holds packed byte `position` of back-to-back copies of the layout of a Rust type.
/// Those use only the kinds below, and lie within the type's size.
const fn piece_at<'a>(layout: &'a Layout<'a>, position: usize) -> Piece<'a> {
    let (index, mut skip) = (position / layout.size(), position % layout.size());
    let (shift, piece) = match layout.kind() {
        _ if layout.is_single_run() || layout.encoding().is_some() => {
            (0, Piece { layout, offset: 0, skip })
        }
        Kind::Contiguous { of, .. } | Kind::Resized { of, .. } => (0, piece_at(of, skip)),
        Kind::Struct { blocklens, displs, types } => {
            let mut member = 0;
            while skip >= blocklens[member] * types[member].size() {
                skip -= blocklens[member] * types[member].size();
                member += 1;
            }
            (displs[member], piece_at(types[member], skip))
        }
        _ => panic!("the layout of a `Datatype` is made of scalars, arrays and structs"),
    };
    Piece { offset: index as isize * layout.extent() + shift + piece.offset, ..piece }
}
