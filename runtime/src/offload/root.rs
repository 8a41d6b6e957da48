//! A device section as a base of `section!`.

use super::{Backend, DeviceSection};
use crate::notation::root::{AnyStart, Base, BaseMut, FromZero, Memory, Root};
use crate::{Descriptor, Shifted};

/// It is not `OnHost`, so index lists and expressions do not compile.
impl<'a, T, E: 'a, const AXES: usize, const RANK: usize, B: Backend> Memory<'a, E, RANK>
    for DeviceSection<'a, T, AXES, B>
{
    type View = DeviceSection<'a, E, RANK, B>;
    type ViewMut = Self::View;

    const MAY_REPEAT: bool = false;

    unsafe fn view(&self, descriptor: Descriptor<RANK>) -> Self::View {
        // SAFETY: the elements lie inside this section, and are distinct since none may repeat.
        unsafe { self.part(descriptor) }
    }

    unsafe fn view_mut(&self, descriptor: Descriptor<RANK>) -> Self::View {
        // SAFETY: the caller's.
        unsafe { self.part(descriptor) }
    }
}

macro_rules! device_base {
    ($trait:ident::$method:ident(&$($mut:ident)?), $writes:literal, $base:ty, $extent:ty, |$this:ident| $section:expr, $lower:expr) => {
        #[diagnostic::do_not_recommend]
        impl<'s, T, const RANK: usize, B: Backend> $trait for $base {
            type Root<'a>
                = Root<'s, T, RANK, $writes, $extent, DeviceSection<'s, T, RANK, B>>
            where
                Self: 'a;

            fn $method(&$($mut)? self) -> Self::Root<'_> {
                let $this = self;
                // SAFETY: the host reaches no element through such a root, so a shared borrow is enough.
                unsafe { Root::within($section, $section.descriptor(), $lower) }
            }
        }
    };
    ($base:ty, $extent:ty, |$this:ident| $section:expr, $lower:expr) => {
        device_base!(Base::root(&), false, $base, $extent, |$this| $section, $lower);
        device_base!(BaseMut::root_mut(&mut), true, $base, $extent, |$this| $section, $lower);
    };
}

device_base!(DeviceSection<'s, T, RANK, B>, FromZero, |this| *this, [0; RANK]);
device_base!(Shifted<DeviceSection<'s, T, RANK, B>, RANK>, AnyStart, |it| it.section, it.lower);
