//! Methods that can never be called, and are there to be named in the error.
//!
//! Without them the compiler blames `Datatype`, the bound of the first impl of `Unpack` it tries.

use super::{Chain, Unpack, Unpacker};
use crate::{Error, Gather, Section};

macro_rules! read_only {
    ([$($parameters:tt)*] $view:ty) => {
        #[doc(hidden)]
        impl<$($parameters)*> $view {
            pub fn unpack(&mut self, bytes: &[u8]) -> Result<(), Error>
            where
                for<'any> Self: Unpack,
            {
                Unpack::unpack(self, bytes)
            }

            pub fn unpacker(&mut self) -> Unpacker<'_>
            where
                for<'any> Self: Unpack,
            {
                Unpack::unpacker(self)
            }
        }
    };
}

read_only!([T, const RANK: usize] Section<'_, T, RANK>);
read_only!([T, const RANK: usize] Gather<'_, T, RANK>);
read_only!([A: ?Sized, B: ?Sized] Chain<'_, A, B>);
#[cfg(feature = "alloc")]
read_only!([] super::Planned<'_>);
