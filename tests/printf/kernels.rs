//! Recording in OpenCL kernels.

use std::sync::LazyLock;

use stridewise::printf::{Format, Log, formats, printf};

use crate::device::Device;
use crate::recording::{AWKWARD, FORTY, STEP, forty_text};
use crate::{bytes, refusal, text};

formats! {
    const PLACE = "(%d,%d,%d)";
    const LANES = "%v3hhx %v2hx|%v4hld|%v16hhu|%.1v4hlf|%v2lg|%v8lx\n";
    const STARS = "%*.*f|%p|";
    const SINGLE = "%a %v2hla\n";
    const QUOTED = "\"\\ ??/\n*/ %s /* %%d \\", [AWKWARD, "%n%s"];
}

const FORMATS: &[Format] = &[STEP, PLACE, LANES, STARS, SINGLE, QUOTED, FORTY];

/// PoCL warns of any vector that is wider than the CPU's, and these build with `-Werror`.
const KERNELS: &str = "
#pragma clang diagnostic ignored \"-Wpsabi\"
#define KERNEL(name) kernel void name(global ulong *out, global const ulong *in)
KERNEL(steps) {
    for (int i = 0; i < 3; i++) printf_STEP(out, get_global_id(0), i);
}
KERNEL(places) {
    printf_PLACE(out, get_global_id(2), get_global_id(1), get_global_id(0));
}
KERNEL(uneven) {
    int id = get_global_id(0), next = 0;
    for (int i = 0; i < id % 5; i++) {
        if ((id + i) % 2) printf_STEP(out, id, next++); else printf_PLACE(out, -id, i, (char)id);
    }
}
KERNEL(lanes) {
    printf_LANES(out, (uchar3)(0xb1, 0xb2, 0xb3), (ushort2)(0x1234, 0x8765),
        (uint4)(0, 1, 0x80000000, 0xffffffff),
        (int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, -1),
        (float4)(1, -2.5f, 3.25f, 4), (float2)(0.5f, 1e10f), (char8)(0, 1, 2, 3, 4, 5, 6, -1));
}
KERNEL(stars) {
    printf_STARS(out, (int)in[0], 2, 1.5f, (global void *)0);
}
KERNEL(singles) {
    float x = as_float((uint)in[get_global_id(0)]);
    printf_SINGLE(out, x, (float2)(x, 1));
}
KERNEL(quoted) {
    printf_QUOTED(out, in[get_global_id(0)]);
}
#define TEN(n) n + 0, n + 1, n + 2, n + 3, n + 4, n + 5, n + 6, n + 7, n + 8, n + 9
#define CALL(...) printf_FORTY(__VA_ARGS__)
KERNEL(forty) {
    CALL(out, TEN(0), TEN(10), TEN(20), TEN(30));
}
";

fn build(kernels: &str, options: &str) -> Result<Device, String> {
    Device::build(&(Log::new(FORMATS, [1], 1).unwrap().declarations().unwrap() + kernels), options)
}

static DEVICE: LazyLock<Device> = LazyLock::new(|| build(KERNELS, "-Werror").unwrap());

/// The log of `kernel`, launched over exactly `range`.
fn run<const N: usize>(kernel: &str, range: [usize; N], room: usize, input: &[u64]) -> Log<N> {
    let mut log = Log::new(FORMATS, range, room).unwrap();
    let global_size: Vec<_> = range.into_iter().rev().collect();
    DEVICE.run(kernel, &mut log, &global_size, input);
    log
}

#[test]
fn a_call_site_fires_many_times_and_whole_records_are_dropped() {
    let log = run("steps", [2], 3, &[0]);
    assert_eq!((text(&log).as_str(), log.dropped()), ("0:0 0:1 0:2 1:0 1:1 1:2 ", 0));
    let log = run("steps", [2], 2, &[0]);
    assert_eq!((text(&log).as_str(), log.dropped()), ("0:0 0:1 1:0 1:1 ", 2));
}

#[test]
fn later_launches_and_the_host_add_to_the_same_log() {
    let mut log = run("steps", [2], 5, &[0]);
    printf!(log.items().nth(1).unwrap(), STEP, 9, 9);
    DEVICE.run("steps", &mut log, &[2], &[0]);
    assert_eq!(text(&log), "0:0 0:1 0:2 0:0 0:1 1:0 1:1 1:2 9:9 1:0 ");
    assert_eq!(log.dropped(), 3);
}

#[test]
fn the_last_axis_is_dimension_0_and_fastest() {
    assert_eq!(text(&run("places", [2, 3], 1, &[0])), "(0,0,0)(0,0,1)(0,0,2)(0,1,0)(0,1,1)(0,1,2)");
    let expected: String =
        (0..105).map(|n| format!("({},{},{})", n / 35, n / 7 % 5, n % 7)).collect();
    assert_eq!(text(&run("places", [3, 5, 7], 1, &[0])), expected);
}

#[test]
fn records_from_outside_the_range_are_counted_as_dropped() {
    let mut log = Log::new(FORMATS, [1, 2], 1).unwrap();
    DEVICE.run("places", &mut log, &[3, 2], &[0]);
    assert_eq!((text(&log).as_str(), log.dropped()), ("(0,0,0)(0,0,1)", 4));
}

#[test]
fn the_count_from_outside_the_range_passes_32_bits() {
    let mut log = Log::new(FORMATS, [1, 2], 1).unwrap();
    log.words_mut()[9] = (1 << 32) - 4;
    DEVICE.run("places", &mut log, &[3, 2], &[0]);
    assert_eq!(log.dropped(), 1 << 32);
}

#[test]
fn a_kernel_cuts_an_integer_only_if_its_directive_asks() {
    formats! { const WIDE = "%d %x %x %x %u %hd %c"; }
    let mut log = Log::new(&[WIDE], [1], 1).unwrap();
    let kernel = "kernel void wide(global ulong *out, global const ulong *in) {
        int n = -2;
        printf_WIDE(out, in[0], n++, (char)-1, (long)-1, ULONG_MAX, in[0], 0x141);
    }";
    let device = Device::build(&(log.declarations().unwrap() + kernel), "-Werror").unwrap();
    device.run("wide", &mut log, &[1], &[3_000_000_000]);
    let expected = "3000000000 fffffffe ffffffff ffffffffffffffff 18446744073709551615 24064 A";
    assert_eq!(text(&log), expected);
}

#[test]
fn a_kernel_leaves_the_same_words_as_the_host() {
    let mut host = Log::new(FORMATS, [256], 3).unwrap();
    for (id, mut item) in (0..).zip(host.items()) {
        let mut next = 0..;
        for i in 0..id % 5 {
            if (id + i) % 2 == 1 {
                printf!(item, STEP, id, next.next().unwrap());
            } else {
                printf!(item, PLACE, -id, i, id as i8);
            }
        }
    }
    assert_eq!(host.dropped(), 51);
    assert!(run("uneven", [256], 3, &[0]).words() == host.words());
}

#[test]
fn every_lane_of_a_vector_comes_back() {
    assert_eq!(
        text(&run("lanes", [1], 1, &[0])),
        "b1,b2,b3 1234,8765|0,1,-2147483648,-1|0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,255|\
         1.0,-2.5,3.2,4.0|0.5,1e+10|0,1,2,3,4,5,6,ffffffffffffffff\n"
    );
}

#[test]
fn a_star_is_read_from_the_kernel_and_refused_if_absurd() {
    assert_eq!(text(&run("stars", [1], 1, &[-6_i64 as u64])), "1.50  |(nil)|");
    let error = refusal(&run("stars", [1], 1, &[2_000_000_000]));
    assert!(error.to_string().contains("from work item 0, is 2000000000"), "{error}");
}

#[test]
fn more_than_32_arguments_work() {
    assert_eq!(text(&run("forty", [1], 1, &[0])), forty_text());
}

#[test]
fn text_and_strings_are_never_read_as_source() {
    let line = |string| format!("\"\\ ??/\n*/ {string} /* %d \\");
    assert_eq!(text(&run("quoted", [2], 1, &[0, 1])), line(AWKWARD) + &line("%n%s"));
}

#[test]
fn a_bad_string_index_is_shown_signed_with_its_format() {
    for index in [2, -1] {
        let error = refusal(&run("quoted", [2], 1, &[0, index as u64])).to_string();
        let text =
            format!("work item 1 gave {index} to a `%s` of the log's format 5, which lists 2");
        assert!(error.starts_with(&text), "{error}");
    }
}

#[test]
fn a_kernel_writes_nothing_to_a_buffer_that_is_not_a_log() {
    let mut log = Log::new(FORMATS, [2], 3).unwrap();
    log.words_mut().fill(7);
    DEVICE.run("steps", &mut log, &[2], &[0]);
    assert!(log.words().iter().all(|&word| word == 7));
    assert!(refusal(&log).to_string().contains("the log was probably not uploaded"));
}

#[test]
fn a_kernel_writes_nothing_to_a_log_of_another_version() {
    let mut log = Log::new(FORMATS, [2], 3).unwrap();
    log.words_mut()[1] = 3;
    let before = log.words().to_vec();
    DEVICE.run("steps", &mut log, &[2], &[0]);
    assert_eq!(log.words(), before);
}

#[test]
fn a_kernel_built_for_other_formats_records_nothing_and_is_reported() {
    let mut log = Log::new(&[STEP], [1], 1).unwrap();
    DEVICE.run("forty", &mut log, &[1], &[0]);
    assert!(log.words()[16..].iter().all(|&word| word == 0));
    assert!(refusal(&log).to_string().contains("the kernel was built for other formats"));
}

#[test]
fn a_matching_fingerprint_does_not_let_a_record_outgrow_its_slots() {
    // There is room for the stores, so that making them fails this test and harms nothing.
    let mut log = Log::new(&[STEP], [1], 20).unwrap();
    log.words_mut()[2] = Log::new(FORMATS, [1], 1).unwrap().words()[2];
    DEVICE.run("forty", &mut log, &[1], &[0]);
    assert!(log.words()[16..].iter().all(|&word| word == 0));
    assert!(refusal(&log).to_string().contains("the kernel was built for other formats"));
}

#[test]
fn floats_are_exact_without_doubles() {
    let mut random = fastrand::Rng::with_seed(7);
    let edges = [0, 1, 2, 0x007f_ffff, 0x0080_0000, 0x7f7f_ffff, 0x7f80_0000, 0x7fc0_0000];
    let mut bits: Vec<u64> = edges.into_iter().flat_map(|bits| [bits, bits | 1 << 31]).collect();
    bits.extend((0..496).map(|n| u64::from(random.u32(..) >> (n % 31))));

    let mut host = Log::new(FORMATS, [bits.len()], 1).unwrap();
    let mut log = host.clone();
    for (mut item, &bits) in host.items().zip(&bits) {
        let x = f32::from_bits(bits as u32);
        printf!(item, SINGLE, x, [x, 1.0]);
    }
    let device = build(KERNELS, "-Werror -D SW_PRINTF_NO_DOUBLE").unwrap();
    device.run("singles", &mut log, &[bits.len()], &bits);
    assert_eq!(bytes(&log), bytes(&host));
}

#[test]
fn the_wrong_count_or_type_of_arguments_fails_the_build_at_its_line() {
    let cases = [
        ("STEP(out, 1, 2.5f)", "this_directive_takes_an_integer"),
        (
            "LANES(out, (float3)(1), (int2)(1), (int4)(1), (int16)(1), (float4)(1), (float2)(1), (int8)(1))",
            "this_directive_takes_an_integer",
        ),
        ("QUOTED(out, \"west\")", "percent_s_takes_the_index_of_a_string"),
        ("STEP(out, 1)", "too few arguments"),
        ("SINGLE(out, 1.0f, (float4)(1))", "convert_"),
    ];
    for (call, rule) in cases {
        let kernel = format!("kernel void wrong(global ulong *out) {{\n printf_{call};\n }}");
        let messages = build(&kernel, "").err().unwrap();
        assert!(messages.contains(".cl:2:") && messages.contains(rule), "{messages}");
    }
}
