//! Reads the data and the maps that a request names.

use crate::failure::{Failure, Result};
use crate::front_end::Context;
use crate::options::InputOptions;
use crate::setting::Setting;
use dimloss::note::Topic;
use dimloss::{Dataset, Matrix, note};
use dimloss_io::{MapOptions, ReadOptions, Rows, Source, Table, read_map, read_table};

/// A data set, with what the library does not keep.
pub(crate) struct Loaded {
    pub data: Dataset,
    pub rows: Rows,
    /// How it was read and prepared.
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
}

/// A map made elsewhere, in the data's row order.
pub(crate) struct LoadedMap {
    pub coordinates: Matrix,
    /// How it was read.
    pub notes: Vec<String>,
}

impl InputOptions {
    pub(crate) fn reading(&self, context: &Context) -> ReadOptions {
        ReadOptions { memory: context.memory, ..self.read.clone() }
    }
}

impl Loaded {
    /// Reads and prepares a data set, and tells the front end how.
    pub fn read(source: &Source, name: &str, input: &InputOptions, context: &Context) -> Result<Self> {
        let table = read_table(source, &input.reading(context))?;
        let loaded = Self::prepare(table, source, name, input, context)?;
        context.notes(name, &loaded.notes);
        context.warnings(name, &loaded.warnings);
        Ok(loaded)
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
        Ok(Self { data, rows, notes, warnings })
    }

    /// The notes and then the warnings, as results record them.
    pub fn messages(&self) -> Vec<String> {
        [&self.notes[..], &self.warnings].concat()
    }

    /// Reads a map of this data set.
    pub fn read_map(&self, source: &Source, options: &MapOptions, context: &Context) -> Result<LoadedMap> {
        let options = MapOptions { memory: context.memory, ..options.clone() };
        let (coordinates, mut notes) = read_map(source, &self.rows, &options)?;
        notes.retain(|note| note.topic != Topic::UsualFormat);
        let (columns, features) = (coordinates.columns(), self.data.features());
        if columns > features {
            notes.push(note!(
                "it has {columns} columns, and the data only {features}. Give the data first, and name the map's \
                 coordinates with {}",
                Setting::MapColumns
            ));
        }
        Ok(LoadedMap { coordinates, notes: context.spelling.all(&notes) })
    }
}

/// Each source's short name, or its whole path where two would share a name.
pub(crate) fn distinct_names(sources: &[Source]) -> Vec<String> {
    let shared = |source: &Source| sources.iter().filter(|other| other.name() == source.name()).count() > 1;
    sources.iter().map(|source| if shared(source) { source.to_string() } else { source.name() }).collect()
}
