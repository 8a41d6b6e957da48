//! The hidden items that the derive uses.
//!
//! Tokens can lie: a name can be shadowed, and a later attribute can rewrite the type that the
//! derive saw. So an expansion never names a field's type or a variant's value. It hands these
//! helpers pointers to the fields and the variants themselves, and the compiler supplies the rest.

use core::mem::{Discriminant, ManuallyDrop, MaybeUninit};

pub use super::converted::PacksAs;
use super::{DEFAULTS, Datatype, PACK, UNPACK, apply, is_check, packed_size};
pub use super::{Derive, PlainData};
use crate::copy::copy_constant;
use crate::describe::layout::encoding::{DEFAULTED, SKIPPED};
use crate::describe::layout::values::bits;
use crate::describe::{Kind, Layout};

/// Structs.
impl<T: Datatype> Derive<T> {
    /// Room for a value, in which to measure offsets. `offset_of!` could only be named by a path.
    pub const fn uninit(self) -> MaybeUninit<T> {
        MaybeUninit::uninit()
    }

    /// The offset of `field`.
    ///
    /// # Safety
    /// `field` points into `value`.
    pub const unsafe fn offset<F>(self, value: *const T, field: *const F) -> isize {
        // SAFETY: the caller vouches that both lie in one allocation.
        unsafe { field.byte_offset_from(value) }
    }

    /// The layout of a field.
    pub const fn layout<F: Datatype>(self, _: *const F) -> &'static Layout<'static> {
        F::LAYOUT
    }

    /// The fields as one layout.
    ///
    /// Each list is a constant of its own. The compiler follows every path of pointers through
    /// constants, so two pointers into the one that holds `types` double its work at each level.
    #[track_caller]
    pub const fn members<const N: usize>(
        self,
        displs: &'static [isize; N],
        types: &'static [&'static Layout<'static>; N],
    ) -> Layout<'static> {
        Layout::structure(const { &[1; N] }, displs, types)
    }

    /// `data` with the bounds of a `T`.
    #[track_caller]
    pub const fn record(self, data: &'static Layout<'static>) -> Layout<'static> {
        Layout::bounded_as::<T>(data)
    }

    /// As `record`, for a struct that may have fields marked `skip` and `default`.
    #[track_caller]
    pub const fn record_with(
        self,
        skips: bool,
        defaults: bool,
        data: &'static Layout<'static>,
    ) -> Layout<'static> {
        self.record(data).skipping((skips as u8 * SKIPPED) | (defaults as u8 * DEFAULTED))
    }

    /// The body of `Datatype::__fields`, where `fields` applies the cursor to each field in turn.
    #[inline(always)]
    pub fn each_field<const OPERATION: u8>(
        self,
        value: *mut T,
        packed: *mut u8,
        fields: impl FnOnce(&mut FieldCursor<T, OPERATION>),
    ) -> bool {
        let mut cursor =
            FieldCursor { value, packed, run: (core::ptr::null_mut(), 0), valid: true };
        fields(&mut cursor);
        cursor.move_run();
        cursor.valid
    }
}

/// Enums, whose tag is said to be an `I`.
impl<T: Datatype> Derive<T> {
    /// The tag of `variant` as it lies in memory. Evaluation fails if the tag is not an `I`.
    ///
    /// # Safety
    /// It runs only at compile time, where reading padding is an error.
    #[track_caller]
    pub const unsafe fn variant<I: Datatype>(self, variant: T) -> u128 {
        // Only `align` makes an enum larger than its tag, and then a wider tag must not hide there.
        let is_tag = size_of::<T>() == size_of::<I>()
            || (size_of::<T>() > size_of::<I>() && size_of::<Discriminant<T>>() == size_of::<I>());
        assert!(
            is_tag && matches!(I::LAYOUT.kind(), Kind::Scalar(_)),
            "the enum does not have the `repr` that `#[derive(Datatype)]` saw"
        );
        let variant = ManuallyDrop::new(variant);
        // SAFETY: a `T` is at least as large as an `I`, as asserted above.
        bits(unsafe { core::slice::from_raw_parts((&raw const variant).cast(), size_of::<I>()) })
    }

    /// The integer `I`, restricted to `tags`.
    pub const fn tag<I: Datatype>(
        self,
        name: &'static str,
        tags: &'static [u128],
    ) -> Layout<'static> {
        I::LAYOUT.one_of(name, tags)
    }

    /// The layout of the enum that starts with `tag`.
    pub const fn enumeration(self, tag: &'static Layout<'static>) -> Layout<'static> {
        if tag.size() == size_of::<T>() { *tag } else { self.record(tag) }
    }
}

/// A `T`, the packed bytes of its next field, and whether the fields before it were valid.
pub struct FieldCursor<T, const OPERATION: u8> {
    value: *mut T,
    packed: *mut u8,
    /// The last fields, if they are plain and lie side by side. They are yet to be moved, as one.
    run: (*mut u8, usize),
    valid: bool,
}

impl<T, const OPERATION: u8> FieldCursor<T, OPERATION> {
    #[inline(always)]
    fn move_run(&mut self) {
        let (run, len @ 1..) = self.run else { return };
        // SAFETY: `apply` was promised these fields, and their packed bytes are the last that it passed.
        unsafe {
            let packed = self.packed.sub(len);
            let (to, from) = if OPERATION == PACK { (packed, run) } else { (run, packed) };
            copy_constant(to, from, len);
        }
        self.run.1 = 0;
    }

    /// Gives a skipped field its first value, if the `T` is being made.
    ///
    /// # Safety
    /// The cursor has the arguments of `Datatype::__fields`, and `project` gives a field of the `T`.
    #[inline(always)]
    pub unsafe fn default<F: Default>(&mut self, project: impl FnOnce(*mut T) -> *mut F) {
        if const { OPERATION == DEFAULTS } {
            // SAFETY: the field has no value yet, and nobody else can see it.
            unsafe { project(self.value).write_unaligned(F::default()) };
        }
    }

    /// Packs, unpacks or checks a field, and steps past it. A check has no value to `project`
    /// from, and takes only the type.
    ///
    /// # Safety
    /// The cursor has the arguments of `Datatype::__fields`, and `project` gives the next field of
    /// `T::LAYOUT`.
    #[inline(always)]
    pub unsafe fn apply<F: Datatype>(&mut self, project: impl FnOnce(*mut T) -> *const F) {
        let field =
            if const { is_check(OPERATION) } { core::ptr::null() } else { project(self.value) };
        // SAFETY: the field's scalars and packed bytes are among those of the `T`.
        unsafe {
            if const { matches!(OPERATION, PACK | UNPACK) && F::LAYOUT.is_single_run() } {
                let start = field.cast::<u8>().cast_mut().offset(const { F::LAYOUT.true_lb() });
                if self.run.1 == 0 || self.run.0.add(self.run.1) != start {
                    self.move_run();
                    self.run.0 = start;
                }
                self.run.1 += packed_size::<F>();
            } else {
                self.move_run();
                self.valid &= apply::<F, OPERATION>(field.cast_mut(), self.packed);
            }
            self.packed = self.packed.add(packed_size::<F>());
        }
    }
}
