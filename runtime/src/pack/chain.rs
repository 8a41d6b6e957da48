//! Several arrays in one message.

use core::marker::PhantomData;

use super::raw::{Handle, Region, Source, Target};
use super::{Pack, Unpack};
use crate::kernel::Direction;

/// Two things that pack as one, from [`chain`].
pub struct Chain<'a, A: ?Sized, B: ?Sized> {
    halves: [Handle; 2],
    borrow: PhantomData<(&'a A, &'a B)>,
}

/// Two things that pack and unpack as one, from [`chain_mut`].
pub struct ChainMut<'a, A: ?Sized, B: ?Sized> {
    halves: [Handle; 2],
    borrow: PhantomData<(&'a mut A, &'a mut B)>,
}

/// Packs as `first` followed by `second`. Chains nest, for any number of arrays.
///
/// ```
/// use stridewise::{Pack, Unpack, chain, chain_mut, section};
///
/// let (step, row) = (7u32, [1.0f64, 2.0, 3.0]);
/// let message = chain(&step, &section![row[::2]]).pack_to_vec();
///
/// let (mut step, mut ends) = (0u32, [0.0f64; 2]);
/// chain_mut(&mut step, &mut ends).unpack(&message)?;
/// assert_eq!((step, ends), (7, [1.0, 3.0]));
/// # Ok::<(), stridewise::Error>(())
/// ```
#[inline]
pub fn chain<'a, A: Pack + ?Sized, B: Pack + ?Sized>(
    first: &'a A,
    second: &'a B,
) -> Chain<'a, A, B> {
    Chain { halves: [first.raw_handle(), second.raw_handle()], borrow: PhantomData }
}

/// As [`chain`], and unpacks too. If either half refuses its bytes, neither is written.
#[inline]
pub fn chain_mut<'a, A: Unpack + ?Sized, B: Unpack + ?Sized>(
    first: &'a mut A,
    second: &'a mut B,
) -> ChainMut<'a, A, B> {
    ChainMut { halves: [first.raw_handle_mut(), second.raw_handle_mut()], borrow: PhantomData }
}

macro_rules! packs_both_halves {
    ($chain:ident) => {
        // SAFETY: each function passes each half its own handle, whose borrow the chain holds, and
        // its own share of the bytes. The chain's handle is to `halves`.
        unsafe impl<A: Pack + ?Sized, B: Pack + ?Sized> Source for $chain<'_, A, B> {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn raw_handle(&self) -> Handle {
                Handle::to(&self.halves)
            }

            /// Saturates, which no buffer can match and `Message::counted` refuses.
            #[cfg_attr(not(debug_assertions), inline(always))]
            unsafe fn raw_size(handle: Handle) -> usize {
                // SAFETY: see the impl.
                unsafe {
                    let &[a, b] = handle.view();
                    A::raw_size(a).saturating_add(B::raw_size(b))
                }
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            unsafe fn raw_accepts(handle: Handle, packed: *const u8) -> bool {
                // SAFETY: see the impl.
                unsafe {
                    let &[a, b] = handle.view();
                    A::raw_accepts(a, packed) && B::raw_accepts(b, packed.add(A::raw_size(a)))
                }
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            unsafe fn raw_move(handle: Handle, direction: Direction, packed: *mut u8) {
                // SAFETY: see the impl.
                unsafe {
                    let &[a, b] = handle.view();
                    A::raw_move(a, direction, packed);
                    B::raw_move(b, direction, packed.add(A::raw_size(a)));
                }
            }

            unsafe fn raw_regions(handle: Handle, visit: &mut dyn FnMut(&Region<'_>)) {
                // SAFETY: see the impl.
                unsafe {
                    let &[a, b] = handle.view();
                    A::raw_regions(a, visit);
                    B::raw_regions(b, visit);
                }
            }
        }

        impl<A: Pack + ?Sized, B: Pack + ?Sized> Pack for $chain<'_, A, B> {}

        impl<A: Pack + ?Sized, B: Pack + ?Sized> core::fmt::Debug for $chain<'_, A, B> {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                f.debug_struct(stringify!($chain))
                    .field("packed_size", &self.packed_size())
                    .finish()
            }
        }
    };
}
packs_both_halves!(Chain);
packs_both_halves!(ChainMut);

// SAFETY: `chain_mut` took writing handles from two unique borrows, which cannot overlap.
unsafe impl<A: Unpack + ?Sized, B: Unpack + ?Sized> Target for ChainMut<'_, A, B> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn raw_handle_mut(&mut self) -> Handle {
        self.raw_handle()
    }
}

#[diagnostic::do_not_recommend]
impl<A: Unpack + ?Sized, B: Unpack + ?Sized> Unpack for ChainMut<'_, A, B> {}
