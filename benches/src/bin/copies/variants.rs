//! Records with an `Option` and an enum, from warm caches, beside the code that a user would write.

use stridewise::{Datatype, Pack, Unpack};
use stridewise_bench::names::{LOOP, RUN_TIME};
use stridewise_bench::table::{figure, line};
use stridewise_bench::{Direction, Race};

use crate::Options;

const COUNT: usize = 1500;
const SIZE: usize = Particle::LAYOUT.size();
/// A loop that stores each record as soon as it has checked it, and so can fail half way.
const ONE_PASS: &str = "one pass";

#[derive(Datatype, Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Free,
    Bound(u32),
    Decaying {
        rate: f32,
        is_observed: bool,
    },
}

#[derive(Datatype, Clone, Copy, Default, PartialEq)]
struct Particle {
    id: u32,
    position: [f32; 3],
    charge: Option<f64>,
    state: State,
}

type Bytes = [u8; SIZE];

fn write(particle: &Particle, out: &mut Bytes) {
    out[..4].copy_from_slice(&particle.id.to_ne_bytes());
    out[4..16].copy_from_slice(particle.position.map(f32::to_ne_bytes).as_flattened());
    out[16] = particle.charge.is_some().into();
    out[17..25].copy_from_slice(&particle.charge.unwrap_or(0.0).to_ne_bytes());
    let (tag, word, flag) = match particle.state {
        State::Free => (0, 0, false),
        State::Bound(to) => (1, to, false),
        State::Decaying { rate, is_observed } => (2, rate.to_bits(), is_observed),
    };
    (out[25], out[30]) = (tag, flag.into());
    out[26..30].copy_from_slice(&word.to_ne_bytes());
}

fn is_valid(bytes: &Bytes) -> bool {
    bytes[16] <= 1 && (bytes[25] < 2 || (bytes[25] == 2 && bytes[30] <= 1))
}

fn read(bytes: &Bytes) -> Particle {
    let word = |at: usize| u32::from_ne_bytes(bytes[at..at + 4].try_into().unwrap());
    let state = match bytes[25] {
        0 => State::Free,
        1 => State::Bound(word(26)),
        _ => State::Decaying { rate: f32::from_bits(word(26)), is_observed: bytes[30] == 1 },
    };
    let charge = (bytes[16] == 1).then(|| f64::from_ne_bytes(bytes[17..25].try_into().unwrap()));
    Particle { id: word(0), position: [4, 8, 12].map(|at| f32::from_bits(word(at))), charge, state }
}

fn contenders(direction: Direction) -> Race<'static, (Vec<Particle>, Vec<u8>)> {
    let mut race = Race::<(Vec<Particle>, Vec<u8>)>::new();
    macro_rules! enter {
        ($name:expr, $work:expr) => {
            race.enter($name, |(values, bytes), watch| {
                watch.call(&mut values[..], &mut bytes[..], $work)
            })
        };
    }
    if direction == Direction::Pack {
        enter!(RUN_TIME, |values, bytes| _ = values.pack(bytes).unwrap());
        enter!(LOOP, |values, bytes| values
            .iter()
            .zip(bytes.as_chunks_mut().0)
            .for_each(|(value, to)| write(value, to)));
    } else {
        enter!(RUN_TIME, |values, bytes| values.unpack(bytes).unwrap());
        enter!(LOOP, |values, bytes| {
            assert!(bytes.as_chunks().0.iter().all(is_valid));
            values
                .iter_mut()
                .zip(bytes.as_chunks().0)
                .for_each(|(value, from)| *value = read(from));
        });
        enter!(ONE_PASS, |values, bytes| for (value, from) in
            values.iter_mut().zip(bytes.as_chunks().0)
        {
            assert!(is_valid(from));
            *value = read(from);
        });
    }
    race
}

/// Particles whose variants change after every `stretch` of them, and their bytes.
fn particles(stretch: usize) -> (Vec<Particle>, Vec<u8>) {
    let (mut rng, mut choice) = (fastrand::Rng::with_seed(1), 0);
    let particle = |number: usize| {
        if number.is_multiple_of(stretch) {
            choice = rng.usize(..6);
        }
        let decaying = State::Decaying { rate: rng.f32(), is_observed: rng.bool() };
        let state = [State::Free, State::Bound(rng.u32(..)), decaying][choice % 3];
        let (id, position) = (number as u32 + 1, [0; 3].map(|_| rng.f32()));
        Particle { id, position, charge: (choice < 3).then(|| rng.f64()), state }
    };
    let (values, mut bytes) = (Vec::from_iter((0..COUNT).map(particle)), vec![0; COUNT * SIZE]);
    values.iter().zip(bytes.as_chunks_mut().0).for_each(|(value, to)| write(value, to));
    (values, bytes)
}

pub fn run(options: &Options) {
    line("Variants, GB/s", ["ours", LOOP, "/loop", "/one pass"]);
    for (name, stretch) in [("mixed", 1), ("in stretches", 100)] {
        for direction in Direction::BOTH {
            let (right, mut race) = (particles(stretch), contenders(direction));
            let reset = |(values, bytes): &mut (Vec<Particle>, Vec<u8>)| match direction {
                Direction::Pack => bytes.fill(0xee),
                Direction::Unpack => values.fill(Particle::default()),
            };
            let mut state = right.clone();
            race.check(name, &mut state, reset, |state, _| *state == right);
            let times = race.time(&mut state, options.common.warm(0.2));
            let speeds = [RUN_TIME, LOOP].map(|who| times.gigabytes_per_second(who, COUNT * SIZE));
            let ratios = [LOOP, ONE_PASS].map(|rival| times.speed_over(RUN_TIME, &[rival]));
            line(
                &format!("{name} {}", direction.name()),
                speeds.into_iter().chain(ratios).map(figure),
            );
        }
    }
}
