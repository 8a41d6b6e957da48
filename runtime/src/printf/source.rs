//! The declarations through which a kernel records.
//!
//! Only `opencl.cl` knows the language. The rest is C written with its macros. Of a format, only
//! the name and the types of the arguments reach the source, and never its text or strings.

use alloc::collections::BTreeSet;
use alloc::format;
use alloc::string::String;

use super::catalog::{Catalog, Entry};
use super::directive::{Cast, Kind, Type};
use crate::Error;

const PRELUDE: &str = concat!(include_str!("opencl.cl"), "\n", include_str!("record.cl"));

pub(super) fn declarations(catalog: &Catalog) -> Result<String, Error> {
    let mut source = String::from(PRELUDE);
    let mut names = BTreeSet::new();
    for (format, entry) in catalog.entries.iter().enumerate() {
        if !entry.name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
            let reason = "holds more than ASCII letters, digits and `_`";
            return Err(Error::BadName { format, reason });
        }
        if !names.insert(&entry.name) {
            return Err(Error::BadName { format, reason: "an earlier format has too" });
        }
        source += &declaration(entry, catalog.fingerprint, format + 1);
    }
    // So that the compiler's messages count lines from the start of the user's own source.
    Ok(source + "#line 1\n")
}

/// A function that stores the words, behind a macro that converts each argument. A function alone
/// would take a float for an integer, and refuse an `int4` for a `uint4`.
fn declaration(entry: &Entry, fingerprint: u64, mark: usize) -> String {
    let [mut parameters, mut stores, mut names, mut converted] = [const { String::new() }; 4];
    for (index, argument) in entry.arguments().enumerate() {
        let name = format!("sw_{index}");
        let (parameter, conversion) = passing(argument, &name);
        parameters += &format!(", {parameter} {name}");
        names += &format!(", {name}");
        converted += &format!(", {conversion}");
        for lane in 0..argument.lanes {
            let mut word = name.clone();
            if argument.lanes > 1 {
                word = format!("SW_PRINTF_LANE({word}, {lane:x})");
            }
            if argument.kind == Kind::Float {
                word = format!("SW_PRINTF_BITS({word})");
            }
            stores += &format!("    sw_buffer[sw_at += sw_pitch] = {word};\n");
        }
    }
    if !stores.is_empty() {
        stores.insert_str(0, "    SW_PRINTF_WORD sw_pitch = sw_buffer[SW_PRINTF_PITCH];\n");
    }
    let name = &entry.name;
    let slots: usize = entry.arguments().map(|argument| argument.lanes).sum();
    format!(
        "
SW_PRINTF_FUNCTION void sw_record_{name}(SW_PRINTF_GLOBAL SW_PRINTF_WORD *sw_buffer{parameters}) {{
    SW_PRINTF_WORD sw_at = sw_printf_claim(sw_buffer, {fingerprint:#x}UL, {mark}, {slots});
    if (sw_at == 0) return;
{stores}}}
#define printf_{name}(sw_buffer{names}) sw_record_{name}(sw_buffer{converted})
"
    )
}

/// The type of the function's parameter, and the expression that makes one from `name`.
fn passing(Type { kind, lanes, cast }: Type, name: &str) -> (String, String) {
    match (kind, lanes) {
        (Kind::Float, 1) => ("SW_PRINTF_FLOAT".into(), name.into()),
        (Kind::Float, _) => {
            (format!("SW_PRINTF_FLOATS({lanes})"), format!("SW_PRINTF_TO_FLOATS({lanes}, {name})"))
        }
        (Kind::Pointer, _) => ("SW_PRINTF_WORD".into(), format!("SW_PRINTF_POINTER({name})")),
        (Kind::String, _) => ("SW_PRINTF_WORD".into(), format!("SW_PRINTF_STRING({name})")),
        (_, 1) => {
            let conversion = match cast {
                Cast::Whole | Cast::Narrow => "INTEGER",
                Cast::Unsigned => "UNSIGNED",
                Cast::Character => "CHARACTER",
            };
            ("SW_PRINTF_WORD".into(), format!("SW_PRINTF_{conversion}({name})"))
        }
        _ => (format!("SW_PRINTF_WORDS({lanes})"), format!("SW_PRINTF_INTEGERS({lanes}, {name})")),
    }
}
