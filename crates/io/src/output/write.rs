//! Maps, scores and JSON, as the bytes of their files.

use crate::error::Result;
use crate::grid::Annotation;
use crate::grid::cell::guarded;
use crate::grid::is_axis_name;
use crate::table::rows::Rows;
use dimloss::shrink::CodecArray;
use dimloss::study::{Outcome, Results};
use dimloss::{MapAudit, MapScores, Matrix, RowAudit, RowScores};
use npyz::WriterBuilder;
use std::path::Path;

/// Seventeen digits, a sign, a point, a zero before it and a comma.
const LETTERS_PER_NUMBER: usize = 21;
/// The most bytes before the numbers of a matrix in `.npy`.
const NPY_HEADER: usize = 256;

/// The shortest text that reads back as the same number.
fn number(value: Option<f64>) -> String {
    value.map(|value| format!("{value:?}")).unwrap_or_default()
}

fn csv<R: IntoIterator<Item: AsRef<str>>>(records: impl Iterator<Item = R>) -> Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for record in records {
        for field in record {
            writer.write_field(guarded(field.as_ref()).as_bytes())?;
        }
        writer.write_record(None::<&[u8]>)?;
    }
    writer.into_inner().map_err(|error| error.into_error().into())
}

/// One JSON object: the format's version, and then the fields of `body`.
pub fn json(body: &impl serde::Serialize) -> Result<String> {
    #[derive(serde::Serialize)]
    struct Versioned<T> {
        format: u32,
        #[serde(flatten)]
        body: T,
    }
    Ok(serde_json::to_string(&Versioned { format: dimloss::FORMAT, body }).map_err(std::io::Error::from)?
        + "\n")
}

/// Results as one JSON object. They hold the format's version themselves.
pub fn results_json(results: &Results) -> Result<String> {
    Ok(serde_json::to_string(results).map_err(std::io::Error::from)? + "\n")
}

fn axis_names(map: &Matrix) -> Vec<String> {
    (1..=map.columns()).map(|axis| format!("dim{axis}")).collect()
}

/// The id and label columns, if there are any, and then `dim1`, `dim2`, ...
pub fn map_csv(map: &Matrix, rows: &Rows) -> Result<Vec<u8>> {
    table_csv(map, &axis_names(map), rows)
}

/// A map as `.npy` or as CSV, by the path's extension.
pub fn map_file(path: &Path, map: &Matrix, rows: &Rows) -> Result<Vec<u8>> {
    table_file(path, map, &axis_names(map), rows)
}

/// The id and label columns, if there are any, and then the numbers under their `names`.
pub fn table_csv(values: &Matrix, names: &[String], rows: &Rows) -> Result<Vec<u8>> {
    let annotations = || rows.id.iter().chain(&rows.label);
    let name = |column: &Option<Annotation>, role: &str| {
        let is_taken = |name: &String| is_axis_name(name) || names.contains(name);
        column.as_ref().map(|column| if is_taken(&column.name) { role } else { &column.name }.to_owned())
    };
    let header =
        name(&rows.id, "id").into_iter().chain(name(&rows.label, "label")).chain(names.iter().cloned());
    let record = |row: usize| {
        annotations()
            .map(|column| column.cells[row].clone())
            .chain(values.row(row).iter().map(|&value| number(Some(value))))
            .collect()
    };
    csv(std::iter::once(header.collect::<Vec<_>>()).chain((0..values.rows()).map(record)))
}

fn is_npy(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("npy"))
}

/// About the most bytes that the numbers take in the file at `path`, or in CSV if there is none.
pub fn table_bytes(path: Option<&Path>, values: &Matrix) -> f64 {
    let each = if path.is_some_and(is_npy) { size_of::<f64>() } else { LETTERS_PER_NUMBER };
    (each * values.values().len()) as f64
}

/// A table as `.npy` or as CSV, by the path's extension.
pub fn table_file(path: &Path, values: &Matrix, names: &[String], rows: &Rows) -> Result<Vec<u8>> {
    if !is_npy(path) {
        return table_csv(values, names, rows);
    }
    let shape = [values.rows() as u64, values.columns() as u64];
    let mut bytes = Vec::with_capacity(size_of_val(values.values()) + NPY_HEADER);
    let mut writer = npyz::WriteOptions::new().default_dtype().shape(&shape).writer(&mut bytes).begin_nd()?;
    writer.extend(values.values().iter().copied())?;
    writer.finish()?;
    Ok(bytes)
}

/// Arrays as an `.npz`. The same arrays give the same bytes.
pub fn npz_file(arrays: &[CodecArray]) -> Result<Vec<u8>> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for CodecArray { name, shape, values } in arrays {
        let stored =
            zip::write::SimpleFileOptions::DEFAULT.compression_method(zip::CompressionMethod::Stored);
        archive.start_file(format!("{name}.npy"), stored).map_err(std::io::Error::from)?;
        let shape = Vec::from_iter(shape.iter().map(|&length| length as u64));
        let mut writer =
            npyz::WriteOptions::new().default_dtype().shape(&shape).writer(&mut archive).begin_nd()?;
        writer.extend(values.iter().copied())?;
        writer.finish()?;
    }
    Ok(archive.finish().map_err(std::io::Error::from)?.into_inner())
}

/// One line for each map and scored row. Rows without ids go by their number in the file, from 1.
/// With the maps' `audits`, every row is listed, with its island and group.
pub fn pointwise_csv(
    maps: &[MapScores],
    audits: &[MapAudit],
    measures: &[String],
    rows: &Rows,
) -> Result<Vec<u8>> {
    let names = rows.names()?;
    let id = |row: usize| names[row].clone();
    let ids = |those: &[usize]| {
        those
            .iter()
            .map(|&row| id(row).replace('\\', "\\\\").replace('|', "\\|"))
            .collect::<Vec<_>>()
            .join("|")
    };
    let has_terms = |at: &usize| maps.iter().flat_map(|map| &map.rows).any(|row| row.terms[*at].is_some());
    let shown: Vec<usize> = (0..measures.len()).filter(has_terms).collect();

    let added: &[&str] = if audits.is_empty() { &[] } else { &["island", "group", "dubious"] };
    // The user's column gives way, so that programs can rely on ours.
    let own = |column: &Annotation| {
        if added.contains(&column.name.as_str()) {
            format!("data_{}", column.name)
        } else {
            column.name.clone()
        }
    };
    let mut header = vec!["map".into(), rows.id.as_ref().map_or("row".into(), own)];
    header.extend(rows.label.iter().map(own).chain(added.iter().map(|&name| name.into())));
    header.extend(shown.iter().map(|&at| measures[at].clone()));
    header.extend(["false_neighbors".into(), "missing_neighbors".into()]);

    let text = |value: Option<String>| value.unwrap_or_default();
    let record = |map: &MapScores, row: usize, scored: Option<&RowScores>, audited: Option<&RowAudit>| {
        let mut record = vec![map.name.clone(), id(row)];
        record.extend(rows.label.iter().map(|label| label.cells[row].clone()));
        if let Some(RowAudit { island, group, dubious, .. }) = audited {
            let (group, dubious) = (group.map(|group| group.to_string()), dubious.map(|is| is.to_string()));
            record.extend([island.to_string(), text(group), text(dubious)]);
        }
        record.extend(shown.iter().map(|&at| number(scored.and_then(|scored| scored.terms[at]))));
        record.push(text(scored.map(|scored| ids(&scored.false_neighbors))));
        record.push(text(scored.map(|scored| ids(&scored.missing_neighbors))));
        record
    };
    let records = maps.iter().enumerate().flat_map(|(at, map)| {
        let (record, audit) = (&record, audits.get(at));
        (0..names.len()).filter_map(move |row| {
            let scored =
                map.rows.binary_search_by_key(&row, |scored| scored.row).ok().map(|at| &map.rows[at]);
            let audited = audit.map(|audit| &audit.rows[row]);
            (scored.is_some() || audited.is_some()).then(|| record(map, row, scored, audited))
        })
    });
    csv(std::iter::once(header).chain(records))
}

/// The data set, method, dimension, repeat, measure, value, quality and note of a score.
type ScoreRow<'a> = (&'a str, &'a str, usize, usize, &'a str, Option<f64>, Option<f64>, String);

pub(crate) fn scores_csv(results: &Results) -> Result<Vec<u8>> {
    let header = ["dataset", "method", "dims", "repeat", "measure", "value", "quality", "note"];
    let record = |(dataset, method, dims, repeat, measure, value, quality, note): ScoreRow| {
        let (dims, repeat) = (dims.to_string(), repeat.to_string());
        [dataset.into(), method.into(), dims, repeat, measure.into(), number(value), number(quality), note]
    };
    csv(std::iter::once(header.map(String::from)).chain(score_rows(results).into_iter().map(record)))
}

/// One row for each score, and one with no measure for each skipped cell.
pub fn score_rows(results: &Results) -> Vec<ScoreRow<'_>> {
    let mut records = Vec::new();
    for cell in &results.cells {
        let mut add = |measure, value, quality, note| {
            records.push((
                &*cell.dataset,
                &*cell.method,
                cell.dims,
                cell.repeat,
                measure,
                value,
                quality,
                note,
            ));
        };
        if let Outcome::Skipped { skipped, .. } = &cell.outcome {
            add("", None, None, skipped.clone());
        }
        for (scored, measure) in cell
            .scored()
            .into_iter()
            .flat_map(|scored| results.settings.measures.iter().map(move |measure| (scored, measure)))
        {
            let Some(score) = scored.scores.get(measure) else { continue };
            let estimate =
                score.interval.map(|[low, high]| format!("estimated: 95% interval {low:.6} to {high:.6}"));
            add(measure, score.value, score.quality, score.reason.clone().or(estimate).unwrap_or_default());
        }
    }
    records
}
