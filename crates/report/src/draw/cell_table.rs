//! A table of coloured cells, with a name for each row and column.

use super::colour::{Colour, DARK_GREY, TEXT_COLOUR, WHITE};
use super::drawing::{Drawing, TextStyle, px};
use maud::html;

/// With more columns than this, the cells are too narrow for their text, which then shows only on hover.
const MAX_COLUMNS_WITH_TEXT: usize = 14;
const MAX_NAME_WIDTH: f64 = 160.0;
/// The sine and the cosine of the angle at which the columns' names stand.
const SLANT: f64 = 0.72;
const ROW_HEIGHT: f64 = 20.0;

pub(crate) struct TableCell {
    pub text: String,
    /// How strongly it is coloured, from 0 to 1.
    pub strength: f64,
}

/// `cell` takes a row and a column, and gives `None` to leave them blank.
pub(crate) fn cell_table(
    rows: &[&str],
    columns: &[&str],
    cell: impl Fn(usize, usize) -> Option<TableCell>,
) -> Drawing {
    let style = TextStyle::PLAIN.within(MAX_NAME_WIDTH);
    let widest = |names: &[&str]| names.iter().map(|name| style.width(name)).fold(20.0, f64::max);
    let has_text = columns.len() <= MAX_COLUMNS_WITH_TEXT;
    let (left, top, wide) =
        (widest(rows) + 8.0, SLANT * widest(columns) + 16.0, if has_text { 38.0 } else { 18.0 });
    let start = |column: usize| left + wide * (column as f64 + 0.5);
    let ends = columns.iter().enumerate().map(|(column, name)| start(column) + SLANT * style.width(name));
    let mut drawing = Drawing::new(
        ends.fold(left + wide * columns.len() as f64, f64::max),
        top + ROW_HEIGHT * rows.len() as f64 + 6.0,
    );
    for (column, shown) in style.shortened(columns).iter().enumerate() {
        drawing.add(style.rotated(-45.0).render_as([start(column), top - 5.0], columns[column], shown));
    }
    for (row, shown) in style.shortened(rows).iter().enumerate() {
        let y = top + ROW_HEIGHT * row as f64;
        drawing.add(style.flush_right().render_as([left - 8.0, y + 14.0], rows[row], shown));
        for column in 0..columns.len() {
            let Some(TableCell { text, strength }) = cell(row, column) else { continue };
            let fill = Colour(0xf1f3f5).blend(Colour(0x17508f), strength.clamp(0.0, 1.0));
            drawing.add(html! {
                rect x=(px(start(column) - wide / 2.0)) y=(px(y)) width=(wide - 1.0) height=(ROW_HEIGHT - 1.0) fill=(fill) {
                    @if !has_text { title { (text) } }
                }
            });
            let ink = match strength {
                0.6.. => WHITE,
                ..=0.0 => DARK_GREY,
                _ => TEXT_COLOUR,
            };
            if has_text {
                drawing.text(
                    [start(column) - 0.5, y + 13.5],
                    &text,
                    TextStyle::SMALL.centred().coloured(ink),
                );
            }
        }
    }
    drawing
}
