//! Applies the measures to the maps of one data set.

mod chance;
mod labelled;

use super::holdout::Holdout;
use super::isometry::is_isometric;
use super::memory::ScoringMemory;
use super::scores::{MapScores, RowScores, Score};
use super::spec::PlanSpec;
use super::{remote, ties};
use crate::data::checks;
use crate::error::{Because, Fault, Result, ensure};
use crate::exec::executor::AsText;
use crate::exec::random::Stream;
use crate::measures::engine::needs::Needs;
use crate::measures::engine::pass;
use crate::measures::engine::rank_stats::{RankStats, RankedNeighbor};
use crate::measures::input::{MeasureInput, MeasureOutput, ScoredRows};
use crate::note;
use crate::note::{Note, Setting, Spelling, Topic};
use crate::space::Space;
use crate::space::size::TableSize;
use crate::transform::parametric::ParametricMap;
use crate::{Matrix, MeasureSpec, Metric, Run, Value};
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

/// What is needed to score maps of one data set. Fields that a [`PlanSpec`] has too mean the same.
#[derive(Clone)]
pub(crate) struct Plan {
    /// The number of rows in the data.
    pub n: usize,
    pub holdout: Option<Arc<Holdout>>,
    pub measures: Vec<MeasureSpec>,
    pub k: usize,
    pub shrunk_k: bool,
    /// The rows that are scored. With a hold-out, they index [`Holdout::sorted`].
    pub rows: Vec<usize>,
    pub map_metric: Metric,
    pub exact: bool,
    pub patch_tolerance: f64,
    pub repeated: bool,
    /// Whether to report each scored row's own results.
    pub pointwise: bool,
    /// Whether to add the rank curves when whole rows are sorted anyway.
    pub curves: bool,
}

/// Checks a map of a table of this many `rows`, and prepares it for its `metric`.
pub(crate) fn map_space(mut map: Matrix, rows: usize, metric: crate::Metric) -> Result<Space> {
    ensure!(map.rows() == rows, "it has {} rows, and the data has {}", map.rows(), rows);
    ensure!(map.columns() > 0, "it has no columns");
    checks::check_finite(&map)?;
    crate::data::metric::normalise_and_merge(&mut map, metric)?;
    checks::check_magnitude(&map, &Note::default())?;
    Ok(Space::euclidean(map))
}

impl Plan {
    pub fn new(spec: &PlanSpec, data: &Space, run: &Run) -> Result<Self> {
        let holdout = spec.holdout.map(|share| Holdout::new(data, share, run)).transpose()?;
        let eligible = holdout.as_ref().map_or(0..data.len(), Holdout::held);
        let sample = rand::seq::index::sample(&mut run.rng(Stream::Sample), eligible.len(), spec.sample_size);
        let mut rows: Vec<usize> = sample.into_iter().map(|at| eligible.start + at).collect();
        rows.sort_unstable();
        let plan = Self {
            n: data.len(),
            holdout: holdout.map(Arc::new),
            measures: Vec::new(),
            k: spec.k,
            shrunk_k: spec.shrunk_k,
            rows,
            map_metric: spec.map_metric,
            exact: spec.exact,
            patch_tolerance: spec.patch_tolerance,
            repeated: spec.repeated,
            pointwise: false,
            curves: false,
        };
        Ok(plan.with(spec.measures.iter().map(|measure| measure.0.clone())))
    }

    /// What makes this plan again, but for `pointwise` and `curves`, which change no score.
    pub fn spec(&self) -> PlanSpec {
        PlanSpec {
            measures: self.measures.iter().cloned().map(AsText).collect(),
            k: self.k,
            shrunk_k: self.shrunk_k,
            sample_size: self.rows.len(),
            holdout: self.holdout.as_ref().map(|holdout| holdout.share),
            map_metric: self.map_metric,
            exact: self.exact,
            patch_tolerance: self.patch_tolerance,
            repeated: self.repeated,
        }
    }

    /// Adds those of `measures` that are not there yet.
    pub fn with(mut self, measures: impl IntoIterator<Item = MeasureSpec>) -> Self {
        for measure in measures {
            if self.measures.iter().all(|known| known.as_str() != measure.as_str()) {
                self.measures.push(measure);
            }
        }
        self
    }

    /// The bytes of the copies that the plan keeps of the table.
    pub fn bytes(&self) -> f64 {
        let split =
            self.holdout.as_ref().map_or(0.0, |holdout| holdout.training.bytes() + holdout.sorted.bytes());
        split + size_of_val(&self.rows[..]) as f64
    }

    pub fn only(&self, measure: &MeasureSpec) -> Self {
        Self { measures: vec![measure.clone()], ..self.clone() }
    }

    /// The rows of `data` that methods are fitted on.
    pub fn training<'a>(&'a self, data: &'a Space) -> &'a Space {
        self.holdout.as_ref().map_or(data, |holdout| &holdout.training)
    }

    /// How many points a row is ranked among, itself included.
    fn ranked_among(&self) -> usize {
        self.holdout.as_ref().map_or(self.n, |holdout| holdout.training.len() + 1)
    }

    pub(super) fn can_apply(&self, measure: &MeasureSpec) -> bool {
        self.holdout.is_none() || measure.info().on_ranks
    }

    /// The scored rows of `data`, and the rows that they are ranked among.
    pub fn scored_rows<'a>(&'a self, data: &'a Space, run: &'a Run) -> ScoredRows<'a> {
        let holdout = self.holdout.as_deref();
        ScoredRows {
            data: holdout.map_or(data, |holdout| &holdout.sorted),
            rows: &self.rows,
            training: holdout.map(|holdout| holdout.training.len()),
            run,
        }
    }

    /// What a map that knows nothing of the data would score, by measure.
    pub fn chance(&self, data: &Space, run: &Run) -> BTreeMap<String, f64> {
        let scored = self.scored_rows(data, run);
        let applied = || self.measures.iter().filter(|measure| self.can_apply(measure));
        let by_formula =
            applied().filter_map(|measure| Some((measure.to_string(), measure.chance(&scored, self.k)?)));
        let simulated = applied().filter(|measure| measure.info().has_simulated_chance).cloned().collect();
        by_formula.chain(chance::of_noise(self, simulated, data, run)).collect()
    }

    /// Checks a map, and prepares it for its metric.
    pub fn space_of(&self, map: Matrix) -> Result<Space> {
        map_space(map, self.n, self.map_metric)
    }

    /// Scores `maps` by every measure. `parametric` is the function that made them, if there is one.
    pub fn score(
        &self,
        data: &Space,
        maps: &[&Space],
        parametric: Option<&ParametricMap>,
        run: &Run,
    ) -> Result<Vec<MapScores>> {
        let dims: Vec<usize> = maps.iter().map(|map| map.values().columns()).collect();
        let (run, refusals) = &self.make_room(data, &dims, run)?;
        let sorted: Vec<Space> =
            self.holdout.iter().flat_map(|holdout| maps.iter().map(|map| holdout.sort(map))).collect();
        let (data, maps) = match &self.holdout {
            Some(holdout) => (&holdout.sorted, &sorted.iter().collect::<Vec<_>>()[..]),
            None => (data, maps),
        };
        let needs = self.needs();
        let with_curves = self.curves && (needs.all_ranks || needs.curves);
        let measures = self.clone().with("rank_curves".parse().ok().filter(|_| with_curves)).measures;
        let started = Instant::now();
        let stats =
            rank_stats(data, maps, &self.rows, Needs { curves: needs.curves || with_curves, ..needs }, run)?;
        let seconds_each = started.elapsed().as_secs_f64() / maps.len() as f64;

        // Any other metric rescales the map, which its parametric then no longer describes.
        let parametric = parametric.filter(|_| self.map_metric == Metric::Euclidean);
        let scored = maps.iter().zip(stats).map(|(map, stats)| {
            let input = MeasureInput {
                data,
                map,
                rows: &self.rows,
                stats,
                parametric,
                exact: self.exact,
                patch_tolerance: self.patch_tolerance,
                run,
            };
            let mut scores = MapScores {
                dims: map.values().columns(),
                typed_notes: self.notes(&input, needs),
                seconds: [("shared_pass".into(), seconds_each)].into(),
                rows: self.row_scores(&input),
                ..MapScores::default()
            };
            let mut of_labelled = labelled::outputs(self, &input)?;
            for measure in &measures {
                let started = Instant::now();
                let refusal = || refusals.get(measure.as_str()).cloned().map(Err);
                let output = of_labelled
                    .remove(measure.as_str())
                    .or_else(refusal)
                    .unwrap_or_else(|| self.evaluate(measure, &input));
                record(measure, output, &mut scores, run.spelling);
                scores.seconds.insert(measure.to_string(), started.elapsed().as_secs_f64());
            }
            scores.rows.iter_mut().for_each(|row| row.terms.truncate(self.measures.len()));
            Ok(MapScores { notes: run.spelling.all(&scores.typed_notes), ..scores })
        });
        scored.collect()
    }

    /// The run in which maps of these `dims` are scored, and the refusal of each measure that does not fit.
    /// Any refusal names the budget for all the measures, so that the budget is raised only once.
    pub fn make_room(
        &self,
        data: &Space,
        dims: &[usize],
        run: &Run,
    ) -> Result<(Run, BTreeMap<String, Fault>)> {
        let spec = self.spec();
        let plain = ScoringMemory::new(&spec, TableSize::of(data), dims, run.budget());
        let memory = ScoringMemory { pointwise: self.pointwise, curves: self.curves, ..plain };
        let refusal = |what: &str| run.refusal(what, |budget| memory.under(budget).full().total());
        if memory.least().total() > run.free() {
            return Err(refusal("scoring"));
        }
        let too_large = memory.by_measure().filter(|(_, demand)| demand.total() > run.free());
        let refusals =
            too_large.map(|(measure, _)| (measure.to_string(), refusal("scoring by every measure")));
        Ok((data.make_room(memory.within(run.free()), run), refusals.collect()))
    }

    /// Scores one map, and also gives its score by the first measure.
    pub fn score_one(
        &self,
        data: &Space,
        map: Matrix,
        parametric: Option<&ParametricMap>,
        run: &Run,
    ) -> Result<(MapScores, Score)> {
        let scores = self
            .score(data, &[&self.space_of(map)?], parametric, run)?
            .pop()
            .because("the map was not scored")?;
        let first =
            scores.scores.get(self.measures[0].as_str()).cloned().because("the measure gives no number")?;
        Ok((scores, first))
    }

    /// A map's score by the first measure, and the notes on it.
    pub fn score_by_first(&self, data: &Space, map: &Matrix, run: &Run) -> Result<(Score, Vec<String>)> {
        self.score_one(data, map.clone(), None, run).map(|(scores, first)| (first, scores.notes))
    }

    /// What all the measures together want from the shared pass.
    fn needs(&self) -> Needs {
        let training = self.holdout.as_ref().map(|holdout| holdout.training.len());
        let depth = if self.pointwise { self.k } else { 0 };
        let own = Needs { depth, training, repeated: self.repeated, ..Needs::MEMBERS };
        let applied = self.measures.iter().filter(|measure| self.can_apply(measure));
        applied.fold(own, |needs, measure| {
            needs.and(measure.needs(self.k, self.ranked_among(), self.rows.len() < self.n))
        })
    }

    pub(super) fn evaluate(&self, measure: &MeasureSpec, input: &MeasureInput) -> Result<MeasureOutput> {
        let k = measure.k().unwrap_or(self.k);
        ensure!(self.can_apply(measure), "it is not built on ranks, so it cannot judge held-out rows");
        ensure!(k < self.ranked_among(), "k must be from 1 to {}, not {k}", self.ranked_among() - 1);
        let output = measure.measure.score(input, k)?;
        ensure!(output.value.is_none_or(f64::is_finite), "its value is past the range of a number");
        Ok(output)
    }

    /// Each scored row's false and missing neighbours, if they were asked for.
    fn row_scores(&self, input: &MeasureInput) -> Vec<RowScores> {
        let not_in_other = |neighbors: &[RankedNeighbor]| {
            neighbors[..self.k]
                .iter()
                .filter(|neighbor| neighbor.other_rank as usize > self.k)
                .map(|neighbor| neighbor.index as usize)
                .collect()
        };
        let rows = self.rows.iter().zip(&input.stats.rows).filter(|_| self.pointwise);
        rows.map(|(&row, stats)| RowScores {
            row,
            terms: Vec::new(),
            false_neighbors: not_in_other(&stats.in_map),
            missing_neighbors: not_in_other(&stats.in_data),
        })
        .collect()
    }

    /// What a reader of any of one map's scores should know.
    fn notes(&self, input: &MeasureInput, needs: Needs) -> Vec<Note> {
        let (k, scored, mut notes) = (self.k, self.rows.len(), Vec::new());
        if self.shrunk_k {
            notes.push(note!("k is {k}, since there are only {} rows", self.n));
        }
        if let Some(training) = input.stats.training {
            notes.push(note!(
                "scored on {scored} held-out rows, each ranked against the {training} that were fitted"
            ));
        } else if input.sampled() {
            let note = note!(
                "estimated from a seeded sample of {scored} rows, each ranked against all {}; {} scores every row",
                self.n,
                Setting::Exact.on()
            );
            notes.push(note.about(Topic::Sampling));
        }
        if input.map.values().spread() == 0.0 {
            notes.push("the map is a single point, so its ranks are only the order of the rows".into());
        }
        if input.stats.isometric && input.data.has_ties() {
            notes.push(
                "the map keeps every distance to rounding, so its ties are ranked as the data's are".into(),
            );
        }
        let spaces = if input.stats.isometric { &["data"][..] } else { &["data", "map"] };
        for (side, space) in spaces.iter().enumerate().filter(|_| needs.depth >= k) {
            let tied = input.stats.rows.iter().filter(|row| {
                let neighbors = [&row.in_data, &row.in_map][side];
                let next = neighbors.get(k).map(|next| next.distance).or(row.next_distance[side]);
                next == Some(neighbors[k - 1].distance)
            });
            let rule = [
                "the earlier row counts as nearer, though knn_recall takes either",
                "the earlier row counts as nearer",
            ];
            let (count, rule) = (tied.count(), rule[side]);
            if count > 0 {
                notes.push(note!(
                    "in the {space}, tied distances cross place k = {k} for {count} of the rows; {rule}"
                ));
            }
        }
        notes
    }
}

/// Adds one measure's results to `scores`. A measure that is undefined here gives its reason.
fn record(measure: &MeasureSpec, output: Result<MeasureOutput>, scores: &mut MapScores, spelling: Spelling) {
    let output = output.unwrap_or_else(|fault| {
        let reason = Some(fault.note().spelt(spelling));
        scores.scores.insert(measure.to_string(), Score { reason, ..Score::default() });
        scores.reasons.insert(measure.to_string(), fault.note().clone());
        MeasureOutput::default()
    });
    let MeasureOutput { value, margin, interval, terms, tables, notes } = output;
    if let Some(value) = value {
        let symmetric = margin.map(|margin| [value - margin, value + margin]);
        let clipped = interval.or(symmetric).map(|ends| measure.info().clip(ends));
        let interval = clipped.map(|[low, high]| [low.min(value), high.max(value)]);
        let score =
            Score { value: Some(value), quality: measure.info().quality(value), interval, reason: None };
        scores.scores.insert(measure.to_string(), score);
    }
    scores.group_means.extend(ties::group_means(&terms, value).map(|means| (measure.to_string(), means)));
    for (id, table) in tables {
        let key = if id == measure.info().id { measure.as_str() } else { id };
        scores.curves.insert(key.into(), Value::of(table));
    }
    for (at, row) in scores.rows.iter_mut().enumerate() {
        row.terms.push(terms.get(at).copied().flatten());
    }
    for note in notes {
        if !scores.typed_notes.contains(&note) {
            scores.typed_notes.push(note);
        }
    }
}

/// The shared pass over `rows`, in this process or, if the run has an executor for rows, in its workers.
pub(super) fn rank_stats(
    data: &Space,
    maps: &[&Space],
    rows: &[usize],
    needs: Needs,
    run: &Run,
) -> Result<Vec<RankStats>> {
    // A pass that cannot fit is refused before any work.
    run.afford("scoring", pass::demand_of(data, maps, rows.len(), needs).total())?;
    let among = needs.training.unwrap_or(data.len());
    let isometric =
        maps.iter().map(|map| is_isometric(data, map, rows, among, run)).collect::<Result<Vec<_>>>()?;
    match &run.row_executor {
        Some(executor) => remote::rank_stats(&**executor, data, maps, &isometric, rows, needs, run),
        None => pass::rank_stats(data, maps, &isometric, rows, rows.len() < data.len(), needs, run),
    }
}
