//! A normal form as the words that `kernel.cl` follows, and the maps that a device already has.

use alloc::collections::{BTreeMap, VecDeque};
use alloc::vec::Vec;
use core::ptr;

use zerocopy::IntoBytes;

use super::driver::{Allocation, Driver};
use super::rectangle::Rectangle;
use crate::copy::Direction;
use crate::nest::Axis;
use crate::plan::{Dataloop, Leaf, commit};
use crate::{Error, Plan};

/// The cache drops its oldest maps to stay within this many, and beside the newest this many bytes.
const MOST_MAPS: usize = 64;
const MOST_BYTES: usize = 256 << 20;

/// Tells leaves apart for as long as they live.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum LeafId {
    Run(usize),
    At(usize),
}

impl LeafId {
    fn of(leaf: Leaf<'_>) -> Self {
        match leaf {
            Leaf::Run(len) => Self::Run(len),
            Leaf::Record(record) => Self::At(ptr::from_ref(record).addr()),
            Leaf::Table(table) => Self::At(ptr::from_ref(table).addr()),
            Leaf::Parts(parts) => Self::At(ptr::from_ref(parts).addr()),
        }
    }
}

/// Writes the kernel's `Dataloop`, `Loop` and `Piece`. The words grow with the description of a dataloop,
/// and not with its data.
#[derive(Default)]
struct Encoder {
    words: Vec<u64>,
    /// Every stride, offset and length, or'ed together.
    misalignment: usize,
    /// Where the pieces of each leaf are and how many, so that a shared leaf is written once.
    written: BTreeMap<LeafId, [u64; 2]>,
}

impl Encoder {
    /// Writes all of `dataloop` but its offset, and returns where.
    fn dataloop(&mut self, dataloop: Dataloop<'_>) -> u64 {
        let at = self.words.len();
        self.words.extend([0, 0, dataloop.axes.len() as u64]);
        for each in dataloop.axes {
            self.misalignment |= each.strides as usize;
            self.words.extend([each.len as u64, each.strides as u64]);
        }
        let pieces = self.leaf(dataloop.leaf);
        self.words[at..at + 2].copy_from_slice(&pieces);
        at as u64
    }

    fn leaf(&mut self, leaf: Leaf<'_>) -> [u64; 2] {
        if let Some(&pieces) = self.written.get(&LeafId::of(leaf)) {
            return pieces;
        }
        let pieces: Vec<_> = match (leaf, leaf.segments()) {
            (_, Some(runs)) => runs.iter().map(|run| (run.start, run.offset, 0)).collect(),
            (Leaf::Parts(parts), _) => parts
                .parts
                .iter()
                .map(|part| self.piece(part.start, part.node.dataloop()))
                .collect(),
            // A record is only ever the outermost leaf, so the addresses in its dataloop, which is
            // dropped here, are never looked up again.
            (Leaf::Record(record), _) => {
                alloc::vec![self.piece(0, commit(record.layout).dataloop())]
            }
            _ => alloc::vec![(0, 0, 0)],
        };
        let place = [self.words.len() as u64, pieces.len() as u64];
        for (start, offset, inner) in pieces.into_iter().chain([(leaf.size(), 0, 0)]) {
            self.misalignment |= start | offset as usize;
            self.words.extend([start as u64, offset as u64, inner]);
        }
        self.written.insert(LeafId::of(leaf), place);
        place
    }

    fn piece(&mut self, start: usize, dataloop: Dataloop<'_>) -> (usize, isize, u64) {
        let is_run = matches!((dataloop.leaf, dataloop.axes), (Leaf::Run(_), []));
        (start, dataloop.offset, if is_run { 0 } else { self.dataloop(dataloop) })
    }
}

/// The map of a dataloop, at any offset, on the device.
pub(super) struct Map<B: Driver> {
    pub(super) words: Allocation<B>,
    pub(super) misalignment: usize,
    loops: Vec<Axis<isize>>,
    leaf: LeafId,
    /// Keeps the leaf alive, so that no other takes its address. Records are static.
    _plan: Option<Plan>,
}

/// The maps last used, newest first.
pub(super) struct Maps<B: Driver>(VecDeque<Map<B>>);

impl<B: Driver> Maps<B> {
    pub(super) const fn new() -> Self {
        Self(VecDeque::new())
    }

    /// The map of `dataloop`, which has bytes in it. `plan` owns its leaf, if any plan does.
    pub(super) fn get(
        &mut self,
        driver: &B,
        dataloop: Dataloop<'_>,
        plan: Option<&Plan>,
    ) -> Result<&Map<B>, Error> {
        let leaf = LeafId::of(dataloop.leaf);
        let known = self.0.iter().position(|map| map.leaf == leaf && map.loops == dataloop.axes);
        let map = match known.and_then(|index| self.0.remove(index)) {
            Some(map) => map,
            None => {
                self.make_room();
                Map::upload(driver, dataloop, plan)?
            }
        };
        self.0.push_front(map);
        Ok(&self.0[0])
    }

    /// Keeps the newest map whatever its size: a copy may have just enqueued a kernel with it.
    fn make_room(&mut self) {
        let mut bytes = 0;
        let older = self.0.iter().take(MOST_MAPS - 1).skip(1).take_while(|map| {
            bytes += map.words.memory.size;
            bytes <= MOST_BYTES
        });
        self.0.truncate(1 + older.count());
    }
}

impl<B: Driver> Map<B> {
    fn upload(driver: &B, dataloop: Dataloop<'_>, plan: Option<&Plan>) -> Result<Self, Error> {
        let mut encoder = Encoder::default();
        encoder.dataloop(dataloop);
        let bytes = encoder.words.as_mut_bytes();
        let (words, whole) = (Allocation::new(driver, bytes.len())?, Rectangle::plain(bytes.len()));
        // The kernel trusts these words, so there is no map unless `cross` saw them arrive.
        // SAFETY: the buffer is our own, and has just been made as long as `bytes`.
        unsafe {
            driver.cross(Direction::Unpack, words.memory.handle, bytes.as_mut_ptr(), &whole)
        }?;
        Ok(Self {
            words,
            misalignment: encoder.misalignment,
            loops: dataloop.axes.to_vec(),
            leaf: LeafId::of(dataloop.leaf),
            _plan: plan.cloned(),
        })
    }
}
