//! The lines of a text, one at a time, in a buffer that the memory budget bounds.

use super::decode::LONGEST_LINE;
use crate::error::{Error, Result};
use crate::memory::Footprint;
use crate::options::ReadOptions;
use std::io::{BufRead, BufReader, Read};

pub(super) struct Lines<'a, R> {
    text: BufReader<R>,
    options: &'a ReadOptions,
    line: Vec<u8>,
    number: u64,
}

impl<'a, R: Read> Lines<'a, R> {
    pub fn new(text: R, options: &'a ReadOptions) -> Self {
        Self { text: BufReader::with_capacity(1 << 16, text), options, line: Vec::new(), number: 0 }
    }

    /// The next line that is not blank, without the space at its end, and its number.
    pub fn next(&mut self) -> Result<Option<(&str, u64)>> {
        let limit = (self.options.memory / 8).max(4 << 20);
        loop {
            self.line.clear();
            self.number += 1;
            let length = self.text.by_ref().take(limit).read_until(b'\n', &mut self.line)? as u64;
            if length == 0 {
                return Ok(None);
            }
            if length == limit {
                // Reading on finds a line that is past any limit.
                self.text.skip_until(b'\n')?;
                let longest = Footprint { rows: 1, columns: 1, text: 0, scratch: 9 * LONGEST_LINE as u64 };
                return Err(longest
                    .refusal(self.options)
                    .within(format_args!("line {} is very long", self.number)));
            }
            if !self.line.trim_ascii().is_empty() {
                let line = std::str::from_utf8(self.line.trim_ascii_end()).map_err(Error::damaged)?;
                return Ok(Some((line, self.number)));
            }
        }
    }
}
