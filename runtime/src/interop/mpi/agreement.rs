//! The ranks' comparison of their calls, which comes before every packed collective.
//!
//! MPI cannot be trusted to notice calls that differ: it may hang, leave stale bytes or write past
//! a buffer.

use mpi::ffi::{self, MPI_Comm};
use mpi::traits::{AsRaw, Communicator, Equivalence};
use mpi::{Count, Rank};

use super::Reduction;
use super::contents::{self, Contents};
use super::failure::{check_thread, checked, forgiving};
use crate::{Error, Kind, Layout, Pack, Scalar};

#[derive(Clone, Copy)]
pub(super) enum Pattern {
    Broadcast,
    Gather,
    Scatter,
    AllGather,
    AllToAll,
    Reduce(Reduction),
    AllReduce(Reduction),
}

impl Pattern {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Broadcast => "broadcast_packed",
            Self::Gather => "gather_packed",
            Self::Scatter => "scatter_packed",
            Self::AllGather => "all_gather_packed",
            Self::AllToAll => "all_to_all_packed",
            Self::Reduce(_) => "reduce_packed",
            Self::AllReduce(_) => "all_reduce_packed",
        }
    }

    fn code(self) -> i64 {
        match self {
            Self::Broadcast => 0,
            Self::Gather => 1,
            Self::Scatter => 2,
            Self::AllGather => 3,
            Self::AllToAll => 4,
            Self::Reduce(reduction) => 0x100 + reduction as i64,
            Self::AllReduce(reduction) => 0x200 + reduction as i64,
        }
    }

    pub(super) fn reduction(self) -> Option<Reduction> {
        match self {
            Self::Reduce(reduction) | Self::AllReduce(reduction) => Some(reduction),
            _ => None,
        }
    }
}

/// The greatest of some values, and the greatest of their negations, so that one `MPI_MAX` finds
/// both ends.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct Spread([i64; 2]);

impl Spread {
    const EMPTY: Self = Self([i64::MIN; 2]);

    fn add(&mut self, value: impl TryInto<i64>) {
        let value = value.try_into().unwrap_or(i64::MAX);
        self.0 = [self.0[0].max(value), self.0[1].max(-value)];
    }

    fn of(values: impl IntoIterator<Item: TryInto<i64>>) -> Self {
        let mut spread = Self::EMPTY;
        values.into_iter().for_each(|value| spread.add(value));
        spread
    }

    /// The least value and the greatest, if there are any.
    fn ends(self) -> Option<[i128; 2]> {
        (self.0 != Self::EMPTY.0).then(|| [-i128::from(self.0[1]), self.0[0].into()])
    }

    /// One of the values that is not `expected`.
    fn other_than(self, expected: i128) -> Option<i128> {
        self.ends()?.into_iter().rfind(|&end| end != expected)
    }
}

/// A share of one scalar type is known by that type's code, and any other by this plus its
/// signature.
const MIXED: u64 = 0x100;

/// What one rank asks of a collective.
pub(super) struct Call {
    pattern: Pattern,
    comm: MPI_Comm,
    rank: Rank,
    ranks: usize,
    root: Rank,
    /// Whether the root made the others' call, or one of them the root's.
    is_miscast: bool,
    is_uneven: bool,
    share: usize,
    wholes: Spread,
    /// The scalars of the shares: see [`MIXED`].
    scalars: Spread,
    /// The size of data that this collective cannot take, whatever the other ranks have.
    unfit: Spread,
}

/// A call on which the ranks agree: each share has `share` bytes, each whole has a share for each
/// rank or a reduction's target has one, and the rank that made the root's call is `root`.
#[derive(Clone, Copy)]
pub(super) struct Agreed {
    pub(super) pattern: Pattern,
    pub(super) comm: MPI_Comm,
    pub(super) rank: Rank,
    pub(super) ranks: usize,
    pub(super) root: Rank,
    pub(super) share: usize,
    /// As in [`Contents`]. It is the same on every rank.
    pub(super) scalar: Option<Scalar>,
}

impl Call {
    /// A call in which `data` is a share, or in an all-to-all a whole.
    pub(super) fn new(
        pattern: Pattern,
        communicator: &(impl Communicator + ?Sized),
        data: &(impl Pack + ?Sized),
    ) -> Result<Self, Error> {
        check_thread(pattern.name())?;
        let mut call = Self {
            pattern,
            comm: forgiving(communicator),
            rank: communicator.rank(),
            ranks: communicator.size() as usize,
            root: 0,
            is_miscast: false,
            is_uneven: false,
            share: data.packed_size(),
            wholes: Spread::EMPTY,
            scalars: Spread::EMPTY,
            unfit: Spread::EMPTY,
        };
        if communicator.test_inter() {
            return Err(call.refuse("the communicator's number of groups", 2, "it must be", 1));
        }
        if let Pattern::AllToAll = pattern {
            call.share /= call.ranks;
            return Ok(call.whole(data));
        }
        call.note_scalars(data, 1);
        Ok(call)
    }

    /// A call whose shares may differ, and are compared later.
    pub(super) fn uneven(
        pattern: Pattern,
        communicator: &(impl Communicator + ?Sized),
    ) -> Result<Self, Error> {
        Ok(Self { is_uneven: true, ..Self::new(pattern, communicator, &())? })
    }

    fn code(&self) -> i64 {
        2 * self.pattern.code() + i64::from(self.is_uneven)
    }

    /// This call, in its form for the root or for the others. `None` is a form for both.
    pub(super) fn rooted(self, root: Rank, as_root: Option<bool>) -> Self {
        Self { root, is_miscast: as_root == Some(self.rank != root), ..self }
    }

    /// This call, with a whole or a reduction's target.
    pub(super) fn whole(mut self, whole: &(impl Pack + ?Sized)) -> Self {
        self.wholes.add(whole.packed_size());
        self.note_scalars(whole, self.shares_in_whole());
        self
    }

    fn shares_in_whole(&self) -> usize {
        if self.pattern.reduction().is_some() { 1 } else { self.ranks }
    }

    /// Notes the scalars of `data`, which should be `shares` shares that are alike.
    fn note_scalars(&mut self, data: &(impl Pack + ?Sized), shares: usize) {
        let Contents { size, scalar, .. } = Contents::of(data);
        let (code, is_even) = match scalar {
            Some(scalar) => (scalar as u64, size.is_multiple_of(shares * scalar.size())),
            None => {
                let first = contents::sequence(data, size / shares);
                let is_even = shares == 1 || first.repeat(shares) == contents::sequence(data, size);
                (MIXED + first.hash(), is_even)
            }
        };
        self.scalars.add(code);
        let is_product = self.pattern.reduction() == Some(Reduction::Product);
        if !is_even || (is_product && contents::has_pairs(data)) {
            self.unfit.add(size);
        }
    }

    fn refuse(
        &self,
        argument: &'static str,
        value: i128,
        rule: &'static str,
        limit: impl TryInto<i128>,
    ) -> Error {
        let limit = limit.try_into().unwrap_or(i128::MAX);
        Error::BadArgument { call: self.pattern.name(), argument, entry: None, value, rule, limit }
    }

    /// Compares this call with those of the other ranks. Either all go on or all are refused.
    pub(super) fn agree(self) -> Result<Agreed, Error> {
        let Self { pattern, comm, rank, ranks, root, share, .. } = self;
        let mine = [
            Spread::of([self.code()]),
            Spread::of([root]),
            Spread::of(self.is_miscast.then_some(rank)),
            Spread::of([share]),
            self.wholes,
            self.unfit,
            self.scalars,
        ];
        let mut all = mine;
        // SAFETY: both arrays are `count` integers.
        checked("MPI_Allreduce", || unsafe {
            let (from, to, count) = (mine.as_ptr().cast(), all.as_mut_ptr().cast(), 2 * mine.len());
            let integer = i64::equivalent_datatype().as_raw();
            ffi::MPI_Allreduce(from, to, count as Count, integer, ffi::RSMPI_MAX, comm)
        })?;
        let [patterns, roots, miscast, shares, wholes, unfit, scalars] = all;
        self.compare_roles(patterns, roots, miscast)?;
        self.compare_sizes(shares, wholes, unfit)?;
        let scalar = self.compare_scalars(scalars)?;
        Ok(Agreed { pattern, comm, rank, ranks, root, share, scalar })
    }

    fn compare_roles(&self, patterns: Spread, roots: Spread, miscast: Spread) -> Result<(), Error> {
        if patterns.other_than(self.code().into()).is_some() {
            let name = "another rank called a different collective, or for a different reduction";
            return Err(Error::Foreign { call: self.pattern.name(), code: -1, name });
        }
        if let Some(other) = roots.other_than(self.root.into()) {
            return Err(self.refuse("another rank's root", other, "this rank's is", self.root));
        }
        if !usize::try_from(self.root).is_ok_and(|root| root < self.ranks) {
            let rule = "the ranks are 0 to";
            return Err(self.refuse("the root", self.root.into(), rule, self.ranks - 1));
        }
        if let Some([rank, _]) = miscast.ends() {
            let rule = "the `_root` form is for the root alone, and the plain form for the others; the root is";
            return Err(self.refuse("the rank that called the wrong form", rank, rule, self.root));
        }
        Ok(())
    }

    fn compare_sizes(&self, shares: Spread, wholes: Spread, unfit: Spread) -> Result<(), Error> {
        macro_rules! equal_shares {
            ($rule:literal) => {
                concat!(
                    "shares must be equal (this call's `_uneven` and `_extend` forms take others), and ",
                    $rule
                )
            };
        }
        let is_reduction = self.pattern.reduction().is_some();
        let indivisible = |[size, _]: [i128; 2]| {
            let rule = equal_shares!(
                "it must divide into equal shares of whole scalars, alike in type; the ranks are"
            );
            Err(self.refuse("the whole's size in bytes", size, rule, self.ranks))
        };
        // The share of an all-to-all means nothing unless its data divides.
        if let (Pattern::AllToAll, Some(sizes)) = (self.pattern, unfit.ends()) {
            return indivisible(sizes);
        }
        if let Some(other) = shares.other_than(self.share as i128) {
            let rule = match self.pattern {
                Pattern::Broadcast | Pattern::Reduce(_) | Pattern::AllReduce(_) => "this rank's is",
                _ => equal_shares!("this rank's is"),
            };
            return Err(self.refuse("another rank's share in bytes", other, rule, self.share));
        }
        let whole = self.share.saturating_mul(self.shares_in_whole());
        if let Some(size) = wholes.other_than(whole as i128) {
            let (argument, rule) = if is_reduction {
                ("the target's size in bytes", "the data's is")
            } else {
                ("the whole's size in bytes", equal_shares!("together they come to"))
            };
            return Err(self.refuse(argument, size, rule, whole));
        }
        match unfit.ends() {
            Some(_) if is_reduction => Err(Error::BadReduction {
                call: self.pattern.name(),
                reason: "a product is taken scalar by scalar, and the data holds pairs, which may \
                         be complex numbers; if they are not, subscript them too, as in \
                         `section![a[..][..]]`",
            }),
            sizes => sizes.map_or(Ok(()), indivisible),
        }
    }

    fn compare_scalars(&self, scalars: Spread) -> Result<Option<Scalar>, Error> {
        let codes = scalars.ends().expect("`new` notes some");
        let [first, second] = codes.map(|code| {
            Layout::SCALARS.iter().find_map(|layout| match layout.kind() {
                Kind::Scalar(scalar) if scalar as i128 == code => Some((scalar, layout)),
                _ => None,
            })
        });
        if codes[0] == codes[1] {
            return Ok(first.map(|(scalar, _)| scalar));
        }
        let [first, second] = [first, second].map(|found| Some(found?.1.type_name()));
        Err(Error::CollectiveScalars { call: self.pattern.name(), first, second })
    }
}
