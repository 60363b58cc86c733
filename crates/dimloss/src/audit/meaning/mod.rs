//! What a map means: which columns of the file can be read off it, and which set its groups apart.

mod codes;
mod markers;
mod readability;

use super::results::{Feature, GroupMarkers, RowAudit};
use crate::error::{Result, ensure};
use crate::exec::random::Stream;
use crate::note::thousands;
use crate::prepare::named_columns::{MAX_ROWS, Sampled, sample_rows};
use crate::space::Space;
use crate::space::neighbors::BYTES_PER_EDGE;
use crate::space::size::{SEARCH_BYTES_PER_VALUE, TableSize};
use crate::{Cells, Column, Dataset, Matrix, Metric, Run};
use markers::Contrasts;
use rand::seq::SliceRandom;
use readability::Reader;

/// With fewer rows, any column can seem readable by chance.
const MIN_ROWS: usize = 15;
/// A column's name, its score and its markers.
const BYTES_PER_COLUMN: f64 = 300.0;

/// The columns of the file in a sample of the rows: the data's own, and then the `others`.
struct Columns<'a> {
    data: &'a Dataset,
    others: &'a [Column],
    rows: Vec<usize>,
    /// The names of the data's columns, where preparation has not turned the file's into others.
    names: Vec<String>,
}

impl<'a> Columns<'a> {
    fn new(data: &'a Dataset, others: &'a [Column]) -> Self {
        let (rows, names) = match &data.named_columns {
            Some(named) => (named.rows.clone(), Vec::new()),
            None if data.metric == Metric::Precomputed => (sample_rows(data.rows(), 1), Vec::new()),
            None => (sample_rows(data.rows(), data.features()), data.feature_names()),
        };
        Self { data, others, rows, names }
    }

    fn own(&self) -> usize {
        self.data.named_columns.as_ref().map_or(self.names.len(), |named| named.width())
    }

    fn column(&self, at: usize) -> Column {
        let rows = self.rows.iter();
        if let Some(Column { name, cells }) = at.checked_sub(self.own()).map(|at| &self.others[at]) {
            let cells = match cells {
                Cells::Numbers(cells) => Cells::Numbers(rows.map(|&row| cells[row]).collect()),
                Cells::Categories(cells) => Cells::Categories(rows.map(|&row| cells[row].clone()).collect()),
            };
            return Column { name: name.clone(), cells };
        }
        match &self.data.named_columns {
            Some(named) => named.column(at),
            None => {
                let cells = Cells::Numbers(rows.map(|&row| self.data.values()[(row, at)]).collect());
                Column { name: self.names[at].clone(), cells }
            }
        }
    }

    fn are_genes(&self) -> bool {
        self.data.named_columns.as_ref().is_some_and(|named| matches!(named.cells, Sampled::Counts(_)))
    }
}

/// The bytes of explaining a map of `dims` dimensions by the columns of a `table`.
pub(super) fn memory(table: TableSize, dims: f64) -> f64 {
    let per_row = (readability::NEIGHBORS[1] * BYTES_PER_EDGE) as f64 + 2.0 * SEARCH_BYTES_PER_VALUE * dims;
    table.rows.min(MAX_ROWS) as f64 * per_row + BYTES_PER_COLUMN * table.columns as f64
}

#[derive(Default)]
pub(super) struct Meaning {
    pub features: Vec<Feature>,
    pub markers: Vec<GroupMarkers>,
    pub note: Option<String>,
}

/// `others` are columns of the file that the data leaves out, and `audited` has each row's group.
pub(super) fn explain(
    data: &Dataset,
    others: &[Column],
    map: &Matrix,
    audited: &[RowAudit],
    run: &Run,
) -> Result<Meaning> {
    for Column { name, cells } in others {
        let count = match cells {
            Cells::Numbers(cells) => cells.len(),
            Cells::Categories(cells) => cells.len(),
        };
        ensure!(count == data.rows(), "{count} cells of {name} were given for {} rows", data.rows());
    }
    let columns = Columns::new(data, others);
    let (count, sampled) = (columns.own() + others.len(), columns.rows.len());
    if sampled < MIN_ROWS || count == 0 {
        return Ok(Meaning::default());
    }
    // Equal distances are settled by the rows' order, which must not be the file's: that may follow a column.
    let mut order: Vec<usize> = (0..sampled).collect();
    order.shuffle(&mut run.rng(Stream::Sample));
    let shuffled: Vec<usize> = order.iter().map(|&at| columns.rows[at]).collect();
    let reader = Reader::new(&Space::euclidean(map.select_rows(&shuffled)), &order, run)?;
    let contrasts = Contrasts::new(columns.rows.iter().map(|&row| audited[row].group).collect());

    let found = run.cores.map(0..count, |at| {
        let (column, is_own) = (columns.column(at), at < columns.own());
        (reader.feature(&column, is_own), contrasts.markers(&column, is_own && columns.are_genes()))
    });
    let (features, markers): (Vec<_>, Vec<_>) = found.into_iter().unzip();
    let mut features: Vec<Feature> = features.into_iter().flatten().collect();
    features.sort_by(|a, b| b.r2.total_cmp(&a.r2));

    let in_sample = (sampled < data.rows()).then(|| format!("in a sample of {} rows", thousands(sampled)));
    let genes = columns
        .are_genes()
        .then(|| format!("for the {} variable genes, as logarithms", thousands(columns.own())));
    let limits = Vec::from_iter(in_sample.into_iter().chain(genes));
    let note = (!limits.is_empty())
        .then(|| format!("the columns were compared with the map {}", limits.join(", and ")));
    Ok(Meaning { features, markers: contrasts.strongest(markers.into_iter().flatten()), note })
}
