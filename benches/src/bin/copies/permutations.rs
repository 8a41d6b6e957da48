//! Dense `f32` arrays of about 200 MB, packed with their axes in another order, from cold caches.

use stridewise_bench::names::RUN_TIME;
use stridewise_bench::table::{figure, line};
use stridewise_bench::{Buffers, Direction, MEMCPY, Model, Pattern, Race, Strided, enter_memcpy};

use crate::{Options, enter_section, summarise};

/// The source's shape, and which of its axes each axis of the destination is.
const CASES: [(&[usize], &[usize]); 14] = [
    (&[7264, 7264], &[1, 0]),
    (&[1213, 43_411], &[1, 0]),
    (&[8192, 6144], &[1, 0]),
    (&[368, 384, 384], &[1, 0, 2]),
    (&[384, 355, 384], &[0, 2, 1]),
    (&[384, 355, 384], &[2, 1, 0]),
    (&[96, 75, 96, 80], &[3, 2, 1, 0]),
    (&[608, 96, 75, 12], &[2, 0, 3, 1]),
    (&[4, 1800, 1800, 4], &[3, 1, 2, 0]),
    (&[48, 28, 28, 48, 32], &[1, 3, 2, 0, 4]),
    (&[48, 28, 28, 28, 48], &[4, 3, 2, 1, 0]),
    (&[32, 15, 15, 15, 15, 32], &[5, 4, 3, 2, 1, 0]),
    (&[15, 15, 32, 15, 32, 16], &[4, 1, 0, 3, 2, 5]),
    (&[32, 8, 112, 60, 8, 4], &[3, 5, 2, 4, 0, 1]),
];

pub fn run(options: &Options) {
    line("Permutations, GB/s", ["ours", MEMCPY, "ratio"]);
    let (mut buffers, mut speeds) = (Buffers::new(options.common.offset), Vec::new());
    for (shape, order) in CASES {
        let name = format!("{shape:?} as {order:?}");
        if !name.contains(&options.rows) {
            continue;
        }
        let array = Strided::array::<f32>(shape);
        let permuted =
            Strided { axes: order.iter().map(|&axis| array.axes[axis]).collect(), ..array };
        let mut race = Race::new();
        enter_section::<f32>(&mut race, &permuted);
        enter_memcpy(&mut race);
        let pattern = Pattern::Strided(permuted);
        let effort = options.common.cold(1.0);
        let times = buffers.race(&name, &mut race, &pattern, Direction::Pack, effort);
        let [ours, memcpy] =
            [RUN_TIME, MEMCPY].map(|who| times.gigabytes_per_second(who, pattern.packed_len()));
        let speed = times.speed_over(RUN_TIME, &[MEMCPY]);
        speeds.extend(speed);
        line(
            &format!("rank {}", shape.len()),
            [ours, memcpy, speed].map(figure).into_iter().chain([format!("  {name}")]),
        );
    }
    summarise(MEMCPY, speeds);
}
