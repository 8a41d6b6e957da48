//! The macros that users call. They pass on `$crate`, so that the crate may be renamed,
//! and `unsafe`, by which they vouch that it is this crate.

/// Takes a section of an array, or computes with sections.
///
/// ```
/// use stridewise::section;
///
/// let mut grid = [[0, 1, 2, 3], [10, 11, 12, 13], [20, 21, 22, 23]];
///
/// assert_eq!(section![grid[::2][1:^1]].to_vec(), [1, 2, 21, 22]);
/// section![mut grid[..][0]].fill(-1);
/// section![grid[1:][^1] += 2 * grid[:^1][^1]];
/// assert_eq!(grid[2], [-1, 21, 22, 49]);
///
/// let dot = section![#sum(grid[0][1:] * grid[1][1:])];
/// assert_eq!(dot, 11 + 24 + 57);
/// ```
///
/// # Forms
///
/// | Form | Gives |
/// |---|---|
/// | `a[…]`, `mut a[…]` | a [`Section`](crate::Section) or [`SectionMut`](crate::SectionMut), with an axis for each range |
/// | `a[list[…]]`, `mut a[list[…]]` | a [`Gather`](crate::Gather) or [`Scatter`](crate::Scatter) |
/// | `<A>[…]` | a [`Selection`](crate::Selection), which can be a `const` |
/// | `mut a[…], a[…]` | a tuple of views, unless a `mut` one shares an element with another |
/// | `b[…] = expr`, `b[…] += expr`, … | an assignment, as if the right side were read first |
/// | `(x[…], y[…]) = expr`, `if test { b[…] = expr }` | several assignments in one pass, or one under a condition |
/// | `#sum(expr)` | a value; so do `#product`, `#min`, `#max`, `#argmin`, `#argmax`, `#any`, `#all` and `#count` |
/// | `a[…] * b[…]` | an [iterator](crate::Elements) over the values |
///
/// The base `a` is a nested array, a slice, a `Vec`, anything that derefs to one, or a section. It
/// ends at the first `[` outside parentheses, so a row of a `Vec<Vec<_>>` is `(planes[ch])[..]`.
///
/// # Subscripts
///
/// | Subscript | Selects |
/// |---|---|
/// | `i` | one index, and drops the axis |
/// | `lo:hi:step` | `lo`, `lo + step`, … up to but without `hi` |
/// | `lo:=hi:step` | the same, with `hi` |
/// | `lo:+len:step` | `len` elements |
/// | `..`, `lo..hi`, `lo..=hi`, `lo..`, `..hi` | a Rust range |
/// | `...` | `[..]` for each axis that the other subscripts leave |
/// | `^k`, as an index or a bound | `k` before the end, so `^1` is the last index |
/// | `.field`, `.0` | that field of every element |
/// | `@r` | the Rust range in a variable |
/// | `list[…]`, or an expression | the indices in a section of integers, or where one of `bool`s is true |
/// | `#i`, `2 * #i + #k - 1` | a named axis, or a sum of them |
///
/// `lo`, `hi` and `step` may be left out, and may have any primitive integer type. `lo` is always the
/// first index visited. Nothing wraps and nothing is clamped.
///
/// ```
/// use stridewise::section;
///
/// let a = [0, 1, 2, 3, 4, 5, 6, 7];
/// assert_eq!(section![a[2:6:2]].to_vec(), [2, 4]);
/// assert_eq!(section![a[2:=6:2]].to_vec(), [2, 4, 6]);
/// assert_eq!(section![a[1:+3:3]].to_vec(), [1, 4, 7]);
/// assert_eq!(section![a[5:2:-1]].to_vec(), [5, 4, 3]);
/// assert_eq!(section![a[^2:]].to_vec(), [6, 7]);
/// assert!(section![a[8:8]].is_empty());
/// ```
///
/// Subscripts are evaluated once, from left to right, before any base is borrowed. Bases that are
/// spelled like one that is written to are one array, and are evaluated once.
///
/// # Expressions
///
/// Operators, casts, calls, methods, `if` and `match` apply to each element, in any order, so they cannot
/// change a variable. An operand with no range in it is evaluated once; in a branch, only if an element
/// takes that. Unnamed ranges match by position, and must have the same lengths.
///
/// ```
/// use stridewise::section;
///
/// let (x, mut y) = ([4.0f64, -1.0, 9.0], [0.0; 3]);
/// section![y[..] = if x[..] > 0.0 { x[..].sqrt() } else { 0.0 }];
/// section![y[..] /= y[0]];
/// assert_eq!(y, [1.0, 0.0, 1.5]);
/// ```
///
/// # Named axes
///
/// Named axes match by name, and an operand that lacks one repeats along it. A name runs over the axes
/// where it stands alone, or over the range that `for` gives it at the end. Outside a subscript it is the
/// index. A reduction takes its unnamed ranges, and the names that are not used around it.
///
/// ```
/// use stridewise::section;
///
/// let (a, mut totals) = ([[1, 2, 3], [4, 5, 6]], [0; 2]);
/// section![totals[#r] = #sum(a[#r][#c] * #c as i32) for #c in 1:];
/// assert_eq!(totals, [8, 17]);
/// ```
///
/// # Panics
///
/// If a step is 0, bounds are reversed or outside their axis, shapes differ, or a `mut` part of a
/// tuple meets another. Or if a reduction overflows or has nothing to choose from. Every
/// check comes before the first write. [`try_section!`] returns the error
/// instead.
///
/// Literals are checked by `cargo check`, and upper-case names and `const { k }` by `cargo build`, as
/// far as the array's type gives its lengths. Write `{ N }` to put a check off until run time.
///
/// ```compile_fail,E0080
/// let grid = [[0.0; 8]; 6];
/// stridewise::section![grid[2:9][..]]; // axis 0: 2:9 ends past length 6
/// ```
///
/// [`try_section!`]: crate::try_section
#[macro_export]
macro_rules! section {
    ($($input:tt)*) => { $crate::__private::expand_section!($crate unsafe panics $($input)*) };
}

/// As [`section!`](crate::section), but gives a `Result` with an [`Error`](crate::Error) where that
/// would panic. A refused assignment has written nothing.
///
/// ```
/// use stridewise::try_section;
///
/// let (mut v, n) = (vec![1, 2, 3], 5);
/// let error = try_section![v[1:n] = 0].unwrap_err();
/// assert_eq!(error.to_string(), "axis 0: 1:5 ends past length 3");
/// assert_eq!(try_section![v[::2]]?.to_vec(), [1, 3]);
/// # Ok::<(), stridewise::Error>(())
/// ```
///
/// A mistake that the compiler can see is still a compile error. A single element such as `v[n]` is
/// checked too if the statement takes a part of `v`; otherwise it is ordinary Rust, and panics.
#[macro_export]
macro_rules! try_section {
    ($($input:tt)*) => { $crate::__private::expand_section!($crate unsafe tries $($input)*) };
}

/// As [`section!`](crate::section), for an assignment or a reduction, on rayon's threads.
///
/// The result has the same bits as that of `section!`, with any number of threads. Little work stays on
/// the calling thread. The elements and whatever the expression uses must be `Sync`, and the elements
/// that it writes `Send`.
///
/// ```
/// use stridewise::par_section;
///
/// let (x, mut y) = (vec![0.5f64; 100_000], vec![0.0; 100_000]);
/// par_section![y[..] = x[..].acos().cos()];
/// assert!((par_section![#sum(y[..])] - 50_000.0).abs() < 1e-6);
/// ```
#[cfg(feature = "rayon")]
#[macro_export]
macro_rules! par_section {
    ($($input:tt)*) => { $crate::__private::expand_section!($crate unsafe shares $($input)*) };
}

/// What an editor makes of a statement's sketch. The compiler never comes to it.
#[doc(hidden)]
#[macro_export]
macro_rules! __sketch {
    ($($sketch:tt)*) => {
        #[allow(warnings)]
        let _ = || {
            fn __stridewise_any<T, U>(_: T) -> U {
                loop {}
            }
            let _ = ($($sketch)*);
        };
    };
}
