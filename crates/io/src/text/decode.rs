//! Turns bytes in any encoding, with any line ending, into UTF-8 with plain newlines.

use crate::error::{Error, Result, fail};
use crate::options::{ReadOptions, Setting};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use dimloss::note;
use dimloss::note::{Note, Topic};
use std::io::{BufRead, Cursor, Read};

/// How much of a file is looked at to guess its encoding and its dialect.
const HEAD_BYTES: u64 = 4 << 20;
pub(super) const LONGEST_LINE: usize = 64 << 20;

/// The file as UTF-8: its first lines, and a reader of all of it.
pub(crate) fn decode(
    mut bytes: Box<dyn BufRead>,
    options: &ReadOptions,
    notes: &mut Vec<Note>,
) -> Result<(String, impl Read + use<>)> {
    let mut start = Vec::new();
    bytes.by_ref().take(HEAD_BYTES).read_to_end(&mut start)?;
    let encoding = match &options.encoding {
        Some(name) => encoding_rs::Encoding::for_label(name.as_bytes())
            .ok_or_else(|| Error(note!("{} is not a known encoding", Setting::Encoding.text(name))))?,
        None => {
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            detector.feed(&start, (start.len() as u64) < HEAD_BYTES);
            detector.guess(None, Utf8Detection::Allow)
        }
    };
    let (head, used, _) = encoding.decode(&start);
    if head.contains('\0') {
        fail!(
            "this is not text. If it is a table in another format or encoding, say so with {} or {}",
            Setting::Format,
            Setting::Encoding
        );
    }
    notes.extend((used != encoding_rs::UTF_8).then(|| {
        note!("decoded as {}; {} overrides this", used.name(), Setting::Encoding).about(Topic::Guess)
    }));
    let head = if head.contains('\r') { head.replace("\r\n", "\n").replace('\r', "\n") } else { head.into() };
    let mut decoder = encoding_rs_io::DecodeReaderBytesBuilder::new();
    let text = decoder
        .encoding(Some(encoding))
        .bom_override(true)
        .strip_bom(true)
        .build(Cursor::new(start).chain(bytes));
    Ok((head, Lines { text: text.chain(&b"\n"[..]), since_break: 0, after_return: false }))
}

/// Ends every line with a plain newline, and fails on one so long that it cannot be a table's.
struct Lines<R> {
    text: R,
    since_break: usize,
    after_return: bool,
}

impl<R: Read> Read for Lines<R> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let read = self.text.read(buffer)?;
        let mut count = read;
        if self.after_return || memchr::memchr(b'\r', &buffer[..read]).is_some() {
            count = 0;
            for at in 0..read {
                let byte = buffer[at];
                buffer[count] = if byte == b'\r' { b'\n' } else { byte };
                count += usize::from(!(self.after_return && byte == b'\n'));
                self.after_return = byte == b'\r';
            }
        }
        self.since_break =
            memchr::memrchr(b'\n', &buffer[..count]).map_or(self.since_break + count, |at| count - at);
        if self.since_break > LONGEST_LINE {
            return Err(std::io::Error::other(
                "a line is longer than the limit of 64 MB; save the table as .npy",
            ));
        }
        if count == 0 && read > 0 { self.read(buffer) } else { Ok(count) }
    }
}
