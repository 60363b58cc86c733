//! Reads the data and the maps that a request names.

use crate::failure::{Failure, Result};
use crate::front_end::Context;
use crate::options::{InputOptions, OptionValue};
use crate::setting::Setting;
use dimloss::note::{Argument, Hint, Spelling};
use dimloss::{Cells, Column, Dataset, Foresight, Matrix, Metric, StepSpec, note};
use dimloss_io::{
    Booleans, MapOptions, Missing, PairedMap, ReadOptions, Rows, Source, Table, TableWithMaps,
    read_table_with_maps,
};
use std::sync::Arc;

/// What a cell of text costs beyond its letters: a pointer, two lengths and the allocator's share.
const BYTES_PER_TEXT: usize = 56;

/// A data set, with what the library does not keep.
pub(crate) struct Loaded {
    pub data: Dataset,
    pub rows: Rows,
    /// The columns of the file and of its sample sheet that the options asked to keep.
    pub others: Vec<Column>,
    /// The options that read and prepare it, with `auto` replaced by what it stood for.
    pub input: InputOptions,
    /// How it was read and prepared.
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
    /// The options that the reader's warnings advise.
    pub advice: Vec<Hint>,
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
            missing: self.missing(),
            categories: self.metric == Metric::Gower || self.prepare.iter().any(StepSpec::encodes_categories),
            streams: self.can_stream() && self.prepare.first().is_some_and(StepSpec::reads_sparse),
            ..self.read.clone()
        }
    }

    /// Whether nothing that was asked for needs the cells of a sparse matrix one by one.
    pub(crate) fn can_stream(&self) -> bool {
        let ReadOptions { missing, missing_codes, vectors, .. } = &self.read;
        *missing == Missing::Error
            && missing_codes.is_empty()
            && vectors.is_none()
            && self.metric != Metric::Precomputed
    }

    /// What becomes of missing cells. Gower's distance and `auto` need no option for them.
    fn missing(&self) -> Missing {
        match self.read.missing {
            Missing::Error if self.metric == Metric::Gower && self.prepare.iter().all(StepSpec::is_auto) => {
                Missing::Keep
            }
            Missing::Error if self.is_auto() && self.metric != Metric::Precomputed => Missing::Median,
            chosen => chosen,
        }
    }

    /// The options that make `data` again without `auto`.
    fn explicit(&self, data: &Dataset, had_gaps: bool, had_categories: bool) -> Result<Self> {
        let mut explicit = self.clone();
        if self.is_auto() {
            explicit.prepare =
                data.preparation().iter().map(|spec| StepSpec::parse(spec)).collect::<Result<_, _>>()?;
            explicit.scale = data.scale();
            if had_gaps && self.missing() == Missing::Median {
                explicit.read.missing = Missing::Median;
            }
            // `auto` reads booleans as categories, and may then have left them out.
            if had_categories
                && self.metric != Metric::Gower
                && !explicit.prepare.iter().any(StepSpec::encodes_categories)
            {
                explicit.read.booleans.get_or_insert(Booleans::Text);
            }
        }
        Ok(explicit)
    }

    fn meaning_of_auto(&self, explicit: &Self, spelling: Spelling) -> String {
        let given = self.changed();
        let chosen = explicit.changed().into_iter().filter(|option| !given.contains(option));
        let spelt = |(name, value): (&'static str, OptionValue)| {
            (spelling.0)(&Hint::Setting(name.into(), Argument::Words(value.text().into_iter().collect())))
        };
        let (auto, options) =
            ((spelling.0)(&Setting::Prepare.word("auto")), Vec::from_iter(chosen.map(spelt)));
        match options[..] {
            [] => format!("{auto} finds nothing to do"),
            _ => format!("{auto} stands for {}", options.join(" ")),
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
        mut table: Table,
        source: &Source,
        name: &str,
        input: &InputOptions,
        context: &Context,
    ) -> Result<Self> {
        if input.is_auto() && input.prepare.len() > 1 {
            return Err(Failure::Usage(note!(
                "auto stands for all the steps, so give it to {} alone",
                Setting::Prepare
            )));
        }
        let (run, has_categories) = (
            context.run.holding(table.stream_bytes() + annotation_bytes(&table.rows)),
            table.has_categories(),
        );
        let mut builder = Dataset::from_raw(table.take_raw())
            .spelling(context.spelling)
            .name(name)
            .prepare(input.prepare.clone())
            .scale(input.scale)
            .metric(input.metric)
            .keeping_medians(
                input.missing() == Missing::Median && (table.missing_cells > 0 || !input.is_auto()),
            );
        let Table { rows, others, missing_cells, notes, warnings, .. } = table;
        if let Some(label) = &rows.label {
            builder = builder.labels(label.cells.clone());
        }
        let name_row = |row| rows.describe(row);
        let data = builder
            .build_naming(&run, &name_row)
            .map_err(|error| Failure::Run(note!("{source}: {error}")))?;

        let mut notes = context.spelling.all(&notes);
        let explicit = input.explicit(&data, missing_cells > 0, has_categories)?;
        notes.extend(input.is_auto().then(|| input.meaning_of_auto(&explicit, context.spelling)));
        notes.extend_from_slice(data.notes());
        let first_hints = warnings.iter().filter_map(|warning| warning.hints().next());
        let is_stated =
            |hint: &&Hint| matches!(hint, Hint::Setting(_, argument) if *argument != Argument::Unstated);
        let advice = first_hints.filter(is_stated).cloned().collect();
        let warnings = [context.spelling.all(&warnings), data.warnings_naming(&name_row)].concat();
        Ok(Self {
            data,
            rows,
            others,
            input: explicit,
            notes,
            warnings,
            advice,
            map_columns: Vec::new(),
            lacks_rows: false,
        })
    }

    /// A column that the options asked to keep.
    pub fn column(&self, name: &str) -> Result<&Column> {
        dimloss_io::find_column(&self.others, name)
            .ok_or_else(|| Failure::Run(note!("no column is called {name:?}")))
    }

    /// The kept columns that are neither features nor a map's own coordinates.
    pub fn unused_columns(&self) -> Vec<Column> {
        let features = self.data.raw_columns();
        let is_unused = |column: &&Column| {
            !features.contains(column.name.as_str()) && !self.map_columns.contains(&column.name)
        };
        self.others.iter().filter(is_unused).cloned().collect()
    }

    /// The bytes that it holds beside the data set's numbers.
    pub fn bytes(&self) -> f64 {
        let cells = |column: &Column| match &column.cells {
            Cells::Numbers(cells) => size_of_val(&cells[..]),
            Cells::Categories(cells) => cells.iter().map(|cell| BYTES_PER_TEXT + cell.len()).sum(),
        };
        annotation_bytes(&self.rows)
            + self.data.preparation_bytes()
            + self.others.iter().map(cells).sum::<usize>() as f64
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
