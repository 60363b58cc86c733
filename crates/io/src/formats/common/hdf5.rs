//! HDF5 files, whose arrays are read a window of rows at a time.

use super::budget::Budget;
use super::number::{Encoding, NumberKind, NumberStream};
use super::sparse::Compressed;
use crate::error::{Error, Result, fail, quoted};
use crate::formats::foreign;
use hdf5_pure::{AttrValue, Dataset, Datatype, DatatypeByteOrder, File};
use std::path::Path;

const WINDOW_BYTES: usize = 1 << 20;
/// Strings are stored as references, so a window's size says little about its text.
const TEXTS_PER_WINDOW: usize = 1024;
/// The library's cache of chunks, for each open array.
const CACHE_BYTES: usize = 1 << 20;
/// gzip, shuffle, Fletcher-32, scale-offset and LZF.
const READABLE_FILTERS: [u16; 5] = [1, 2, 3, 6, 32000];

impl From<hdf5_pure::Error> for Error {
    fn from(cause: hdf5_pure::Error) -> Self {
        Self::damaged(cause)
    }
}

pub(crate) struct Hdf5<'a> {
    file: File,
    pub path: &'a Path,
}

impl<'a> Hdf5<'a> {
    pub fn open(path: &'a Path) -> Result<Self> {
        let file = File::open_streaming(path)?;
        if file.superblock().eof_address > std::fs::metadata(path)?.len() {
            return Err(Error::damaged("it ends before its stated size"));
        }
        Ok(Self { file, path })
    }

    pub fn has_array(&self, path: &str) -> bool {
        self.file.dataset(path).is_ok()
    }

    pub fn has_group(&self, path: &str) -> bool {
        self.file.group(path).is_ok()
    }

    pub fn attribute(&self, group: &str, name: &str) -> Option<AttrValue> {
        self.file.group(group).ok()?.attrs().ok()?.remove(name)
    }

    /// The names of a group's arrays and groups. The root's path is empty.
    pub fn members(&self, group: &str) -> Vec<String> {
        let group = if group.is_empty() { Some(self.file.root()) } else { self.file.group(group).ok() };
        group.iter().flat_map(|group| group.datasets().into_iter().chain(group.groups()).flatten()).collect()
    }

    pub fn array(&self, path: &str) -> Result<Array> {
        let dataset = self.file.dataset(path)?;
        if let Some(filter) = dataset.filters().into_iter().find(|filter| !READABLE_FILTERS.contains(filter))
        {
            return Err(foreign::hdf5_filter(filter, self.path));
        }
        let sides = |sides: Vec<u64>| sides.into_iter().map(|side| side as usize).collect::<Vec<_>>();
        let (shape, chunk) = (sides(dataset.shape()?), sides(dataset.chunk_shape()?.unwrap_or_default()));
        Ok(Array { name: path.into(), datatype: dataset.datatype()?, dataset, shape, chunk })
    }

    fn compressed_arrays(&self, group: &str) -> Result<[Array; 3]> {
        let open = |name: &str| self.array(&format!("{group}/{name}"));
        Ok([open("indptr")?, open("indices")?, open("data")?])
    }

    /// Counts the buffers of the CSR or CSC matrix in a group, and returns its number of entries.
    pub fn reserve_compressed(&self, group: &str, budget: &mut Budget) -> Result<usize> {
        let arrays = self.compressed_arrays(group)?;
        budget.borrow(arrays.iter().map(Array::buffer_bytes).fold(0, usize::saturating_add))?;
        Ok(arrays[2].rows())
    }

    /// What opens the CSR or CSC matrix in a group, each time that it is to be read.
    pub fn compressed(&self, group: &str) -> impl Fn() -> Result<Compressed<'static>> + Send + Sync + use<> {
        let (path, group) = (self.path.to_owned(), group.to_owned());
        move || {
            let [indptr, indices, data] = Hdf5::open(&path)?.compressed_arrays(&group)?;
            Ok(Compressed { indptr: indptr.numbers()?, indices: indices.numbers()?, data: data.numbers()? })
        }
    }
}

pub(crate) struct Array {
    name: String,
    dataset: Dataset,
    datatype: Datatype,
    pub shape: Vec<usize>,
    /// The shape of a chunk; empty if the array is stored in one piece.
    chunk: Vec<usize>,
}

fn product(sides: &[usize]) -> usize {
    sides.iter().fold(1, |count: usize, &side| count.saturating_mul(side))
}

fn encoding(datatype: &Datatype) -> Option<Encoding> {
    let (kind, size, order) = match datatype {
        Datatype::FixedPoint { size, byte_order, layout, .. }
            if layout.bit_offset == 0 && u32::from(layout.bit_precision) == 8 * size =>
        {
            (if layout.signed { NumberKind::Signed } else { NumberKind::Unsigned }, size, byte_order)
        }
        Datatype::FloatingPoint { size, byte_order, layout, .. } => match (size, layout.mantissa_size) {
            (2, 10) | (4, 23) | (8, 52) => (NumberKind::Float, size, byte_order),
            (2, 7) => (NumberKind::BrainFloat, size, byte_order),
            _ => return None,
        },
        // h5py stores booleans as an enumeration.
        Datatype::Enumeration { base_type, .. } => return encoding(base_type),
        _ => return None,
    };
    Encoding::new(kind, *size as usize, matches!(order, DatatypeByteOrder::BigEndian))
}

impl Array {
    pub fn rows(&self) -> usize {
        self.shape.first().copied().unwrap_or(1)
    }

    pub fn holds_numbers(&self) -> bool {
        encoding(&self.datatype).is_some()
    }

    fn element_bytes(&self) -> usize {
        self.dataset.element_size().unwrap_or(1) as usize
    }

    fn row_bytes(&self) -> usize {
        product(self.shape.get(1..).unwrap_or_default()).saturating_mul(self.element_bytes()).max(1)
    }

    /// Whole chunks, so that none is unpacked twice.
    fn window_rows(&self) -> usize {
        let chunk_rows = self.chunk.first().copied().unwrap_or(1).max(1);
        (WINDOW_BYTES / self.row_bytes()).max(1).next_multiple_of(chunk_rows).min(self.rows())
    }

    /// What reading needs: a window, the cache, and a chunk as it is stored, unpacked and unshuffled.
    pub fn buffer_bytes(&self) -> usize {
        let chunk = product(&self.chunk).saturating_mul(self.element_bytes());
        let window = self.window_rows().saturating_mul(self.row_bytes());
        window.saturating_add(chunk.saturating_mul(3)).saturating_add(CACHE_BYTES)
    }

    /// The numbers, row after row.
    pub fn numbers(self) -> Result<NumberStream<'static>> {
        let Some(encoding) = encoding(&self.datatype) else {
            fail!(
                "{} does not hold real numbers of 1 to 8 bytes; save it with .astype(float)",
                quoted(&self.name)
            )
        };
        let (window, mut start) = (self.window_rows() as u64, 0);
        Ok(NumberStream::new(encoding, product(&self.shape), move || {
            start += window;
            Ok(self.dataset.read_raw_rows(start - window, window)?)
        }))
    }

    /// Hands each element, as text, to `take` until that says to stop.
    pub fn for_each_text(self, take: &mut dyn FnMut(String) -> Result<bool>) -> Result<()> {
        if !matches!(self.datatype, Datatype::String { .. } | Datatype::VariableLength { .. }) {
            let is_flag =
                matches!(&self.datatype, Datatype::Enumeration { members, .. } if members.len() == 2);
            let mut numbers = self.numbers()?;
            while numbers.left() > 0 {
                let number = numbers.take()?;
                if !take(if is_flag { (number.value() != 0.0).to_string() } else { number.text() })? {
                    break;
                }
            }
            return Ok(());
        }
        let is_fixed = matches!(self.datatype, Datatype::String { .. });
        let window = if is_fixed { self.window_rows().max(1) } else { TEXTS_PER_WINDOW };
        for start in (0..self.rows()).step_by(window) {
            for text in self.dataset.read_string_rows(start as u64, window as u64)? {
                if !take(text)? {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    /// Every element as text; none if they do not fit `budget`.
    pub fn texts(self, budget: &mut Budget) -> Result<Vec<String>> {
        budget.borrow(self.buffer_bytes().saturating_mul(2))?;
        let (mut texts, length) = (budget.texts(), self.rows());
        self.for_each_text(&mut |text| Ok(texts.push(text)))?;
        Ok(budget.keep(texts, length))
    }
}
