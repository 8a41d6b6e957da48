//! Writes the part of an `.npy` file that NumPy would select.
//!
//! ```text
//! cargo run --release --example npy -- IN.npy "1:3, ::-1" OUT.npy
//! ```
//!
//! The rank and the type come from the file, so a `DynDescriptor` says where the elements lie, and a
//! plan moves them as plain bytes. The output has the input's type, byte order and order of axes in
//! memory. The input is mapped, and may be larger than memory.

mod input;
mod output;

use std::error::Error;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::process::ExitCode;

use npyz::{Order, WriteOptions, WriterBuilder};
use stridewise::{DynDescriptor, Layout, Pack, Subscripts};

use input::Input;
use output::Output;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const USAGE: &str = "usage: npy IN.npy SUBSCRIPTS OUT.npy, as in: npy in.npy \"1:3, ::-1\" out.npy";

/// Bytes are packed this many at a time, so that they are still cached when they are written.
const PIECE: usize = 256 << 10;
/// Long runs are copied this many bytes at a time, between looks at the progress.
const STRETCH: usize = 16 << 20;

/// Leaves it to the system to copy each run from file to file.
fn copy_runs(input: &Input, part: &DynDescriptor, output: &mut Output) -> Result<()> {
    let mut file = &input.file;
    for run in part.runs() {
        file.seek(SeekFrom::Start(input.start as u64 + run.offset as u64))?;
        for done in (0..run.len).step_by(STRETCH) {
            let len = STRETCH.min(run.len - done);
            if io::copy(&mut file.take(len as u64), &mut output.file)? < len as u64 {
                return Err("the input has become shorter".into());
            }
            output.advance(len);
        }
    }
    Ok(())
}

fn pack(input: &Input, part: &DynDescriptor, output: &mut Output) -> Result<()> {
    let plan = part.to_plan(&Layout::contiguous(part.elem_size(), &Layout::U8))?;
    let elements = plan.over(input.data(), 0, 1)?;
    let (mut packer, mut piece) = (elements.packer(), vec![0; PIECE]);
    while let len @ 1.. = packer.read(&mut piece) {
        output.file.write_all(&piece[..len])?;
        output.advance(len);
    }
    Ok(())
}

fn write(input: &Input, part: DynDescriptor, path: &Path) -> Result<()> {
    let (header, mut output) = (&input.header, Output::create(path, part.size())?);
    let shape: Vec<u64> = part.shape().iter().map(|&len| len as u64).collect();
    let options = WriteOptions::new_header_only().dtype(header.dtype()).order(header.order());
    options.shape(&shape).writer(&mut output.file).write_header_only()?;

    let stored = if header.order() == Order::Fortran { part.transposed() } else { part };
    if stored.size() / PIECE >= stored.run_count() {
        copy_runs(input, &stored, &mut output)?;
    } else {
        pack(input, &stored, &mut output)?;
    }
    output.finish()
}

/// The error, under the text and a mark at its column.
fn point_at(text: &str, error: stridewise::Error) -> String {
    match error {
        stridewise::Error::BadText { column, .. } => {
            format!("cannot read the subscripts: {error}\n  {text}\n  {:>column$}", '^')
        }
        _ => error.to_string(),
    }
}

fn run(from: &Path, text: &str, to: &Path) -> Result<()> {
    let subscripts = Subscripts::parse_numpy(text).map_err(|error| point_at(text, error))?;
    let input =
        Input::open(from).map_err(|error| format!("cannot read {}: {error}", from.display()))?;
    let shape = input.array.shape();
    let part = input
        .array
        .slice(subscripts)
        .map_err(|error| format!("cannot slice {}, of shape {shape:?}: {error}", from.display()))?;
    write(&input, part, to).map_err(|error| format!("cannot write {}: {error}", to.display()))?;
    eprintln!("Wrote {:?} of {shape:?} to {}", part.shape(), to.display());
    Ok(())
}

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let outcome = match &arguments[..] {
        [from, text, to] => run(from.as_ref(), &text.to_string_lossy(), to.as_ref()),
        _ => Err(USAGE.into()),
    };
    if let Err(error) = outcome {
        eprintln!("{error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
