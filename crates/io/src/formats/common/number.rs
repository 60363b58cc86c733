//! Numbers as binary formats store them.

use crate::error::{Error, Result};
use half::{bf16, f16};

/// A number in its stored type, so that an id keeps every digit and gains none.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Number {
    Signed(i64),
    Unsigned(u64),
    Half(f16),
    Single(f32),
    Double(f64),
}

impl Number {
    #[inline]
    pub fn value(self) -> f64 {
        match self {
            Self::Signed(value) => value as f64,
            Self::Unsigned(value) => value as f64,
            Self::Half(value) => value.into(),
            Self::Single(value) => value.into(),
            Self::Double(value) => value,
        }
    }

    /// The number as an index. One that is negative or a fraction is out of every range.
    #[inline]
    pub fn index(self) -> usize {
        match self {
            Self::Signed(index) => usize::try_from(index).unwrap_or(usize::MAX),
            Self::Unsigned(index) => usize::try_from(index).unwrap_or(usize::MAX),
            other if other.value() >= 0.0 && other.value().fract() == 0.0 => other.value() as usize,
            _ => usize::MAX,
        }
    }

    /// The fewest digits that give the number back in its own type; nothing for NaN.
    pub fn text(self) -> String {
        match self {
            _ if self.value().is_nan() => String::new(),
            Self::Signed(value) => value.to_string(),
            Self::Unsigned(value) => value.to_string(),
            Self::Half(value) => {
                let exact = f64::from(value);
                let mut rounded = (0..5).filter_map(|digits| format!("{exact:.digits$e}").parse().ok());
                let is_same = |short: &f64| f16::from_f64(*short) == value;
                rounded.find(is_same).filter(|_| exact.fract() != 0.0).unwrap_or(exact).to_string()
            }
            Self::Single(value) => value.to_string(),
            Self::Double(value) => value.to_string(),
        }
    }
}

/// Bytes as text, or as hexadecimal digits if they are not text.
pub(crate) fn bytes_as_text(bytes: &[u8]) -> String {
    let is_code = |letter: char| letter.is_control() && !letter.is_whitespace();
    match str::from_utf8(bytes) {
        Ok(text) if !text.contains(is_code) => text.into(),
        _ => hexadecimal(bytes),
    }
}

pub(crate) fn hexadecimal(bytes: &[u8]) -> String {
    bytes
        .iter()
        .flat_map(|byte| [byte >> 4, byte & 15])
        .filter_map(|digit| char::from_digit(digit.into(), 16))
        .collect()
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum NumberKind {
    Signed,
    Unsigned,
    Float,
    /// bfloat16: the upper half of a 4-byte float.
    BrainFloat,
}

/// How the numbers of an array lie in its bytes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Encoding {
    kind: NumberKind,
    size: usize,
    big_endian: bool,
}

impl Encoding {
    /// `None` for a size that no common machine type has.
    pub fn new(kind: NumberKind, size: usize, big_endian: bool) -> Option<Self> {
        let known = matches!(size, 2 | 4 | 8) || size == 1 && kind != NumberKind::Float;
        known.then_some(Self { kind, size, big_endian })
    }

    pub fn size(self) -> usize {
        self.size
    }

    #[inline]
    fn decode(self, bytes: &[u8]) -> Number {
        let little = match *bytes {
            [a] => u64::from(a),
            [a, b] => u16::from_le_bytes([a, b]).into(),
            [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
            _ => u64::from_le_bytes(bytes.try_into().unwrap_or_default()),
        };
        let unused_bits = 64 - 8 * self.size;
        let bits = if self.big_endian { little.swap_bytes() >> unused_bits } else { little };
        match (self.kind, self.size) {
            (NumberKind::Signed, _) => Number::Signed((bits << unused_bits).cast_signed() >> unused_bits),
            (NumberKind::Unsigned, _) => Number::Unsigned(bits),
            (NumberKind::BrainFloat, _) => Number::Single(bf16::from_bits(bits as u16).into()),
            (NumberKind::Float, 2) => Number::Half(f16::from_bits(bits as u16)),
            (NumberKind::Float, 4) => Number::Single(f32::from_bits(bits as u32)),
            (NumberKind::Float, _) => Number::Double(f64::from_bits(bits)),
        }
    }
}

/// The numbers of an array, of which only one block is in memory at a time.
pub(crate) struct NumberStream<'a> {
    encoding: Encoding,
    /// How many numbers are still to come.
    left: usize,
    next_block: Box<dyn FnMut() -> Result<Vec<u8>> + 'a>,
    block: Vec<u8>,
    at: usize,
}

impl<'a> NumberStream<'a> {
    /// Each block holds whole numbers; an empty one ends the array.
    pub fn new(encoding: Encoding, count: usize, next_block: impl FnMut() -> Result<Vec<u8>> + 'a) -> Self {
        Self { encoding, left: count, next_block: Box::new(next_block), block: Vec::new(), at: 0 }
    }

    pub fn left(&self) -> usize {
        self.left
    }

    /// The next number; an error if there is none.
    #[inline]
    pub fn take(&mut self) -> Result<Number> {
        if self.at + self.encoding.size > self.block.len() || self.left == 0 {
            self.refill()?;
        }
        let bytes = &self.block[self.at..self.at + self.encoding.size];
        self.at += self.encoding.size;
        self.left -= 1;
        Ok(self.encoding.decode(bytes))
    }

    #[inline]
    pub fn take_index(&mut self) -> Result<usize> {
        Ok(self.take()?.index())
    }

    /// Replaces `out` by the next `count` numbers, each converted.
    pub fn take_many<T>(
        &mut self,
        count: usize,
        out: &mut Vec<T>,
        convert: impl Fn(Number) -> T,
    ) -> Result<()> {
        out.clear();
        while out.len() < count {
            let Encoding { kind, size, big_endian } = self.encoding;
            if self.at + size > self.block.len() || self.left == 0 {
                self.refill()?;
            }
            let taken = (count - out.len()).min(self.left).min((self.block.len() - self.at) / size);
            let bytes = &self.block[self.at..][..taken * size];
            let fours = bytes.as_chunks().0.iter();
            // Sparse matrices nearly always hold these two, and a loop of one type is several times faster.
            match (kind, size, big_endian) {
                (NumberKind::Signed, 4, false) => {
                    out.extend(fours.map(|&four| convert(Number::Signed(i32::from_le_bytes(four).into()))));
                }
                (NumberKind::Float, 4, false) => {
                    out.extend(fours.map(|&four| convert(Number::Single(f32::from_le_bytes(four)))));
                }
                _ => out.extend(bytes.chunks_exact(size).map(|bytes| convert(self.encoding.decode(bytes)))),
            }
            (self.at, self.left) = (self.at + taken * size, self.left - taken);
        }
        Ok(())
    }

    /// All that are left, as floats.
    pub fn into_values(mut self) -> Result<Vec<f64>> {
        let mut values = Vec::with_capacity(self.left);
        while self.left > 0 {
            values.push(self.take()?.value());
        }
        Ok(values)
    }

    #[cold]
    fn refill(&mut self) -> Result<()> {
        // The old block goes first, so that two are never held.
        (self.block, self.at) = (Vec::new(), 0);
        if self.left > 0 {
            self.block = (self.next_block)()?;
        }
        if self.block.len() < self.encoding.size {
            return Err(Error::damaged("an array ends early"));
        }
        Ok(())
    }
}
