//! Numbers and measures in plain words, the same on the page and in the terminal.

pub mod ranks;

use dimloss::study::{GuardedAnalysis, GuardedTest, PaperAnalysis, SIGNIFICANCE, Standing, Trend, Verdict};
use dimloss::{Facts, MeasureSpec, MethodInfo, MethodSpec, Purpose};
use std::collections::BTreeSet;

/// A number with `digits` decimals and no minus sign on zero. From 100,000 up, it is in scientific form.
pub fn number(value: f64, digits: usize) -> String {
    if value.abs() >= 1e5 {
        return format!("{value:.2e}");
    }
    let text = format!("{value:.digits$}");
    if text.parse() == Ok(0.0) { text.replace('-', "") } else { text }
}

/// A score with three decimals, or in scientific form if those would show a small score as 0.
pub(crate) fn format_score(value: f64) -> String {
    if (1e-12..5e-4).contains(&value.abs()) { format!("{value:.1e}") } else { number(value, 3) }
}

/// Rising numbers, as in "2, 3, 5 to 9 and 12".
pub(crate) fn number_ranges(numbers: impl IntoIterator<Item = usize>) -> String {
    let numbers = Vec::from_iter(numbers);
    listed(numbers.chunk_by(|a, b| a + 1 == *b).flat_map(|run| match run {
        [first, _, .., last] => vec![format!("{first} to {last}")],
        _ => run.iter().map(ToString::to_string).collect(),
    }))
}

/// `text`, ending in one full stop. The first letter is left alone, since it may begin an id.
pub fn sentence(text: &str) -> String {
    if text.ends_with(['.', '?']) { text.into() } else { format!("{text}.") }
}

/// A share as a whole percentage, with up to three decimals where it would round to 0% or 100%.
pub fn percent(share: f64) -> String {
    let value = 100.0 * share;
    let exact = |whole: f64| (value - whole).abs() < 1e-9;
    let digits = (0..3).find(|&digits| match number(value, digits).parse() {
        Ok(whole @ (0.0 | 100.0)) => exact(whole),
        _ => true,
    });
    format!("{}%", number(value, digits.unwrap_or(3)))
}

/// A count with commas between its thousands.
pub fn with_commas(count: usize) -> String {
    if count < 1000 {
        count.to_string()
    } else {
        format!("{},{:03}", with_commas(count / 1000), count % 1000)
    }
}

/// A count with its noun, as in "1 row" and "2,000 rows".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", with_commas(count), if count == 1 { "" } else { "s" })
}

/// Items joined as in "a, b and c".
pub fn listed(items: impl IntoIterator<Item = impl Into<String>>) -> String {
    let mut items: Vec<String> = items.into_iter().map(Into::into).collect();
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} and {last}", items.join(", ")) }
}

/// The registry's facts about the measure of this spec. One that goes by an alias is shown as it was typed.
fn facts(measure: &str) -> Option<&'static Facts> {
    let id = measure.split(':').next()?;
    dimloss::measures().iter().find(|info| info.id == id).map(|info| &info.facts)
}

/// What a map that is best by the measure of this spec is advised for.
pub fn purpose_of(measure: &str) -> Option<Purpose> {
    facts(measure)?.purpose
}

/// A measure's name in plain words, or nothing if it has none.
pub fn plain(measure: &str) -> &'static str {
    facts(measure).and_then(|facts| facts.plain_name).unwrap_or_default()
}

/// A measure's spec, with its plain name if it has one.
pub(crate) fn measure_title(measure: &str) -> String {
    if plain(measure).is_empty() { measure.into() } else { format!("{} ({measure})", plain(measure)) }
}

/// The registry's entry for the method that has this name in a verdict; `None` for a map made elsewhere.
pub(crate) fn method_of(verdict: &Verdict, name: &str) -> Option<&'static MethodInfo> {
    let reach = verdict.methods.iter().find(|reach| reach.method == name)?;
    Some(reach.spec.as_ref()?.parse::<MethodSpec>().ok()?.info())
}

/// What follows the name of an advised method that could be taken for another, as in " (curvilinear
/// component analysis)"; or else nothing.
pub(crate) fn full_name(verdict: &Verdict, name: &str) -> String {
    method_of(verdict, name)
        .and_then(|info| info.full_name)
        .map(|full| format!(" ({full})"))
        .unwrap_or_default()
}

/// The order of classes in a legend: numeric names by value, and then the others as text.
pub(crate) fn class_order(a: &str, b: &str) -> std::cmp::Ordering {
    let size = |name: &str| name.parse().unwrap_or(f64::INFINITY);
    size(a).total_cmp(&size(b)).then(a.cmp(b))
}

/// A share of the variance, with one decimal.
pub fn variance_share(share: f64) -> String {
    if share < 0.0005 { "under 0.1%".into() } else { format!("{}%", number(100.0 * share, 1)) }
}

/// Names of about `max_letters` at most. A longer one keeps its ends, and the places where it parts from
/// the others, so that names which differ are still told apart.
pub(crate) fn told_apart(names: &[&str], max_letters: usize) -> Vec<String> {
    let shorten = |name: &&str| {
        let letters: Vec<char> = name.chars().collect();
        if letters.len() <= max_letters {
            return name.to_string();
        }
        let shared = |other: &&str| name.chars().zip(other.chars()).take_while(|(a, b)| a == b).count();
        let partings = names.iter().filter(|other| *other != name).map(shared);
        let places: BTreeSet<usize> = partings.chain([0, letters.len() - 1]).collect();
        let keeping = |reach: usize| {
            let is_kept = |at: usize| places.range(at.saturating_sub(reach)..=at + reach).next().is_some();
            let starts_gap = |at: usize| is_kept(at - 1).then_some('…');
            let shown = |at: usize| if is_kept(at) { Some(letters[at]) } else { starts_gap(at) };
            (0..letters.len()).filter_map(shown).collect::<String>()
        };
        let fitting = (1..max_letters).map(keeping).take_while(|text| text.chars().count() <= max_letters);
        fitting.last().unwrap_or_else(|| keeping(0))
    };
    names.iter().map(shorten).collect()
}

/// Text without the characters that XML forbids.
pub(crate) fn xml_safe(text: &str) -> String {
    let forbidden =
        |letter: char| letter.is_control() && letter != '\n' || matches!(letter, '\u{fffe}' | '\u{ffff}');
    text.replace(forbidden, "\u{fffd}")
}

/// A name as a title shows it: "cells:obsm/X_umap", a part of a file, becomes "X_umap (cells)".
pub(crate) fn title(name: &str) -> String {
    let parts = name.split_once(':').filter(|(file, part)| !file.contains('/') && !part.contains('='));
    let titled = parts.and_then(|(file, part)| Some(format!("{} ({file})", part.rsplit_once('/')?.1)));
    titled.unwrap_or_else(|| name.into())
}

/// The score at which a measure has this `quality`, if it has that scale.
pub(crate) fn value_of_quality(measure: &MeasureSpec, quality: f64) -> Option<f64> {
    let (at_zero, at_one) = measure.info().quality(0.0).zip(measure.info().quality(1.0))?;
    Some((quality - at_zero) / (at_one - at_zero))
}

/// A `quality` as the score that a table would show: a percentage for a share of neighbours, else a number.
pub(crate) fn quality_in_words(measure: &MeasureSpec, quality: f64) -> String {
    let value = value_of_quality(measure, quality).unwrap_or(quality);
    match purpose_of(measure.as_str()) {
        Some(Purpose::Neighbors) => format!("{}%", (1e4 * value).round() / 100.0),
        _ => format!("{measure} = {}", (1e6 * value).round() / 1e6 + 0.0),
    }
}

/// How to read the [`places`].
pub const PLACES: &str = "A method's places are those that the tests leave open: it comes after every method that \
                          beats it, and before every one that it beats.";

/// The tests that decide the places: those across data sets, or else the descriptive ones.
pub fn deciding_tests(analysis: &GuardedAnalysis) -> impl Iterator<Item = &GuardedTest> + Clone {
    let all_describe = analysis.tests.iter().all(|test| test.descriptive);
    analysis.tests.iter().filter(move |test| all_describe || !test.descriptive)
}

/// The guarded ranking, each method with the places that it may have, as in "6 to 9". A method has none, and
/// comes last, if others were tested and it was not.
pub fn places(analysis: &GuardedAnalysis) -> Vec<(&Standing, Option<String>)> {
    let tests = deciding_tests(analysis);
    let is_tested =
        |own: &&Standing| analysis.tests.is_empty() || tests.clone().any(|test| test.a == own.method);
    let (tested, untested): (Vec<&Standing>, Vec<&Standing>) = analysis.ranking.iter().partition(is_tested);
    let wins = || tests.clone().filter(|test| test.p_holm <= SIGNIFICANCE);
    let range = |own: &Standing| {
        let first = 1 + wins().filter(|test| test.b == own.method).count();
        [first, tested.len() - wins().filter(|test| test.a == own.method).count()]
    };
    let mut ranges: Vec<_> = tested.iter().map(|&standing| (standing, range(standing))).collect();
    ranges.sort_by_key(|&(_, range)| range);
    let text = |[first, last]: [usize; 2]| {
        if first == last { first.to_string() } else { format!("{first} to {last}") }
    };
    let placed = ranges.into_iter().map(|(standing, range)| (standing, Some(text(range))));
    placed.chain(untested.into_iter().map(|standing| (standing, None))).collect()
}

/// How many of a method's curves the published procedure keeps, as in "1 of 11". Fewer than two points make no curve.
pub fn kept_curves(paper: &PaperAnalysis, method: &str) -> String {
    let own = paper
        .curves
        .iter()
        .filter(|curve| curve.method == method && (curve.kept || curve.stability.is_some()));
    format!("{} of {}", own.clone().filter(|curve| curve.kept).count(), own.count())
}

/// A step's mean share of all the loss, unless on some curve the step is more than the whole.
pub fn step_share(trend: &Trend) -> Option<f64> {
    trend.share.filter(|&share| share >= 0.0 && trend.max_share.is_some_and(|most| most < 1.005))
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_part_of_a_file_is_retitled() {
        let names = ["cells:obsm/X_umap", "tsne:perplexity=5", "book:Sheet2", "runs/a.npy"].map(super::title);
        assert_eq!(names, ["X_umap (cells)", "tsne:perplexity=5", "book:Sheet2", "runs/a.npy"]);
    }

    #[test]
    fn only_unbroken_runs_are_shortened() {
        assert_eq!(super::number_ranges([2, 3, 5, 6, 7, 8, 9, 12]), "2, 3, 5 to 9 and 12");
    }

    #[test]
    fn long_names_keep_the_letters_in_which_they_differ() {
        let names = ["blood of donor 7 at the clinic", "blood of donor 8 at the clinic", "short"];
        assert_eq!(super::told_apart(&names, 17), ["bloo…or 7 at…inic", "bloo…or 8 at…inic", "short"]);
    }

    #[test]
    fn a_share_is_never_rounded_to_none_or_to_all() {
        let shown = [0.0, 0.00064, 0.004, 0.482, 0.9962, 0.99996, 1.0].map(super::percent);
        assert_eq!(shown, ["0%", "0.1%", "0.4%", "48%", "99.6%", "99.996%", "100%"]);
    }
}
