//! Matrix Market files, sparse or dense.

use crate::error::{Error, Result, fail};
use crate::grid::Grid;
use crate::options::{ReadOptions, Setting};
use dimloss::note;
use std::io::BufRead;

pub(crate) fn read(text: impl BufRead, options: &ReadOptions) -> Result<Grid> {
    let mut lines = text.lines().zip(1..);
    let banner = lines.next().map(|(line, _)| line).transpose()?.unwrap_or_default().to_lowercase();
    let [
        "%%matrixmarket",
        "matrix",
        layout @ ("coordinate" | "array"),
        field @ ("real" | "double" | "integer" | "unsigned-integer" | "pattern"),
        symmetry,
    ] = banner.split_whitespace().collect::<Vec<_>>()[..]
    else {
        fail!("the first line does not announce a Matrix Market matrix of real numbers");
    };
    let mirror = match symmetry {
        "general" => None,
        "skew-symmetric" => Some(-1.0),
        _ => Some(1.0),
    };
    let mut entries = lines
        .filter(|(line, _)| !line.as_ref().is_ok_and(|line| line.trim().is_empty() || line.starts_with('%')))
        .map(|(line, number)| {
            let numbers: Option<Vec<f64>> =
                line?.split_whitespace().map(|word| fast_float2::parse(word).ok()).collect();
            Ok::<_, Error>((numbers.unwrap_or_default(), number))
        });
    let sizes: Vec<usize> =
        entries.next().transpose()?.unwrap_or_default().0.iter().map(|&size| size as usize).collect();
    let (rows, columns, promised) = match (layout, &sizes[..]) {
        ("coordinate", &[rows, columns, count]) => (rows, columns, Some(count)),
        ("array", &[rows, columns]) => (rows, columns, None),
        _ => fail!("the line of sizes is missing or damaged"),
    };
    options.afford(rows, columns)?;
    if mirror.is_some() && rows != columns {
        fail!("a {symmetry} matrix must be square, and this one is {rows} x {columns}");
    }
    // A dense file runs down the columns, and keeps only the lower triangle of a symmetric matrix.
    let top = |column: usize| mirror.map_or(0, |sign| column + usize::from(sign < 0.0));
    let mut places = (0..columns).flat_map(|column| (top(column)..rows).map(move |row| (row, column)));
    let promised =
        promised.unwrap_or_else(|| (0..columns).map(|column| rows.saturating_sub(top(column))).sum());
    let (mut values, mut count) = (vec![0.0; rows * columns], 0);
    for entry in entries {
        let (numbers, line) = entry?;
        let index = |place: f64, size: usize| {
            (place.fract() == 0.0 && (1.0..=size as f64).contains(&place)).then(|| place as usize - 1)
        };
        let (place, value) = match (layout, field, &numbers[..]) {
            ("array", _, &[value]) => (places.next(), value),
            ("coordinate", "pattern", &[row, column]) => (index(row, rows).zip(index(column, columns)), 1.0),
            ("coordinate", _, &[row, column, value]) => (index(row, rows).zip(index(column, columns)), value),
            _ => (None, 0.0),
        };
        let Some((row, column)) = place else {
            fail!("line {line} is not an entry of this {rows} x {columns} matrix")
        };
        values[row * columns + column] += value;
        if let Some(sign) = mirror.filter(|_| row != column) {
            values[column * columns + row] += sign * value;
        }
        count += 1;
    }
    if count != promised {
        fail!("the file announces {promised} entries and holds {count}; it may be cut short");
    }
    let notes = vec![note!(
        "read as Matrix Market; if its columns are the items, as in 10x Genomics files, use {}",
        Setting::Transpose.on()
    )];
    Ok(Grid {
        notes: if options.transpose { Vec::new() } else { notes },
        ..Grid::numbers(rows, columns, values)
    })
}
