//! GCT expression tables, versions 1.2 and 1.3: genes in rows and samples in columns.

use super::layout::Layout;
use super::record::Record;
use crate::error::{Result, fail};
use crate::grid::{Column, Declared};
use crate::options::{ReadOptions, Setting};

pub(crate) fn layout(mut records: Vec<Record>, options: &ReadOptions) -> Result<Layout> {
    // The second line counts genes and samples; in 1.3 also the columns and rows that describe them.
    let mut sizes: Vec<usize> = Vec::new();
    if records.len() > 2 && records[0].cells[0].starts_with("#1.") {
        sizes = records[1].cells.iter().filter_map(|cell| cell.parse().ok()).collect();
        records.drain(..2);
    }
    let (described, more) = if let [_, _, described, more] = sizes[..] { (described, more) } else { (1, 0) };
    let width = records.first().map_or(0, |header| header.cells.len());
    let samples = width.saturating_sub(described.saturating_add(1));
    if samples == 0
        || records.len() <= more
        || records[..=more].iter().any(|header| header.cells.len() != width)
        || sizes.get(1).is_some_and(|&said| said != samples)
    {
        fail!(
            "this GCT file's header does not match its sizes; if it is another kind of table, use {}",
            Setting::Format.word("csv")
        );
    }
    let rows = records.split_off(more + 1);
    let declared = |at: usize| if at <= described { Declared::Text } else { Declared::Nothing };
    let columns = records[0].cells.iter().enumerate().map(|(at, name)| Column {
        name: Some(name.clone()),
        declared: declared(at),
        ..Column::default()
    });
    let mut layout = Layout::with_columns(columns.collect(), rows, options)?;
    layout.promised = sizes.first().copied();
    layout.grid.items_in_columns = true;
    layout.grid.more_headers = records.into_iter().skip(1).map(|header| header.cells).collect();
    Ok(layout)
}
