//! The datatypes of recent messages, since committing one takes as long as sending a few KiB.

use alloc::borrow::Cow;
use alloc::sync::Arc;
use alloc::vec::Vec;
use std::sync::{Mutex, PoisonError};

use super::datatype::Committed;
use super::library::Library;
use super::spelling::Spelling;
use crate::nest::Axis;
use crate::plan::widen;
use crate::{Error, Scalar};

/// Enough for a different shape to and from each of 26 neighbours.
const CAPACITY: usize = 64;
/// Up to this many rows are listed one by one, which Open MPI walks faster than a loop over them.
const LISTED_ROWS: usize = 1024;

/// What a datatype is made from. Its offsets fit an `isize`, and it has some data.
#[derive(Clone, PartialEq)]
pub(super) enum Recipe<'a> {
    /// `len` units, a gap of one, and one more.
    Gapped { unit: Scalar, len: usize },
    /// Loops, innermost first, over runs of `len` units.
    Runs { unit: Scalar, len: usize, loops: Cow<'a, [Axis<isize>]> },
}

/// A datatype that threads share.
pub(super) struct Kept(pub(super) Committed);

// SAFETY: a handle is only a name, which MPI lets any thread use. It is used and freed only after
// `check_thread` has passed.
unsafe impl Send for Kept {}
// SAFETY: as above.
unsafe impl Sync for Kept {}

/// The last used comes last. It is not per thread, because a thread that is ending could then free
/// its datatypes while another finalizes MPI.
static RECENT: Mutex<Vec<(Recipe<'static>, Arc<Kept>)>> = Mutex::new(Vec::new());

impl Recipe<'_> {
    /// The datatype, which may have been made for an earlier message.
    pub(super) fn kept(self) -> Result<Arc<Kept>, Error> {
        // MPICH would list a kept datatype as leaked.
        if Library::linked() != Library::OpenMpi {
            return self.make();
        }
        let mut recent = RECENT.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(index) = recent.iter().rposition(|(recipe, _)| *recipe == self) {
            recent[index..].rotate_left(1);
            return Ok(Arc::clone(&recent[recent.len() - 1].1));
        }
        let made = self.make()?;
        if recent.len() == CAPACITY {
            recent.remove(0);
        }
        recent.push((self.into_owned(), Arc::clone(&made)));
        Ok(made)
    }

    /// A datatype for one message, of which it is the only item.
    pub(super) fn make(&self) -> Result<Arc<Kept>, Error> {
        let run = |unit: Scalar, len| Spelling::run(unit, 1).repeat(len, unit.size() as isize);
        let (spelling, span) = match *self {
            Self::Gapped { unit, len } => {
                let [last, end] = [len + 1, len + 2].map(|units| (units * unit.size()) as isize);
                (Spelling::placed([(0, run(unit, len)), (last, run(unit, 1))]), 0..end)
            }
            Self::Runs { unit, len, ref loops } => {
                let (mut spelling, mut span) = (run(unit, len), 0..(len * unit.size()) as isize);
                for (depth, &each) in loops.iter().enumerate() {
                    span = widen(span, &each);
                    spelling = if depth == 1 && each.len <= LISTED_ROWS {
                        Spelling::placed(
                            (0..each.len).map(|row| (each.after(0, row), spelling.clone())),
                        )
                    } else {
                        spelling.repeat(each.len, each.strides)
                    };
                }
                (spelling, span)
            }
        };
        Ok(Arc::new(Kept(Committed::new(Some(spelling), span.start, span.end - span.start)?)))
    }

    fn into_owned(self) -> Recipe<'static> {
        match self {
            Self::Gapped { unit, len } => Recipe::Gapped { unit, len },
            Self::Runs { unit, len, loops } => {
                Recipe::Runs { unit, len, loops: loops.into_owned().into() }
            }
        }
    }
}
