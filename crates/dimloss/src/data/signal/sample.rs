//! The part of a table in which signal is looked for, so that the search is cheap at any size.

use crate::Run;
use crate::exec::memory::{Demand, plannable};
use crate::exec::random::Stream;
use crate::space::Space;
use crate::space::size::F64_BYTES;
use faer::Mat;

const MAX_CELLS: f64 = 4e6;
const MAX_ROWS: usize = 20_000;
/// The most rows or columns on the shorter side, whose cube is the time of a decomposition.
const MAX_SHORT_SIDE: usize = 1000;
/// How many matrices of the sample's size are held at once, and how many squares on its shorter side.
const TABLES: f64 = 5.0;
const SQUARES: f64 = 6.0;
/// For each row: its weights, and its scores on the directions whose shapes are tested.
const BYTES_PER_ROW: f64 = 1000.0;
/// The sample is sized to take no more than this share of the memory budget.
const BUDGET_SHARE: f64 = 0.4;
/// Up to this many columns, rows may be equal by chance. Past it, a repeated row is a copy, and is left out.
const MAX_COLUMNS_WITH_CHANCE_REPEATS: usize = 16;
/// A column is not continuous if this share of its cells hold one value.
const COMMON_VALUE: f64 = 0.15;

#[derive(Clone, Copy)]
pub(super) struct SampleSize {
    rows: usize,
    columns: usize,
}

impl SampleSize {
    pub fn new(rows: usize, columns: usize, budget: f64) -> Self {
        let bytes = BUDGET_SHARE * plannable(budget) / 2.0;
        let cells = (bytes / (F64_BYTES * (TABLES + SQUARES))).clamp(1e4, MAX_CELLS) as usize;
        let short = MAX_SHORT_SIDE.min(cells.isqrt());
        if columns > rows {
            let rows = rows.min(short);
            return Self { rows, columns: columns.min(cells / rows) };
        }
        let columns = columns.clamp(1, short);
        let most = MAX_ROWS.min((bytes / BYTES_PER_ROW) as usize).max(short);
        Self { rows: rows.min(most).min(cells / columns), columns }
    }

    pub fn demand(self) -> Demand {
        let (rows, columns) = (self.rows as f64, self.columns as f64);
        let values = TABLES * rows * columns + SQUARES * rows.min(columns).powi(2);
        Demand { shared: F64_BYTES * values + BYTES_PER_ROW * rows, per_thread: 3.0 * F64_BYTES * rows }
    }
}

/// Some rows of a table, in the columns that vary among them.
pub(super) struct Sample {
    /// Each column with a mean of 0 and a variance of 1.
    pub values: Mat<f64>,
    /// The columns' variances in the table's units.
    pub variances: Vec<f64>,
    /// The columns that are not counts, codes or answers on a scale, which have peaks whatever they measure.
    pub continuous: Vec<usize>,
    /// What was left out, if anything was.
    pub note: Option<String>,
}

impl Sample {
    /// A seeded sample of the rows, in the widest columns; `None` if those rows are all the same.
    pub fn of(space: &Space, run: &Run) -> Option<Self> {
        let points = space.values();
        let distinct =
            (points.columns() > MAX_COLUMNS_WITH_CHANCE_REPEATS).then(|| &space.duplicates().distinct);
        let eligible = distinct.map_or(space.len(), Vec::len);
        let size = SampleSize::new(space.len(), points.columns(), run.budget());
        let chosen =
            rand::seq::index::sample(&mut run.rng(Stream::Sample), eligible, size.rows.min(eligible));
        let mut rows: Vec<usize> =
            chosen.into_iter().map(|at| distinct.map_or(at, |rows| rows[at])).collect();
        rows.sort_unstable();

        // Offsets from the first row keep a constant column at exactly 0.
        let cells = |column: usize| rows.iter().map(move |&row| (row, column));
        let offset = |(row, column): (usize, usize)| points[(row, column)] - points[(rows[0], column)];
        let count = rows.len() as f64;
        let moments: Vec<(f64, f64)> = run.cores.map(0..points.columns(), |column| {
            let mean = cells(column).map(offset).sum::<f64>() / count;
            (mean, cells(column).map(|cell| (offset(cell) - mean).powi(2)).sum::<f64>() / (count - 1.0))
        });
        let is_rounding = |column: usize| moments[column].1.sqrt() <= 1e-13 * points[(rows[0], column)].abs();
        let mut columns: Vec<usize> = (0..points.columns()).filter(|&column| !is_rounding(column)).collect();
        let varying = columns.len();
        columns.sort_by(|&a, &b| moments[b].1.total_cmp(&moments[a].1));
        columns.truncate(size.columns);
        columns.first()?;

        let values = Mat::from_fn(rows.len(), columns.len(), |row, at| {
            let (mean, variance) = moments[columns[at]];
            (offset((rows[row], columns[at])) - mean) / variance.sqrt()
        });
        let parts = [
            (rows.len() < eligible).then(|| format!("a seeded sample of {} rows", rows.len())),
            (columns.len() < varying).then(|| format!("the {} columns that vary most", columns.len())),
        ];
        let parts = parts.into_iter().flatten().collect::<Vec<_>>().join(" and ");
        Some(Self {
            continuous: (0..columns.len()).filter(|&at| is_continuous(values.col_as_slice(at))).collect(),
            values,
            variances: columns.iter().map(|&column| moments[column].1).collect(),
            note: (!parts.is_empty()).then(|| {
                format!("the dimensions above noise are counted in {parts}, which may miss weak ones")
            }),
        })
    }
}

fn is_continuous(column: &[f64]) -> bool {
    let mut sorted = column.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    sorted.chunk_by(|a, b| a == b).all(|equal| (equal.len() as f64) < COMMON_VALUE * column.len() as f64)
}
