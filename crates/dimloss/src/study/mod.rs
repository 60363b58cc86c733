//! Compares methods × dimensions × measures on one or more data sets.

mod admission;
mod correlation;
mod curves;
pub(crate) mod custom;
mod design;
pub(crate) mod dispatch;
mod guarded;
mod paper;
mod results;
mod store;
mod sweep;
mod task;
mod ties;
mod verdict;

pub use correlation::Correlation;
pub use guarded::{GuardedAnalysis, GuardedTest, Standing};
#[doc(hidden)]
pub use paper::SIGNIFICANCE;
pub use paper::{CurveSummary, MeanLoss, PaperAnalysis, RankSumTest, Trend};
pub use results::{Analysis, Cell, DatasetResult, Map, Outcome, Results, Scored, Settings, Time};
#[doc(hidden)]
pub use store::CellStore;
pub use verdict::{Choice, Reach, Verdict};

use crate::Error;
use crate::error::{Fault, Result};
use crate::note;
use crate::note::{Note, Setting};
use crate::{Dataset, Matrix, MeasureSpec, MethodSpec, Run, Scoring};
use design::Design;
use serde::{Deserialize, Serialize};
use std::collections::HashSet;
use std::sync::Arc;

const MAX_REPEATS: usize = 1000;

/// The least stability that a curve needs to be kept by the paper's analysis.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Threshold {
    /// The median magnitude over all the curves, as in the paper.
    #[default]
    Median,
    /// No curve is dropped for its stability.
    None,
    /// A value from −1 to 1.
    Fixed(f64),
}

/// A comparison, before it is run. What is not set is chosen to suit each data set.
///
/// ```
/// use dimloss::{Dataset, Matrix, Run, Study};
///
/// // Six columns that repeat three waves.
/// let wave = |row: usize, axis: usize| ((row * (axis % 3 + 2)) as f64).sin();
/// let data = Dataset::new(Matrix::from_fn(60, 6, |row, column| wave(row, column)))?;
/// let results = Study::new().methods(vec!["pca".parse()?]).max_loss(0.01).run(&[data], &Run::new())?;
/// assert_eq!(results.datasets[0].verdict.smallest.as_ref().map(|choice| choice.dims), Some(3));
/// # Ok::<(), dimloss::Error>(())
/// ```
#[derive(Clone)]
pub struct Study {
    methods: Option<Vec<MethodSpec>>,
    dims: Option<Vec<usize>>,
    scoring: Scoring,
    by: Option<MeasureSpec>,
    max_loss: f64,
    repeats: usize,
    holdout: Option<f64>,
    tune: Option<usize>,
    paper: bool,
    maps: Vec<(String, Matrix)>,
    customs: Vec<(String, Arc<dyn custom::CustomMethod>)>,
    threshold: Threshold,
    clusters: usize,
    trend: [usize; 2],
    store: Option<Arc<dyn CellStore>>,
}

impl Default for Study {
    fn default() -> Self {
        Self {
            methods: None,
            dims: None,
            scoring: Scoring::new(),
            by: None,
            max_loss: 0.1,
            repeats: 1,
            holdout: None,
            tune: None,
            paper: false,
            maps: Vec::new(),
            customs: Vec::new(),
            threshold: Threshold::Median,
            clusters: 4,
            trend: [3, 2],
            store: None,
        }
    }
}

impl Study {
    /// A comparison with every default.
    pub fn new() -> Self {
        Self::default()
    }

    /// Chooses the methods.
    pub fn methods(self, methods: Vec<MethodSpec>) -> Self {
        Self { methods: Some(methods), ..self }
    }

    /// Runs just these dimensions.
    pub fn dims(self, dims: impl IntoIterator<Item = usize>) -> Self {
        let sorted: std::collections::BTreeSet<usize> = dims.into_iter().collect();
        Self { dims: Some(sorted.into_iter().collect()), ..self }
    }

    /// Sets the measures, k, the maps' metric and the sampling.
    pub fn scoring(self, scoring: Scoring) -> Self {
        Self { scoring: scoring.pointwise(false), ..self }
    }

    /// Sets the measure that decides the verdict; by default `q_nx`.
    pub fn by(self, measure: MeasureSpec) -> Self {
        Self { by: Some(measure), ..self }
    }

    /// Sets the loss that the smallest map may have; by default 0.1.
    pub fn max_loss(self, max_loss: f64) -> Self {
        Self { max_loss, ..self }
    }

    /// Runs each method that has randomness this many times.
    pub fn repeats(self, repeats: usize) -> Self {
        Self { repeats, ..self }
    }

    /// Holds out this share of the rows. The methods are fitted on the others and then place them, and
    /// each is ranked against the fitted rows alone.
    pub fn holdout(self, share: f64) -> Self {
        Self { holdout: Some(share), ..self }
    }

    /// First gives every method this many trials to find its best parameters, at the lowest dimension
    /// and by the deciding measure. It keeps them in every dimension, and sees no held-out row.
    pub fn tune(self, trials: usize) -> Self {
        Self { tune: Some(trials), ..self }
    }

    /// Takes whatever is not set otherwise from Gracia et al. (2014): their methods and parameters,
    /// their measures, and every dimension.
    pub fn paper(self, paper: bool) -> Self {
        Self { paper, ..self }
    }

    /// Adds a map made elsewhere. A name may recur, once for each dimension.
    pub fn map(mut self, name: impl Into<String>, coordinates: Matrix) -> Self {
        self.maps.push((name.into(), coordinates));
        self
    }

    /// Adds a method that is run outside the library.
    #[doc(hidden)]
    pub fn custom(mut self, name: impl Into<String>, method: Arc<dyn custom::CustomMethod>) -> Self {
        self.customs.push((name.into(), method));
        self
    }

    /// Sets which curves the paper's analysis keeps.
    pub fn threshold(self, threshold: Threshold) -> Self {
        Self { threshold, ..self }
    }

    /// Sets the number of clusters of methods; by default 4.
    pub fn clusters(self, clusters: usize) -> Self {
        Self { clusters, ..self }
    }

    /// Sets the step in dimension whose cost is reported; by default from 3 to 2.
    pub fn trend(self, from: usize, to: usize) -> Self {
        Self { trend: [from, to], ..self }
    }

    /// Saves each cell as it finishes, and reuses those that are still valid.
    #[doc(hidden)]
    pub fn store(self, store: Arc<dyn CellStore>) -> Self {
        Self { store: Some(store), ..self }
    }

    /// Runs the comparison. A cell that fails is recorded with its reason, and the rest go on.
    pub fn run(&self, datasets: &[Dataset], run: &Run) -> Result<Results, Error> {
        run.spelt(|| self.sweep(datasets, run))
    }

    fn sweep(&self, datasets: &[Dataset], run: &Run) -> Result<Results> {
        self.validate(datasets)?;
        let by = self.deciding()?;
        let mut run = run.clone();
        run.cache /= datasets.len() as u64;
        let design = |data| Design::new(self, data, &by, &run).map_err(|error| error.about(data.name()));
        let designs = datasets.iter().map(design).collect::<Result<Vec<_>>>()?;
        let sweep = sweep::Sweep::new(self, &run);
        let swept = sweep.run(&designs)?;

        let (mut summaries, mut maps) = (Vec::new(), Vec::new());
        for (design, records) in designs.iter().zip(&swept) {
            let verdict = verdict::decide(design, records, self.max_loss, &run.for_cell(0));
            maps.extend(sweep.maps(design, records, &verdict)?);
            let leads = ties::leads(design, records, &verdict);
            summaries.push(DatasetResult::new(design, verdict, leads, run.spelling));
        }
        let cells: Vec<Cell> = swept.into_iter().flatten().map(|record| record.cell).collect();
        let curves = curves::Curves::new(&designs, &cells);
        let analysis = Analysis {
            paper: paper::analyse(self, &curves),
            guarded: guarded::analyse(&curves),
            time: Time::of(&cells),
        };
        Ok(Results {
            format: crate::FORMAT,
            settings: Settings::new(self, &designs, &run),
            datasets: summaries,
            cells,
            analysis,
            maps,
        })
    }

    /// Refuses settings that contradict one another. [`Self::run`] does this first.
    pub fn check(&self, datasets: &[Dataset]) -> Result<(), Error> {
        let spelling = datasets.first().map(|data| data.spelling).unwrap_or_default();
        self.validate(datasets).map_err(|fault| fault.spelt(spelling))
    }

    fn validate(&self, datasets: &[Dataset]) -> Result<()> {
        self.fault(datasets, &self.deciding()?).map_or(Ok(()), |fault| Err(Fault::Usage(fault)))
    }

    fn store_for(&self, contestant: &design::Contestant) -> Option<&dyn CellStore> {
        self.store.as_deref().filter(|_| contestant.custom().is_none())
    }

    fn deciding(&self) -> Result<MeasureSpec> {
        self.by.clone().map_or_else(|| MeasureSpec::parse("q_nx"), Ok)
    }

    fn fault(&self, datasets: &[Dataset], by: &MeasureSpec) -> Option<Note> {
        let mut names = HashSet::new();
        if let Some(twin) = datasets.iter().find(|data| !names.insert(data.name())) {
            return Some(note!("two data sets are named \"{}\"; rename one", twin.name()));
        }
        let mut sizes = HashSet::new();
        if let Some((name, map)) = self.maps.iter().find(|(name, map)| !sizes.insert((name, map.columns()))) {
            return Some(note!("two maps named \"{name}\" have {} dimensions; rename one", map.columns()));
        }
        let faults = [
            (datasets.is_empty(), note!("a comparison needs a data set")),
            (datasets.len() > 1 && !self.maps.is_empty(), note!("{} needs a single data set", Setting::Map)),
            (
                self.methods.as_ref().is_some_and(Vec::is_empty)
                    && self.maps.is_empty()
                    && self.customs.is_empty(),
                note!("there is no method or map to compare"),
            ),
            (
                self.dims.as_ref().is_some_and(|dims| dims.first().is_none_or(|&first| first == 0)),
                note!("{} must list dimensions from 1", Setting::Dims),
            ),
            (
                by.info().quality(0.0).is_none(),
                note!(
                    "{} needs a measure with a quality from which loss can be read, such as q_nx",
                    Setting::By
                ),
            ),
            (
                !(0.0..=1.0).contains(&self.max_loss),
                note!("{} must be from 0 to 1, such as 0.1 for 10%", Setting::MaxLoss),
            ),
            (
                !(1..=MAX_REPEATS).contains(&self.repeats),
                note!("{} must be from 1 to 1000", Setting::Repeats),
            ),
            (
                self.holdout.is_some_and(|share| !(share > 0.0 && share < 1.0)),
                note!("{} must be between 0 and 1, such as 0.2", Setting::Holdout),
            ),
            (
                self.holdout.is_some() && !by.info().on_ranks,
                note!(
                    "under {}, {} needs a measure built on ranks, such as q_nx",
                    Setting::Holdout,
                    Setting::By
                ),
            ),
            (
                self.tune.is_some_and(|trials| !(1..=crate::tuning::MAX_TRIALS).contains(&trials)),
                note!("{} must be from 1 to 10000", Setting::Tune),
            ),
            (self.clusters == 0, note!("{} must be at least 1", Setting::Clusters)),
            (
                self.trend[0] <= self.trend[1] || self.trend[1] == 0,
                note!("{} must go from more dimensions to fewer, such as 3,2", Setting::Trend),
            ),
            (
                matches!(self.threshold, Threshold::Fixed(at) if !(-1.0..=1.0).contains(&at)),
                note!("{} must be from -1 to 1", Setting::Threshold),
            ),
        ];
        faults.into_iter().find(|fault| fault.0).map(|fault| fault.1)
    }
}
