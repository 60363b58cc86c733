//! What a study will run on one data set: its competitors, dimensions and measures.

use super::cell::{CellSpec, Fingerprint, MapSource};
use super::competitor::{Competitor, CompetitorKind, competitors};
use super::cost::MAX_DIMS;
use super::evaluate::CellInputs;
use super::options::{Effort, Study};
use super::store::load_or_compute;
use super::task::{BoundTask, Strategy, Task};
use crate::data::intrinsic;
use crate::error::{Result, ensure};
use crate::exec::executor::AsText;
use crate::measures::facts::{Ceiling, Vote};
use crate::note;
use crate::note::{Note, Setting};
use crate::scoring::plan::Plan;
use crate::space::Space;
use crate::{Dataset, DimensionScaling, Matrix, MeasureSpec, Metric, Run, Sampling, Scoring, Tuning};
use serde::Serialize;
use std::collections::BTreeSet;

/// The patch measures' proven accuracy in a study, which scores too many maps to afford the usual one.
const PATCH_TOLERANCE: f64 = 1e-6;
/// A nested method gets every measure in every dimension while rows² × dimensions is at most this.
const MAX_WORK_FOR_EVERY_DIMENSION: usize = 12_000_000;

pub(super) struct Design<'a> {
    pub data: &'a Dataset,
    pub competitors: Vec<Competitor<'a>>,
    /// The rising dimensions at which every method is run.
    pub grid: Vec<usize>,
    /// Whether dimensions between the grid's are tried, to find the least that is enough.
    pub searches: bool,
    /// The effort, if methods are raced, and so leave out the grid's dimensions that cannot change the verdict.
    pub race: Option<Effort>,
    pub intrinsic_dimension: Option<usize>,
    /// The measure that decides the verdict.
    pub by: MeasureSpec,
    pub max_loss: f64,
    /// The measures that were asked for come first in the plan; then come the stand-ins.
    pub plan: Plan,
    /// The measures of the guarded ranking.
    pub guarded_measures: Vec<MeasureSpec>,
    pub notes: Vec<Note>,
    /// How many of the plan's measures were asked for.
    asked: usize,
    /// The most dimensions that the training rows span.
    pub full_dims: usize,
    /// Whether curves and tables are kept at every dimension.
    all_tables: bool,
    repeats: usize,
    pub fingerprint: Fingerprint,
}

/// All that the parameters which tuning finds for a method depend on.
#[derive(Serialize)]
struct TuningKey<'a> {
    data: Fingerprint,
    method: &'a str,
    dims: usize,
    trials: usize,
    by: &'a str,
    k: Option<usize>,
    map_metric: Metric,
    sampling: Sampling,
    holdout: Option<f64>,
    seed: u64,
    memory: u64,
}

impl<'a> Design<'a> {
    /// `data` is one of this many `datasets`. Several are compared by whole curves, so they have no race.
    pub fn new(
        study: &'a Study,
        data: &'a Dataset,
        datasets: usize,
        by: &MeasureSpec,
        run: &Run,
    ) -> Result<Self> {
        let plan = scoring_plan(study, data, by, run)?;
        let (asked, guarded_measures) = (plan.measures.len(), guarded_measures(&plan.measures)?);
        let (intrinsic_dimension, mut notes) = intrinsic_dimension(study, data, run)?;
        notes.extend(unreachable_budget(by, by.k().unwrap_or(plan.k), data.rows(), study.max_loss));
        notes.extend(study.holdout.and_then(|_| data.learnt_from_all_rows()));
        let competitors = competitors(study, data, &mut notes)?;

        let full_dims = data.space.width().unwrap_or(MAX_DIMS).min(plan.training(&data.space).len() - 1);
        let (top, given) = (full_dims.min(MAX_DIMS), study.maps.iter().map(|(_, map)| map.columns()));
        let grid = match &study.dims {
            Some(dims) => dims.clone(),
            None if competitors.iter().all(Competitor::is_given) => {
                Vec::from_iter(BTreeSet::from_iter(given))
            }
            None if study.paper => (2.min(top)..=top).collect(),
            None => default_grid(intrinsic_dimension, top, given),
        };
        for (name, map) in &study.maps {
            plan.space_of(map.clone()).map_err(|error| error.about(name))?;
        }
        let searches = study.dims.is_none() && !study.paper;
        let races = searches && study.methods.is_none() && datasets == 1 && study.effort != Effort::Full;
        let mut design = Self {
            data,
            competitors,
            grid,
            searches,
            race: races.then_some(study.effort),
            intrinsic_dimension,
            by: by.clone(),
            max_loss: study.max_loss,
            plan: plan.with(guarded_measures.clone()),
            guarded_measures,
            notes,
            asked,
            full_dims,
            all_tables: study.dims.is_some(),
            repeats: study.repeats,
            fingerprint: fingerprint(data)?,
        };
        if let Some(trials) = study.tune {
            design.tune(study, trials, run)?;
        }
        Ok(design)
    }

    /// Gives each method its best parameters. One that cannot be fitted is left for its cells to say why.
    fn tune(&mut self, study: &Study, trials: usize, run: &Run) -> Result<()> {
        let Scoring { k, map_metric, sampling, measures: _, pointwise: _ } = study.scoring;
        let scoring = Scoring { k, map_metric, sampling, ..Scoring::new() };
        let tuning = Tuning::new().trials(trials).by(self.by.clone()).scoring(scoring);
        let (dims, training) = (self.lowest(), self.plan.training(&self.data.space));
        for competitor in &mut self.competitors {
            let Some(method) = competitor.method().filter(|method| !method.info().ranges.is_empty()) else {
                continue;
            };
            let key = TuningKey {
                data: self.fingerprint,
                method: method.as_str(),
                dims,
                trials,
                by: self.by.as_str(),
                k,
                map_metric,
                sampling,
                holdout: study.holdout,
                seed: run.seed,
                memory: run.memory,
            };
            let search = || tuning.search(training, method, dims, run).ok();
            let best = || search().filter(|tuned| tuned.trials.len() > 1).map(|tuned| tuned.best.method);
            if let Some(spec) =
                load_or_compute(study.store.as_deref().filter(|_| !self.by.is_custom()), &key, best)?
            {
                (competitor.kind, competitor.tuned) = (CompetitorKind::Method(spec.parse()?), true);
            }
        }
        Ok(())
    }

    /// The measures that were asked for.
    pub fn asked(&self) -> &[MeasureSpec] {
        &self.plan.measures[..self.asked]
    }

    /// The rows that the methods are fitted on.
    pub fn training(&self) -> &Space {
        self.plan.training(&self.data.space)
    }

    pub fn competitor(&self, name: &str) -> Option<&Competitor<'a>> {
        self.competitors.iter().find(|competitor| competitor.name == name)
    }

    /// A method that sees the labels can win only on rows whose labels it has not seen.
    pub fn can_win(&self, competitor: &Competitor) -> bool {
        self.plan.holdout.is_some() || !competitor.is_supervised()
    }

    /// The lowest dimension that is run, in which the best method is named.
    pub fn lowest(&self) -> usize {
        self.grid[0]
    }

    /// 2, 3, the intrinsic dimension and the top, each moved to the nearest that was run.
    pub fn key_dims(&self) -> [usize; 4] {
        let top = self.data.features().min(self.data.rows() - 1);
        let possible: Vec<usize> = self.grid.iter().copied().filter(|&dims| dims <= top).collect();
        let nearest = |wanted: usize| {
            possible.iter().copied().min_by_key(|dims| dims.abs_diff(wanted)).unwrap_or(self.lowest())
        };
        [2, 3, self.intrinsic_dimension.unwrap_or(3), usize::MAX].map(nearest)
    }

    /// The dimensions at which `competitor` gets every measure.
    pub fn dims_of(&self, competitor: &Competitor) -> Vec<usize> {
        if let CompetitorKind::Given(maps) = &competitor.kind {
            return maps.iter().map(|map| map.columns()).collect();
        }
        let mut dims: BTreeSet<usize> = self.grid.iter().copied().collect();
        if self.searches && competitor.is_nested() {
            // Hundreds of eigenvectors of an n × n matrix would cost more than all else.
            let linear = competitor.is_one_projection() && !self.data.metric.is_dissimilarity();
            let capped = self.full_dims.min(MAX_DIMS);
            let top = if linear { self.full_dims } else { capped };
            if self.data.rows().pow(2) * capped <= MAX_WORK_FOR_EVERY_DIMENSION {
                dims.extend(self.lowest()..=capped);
            }
            let doublings = std::iter::successors(Some(MAX_DIMS.next_power_of_two()), |dims| Some(dims * 2));
            dims.extend(doublings.take_while(|&dims| dims < top));
            dims.insert(top);
        }
        dims.into_iter().collect()
    }

    /// How often `competitor` is run in each dimension. A custom method may have randomness.
    pub fn repeats_of(&self, competitor: &Competitor) -> usize {
        let random = competitor.method().map_or(!competitor.is_given(), |method| method.info().random);
        if random { self.repeats } else { 1 }
    }

    /// The task of one repeat of `competitor` at `dims`. For a given map, that is its one dimension.
    pub fn task(
        &self,
        dataset: usize,
        competitor: &Competitor<'a>,
        dims: Vec<usize>,
        repeat: usize,
        run: &Run,
    ) -> BoundTask<'_> {
        let given = competitor.given(dims[0]);
        let source = match &competitor.kind {
            CompetitorKind::Method(method) => MapSource::Method(AsText(method.clone())),
            CompetitorKind::Custom(_) => MapSource::Custom(competitor.name.clone()),
            CompetitorKind::Given(_) => MapSource::Given(
                blake3::hash(bytemuck::cast_slice(given.map_or(&[][..], Matrix::values))).into(),
            ),
        };
        let template = CellSpec {
            data: self.fingerprint,
            source,
            dims: dims[0],
            repeat,
            seed: run.seed,
            memory: run.memory,
            plan: self.plan.spec(),
            asked: self.asked().iter().map(ToString::to_string).collect(),
            too_slow: false,
            keep_map: false,
        };
        let strategy = Strategy {
            by: AsText(self.by.clone()),
            max_loss: self.max_loss,
            repeats: self.repeats_of(competitor),
            lowest_dims: self.lowest(),
            searches: self.searches,
            all_tables: self.all_tables,
        };
        BoundTask {
            task: Task { name: competitor.name.clone(), template, dims, known: None, bounds: None, strategy },
            inputs: CellInputs { data: self.data, plan: &self.plan, custom: competitor.custom(), given },
            dataset,
        }
    }
}

/// The plan of the measures that were asked for, the deciding one among them.
fn scoring_plan(study: &Study, data: &Dataset, by: &MeasureSpec, run: &Run) -> Result<Plan> {
    let mut scoring = study.scoring.clone();
    if study.paper {
        scoring.measures.get_or_insert_with(MeasureSpec::paper);
    }
    if study.holdout.is_some() {
        let defaults = || MeasureSpec::defaults(data.has_labels()).into_iter();
        scoring
            .measures
            .get_or_insert_with(|| defaults().filter(|measure| measure.info().on_ranks).collect());
    }
    let plan = scoring.study_plan(&data.space, study.holdout, run)?;
    ensure!(
        data.has_labels() || !by.info().needs_labels,
        "{} needs class labels; name their column with {}",
        Setting::By.word(by.as_str()),
        Setting::Label
    );
    Ok(Plan { patch_tolerance: PATCH_TOLERANCE, ..plan }.with([by.clone()]))
}

/// The intrinsic dimension, by the paper's recipe under its settings, and the notes on that estimate.
fn intrinsic_dimension(study: &Study, data: &Dataset, run: &Run) -> Result<(Option<usize>, Vec<Note>)> {
    let (estimate, notes) = if study.paper {
        let dimension = intrinsic::both_estimates(data, DimensionScaling::Variance, run)?;
        (dimension.combined(), dimension.notes)
    } else {
        intrinsic::estimate(data, run)
    };
    Ok((estimate, notes.into_iter().map(Note::from).collect()))
}

/// A warning if not even a perfect map of `n` rows could meet the loss budget.
fn unreachable_budget(by: &MeasureSpec, k: usize, n: usize, max_loss: f64) -> Option<Note> {
    let ceiling = 1.0 - k as f64 / (n - 1) as f64;
    (by.info().facts.ceiling == Ceiling::OneLessChance && ceiling < 1.0 - max_loss).then(|| {
        note!(
            "even a perfect map has an {} of only {ceiling:.3}, so none can meet {}; try {}",
            by.info().id,
            Setting::MaxLoss,
            Setting::By.word("r_nx")
        )
    })
}

/// 2, 3, the intrinsic dimension, the dimensions of given maps, and growing steps to the top.
fn default_grid(intrinsic: Option<usize>, top: usize, given: impl Iterator<Item = usize>) -> Vec<usize> {
    let middle = intrinsic.unwrap_or(3).max(2);
    let below = (middle > 7).then_some(5);
    let above = std::iter::successors(Some(middle), |dims| Some(dims * 2))
        .take_while(|&dims| dims == middle || 4 * dims <= 3 * top);
    let steps = [2, 3, top].into_iter().chain(below).chain(above).chain(given.filter(|&dims| dims > 1));
    steps.map(|dims| dims.min(top)).collect::<BTreeSet<_>>().into_iter().collect()
}

/// The measures with a quality, made blind to the map's scale and each counted once.
fn guarded_measures(measures: &[MeasureSpec]) -> Result<Vec<MeasureSpec>> {
    let has = |id: &str| measures.iter().any(|measure| measure.info().id == id);
    let mut guarded: Vec<MeasureSpec> = Vec::new();
    for measure in measures.iter().filter(|measure| measure.info().has_quality()) {
        let counted = match measure.info().facts.vote {
            Vote::As(id) => measure.sibling(id)?,
            Vote::UnlessWith(parts) if parts.iter().any(|id| has(id)) => continue,
            Vote::Own | Vote::UnlessWith(_) => {
                measure.info().scale_free.map_or(Ok(measure.clone()), |id| measure.sibling(id))?
            }
        };
        if guarded.iter().all(|known| known.as_str() != counted.as_str()) {
            guarded.push(counted);
        }
    }
    Ok(guarded)
}

fn fingerprint(data: &Dataset) -> Result<Fingerprint> {
    let mut hasher = blake3::Hasher::new();
    hasher.update(super::store::to_text(&(data.metric, data.rows(), data.features()))?.as_bytes());
    hasher.update(bytemuck::cast_slice(data.values().values()));
    let labels = data.space.labels().map_or(&[][..], |labels| &labels.of);
    hasher.update(bytemuck::cast_slice(&Vec::from_iter(
        labels.iter().map(|class| class.unwrap_or(usize::MAX)),
    )));
    Ok(hasher.finalize().into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_grid_grows_to_the_top() {
        assert_eq!(default_grid(Some(8), 30, [10].into_iter()), [2, 3, 5, 8, 10, 16, 30]);
        assert_eq!(default_grid(Some(40), 4, [].into_iter()), [2, 3, 4]);
        assert_eq!(default_grid(None, 1, [].into_iter()), [1]);
    }

    #[test]
    fn the_papers_measures_are_counted_once_and_free_of_scale() {
        let guarded = guarded_measures(&MeasureSpec::paper()).unwrap();
        let ids: Vec<&str> = guarded.iter().map(MeasureSpec::as_str).collect();
        assert_eq!(
            ids,
            [
                "sammon_stress_scaled",
                "mrre",
                "trustworthiness",
                "continuity",
                "r_nx",
                "procrustes_conformal",
                "nieqa_local"
            ]
        );
    }
}
