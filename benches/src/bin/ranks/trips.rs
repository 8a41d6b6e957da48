//! Round trips between two MPI ranks: by our two routes, and by rsmpi alone.

use std::time::Instant;

use field::workloads::sizes::{FACE, GATHER_XYZ, HALO, PARTICLE};
use mpi::datatype::{MutView, UserDatatype, View};
use mpi::topology::{Process, SimpleCommunicator};
use mpi::traits::{
    Buffer, BufferMut, Communicator, CommunicatorCollectives, Destination, Equivalence, Source,
};
use stridewise::mpi::{MpiType, PackedDestination, PackedSource, export_mut};
use stridewise::{Datatype, Layout, SectionMut, Unpack, section};
use stridewise_bench::table::figure;

use crate::Bench;

/// The blocking default route, its nonblocking form, and our datatypes. Then rsmpi with its own
/// datatype; the same, looking at a message's length before it receives, as we do; and its derive.
const COLUMNS: [&str; 6] = ["packed", "immediate", "exported", "rsmpi", "probed", "derive"];
/// A sample is as many round trips as move about this many bytes each way.
const SAMPLE_BYTES: usize = 1 << 18;

/// Some legs of a journey between this rank and its peer. Each route builds its view, untimed, and
/// then travels with it.
struct Journey<'a> {
    world: &'a SimpleCommunicator,
    first_sender: i32,
    legs: usize,
}

impl Journey<'_> {
    /// Returns the seconds that two legs take.
    fn travel(&self, mut leg: impl FnMut(Process, bool)) -> f64 {
        let rank = self.world.rank();
        let peer = self.world.process_at_rank(1 - rank);
        let mut go = |legs| {
            (0..legs)
                .for_each(|number| leg(peer, (number % 2 == 0) == (rank == self.first_sender)));
        };
        if self.legs > 2 {
            // A short sample would otherwise count bringing this route's code back into the cache.
            go(2);
        }
        self.world.barrier();
        let start = Instant::now();
        go(self.legs);
        start.elapsed().as_secs_f64() * 2.0 / self.legs as f64
    }

    fn packed(&self, data: &mut (impl Unpack + ?Sized)) -> f64 {
        self.travel(|peer, sends| match sends {
            true => peer.send_packed(data).unwrap(),
            false => _ = peer.receive_packed(data).unwrap(),
        })
    }

    fn immediate(&self, data: &mut (impl Unpack + ?Sized)) -> f64 {
        self.travel(|peer, sends| {
            let outcome = mpi::request::scope(|scope| match sends {
                true => peer.immediate_send_packed(scope, data)?.wait(),
                false => peer.immediate_receive_packed(scope, data)?.wait(),
            });
            outcome.unwrap();
        })
    }

    fn typed(&self, data: &mut (impl Buffer + BufferMut + ?Sized)) -> f64 {
        self.travel(|peer, sends| match sends {
            true => peer.send(data),
            false => _ = peer.receive_into(data),
        })
    }

    /// # Safety
    /// `count` items of `of` are fields of `data`, for which any bytes are valid.
    unsafe fn raw<T>(&self, data: &mut [T], count: usize, of: &UserDatatype, probes: bool) -> f64
    where
        T: Equivalence,
    {
        let count = count as i32;
        self.travel(|peer, sends| {
            if sends {
                // SAFETY: the caller's.
                return peer.send(&unsafe { View::with_count_and_datatype(data, count, of) });
            }
            // SAFETY: the caller's.
            let mut view = unsafe { MutView::with_count_and_datatype(data, count, of) };
            match probes {
                true => peer.matched_probe().0.matched_receive_into(&mut view),
                false => peer.receive_into(&mut view),
            };
        })
    }
}

type Route<'a, T> = &'a dyn Fn(&mut [T], &Journey) -> f64;

impl Bench {
    pub fn trips(&self) {
        self.line("microseconds a trip", COLUMNS.into_iter().chain(["speed-up"]));
        for size in 0..if self.is_small { 1 } else { 2 } {
            self.face::<f64>("face_x", FACE[size], 1);
            self.face::<f32>("halo3", HALO[size], 3);
            self.particle(PARTICLE[size]);
            self.gather_xyz(GATHER_XYZ[size]);
        }
    }

    /// Checks and times `routes`, which are in the order of [`COLUMNS`], on `len` elements.
    /// `model(index, sender, receiver)` is an element after a message, with `bytes` of payload.
    fn row<T: PartialEq>(
        &self,
        (name, bytes, len): (&str, usize, usize),
        model: impl Fn(usize, i32, i32) -> T,
        routes: &[Route<T>],
    ) {
        let (world, rank) = (&self.world, self.world.rank());
        let mut data = Vec::new();
        for (column, route) in COLUMNS.iter().zip(routes) {
            for first_sender in 0..2 {
                data.clear();
                data.extend((0..len).map(|index| model(index, rank, rank)));
                route(&mut data, &Journey { world, first_sender, legs: 1 });
                let is_right = (0..len).all(|i| data[i] == model(i, first_sender, rank));
                assert!(is_right, "{name}: {column} gave a wrong result");
            }
        }

        let journey = Journey { world, first_sender: 0, legs: 2 * SAMPLE_BYTES.div_ceil(bytes) };
        let rounds = self.race(routes.len(), |route| routes[route](&mut data, &journey));
        let micros = |route| (route < routes.len()).then(|| rounds.microseconds(route));
        let cells = (0..COLUMNS.len()).map(micros).chain([Some(rounds.speed_up(3..routes.len()))]);
        self.line(&format!("{name} {} KiB", bytes / 1024), cells.map(figure));
    }

    /// The first `width` layers along the last axis of a cube of side `n`, inside as many ghosts.
    fn face<T>(&self, name: &str, n: usize, width: usize)
    where
        T: Datatype + Equivalence + PartialEq + From<f32>,
    {
        let side = n + 2 * width;
        let model = |index: usize, sender, receiver| {
            let inside = |at: usize, len| (width..width + len).contains(&(at % side));
            let moves = inside(index / side / side, n) && inside(index / side, n);
            T::from(value(index, if moves && inside(index, width) { sender } else { receiver }))
        };
        let with = |data: &mut [T], travel: &dyn Fn(SectionMut<T, 3>) -> f64| {
            let mut cube = SectionMut::new(data, [side; 3]).unwrap();
            travel(section![mut cube[width:^width][width:^width][width:+width]])
        };
        let [count, blocklen, stride] = [n, width, side].map(|value| value as i32);
        let column = UserDatatype::vector(count, blocklen, stride, &T::equivalent_datatype());
        let plane = (side * side * size_of::<T>()) as mpi::Address;
        let theirs = UserDatatype::heterogeneous_vector(count, 1, plane, &column);
        let alone = |data: &mut [T], journey: &Journey, probes| {
            let face = &mut data[width * (side * side + side + 1)..];
            // SAFETY: the datatype is the face, from its first element, and that is in the cube.
            unsafe { journey.raw(face, 1, &theirs, probes) }
        };
        let routes: [Route<T>; 5] = [
            &|data, journey| with(data, &|mut face| journey.packed(&mut face)),
            &|data, journey| with(data, &|mut face| journey.immediate(&mut face)),
            &|data, journey| {
                // SAFETY: both ranks send and receive this face, and do nothing else with it.
                with(data, &|face| journey.typed(&mut unsafe { export_mut(face) }.unwrap()))
            },
            &|data, journey| alone(data, journey, false),
            &|data, journey| alone(data, journey, true),
        ];
        self.row((name, n * n * width * size_of::<T>(), side.pow(3)), model, &routes);
    }

    fn particle(&self, n: usize) {
        let model = |index, sender| {
            let x = value(index, sender);
            let (pos, mass) = ([1.0, 2.0, 3.0].map(|k| k * f64::from(x)), -f64::from(x));
            Particle { pos, scratch: [0.0; 3], kind: x as u32 as u8, mass, id: x as i32 }
        };
        let scalars = [f64::equivalent_datatype(), u8::equivalent_datatype()];
        let types = [scalars[0], scalars[1], scalars[0], i32::equivalent_datatype()];
        let theirs = UserDatatype::structured(&[3, 1, 1, 1], &[0, 36, 40, 48], &types);
        // SAFETY: the datatype is four fields of a `Particle`, and is padded to its size.
        let alone = |data: &mut [Particle], journey: &Journey, probes| unsafe {
            journey.raw(data, n, &theirs, probes)
        };
        let routes: [Route<Particle>; 6] = [
            &|data, journey| journey.packed(data),
            &|data, journey| journey.immediate(data),
            // SAFETY: both ranks send and receive these particles, and do nothing else with them.
            &|data, journey| journey.typed(&mut unsafe { export_mut(data.into()) }.unwrap()),
            &|data, journey| alone(data, journey, false),
            &|data, journey| alone(data, journey, true),
            &|data, journey| journey.typed(data),
        ];
        let bytes = n * Particle::LAYOUT.size();
        self.row(("particle", bytes, n), |index, sender, _| model(index, sender), &routes);
    }

    fn gather_xyz(&self, n: usize) {
        let picks: Vec<u32> = (0..n).map(|i| (i * 2_654_435_761 % (4 * n)) as u32).collect();
        let mut is_picked = vec![false; 4 * n];
        picks.iter().for_each(|&pick| is_picked[pick as usize] = true);
        let model = |index: usize, sender, receiver| {
            f64::from(value(index, if is_picked[index / 3] { sender } else { receiver }))
        };
        let displs: Vec<_> = picks.iter().map(|&pick| 3 * pick as i32).collect();
        let theirs = UserDatatype::indexed_block(3, &displs, &f64::equivalent_datatype());
        let displs: Vec<_> = displs.into_iter().map(|displ| displ as isize).collect();
        let ours = MpiType::new(&Layout::indexed_block(3, &displs, &Layout::F64)).unwrap();
        // SAFETY: every block of the datatype is one of the `4 * n` points.
        let alone = |data: &mut [f64], journey: &Journey, probes| unsafe {
            journey.raw(data, 1, &theirs, probes)
        };
        let routes: [Route<f64>; 5] = [
            &|data, journey| {
                let points = data.as_chunks_mut::<3>().0;
                journey.packed(&mut section![mut points[picks[:]]])
            },
            &|data, journey| {
                let points = data.as_chunks_mut::<3>().0;
                journey.immediate(&mut section![mut points[picks[:]]])
            },
            // SAFETY: both ranks send and receive these points, and do nothing else with them.
            &|data, journey| journey.typed(&mut unsafe { ours.over_mut(data, 0, 1) }.unwrap()),
            &|data, journey| alone(data, journey, false),
            &|data, journey| alone(data, journey, true),
        ];
        self.row(("gather_xyz", n * size_of::<[f64; 3]>(), 12 * n), model, &routes);
    }
}

/// rsmpi's derive cannot leave a field out, so it sends `scratch` too.
#[derive(Datatype, Equivalence, PartialEq)]
#[repr(C)]
struct Particle {
    pos: [f64; 3],
    #[datatype(skip)]
    scratch: [f32; 3],
    kind: u8,
    mass: f64,
    id: i32,
}

/// A whole number that differs between the ranks, and between nearby elements.
fn value(index: usize, rank: i32) -> f32 {
    (index % 1_000_003 * 2) as f32 + rank as f32
}
