//! Streams of bytes that may be gzipped.

use crate::error::Result;
use std::io::{BufRead, BufReader, Read};

const BUFFER_BYTES: usize = 1 << 16;

pub(crate) struct Bytes {
    /// Unpacked, if they were gzipped.
    pub reader: Box<dyn BufRead>,
    pub gzipped: bool,
}

impl Bytes {
    pub fn new(raw: impl Read + 'static) -> Result<Self> {
        let mut raw = BufReader::with_capacity(BUFFER_BYTES, raw);
        if !raw.fill_buf()?.starts_with(&[0x1f, 0x8b]) {
            return Ok(Self { reader: Box::new(raw), gzipped: false });
        }
        let unpacked = flate2::bufread::MultiGzDecoder::new(raw);
        Ok(Self { reader: Box::new(BufReader::with_capacity(BUFFER_BYTES, unpacked)), gzipped: true })
    }
}

/// Reads the next line into `line`, of which only the start is kept if it is very long. False at the end.
pub(crate) fn read_short_line(text: &mut impl BufRead, line: &mut Vec<u8>) -> Result<bool> {
    line.clear();
    if text.by_ref().take(BUFFER_BYTES as u64).read_until(b'\n', line)? == BUFFER_BYTES
        && !line.ends_with(b"\n")
    {
        text.skip_until(b'\n')?;
    }
    Ok(!line.is_empty())
}
