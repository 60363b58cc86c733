//! A seeded search for a method's best parameters, over the ranges that the registry declares.

use crate::Error;
use crate::error::{Fault, Result};
use crate::exec::executor::AsText;
use crate::exec::random::Stream;
use crate::fit::embedding::{Fitted, check_possible};
use crate::fit::memory::FitMemory;
use crate::methods::SearchRange;
use crate::note;
use crate::scoring::memory::ScoringMemory;
use crate::scoring::options::FOR_MANY_MAPS;
use crate::scoring::plan::Plan;
use crate::scoring::spec::PlanSpec;
use crate::space::Space;
use crate::{Dataset, MeasureSpec, MethodSpec, Run, Score, Scoring, Value};
use rand::RngExt;
use rand::seq::SliceRandom;
use rand_distr::StandardNormal;
use serde::Serialize;
use std::collections::BTreeMap;

pub(crate) const MAX_TRIALS: usize = 10_000;
/// How often a setting that was already tried is drawn again, before the ranges count as used up.
const REDRAWS: usize = 50;

/// A search, before it is run.
///
/// ```
/// use dimloss::{Dataset, Matrix, Run, Tuning};
///
/// let data = Dataset::new(Matrix::from_fn(60, 5, |row, column| ((row * (column + 2)) as f64).sin()))?;
/// let tuned = Tuning::new().trials(8).run(&data, &"isomap".parse()?, 2, &Run::new())?;
/// assert!(tuned.best.score.value >= tuned.trials[0].score.value);
/// # Ok::<(), dimloss::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Tuning {
    trials: usize,
    by: Option<MeasureSpec>,
    scoring: Scoring,
}

/// What a search found.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Tuned {
    /// The measure that decided.
    pub by: String,
    /// The best trial; of equals, the earliest.
    pub best: Trial,
    /// Every trial, from the spec as it was given.
    pub trials: Vec<Trial>,
    /// What a reader of the best score should know.
    pub notes: Vec<String>,
}

/// One setting of the parameters.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Trial {
    /// The method's spec.
    pub method: String,
    /// The score by the measure that decides, or why it has none.
    pub score: Score,
    /// The scores by any other measures that were asked for.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub scores: BTreeMap<String, Score>,
}

impl Default for Tuning {
    fn default() -> Self {
        Self { trials: 20, by: None, scoring: Scoring::new() }
    }
}

impl Tuning {
    /// Twenty trials, judged by `auc_r_nx`.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the most trials.
    pub fn trials(self, trials: usize) -> Self {
        Self { trials, ..self }
    }

    /// Sets the measure that decides.
    pub fn by(self, measure: MeasureSpec) -> Self {
        Self { by: Some(measure), ..self }
    }

    /// Sets k, the maps' metric, the sampling and any further measures.
    pub fn scoring(self, scoring: Scoring) -> Self {
        Self { scoring: scoring.pointwise(false), ..self }
    }

    /// Searches the parameters that `method` leaves unset. The first trial is `method` itself.
    pub fn run(&self, data: &Dataset, method: &MethodSpec, dims: usize, run: &Run) -> Result<Tuned, Error> {
        run.spelt(|| {
            let fit = FitMemory::new(&data.space, method, dims, run);
            let run = fit.hold_tables(run, |budget| self.bytes(fit.under(budget)))?;
            self.search(&data.space, method, dims, &run)
        })
    }

    /// The bytes that the first trial needs, beside the tables.
    pub(crate) fn bytes(&self, fit: FitMemory) -> f64 {
        let plan =
            self.scoring.resolve(fit.table.rows, true, FOR_MANY_MAPS, None).ok().zip(self.measure().ok());
        let Some((plan, by)) = plan else { return fit.demand().total() };
        let measures = self.scoring.measures.iter().flatten().cloned().chain([by]).map(AsText).collect();
        trial_bytes(fit, &PlanSpec { measures, ..plan })
    }

    fn measure(&self) -> Result<MeasureSpec> {
        self.by.clone().map_or_else(|| MeasureSpec::parse("auc_r_nx"), Ok)
    }

    pub(crate) fn search(&self, space: &Space, method: &MethodSpec, dims: usize, run: &Run) -> Result<Tuned> {
        let by = self.measure()?;
        let sign = match by.info().direction() {
            _ if !(1..=MAX_TRIALS).contains(&self.trials) => {
                Err(note!("the trials must be from 1 to {MAX_TRIALS}"))
            }
            Some(direction) => Ok(direction.sign()),
            None => Err(note!("{by} does not say which map is better; try auc_r_nx")),
        };
        let (sign, others) = (sign.map_err(Fault::Usage)?, self.scoring.measures.clone().unwrap_or_default());
        let runner = TrialRunner {
            plan: self.scoring.study_plan(space, None, run)?.only(&by).with(others),
            space,
            dims,
            run: run.for_cell(0),
        };
        run.begin(&format!("tuning {}", method.info().id), self.trials);
        let TrialOutput { trial: first, params: defaults, mut notes } = runner.run(method)?;
        let free: Vec<_> = method.info().ranges.iter().filter(|(name, _)| method.is_free(name)).collect();
        let spec_at = |point: &[f64]| {
            let value = |(&&(name, range), &at): (&&(&str, SearchRange), &f64)| {
                Some((
                    name.into(),
                    range.at(
                        at,
                        defaults.get(name).and_then(Value::as_f64),
                        space.duplicates().distinct.len(),
                    )?,
                ))
            };
            method.with(free.iter().zip(point).filter_map(value).collect())
        };

        let mut sampler = Sampler::new(free.len(), self.trials, run);
        let (mut trials, mut best) = (vec![first], 0);
        while trials.len() < self.trials {
            run.advance(1);
            let drawn = (0..REDRAWS)
                .map(|redraw| sampler.draw(trials.len(), redraw))
                .map(|point| (spec_at(&point), point));
            let is_allowed = |spec: &MethodSpec| runner.check(spec).is_ok();
            let mut fresh = drawn.filter_map(|(spec, point)| Some((spec.ok().filter(is_allowed)?, point)));
            let Some((spec, point)) =
                fresh.find(|(spec, _)| trials.iter().all(|tried| tried.method != spec.as_str()))
            else {
                notes.push(
                    if free.is_empty() {
                        "it has no parameter left to tune"
                    } else {
                        "the ranges hold no more settings"
                    }
                    .into(),
                );
                break;
            };
            let (trial, trial_notes) = runner.run(&spec).map_or_else(
                |error| (Trial::failed(&spec, error.note().spelt(run.spelling)), Vec::new()),
                |output| (output.trial, output.notes),
            );
            let objective = |trial: &Trial| trial.score.value.map(|value| sign * value);
            if objective(&trial) > objective(&trials[best]) {
                (best, notes, sampler.best) = (trials.len(), trial_notes, Some(point));
            }
            trials.push(trial);
        }
        if let Some(reason) = &trials[best].score.reason {
            return Err(Fault::Data(note!("no trial has a {by}: {reason}")));
        }
        Ok(Tuned { by: by.to_string(), best: trials[best].clone(), trials, notes })
    }
}

impl Trial {
    fn failed(spec: &MethodSpec, reason: String) -> Self {
        let score = Score { value: None, quality: None, interval: None, reason: Some(reason) };
        Self { method: spec.to_string(), score, scores: BTreeMap::new() }
    }
}

/// Fits and scores one spec after another. The plan's first measure decides.
struct TrialRunner<'a> {
    plan: Plan,
    space: &'a Space,
    dims: usize,
    run: Run,
}

/// A trial, with its resolved parameters and its notes.
struct TrialOutput {
    trial: Trial,
    params: BTreeMap<String, Value>,
    notes: Vec<String>,
}

/// The bytes that a fit and then its scoring need, beside the tables.
fn trial_bytes(fit: FitMemory, plan: &PlanSpec) -> f64 {
    fit.demand_then(ScoringMemory::new(plan, fit.table, &[fit.dims], fit.budget).full()).total()
}

impl TrialRunner<'_> {
    /// Refuses a spec that cannot be fitted and scored.
    fn check(&self, spec: &MethodSpec) -> Result<()> {
        check_possible(self.space, spec, self.dims)?;
        let (fit, plan) = (FitMemory::new(self.space, spec, self.dims, &self.run), self.plan.spec());
        self.run.admit(&fit.name(), |budget| trial_bytes(fit.under(budget), &plan))
    }

    fn run(&self, spec: &MethodSpec) -> Result<TrialOutput> {
        self.check(spec)?;
        let beside_fit = self.run.holding(FitMemory::new(self.space, spec, self.dims, &self.run).kept());
        let fitted = Fitted::new(self.space, spec, self.dims, &self.run)?;
        let map = fitted.cut(self.dims, self.run.spelling);
        let (mut found, score) =
            self.plan.score_one(self.space, map.coordinates, fitted.transform.parametric(), &beside_fit)?;
        found.scores.remove(self.plan.measures[0].as_str());
        Ok(TrialOutput {
            trial: Trial { method: spec.to_string(), score, scores: found.scores },
            params: map.params,
            notes: [map.notes, found.notes].concat(),
        })
    }
}

/// Draws points of the unit cube: for half the trials from a Latin hypercube, and then ever closer to
/// the best so far.
struct Sampler {
    /// For each axis, the slice that each early trial falls in.
    slices: Vec<Vec<usize>>,
    trials: usize,
    /// The point of the best trial, unless that is still the spec as it was given.
    best: Option<Vec<f64>>,
    rng: rand_chacha::ChaCha8Rng,
}

impl Sampler {
    fn new(axes: usize, trials: usize, run: &Run) -> Self {
        let (mut rng, mut slices) =
            (run.rng(Stream::Tuning), vec![(0..trials / 2).collect::<Vec<_>>(); axes]);
        slices.iter_mut().for_each(|axis| axis.shuffle(&mut rng));
        Self { slices, trials, best: None, rng }
    }

    fn draw(&mut self, trial: usize, redraw: usize) -> Vec<f64> {
        let spread = 0.3 * (1.0 - trial as f64 / self.trials as f64) + 0.02 * (1 + redraw) as f64;
        let coordinate = |(axis, slices): (usize, &Vec<usize>)| match (slices.get(trial - 1), &self.best) {
            (Some(&slice), _) if redraw == 0 => {
                (slice as f64 + self.rng.random::<f64>()) / slices.len() as f64
            }
            (None, Some(best)) => {
                (best[axis] + spread * self.rng.sample::<f64, _>(StandardNormal)).clamp(0.0, 1.0)
            }
            _ => self.rng.random(),
        };
        self.slices.iter().enumerate().map(coordinate).collect()
    }
}
