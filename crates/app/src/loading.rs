//! Reads the data and the maps that a request names.

use crate::failure::{Failure, Result};
use crate::front_end::Context;
use crate::options::InputOptions;
use crate::setting::Setting;
use dimloss::{Dataset, Foresight, Matrix, Metric, note};
use dimloss_io::{
    MapOptions, PairedMap, ReadOptions, Rows, Source, Table, TableWithMaps, read_table_with_maps,
};
use std::sync::Arc;

/// What a cell of text costs beyond its letters: a pointer, two lengths and the allocator's share.
const BYTES_PER_TEXT: usize = 56;

/// A data set, with what the library does not keep.
pub(crate) struct Loaded {
    pub data: Dataset,
    pub rows: Rows,
    /// How it was read and prepared.
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
    /// The columns of its file that were left out for being a map's coordinates.
    pub map_columns: Vec<String>,
    /// Whether rows were left out because a map lacks them.
    pub lacks_rows: bool,
}

/// A map made elsewhere, in the data's row order.
pub(crate) struct LoadedMap {
    pub coordinates: Matrix,
    /// How it was read.
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
}

impl LoadedMap {
    fn new(map: PairedMap, features: usize, context: &Context) -> Self {
        let PairedMap { coordinates, notes, mut warnings } = map;
        let columns = coordinates.columns();
        if columns > features {
            warnings.push(note!(
                "it has {columns} columns, and the data only {features}. Give the data first, and name the map's \
                 coordinates with {}",
                Setting::MapColumns
            ));
        }
        Self { coordinates, notes: context.spelling.all(&notes), warnings: context.spelling.all(&warnings) }
    }

    pub fn tell(&self, name: &str, context: &Context) {
        context.notes(name, &self.notes);
        context.warnings(name, &self.warnings);
    }

    /// The notes and then the warnings, as results record them.
    pub fn messages(&self) -> Vec<String> {
        [&self.notes[..], &self.warnings].concat()
    }
}

impl InputOptions {
    pub(crate) fn reading(&self, context: &Context) -> ReadOptions {
        let foresee = |work| Arc::new(Foresight { work, metric: self.metric, run: context.run.clone() });
        ReadOptions {
            memory: context.memory,
            foresight: context.work.clone().map(foresee),
            distances: self.metric == Metric::Precomputed,
            ..self.read.clone()
        }
    }
}

impl Loaded {
    /// Reads and prepares a data set, and tells the front end how.
    pub fn read(source: &Source, name: &str, input: &InputOptions, context: &Context) -> Result<Self> {
        Ok(Self::read_with_maps(source, name, input, &[], &MapOptions::default(), context)?.0)
    }

    /// Reads maps along with a data set, which they may cost columns or rows.
    pub fn read_with_maps(
        source: &Source,
        name: &str,
        input: &InputOptions,
        maps: &[Source],
        joining: &MapOptions,
        context: &Context,
    ) -> Result<(Self, Vec<LoadedMap>)> {
        let TableWithMaps { table, maps, map_columns, lacks_rows } =
            read_table_with_maps(source, &input.reading(context), maps, joining)?;
        let loaded = Self { map_columns, lacks_rows, ..Self::prepare(table, source, name, input, context)? };
        context.notes(name, &loaded.notes);
        context.warnings(name, &loaded.warnings);
        let maps = maps.into_iter().map(|map| LoadedMap::new(map, loaded.data.features(), context)).collect();
        Ok((loaded, maps))
    }

    pub fn prepare(
        table: Table,
        source: &Source,
        name: &str,
        input: &InputOptions,
        context: &Context,
    ) -> Result<Self> {
        let Table { values, columns, rows, notes, warnings, .. } = table;
        let mut builder = Dataset::builder(values)
            .spelling(context.spelling)
            .name(name)
            .columns(columns)
            .scale(input.scale)
            .metric(input.metric);
        if let Some(label) = &rows.label {
            builder = builder.labels(label.cells.clone());
        }
        let data = builder.build().map_err(|error| Failure::Run(note!("{source}: {error}")))?;
        let notes = [&context.spelling.all(&notes), data.notes()].concat();
        let warnings =
            [context.spelling.all(&warnings), data.warnings_naming(&|row| rows.describe(row))].concat();
        Ok(Self { data, rows, notes, warnings, map_columns: Vec::new(), lacks_rows: false })
    }

    /// The notes and then the warnings, as results record them.
    pub fn messages(&self) -> Vec<String> {
        [&self.notes[..], &self.warnings].concat()
    }
}

/// The bytes of the rows' ids and labels, and of their text in a file that is written.
pub(crate) fn annotation_bytes(rows: &Rows) -> f64 {
    let cells = rows.id.iter().chain(&rows.label).flat_map(|annotation| &annotation.cells);
    cells.map(|cell| BYTES_PER_TEXT + 2 * cell.len()).sum::<usize>() as f64
}

/// Each source's short name, or its whole path where two would share a name.
pub(crate) fn distinct_names(sources: &[Source]) -> Vec<String> {
    let shared = |source: &Source| sources.iter().filter(|other| other.name() == source.name()).count() > 1;
    sources.iter().map(|source| if shared(source) { source.to_string() } else { source.name() }).collect()
}
