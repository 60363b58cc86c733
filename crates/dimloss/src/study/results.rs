//! The results of a study, as plain data. Their JSON is `results.json`.

use super::advice::Advice;
use super::analysis::guarded::GuardedAnalysis;
use super::analysis::paper::PaperAnalysis;
use super::analysis::ranks::Ranks;
use super::analysis::verdict::Verdict;
use super::cell::{Cell, FIT_TIME};
use super::design::Design;
use super::options::{Effort, Study, Threshold};
use crate::note::{Note, Spelling};
use crate::scoring::scores::Lead;
use crate::scoring::topics::Topics;
use crate::{Direction, MeasureSpec};
use crate::{Matrix, Metric, Run, Sampling, Scale, Signal, Value};
use indexmap::IndexSet;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// Everything that a study found.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Results {
    /// The version of this layout: [`FORMAT`](crate::FORMAT) when they were made.
    pub format: u32,
    /// What was asked for.
    pub settings: Settings,
    /// Each data set, with its verdict.
    pub datasets: Vec<DatasetResult>,
    /// By data set, method, dimension and repeat.
    pub cells: Vec<Cell>,
    /// What holds across the cells.
    pub analysis: Analysis,
    /// The maps of up to three dimensions, and the recommended ones.
    #[serde(skip)]
    pub maps: Vec<Map>,
}

impl Results {
    /// What the notes of the data sets and the cells are about. Results read from JSON have no topics.
    #[doc(hidden)]
    pub fn topics(&self, spelling: Spelling) -> Topics {
        let of_cells = self.cells.iter().filter_map(Cell::scored).flat_map(|scored| &scored.typed_notes);
        Topics::new(self.datasets.iter().flat_map(|dataset| &dataset.typed_notes).chain(of_cells), spelling)
    }
}

/// The options of a study. With the data and the cells' parameters, they are enough to repeat it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Settings {
    /// The version of dimloss.
    pub version: String,
    /// The specs of the methods, and the names of given maps.
    pub methods: Vec<String>,
    /// The specs of the measures.
    pub measures: Vec<String>,
    /// The user's own measures, by name: "higher" or "lower", whichever is better.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub custom_measures: BTreeMap<String, String>,
    /// The method that is tested against each of the others.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub focus: Option<String>,
    /// The dimensions, if they were chosen by hand.
    pub dims: Option<Vec<usize>>,
    /// How much was tried unasked; `None` in results from before there was a choice.
    #[serde(default)]
    pub effort: Option<Effort>,
    /// The neighbourhood size; a tiny table may have a smaller one of its own.
    pub k: usize,
    /// The measure that decides the verdicts.
    pub by: String,
    /// The loss that the smallest map may have.
    pub max_loss: f64,
    /// The runs of each method that has randomness.
    pub repeats: usize,
    /// The share of the rows that was held out.
    #[serde(default)]
    pub holdout: Option<f64>,
    /// The trials that each method had to find its parameters.
    #[serde(default)]
    pub tune: Option<usize>,
    /// Whether the published settings were used.
    pub paper: bool,
    /// The seed.
    pub seed: u64,
    /// The memory budget, in bytes.
    pub memory: u64,
    /// How distance was measured in the maps.
    pub map_metric: Metric,
    /// Which rows were scored.
    pub sampling: Sampling,
    /// Which curves the paper's analysis keeps.
    pub threshold: Threshold,
    /// The number of clusters of methods that was asked for.
    pub clusters: usize,
    /// The step in dimension, from more to fewer, whose cost is reported.
    pub trend: [usize; 2],
    /// How the data was read. The front end that read it fills this in.
    #[serde(default)]
    pub input: BTreeMap<String, Value>,
}

impl Settings {
    /// The spec of one of the [measures](Self::measures), which may be the user's own.
    #[doc(hidden)]
    pub fn measure(&self, name: &str) -> Option<MeasureSpec> {
        let Some(better) = self.custom_measures.get(name) else { return name.parse().ok() };
        let direction = if better == "lower" { Direction::Lower } else { Direction::Higher };
        MeasureSpec::custom(name, direction, name == self.by).ok()
    }

    pub(super) fn new(study: &Study, designs: &[Design], focus: Option<String>, run: &Run) -> Self {
        let methods: IndexSet<String> =
            designs.iter().flat_map(|design| &design.competitors).map(|one| one.name.clone()).collect();
        let measures: IndexSet<String> =
            designs.iter().flat_map(Design::asked).map(ToString::to_string).collect();
        Self {
            version: env!("CARGO_PKG_VERSION").into(),
            methods: methods.into_iter().collect(),
            measures: measures.into_iter().collect(),
            custom_measures: designs[0]
                .asked()
                .iter()
                .filter(|measure| measure.is_custom())
                .filter_map(|measure| Some((measure.to_string(), measure.info().better()?.into())))
                .collect(),
            focus,
            dims: study.dims.clone(),
            effort: Some(study.effort),
            k: designs.iter().map(|design| design.plan.k).max().unwrap_or(0),
            by: designs[0].by.to_string(),
            max_loss: study.max_loss,
            repeats: study.repeats,
            holdout: study.holdout,
            tune: study.tune,
            paper: study.paper,
            seed: run.seed,
            memory: run.memory,
            map_metric: study.scoring.map_metric,
            sampling: study.scoring.sampling,
            threshold: study.threshold,
            clusters: study.clusters,
            trend: study.trend,
            input: BTreeMap::new(),
        }
    }
}

/// One data set of a study.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct DatasetResult {
    /// The data set's name.
    pub name: String,
    /// The number of rows.
    pub rows: usize,
    /// The number of columns, after preparation.
    pub features: usize,
    /// The specs of the steps that prepared it.
    #[serde(default)]
    pub preparation: Vec<String>,
    /// What those steps did, as clauses in the past tense.
    #[serde(default)]
    pub prepared: Option<String>,
    /// How the columns were scaled.
    pub scale: Scale,
    /// How distance was measured in the data.
    pub metric: Metric,
    /// The neighbourhood size.
    pub k: usize,
    /// By the paper's recipe under its settings, else by likelihood; `None` if it has too few rows.
    pub intrinsic_dimension: Option<usize>,
    /// The dimensions that stand above noise; `None` without coordinates, or with too few rows.
    #[serde(default)]
    pub signal_dimension: Option<usize>,
    /// The spectrum and the floor from which they were counted.
    #[serde(default)]
    pub signal: Option<Signal>,
    /// 2, 3, the intrinsic dimension and the top, each moved to the nearest dimension that was run.
    pub key_dims: [usize; 4],
    /// What a map that knows nothing of the data would score, by measure.
    pub chance: BTreeMap<String, f64>,
    /// Which method to use, and in how many dimensions.
    pub verdict: Verdict,
    /// What was changed or left out.
    pub notes: Vec<String>,
    #[doc(hidden)]
    #[serde(skip)]
    pub typed_notes: Vec<Note>,
    #[doc(hidden)]
    #[serde(skip)]
    pub leads: Vec<Lead>,
}

impl DatasetResult {
    pub(super) fn new(design: &Design, advice: Advice, leads: Vec<Lead>, run: &Run) -> Self {
        let Advice { verdict, signal, notes } = advice;
        let notes = [&design.notes[..], &notes].concat();
        let (data, mut chance) = (design.data, design.plan.chance(&design.data.space, run));
        chance.retain(|id, _| design.asked().iter().any(|measure| measure.as_str() == id));
        Self {
            name: data.name().into(),
            rows: data.rows(),
            features: data.features(),
            preparation: data.preparation().into(),
            prepared: data.description.clone(),
            scale: data.scale,
            metric: data.metric,
            k: design.plan.k,
            intrinsic_dimension: design.intrinsic_dimension,
            signal_dimension: signal.as_ref().map(|signal| signal.dimension),
            signal,
            key_dims: design.key_dims(),
            chance,
            verdict,
            notes: run.spelling.all(&notes),
            typed_notes: notes,
            leads,
        }
    }
}

/// The analyses across the cells.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Analysis {
    /// The procedure of Gracia et al. (2014); it needs two methods and three dimensions.
    pub paper: Option<PaperAnalysis>,
    /// The ranking that guards against the weaknesses of the paper's procedure.
    pub guarded: GuardedAnalysis,
    /// The mean ranks by the deciding measure. They need several data sets, or a method in focus.
    #[serde(default)]
    pub ranks: Option<Ranks>,
    /// The mean ranks by each of the other measures.
    #[serde(default)]
    pub other_ranks: Vec<Ranks>,
    /// Where the time went.
    pub time: Time,
}

/// Seconds, summed over the cells.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Time {
    /// Fitting, by method.
    pub methods: BTreeMap<String, f64>,
    /// Scoring, by measure, with the `shared_pass` apart.
    pub measures: BTreeMap<String, f64>,
}

impl Time {
    pub(super) fn of(cells: &[Cell]) -> Self {
        let mut time = Self::default();
        for (cell, scored) in cells.iter().filter_map(|cell| Some((cell, cell.scored()?))) {
            for (part, seconds) in &scored.seconds {
                let (totals, name) = if part == FIT_TIME {
                    (&mut time.methods, &cell.method)
                } else {
                    (&mut time.measures, part)
                };
                *totals.entry(name.clone()).or_default() += seconds;
            }
        }
        time
    }
}

/// The first repeat of one method's map of one data set.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Map {
    /// The data set's name.
    pub dataset: String,
    /// The method's spec, or a given map's name.
    pub method: String,
    /// One row for each row of the data.
    pub coordinates: Matrix,
}

impl Map {
    #[doc(hidden)]
    pub fn new(dataset: String, method: String, coordinates: Matrix) -> Self {
        Self { dataset, method, coordinates }
    }
}
