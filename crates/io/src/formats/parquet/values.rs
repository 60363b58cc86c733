//! The values of one Parquet column, read a batch at a time.

use crate::error::{Error, Result};
use crate::formats::common::dates::{self, NANOS_PER_DAY};
use crate::formats::common::number::{Number, bytes_as_text, hexadecimal};
use parquet::basic::{ConvertedType, Encoding, LogicalType, TimeUnit, Type};
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl, get_column_reader};
use parquet::data_type::DataType;
use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::schema::types::ColumnDescriptor;

pub(super) type Reader = SerializedFileReader<std::fs::File>;

const VALUES_PER_BATCH: usize = 8192;
/// A string keeps its whole page in memory, so few are read at once.
const STRINGS_PER_BATCH: usize = 64;
/// A column chunk up to this size is not looked into to see how large its pages are.
const SMALL_CHUNK_BYTES: i64 = 4 << 20;

impl From<ParquetError> for Error {
    fn from(cause: ParquetError) -> Self {
        match cause {
            ParquetError::NYI(what) => Self(format!("this Parquet file uses a feature that dimloss lacks ({what}); save it again with pandas or pyarrow").into()),
            ParquetError::General(what) | ParquetError::EOF(what) => Self::damaged(what),
            cause => Self::damaged(cause),
        }
    }
}

/// What a column's stored values mean.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Boolean,
    Signed,
    Unsigned,
    Float,
    Decimal { scale: i32 },
    Timestamp { nanos_per_unit: i128 },
    TimeOfDay { nanos_per_unit: i128 },
    String,
    Uuid,
    Binary,
}

impl Kind {
    pub fn of(column: &ColumnDescriptor) -> Self {
        use ConvertedType as Old;
        let nanos = |unit: &TimeUnit| match unit {
            TimeUnit::MILLIS => 1_000_000,
            TimeUnit::MICROS => 1_000,
            TimeUnit::NANOS => 1,
        };
        match (column.logical_type_ref(), column.converted_type(), column.physical_type()) {
            (Some(LogicalType::Timestamp(time)), ..) => Self::Timestamp { nanos_per_unit: nanos(&time.unit) },
            (Some(LogicalType::Time(time)), ..) => Self::TimeOfDay { nanos_per_unit: nanos(&time.unit) },
            (Some(LogicalType::Uuid), ..) => Self::Uuid,
            (Some(LogicalType::Unknown), ..) => Self::Binary,
            (Some(LogicalType::Float16), ..) | (.., Type::FLOAT | Type::DOUBLE) => Self::Float,
            (_, Old::DECIMAL, _) => Self::Decimal { scale: column.type_scale() },
            (_, Old::DATE, _) => Self::Timestamp { nanos_per_unit: NANOS_PER_DAY },
            (_, Old::TIMESTAMP_MILLIS, _) => Self::Timestamp { nanos_per_unit: 1_000_000 },
            (_, Old::TIMESTAMP_MICROS, _) | (.., Type::INT96) => Self::Timestamp { nanos_per_unit: 1_000 },
            (_, Old::TIME_MILLIS, _) => Self::TimeOfDay { nanos_per_unit: 1_000_000 },
            (_, Old::TIME_MICROS, _) => Self::TimeOfDay { nanos_per_unit: 1_000 },
            (_, Old::UINT_8 | Old::UINT_16 | Old::UINT_32 | Old::UINT_64, _) => Self::Unsigned,
            (_, Old::UTF8 | Old::ENUM | Old::JSON, _) => Self::String,
            (.., Type::BOOLEAN) => Self::Boolean,
            (.., Type::INT32 | Type::INT64) => Self::Signed,
            (.., Type::BYTE_ARRAY | Type::FIXED_LEN_BYTE_ARRAY) => Self::Binary,
        }
    }

    pub fn is_number(self) -> bool {
        matches!(self, Self::Boolean | Self::Signed | Self::Unsigned | Self::Float | Self::Decimal { .. })
    }

    #[inline]
    pub fn number(self, value: Value) -> f64 {
        match (self, value) {
            (Self::Decimal { .. }, _) => fast_float2::parse(self.text(value)).unwrap_or(f64::NAN),
            (_, Value::Number(number)) => number.value(),
            _ => f64::NAN,
        }
    }

    /// A value as an id or a label, with nothing lost.
    pub fn text(self, value: Value) -> String {
        match (self, value) {
            (_, Value::Null | Value::NoList) => String::new(),
            (Self::Decimal { scale }, Value::Number(Number::Signed(units))) => decimal(units.into(), scale),
            (Self::Decimal { scale }, Value::Bytes(bytes)) => {
                let sign = -i128::from(bytes.first().is_some_and(|&first| first >= 128));
                let units =
                    bytes.iter().try_fold(sign, |sum, &byte| Some(sum.checked_mul(256)? + i128::from(byte)));
                units.map(|units| decimal(units, scale)).unwrap_or_default()
            }
            (Self::Timestamp { nanos_per_unit }, Value::Number(Number::Signed(count))) => {
                dates::timestamp(i128::from(count) * nanos_per_unit)
            }
            (Self::TimeOfDay { nanos_per_unit }, Value::Number(Number::Signed(count))) => {
                dates::timestamp(i128::from(count) * nanos_per_unit).trim_start_matches("1970-01-01 ").into()
            }
            (Self::Uuid, Value::Bytes(bytes)) if bytes.len() == 16 => {
                [0..4, 4..6, 6..8, 8..10, 10..16].map(|group| hexadecimal(&bytes[group])).join("-")
            }
            (Self::String, Value::Bytes(bytes)) => String::from_utf8_lossy(bytes).into(),
            (_, Value::Bytes(bytes)) => bytes_as_text(bytes),
            (_, Value::Number(number)) => number.text(),
        }
    }
}

/// `units` with a point before its last `scale` digits.
fn decimal(units: i128, scale: i32) -> String {
    let scale = scale.clamp(0, 100) as usize;
    let digits = format!("{:0width$}", units.unsigned_abs(), width = scale + 1);
    let (whole, fraction) = digits.split_at(digits.len() - scale);
    format!("{}{whole}{}{fraction}", if units < 0 { "-" } else { "" }, if scale > 0 { "." } else { "" })
}

#[derive(Clone, Copy)]
pub(super) enum Value<'a> {
    Number(Number),
    Bytes(&'a [u8]),
    Null,
    /// A row whose list is null or empty.
    NoList,
}

/// Takes a value and its row, and says whether to go on.
pub(super) type Visitor<'a> = dyn FnMut(usize, Value) -> bool + 'a;

/// Visits the values of the leaf column `leaf` in order. No row is beyond the `rows` that the file announces.
pub(super) fn visit(reader: &Reader, leaf: usize, rows: usize, visitor: &mut Visitor) -> Result<()> {
    let column = reader.metadata().file_metadata().schema_descr().column(leaf);
    let kind = Kind::of(&column);
    let mut walk = Walk { column: &column, rows, begun: 0, batch: 0, visitor };
    for group in 0..reader.num_row_groups() {
        let group = reader.get_row_group(group)?;
        let per_row = group.metadata().column(leaf).num_values() / group.metadata().num_rows().max(1);
        let batch =
            if column.physical_type() == Type::BYTE_ARRAY { STRINGS_PER_BATCH } else { VALUES_PER_BATCH };
        walk.batch = (batch / per_row.max(1) as usize).max(1);
        let pages = CheckedPages { pages: group.get_column_page_reader(leaf)?, has_dictionary: false };
        let integer = |signed: i64, unsigned: u64| match kind {
            Kind::Unsigned => Value::Number(Number::Unsigned(unsigned)),
            _ => Value::Number(Number::Signed(signed)),
        };
        let goes_on = match get_column_reader(column.clone(), Box::new(pages)) {
            ColumnReader::BoolColumnReader(values) => walk.over(values, |&value| integer(value.into(), 0)),
            ColumnReader::Int32ColumnReader(values) => {
                walk.over(values, |&value| integer(value.into(), value.cast_unsigned().into()))
            }
            ColumnReader::Int64ColumnReader(values) => {
                walk.over(values, |&value| integer(value, value.cast_unsigned()))
            }
            ColumnReader::Int96ColumnReader(values) => {
                walk.over(values, |value| integer(value.to_micros(), 0))
            }
            ColumnReader::FloatColumnReader(values) => {
                walk.over(values, |&value| Value::Number(Number::Single(value)))
            }
            ColumnReader::DoubleColumnReader(values) => {
                walk.over(values, |&value| Value::Number(Number::Double(value)))
            }
            ColumnReader::ByteArrayColumnReader(values) => {
                walk.over(values, |value| Value::Bytes(value.data()))
            }
            ColumnReader::FixedLenByteArrayColumnReader(values) => {
                walk.over(values, |value| match *value.data() {
                    [low, high] if kind == Kind::Float => {
                        Value::Number(Number::Half(half::f16::from_le_bytes([low, high])))
                    }
                    _ => Value::Bytes(value.data()),
                })
            }
        };
        if !goes_on? {
            return Ok(());
        }
    }
    if walk.begun == rows { Ok(()) } else { Err(uneven()) }
}

fn uneven() -> Error {
    Error::damaged("a column does not have as many rows as the file announces")
}

struct Walk<'a, 'v> {
    column: &'a ColumnDescriptor,
    rows: usize,
    /// How many rows have been begun.
    begun: usize,
    /// How many rows are read at once.
    batch: usize,
    visitor: &'a mut Visitor<'v>,
}

impl Walk<'_, '_> {
    /// Visits a column chunk. Parquet stores only the values that are there: a definition level tells
    /// a value from a null and from an absent list, and a repetition level of 0 begins a row.
    fn over<T: DataType>(
        &mut self,
        mut chunk: ColumnReaderImpl<T>,
        convert: impl Fn(&T::T) -> Value,
    ) -> Result<bool> {
        let present = self.column.max_def_level();
        let null = present - i16::from(self.column.self_type().is_optional());
        let (mut definitions, mut repetitions, mut values) = (Vec::new(), Vec::new(), Vec::new());
        loop {
            definitions.clear();
            repetitions.clear();
            values.clear();
            let (.., levels) = chunk.read_records(
                self.batch,
                Some(&mut definitions),
                Some(&mut repetitions),
                &mut values,
            )?;
            if levels == 0 {
                return Ok(true);
            }
            let mut values = values.iter();
            for at in 0..levels {
                self.begun += usize::from(repetitions.get(at).is_none_or(|&level| level == 0));
                if !(1..=self.rows).contains(&self.begun) {
                    return Err(uneven());
                }
                let value = match definitions.get(at).copied().unwrap_or(present) {
                    level if level == present => values.next().map_or(Value::Null, &convert),
                    level if level == null => Value::Null,
                    _ => Value::NoList,
                };
                if !(self.visitor)(self.begun - 1, value) {
                    return Ok(false);
                }
            }
        }
    }
}

/// Pages, with an error for one that refers to a dictionary before there is one: the library panics on that.
struct CheckedPages {
    pages: Box<dyn PageReader>,
    has_dictionary: bool,
}

impl PageReader for CheckedPages {
    fn get_next_page(&mut self) -> Result<Option<Page>, ParquetError> {
        let Some(page) = self.pages.get_next_page()? else { return Ok(None) };
        self.has_dictionary |= page.is_dictionary_page();
        if !self.has_dictionary
            && matches!(page.encoding(), Encoding::PLAIN_DICTIONARY | Encoding::RLE_DICTIONARY)
        {
            return Err(ParquetError::General("a column lacks its dictionary".into()));
        }
        Ok(Some(page))
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>, ParquetError> {
        self.pages.peek_next_page()
    }

    fn skip_next_page(&mut self) -> Result<(), ParquetError> {
        self.pages.skip_next_page()
    }

    fn at_record_boundary(&mut self) -> Result<bool, ParquetError> {
        self.pages.at_record_boundary()
    }
}

impl Iterator for CheckedPages {
    type Item = Result<Page, ParquetError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.get_next_page().transpose()
    }
}

/// How many values a column has, nulls included.
pub(super) fn count(reader: &Reader, leaf: usize) -> usize {
    let counts =
        reader.metadata().row_groups().iter().map(|group| group.column(leaf).num_values().max(0) as usize);
    counts.fold(0, usize::saturating_add)
}

/// What visiting a column holds at once: its dictionary twice, and a page as stored beside two unpacked.
pub(super) fn buffer_bytes(reader: &Reader, leaf: usize) -> Result<usize> {
    let mut most = 0.0_f64;
    for (at, group) in reader.metadata().row_groups().iter().enumerate() {
        let chunk = group.column(leaf);
        let (stored, unpacked) = (chunk.compressed_size() as f64, chunk.uncompressed_size() as f64);
        if chunk.uncompressed_size() <= SMALL_CHUNK_BYTES {
            most = most.max(stored + 2.0 * unpacked);
            continue;
        }
        let (mut pages, mut longest) = (reader.get_row_group(at)?.get_column_page_reader(leaf)?, 0);
        while let Some(page) = pages.peek_next_page()? {
            longest = longest.max(page.num_levels.unwrap_or(0));
            pages.skip_next_page()?;
        }
        let share = (longest as f64 / chunk.num_values().max(1) as f64).min(1.0);
        let dictionary =
            chunk.dictionary_page_offset().map_or(0, |start| chunk.data_page_offset().saturating_sub(start));
        let dictionary_share = (dictionary as f64 / stored.max(1.0)).clamp(0.0, 1.0);
        most = most.max(stored * share + unpacked * ((2.0 * share).min(1.0) + 2.0 * dictionary_share));
    }
    Ok(most as usize)
}
