//! Which steps a table needs. `auto` takes this advice, and without it the user is warned.

use super::sparse::for_each_entry;
use super::table::RawTable;
use crate::error::Result;
use crate::note::{first_few, thousands};
use crate::numeric::stats::{deviation, is_constant, mean, quantile, skewness};
use crate::{Matrix, Run};

/// Patterns in fewer rows than this can be chance.
const MIN_ROWS: usize = 12;
/// From this many columns on, they are taken to measure one kind of thing, as genes and pixels do.
const WIDE: usize = 100;
/// Counts need a step once the 90th percentile of the rows' totals is this many times the 10th.
const UNEQUAL_TOTALS: f64 = 1.5;
/// A column is strongly skewed above this skewness. An exponential distribution has 2.
const SKEWED: f64 = 2.0;
/// A tail is long if the 95th percentile is this many times as far from the median as the 5th, or the reverse.
const LONG_TAIL: f64 = 3.0;
/// Columns are in different units if the widest range is this many times the lower quartile of the ranges.
const OTHER_UNITS: f64 = 5.0;
/// Among few columns, so is one whose range is this many times narrower than the widest.
const SPECK: f64 = 100.0;
/// Skewness is judged on at most this many rows and columns, evenly spaced.
const SAMPLE_ROWS: usize = 1000;
const SAMPLE_COLUMNS: usize = 200;

/// What to do with a table, and why.
#[derive(Clone, Default)]
pub(crate) struct Advice {
    /// The steps' specs.
    pub steps: Vec<String>,
    /// Whether the columns should then be standardised.
    pub standardise: bool,
    pub flaw: Option<Flaw>,
}

/// What spoils the distances between raw rows, and is not mended by scaling the columns.
#[derive(Clone)]
pub(crate) enum Flaw {
    /// Counts whose rows have unequal totals: the 10th and the 90th percentile of those.
    UnequalTotals([f64; 2]),
    /// The names of columns with a long tail.
    Skewed(Vec<String>),
}

impl Flaw {
    pub fn describe(&self) -> String {
        match self {
            Self::UnequalTotals([low, high]) => format!(
                "the table looks like counts, and the rows' totals are unequal (a tenth are under {} and a tenth over \
                 {}), so a map would largely show the total",
                thousands(low.round()),
                thousands(high.round())
            ),
            Self::Skewed(names) => format!(
                "these columns are strongly skewed, so a few large values outweigh the rest: {}",
                first_few(names)
            ),
        }
    }
}

impl Advice {
    /// Looks at a table. It is made dense unless it looks like counts. `is_scaled` says that the user rescales it.
    pub fn for_table(table: &mut RawTable, is_scaled: bool, run: &Run) -> Result<Self> {
        if let Some(totals) = unequal_totals(table, run)? {
            let step = if table.width() >= WIDE { "counts" } else { "hellinger" };
            return Ok(Self {
                steps: vec![step.into()],
                standardise: false,
                flaw: Some(Flaw::UnequalTotals(totals)),
            });
        }
        table.make_dense(run)?;
        let mut advice = Self::for_numbers(table, is_scaled);
        if categories_matter(table) {
            advice.steps.push("mixed".into());
            advice.standardise = false;
        }
        Ok(advice)
    }

    fn for_numbers(table: &RawTable, is_scaled: bool) -> Self {
        let columns = Shape::of_columns(&table.values);
        let count = |test: &dyn Fn(&Shape) -> bool| columns.iter().filter(|shape| test(shape)).count();
        let names = |test: &dyn Fn(&Shape) -> bool| {
            columns
                .iter()
                .filter(|shape| test(shape))
                .map(|shape| table.names[shape.column].clone())
                .collect()
        };
        let (loggable, is_wide) = (count(&|shape| shape.log_helps), table.width() >= WIDE);
        let is_non_negative = || table.values.values().iter().all(|&value| value >= 0.0);
        if loggable > 0 && 2 * loggable >= columns.len() && is_non_negative() {
            let standardise =
                in_other_units(columns.iter().map(|shape| shape.high.ln_1p() - shape.low.ln_1p()));
            return Self {
                steps: vec!["log1p".into()],
                standardise,
                flaw: Some(Flaw::Skewed(names(&|shape| shape.log_helps))),
            };
        }
        if 2 * count(&|shape| shape.is_lopsided) > columns.len() {
            let flaw = Some(Flaw::Skewed(names(&|shape| shape.is_lopsided)));
            return Self { steps: vec!["quantile".into()], standardise: false, flaw };
        }
        if loggable > 0 && !is_wide {
            let in_tails: f64 =
                columns.iter().filter(|shape| shape.log_helps).map(|shape| shape.tail_variance).sum();
            let tails_swamp =
                !is_scaled && 2.0 * in_tails >= columns.iter().map(|shape| shape.variance).sum();
            let decides = 3 * loggable >= columns.len() || tails_swamp;
            let flaw = decides.then(|| Flaw::Skewed(names(&|shape| shape.log_helps)));
            return Self { steps: vec![format!("log1p:skew={SKEWED}")], standardise: true, flaw };
        }
        let standardise = in_other_units(columns.iter().map(|shape| shape.high - shape.low));
        Self { standardise, ..Self::default() }
    }
}

/// Whether a table has categories that describe its rows as its numbers do. A few beside very many numbers are
/// annotations, such as a sample's batch.
pub(crate) fn categories_matter(table: &RawTable) -> bool {
    !table.categories.is_empty() && (table.width() < WIDE || 10 * table.categories.len() >= table.width())
}

fn in_other_units(ranges: impl Iterator<Item = f64>) -> bool {
    let mut ranges: Vec<f64> = ranges.collect();
    let widest = ranges.iter().copied().fold(0.0, f64::max);
    let has_speck = ranges.len() < WIDE && ranges.iter().any(|range| widest >= SPECK * range);
    has_speck || quantile(&mut ranges, 0.25).is_some_and(|narrow| widest >= OTHER_UNITS * narrow)
}

/// The distribution of a column that varies.
struct Shape {
    column: usize,
    low: f64,
    high: f64,
    variance: f64,
    /// The part of the variance that lies above the 95th percentile, if the column is skewed.
    tail_variance: f64,
    /// Whether it has a long upper tail, which ln(1 + x) would shorten.
    log_helps: bool,
    /// Whether it has a long tail on either side of a bulk that varies.
    is_lopsided: bool,
}

impl Shape {
    fn of_columns(values: &Matrix) -> Vec<Self> {
        let every = |count: usize, most: usize| (0..count).step_by(count.div_ceil(most).max(1));
        let shape = |column: usize| {
            Self::new(column, every(values.rows(), SAMPLE_ROWS).map(|row| values[(row, column)]).collect())
        };
        every(values.columns(), SAMPLE_COLUMNS).filter_map(shape).collect()
    }

    fn new(column: usize, mut cells: Vec<f64>) -> Option<Self> {
        let (low, high) =
            cells.iter().fold((f64::MAX, f64::MIN), |(low, high), &cell| (low.min(cell), high.max(cell)));
        if is_constant((low, high)) {
            return None;
        }
        let (variance, skew) = (deviation(&cells)?.powi(2), skewness(&cells));
        let mut shape =
            Self { column, low, high, variance, tail_variance: 0.0, log_helps: false, is_lopsided: false };
        if skew.abs() > SKEWED && cells.len() >= MIN_ROWS {
            // One wild cell makes any column skewed, so the percentiles must agree.
            let [bottom, middle, top] =
                [0.05, 0.5, 0.95].map(|share| quantile(&mut cells, share).unwrap_or(0.0));
            let (short, long) =
                if skew > 0.0 { (middle - bottom, top - middle) } else { (top - middle, middle - bottom) };
            let (centre, tail) = (mean(&cells)?, cells.iter().filter(|&&cell| cell > top));
            shape.tail_variance = tail.map(|cell| (cell - centre).powi(2)).sum::<f64>() / cells.len() as f64;
            let has_tail = long > LONG_TAIL * short;
            let logarithms = || cells.iter().map(|cell| cell.ln_1p()).collect::<Vec<_>>();
            shape.log_helps = has_tail && low >= 0.0 && skew > 0.0 && 2.0 * skewness(&logarithms()) < skew;
            shape.is_lopsided = has_tail && short > 0.0;
        }
        Some(shape)
    }
}

/// The 10th and 90th percentiles of the rows' totals, if the table looks like counts and they are far apart.
///
/// Counts are whole and not negative, like pixels, ratings and genotypes. Unlike those they have no ceiling
/// at which values pile up: 1 is about the commonest after 0, or else the largest is far above the mean.
fn unequal_totals(table: &RawTable, run: &Run) -> Result<Option<[f64; 2]>> {
    let (rows, width) = (table.rows(), table.width());
    let is_count = |value: f64| value >= 0.0 && value == value as u64 as f64;
    if width < 5
        || rows < MIN_ROWS && width < WIDE
        || !table.values.values().iter().all(|&value| is_count(value))
    {
        return Ok(None);
    }
    let (mut totals, mut by_column) = (vec![0.0; rows], vec![0.0; width]);
    let (mut are_counts, mut entries, mut small) = (true, 0.0_f64, [0.0; 16]);
    let (mut largest, mut at_largest) = (0.0, 0.0);
    table.with_entries(|source| {
        for_each_entry(source, run, |row, column, value| {
            are_counts &= is_count(value);
            (totals[row], by_column[column], entries) =
                (totals[row] + value, by_column[column] + value, entries + 1.0);
            if let Some(tally) = small.get_mut(value as usize) {
                *tally += 1.0;
            }
            if value >= largest {
                (largest, at_largest) = (value, if value > largest { 1.0 } else { at_largest + 1.0 });
            }
        })
    })?;
    let sum: f64 = totals.iter().sum();
    let is_wide = width >= WIDE;
    let has_no_ceiling =
        largest >= if is_wide { 4.0 } else { 15.0 } && at_largest <= (0.002 * entries).max(1.0);
    let is_mostly_small = small.iter().all(|&tally| tally <= 1.25 * small[1]) && small[1] >= 0.05 * entries;
    let has_zeros = entries <= 0.9 * (rows * width) as f64;
    let is_deep = is_wide && largest >= 10.0 * sum / entries;
    // A column with half of all the counts is more likely a price beside numbers of rooms.
    let is_shared = by_column.iter().all(|&total| 2.0 * total < sum);
    let [low, high] = [0.1, 0.9].map(|share| quantile(&mut totals, share).unwrap_or(0.0));
    let look_like_counts =
        are_counts && has_no_ceiling && is_shared && (is_mostly_small && has_zeros || is_deep);
    Ok((look_like_counts && high >= UNEQUAL_TOTALS * low).then_some([low, high]))
}
