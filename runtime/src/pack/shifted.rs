//! A `Shifted` view packs as the view inside it.

use super::data::{Data, Handle, Source, Target};
use crate::view::Shifted;

// SAFETY: the handle and its data are those of the inner view, which is borrowed along with `self`.
unsafe impl<S: Source, const RANK: usize> Source for Shifted<S, RANK> {
    #[inline(always)]
    fn raw_handle(&self) -> Handle {
        self.section.raw_handle()
    }

    #[inline(always)]
    unsafe fn raw_data(handle: Handle) -> impl Data {
        // SAFETY: the handle is from an `S`.
        unsafe { S::raw_data(handle) }
    }
}

// SAFETY: as for `Source`.
unsafe impl<S: Target, const RANK: usize> Target for Shifted<S, RANK> {
    #[inline(always)]
    fn raw_handle_mut(&mut self) -> Handle {
        self.section.raw_handle_mut()
    }
}
