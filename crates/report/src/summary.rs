//! One data set's results in one shape, whether its maps were made or given.

use crate::assessment::Assessment;
use crate::details::Details;
use dimloss::diagnosis::MapDiagnosis;
use dimloss::study::{Cell, DatasetResult, Outcome, Reach, Results};
use dimloss::{MeanScore, MeasureSpec, MethodSpec, Metric, Purpose, Scale, Score};
use indexmap::IndexSet;
use std::collections::{BTreeMap, BTreeSet};

pub(crate) struct DatasetSummary<'a> {
    pub name: &'a str,
    pub rows: usize,
    pub features: usize,
    pub k: usize,
    /// What the preparation steps did, as clauses in the past tense.
    pub prepared: Option<&'a str>,
    pub scale: Scale,
    pub metric: Metric,
    /// Whether the scores are those of rows that the methods were not fitted on.
    pub held_out: bool,
    /// What a random map would score, by measure.
    pub chance: &'a BTreeMap<String, f64>,
    pub notes: &'a [String],
    /// The measures that give a number, not a table.
    pub measures: Vec<MeasureSpec>,
    /// Sorted by method, and then by dimension.
    pub entries: Vec<MapEntry<'a>>,
    /// The data set's part of the comparison. `None` if the user gave the maps, to be scored only.
    pub result: Option<&'a DatasetResult>,
    pub details: &'a Details,
}

/// One row of the score table: a method in one dimension with all its repeats, or a map that the user gave.
#[derive(Default)]
pub(crate) struct MapEntry<'a> {
    pub name: &'a str,
    pub dims: usize,
    /// The method that made the map. `None` if the user gave the map.
    pub method: Option<MethodSpec>,
    /// How the method fares against the loss budget. `None` for a given map.
    pub reach: Option<&'a Reach>,
    pub params: Option<&'a BTreeMap<String, dimloss::Value>>,
    /// Each repeat's scores, by measure.
    pub scores: Vec<&'a BTreeMap<String, Score>>,
    pub notes: IndexSet<&'a str>,
    /// The reasons for which any repeats were skipped.
    pub skipped: IndexSet<&'a str>,
}

/// The share of the rows' nearest neighbours that a map keeps.
pub(crate) struct KeptShare {
    pub share: f64,
    /// Whether the share comes from a sample of the rows.
    pub estimated: bool,
}

impl MapEntry<'_> {
    pub fn mean_score(&self, measure: &str) -> Option<MeanScore> {
        MeanScore::over(self.scores.iter().filter_map(|scores| scores.get(measure)))
    }

    /// The first repeat's score, defined or not.
    pub fn score(&self, measure: &str) -> Option<&Score> {
        self.scores.first()?.get(measure)
    }

    pub fn optimises(&self, measure: &str) -> bool {
        self.reach.is_some_and(|reach| reach.is_aimed_at(measure))
    }

    /// Whether the method optimises the share of neighbours that it keeps.
    pub fn optimises_neighbors(&self) -> bool {
        MeasureSpec::for_purpose(Purpose::Neighbors).is_some_and(|measure| self.optimises(measure.as_str()))
    }

    pub fn is_supervised(&self) -> bool {
        self.method.as_ref().is_some_and(|method| method.info().supervised)
    }

    /// The entry's notes, why it was skipped, and why any of its scores is undefined.
    pub fn remarks(&self) -> IndexSet<String> {
        let scores = self.scores.iter().copied().flatten();
        let undefined = scores.filter_map(|(id, score)| Some(format!("no {id}: {}", score.reason.as_ref()?)));
        let skipped = self.skipped.iter().map(|reason| format!("skipped: {reason}"));
        self.notes.iter().map(ToString::to_string).chain(skipped).chain(undefined).collect()
    }
}

fn scalar_measures(measures: impl Iterator<Item = MeasureSpec>) -> Vec<MeasureSpec> {
    measures.filter(|measure| !measure.info().is_table()).collect()
}

impl<'a> DatasetSummary<'a> {
    pub fn of_dataset(results: &'a Results, dataset: &'a DatasetResult, details: &'a Details) -> Self {
        let cells: Vec<&Cell> = results.cells.iter().filter(|cell| cell.dataset == dataset.name).collect();
        let entry = |repeats: &[&'a Cell]| {
            let (name, dims) = (repeats[0].method.as_str(), repeats[0].dims);
            let reach = dataset.verdict.methods.iter().find(|reach| reach.method == name);
            let method = reach.and_then(|reach| reach.spec.as_ref()?.parse().ok());
            let mut entry = MapEntry { name, dims, method, reach, ..MapEntry::default() };
            for &cell in repeats {
                if let Outcome::Skipped { skipped, .. } = &cell.outcome {
                    entry.skipped.insert(skipped);
                }
                if let Some(scored) = cell.scored() {
                    entry.params.get_or_insert(&scored.params);
                    entry.scores.push(&scored.scores);
                    entry.notes.extend(scored.notes.iter().map(String::as_str));
                }
            }
            entry
        };
        let mut measures = scalar_measures(
            results.settings.measures.iter().filter_map(|name| results.settings.measure(name)),
        );
        measures.sort_by_key(|measure| measure.as_str() != dataset.verdict.by);
        measures.retain(|measure| {
            cells
                .iter()
                .any(|cell| cell.scored().is_some_and(|scored| scored.scores.contains_key(measure.as_str())))
        });
        Self {
            name: &dataset.name,
            rows: dataset.rows,
            features: dataset.features,
            k: dataset.k,
            prepared: dataset.prepared.as_deref(),
            scale: dataset.scale,
            metric: dataset.metric,
            held_out: results.settings.holdout.is_some(),
            chance: &dataset.chance,
            notes: &dataset.notes,
            measures,
            entries: cells.chunk_by(|a, b| a.method == b.method && a.dims == b.dims).map(entry).collect(),
            result: Some(dataset),
            details,
        }
    }

    pub fn of_assessment(assessment: &'a Assessment, details: &'a Details) -> Self {
        let Assessment { data, scale, metric, notes, measures, scores, .. } = *assessment;
        let entries = scores.maps.iter().map(|map| MapEntry {
            name: &map.name,
            dims: map.dims,
            scores: vec![&map.scores],
            notes: map.notes.iter().map(String::as_str).collect(),
            ..MapEntry::default()
        });
        Self {
            name: data.name(),
            rows: data.rows(),
            features: data.features(),
            k: scores.k,
            prepared: data.description(),
            scale,
            metric,
            held_out: false,
            chance: &scores.chance,
            notes,
            measures: scalar_measures(measures.iter().cloned()),
            entries: entries.collect(),
            result: None,
            details,
        }
    }

    /// The entries, grouped by method.
    pub fn methods(&self) -> impl Iterator<Item = &[MapEntry<'a>]> {
        self.entries.chunk_by(|a, b| a.name == b.name)
    }

    pub fn entry(&self, name: &str, dims: usize) -> Option<&MapEntry<'a>> {
        self.entries.iter().find(|entry| entry.name == name && entry.dims == dims)
    }

    /// The dimensions in which anything was scored.
    pub fn dims(&self) -> BTreeSet<usize> {
        self.entries.iter().filter(|entry| !entry.scores.is_empty()).map(|entry| entry.dims).collect()
    }

    /// The measures by which any score is an estimate from a sample.
    pub fn estimated(&self) -> Vec<&str> {
        let holds = |measure: &&str| {
            self.entries
                .iter()
                .filter_map(|entry| entry.mean_score(measure))
                .any(|mean_score| mean_score.estimated)
        };
        self.measures.iter().map(MeasureSpec::as_str).filter(holds).collect()
    }

    /// The examined maps by dimension, those that keep the most neighbours first.
    pub fn maps(&self) -> Vec<&'a MapDiagnosis> {
        let mut maps: Vec<&MapDiagnosis> = self.details.diagnosis.maps.iter().collect();
        let share = |map: &MapDiagnosis| self.kept_share(map).share;
        maps.sort_by(|a, b| a.dims.cmp(&b.dims).then(share(b).total_cmp(&share(a))));
        maps
    }

    /// The share of neighbours kept by the one map that is drawn. The table's `q_nx` can differ, since it may
    /// be a mean over repeats or a score of the held-out rows.
    pub fn kept_share(&self, map: &MapDiagnosis) -> KeptShare {
        let scored = self
            .entry(&map.name, map.dims)
            .and_then(|entry| entry.score(MeasureSpec::for_purpose(Purpose::Neighbors)?.as_str()))
            .filter(|_| !self.held_out);
        let of_score =
            |score: &Score| Some(KeptShare { share: score.value?, estimated: score.interval.is_some() });
        scored.and_then(of_score).unwrap_or_else(|| {
            let links = (map.kept.len() * self.k).max(1);
            KeptShare {
                share: map.kept.iter().sum::<usize>() as f64 / links as f64,
                estimated: map.kept.len() < self.rows,
            }
        })
    }
}
