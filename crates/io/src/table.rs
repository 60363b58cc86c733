//! A table of features, with its rows' ids and labels.

use crate::error::{Result, fail, listed};
use crate::grid::Grid;
use crate::text::number::{Cell, Style};
use crate::{ReadOptions, Source, missing, roles, text, transpose};
use dimloss::Matrix;
use std::collections::{HashMap, HashSet};

/// A column of text beside the features.
#[derive(Clone, Debug, PartialEq)]
pub struct Annotation {
    pub name: String,
    pub cells: Vec<String>,
}

/// What identifies the rows of a table.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rows {
    pub count: usize,
    pub id: Option<Annotation>,
    pub label: Option<Annotation>,
    /// The file's rows that were dropped for their missing cells: each one's place, and its id.
    pub dropped: Vec<(usize, Option<String>)>,
}

#[derive(Debug)]
pub struct Table {
    pub values: Matrix,
    /// The features' names, or their positions in the file.
    pub columns: Vec<String>,
    pub rows: Rows,
    pub missing_cells: usize,
    /// How the file was read.
    pub notes: Vec<String>,
    /// What would spoil a comparison.
    pub warnings: Vec<String>,
}

pub fn read_table(source: &Source, options: &ReadOptions) -> Result<Table> {
    let read = || {
        let grid = source.read(options)?;
        let turn = options.transpose || grid.items_in_columns;
        let mut options = options.clone();
        let grid = if turn { transpose::transposed(grid, &mut options.drop)? } else { grid };
        let mut table = Table::new(grid, &options)?;
        table.warnings.extend(transpose::suspicion(&table).filter(|_| !turn));
        Ok(table)
    };
    let mut table = read().map_err(|error: crate::Error| error.within(source))?;
    if let Some(file) = &options.label_file {
        let source = Source::new(file);
        let labels = read_labels(&source, &table.rows, options).map_err(|error| error.within(&source))?;
        table.notes.push(format!("the labels come from {source}"));
        table.rows.label = Some(labels);
    }
    if let Some(label) = &mut table.rows.label {
        table.warnings.extend(tidy_labels(&mut label.cells));
    }
    Ok(table)
}

impl Table {
    pub(crate) fn new(mut grid: Grid, options: &ReadOptions) -> Result<Self> {
        if grid.rows == 0 || grid.columns.is_empty() {
            fail!("there are no rows of numbers");
        }
        let roles::Roles { label, id, mut features, notes: guesses } = roles::assign(&grid, options)?;
        let gaps = missing::resolve(&mut grid, &mut features, options.missing)?;
        if features.is_empty() {
            fail!(
                "no column of numbers is left; if the separator or the decimal mark was misread, set --separator or --decimal"
            );
        }
        let kept = |row: &usize| gaps.dropped_rows.binary_search(row).is_err();
        let annotation = |at: usize, default: &str| {
            let name = grid.column(at).name.clone().filter(|name| !name.is_empty()).unwrap_or(default.into());
            Annotation {
                name,
                cells: grid
                    .cells(at)
                    .into_iter()
                    .enumerate()
                    .filter(|cell| kept(&cell.0))
                    .map(|cell| cell.1)
                    .collect(),
            }
        };
        let all_ids = id.filter(|_| !gaps.dropped_rows.is_empty()).map(|at| grid.cells(at));
        let rows = Rows {
            count: grid.rows - gaps.dropped_rows.len(),
            id: id.map(|at| annotation(at, "id")),
            label: label.map(|at| annotation(at, "label")),
            dropped: gaps
                .dropped_rows
                .iter()
                .map(|&row| (row, all_ids.as_ref().map(|ids| ids[row].clone())))
                .collect(),
        };
        let columns = features.iter().map(|&at| grid.name_of(at)).collect();

        let width = grid.columns.len();
        for (to, from) in (0..grid.rows).filter(kept).enumerate().filter(|(to, from)| to != from) {
            grid.values.copy_within(from * width..(from + 1) * width, to * width);
        }
        grid.values.truncate(rows.count * width);
        let mut values = Matrix::new(rows.count, width, grid.values)?;
        values.retain_columns(|at| features.binary_search(&at).is_ok());
        let notes = grid.notes.into_iter().chain(guesses).chain(gaps.note).collect();
        Ok(Self { values, columns, rows, missing_cells: gaps.total, notes, warnings: Vec::new() })
    }
}

impl Rows {
    /// For each row, its place among `count` others that carry no ids.
    pub(crate) fn join_by_order(&self, count: usize) -> Result<Vec<usize>> {
        if count != self.count && count != self.count + self.dropped.len() {
            fail!("it has {count} rows, and the data has {}", self.count);
        }
        Ok((0..count)
            .filter(|row| {
                count == self.count || self.dropped.binary_search_by_key(row, |dropped| dropped.0).is_err()
            })
            .collect())
    }

    /// For each row, the place of its id among `theirs`, which must hold no others.
    pub(crate) fn join_by_id(&self, ours: &[String], theirs: &[String]) -> Result<Vec<usize>> {
        if ours == theirs {
            return Ok((0..ours.len()).collect());
        }
        let places: HashMap<&String, usize> = theirs.iter().zip(0..).collect();
        let absent: Vec<&String> = ours.iter().filter(|id| !places.contains_key(id)).collect();
        if !absent.is_empty() {
            fail!(
                "it lacks these ids of the data: {}. Its own start with {}",
                listed(absent),
                listed(theirs.iter().take(3))
            );
        }
        for (ids, whose) in [(ours, "the data"), (theirs, "it")] {
            let mut seen = HashSet::new();
            if let Some(twice) = ids.iter().find(|&id| !seen.insert(id)) {
                fail!("{whose} has the id {} twice, so rows cannot be joined by id", listed([twice]));
            }
        }
        let known: HashSet<&String> =
            ours.iter().chain(self.dropped.iter().flat_map(|dropped| &dropped.1)).collect();
        let extra: Vec<&String> = theirs.iter().filter(|id| !known.contains(id)).collect();
        if !extra.is_empty() {
            fail!("it has ids that the data lacks: {}", listed(extra));
        }
        Ok(ours.iter().map(|id| places[id]).collect())
    }
}

/// One label for each row: alone on its line, or after the row's id.
fn read_labels(source: &Source, rows: &Rows, options: &ReadOptions) -> Result<Annotation> {
    let mut records = text::read_cells(source, options)?;
    let width = records.first().map_or(0, Vec::len);
    if !(1..=2).contains(&width) || records.iter().any(|record| record.len() != width) {
        fail!("a label file must have one column, or two with the ids first");
    }
    let ours = rows.id.as_ref().filter(|_| width == 2);
    let headed = match ours {
        Some(ours) => !ours
            .cells
            .iter()
            .chain(rows.dropped.iter().flat_map(|dropped| &dropped.1))
            .any(|id| *id == records[0][0]),
        None => {
            // A header is a line too many or a usual name, and is not among the labels. pandas may write 0.
            let first = &records[0][width - 1];
            let usual = ["class", "label", "labels", "target"].contains(&first.to_lowercase().as_str());
            let repeated = records[1..].iter().any(|record| record[width - 1] == *first);
            (usual || rows.join_by_order(records.len()).is_err()) && (!repeated || first == "0")
        }
    };
    let name = if headed { records.remove(0).remove(width - 1) } else { "label".into() };
    let order = match ours {
        Some(ours) => {
            rows.join_by_id(&ours.cells, &records.iter().map(|record| record[0].clone()).collect::<Vec<_>>())?
        }
        None => rows.join_by_order(records.len())?,
    };
    Ok(Annotation { name, cells: order.into_iter().map(|row| records[row][width - 1].clone()).collect() })
}

/// Gives one spelling to labels that are the same number, and warns of what may split a class.
fn tidy_labels(labels: &mut [String]) -> Vec<String> {
    let mut spellings = HashMap::new();
    for label in labels.iter_mut() {
        if let Cell::Number(value) = Style::POINT.read(label)
            && value.abs() < 1e15
        {
            label.clone_from(spellings.entry(value.to_bits()).or_insert_with(|| label.clone()));
        }
    }
    let mut warnings = Vec::new();
    let blank =
        labels.iter().filter(|label| matches!(label.as_str(), "" | "?" | "NA" | "NaN" | "nan")).count();
    if blank > 0 {
        warnings.push(format!("rows without a label count as a class of their own: {blank}"));
    }
    let distinct: indexmap::IndexSet<&String> = labels.iter().collect();
    let mut folded = HashMap::new();
    if let Some((first, second)) =
        distinct.iter().find_map(|label| Some((folded.insert(label.to_lowercase(), label)?, label)))
    {
        warnings.push(format!(
            "the labels {} differ only in letter case, and count as different classes",
            listed([first, second])
        ));
    }
    warnings
}
