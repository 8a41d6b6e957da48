//! Transposing a complex matrix whose rows are dealt unevenly to two ranks.

use mpi::datatype::{Partition, PartitionMut};
use mpi::traits::{Communicator, CommunicatorCollectives};
use stridewise::mpi::PackedCollectives;
use stridewise::{Pack, Section, SectionMut, Unpack};
use stridewise_bench::table::figure;

use crate::Bench;

/// Our call, and `pack` and `unpack` round rsmpi's own, with buffers that it keeps.
const COLUMNS: [&str; 2] = ["uneven", "rsmpi"];

type Complex = [f64; 2];

/// The two parts of `len`.
fn halves(len: usize) -> [usize; 2] {
    [len / 2, len - len / 2]
}

impl Bench {
    pub fn transposes(&self) {
        self.line("microseconds", COLUMNS.into_iter().chain(["speed-up"]));
        self.transpose(21, 15);
        self.transpose(201, 153);
        if !self.is_small {
            self.transpose(2001, 1503);
        }
    }

    fn transpose(&self, rows: usize, columns: usize) {
        let (world, rank) = (&self.world, self.world.rank() as usize);
        let (heights, widths) = (halves(rows), halves(columns));
        let (first_row, first_column) = (rank * heights[0], rank * widths[0]);
        let entry = |row: usize, column: usize| [row as f64, column as f64];
        let mine = Vec::from_iter(
            (0..heights[rank] * columns).map(|n| entry(first_row + n / columns, n % columns)),
        );
        let expected = Vec::from_iter(
            (0..widths[rank] * rows).map(|n| entry(n % rows, first_column + n / rows)),
        );
        let source = Section::new(&mine, [heights[rank], columns]).unwrap();
        let shares =
            <[_; 2]>::from(source.split_at(1, widths[0]).unwrap()).map(Section::transposed);

        let bytes = |parts: [usize; 2], len: usize| {
            parts.map(|part| (part * len * size_of::<Complex>()) as i32)
        };
        let (sent, received) = (bytes(widths, heights[rank]), bytes(heights, widths[rank]));
        let (mut out, mut into) =
            (vec![0u8; size_of_val(&mine[..])], vec![0u8; size_of_val(&expected[..])]);
        let mut transpose = |contender, result: &mut [Complex]| {
            let whole = SectionMut::new(result, [widths[rank], rows]).unwrap();
            let mut targets = <[_; 2]>::from(whole.split_at(1, heights[0]).unwrap());
            if contender == 0 {
                return world.all_to_all_packed_uneven(&shares, &mut targets).unwrap();
            }
            shares[0].pack(&mut out).unwrap();
            shares[1].pack(&mut out[sent[0] as usize..]).unwrap();
            let (from, to) = ([0, sent[0]], [0, received[0]]);
            world.all_to_all_varcount_into(
                &Partition::new(&out[..], &sent[..], &from[..]),
                &mut PartitionMut::new(&mut into[..], &received[..], &to[..]),
            );
            let (first, second) = into.split_at(received[0] as usize);
            targets[0].unpack(first).and(targets[1].unpack(second)).unwrap();
        };

        let mut result = expected.clone();
        for (contender, name) in COLUMNS.iter().enumerate() {
            result.fill([-1.0; 2]);
            transpose(contender, &mut result);
            assert!(result == expected, "{name} gave a wrong result");
        }
        let calls = (1usize << 16).div_ceil(rows * columns);
        let rounds = self.race(COLUMNS.len(), |contender| {
            self.time(calls, || transpose(contender, &mut result))
        });
        let cells = [rounds.microseconds(0), rounds.microseconds(1), rounds.speed_up(1..2)];
        self.line(&format!("{rows} by {columns}"), cells.map(Some).map(figure));
    }
}
