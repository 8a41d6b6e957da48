//! Committed MPI datatypes.

use alloc::collections::BTreeMap;
use alloc::rc::Rc;
use alloc::vec::Vec;
use core::fmt;
use core::mem::ManuallyDrop;

use mpi::datatype::{
    SystemDatatype, UncommittedDatatypeRef, UncommittedUserDatatype, UserDatatype,
};
use mpi::ffi::{self, MPI_Datatype};
use mpi::traits::{AsRaw, Datatype, Equivalence, FromRaw, UncommittedDatatype};
use mpi::{Address, Count};

use super::failure::check_thread;
use super::spelling::{Shape, Spelling};
use crate::{Error, Layout, Plan, Scalar};

/// A [`Layout`] as a committed MPI datatype, with the same scalars in the same order and the same
/// `lb` and `extent`, whichever library is linked.
///
/// [`over`](Self::over) and [`over_mut`](Self::over_mut) make buffers for rsmpi's calls, and it is
/// a [`Datatype`] itself. Clones share one handle, which is freed with the last of them, unless MPI
/// has been finalized by then.
///
/// ```
/// use mpi::traits::Communicator;
/// use stridewise::{Layout, mpi::MpiType};
///
/// let universe = mpi::initialize().unwrap();
/// let diagonal = MpiType::new(&Layout::vector(3, 1, 4, &Layout::U8))?;
/// let matrix = [1u8, 2, 3, 4, 5, 6, 7, 8, 9];
/// // SAFETY: the buffer is only packed.
/// let items = unsafe { diagonal.over(&matrix, 0, 1) }?;
/// assert_eq!(universe.world().pack(&items), [1, 5, 9]);
/// # Ok::<(), stridewise::Error>(())
/// ```
#[derive(Clone)]
pub struct MpiType {
    committed: Rc<Committed>,
    pub(super) plan: Plan,
}

impl MpiType {
    /// Builds and commits the datatype of `layout`. For a [`Plan`], pass `plan.layout()`, and for
    /// a derived type, `T::LAYOUT`.
    ///
    #[doc = example!(world: MpiType, "let pair = MpiType::new(<(u32, u32) as stridewise::Datatype>::LAYOUT)?;
assert!(world.pack_size(3, &pair) >= 24);")]
    ///
    /// # Errors
    /// [`Error::Foreign`] if this thread may not call MPI now, and [`Error::CountTooLarge`] if
    /// the description, with shared children written out, has more than `i32::MAX` blocks.
    /// [`Error::NoTypemap`] if it holds an `Option`, an enum with fields or an `as` field.
    pub fn new(layout: &Layout<'_>) -> Result<Self, Error> {
        layout.check_typemap()?;
        let committed = Committed::new(Spelling::of(layout), layout.lb(), layout.extent())?;
        Ok(Self { committed: Rc::new(committed), plan: layout.commit() })
    }
}

// SAFETY: the handle is a committed datatype for as long as `self` lives.
unsafe impl AsRaw for MpiType {
    type Raw = MPI_Datatype;

    fn as_raw(&self) -> MPI_Datatype {
        self.committed.as_raw()
    }
}

impl UncommittedDatatype for MpiType {
    type DuplicatedDatatype = UserDatatype;
}

impl Datatype for MpiType {}

impl fmt::Debug for MpiType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("MpiType").field(self.plan.layout()).finish()
    }
}

/// rsmpi's datatype, which unlike that one may outlive MPI.
pub(super) struct Committed(ManuallyDrop<UserDatatype>);

impl Committed {
    /// The datatype of `spelling`, or of no data, with these bounds.
    pub(super) fn new(spelling: Option<Spelling>, lb: isize, extent: isize) -> Result<Self, Error> {
        check_thread("building an MPI datatype")?;
        let spelling = spelling.unwrap_or_else(|| Spelling::run(Scalar::U8, 0));
        let limit = Count::MAX as usize;
        if spelling.blocks > limit {
            return Err(Error::CountTooLarge {
                call: "MPI datatype",
                count: spelling.blocks,
                limit,
            });
        }
        let mut builder = Builder::default();
        let unbounded = builder.build(&spelling).as_raw();
        // SAFETY: MPI is running, the builder keeps `unbounded`, and the new handle has one owner.
        let resized = unsafe {
            let mut resized = ffi::RSMPI_DATATYPE_NULL;
            ffi::MPI_Type_create_resized(unbounded, lb as Address, extent as Address, &mut resized);
            UncommittedUserDatatype::from_raw(resized)
        };
        Ok(Self(ManuallyDrop::new(resized.commit())))
    }

    pub(super) fn as_raw(&self) -> MPI_Datatype {
        self.0.as_raw()
    }
}

impl Drop for Committed {
    fn drop(&mut self) {
        if super::failure::check_thread("MPI_Type_free").is_ok() {
            // SAFETY: it is not used again.
            unsafe { ManuallyDrop::drop(&mut self.0) };
        }
    }
}

/// MPI has no portable half float or `char`, so those go as the integers that store them.
pub(super) fn predefined(scalar: Scalar) -> SystemDatatype {
    match scalar {
        Scalar::U8 | Scalar::Byte => u8::equivalent_datatype(),
        Scalar::I8 => i8::equivalent_datatype(),
        Scalar::U16 | Scalar::F16 | Scalar::Bf16 => u16::equivalent_datatype(),
        Scalar::I16 => i16::equivalent_datatype(),
        Scalar::U32 | Scalar::Char => u32::equivalent_datatype(),
        Scalar::I32 => i32::equivalent_datatype(),
        Scalar::U64 => u64::equivalent_datatype(),
        Scalar::I64 => i64::equivalent_datatype(),
        Scalar::F32 => f32::equivalent_datatype(),
        Scalar::F64 => f64::equivalent_datatype(),
        Scalar::Bool => bool::equivalent_datatype(),
        Scalar::U128 | Scalar::I128 => unreachable!("MPI predefines none"),
    }
}

/// The datatypes built so far, by their shape's address, so that a shared one is built once.
#[derive(Default)]
struct Builder {
    shapes: BTreeMap<*const Shape, UncommittedUserDatatype>,
    wide: Option<UncommittedUserDatatype>,
}

/// A handle that lasts as long as the [`Builder`] that gave it.
type Built = UncommittedDatatypeRef<'static>;

impl Builder {
    fn scalar(&mut self, scalar: Scalar) -> Built {
        if !matches!(scalar, Scalar::U128 | Scalar::I128) {
            return predefined(scalar).into();
        }
        let wide = self.wide.get_or_insert_with(super::wide::integer);
        // SAFETY: the builder keeps the handle until all use of it is over.
        unsafe { Built::from_raw(wide.as_raw()) }
    }

    /// `spelling` as so many back-to-back copies of a datatype, for one of `blocks` blocks.
    fn block(&mut self, spelling: &Spelling, blocks: Count) -> (Count, Built) {
        match *spelling.shape {
            // Open MPI joins blocks that touch, and adds their lengths in an `int`.
            Shape::Run { scalar, len } if len.checked_mul(blocks).is_some() => {
                (len, self.scalar(scalar))
            }
            _ => (1, self.build(spelling)),
        }
    }

    fn build(&mut self, spelling: &Spelling) -> Built {
        let address = Rc::as_ptr(&spelling.shape);
        if !self.shapes.contains_key(&address) {
            let built = self.construct(&spelling.shape);
            self.shapes.insert(address, built);
        }
        // SAFETY: the map keeps the handle until the builder, and all use of it, is over.
        unsafe { Built::from_raw(self.shapes[&address].as_raw()) }
    }

    fn construct(&mut self, shape: &Shape) -> UncommittedUserDatatype {
        match shape {
            Shape::Run { scalar, len } => {
                UncommittedUserDatatype::contiguous(*len, &self.scalar(*scalar))
            }
            Shape::Repeat { count, stride, of } => {
                let (len, of) = self.block(of, *count);
                UncommittedUserDatatype::heterogeneous_vector(*count, len, *stride as Address, &of)
            }
            Shape::Placed(members) => {
                let displs: Vec<_> = members.iter().map(|(at, _)| *at as Address).collect();
                let (lens, types): (Vec<_>, Vec<_>) =
                    members.iter().map(|(_, of)| self.block(of, members.len() as Count)).unzip();
                let (len, of) = (lens[0], &types[0]);
                if types.iter().any(|other| other.as_raw() != of.as_raw()) {
                    UncommittedUserDatatype::structured(&lens, &displs, &types)
                } else if lens.iter().any(|&other| other != len) {
                    UncommittedUserDatatype::heterogeneous_indexed(&lens, &displs, of)
                } else {
                    UncommittedUserDatatype::heterogeneous_indexed_block(len, &displs, of)
                }
            }
        }
    }
}
