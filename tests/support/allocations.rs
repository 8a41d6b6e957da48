//! Counts a thread's allocations. A test binary opts in by making [`Counting`] its allocator.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

thread_local!(static COUNT: Cell<usize> = const { Cell::new(0) });
thread_local!(static BYTES: Cell<usize> = const { Cell::new(0) });

/// The system allocator, counted.
pub struct Counting;

// SAFETY: every call goes to the system allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        COUNT.set(COUNT.get() + 1);
        BYTES.set(BYTES.get().wrapping_add(layout.size()));
        // SAFETY: the caller's.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, ptr: *mut u8, layout: Layout) {
        // SAFETY: the caller's.
        unsafe { System.dealloc(ptr, layout) }
    }
}

/// The result of `work`, and how many times it allocated.
pub fn during<R>(work: impl FnOnce() -> R) -> (R, usize) {
    let before = COUNT.get();
    drop(std::hint::black_box(Box::new(0u8)));
    assert_eq!(COUNT.get(), before + 1, "`Counting` is not the global allocator");
    (work(), COUNT.get() - before - 1)
}

/// The result of `work`, and how many bytes it allocated.
pub fn bytes_during<R>(work: impl FnOnce() -> R) -> (R, usize) {
    during(|| {
        let before = BYTES.get();
        (work(), BYTES.get().wrapping_sub(before))
    })
    .0
}
