//! Halos across ranks.

use std::num::NonZero;
use std::panic::AssertUnwindSafe;

use fastrand::Rng;
use mpi::topology::{CartesianCommunicator, SimpleCommunicator};
use mpi::traits::Communicator;
use stridewise::halo::{Halo, Stencil};
use stridewise::mpi::{PackedDestination, PackedSource};
use stridewise::{Error, SectionMut, section};
use stridewise_tests::allocations;
use stridewise_tests::grid::Grid;

use crate::launch::{self, in_jobs, on_ranks, on_ranks_over_tcp};

fn cartesian(
    world: &SimpleCommunicator,
    counts: &[usize],
    periodic: &[bool],
) -> CartesianCommunicator {
    let counts = Vec::from_iter(counts.iter().map(|&count| count as i32));
    world.create_cartesian_communicator(&counts, periodic, false).unwrap()
}

fn ring(world: &SimpleCommunicator) -> CartesianCommunicator {
    cartesian(world, &[world.size() as usize], &[true])
}

/// Runs `body` with each kind of link.
fn by_both_routes(world: &SimpleCommunicator, body: impl Fn(&SimpleCommunicator)) {
    for is_shared in [true, false] {
        allow_shared_memory(is_shared);
        body(world);
    }
}

fn allow_shared_memory(is_allowed: bool) {
    // SAFETY: the variable is replaced while this rank's one test is between MPI calls.
    unsafe { std::env::set_var("STRIDEWISE_SHARED_MEMORY", if is_allowed { "1" } else { "0" }) };
}

/// Checks `cases` grids against the model, and gives what the halos said of themselves.
fn random_grids<const RANK: usize>(world: &SimpleCommunicator, cases: u64) -> String {
    let (ranks, mut described) = (world.size() as usize, String::new());
    for case in 0..cases {
        let rng = &mut Rng::with_seed(case + 100 * ranks as u64);
        // The first case has the most neighbours that these ranks can give.
        let (mut counts, mut left, mut axes) = ([1; RANK], ranks, (0..RANK).cycle());
        while let Some(factor) = (2..=left).find(|&factor| left.is_multiple_of(factor)) {
            counts[if case == 0 { axes.next().unwrap() } else { rng.usize(..RANK) }] *= factor;
            left /= factor;
        }
        let (mut grid, me) = (Grid::random(counts, rng), world.rank() as usize);
        if case == 0 {
            grid.lengths = counts.map(|count| Vec::from_iter(1..=count));
            (grid.widths, grid.periodic, grid.stencil) = ([1; RANK], [true; RANK], Stencil::Box);
        }
        // Each rank lays its fields out in its own way.
        grid.check(me, &mut Rng::with_seed(case + me as u64), |fields| {
            let communicator = cartesian(world, &counts, &grid.periodic);
            let halo = Halo::across(&communicator, fields, grid.widths, grid.stencil).unwrap();
            described += &format!("{halo:?}");
            halo
        });
    }
    described
}

fn grids_of_every_rank(world: &SimpleCommunicator) -> String {
    random_grids::<1>(world, 4)
        + &random_grids::<2>(world, 10)
        + &random_grids::<3>(world, 6)
        + &random_grids::<4>(world, 2)
}

#[test]
fn any_grid_gives_the_cells_of_the_undivided_one() {
    on_ranks(&[1, 2, 3, 4, 8], |world| {
        let described = grids_of_every_rank(world);
        assert_eq!(described.contains("shared memory"), world.size() > 1);
        assert!(!described.contains("message"));
    });
}

#[test]
fn any_grid_gives_the_same_over_tcp() {
    on_ranks_over_tcp(&[2, 3, 4, 8], |world| {
        let described = grids_of_every_rank(world);
        assert!(described.contains("message") && !described.contains("shared memory"));
    });
}

#[test]
fn ranks_that_share_memory_mix_with_ranks_that_do_not() {
    on_ranks(&[4], |world| {
        allow_shared_memory(world.rank() != 1);
        let described = random_grids::<2>(world, 12);
        assert!(described.contains("message"));
        assert_eq!(described.contains("shared memory"), world.rank() != 1);
    });
}

#[test]
fn layers_that_are_moved_in_slabs_arrive_whole() {
    on_ranks(&[2], |world| {
        let lengths = [vec![25], vec![23], vec![2, 1]];
        let grid = Grid { lengths, widths: [1; 3], periodic: [true; 3], stencil: Stencil::Box };
        // Some of these layouts have the cut axis fastest.
        for seed in 0..4 {
            grid.check(world.rank() as usize, &mut Rng::with_seed(seed), |fields| {
                let communicator = cartesian(world, &[1, 1, 2], &grid.periodic);
                Halo::across(&communicator, fields, grid.widths, grid.stencil).unwrap()
            });
        }
    });
}

#[test]
fn large_fields_are_streamed_whatever_steps_the_neighbours_take() {
    on_ranks(&[3], |world| {
        const SHAPE: [usize; 3] = [130, 130, 3];
        let (me, grid) = (world.rank(), cartesian(world, &[1, 1, 3], &[true; 3]));
        let mut cells = [(); 3].map(|()| vec![0; SHAPE.iter().product()]);
        let mut fields = cells.each_mut().map(|cells| SectionMut::new(cells, SHAPE).unwrap());
        let mut halo = Halo::across(&grid, &mut fields, [0, 0, 1], Stencil::Star).unwrap();
        for step in 0..4 {
            let marks = |field: usize, owners: [i32; 3]| {
                let row = move |row| {
                    owners.map(|rank| 1000 * row + 100 * step + 10 * (rank % 3) + field as i32)
                };
                Vec::from_iter((0..130 * 130).flat_map(row))
            };
            for (field, u) in fields.iter_mut().enumerate() {
                u.copy_from_slice(&marks(field, [me; 3])).unwrap();
            }
            let outcome = match (me, step) {
                (0, 1) => halo.exchange_overlapped(&mut fields, |_, _| ()),
                (0, 2) => halo.accumulate(&mut fields),
                _ => halo.exchange(&mut fields),
            };
            assert_eq!(outcome.is_err(), step == 2);
            let owners = if step == 2 { [me; 3] } else { [me + 2, me, me + 1] };
            assert!((0..3).all(|field| fields[field].to_vec() == marks(field, owners)));
        }
    });
}

#[test]
fn large_blocks_stream_to_neighbours_on_every_side() {
    on_ranks(&[8], |world| {
        let lengths = [vec![30, 24], vec![26, 30], vec![3, 28]];
        let grid = Grid { lengths, widths: [3; 3], periodic: [true; 3], stencil: Stencil::Box };
        let (me, communicator) = (world.rank() as usize, cartesian(world, &[2; 3], &[true; 3]));
        let (shape, [mut cells, expected]) = grid.positions(me);
        let mut u = SectionMut::new(&mut cells, shape).unwrap();
        Halo::across(&communicator, &mut u, [3; 3], Stencil::Box)
            .unwrap()
            .exchange(&mut u)
            .unwrap();
        assert!(cells == expected);
    });
}

#[test]
fn a_halo_takes_more_steps_than_its_stamps_count() {
    on_ranks(&[2], |world| {
        let mut line = [0; 3];
        let mut u = SectionMut::from(&mut line);
        let mut halo = Halo::across(&ring(world), &mut u, [1], Stencil::Star).unwrap();
        for step in 0..600 {
            u[1] = 2 * step + world.rank();
            halo.exchange(&mut u).unwrap();
            assert_eq!(u[0], 2 * step + 1 - world.rank());
        }
    });
}

#[test]
fn one_ranks_mistake_in_the_plan_is_every_ranks_error() {
    on_ranks(&[4], |world| {
        let (grid, is_odd) = (cartesian(world, &[2, 2], &[true, false]), world.rank() == 3);
        let (mut floats, mut ints) = ([[0.0f32; 9]; 9], [[0i32; 9]; 9]);
        let mut plan = |odd: ([usize; 2], [usize; 2], Stencil)| {
            let ([rows, cols], widths, stencil) =
                if is_odd { odd } else { ([8, 8], [2, 2], Stencil::Box) };
            let halo =
                Halo::across(&grid, &mut section![mut floats[:rows][:cols]], widths, stencil);
            halo.unwrap_err().to_string()
        };
        let lengths = "Halo::across: ranks 1 and 3 must agree on shape[1], but have 8 and 9";
        assert_eq!(plan(([8, 9], [2, 2], Stencil::Box)), lengths);
        let widths = "Halo::across: ranks 0 and 3 must agree on widths[0], but have 2 and 1";
        assert_eq!(plan(([8, 8], [1, 2], Stencil::Box)), widths);
        let stencil = "Halo::across: rank 3 has another stencil than rank 0";
        assert_eq!(plan(([8, 8], [2, 2], Stencil::Star)), stencil);

        let cols = if world.rank() % 2 == 1 { 5 } else { 9 };
        let thin = Halo::across(&grid, &mut section![mut floats[..][:cols]], [2, 2], Stencil::Box);
        assert_eq!(
            thin.unwrap_err().to_string(),
            "Halo: widths[1] is 2, but a block must be as thick as its ghosts, and one owns only 1"
        );

        let (mut u, mut n) = (section![mut floats[..][..]], section![mut ints[..][..]]);
        let star = Stencil::Star;
        let [scalars, count] = [0, 1].map(|case| match (is_odd, case) {
            (false, _) => Halo::across(&grid, &mut u, [1, 1], star),
            (true, 0) => Halo::across(&grid, &mut n, [1, 1], star),
            (true, _) => Halo::across(&grid, &mut (&mut u, &mut n), [1, 1], star),
        });
        assert!(matches!(scalars, Err(Error::BadPeer { rank: 3, .. })));
        assert!(matches!(count, Err(Error::RanksDiffer { ranks: [0, 3], values: [1, 2], .. })));

        let rows = if is_odd { 8 } else { 9 };
        match Halo::across(&grid, &mut (&mut u, section![mut n[:rows][..]]), [1, 1], star) {
            Err(Error::ShapeMismatch { left: 9, right: 8, .. }) => assert!(is_odd),
            other => assert!(matches!(other, Err(Error::BadPeer { rank: 3, .. })) && !is_odd),
        }
        let flat = Halo::across(&grid, &mut section![mut u[0][..]], [1], star);
        assert!(matches!(flat, Err(Error::BadArgument { value: 2, limit: 1, .. })));
    });
}

#[test]
fn ranks_that_made_different_grids_are_told_so() {
    on_ranks(&[2], |world| {
        let (mut cells, is_odd) = ([[0; 4]; 4], world.rank() == 1);
        let mut plan = |counts: &[usize], periodic: &[bool], is_flat: bool| {
            let grid = match is_odd {
                true => cartesian(world, counts, periodic),
                false => cartesian(world, &[2, 1], &[true; 2]),
            };
            let star = Stencil::Star;
            let error = match is_odd && is_flat {
                true => Halo::across(&grid, &mut section![mut cells[0][..]], [1], star).err(),
                false => Halo::across(&grid, &mut section![mut cells[..][..]], [1; 2], star).err(),
            };
            error.unwrap().to_string().replace("Halo::across: ranks 0 and 1 must agree on the ", "")
        };
        let periods = plan(&[2, 1], &[false, true], false);
        assert_eq!(periods, "communicator's periods[0], but have 1 and 0");
        assert_eq!(plan(&[1, 2], &[true; 2], false), "communicator's dims[0], but have 2 and 1");
        let dimensions = plan(&[2], &[true], false);
        assert_eq!(dimensions, "communicator's number of dimensions, but have 2 and 1");
        assert_eq!(plan(&[2, 1], &[true; 2], true), "fields' number of axes, but have 2 and 1");
    });
}

#[test]
fn a_neighbours_invalid_value_is_not_stored() {
    on_ranks(&[2], |world| {
        by_both_routes(world, |world| {
            fn exchange<T: stridewise::Datatype>(
                world: &SimpleCommunicator,
                line: &mut [T; 3],
            ) -> Result<(), Error> {
                let mut u = SectionMut::from(line);
                Halo::across(&ring(world), &mut u, [1], Stencil::Star)?.exchange(&mut u)
            }
            if world.rank() == 0 {
                return exchange(world, &mut [0u8; 3]).unwrap();
            }
            let mut line = [NonZero::<u8>::MIN; 3];
            assert!(matches!(
                exchange(world, &mut line),
                Err(Error::InvalidValue { value: 0, .. })
            ));
            assert_eq!(line, [NonZero::<u8>::MIN; 3]);
        });
    });
}

#[test]
fn a_refused_step_is_the_neighbours_error_too_and_the_halo_goes_on() {
    on_ranks(&[2], |world| {
        by_both_routes(world, |world| {
            let (me, other) = (world.rank(), 1 - world.rank());
            let mut line = [-1, me, me, -1];
            let mut u = SectionMut::from(&mut line);
            let mut halo = Halo::across(&ring(world), &mut u, [1], Stencil::Star).unwrap();
            match halo.exchange(&mut section![mut u[:4 - me]]).unwrap_err() {
                Error::ShapeMismatch { .. } => assert_eq!(me, 1),
                error => assert_eq!(
                    error.to_string(),
                    "Halo: rank 1 gave fields that are not those of the plan"
                ),
            }
            let crossed = if me == 0 { halo.exchange(&mut u) } else { halo.accumulate(&mut u) };
            assert!(matches!(crossed, Err(Error::BadPeer { rank, .. }) if rank == other));
            assert_eq!(u, [-1, me, me, -1]);
            halo.exchange(&mut u).unwrap();
            assert_eq!(u, [other, me, me, other]);
        });
    });
}

#[test]
fn the_inner_box_is_computed_before_the_neighbours_have_begun() {
    on_ranks(&[2], |world| {
        by_both_routes(world, |world| {
            let (mut line, peer) = ([0.0; 10], launch::ring(world).0);
            let mut u = SectionMut::from(&mut line);
            let mut halo = Halo::across(&ring(world), &mut u, [2], Stencil::Star).unwrap();
            if world.rank() == 1 {
                peer.receive_packed(&mut ()).unwrap();
            }
            let mut boxes = Vec::new();
            let step = halo.exchange_overlapped(&mut u, |_, [cells]| {
                if world.rank() == 0 && boxes.is_empty() {
                    peer.send_packed(&()).unwrap();
                }
                boxes.push(cells);
            });
            assert_eq!((step, boxes), (Ok(()), vec![4..6, 2..4, 6..8]));
        });
    });
}

#[test]
fn a_step_neither_meets_nor_holds_up_the_users_messages() {
    on_ranks(&[2], |world| {
        by_both_routes(world, |world| {
            let (grid, mut line, mut word) = (ring(world), [world.rank(); 3], 0u8);
            let (peer, mut u) =
                (grid.process_at_rank(1 - grid.rank()), SectionMut::from(&mut line));
            let mut halo = Halo::across(&grid, &mut u, [1], Stencil::Star).unwrap();
            // MPI moves a sparse message in fragments, which its sender must keep giving it.
            let mut table = vec![[world.rank(); 32]; 8000];
            let mut column = section![mut table[..][0]];
            mpi::request::scope(|scope| {
                if grid.rank() == 0 {
                    let any =
                        grid.any_process().immediate_receive_packed(scope, &mut word).unwrap();
                    let send = peer.immediate_send_packed(scope, &column).unwrap();
                    halo.exchange(&mut u).unwrap();
                    send.wait().and(any.wait()).unwrap();
                } else {
                    peer.receive_packed(&mut column).unwrap();
                    halo.exchange(&mut u).unwrap();
                    peer.send_packed(&7u8).unwrap();
                }
            });
            assert_eq!((line[0], table[7999][0]), (peer.rank(), 0));
            assert_eq!(word, if grid.rank() == 0 { 7 } else { 0 });
        });
    });
}

#[test]
fn a_receive_of_unknown_length_goes_on_during_a_step() {
    on_ranks(&[2], |world| {
        by_both_routes(world, |world| {
            let (peer, sent, mut arrived) =
                (launch::ring(world).0, vec![7u8; 1 << 20], Vec::<u8>::new());
            let mut line = [0; 3];
            let mut u = SectionMut::from(&mut line);
            let mut halo = Halo::across(&ring(world), &mut u, [1], Stencil::Star).unwrap();
            if world.rank() == 1 {
                return peer.send_packed(&sent).and_then(|()| halo.exchange(&mut u)).unwrap();
            }
            mpi::request::scope(|scope| {
                let receive = peer.immediate_receive_packed_extend(scope, &mut arrived).unwrap();
                halo.exchange(&mut u).and_then(|()| receive.wait()).unwrap();
            });
            assert!(arrived == sent);
        });
    });
}

#[test]
fn a_panic_in_the_computation_leaves_the_halo_usable() {
    on_ranks(&[2], |world| {
        by_both_routes(world, |world| {
            let mut line = vec![0; 50_000];
            let mut u = SectionMut::new(&mut line, [5, 10_000]).unwrap();
            let grid = cartesian(world, &[2, 1], &[true; 2]);
            let mut halo = Halo::across(&grid, &mut u, [1, 0], Stencil::Star).unwrap();
            for step in 1..=3 {
                section![u[1:^1][..] = step];
                let outcome = std::panic::catch_unwind(AssertUnwindSafe(|| {
                    halo.exchange_overlapped(&mut u, |_, _| {
                        if world.rank() == 0 && step != 2 {
                            std::panic::resume_unwind(Box::new(()));
                        }
                    })
                }));
                let is_cut_short = world.rank() == 0 && step != 2;
                assert_eq!(
                    (outcome.is_err(), u[[0, 9_999]] == step),
                    (is_cut_short, !is_cut_short)
                );
            }
        });
    });
}

#[test]
fn steps_allocate_nothing_and_leave_no_file() {
    on_ranks(&[2], |world| {
        by_both_routes(world, |world| {
            let mut cells = vec![1.0; 40 * 40 * 40];
            let mut u = SectionMut::new(&mut cells, [40; 3]).unwrap();
            let grid = cartesian(world, &[1, 2, 1], &[true; 3]);
            let mut halo = Halo::across(&grid, &mut u, [2; 3], Stencil::Box).unwrap();
            let (outcome, count) = allocations::during(|| {
                halo.exchange(&mut u)?;
                halo.exchange_overlapped(&mut u, |_, _| ())?;
                halo.accumulate(&mut u)
            });
            assert_eq!((outcome, count, u[[2, 2, 2]]), (Ok(()), 0, 8.0));

            let mapped = || {
                let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
                Vec::from_iter(
                    maps.lines()
                        .filter(|line| line.contains("/dev/shm/stridewise-"))
                        .map(String::from),
                )
            };
            assert!(mapped().iter().all(|line| line.ends_with("(deleted)")), "{:?}", mapped());
            assert_eq!(mapped().len(), format!("{halo:?}").matches("shared memory").count());
            std::thread::spawn(|| drop(halo)).join().unwrap();
            assert_eq!(mapped(), [""; 0]);
        });
    });
}

#[test]
fn a_halo_is_refused_on_another_thread_and_may_outlive_mpi() {
    in_jobs(&[2], || {
        let (universe, _) = mpi::initialize_with_threading(mpi::Threading::Funneled).unwrap();
        let mut line = [0, 1, 0];
        let mut u = SectionMut::from(&mut line);
        let halos = [true, false].map(|is_shared| {
            allow_shared_memory(is_shared);
            let mut halo =
                Halo::across(&ring(&universe.world()), &mut u, [1], Stencil::Star).unwrap();
            let elsewhere =
                std::thread::scope(|scope| scope.spawn(|| halo.exchange(&mut u)).join());
            assert!(matches!(elsewhere, Ok(Err(Error::Foreign { .. }))));
            halo
        });
        drop(universe);
        for mut halo in halos {
            assert!(matches!(halo.exchange(&mut u), Err(Error::Foreign { .. })));
        }
    });
}
