//! Parquet tables, with columns of numbers or of vectors.

use crate::cell::Style;
use crate::error::{Error, Result, fail, listed, quoted};
use crate::grid::{Column, Declared, Grid};
use crate::options::ReadOptions;
use dimloss::note;
use parquet::basic::LogicalType;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;

fn number(field: &Field) -> Option<f64> {
    Some(match *field {
        Field::Null => f64::NAN,
        Field::Bool(value) => value.into(),
        Field::Byte(value) => value.into(),
        Field::Short(value) => value.into(),
        Field::Int(value) => value.into(),
        Field::Long(value) => value as f64,
        Field::UByte(value) => value.into(),
        Field::UShort(value) => value.into(),
        Field::UInt(value) => value.into(),
        Field::ULong(value) => value as f64,
        Field::Float16(value) => value.into(),
        Field::Float(value) => value.into(),
        Field::Double(value) => value,
        Field::Decimal(_) => field.to_string().parse().ok()?,
        _ => return None,
    })
}

fn vector(field: &Field) -> Option<&[Field]> {
    let Field::ListInternal(list) = field else { return None };
    Some(list.elements()).filter(|elements| elements.first().and_then(number).is_some())
}

/// With a column of vectors (the only one, or `part`), that column alone holds the features.
pub(crate) fn read(file: std::fs::File, part: Option<&str>, options: &ReadOptions) -> Result<Grid> {
    let reader = SerializedFileReader::new(file).map_err(Error::damaged)?;
    let about = reader.metadata().file_metadata();
    let pandas = about
        .key_value_metadata()
        .into_iter()
        .flatten()
        .find(|pair| pair.key == "pandas")
        .and_then(|pair| pair.value.as_deref());
    let pandas: serde_json::Value = serde_json::from_str(pandas.unwrap_or_default()).unwrap_or_default();
    let is_index = |name: &str| {
        pandas["index_columns"].as_array().is_some_and(|names| names.iter().any(|index| index == name))
    };

    // The reader gives nanoseconds and durations as plain integers.
    let is_time = |name: &str| {
        let own = about.schema().get_fields().iter().find(|field| field.name() == name);
        let kind = own.and_then(|field| field.get_basic_info().logical_type_ref());
        let mut described = pandas["columns"].as_array().into_iter().flatten();
        let dtype = described
            .find(|column| column["field_name"] == name)
            .and_then(|column| column["numpy_type"].as_str());
        matches!(kind, Some(LogicalType::Timestamp { .. } | LogicalType::Time { .. }))
            || dtype.is_some_and(|dtype| dtype.starts_with("timedelta"))
    };

    let mut rows = reader.get_row_iter(None).map_err(Error::damaged)?.peekable();
    let Some(first) = rows.peek() else { fail!("there are no rows") };
    let first: Vec<(&String, &Field)> = first.as_ref().map_err(Error::damaged)?.get_column_iter().collect();
    let vectors: Vec<&String> =
        first.iter().filter(|(_, field)| vector(field).is_some()).map(|column| column.0).collect();
    let chosen = match (part, &vectors[..]) {
        (None, []) => None,
        (None, [only]) => Some(only.to_string()),
        (Some(part), _) if vectors.iter().any(|name| *name == part) => Some(part.into()),
        _ => fail!(
            "pick a column of vectors with FILE:NAME; there are {}",
            if vectors.is_empty() { "none".into() } else { listed(&vectors) }
        ),
    };
    let (mut columns, mut length) = (Vec::new(), 0);
    for &(name, field) in &first {
        if let Some(elements) = vector(field).filter(|_| chosen.as_ref() == Some(name)) {
            length = elements.len();
            columns.extend(
                (1..=length).map(|at| Column { name: Some(format!("{name}[{at}]")), ..Column::default() }),
            );
            continue;
        }
        let declared = match field {
            _ if is_index(name) => Declared::Id,
            Field::Null | Field::Long(_) if is_time(name) => Declared::Ignored,
            Field::Null | Field::Str(_) if chosen.is_none() => Declared::Nothing,
            Field::Str(_) | Field::Bool(_) => Declared::Text,
            _ if chosen.is_some() || number(field).is_none() => Declared::Ignored,
            _ => Declared::Nothing,
        };
        columns.push(Column { name: Some(name.clone()), declared, ..Column::default() });
    }
    options.afford(about.num_rows() as usize, columns.len())?;

    let mut grid = Grid::with_columns(columns, options);
    for row in rows {
        let mut at = 0;
        for (name, field) in row.map_err(Error::damaged)?.get_column_iter() {
            let cells = if chosen.as_ref() == Some(name) {
                vector(field).filter(|cells| cells.len() == length)
            } else {
                Some(std::slice::from_ref(field))
            };
            let Some(cells) = cells else {
                fail!(
                    "row {} of {} is not a vector of {length} numbers, as the first is",
                    grid.rows + 1,
                    quoted(name)
                )
            };
            for cell in cells {
                match (cell, number(cell)) {
                    (Field::Str(text), _) => grid.push_text(at, text, Style::POINT),
                    // As text, so that a long id keeps every digit.
                    (Field::Long(_) | Field::ULong(_), _) if grid.columns[at].text.is_some() => {
                        grid.push_text(at, &cell.to_string(), Style::POINT)
                    }
                    (_, Some(value)) => grid.push_number(at, value),
                    (Field::ListInternal(_) | Field::Bytes(_), _) => grid.push_number(at, f64::NAN),
                    _ => grid.push_text(at, &cell.to_string(), Style::POINT),
                }
                at += 1;
            }
        }
        grid.end_row(None, options)?;
    }
    grid.notes.extend(chosen.map(|name| note!("the features are the vectors in {}", quoted(&name))));
    Ok(grid)
}
