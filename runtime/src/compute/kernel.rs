//! The loops that are compiled for each statement.

use core::mem::MaybeUninit;
use core::ptr::null_mut;

use super::formula::{Kernels, Tile};
use crate::arch::opaque;

/// Which strides a loop was compiled for. It is a constant in each copy of the loop.
pub(crate) const STRIDED: u8 = 0;
pub(crate) const EXPECTED: u8 = 1;
const DENSE: u8 = 2;
/// Added to a number of columns: rows of that many follow each other, and an operand that stays put along
/// one has an element for each.
const NARROW: u8 = 8;

/// The most columns of such rows.
pub(super) const VERY_SHORT: usize = 4;

/// Where a loop is, in each of its operands.
pub struct At<const K: usize> {
    pub(crate) row: [*mut u8; K],
    pub(crate) strides: [isize; K],
    pub(crate) column: usize,
    /// In a narrow loop, how many rows it is past `row`.
    pub(crate) rows_on: usize,
    pub(crate) compiled_for: u8,
}

impl<const K: usize> At<K> {
    /// One element, whose operands are `offsets` from `firsts`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn new(mut firsts: [*mut u8; K], offsets: [isize; K]) -> Self {
        advance(&mut firsts, &offsets);
        Self { row: firsts, strides: [0; K], column: 0, rows_on: 0, compiled_for: STRIDED }
    }

    /// The bytes from the start of the row, in an operand with that `size` and `expected` stride.
    #[inline(always)]
    pub(crate) fn offset(&self, operand: usize, size: usize, expected: isize) -> isize {
        let (stride, steps) = match self.compiled_for {
            STRIDED => (self.strides[operand], self.column),
            EXPECTED => (expected, self.column),
            DENSE => (size as isize, self.column),
            _ if expected == 0 => (size as isize, self.rows_on),
            narrow => (expected, self.rows_on * usize::from(narrow - NARROW) + self.column),
        };
        stride.wrapping_mul(steps as isize)
    }

    /// The address of an operand's element.
    ///
    /// # Safety
    /// The operand holds `T`s in one allocation, and has that `expected` stride.
    #[inline(always)]
    pub(crate) unsafe fn element<T>(&self, operand: usize, expected: isize) -> *mut T {
        // SAFETY: the row starts at an element, and this position is in it.
        unsafe { self.row[operand].offset(self.offset(operand, size_of::<T>(), expected)).cast() }
    }

    /// The value of an index, which is expected to go up by 1 along the row if `moves`.
    #[inline(always)]
    pub fn index(&self, operand: usize, moves: bool) -> isize {
        let stride =
            if self.compiled_for == EXPECTED { moves.into() } else { self.strides[operand] };
        (self.row[operand].addr() as isize).wrapping_add(stride.wrapping_mul(self.column as isize))
    }

    /// The last operand of a reduction, which counts its values. It stays put along a row of results.
    #[inline(always)]
    pub(super) fn count(&self, is_across: bool) -> usize {
        let at = At { compiled_for: if is_across { STRIDED } else { self.compiled_for }, ..*self };
        at.index(K - 1, false) as usize
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn advance<const K: usize>(addresses: &mut [*mut u8; K], offsets: &[isize; K]) {
    let mut operand = 0;
    while operand < K {
        addresses[operand] = addresses[operand].wrapping_offset(offsets[operand]);
        operand += 1;
    }
}

/// The user's expression, as a function of the position, and what it keeps between elements: the
/// operands' borrows and the scalars. Building it is safe, so the expression is not in `unsafe`.
#[derive(Clone)]
pub struct Body<Kept, F> {
    pub(crate) kept: Kept,
    pub(crate) value: F,
}

/// What is done to each row.
pub(crate) trait Visit<const K: usize> {
    /// The size of an element of operand 0.
    const SIZE: usize;

    /// # Safety
    /// `at` starts a row of the operands that this was made with, or of their stand-ins. Nothing that it
    /// reads has been written, and nobody else uses what it writes.
    unsafe fn row(&self, at: At<K>, columns: usize);

    /// How many rows [`rows`](Self::rows) takes.
    const ROWS: usize = 1;

    /// Whether those must share their operand 0, whose elements it then keeps in registers.
    const ROWS_SHARE_TARGET: bool = true;

    /// Several rows at once.
    ///
    /// # Safety
    /// As for [`row`](Self::row), for each of them. Their elements of operand 0 are the same ones if
    /// `ROWS_SHARE_TARGET`, and otherwise follow each other.
    #[inline(always)]
    unsafe fn rows(&self, _at: At<K>, _between_rows: &[isize; K], _columns: usize) {}
}

/// `value`, which the optimiser no longer sees as a choice between an element's old value and a new one.
/// It would store such a choice under a mask, which on AMD's cores takes many times as long. There are
/// masks only `in_vectors`, or if the whole program has AVX.
#[inline(always)]
pub fn unmasked<T>(value: T, in_vectors: bool) -> T {
    use core::mem::transmute_copy;
    macro_rules! hidden {
        ($Bits:ty: $($Number:ty)*) => {
            if const { size_of::<T>() == size_of::<$Bits>() } && ($(is::<T, $Number>())||*) {
                // SAFETY: `T` is a number of that size, and no bit changes.
                return unsafe { transmute_copy(&(transmute_copy::<T, $Bits>(&value) ^ opaque(0) as $Bits)) };
            }
        };
    }
    if cfg!(target_arch = "x86_64") && (in_vectors || cfg!(target_feature = "avx")) {
        hidden!(u32: f32 i32 u32);
        hidden!(u64: f64 i64 u64 isize usize);
    }
    value
}

/// Whether two types are one, but for their lifetimes.
#[inline(always)]
pub(crate) fn is<A, B>() -> bool {
    typeid::of::<A>() == typeid::of::<B>()
}

/// What the tokens of a statement tell about it, as a sum of `traits`.
pub struct Traits<const BITS: u8>;

/// The macro has the same numbers.
pub(crate) mod traits {
    /// Operand 0 is a slice where it has its expected stride.
    pub const WRITES_SLICES: u8 = 1;
    /// The expected strides may not be those of slices, so slices are worth a kernel of their own.
    pub const ALSO_DENSE: u8 = 2;
    /// The body can be run on several threads.
    pub const THREADS: u8 = 4;
    /// The statement has one target, which has no index list and no sum of names.
    pub const ONE_TARGET: u8 = 8;
    /// Each element of the target is written and none is read.
    pub const OVERWRITES: u8 = 16;
    /// An operand is repeated along the rows, as a pixel's alpha is, so short ones are worth a kernel.
    pub const ALSO_NARROW: u8 = 32;
}

impl Kernels {
    /// The loop that takes any strides, and no other.
    #[inline(always)]
    pub(crate) fn strided<V: Visit<K>, const K: usize>() -> Self {
        Self::only(tile::<V, K, STRIDED, false>)
    }

    #[inline(always)]
    pub(crate) fn of<V: Visit<K>, const K: usize, const TRAITS: u8>() -> Self {
        let mut kernels = Self::strided::<V, K>();
        kernels.expected = Some(if const { TRAITS & traits::WRITES_SLICES != 0 } {
            vector_tile::<V, K, EXPECTED, true>
        } else {
            vector_tile::<V, K, EXPECTED, false>
        });
        if const { TRAITS & traits::ALSO_DENSE != 0 } {
            kernels.dense = Some(vector_tile::<V, K, DENSE, true>);
        }
        if const { TRAITS & traits::ALSO_NARROW != 0 } {
            kernels.narrow = Some(narrow_tile::<V, K>);
        }
        kernels
    }

    /// The same for a body that writes no row.
    #[inline(always)]
    pub(crate) fn reading<V: Visit<K>, const K: usize, const TRAITS: u8>() -> Self {
        let mut kernels = Self::strided::<V, K>();
        kernels.expected = Some(vector_tile::<V, K, EXPECTED, false>);
        if const { TRAITS & traits::ALSO_DENSE != 0 } {
            kernels.dense = Some(vector_tile::<V, K, DENSE, false>);
        }
        kernels
    }
}

/// Whether this CPU can run [`vector_tile`].
#[inline]
pub(crate) fn has_vector_kernels() -> bool {
    !cfg!(all(target_arch = "x86_64", target_feature = "sse2"))
        || crate::arch::Isa::best().is_vector()
}

/// # Safety
/// As for [`tile`], and [`has_vector_kernels`].
#[cfg_attr(
    all(target_arch = "x86_64", target_feature = "sse2"),
    target_feature(enable = "avx2,fma,bmi1,bmi2,lzcnt,popcnt,f16c")
)]
unsafe fn vector_tile<V: Visit<K>, const K: usize, const FOR: u8, const SLICES: bool>(
    body: *const (),
    describe: &dyn Fn(Tile<'_>) -> (usize, usize),
) {
    // SAFETY: the caller's.
    unsafe { tile::<V, K, FOR, SLICES>(body, describe) }
}

/// The loop down a tile, whose few columns it has as a constant.
///
/// # Safety
/// As for [`vector_tile`], with the strides of [`NARROW`] and 2 to [`VERY_SHORT`] columns. The tile of
/// operand 0 is a slice that no other operand overlaps.
#[cfg_attr(
    all(target_arch = "x86_64", target_feature = "sse2"),
    target_feature(enable = "avx2,fma,bmi1,bmi2,lzcnt,popcnt,f16c")
)]
unsafe fn narrow_tile<V: Visit<K>, const K: usize>(
    body: *const (),
    describe: &dyn Fn(Tile<'_>) -> (usize, usize),
) {
    /// It is called as the `run` of [`lend`] is, and for the same reason.
    #[inline]
    unsafe fn run<V: Visit<K>, const K: usize, const COLUMNS: u8>(
        written: &mut [MaybeUninit<u8>],
        body: &V,
        at: &At<K>,
        rows: usize,
    ) {
        let mut at = At { compiled_for: NARROW + COLUMNS, column: 0, ..*at };
        at.row[0] = written.as_mut_ptr().cast();
        // SAFETY: the caller's.
        unsafe {
            // Written out, a vector's worth of rows needs a shuffle only for what is repeated.
            for _ in 0..rows / 8 {
                for row in 0..8 {
                    body.row(At { rows_on: at.rows_on + row, ..at }, COLUMNS.into());
                }
                at.rows_on += 8;
            }
            for row in 0..rows % 8 {
                body.row(At { rows_on: at.rows_on + row, ..at }, COLUMNS.into());
            }
        }
    }

    let (at, _, (rows, columns)) = ask::<K>(describe, NARROW);
    let two: unsafe fn(_, _, _, _) = run::<V, K, 2>;
    let three: unsafe fn(_, _, _, _) = run::<V, K, 3>;
    let four: unsafe fn(_, _, _, _) = run::<V, K, 4>;
    // SAFETY: the caller's.
    unsafe {
        let written = core::slice::from_raw_parts_mut(at.row[0].cast(), rows * columns * V::SIZE);
        match columns {
            2 => two(written, &*body.cast(), &at, rows),
            3 => three(written, &*body.cast(), &at, rows),
            4 => four(written, &*body.cast(), &at, rows),
            _ => unreachable!("a tiling gives this only whole, very short rows"),
        }
    }
}

/// The start of a tile, its strides between rows, and its rows and columns.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn ask<const K: usize>(
    describe: &dyn Fn(Tile<'_>) -> (usize, usize),
    compiled_for: u8,
) -> (At<K>, [isize; K], (usize, usize)) {
    let (mut starts, mut along_row, mut between_rows) = ([null_mut(); K], [0; K], [0; K]);
    let shape = describe(Tile {
        starts: &mut starts,
        along_row: &mut along_row,
        between_rows: &mut between_rows,
    });
    // The optimiser leaves in memory what has been lent, so these are copies.
    (At { strides: along_row, compiled_for, ..At::new(starts, [0; K]) }, between_rows, shape)
}

/// # Safety
/// `body` is a `V`, and may visit each position of the tile, whose strides are those that this is
/// compiled `FOR`. If `SLICES`, the rows of operand 0 are slices that no other operand's row overlaps.
#[inline(always)]
unsafe fn tile<V: Visit<K>, const K: usize, const FOR: u8, const SLICES: bool>(
    body: *const (),
    describe: &dyn Fn(Tile<'_>) -> (usize, usize),
) {
    let (mut at, between_rows, (rows, columns)) = ask::<K>(describe, FOR);
    let mut done = 0;
    // Where the columns share an element too, it must take their values a row at a time.
    let rows_share_target = between_rows[0] == 0 && at.strides[0] != 0;
    // SAFETY: the caller's.
    unsafe {
        if const { V::ROWS > 1 } && (rows_share_target || !V::ROWS_SHARE_TARGET) {
            while rows - done >= V::ROWS {
                lend::<V, K, FOR, SLICES, true>(&*body.cast(), &at, &between_rows, columns);
                (0..V::ROWS).for_each(|_| advance(&mut at.row, &between_rows));
                done += V::ROWS;
            }
        }
        while done < rows {
            lend::<V, K, FOR, SLICES, false>(&*body.cast(), &at, &between_rows, columns);
            advance(&mut at.row, &between_rows);
            done += 1;
        }
    }
}

/// Runs one row, or `SEVERAL`, with operand 0 lent as a slice if `SLICES`. That tells the optimiser that
/// it aliases nothing, and no row has to test for that.
///
/// # Safety
/// As for [`tile`], for those rows.
#[inline(always)]
unsafe fn lend<
    V: Visit<K>,
    const K: usize,
    const FOR: u8,
    const SLICES: bool,
    const SEVERAL: bool,
>(
    body: &V,
    at: &At<K>,
    between_rows: &[isize; K],
    columns: usize,
) {
    /// LLVM must inline this only after it has simplified it, or it cannot tell which stores are to the
    /// slice. So it is not `inline(always)`, and is called through a pointer, which rustc leaves alone.
    #[inline]
    unsafe fn run<V: Visit<K>, const K: usize, const FOR: u8, const SEVERAL: bool>(
        written: &mut [MaybeUninit<u8>],
        body: &V,
        at: &At<K>,
        between_rows: &[isize; K],
        columns: usize,
    ) {
        let mut at = At { compiled_for: FOR, column: 0, ..*at };
        at.row[0] = written.as_mut_ptr().cast();
        // SAFETY: the caller's.
        unsafe {
            if const { SEVERAL } {
                body.rows(at, between_rows, columns)
            } else {
                body.row(at, columns)
            }
        }
    }

    // SAFETY: the caller's. The slice is one row of operand 0.
    unsafe {
        if const { SLICES } {
            let run: unsafe fn(_, _, _, _, _) = run::<V, K, FOR, SEVERAL>;
            let written = core::slice::from_raw_parts_mut(at.row[0].cast(), columns * V::SIZE);
            run(written, body, at, between_rows, columns)
        } else if const { SEVERAL } {
            body.rows(At { ..*at }, between_rows, columns)
        } else {
            body.row(At { ..*at }, columns)
        }
    }
}
