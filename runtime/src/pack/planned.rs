//! A plan laid over a buffer.

use core::marker::PhantomData;

use zerocopy::{FromBytes, Immutable, IntoBytes};

use super::data::{Data, Handle, Place, Region, Visit};
use super::plan::Plan;
use super::scalars;
use super::traits::{impl_pack, impl_unpack};
use crate::copy::{self, Direction};
use crate::describe::Error;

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

/// Every run lies inside a buffer of plain data that is borrowed for `'a`.
#[derive(Clone, Copy, Debug)]
struct Items<'a> {
    plan: &'a Plan,
    origin: *mut u8,
    count: usize,
    buffer: PhantomData<&'a [u8]>,
}

// SAFETY: it stands for a borrow of plain bytes, and the plan is `Sync`.
unsafe impl Send for Items<'_> {}
// SAFETY: as above; writing takes a `&mut PlannedMut`.
unsafe impl Sync for Items<'_> {}

impl Plan {
    /// `count` items, one extent apart, with displacement 0 at byte `origin` of `buffer`.
    ///
    /// # Errors
    /// [`Error::OutsideBuffer`] unless every byte lies inside `buffer`, or [`Error::Overflow`].
    #[inline]
    pub fn over<'a, T: IntoBytes + Immutable>(
        &'a self,
        buffer: &'a [T],
        origin: usize,
        count: usize,
    ) -> Result<Planned<'a>, Error> {
        self.check_inside(size_of_val(buffer), origin, count)?;
        let origin = buffer.as_ptr().cast::<u8>().cast_mut().wrapping_add(origin);
        Ok(Planned { items: Items { plan: self, origin, count, buffer: PhantomData } })
    }

    /// As [`over`](Self::over), to write.
    ///
    /// # Errors
    /// As for `over`, and [`Error::SelfOverlap`] if the items hold any byte twice. Its offset is
    /// from the origin.
    #[inline]
    pub fn over_mut<'a, T: FromBytes + IntoBytes + Immutable>(
        &'a self,
        buffer: &'a mut [T],
        origin: usize,
        count: usize,
    ) -> Result<PlannedMut<'a>, Error> {
        self.check_inside(size_of_val(buffer), origin, count)?;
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
}

// SAFETY: `check_inside` found every run inside the buffer, whose bytes are all initialised. The
// leaves belong to the plan, which is borrowed as long.
impl_pack!(view [] Planned<'_>, |planned| planned.items);
impl_pack!(view [] PlannedMut<'_>, |planned| planned.items);
// SAFETY: `over_mut` took a unique borrow of data that any bytes are valid for, and
// `check_disjoint` found no byte twice.
impl_unpack!([] PlannedMut<'_>, Handle::of_value);
