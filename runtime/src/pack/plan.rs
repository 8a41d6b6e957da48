//! A committed layout.

use alloc::boxed::Box;
use alloc::sync::Arc;
use core::fmt;
use core::sync::atomic::{AtomicUsize, Ordering};

use once_cell::race::OnceBox;

use super::datatype::Datatype;
use super::fit::Fit;
use super::owned::OwnedLayout;
use super::scalars;
use crate::arch::Isa;
use crate::copy::{self, Direction};
use crate::describe::{Descriptor, Error, Kind, Layout, Run, byte_size};
use crate::nest::Axis;
use crate::plan::{self, Builder, Dataloop, Node, SwapTable};

/// A [`Layout`] in normal form, ready to move bytes. It owns its description, is cheap to clone,
/// and can be shared between threads.
///
/// `Display` shows its loops, its runs and its kernels, and `{:#}` also draws the bytes.
///
/// ```
/// use stridewise::{Layout, Pack};
///
/// // The upper triangle of a 3 by 3 matrix.
/// let plan = Layout::indexed(&[3, 2, 1], &[0, 4, 8], &Layout::U8).commit();
/// let matrix = [1u8, 2, 3, 4, 5, 6, 7, 8, 9];
/// assert_eq!(plan.over(&matrix, 0, 1)?.pack_to_vec(), [1, 2, 3, 5, 6, 9]);
/// # Ok::<(), stridewise::Error>(())
/// ```
#[derive(Clone)]
pub struct Plan(Arc<Committed>);

struct Committed {
    layout: OwnedLayout,
    node: Node,
    /// The most items so far found not to overlap, which saves asking again at every time step.
    disjoint: AtomicUsize,
    /// For the same reason, the address of the last layout of a `Datatype` on which an item was
    /// found to fit: to read, and to write.
    fitted: [AtomicUsize; 2],
    /// Made at the first big-endian use.
    swap_table: OnceBox<Option<SwapTable>>,
}

impl Layout<'_> {
    /// Normalises this layout: joins runs, folds loops and finds the stride in lists that have one.
    /// The time and memory that it takes follow the description, not the data.
    ///
    /// ```
    /// use stridewise::{Layout, Pack};
    ///
    /// let ends = Layout::vector(2, 1, 2, &Layout::U8).commit();
    /// assert_eq!(ends.over(&[1u8, 2, 3], 0, 1)?.pack_to_vec(), [1, 3]);
    /// # Ok::<(), stridewise::Error>(())
    /// ```
    ///
    /// # Panics
    /// If it holds an `Option`, an enum with fields or an `as` field, with [`Error::NoTypemap`].
    #[track_caller]
    pub fn commit(&self) -> Plan {
        if let Err(error) = self.check_typemap() {
            error.panic();
        }
        let (layout, node) = (OwnedLayout::copy_of(self), plan::commit(self));
        let (disjoint, fitted, swap_table) = Default::default();
        Plan(Arc::new(Committed { layout, node, disjoint, fitted, swap_table }))
    }
}

impl<const RANK: usize> Descriptor<RANK> {
    /// The plan that selects the same elements, each laid out as `element`. Its origin is the base
    /// of the array, and its layout is `hvector`s inside an `hindexed_block` for the offset.
    ///
    /// ```
    /// use stridewise::{Layout, Pack, section};
    ///
    /// let plan = section![<[[u8; 3]; 2]>[..][1]].descriptor().to_plan(&Layout::U8)?;
    /// assert_eq!(plan.over(&[1u8, 2, 3, 4, 5, 6], 0, 1)?.pack_to_vec(), [2, 5]);
    /// # Ok::<(), stridewise::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the extent of `element` is not the element size, it has no typemap, or the nesting
    /// gets too deep.
    pub fn to_plan(&self, element: &Layout<'_>) -> Result<Plan, Error> {
        strided(element, self.elem_size(), self.offset(), &self.shape(), &self.strides())
    }
}

/// The plan of a descriptor with these parts.
pub(super) fn strided(
    element: &Layout<'_>,
    elem_size: usize,
    offset: usize,
    shape: &[usize],
    strides: &[isize],
) -> Result<Plan, Error> {
    fn enclose(
        of: &Layout<'_>,
        shape: &[usize],
        strides: &[isize],
        offset: isize,
    ) -> Result<Plan, Error> {
        let ([shape @ .., count], [strides @ .., stride]) = (shape, strides) else {
            let placed = Kind::HindexedBlock { blocklen: 1, displs: &[offset], of };
            return Ok(Layout::try_new(placed)?.commit());
        };
        let axis = Kind::Hvector { count: *count, blocklen: 1, stride: *stride, of };
        enclose(&Layout::try_new(axis)?, shape, strides, offset)
    }
    element.check_typemap()?;
    if element.extent() != elem_size as isize {
        return Err(Error::BadArgument {
            call: "to_plan",
            argument: "the element's extent",
            entry: None,
            value: element.extent() as i128,
            rule: "the descriptor's element size is",
            limit: elem_size as i128,
        });
    }
    // An empty descriptor's other axes may be of any length and stride.
    let (shape, strides) = if shape.contains(&0) { (&[0][..], &[0][..]) } else { (shape, strides) };
    enclose(element, shape, strides, offset as isize)
}

impl Plan {
    /// The layout that was committed. It can be the child of another.
    ///
    /// ```
    /// use stridewise::Layout;
    ///
    /// let ends = Layout::vector(2, 1, 2, &Layout::U8).commit();
    /// assert_eq!(Layout::contiguous(5, ends.layout()).size(), 10);
    /// ```
    #[inline]
    pub fn layout(&self) -> &Layout<'_> {
        self.0.layout.get()
    }

    /// The longest contiguous runs of `count` items, in packing order, with offsets from the origin.
    ///
    /// ```
    /// use stridewise::{Layout, Run};
    ///
    /// let plan = Layout::indexed(&[2, 1, 1], &[0, 2, 5], &Layout::U8).commit();
    /// assert!(plan.runs(1).eq([Run { offset: 0, len: 3 }, Run { offset: 5, len: 1 }]));
    /// ```
    ///
    /// # Panics
    /// If that many items do not fit the address space.
    #[track_caller]
    pub fn runs(&self, count: usize) -> impl Iterator<Item = Run> + use<> {
        let size = match self.span(count) {
            Ok(_) => count * self.layout().size(),
            Err(error) => error.panic(),
        };
        let (plan, mut position) = (self.clone(), 0);
        Run::joined(core::iter::from_fn(move || {
            let run = (position < size)
                .then(|| plan.with_dataloop(count, |dataloop| dataloop.run_at(position)))?;
            position += run.len;
            Some(run)
        }))
    }

    /// The lowest byte of `count` items and one past the highest, if they fit the address space.
    #[inline]
    fn span(&self, count: usize) -> Result<(isize, isize), Error> {
        let layout = self.layout();
        if byte_size(count, layout.size())? == 0 {
            return Ok((0, 0));
        }
        let (low, last) = (layout.true_lb() as i128, (count - 1) as i128 * layout.extent() as i128);
        let (start, end) = (low + last.min(0), low + layout.true_extent() as i128 + last.max(0));
        match (isize::try_from(start), isize::try_from(end), isize::try_from(end - start)) {
            (Ok(start), Ok(end), Ok(_)) => Ok((start, end)),
            _ => Err(Error::Overflow {
                what: "span",
                count: count as i128,
                each: layout.extent() as i128,
            }),
        }
    }

    /// Checks that `count` items from byte `origin` lie inside a buffer of `len` bytes.
    #[inline]
    pub(crate) fn check_inside(
        &self,
        len: usize,
        origin: usize,
        count: usize,
    ) -> Result<(), Error> {
        let (start, end) = self.span(count)?;
        let (start, end) = (origin as i128 + start as i128, origin as i128 + end as i128);
        if start < end && (start < 0 || end > len as i128) {
            return Err(Error::OutsideBuffer { start, end, len });
        }
        Ok(())
    }

    /// Checks that `count` items from byte `origin` lie inside `buffer`, and reach only its fields
    /// that pack. To write a checked field, they must have its type there.
    #[inline]
    pub(super) fn check_fields<T: Datatype>(
        &self,
        buffer: &[T],
        origin: usize,
        count: usize,
        is_write: bool,
    ) -> Result<(), Error> {
        self.check_inside(size_of_val(buffer), origin, count)?;
        let is_all_data = T::LAYOUT.size() == size_of::<T>() && !T::LAYOUT.has_encoded();
        if size_of::<T>() == 0 || (is_all_data && !(is_write && T::LAYOUT.is_checked())) {
            return Ok(());
        }
        let is_whole = |bytes: usize| bytes.is_multiple_of(size_of::<T>());
        let starts_alike = count > 0
            && is_whole(origin)
            && (count == 1 || is_whole(self.layout().extent().unsigned_abs()));
        let (fitted, element) =
            (&self.0.fitted[usize::from(is_write)], core::ptr::from_ref(T::LAYOUT).addr());
        if !(starts_alike && fitted.load(Ordering::Relaxed) == element) {
            Fit::new(T::LAYOUT, is_write).block(self.layout(), count, origin)?;
        }
        if starts_alike {
            fitted.store(element, Ordering::Relaxed);
        }
        Ok(())
    }

    /// Checks that `count` items, which lie inside some buffer, hold no byte twice.
    pub(crate) fn check_disjoint(&self, count: usize) -> Result<(), Error> {
        if count > self.0.disjoint.load(Ordering::Relaxed) {
            if let Some(offset) = self.with_dataloop(count, plan::repeated_byte) {
                return Err(Error::SelfOverlap { offset });
            }
            self.0.disjoint.fetch_max(count, Ordering::Relaxed);
        }
        Ok(())
    }

    /// The moves for big-endian bytes, unless nothing is swapped, the runs are long and alike, or the CPU
    /// has no vectors.
    pub(super) fn swap_table(&self) -> Option<&SwapTable> {
        let (layout, item) = (self.layout(), self.0.node.dataloop());
        let is_plain = match layout.uniform_width() {
            Some(width) => width == 1 || copy::has_long_runs(&item),
            None => false,
        };
        if is_plain || layout.size() == 0 || cfg!(target_endian = "big") || !Isa::best().is_vector()
        {
            return None;
        }
        let period = layout.uniform_width().unwrap_or_else(|| scalars::repeated(layout).size());
        let alike = |position| scalars::alike(layout, position, usize::MAX);
        self.0.swap_table.get_or_init(|| Box::new(SwapTable::of(item, period, alike))).as_ref()
    }

    /// Calls `visit` with the dataloop of `count` items, which [`span`](Self::span) accepts.
    #[inline]
    pub(crate) fn with_dataloop<R>(
        &self,
        count: usize,
        visit: impl FnOnce(Dataloop<'_>) -> R,
    ) -> R {
        let item = self.0.node.dataloop();
        let items = Axis { len: count, strides: self.layout().extent() };
        visit(Builder::new(item.offset, item.leaf).repeat(item.axes.iter().copied().chain([items])))
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (layout, dataloop) = (self.layout(), self.0.node.dataloop());
        write!(f, "{} bytes in an extent of {}", layout.size(), layout.extent())?;
        let [pack, isa] = copy::kernel_name(Direction::Pack, &dataloop);
        let [unpack, _] = copy::kernel_name(Direction::Unpack, &dataloop);
        write!(f, "; kernel: {pack} to pack, {unpack} to unpack ({isa})")?;
        plan::write_dataloop(f, dataloop)
    }
}

impl fmt::Debug for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Plan").field(self.layout()).finish()
    }
}
