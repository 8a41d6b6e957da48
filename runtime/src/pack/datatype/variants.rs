//! The derive's helpers for enums with fields, and `Option`.
//!
//! Where the compiler puts a tag or a field is unknown, so a value is read by a `match` and written by
//! a constructor. Fields are named by *projections*, which are never called and only give a type.

use core::marker::PhantomData;
use core::mem::{self, ManuallyDrop};
use core::{ptr, slice};

use super::{Datatype, Derive, SWAPPED, UNPACK, apply, encoding, is_check, make, packed_size};
use crate::describe::layout::encoding::{Encoding, Variants};
use crate::describe::layout::values::bits;
use crate::describe::{Kind, Layout};
use crate::pack::scalars::{WIDEST, value_of};

/// A value that packs to at most this size does so in registers.
const IN_REGISTERS: usize = 32;

/// The layout, of an enum whose tag is an `I`.
impl<T: Datatype> Derive<T> {
    /// What a projection gives for the other variants.
    pub const fn absent<F>(self) -> *const F {
        ptr::null()
    }

    /// The layout of a field.
    pub const fn projected<F: Datatype>(
        self,
        _: fn(&mut T) -> *const F,
    ) -> &'static Layout<'static> {
        F::LAYOUT
    }

    /// The fields of a variant as one layout, of which only the packed side is used.
    #[track_caller]
    pub const fn payload<const N: usize>(
        self,
        types: &'static [&'static Layout<'static>; N],
    ) -> Layout<'static> {
        self.members(const { &[0; N] }, types)
    }

    /// The tag of the variant that is `later` than one with this `discriminant`.
    pub const fn tag_after<I: Datatype + Copy>(self, discriminant: I, later: u128) -> u128 {
        assert!(matches!(I::LAYOUT.kind(), Kind::Scalar(_)), "a tag is an integer");
        // SAFETY: a scalar has no padding.
        let bytes =
            unsafe { slice::from_raw_parts((&raw const discriminant).cast(), size_of::<I>()) };
        bits(bytes).wrapping_add(later) & (u128::MAX >> (8 * (WIDEST - size_of::<I>())))
    }

    /// The code and the variants.
    pub const fn variants<I: Datatype, const N: usize>(
        self,
        tags: &'static [u128; N],
        payloads: &'static [&'static Layout<'static>; N],
    ) -> Encoding {
        encoding::<T>(Some(Variants::new(packed_size::<I>(), tags, payloads)))
    }

    /// The layout of the enum.
    #[track_caller]
    pub const fn encoded<I: Datatype>(
        self,
        name: &'static str,
        encoding: &'static Encoding,
    ) -> Layout<'static> {
        Layout::encoded::<T>(name, I::LAYOUT, encoding)
    }
}

impl<T: Datatype> Derive<T> {
    const VARIANTS: Variants = T::LAYOUT.encoding().unwrap().variants.unwrap();

    /// The body of `Datatype::__fields`. `check` and `unpack` get the number of a variant, and `pack`
    /// starts by giving one. Each then takes the cursor over that variant's fields.
    ///
    /// # Safety
    /// As for `Datatype::__fields`.
    #[inline(always)]
    pub unsafe fn each_variant<const OPERATION: u8>(
        self,
        value: *mut T,
        packed: *mut u8,
        check: impl FnOnce(usize, &mut PayloadCursor<T, OPERATION>),
        pack: impl FnOnce(&T, &mut PayloadCursor<T, OPERATION>),
        unpack: impl FnOnce(usize, &mut PayloadCursor<T, OPERATION>) -> T,
    ) -> bool {
        let done = const { Self::VARIANTS.tag_width };
        let mut cursor = PayloadCursor { packed, done, valid: true, of: PhantomData };
        // In registers the variants only choose values, and share their loads and stores.
        let (mut stage, is_staged) =
            ([0; IN_REGISTERS], const { packed_size::<T>() <= IN_REGISTERS });
        // SAFETY: the value has no skipped field, so nobody else is using any of it, and no destructor.
        // To unpack, the tag has been checked.
        unsafe {
            if const { is_check(OPERATION) } {
                let number = cursor.number();
                check(number.unwrap_or(0), &mut cursor);
                cursor.valid &= number.is_some();
            } else if const { OPERATION & UNPACK != 0 } {
                if is_staged {
                    cursor.packed = stage.as_mut_ptr();
                    cursor.packed.copy_from_nonoverlapping(packed, packed_size::<T>());
                }
                value.write_unaligned(unpack(cursor.number().unwrap_unchecked(), &mut cursor));
            } else {
                cursor.packed = if is_staged { stage.as_mut_ptr() } else { packed };
                if value.is_aligned() {
                    pack(&*value, &mut cursor);
                } else {
                    pack(&ManuallyDrop::new(value.read_unaligned()), &mut cursor);
                }
                if is_staged {
                    packed.copy_from_nonoverlapping(cursor.packed, packed_size::<T>());
                }
            }
        }
        cursor.valid
    }
}

/// The packed bytes of a `T`, how many of them are done, and whether those were valid.
///
/// # Safety
/// Each `unsafe fn` is called only by the closure of `each_variant` for the `OPERATION`, and for the
/// next field of the variant.
#[allow(unnameable_types, reason = "an expansion only calls its methods")]
pub struct PayloadCursor<T, const OPERATION: u8> {
    packed: *mut u8,
    done: usize,
    valid: bool,
    of: PhantomData<T>,
}

#[allow(clippy::missing_safety_doc, reason = "the type has it")]
impl<T: Datatype, const OPERATION: u8> PayloadCursor<T, OPERATION> {
    /// The number of the variant whose tag starts the packed bytes, which are readable.
    #[inline(always)]
    unsafe fn number(&self) -> Option<usize> {
        let variants = Derive::<T>::VARIANTS;
        // SAFETY: the packed size includes the tag.
        let tag = unsafe { slice::from_raw_parts(self.packed, variants.tag_width) };
        variants.find(value_of(tag, OPERATION & SWAPPED != 0))
    }

    /// Steps over the bytes of an `F`, and returns their start.
    #[inline(always)]
    fn next<F: Datatype>(&mut self) -> *mut u8 {
        self.done += packed_size::<F>();
        debug_assert!(self.done <= packed_size::<T>());
        self.packed.wrapping_add(self.done - packed_size::<F>())
    }

    #[inline(always)]
    pub unsafe fn check<F: Datatype>(&mut self, _: fn(&mut T) -> *const F) {
        // SAFETY: these are the field's bytes, and a check takes no value.
        self.valid &= unsafe { apply::<F, OPERATION>(ptr::null_mut(), self.next::<F>()) };
    }

    /// Writes the tag of variant `NUMBER`, and the zeros after its fields.
    #[inline(always)]
    pub unsafe fn start<const NUMBER: usize>(&mut self) {
        let (tag, width, end) = const {
            let Variants { tags, fields, tag_width, .. } = Derive::<T>::VARIANTS;
            let is_big = cfg!(target_endian = "big") || OPERATION & SWAPPED != 0;
            let shifted = tags[NUMBER] << (8 * (WIDEST - tag_width));
            let tag = if is_big { shifted.to_be_bytes() } else { tags[NUMBER].to_le_bytes() };
            (tag, tag_width, tag_width + fields[NUMBER].size())
        };
        // SAFETY: the packed size is that of the tag and the longest variant.
        unsafe {
            self.packed.copy_from_nonoverlapping(tag.as_ptr(), width);
            self.packed.add(end).write_bytes(0, packed_size::<T>() - end);
        }
    }

    #[inline(always)]
    pub unsafe fn pack<F: Datatype>(&mut self, field: *const F) {
        // SAFETY: these are the field and its bytes.
        unsafe { apply::<F, OPERATION>(field.cast_mut(), self.next::<F>()) };
    }

    /// Makes the `Field`, which an `F` is or transparently wraps.
    #[inline(always)]
    pub unsafe fn unpack<F: Datatype, Field>(&mut self, _: fn(&mut T) -> *const F) -> Field {
        const { assert!(size_of::<F>() == size_of::<Field>()) };
        // SAFETY: these are the field's bytes, which have been checked.
        unsafe { mem::transmute_copy(&ManuallyDrop::new(make::<F, OPERATION>(self.next::<F>()))) }
    }
}

#[diagnostic::do_not_recommend]
// SAFETY: the layout and each closure have `None` as variant 0, and `Some` with its field as variant 1.
unsafe impl<T: Datatype> Datatype for Option<T> {
    const LAYOUT: &'static Layout<'static> = &Self::__DERIVE.encoded::<u8>(
        "Option",
        &const { Self::__DERIVE.variants::<u8, 2>(&[0, 1], &const { [<()>::LAYOUT, T::LAYOUT] }) },
    );

    #[inline(always)]
    unsafe fn __fields<const OPERATION: u8>(value: *mut Self, packed: *mut u8) -> bool {
        let some: fn(&mut Self) -> *const T = |_| ptr::null();
        // SAFETY: as for the impl.
        unsafe {
            Self::__DERIVE.each_variant::<OPERATION>(
                value,
                packed,
                |number, cursor| {
                    if number == 1 {
                        cursor.check(some)
                    }
                },
                |value, cursor| match value {
                    None => cursor.start::<0>(),
                    Some(field) => {
                        cursor.start::<1>();
                        cursor.pack(field);
                    }
                },
                |number, cursor| (number == 1).then(|| cursor.unpack(some)),
            )
        }
    }
}
