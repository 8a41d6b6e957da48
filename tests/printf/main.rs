//! Deferred printf, recorded on the host and, with `opencl`, in kernels.

#![cfg(feature = "printf")]

mod buffer;
mod corpus;
#[cfg(feature = "opencl")]
mod device;
mod directives;
#[cfg(all(target_os = "linux", target_env = "gnu", target_pointer_width = "64"))]
mod glibc;
#[cfg(feature = "opencl")]
mod kernels;
mod recording;
mod stored;

use stridewise::Error;
use stridewise::printf::{Argument, Dropped, Format, Log};

/// What `log` writes, having seen that it reports just the records that it dropped.
fn bytes<const RANK: usize>(log: &Log<RANK>) -> Vec<u8> {
    let mut bytes = Vec::new();
    let reported = log.write_to(&mut bytes).err().map(|error| error.downcast::<Dropped>().unwrap());
    assert_eq!(reported.map(|dropped| dropped.records), Some(log.dropped()).filter(|&n| n > 0));
    bytes
}

fn text<const RANK: usize>(log: &Log<RANK>) -> String {
    String::from_utf8(bytes(log)).unwrap()
}

/// Why `log` cannot be written, having seen that nothing was.
fn refusal<const RANK: usize>(log: &Log<RANK>) -> Error {
    let mut bytes = Vec::new();
    let error = log.write_to(&mut bytes).unwrap_err();
    assert_eq!((error.kind(), bytes.len()), (std::io::ErrorKind::InvalidData, 0));
    error.downcast().unwrap()
}

/// A log with one record, of a format made at run time.
fn one_record(format: &str, strings: &[&str], arguments: &[&dyn Argument]) -> Log<1> {
    let format = Format::parse("only", format, strings).unwrap();
    let mut log = Log::new(&[format], [1], 1).unwrap();
    log.items().next().unwrap().record(&format, arguments).unwrap();
    log
}
