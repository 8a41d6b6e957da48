//! Targets with no vector kernels.

use super::vector::{LANE, Vector};

pub(super) const NAME: Option<&str> = None;

/// With no vector `Isa`, nothing ever makes one.
pub(crate) type Register = [u8; LANE];

macro_rules! never {
    ($($name:ident $(<const $width:ident>)? ($($argument:tt)*) -> $result:ty;)*) => {$(
        unsafe fn $name $(<const $width: usize>)? ($($argument)*) -> $result {
            unreachable!("this target has no vectors")
        }
    )*};
}

impl Vector for Register {
    never! {
        load(_: *const u8) -> Self;
        load_word(_: *const u8) -> u64;
        splat(_: [u8; LANE]) -> Self;
        store(self, _: *mut u8) -> ();
        shuffle(self, _: Self) -> Self;
        or(self, _: Self) -> Self;
        zip<const WIDTH>(self, _: Self) -> (Self, Self);
    }
}
