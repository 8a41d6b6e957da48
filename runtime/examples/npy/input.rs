//! An `.npy` file, mapped, and checked against its header.

use std::fs::File;
use std::path::Path;

use memmap2::Mmap;
use npyz::{NpyHeader, Order};
use stridewise::DynDescriptor;

use crate::Result;

const MAGIC: &[u8] = b"\x93NUMPY";
/// `np.load` refuses a longer header too, since it could take long to parse.
const MAX_HEADER: usize = 10_000;
/// The time that npyz takes over unclosed brackets doubles with each, or trebles with a brace.
const MAX_NESTING: usize = 16;

pub struct Input {
    pub file: File,
    map: Mmap,
    pub header: NpyHeader,
    /// Where the array starts in the file.
    pub start: usize,
    pub array: DynDescriptor,
}

impl Input {
    pub fn open(path: &Path) -> Result<Self> {
        if !path.metadata()?.is_file() {
            return Err("it is not a regular file".into());
        }
        let file = File::open(path)?;
        // SAFETY: as with any mapping, no other program may change the file meanwhile. This one does
        // not: an output of the same name is a new file.
        let map = unsafe { Mmap::map(&file)? };
        let (header, start) = read_header(&map)?;
        let size = header.dtype().num_bytes().ok_or("it holds pickled Python objects")?;
        let shape = header.shape().iter().map(|&len| usize::try_from(len));
        let shape = shape.collect::<std::result::Result<Vec<_>, _>>()?;
        let array = match header.order() {
            Order::C => DynDescriptor::new(size, &shape),
            Order::Fortran => DynDescriptor::column_major(size, &shape),
        };
        let array = array.map_err(|error| format!("its header is corrupt: {error}"))?;
        let (needed, present) = (array.size(), map.len() - start);
        if present < needed {
            let sizes = format!("the shape {shape:?} takes {needed} bytes, and it has {present}");
            return Err(format!("it is cut short: {sizes}").into());
        }
        Ok(Self { file, map, header, start, array })
    }

    pub fn data(&self) -> &[u8] {
        &self.map[self.start..]
    }
}

/// The header, and where it ends. Before version 3 it is in Latin-1, which npyz does not read, so
/// npyz gets it as version 3.
fn read_header(file: &[u8]) -> Result<(NpyHeader, usize)> {
    const CUT: &str = "it is cut short in its header";
    let (version, len, rest) = match *file.strip_prefix(MAGIC).ok_or("it is not an .npy file")? {
        [1, 0, a, b, ref rest @ ..] => (1, u32::from_le_bytes([a, b, 0, 0]), rest),
        [version @ (2 | 3), 0, a, b, c, d, ref rest @ ..] => {
            (version, u32::from_le_bytes([a, b, c, d]), rest)
        }
        [] | [_] | [1..=3, 0, ..] => return Err(CUT.into()),
        [major, minor, ..] => {
            return Err(format!("its version, {major}.{minor}, is unknown").into());
        }
    };
    if len as usize > MAX_HEADER {
        return Err(format!("its header has {len} bytes, and the limit is {MAX_HEADER}").into());
    }
    let (text, data) = rest.split_at_checked(len as usize).ok_or(CUT)?;
    if nesting(text) > MAX_NESTING {
        return Err(format!("its header has brackets more than {MAX_NESTING} deep").into());
    }
    let text = match version {
        3 => text.to_vec(),
        _ => text.iter().map(|&byte| char::from(byte)).collect::<String>().into_bytes(),
    };
    let header = [MAGIC, &[3, 0], &(text.len() as u32).to_le_bytes(), &text].concat();
    let header = NpyHeader::from_reader(&header[..])
        .map_err(|error| format!("its header is corrupt, or has an unknown type: {error}"))?;
    Ok((header, file.len() - data.len()))
}

/// The most brackets that are open at once. A brace counts as two.
fn nesting(text: &[u8]) -> usize {
    let depths = text.iter().scan(0usize, |depth, byte| {
        match byte {
            b'{' => *depth += 2,
            b'(' | b'[' => *depth += 1,
            b')' | b']' | b'}' => *depth = depth.saturating_sub(1),
            _ => (),
        }
        Some(*depth)
    });
    depths.max().unwrap_or(0)
}
