//! Signs that a table would spoil a comparison.

use crate::Matrix;
use crate::note;
use crate::note::{Note, Setting};
use crate::numeric::stats::{argmax, is_constant};
use std::collections::HashSet;

/// Patterns in fewer rows than this can be chance.
const MIN_ROWS: usize = 12;
/// From this many columns of whole numbers on, they are taken for counts or pixels.
const MANY_COUNTS: usize = 100;
/// A column with this share of all the variance decides the distances almost alone.
const SWAMPING: f64 = 0.7;

/// Warns of a column that holds most of the variance.
pub(crate) fn swamping(values: &Matrix, names: &[String]) -> Option<Note> {
    let means = values.means();
    let mut variances = vec![0.0; means.len()];
    for row in 0..values.rows() {
        let deviations = values.row(row).iter().zip(&means).map(|(value, mean)| value - mean);
        variances.iter_mut().zip(deviations).for_each(|(sum, deviation)| *sum += deviation.powi(2));
    }
    let widest = argmax(variances.iter().copied())?;
    let share = variances[widest] / variances.iter().sum::<f64>();
    (share >= SWAMPING).then(|| {
        note!(
            "column {} holds {:.0}% of the variance and swamps the distances; if the columns have different units, use {}",
            names[widest],
            100.0 * share,
            Setting::Scale.word("standard")
        )
    })
}

/// The constant columns' names, and warnings on the features that look like something else.
pub(crate) fn examine(values: &Matrix, names: &[String], has_labels: bool) -> (Vec<String>, Vec<Note>) {
    let ranges = values.ranges();
    let constant =
        names.iter().zip(&ranges).filter(|pair| is_constant(*pair.1)).map(|pair| pair.0.clone()).collect();
    let mut whole: Vec<bool> = vec![values.rows() >= MIN_ROWS; values.columns()];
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
                    whole_count >= MANY_COUNTS,
                )? {
                    NonFeature::Counter => note!(
                        "column {name} looks like a row counter, not a feature; leave it out with {}",
                        Setting::Drop.text(name)
                    ),
                    NonFeature::Id => {
                        note!(
                            "column {name} looks like an id, not a feature; name it with {}",
                            Setting::Id.text(name)
                        )
                    }
                    NonFeature::Class if has_labels => note!(
                        "column {name} looks like a class code, not a feature; if it is, leave it out with {}",
                        Setting::Drop.text(name)
                    ),
                    NonFeature::Class => note!(
                        "column {name} looks like a class code, not a feature; name it with {}",
                        Setting::Label.text(name)
                    ),
                },
            )
        });
    (constant, suspects.take(8).chain(super::outliers::missing_codes(values, names, &ranges)).collect())
}

/// What a column of whole numbers may be, other than a feature.
enum NonFeature {
    Counter,
    Id,
    Class,
}

/// Guesses what a column of whole numbers is. `leads` and `trails` say that it is the first or the last
/// column of a table whose other columns have fractions. `among_many` says that it is one of very many such
/// columns, where a gene's name may well hold a word like "type" or "y".
fn resemblance(
    column: impl Iterator<Item = f64> + Clone,
    n: usize,
    name: &str,
    leads: bool,
    trails: bool,
    among_many: bool,
) -> Option<NonFeature> {
    let head = n.min(5_000);
    let column = column.take(head);
    let steps =
        column.clone().zip(column.clone().skip(1)).filter(|(before, after)| after - before == 1.0).count();
    if 10 * steps >= 8 * head {
        return Some(NonFeature::Counter);
    }
    let name = name.to_lowercase();
    let words: Vec<&str> = name.split(|letter: char| !letter.is_alphanumeric()).collect();
    let named = |known: &[&str]| match among_many {
        true => {
            name.len() > 1 && known.contains(&name.as_str())
                || words.len() > 1 && known.contains(&"id") && words.last() == Some(&"id")
        }
        false => words.iter().any(|word| known.contains(word)),
    };
    let (is_id, is_class) = (
        named(&["id", "index", "idx", "key"]),
        named(&["target", "type", "group", "cluster", "category", "species", "outcome", "diagnosis", "y"]),
    );
    if !(is_id || is_class || leads || trails) {
        return None;
    }
    let distinct = column.map(f64::to_bits).collect::<HashSet<_>>().len();
    if 20 * distinct >= 19 * head && (is_id || leads && !is_class) {
        return Some(NonFeature::Id);
    }
    (distinct <= 20 && 4 * distinct <= head && !is_id).then_some(NonFeature::Class)
}
