//! Counts from 10x Genomics' Cell Ranger, versions 2 and later: a folder, or one HDF5 file.
//!
//! Both hold a sparse matrix with a row for each feature and a column for each barcode.

use super::common::budget::Budget;
use super::common::bytes::{Bytes, read_short_line};
use super::common::hdf5::Hdf5;
use super::matrix_market;
use crate::error::{Error, Result, fail, listed, quoted};
use crate::grid::stream::{Sink, Stream};
use crate::grid::{Declared, Grid};
use crate::options::{ReadOptions, Setting};
use dimloss::note;
use dimloss::note::Note;
use indexmap::IndexMap;
use std::path::{Path, PathBuf};

const GENES: &str = "Gene Expression";
/// The part that stands for every type of feature.
const ALL_TYPES: &str = "all";

/// The lists that lie beside a Matrix Market file.
pub(super) struct Companions {
    barcodes: PathBuf,
    features: PathBuf,
}

impl Companions {
    /// GEO puts a sample's name before or after Cell Ranger's file names, and may leave out "matrix".
    pub fn of(matrix: &Path) -> Option<Self> {
        let stem = matrix_stem(matrix.file_name()?.to_str()?)?;
        let find = |kind: &str| {
            let replaced = stem.rsplit_once("matrix").map(|(before, after)| format!("{before}{kind}{after}"));
            let stems = replaced.into_iter().chain(['_', '.', '-'].map(|mark| format!("{stem}{mark}{kind}")));
            let names = stems.flat_map(|stem| ["tsv.gz", "tsv"].map(|ending| format!("{stem}.{ending}")));
            names.map(|name| matrix.with_file_name(name)).find(|path| path.is_file())
        };
        Some(Self { barcodes: find("barcodes")?, features: find("features").or_else(|| find("genes"))? })
    }
}

/// The name of a Matrix Market file, without its extensions.
pub(super) fn matrix_stem(name: &str) -> Option<&str> {
    name.strip_suffix(".gz").unwrap_or(name).strip_suffix(".mtx")
}

/// The features that are read.
struct Selection {
    names: Vec<String>,
    /// For each row of the stored matrix, its place among `names`.
    places: Vec<Option<usize>>,
    note: Option<Note>,
}

impl Selection {
    /// Antibody counts and peaks are on other scales than genes, so by default only genes are read.
    /// `types` is empty if the file gives none.
    fn new(names: Vec<String>, types: &[String], part: Option<&str>) -> Result<Self> {
        let mut counts = IndexMap::<&str, usize>::new();
        types.iter().for_each(|kind| *counts.entry(kind).or_default() += 1);
        let chosen = match part {
            None => counts.contains_key(GENES).then_some(GENES),
            Some(ALL_TYPES) => None,
            Some(part) => match counts.keys().find(|kind| kind.eq_ignore_ascii_case(part)) {
                Some(kind) => Some(*kind),
                None if counts.is_empty() => fail!("its features have no types to pick after a colon"),
                None => {
                    fail!("no features are of the type {}; there are {}", quoted(part), listed(counts.keys()))
                }
            },
        };
        let others = counts.iter().filter(|(kind, _)| Some(**kind) != chosen);
        let others =
            others.map(|(kind, count)| format!("{count} of {}", quoted(kind))).collect::<Vec<_>>().join(", ");
        let note = (counts.len() > 1).then(|| match chosen {
            Some(chosen) => note!(
                "only the features of the type {} were read, leaving out {others}; FILE:TYPE picks a type, and FILE:{ALL_TYPES} all of them",
                quoted(chosen)
            ),
            None => note!("features of several types were read together: {others}; FILE:TYPE picks one"),
        });
        let mut selection = Self { names: Vec::new(), places: Vec::new(), note };
        for (at, name) in names.into_iter().enumerate() {
            let is_read = chosen.is_none_or(|chosen| types.get(at).is_some_and(|kind| kind == chosen));
            selection.places.push(is_read.then_some(selection.names.len()));
            selection.names.extend(is_read.then_some(name));
        }
        Ok(selection)
    }
}

/// Takes a stored matrix's entries, and passes on those of the selected features.
struct SelectedEntries<'a, 'b> {
    places: &'a [Option<usize>],
    by_cells: bool,
    sink: &'a mut Sink<'b>,
}

impl SelectedEntries<'_, '_> {
    #[inline]
    fn add(&mut self, cell: usize, feature: usize, value: f64) -> Result<()> {
        match self.places.get(feature) {
            Some(&Some(feature)) if self.by_cells => self.sink.add(cell, feature, value),
            Some(&Some(feature)) => self.sink.add(feature, cell, value),
            Some(None) => Ok(()),
            None => Err(Error::damaged("its matrix has more rows than features")),
        }
    }
}

/// The counts of the selected features.
struct Counts {
    selection: Selection,
    barcodes: Vec<String>,
    /// Whether the grid has a row for each cell, or for each feature.
    by_cells: bool,
    /// The number of stored entries.
    entries: usize,
}

impl Counts {
    fn into_grid(
        self,
        budget: &mut Budget,
        read: impl Fn(&mut SelectedEntries) -> Result<()> + Send + Sync + 'static,
    ) -> Result<Grid> {
        let Self { selection: Selection { names, places, note }, barcodes, by_cells, entries } = self;
        let (ids, names) = if by_cells { (barcodes, names) } else { (names, barcodes) };
        (budget.rows, budget.columns) = (ids.len(), names.len());
        budget.check_sparse()?;
        let read = move |sink: &mut Sink| read(&mut SelectedEntries { places: &places, by_cells, sink });
        let options = budget.options;
        let mut grid = Grid::of_stream(Stream::new(ids.len(), names.len(), read)?, entries, options)?;
        grid.columns.iter_mut().zip(names).for_each(|(column, name)| column.name = Some(name));
        grid.add_side("id", Declared::Id, ids);
        grid.notes.push(if by_cells != options.transpose {
            "read as 10x Genomics counts, with a row for each barcode".into()
        } else if options.transpose {
            "read as 10x Genomics counts, with a row for each gene".into()
        } else {
            note!(
                "read with a row for each gene; for a row for each barcode, use {}",
                Setting::Transpose.on()
            )
        });
        grid.notes.extend(note);
        Ok(grid)
    }
}

/// One field of each line of a list: the first of `fields` that the line has.
fn field_of_lines(path: &Path, fields: &[usize], length: usize, budget: &mut Budget) -> Result<Vec<String>> {
    let (mut cells, mut line) = (budget.texts(), Vec::new());
    let mut read = || {
        let mut text = Bytes::new(std::fs::File::open(path)?)?.reader;
        while read_short_line(&mut text, &mut line)? {
            let line = String::from_utf8_lossy(line.trim_ascii_end());
            let cell = fields.iter().find_map(|&at| line.split('\t').nth(at)).filter(|_| !line.is_empty());
            if cell.is_some_and(|cell| !cells.push(cell.trim_matches('"').into())) {
                break;
            }
        }
        Ok(())
    };
    read().map_err(|error: Error| error.within(path.display()))?;
    Ok(budget.keep(cells, length))
}

/// Reads a matrix and its companions. A folder's cells are the rows, transposed or not. A matrix that is named itself
/// keeps its own rows unless it is transposed, and all its features, as any Matrix Market file does.
pub(super) fn read_files(
    path: &Path,
    companions: &Companions,
    is_folder: bool,
    part: Option<&str>,
    options: &ReadOptions,
) -> Result<Grid> {
    let matrix = matrix_market::open_file(path)?;
    let (rows, columns) = (matrix.rows, matrix.columns);
    let mut budget = Budget::new(rows, columns, options);
    let names = field_of_lines(&companions.features, &[1, 0], rows, &mut budget)?;
    let types = field_of_lines(&companions.features, &[2], rows, &mut budget)?;
    let barcodes = field_of_lines(&companions.barcodes, &[0], columns, &mut budget)?;
    if names.is_empty() || barcodes.is_empty() {
        budget.check()?;
    }
    // Other tools write the same three files with a row for each cell.
    let is_turned = (rows, columns) != (names.len(), barcodes.len());
    if is_turned && (columns, rows) != (names.len(), barcodes.len()) {
        let mismatch = note!(
            "the matrix is {rows} x {columns}, but {} lists {} features and {} lists {} barcodes",
            companions.features.display(),
            names.len(),
            companions.barcodes.display(),
            barcodes.len()
        );
        if is_folder || part.is_some() {
            fail!("{}; remove any header line from them", mismatch);
        }
        let mut grid = matrix.into_grid(Some(path), options)?;
        grid.warnings.push(note!("{}, so their names are not used", mismatch));
        return Ok(grid);
    }
    let selection = Selection::new(names, &types, part.or((!is_folder).then_some(ALL_TYPES)))?;
    let by_cells = if is_folder { !options.transpose } else { is_turned };
    let path = path.to_owned();
    Counts { selection, barcodes, by_cells, entries: matrix.entries() }.into_grid(
        &mut budget,
        move |counts| {
            matrix_market::open_file(&path)?.for_each(|row, column, value| {
                if is_turned { counts.add(row, column, value) } else { counts.add(column, row, value) }
            })
        },
    )
}

/// The groups that hold a matrix: `matrix` since version 3, and before that one for each genome.
pub(super) fn groups(file: &Hdf5) -> Vec<String> {
    let is_matrix =
        |group: &String| ["barcodes", "indptr"].iter().all(|name| file.has_array(&format!("{group}/{name}")));
    file.members("").into_iter().filter(is_matrix).collect()
}

pub(super) fn read_hdf5(
    file: &Hdf5,
    groups: &[String],
    part: Option<&str>,
    options: &ReadOptions,
) -> Result<Grid> {
    let (group, part) = match (groups, groups.iter().find(|group| Some(group.as_str()) == part)) {
        (_, Some(genome)) => (genome, None),
        ([only], None) => (only, part),
        _ => fail!("it holds several genomes; pick one of {} with FILE:NAME", listed(groups)),
    };
    let mut shape = file.array(&format!("{group}/shape"))?.numbers()?;
    let (features, cells) = (shape.take_index()?, shape.take_index()?);
    let mut budget = Budget::new(cells, features, options);
    let mut first_of = |names: &[&str]| {
        let path = names.iter().map(|name| format!("{group}/{name}")).find(|path| file.has_array(path));
        path.map_or(Ok(Vec::new()), |path| file.array(&path)?.texts(&mut budget))
    };
    let names = first_of(&["features/name", "features/id", "gene_names", "genes"])?;
    let (types, barcodes) = (first_of(&["features/feature_type"])?, first_of(&["barcodes"])?);
    let (entries, open) = (file.reserve_compressed(group, &mut budget)?, file.compressed(group));
    if (names.len(), barcodes.len()) != (features, cells) {
        budget.check()?;
        return Err(Error::damaged("its features and barcodes do not fit its matrix"));
    }
    let counts = Counts {
        selection: Selection::new(names, &types, part)?,
        barcodes,
        by_cells: !options.transpose,
        entries,
    };
    counts.into_grid(&mut budget, move |counts| {
        open()?.for_each(cells, |cell, feature, value| counts.add(cell, feature, value))
    })
}
