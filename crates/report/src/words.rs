//! Numbers and measures in plain words, the same on the page and in the terminal.

use dimloss::study::{GuardedAnalysis, Standing, Verdict};
use dimloss::{Facts, MethodInfo, MethodSpec, Purpose};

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
pub(crate) fn listed(items: impl IntoIterator<Item = impl Into<String>>) -> String {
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

/// Text without the characters that XML forbids.
pub(crate) fn xml_safe(text: &str) -> String {
    let forbidden =
        |letter: char| letter.is_control() && letter != '\n' || matches!(letter, '\u{fffe}' | '\u{ffff}');
    text.replace(forbidden, "\u{fffd}")
}

/// A method's place in the guarded ranking. `None` if other methods were tested across data sets and
/// this one was not.
pub fn place(analysis: &GuardedAnalysis, standing: &Standing) -> Option<String> {
    let sound = || analysis.tests.iter().filter(|test| !test.descriptive);
    let is_tested = |own: &Standing| sound().next().is_none() || sound().any(|test| test.a == own.method);
    let equals = analysis.ranking.iter().filter(|other| other.place == standing.place && is_tested(other));
    is_tested(standing)
        .then(|| format!("{}{}", standing.place, if equals.count() > 1 { " (tied)" } else { "" }))
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_unbroken_runs_are_shortened() {
        assert_eq!(super::number_ranges([2, 3, 5, 6, 7, 8, 9, 12]), "2, 3, 5 to 9 and 12");
    }

    #[test]
    fn a_share_is_never_rounded_to_none_or_to_all() {
        let shown = [0.0, 0.00064, 0.004, 0.482, 0.9962, 0.99996, 1.0].map(super::percent);
        assert_eq!(shown, ["0%", "0.1%", "0.4%", "48%", "99.6%", "99.996%", "100%"]);
    }
}
