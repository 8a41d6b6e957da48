//! Recording on host threads.

use std::{io, thread};

use stridewise::Error;
use stridewise::printf::{Argument, Format, Item, Log, formats, printf};
use stridewise_tests::allocations;

use crate::text;

pub const AWKWARD: &str = "\"quote\" 'tick' \\ \\n\n??/ ??= */ /* // %d %% é\0#error";

formats! {
    pub const STEP = "%d:%d ";
    pub const FORTY = concat!(
        "%d %d %d %d %d %d %d %d %d %d %x %x %x %x %x %x %x %x %x %x ",
        "%d %d %d %d %d %d %d %d %d %d %x %x %x %x %x %x %x %x %x %x ",
    );
    const BARE = "|";
    const SIDE = "%s=%.1f ", ["west", "east", AWKWARD];
}

pub fn forty_text() -> String {
    (0..40).map(|n| if n / 10 % 2 == 0 { format!("{n} ") } else { format!("{n:x} ") }).collect()
}

fn steps(items: usize, room: usize) -> Log<1> {
    let mut log = Log::new(&[STEP], [items], room).unwrap();
    for mut item in log.items() {
        for i in 0..3 {
            printf!(item, STEP, item.id()[0], i);
        }
    }
    log
}

#[test]
fn a_call_site_fires_many_times() {
    let log = steps(2, 3);
    assert_eq!((text(&log).as_str(), log.dropped()), ("0:0 0:1 0:2 1:0 1:1 1:2 ", 0));
}

#[test]
fn whole_records_are_dropped_and_counted() {
    let log = steps(2, 2);
    assert_eq!((text(&log).as_str(), log.dropped()), ("0:0 0:1 1:0 1:1 ", 2));
}

#[test]
fn dropped_records_are_an_error_after_the_kept_text() {
    let (log, mut kept) = (steps(2, 1), Vec::new());
    let error = log.write_to(&mut kept).unwrap_err().to_string();
    assert_eq!(kept, b"0:0 1:0 ");
    assert!(error.starts_with("the text lacks 4 of the log's records"), "{error}");
    assert!(format!("{log:?}").contains("dropped: 4"));
}

#[test]
fn an_argument_from_macro_rules_keeps_its_grouping() {
    macro_rules! scaled {
        ($item:ident, $n:expr) => {
            printf!($item, STEP, $n * 2, -$n);
            printf!($item, STEP, $n, $n.pow(2));
        };
    }
    let mut log = Log::new(&[STEP], [1], 4).unwrap();
    for mut item in log.items() {
        scaled!(item, 1_i32 + 2_i32);
        scaled!(item, -3_i32);
    }
    assert_eq!(text(&log), "6:-3 3:9 -6:3 -3:9 ");
}

#[test]
fn a_log_may_have_no_room_no_items_or_no_formats() {
    for (log, dropped) in [(steps(2, 0), 6), (steps(0, 2), 0), (steps(0, 0), 0)] {
        assert_eq!((text(&log).as_str(), log.dropped()), ("", dropped));
        assert_eq!(log.slot(1).unwrap().len(), 0);
    }
    assert_eq!(text(&Log::new(&[], [3, 0, 2], 1).unwrap()), "");
    assert_eq!(text(&Log::new(&[], [3], 1).unwrap()), "");
}

#[test]
fn every_lane_of_a_vector_comes_back() {
    formats! { const LANES = "%v3hhx %v2hx %+5.1v2hlf"; }
    let mut log = Log::new(&[LANES], [1], 1).unwrap();
    let mut item = log.items().next().unwrap();
    printf!(item, LANES, [0xb1_u8, 0xb2, 0xb3], [0x1234_u16, 0x8765], &[1.0_f32, -2.0]);
    assert_eq!(text(&log), "b1,b2,b3 1234,8765  +1.0, -2.0");
}

#[test]
fn the_text_is_the_same_however_threads_share_the_items() {
    fn work(item: &mut Item<3>) {
        let [z, y, x] = item.id();
        for i in 0..(x + y) % 4 {
            printf!(item, STEP, 100 * z + 10 * y + x, i);
        }
        printf!(item, BARE);
    }
    let mut expected = String::new();
    for (z, y, x) in (0..3 * 8 * 9).map(|n| (n / 72, n / 9 % 8, n % 9)) {
        expected.extend((0..(x + y) % 4).map(|i| format!("{}:{i} ", 100 * z + 10 * y + x)));
        expected += "|";
    }

    let mut log = Log::new(&[BARE, STEP], [3, 8, 9], 4).unwrap();
    for len in [5, 64, 215, 216, usize::MAX] {
        log.clear();
        let chunks: Vec<_> = log.items().chunks(len).collect();
        thread::scope(|scope| {
            for items in chunks.into_iter().rev() {
                scope.spawn(|| items.for_each(|mut item| work(&mut item)));
            }
        });
        assert_eq!(text(&log), expected);
    }
}

#[test]
fn more_than_32_arguments_work() {
    let mut log = Log::new(&[FORTY], [1], 1).unwrap();
    let mut item = log.items().next().unwrap();
    printf!(
        item, FORTY, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
        22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 38, 39
    );
    assert_eq!(text(&log), forty_text());
}

#[test]
fn strings_may_be_literals_or_chosen_at_run_time() {
    let mut log = Log::new(&[SIDE], [1], 3).unwrap();
    let mut item = log.items().next().unwrap();
    printf!(item, SIDE, "east", 1.0);
    printf!(item, SIDE, "WEST".to_lowercase(), 2.0);
    printf!(item, SIDE, AWKWARD, 3.0);
    assert_eq!(text(&log), format!("east=1.0 west=2.0 {AWKWARD}=3.0 "));
}

#[test]
fn arguments_are_evaluated_once_in_order_even_when_dropped() {
    let mut log = Log::new(&[STEP], [1], 1).unwrap();
    let mut item = log.items().next().unwrap();
    let mut counter = 0..;
    printf!(item, STEP, counter.next().unwrap(), counter.next().unwrap());
    printf!(item, STEP, counter.next().unwrap(), counter.next().unwrap(),);
    assert_eq!((text(&log).as_str(), counter.next()), ("0:1 ", Some(4)));
}

#[test]
fn the_macros_work_from_other_macros_and_in_generic_code() {
    macro_rules! say {
        ($item:expr, $format:expr $(, $argument:expr)*) => { printf!($item, $format $(, $argument)*) };
    }
    fn pair<T: Argument>(mut item: Item<1>, value: T) {
        item.record(&STEP, &[&value, &value]).unwrap();
        say!(item, SIDE, "west", 1.0 + 2.0);
    }
    let mut log = Log::new(&[STEP, SIDE], [1], 2).unwrap();
    pair(log.items().next().unwrap(), true);
    assert_eq!(text(&log), "1:1 west=3.0 ");
}

#[test]
fn each_of_many_formats_is_found() {
    let texts: Vec<_> = (0..300).map(|n| format!("{} ", n % 250)).collect();
    let formats: Vec<_> = texts.iter().map(|text| Format::parse("", text, &[]).unwrap()).collect();
    let mut log = Log::new(&formats, [300], 1).unwrap();
    log.items().zip(&formats).for_each(|(mut item, format)| item.record(format, &[]).unwrap());
    assert_eq!(text(&log), texts.concat());
}

#[test]
fn a_refused_record_says_why_and_leaves_nothing() {
    let mut log = Log::new(&[SIDE], [1], 1).unwrap();
    let before = log.words().to_vec();
    let mut item = log.items().next().unwrap();
    let mut refusal = |format, arguments| item.record(format, arguments).unwrap_err().to_string();
    assert_eq!(refusal(&SIDE, &[&"west"]), "the format takes 2 arguments, but was given 1");
    assert_eq!(
        refusal(&SIDE, &[&"west", &1]),
        "argument 1 is an integer, but the format takes a float"
    );
    assert_eq!(
        refusal(&SIDE, &[&"west", &[1.0; 40]]),
        "argument 1 is an array of 40 floats, but the format takes a float"
    );
    assert!(refusal(&SIDE, &[&"north", &1.0]).starts_with("argument 0 is not among the format's"));
    assert!(refusal(&BARE, &[]).ends_with("(it has 1); list it in `Log::new`"));
    assert_eq!(log.words(), before);
}

#[test]
#[should_panic = "`BARE`: the format is not among the log's formats"]
fn the_macro_panics_on_a_format_that_the_log_lacks() {
    printf!(Log::new(&[STEP], [1], 1).unwrap().items().next().unwrap(), BARE);
}

#[test]
#[should_panic = "`SIDE`: argument 0 is not among the format's strings (it has 3)"]
fn the_macro_panics_on_a_string_that_the_format_lacks() {
    let side = "north";
    printf!(Log::new(&[SIDE], [1], 1).unwrap().items().next().unwrap(), SIDE, side, 0.0);
}

#[test]
fn a_kernel_needs_distinct_c_names() {
    let declare = |names: [&str; 2]| {
        let formats = names.map(|name| Format::parse(name, "", &[]).unwrap());
        Log::new(&formats, [1], 1).unwrap().declarations()
    };
    assert!(declare(["a", "2_b"]).unwrap().contains("printf_2_b("));
    for second in ["a", "b c", "é", "x(){}/*"] {
        assert!(matches!(declare(["a", second]), Err(Error::BadName { format: 1, .. })));
    }
}

#[test]
fn the_error_of_a_writer_is_passed_on() {
    let error = steps(2, 3).write_to(&mut [0; 5][..]).unwrap_err();
    assert_eq!(error.kind(), io::ErrorKind::WriteZero);
}

#[global_allocator]
static COUNTING: allocations::Counting = allocations::Counting;

#[test]
fn recording_allocates_nothing() {
    let mut log = Log::new(&[SIDE], [100], 2).unwrap();
    let ((), count) = allocations::during(|| {
        for mut item in log.items().chunks(7).flatten() {
            printf!(item, SIDE, "west", 0.5);
            item.record(&SIDE, &[&"east", &1.5]).unwrap();
        }
    });
    assert_eq!(count, 0);
    assert_eq!(text(&log), "west=0.5 east=1.5 ".repeat(100));
}
