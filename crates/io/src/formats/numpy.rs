//! NumPy's `.npy` and `.npz`.

use super::common::budget::Budget;
use super::common::dates::{self, NANOS_PER_DAY, NANOS_PER_SECOND};
use super::common::number::{Encoding, Number, NumberKind, NumberStream, bytes_as_text};
use crate::error::{Error, Result, fail, listed, quoted};
use crate::grid::{Declared, Grid};
use crate::options::{ReadOptions, Setting};
use npyz::{DType, Endianness, NpyHeader, Order, TimeUnits, TypeChar, TypeStr};
use std::fs::File;
use std::io::Read;
use std::path::Path;

pub(super) const SIGNATURE: &[u8] = b"\x93NUMPY";
/// The header's length is read before the header, and a damaged one can claim gigabytes.
const LONGEST_HEADER: u32 = 1 << 20;
const NUMBERS_PER_BLOCK: usize = 1 << 14;

/// An array whose header has been read.
pub(crate) struct Array<'a> {
    header: NpyHeader,
    bytes: Box<dyn Read + 'a>,
}

impl<'a> Array<'a> {
    pub fn open(mut bytes: impl Read + 'a) -> Result<Self> {
        let mut start = [0; 12];
        bytes.read_exact(&mut start)?;
        if start[6] > 1 && u32::from_le_bytes(start.as_chunks::<4>().0[2]) > LONGEST_HEADER {
            return Err(Error::damaged("it does not start as a NumPy array does"));
        }
        let mut bytes = std::io::Cursor::new(start).chain(bytes);
        Ok(Self { header: NpyHeader::from_reader(&mut bytes)?, bytes: Box::new(bytes) })
    }

    fn rows_and_columns(&self) -> Result<(usize, usize)> {
        match *self.header.shape() {
            [rows] => Ok((rows as usize, 1)),
            [rows, columns] => Ok((rows as usize, columns as usize)),
            ref shape => fail!("the array has the shape {shape:?}; reshape it to one row for each item"),
        }
    }

    /// The shape of a matrix of floats that is stored row after row; `None` for any other array.
    pub fn shape_of_float_rows(&self) -> Option<(usize, usize)> {
        let is_float = self.element().ok()?.type_char() == TypeChar::Float;
        let is_matrix = self.header.order() == Order::C && self.header.shape().len() == 2;
        self.rows_and_columns().ok().filter(|_| is_float && is_matrix)
    }

    fn element(&self) -> Result<TypeStr> {
        match self.header.dtype() {
            DType::Plain(element) => Ok(element),
            _ => fail!("this is an array of records; save pandas.DataFrame(array) as Parquet or CSV"),
        }
    }

    /// The numbers, in the order in which they are stored.
    pub fn numbers(self) -> Result<NumberStream<'a>> {
        let element = self.element()?;
        let kind = match element.type_char() {
            TypeChar::Float => Some(NumberKind::Float),
            TypeChar::Int => Some(NumberKind::Signed),
            TypeChar::Uint | TypeChar::Bool => Some(NumberKind::Unsigned),
            _ => None,
        };
        self.numbers_of(kind)
    }

    fn numbers_of(mut self, kind: Option<NumberKind>) -> Result<NumberStream<'a>> {
        let element = self.element()?;
        let big_endian = element.endianness() == Endianness::Big;
        let Some(encoding) =
            kind.and_then(|kind| Encoding::new(kind, element.size_field() as usize, big_endian))
        else {
            fail!("the array's type is '{element}'; save it with .astype(float), or labels with .astype(str)")
        };
        let count = self.header.len() as usize;
        let mut left = count;
        Ok(NumberStream::new(encoding, count, move || {
            let mut block = vec![0; left.min(NUMBERS_PER_BLOCK) * encoding.size()];
            self.bytes.read_exact(&mut block)?;
            left = left.saturating_sub(NUMBERS_PER_BLOCK);
            if left == 0 {
                // An archive tests an entry's checksum only at its end.
                std::io::copy(&mut self.bytes.by_ref().take(1), &mut std::io::sink())?;
            }
            Ok(block)
        }))
    }

    fn into_grid(self) -> Result<Grid> {
        let (rows, columns) = self.rows_and_columns()?;
        if self.header.order() != Order::Fortran {
            return Ok(Grid::numbers(rows, columns, self.numbers()?.into_values()?));
        }
        let (mut numbers, mut values) = (self.numbers()?, vec![0.0; rows * columns]);
        for column in 0..columns {
            for row in 0..rows {
                values[row * columns + column] = numbers.take()?.value();
            }
        }
        Ok(Grid::numbers(rows, columns, values))
    }

    /// Every element as text, whatever its type; none if they do not fit `budget`.
    pub fn texts(mut self, budget: &mut Budget) -> Result<Vec<String>> {
        let (element, length, mut texts) = (self.element()?, self.header.len() as usize, budget.texts());
        if matches!(element.type_char(), TypeChar::ByteStr | TypeChar::UnicodeStr) {
            let size = element.num_bytes().unwrap_or(usize::MAX);
            budget.borrow(size.saturating_mul(3))?;
            let mut cell = vec![0; size];
            for _ in 0..length {
                self.bytes.read_exact(&mut cell)?;
                if !texts.push(string(&cell, &element)) {
                    break;
                }
            }
            return Ok(budget.keep(texts, length));
        }
        let is_time = matches!(element.type_char(), TypeChar::DateTime | TypeChar::TimeDelta);
        let unit = element.time_units().filter(|_| element.type_char() == TypeChar::DateTime);
        let mut numbers = if is_time { self.numbers_of(Some(NumberKind::Signed))? } else { self.numbers()? };
        while numbers.left() > 0 {
            let text = match (numbers.take()?, unit) {
                (Number::Signed(i64::MIN), _) if is_time => String::new(),
                (Number::Signed(count), Some(unit)) => datetime(count, unit),
                (number, _) => number.text(),
            };
            if !texts.push(text) {
                break;
            }
        }
        let mut cells = budget.keep(texts, length);
        dates::trim_midnights(&mut cells);
        Ok(cells)
    }

    /// Ids or labels: one for each row.
    fn column_of_texts(self, budget: &mut Budget) -> Result<Vec<String>> {
        match self.rows_and_columns()? {
            (_, 1) => self.texts(budget),
            (_, columns) => fail!("labels must be one column, and this array has {columns}"),
        }
    }
}

/// A string of bytes or of UTF-32, without the zeros that pad it.
fn string(cell: &[u8], element: &TypeStr) -> String {
    if element.type_char() == TypeChar::ByteStr {
        return bytes_as_text(&cell[..cell.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)]);
    }
    let code = if element.endianness() == Endianness::Big { u32::from_be_bytes } else { u32::from_le_bytes };
    let letter = |bytes: &[u8; 4]| char::from_u32(code(*bytes)).unwrap_or(char::REPLACEMENT_CHARACTER);
    cell.as_chunks::<4>().0.iter().map(letter).collect::<String>().trim_end_matches('\0').into()
}

/// A `datetime64`, which counts units from the start of 1970.
fn datetime(count: i64, unit: TimeUnits) -> String {
    let count = i128::from(count);
    let nanos = match unit {
        TimeUnits::Year => return (1970 + count).to_string(),
        TimeUnits::Month => {
            return format!("{}-{:02}", 1970 + count.div_euclid(12), 1 + count.rem_euclid(12));
        }
        TimeUnits::Week => 7 * NANOS_PER_DAY,
        TimeUnits::Day => NANOS_PER_DAY,
        TimeUnits::Hour => 3600 * NANOS_PER_SECOND,
        TimeUnits::Minute => 60 * NANOS_PER_SECOND,
        TimeUnits::Second => NANOS_PER_SECOND,
        TimeUnits::Millisecond => 1_000_000,
        TimeUnits::Microsecond => 1_000,
        TimeUnits::Nanosecond => 1,
        _ => return count.to_string(),
    };
    dates::timestamp(count * nanos)
}

pub(crate) fn read(bytes: impl Read, options: &ReadOptions) -> Result<Grid> {
    let array = Array::open(bytes)?;
    let (rows, columns) = array.rows_and_columns()?;
    options.afford(rows, columns)?;
    array.into_grid()
}

/// A list of labels, whether they are stored as text or as numbers.
pub(crate) fn read_texts(bytes: impl Read, options: &ReadOptions) -> Result<Vec<String>> {
    let array = Array::open(bytes)?;
    let mut budget = Budget::new(array.rows_and_columns()?.0, 1, options);
    let texts = array.column_of_texts(&mut budget)?;
    budget.check().map(|()| texts)
}

/// An `.npz`, from which one array can be read at a time.
pub(crate) struct Archive {
    zip: zip::ZipArchive<File>,
    pub names: Vec<String>,
}

impl Archive {
    pub fn open(path: &Path) -> Result<Self> {
        let mut zip = zip::ZipArchive::new(File::open(path)?).map_err(Error::damaged)?;
        let names =
            (0..zip.len()).map(|at| Ok(zip.by_index_raw(at)?.name()?.trim_end_matches(".npy").to_owned()));
        let names = names.collect::<zip::result::ZipResult<_>>().map_err(Error::damaged)?;
        Ok(Self { zip, names })
    }

    /// An array's place: by its name, else by its name in any letter case.
    pub fn find(&self, wanted: &str) -> Option<usize> {
        let exact = self.names.iter().position(|name| name == wanted);
        exact.or_else(|| self.names.iter().position(|name| name.eq_ignore_ascii_case(wanted)))
    }

    pub fn array(&mut self, name: &str) -> Result<Array<'_>> {
        let at = self.find(name).ok_or_else(|| Error::damaged(format!("the array {name} is missing")))?;
        Array::open(std::io::BufReader::new(self.zip.by_index(at).map_err(Error::damaged)?))
    }

    /// The name of the array `part`, else of `X`, else of the only one.
    pub fn chosen(&self, part: Option<&str>) -> Option<String> {
        let only = (part.is_none() && self.names.len() == 1).then_some(0);
        self.find(part.unwrap_or("X")).or(only).map(|at| self.names[at].clone())
    }

    /// The [chosen](Self::chosen) array. `y`, or the array that the `label` option names, labels it.
    pub fn read(mut self, part: Option<&str>, options: &ReadOptions) -> Result<Grid> {
        let Some(chosen) = self.chosen(part) else {
            fail!(
                "there is no array {}; pick one of {} with FILE:NAME",
                quoted(part.unwrap_or("X")),
                listed(&self.names)
            );
        };
        let (rows, columns) = self.array(&chosen)?.rows_and_columns()?;
        let mut budget = Budget::new(rows, columns, options);
        let usual =
            (options.label.is_none() && chosen.eq_ignore_ascii_case("X")).then_some(("y", Declared::Label));
        let asked = options.label.iter().chain(&options.id).map(|name| (name.as_str(), Declared::Text));
        let mut side: Vec<(String, Declared, Vec<String>)> = Vec::new();
        for (name, declared) in asked.chain(usual) {
            let Some(name) = self.find(name).map(|at| self.names[at].clone()) else { continue };
            if name != chosen && side.iter().all(|(other, ..)| *other != name) {
                let cells = self
                    .array(&name)?
                    .column_of_texts(&mut budget)
                    .map_err(|error| error.within(quoted(&name)))?;
                side.push((name, declared, cells));
            }
        }
        budget.check()?;
        let mut grid = self.array(&chosen)?.into_grid()?;
        for (name, declared, cells) in side {
            if cells.len() != rows {
                fail!(
                    "the array {} has {} entries for {rows} rows; {} leaves it out",
                    quoted(&name),
                    cells.len(),
                    Setting::Label.word("none")
                );
            }
            grid.add_side(&name, declared, cells);
        }
        Ok(grid)
    }
}
