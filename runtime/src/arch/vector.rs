//! The few vector operations that the kernels are written over.

/// The bytes in a lane. Shuffles stay within one.
pub(crate) const LANE: usize = 16;

/// A register of one or more lanes.
///
/// Every load and store is `asm!`. So a load may span padding, pointers and bytes that another
/// thread is writing, and the compiler assumes nothing about what a store leaves behind.
///
/// # Safety
/// Each function needs the CPU to have the back end. A load needs all of its bytes inside one
/// live allocation, and a store needs all of its bytes to be writable.
pub(crate) trait Vector: Copy {
    const LANES: usize;

    /// Loads each lane from `apart` bytes after the one before.
    unsafe fn load_lanes(from: *const u8, apart: isize) -> Self;
    /// Loads `LANES` groups of `N` lanes that lie back to back. Register `k` gets lane `k` of each.
    /// With `DOWN`, the groups come in order of falling address, and `from` is still the first.
    unsafe fn load_groups<const N: usize, const DOWN: bool>(from: *const u8) -> [Self; N];
    /// Stores the lanes in order, each `apart` bytes after the one before.
    unsafe fn store_lanes(self, to: *mut u8, apart: isize);
    unsafe fn store(self, to: *mut u8);
    /// Eight bytes, the first lowest.
    unsafe fn load_word(from: *const u8) -> u64;

    /// `bytes` in every lane.
    unsafe fn splat(bytes: [u8; LANE]) -> Self;
    /// Byte `i` of each lane becomes its byte `table[i]`, or 0 where that is `0x80`.
    unsafe fn shuffle(self, table: Self) -> Self;
    unsafe fn or(self, other: Self) -> Self;
    /// Interleaves the `WIDTH`-byte items of two registers: the low halves of each lane, and the
    /// high halves.
    unsafe fn zip<const WIDTH: usize>(self, other: Self) -> (Self, Self);
}
