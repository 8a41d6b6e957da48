//! A plan laid over a buffer.

use core::marker::PhantomData;
use core::ops::{ControlFlow, Range};

use zerocopy::FromBytes;

use super::data::{Data, Handle, Place, Region, Visit, move_by_layout, move_repeats};
use super::datatype::Datatype;
use super::plan::Plan;
use super::scalars;
use super::traits::{impl_pack, impl_unpack};
use super::unpack_with::{UnpackWith, combiner};
use crate::copy::{self, Direction};
use crate::describe::{Error, Kind};
use crate::nest::{Axis, join};
use crate::plan::Axes;

/// Items of a [`Plan`] in a buffer, from [`Plan::over`]. They implement [`Pack`](super::Pack).
#[derive(Clone, Copy, Debug)]
pub struct Planned<'a> {
    items: Items<'a>,
}

/// Items of a [`Plan`] in a buffer, from [`Plan::over_mut`]. They implement
/// [`Pack`](super::Pack) and [`Unpack`](super::Unpack).
#[derive(Debug)]
pub struct PlannedMut<'a> {
    items: Items<'a>,
}

/// Every run lies inside the fields that pack of a buffer that is borrowed for `'a`.
#[derive(Clone, Copy, Debug)]
struct Items<'a> {
    plan: &'a Plan,
    origin: *mut u8,
    count: usize,
    buffer: PhantomData<&'a [u8]>,
}

// SAFETY: it stands for a borrow of those fields, which are plain bytes, and the plan is `Sync`.
unsafe impl Send for Items<'_> {}
// SAFETY: as above; writing takes a `&mut PlannedMut`.
unsafe impl Sync for Items<'_> {}

impl Plan {
    /// `count` items, one extent apart, with displacement 0 at byte `origin` of `buffer`.
    ///
    /// The scalars of `T` need not be the layout's. Plain data that is not a `Datatype` can be given
    /// as its bytes.
    ///
    /// ```
    /// use stridewise::{Layout, Pack};
    ///
    /// let column = Layout::vector(2, 1, 3, &Layout::U8).commit();
    /// let matrix = [1u8, 2, 3, 4, 5, 6];
    /// assert_eq!(column.over(&matrix, 2, 1)?.pack_to_vec(), [3, 6]);
    /// assert!(column.over(&matrix, 3, 1).is_err());
    /// # Ok::<(), stridewise::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::OutsideBuffer`] unless every byte lies inside `buffer`, [`Error::OutsideFields`] if
    /// one is padding or a skipped field of a `T`, [`Error::NoTypemap`] if one is in an `Option`, an
    /// enum with fields or an `as` field, or [`Error::Overflow`].
    #[inline]
    pub fn over<'a, T: Datatype>(
        &'a self,
        buffer: &'a [T],
        origin: usize,
        count: usize,
    ) -> Result<Planned<'a>, Error> {
        self.check_fields(buffer, origin, count, false)?;
        let origin = buffer.as_ptr().cast::<u8>().cast_mut().wrapping_add(origin);
        Ok(Planned { items: Items { plan: self, origin, count, buffer: PhantomData } })
    }

    /// As [`over`](Self::over), to write.
    ///
    /// ```
    /// use stridewise::{Layout, Unpack};
    ///
    /// let column = Layout::vector(2, 1, 3, &Layout::U8).commit();
    /// let mut matrix = [0u8; 6];
    /// column.over_mut(&mut matrix, 2, 1)?.unpack(&[3, 6])?;
    /// assert_eq!(matrix, [0, 0, 3, 0, 0, 6]);
    /// # Ok::<(), stridewise::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for `over`, and [`Error::SelfOverlap`] if the items hold any byte twice. Its offset is
    /// from the origin. [`Error::OutsideFields`] also if they reach a `bool`, `char`, `NonZero` or
    /// enum of a `T` with anything but that type.
    #[inline]
    pub fn over_mut<'a, T: Datatype>(
        &'a self,
        buffer: &'a mut [T],
        origin: usize,
        count: usize,
    ) -> Result<PlannedMut<'a>, Error> {
        self.check_fields(buffer, origin, count, true)?;
        self.check_disjoint(count)?;
        let origin = buffer.as_mut_ptr().cast::<u8>().wrapping_add(origin);
        Ok(PlannedMut { items: Items { plan: self, origin, count, buffer: PhantomData } })
    }
}

impl Data for Items<'_> {
    #[inline]
    fn size(&self) -> usize {
        self.count * self.plan.layout().size()
    }

    #[inline]
    fn accepts(&self, packed: &[u8]) -> bool {
        let layout = self.plan.layout();
        !layout.is_checked() || scalars::first_invalid(layout, 0, packed, 0, false).is_none()
    }

    unsafe fn move_all(&self, direction: Direction, packed: *mut u8) {
        // SAFETY: the runs are inside the buffer. Only a `PlannedMut` unpacks, after `check_disjoint`.
        self.plan.with_dataloop(self.count, |dataloop| unsafe {
            copy::move_all(direction, &dataloop, self.origin, packed);
        });
    }

    fn regions(&self, visit: Visit<'_>) {
        self.plan.with_dataloop(self.count, |dataloop| {
            let place = Place::Dataloop(self.origin, dataloop);
            visit(&Region { element: self.plan.layout(), size: self.size(), place });
        });
    }

    unsafe fn move_big_endian(&self, direction: Direction, range: Range<usize>, packed: *mut u8) {
        // SAFETY: the units along these axes are the runs, and a plan has a table only if the CPU has vectors.
        unsafe {
            let Some(table) = self.plan.swap_table() else {
                return move_by_layout(&|visit| self.regions(visit), direction, range, packed);
            };
            let mut axes: Axes<_> = table.axes.iter().copied().collect();
            axes.extend(
                (self.count > 1)
                    .then(|| Axis { len: self.count, strides: self.plan.layout().extent() }),
            );
            let joined = join(&mut axes);
            move_repeats((self, table.size), direction, range, packed, |units, packed| {
                copy::swap_units(direction, (table, &axes[..joined]), self.origin, units, packed)
            });
        }
    }
}

// SAFETY: `check_fields` found every run inside the buffer's fields, which are initialised. The
// leaves belong to the plan, which is borrowed as long.
impl_pack!(view [] Planned<'_>, |planned| planned.items);
impl_pack!(view [] PlannedMut<'_>, |planned| planned.items);
// SAFETY: `over_mut` took a unique borrow, `check_fields` found that what the layout accepts is
// valid there, and
// `check_disjoint` found no byte twice.
impl_unpack!([] PlannedMut<'_>, Handle::of_value);

/// The elements are the plan's scalars, and it gives [`Error::BadReduction`] unless each is a `T`.
impl<T: Datatype + FromBytes + Copy> UnpackWith<T> for PlannedMut<'_> {
    fn unpack_with(&mut self, bytes: &[u8], combine: impl FnMut(&mut T, T)) -> Result<(), Error> {
        let (Items { plan, origin, count, .. }, layout) = (self.items, self.items.plan.layout());
        let all_alike = || T::LAYOUT.type_signature().repeat(layout.size() / size_of::<T>());
        if !matches!(T::LAYOUT.kind(), Kind::Scalar(_))
            || layout.is_checked()
            || layout.type_signature() != all_alike()
        {
            let reason = "a plan is combined scalar by scalar, so all its scalars must be of the \
                          function's type, an integer or a float";
            return Err(Error::BadReduction { call: "unpack_with", reason });
        }
        // SAFETY: the runs have the packed size, so no more `T`s fit in them than in the bytes.
        let mut combiner = unsafe { combiner(self, bytes, combine) }?;
        let _: ControlFlow<()> = plan.with_dataloop(count, |dataloop| {
            dataloop.each_run(&mut |run| {
                let first = origin.wrapping_offset(run.offset).cast::<T>();
                for index in 0..run.len / size_of::<T>() {
                    // SAFETY: the value lies in a run, for which any bytes are valid, as for a `T`.
                    unsafe {
                        let mut value = first.add(index).read_unaligned();
                        combiner(&mut value);
                        first.add(index).write_unaligned(value);
                    }
                }
                ControlFlow::Continue(())
            })
        });
        Ok(())
    }
}
