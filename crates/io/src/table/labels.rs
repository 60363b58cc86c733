//! Class labels from a file of their own, or from a sample sheet.

use super::ids::loose;
use super::rows::{Rows, all_found};
use super::{kept, roles};
use crate::error::{Result, fail, listed, quoted};
use crate::formats::numpy;
use crate::grid::cell::unguarded;
use crate::grid::{Annotation, Column, Grid};
use crate::memory::Footprint;
use crate::options::{Keep, ReadOptions, Setting};
use crate::source::Source;
use crate::text::decode::decode;
use crate::text::dialect;
use crate::text::record::Record;
use crate::text::splitter::Records;
use dimloss::note;
use dimloss::note::Note;
use std::collections::HashSet;

/// Every cell of a small file, as text.
fn read_cells(source: &Source, options: &ReadOptions) -> Result<Vec<Record>> {
    let mut bytes = source.open()?;
    if bytes.fill_buf()?.starts_with(b"\x93NUMPY") {
        let labels = numpy::read_texts(bytes, options)?.into_iter().zip(1..);
        return Ok(labels.map(|(label, line)| Record { line, cells: vec![label] }).collect());
    }
    // The data's encoding is the user's only way to name this file's, but it is no better than a guess.
    let (head, text) = decode(bytes, &ReadOptions::default(), &mut Vec::new()).or_else(|error| {
        options.encoding.as_ref().map_or(Err(error), |_| decode(source.open()?, options, &mut Vec::new()))
    })?;
    // The first line may be a header that lacks the ids.
    let lines =
        || head.lines().filter(|line| !line.trim().is_empty() && !line.starts_with("# ")).skip(1).take(20);
    let in_every_line = |separator: &u8| lines().all(|line| line.contains(char::from(*separator)));
    let separator = b"\t;,".iter().copied().find(in_every_line);
    let spaced = || dialect::has_spaced_ids(&head).then_some(b' ');
    let mut records = Records::new(text, separator.or_else(spaced).unwrap_or(b'\t'), 0, options)?;
    let (mut all, mut held) = (Vec::new(), Footprint::default());
    while records.advance()? {
        let (width, bytes) = records.size();
        held = Footprint { rows: held.rows + 1, columns: width, text: held.text + bytes, scratch: 0 };
        if !held.fits(options) {
            all.clear();
            continue;
        }
        let cells = records.cells().map(|cell| unguarded(cell).into()).collect();
        all.push(Record { line: records.line(), cells });
    }
    held.check(options)?;
    Ok(all)
}

/// What a file of labels says of the data's rows.
pub(super) struct LabelFile {
    pub labels: Annotation,
    /// The columns of a sample sheet that were asked for.
    pub kept: Vec<dimloss::Column>,
    /// The names of all its columns.
    pub names: Vec<String>,
    /// How the rows were paired.
    pub notes: Vec<Note>,
}

pub(super) fn read(source: &Source, rows: &Rows, options: &ReadOptions) -> Result<LabelFile> {
    let records = read_cells(source, options);
    let Some(wanted) = &options.label else { return of_list(records?, rows) };
    let sheet = match records {
        Ok(records) => sheet_of(records, wanted)?,
        Err(error) => {
            let id = rows.id.as_ref().map(|id| id.name.clone());
            let typed = ReadOptions {
                label: Some(wanted.clone()),
                id,
                memory: options.memory,
                keep: options.keep.clone(),
                ..ReadOptions::default()
            };
            source.read(&typed).map_err(|_| error)?
        }
    };
    of_sheet(sheet, wanted, rows, &options.keep)
}

/// The columns of a sample sheet. Its header is the first line that names `wanted`, or else its first.
fn sheet_of(mut records: Vec<Record>, wanted: &str) -> Result<Grid> {
    let is_name = wanted.parse::<usize>().is_err();
    let names_it =
        |record: &Record| is_name && record.cells.iter().any(|cell| cell.eq_ignore_ascii_case(wanted));
    records.drain(..records.iter().take(20).position(names_it).unwrap_or(0));
    if records.len() < 2 {
        fail!("a sample sheet needs a header, and a line for each row of the data");
    }
    let mut names = records.remove(0).cells;
    // QIIME 2 declares the columns' types in a line of their own.
    records.retain(|record| !record.cells[0].starts_with("#q2:") && !record.cells[0].starts_with("# "));
    // R leaves the ids out of its header.
    if records.iter().all(|record| record.cells.len() == names.len() + 1) {
        names.insert(0, String::new());
    }
    if let Some(record) =
        records.iter().find(|record| record.cells.iter().skip(names.len()).any(|cell| !cell.is_empty()))
    {
        fail!(
            "line {} has more cells than the header; if a cell holds the separator, put it in quotes",
            record.line
        );
    }
    let column = |(at, name)| {
        let cells =
            records.iter_mut().map(|record| record.cells.get_mut(at).map(std::mem::take).unwrap_or_default());
        Column {
            name: Some(name),
            text: Some(cells.map(String::into_boxed_str).collect()),
            ..Column::default()
        }
    };
    let columns = names.into_iter().enumerate().map(column).collect();
    Ok(Grid { rows: records.len(), columns, ..Grid::default() })
}

/// A column of a sample sheet, paired by whichever other column holds the data's ids, or else by order.
fn of_sheet(mut sheet: Grid, wanted: &str, rows: &Rows, keep: &Keep) -> Result<LabelFile> {
    let at = roles::find(&sheet, wanted, Setting::Label)?;
    let overlap = |ours: &Annotation, other: usize| {
        let theirs: HashSet<String> = sheet.column(other).text.iter().flatten().map(|id| loose(id)).collect();
        ours.cells.iter().filter(|id| theirs.contains(&loose(id))).count()
    };
    // An index that counts rows matches any column of small numbers, so a named id comes first.
    let ours = rows
        .id
        .iter()
        .filter(|_| !rows.unnamed_id)
        .chain(&rows.keys)
        .chain(rows.id.iter().filter(|_| rows.unnamed_id));
    let mut best = None;
    for ours in ours {
        let are_numbers = ours.cells.iter().all(|id| id.parse::<f64>().is_ok());
        for other in (0..sheet.all().count()).filter(|&other| other != at) {
            let is_namesake = sheet.column(other).is_named(&[&ours.name, "id", ""]);
            let found = if are_numbers && other > 0 && !is_namesake { 0 } else { overlap(ours, other) };
            let is_key = 2 * found >= rows.count
                || is_namesake && !rows.unnamed_id && sheet.column(other).is_named(&[&ours.name]);
            if is_key && best.is_none_or(|(_, _, most)| found > most) {
                best = Some((ours, other, found));
            }
        }
    }
    let (order, notes) = match best {
        Some((ours, other, _)) => join(rows, &ours.cells, &sheet.take_cells(other))?,
        None => {
            let note = rows
                .id
                .is_some()
                .then(|| "no column holds the data's ids, so rows are paired by their order".into());
            (rows.join_by_order(sheet.rows)?, Vec::from_iter(note))
        }
    };
    let names: Vec<String> = (0..sheet.all().count()).map(|at| sheet.name_of(at)).collect();
    let paired = |at: usize| {
        let cells = sheet.cells(at);
        order.iter().map(|&row| cells[row].clone()).collect()
    };
    let is_kept = |&other: &usize| {
        let is_read =
            sheet.column(other).text.is_some() || other < sheet.columns.len() && !sheet.values.is_empty();
        is_read && other != at && best.is_none_or(|(_, key, _)| key != other) && keep.wants(&names[other])
    };
    let column = |other: usize| dimloss::Column {
        name: names[other].clone(),
        cells: kept::of_text(paired(other), false),
    };
    let kept = (0..names.len()).filter(is_kept).map(column).collect();
    Ok(LabelFile { labels: Annotation { name: names[at].clone(), cells: paired(at) }, kept, names, notes })
}

/// For each row, its place in a file of labels. That may also list items that the data lacks.
fn join(rows: &Rows, ours: &[String], theirs: &[String]) -> Result<(Vec<usize>, Vec<Note>)> {
    let matches = rows.find(ours, theirs)?;
    let (order, unknown) = (all_found(ours, theirs, &matches)?, rows.unknown(theirs, &matches));
    let passed =
        (!unknown.is_empty()).then(|| note!("passed over the ids that the data lacks: {}", listed(unknown)));
    Ok((order, matches.note.into_iter().chain(passed).collect()))
}

/// Labels that stand alone on their lines, or after the rows' ids.
fn of_list(read: Vec<Record>, rows: &Rows) -> Result<LabelFile> {
    let gaps: Vec<u64> =
        read.windows(2).filter(|pair| pair[1].line > pair[0].line + 1).map(|pair| pair[0].line + 1).collect();
    let mut records: Vec<_> = read.into_iter().map(|record| record.cells).collect();
    // R leaves the ids out of its header.
    if let [header, second, ..] = &mut records[..]
        && (header.len(), second.len()) == (1, 2)
    {
        header.insert(0, String::new());
    }
    let width = records.first().map_or(0, Vec::len);
    if !(1..=2).contains(&width) || records.iter().any(|record| record.len() != width) {
        fail!(
            "a label file must have one column, or two with the ids first; of a sample sheet, pick one with {}. Its first line has {}",
            Setting::Label,
            listed(records.first().into_iter().flatten())
        );
    }
    let is_one_of = |cell: &String, names: &[&str]| names.contains(&cell.to_lowercase().as_str());
    if width == 2 && (is_one_of(&records[0][0], &["class", "label"]) || is_one_of(&records[0][1], &["id"])) {
        records.iter_mut().for_each(|record| record.reverse());
    }
    let ours = rows.id.as_ref().filter(|_| width == 2);
    let headed = match ours {
        Some(ours) => !ours
            .cells
            .iter()
            .chain(rows.dropped.iter().flat_map(|dropped| &dropped.1))
            .any(|id| loose(id) == loose(&records[0][0])),
        None => {
            // A header is a line too many or a usual name, and is not among the labels. pandas may write 0.
            let first = &records[0][width - 1];
            let usual = is_one_of(first, &["class", "label", "labels", "target"]);
            let repeated = records[1..].iter().any(|record| record[width - 1] == *first);
            let headed = (usual || rows.join_by_order(records.len()).is_err()) && (!repeated || first == "0");
            let double_spaced = 2 * gaps.len() > records.len();
            if let ([line, ..], 1, false) = (&gaps[..], width, headed || repeated || double_spaced) {
                fail!(
                    "line {line} is empty, so {} could be a header or a label; fill that line or remove it",
                    quoted(first)
                );
            }
            headed
        }
    };
    let name = if headed { records.remove(0).remove(width - 1) } else { "label".into() };
    let (order, notes) = match ours {
        Some(ours) => {
            join(rows, &ours.cells, &records.iter().map(|record| record[0].clone()).collect::<Vec<_>>())?
        }
        None => (rows.join_by_order(records.len())?, Vec::new()),
    };
    let cells = order.into_iter().map(|row| records[row][width - 1].clone()).collect();
    Ok(LabelFile { labels: Annotation { name, cells }, kept: Vec::new(), names: Vec::new(), notes })
}
