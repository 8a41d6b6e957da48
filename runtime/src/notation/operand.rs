//! A checked part as an operand of a loop, and how the loop's body reaches its elements.

use core::marker::PhantomData;
use core::ops::Deref;

use super::Invariant;
use super::cursor::{Cursor, Expected};
use super::part::{Domain, Part};
use super::root::{OnHost, Root};
use crate::compute::assign::{self, Target};
use crate::compute::formula::{Kind, Operand};
use crate::compute::kernel::{At, Body, Traits};
use crate::compute::operands::{Operands, Strided};
use crate::compute::operations::{Operation, Reducible};
use crate::compute::reducer::Reducer;
use crate::describe::overlap::Distance;
use crate::{Error, Ordered};

/// How a body gets at an `E` of a base that is borrowed for `'a`. It sees `*element`.
pub trait Access<'a, E>: Copy {
    type Element: Deref<Target = E>;

    /// Whether the body never sees the element's address.
    const BY_VALUE: bool = false;

    /// # Safety
    /// `address` is such an element, and is not written to while the result lives.
    unsafe fn read(address: *mut E) -> Self::Element;
}

/// An [`Access`] that is sound for a base which the statement `WRITES` to, or only reads.
pub trait Suits<const WRITES: bool> {}

impl Suits<false> for Lasting {}
impl<const WRITES: bool> Suits<WRITES> for Passing {}
impl<const WRITES: bool> Suits<WRITES> for Copied {}

/// By a reference that lasts as long as the borrow.
#[derive(Clone, Copy)]
pub struct Lasting;

/// By a reference that cannot leave the body, for a base that the statement also writes to.
#[derive(Clone, Copy)]
pub struct Passing;

/// By value, for a number.
#[derive(Clone, Copy)]
pub struct Copied;

/// An element in a variable of the body.
pub struct Local<E>(E);

/// The address of one, in such a variable.
pub struct Element<E>(*mut E);

impl<E> Deref for Local<E> {
    type Target = E;

    #[inline(always)]
    fn deref(&self) -> &E {
        &self.0
    }
}

impl<E> Deref for Element<E> {
    type Target = E;

    #[inline(always)]
    fn deref(&self) -> &E {
        // SAFETY: `Passing::read` was promised that the element is not written to while this lives.
        unsafe { &*self.0 }
    }
}

impl<'a, E: 'a> Access<'a, E> for Lasting {
    type Element = &'a E;

    #[inline(always)]
    unsafe fn read(address: *mut E) -> &'a E {
        // SAFETY: the caller's.
        unsafe { &*address }
    }
}

impl<E> Access<'_, E> for Passing {
    type Element = Element<E>;

    #[inline(always)]
    unsafe fn read(address: *mut E) -> Element<E> {
        Element(address)
    }
}

impl<E: Ordered> Access<'_, E> for Copied {
    type Element = Local<E>;

    const BY_VALUE: bool = size_of::<E>() <= 16;

    #[inline(always)]
    unsafe fn read(address: *mut E) -> Local<E> {
        // SAFETY: the caller's.
        Local(unsafe { *address })
    }
}

/// Whether an `E` is known to be `Copy`.
pub struct IsCopy<E, const COPY: bool>(Invariant<E>);

/// Method lookup finds these where their bounds hold, and otherwise goes on to [`Unknown`]. Whatever a
/// trait of the user's might return instead has to meet the same bounds.
#[allow(missing_docs, reason = "each gives the access, or the proof, that its type names")]
impl<E: Ordered, P, Row> Cursor<E, P, Row> {
    #[inline(always)]
    pub fn stridewise_lasting(&self) -> Copied {
        Copied
    }

    #[inline(always)]
    pub fn stridewise_passing(&self) -> Copied {
        Copied
    }
}

#[allow(missing_docs, reason = "as above")]
impl<E: Copy, P, Row> Cursor<E, P, Row> {
    #[inline(always)]
    pub fn stridewise_is_copy(&self) -> IsCopy<E, true> {
        IsCopy(PhantomData)
    }
}

/// Where method lookup goes on to from a [`Cursor`].
pub struct Unknown;

#[allow(missing_docs, reason = "as above")]
impl Unknown {
    #[inline(always)]
    pub fn stridewise_lasting(&self) -> Lasting {
        Lasting
    }

    #[inline(always)]
    pub fn stridewise_passing(&self) -> Passing {
        Passing
    }

    #[inline(always)]
    pub fn stridewise_is_copy<E>(&self) -> IsCopy<E, false> {
        IsCopy(PhantomData)
    }
}

impl<E, P, Row> Deref for Cursor<E, P, Row> {
    type Target = Unknown;

    #[inline(always)]
    fn deref(&self) -> &Unknown {
        &Unknown
    }
}

/// Where an element is. Safe code cannot make one, so a `return` that a user's macro hides in a body
/// cannot choose where its value is stored.
pub struct Address<E>(pub(super) *mut E);

impl<E> Address<E> {
    #[inline(always)]
    pub fn get(self) -> *mut E {
        self.0
    }
}

/// The borrow of an operand's base, the type of its elements, their expected stride and their [`Access`].
pub struct Source<'a, E, Row, How>(PhantomData<&'a E>, Invariant<(E, Row, How)>);

impl<E, Row, How> Clone for Source<'_, E, Row, How> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<E, Row, How> Copy for Source<'_, E, Row, How> {}

impl<'a, T, const AXES: usize, const WRITES: bool, X, M> Root<'a, T, AXES, WRITES, X, M> {
    /// A part as an operand, which is `written` if it is a target, and what the body keeps of it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn operand<E, P, Row: Expected<E>, How, const N: usize, const RANK: usize>(
        &self,
        _: Cursor<E, P, Row>,
        part: &Part<N, RANK>,
        _: How,
        written: bool,
    ) -> (Strided<'static, RANK>, Source<'a, E, Row, How>)
    where
        How: Access<'a, E> + Suits<WRITES>,
        M: OnHost,
    {
        let kind = if How::BY_VALUE && !written { Kind::Value } else { Kind::Place };
        let first = self.memory.start().wrapping_add(part.offset);
        let operand = Operand { kind, first, size: size_of::<E>(), expected: Row::STRIDE };
        (Strided(operand, part.strides), Source(PhantomData, PhantomData))
    }

    /// The one element of a part with no range.
    ///
    /// # Safety
    /// As for [`view`](Self::view).
    #[inline]
    pub unsafe fn element<E, P, const N: usize>(&self, _: Cursor<E, P>, part: &Part<N, 0>) -> &'a E
    where
        M: OnHost,
    {
        // SAFETY: every index was checked, so they lead to an `E` inside the borrowed base.
        unsafe { &*self.memory.start().add(part.offset).cast() }
    }
}

impl<'a, E, Row: Expected<E>, How: Access<'a, E>> Source<'a, E, Row, How> {
    /// # Safety
    /// `operand` is this one, and has no index list.
    #[inline(always)]
    pub unsafe fn address<const K: usize>(self, at: &At<K>, operand: usize) -> Address<E> {
        // SAFETY: the caller's.
        Address(unsafe { at.element(operand, Row::STRIDE) })
    }

    /// The address of an operand with index lists, before their entries are added.
    ///
    /// # Safety
    /// `operand` is this one, and each of its lists is applied before the result is used.
    #[inline(always)]
    pub unsafe fn start<const K: usize>(self, at: &At<K>, operand: usize) -> Address<E> {
        Address(
            at.row[operand].wrapping_offset(at.offset(operand, size_of::<E>(), Row::STRIDE)).cast(),
        )
    }

    /// # Safety
    /// As for [`Access::read`].
    #[inline(always)]
    pub unsafe fn load(self, address: Address<E>) -> How::Element {
        // SAFETY: the caller's.
        unsafe { How::read(address.0) }
    }

    /// # Safety
    /// As for [`address`](Self::address) and [`load`](Self::load).
    #[inline(always)]
    pub unsafe fn read<const K: usize>(self, at: &At<K>, operand: usize) -> How::Element {
        // SAFETY: the caller's.
        unsafe { How::read(at.element(operand, Row::STRIDE)) }
    }

    /// The first target of an assignment. Any of them may repeat an element along the `repeats`.
    #[inline(always)]
    pub fn target<const COPY: bool>(self, _: IsCopy<E, COPY>, repeats: u64) -> Target<E, COPY> {
        Target { repeats, element: PhantomData }
    }

    /// Demands that other threads may write the elements.
    #[inline(always)]
    pub fn sent(self)
    where
        E: Send,
    {
    }
}

/// The result of a reduction that the loop has computed.
pub struct ResultOf<Output>(PhantomData<fn() -> Output>);

impl<Output> Clone for ResultOf<Output> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<Output> Copy for ResultOf<Output> {}

impl<Output: Copy> ResultOf<Output> {
    /// Takes the type.
    #[inline(always)]
    pub fn of<Op, V>(_: Operation<Op, V, Output>) -> Self {
        Self(PhantomData)
    }

    /// # Safety
    /// `operand` holds these results, and is expected to change along a row if `moves`.
    #[inline(always)]
    pub unsafe fn read<const K: usize>(self, at: &At<K>, operand: usize, moves: bool) -> Output {
        // SAFETY: the caller's.
        unsafe { *at.element(operand, isize::from(moves) * size_of::<Output>() as isize) }
    }
}

impl<const RANK: usize> Domain<RANK> {
    /// The operands of a loop over those `axes`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn operands<'a, const K: usize>(
        &self,
        axes: u64,
        all: [Strided<'a, RANK>; K],
    ) -> Result<Operands<'a, RANK, K>, Error> {
        if const { RANK > 1 } {
            self.check_count(axes, 0)?;
        }
        Ok(Operands::new(self.shape, axes, all))
    }
}

/// The body of an assignment or a reduction, whose order is the library's to choose.
#[inline(always)]
pub fn formula_in_any_order<const K: usize, Kept, V, F: Fn(&At<K>, &Kept) -> V>(
    kept: Kept,
    value: F,
) -> Body<Kept, F> {
    Body { kept, value }
}

/// The body of an iterator.
#[inline(always)]
pub fn in_order<const K: usize, Kept, V, F: FnMut(&At<K>, &mut Kept) -> V>(
    kept: Kept,
    value: F,
) -> Body<Kept, F> {
    Body { kept, value }
}

/// Demands that other threads may run a body.
#[inline(always)]
pub fn shared<Kept: Sync, F: Sync>(_: &Body<Kept, F>) {}

/// A value for the element at `address`, which has its type.
#[inline(always)]
pub fn assigned<E>(address: Address<E>, value: E) -> (Address<E>, E) {
    (address, value)
}

/// # Safety
/// As for `Reducer::new`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub unsafe fn reducer<
    'a,
    const TRAITS: u8,
    Op,
    Kept,
    F,
    V,
    Output,
    const RANK: usize,
    const K: usize,
>(
    _: Traits<TRAITS>,
    operands: Operands<'a, RANK, K>,
    body: Body<Kept, F>,
    _: Operation<Op, V, Output>,
) -> Reducer<'a, Op, Kept, F, RANK, K, TRAITS>
where
    F: Fn(&At<K>, &Kept) -> V,
    V: Reducible<Op>,
{
    // SAFETY: the caller's.
    unsafe { Reducer::new(operands, body) }
}

/// Elements that a plain `=` can copy from elements of type `Source`.
///
/// # Safety
/// `Source` is `Self`, and is `Copy`.
#[diagnostic::on_unimplemented(
    message = "cannot copy `{Source}` elements to `{Self}` elements: a plain `=` needs one `Copy` type",
    label = "from `{Source}` to `{Self}`",
    note = "convert each element, as in `b[..] = a[..] as f64` or `b[..] = a[..].clone()`"
)]
pub unsafe trait CopyFrom<Source> {}

// SAFETY: as the bounds say.
#[diagnostic::do_not_recommend]
unsafe impl<T: Copy> CopyFrom<T> for T {}

/// `to[…] = from[…]`. The source comes first so that, if the types differ, the compiler reports
/// `CopyFrom` and does not infer one from the other.
///
/// # Safety
/// As for `assign::copy`, but for the types.
#[cfg_attr(not(debug_assertions), inline(always))]
pub unsafe fn copy<T: CopyFrom<U>, U, A, B, const RANK: usize, const D: usize>(
    _from: Source<'_, U, A, Passing>,
    _to: Source<'_, T, B, Passing>,
    operands: Operands<'_, RANK, 2>,
    dependence: impl FnOnce() -> [[Distance; RANK]; D],
    threads: bool,
) -> Result<(), Error> {
    // SAFETY: the caller's, and by `CopyFrom` both sides are `T`s, which are `Copy`.
    unsafe { assign::copy::<T, RANK, D>(operands, dependence, threads) }
}

/// The dependences of an assignment that reads no base that it writes.
#[inline(always)]
pub fn independent<const RANK: usize>() -> [[Distance; RANK]; 0] {
    []
}
