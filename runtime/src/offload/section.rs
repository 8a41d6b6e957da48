//! A device buffer with a shape.

use core::fmt;
use core::marker::PhantomData;
use core::ops::Range;

use super::driver::{Backend, DeviceBuffer, Memory};
use super::side::{Located, OnDevice, Side};
use crate::pack::datatype::packed_size;
use crate::{Datatype, Descriptor, Error, Section, Selection, Shifted};

/// Evenly spaced elements of a device buffer, along `RANK` axes. It is a base for
/// [`section!`](crate::section), which checks subscripts and fields as it does on the host and
/// gives another `DeviceSection`. Index lists and expressions need data on the host.
///
/// It only says where the elements are, and an [`Offload`](super::Offload) moves them. Like a
/// kernel's argument it needs just a shared borrow of the buffer, even to be written to, so your
/// own kernels can use the buffer meanwhile and two sections of it can be copied one to the other.
///
/// ```
/// use opencl3::memory::Buffer;
/// use stridewise::offload::{DeviceSection, Offload, opencl::OpenCl};
/// use stridewise::{Error, section};
///
/// /// Copies the last row of the interior into the halo above the first.
/// fn wrap(offload: &mut Offload<OpenCl>, rows: &Buffer<[f64; 8]>, n: usize) -> Result<(), Error> {
///     let mut grid = DeviceSection::new(rows, [n + 2])?;
///     let (mut halo, last) = section![mut grid[0][1:7], grid[n][1:7]];
///     offload.copy(&last, &mut halo).map(drop)
/// }
/// ```
///
/// An axis whose length is in the element type is checked at compile time:
///
/// ```compile_fail,E0080
/// use stridewise::offload::{DeviceSection, opencl::OpenCl};
///
/// let wide = |grid: DeviceSection<[f64; 8], 1, OpenCl>| stridewise::section![grid[0][1:9]].shape();
/// std::hint::black_box(wide as fn(_) -> _);
/// ```
///
/// The host cannot assign to the elements:
///
/// ```compile_fail,E0277
/// use stridewise::offload::{DeviceSection, opencl::OpenCl};
///
/// fn fill(mut line: DeviceSection<f64, 1, OpenCl>, values: &[f64]) {
///     stridewise::section![line[..] = values[..]];
/// }
/// ```
pub struct DeviceSection<'a, T, const RANK: usize, B: Backend> {
    memory: Memory<B::Handle>,
    // Invariant: it places distinct elements, each the size of a `T`, inside the buffer.
    descriptor: Descriptor<RANK>,
    buffer: PhantomData<&'a fn() -> T>,
}

impl<'a, T, const RANK: usize, B: Backend> DeviceSection<'a, T, RANK, B> {
    /// Views all of `buffer` as an array of this shape, last axis fastest.
    ///
    #[doc = example!(buffer: Buffer, "assert_eq!(DeviceSection::new(&buffer, [2, 3])?.shape(), [2, 3]);
assert!(DeviceSection::new(&buffer, [2, 4]).is_err());")]
    ///
    /// # Errors
    /// [`Error::DeviceSize`] unless the driver says that the buffer has exactly as many
    /// elements as the shape. No buffer is empty, so an empty shape fits any.
    pub fn new(buffer: &'a impl DeviceBuffer<T, B>, shape: [usize; RANK]) -> Result<Self, Error> {
        let (memory, descriptor) = (buffer.memory()?, Descriptor::new(size_of::<T>(), shape)?);
        let (expected, actual) = (descriptor.len(), memory.size / size_of::<T>().max(1));
        if descriptor.size() > 0 && expected != actual {
            return Err(Error::DeviceSize { expected, actual, unit: "elements" });
        }
        Ok(Self { memory, descriptor, buffer: PhantomData })
    }

    /// Views all of `buffer` as an array stored first axis fastest, as
    /// [`Section::column_major`] does.
    ///
    #[doc = example!(buffer: Buffer, "let grid = DeviceSection::column_major(&buffer, [2, 3])?;
assert_eq!(grid.descriptor().strides(), [4, 8]);")]
    ///
    /// # Errors
    /// As for [`new`](Self::new).
    pub fn column_major(
        buffer: &'a impl DeviceBuffer<T, B>,
        mut shape: [usize; RANK],
    ) -> Result<Self, Error> {
        shape.reverse();
        Self::new(buffer, shape).map(Self::transposed)
    }

    /// Other elements of the same buffer.
    ///
    /// # Safety
    /// They are distinct, each the size of an `E`, and lie within those of `self`.
    pub(super) unsafe fn part<E, const OTHER: usize>(
        self,
        descriptor: Descriptor<OTHER>,
    ) -> DeviceSection<'a, E, OTHER, B> {
        DeviceSection { memory: self.memory, descriptor, buffer: PhantomData }
    }

    /// Where the elements lie, counted from the start of the buffer.
    ///
    #[doc = example!(buffer: Buffer, "let grid = DeviceSection::new(&buffer, [2, 3])?;
assert_eq!(section![grid[1][..]].descriptor().offset(), 12);")]
    pub const fn descriptor(&self) -> Descriptor<RANK> {
        self.descriptor
    }

    /// The length of each axis.
    ///
    #[doc = example!(buffer: Buffer, "let grid = DeviceSection::new(&buffer, [2, 3])?;
assert_eq!(section![grid[..][::2]].shape(), [2, 2]);")]
    pub const fn shape(&self) -> [usize; RANK] {
        self.descriptor.shape()
    }

    /// Reverses the order of the axes, as [`Section::transposed`] does.
    ///
    #[doc = example!(buffer: Buffer, "let grid = DeviceSection::new(&buffer, [2, 3])?;
assert_eq!(grid.transposed().shape(), [3, 2]);")]
    #[must_use = "this gives a new view, and moves no data"]
    pub fn transposed(self) -> Self {
        let reversed = core::array::from_fn(|axis| RANK - 1 - axis);
        self.permuted(reversed).expect("each axis is named once")
    }

    /// Reorders the axes, as [`Section::permuted`] does.
    ///
    #[doc = example!(buffer: Buffer, "let block = DeviceSection::new(&buffer, [1, 2, 3])?;
assert_eq!(block.permuted([2, 0, 1])?.shape(), [3, 1, 2]);")]
    ///
    /// # Errors
    /// If `axes` names an axis twice, or one that does not exist.
    pub fn permuted(self, axes: [usize; RANK]) -> Result<Self, Error> {
        // A section of one unit has the same axes to check.
        Section::new(&[()], [1; RANK])?.permuted(axes)?;
        let (shape, strides) = (self.shape(), self.descriptor.strides());
        let (shape, strides) = (axes.map(|axis| shape[axis]), axes.map(|axis| strides[axis]));
        let offset = self.descriptor.offset();
        Ok(Self {
            descriptor: Descriptor::from_parts(size_of::<T>(), offset, shape, strides),
            ..self
        })
    }

    /// Keeps every `step`th index of `range` along `axis`, as [`Section::slice_axis`] does.
    ///
    #[doc = example!(buffer: Buffer, "let grid = DeviceSection::new(&buffer, [2, 3])?;
assert_eq!(grid.slice_axis(1, 0..3, 2)?.shape(), [2, 2]);")]
    ///
    /// # Errors
    /// If there is no such axis, the step is 0, or the range is reversed or leaves the axis.
    pub fn slice_axis(self, axis: usize, range: Range<usize>, step: isize) -> Result<Self, Error> {
        Ok(Self { descriptor: self.descriptor.slice_axis(axis, range, step)?, ..self })
    }

    /// Numbers each axis from its entry in `lower`, for [`section!`](crate::section).
    ///
    #[doc = example!(buffer: Buffer, "let u = DeviceSection::new(&buffer, [2, 3])?.with_lower_bounds([1, -1]);
assert_eq!(section![u[1][-1:=0]].descriptor().span(), 0..8);")]
    pub const fn with_lower_bounds(self, lower: [isize; RANK]) -> Shifted<Self, RANK> {
        Shifted { section: self, lower }
    }
}

impl<A, T, const RANK: usize> Selection<A, T, RANK> {
    /// The selected elements of a device buffer that holds one `A`, whatever its element type.
    ///
    #[doc = example!(buffer: Buffer, "let east = section![<[[i32; 3]; 2]>[..][^1]].of_device(&buffer)?;
assert_eq!((east.shape(), east.descriptor().offset()), ([2], 8));")]
    ///
    /// # Errors
    /// [`Error::DeviceSize`] unless the buffer is exactly the size of an `A`.
    pub fn of_device<'a, E, B: Backend>(
        &self,
        buffer: &'a impl DeviceBuffer<E, B>,
    ) -> Result<DeviceSection<'a, T, RANK, B>, Error> {
        let memory = buffer.memory()?;
        if memory.size != size_of::<A>() {
            let (expected, actual) = (size_of::<A>(), memory.size);
            return Err(Error::DeviceSize { expected, actual, unit: "bytes" });
        }
        Ok(DeviceSection { memory, descriptor: self.descriptor(), buffer: PhantomData })
    }
}

impl<T: Datatype, const RANK: usize, B: Backend> Located<B> for DeviceSection<'_, T, RANK, B> {
    fn with_side<R>(&self, visit: impl FnOnce(Side<'_, B::Handle>) -> R) -> R {
        const { crate::pack::datatype::require_typemap::<T>() };
        T::__ELEMENT.with_dataloop(&self.shape(), &self.descriptor.strides(), |dataloop| {
            let dataloop = dataloop.shifted(self.descriptor.offset() as isize);
            visit(Side { memory: self.memory, dataloop, element: T::LAYOUT, plan: None })
        })
    }

    fn check_disjoint(&self) -> Result<(), Error> {
        Ok(())
    }
}

impl<T: Datatype, const RANK: usize, B: Backend> OnDevice<B> for DeviceSection<'_, T, RANK, B> {
    fn packed_size(&self) -> usize {
        self.descriptor.len() * packed_size::<T>()
    }
}

impl<T, const RANK: usize, B: Backend> Copy for DeviceSection<'_, T, RANK, B> {}

impl<T, const RANK: usize, B: Backend> Clone for DeviceSection<'_, T, RANK, B> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, const RANK: usize, B: Backend> fmt::Debug for DeviceSection<'_, T, RANK, B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("DeviceSection").field(&self.descriptor).finish()
    }
}
