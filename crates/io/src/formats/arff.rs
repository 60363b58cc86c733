//! Weka's ARFF, dense or sparse, and KEEL's dialect of it.

use crate::error::{Result, fail, quoted};
use crate::grid::cell::Style;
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

/// The cells of a dense row, if it has `width` of them.
fn dense_cells(row: &str, separators: &[char], width: usize) -> Option<Vec<String>> {
    let ends = [separators, &['%']].concat();
    let (mut cells, mut rest) = (Vec::with_capacity(width), row);
    while cells.len() < width {
        let (cell, after) = value(rest, &ends);
        cells.push(cell);
        let after = after.trim_start_matches(' ');
        let is_last = after.is_empty() || after.starts_with('%');
        rest = after.strip_prefix(separators).unwrap_or(after);
        if is_last || cells.len() == width {
            // An instance's weight, as in `{2}`, may follow its values.
            let is_whole = cells.len() == width && (is_last || rest.trim_start().starts_with('{'));
            return is_whole.then_some(cells);
        }
    }
    None
}

/// A row's cells. `zeros` are what a sparse row leaves out.
fn cells(row: &str, zeros: &[String]) -> Option<Vec<String>> {
    let Some(sparse) = row.strip_prefix('{') else {
        // Weka also parts values at spaces, but other writers leave a value with spaces unquoted.
        let parted = |separators: &[char]| dense_cells(row, separators, zeros.len());
        return parted(&[',', '\t']).or_else(|| parted(&[',', '\t', ' ']));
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
                if kind.trim().eq_ignore_ascii_case("relational") {
                    fail!(
                        "the attribute {} is relational, so each row holds a table; flatten it with Weka's MultiInstanceToPropositional filter",
                        quoted(&name)
                    );
                }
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
        let line = line?;
        grid.sparse |= line.trim().starts_with('{');
        let Some(cells) = cells(line.trim(), &zeros) else {
            fail!("line {number} does not hold one value for each of the {} attributes", zeros.len());
        };
        for (at, cell) in cells.iter().enumerate() {
            grid.push_text(at, if cell == "<null>" { "?" } else { cell }, Style::POINT);
        }
        grid.end_streamed_row(Some(number), options)?;
    }
    grid.end_stream(options)?;
    grid.notes.push("read as ARFF".into());
    Ok(grid)
}
