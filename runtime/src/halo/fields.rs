//! The arrays that share a halo, and moving boxes of their cells.

#![allow(unnameable_types, reason = "users must not implement or call these")]

use core::marker::PhantomData;

use super::block::{Block, Cells};
use super::store::{Fill, Store};
use super::wrap::wrap;
use crate::pack::datatype::impls::for_tuples;
use crate::{Datatype, Descriptor, Error, Layout, Pack, Section, SectionMut};

/// The arrays that share a [`Halo`](super::Halo): a [`SectionMut`] of a
/// [`Datatype`](trait@Datatype), or an array or tuple of up to 12 of those, or `&mut` to any of
/// these. They have one shape, and any strides. This trait is sealed.
///
/// `Fields<RANK, Sum>` are those whose elements have `+=`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the fields of a halo",
    note = "pass a `SectionMut` of a `Datatype`, such as `section![mut a[..][..]]`, or a tuple or array of them"
)]
pub trait Fields<const RANK: usize, How = Fill>: for<'w> Windows<'w, RANK> {
    #[doc(hidden)]
    fn each(&mut self, visit: Visit<'_, RANK>);
}

/// Parts of some [`Fields`], to read. The last parameter only says that they outlive `'w`.
pub trait Windows<'w, const RANK: usize, Outlive = &'w Self> {
    /// A [`Section`] for each field, in a like tuple or array.
    type Window;

    #[doc(hidden)]
    fn window(&'w self, cells: &Cells<RANK>) -> Self::Window;
}

pub type Visit<'v, const RANK: usize> = &'v mut dyn FnMut(&mut dyn Field<RANK>);

/// One array, with its type erased. Its cells are packed in the order of the block's axes.
pub trait Field<const RANK: usize> {
    fn describe(&self) -> (Descriptor<RANK>, &'static Layout<'static>);
    fn pack(&self, block: &Block<RANK>, cells: &Cells<RANK>, out: &mut [u8]);
    fn unpack(
        &mut self,
        block: &Block<RANK>,
        cells: &Cells<RANK>,
        bytes: &[u8],
    ) -> Result<(), Error>;
    fn wrap(&mut self, block: &Block<RANK>);
}

struct Typed<'a, T, How, const RANK: usize>(SectionMut<'a, T, RANK>, PhantomData<How>);

impl<T: Datatype, How: Store<T>, const RANK: usize> Field<RANK> for Typed<'_, T, How, RANK> {
    fn describe(&self) -> (Descriptor<RANK>, &'static Layout<'static>) {
        (self.0.descriptor(), T::LAYOUT)
    }

    fn pack(&self, block: &Block<RANK>, cells: &Cells<RANK>, out: &mut [u8]) {
        let cells = block.part(self.0.descriptor(), cells);
        // SAFETY: `part` checks that these are elements of the section.
        let cells = unsafe { Section::<T, RANK>::from_parts(self.0.base(), cells) };
        cells.pack(out).expect("the plan has room for the cells");
    }

    fn unpack(
        &mut self,
        block: &Block<RANK>,
        cells: &Cells<RANK>,
        bytes: &[u8],
    ) -> Result<(), Error> {
        let cells = block.part(self.0.descriptor(), cells);
        // SAFETY: as in `pack`, and each comes once.
        How::unpack(unsafe { SectionMut::from_parts(self.0.base(), cells) }, bytes)
    }

    fn wrap(&mut self, block: &Block<RANK>) {
        wrap::<T, How, RANK>(&mut self.0, block);
    }
}

impl<T: Datatype, How: Store<T>, const RANK: usize> Fields<RANK, How> for SectionMut<'_, T, RANK> {
    fn each(&mut self, visit: Visit<'_, RANK>) {
        visit(&mut Typed::<T, How, RANK>(self.reborrow(), PhantomData));
    }
}

impl<'w, T, const RANK: usize> Windows<'w, RANK> for SectionMut<'_, T, RANK> {
    type Window = Section<'w, T, RANK>;

    fn window(&'w self, cells: &Cells<RANK>) -> Self::Window {
        let narrow =
            |view: Section<'w, T, RANK>, axis: usize| view.slice_axis(axis, cells[axis].clone(), 1);
        (0..RANK).try_fold(self.as_section(), narrow).expect("the window lies in the block")
    }
}

/// Implements both traits for a type that holds other fields.
macro_rules! impl_fields {
    (
        [$($part:ident)* $(; $length:ident)?] $type:ty => $window:ty,
        |$this:ident, $visit:ident| $each:expr,
        |$cells:ident| $windows:expr
    ) => {
        impl<$($part: Fields<RANK, How>,)* How, const RANK: usize $(, const $length: usize)?>
            Fields<RANK, How> for $type
        {
            fn each(&mut self, $visit: Visit<'_, RANK>) {
                let $this = self;
                $each;
            }
        }

        impl<'w, $($part: Windows<'w, RANK>,)* const RANK: usize $(, const $length: usize)?>
            Windows<'w, RANK> for $type
        {
            type Window = $window;

            fn window(&'w self, $cells: &Cells<RANK>) -> Self::Window {
                let $this = self;
                $windows
            }
        }
    };
}
impl_fields!([F] &mut F => F::Window, |this, visit| F::each(this, visit), |cells| F::window(this, cells));
impl_fields!(
    [F; N] [F; N] => [F::Window; N],
    |all, visit| all.iter_mut().for_each(|one| one.each(visit)),
    |cells| all.each_ref().map(|one| one.window(cells))
);

macro_rules! tuple {
    ($($index:tt $type:ident)*) => {
        impl_fields!(
            [$($type)*] ($($type,)*) => ($($type::Window,)*),
            |all, visit| { $(all.$index.each(visit);)* },
            |cells| ($(all.$index.window(cells),)*)
        );
    };
}
for_tuples!(tuple);

/// What must be the same of the fields at every step, and on every rank.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Summary {
    pub(crate) count: usize,
    /// The packed bytes of one cell of each.
    pub(crate) size: usize,
    /// A hash of their signatures.
    pub(crate) scalars: u64,
}

impl Summary {
    /// The summary of `fields`, if they all have this shape.
    pub(crate) fn of<How, const RANK: usize>(
        fields: &mut impl Fields<RANK, How>,
        shape: [usize; RANK],
    ) -> Result<Self, Error> {
        let (mut summary, mut mismatch) = (Self::default(), None);
        fields.each(&mut |field| {
            let (descriptor, layout) = field.describe();
            summary.count += 1;
            summary.size += layout.size();
            summary.scalars =
                summary.scalars.wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ layout.signature();
            if let Some(axis) = (0..RANK).find(|&axis| shape[axis] != descriptor.shape()[axis]) {
                let (left, right) = (shape[axis], descriptor.shape()[axis]);
                mismatch = Some(Error::ShapeMismatch { axis, left, right, operands: [""; 2] });
            }
        });
        mismatch.map_or(Ok(summary), Err)
    }
}
