//! Signs that a table would spoil a comparison.

use super::prepare::{is_constant, ranges};
use crate::note;
use crate::note::{Note, Setting};
use crate::numeric::stats::first_max;
use crate::{Dataset, Metric, Scale};
use std::collections::HashSet;

/// Patterns in fewer rows than this can be chance.
const LEAST_ROWS: usize = 12;
/// A column with this share of all the variance decides the distances almost alone.
const SWAMPING: f64 = 0.7;

impl Dataset {
    /// Notes, each with a way out, on what would spoil a comparison: a feature that looks like a row
    /// counter, an id or a class code, and one that swamps the distances.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = self.suspects.clone();
        if self.metric == Metric::Euclidean && self.scale == Scale::None && self.features() > 2 {
            let (points, means) = (self.values(), self.values().means());
            let mut variances = vec![0.0; means.len()];
            for row in 0..points.rows() {
                variances
                    .iter_mut()
                    .zip(points.row(row).iter().zip(&means))
                    .for_each(|(sum, (value, mean))| *sum += (value - mean).powi(2));
            }
            let widest = first_max(variances.iter().copied()).unwrap_or(0);
            let share = variances[widest] / variances.iter().sum::<f64>();
            if share >= SWAMPING {
                warnings.push(note!(
                    "column {} holds {:.0}% of the variance and swamps the distances; if the columns have different units, use {}",
                    self.columns[widest],
                    100.0 * share, Setting::Scale.word("standard")
                ));
            }
        }
        self.spelling.all(&warnings)
    }

    /// The names of the columns that never vary.
    pub fn constant_columns(&self) -> &[String] {
        &self.constant
    }
}

/// The constant columns' names, and warnings on the features that look like something else.
pub(crate) fn examine(values: &crate::Matrix, names: &[String]) -> (Vec<String>, Vec<Note>) {
    let ranges = ranges(values);
    let constant =
        names.iter().zip(&ranges).filter(|pair| is_constant(*pair.1)).map(|pair| pair.0.clone()).collect();
    let mut whole: Vec<bool> = vec![values.rows() >= LEAST_ROWS; values.columns()];
    for row in 0..values.rows() {
        whole
            .iter_mut()
            .zip(values.row(row))
            .for_each(|(whole, value)| *whole &= *value == *value as i64 as f64);
    }
    let whole_count = whole.iter().filter(|&&whole| whole).count();
    let suspects = (0..values.columns())
        .filter(|&column| whole[column] && !is_constant(ranges[column]))
        .filter_map(|column| {
            let odd_one_out = whole_count <= 2 && 2 * whole_count <= values.columns() + 1;
            let (name, first, last) = (&names[column], column == 0, column + 1 == values.columns());
            Some(
                match resemblance(
                    values.column(column),
                    values.rows(),
                    name,
                    odd_one_out && first,
                    odd_one_out && last,
                )? {
                    Looks::Counter => note!(
                        "column {name} looks like a row counter, not a feature; leave it out with {}",
                        Setting::Drop.text(name)
                    ),
                    Looks::Id => {
                        note!(
                            "column {name} looks like an id, not a feature; name it with {}",
                            Setting::Id.text(name)
                        )
                    }
                    Looks::Class => note!(
                        "column {name} looks like a class code, not a feature; name it with {}",
                        Setting::Label.text(name)
                    ),
                },
            )
        });
    (constant, suspects.take(8).collect())
}

enum Looks {
    Counter,
    Id,
    Class,
}

/// `leads` and `trails` say that it is the first or the last column, among others that have fractions.
fn resemblance(
    column: impl Iterator<Item = f64> + Clone,
    n: usize,
    name: &str,
    leads: bool,
    trails: bool,
) -> Option<Looks> {
    let head = n.min(5_000);
    let column = column.take(head);
    let steps =
        column.clone().zip(column.clone().skip(1)).filter(|(before, after)| after - before == 1.0).count();
    if 10 * steps >= 8 * head {
        return Some(Looks::Counter);
    }
    let name = name.to_lowercase();
    let words: Vec<&str> = name.split(|letter: char| !letter.is_alphanumeric()).collect();
    let named = |known: &[&str]| words.iter().any(|word| known.contains(word));
    let (is_id, is_class) = (
        named(&["id", "index", "idx", "key"]),
        named(&["target", "type", "group", "cluster", "category", "species", "outcome", "diagnosis", "y"]),
    );
    if !(is_id || is_class || leads || trails) {
        return None;
    }
    let distinct = column.map(f64::to_bits).collect::<HashSet<_>>().len();
    if 20 * distinct >= 19 * head && (is_id || leads && !is_class) {
        return Some(Looks::Id);
    }
    (distinct <= 20 && 4 * distinct <= head && !is_id).then_some(Looks::Class)
}
