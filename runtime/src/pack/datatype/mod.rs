//! Types that can become bytes.

mod impls;
pub(crate) mod moves;
pub(crate) mod support;

use super::elements::Facts;
use crate::describe::Layout;
use crate::plan::Element;
use support::Derive;

/// A type whose values pack to bytes, and unpack from them, as its [`LAYOUT`](Self::LAYOUT) says.
///
/// It is implemented for integers, floats, `bool`, `char`, `NonZero`, `Wrapping`, `Saturating`,
/// `PhantomData`, arrays, and tuples of up to 12. Derive it for a struct of any `repr`, or for a
/// fieldless enum with an integer `repr`. Fields pack in declaration order, without padding, in
/// native byte order.
///
/// ```
/// use stridewise::Datatype;
///
/// #[derive(Datatype)]
/// struct Particle {
///     alive: bool,
///     pos: [f64; 3],
///     #[datatype(skip)]
///     name: String,
/// }
///
/// assert_eq!(Particle::LAYOUT.size(), 25);
/// assert_eq!(Particle::LAYOUT.extent() as usize, size_of::<Particle>());
/// ```
///
/// | Attribute | On | Effect |
/// |---|---|---|
/// | `#[datatype(skip)]` | a field | It is never read or written, and may have any type. |
/// | `#[datatype(bytes)]` | a field | It moves as plain bytes, never swapped. Its type needs zerocopy's `FromBytes`, `IntoBytes` and `Immutable`. |
/// | `#[datatype(crate = "path")]` | the type | Names this crate, if you renamed or re-exported it. |
///
/// Deriving consents to unpacking, as deriving `Deserialize` does: anyone with a `&mut` to a value
/// can then give each field that is not skipped any value of its type, private or not.
///
/// # Safety
///
/// Only this crate and its derive may implement the trait, whose other items are hidden and change
/// between releases.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a `Datatype`",
    label = "this cannot be packed to bytes",
    note = "numbers, `bool`, `char`, arrays and tuples are datatypes, and your own types take `#[derive(Datatype)]`; pointers and types that own memory are not",
    note = "to leave a field out, mark it `#[datatype(skip)]`; for plain data from another crate, `#[datatype(bytes)]`",
    note = "if this is a view to unpack into, make it writable: `section![mut …]`, `over_mut` or `chain_mut`"
)]
pub unsafe trait Datatype: Sized {
    /// Where the scalars of a value lie. Its `lb` is 0 and its `extent` is `size_of::<Self>()`.
    // The engine relies on more. The tree holds only scalars, `Contiguous`, `Struct` and `Resized`.
    // Its scalars are disjoint, inside the value, always initialised and free of interior
    // mutability, and any bits that they accept leave the value valid.
    const LAYOUT: &'static Layout<'static>;

    /// The derive's helpers. It reaches them through the trait, and never by a path, so that no
    /// `crate = "…"` can pair the real trait with other helpers.
    #[doc(hidden)]
    const __DERIVE: Derive<Self> = Derive::NEW;

    /// The engine's form of a value.
    #[doc(hidden)]
    const __ELEMENT: Element = Facts::<Self>::WHOLE;

    /// Packs the value at `this` to `out`. Neither pointer need be aligned.
    ///
    /// # Safety
    ///
    /// `this` points to a value whose scalars may be read, and `out` to `LAYOUT.size()` writable
    /// bytes apart from them.
    #[doc(hidden)]
    unsafe fn __pack(this: *const Self, out: *mut u8);

    /// Unpacks `packed` into the value at `this`. Neither pointer need be aligned.
    ///
    /// # Safety
    ///
    /// `this` points to room for a value whose scalars may be written, and `packed` to bytes apart
    /// from them for which `__is_valid` holds.
    #[doc(hidden)]
    unsafe fn __unpack(this: *mut Self, packed: *const u8);

    /// Whether each scalar of a packed value holds bits that it accepts.
    ///
    /// # Safety
    ///
    /// `packed` points to `LAYOUT.size()` readable bytes.
    #[doc(hidden)]
    unsafe fn __is_valid(packed: *const u8) -> bool;
}
