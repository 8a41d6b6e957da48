//! The two macros. `macro_export` puts them in the crate's root, so they hide there under other
//! names, and this folder's module exports them.

/// Declares [`Format`](crate::printf::Format) constants, parsed at compile time.
///
/// Each is `const NAME = "text";`, with any attributes and visibility. The strings that its `%s`
/// directives can print follow the text. Both may be any constant expressions.
///
/// ```
/// stridewise::printf::formats! {
///     /// One cell of the grid.
///     pub const CELL = "cell (%d, %d) = %8.3f\n";
///     const EDGE = "%s edge, flux %v2hlg\n", ["west", "east"];
/// }
/// assert_eq!((CELL.slots(), EDGE.slots()), (3, 3));
/// ```
///
/// A bad directive is a compile error:
///
/// ```compile_fail,E0080
/// stridewise::printf::formats! { const DONE = "100% \n"; }
/// ```
#[doc(hidden)]
#[macro_export]
macro_rules! __printf_formats {
    ($($tokens:tt)*) => {
        $crate::printf::__private::expand! { $crate formats $($tokens)* }
    };
}

/// Records the raw arguments of one call, as `printf!(item, FORMAT, arguments…)`.
///
/// `item` is an [`Item`](crate::printf::Item), and `FORMAT` a constant from
/// [`formats!`](crate::printf::formats). Each [`Argument`](crate::printf::Argument) is borrowed,
/// and evaluated once, in order. The wrong count or type of arguments is a compile error, which
/// `cargo check` shows unless the format is an associated constant. If the item's room is used up, the whole record
/// is dropped, which [`write_to`](crate::printf::Log::write_to) reports.
///
/// ```
/// use stridewise::printf::{Log, formats, printf};
///
/// formats! { const PIXEL = "%s %#v3hhx\n", ["rgb", "bgr"]; }
///
/// let mut log = Log::new(&[PIXEL], [1], 1)?;
/// for mut item in log.items() {
///     printf!(item, PIXEL, "rgb", [255, 128, 1]);
///     printf!(item, PIXEL, "bgr", [1, 128, 255]);
/// }
///
/// let mut text = Vec::new();
/// assert!(log.write_to(&mut text).is_err());
/// assert_eq!(text, b"rgb 0xff,0x80,0x1\n");
/// assert_eq!(log.dropped(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Panics
/// If the log was not made with the format, a string is not among the format's, or an integer
/// needs more than 64 bits. A string literal is looked up at compile time.
#[doc(hidden)]
#[macro_export]
macro_rules! __printf {
    ($($tokens:tt)*) => {
        $crate::printf::__private::expand! { $crate call $($tokens)* }
    };
}
