//! Aligned columns, and the phrases that several summaries share.

use dimloss::Score;
use dimloss_report::words::{counted, number};

/// Columns with no rules between them.
#[derive(Default)]
pub struct TextTable(Vec<Vec<String>>);

impl TextTable {
    pub fn row(&mut self, cells: impl IntoIterator<Item = String>) {
        self.0.push(cells.into_iter().collect());
    }
}

impl std::fmt::Display for TextTable {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let mut table = comfy_table::Table::new();
        table.load_style(comfy_table::presets::NOTHING).add_rows(&self.0);
        for column in table.column_iter_mut() {
            column.set_padding((0, 3));
        }
        writeln!(formatter, "{}", table.trim_fmt())
    }
}

/// The first few names, and how many more there are.
pub fn first_few(names: &[String]) -> String {
    const SHOWN: usize = 6;
    let more = (names.len() > SHOWN).then(|| format!(" and {} more", names.len() - SHOWN));
    names[..names.len().min(SHOWN)].join(", ") + &more.unwrap_or_default()
}

/// The first line about a data set. `label` is the name of its column of classes.
pub fn headline(
    name: &str,
    rows: usize,
    features: usize,
    preparation: &[String],
    label: Option<&str>,
) -> String {
    let prepared = if preparation.is_empty() {
        String::new()
    } else {
        format!(", prepared as {}", preparation.join(","))
    };
    let label = label.map(|label| format!(", label {label:?}")).unwrap_or_default();
    format!("{name}: {rows} rows x {}{prepared}{label}", counted(features, "feature"))
}

/// A score, with its margin if it is an estimate.
pub fn estimate(score: &Score) -> String {
    let Some(value) = score.value else { return "undefined".into() };
    let tiny = value != 0.0 && value.abs() < 5e-5;
    let margin = score.interval.map_or(String::new(), |[low, high]| {
        let [below, above] = [value - low, high - value].map(|arm| number(arm, 4));
        if below == above { format!(" ±{above}") } else { format!(" +{above} -{below}") }
    });
    if tiny { format!("{value:.1e}{margin}") } else { format!("{}{margin}", number(value, 4)) }
}
