//! Values whose packed bytes are not those in memory: enums with fields, and converted fields.
//!
//! No typemap describes one. Its layout is a leaf that gives its packed size and signature, and code
//! packs and unpacks it whole.

use super::signature::TypeSignature;
use super::tree::Layout;
use super::values::{Values, distance};
#[cfg(feature = "alloc")]
use crate::describe::Error;
use crate::describe::message::message;

/// The most bytes that an encoded value packs to, so that one fits a buffer on the stack.
pub(crate) const MAX_ENCODED: usize = 8192;

/// Among a layout's `skips`: some field is skipped and has a default; some field has none.
pub(crate) const DEFAULTED: u8 = 1;
pub(crate) const SKIPPED: u8 = 2;

/// The code for one encoded type.
#[allow(unnameable_types, reason = "only the derive's helpers make or take one")]
pub struct Encoding {
    /// Each takes a value and its native packed bytes, which to unpack have been checked.
    pub(crate) pack: unsafe fn(*mut u8, *mut u8),
    pub(crate) unpack: unsafe fn(*mut u8, *mut u8),
    /// The type's name with its arguments.
    pub(crate) full_name: fn() -> &'static str,
    /// A converted field has none, and packs as its layout's child.
    pub(crate) variants: Option<Variants>,
}

/// The variants of an enum.
#[derive(Clone, Copy)]
pub(crate) struct Variants {
    /// Each one's tag, zero-extended from `tag_width` bytes, and its fields.
    pub(crate) tags: &'static [u128],
    pub(crate) fields: &'static [&'static Layout<'static>],
    pub(crate) tag_width: usize,
    is_consecutive: bool,
}

impl Variants {
    pub(crate) const fn new<const N: usize>(
        tag_width: usize,
        tags: &'static [u128; N],
        fields: &'static [&'static Layout<'static>; N],
    ) -> Self {
        let is_consecutive = !matches!(Values::one_of(tags, tag_width), Values::Listed(_));
        Self { tags, fields, tag_width, is_consecutive }
    }

    /// The number of the variant that has this tag.
    #[inline(always)]
    pub(crate) fn find(self, tag: u128) -> Option<usize> {
        if self.is_consecutive {
            let number = distance(self.tags[0], tag, self.tag_width);
            (number < self.tags.len() as u128).then_some(number as usize)
        } else {
            self.tags.iter().position(|&each| each == tag)
        }
    }
}

impl Layout<'static> {
    /// A `T` that packs by `encoding`. `start` is its tag, or else all that it packs as.
    #[track_caller]
    pub(crate) const fn encoded<T>(
        name: &'static str,
        start: &'static Self,
        encoding: &'static Encoding,
    ) -> Self {
        let mut layout = Self::resized(start, 0, size_of::<T>() as isize);
        (layout.encoding, layout.type_name) = (Some(encoding), name);
        let all = &mut layout.summary;
        (all.true_lb, all.true_extent, all.single_run) = (0, all.extent, false);
        (all.checked, all.encoded) = (true, true);
        if let Some(Variants { tags, fields, tag_width, .. }) = encoding.variants {
            // Which scalar lies where depends on the tag, so they count as having no one width.
            all.widths |= 1 | 2;
            let mut number = 0;
            while number < fields.len() {
                let variant = fields[number];
                let tag = TypeSignature::variant(number, tags[number], tag_width);
                if all.size < start.size() + variant.size() {
                    all.size = start.size() + variant.size();
                }
                all.signature = all.signature.then(tag).then(variant.type_signature());
                all.opaque_alignments |= variant.opaque_alignments();
                all.skips |= variant.skips();
                number += 1;
            }
            all.signature = all.signature.then(TypeSignature::END_OF_ENUM);
        }
        let (size, skips) = (all.size, all.skips);
        let fault = if skips != 0 {
            message!(
                "holds a skipped field, but is unpacked by making a new value; move that field out of it"
            )
        } else if core::mem::needs_drop::<T>() {
            message!("holds a type with a destructor, but is unpacked by overwriting it")
        } else if size == 0 || size > MAX_ENCODED {
            message!("packs to " {size} " bytes, but an `Option`, an enum or an `as` field must pack to between 1 and " {MAX_ENCODED})
        } else {
            return layout;
        };
        message!("`" [name] "` " [fault.as_str()]).panic()
    }

    /// This struct, which has those kinds of skipped fields.
    pub(crate) const fn skipping(mut self, skips: u8) -> Self {
        self.summary.skips |= skips;
        self
    }
}

impl Layout<'_> {
    /// The code that packs this, if it is itself encoded.
    #[inline]
    pub(crate) const fn encoding(&self) -> Option<&'static Encoding> {
        self.encoding
    }

    /// Whether the data holds an encoded value.
    #[inline]
    pub(crate) const fn has_encoded(&self) -> bool {
        self.summary.encoded
    }

    /// The kinds of skipped fields in the Rust types that it holds.
    #[inline]
    pub(crate) const fn skips(&self) -> u8 {
        self.summary.skips
    }

    /// Refuses data whose scalars do not all lie in memory.
    #[cfg(feature = "alloc")]
    pub(crate) const fn check_typemap(&self) -> Result<(), Error> {
        let (mut layout, mut index) = (self, 0);
        while layout.has_encoded() && layout.encoding.is_none() {
            let child = layout.kind.children()[index];
            (layout, index) = if child.has_encoded() { (child, 0) } else { (layout, index + 1) };
        }
        if self.has_encoded() {
            Err(Error::NoTypemap { type_name: layout.type_name })
        } else {
            Ok(())
        }
    }
}
