//! A plan laid over a device buffer.

use core::fmt;

use super::driver::{Backend, DeviceBuffer, Memory};
use super::side::{Located, OnDevice, Side};
use crate::{Error, Plan};

/// Items of a [`Plan`] in a device buffer, from [`Plan::over_device`].
pub struct DevicePlanned<'a, B: Backend> {
    plan: &'a Plan,
    // Invariant: the buffer is borrowed for `'a`, and `check_inside` passed these numbers.
    memory: Memory<B::Handle>,
    origin: usize,
    count: usize,
}

impl Plan {
    /// `count` items, one extent apart, with displacement 0 at byte `origin` of a device buffer.
    /// They can be a source, and a destination too unless they hold some byte twice.
    ///
    #[doc = example!(grid: DeviceSection, "let ends = stridewise::Layout::vector(2, 1, 5, &stridewise::Layout::I32).commit();
let mut values = [0; 2];
offload.download(&ends.over_device(&buffer, 0, 1)?, &mut values)?;
assert_eq!(values, [0, 5]);")]
    ///
    /// # Errors
    /// [`Error::OutsideBuffer`] unless every byte lies inside the size that the driver reports, or
    /// [`Error::Overflow`].
    pub fn over_device<'a, T, B: Backend>(
        &'a self,
        buffer: &'a impl DeviceBuffer<T, B>,
        origin: usize,
        count: usize,
    ) -> Result<DevicePlanned<'a, B>, Error> {
        let memory = buffer.memory()?;
        self.check_inside(memory.size, origin, count)?;
        Ok(DevicePlanned { plan: self, memory, origin, count })
    }
}

impl<B: Backend> Located<B> for DevicePlanned<'_, B> {
    fn with_side<R>(&self, visit: impl FnOnce(Side<'_, B::Handle>) -> R) -> R {
        let &Self { plan, memory, origin, count } = self;
        plan.with_dataloop(count, |dataloop| {
            let dataloop = dataloop.shifted(origin as isize);
            visit(Side { memory, dataloop, element: plan.layout(), plan: Some(plan) })
        })
    }

    fn check_disjoint(&self) -> Result<(), Error> {
        self.plan.check_disjoint(self.count)
    }
}

impl<B: Backend> OnDevice<B> for DevicePlanned<'_, B> {
    fn packed_size(&self) -> usize {
        self.count * self.plan.layout().size()
    }
}

impl<B: Backend> Copy for DevicePlanned<'_, B> {}

impl<B: Backend> Clone for DevicePlanned<'_, B> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<B: Backend> fmt::Debug for DevicePlanned<'_, B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { plan, origin, count, .. } = self;
        f.debug_tuple("DevicePlanned").field(plan).field(origin).field(count).finish()
    }
}
