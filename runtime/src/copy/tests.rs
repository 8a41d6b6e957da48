//! Runs every kernel of every back end that this CPU has against one naive model.
//!
//! Each side lies flush against a guard page, first at its low end and then at its high end, so a
//! load or store one byte outside its span faults. Gaps hold a sentinel.

use std::collections::BTreeSet;
use std::vec::Vec;
use std::{format, vec};

use fastrand::Rng;
use region::Protection;

use super::choose::{Job, for_lists, for_runs};
use super::kernel::Kernel;
use super::plane::{Axis, Direction, Pointers, Step};
use super::schedule;
use super::swap::{reverse, with_vectors};
use super::swap_table::swap_units;
use super::tiling::Tiling;
use super::walk::move_leaves;
use crate::arch::Isa;
use crate::describe::Layout;
use crate::nest;
use crate::plan::{self, Leaf};

const SENTINEL: u8 = 0xee;
const ROOM: usize = 16 << 20;

/// `ROOM` bytes between two pages that cannot be touched.
struct Fenced(region::Allocation);

impl Fenced {
    fn new() -> Self {
        let page = region::page::size();
        let pages = region::alloc(ROOM + 2 * page, Protection::NONE).unwrap();
        // SAFETY: the range is the inside of the allocation just made, which nothing else uses.
        unsafe { region::protect(pages.as_ptr::<u8>().add(page), ROOM, Protection::READ_WRITE) }
            .unwrap();
        Self(pages)
    }

    /// `len` bytes that touch the lower guard or the upper one, and up to 64 more on the open side.
    fn flush(&mut self, len: usize, low: bool) -> (&mut [u8], usize) {
        let start = self.0.as_mut_ptr::<u8>().wrapping_add(region::page::size());
        // SAFETY: `new` made these bytes readable and writable.
        let room = unsafe { core::slice::from_raw_parts_mut(start, ROOM) };
        if low { (&mut room[..len + 64], 0) } else { (&mut room[ROOM - len - 64..], 64) }
    }
}

struct Rig {
    sides: [Fenced; 2],
    rng: Rng,
    /// Whether to choose kernels as if the data were too large for the cache.
    exceeds_cache: bool,
    /// The back end and name of each kernel that has run.
    ran: BTreeSet<(&'static str, &'static str)>,
}

fn back_ends() -> impl Iterator<Item = Isa> {
    [Isa::PORTABLE].into_iter().chain(Isa::vector())
}

fn each(len: usize, stride: isize) -> nest::Axis<isize> {
    nest::Axis { len, strides: stride }
}

fn axis(len: usize, dst: isize, src: isize) -> Axis {
    Axis { len, strides: Step { dst, src } }
}

/// [`move_leaves`], in tiles of any size. A kernel is chosen for a whole plane, but the last tile of that
/// may have one row or one column.
unsafe fn move_in_tiles(
    job: Job,
    leaf: Leaf<'_>,
    direction: Direction,
    mut axes: &mut [Axis],
    mut at: Pointers,
    (rows, cols): (usize, usize),
) {
    let (job, mut kernel) = (job.cached(), Kernel::new(leaf, direction));
    if matches!(leaf, Leaf::Run(_)) {
        axes = schedule::normalise(&mut kernel.len, axes, &mut at);
        for_runs(job, &mut kernel, axes);
    } else {
        for_lists(job, &mut kernel, axes);
    }
    // SAFETY: the caller's, and the kernel was chosen for these axes.
    unsafe { schedule::run(&kernel, axes, at, |_| Tiling::Tiled(rows, cols)) };
}

impl Rig {
    fn new(seed: u64) -> Self {
        Self {
            sides: [Fenced::new(), Fenced::new()],
            rng: Rng::with_seed(seed),
            exceeds_cache: false,
            ran: BTreeSet::new(),
        }
    }

    /// Checks `steps` around `leaf` on every back end.
    fn check(&mut self, leaf: Leaf<'_>, direction: Direction, steps: &[Axis]) {
        let steps: Vec<_> = steps.iter().copied().filter(|step| step.len > 1).collect();
        // The model: the (destination, source) offset of each byte.
        let place = |byte: usize| direction.order(leaf.run_at(byte).offset, byte as isize);
        let mut bytes: Vec<_> = (0..leaf.size()).map(place).collect();
        for step in &steps {
            let index = |index: isize| {
                bytes.iter().map(move |(dst, src)| {
                    (dst + index * step.strides.dst, src + index * step.strides.src)
                })
            };
            bytes = (0..step.len as isize).flat_map(index).collect();
        }
        let span = |side: fn(&(isize, isize)) -> isize| {
            let low = bytes.iter().map(side).min().unwrap();
            (low, (bytes.iter().map(side).max().unwrap() + 1 - low) as usize)
        };
        let (to, from) = (span(|byte| byte.0), span(|byte| byte.1));
        for (isa, low) in back_ends().flat_map(|isa| [(isa, true), (isa, false)]) {
            let [dst, src] = &mut self.sides;
            let ((dst, dst_skip), (src, src_skip)) = (dst.flush(to.1, low), src.flush(from.1, low));
            let (dst_origin, src_origin) = (dst_skip as isize - to.0, src_skip as isize - from.0);
            dst.fill(SENTINEL);
            let mut expected = dst.to_vec();
            for &(_, from) in &bytes {
                src[(src_origin + from) as usize] = self.rng.u8(..SENTINEL);
            }
            for &(to, from) in &bytes {
                expected[(dst_origin + to) as usize] = src[(src_origin + from) as usize];
            }
            let at = Pointers { dst: dst.as_mut_ptr(), src: src.as_ptr() };
            let at = at.offset(Step { dst: dst_origin, src: src_origin });
            // The size of a larger copy, of which this is a part.
            let size = bytes.len() << if self.exceeds_cache { 12 } else { 3 };
            let job = Job {
                isa,
                bytes: size,
                exceeds_cache: self.exceeds_cache,
                multi_strides: self.exceeds_cache && low,
            };
            // SAFETY: the model's indexing found each byte inside its buffer, and the callers'
            // destinations hold no byte twice.
            let (name, tiling) =
                unsafe { move_leaves(job, leaf, direction, &mut steps.clone(), at) };
            let order = match tiling {
                Tiling::Whole => "whole",
                Tiling::Tiled(..) => "tiled",
                Tiling::MultiStrided(1, _) => "row by row",
                Tiling::MultiStrided(..) => "multi-strided",
            };
            let case = format!(
                "{name} ({}) to {direction:?} {} bytes in {steps:?}",
                isa.name(),
                leaf.size()
            );
            assert!(*dst == *expected, "{case}");
            self.ran.extend([(isa.name(), name), (isa.name(), order)]);
            if !low && bytes.len() <= 8192 {
                let tile = (self.rng.usize(1..=5), self.rng.usize(1..=5).pow(2));
                dst.fill(SENTINEL);
                let at = Pointers { dst: dst.as_mut_ptr().wrapping_offset(dst_origin), ..at };
                // SAFETY: as above.
                unsafe { move_in_tiles(job, leaf, direction, &mut steps.clone(), at, tile) };
                assert!(*dst == *expected, "{case}, in tiles of {tile:?}");
            }
        }
    }

    /// Checks packing and unpacking `loops` around `leaf`.
    fn both_ways(&mut self, leaf: Leaf<'_>, loops: &[nest::Axis<isize>]) {
        for direction in [Direction::Pack, Direction::Unpack] {
            let mut size = leaf.size();
            let step = |each: &nest::Axis<isize>| {
                size *= each.len;
                Axis {
                    len: each.len,
                    strides: Step::packing(direction, each.strides, size / each.len),
                }
            };
            let steps: Vec<_> = loops.iter().map(step).collect();
            self.check(leaf, direction, &steps);
        }
    }

    /// Strides for `counts` around `len` bytes that hold no byte twice, with axes turned, spaced
    /// out and, if `shuffled`, taken in any order.
    fn strides(&mut self, len: usize, counts: &[usize], shuffled: bool) -> Vec<isize> {
        let mut order: Vec<_> = (0..counts.len()).collect();
        if shuffled {
            self.rng.shuffle(&mut order);
        }
        let (mut strides, mut reach) = (vec![0; counts.len()], len);
        for axis in order {
            let stride = reach + [0, 0, 0, 1, len, self.rng.usize(..20)][self.rng.usize(..6)];
            strides[axis] =
                if self.rng.usize(..4) == 0 { -(stride as isize) } else { stride as isize };
            reach = stride * counts[axis];
        }
        strides
    }

    /// Asserts that each back end ran `everywhere`, and each vector one `vector` too.
    fn covered(&self, everywhere: &[&'static str], vector: &[&'static str]) {
        for (index, isa) in back_ends().enumerate() {
            for &name in everywhere.iter().chain(vector.iter().filter(|_| index > 0)) {
                assert!(
                    self.ran.contains(&(isa.name(), name)),
                    "{name} never ran on {}",
                    isa.name()
                );
            }
        }
    }
}

#[test]
fn one_loop_of_any_width_and_stride_matches_the_model() {
    let mut rig = Rig::new(1);
    for len in (1..=65).chain([96, 129, 300, 2047, 2100]) {
        for gap in [0, 1, 2, 3, len, 2 * len, 3 * len, 7, 13, 16, 61] {
            for sign in [1, -1] {
                let count = rig.rng.usize(2..if len < 34 { 140 } else { 7 });
                rig.both_ways(Leaf::Run(len), &[each(count, sign * (len + gap) as isize)]);
            }
        }
    }
    rig.covered(&["fixed-width moves", "long runs"], &["shuffle", "expand", "widened moves"]);
}

#[test]
fn rows_of_every_length_end_cleanly() {
    let mut rig = Rig::new(2);
    for (len, stride) in [
        (1, 2),
        (1, 3),
        (1, 4),
        (1, 5),
        (1, -1),
        (2, 4),
        (2, 6),
        (2, 8),
        (4, 12),
        (4, 16),
        (4, 5),
        (2, -6),
        (3, 4),
        (3, -3),
        (4, 8),
        (5, 9),
        (7, 40),
        (12, 70),
        (25, 26),
    ] {
        for count in 1..70 {
            let rows = each(1 + 48 / count, 71 * 70);
            rig.both_ways(Leaf::Run(len), &[each(count, stride), rows]);
        }
    }
    rig.covered(&["fixed-width moves"], &["shuffle", "expand", "widened moves"]);
}

#[test]
fn sources_may_repeat_and_overlap() {
    let mut rig = Rig::new(3);
    for len in 1..=9 {
        for src in -(len as isize)..len as isize {
            let cols = axis(rig.rng.usize(40..90), len as isize, src);
            let rows = axis(3, (cols.len * len) as isize, rig.rng.isize(-2..3));
            rig.check(Leaf::Run(len), Direction::Pack, &[cols, rows]);
        }
    }
    rig.covered(&["fixed-width moves"], &["shuffle"]);
}

#[test]
fn transposes_of_odd_shapes_match_the_model() {
    let mut rig = Rig::new(4);
    for len in [1, 2, 3, 4, 8, 12, 16, 24] {
        for _ in 0..12 {
            let most = if rig.rng.bool() { 20 } else { 30 + 300 / len };
            let (height, width) = (rig.rng.usize(2..most), rig.rng.usize(2..40 + most / 4));
            let (height, width) = if rig.rng.bool() { (height, width) } else { (width, height) };
            let pitch = (height + rig.rng.usize(..3)) * len;
            let mut signed =
                |stride: usize| if rig.rng.bool() { stride as isize } else { -(stride as isize) };
            let loops = [each(width, signed(pitch)), each(height, signed(len))];
            rig.both_ways(Leaf::Run(len), &loops);
        }
    }
    rig.covered(&["fixed-width moves"], &["transpose"]);
}

#[test]
fn copies_between_any_two_strided_arrays_match_the_model() {
    let mut rig = Rig::new(5);
    for _ in 0..500 {
        let len = [1, 1, 2, 3, 4, 8, 16, rig.rng.usize(1..70)][rig.rng.usize(..8)];
        let mut counts: Vec<_> = (0..rig.rng.usize(1..5)).map(|_| rig.rng.usize(1..6)).collect();
        let long = rig.rng.usize(..counts.len());
        counts[long] = rig.rng.usize(1..70);
        let shuffled = rig.rng.bool();
        let (dst, src) = (rig.strides(len, &counts, shuffled), rig.strides(len, &counts, shuffled));
        let step = |place: usize| axis(counts[place], dst[place], src[place]);
        rig.check(
            Leaf::Run(len),
            Direction::Pack,
            &(0..counts.len()).map(step).collect::<Vec<_>>(),
        );
    }
    rig.covered(&["fixed-width moves", "long runs"], &["shuffle", "expand"]);
}

#[test]
fn copies_past_the_cache_match_the_model() {
    let mut rig = Rig { exceeds_cache: true, ..Rig::new(8) };
    let cases: [(usize, &[nest::Axis<isize>]); 10] = [
        (1, &[each(40_001, 3)]),
        (3, &[each(1001, 4), each(15, -4100)]),
        (4, &[each(9001, -4)]),
        (1, &[each(3, -1), each(13_001, 3)]),
        (16, &[each(3, 32), each(801, 80)]),
        (700, &[each(259, 707)]),
        (1031, &[each(9, 1100)]),
        (8, &[each(136, 8 * 144), each(131, 8)]),
        (16, &[each(68, -16 * 72), each(65, -16)]),
        (12, &[each(90, -12 * 35), each(35, 12)]),
    ];
    let short_rows = [8, 12, 16].map(|len| (len, [each(13 + len, 80), each(3, 4000)]));
    for (len, loops) in
        cases.into_iter().chain(short_rows.iter().map(|(len, loops)| (*len, &loops[..])))
    {
        rig.both_ways(Leaf::Run(len), loops);
    }
    for (lens, count) in [([5, 2, 11], 2101), ([2000, 40, 1500], 2)] {
        let node =
            plan::commit(&Layout::hindexed(&lens, &[0, -47, lens[0] as isize + 3], &Layout::U8));
        let leaf = node.dataloop().leaf;
        rig.both_ways(leaf, &[each(count, leaf.span().len() as isize)]);
    }
    rig.covered(&["multi-strided"], &["shuffle", "expand"]);
    if cfg!(target_arch = "x86_64") {
        rig.covered(&[], &["blocked", "streamed runs", "streamed run list"]);
    }
}

#[test]
fn streamed_shuffles_match_the_model() {
    let mut rig = Rig { exceeds_cache: true, ..Rig::new(16) };
    for (len, steps) in
        [(1, [2, 3, 4, -1]), (2, [2, -1, -3, 4]), (4, [-1, 2, 3, -4]), (8, [-1, 2, -2, 3])]
    {
        for (step, rows) in
            steps.into_iter().flat_map(|step| [1, 2, 5, 11].map(|rows| (step, rows)))
        {
            let cols = axis(4096 / len + rig.rng.usize(..200), len as isize, step * len as isize);
            // Some rows start between two items of the line, and cannot be streamed.
            let gap = [0, len, 3 * len, 1][rig.rng.usize(..4)];
            let rows = axis(rows, (cols.len * len + gap) as isize, 20_001);
            rig.check(Leaf::Run(len), Direction::Pack, &[cols, rows]);
        }
    }
    rig.both_ways(Leaf::Run(1), &[each(2, -1), each(9001, 4)]);
    if cfg!(target_arch = "x86_64") {
        rig.covered(&[], &["streamed shuffle", "multi-strided", "row by row"]);
    }
}

#[test]
fn channels_interleave_and_split_as_in_the_model() {
    let mut rig = Rig::new(10);
    for (len, channels) in (1..=16).flat_map(|len| (2..=9).map(move |channels| (len, channels))) {
        for sign in [1, 1, -1] {
            let items = 64 / len + rig.rng.usize(25..70);
            let (plane, item) = (items * len + rig.rng.usize(..3), channels * len);
            let rows = each(rig.rng.usize(1..3), 20_000);
            let planar = [each(channels, sign * plane as isize), each(items, len as isize), rows];
            let interleaved =
                [each(items, item as isize), each(channels, sign * len as isize), rows];
            rig.both_ways(Leaf::Run(len), &planar);
            rig.both_ways(Leaf::Run(len), &interleaved);
        }
    }
    rig.covered(&["fixed-width moves"], &["interleave"]);
}

#[test]
fn permutations_of_several_blocks_match_the_model() {
    let mut rig = Rig { exceeds_cache: true, ..Rig::new(11) };
    for rank in (2..=6).cycle().take(20) {
        let len = [1, 3, 4, 4, 8, 40][rig.rng.usize(..6)];
        let side = (100_000.0 / len as f64).powf(1.0 / rank as f64) as usize;
        let counts: Vec<_> =
            (0..rank).map(|_| rig.rng.usize(side * 2 / 3..=side * 3 / 2 + 1)).collect();
        let strides = rig.strides(len, &counts, true);
        let axes: Vec<_> = counts.iter().zip(strides).map(|(&len, by)| each(len, by)).collect();
        rig.both_ways(Leaf::Run(len), &axes);
    }
    if cfg!(target_arch = "x86_64") {
        rig.covered(&[], &["blocked"]);
    }
}

#[test]
fn tiled_transposes_and_scattered_long_runs_match_the_model() {
    let mut rig = Rig::new(9);
    for (len, count, pitch) in [(1, 270, 4096), (4, 70, 2048), (12, 131, 1536), (3, 11_000, 3 * 7)]
    {
        rig.both_ways(
            Leaf::Run(len),
            &[each(count, pitch), each((pitch as usize / len).min(140), len as isize)],
        );
    }
    rig.both_ways(Leaf::Run(2051), &[each(131, -16_500)]);
    rig.covered(&["tiled", "jammed runs"], &["transpose"]);
}

#[test]
fn tables_of_runs_match_the_model() {
    let mut rig = Rig::new(6);
    for _ in 0..400 {
        let (longest, blocks) =
            [(3, 4), (9, 3), (24, 4), (70, 20), (400, 5), (5, 300)][rig.rng.usize(..6)];
        let mut end = 0;
        let mut block = |rng: &mut Rng| {
            let (len, at) = (rng.usize(1..longest), end + rng.isize(1..6));
            end = at + len as isize;
            (len, at)
        };
        let mut blocks: Vec<_> =
            (0..rig.rng.usize(2..=blocks)).map(|_| block(&mut rig.rng)).collect();
        if rig.rng.bool() {
            rig.rng.shuffle(&mut blocks);
        }
        let (lens, displs): (Vec<_>, Vec<_>) = blocks.into_iter().unzip();
        let node = plan::commit(&Layout::hindexed(&lens, &displs, &Layout::U8));
        let leaf = node.dataloop().leaf;
        let counts = [rig.rng.usize(1..if end < 60 { 80 } else { 10 }), rig.rng.usize(1..3)];
        let strides = rig.strides(leaf.span().len(), &counts, false);
        rig.both_ways(leaf, &[0, 1].map(|axis| each(counts[axis], strides[axis])));
    }
    rig.covered(&["short table", "move table", "run list"], &["shuffle"]);
}

#[test]
fn long_runs_among_short_ones_match_the_model() {
    let mut rig = Rig::new(12);
    for (blocks, count) in [(4, 2), (30, 1), (30, 11), (5000, 1)] {
        let lens: Vec<_> = (0..blocks)
            .map(|at| if at % 19 == 2 { 256 + at % 70 } else { rig.rng.usize(1..9) })
            .collect();
        let displs: Vec<_> =
            (0..blocks).map(|at| lens[..at].iter().sum::<usize>() as isize + at as isize).collect();
        let node = plan::commit(&Layout::hindexed(&lens, &displs, &Layout::U8));
        let leaf = node.dataloop().leaf;
        // The first copy of the longest table follows its runs, and the rest its moves.
        rig.both_ways(leaf, &[each(count, leaf.span().len() as isize + 3)]);
        let Leaf::Table(table) = leaf else { panic!("{blocks} irregular runs make a table") };
        assert!(!table.moves(1).unwrap().long.is_empty());
    }
    rig.covered(&["move table"], &[]);
}

#[test]
fn a_long_table_is_cut_into_moves_at_its_second_use() {
    let mut rng = Rng::with_seed(13);
    let displs: Vec<_> = (0..5000).map(|at| 8 * at + rng.isize(0..4)).collect();
    let node = plan::commit(&Layout::hindexed_block(3, &displs, &Layout::U8));
    let Leaf::Table(table) = node.dataloop().leaf else { panic!("irregular runs make a table") };
    assert!(table.moves(1).is_none());
    assert!(table.moves(1).is_some());
}

#[test]
fn swapped_runs_match_the_model() {
    let mut rig = Rig::new(14);
    for (width, count) in
        [1, 2, 4, 8, 16].into_iter().flat_map(|width| (0..150).map(move |count| (width, count)))
    {
        for (isa, low) in back_ends().flat_map(|isa| [(isa, true), (isa, false)]) {
            let ([dst, src], len) = (&mut rig.sides, width * count);
            let ((dst, skip), (src, _)) = (dst.flush(len, low), src.flush(len, low));
            dst.fill(SENTINEL);
            rig.rng.fill(src);
            let mut expected = dst.to_vec();
            expected[skip..][..len].copy_from_slice(&src[skip..][..len]);
            expected[skip..][..len].chunks_mut(width).for_each(<[u8]>::reverse);
            let kernel = if isa.is_vector() { with_vectors } else { reverse };
            // SAFETY: both sides have `len` bytes from `skip`, and the CPU has this back end.
            unsafe { kernel(dst[skip..].as_mut_ptr(), src[skip..].as_ptr(), len, width) };
            assert!(*dst == *expected, "{count} scalars of {width} bytes ({})", isa.name());
        }
    }
}

#[test]
fn swap_tables_match_the_model() {
    let mut rig = Rig::new(15);
    let scalars = [&Layout::U8, &Layout::U16, &Layout::F32, &Layout::F64, &Layout::U128];
    for (case, _) in (0..300).zip(Isa::vector().into_iter().cycle()) {
        let (mut types, mut lens, mut displs, mut end) = (vec![], vec![], vec![], 0);
        // The model: the offset in the data of each big-endian byte, and the width of its scalar.
        let mut model = vec![];
        for _ in 0..rig.rng.usize(1..if case % 50 == 0 { 600 } else { 7 }) {
            let longest = if case % 2 == 1 {
                2
            } else if rig.rng.usize(..9) == 0 {
                70
            } else {
                6
            };
            let (of, len) = (scalars[rig.rng.usize(..5)], rig.rng.usize(1..longest));
            let at = if end == 0 || rig.rng.bool() { end } else { end + rig.rng.usize(..5) };
            model.extend(
                (0..len * of.size()).map(|byte| (at + (byte ^ (of.size() - 1)), of.size())),
            );
            end = at + len * of.size();
            types.push(of);
            lens.push(len);
            displs.push(at as isize);
        }
        let (count, stride) =
            (rig.rng.usize(1..if end < 40 { 500 } else { 40 }), end + rig.rng.usize(..2) * 3);
        let record = Layout::structure(&lens, &displs, &types);
        let node = plan::commit(&Layout::hvector(count, 1, stride as isize, &record));
        let alike = |position: usize| [model[position % model.len()].1; 2].into();
        let Some(table) = plan::SwapTable::of(node.dataloop(), model.len(), alike) else {
            continue;
        };
        let (units, sizes) =
            (count * model.len() / table.size, [(count - 1) * stride + end, count * model.len()]);
        for (direction, low) in [Direction::Pack, Direction::Unpack]
            .into_iter()
            .flat_map(|it| [(it, true), (it, false)])
        {
            let ([dst, src], (to, from)) = (&mut rig.sides, direction.order(sizes[0], sizes[1]));
            let ((dst, skip), (src, _)) = (dst.flush(to, low), src.flush(from, low));
            dst.fill(SENTINEL);
            rig.rng.fill(src);
            let (mut expected, first) = (dst.to_vec(), rig.rng.usize(..units) * usize::from(low));
            for byte in first * table.size..sizes[1] {
                let (to, from) = direction
                    .order(byte / model.len() * stride + model[byte % model.len()].0, byte);
                expected[skip + to] = src[skip + from];
            }
            let (data, packed) =
                direction.order(dst[skip..].as_mut_ptr(), src[skip..].as_mut_ptr());
            // SAFETY: both sides have all the units from `skip`, and the CPU has vectors.
            unsafe {
                swap_units(
                    direction,
                    (&table, &table.axes),
                    data,
                    first..units,
                    packed.add(first * table.size),
                )
            };
            assert!(*dst == *expected, "{direction:?} {count} of {record}");
            rig.ran
                .insert(("", if table.moves.len() > 5 { "several groups" } else { "one group" }));
        }
    }
    assert_eq!(rig.ran.len(), 2 * Isa::vector().iter().len());
}

#[test]
fn records_match_the_model() {
    fn check<T: crate::Datatype>(rig: &mut Rig) {
        for count in [2, 7, 48, 49, 67] {
            for step in [1, 2, -1, -3] {
                let records = [each(count, step * size_of::<T>() as isize)];
                T::__ELEMENT.with_dataloop(&[], &[], |one| rig.both_ways(one.leaf, &records));
            }
        }
    }
    let mut rig = Rig::new(7);
    check::<[(u8, u16); 2]>(&mut rig);
    check::<[(u8, f64); 2]>(&mut rig);
    check::<[(u8, u32); 40]>(&mut rig);
    rig.covered(&["fields"], &["shuffle"]);
}
