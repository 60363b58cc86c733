//! Class labels: from a file of their own, and tidied.

use super::rows::{Rows, without_point_zero};
use crate::cell::unguarded;
use crate::error::{Result, fail, listed, quoted};
use crate::formats::numpy;
use crate::grid::Annotation;
use crate::options::ReadOptions;
use crate::source::Source;
use crate::text::decode::decode;
use crate::text::dialect::{self, Records};
use crate::text::record::Record;
use dimloss::note;
use dimloss::note::Note;
use std::collections::HashMap;

/// Every cell of a small file, as text.
fn read_cells(source: &Source, options: &ReadOptions) -> Result<Vec<Record>> {
    let mut bytes = source.open()?;
    if bytes.fill_buf()?.starts_with(b"\x93NUMPY") {
        let labels = numpy::read_texts(bytes, options)?.into_iter().zip(1..);
        return Ok(labels.map(|(label, line)| Record { line, cells: vec![label] }).collect());
    }
    let (head, text) = decode(bytes, &ReadOptions::default(), &mut Vec::new())?;
    // The first line may be a header that lacks the ids.
    let lines = || head.lines().filter(|line| !line.trim().is_empty()).skip(1).take(20);
    let in_every_line = |separator: &u8| lines().all(|line| line.contains(char::from(*separator)));
    let separator = b"\t;,".iter().copied().find(in_every_line);
    let spaced = || dialect::has_spaced_ids(&head).then_some(b' ');
    let mut records = Records::new(text, separator.or_else(spaced).unwrap_or(b'\t'), 0)?;
    let mut all = Vec::new();
    while records.advance()? {
        let cells = records.cells().map(|cell| unguarded(cell).into()).collect();
        all.push(Record { line: records.line(), cells });
        options.afford(all.len(), 8)?;
    }
    Ok(all)
}

/// One label for each row: alone on its line, or after the row's id.
pub(crate) fn read_labels(source: &Source, rows: &Rows, options: &ReadOptions) -> Result<Annotation> {
    let read = read_cells(source, options)?;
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
        fail!("a label file must have one column, or two with the ids first");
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
            .any(|id| *id == records[0][0]),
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
    let order = match ours {
        Some(ours) => {
            rows.join_by_id(&ours.cells, &records.iter().map(|record| record[0].clone()).collect::<Vec<_>>())?
        }
        None => rows.join_by_order(records.len())?,
    };
    Ok(Annotation { name, cells: order.into_iter().map(|row| records[row][width - 1].clone()).collect() })
}

/// Gives one spelling to labels such as `7` and `7.0`, and warns of what may split a class.
pub(crate) fn tidy_labels(labels: &mut [String]) -> Vec<Note> {
    let mut spellings = HashMap::new();
    for label in labels.iter_mut().filter(|label| without_point_zero(label).parse::<i64>().is_ok()) {
        label.clone_from(
            spellings.entry(without_point_zero(label).to_owned()).or_insert_with(|| label.clone()),
        );
    }
    let mut warnings = Vec::new();
    let blank =
        labels.iter().filter(|label| matches!(label.as_str(), "" | "?" | "NA" | "NaN" | "nan")).count();
    if blank > 0 {
        warnings.push(note!("rows without a label count as a class of their own: {blank}"));
    }
    let distinct: indexmap::IndexSet<&String> = labels.iter().collect();
    let mut folded = HashMap::new();
    if let Some((first, second)) =
        distinct.iter().find_map(|label| Some((folded.insert(label.to_lowercase(), label)?, label)))
    {
        warnings.push(note!(
            "the labels {} differ only in letter case, and count as different classes",
            listed([first, second])
        ));
    }
    warnings
}
