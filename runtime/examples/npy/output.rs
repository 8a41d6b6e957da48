//! A file that appears whole or not at all, and shows how far it has got.

use std::fs::File;
use std::io::{self, IsTerminal, Seek};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::Result;

pub struct Output {
    /// It has no name until it is finished, so nothing is left of it however the program ends.
    pub file: File,
    path: PathBuf,
    size: usize,
    written: usize,
    reported: Instant,
}

impl Output {
    /// Starts a file with `size` bytes of data. `path` stays as it is until [`finish`](Self::finish).
    pub fn create(path: &Path, size: usize) -> Result<Self> {
        // A link is followed, and not replaced.
        let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        if path.metadata().is_ok_and(|old| !old.is_file() || old.permissions().readonly()) {
            return Err("it exists, and is not a regular file that may be written".into());
        }
        let file = tempfile::tempfile_in(folder(&path))?;
        Ok(Self { file, path, size, written: 0, reported: Instant::now() })
    }

    /// Counts `len` more bytes as written, and says how far that is once a second.
    pub fn advance(&mut self, len: usize) {
        self.written += len;
        if self.reported.elapsed() >= Duration::from_secs(1) {
            let end = if io::stderr().is_terminal() { '\r' } else { '\n' };
            eprint!("{} of {} MB{end}", self.written / 1_000_000, self.size / 1_000_000);
            self.reported = Instant::now();
        }
    }

    /// Gives the file a spare name, or failing that copies it to one, and then renames it.
    pub fn finish(mut self) -> Result<()> {
        let builder = tempfile::Builder::new();
        let named = match builder.make_in(folder(&self.path), |spare| link(&self.file, spare)) {
            Ok(linked) => linked.into_temp_path(),
            Err(_) => {
                let mut copy =
                    builder.make_in(folder(&self.path), |spare| File::create_new(spare))?;
                self.file.rewind()?;
                io::copy(&mut self.file, copy.as_file_mut())?;
                copy.into_temp_path()
            }
        };
        if let Ok(old) = self.path.metadata() {
            std::fs::set_permissions(&named, old.permissions())?;
        }
        Ok(named.persist(self.path)?)
    }
}

fn folder(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

#[cfg(target_os = "linux")]
fn link(file: &File, path: &Path) -> io::Result<()> {
    use rustix::fs::{AtFlags, CWD, linkat};

    let unnamed = format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(file));
    Ok(linkat(CWD, unnamed, CWD, path, AtFlags::SYMLINK_FOLLOW)?)
}

#[cfg(not(target_os = "linux"))]
fn link(_: &File, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
