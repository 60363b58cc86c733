//! Results in plain words and aligned columns.

pub(crate) mod remarks;
pub(crate) mod scores;
pub(crate) mod study;
pub(crate) mod verdict;

/// Columns with no rules between them.
#[derive(Default)]
pub(crate) struct Table(Vec<Vec<String>>);

impl Table {
    pub fn row(&mut self, cells: impl IntoIterator<Item = String>) {
        self.0.push(cells.into_iter().collect());
    }
}

impl std::fmt::Display for Table {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let mut table = comfy_table::Table::new();
        table.load_style(comfy_table::presets::NOTHING).add_rows(&self.0);
        for column in table.column_iter_mut() {
            column.set_padding((0, 3));
        }
        writeln!(formatter, "{}", table.trim_fmt())
    }
}

/// A number with `digits` decimals, or in scientific form where those would hide it.
pub(crate) fn number(value: f64, digits: usize) -> String {
    if value.abs() >= 1e5 {
        return format!("{value:.2e}");
    }
    let text = format!("{value:.digits$}");
    if text.parse() == Ok(0.0) { text.replace('-', "") } else { text }
}

pub(crate) fn percent(share: f64) -> String {
    format!("{}%", number(100.0 * share, 0))
}

/// A count with its noun.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The first few names, and how many more there are.
pub(crate) fn some_of(names: &[String]) -> String {
    let more = names.len().checked_sub(6).filter(|&more| more > 0).map(|more| format!(" and {more} more"));
    names[..names.len().min(6)].join(", ") + &more.unwrap_or_default()
}

/// The first line about a data set.
pub(crate) fn headline(
    name: &str,
    rows: usize,
    features: usize,
    label: Option<&dimloss_io::Annotation>,
) -> String {
    let label = label.map(|label| format!(", label {:?}", label.name)).unwrap_or_default();
    format!("{name}: {rows} rows x {}{label}", counted(features, "feature"))
}
