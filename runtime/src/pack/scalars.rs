//! The scalars in packed bytes: where each starts, reversing them, and checking their values.
//!
//! Moving bytes ignores types, so that runs merge as far as they can. What does depend on types is
//! done here, on the packed side, where only the order of the scalars matters.

use crate::describe::layout::encoding::{MAX_ENCODED, Variants};
use crate::describe::layout::values::bits;
use crate::describe::{Error, Kind, Layout};

/// The widest scalar.
pub(super) const WIDEST: usize = 16;
/// The size of the stack buffer through which bytes pass to be changed or checked on the way.
pub(super) const STAGE: usize = MAX_ENCODED;
/// Records are taken this many bytes at a time, so that each member finds them in the cache.
const BATCH: usize = 8192;

/// The scalar, struct or encoded value that `layout` repeats.
pub(super) fn repeated<'a>(mut layout: &'a Layout<'a>) -> &'a Layout<'a> {
    while !matches!(layout.kind(), Kind::Scalar(_) | Kind::Struct { .. })
        && layout.encoding().is_none()
    {
        layout = layout.kind().children()[0];
    }
    layout
}

/// Goes down from copies of `layout` towards their packed byte `position`, as far as a scalar, an
/// encoded value or a layout that `suffices`. Gives that, and how many of its bytes come before the position.
pub(super) fn descend<'a>(
    layout: &'a Layout<'a>,
    position: usize,
    suffices: impl Fn(&Layout<'_>) -> bool,
) -> (&'a Layout<'a>, usize) {
    let layout = repeated(layout);
    let skip = position % layout.size();
    match if suffices(layout) { None } else { layout.members_from(skip).next() } {
        Some((member, _, of)) => descend(of, skip - member.start, suffices),
        None => (layout, skip),
    }
}

/// The width of the scalar at packed byte `position` of copies of `layout`, which has no encoded value, and
/// how many of the `left` bytes from there are known to have that width.
#[cfg(feature = "alloc")]
pub(super) fn alike(layout: &Layout<'_>, position: usize, left: usize) -> (usize, usize) {
    if let Some(width) = layout.uniform_width() {
        return (width, left);
    }
    let layout = repeated(layout);
    let skip = position % layout.size();
    let (member, size, of) = layout.members_from(skip).next().expect("only a struct mixes widths");
    alike(of, skip - member.start, member.start + size - skip)
}

/// The scalar that holds some packed byte. An encoded value counts as one scalar, which is checked.
#[derive(Clone, Copy)]
pub(super) struct Enclosing {
    /// How many of its bytes come before that one.
    pub(super) skip: usize,
    pub(super) width: usize,
    pub(super) is_checked: bool,
}

/// The scalar that holds packed byte `position` of back-to-back copies of `layout`.
pub(super) fn enclosing(layout: &Layout<'_>, position: usize) -> Enclosing {
    let (alike, skip) =
        descend(layout, position, |of| of.uniform_width().is_some() && !of.is_checked());
    let width = match alike.encoding() {
        Some(_) => alike.size(),
        None => alike.uniform_width().expect("a scalar has one width"),
    };
    Enclosing { skip: skip % width, width, is_checked: alike.is_checked() }
}

/// `count` like scalars, `stride` apart from byte `at` of a buffer.
#[derive(Clone, Copy)]
struct Column {
    at: usize,
    count: usize,
    stride: usize,
}

/// Something done to scalars, a column at a time.
trait Visitor {
    /// Whether there is nothing to do anywhere in `layout`.
    fn skips(layout: &Layout<'_>) -> bool;
    /// The width of the scalars of `layout`, if they can all be treated alike.
    fn width(layout: &Layout<'_>) -> Option<usize>;
    fn visit(&mut self, layout: &Layout<'_>, width: usize, column: Column);
    /// Visits the tag at `at` of the enum `layout`, and gives the number of its variant.
    fn tag(&mut self, layout: &Layout<'_>, variants: Variants, at: usize) -> Option<usize>;

    /// Visits bytes `from..from + len` of copies of `layout`, which lie at `at` in the buffer and
    /// split no scalar that matters.
    fn range(&mut self, layout: &Layout<'_>, from: usize, mut at: usize, len: usize) {
        let layout = repeated(layout);
        if Self::skips(layout) {
            return;
        }
        if let Some(width) = Self::width(layout) {
            return self.visit(layout, width, Column { at, count: len / width, stride: width });
        }
        let (stride, end) = (layout.size(), at + len);
        if layout.encoding().is_some() {
            return self.records(layout, Column { at, count: len / stride, stride });
        }
        let mut skip = from % stride;
        while at < end {
            let count = if skip == 0 { (end - at).min(BATCH) / stride } else { 0 };
            if count > 1 {
                self.records(layout, Column { at, count, stride });
                at += count * stride;
                continue;
            }
            let stop = stride.min(skip + end - at);
            for (member, size, of) in
                layout.members_from(skip).take_while(|each| each.0.start < stop)
            {
                let (low, high) = (member.start.max(skip), stop.min(member.start + size));
                self.range(of, low - member.start, at + (low - skip), high - low);
            }
            (at, skip) = (at + (stop - skip), 0);
        }
    }

    /// Visits the encoded value at `at`.
    fn encoded(&mut self, layout: &Layout<'_>, variants: Option<Variants>, at: usize) {
        let Some(variants) = variants else {
            return self.range(layout.kind().children()[0], 0, at, layout.size());
        };
        let fields = self.tag(layout, variants, at).map(|number| variants.fields[number]);
        if let Some(fields) = fields.filter(|fields| fields.size() > 0) {
            self.range(fields, 0, at + variants.tag_width, fields.size());
        }
    }

    /// Visits a column of whole copies of `layout`: encoded values, or a struct one member after another.
    fn records(&mut self, layout: &Layout<'_>, records: Column) {
        if let Some(encoding) = layout.encoding() {
            let starts = (records.at..).step_by(records.stride).take(records.count);
            return starts.for_each(|at| self.encoded(layout, encoding.variants, at));
        }
        for (member, size, of) in layout.members_from(0) {
            let (start, of) = (records.at + member.start, repeated(of));
            if Self::skips(of) {
                continue;
            }
            let width = Self::width(of);
            let step = width.unwrap_or(of.size());
            if size / step > records.count {
                for record in 0..records.count {
                    self.range(of, 0, start + record * records.stride, size);
                }
                continue;
            }
            for at in (start..).step_by(step).take(size / step) {
                match width {
                    Some(width) => self.visit(of, width, Column { at, ..records }),
                    None => self.records(of, Column { at, ..records }),
                }
            }
        }
    }
}

struct Reverser<'a> {
    /// Whether the scalars' bytes are in the other order to begin with.
    is_swapped: bool,
    bytes: &'a mut [u8],
}

impl Visitor for Reverser<'_> {
    fn skips(layout: &Layout<'_>) -> bool {
        layout.uniform_width() == Some(1)
    }

    fn width(layout: &Layout<'_>) -> Option<usize> {
        layout.uniform_width()
    }

    fn visit(&mut self, _: &Layout<'_>, width: usize, Column { at, count, stride }: Column) {
        let bytes = &mut self.bytes[at..][..(count - 1) * stride + width];
        macro_rules! reverse {
            ($int:ty) => {{
                let swap = |scalar: &mut [u8; size_of::<$int>()]| {
                    *scalar = <$int>::from_ne_bytes(*scalar).swap_bytes().to_ne_bytes();
                };
                if stride == width {
                    bytes.as_chunks_mut().0.iter_mut().for_each(swap);
                } else {
                    bytes.chunks_mut(stride).filter_map(<[u8]>::first_chunk_mut).for_each(swap);
                }
            }};
        }
        match width {
            2 => reverse!(u16),
            4 => reverse!(u32),
            8 => reverse!(u64),
            _ => reverse!(u128),
        }
    }

    fn tag(&mut self, _: &Layout<'_>, variants: Variants, at: usize) -> Option<usize> {
        let tag = &mut self.bytes[at..][..variants.tag_width];
        let number = variants.find(value_of(tag, self.is_swapped));
        tag.reverse();
        number
    }
}

/// Reverses each scalar of `bytes`, which are whole scalars from byte `from` of copies of `layout`.
/// `is_swapped` says that this brings them back to native order.
pub(super) fn swap_order(layout: &Layout<'_>, from: usize, bytes: &mut [u8], is_swapped: bool) {
    let len = bytes.len();
    Reverser { is_swapped, bytes }.range(layout, from, 0, len);
}

/// The bytes of one scalar in the other order, and then zeros.
#[inline(always)]
pub(super) fn reversed(scalar: &[u8]) -> [u8; WIDEST] {
    let mut bytes = [0; WIDEST];
    bytes.iter_mut().zip(scalar.iter().rev()).for_each(|(to, from)| *to = *from);
    bytes
}

/// The bytes of one scalar as a number, zero-extended.
#[inline(always)]
pub(super) fn value_of(scalar: &[u8], is_swapped: bool) -> u128 {
    if is_swapped {
        bits(scalar).swap_bytes() >> (8 * (WIDEST - scalar.len()))
    } else {
        bits(scalar)
    }
}

struct Checker<'a> {
    /// Whether the scalars' bytes are in the other order.
    is_swapped: bool,
    bytes: &'a [u8],
    /// Where the earliest bad value so far starts, the value, and its type's name.
    first: Option<(usize, i128, &'static str)>,
}

impl Checker<'_> {
    /// Notes that the `scalar` at `at` holds `bits`, which no `type_name` may.
    fn refuse(&mut self, at: usize, scalar: &Layout<'_>, bits: u128, type_name: &'static str) {
        if self.first.is_none_or(|first| at < first.0) {
            let signed = matches!(scalar.kind(), Kind::Scalar(scalar) if scalar.is_signed());
            let unused = if signed { 8 * (WIDEST - scalar.size()) } else { 0 };
            self.first = Some((at, (bits << unused) as i128 >> unused, type_name));
        }
    }
}

impl Visitor for Checker<'_> {
    fn skips(layout: &Layout<'_>) -> bool {
        !layout.is_checked()
    }

    fn width(layout: &Layout<'_>) -> Option<usize> {
        matches!(layout.kind(), Kind::Scalar(_)).then(|| layout.size())
    }

    fn visit(&mut self, layout: &Layout<'_>, width: usize, Column { at, count, stride }: Column) {
        let bad_value = |at: usize| {
            let scalar = &self.bytes[at..at + width];
            let swapped = self.is_swapped.then(|| reversed(scalar));
            let scalar = swapped.as_ref().map_or(scalar, |bytes| &bytes[..width]);
            (!layout.accepts(scalar)).then(|| (at, bits(scalar)))
        };
        if let Some((at, bits)) = (0..count).find_map(|index| bad_value(at + index * stride)) {
            self.refuse(at, layout, bits, layout.type_name());
        }
    }

    fn tag(&mut self, layout: &Layout<'_>, variants: Variants, at: usize) -> Option<usize> {
        let tag = value_of(&self.bytes[at..][..variants.tag_width], self.is_swapped);
        let number = variants.find(tag);
        if number.is_none() {
            self.refuse(at, layout.kind().children()[0], tag, layout.type_name());
        }
        number
    }
}

/// The first value that may not be stored among `bytes`, which start at byte `from` of copies of
/// `layout` and at byte `position` of their message, and split no checked scalar.
pub(super) fn first_invalid(
    layout: &Layout<'_>,
    from: usize,
    bytes: &[u8],
    position: usize,
    big_endian: bool,
) -> Option<Error> {
    let is_swapped = big_endian && cfg!(target_endian = "little");
    let mut checker = Checker { is_swapped, bytes, first: None };
    checker.range(layout, from, 0, bytes.len());
    let (at, value, type_name) = checker.first?;
    Some(Error::InvalidValue { position: position + at, value, type_name })
}
