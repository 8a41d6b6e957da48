//! The size and bounds of a layout, worked out once from those of its children.
//!
//! Every stored quantity fits `isize`, and so does each byte displacement and stride that places
//! data. Arguments that place neither data nor a marker are never multiplied, so may be anything.

use super::signature::TypeSignature;
use super::tree::{Kind, Layout, Order, Summary};
use crate::describe::Error;

/// How many constructors may lie between a layout and its deepest scalar.
const MAX_DEPTH: usize = 64;

impl Summary {
    /// The summary of `kind`, whose arguments have been checked.
    pub(super) const fn of(kind: &Kind) -> Result<Self, Error> {
        let map = attempt!(Typemap::of(kind));
        let data = if let Some(data) = map.data { data } else { Bounds { lower: 0, upper: 0 } };
        attempt!(fit("highest offset", data.upper));
        let mut summary = Self {
            size: map.size as usize,
            lb: 0,
            extent: 0,
            true_lb: attempt!(fit("lowest offset", data.lower)),
            true_extent: attempt!(fit("true extent", data.upper - data.lower)),
            single_run: map.single_run,
            marked: map.markers.is_some(),
            depth: 0,
            signature: TypeSignature::EMPTY,
            widths: 0,
            checked: false,
            encoded: false,
            skips: 0,
            opaque_alignments: 0,
        };
        summary.add_scalars(kind);
        if summary.depth as usize > MAX_DEPTH {
            return Err(Error::TooDeep { depth: summary.depth as usize, limit: MAX_DEPTH });
        }
        let bounds = match map.markers {
            Some(markers) => markers,
            None if summary.size == 0 => data,
            None => {
                let widest = 1 << summary.widths.ilog2();
                let padded = (summary.true_extent as u128).next_multiple_of(widest);
                Bounds { lower: data.lower, upper: data.lower + padded as i128 }
            }
        };
        attempt!(fit("upper bound", bounds.upper));
        summary.lb = attempt!(fit("lower bound", bounds.lower));
        summary.extent = attempt!(fit("extent", bounds.upper - bounds.lower));
        Ok(summary)
    }

    /// Takes in what displacements do not change, once the size of `kind` is known.
    const fn add_scalars(&mut self, kind: &Kind) {
        if let Kind::Scalar(scalar) = *kind {
            (self.signature, self.widths) = (TypeSignature::of(scalar), self.size as u8);
        }
        let (children, mut index) = (kind.children(), 0);
        while index < children.len() {
            let child = &children[index].summary;
            let size = match kind {
                Kind::Struct { blocklens, .. } => blocklens[index] * child.size,
                _ => self.size,
            };
            if size > 0 {
                self.signature = self.signature.then(child.signature.repeat(size / child.size));
                self.widths |= child.widths;
                self.checked |= child.checked;
                self.encoded |= child.encoded;
                self.opaque_alignments |= child.opaque_alignments;
            }
            self.skips |= child.skips;
            if child.depth >= self.depth {
                self.depth = child.depth + 1;
            }
            index += 1;
        }
    }
}

/// `count` times `each`.
#[inline]
const fn times(what: &'static str, count: i128, each: isize) -> Result<isize, Error> {
    // A count beyond `isize` overflows unless there is nothing to count.
    match (count as isize).checked_mul(each) {
        Some(product) if count as isize as i128 == count || each == 0 => Ok(product),
        _ => Err(Error::Overflow { what, count, each: each as i128 }),
    }
}

#[inline]
const fn fit(what: &'static str, value: i128) -> Result<isize, Error> {
    if value as isize as i128 == value {
        Ok(value as isize)
    } else {
        Err(Error::Overflow { what, count: 1, each: value })
    }
}

/// The least lower and greatest upper bound of some entries. They are sums of `isize`s, a few
/// for each axis, and so cannot overflow.
#[derive(Clone, Copy)]
struct Bounds {
    lower: i128,
    upper: i128,
}

impl Bounds {
    #[inline]
    const fn new(lower: isize, extent: isize) -> Option<Self> {
        Some(Self { lower: lower as i128, upper: lower as i128 + extent as i128 })
    }

    #[inline]
    const fn moved(bounds: Option<Self>, lower: i128, upper: i128) -> Option<Self> {
        let Some(old) = bounds else { return None };
        Some(Self { lower: old.lower + lower, upper: old.upper + upper })
    }

    #[inline]
    const fn hull(a: Option<Self>, b: Option<Self>) -> Option<Self> {
        match (a, b) {
            (Some(a), Some(b)) => Some(Self {
                lower: if a.lower < b.lower { a.lower } else { b.lower },
                upper: if a.upper > b.upper { a.upper } else { b.upper },
            }),
            (only, None) | (None, only) => only,
        }
    }
}

/// All that bounds depend on in one of the standard's typemaps.
#[derive(Clone, Copy)]
struct Typemap {
    size: isize,
    data: Option<Bounds>,
    markers: Option<Bounds>,
    single_run: bool,
}

impl Typemap {
    const EMPTY: Self = Self { size: 0, data: None, markers: None, single_run: true };

    const fn of(kind: &Kind) -> Result<Self, Error> {
        match *kind {
            Kind::Scalar(scalar) => {
                let size = scalar.size() as isize;
                Ok(Self { size, data: Bounds::new(0, size), ..Self::EMPTY })
            }
            Kind::Contiguous { count, of } => Self::block(count, of),
            Kind::Vector { count: 0, .. } | Kind::Hvector { count: 0, .. } => Ok(Self::EMPTY),
            Kind::Vector { count, blocklen, stride, of } => {
                attempt!(Self::block(blocklen, of)).repeat(count, stride as i128, of.extent())
            }
            Kind::Hvector { count, blocklen, stride, of } => {
                attempt!(Self::block(blocklen, of)).repeat(count, stride as i128, 1)
            }
            Kind::Indexed { blocklens, displs, of } => {
                Self::list(blocklens, displs, of.extent(), of)
            }
            Kind::Hindexed { blocklens, displs, of } => Self::list(blocklens, displs, 1, of),
            Kind::IndexedBlock { blocklen, displs, of } => {
                Self::list(&[blocklen], displs, of.extent(), of)
            }
            Kind::HindexedBlock { blocklen, displs, of } => Self::list(&[blocklen], displs, 1, of),
            Kind::Struct { blocklens, displs, types } => Self::members(blocklens, displs, types),
            Kind::Subarray { sizes, order, of, .. }
            | Kind::Darray { gsizes: sizes, order, of, .. } => Self::grid(kind, sizes, order, of),
            Kind::Resized { of, lb, extent } => {
                Ok(Self { markers: Bounds::new(lb, extent), ..Self::child(of) })
            }
        }
    }

    #[inline]
    const fn child(layout: &Layout) -> Self {
        let Summary { size, lb, extent, true_lb, true_extent, single_run, marked, .. } =
            layout.summary;
        let data = if size > 0 { Bounds::new(true_lb, true_extent) } else { None };
        let markers = if marked { Bounds::new(lb, extent) } else { None };
        Self { size: size as isize, data, markers, single_run }
    }

    #[inline]
    const fn block(count: usize, of: &Layout) -> Result<Self, Error> {
        Self::child(of).repeat(count, 1, of.extent())
    }

    const fn members(
        blocklens: &[usize],
        displs: &[isize],
        types: &[&Layout],
    ) -> Result<Self, Error> {
        let (mut all, mut index) = (Self::EMPTY, 0);
        while index < types.len() {
            let block = attempt!(Self::block(blocklens[index], types[index]));
            all = attempt!(all.then(attempt!(block.shift(displs[index] as i128, 1))));
            index += 1;
        }
        Ok(all)
    }

    /// A block at each of `displs`, counted in `unit`s. A lone length serves all blocks.
    ///
    /// Such lists run to millions, so the loop finds only the lowest and highest start of an item.
    const fn list(
        blocklens: &[usize],
        displs: &[isize],
        unit: isize,
        of: &Layout,
    ) -> Result<Self, Error> {
        let mut map = Self::child(of);
        let (mut lowest, mut highest, mut items) = (i128::MAX, i128::MIN, 0);
        let (mut adjacent, mut next, mut index) = (true, 0, 0);
        let count = if map.is_empty() { 0 } else { displs.len() };
        while index < count {
            let len = blocklens[if blocklens.len() == 1 { 0 } else { index }] as i128;
            if len > 0 {
                let first = attempt!(times("displacement", displs[index] as i128, unit)) as i128;
                let last = first + attempt!(times("extent", len - 1, of.extent())) as i128;
                let (low, high) = if last < first { (last, first) } else { (first, last) };
                lowest = if low < lowest { low } else { lowest };
                highest = if high > highest { high } else { highest };
                adjacent &= (items == 0 || first == next) && (len == 1 || of.extent() == map.size);
                (next, items) = (last + map.size as i128, items + len);
            }
            index += 1;
        }
        if items == 0 {
            return Ok(Self::EMPTY);
        }
        map.single_run &= adjacent || map.size == 0;
        map.size = attempt!(times("size", items, map.size));
        Ok(map.moved(lowest, highest))
    }

    /// The part of an array of `sizes` that `kind` selects, marked with the whole array's bounds.
    const fn grid(kind: &Kind, sizes: &[usize], order: Order, of: &Layout) -> Result<Self, Error> {
        let (mut map, mut stride) = (Self { markers: None, ..Self::child(of) }, of.extent());
        // One empty axis empties the whole, however large the product of the others.
        let mut axis = 0;
        while axis < sizes.len() {
            if kind.share(axis).is_empty() {
                map = Self::EMPTY;
            }
            if sizes[axis] == 0 {
                stride = 0;
            }
            axis += 1;
        }
        let mut done = 0;
        while done < sizes.len() {
            let axis = if matches!(order, Order::C) { sizes.len() - 1 - done } else { done };
            let next_stride = attempt!(times("extent", sizes[axis] as i128, stride));
            let share = kind.share(axis);
            let mut whole = Self::EMPTY;
            if share.blocks > 0 {
                whole = attempt!(map.repeat(share.block, 1, stride));
                whole = attempt!(whole.repeat(share.blocks, share.period as i128, stride));
            }
            let mut tail = Self::EMPTY;
            if share.tail > 0 {
                tail = attempt!(map.repeat(share.tail, 1, stride));
                tail = attempt!(tail.shift((share.blocks * share.period) as i128, stride));
            }
            map = attempt!(attempt!(whole.then(tail)).shift(share.first as i128, stride));
            (stride, done) = (next_stride, done + 1);
        }
        Ok(Self { markers: Bounds::new(0, stride), ..map })
    }

    #[inline]
    const fn is_empty(&self) -> bool {
        self.data.is_none() && self.markers.is_none()
    }

    #[inline]
    const fn moved(mut self, lower: i128, upper: i128) -> Self {
        self.data = Bounds::moved(self.data, lower, upper);
        self.markers = Bounds::moved(self.markers, lower, upper);
        self
    }

    /// This map, `displacement` times `unit` bytes further on.
    #[inline]
    const fn shift(self, displacement: i128, unit: isize) -> Result<Self, Error> {
        if self.is_empty() {
            return Ok(self);
        }
        let bytes = attempt!(times("displacement", displacement, unit)) as i128;
        Ok(self.moved(bytes, bytes))
    }

    /// `count` copies of this map, `stride` times `unit` bytes apart.
    #[inline]
    const fn repeat(mut self, count: usize, stride: i128, unit: isize) -> Result<Self, Error> {
        if count == 0 || self.is_empty() {
            return Ok(Self::EMPTY);
        } else if count == 1 {
            return Ok(self);
        }
        let step = attempt!(times("stride", stride, unit));
        self.single_run &= self.size == 0 || self.size == step;
        self.size = attempt!(times("size", count as i128, self.size));
        let last = attempt!(times("extent", count as i128 - 1, step)) as i128;
        Ok(if last < 0 { self.moved(last, 0) } else { self.moved(0, last) })
    }

    /// This map followed by `next`.
    #[inline]
    const fn then(self, next: Self) -> Result<Self, Error> {
        let adjacent = match (self.data, next.data) {
            (Some(first), Some(second)) => first.upper == second.lower,
            _ => true,
        };
        Ok(Self {
            size: attempt!(fit("size", self.size as i128 + next.size as i128)),
            data: Bounds::hull(self.data, next.data),
            markers: Bounds::hull(self.markers, next.markers),
            single_run: self.single_run && next.single_run && adjacent,
        })
    }
}
