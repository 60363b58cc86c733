//! Weka's ARFF, dense or sparse, and KEEL's dialect of it.

use crate::cell::Style;
use crate::error::{Result, fail};
use crate::grid::{Column, Declared, Grid};
use crate::options::ReadOptions;
use std::io::BufRead;

/// The first value of `text`, without its quotes, and what follows it. Unquoted, it runs to an `end`.
fn value<'a>(text: &'a str, ends: &[char]) -> (String, &'a str) {
    let text = text.trim_start();
    let Some(quote) = text.chars().next().filter(|first| ['\'', '"'].contains(first)) else {
        let (bare, rest) = text.split_at(text.find(ends).unwrap_or(text.len()));
        return (bare.trim().into(), rest);
    };
    let (mut inside, mut letters) = (String::new(), text[1..].chars());
    while let Some(letter) = letters.next().filter(|&letter| letter != quote) {
        inside.extend(if letter == '\\' { letters.next() } else { Some(letter) });
    }
    (inside, letters.as_str().trim_start())
}

/// A row's cells. `zeros` are what a sparse row leaves out.
fn cells(row: &str, zeros: &[String]) -> Option<Vec<String>> {
    let Some(sparse) = row.strip_prefix('{') else {
        let (mut cells, mut rest) = (Vec::new(), Some(row));
        while let Some((cell, after)) = rest.map(|rest| value(rest, &[',', '\t', '%'])) {
            cells.push(cell);
            rest = after.strip_prefix([',', '\t']);
        }
        return Some(cells);
    };
    let (mut cells, mut rest) = (zeros.to_vec(), sparse.trim_start());
    while !rest.starts_with('}') {
        let (index, after) = rest.split_once(char::is_whitespace)?;
        let (cell, after) = value(after, &[',', '}']);
        *cells.get_mut(index.parse::<usize>().ok()?)? = cell;
        rest = after.trim_start_matches([',', ' ']);
    }
    Some(cells)
}

pub(crate) fn read(text: impl BufRead, options: &ReadOptions) -> Result<Grid> {
    let mut lines = text.lines().zip(1..).filter(|(line, _)| {
        !line.as_ref().is_ok_and(|line| line.trim().is_empty() || line.trim().starts_with('%'))
    });
    let (mut columns, mut zeros, mut output) = (Vec::new(), Vec::new(), None);
    let mut last_is_nominal = false;
    for (line, _) in lines.by_ref() {
        let line = line?;
        let (keyword, rest) = value(&line, &[' ', '\t']);
        match keyword.to_lowercase().as_str() {
            "@attribute" => {
                let (name, kind) = value(rest, &[' ', '\t', '{']);
                let is_number = ["numeric", "real", "integer"]
                    .iter()
                    .any(|word| kind.trim().to_lowercase().starts_with(word));
                let first_value = kind.trim().strip_prefix('{').map(|values| value(values, &[',', '}']).0);
                last_is_nominal = first_value.is_some();
                zeros.push(first_value.unwrap_or("0".into()));
                columns.push(Column {
                    name: Some(name),
                    declared: if is_number { Declared::Nothing } else { Declared::Text },
                    ..Column::default()
                });
                options.afford(0, columns.len())?;
            }
            "@output" | "@outputs" => output = Some(value(rest, &[',']).0),
            "@data" => break,
            _ => {}
        }
    }
    // KEEL names the class. In Weka it is the last attribute, unless one is called so.
    let named = columns.iter().position(|column| {
        output.as_deref().map_or(column.is_named(&["class", "label"]), |output| column.is_named(&[output]))
    });
    if let Some(class) = named.or(last_is_nominal.then(|| columns.len() - 1)) {
        columns[class].declared = Declared::Label;
    }
    let mut grid = Grid::with_columns(columns, options);
    for (line, number) in lines {
        let Some(cells) = cells(line?.trim(), &zeros).filter(|cells| cells.len() == zeros.len()) else {
            fail!("line {number} does not hold one value for each of the {} attributes", zeros.len());
        };
        for (at, cell) in cells.iter().enumerate() {
            grid.push_text(at, if cell == "<null>" { "?" } else { cell }, Style::POINT);
        }
        grid.end_row(Some(number), options)?;
    }
    grid.notes.push("read as ARFF".into());
    Ok(grid)
}
