//! Applies the measures to the maps of one data set.

use super::holdout::Holdout;
use super::ties;
use crate::data::checks;
use crate::error::{Because, Result, ensure};
use crate::measures::comparison::{Comparison, Finding};
use crate::measures::survey::{Link, Needs, survey};
use crate::note;
use crate::note::{Note, Setting, Topic};
use crate::space::Space;
use crate::transform::parametric::ParametricMap;
use crate::{MapScores, Matrix, MeasureSpec, Metric, RowScores, Run, Score, Value};
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

/// A [`Scoring`](crate::Scoring) settled for one data set.
#[derive(Clone)]
pub(crate) struct Plan {
    pub n: usize,
    /// If there is one, `rows` are places in its order.
    pub holdout: Option<Arc<Holdout>>,
    pub measures: Vec<MeasureSpec>,
    pub k: usize,
    pub shrunk_k: bool,
    pub rows: Vec<usize>,
    pub map_metric: Metric,
    pub exact: bool,
    pub gap: f64,
    pub pointwise: bool,
    /// Whether to add the rank curves when whole rows are sorted anyway.
    pub curves: bool,
    /// Whether it will score many maps, one after another.
    pub repeated: bool,
}

impl Plan {
    /// Adds those of `measures` that are not there yet.
    pub fn with(mut self, measures: impl IntoIterator<Item = MeasureSpec>) -> Self {
        for measure in measures {
            if self.measures.iter().all(|known| known.as_str() != measure.as_str()) {
                self.measures.push(measure);
            }
        }
        self
    }

    pub fn only(&self, measure: &MeasureSpec) -> Self {
        Self { measures: vec![measure.clone()], ..self.clone() }
    }

    /// How many points a row is ranked among, itself included.
    fn field(&self) -> usize {
        self.holdout.as_ref().map_or(self.n, |holdout| holdout.training.len() + 1)
    }

    fn can_apply(&self, measure: &MeasureSpec) -> bool {
        self.holdout.is_none() || measure.info().on_ranks
    }

    pub fn chance(&self, data: &Space) -> BTreeMap<String, f64> {
        let field = self.holdout.as_ref().map(|holdout| holdout.field());
        let data = field.as_ref().unwrap_or(data);
        self.measures
            .iter()
            .filter(|measure| self.can_apply(measure))
            .filter_map(|measure| Some((measure.to_string(), measure.chance(data, self.k)?)))
            .collect()
    }

    /// Checks a map, and prepares it for its metric.
    pub fn space_of(&self, mut map: Matrix) -> Result<Space> {
        ensure!(map.rows() == self.n, "it has {} rows, and the data has {}", map.rows(), self.n);
        ensure!(map.columns() > 0, "it has no columns");
        checks::check_finite(&map)?;
        crate::data::metric::normalise_and_merge(&mut map, self.map_metric)?;
        checks::check_magnitude(&map, &Note::default())?;
        Ok(Space::euclidean(map))
    }

    pub fn score(
        &self,
        data: &Space,
        maps: &[&Space],
        formula: Option<&ParametricMap>,
        run: &Run,
    ) -> Result<Vec<MapScores>> {
        let sorted: Vec<Space> =
            self.holdout.iter().flat_map(|holdout| maps.iter().map(|map| holdout.sort(map))).collect();
        let (data, maps) = match &self.holdout {
            Some(holdout) => (&holdout.sorted, &sorted.iter().collect::<Vec<_>>()[..]),
            None => (data, maps),
        };
        let training = self.holdout.as_ref().map(|holdout| holdout.training.len());
        let depth = if self.pointwise { self.k } else { 0 };
        let own = Needs { depth, training, repeated: self.repeated, ..Needs::MEMBERS };
        let applied = self.measures.iter().filter(|measure| self.can_apply(measure));
        let needs = applied.fold(own, |needs, measure| {
            needs.and(measure.needs(self.k, self.field(), self.rows.len() < self.n))
        });
        let with_curves = self.curves && (needs.all_ranks || needs.curves);
        let extra = self.clone().with("rank_curves".parse().ok().filter(|_| with_curves));
        let started = Instant::now();
        let surveys =
            survey(data, maps, &self.rows, Needs { curves: needs.curves || with_curves, ..needs }, run)?;
        let shared = started.elapsed().as_secs_f64() / maps.len() as f64;

        let formula = formula.filter(|_| self.map_metric == Metric::Euclidean);
        let scored = maps.iter().zip(surveys).map(|(map, survey)| {
            let pair = Comparison {
                data,
                map,
                rows: &self.rows,
                survey,
                formula,
                exact: self.exact,
                gap: self.gap,
                run,
            };
            let mut scores = MapScores {
                dims: map.values().columns(),
                typed_notes: self.cautions(&pair, needs),
                ..MapScores::default()
            };
            scores.seconds.insert("shared_pass".into(), shared);
            scores.rows = self.neighborhoods(&pair);
            extra.measures.iter().for_each(|measure| self.apply(measure, &pair, &mut scores));
            scores.rows.iter_mut().for_each(|row| row.terms.truncate(self.measures.len()));
            MapScores { notes: run.spelling.all(&scores.typed_notes), ..scores }
        });
        Ok(scored.collect())
    }

    /// Scores one map, and also gives its score by the first measure.
    pub fn score_one(
        &self,
        data: &Space,
        map: Matrix,
        formula: Option<&ParametricMap>,
        run: &Run,
    ) -> Result<(MapScores, Score)> {
        let found = self
            .score(data, &[&self.space_of(map)?], formula, run)?
            .pop()
            .because("the map was not scored")?;
        let first =
            found.scores.get(self.measures[0].as_str()).cloned().because("the measure gives no number")?;
        Ok((found, first))
    }

    /// A map's score by the first measure, and the notes on it.
    pub fn score_by_first(&self, data: &Space, map: &Matrix, run: &Run) -> Result<(Score, Vec<String>)> {
        self.score_one(data, map.clone(), None, run).map(|(found, score)| (score, found.notes))
    }

    fn apply(&self, measure: &MeasureSpec, pair: &Comparison, scores: &mut MapScores) {
        let (started, k) = (Instant::now(), measure.k().unwrap_or(self.k));
        let attempt = || {
            ensure!(self.can_apply(measure), "it is not built on ranks, so it cannot judge held-out rows");
            ensure!(k < self.field(), "k must be from 1 to {}, not {k}", self.field() - 1);
            let finding = measure.formula.score(pair, k)?;
            ensure!(finding.value.is_none_or(f64::is_finite), "its value is past the range of a number");
            Ok(finding)
        };
        let (finding, reason) = attempt().map_or_else(
            |error| (Finding::default(), Some(error.note().spelt(pair.run.spelling))),
            |finding| (finding, None),
        );
        let Finding { value, margin, interval, terms, tables, notes } = finding;
        if value.is_some() || reason.is_some() {
            let quality = value.and_then(|value| measure.info().quality(value));
            let even = value.zip(margin).map(|(value, margin)| [value - margin, value + margin]);
            let clipped = interval.or(even).map(|ends| measure.info().clip(ends));
            let interval = clipped.zip(value).map(|([low, high], value)| [low.min(value), high.max(value)]);
            scores.scores.insert(measure.to_string(), Score { value, quality, interval, reason });
        }
        scores.groups.extend(ties::groups(&terms, value).map(|groups| (measure.to_string(), groups)));
        for (id, table) in tables {
            scores
                .curves
                .insert(if id == measure.info().id { measure.as_str() } else { id }.into(), Value::of(table));
        }
        scores
            .rows
            .iter_mut()
            .enumerate()
            .for_each(|(at, row)| row.terms.push(terms.get(at).copied().flatten()));
        for note in notes {
            if !scores.typed_notes.contains(&note) {
                scores.typed_notes.push(note);
            }
        }
        scores.seconds.insert(measure.to_string(), started.elapsed().as_secs_f64());
    }

    fn neighborhoods(&self, pair: &Comparison) -> Vec<RowScores> {
        let strangers = |links: &[Link]| {
            links[..self.k]
                .iter()
                .filter(|link| link.rank as usize > self.k)
                .map(|link| link.index as usize)
                .collect()
        };
        let rows = self.rows.iter().zip(&pair.survey.rows).filter(|_| self.pointwise);
        rows.map(|(&row, found)| RowScores {
            row,
            terms: Vec::new(),
            false_neighbors: strangers(&found.in_map),
            missing_neighbors: strangers(&found.in_data),
        })
        .collect()
    }

    /// What a reader of any of these scores should know.
    fn cautions(&self, pair: &Comparison, needs: Needs) -> Vec<Note> {
        let (k, mut notes) = (self.k, Vec::new());
        if self.shrunk_k {
            notes.push(note!("k is {k}, since there are only {} rows", self.n));
        }
        if let Some(training) = pair.survey.training {
            notes.push(note!(
                "scored on {} held-out rows, each ranked against the {training} that were fitted",
                self.rows.len()
            ));
        } else if pair.sampled() {
            notes.push(note!(
                "estimated from a seeded sample of {} rows, each ranked against all {}; {} scores every row",
                self.rows.len(),
                self.n,
                Setting::Exact.on()
            ).about(Topic::Sampling));
        }
        if pair.map.values().spread() == 0.0 {
            notes.push("the map is a single point, so its ranks are only the order of the rows".into());
        }
        for (side, place) in ["data", "map"].into_iter().enumerate().filter(|_| needs.depth >= k) {
            let tied = pair.survey.rows.iter().filter(|row| {
                let links = [&row.in_data, &row.in_map][side];
                links.get(k).map(|next| next.here).or(row.beyond[side]) == Some(links[k - 1].here)
            });
            let count = tied.count();
            if count > 0 {
                notes.push(note!("in the {place}, tied distances cross place k = {k} for {count} of the rows; the earlier row counts as nearer"));
            }
        }
        notes
    }
}
