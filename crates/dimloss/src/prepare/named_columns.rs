//! A sample of the rows in the file's own columns, kept where preparation turns those into others. It is
//! what lets a map of principal components be explained by genes.

use super::sparse::Block;
use super::table::{Category, Cells, Column, RawTable};
use crate::exec::random::seeded_rng;

pub(crate) const MAX_ROWS: usize = 10_000;
/// A wide table gives fewer rows, down to [`MIN_ROWS`], so that the sample has about this many cells.
const MAX_CELLS: usize = 2_000_000;
const MIN_ROWS: usize = 1_000;
/// What a cell of a category is taken to cost.
const BYTES_PER_LEVEL: f64 = 64.0;

/// The rows to sample from a table with this many stored cells in a row, in ascending order. They do not
/// depend on the run's seed, since preparation does not.
pub(crate) fn sample_rows(rows: usize, cells_per_row: usize) -> Vec<usize> {
    let count = (MAX_CELLS / cells_per_row.max(1)).clamp(MIN_ROWS, MAX_ROWS).min(rows);
    let mut sample = rand::seq::index::sample(&mut seeded_rng(0, 0), rows, count).into_vec();
    sample.sort_unstable();
    sample
}

/// The counts of the variable genes in some cells.
pub(crate) struct CountSample {
    /// Its rows are numbered from 0, whichever they were in the table.
    pub counts: Block,
    pub genes: Vec<String>,
    /// Each cell's total over all the genes, variable or not.
    pub totals: Vec<f64>,
    /// The total to which cells were scaled.
    pub target: f64,
}

pub(crate) enum Sampled {
    Table(RawTable),
    Counts(CountSample),
}

pub(crate) struct NamedColumns {
    /// The sampled rows' places in the table.
    pub rows: Vec<usize>,
    pub cells: Sampled,
}

impl NamedColumns {
    /// The most bytes of a sample of a dense table.
    pub fn bytes_of(table: &RawTable) -> f64 {
        let rows = sample_rows(table.rows(), table.width() + table.categories.len()).len() as f64;
        rows * (size_of::<f64>() as f64 * table.width() as f64
            + BYTES_PER_LEVEL * table.categories.len() as f64)
    }

    /// Samples a dense table.
    pub fn of(table: &RawTable) -> Self {
        let rows = sample_rows(table.rows(), table.width() + table.categories.len());
        let sampled = |Category { name, cells }: &Category| Category {
            name: name.clone(),
            cells: rows.iter().map(|&row| cells[row].clone()).collect(),
        };
        let table = RawTable {
            values: table.values.select_rows(&rows),
            sparse: None,
            names: table.names.clone(),
            categories: table.categories.iter().map(sampled).collect(),
        };
        Self { rows, cells: Sampled::Table(table) }
    }

    pub fn bytes(&self) -> f64 {
        match &self.cells {
            Sampled::Table(table) => Self::bytes_of(table),
            Sampled::Counts(sample) => sample.counts.bytes(),
        }
    }

    pub fn width(&self) -> usize {
        match &self.cells {
            Sampled::Table(table) => table.width() + table.categories.len(),
            Sampled::Counts(sample) => sample.genes.len(),
        }
    }

    /// A column's cells in the sampled rows. A gene's are its logarithms after scaling each cell's total.
    pub fn column(&self, at: usize) -> Column {
        match &self.cells {
            Sampled::Table(table) if at < table.width() => Column {
                name: table.names[at].clone(),
                cells: Cells::Numbers(table.values.column(at).collect()),
            },
            Sampled::Table(table) => {
                let Category { name, cells } = table.categories[at - table.width()].clone();
                Column { name, cells: Cells::Categories(cells) }
            }
            Sampled::Counts(CountSample { counts, genes, totals, target }) => {
                let expression = |row: usize| {
                    let (columns, values) = counts.row(row);
                    let found = columns.binary_search(&(at as u32));
                    found.map_or(0.0, |found| (target * values[found] / totals[row]).ln_1p())
                };
                Column {
                    name: genes[at].clone(),
                    cells: Cells::Numbers(counts.rows.clone().map(expression).collect()),
                }
            }
        }
    }
}
