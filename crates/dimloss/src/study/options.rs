//! A study as the caller asks for it, and the checks of its settings.

use super::custom::CustomMethod;
use super::store::CellStore;
use crate::error::{Fault, Result};
use crate::note;
use crate::note::{Note, Setting};
use crate::{Dataset, Error, Matrix, MeasureSpec, MethodSpec, Scoring};
use serde::{Deserialize, Serialize};
use std::collections::{HashMap, HashSet};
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

/// How much a comparison tries unasked. Methods and dimensions that are named are always run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Effort {
    /// A few fast methods in the lowest dimension, and the linear ones in as many as they need.
    Quick,
    /// Every method that suits the size in the lowest dimension, and in more only where that is cheap or is likely
    /// to give a smaller map.
    #[default]
    Normal,
    /// Every default method at any size, each on a ladder of dimensions.
    Full,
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
    pub(super) methods: Option<Vec<MethodSpec>>,
    pub(super) dims: Option<Vec<usize>>,
    pub(super) effort: Effort,
    pub(super) scoring: Scoring,
    pub(super) by: Option<MeasureSpec>,
    pub(super) focus: Option<String>,
    pub(super) max_loss: f64,
    pub(super) repeats: usize,
    pub(super) holdout: Option<f64>,
    pub(super) tune: Option<usize>,
    pub(super) paper: bool,
    pub(super) maps: Vec<(String, Matrix)>,
    pub(super) customs: Vec<(String, Arc<dyn CustomMethod>)>,
    pub(super) threshold: Threshold,
    pub(super) clusters: usize,
    pub(super) trend: [usize; 2],
    pub(super) store: Option<Arc<dyn CellStore>>,
    /// What findings call the rows, by the name of their data set.
    pub(super) row_names: HashMap<String, Vec<String>>,
}

impl Default for Study {
    fn default() -> Self {
        Self {
            methods: None,
            dims: None,
            effort: Effort::Normal,
            scoring: Scoring::new(),
            by: None,
            focus: None,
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
            row_names: HashMap::new(),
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

    /// Sets how much is tried beyond what is named.
    pub fn effort(self, effort: Effort) -> Self {
        Self { effort, ..self }
    }

    /// Sets the measures, k, the maps' metric and the sampling.
    pub fn scoring(self, scoring: Scoring) -> Self {
        Self { scoring: scoring.pointwise(false), ..self }
    }

    /// Sets the measure that decides the verdict; by default `q_nx`.
    pub fn by(self, measure: MeasureSpec) -> Self {
        Self { by: Some(measure), ..self }
    }

    /// Tests this method against each of the others, over the data sets.
    pub fn focus(self, method: impl Into<String>) -> Self {
        Self { focus: Some(method.into()), ..self }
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
    pub fn custom(mut self, name: impl Into<String>, method: Arc<dyn CustomMethod>) -> Self {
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

    /// Has the findings call the rows of a data set by these `names`, and not by their numbers from 1.
    #[doc(hidden)]
    pub fn row_names(mut self, dataset: &str, names: Vec<String>) -> Self {
        self.row_names.insert(dataset.into(), names);
        self
    }

    /// Refuses settings that contradict one another. [`Self::run`] does this first.
    pub fn check(&self, datasets: &[Dataset]) -> Result<(), Error> {
        let spelling = datasets.first().map(|data| data.spelling).unwrap_or_default();
        self.validate(datasets).map_err(|fault| fault.spelt(spelling))
    }

    pub(super) fn validate(&self, datasets: &[Dataset]) -> Result<()> {
        self.fault(datasets, &self.deciding_measure()?).map_or(Ok(()), |fault| Err(Fault::Usage(fault)))
    }

    pub(super) fn deciding_measure(&self) -> Result<MeasureSpec> {
        self.by.clone().map_or_else(|| MeasureSpec::parse("q_nx"), Ok)
    }

    /// The first thing that is wrong with the settings.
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
                !by.info().has_quality(),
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
        faults.into_iter().find_map(|(holds, note)| holds.then_some(note))
    }
}
