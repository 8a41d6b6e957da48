//! Which directives are accepted, and what the corpus leaves out of their output.

use stridewise::Error;
use stridewise::printf::{Argument, Format, Log, formats, printf};

use crate::{bytes, one_record, refusal, text};

fn printed(format: &str, arguments: &[&dyn Argument]) -> String {
    text(&one_record(format, &["héllo"], arguments))
}

#[test]
fn any_integer_serves_any_integer_directive() {
    assert_eq!(printed("%d %u %hhd", &[&u64::MAX, &-1_i8, &384]), "-1 4294967295 -128");
    assert_eq!(printed("%lx %lx", &[&-1_i16, &u16::MAX]), "ffffffffffffffff ffff");
    assert_eq!(printed("%lld %d %c", &[&5_i128, &true, &'x']), "5 1 x");
    let big = 1_i64 << 40;
    assert_eq!(printed("%jd %zd %td", &[&big, &big, &big]), format!("{big} {big} {big}"));
}

#[test]
fn an_integer_is_cut_only_if_its_directive_asks() {
    let (wide, low) = (3_000_000_000_usize, -5_000_000_000_i64);
    assert_eq!(printed("%d %i %d", &[&wide, &low, &u32::MAX]), "3000000000 -5000000000 4294967295");
    assert_eq!(printed("%u %x", &[&(1_u64 << 40), &low]), format!("{} {low:x}", 1_u64 << 40));
    assert_eq!(printed("%u %o", &[&u64::MAX, &-1_i64]), format!("{0} {0:o}", u64::MAX));
    assert_eq!(
        printed("%x %x %x", &[&-1_i8, &-1_i32, &-1_i128]),
        "ffffffff ffffffff ffffffffffffffff"
    );
    assert_eq!(printed("%hd %hhx %v2hld", &[&wide, &u128::MAX, &[1_i64 << 32, 1]]), "24064 ff 0,1");

    formats! { const BOTH = "%x %x %d"; }
    let mut log = Log::new(&[BOTH], [1], 1).unwrap();
    printf!(log.items().next().unwrap(), BOTH, -2, -2_i64, wide);
    assert_eq!(text(&log), "fffffffe fffffffffffffffe 3000000000");
}

#[test]
fn an_integer_that_no_slot_holds_is_refused() {
    let format = Format::parse("wide", "%d %llu", &[]).unwrap();
    let mut log = Log::new(&[format], [1], 1).unwrap();
    let mut item = log.items().next().unwrap();
    let (least, most) = (i128::from(i64::MIN), u128::from(u64::MAX));
    for arguments in [[&(least - 1) as &dyn Argument, &0], [&0, &(most + 1)]] {
        let refused = item.record(&format, &arguments);
        assert!(matches!(refused, Err(Error::BadArgument { value: 65, limit: 64, .. })));
    }
    item.record(&format, &[&least, &(most as i128)]).unwrap();
    assert_eq!(text(&log), format!("{least} {most}"));
}

#[test]
fn a_char_is_printed_whole() {
    assert_eq!(printed("%c%c%5c%c|%x", &[&'a', &'é', &'€', &'😀', &'€']), "aé  €😀|20ac");
}

#[test]
fn integers_as_characters_and_strings_are_bytes() {
    assert_eq!(bytes(&one_record("%c%3c%-2c|", &[], &[&0xe9, &-1, &0x100])), b"\xe9  \xff\0 |");
    assert_eq!(bytes(&one_record("%4.2s", &["héllo"], &[&"héllo"])), b"  h\xc3");
}

#[test]
fn decimals_are_rounded_from_the_exact_value() {
    assert_eq!(printed("%.8e", &[&2.0696359852787162e-6]), "2.06963599e-06");
    assert_eq!(printed("%g %#g", &[&9.1198650024123e-10, &999999.5]), "9.11987e-10 1.00000e+06");
    assert_eq!(printed("%.0f %.0f %.0e %.1g", &[&0.5, &1.5, &25.0, &0.25]), "0 2 2e+01 0.2");
}

#[test]
fn pointers_print_in_hex() {
    let (some, null) = (std::ptr::without_provenance::<u8>(0xbeef), std::ptr::null_mut::<u8>());
    assert_eq!(printed("%p|%8p|%-6p|", &[&some, &some, &null]), "0xbeef|  0xbeef|(nil) |");
    assert_eq!(
        printed("%+p|% p|%+010p|%+p", &[&some, &some, &some, &null]),
        "+0xbeef| 0xbeef|+0x000beef|(nil)"
    );
}

#[test]
fn stars_take_the_width_and_precision_from_arguments() {
    assert_eq!(printed("%*d|%0*.*f|", &[&4, &7, &-6, &1, &2.0]), "   7|2.0   |");
    assert_eq!(printed("%.*s|%.*f", &[&1, &"héllo", &i32::MIN, &2.0]), "h|2.000000");
    assert_eq!(printed("%*v2hld", &[&3_u8, &[1, 2]]), "  1,  2");
}

#[test]
fn literal_text_is_never_read_as_a_format() {
    assert_eq!(printed("%%d %%%% %%%d%% {} \\ \0é", &[&1]), "%d %% %1% {} \\ \0é");
}

#[test]
fn the_widest_fields_work_and_wider_ones_are_refused() {
    assert_eq!(printed("%65535s%*c", &[&"héllo", &-65535, &'x']).len(), 2 * 65535);
    for (conversion, len) in [("f", 65541), ("e", 65541), ("g", 65540), ("a", 65543)] {
        let value = if conversion == "f" { 1e4 } else { 1.5e-4 };
        let text = printed(&format!("%#.65535{conversion}"), &[&value]);
        assert_eq!(text.len(), len, "{conversion}");
    }
    for star in [65536, -65536, (1 << 32) + 3, i64::MAX, i64::MIN] {
        let error = refusal(&one_record("before %*d", &[], &[&star, &1]));
        assert!(matches!(error, Error::BadLog { value, limit: 65535, .. } if value == star.into()));
    }
    assert_eq!(
        refusal(&one_record("%.*f", &[], &[&70000, &1.0])).to_string(),
        "word 18 of the printf buffer, from work item 0, is 70000, \
         but a `*` precision is at most 65535"
    );
}

#[test]
fn a_bad_directive_is_located_and_explained() {
    let cases = [
        ("%n", "`%n`"),
        ("%hhn", "`%n`"),
        ("%5L", "`L`"),
        ("%lc", "wide"),
        ("%ls", "wide"),
        ("%S", "wide"),
        ("%", "ends inside"),
        ("%-5.2l", "ends inside"),
        ("%y", "ends in one of"),
        ("%é", "ends in one of"),
        ("%5%", "between"),
        ("%1$", "numbered"),
        ("%'", "locale"),
        ("%65536", "width"),
        ("%99999999999999999999999999", "width"),
        ("%.65536", "precision"),
        ("%hs", "no length"),
        ("%lp", "no length"),
        ("%hf", "no length modifier but `l`"),
        ("%llf", "no length modifier but `l`"),
        ("%hld", "for vectors"),
        ("%v5", "2, 3, 4, 8 or 16"),
        ("%v", "2, 3, 4, 8 or 16"),
        ("%v4f", "lanes' length"),
        ("%v4lld", "lanes' length"),
        ("%v4hhf", "`h`, `hl` or `l`"),
        ("%v4hhc", "integers or floats"),
        ("%s", "has none"),
    ];
    for (directive, cause) in cases {
        let error = Format::parse("bad", &format!("é%d {directive}"), &[]).unwrap_err().to_string();
        let place = format!("bytes 5..{} of the format: ", 5 + directive.len());
        assert!(error.starts_with(&place) && error.contains(cause), "{directive}: {error}");
    }
}

#[test]
fn any_text_is_parsed_or_refused_at_a_directive() {
    let alphabet: Vec<char> = "%%%%-+ #0149.*vhlLjdxfgacspné".chars().collect();
    let mut random = fastrand::Rng::with_seed(1);
    let mut accepted = 0;
    for _ in 0..20_000 {
        let text: String = (0..6).map(|_| random.choice(&alphabet).unwrap()).collect();
        match Format::parse("any", &text, &["s"]) {
            Ok(format) => accepted += format.slots().min(1),
            Err(Error::BadDirective { start, end, .. }) => {
                assert!(text[start..end].starts_with('%'))
            }
            Err(other) => panic!("{text}: {other}"),
        }
    }
    assert!(accepted > 1000);
}
