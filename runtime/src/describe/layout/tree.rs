//! A layout, its constructors as data, and what can be asked of it.

use super::encoding::Encoding;
use super::scalar::Scalar;
use super::signature::TypeSignature;
use super::values::Values;

/// An MPI datatype: a tree that lists scalars in order, each at a byte displacement.
///
/// A layout borrows its children and lists, owns nothing, and can be a `const`. The constructors
/// take MPI's arguments in MPI's order and panic on bad ones, which in a `const` is a compile
/// error; [`try_new`](Self::try_new) returns the error instead. Every query takes constant time.
///
/// ```
/// use stridewise::Layout;
///
/// // One column of a 6 by 8 matrix, resized so that the next item is the next column.
/// const COLUMN: Layout = Layout::resized(&Layout::vector(6, 1, 8, &Layout::F64), 0, 8);
///
/// assert_eq!((COLUMN.size(), COLUMN.extent(), COLUMN.true_extent()), (48, 8, 328));
/// assert_eq!(COLUMN.signature(), Layout::contiguous(6, &Layout::F64).signature());
/// ```
///
/// # Bounds
///
/// Bounds follow the MPI standard's typemap. [`resized`](Self::resized),
/// [`subarray`](Self::subarray) and [`darray`](Self::darray) set markers, and if a tree holds any
/// markers they alone give its [`lb`](Self::lb) and [`extent`](Self::extent). Otherwise those are
/// the bounds of the data, with the extent rounded up to a multiple of the widest scalar.
#[derive(Clone, Copy)]
pub struct Layout<'a> {
    pub(super) kind: Kind<'a>,
    pub(super) summary: Summary,
    /// For a scalar: which values it may hold, and what Rust calls its type.
    pub(super) values: Values,
    pub(super) type_name: &'static str,
    /// For a Rust type that has no typemap: the code that packs it.
    pub(super) encoding: Option<&'static Encoding>,
    /// For a struct that a plan owns: its members that have data, so that a seek can bisect.
    pub(super) members: &'a [Member],
}

/// What is worked out once about a layout, from the summaries of its children.
#[derive(Clone, Copy)]
pub(super) struct Summary {
    pub(super) size: usize,
    pub(super) lb: isize,
    pub(super) extent: isize,
    pub(super) true_lb: isize,
    pub(super) true_extent: isize,
    pub(super) single_run: bool,
    /// Whether `lb` and `extent` come from markers, and so carry over to a parent.
    pub(super) marked: bool,
    pub(super) depth: u8,
    pub(super) signature: TypeSignature,
    /// The widths of the scalars, which are powers of two, or-ed together.
    pub(super) widths: u8,
    pub(super) checked: bool,
    pub(super) encoded: bool,
    pub(super) skips: u8,
    pub(super) opaque_alignments: u32,
}

/// Member `index` of a struct, which packs from byte `start`.
#[derive(Clone, Copy)]
pub(crate) struct Member {
    index: usize,
    pub(crate) start: usize,
}

impl<'a> Layout<'a> {
    /// The constructor at the root, with its arguments.
    ///
    /// ```
    /// use stridewise::{Kind, Layout};
    ///
    /// let column = Layout::vector(3, 1, 4, &Layout::F64);
    /// assert!(matches!(column.kind(), Kind::Vector { count: 3, stride: 4, .. }));
    /// ```
    #[inline]
    pub const fn kind(&self) -> Kind<'a> {
        self.kind
    }

    /// The bytes of data in one item, which is what it packs to.
    ///
    /// ```
    /// use stridewise::Layout;
    ///
    /// assert_eq!(Layout::vector(3, 1, 4, &Layout::F64).size(), 3 * 8);
    /// ```
    #[inline]
    pub const fn size(&self) -> usize {
        self.summary.size
    }

    /// The lower bound, in bytes.
    ///
    /// ```
    /// use stridewise::Layout;
    ///
    /// assert_eq!(Layout::resized(&Layout::F64, -8, 32).lb(), -8);
    /// ```
    #[inline]
    pub const fn lb(&self) -> isize {
        self.summary.lb
    }

    /// The bytes from one item to the next: the upper bound less the lower. It can be negative.
    ///
    /// ```
    /// use stridewise::Layout;
    ///
    /// assert_eq!(Layout::vector(3, 1, 4, &Layout::F64).extent(), 9 * 8);
    /// ```
    #[inline]
    pub const fn extent(&self) -> isize {
        self.summary.extent
    }

    /// The displacement of the lowest byte of data, or 0 if there is none.
    ///
    /// ```
    /// use stridewise::Layout;
    ///
    /// let padded = Layout::resized(&Layout::F64, -8, 32);
    /// assert_eq!((padded.lb(), padded.true_lb()), (-8, 0));
    /// ```
    #[inline]
    pub const fn true_lb(&self) -> isize {
        self.summary.true_lb
    }

    /// The bytes from the lowest byte of data to just past the highest, or 0 if there is none.
    ///
    /// ```
    /// use stridewise::Layout;
    ///
    /// let padded = Layout::resized(&Layout::F64, -8, 32);
    /// assert_eq!((padded.extent(), padded.true_extent()), (32, 8));
    /// ```
    #[inline]
    pub const fn true_extent(&self) -> isize {
        self.summary.true_extent
    }

    /// A hash of the sequence of scalars, whatever their displacements and however it is spelled.
    ///
    /// It is the same in every release and on every target, so two programs can compare theirs.
    /// Starting from `h = 0`, each scalar in turn gives `h = (h * B + code) mod (2^61 - 1)`, where
    /// `B` is `0x1e37_79b9_7f4a_7c1a` and `code` is the discriminant of its [`Scalar`].
    ///
    /// ```
    /// use stridewise::Layout;
    ///
    /// let column = Layout::vector(3, 1, 4, &Layout::F64);
    /// assert_eq!(column.signature(), Layout::contiguous(3, &Layout::F64).signature());
    /// assert_ne!(column.signature(), Layout::contiguous(3, &Layout::U64).signature());
    /// ```
    #[inline]
    pub const fn signature(&self) -> u64 {
        self.type_signature().hash()
    }

    #[inline]
    pub(crate) const fn type_signature(&self) -> TypeSignature {
        self.summary.signature
    }

    /// The width of every scalar, if there are some and they all have the same.
    #[inline]
    pub(crate) const fn uniform_width(&self) -> Option<usize> {
        let widths = self.summary.widths;
        if widths.is_power_of_two() { Some(widths as usize) } else { None }
    }

    /// Whether the data holds a scalar for which some bytes are invalid, or an encoded value. Either
    /// is stored only whole.
    #[inline]
    pub(crate) const fn is_checked(&self) -> bool {
        self.summary.checked
    }

    /// The alignments of the `#[datatype(bytes)]` fields in the data, or-ed together.
    pub(crate) const fn opaque_alignments(&self) -> u32 {
        self.summary.opaque_alignments
    }

    /// Whether the data, in order, is the `size` bytes from `true_lb`. True if there is none.
    #[inline]
    pub(crate) const fn is_single_run(&self) -> bool {
        self.summary.single_run
    }

    /// What this scalar is called in Rust, for errors.
    pub(crate) const fn type_name(&self) -> &'static str {
        self.type_name
    }

    /// Whether this scalar may hold `bytes`, which are its width.
    #[inline(always)]
    pub(crate) fn accepts(&self, bytes: &[u8]) -> bool {
        self.values.contain(bytes)
    }

    /// Whether this scalar and `other` have one width, and may hold the same bits.
    #[cfg(feature = "alloc")]
    pub(crate) fn has_values_of(&self, other: &Layout<'_>) -> bool {
        (self.size(), self.values) == (other.size(), other.values)
    }

    /// The members of a struct that have data, from the one that holds packed byte `position`, each
    /// with its packed size and its type. Any other layout has none.
    #[inline]
    pub(crate) fn members_from(
        &self,
        position: usize,
    ) -> impl Iterator<Item = (Member, usize, &'a Layout<'a>)> {
        let (blocklens, types) = match self.kind {
            Kind::Struct { blocklens, types, .. } => (blocklens, types),
            _ => (&[][..], &[][..]),
        };
        let passed = self.members.partition_point(|member| member.start <= position);
        let mut listed = self.members[passed.saturating_sub(1)..].iter();
        let mut next = Member { index: 0, start: 0 };
        core::iter::from_fn(move || {
            // With no list, each member is found from the one before.
            let member = if passed > 0 { *listed.next()? } else { next };
            let of = *types.get(member.index)?;
            let size = blocklens[member.index] * of.size();
            next = Member { index: member.index + 1, start: member.start + size };
            Some((member, size, of))
        })
        .filter(move |&(member, size, _)| size > 0 && position < member.start + size)
    }

    /// This layout over a copy of its lists and children, which `kind` must be.
    #[cfg(feature = "alloc")]
    pub(crate) const fn with_kind<'b>(&self, kind: Kind<'b>, members: &'b [Member]) -> Layout<'b> {
        Layout {
            kind,
            members,
            summary: self.summary,
            values: self.values,
            encoding: self.encoding,
            type_name: self.type_name,
        }
    }
}

/// One constructor with its arguments: what [`Layout::try_new`] takes and [`Layout::kind`] gives.
///
/// Each variant has the meaning of the [`Layout`] constructor that it links to.
///
/// ```
/// use stridewise::{Kind, Layout};
///
/// let Kind::Vector { count, of, .. } = Layout::vector(3, 2, 4, &Layout::F64).kind() else {
///     unreachable!()
/// };
/// assert_eq!((count, of.size()), (3, 8));
/// ```
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are the arguments of the linked constructor")]
pub enum Kind<'a> {
    /// One scalar at displacement 0, such as [`Layout::F64`].
    Scalar(Scalar),
    /// [`Layout::contiguous`].
    Contiguous { count: usize, of: &'a Layout<'a> },
    /// [`Layout::vector`].
    Vector { count: usize, blocklen: usize, stride: isize, of: &'a Layout<'a> },
    /// [`Layout::hvector`].
    Hvector { count: usize, blocklen: usize, stride: isize, of: &'a Layout<'a> },
    /// [`Layout::indexed`].
    Indexed { blocklens: &'a [usize], displs: &'a [isize], of: &'a Layout<'a> },
    /// [`Layout::hindexed`].
    Hindexed { blocklens: &'a [usize], displs: &'a [isize], of: &'a Layout<'a> },
    /// [`Layout::indexed_block`].
    IndexedBlock { blocklen: usize, displs: &'a [isize], of: &'a Layout<'a> },
    /// [`Layout::hindexed_block`].
    HindexedBlock { blocklen: usize, displs: &'a [isize], of: &'a Layout<'a> },
    /// [`Layout::structure`].
    Struct { blocklens: &'a [usize], displs: &'a [isize], types: &'a [&'a Layout<'a>] },
    /// [`Layout::subarray`].
    Subarray {
        sizes: &'a [usize],
        subsizes: &'a [usize],
        starts: &'a [usize],
        order: Order,
        of: &'a Layout<'a>,
    },
    /// [`Layout::darray`].
    Darray {
        size: usize,
        rank: usize,
        gsizes: &'a [usize],
        distribs: &'a [Distribution],
        dargs: &'a [Option<usize>],
        psizes: &'a [usize],
        order: Order,
        of: &'a Layout<'a>,
    },
    /// [`Layout::resized`].
    Resized { of: &'a Layout<'a>, lb: isize, extent: isize },
}

/// How the array of a [`Layout::subarray`] or [`Layout::darray`] is stored, and packed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Order {
    /// The last index is fastest.
    C,
    /// The first index is fastest.
    Fortran,
}

/// How a [`Layout::darray`] deals one axis to the processes along it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Distribution {
    /// One block to each process. By default blocks are the shortest that cover the axis.
    Block,
    /// Blocks to each process in turn, until the axis ends. By default blocks have length 1.
    Cyclic,
    /// The whole axis to the first process, which is normally the only one.
    None,
}

impl<'a> Kind<'a> {
    /// The bytes that a stride or a displacement counts in.
    #[cfg(feature = "alloc")]
    pub(crate) fn displacement_unit(&self) -> isize {
        match self {
            Self::Vector { of, .. } | Self::Indexed { of, .. } | Self::IndexedBlock { of, .. } => {
                of.extent()
            }
            _ => 1,
        }
    }

    /// The name of the constructor, or of the scalar.
    pub(super) const fn name(&self) -> &'static str {
        match self {
            Self::Scalar(scalar) => scalar.name(),
            Self::Contiguous { .. } => "contiguous",
            Self::Vector { .. } => "vector",
            Self::Hvector { .. } => "hvector",
            Self::Indexed { .. } => "indexed",
            Self::Hindexed { .. } => "hindexed",
            Self::IndexedBlock { .. } => "indexed_block",
            Self::HindexedBlock { .. } => "hindexed_block",
            Self::Struct { .. } => "structure",
            Self::Subarray { .. } => "subarray",
            Self::Darray { .. } => "darray",
            Self::Resized { .. } => "resized",
        }
    }

    pub(crate) const fn children(&self) -> &[&'a Layout<'a>] {
        match self {
            Self::Scalar(_) => &[],
            Self::Struct { types, .. } => types,
            Self::Contiguous { of, .. }
            | Self::Vector { of, .. }
            | Self::Hvector { of, .. }
            | Self::Indexed { of, .. }
            | Self::Hindexed { of, .. }
            | Self::IndexedBlock { of, .. }
            | Self::HindexedBlock { of, .. }
            | Self::Subarray { of, .. }
            | Self::Darray { of, .. }
            | Self::Resized { of, .. } => core::slice::from_ref(of),
        }
    }
}
