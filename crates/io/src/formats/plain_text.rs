//! Tells the formats that are saved as text apart, by their first lines.

use super::{arff, matrix_market};
use crate::error::Result;
use crate::grid::Grid;
use crate::options::{ReadOptions, Setting};
use crate::text::decode::decode;
use crate::text::{delimited, json, ordination, triangle, word_vectors};
use dimloss::note;
use std::io::BufRead;

/// Reads delimited text, or one of the text formats that its first line announces.
pub(crate) fn read(bytes: Box<dyn BufRead>, extension: &str, options: &ReadOptions) -> Result<Grid> {
    let mut notes = Vec::new();
    let (head, text) = decode(bytes, options, &mut notes)?;
    let first = head
        .lines()
        .map(str::trim)
        .find(|line| !line.is_empty() && !line.starts_with('%'))
        .unwrap_or_default();
    let mut grid = if head.starts_with("%%MatrixMarket") || extension == "mtx" {
        matrix_market::read(std::io::BufReader::new(text), options)?
    } else if first.to_lowercase().starts_with("@relation") || extension == "arff" {
        arff::read(std::io::BufReader::new(text), options)?
    } else if let Some(begin) = head.lines().position(|line| line.starts_with("!series_matrix_table_begin")) {
        let table = ReadOptions { skip: Some(begin + 1), transpose: true, ..options.clone() };
        Grid { items_in_columns: true, ..delimited::read(&head, text, false, &table)? }
    } else if json::recognise(&head) {
        json::read(&head, text, options)?
    } else if ordination::recognise(&head) {
        ordination::read(text, options)?
    } else if let Some(layout) = triangle::recognise(&head, options)? {
        triangle::read(text, layout, options)?
    } else if let Some(shape) = word_vectors::recognise(&head, options).filter(|_| !options.distances) {
        word_vectors::read(text, shape, options)?
    } else {
        delimited::read(
            &head,
            text,
            extension == "gct" || first.starts_with("#1.2") || first.starts_with("#1.3"),
            options,
        )?
    };
    if grid.all().flat_map(|column| column.text.iter().flatten()).any(|cell| cell.contains('\u{fffd}')) {
        notes.push(note!("some letters could not be decoded and were replaced; set {}", Setting::Encoding));
    }
    grid.notes.splice(0..0, notes);
    Ok(grid)
}
