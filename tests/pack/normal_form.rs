//! Spellings of the same bytes commit to the same plan, which `Display` shows.

use stridewise::{Descriptor, Layout, Order, Pack, Plan, Run, section};

/// The kernels, loops and runs, without the extent, which depends on the spelling.
fn form(plan: &Plan) -> String {
    plan.to_string().split_once("; ").unwrap().1.to_owned()
}

/// The same bytes as a flat list.
fn listed(plan: &Plan) -> Plan {
    let (displs, lens): (Vec<_>, Vec<_>) = plan.runs(1).map(|run| (run.offset, run.len)).unzip();
    Layout::hindexed(&lens, &displs, &Layout::BYTE).commit()
}

fn loops(plan: &Plan) -> String {
    plan.to_string().lines().skip(1).map(str::trim).collect::<Vec<_>>().join(" / ")
}

#[test]
fn every_spelling_of_a_column_is_one_loop() {
    let displs: Vec<_> = (0..100).map(|row| row * 8).collect();
    let wide = Layout::resized(&Layout::I16, 0, 16);
    let spellings = [
        Layout::hvector(10, 1, 160, &Layout::vector(10, 1, 8, &Layout::I16)).commit(),
        Layout::contiguous(100, &wide).commit(),
        Layout::indexed_block(1, &displs, &Layout::I16).commit(),
        Layout::indexed(&[1; 100], &displs, &Layout::I16).commit(),
        Layout::subarray(&[8, 100], &[1, 100], &[0, 0], Order::Fortran, &Layout::I16).commit(),
        Layout::structure(&[37, 63], &[0, 37 * 16], &[&wide, &wide]).commit(),
        section![<[[i16; 8]; 100]>[..][0]].descriptor().to_plan(&Layout::I16).unwrap(),
    ];
    let vector = Layout::vector(100, 1, 8, &Layout::I16).commit();
    assert_eq!(loops(&vector), "100 times, 16 bytes apart / 1 run: 0..2");
    spellings.iter().for_each(|plan| assert_eq!(form(plan), form(&vector)));
}

#[test]
fn a_list_gives_up_its_loops_even_where_their_turns_touch() {
    let inner = Layout::vector(3, 2, 4, &Layout::F64);
    let nested = Layout::contiguous(5000, &inner).commit();
    assert_eq!(
        loops(&nested),
        "5000 times, 80 bytes apart / 3 times, 32 bytes apart / 1 run: 0..16"
    );
    assert_eq!(form(&listed(&nested)), form(&nested));

    let record = Layout::structure(&[1, 1], &[0, 8], &[&Layout::U8, &Layout::F64]);
    let records = Layout::contiguous(7001, &record).commit();
    assert_eq!(loops(&records), "7001 times, 16 bytes apart / 2 runs: 0..1, 8..16");
    assert_eq!(form(&listed(&records)), form(&records));
}

/// Far more items than could be visited.
const HUGE: usize = 1 << (usize::BITS - 4);

#[test]
fn a_huge_vector_commits_and_seeks_at_once() {
    let huge = Layout::vector(HUGE, 1, 0, &Layout::U16);
    let plan = Layout::structure(&[1, 1], &[0, 2], &[&huge, &Layout::U8]).commit();
    let items = plan.over(&[1u8, 2, 3], 0, 1).unwrap();
    let (mut packer, mut end) = (items.packer(), [0; 4]);
    packer.seek_to(2 * HUGE - 3).unwrap();
    assert_eq!((packer.read(&mut end), end), (4, [2, 1, 2, 3]));
    let error = plan.over_mut(&mut [0u8; 3], 0, 1).unwrap_err();
    assert_eq!(error.to_string(), "the destination overlaps itself: it holds byte 0 twice");
}

#[test]
fn a_child_shared_at_every_level_is_committed_once() {
    fn double(of: &Layout<'_>, levels: u32) -> Plan {
        if levels == 0 {
            return of.commit();
        }
        let (displs, types) = ([0, of.extent() + 1, 2 * of.extent() + 3], [of, of, &Layout::U8]);
        double(&Layout::structure(&[1; 3], &displs, &types), levels - 1)
    }
    let plan = double(&Layout::U8, usize::BITS - 9);
    assert_eq!(plan.layout().size(), (1 << (usize::BITS - 8)) - 1);
    assert_eq!(plan.runs(1).nth(2), Some(Run { offset: 5, len: 1 }));
    assert!(format!("{plan:#}").lines().count() < 200);
}

#[test]
fn the_alternate_form_draws_the_bytes() {
    let column = Descriptor::new(2, [3, 4]).unwrap().slice_axis(1, 1..3, 1).unwrap();
    let text = "[3, 2] of 2-byte elements at 2, strides [8, 2]; 3 runs: 2..6, 10..14, 18..22";
    assert_eq!(column.to_string(), text);
    assert_eq!(format!("{column:#}"), format!("{text}\n       2 ####....####....####"));
    let plan = format!("{:#}", Layout::vector(HUGE, 1, -2, &Layout::U8).commit());
    assert!(plan.contains("kernel: ") && plan.contains(&"#.".repeat(32)), "{plan}");
    assert!(plan.ends_with("more bytes, up to 1"), "{plan}");
}

#[test]
fn a_picture_of_a_long_list_under_many_loops_is_cut_short() {
    let displs: Vec<isize> = (0..5000).map(|index| 9 * index + index * index % 7).collect();
    let list = Layout::hindexed_block(1, &displs, &Layout::U8);
    assert!(!format!("{:#}", list.commit()).contains("too many repeats"));
    let inner = Layout::hvector(512, 1, 2, &list);
    let picture = format!("{:#}", Layout::hvector(512, 1, 3, &inner).commit());
    assert!(picture.contains("too many repeats"), "{picture}");
}

#[test]
fn an_element_larger_than_the_address_space_has_no_descriptor() {
    assert!(Descriptor::new(usize::MAX, []).is_err());
    assert!(Descriptor::new(isize::MAX as usize + 1, [0]).is_err());
    assert_eq!(Descriptor::new(isize::MAX as usize, []).unwrap().run_count(), 1);
}
