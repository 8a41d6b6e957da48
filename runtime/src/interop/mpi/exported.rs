//! Data under an MPI datatype, as a buffer for rsmpi's own calls.

use alloc::rc::Rc;
use alloc::vec::Vec;
use core::ffi::c_void;
use core::fmt;
use core::marker::PhantomData;

use mpi::Count;
use mpi::traits::{AsDatatype, Buffer, BufferMut, Collection, Pointer, PointerMut};

use super::MpiType;
use crate::{Datatype, Descriptor, Error, Kind, Layout, Pack, Section, SectionMut, Unpack};

/// Borrowed data and its MPI datatype: a [`Buffer`], from [`export`] or [`MpiType::over`].
#[derive(Clone)]
pub struct Exported<'a> {
    items: Items,
    borrow: PhantomData<&'a [u8]>,
}

/// Borrowed data and its MPI datatype: a [`Buffer`] and a [`BufferMut`], from [`export_mut`] or
/// [`MpiType::over_mut`]. Any bytes are valid for the data.
pub struct ExportedMut<'a> {
    items: Items,
    borrow: PhantomData<&'a mut [u8]>,
}

#[derive(Clone)]
struct Items {
    origin: *mut u8,
    count: Count,
    datatype: MpiType,
    /// What `origin` points into, if that is not the borrowed data. It is aligned for any scalar.
    _copy: Option<Rc<Vec<u128>>>,
}

/// Gives `section` an MPI datatype, for rsmpi's own calls.
///
/// Its items are the indices of the first axis, so a collective deals out whole rows. Rows that
/// descend, interleave or repeat, as in a reversed or transposed section, are copied here, because
/// Open MPI's collectives garble them.
///
/// ```
/// use mpi::traits::Communicator;
/// use stridewise::{mpi::export, section};
///
/// let universe = mpi::initialize().unwrap();
/// let image = [[1u8, 2, 3], [4, 5, 6]];
/// let mirrored = section![image[..][::-1]];
/// // SAFETY: the buffer is only packed.
/// let buffer = unsafe { export(mirrored) }?;
/// assert_eq!(universe.world().pack(&buffer), [3, 2, 1, 6, 5, 4]);
/// # Ok::<(), stridewise::Error>(())
/// ```
///
/// # Errors
/// As for [`MpiType::new`], and [`Error::CountTooLarge`] if the first axis is longer than
/// `i32::MAX`.
///
/// # Safety
/// rsmpi's calls are safe functions, but neither they nor MPI check their buffers. Every call that
/// is given the result, or a clone, view or partition of it, must keep to these rules. The `_packed`
/// methods check them all.
///
/// - What is sent holds the same scalars as what receives it, and no more of them. In a collective
///   it holds just as many, on every rank. Open MPI writes a long message past a contiguous buffer.
/// - A reduction or scan, including `reduce_local_into`, has a user's operation, and both its buffers
///   have the same datatype and the count that the call needs. rsmpi applies the send buffer's
///   datatype to both.
/// - Where a collective divides a buffer, its [`count`](Collection::count) is a multiple of the
///   number of ranks. rsmpi drops the remainder.
/// - A partition has a count and a displacement for each rank, none negative, that stay inside the
///   buffer's count, and it receives no item twice.
/// - In a collective, the counts of all the ranks come to no more than `i32::MAX`, since Open MPI
///   adds them in an `int`. `pack` and `pack_into` make no more than `i32::MAX` bytes.
///
/// It does not compile if `T` holds an `Option`, an enum with fields or an `as` field, whose scalars
/// do not lie in memory. The `_packed` methods take those.
///
/// ```compile_fail,E0080
/// let masses = [Some(1.0f64), None];
/// let _ = unsafe { stridewise::mpi::export(stridewise::section![masses[..]]) };
/// ```
///
/// This would write past `a`, and so is not safe code:
///
/// ```compile_fail,E0133
/// use mpi::{collective::SystemOperation, traits::CommunicatorCollectives};
///
/// let universe = mpi::initialize().unwrap();
/// let mut a = [0.0f64; 4];
/// let mut reversed = stridewise::mpi::export_mut(stridewise::section![mut a[::-1]]).unwrap();
/// universe.world().all_reduce_into(&[1.0f64; 4], &mut reversed, SystemOperation::sum());
/// ```
pub unsafe fn export<T: Datatype, const RANK: usize>(
    section: Section<'_, T, RANK>,
) -> Result<Exported<'_>, Error> {
    const { crate::pack::datatype::require_typemap::<T>() };
    let items = if rows_ascend(section) { Items::of(section) } else { Items::copy_of(section) };
    Ok(Exported { items: items?, borrow: PhantomData })
}

/// As [`export`], to receive into. Nothing is copied.
///
/// A section whose first axis is reversed is a single item, so it can take a message or one rank's
/// share, but a collective cannot divide it among ranks. The `_packed` collectives can.
///
/// MPI stores whatever arrives, so it does not compile if `T` holds a `bool`, `char`, `NonZero` or
/// enum. [`receive_packed`](super::PackedSource::receive_packed) takes those, and checks them.
///
/// ```compile_fail,E0080
/// let mut flags = [false; 4];
/// let section = stridewise::section![mut flags[::2]];
/// let _ = unsafe { stridewise::mpi::export_mut(section) };
/// ```
///
#[doc = example!(world: export_mut, "let (me, mut line) = (world.this_process(), [0u8; 3]);
let ends = section![mut line[::2]];
// SAFETY: it receives two `u8`s, which is what it holds.
let mut ends = unsafe { export_mut(ends) }?;
mpi::point_to_point::send_receive_into(&[1u8, 3][..], &me, &mut ends, &me);
assert_eq!(line, [1, 0, 3]);")]
///
/// # Errors
/// As for `export`.
///
/// # Safety
/// As for `export`.
pub unsafe fn export_mut<T: Datatype, const RANK: usize>(
    section: SectionMut<'_, T, RANK>,
) -> Result<ExportedMut<'_>, Error> {
    const { refuse_checked::<T>() };
    Ok(ExportedMut { items: Items::of(section.into())?, borrow: PhantomData })
}

const fn refuse_checked<T: Datatype>() {
    crate::pack::datatype::require_typemap::<T>();
    assert!(
        !T::LAYOUT.is_checked(),
        "MPI could store an invalid `bool`, `char`, `NonZero` or enum in this data; \
         use `receive_packed`, which checks the values, or select the other fields"
    );
}

impl MpiType {
    /// `count` items, one extent apart, with displacement 0 at byte `origin` of `buffer`. If the
    /// extent is negative, MPI sees them as a single item, which a collective cannot divide.
    ///
    #[doc = example!(world: MpiType, "let ends = MpiType::new(&stridewise::Layout::vector(2, 1, 2, &stridewise::Layout::U8))?;
// SAFETY: the buffer is only packed.
let items = unsafe { ends.over(&[1u8, 2, 3, 4], 1, 1) }?;
assert_eq!(world.pack(&items), [2, 4]);")]
    ///
    /// # Errors
    /// As for [`Plan::over`](crate::Plan::over), and [`Error::CountTooLarge`] if `count` is past
    /// `i32::MAX`.
    ///
    /// # Safety
    /// As for [`export`].
    pub unsafe fn over<'a, T: Datatype>(
        &self,
        buffer: &'a [T],
        origin: usize,
        count: usize,
    ) -> Result<Exported<'a>, Error> {
        self.plan.over(buffer, origin, count)?;
        let origin = buffer.as_ptr().cast::<u8>().cast_mut().wrapping_add(origin);
        Ok(Exported { items: Items::new(origin, count, self.clone())?, borrow: PhantomData })
    }

    /// As [`over`](Self::over), to receive into. Like [`export_mut`], it does not compile if `T`
    /// holds a `bool`, `char`, `NonZero` or enum.
    ///
    /// ```compile_fail,E0080
    /// let flag = stridewise::mpi::MpiType::new(&stridewise::Layout::BOOL).unwrap();
    /// let _ = unsafe { flag.over_mut(&mut [false], 0, 1) };
    /// ```
    ///
    #[doc = example!(world: MpiType, "let ends = MpiType::new(&stridewise::Layout::vector(2, 1, 2, &stridewise::Layout::U8))?;
let (me, mut line) = (world.this_process(), [0u8; 3]);
// SAFETY: it receives two `u8`s, which is what it holds.
let mut items = unsafe { ends.over_mut(&mut line, 0, 1) }?;
mpi::point_to_point::send_receive_into(&[1u8, 3][..], &me, &mut items, &me);
assert_eq!(line, [1, 0, 3]);")]
    ///
    /// # Errors
    /// As for `over`, and [`Error::SelfOverlap`] if the items hold any byte twice.
    ///
    /// # Safety
    /// As for [`export`].
    pub unsafe fn over_mut<'a, T: Datatype>(
        &self,
        buffer: &'a mut [T],
        origin: usize,
        count: usize,
    ) -> Result<ExportedMut<'a>, Error> {
        const { refuse_checked::<T>() };
        self.plan.over_mut(buffer, origin, count)?;
        let origin = buffer.as_mut_ptr().cast::<u8>().wrapping_add(origin);
        Ok(ExportedMut { items: Items::new(origin, count, self.clone())?, borrow: PhantomData })
    }
}

impl Items {
    fn new(origin: *mut u8, count: usize, datatype: MpiType) -> Result<Self, Error> {
        static NOTHING: u8 = 0;
        let of = datatype.plan.layout();
        if count > 0 && of.size() > 0 && of.extent() < 0 {
            // Open MPI's collectives size their scratch buffers as if items ascend, and overrun them.
            let of =
                &Layout::try_new(Kind::Hvector { count, blocklen: 1, stride: of.extent(), of })?;
            let tight = Kind::Resized { of, lb: of.true_lb(), extent: of.true_extent() };
            return Self::new(origin, 1, MpiType::new(&Layout::try_new(tight)?)?);
        }
        let too_many =
            Error::CountTooLarge { call: "MPI buffer", count, limit: Count::MAX as usize };
        // An empty slice of bytes lies at address 1, which Open MPI takes for `MPI_IN_PLACE`.
        let origin = if origin.addr() == 1 { (&raw const NOTHING).cast_mut() } else { origin };
        Ok(Self { origin, count: count.try_into().or(Err(too_many))?, datatype, _copy: None })
    }

    fn of<T: Datatype, const RANK: usize>(section: Section<'_, T, RANK>) -> Result<Self, Error> {
        let (shape, strides) = (section.shape(), section.descriptor().strides());
        let (count, datatype) = match (&shape[..], &strides[..]) {
            ([], _) | (_, []) => (1, MpiType::new(T::LAYOUT)?),
            _ if section.is_empty() => (0, MpiType::new(T::LAYOUT)?),
            ([count, shape @ ..], [stride, strides @ ..]) => {
                // The stride of an axis of one index may be anything.
                let extent = if *count > 1 { *stride } else { row_span(section) as isize };
                (*count, row(T::LAYOUT, shape, strides, extent)?)
            }
        };
        Self::new(section.as_ptr().cast_mut().cast(), count, datatype)
    }

    /// A dense copy of `section`, which has an axis. Padding and skipped fields are zeros.
    fn copy_of<T: Datatype, const RANK: usize>(
        section: Section<'_, T, RANK>,
    ) -> Result<Self, Error> {
        let shape = section.shape();
        let strides = Descriptor::new(size_of::<T>(), shape)?.strides();
        let datatype = row(T::LAYOUT, &shape[1..], &strides[1..], strides[0])?;
        // The count is checked before anything is allocated.
        let items = Self::new(core::ptr::null_mut(), shape[0], datatype)?;
        let mut copy = alloc::vec![0; (section.len() * size_of::<T>()).div_ceil(size_of::<u128>())];
        items.datatype.plan.over_mut(&mut copy, 0, shape[0])?.unpack(&section.pack_to_vec())?;
        Ok(Self { origin: copy.as_mut_ptr().cast(), _copy: Some(Rc::new(copy)), ..items })
    }
}

/// Whether each index of the first axis lies wholly above the one before, as it would go on doing
/// in the longer run of items that a collective makes for its own use.
fn rows_ascend<T, const RANK: usize>(section: Section<'_, T, RANK>) -> bool {
    match section.shape().into_iter().zip(section.descriptor().strides()).next() {
        Some((2.., stride)) if !section.is_empty() => stride >= row_span(section) as isize,
        _ => true,
    }
}

/// The bytes from the lowest to the highest in one row of `section`, which is not empty.
fn row_span<T, const RANK: usize>(section: Section<'_, T, RANK>) -> usize {
    let axes = section.shape().into_iter().zip(section.descriptor().strides()).skip(1);
    axes.fold(size_of::<T>(), |span, (len, stride)| span + (len - 1) * stride.unsigned_abs())
}

/// The datatype of these axes of `of`, resized to `extent`.
fn row(of: &Layout, shape: &[usize], strides: &[isize], extent: isize) -> Result<MpiType, Error> {
    let ([shape @ .., count], [strides @ .., stride]) = (shape, strides) else {
        return MpiType::new(&Layout::try_new(Kind::Resized { of, lb: 0, extent })?);
    };
    let axis = Kind::Hvector { count: *count, blocklen: 1, stride: *stride, of };
    row(&Layout::try_new(axis)?, shape, strides, extent)
}

macro_rules! buffer {
    ($view:ident) => {
        // SAFETY: `count` items of the datatype from `origin` are the packed fields of a borrowed
        // section or its owned copy, or were found inside a borrowed buffer by `Plan::over`.
        // Whoever made this has promised that no call goes beyond them.
        unsafe impl Buffer for $view<'_> {}

        // SAFETY: as for `Buffer`.
        unsafe impl Pointer for $view<'_> {
            fn pointer(&self) -> *const c_void {
                self.items.origin.cast()
            }
        }

        // SAFETY: as for `Buffer`.
        unsafe impl Collection for $view<'_> {
            fn count(&self) -> Count {
                self.items.count
            }
        }

        // SAFETY: as for `Buffer`.
        unsafe impl AsDatatype for $view<'_> {
            type Out = MpiType;

            fn as_datatype(&self) -> MpiType {
                self.items.datatype.clone()
            }
        }

        impl fmt::Debug for $view<'_> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_struct(stringify!($view)).field("count", &self.items.count).finish()
            }
        }
    };
}
buffer!(Exported);
buffer!(ExportedMut);

// SAFETY: the borrow is unique, holds no byte twice, and any bytes are valid for it: `export_mut`
// and `over_mut` refuse checked types.
unsafe impl BufferMut for ExportedMut<'_> {}

// SAFETY: as for `BufferMut`.
unsafe impl PointerMut for ExportedMut<'_> {
    fn pointer_mut(&mut self) -> *mut c_void {
        self.items.origin.cast()
    }
}
