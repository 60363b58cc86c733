//! What a study will run on one data set: its contestants, dimensions and measures.

use super::Study;
use super::custom::CustomMethod;
use super::store::remembered;
use crate::data::intrinsic;
use crate::error::{Fault, Result, ensure};
use crate::measures::facts::{Ceiling, Vote};
use crate::note;
use crate::note::{Note, Setting, Topic};
use crate::scoring::plan::Plan;
use crate::space::Space;
use crate::{Dataset, DimensionScaling, Matrix, MeasureSpec, MethodSpec, Run, Scoring, Tuning};
use std::collections::BTreeSet;
use std::sync::Arc;

/// The most dimensions that a method is fitted in, unless it is nested or is told otherwise.
pub(super) const TOP: usize = 100;
/// The patch measures' proven accuracy in a sweep.
const GAP: f64 = 1e-6;

/// A method, or maps made elsewhere, under the name that results give it.
pub(super) struct Contestant<'a> {
    pub name: String,
    pub source: Source<'a>,
    /// Whether its parameters were searched for the best score by the deciding measure.
    pub tuned: bool,
}

pub(super) enum Source<'a> {
    Method(MethodSpec),
    Custom(Arc<dyn CustomMethod>),
    Given(Vec<&'a Matrix>),
}

impl Contestant<'_> {
    pub fn method(&self) -> Option<&MethodSpec> {
        match &self.source {
            Source::Method(method) => Some(method),
            _ => None,
        }
    }

    pub fn custom(&self) -> Option<&dyn CustomMethod> {
        if let Source::Custom(method) = &self.source { Some(&**method) } else { None }
    }

    pub fn is_given(&self) -> bool {
        matches!(self.source, Source::Given(_))
    }

    pub fn is_nested(&self) -> bool {
        self.method().is_some_and(|method| method.info().nested)
    }

    pub fn is_supervised(&self) -> bool {
        self.method().is_some_and(|method| method.info().supervised)
    }
}

pub(super) struct Design<'a> {
    pub data: &'a Dataset,
    pub contestants: Vec<Contestant<'a>>,
    /// The dimensions at which every method is run.
    pub ladder: Vec<usize>,
    /// The most dimensions that a nested linear method is cut to.
    pub nested_top: usize,
    /// Whether dimensions between the ladder's are tried as the verdict needs them.
    pub narrows: bool,
    /// Whether curves and tables are kept at every dimension, not only at 2 and 3.
    pub all_tables: bool,
    pub intrinsic_dimension: Option<usize>,
    pub by: MeasureSpec,
    /// The measures that were asked for come first in the plan; then come the stand-ins.
    pub plan: Plan,
    pub asked: usize,
    /// The measures of the guarded ranking.
    pub summary: Vec<MeasureSpec>,
    pub notes: Vec<Note>,
    pub fingerprint: blake3::Hash,
}

impl<'a> Design<'a> {
    pub fn new(study: &'a Study, data: &'a Dataset, by: &MeasureSpec, run: &Run) -> Result<Self> {
        let mut scoring = study.scoring.clone();
        if study.paper {
            scoring.measures.get_or_insert_with(MeasureSpec::paper);
        }
        if study.holdout.is_some() {
            let on_ranks = || {
                MeasureSpec::defaults(data.has_labels())
                    .into_iter()
                    .filter(|measure| measure.info().on_ranks)
                    .collect()
            };
            scoring.measures.get_or_insert_with(on_ranks);
        }
        let plan =
            Plan { gap: GAP, ..scoring.study_plan(&data.space, study.holdout, run)? }.with([by.clone()]);
        ensure!(
            data.has_labels() || !by.info().needs_labels,
            "{} needs class labels; name their column with {}",
            Setting::By.word(by.as_str()),
            Setting::Label
        );
        let (asked, summary) = (plan.measures.len(), summary_measures(&plan.measures)?);

        let (intrinsic_dimension, notes) = if study.paper {
            let dimension = intrinsic::both_estimates(data, DimensionScaling::Variance, run)?;
            (dimension.combined(), dimension.notes)
        } else {
            let (estimate, note) = intrinsic::estimate(data, run);
            (estimate, Vec::from_iter(note))
        };
        let mut notes: Vec<Note> = notes.into_iter().map(Note::from).collect();
        let ceiling = 1.0 - by.k().unwrap_or(plan.k) as f64 / (data.rows() - 1) as f64;
        if by.info().facts.ceiling == Ceiling::OneLessChance && ceiling < 1.0 - study.max_loss {
            notes.push(note!(
                "even a perfect map has an {} of only {ceiling:.3}, so none can meet {}; try {}",
                by.info().id,
                Setting::MaxLoss,
                Setting::By.word("r_nx")
            ));
        }
        let fitted = plan.holdout.as_ref().map_or(data.rows(), |holdout| holdout.training.len());
        let widest = data.space.width().unwrap_or(TOP).min(fitted - 1);
        let top = widest.min(TOP);
        let contestants = contestants(study, data, &mut notes)?;
        let given = study.maps.iter().map(|map| map.1.columns());
        let ladder = match &study.dims {
            Some(dims) => dims.clone(),
            None if contestants.iter().all(Contestant::is_given) => {
                Vec::from_iter(BTreeSet::from_iter(given))
            }
            None if study.paper => (2.min(top)..=top).collect(),
            None => ladder(intrinsic_dimension, top, given),
        };
        let narrows = study.dims.is_none() && !study.paper;
        for (name, map) in &study.maps {
            plan.space_of(map.clone()).map_err(|error| error.about(name))?;
        }
        let mut design = Self {
            data,
            contestants,
            nested_top: if narrows { widest } else { 0 },
            ladder,
            narrows,
            all_tables: study.dims.is_some(),
            intrinsic_dimension,
            by: by.clone(),
            plan: plan.with(summary.clone()),
            asked,
            summary,
            notes,
            fingerprint: fingerprint(data),
        };
        if let Some(trials) = study.tune {
            design.tune(study, trials, run)?;
        }
        Ok(design)
    }

    /// Gives each method its best parameters. One that cannot be fitted is left for its cells to say why.
    fn tune(&mut self, study: &Study, trials: usize, run: &Run) -> Result<()> {
        let scoring = Scoring { measures: None, ..study.scoring.clone() };
        let tuning = Tuning::new().trials(trials).by(self.by.clone()).scoring(scoring);
        for at in 0..self.contestants.len() {
            let Some(method) =
                self.contestants[at].method().filter(|method| !method.info().ranges.is_empty())
            else {
                continue;
            };
            let inputs =
                (self.fingerprint, &tuning, method, self.lowest(), study.holdout, run.seed, run.memory);
            let search = || tuning.search(self.training(), method, self.lowest(), run).ok();
            let best = || search().filter(|tuned| tuned.trials.len() > 1).map(|tuned| tuned.best.method);
            if let Some(spec) = remembered(study.store.as_deref(), inputs, best)? {
                (self.contestants[at].source, self.contestants[at].tuned) =
                    (Source::Method(spec.parse()?), true);
            }
        }
        Ok(())
    }

    pub fn asked(&self) -> &[MeasureSpec] {
        &self.plan.measures[..self.asked]
    }

    /// The rows that the methods are fitted on.
    pub fn training(&self) -> &Space {
        self.plan.holdout.as_ref().map_or(&self.data.space, |holdout| &holdout.training)
    }

    /// A method that sees the labels can win only on rows whose labels it has not seen.
    pub fn can_win(&self, contestant: &Contestant) -> bool {
        self.plan.holdout.is_some() || !contestant.is_supervised()
    }

    pub fn lowest(&self) -> usize {
        self.ladder[0]
    }

    /// 2, 3, the intrinsic dimension and the top, each moved to the nearest that was run.
    pub fn key_dims(&self) -> [usize; 4] {
        let top = self.data.features().min(self.data.rows() - 1);
        let run: Vec<usize> = self.ladder.iter().copied().filter(|&dims| dims <= top).collect();
        let nearest = |wanted: usize| {
            run.iter().copied().min_by_key(|dims| dims.abs_diff(wanted)).unwrap_or(self.lowest())
        };
        [2, 3, self.intrinsic_dimension.unwrap_or(3), usize::MAX].map(nearest)
    }

    /// The dimensions at which `contestant` gets every measure.
    pub fn dims_of(&self, contestant: &Contestant) -> Vec<usize> {
        if let Source::Given(maps) = &contestant.source {
            return maps.iter().map(|map| map.columns()).collect();
        }
        let mut dims: BTreeSet<usize> = self.ladder.iter().copied().collect();
        if self.narrows && contestant.is_nested() {
            // Hundreds of eigenvectors of an n × n matrix would cost more than all else.
            let linear = contestant.method().is_some_and(|method| method.info().linear);
            let top = if linear { self.nested_top } else { self.nested_top.min(TOP) };
            let small = self.data.rows().pow(2) * top.min(TOP) <= 12_000_000;
            dims.extend((self.lowest()..=top.min(TOP)).filter(|_| small));
            dims.extend(
                std::iter::successors(Some(128), |dims| Some(dims * 2)).take_while(|&dims| dims < top),
            );
            dims.insert(top);
        }
        dims.into_iter().collect()
    }
}

/// 2, 3, the intrinsic dimension, the dimensions of given maps, and growing steps to the top.
fn ladder(intrinsic: Option<usize>, top: usize, given: impl Iterator<Item = usize>) -> Vec<usize> {
    let middle = intrinsic.unwrap_or(3).max(2);
    let below = (middle > 7).then_some(5);
    let above = std::iter::successors(Some(middle), |dims| Some(dims * 2))
        .take_while(|&dims| dims == middle || 4 * dims <= 3 * top);
    let steps = [2, 3, top].into_iter().chain(below).chain(above).chain(given.filter(|&dims| dims > 1));
    steps.map(|dims| dims.min(top)).collect::<BTreeSet<_>>().into_iter().collect()
}

fn contestants<'a>(study: &'a Study, data: &Dataset, notes: &mut Vec<Note>) -> Result<Vec<Contestant<'a>>> {
    let methods = match &study.methods {
        Some(methods) => methods.clone(),
        None if study.paper => MethodSpec::paper(),
        None => {
            let usable = |info: &crate::MethodInfo| {
                info.default_up_to > 0
                    && (data.has_labels() || !info.supervised)
                    && (data.metric.is_angular() || !info.for_directions)
            };
            let slow = MethodSpec::those(|info| usable(info) && data.rows() > info.default_up_to);
            if !slow.is_empty() {
                let names: Vec<&str> = slow.iter().map(MethodSpec::as_str).collect();
                notes.push(
                    note!(
                        "left out as too slow for {} rows: {}; {} adds them",
                        data.rows(),
                        names.join(", "),
                        Setting::Methods
                    )
                    .about(Topic::MethodsLeftOut),
                );
            }
            MethodSpec::those(|info| usable(info) && data.rows() <= info.default_up_to)
        }
    };
    let mut contestants: Vec<Contestant> = Vec::new();
    for method in methods {
        if contestants.iter().all(|known| known.name != method.as_str()) {
            let name = method.to_string();
            let method =
                if study.paper { method.as_published(&data.space, study.tune.is_some())? } else { method };
            let source = Source::Method(method);
            contestants.push(Contestant { name, source, tuned: false });
        }
    }
    for (name, method) in &study.customs {
        if contestants.iter().any(|known| &known.name == name) {
            return Err(Fault::Usage(note!("two methods are named \"{name}\"; rename yours")));
        }
        contestants.push(Contestant {
            name: name.clone(),
            source: Source::Custom(method.clone()),
            tuned: false,
        });
    }
    for (name, map) in &study.maps {
        match contestants.iter_mut().find(|known| &known.name == name).map(|known| &mut known.source) {
            Some(Source::Given(maps)) => maps.push(map),
            Some(_) => {
                return Err(Fault::Usage(note!(
                    "the map \"{name}\" has the name of a method in the comparison; call it \"my_{name}\", say"
                )));
            }
            None => contestants.push(Contestant {
                name: name.clone(),
                source: Source::Given(vec![map]),
                tuned: false,
            }),
        }
    }
    Ok(contestants)
}

/// The measures with a quality, made blind to the map's scale and each counted once.
fn summary_measures(measures: &[MeasureSpec]) -> Result<Vec<MeasureSpec>> {
    let has = |id: &str| measures.iter().any(|measure| measure.info().id == id);
    let mut summary: Vec<MeasureSpec> = Vec::new();
    for measure in measures.iter().filter(|measure| measure.info().quality(0.0).is_some()) {
        let counted = match measure.info().facts.vote {
            Vote::As(id) => measure.sibling(id)?,
            Vote::UnlessWith(parts) if parts.iter().any(|id| has(id)) => continue,
            Vote::Own | Vote::UnlessWith(_) => {
                measure.info().scale_free.map_or(Ok(measure.clone()), |id| measure.sibling(id))?
            }
        };
        if summary.iter().all(|known| known.as_str() != counted.as_str()) {
            summary.push(counted);
        }
    }
    Ok(summary)
}

fn fingerprint(data: &Dataset) -> blake3::Hash {
    let mut hasher = blake3::Hasher::new();
    hasher.update(format!("{:?} {} {}", data.metric, data.rows(), data.features()).as_bytes());
    hasher.update(bytemuck::cast_slice(data.values().values()));
    hasher.update(bytemuck::cast_slice(data.space.labels().map_or(&[][..], |labels| &labels.of)));
    hasher.finalize()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_ladder_grows_to_the_top() {
        assert_eq!(ladder(Some(8), 30, [10].into_iter()), [2, 3, 5, 8, 10, 16, 30]);
        assert_eq!(ladder(Some(40), 4, [].into_iter()), [2, 3, 4]);
        assert_eq!(ladder(None, 1, [].into_iter()), [1]);
    }

    #[test]
    fn the_papers_measures_are_counted_once_and_free_of_scale() {
        let summary = summary_measures(&MeasureSpec::paper()).unwrap();
        let ids: Vec<&str> = summary.iter().map(MeasureSpec::as_str).collect();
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
