//! The memory of an audit, from the sizes alone.

use super::coordinates::{self, AXES};
use super::findings::MEASURED_ROWS;
use super::groups::relation::links_per_row;
use super::results::RowAudit;
use crate::exec::memory::Demand;
use crate::space::neighbors::BYTES_PER_EDGE;
use crate::space::size::{F64_BYTES, SEARCH_BYTES_PER_VALUE, TableSize};

/// For each row of the data, while one map is audited: its nearest audited row, its island and its class.
const BYTES_PER_ROW: f64 = 64.0;
/// For each audited row: its weights, its parts, and the lists that a seam and a valley are measured with.
const BYTES_PER_AUDITED_ROW: f64 = 400.0;
/// The structureless table, and the rows that an axis is fitted on.
const FIXED_BYTES: f64 = 3e6;

/// The bytes of the results that are kept for one map.
pub(crate) fn results(rows: usize) -> f64 {
    (rows * size_of::<RowAudit>()) as f64
}

/// The demand of auditing at most `sample` rows of a table at this `k`, in maps of these `dims`.
pub(super) fn demand(table: TableSize, sample: usize, k: usize, dims: &[usize]) -> Demand {
    let audited = table.subset(sample.min(table.distinct));
    let (all, n) = (table.rows as f64, audited.rows as f64);
    let widest = dims.iter().copied().max().unwrap_or(0) as f64;
    let copy = if audited.rows < table.rows { audited.bytes() } else { 0.0 };
    // The data's graph, and one map's.
    let edges = n * (links_per_row(audited.rows).max(k) + links_per_row(audited.rows)) as f64;
    let axes = AXES as f64;
    let held = copy
        + dims.len() as f64 * results(table.rows)
        + n * (BYTES_PER_AUDITED_ROW + 2.0 * F64_BYTES * axes)
        + BYTES_PER_EDGE as f64 * edges
        + FIXED_BYTES;

    let search = SEARCH_BYTES_PER_VALUE * n * audited.width();
    let measured = audited.subset(audited.rows.min(MEASURED_ROWS));
    let proportions = measured.bytes() + measured.panels() + F64_BYTES * (measured.rows as f64).powi(2);
    let one_map = all * (BYTES_PER_ROW + F64_BYTES * widest) + 2.0 * SEARCH_BYTES_PER_VALUE * n * widest;
    let meaning = super::meaning::memory(table, widest);
    audited.demand(held + search.max(coordinates::memory(audited)).max(one_map + proportions.max(meaning)))
}
