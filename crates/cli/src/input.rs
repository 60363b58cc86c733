//! Reads the data and the maps that a command names, and tells the user how.

use crate::args::{Choices, DECIMALS, InputArgs, JoiningArgs, METRICS, MISSING, RunArgs, SCALES};
use crate::console::Console;
use crate::failure::{Failure, Result};
use crate::host::Host;
use crate::spelling::FLAGS;
use dimloss::note::Topic;
use dimloss::{Dataset, Matrix};
use dimloss_io::{Join, MapOptions, ReadOptions, Rows, Source, Table, read_map, read_table};

/// A data set, with what the library does not keep.
pub(crate) struct Loaded {
    pub data: Dataset,
    pub rows: Rows,
    /// How it was read and prepared.
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
}

impl RunArgs {
    pub fn host(&self) -> Option<&Host> {
        self.hosted.as_ref().map(|hosted| &hosted.host)
    }

    /// The table that a word of the command names.
    pub fn source(&self, word: &str) -> Source {
        self.host().and_then(|host| host.sources.get(word)).cloned().unwrap_or_else(|| Source::new(word))
    }
}

impl InputArgs {
    pub fn options(&self, run: &RunArgs) -> ReadOptions {
        ReadOptions {
            label: self.label.clone(),
            id: self.id.clone(),
            drop: self.drop.clone(),
            label_file: self.label_file.clone(),
            transpose: self.transpose,
            missing: self.missing,
            format: self.format.clone(),
            separator: self.separator,
            decimal: self.decimal,
            encoding: self.encoding.clone(),
            skip: self.skip,
            header_rows: self.header_rows,
            memory: run.memory.as_u64(),
            model: None,
        }
    }

    pub fn prepare(&self, source: &Source, name: &str, table: Table) -> Result<Loaded> {
        let Table { values, columns, rows, notes, warnings, .. } = table;
        let (mut notes, mut warnings) = (FLAGS.all(&notes), FLAGS.all(&warnings));
        let mut builder = Dataset::builder(values)
            .spelling(FLAGS)
            .name(name)
            .columns(columns)
            .scale(self.scale)
            .metric(self.metric);
        if let Some(label) = &rows.label {
            builder = builder.labels(label.cells.clone());
        }
        let data = builder.build().map_err(|error| Failure::Run(format!("{source}: {error}")))?;
        notes.extend_from_slice(data.notes());
        warnings.extend(data.warnings());
        Ok(Loaded { data, rows, notes, warnings })
    }

    pub fn load(&self, source: &Source, name: &str, run: &RunArgs, console: &Console) -> Result<Loaded> {
        let loaded = self.prepare(source, name, read_table(source, &self.options(run))?)?;
        console.notes(name, &loaded.notes);
        console.warnings(name, &loaded.warnings);
        Ok(loaded)
    }

    /// The `embed` command that makes the very map that was scored.
    pub fn embed_command(&self, data: &str, spec: &str, dims: usize, run: &RunArgs) -> String {
        if let Some(host) = run.host() {
            return format!("dimloss.embed({data}, '{spec}', dims={dims}{})", host.embed_options);
        }
        let mut words = vec![data.to_owned(), "-m".into(), spec.into(), "-d".into(), dims.to_string()];
        for (option, value) in self.spelt() {
            match value {
                Some(value) if value.starts_with('-') => words.push(format!("--{option}={value}")),
                value => words.extend([format!("--{option}")].into_iter().chain(value)),
            }
        }
        words.extend((run.seed != 0).then(|| format!("--seed={}", run.seed)));
        words.extend(
            (run.memory != bytesize::ByteSize::gb(2)).then(|| format!("--memory={}", run.memory.as_u64())),
        );
        let plain = |word: &str| {
            !word.is_empty()
                && word.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_=:,./".contains(letter))
        };
        let quoted = words
            .iter()
            .map(|word| if plain(word) { word.into() } else { shlex::try_quote(word).unwrap_or_default() });
        format!("dimloss embed {} -o map.csv", quoted.collect::<Vec<_>>().join(" "))
    }

    /// The options that differ from their defaults, as they would be typed; a flag has no value.
    pub fn spelt(&self) -> Vec<(&'static str, Option<String>)> {
        fn name<T: PartialEq>(choices: Choices<T>, chosen: T, skip: usize) -> Option<String> {
            choices.iter().skip(skip).find(|choice| choice.1 == chosen).map(|choice| choice.0.into())
        }
        let separator =
            |separator: u8| if separator == b'\t' { "tab".into() } else { char::from(separator).to_string() };
        let valued = [
            ("label", self.label.clone()),
            ("id", self.id.clone()),
            ("drop", (!self.drop.is_empty()).then(|| self.drop.join(","))),
            ("label-file", self.label_file.clone()),
            ("missing", name(MISSING, self.missing, 1)),
            ("scale", name(SCALES, self.scale, 1)),
            ("metric", name(METRICS, self.metric, 1)),
            ("format", self.format.clone()),
            ("separator", self.separator.map(separator)),
            ("decimal", self.decimal.and_then(|decimal| name(DECIMALS, decimal, 0))),
            ("encoding", self.encoding.clone()),
            ("skip", self.skip.map(|skip| skip.to_string())),
            ("header-rows", self.header_rows.map(|rows| rows.to_string())),
        ];
        valued
            .into_iter()
            .filter(|option| option.1.is_some())
            .chain(self.transpose.then_some(("transpose", None)))
            .collect()
    }
}

impl JoiningArgs {
    /// A map in the data's row order, and how it was read.
    pub fn load_map(
        &self,
        source: &Source,
        data: &Dataset,
        rows: &Rows,
        run: &RunArgs,
    ) -> Result<(Matrix, Vec<String>)> {
        let join = if self.by_order {
            Join::Order
        } else if self.by_id {
            Join::Id
        } else {
            Join::Auto
        };
        let options = MapOptions { columns: self.map_columns.clone(), join, memory: run.memory.as_u64() };
        let (map, notes) = read_map(source, rows, &options)?;
        let mut notes = FLAGS.all(notes.iter().filter(|note| note.topic != Topic::UsualFormat));
        notes.extend((map.columns() > data.features()).then(|| {
            format!("it has {} columns, and the data only {}. Give the data first, and name the map's coordinates with --map-columns", map.columns(), data.features())
        }));
        Ok((map, notes))
    }
}

/// Each source's short name, or what was typed where two would share one.
pub(crate) fn names(sources: &[Source]) -> Vec<String> {
    let shared = |source: &Source| sources.iter().filter(|other| other.name() == source.name()).count() > 1;
    sources.iter().map(|source| if shared(source) { source.to_string() } else { source.name() }).collect()
}
