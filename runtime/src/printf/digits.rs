//! The text of one value: from `fish_printf`, except where that differs from C.

use alloc::string::String;
use std::io::{self, Write};

use fish_printf::{Arg, printf_c_locale};

use super::decimal;
use super::directive::Flags;

/// A directive for one lane, with its width and precision known.
#[derive(Clone, Copy)]
pub(super) struct Field {
    pub flags: Flags,
    pub width: u16,
    pub precision: Option<u16>,
    pub bits: u32,
    pub conversion: u8,
}

impl Field {
    /// As in C, the precision counts bytes, and may cut a character in two.
    pub fn write_string(self, string: &str, out: &mut impl Write) -> io::Result<()> {
        let len = self.precision.map_or(string.len(), |most| string.len().min(most.into()));
        self.pad(&string.as_bytes()[..len], out)
    }

    pub fn write_word(self, word: u64, out: &mut impl Write) -> io::Result<()> {
        let spare = u64::BITS - self.bits;
        let float = f64::from_bits(word);
        let text = match self.conversion {
            b'c' => {
                let len = word.checked_ilog2().map_or(1, |top| top as usize / 8 + 1);
                return self.pad(&word.to_le_bytes()[..len], out);
            }
            b'p' if word == 0 => return self.pad(b"(nil)", out),
            b'p' => return self.write_address(word, out),
            b'd' | b'i' => self.digits(Arg::SInt((word << spare) as i64 >> spare, 64)),
            b'o' | b'u' | b'x' | b'X' => self.digits(Arg::UInt(word << spare >> spare)),
            b'a' | b'A' if float.is_subnormal() => self.subnormal_hex(word),
            b'e' | b'E' | b'f' | b'F' | b'g' | b'G' if float.is_finite() => {
                decimal::text(self, float)
            }
            _ => self.digits(Arg::Float(float)),
        };
        out.write_all(text.as_bytes())
    }

    /// glibc writes an address as `%#lx` would, but with a sign if one is asked for.
    fn write_address(self, address: u64, out: &mut impl Write) -> io::Result<()> {
        let Flags { plus, space, zero, left, .. } = self.flags;
        let sign = if plus {
            "+"
        } else if space {
            " "
        } else {
            ""
        };
        let filled = if zero && !left { usize::from(self.width) } else { 0 };
        let digits = self.precision.map_or(filled.saturating_sub(sign.len() + 2), usize::from);
        self.pad(alloc::format!("{sign}0x{address:0digits$x}").as_bytes(), out)
    }

    fn pad(self, bytes: &[u8], out: &mut impl Write) -> io::Result<()> {
        let spaces = usize::from(self.width).saturating_sub(bytes.len());
        let (before, after) = if self.flags.left { (0, spaces) } else { (spaces, 0) };
        write!(out, "{:before$}", "")?;
        out.write_all(bytes)?;
        write!(out, "{:after$}", "")
    }

    fn digits(self, value: Arg) -> String {
        let Flags { left, plus, space, alternate, zero } = self.flags;
        let flags = [(left, '-'), (plus, '+'), (space, ' '), (alternate, '#'), (zero, '0')];
        let mut format = String::with_capacity(16);
        format.push('%');
        format.extend(flags.into_iter().filter_map(|(set, flag)| set.then_some(flag)));
        format.push_str("*.*");
        format.push(self.conversion.into());
        let width = Arg::SInt(self.width.into(), 64);
        let precision = Arg::SInt(self.precision.map_or(-1, i64::from), 64);
        let mut text = String::with_capacity(32);
        printf_c_locale(&mut text, format.as_str(), &mut [width, precision, value])
            .expect("the directive was parsed, and the value is of its kind");
        text
    }

    /// glibc writes a subnormal as `0x0.…p-1022`, where `fish_printf` normalises it. The same
    /// fraction after a leading 1 is a normal number with that exponent, so format that instead,
    /// and take the 1 away again.
    fn subnormal_hex(self, word: u64) -> String {
        const ONE: u64 = f64::MIN_POSITIVE.to_bits();
        // With no digits after the point a tie goes to the even leading digit, which is down.
        let tie = self.precision == Some(0) && word % ONE == ONE / 2;
        let mut text = self.digits(Arg::Float(f64::from_bits(word + ONE - u64::from(tie))));
        let lead = text.find(['1', '2']).expect("a normal number leads with 1, or 2 once rounded");
        let digit = if text.as_bytes()[lead] == b'1' { "0" } else { "1" };
        text.replace_range(lead..=lead, digit);
        text
    }
}
