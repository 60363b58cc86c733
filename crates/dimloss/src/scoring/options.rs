//! How maps are to be scored, as the caller asks for it.

use super::holdout::Holdout;
use super::plan::Plan;
use super::scores::{MapScores, Scores};
use super::spec::PlanSpec;
use super::ties::{self, Candidate, RepeatScores};
use crate::error::{Fault, Result, ensure};
use crate::exec::executor::AsText;
use crate::note;
use crate::note::Setting;
use crate::space::Space;
use crate::{Dataset, Error, Matrix, MeasureSpec, Metric, Run};
use serde::{Deserialize, Serialize};

pub(crate) const DEFAULT_K: usize = 7;
/// Fewer rows than this give no trustworthy interval.
const MIN_SAMPLE: usize = 30;
/// The proven accuracy of the patch measures that iterate.
const PATCH_TOLERANCE: f64 = 1e-10;

/// What [`Sampling::Auto`] does.
pub(crate) struct AutoSample {
    /// Up to this many rows, all are scored.
    pub all_up_to: usize,
    /// How many rows of a larger table are scored.
    size: usize,
    /// Fewer are, though at least [`MIN_AUTO_SAMPLE`], if they would make more pairs than this.
    max_pairs: usize,
}

const MIN_AUTO_SAMPLE: usize = 500;

/// With 5,000 rows, a share between 0 and 1 always has an interval under 0.03 wide.
pub(crate) const FOR_FEW_MAPS: AutoSample =
    AutoSample { all_up_to: 20_000, size: 5_000, max_pairs: usize::MAX };
pub(crate) const FOR_MANY_MAPS: AutoSample =
    AutoSample { all_up_to: 5_000, size: 2_000, max_pairs: 100_000_000 };

/// Which rows are scored. Each is always ranked against all the rows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Sampling {
    /// All rows up to 20,000, and 5,000 of a larger table. A study, which scores many maps, takes all
    /// rows up to 5,000, 2,000 of up to 50,000, and then ever fewer down to 500.
    #[default]
    Auto,
    /// All rows and all pairs; what would need too much memory is refused.
    Exact,
    /// A seeded sample of this many rows.
    Rows(usize),
}

/// How maps are to be scored.
///
/// ```
/// use dimloss::{Dataset, Matrix, Run, Scoring};
///
/// // The map swaps the last two of four points on a line, so both lose their nearest neighbour.
/// let data = Dataset::new(Matrix::new(4, 1, vec![0.0, 1.0, 3.0, 7.0])?)?;
/// let map = Matrix::new(4, 1, vec![0.0, 1.0, 7.0, 3.0])?;
/// let scoring = Scoring::new().measures(vec!["q_nx".parse()?]).k(1).pointwise(true);
/// let scores = scoring.run(&data, &[("swapped", &map)], &Run::new())?;
/// assert_eq!(scores.maps[0].scores["q_nx"].value, Some(0.5));
/// assert_eq!(scores.maps[0].rows[3].missing_neighbors, [2]);
/// # Ok::<(), dimloss::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Scoring {
    pub(crate) measures: Option<Vec<MeasureSpec>>,
    pub(crate) k: Option<usize>,
    pub(crate) map_metric: Metric,
    pub(crate) sampling: Sampling,
    pub(crate) pointwise: bool,
}

/// The run in which a table and the caller's maps of it count against the budget.
pub(crate) fn holding_inputs(data: &Dataset, maps: &[(&str, &Matrix)], run: &Run) -> Run {
    run.holding(
        data.space.bytes() + maps.iter().map(|(_, map)| size_of_val(map.values()) as f64).sum::<f64>(),
    )
}

pub(crate) fn dims_of(maps: &[(&str, &Matrix)]) -> Vec<usize> {
    maps.iter().map(|(_, map)| map.columns()).collect()
}

impl Scoring {
    /// The default measures, at k = 7.
    pub fn new() -> Self {
        Self::default()
    }

    /// Chooses the measures.
    pub fn measures(self, measures: Vec<MeasureSpec>) -> Self {
        Self { measures: Some(measures), ..self }
    }

    /// Sets the neighbourhood size, from 1 to n − 1.
    pub fn k(self, k: usize) -> Self {
        Self { k: Some(k), ..self }
    }

    /// Measures distance in the maps as [`Metric::Euclidean`] or [`Metric::Cosine`].
    pub fn map_metric(self, map_metric: Metric) -> Self {
        Self { map_metric, ..self }
    }

    /// Chooses which rows are scored.
    pub fn sampling(self, sampling: Sampling) -> Self {
        Self { sampling, ..self }
    }

    /// Also reports each scored row's own terms and its false and missing neighbours.
    pub fn pointwise(self, pointwise: bool) -> Self {
        Self { pointwise, ..self }
    }

    /// Scores named maps, which share all the work on the data. Row i of a map is row i of the data.
    pub fn run(&self, data: &Dataset, maps: &[(&str, &Matrix)], run: &Run) -> Result<Scores, Error> {
        run.spelt(|| self.score(data, maps, &holding_inputs(data, maps, run)))
    }

    fn score(&self, data: &Dataset, maps: &[(&str, &Matrix)], run: &Run) -> Result<Scores> {
        let plan = Plan { curves: true, ..self.plan(&data.space, run)? };
        plan.make_room(&data.space, &dims_of(maps), run)?;
        let spaces =
            maps.iter().map(|&(name, map)| plan.space_of(map.clone()).map_err(|error| error.about(name)));
        let spaces = spaces.collect::<Result<Vec<_>>>()?;
        let mut scored = plan.score(&data.space, &spaces.iter().collect::<Vec<_>>(), None, run)?;
        scored.iter_mut().zip(maps).for_each(|(scores, (name, _))| scores.name = (*name).into());
        let candidates: Vec<Candidate> = scored
            .iter()
            .map(|MapScores { name, scores, group_means, .. }| Candidate {
                name,
                repeats: vec![RepeatScores { scores, group_means }],
            })
            .collect();
        let leads =
            plan.measures.iter().filter_map(|measure| ties::lead(measure, None, &candidates)).collect();
        Ok(Scores { k: plan.k, chance: plan.chance(&data.space, run), maps: scored, leads })
    }

    /// The plan for scoring a few maps.
    pub(crate) fn plan(&self, data: &Space, run: &Run) -> Result<Plan> {
        let spec = self.resolve(data.len(), data.labels().is_ok(), FOR_FEW_MAPS, None)?;
        Ok(Plan { pointwise: self.pointwise, ..Plan::new(&spec, data, run)? })
    }

    /// The plan for scoring many maps in turn, which may hold out a share of the rows.
    pub(crate) fn study_plan(&self, data: &Space, holdout: Option<f64>, run: &Run) -> Result<Plan> {
        let spec = PlanSpec {
            repeated: true,
            ..self.resolve(data.len(), data.labels().is_ok(), FOR_MANY_MAPS, holdout)?
        };
        Ok(Plan { pointwise: self.pointwise, ..Plan::new(&spec, data, run)? })
    }

    /// Checks the settings against a table of this many `rows`, and fills in their defaults.
    pub(crate) fn resolve(
        &self,
        rows: usize,
        has_labels: bool,
        auto: AutoSample,
        holdout: Option<f64>,
    ) -> Result<PlanSpec> {
        let training = holdout.map(|share| Holdout::training_rows(rows, share)).transpose()?;
        let eligible = rows - training.unwrap_or(0);
        let n = training.map_or(rows, |training| training + 1);
        let k = self.k.unwrap_or(DEFAULT_K.min(n - 2));
        ensure!((1..n).contains(&k), "k must be from 1 to {} here, not {k}", n - 1);
        if !matches!(self.map_metric, Metric::Euclidean | Metric::Cosine) {
            return Err(Fault::Usage("a map's metric must be euclidean or cosine".into()));
        }
        let sample_size = match self.sampling {
            Sampling::Auto if rows > auto.all_up_to => {
                (auto.max_pairs / rows).clamp(MIN_AUTO_SAMPLE, auto.size)
            }
            Sampling::Rows(count) if count < MIN_SAMPLE.min(eligible) => {
                return Err(Fault::Usage(note!(
                    "{} needs at least {MIN_SAMPLE} rows to give an interval",
                    Setting::Sample
                )));
            }
            Sampling::Rows(count) => count,
            Sampling::Auto | Sampling::Exact => eligible,
        };
        let measures = self.measures.clone().unwrap_or_else(|| MeasureSpec::defaults(has_labels));
        Ok(PlanSpec {
            measures: measures.into_iter().map(AsText).collect(),
            k,
            shrunk_k: self.k.is_none() && k < DEFAULT_K,
            sample_size: sample_size.min(eligible),
            holdout,
            map_metric: self.map_metric,
            exact: self.sampling == Sampling::Exact,
            patch_tolerance: PATCH_TOLERANCE,
            repeated: false,
        })
    }
}
