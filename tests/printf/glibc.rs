//! Random directives against the C library that made the corpus.

use std::ffi::{CString, c_char, c_int};

use fastrand::Rng;

use crate::{one_record, text};

unsafe extern "C" {
    fn snprintf(out: *mut c_char, len: usize, format: *const c_char, ...) -> c_int;
}

const CASES: usize = 20_000;

/// Compares one directive, which takes two `*`s and then `$value`.
macro_rules! compare {
    ($format:expr, $width:expr, $precision:expr, $value:expr) => {{
        let (format, width, precision, value): (&str, c_int, c_int, _) =
            ($format, $width, $precision, $value);
        let (c_format, mut out) = (CString::new(format).unwrap(), [0_u8; 2048]);
        // SAFETY: the length is the buffer's, and each caller's directive takes its value's type.
        let len = unsafe {
            snprintf(out.as_mut_ptr().cast(), out.len(), c_format.as_ptr(), width, precision, value)
        };
        assert_eq!(
            text(&one_record(format, &[], &[&width, &precision, &value])),
            String::from_utf8_lossy(&out[..len as usize]),
            "{format} of {width}, {precision}, {value:?}"
        );
    }};
}

fn directive(random: &mut Rng, flags: &str, ending: &str) -> String {
    let flags: String = flags.chars().filter(|_| random.u8(..4) == 0).collect();
    format!("%{flags}*.*{ending}")
}

#[test]
fn integers_match() {
    let mut random = Rng::with_seed(2);
    for _ in 0..CASES {
        let length = random.choice(["hh", "h", "", "l", "ll", "j", "z", "t"]).unwrap();
        let conversion = random.choice(["d", "i", "o", "u", "x", "X"]).unwrap();
        let format = directive(&mut random, "-+ #0", &format!("{length}{conversion}"));
        let (width, precision) = (random.i32(-25..25), random.i32(-9..25));
        let value = random.i64(..) >> random.u32(..64);
        if "hh".starts_with(length) {
            compare!(&format, width, precision, value as c_int);
        } else {
            compare!(&format, width, precision, value);
        }
    }
}

#[test]
fn pointers_match() {
    let mut random = Rng::with_seed(5);
    for _ in 0..CASES / 4 {
        let format = directive(&mut random, "-+ #0", "p");
        let address = std::ptr::without_provenance::<u8>(random.usize(..) >> random.u32(..64));
        compare!(&format, random.i32(-25..25), random.i32(-9..25), address);
    }
}

/// Values that are hard to print: subnormals, ties, and the neighbours of ties.
fn float(random: &mut Rng, digits: i32) -> f64 {
    let value = match random.u8(..7) {
        0 => f64::from_bits(random.u64(..)),
        1 => f64::from_bits(random.u64(..1 << 52) >> random.u32(..52)),
        2 => f64::from_bits(random.u64(..16) << random.u32(..49)),
        3 => f64::from(random.u32(..) >> random.u32(..32)) / 2_f64.powi(random.i32(-9..40)),
        4 => format!("1e{}", random.i32(-30..30)).parse().unwrap(),
        5 => random.f64() * 10_f64.powi(random.i32(-12..12)),
        _ => {
            let digits: String = (0..=digits.max(0)).map(|_| random.digit(10)).collect();
            format!("0.{digits}5e{}", random.i32(-30..9)).parse().unwrap()
        }
    };
    let value = random.choice([value, value, value.next_up(), value.next_down()]).unwrap();
    if random.bool() { value } else { -value }
}

#[test]
fn floats_match() {
    let mut random = Rng::with_seed(3);
    for _ in 0..CASES {
        let conversion = random.choice(["a", "A", "e", "E", "f", "F", "g", "G"]).unwrap();
        let format = directive(&mut random, "-+ #0", conversion);
        let precision = if random.u8(..20) == 0 { random.i32(0..1100) } else { random.i32(-2..20) };
        let value = float(&mut random, precision.min(30));
        // When rounding carries `%#g` up into an exponent, glibc loses the zeros that C keeps.
        let digits = if precision < 0 { 6 } else { precision };
        let carries = (0.9..=1.0).contains(&(value.abs() / 10_f64.powi(digits)));
        if carries && format.contains('#') && "gG".contains(conversion) {
            continue;
        }
        compare!(&format, random.i32(-30..30), precision, value);
    }
}
