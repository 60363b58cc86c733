//! A data set beside one map: what a measure sees, and how its terms become a score.

use super::survey::{Row, Survey};
use crate::Run;
use crate::error::{Because, Result, ensure};
use crate::note;
use crate::note::{Note, Setting};
use crate::numeric::simd::Aligned;
use crate::numeric::stats::{difference_interval, margin, share_interval};
use crate::space::Space;
use crate::space::distances::padded;
use crate::transform::parametric::ParametricMap;

pub(crate) struct Comparison<'a> {
    pub data: &'a Space,
    pub map: &'a Space,
    /// The rows that are scored, in order: all, or a sample.
    pub rows: &'a [usize],
    pub survey: Survey,
    /// The function that made the map, if there is one.
    pub formula: Option<&'a ParametricMap>,
    /// Whether an estimate is refused where the exact value needs too much memory.
    pub exact: bool,
    /// The proven accuracy of the patch measures that iterate.
    pub gap: f64,
    pub run: &'a Run,
}

/// What a measure found.
#[derive(Clone, Debug, Default)]
pub(crate) struct Finding {
    /// `None` for a measure that is only a table.
    pub value: Option<f64>,
    /// Half the width of the 95% interval, for an estimate.
    pub margin: Option<f64>,
    /// The interval, where that does not lie evenly about the value.
    pub interval: Option<[f64; 2]>,
    /// Each scored row's own term, where the value is their mean.
    pub terms: Vec<Option<f64>>,
    pub tables: Vec<(&'static str, serde_json::Value)>,
    pub notes: Vec<Note>,
}

impl Finding {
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

impl Comparison<'_> {
    /// How many points a row is ranked among, itself included.
    pub fn len(&self) -> usize {
        self.survey.training.map_or(self.data.len(), |training| training + 1)
    }

    pub fn sampled(&self) -> bool {
        self.rows.len() < self.data.len()
    }

    pub fn check_all_rows(&self) -> Result<()> {
        ensure!(
            self.rows.len() + self.survey.training.unwrap_or(0) == self.data.len(),
            "it cannot be estimated from a sample of rows; {} scores them all",
            Setting::Exact.on()
        );
        Ok(())
    }

    /// The mean of a term that every row has. The term gets the row's index and what the pass found.
    pub fn mean(&self, term: impl Fn(usize, &Row) -> f64) -> Result<Finding> {
        let terms = self.rows.iter().zip(&self.survey.rows).map(|(&index, row)| Some(term(index, row)));
        self.mean_of(terms.collect(), "there are no rows")
    }

    /// The share of rows that pass a test. The jackknife would be sure of a sample in which all do.
    pub fn share(&self, test: impl Fn(usize, &Row) -> bool) -> Result<Finding> {
        let finding = self.mean(|index, row| f64::from(test(index, row)))?;
        let interval = finding
            .value
            .filter(|_| self.sampled())
            .map(|share| share_interval(share, self.effective_rows()));
        Ok(Finding { interval, ..finding })
    }

    /// The share that pass the first of two tests, less the share that pass the second.
    pub fn difference_of_shares(&self, tests: impl Fn(usize, &Row) -> [bool; 2]) -> Result<Finding> {
        let finding = self.mean(|index, row| {
            let [first, second] = tests(index, row).map(f64::from);
            first - second
        })?;
        let only = |term| {
            finding.terms.iter().filter(|&&own| own == Some(term)).count() as f64 / self.rows.len() as f64
        };
        let interval =
            self.sampled().then(|| difference_interval([only(1.0), only(-1.0)], self.effective_rows()));
        Ok(Finding { interval, ..finding })
    }

    /// The size of a sample from an endless table that would tell as much as the scored rows do. Held-out
    /// rows stand for rows to come, of which there is no end.
    fn effective_rows(&self) -> f64 {
        let scored = self.rows.len() as f64;
        if self.survey.training.is_some() { scored } else { scored / (1.0 - scored / self.len() as f64) }
    }

    /// The mean over the rows that have a term; undefined `if_none` has.
    pub fn mean_of(&self, terms: Vec<Option<f64>>, if_none: &str) -> Result<Finding> {
        let parts = terms.iter().map(|term| term.map_or([0.0; 2], |term| [term, 1.0])).collect();
        let finding = self.of_totals(parts, |[sum, count]| (count > 0.0).then(|| sum / count), if_none)?;
        Ok(Finding { terms, ..finding })
    }

    /// A function of totals over the rows. For a sample, the totals are scaled up to all rows and the
    /// interval is the jackknife's, corrected for the finite table.
    pub fn of_totals<const N: usize>(
        &self,
        parts: Vec<[f64; N]>,
        combine: impl Fn([f64; N]) -> Option<f64>,
        if_undefined: &str,
    ) -> Result<Finding> {
        let (n, m) = (self.len() as f64, parts.len() as f64);
        let totals: [f64; N] = std::array::from_fn(|at| parts.iter().map(|part| part[at]).sum());
        let value = combine(totals.map(|total| total * (n / m))).because(if_undefined)?;
        if !self.sampled() {
            return Ok(Finding::of(value));
        }
        let without =
            |part: &[f64; N]| combine(std::array::from_fn(|at| (totals[at] - part[at]) * (n / (m - 1.0))));
        let shifts: Option<Vec<f64>> =
            parts.iter().map(|part| Some((m - 1.0) * (without(part)? - value))).collect();
        let margin = shifts
            .as_deref()
            .and_then(margin)
            .because(note!("too few sampled rows define it; raise {}", Setting::Sample))?;
        Ok(Finding { margin: Some(margin * (m / self.effective_rows()).sqrt()), ..Finding::of(value) })
    }

    /// A further pass: `visit` gets each scored row's index and its distances in data and map.
    pub fn each_row<T: Send>(
        &self,
        stage: &str,
        visit: impl Fn(usize, &[f64], &[f64]) -> T + Sync,
    ) -> Result<Vec<T>> {
        let visit = |_, row, data: &[f64], map: &[f64]| visit(row, data, map);
        Ok(each_row(self.data, &[self.map], self.rows, self.run, stage, visit)?.remove(0))
    }

    /// The mean of terms that depend on `P` positive constants, which are themselves functions of
    /// totals. For a sample, the error of the constants enters the interval by the delta method.
    pub fn mean_given<const P: usize>(
        &self,
        parts: &[[f64; 4]],
        constants: impl Fn([f64; 4]) -> [f64; P],
        terms: impl Fn([f64; P]) -> Result<Vec<Option<f64>>>,
        if_none: &str,
    ) -> Result<Finding> {
        const NUDGE: f64 = 0.03;
        let totals: [f64; 4] = std::array::from_fn(|at| parts.iter().map(|part| part[at]).sum());
        let fitted = constants(totals);
        let mut finding = self.mean_of(terms(fitted)?, if_none)?;
        let Some(value) = finding.value.filter(|_| self.sampled()) else { return Ok(finding) };
        let mut slopes = [0.0; P];
        for (at, slope) in slopes.iter_mut().enumerate().filter(|(at, _)| fitted[*at] > 0.0) {
            let mut nudged = fitted;
            nudged[at] *= 1.0 + NUDGE;
            *slope = (self.mean_of(terms(nudged)?, if_none)?.value.unwrap_or(value) - value)
                / (NUDGE * fitted[at]);
        }
        let joined = finding.terms.iter().zip(parts);
        let joined =
            joined.map(|(term, &[a, b, c, d])| [term.unwrap_or(0.0), f64::from(term.is_some()), a, b, c, d]);
        let linearised = |[sum, count, a, b, c, d]: [f64; 6]| {
            let moved = constants([a, b, c, d]);
            (count > 0.0)
                .then(|| sum / count + (0..P).map(|at| slopes[at] * (moved[at] - fitted[at])).sum::<f64>())
        };
        finding.margin = self.of_totals(joined.collect(), linearised, if_none)?.margin;
        Ok(finding)
    }
}

/// For each of `maps`, what `visit` makes of the map's place, a row's index and its distances in the
/// data and in that map.
pub(crate) fn each_row<T: Send>(
    data: &Space,
    maps: &[&Space],
    rows: &[usize],
    run: &Run,
    stage: &str,
    visit: impl Fn(usize, usize, &[f64], &[f64]) -> T + Sync,
) -> Result<Vec<Vec<T>>> {
    let n = data.len();
    let block = if n > 200_000 { data.block() / 4 } else { data.block() };
    let (data, maps) = (data.kept_rows(run)?, maps.iter().map(|map| map.rows(run)).collect::<Vec<_>>());

    let workers = (run.memory as usize / 4 / ((16 * block + 48) * n)).max(1);
    let buffers = || [(); 2].map(|()| Aligned::zeros(block * padded(n)));
    run.begin(stage, rows.len());
    let blocks = run.cores.map_with(rows.chunks(block), workers, buffers, |[in_data, in_map], rows| {
        data.fill(rows, 0, in_data);
        let mut found: Vec<Vec<T>> = Vec::new();
        for (at, map) in maps.iter().enumerate() {
            map.fill(rows, 0, in_map);
            let distances = rows.iter().zip(in_data.chunks(padded(n)).zip(in_map.chunks(padded(n))));
            found.push(distances.map(|(&row, (data, map))| visit(at, row, &data[..n], &map[..n])).collect());
        }
        run.advance(rows.len());
        found
    });
    let mut found: Vec<Vec<T>> = maps.iter().map(|_| Vec::with_capacity(rows.len())).collect();
    for block in blocks {
        found.iter_mut().zip(block).for_each(|(all, more)| all.extend(more));
    }
    Ok(found)
}
