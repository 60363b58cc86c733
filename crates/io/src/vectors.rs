//! Embeddings: NumPy's matrices stay in their file, and any other table is read whole.

use crate::error::{Error, Result};
use crate::formats::numpy::{Archive, Array};
use crate::options::{Missing, ReadOptions};
use crate::source::Source;
use crate::table::{Table, read_table};
use dimloss::note::{Note, Spelling};
use dimloss::shrink::VectorSource;

/// About this many numbers are handed over at once.
const NUMBERS_AT_ONCE: usize = 1 << 16;

pub struct Vectors {
    pub source: Box<dyn VectorSource>,
    /// The bytes that stay in memory.
    pub bytes: f64,
    /// How the file was read.
    pub notes: Vec<Note>,
    pub warnings: Vec<Note>,
}

pub fn read_vectors(source: &Source, options: &ReadOptions) -> Result<Vectors> {
    let ReadOptions { label, id, drop, transpose, missing, missing_codes, .. } = options;
    let picks_nothing = label.is_none() && id.is_none() && drop.is_empty() && !transpose;
    // The whole reader has the words for whatever is wrong with a file.
    if picks_nothing
        && *missing == Missing::Error
        && missing_codes.is_empty()
        && source.path().is_file()
        && let Ok(Some(shape)) = with_array(source, |array| Ok(array.shape_of_float_rows()))
    {
        let source = Box::new(StoredMatrix { source: source.clone(), shape });
        return Ok(Vectors { source, bytes: 0.0, notes: Vec::new(), warnings: Vec::new() });
    }
    let Table { values, notes, warnings, .. } = read_table(source, options)?;
    Ok(Vectors { bytes: size_of_val(values.values()) as f64, source: Box::new(values), notes, warnings })
}

/// Opens the array of an `.npy` or an `.npz`.
fn with_array<T>(source: &Source, work: impl FnOnce(Array) -> Result<T>) -> Result<T> {
    match (Archive::open(source.path()), source.part()) {
        (Ok(mut archive), part) => work(archive.array(&archive.chosen(part).unwrap_or_default())?),
        (Err(_), None) => work(Array::open(source.open()?)?),
        (Err(error), Some(_)) => Err(error),
    }
}

struct StoredMatrix {
    source: Source,
    shape: (usize, usize),
}

impl VectorSource for StoredMatrix {
    fn shape(&self) -> (usize, usize) {
        self.shape
    }

    fn scan(&self, visit: &mut dyn FnMut(&[f32])) -> Result<(), dimloss::Error> {
        let read = with_array(&self.source, |array| {
            if array.shape_of_float_rows() != Some(self.shape) {
                return Err(Error("the file changed while it was being read".into()));
            }
            let (mut numbers, mut block) = (array.numbers()?, Vec::new());
            while numbers.left() > 0 {
                let count = NUMBERS_AT_ONCE.next_multiple_of(self.shape.1).min(numbers.left());
                numbers.take_many(count, &mut block, |number| number.value() as f32)?;
                visit(&block);
            }
            Ok(())
        });
        read.map_err(|error| dimloss::Error::Data(error.0.spelt(Spelling::default())))
    }
}
