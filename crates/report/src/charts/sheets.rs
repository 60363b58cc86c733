//! Panels side by side, on as many figures as it takes for each to fit a page.

use super::widths::{FIGURE_HEIGHT, FIGURE_WIDTH, PANEL_WIDTH};
use crate::draw::{Drawing, TextStyle};

/// The room for an axis's title that the panels share, in pixels.
const TITLE_ROOM: f64 = 18.0;

/// How panels are laid out.
#[derive(Clone, Copy)]
pub(crate) struct Sheets {
    columns: usize,
    /// The titles of the horizontal and the vertical axis, if the panels share them.
    titles: Option<[&'static str; 2]>,
}

impl Sheets {
    pub fn with_columns(columns: usize) -> Self {
        Self { columns, titles: None }
    }

    /// A layout for `panels` panels, in at most `max_columns` columns.
    pub fn for_panels(panels: usize, max_columns: usize) -> Self {
        let columns = match panels {
            ..=2 | 4 => 2,
            ..=9 => 3,
            _ => 4,
        };
        Self::with_columns(columns.min(max_columns))
    }

    pub fn with_axis_titles(self, titles: [&'static str; 2]) -> Self {
        Self { titles: Some(titles), ..self }
    }

    fn title_room(self) -> f64 {
        if self.titles.is_some() { TITLE_ROOM } else { 0.0 }
    }

    pub fn panel_width(self) -> f64 {
        ((FIGURE_WIDTH - self.title_room() + Drawing::GRID_GAP) / self.columns as f64 - Drawing::GRID_GAP)
            .floor()
    }

    /// Each sheet has about as many rows of panels, over a copy of the `key`, which is drawn for the width given.
    pub fn arrange(self, panels: &[Drawing], key: impl Fn(f64) -> Drawing) -> Vec<Drawing> {
        let first_row = Drawing::grid(&panels[..panels.len().min(self.columns)], self.columns);
        let key = key((first_row.width + self.title_room()).clamp(PANEL_WIDTH, FIGURE_WIDTH));
        let heights = panels.chunks(self.columns).map(|row| Drawing::grid(row, self.columns).height);
        let most_rows =
            ((FIGURE_HEIGHT - key.height - self.title_room()) / heights.fold(1.0, f64::max)) as usize;
        let rows = panels.len().div_ceil(self.columns).max(1);
        let rows_each = rows.div_ceil(rows.div_ceil(most_rows.max(1)));
        let sheet = |panels: &[Drawing]| {
            let mut sheet = Drawing::default();
            sheet.place(&Drawing::grid(panels, self.columns), [self.title_room(), 0.0]);
            if let Some([across, up]) = self.titles {
                let (style, bottom) = (TextStyle::PLAIN.centred(), sheet.height);
                sheet.text([TITLE_ROOM.midpoint(sheet.width), bottom + 2.0], across, style);
                sheet.text([10.0, bottom / 2.0], up, style.rotated(-90.0));
                sheet.height += TITLE_ROOM;
            }
            sheet.above(&key)
        };
        panels.chunks(rows_each * self.columns).map(sheet).collect()
    }
}
