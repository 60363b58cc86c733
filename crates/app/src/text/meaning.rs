//! What a map means, in a terminal.

use super::parts::{TextTable, first_few};
use dimloss::{Feature, MapAudit, Marker};
use dimloss_report::words::{counted, number, percent, with_commas};

const MOST_FEATURES: usize = 8;
const MOST_GROUPS: usize = 12;
/// Under this score, a map says next to nothing of a column.
const READABLE: f64 = 0.2;

/// The columns that can best be read off the map, and those of the data that cannot be.
pub(super) fn features(audit: &MapAudit) -> Option<String> {
    audit.features.first()?;
    let (readable, unreadable): (Vec<&Feature>, Vec<&Feature>) =
        audit.features.iter().partition(|feature| feature.r2 >= READABLE);
    if readable.is_empty() {
        return Some(format!("No column can be read off the map: none scores {READABLE} of a possible 1.\n"));
    }
    // A column that the data leaves out, such as a batch, is worth seeing even behind many genes.
    let behind = readable.iter().skip(MOST_FEATURES).filter(|feature| !feature.used).take(MOST_FEATURES / 2);
    let shown: Vec<&&Feature> = readable.iter().take(MOST_FEATURES).chain(behind).collect();
    let mut table = TextTable::default();
    for feature in &shown {
        let guesses = feature.accuracy.zip(feature.baseline);
        let guesses = guesses.map(|(right, commonest)| {
            format!("{} right, where guessing gets {}", percent(right), percent(commonest))
        });
        let remarks = Vec::from_iter(
            guesses.into_iter().chain((!feature.used).then(|| "not among the features".into())),
        );
        table.row([format!("  {}", feature.name), number(feature.r2, 2), remarks.join("; ")]);
    }
    let mut text = format!(
        "What can be read off the map (R² of a guess from a row's neighbours there; 1 is exact):\n{table}"
    );
    if readable.len() > shown.len() {
        text += &format!("  and {} more above {READABLE}\n", with_commas(readable.len() - shown.len()));
    }
    let lost: Vec<String> =
        unreadable.iter().filter(|feature| feature.used).map(|feature| feature.name.clone()).collect();
    match lost.len() {
        0 => {}
        1..=MOST_FEATURES => text += &format!("It says next to nothing of {}.\n", first_few(&lost)),
        count => text += &format!("It says next to nothing of {} of the data.\n", counted(count, "column")),
    }
    Some(text)
}

/// What sets each group apart.
pub(super) fn markers(audit: &MapAudit) -> Option<String> {
    audit.markers.first()?;
    let spelt = |Marker { name, category, effect, .. }: &Marker| {
        let category = category.as_ref().map(|category| format!("={category}")).unwrap_or_default();
        format!("{name}{category} {effect:+.1}")
    };
    let mut table = TextTable::default();
    for group in audit.markers.iter().take(MOST_GROUPS) {
        table.row([
            format!("  group {}", group.group),
            Vec::from_iter(group.columns.iter().map(spelt)).join(", "),
        ]);
    }
    Some(format!(
        "What sets each group apart from the other rows (Cohen's d, in standard deviations, up to 10):\n{table}"
    ))
}
