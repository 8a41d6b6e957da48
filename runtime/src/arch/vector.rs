//! The few vector operations that the kernels are written over.

/// The bytes in a lane. Shuffles stay within one.
pub(crate) const LANE: usize = 16;

/// A register of one or more lanes. The provided items are for one.
///
/// Every load and store is `asm!`. So a load may span padding, pointers and bytes that another
/// thread is writing, and the compiler assumes nothing about what a store leaves behind.
///
/// # Safety
/// Each `unsafe fn` needs a vector [`Isa`](super::Isa). A load needs all of its bytes inside one
/// live allocation, and a store needs all of its bytes to be writable.
pub(crate) trait Vector: Copy {
    const LANES: usize = 1;
    /// Whether [`stream`](Self::stream) goes past the cache.
    const STREAMS: bool = false;

    /// Whether this CPU has the instruction set, which the target may not promise.
    #[inline(always)]
    fn is_detected() -> bool {
        true
    }

    fn last_level_cache() -> Option<usize> {
        None
    }

    /// Whether one core is known to read memory faster at several distant places than at one.
    fn gains_by_multi_striding() -> bool {
        false
    }

    unsafe fn load(from: *const u8) -> Self;
    /// Loads each lane from `apart` bytes after the one before.
    #[inline(always)]
    unsafe fn load_lanes(from: *const u8, _apart: isize) -> Self {
        // SAFETY: the one lane is the whole register.
        unsafe { Self::load(from) }
    }
    /// Takes `LANES` groups of `N` lanes that lie back to back, and gives register `k` lane `k` of
    /// each.
    #[inline(always)]
    unsafe fn regroup<const N: usize>(loaded: [Self; N]) -> [Self; N] {
        loaded
    }
    /// Stores the lanes in order, each `apart` bytes after the one before.
    #[inline(always)]
    unsafe fn store_lanes(self, to: *mut u8, _apart: isize) {
        // SAFETY: the one lane is the whole register.
        unsafe { self.store(to) }
    }
    unsafe fn store(self, to: *mut u8);
    /// A non-temporal store, to a multiple of the register's size. Nothing may touch those bytes
    /// again before [`fence`](Self::fence).
    #[inline(always)]
    unsafe fn stream(self, to: *mut u8) {
        // SAFETY: `store` asks for less.
        unsafe { self.store(to) }
    }
    #[inline(always)]
    unsafe fn fence() {}
    /// Copies one lane's bytes.
    #[inline(always)]
    unsafe fn move_lane(to: *mut u8, from: *const u8) {
        // SAFETY: the one lane is the whole register.
        unsafe { Self::load(from).store(to) }
    }
    /// Eight bytes, the first lowest.
    unsafe fn load_word(from: *const u8) -> u64;

    /// `bytes` in every lane.
    unsafe fn splat(bytes: [u8; LANE]) -> Self;
    /// Byte `i` of each lane becomes its byte `table[i]`, or 0 where that is `0x80`.
    unsafe fn shuffle(self, table: Self) -> Self;
    unsafe fn or(self, other: Self) -> Self;
    /// The bytes that `tables` pick from `registers`, each by its own [`shuffle`](Self::shuffle).
    #[inline(always)]
    unsafe fn select<const N: usize>(registers: [Self; N], tables: &[Self; N]) -> Self {
        // SAFETY: these need only the instruction set, as this does.
        unsafe {
            let mut picked = registers[0].shuffle(tables[0]);
            for index in 1..N {
                picked = picked.or(registers[index].shuffle(tables[index]));
            }
            picked
        }
    }
    /// Interleaves the `WIDTH`-byte items of two registers: the low halves of each lane, and the
    /// high halves.
    unsafe fn zip<const WIDTH: usize>(self, other: Self) -> (Self, Self);
}
