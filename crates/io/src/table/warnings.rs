//! What looks wrong about a table that was read without error.

use super::roles::Roles;
use super::rows::Rows;
use crate::error::listed;
use crate::grid::{Annotation, Grid};
use crate::options::Setting;
use dimloss::note::Note;
use dimloss::{Matrix, note};
use std::collections::HashSet;

/// Of a larger table, about this many cells at its top are looked at.
const SAMPLE_CELLS: usize = 1_000_000;

fn is_summary(name: &str) -> bool {
    ["total", "totals", "grand total", "sum", "mean", "average"].contains(&name.to_lowercase().as_str())
}

/// A warning if the last row is called a total or a mean, or is the sum of the others.
pub(super) fn summary_row(values: &Matrix, rows: &Rows) -> Option<Note> {
    let last = values.rows().checked_sub(1)?;
    let is_named = |&row: &usize| {
        rows.id.iter().chain(&rows.label).any(|Annotation { cells, .. }| {
            // A class may be called "average".
            is_summary(&cells[row]) && cells.iter().filter(|&cell| *cell == cells[row]).count() == 1
        })
    };
    // Other statistics may follow a mean.
    if let Some(row) = (last.saturating_sub(5)..last).find(is_named) {
        return Some(note!(
            "row {} looks like a total or a mean, not an item; remove it, and any such rows below",
            row + 1
        ));
    }
    let adds_up = |at: usize| {
        ((0..last).map(|row| values[(row, at)]).sum::<f64>() - values[(last, at)]).abs()
            < 1e-6 * values[(last, at)].abs()
    };
    (is_named(&last) || last > 2 && (0..values.columns()).all(adds_up))
        .then(|| "the last row looks like a total or a mean, not an item; remove it".into())
}

/// A warning if the last feature of a transposed table is called a total or a mean.
pub(super) fn summary_feature(columns: &[String]) -> Option<Note> {
    let name = columns.last().filter(|name| is_summary(name))?;
    Some(note!(
        "the file's last row looks like a total or a mean, not a feature; use {}",
        Setting::Drop.items([name])
    ))
}

/// A warning if the rows look like features and the columns like items.
pub(super) fn features_in_rows(values: &Matrix, rows: &Rows) -> Option<Note> {
    let (id, unlabelled) = (rows.id.as_ref()?, rows.label.is_none());
    let name = id.name.to_lowercase();
    let by_name = ["gene", "probe", "feature", "variable", "transcript", "protein", "id_ref"]
        .iter()
        .any(|word| name.starts_with(word));
    let by_ids = id.cells.iter().take(20).all(|id| id.starts_with("ENS") || id.ends_with("_at"));

    // Features differ in level and items do not, so it is the columns' means that should vary.
    let (rows, columns) = (values.rows().min(2000), values.columns());
    let mean = values.values()[..rows * columns].iter().sum::<f64>() / (rows * columns) as f64;
    let total: f64 = values.values()[..rows * columns].iter().map(|value| (value - mean).powi(2)).sum();
    let explained = |sum: f64, count: usize| count as f64 * (sum / count as f64 - mean).powi(2) / total;
    let by_rows: f64 = (0..rows).map(|row| explained(values.row(row).iter().sum(), columns)).sum();
    let by_columns: f64 =
        (0..columns).map(|at| explained((0..rows).map(|row| values[(row, at)]).sum(), rows)).sum();
    let by_levels = columns >= 8 && by_rows > 0.6 && by_columns < 0.05;

    (unlabelled && (by_name || by_ids || by_levels)).then(|| {
        note!(
            "the rows look like features, such as genes; if the columns are the items, use {}",
            Setting::Transpose.on()
        )
    })
}

/// For each column, its two smallest and its two largest values in the first `rows`.
struct Extremes {
    lowest: Vec<[f64; 2]>,
    highest: Vec<[f64; 2]>,
}

impl Extremes {
    fn of(values: &Matrix, rows: usize, columns: usize) -> Self {
        let (mut lowest, mut highest) =
            (vec![[f64::INFINITY; 2]; columns], vec![[f64::NEG_INFINITY; 2]; columns]);
        for row in 0..rows {
            for ((&value, low), high) in values.row(row).iter().zip(&mut lowest).zip(&mut highest) {
                *low = [low[0].min(value), low[1].min(low[0].max(value))];
                *high = [high[0].max(value), high[1].max(high[0].min(value))];
            }
        }
        Self { lowest, highest }
    }

    /// Whether a row lies, in most columns, further outside the other rows' range than that is wide.
    fn is_far(&self, row: &[f64]) -> bool {
        let is_far = |((&value, low), high): ((&f64, &[f64; 2]), &[f64; 2])| {
            value - high[1] > high[1] - low[0] || low[1] - value > high[0] - low[1]
        };
        let far = row.iter().zip(&self.lowest).zip(&self.highest).filter(|&column| is_far(column)).count();
        5 * far >= 4 * self.lowest.len()
    }
}

/// Those of the first `candidates` rows that are plainly no items: far from all the others, or alone in
/// rising or falling steadily, as an axis of wavelengths does.
fn unlike_rows(values: &Matrix, candidates: usize) -> Vec<usize> {
    let columns = values.columns().min(2000);
    let rows = values.rows().min(SAMPLE_CELLS / columns.max(1));
    if rows < 6 || columns < 3 {
        return Vec::new();
    }
    let is_steady = |row: &usize| {
        let cells = values.row(*row);
        columns >= 8 && (cells.is_sorted_by(|a, b| a < b) || cells.is_sorted_by(|a, b| a > b))
    };
    let steady: Vec<usize> = (0..rows).filter(is_steady).take(2).collect();
    let extremes = Extremes::of(values, rows, columns);
    (0..rows.min(candidates)).filter(|&row| steady == [row] || extremes.is_far(values.row(row))).collect()
}

/// A warning if the first row looks like one more line of the header.
pub(super) fn header_among_rows(values: &Matrix, line: u64, header_rows: usize) -> Option<Note> {
    (!unlike_rows(values, 1).is_empty()).then(|| {
        let hint = Setting::HeaderRows.number(header_rows + 1);
        note!(
            "line {line} is unlike the rows below it; if it is a header, such as an axis or units, use {}",
            hint
        )
    })
}

/// What describes a gene or a peak in the tables of DESeq2, edgeR, limma, XCMS and their like.
const ANNOTATIONS: [&str; 24] = [
    "length",
    "gene_length",
    "effective_length",
    "gc",
    "basemean",
    "log2foldchange",
    "lfcse",
    "logfc",
    "logcpm",
    "aveexpr",
    "pvalue",
    "p.value",
    "padj",
    "adj.p.val",
    "fdr",
    "mz",
    "m/z",
    "rt",
    "row m/z",
    "row retention time",
    "wavelength",
    "wavenumber",
    "ppm",
    "time",
];

/// A warning if some of a transposed file's columns describe its rows, and are no items.
pub(super) fn annotations_among_items(values: &Matrix, rows: &Rows) -> Option<Note> {
    let ids = &rows.id.as_ref()?.cells;
    let unlike = unlike_rows(values, usize::MAX);
    let is_odd = |(row, id): &(usize, &String)| {
        unlike.contains(row) || ANNOTATIONS.contains(&&*id.to_lowercase()) || is_summary(id)
    };
    let odd: Vec<&String> = ids.iter().enumerate().filter(is_odd).map(|(_, id)| id).collect();
    (!odd.is_empty()).then(|| {
        let hint = Setting::Drop.items(odd.iter().copied());
        note!("these columns of the file are unlike its samples: {}. If they are an axis or annotations, use {}", listed(&odd), hint)
    })
}

/// A warning if some features, but not all, are named as the axes of a map are, or as HTSeq's counters.
pub(crate) fn results_among_features(columns: &[String]) -> Option<Note> {
    let is_axis = |name: &&String| {
        let stem = name.strip_suffix(|letter: char| letter.is_ascii_digit()).unwrap_or_default();
        let stem = stem.to_lowercase().replace(['_', '-', '.', ' '], "");
        ["umap", "xumap", "tsne", "xtsne", "optsne", "pacmap", "trimap", "phate"].contains(&stem.as_str())
    };
    let is_counter = |name: &&String| {
        ["__no_feature", "__ambiguous", "__too_low_aQual", "__not_aligned", "__alignment_not_unique"]
            .contains(&name.as_str())
    };
    let those = |test: &dyn Fn(&&String) -> bool, what: &str| {
        let found: Vec<&String> = columns.iter().filter(test).collect();
        (!found.is_empty() && found.len() < columns.len()).then(|| {
            let hint = Setting::Drop.items(found.iter().copied());
            note!("these features look like {what}, not measurements: {}; use {}", listed(&found), hint)
        })
    };
    those(&is_axis, "the axes of a map").or_else(|| those(&is_counter, "counts of unassigned reads"))
}

/// A warning if a table of genotypes or short scales has 9 far above all its other values. The library
/// warns of codes that stand out within one column, which 9 does too often by chance.
pub(super) fn nine_as_missing(values: &Matrix) -> Option<Note> {
    let cells = || values.values().iter().take(SAMPLE_CELLS);
    let is_coded = cells().all(|value| [0.0, 1.0, 2.0, 3.0, 4.0, 9.0].contains(value));
    (is_coded && cells().filter(|&&value| value == 9.0).nth(1).is_some()).then(|| {
        let hint = Setting::MissingCode.number(9);
        note!("9 lies far from every other value; if it stands for a missing cell, use {}", hint)
    })
}

/// A warning if the table is a symmetric matrix of distances or of similarities.
pub(super) fn pairwise_matrix(values: &Matrix) -> Option<Note> {
    let n = Some(values.rows()).filter(|&n| n == values.columns() && n >= 4)?;
    let pairs = || {
        (0..n.min(200))
            .flat_map(|row| (0..row).map(move |column| (values[(row, column)], values[(column, row)])))
    };
    let is_symmetric = pairs().all(|(below, above)| (below - above).abs() <= 1e-5 * below.abs());
    let is_triangle = pairs().all(|(below, above)| below * above == 0.0)
        && pairs().all(|(below, above)| below + above > 0.0);
    let diagonal_is = |value: f64| (0..n).all(|at| (values[(at, at)] - value).abs() < 1e-6);
    if (is_symmetric || is_triangle) && diagonal_is(0.0) && pairs().all(|(below, _)| below >= 0.0) {
        let hint = Setting::Metric.word("precomputed");
        return Some(note!(
            "the table looks like a matrix of distances, and is being read as features; use {}",
            hint
        ));
    }
    (is_symmetric && diagonal_is(1.0) && pairs().all(|(below, _)| below.abs() <= 1.0)).then(|| {
        let hint = Setting::Metric.word("precomputed");
        note!("the table looks like a matrix of similarities, and is being read as features; to use it as such, turn it into distances and use {}", hint)
    })
}

/// A warning if the table has one column of values, and two of names that tell whose each value is.
pub(super) fn long_form(grid: &Grid, roles: &Roles) -> Option<Note> {
    let [_] = roles.features[..] else { return None };
    let names = (0..grid.columns.len()).filter(|&at| grid.columns[at].words > 0 && Some(at) != roles.id);
    let mut texts = names.filter_map(|at| Some((at, grid.columns[at].text.as_deref()?)));
    let ((first, firsts), (second, seconds)) = (texts.next()?, texts.next()?);
    let [down, across] =
        [firsts, seconds].map(|cells| cells.iter().take(SAMPLE_CELLS / 10).collect::<HashSet<_>>());
    let pairs: HashSet<_> = firsts.iter().zip(seconds).take(SAMPLE_CELLS / 10).collect();
    if pairs.len() < grid.rows.min(SAMPLE_CELLS / 10) || 2 * down.len().max(across.len()) > pairs.len() {
        return None;
    }
    Some(if 2 * down.intersection(&across).count() >= down.len() {
        note!(
            "the table looks like a list of pairs; if its numbers are their distances, use {}",
            Setting::Metric.word("precomputed")
        )
    } else {
        note!(
            "the table looks like long data, with one value for each {} and {}; pivot it to one row for each item and one column for each feature",
            grid.describe(first),
            grid.describe(second)
        )
    })
}
