//! A plan laid over a buffer.

use core::marker::PhantomData;

use zerocopy::{FromBytes, Immutable, IntoBytes};

use super::raw::{Handle, Place, Region, Source, Target};
use super::{Pack, Plan, Unpack, scalars};
use crate::describe::Error;
use crate::kernel::{self, Direction};

/// Items of a [`Plan`] in a buffer, from [`Plan::over`]. They implement [`Pack`].
#[derive(Clone, Copy, Debug)]
pub struct Planned<'a> {
    items: Items<'a>,
}

/// Items of a [`Plan`] in a buffer, from [`Plan::over_mut`]. They implement [`Pack`] and [`Unpack`].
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

macro_rules! packs_items {
    ($view:ident) => {
        // SAFETY: `check_inside` found every run inside the buffer, whose bytes are all initialised.
        // The leaves belong to the plan, which is borrowed as long. The handle is to the `Items`.
        unsafe impl Source for $view<'_> {
            #[inline]
            fn raw_handle(&self) -> Handle {
                Handle::to(&self.items)
            }

            #[inline]
            unsafe fn raw_size(handle: Handle) -> usize {
                // SAFETY: see the impl.
                let items: &Items<'_> = unsafe { handle.view() };
                items.count * items.plan.layout().size()
            }

            #[inline]
            unsafe fn raw_accepts(handle: Handle, packed: *const u8) -> bool {
                // SAFETY: see the impl, and the caller's bytes are `raw_size` long.
                let (items, bytes): (&Items<'_>, _) = unsafe {
                    (handle.view(), core::slice::from_raw_parts(packed, Self::raw_size(handle)))
                };
                let layout = items.plan.layout();
                !layout.is_checked() || scalars::first_invalid(layout, 0, bytes, 0).is_none()
            }

            unsafe fn raw_move(handle: Handle, direction: Direction, packed: *mut u8) {
                // SAFETY: see the impl. Only a `PlannedMut` unpacks, after `check_disjoint`.
                unsafe {
                    let &Items { plan, origin, count, .. } = handle.view();
                    plan.with_form(count, |form| {
                        kernel::move_all(direction, &form, origin, packed)
                    });
                }
            }

            unsafe fn raw_regions(handle: Handle, visit: &mut dyn FnMut(&Region<'_>)) {
                // SAFETY: see the impl.
                let &Items { plan, origin, count, .. } = unsafe { handle.view() };
                plan.with_form(count, |form| {
                    let place = Place::Form(origin, form);
                    visit(&Region { element: plan.layout(), size: form.size(), place });
                });
            }
        }

        impl Pack for $view<'_> {}
    };
}
packs_items!(Planned);
packs_items!(PlannedMut);

// SAFETY: `over_mut` took a unique borrow of data that any bytes are valid for, and
// `check_disjoint` found no byte twice.
unsafe impl Target for PlannedMut<'_> {
    #[inline]
    fn raw_handle_mut(&mut self) -> Handle {
        self.raw_handle()
    }
}

#[diagnostic::do_not_recommend]
impl Unpack for PlannedMut<'_> {}
