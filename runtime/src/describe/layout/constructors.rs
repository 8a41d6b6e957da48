//! Making layouts: the scalars, MPI's type constructors, and the layouts of Rust's types.

use super::arguments;
use super::scalar::Scalar;
use super::tree::{Distribution, Kind, Layout, Order, Summary};
use super::values::Values;
use crate::describe::Error;

macro_rules! scalars {
    ($($layout:ident $scalar:ident)*) => {
        $(
            #[doc = concat!("One [`Scalar::", stringify!($scalar), "`].")]
            pub const $layout: Self = Self::new(Kind::Scalar(Scalar::$scalar));
        )*

        /// One of each scalar.
        pub(crate) const SCALARS: &'static [Self] = &[$(Self::$layout),*];
    };
}

impl Layout<'static> {
    scalars! {
        U8 U8  U16 U16  U32 U32  U64 U64  U128 U128  I8 I8  I16 I16  I32 I32  I64 I64  I128 I128
        F16 F16  BF16 Bf16  F32 F32  F64 F64  BOOL Bool  CHAR Char  BYTE Byte
    }

    /// A `usize`: the unsigned integer as wide as a pointer.
    pub const USIZE: Self = Self::pointer_sized(Self::U16, Self::U32, Self::U64);
    /// An `isize`: the signed integer as wide as a pointer.
    pub const ISIZE: Self = Self::pointer_sized(Self::I16, Self::I32, Self::I64);

    const fn pointer_sized(two: Self, four: Self, eight: Self) -> Self {
        match size_of::<usize>() {
            2 => two,
            4 => four,
            8 => eight,
            _ => panic!("pointers of this width are not supported"),
        }
    }

    /// This integer, without zero.
    pub(crate) const fn non_zero(self, type_name: &'static str) -> Self {
        self.holding(Values::NonZero, type_name)
    }

    /// This integer, holding only `tags`, which are zero-extended.
    pub(crate) const fn one_of(self, type_name: &'static str, tags: &'static [u128]) -> Self {
        self.holding(Values::one_of(tags, self.size()), type_name)
    }

    /// The bytes of a `T`, whose own scalars are unknown.
    pub(crate) const fn opaque<T>() -> Self {
        let mut bytes = Self::contiguous(size_of::<T>(), &Self::BYTE);
        bytes.summary.opaque_alignments = align_of::<T>() as u32;
        bytes
    }

    /// `data` with the bounds of a `T`. The two count as one level of nesting.
    #[track_caller]
    pub(crate) const fn bounded_as<T>(data: &'static Self) -> Self {
        let mut bounded = Self::resized(data, 0, size_of::<T>() as isize);
        bounded.summary.depth = data.summary.depth;
        bounded
    }
}

/// Each constructor panics where [`try_new`](Self::try_new) returns an error, with the same text.
impl<'a> Layout<'a> {
    /// Builds the layout that `kind` describes.
    ///
    /// # Errors
    ///
    /// If lists differ in length, a subarray leaves its array, a distribution does not fit its
    /// process grid, a size or offset does not fit `isize`, or constructors nest more than 64 deep.
    ///
    /// ```
    /// use stridewise::{Kind, Layout};
    ///
    /// let pairs = |count| Kind::Vector { count, blocklen: 2, stride: 4, of: &Layout::F32 };
    /// assert_eq!(Layout::try_new(pairs(3))?.extent(), 40);
    /// assert!(Layout::try_new(pairs(usize::MAX)).is_err());
    /// # Ok::<(), stridewise::Error>(())
    /// ```
    pub const fn try_new(kind: Kind<'a>) -> Result<Self, Error> {
        attempt!(arguments::check(&kind));
        let (summary, type_name) = (attempt!(Summary::of(&kind)), kind.name());
        let layout =
            Self { kind, summary, values: Values::Any, type_name, encoding: None, members: &[] };
        Ok(match kind {
            Kind::Scalar(Scalar::Bool) => layout.holding(Values::Consecutive(&[0, 1]), type_name),
            Kind::Scalar(Scalar::Char) => layout.holding(Values::Char, type_name),
            _ => layout,
        })
    }

    /// This scalar, restricted to `values`.
    const fn holding(mut self, values: Values, type_name: &'static str) -> Self {
        self.summary.checked = !matches!(values, Values::Any);
        Self { values, type_name, ..self }
    }

    #[track_caller]
    const fn new(kind: Kind<'a>) -> Self {
        match Self::try_new(kind) {
            Ok(layout) => layout,
            Err(error) => error.panic(),
        }
    }

    /// `count` items, one extent apart: `MPI_Type_contiguous`.
    ///
    /// ```
    /// # use stridewise::Layout;
    /// assert_eq!(Layout::contiguous(3, &Layout::F32).size(), 12);
    /// ```
    #[track_caller]
    pub const fn contiguous(count: usize, of: &'a Layout<'a>) -> Self {
        Self::new(Kind::Contiguous { count, of })
    }

    /// `count` blocks of `blocklen` items, which start `stride` extents apart: `MPI_Type_vector`.
    ///
    /// ```
    /// # use stridewise::Layout;
    /// let pairs = Layout::vector(3, 2, 4, &Layout::F64); // items 0 1, 4 5, 8 9
    /// assert_eq!((pairs.size(), pairs.extent()), (48, 80));
    /// ```
    #[track_caller]
    pub const fn vector(count: usize, blocklen: usize, stride: isize, of: &'a Layout<'a>) -> Self {
        Self::new(Kind::Vector { count, blocklen, stride, of })
    }

    /// As [`vector`](Self::vector), with `stride` in bytes: `MPI_Type_create_hvector`.
    ///
    /// ```
    /// # use stridewise::Layout;
    /// let backwards = Layout::hvector(3, 1, -10, &Layout::U16); // bytes 0, -10 and -20
    /// assert_eq!((backwards.lb(), backwards.extent()), (-20, 22));
    /// ```
    #[track_caller]
    pub const fn hvector(count: usize, blocklen: usize, stride: isize, of: &'a Layout<'a>) -> Self {
        Self::new(Kind::Hvector { count, blocklen, stride, of })
    }

    /// Blocks of `blocklens[i]` items at `displs[i]` extents, in that order: `MPI_Type_indexed`.
    ///
    /// ```
    /// # use stridewise::Layout;
    /// let upper_triangle = Layout::indexed(&[3, 2, 1], &[0, 4, 8], &Layout::F64);
    /// assert_eq!((upper_triangle.size(), upper_triangle.extent()), (48, 72));
    /// ```
    #[track_caller]
    pub const fn indexed(blocklens: &'a [usize], displs: &'a [isize], of: &'a Layout<'a>) -> Self {
        Self::new(Kind::Indexed { blocklens, displs, of })
    }

    /// As [`indexed`](Self::indexed), with `displs` in bytes: `MPI_Type_create_hindexed`.
    ///
    /// ```
    /// # use stridewise::Layout;
    /// assert_eq!(Layout::hindexed(&[2, 1], &[16, 4], &Layout::I32).lb(), 4);
    /// ```
    #[track_caller]
    pub const fn hindexed(blocklens: &'a [usize], displs: &'a [isize], of: &'a Layout<'a>) -> Self {
        Self::new(Kind::Hindexed { blocklens, displs, of })
    }

    /// As [`indexed`](Self::indexed), with one length for all: `MPI_Type_create_indexed_block`.
    ///
    /// ```
    /// # use stridewise::Layout;
    /// assert_eq!(Layout::indexed_block(3, &[9, 0, 21], &Layout::F32).size(), 36);
    /// ```
    #[track_caller]
    pub const fn indexed_block(blocklen: usize, displs: &'a [isize], of: &'a Layout<'a>) -> Self {
        Self::new(Kind::IndexedBlock { blocklen, displs, of })
    }

    /// As [`indexed_block`](Self::indexed_block), with `displs` in bytes:
    /// `MPI_Type_create_hindexed_block`.
    ///
    /// ```
    /// # use stridewise::Layout;
    /// assert_eq!(Layout::hindexed_block(1, &[0, 5], &Layout::I16).true_extent(), 7);
    /// ```
    #[track_caller]
    pub const fn hindexed_block(blocklen: usize, displs: &'a [isize], of: &'a Layout<'a>) -> Self {
        Self::new(Kind::HindexedBlock { blocklen, displs, of })
    }

    /// Blocks of `blocklens[i]` items of `types[i]` at byte `displs[i]`: `MPI_Type_create_struct`.
    ///
    /// ```
    /// # use stridewise::Layout;
    /// let record = Layout::structure(&[3, 1], &[0, 24], &[&Layout::F64, &Layout::U8]);
    /// assert_eq!((record.size(), record.extent()), (25, 32));
    /// ```
    #[track_caller]
    pub const fn structure(
        blocklens: &'a [usize],
        displs: &'a [isize],
        types: &'a [&'a Layout<'a>],
    ) -> Self {
        Self::new(Kind::Struct { blocklens, displs, types })
    }

    /// The box of `subsizes` at `starts` in an array of `sizes`: `MPI_Type_create_subarray`.
    /// Its bounds are those of the whole array.
    ///
    /// ```
    /// # use stridewise::{Layout, Order};
    /// let window = Layout::subarray(&[4, 8], &[2, 4], &[1, 4], Order::C, &Layout::F64);
    /// assert_eq!((window.true_lb(), window.size(), window.extent()), (96, 64, 256));
    /// ```
    #[track_caller]
    pub const fn subarray(
        sizes: &'a [usize],
        subsizes: &'a [usize],
        starts: &'a [usize],
        order: Order,
        of: &'a Layout<'a>,
    ) -> Self {
        Self::new(Kind::Subarray { sizes, subsizes, starts, order, of })
    }

    /// The share that process `rank` of `size` has of an array of `gsizes`:
    /// `MPI_Type_create_darray`. Its bounds are those of the whole array.
    ///
    /// The processes form a grid of `psizes`, row-major in either `order`. Each axis is dealt as
    /// `distribs` says, in blocks of `dargs`, where `None` is `MPI_DISTRIBUTE_DFLT_DARG`.
    ///
    /// ```
    /// # use stridewise::{Distribution, Layout, Order};
    /// // Ten items dealt to two processes in threes: the second gets 3 4 5 and 9.
    /// let cyclic = &[Distribution::Cyclic];
    /// let share = Layout::darray(2, 1, &[10], cyclic, &[Some(3)], &[2], Order::C, &Layout::U8);
    /// assert_eq!((share.true_lb(), share.size(), share.extent()), (3, 4, 10));
    /// ```
    #[track_caller]
    #[allow(clippy::too_many_arguments, reason = "they are MPI's")]
    pub const fn darray(
        size: usize,
        rank: usize,
        gsizes: &'a [usize],
        distribs: &'a [Distribution],
        dargs: &'a [Option<usize>],
        psizes: &'a [usize],
        order: Order,
        of: &'a Layout<'a>,
    ) -> Self {
        Self::new(Kind::Darray { size, rank, gsizes, distribs, dargs, psizes, order, of })
    }

    /// The data of `of` with new bounds, in bytes: `MPI_Type_create_resized`.
    ///
    /// ```
    /// # use stridewise::Layout;
    /// let spaced = Layout::resized(&Layout::I32, 0, 12);
    /// assert_eq!(Layout::contiguous(3, &spaced).true_extent(), 28);
    /// ```
    #[track_caller]
    pub const fn resized(of: &'a Layout<'a>, lb: isize, extent: isize) -> Self {
        Self::new(Kind::Resized { of, lb, extent })
    }
}
