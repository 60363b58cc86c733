//! Tables that hold their items in columns.

use super::roles::is_text;
use crate::error::{Result, listed};
use crate::grid::{Column, Declared, Grid};
use crate::options::ReadOptions;
use dimloss::note;
use std::collections::HashSet;

/// The columns that give a gene's locus, as in featureCounts' tables. Only the first four are unambiguous.
const LOCUS: [&str; 8] = ["chr", "chrom", "chromosome", "strand", "start", "end", "length", "width"];

const BAND: usize = 64;

/// Turns the columns of numbers into rows. The header gives their ids, and the first column of text
/// names the features. Names to drop that are the file's own columns are dropped here, and used up.
pub(crate) fn transposed(mut grid: Grid, options: &mut ReadOptions) -> Result<Grid> {
    let has_loci = grid.columns.iter().any(|column| column.is_named(&LOCUS[..4]));
    let (mut items, mut texts) = (Vec::new(), Vec::new());
    let dropped: Vec<String> = options
        .drop
        .extract_if(.., |name| grid.columns.iter().any(|column| column.is_named(&[name])))
        .collect();
    for at in
        (0..grid.columns.len()).filter(|&at| !dropped.iter().any(|name| grid.columns[at].is_named(&[name])))
    {
        let column = &grid.columns[at];
        if column.dropped {
            continue;
        }
        let naming = items.is_empty() && names_features(&grid, at) || has_loci && column.is_named(&LOCUS);
        if naming || is_text(&grid, at)? { &mut texts } else { &mut items }.push(at);
    }
    let side_ids =
        grid.side.iter().position(|column| column.declared == Declared::Id).map(|at| at + grid.columns.len());
    ReadOptions { transpose: true, ..options.clone() }.afford(grid.rows, grid.columns.len())?;
    let names = texts.first().copied().or(side_ids).map(|at| grid.take_cells(at));
    let mut values = vec![0.0; items.len() * grid.rows];
    // A band of rows at a time keeps both the reading and the writing within the cache.
    for first in (0..grid.rows).step_by(BAND) {
        for (item, &at) in items.iter().enumerate() {
            for row in first..grid.rows.min(first + BAND) {
                values[item * grid.rows + row] = grid.value(row, at);
            }
        }
    }
    grid.values = Vec::new();
    let mut turned = Grid::numbers(items.len(), grid.rows, values);
    for (column, name) in turned.columns.iter_mut().zip(names.into_iter().flatten()) {
        *column = Column { name: Some(name).filter(|name| !name.is_empty()), ..Column::default() };
    }
    if let Some(ids) = items.iter().map(|&at| grid.columns[at].name.clone()).collect() {
        turned.add_side("id", Declared::Id, ids);
    }
    for header in &grid.more_headers {
        let name = if items.first() == Some(&0) || header[0].is_empty() { "label" } else { &header[0] };
        let declared = if grid.more_headers.len() == 1 { Declared::Label } else { Declared::Text };
        turned.add_side(name, declared, items.iter().map(|&at| header[at].clone()).collect());
    }
    (turned.notes, turned.warnings) = (std::mem::take(&mut grid.notes), std::mem::take(&mut grid.warnings));
    turned.sparse = grid.sparse;
    turned.notes.push(note!("transposed: the file's {} columns of numbers are the rows", items.len()));
    if texts.len() > 1 {
        turned.notes.push(note!(
            "left out as not being items: {}",
            listed(texts[1..].iter().map(|&at| grid.name_of(at)))
        ));
    }
    Ok(turned)
}

/// Whether a column's name says that it identifies the features, as Entrez and probe numbers do.
fn names_features(grid: &Grid, at: usize) -> bool {
    let column = &grid.columns[at];
    let names = [
        "",
        "Unnamed: 0",
        "id",
        "id_ref",
        "gene",
        "geneid",
        "entrez",
        "entrezid",
        "probe",
        "probeid",
        "feature",
    ];
    let is_id =
        |name: &String| ["_id", ".id", " id"].iter().any(|ending| name.to_lowercase().ends_with(ending));
    // Genes may share a number, but not as often as counts do.
    let seldom_repeats = || 10 * HashSet::<String>::from_iter(grid.cells(at)).len() >= 9 * grid.rows;
    column.is_named(&names) || column.name.as_ref().is_some_and(is_id) && seldom_repeats()
}
