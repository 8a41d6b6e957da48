//! Halos in one process. `tests/mpi/halo.rs` has those across ranks.

use std::panic::{RefUnwindSafe, UnwindSafe};

use fastrand::Rng;
use stridewise::halo::{Halo, Stencil};
use stridewise::{Error, SectionMut, section};
use stridewise_tests::allocations::{self, Counting};
use stridewise_tests::grid::Grid;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn any_grid_wraps_as_the_model_does() {
    fn check<const RANK: usize>(rng: &mut Rng, cases: usize) {
        for _ in 0..cases {
            let grid = Grid::random([1; RANK], rng);
            grid.check(0, rng, |fields| {
                Halo::new(fields, grid.widths, grid.periodic, grid.stencil).unwrap()
            });
        }
    }
    let rng = &mut Rng::with_seed(16);
    check::<0>(rng, 1);
    check::<1>(rng, 40);
    check::<2>(rng, 80);
    check::<3>(rng, 30);
    check::<4>(rng, 20);
}

#[test]
fn a_box_stencil_carries_the_ghosts_of_a_wall_to_its_corners() {
    let wrapped = |stencil| {
        let mut grid = [[0, 7, 8, 0], [0, 1, 2, 0], [0, 5, 6, 0]];
        let mut u = section![mut grid[..][..]];
        Halo::new(&mut u, [1, 1], [false, true], stencil).unwrap().exchange(&mut u).unwrap();
        grid
    };
    assert_eq!(wrapped(Stencil::Star), [[0, 7, 8, 0], [2, 1, 2, 1], [0, 5, 6, 0]]);
    assert_eq!(wrapped(Stencil::Box), [[8, 7, 8, 7], [2, 1, 2, 1], [6, 5, 6, 5]]);
}

#[test]
fn fields_nest_and_may_be_borrowed() {
    let (mut pairs, mut flags) = ([[0, 0], [1, 5], [2, 6], [0, 0]], [false, true, false, false]);
    let (left, right) = section![mut pairs[..][0], mut pairs[..][1]];
    let mut flags = section![mut flags[..]];
    let mut fields = ([left, right], &mut flags);
    let mut halo = Halo::new(&mut fields, [1], [true], Stencil::Star).unwrap();
    let mut seen = Vec::new();
    let look = halo.exchange_overlapped(&mut fields, |([left, right], flags), [cells]| {
        seen.push((left.to_vec(), right.to_vec(), flags.to_vec(), cells));
    });
    assert_eq!(look, Ok(()));
    assert_eq!(seen, [(vec![2, 1, 2, 1], vec![6, 5, 6, 5], vec![false, true, false, true], 1..3)]);
}

#[test]
fn ghosts_that_do_not_fit_are_refused() {
    let plan = |widths, periodic| {
        let mut grid = [[0.0; 8]; 5];
        let halo = Halo::new(&mut section![mut grid[..][..]], widths, [periodic; 2], Stencil::Box);
        halo.map(drop).map_err(|error| error.to_string())
    };
    let thin =
        "Halo: widths[1] is 3, but a block must be as thick as its ghosts, and one owns only 2";
    assert_eq!((plan([1, 3], true), plan([1, 3], false)), (Err(thin.into()), Ok(())));
    let wide = "Halo: widths[0] is 3, but the ghosts of both ends must fit in a length of 5";
    assert_eq!(plan([3, 1], false), Err(wide.into()));
    assert!(plan([1, usize::MAX / 2 + 1], false).is_err());
}

#[test]
fn fields_that_were_not_planned_for_are_refused_and_left_alone() {
    let (mut a, mut b, mut ints, mut long) =
        ([1.0f32; 3], [2.0f32; 3], [0, 1, 0], [0.0f32, 1.0, 2.0, 0.0]);
    let uneven = Halo::new(&mut section![mut a[..], mut a[:0]], [0], [true], Stencil::Star);
    assert!(matches!(uneven, Err(Error::ShapeMismatch { left: 3, right: 0, .. })));

    let (mut a, mut b) = (SectionMut::from(&mut a), SectionMut::from(&mut b));
    let mut halo = Halo::new(&mut (&mut a, &mut b), [1], [true], Stencil::Star).unwrap();
    assert_eq!(
        halo.exchange(&mut a).unwrap_err().to_string(),
        "the number of fields is 1, but the halo was planned for 2"
    );
    let other_type = halo.accumulate(&mut (&mut a, section![mut ints[..]]));
    assert!(matches!(other_type, Err(Error::UnplannedFields { planned: 2, given: 2, .. })));
    assert!(other_type.unwrap_err().to_string().contains("other scalars"));
    let other_shape = halo.accumulate(&mut (&mut a, section![mut long[..]]));
    assert!(matches!(other_shape, Err(Error::ShapeMismatch { left: 3, right: 4, .. })));
    assert_eq!((a.to_vec(), ints, long), (vec![1.0; 3], [0, 1, 0], [0.0, 1.0, 2.0, 0.0]));
}

#[test]
fn a_halo_allocates_nothing_and_can_cross_threads() {
    fn shared<T: Send + Sync + UnwindSafe + RefUnwindSafe>(_: &T) {}
    let mut grid = [[1.0; 40]; 30];
    let mut u = section![mut grid[..][..]];
    let (outcome, count) = allocations::during(|| {
        let mut halo = Halo::new(&mut u, [2, 2], [true; 2], Stencil::Box)?;
        shared(&halo);
        halo.exchange(&mut u).and(halo.accumulate(&mut u))
    });
    assert_eq!((outcome, count, grid[2][2], grid[9][9]), (Ok(()), 0, 4.0, 1.0));
}

#[test]
fn options_wrap_whatever_they_pack_to() {
    fn check<T: stridewise::Datatype + Copy + PartialEq + std::fmt::Debug>(a: T, b: T, ghost: T) {
        let mut line = [ghost, a, b, ghost];
        let mut u = section![mut line[..]];
        Halo::new(&mut u, [1], [true], Stencil::Star).unwrap().exchange(&mut u).unwrap();
        assert_eq!(line, [b, a, b, a]);
    }
    check(Some(1.5), None, Some(0.0));
    check(Some(true), None, Some(false));
    check([Some(true); 300], [None; 300], [Some(false); 300]);
}
