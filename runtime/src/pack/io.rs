//! The streams as `std::io` readers and writers.

use std::io::{self, SeekFrom};

use super::packer::Packer;
use super::stream::Stream;
use super::unpacker::Unpacker;

impl Stream<'_> {
    fn position_of(&self, from: SeekFrom) -> io::Result<usize> {
        Ok(self.check_position(match from {
            SeekFrom::Start(position) => position.into(),
            SeekFrom::Current(by) => self.position as i128 + i128::from(by),
            SeekFrom::End(by) => self.message.size as i128 + i128::from(by),
        })?)
    }
}

impl io::Read for Packer<'_> {
    #[inline]
    fn read(&mut self, piece: &mut [u8]) -> io::Result<usize> {
        Ok(Packer::read(self, piece))
    }
}

impl io::Seek for Packer<'_> {
    fn seek(&mut self, from: SeekFrom) -> io::Result<u64> {
        self.seek_to(self.stream.position_of(from)?)?;
        Ok(self.stream.position as u64)
    }
}

impl io::Write for Unpacker<'_> {
    #[inline]
    fn write(&mut self, piece: &[u8]) -> io::Result<usize> {
        let before = self.stream.position;
        match Unpacker::write(self, piece) {
            // `io::Write` may fail only if it took nothing. The next call meets the bad value first.
            Err(_) if self.stream.position > before => Ok(self.stream.position - before),
            result => Ok(result?),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl io::Seek for Unpacker<'_> {
    fn seek(&mut self, from: SeekFrom) -> io::Result<u64> {
        self.seek_to(self.stream.position_of(from)?)?;
        Ok(self.stream.position as u64)
    }
}
