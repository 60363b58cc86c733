//! Packs JSON and long lists of whole numbers into text that a page can hold. `payload.js` unpacks it.

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::{Compression, write::GzEncoder};
use serde::Serialize;
use std::io::Write;

/// What stands in the JSON for a list: where its bytes start, its length, and the bytes of one number.
#[derive(Serialize)]
pub(super) struct Packed {
    packed: [usize; 3],
}

#[derive(Default)]
pub(super) struct Packer {
    bytes: Vec<u8>,
}

impl Packer {
    /// Stores all the numbers' low bytes and then all their next, which compresses better than number by number.
    pub fn pack(&mut self, numbers: impl IntoIterator<Item = usize>) -> Packed {
        let numbers = Vec::from_iter(numbers);
        let width = numbers.iter().max().and_then(|most| most.checked_ilog(256)).map_or(1, |bytes| bytes + 1);
        let packed = [self.bytes.len(), numbers.len(), width as usize];
        for byte in 0..width {
            self.bytes.extend(numbers.iter().map(|number| (number >> (8 * byte)) as u8));
        }
        Packed { packed }
    }

    /// A line of JSON and then the lists, gzipped and in base 64.
    pub fn finish(self, json: &impl Serialize) -> String {
        let mut line = serde_json::to_vec(json).expect("its keys are text");
        line.push(b'\n');
        let mut gzip = GzEncoder::new(Vec::new(), Compression::default());
        let written = gzip.write_all(&line).and_then(|()| gzip.write_all(&self.bytes));
        BASE64_STANDARD.encode(written.and_then(|()| gzip.finish()).expect("it writes to memory"))
    }
}
