//! How maps are to be scored against their data.

pub mod diagnosis;
pub(crate) mod holdout;
pub(crate) mod plan;
pub(crate) mod scores;
pub(crate) mod ties;
pub(crate) mod topics;

use crate::Error;
use crate::error::{Fault, Result, ensure};
use crate::exec::random::Stream;
use crate::note;
use crate::note::Setting;
use crate::scoring::holdout::Holdout;
use crate::scoring::plan::Plan;
use crate::scoring::ties::Entrant;
use crate::space::Space;
use crate::{Dataset, Matrix, MeasureSpec, Metric, Run, Scores};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

pub(crate) const DEFAULT_K: usize = 7;
/// Up to this many rows, all are scored by default.
pub(crate) const EXACT_UP_TO: usize = 20_000;
/// Enough that a share between 0 and 1 always has an interval under 0.03 wide.
const DEFAULT_SAMPLE: usize = 5_000;
/// The same two sizes for a study.
const IN_A_STUDY: [usize; 2] = [5_000, 2_000];
/// Fewer rows than this give no trustworthy interval.
const LEAST_SAMPLE: usize = 30;

/// Which rows are scored. Each is always ranked against all the rows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Sampling {
    /// All rows up to 20,000, and 5,000 of a larger table. A study, which scores many maps, takes all
    /// rows up to 5,000, and 2,000 of more.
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
        run.spelt(|| self.score(data, maps, run))
    }

    fn score(&self, data: &Dataset, maps: &[(&str, &Matrix)], run: &Run) -> Result<Scores> {
        let plan = Plan { curves: true, ..self.plan(&data.space, run)? };
        let spaces =
            maps.iter().map(|&(name, map)| plan.space_of(map.clone()).map_err(|error| error.about(name)));
        let spaces = spaces.collect::<Result<Vec<_>>>()?;
        let mut scored = plan.score(&data.space, &spaces.iter().collect::<Vec<_>>(), None, run)?;
        scored.iter_mut().zip(maps).for_each(|(scores, (name, _))| scores.name = (*name).into());
        let entrants: Vec<Entrant> = scored
            .iter()
            .map(|map| Entrant { name: &map.name, repeats: vec![(&map.scores, &map.groups)] })
            .collect();
        let leads = plan.measures.iter().filter_map(|measure| ties::lead(measure, None, &entrants)).collect();
        Ok(Scores { k: plan.k, chance: plan.chance(&data.space), maps: scored, leads })
    }

    pub(crate) fn plan(&self, data: &Space, run: &Run) -> Result<Plan> {
        self.settle(data, [EXACT_UP_TO, DEFAULT_SAMPLE], None, run)
    }

    /// The plan of a study, which may hold out a `share` of the rows.
    pub(crate) fn study_plan(&self, data: &Space, share: Option<f64>, run: &Run) -> Result<Plan> {
        let holdout = share.map(|share| Holdout::new(data, share, run)).transpose()?;
        Ok(Plan { repeated: true, ..self.settle(data, IN_A_STUDY, holdout, run)? })
    }

    fn settle(
        &self,
        data: &Space,
        [exact_up_to, sample]: [usize; 2],
        holdout: Option<Holdout>,
        run: &Run,
    ) -> Result<Plan> {
        let scored = holdout.as_ref().map_or(0..data.len(), Holdout::held);
        let n = holdout.as_ref().map_or(data.len(), |holdout| holdout.training.len() + 1);
        let k = self.k.unwrap_or(DEFAULT_K.min(n - 2));
        ensure!((1..n).contains(&k), "k must be from 1 to {} here, not {k}", n - 1);
        if !matches!(self.map_metric, Metric::Euclidean | Metric::Cosine) {
            return Err(Fault::Usage("a map's metric must be euclidean or cosine".into()));
        }
        let count = match self.sampling {
            Sampling::Auto if data.len() > exact_up_to => sample,
            Sampling::Rows(count) if count < LEAST_SAMPLE.min(scored.len()) => {
                return Err(Fault::Usage(note!(
                    "{} needs at least {LEAST_SAMPLE} rows to give an interval",
                    Setting::Sample
                )));
            }
            Sampling::Rows(count) => count,
            _ => scored.len(),
        };
        let sample =
            rand::seq::index::sample(&mut run.rng(Stream::Sample), scored.len(), count.min(scored.len()));
        let mut rows: Vec<usize> = sample.into_iter().map(|at| scored.start + at).collect();
        rows.sort_unstable();
        let plan = Plan {
            n: data.len(),
            holdout: holdout.map(Arc::new),
            measures: Vec::new(),
            k,
            shrunk_k: self.k.is_none() && k < DEFAULT_K,
            rows,
            map_metric: self.map_metric,
            exact: self.sampling == Sampling::Exact,
            gap: 1e-10,
            pointwise: self.pointwise,
            curves: false,
            repeated: false,
        };
        Ok(plan.with(self.measures.clone().unwrap_or_else(|| MeasureSpec::defaults(data.labels().is_ok()))))
    }
}
