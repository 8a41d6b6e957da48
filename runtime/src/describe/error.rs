//! The one error type.

mod text;

/// Why a call was refused, with the numbers. A refused call has written nothing; a stream keeps
/// what it wrote before the bad value.
///
/// The same text appears as a compile error when the compiler can see the mistake. Fields of type
/// `&'static str` are for people to read, and their wording may change. In a statement with several sections,
/// `operand` is the one at fault, as it was written; otherwise it is empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's text names its fields")]
pub enum Error {
    /// `index` is not among the `len` indices of `axis`, which start at `lower`.
    #[non_exhaustive]
    IndexOutOfBounds { axis: usize, index: i128, lower: isize, len: usize, operand: &'static str },
    /// A range reaches `index`, outside the `len` indices of `axis`, which start at `lower`.
    /// It was written as `lo`, `hi` and `step`, and `sign` is what stood before `hi`: `:`, `=` or `+`.
    #[non_exhaustive]
    RangeOutOfBounds {
        axis: usize,
        lo: i128,
        sign: char,
        hi: i128,
        step: i128,
        index: i128,
        lower: isize,
        len: usize,
        operand: &'static str,
    },
    /// `^back` lies before the first of the `len` indices of `axis`.
    #[non_exhaustive]
    BeforeStart { axis: usize, back: i128, len: usize, operand: &'static str },
    /// On `axis`, walking from `lo` by `step` leads away from `hi`. If that was counted from the end, `len` is the
    /// axis's length.
    #[non_exhaustive]
    ReversedBounds {
        axis: usize,
        lo: i128,
        notation: &'static str,
        hi: i128,
        step: i128,
        len: Option<usize>,
        operand: &'static str,
    },
    /// The step on `axis` is 0.
    #[non_exhaustive]
    ZeroStep { axis: usize, operand: &'static str },
    /// A `lo:+count` on `axis` asks for fewer than no elements.
    #[non_exhaustive]
    NegativeCount { axis: usize, count: i128, operand: &'static str },
    /// Entry `position` of an index list is `index`, outside the `len` indices of `axis`, which
    /// start at `lower`.
    #[non_exhaustive]
    GatherOutOfBounds {
        axis: usize,
        position: usize,
        index: i128,
        lower: isize,
        len: usize,
        operand: &'static str,
    },
    /// `axis` is not below `rank`.
    #[non_exhaustive]
    NoSuchAxis { axis: usize, rank: usize },
    /// `index`, which counts from the end as in NumPy, lies before the `len` indices of `axis`.
    #[non_exhaustive]
    NegativeIndex { axis: usize, index: i128, len: usize },
    /// Subscripts in text are refused at `column`, which counts characters from 1, for `reason`.
    #[non_exhaustive]
    BadText { column: usize, reason: &'static str },
    /// A section of this `rank` was `given` more subscripts than it has axes.
    #[non_exhaustive]
    TooManySubscripts { given: usize, rank: usize },
    /// A run-time `rank` is more than `limit`.
    #[non_exhaustive]
    TooManyAxes { rank: usize, limit: usize },
    /// A section, or a list with an entry for each axis, has `actual` axes where `expected` are needed.
    #[non_exhaustive]
    RankMismatch { expected: usize, actual: usize },
    /// A permutation names `axis` twice.
    #[non_exhaustive]
    RepeatedAxis { axis: usize },
    /// A new shape joins the axes `outer` and `inner`. That takes a stride of `needed` bytes on
    /// `outer`, which has `actual`.
    #[non_exhaustive]
    Reshape { outer: usize, inner: usize, actual: isize, needed: i128 },
    /// Two sections differ on `axis`: the destination or first operand has length `left`, and the
    /// other `right`.
    #[non_exhaustive]
    ShapeMismatch { axis: usize, left: usize, right: usize, operands: [&'static str; 2] },
    /// The axis `name` stands alone in `first` and in `second`. There it has `left` indices from
    /// `left_lower` on, and `right` from `right_lower` on.
    #[non_exhaustive]
    AxisMismatch {
        name: &'static str,
        first: &'static str,
        second: &'static str,
        left: usize,
        right: usize,
        left_lower: isize,
        right_lower: isize,
    },
    /// The axis `name` takes the value `index`, which its type, `usize`, cannot hold.
    #[non_exhaustive]
    NegativeName { name: &'static str, index: isize },
    /// A mask has `actual` entries along `axis`, which has `expected` indices.
    #[non_exhaustive]
    MaskLength { axis: usize, expected: usize, actual: usize, operand: &'static str },
    /// `reduction`, such as `max`, has no values to choose from.
    #[non_exhaustive]
    EmptyReduction { reduction: &'static str },
    /// `reduction`, a sum or a product of integers, does not fit their type, `scalar`.
    #[non_exhaustive]
    ReductionOverflow { reduction: &'static str, scalar: &'static str },
    /// A slice has `actual` elements where the shape has `expected`.
    #[non_exhaustive]
    LengthMismatch { expected: usize, actual: usize },
    /// Parts `first` and `second` of a tuple, counted from 0, share an element, and one is `mut`.
    #[non_exhaustive]
    PartsOverlap { first: usize, second: usize },
    /// An overlapping assignment of `len` elements needs a temporary, and `alloc` is off.
    #[non_exhaustive]
    NeedsAlloc { len: usize },
    /// A destination holds the byte at `offset` more than once.
    #[non_exhaustive]
    SelfOverlap { offset: isize },
    /// Bytes `start..end` do not all lie in a buffer of `len` bytes.
    #[non_exhaustive]
    OutsideBuffer { start: i128, end: i128, len: usize },
    /// A layout over elements of `size` bytes reaches byte `offset` of one. That is padding or a
    /// skipped field, or else part of a `field` of this checked type, which the layout lacks there.
    #[non_exhaustive]
    OutsideFields { offset: usize, size: usize, field: Option<&'static str> },
    /// A plan or an MPI datatype holds or reaches an `Option`, an enum with fields or a field with
    /// `#[datatype(as = …)]`, whose packed scalars do not lie in memory.
    #[non_exhaustive]
    NoTypemap { type_name: &'static str },
    /// The quantity `what`, which takes `count` times `each`, does not fit the address space.
    #[non_exhaustive]
    Overflow { what: &'static str, count: i128, each: i128 },
    /// Layouts are nested `depth` deep, and `limit` is the most allowed.
    #[non_exhaustive]
    TooDeep { depth: usize, limit: usize },
    /// In a call of `call`, `argument` (or its entry `entry`) is `value`, which `rule` `limit`.
    #[non_exhaustive]
    BadArgument {
        call: &'static str,
        argument: &'static str,
        entry: Option<usize>,
        value: i128,
        rule: &'static str,
        limit: i128,
    },
    /// A message of `count` items or bytes is more than `limit`, the most that `call` can count.
    #[non_exhaustive]
    CountTooLarge { call: &'static str, count: usize, limit: usize },
    /// A message of `actual` bytes came from rank `source` with `tag`, for data that packs to
    /// `expected`.
    #[non_exhaustive]
    MessageLength { source: i32, tag: i32, expected: usize, actual: usize },
    /// The buffers of the collective `call` hold different scalars: one `first`, and another
    /// `second`. `None` stands for scalars of several types.
    #[non_exhaustive]
    CollectiveScalars {
        call: &'static str,
        first: Option<&'static str>,
        second: Option<&'static str>,
    },
    /// In `call`, the two `ranks` must agree on `what`, or on its entry `entry`, but have `values`.
    #[non_exhaustive]
    RanksDiffer {
        call: &'static str,
        what: &'static str,
        entry: Option<usize>,
        ranks: [i32; 2],
        values: [usize; 2],
    },
    /// In `call`, the share from `sender` to `receiver` has `size` bytes, but `reason` `expected`.
    #[non_exhaustive]
    BadShare {
        call: &'static str,
        sender: i32,
        receiver: i32,
        size: usize,
        reason: &'static str,
        expected: Option<usize>,
    },
    /// `call` cannot go on, because of what `reason` says of `rank`.
    #[non_exhaustive]
    BadPeer { call: &'static str, rank: i32, reason: &'static str },
    /// A halo for `planned` fields was `given` some that differ in number, order or scalars.
    #[non_exhaustive]
    UnplannedFields { planned: usize, given: usize },
    /// The reduction `call` cannot combine its data, for `reason`.
    #[non_exhaustive]
    BadReduction { call: &'static str, reason: &'static str },
    /// In `call`, the `result`, a sum or product, of the ranks' integers at `index` in packed order
    /// does not fit their type, `scalar`.
    #[non_exhaustive]
    CollectiveOverflow {
        call: &'static str,
        result: &'static str,
        index: usize,
        scalar: &'static str,
    },
    /// `call`, of MPI or a device's driver, failed with `code`, which it names `name`.
    #[non_exhaustive]
    Foreign { call: &'static str, code: i32, name: &'static str },
    /// No device can be used. `advice` says why, and what to install.
    #[non_exhaustive]
    NoDevice { advice: &'static str },
    /// The device buffer on `side`, the source or the destination, is refused, for `reason`.
    #[non_exhaustive]
    BadBuffer { side: &'static str, reason: &'static str },
    /// A device buffer has `actual` elements or bytes, as `unit` says, and its view has `expected`.
    #[non_exhaustive]
    DeviceSize { expected: usize, actual: usize, unit: &'static str },
    /// A buffer of `actual` bytes was given for `expected` packed bytes.
    #[non_exhaustive]
    BufferLength { expected: usize, actual: usize },
    /// `len` bytes are not a whole number of records of `record` bytes.
    #[non_exhaustive]
    PartialRecord { len: usize, record: usize },
    /// The packed bytes at `position` hold `value`, which is not a valid `type_name`. A negative
    /// value of a signed type is given as such.
    #[non_exhaustive]
    InvalidValue { position: usize, value: i128, type_name: &'static str },
    /// A stream was finished with `missing` of its `size` bytes still to go.
    #[non_exhaustive]
    Truncated { missing: usize, size: usize },
    /// A stream of `size` bytes may not be whole: some bytes came twice, after the ones that had
    /// come lay in more than `limit` separate stretches.
    #[non_exhaustive]
    Untracked { size: usize, limit: usize },
    /// `position` is outside a stream of `size` bytes.
    #[non_exhaustive]
    SeekOutOfBounds { position: i128, size: usize },
    /// A seek to or from `position` would split the value at bytes `start..end`, which must be
    /// stored whole.
    #[non_exhaustive]
    SplitValue { position: usize, start: usize, end: usize },
    /// The two sides of a transfer hold different scalars: `source` bytes with the signature
    /// `source_signature`, and `destination` bytes with `destination_signature`. If it is known
    /// where they first differ, `source_scalar` and `destination_scalar` lie at byte `position`.
    #[non_exhaustive]
    ScalarMismatch {
        source: usize,
        source_signature: u64,
        destination: usize,
        destination_signature: u64,
        position: Option<usize>,
        source_scalar: &'static str,
        destination_scalar: &'static str,
    },
    /// The two sides of a transfer differ only in length. They hold `source` and `destination`
    /// values of `scalar`, or that many packed bytes if the scalars are of several types.
    #[non_exhaustive]
    ScalarCount { source: usize, destination: usize, scalar: Option<&'static str> },
    /// The directive at bytes `start..end` of a printf format is refused, for `reason`.
    #[non_exhaustive]
    BadDirective { start: usize, end: usize, reason: &'static str },
    /// A printf format takes `expected` arguments, and was given `actual`.
    #[non_exhaustive]
    ArgumentCount { expected: usize, actual: usize },
    /// A printf format takes `expected_lanes` of the kind `expected` as its `argument`, counted
    /// from 0, and was given `actual_lanes` of the kind `actual`. A scalar has one lane.
    #[non_exhaustive]
    ArgumentType {
        argument: usize,
        expected: &'static str,
        expected_lanes: usize,
        actual: &'static str,
        actual_lanes: usize,
    },
    /// `argument`, counted from 0, is not among the `strings` strings of its printf format.
    #[non_exhaustive]
    UnknownString { argument: usize, strings: usize },
    /// A printf format is not among the `formats` that the log was made with.
    #[non_exhaustive]
    UnknownFormat { formats: usize },
    /// Word `word` of a printf buffer is `value`, but `rule` `limit`. It belongs to the work item
    /// `item`, or else to the header.
    #[non_exhaustive]
    BadLog { word: usize, item: Option<usize>, value: i128, rule: &'static str, limit: u64 },
    /// Work item `item` gave `index` to a `%s` of the log's format `format`, counted from 0, which
    /// has `strings` strings.
    #[non_exhaustive]
    BadStringIndex { item: usize, format: usize, index: i64, strings: usize },
    /// A kernel cannot call a log's format `format`, counted from 0, by its name, for `reason`.
    #[non_exhaustive]
    BadName { format: usize, reason: &'static str },
    /// The allocator refused `bytes` bytes.
    #[non_exhaustive]
    OutOfMemory { bytes: usize },
}

impl Error {
    /// Panics with this error's text, at the caller. In a `const` that is a compile error.
    #[cold]
    #[inline(never)]
    #[track_caller]
    pub(crate) const fn panic(&self) -> ! {
        self.message().panic()
    }
}

/// Two operands of a statement, as they were written: one that gave the axes their lengths, and one at fault.
pub type Operands = &'static [&'static str; 2];

impl Error {
    /// The same error, about the axis that is `fewer` before its own.
    pub(crate) const fn renumbered(mut self, fewer: usize) -> Self {
        if let Self::IndexOutOfBounds { axis, .. }
        | Self::RangeOutOfBounds { axis, .. }
        | Self::BeforeStart { axis, .. }
        | Self::ReversedBounds { axis, .. }
        | Self::ZeroStep { axis, .. }
        | Self::NegativeCount { axis, .. }
        | Self::ShapeMismatch { axis, .. } = &mut self
        {
            *axis = axis.saturating_sub(fewer);
        }
        self
    }

    /// The same error, naming the operands that it is about.
    #[cold]
    pub(crate) const fn within(mut self, both: Operands) -> Self {
        if let Some(operand) = self.operand_mut() {
            *operand = both[1];
        } else if let Self::ShapeMismatch { operands, .. } = &mut self {
            *operands = *both;
        }
        self
    }

    /// Where an error about one subscript keeps the text of its operand.
    const fn operand_mut(&mut self) -> Option<&mut &'static str> {
        match self {
            Self::IndexOutOfBounds { operand, .. }
            | Self::RangeOutOfBounds { operand, .. }
            | Self::BeforeStart { operand, .. }
            | Self::ReversedBounds { operand, .. }
            | Self::ZeroStep { operand, .. }
            | Self::NegativeCount { operand, .. }
            | Self::GatherOutOfBounds { operand, .. }
            | Self::MaskLength { operand, .. } => Some(operand),
            _ => None,
        }
    }
}
