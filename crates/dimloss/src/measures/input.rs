//! What a measure is given, and how its rows' terms become a score with an interval.

use super::engine::distance_rows::each_row;
use super::engine::rank_stats::{RankStats, RowStats};
use crate::Run;
use crate::error::{Because, Result, ensure};
use crate::note;
use crate::note::{Note, Setting};
use crate::numeric::stats::{bonett_price_interval, margin, wilson_interval};
use crate::space::ties::TieAtK;
use crate::space::{Labels, Space};
use crate::transform::parametric::ParametricMap;

/// A data set beside one of its maps.
pub(crate) struct MeasureInput<'a> {
    pub data: &'a Space,
    pub map: &'a Space,
    /// The rows that are scored, in order: all, or a sample.
    pub rows: &'a [usize],
    pub stats: RankStats,
    /// The function that made the map, if there is one.
    pub parametric: Option<&'a ParametricMap>,
    /// Whether an estimate is refused where the exact value needs too much memory.
    pub exact: bool,
    /// The proven accuracy of the patch measures that iterate.
    pub patch_tolerance: f64,
    pub run: &'a Run,
}

/// The rows of a data set that are scored, whatever the map. Chance levels depend on this alone.
pub(crate) struct ScoredRows<'a> {
    pub data: &'a Space,
    pub rows: &'a [usize],
    /// If the rows are held out: each is ranked among this many first rows alone.
    pub training: Option<usize>,
    pub run: &'a Run,
}

impl ScoredRows<'_> {
    /// How many points a row is ranked among, itself included.
    pub fn ranked_among(&self) -> usize {
        self.training.map_or(self.data.len(), |training| training + 1)
    }

    /// The labels of the points that the first row is ranked among; `None` unless two of them have one.
    pub fn labels(&self) -> Option<Labels> {
        Some(self.data.labels().ok()?.subset(0..self.ranked_among())).filter(|labels| labels.labelled() > 1)
    }

    /// Each row's tie for its k-th place in the data, if it has one.
    pub fn ties_at(&self, k: usize) -> Result<Vec<Option<TieAtK>>> {
        self.data.ties_at(k, self.rows, self.training.unwrap_or(self.data.len()), self.run)
    }
}

/// One measure's result for one map.
#[derive(Clone, Debug, Default)]
pub(crate) struct MeasureOutput {
    /// `None` for a measure that is only a table.
    pub value: Option<f64>,
    /// Half the width of the 95% interval, for an estimate.
    pub margin: Option<f64>,
    /// The interval, where that does not lie evenly about the value.
    pub interval: Option<[f64; 2]>,
    /// Each scored row's own term, where the value is their mean.
    pub terms: Vec<Option<f64>>,
    /// Curves and tables, by id.
    pub tables: Vec<(&'static str, serde_json::Value)>,
    pub notes: Vec<Note>,
}

impl MeasureOutput {
    pub fn of(value: f64) -> Self {
        Self { value: Some(value), ..Self::default() }
    }

    pub fn table(id: &'static str, table: serde_json::Value) -> Self {
        Self { tables: vec![(id, table)], ..Self::default() }
    }

    pub fn noting(mut self, note: Option<impl Into<Note>>) -> Self {
        self.notes.extend(note.map(Into::into));
        self
    }
}

impl MeasureInput<'_> {
    /// How many points a row is ranked among, itself included.
    pub fn ranked_among(&self) -> usize {
        self.stats.training.map_or(self.data.len(), |training| training + 1)
    }

    /// The space whose distances put the map's pairs in order: the data itself, if the map is isometric.
    pub fn map_for_ranks(&self) -> &Space {
        if self.stats.isometric { self.data } else { self.map }
    }

    pub fn sampled(&self) -> bool {
        self.rows.len() < self.data.len()
    }

    /// Refuses a sample, for a measure that cannot be estimated from one.
    pub fn check_all_rows(&self) -> Result<()> {
        ensure!(
            self.rows.len() + self.stats.training.unwrap_or(0) == self.data.len(),
            "it cannot be estimated from a sample of rows; {} scores them all",
            Setting::Exact.on()
        );
        Ok(())
    }

    /// The mean of a term that every row has. The term gets the row's index and what the pass found.
    pub fn mean(&self, term: impl Fn(usize, &RowStats) -> f64) -> Result<MeasureOutput> {
        let terms = self.rows.iter().zip(&self.stats.rows).map(|(&index, row)| Some(term(index, row)));
        self.mean_of(terms.collect(), "there are no rows")
    }

    /// The share of rows that pass a test. The interval is not the jackknife's, which has no width if all pass.
    pub fn share(&self, test: impl Fn(usize, &RowStats) -> bool) -> Result<MeasureOutput> {
        let output = self.mean(|index, row| f64::from(test(index, row)))?;
        let interval = output
            .value
            .filter(|_| self.sampled())
            .map(|share| wilson_interval(share, self.effective_rows()));
        Ok(MeasureOutput { interval, ..output })
    }

    /// The share that pass the first of two tests, less the share that pass the second.
    pub fn difference_of_shares(
        &self,
        tests: impl Fn(usize, &RowStats) -> [bool; 2],
    ) -> Result<MeasureOutput> {
        let output = self.mean(|index, row| {
            let [first, second] = tests(index, row).map(f64::from);
            first - second
        })?;
        let only = |term| {
            output.terms.iter().filter(|&&own| own == Some(term)).count() as f64 / self.rows.len() as f64
        };
        let interval =
            self.sampled().then(|| bonett_price_interval([only(1.0), only(-1.0)], self.effective_rows()));
        Ok(MeasureOutput { interval, ..output })
    }

    /// The number of scored rows, with the finite-population correction. Held-out rows need none, since
    /// they stand for any rows to come.
    fn effective_rows(&self) -> f64 {
        let scored = self.rows.len() as f64;
        if self.stats.training.is_some() {
            scored
        } else {
            scored / (1.0 - scored / self.ranked_among() as f64)
        }
    }

    /// The mean over the rows that have a term. `if_none` is the reason given if no row has.
    pub fn mean_of(&self, terms: Vec<Option<f64>>, if_none: &str) -> Result<MeasureOutput> {
        let parts = terms.iter().map(|term| term.map_or([0.0; 2], |term| [term, 1.0])).collect();
        let output = self.of_totals(parts, |[sum, count]| (count > 0.0).then(|| sum / count), if_none)?;
        Ok(MeasureOutput { terms, ..output })
    }

    /// A function of totals over the rows. For a sample, the totals are scaled up to all rows and the
    /// interval is the jackknife's, corrected for the finite table.
    pub fn of_totals<const N: usize>(
        &self,
        parts: Vec<[f64; N]>,
        combine: impl Fn([f64; N]) -> Option<f64>,
        if_undefined: &str,
    ) -> Result<MeasureOutput> {
        let (n, m) = (self.ranked_among() as f64, parts.len() as f64);
        let totals: [f64; N] = std::array::from_fn(|at| parts.iter().map(|part| part[at]).sum());
        let value = combine(totals.map(|total| total * (n / m))).because(if_undefined)?;
        if !self.sampled() {
            return Ok(MeasureOutput::of(value));
        }
        let without =
            |part: &[f64; N]| combine(std::array::from_fn(|at| (totals[at] - part[at]) * (n / (m - 1.0))));
        let shifts: Option<Vec<f64>> =
            parts.iter().map(|part| Some((m - 1.0) * (without(part)? - value))).collect();
        let margin = shifts
            .as_deref()
            .and_then(margin)
            .because(note!("too few sampled rows define it; raise {}", Setting::Sample))?;
        Ok(MeasureOutput {
            margin: Some(margin * (m / self.effective_rows()).sqrt()),
            ..MeasureOutput::of(value)
        })
    }

    /// A further pass: `visit` gets each scored row's index and its distances in data and map.
    pub fn each_row<T: Send>(
        &self,
        stage: &str,
        visit: impl Fn(usize, &[f64], &[f64]) -> T + Sync,
    ) -> Result<Vec<T>> {
        each_row(self.data, self.map, self.rows, self.run, stage, visit)
    }

    /// The mean of terms that depend on `P` positive constants, which are themselves functions of
    /// totals. For a sample, the error of the constants enters the interval by the delta method.
    pub fn mean_given<const P: usize>(
        &self,
        parts: &[[f64; 4]],
        constants: impl Fn([f64; 4]) -> [f64; P],
        terms: impl Fn([f64; P]) -> Result<Vec<Option<f64>>>,
        if_none: &str,
    ) -> Result<MeasureOutput> {
        const RELATIVE_STEP: f64 = 0.03;
        let totals: [f64; 4] = std::array::from_fn(|at| parts.iter().map(|part| part[at]).sum());
        let fitted = constants(totals);
        let mut output = self.mean_of(terms(fitted)?, if_none)?;
        let Some(value) = output.value.filter(|_| self.sampled()) else { return Ok(output) };
        let mut slopes = [0.0; P];
        for (at, slope) in slopes.iter_mut().enumerate().filter(|(at, _)| fitted[*at] > 0.0) {
            let mut stepped = fitted;
            stepped[at] *= 1.0 + RELATIVE_STEP;
            *slope = (self.mean_of(terms(stepped)?, if_none)?.value.unwrap_or(value) - value)
                / (RELATIVE_STEP * fitted[at]);
        }
        let joined = output.terms.iter().zip(parts);
        let joined =
            joined.map(|(term, &[a, b, c, d])| [term.unwrap_or(0.0), f64::from(term.is_some()), a, b, c, d]);
        let linearised = |[sum, count, a, b, c, d]: [f64; 6]| {
            let moved = constants([a, b, c, d]);
            (count > 0.0)
                .then(|| sum / count + (0..P).map(|at| slopes[at] * (moved[at] - fitted[at])).sum::<f64>())
        };
        output.margin = self.of_totals(joined.collect(), linearised, if_none)?.margin;
        Ok(output)
    }
}
