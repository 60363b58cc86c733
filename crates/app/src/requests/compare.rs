//! Compares methods and dimensions on one or more data sets.

use crate::comparison::Comparison;
use crate::failure::{Failure, Result};
use crate::front_end::{Context, EmbedCall, FrontEnd};
use crate::loading::{Loaded, distinct_names};
use crate::options::{InputOptions, RunOptions, ScoringOptions, recorded_map_reading};
use crate::outputs::check_outputs;
use crate::reporting;
use crate::setting::Setting;
use crate::text::remarks;
use dimloss::hosting::CustomMethod;
use dimloss::note::Action;
use dimloss::shrink::look_like_embeddings;
use dimloss::study::{Effort, Results, Threshold};
use dimloss::{Dataset, MeasureSpec, MethodSpec, Study, Value, Work, note};
use dimloss_io::{Folder, Join, Keep, MapOptions, Source, map_stem};
use dimloss_report::{Details, Format};
use indexmap::IndexSet;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

/// A field that is `None` takes the default of [`Study`], whose methods explain them.
#[derive(Default)]
pub struct CompareRequest {
    pub data: Vec<Source>,
    pub methods: Option<Vec<MethodSpec>>,
    /// Methods that run outside the library, by name.
    pub customs: Vec<(String, Arc<dyn CustomMethod>)>,
    pub maps: Vec<NamedMap>,
    pub dims: Option<Vec<usize>>,
    pub effort: Option<Effort>,
    pub by: Option<MeasureSpec>,
    pub focus: Option<String>,
    pub max_loss: Option<f64>,
    pub repeats: Option<usize>,
    pub holdout: Option<f64>,
    pub tune: Option<usize>,
    pub paper: bool,
    pub threshold: Option<Threshold>,
    pub clusters: Option<usize>,
    pub trend: Option<[usize; 2]>,
    /// The folder for the results and for resuming. Without one, nothing is written.
    pub output: Option<PathBuf>,
    /// The formats in which the figures are written, besides SVG.
    pub figures: Vec<Format>,
    /// The columns by which the report can colour the maps.
    pub color: Vec<String>,
    pub scoring: ScoringOptions,
    pub joining: MapOptions,
    pub input: InputOptions,
    pub run: RunOptions,
}

/// A map made elsewhere. A name may recur, once for each dimension.
pub struct NamedMap {
    pub name: String,
    pub source: Source,
}

pub struct CompareOutput {
    pub comparison: Comparison,
    /// The report, if a folder was written.
    pub page: Option<PathBuf>,
}

impl CompareOutput {
    /// Fails if every cell was skipped. This is apart from running, since the results say why each was.
    pub fn require_a_map(&self) -> Result<()> {
        match &self.comparison.results.cells[..] {
            cells @ [first, ..] if cells.iter().all(|cell| cell.scored().is_none()) => {
                let reason = remarks::skipped(first).unwrap_or_default();
                Err(Failure::Run(note!("no map could be made; {}: {reason}", first.method)))
            }
            _ => Ok(()),
        }
    }
}

impl CompareRequest {
    pub fn execute(&self, front_end: &dyn FrontEnd) -> Result<CompareOutput> {
        if self.data.len() > 1 && !self.maps.is_empty() {
            return Err(Failure::Usage(note!("{} needs a single data set", Setting::Map)));
        }
        let inputs = self.input.files(self.data.iter().chain(self.maps.iter().map(|map| &map.source)));
        check_outputs(front_end, &inputs, &[])?;
        let work = Work::Compare(self.study().into());
        let context =
            Context::new(front_end, &self.run).for_work(work).holding(reporting::export_bytes(&self.figures));
        let sources: Vec<Source> = self.maps.iter().map(|map| map.source.clone()).collect();
        let input = self.input.keeping(Keep::only(&self.color));
        let (mut loaded, mut reading_notes, mut study) = (Vec::new(), Vec::new(), self.study());
        for (data, name) in self.data.iter().zip(distinct_names(&self.data)) {
            let (read, maps) =
                Loaded::read_with_maps(data, &name, &input, &sources, &self.joining, &context)?;
            if read.data.preparation().is_empty() && look_like_embeddings(read.data.values()) {
                let tip = note!(
                    "if these are embeddings for a search, {} saves more, by cutting bits too",
                    Action::Shrink
                );
                context.notes(&name, &[tip.spelt(context.spelling)]);
            }
            let mut notes = read.messages();
            for (NamedMap { name, source }, map) in self.maps.iter().zip(maps) {
                map.tell(&source.to_string(), &context);
                notes.extend(map.messages().iter().map(|note| format!("{source}: {note}")));
                study = study.map(name, map.coordinates);
            }
            let names = read.rows.names()?;
            if names.iter().zip(1_usize..).any(|(name, number)| name.parse() != Ok(number)) {
                study = study.row_names(read.data.name(), names);
            }
            loaded.push(read);
            reading_notes.push(notes);
        }
        let context = context.holding(loaded.iter().map(|loaded| loaded.bytes()).sum());
        let datasets: Vec<Dataset> = loaded.iter().map(|loaded| loaded.data.clone()).collect();
        study.check(&datasets)?;

        let folder = self.output.as_deref().map(|path| Folder::open(path, &inputs)).transpose()?;
        if let Some(folder) = &folder {
            reporting::tell_of(folder, front_end);
            study = study.store(folder.store());
        }
        let mut results = study.run(&datasets, &context.run)?;
        let tables: f64 = datasets.iter().map(Dataset::bytes).sum();
        drop((datasets, study));
        for (dataset, notes) in results.datasets.iter_mut().zip(reading_notes) {
            context.notes(&dataset.name, &dataset.notes);
            dataset.notes.splice(0..0, notes);
        }
        results.settings.input = self.recorded_input();

        let (mut details, mut rows) = (Vec::new(), Vec::new());
        for (at, loaded) in loaded.into_iter().enumerate() {
            let others = results.maps.iter().filter(|map| map.dataset != loaded.data.name());
            let others: usize = others.map(|map| size_of_val(map.coordinates.values())).sum();
            let context = context.holding(tables - loaded.data.bytes() + others as f64);
            details.push(self.details(&results, at, &loaded, front_end, &context)?);
            rows.push(loaded.rows);
        }
        let inputs = inputs.iter().filter_map(|input| input.canonicalize().ok()).collect();
        let comparison = Comparison { results, details, rows, inputs };
        let page = folder.map(|folder| comparison.write(&folder, &self.figures)).transpose()?;
        for cells in comparison.results.cells.chunk_by(|a, b| a.dataset == b.dataset) {
            context.notes(&cells[0].dataset, &remarks::of_cells(cells));
        }
        Ok(CompareOutput { comparison, page })
    }

    fn study(&self) -> Study {
        fn set<T>(study: Study, value: Option<T>, setter: impl FnOnce(Study, T) -> Study) -> Study {
            match value {
                Some(value) => setter(study, value),
                None => study,
            }
        }
        let mut study = Study::new().scoring(self.scoring.scoring()).paper(self.paper);
        study = set(study, self.methods.clone(), Study::methods);
        study = set(study, self.dims.clone(), Study::dims);
        study = set(study, self.effort, Study::effort);
        study = set(study, self.by.clone(), Study::by);
        study = set(study, self.focus.clone(), Study::focus);
        study = set(study, self.max_loss, Study::max_loss);
        study = set(study, self.repeats, Study::repeats);
        study = set(study, self.holdout, Study::holdout);
        study = set(study, self.tune, Study::tune);
        study = set(study, self.threshold, Study::threshold);
        study = set(study, self.clusters, Study::clusters);
        study = set(study, self.trend, |study, [from, to]| study.trend(from, to));
        self.customs.iter().fold(study, |study, (name, method)| study.custom(name, method.clone()))
    }

    /// What the report shows of the data set `at` beyond its results, with the calls that make its maps.
    fn details(
        &self,
        results: &Results,
        at: usize,
        loaded: &Loaded,
        front_end: &dyn FrontEnd,
        context: &Context,
    ) -> Result<Details> {
        let (dataset, verdict) = (&results.datasets[at], &results.datasets[at].verdict);
        let own = results.maps.iter().filter(|map| map.dataset == dataset.name);
        let maps: Vec<_> = own.map(|map| (map.method.as_str(), &map.coordinates)).collect();
        let scoring = self.scoring.scoring().k(dataset.k);
        let mut details = reporting::examine(&scoring, loaded, &maps, &dataset.leads, &self.color, context)?;
        details.topics = results.topics(context.spelling);
        details.set_audits(Vec::from_iter(verdict.audit.clone()));

        // `embed` reads no map, so no call of it leaves out the same rows.
        if loaded.lacks_rows {
            return Ok(details);
        }
        let mut input = loaded.input.clone();
        input.read.drop.extend_from_slice(&loaded.map_columns);
        let kept = maps.iter().map(|&(method, map)| (method, map.columns()));
        let leads = dataset.leads.iter().filter(|lead| lead.dims == Some(verdict.dims));
        let best =
            leads.map(|lead| &lead.best).chain(&verdict.best).map(|best| (best.as_str(), verdict.dims));
        let choices =
            [&verdict.smallest, &verdict.closest, &verdict.smallest_parametric].into_iter().flatten();
        let for_labels = verdict.for_labels.iter().map(|choice| (choice.method.as_str(), choice.dims));
        let advised =
            best.chain(choices.map(|choice| (choice.method.as_str(), choice.dims))).chain(for_labels);
        let command = |(method, dims): (&str, usize)| {
            // The map for the labels may be by a method that was not compared, whose name is its spec.
            let reach = verdict.methods.iter().find(|reach| reach.method == method);
            let spec = reach.map_or(Some(method), |reach| reach.spec.as_deref())?;
            let call = EmbedCall::new(&self.data[at], spec, dims, &input, &self.run);
            let file = map_stem(&dataset.name, method, dims) + ".csv";
            Some((method.to_owned(), dims, front_end.spell_embed(&EmbedCall { dataset: at, file, ..call })))
        };
        details.commands =
            IndexSet::<_>::from_iter(kept.chain(advised)).into_iter().filter_map(command).collect();
        Ok(details)
    }

    /// The `input` of the results' settings: which files were read, and how.
    fn recorded_input(&self) -> BTreeMap<String, Value> {
        let text = |text: &str| Value::Text(text.into());
        let mut input =
            vec![("data", Value::List(self.data.iter().map(|data| text(data.given())).collect()))];
        input.extend(self.input.recorded());
        if !self.maps.is_empty() {
            let named = |NamedMap { name, source }: &NamedMap| {
                Value::Table([("name".into(), text(name)), ("file".into(), text(source.given()))].into())
            };
            input.extend([
                ("maps", Value::List(self.maps.iter().map(named).collect())),
                ("map_columns", Value::List(self.joining.columns.iter().map(|name| text(name)).collect())),
                ("by_order", Value::Bool(self.joining.join == Join::Order)),
                ("by_id", Value::Bool(self.joining.join == Join::Id)),
            ]);
        }
        input
            .into_iter()
            .map(|(name, value)| (name.into(), value))
            .chain(recorded_map_reading(&self.joining))
            .collect()
    }
}
