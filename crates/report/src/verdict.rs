//! The verdict's sentences. The terminal and the page both take them from here.

use crate::words::{counted, listed, number, percent, purpose_of};
use dimloss::Purpose;
use dimloss::diagnosis::Lead;
use dimloss::study::Verdict;

/// A sentence that advises one map. It is cut at the map's name, so that a page can stress that.
pub struct Claim<'a> {
    pub(crate) before: String,
    /// The method, or a given map's name.
    pub method: &'a str,
    pub(crate) after: String,
    /// The measure by which the map is advised.
    pub(crate) measure: &'a str,
    /// The map's dimension; `None` among given maps, which may differ in it.
    pub dims: Option<usize>,
    /// Whether the sentence names other maps as tied with this one.
    pub(crate) has_ties: bool,
}

impl std::fmt::Display for Claim<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{}{}{}", self.before, self.method, self.after)
    }
}

/// The best map in the lowest dimension, or else the sentence that says why there is none.
pub fn best(verdict: &Verdict) -> Result<Claim<'_>, String> {
    let Some(method) = &verdict.best else {
        return Err(format!(
            "No method that can win has a {} in {}.",
            verdict.by,
            counted(verdict.dims, "dimension")
        ));
    };
    Ok(Claim {
        before: format!("Best {}-D map {}: ", verdict.dims, criterion(&verdict.by)),
        method,
        after: format!("{}{}.", optimised_mark(verdict, method), tied_with(&verdict.tied)),
        measure: &verdict.by,
        dims: Some(verdict.dims),
        has_ties: !verdict.tied.is_empty(),
    })
}

/// The best map for distances, in a sentence that follows [`best`].
pub fn for_distances(lead: &Lead) -> Claim<'_> {
    of_lead("For distances: ".into(), lead)
}

/// The best of the maps that a user gave to be scored.
pub(crate) fn best_given(lead: &Lead) -> Claim<'_> {
    let criterion = match purpose_of(&lead.measure) {
        Some(Purpose::Distances) => "for distances".into(),
        _ => criterion(&lead.measure),
    };
    of_lead(format!("Best map {criterion}: "), lead)
}

fn of_lead(before: String, lead: &Lead) -> Claim<'_> {
    Claim {
        before,
        method: &lead.best,
        after: format!("{}.", tied_with(&lead.tied)),
        measure: &lead.measure,
        dims: lead.dims,
        has_ties: !lead.tied.is_empty(),
    }
}

/// The smallest map within the loss budget, or else the one that comes closest to it.
pub fn smallest(verdict: &Verdict) -> Option<Claim<'_>> {
    let (choice, before, shortfall) = match (&verdict.smallest, &verdict.closest) {
        (Some(choice), _) => (choice, format!("Smallest that {}: ", goal(verdict)), String::new()),
        (None, Some(choice)) => (
            choice,
            format!("Nothing tried {}. Closest: ", goal(verdict)),
            format!(", at {}", short_of(verdict, choice.quality)),
        ),
        (None, None) => return None,
    };
    let (mark, dims) = (optimised_mark(verdict, &choice.method), counted(choice.dims, "dimension"));
    Some(Claim {
        before,
        method: &choice.method,
        after: format!("{mark} in {dims}{shortfall}."),
        measure: &verdict.by,
        dims: Some(choice.dims),
        has_ties: false,
    })
}

/// What could make the verdict mislead, each as a clause.
pub fn findings(verdict: &Verdict) -> impl Iterator<Item = &str> {
    verdict.findings.iter().map(|finding| finding.text.as_str())
}

/// What a map is best at, as in "for neighbours" or "by mrre".
pub(crate) fn criterion(measure: &str) -> String {
    match purpose_of(measure) {
        Some(Purpose::Neighbors) => "for neighbours".into(),
        _ => format!("by {measure}"),
    }
}

/// ", tied with a, b", or nothing.
pub(crate) fn tied_with(others: &[String]) -> String {
    if others.is_empty() { String::new() } else { format!(", tied with {}", others.join(", ")) }
}

fn optimised_mark(verdict: &Verdict, method: &str) -> &'static str {
    let optimises =
        verdict.methods.iter().any(|reach| reach.method == method && reach.is_aimed_at(&verdict.by));
    if optimises { " (optimised for this measure)" } else { "" }
}

/// A quality that misses the loss budget, as a percentage that is never rounded up to the target.
pub fn short_of(verdict: &Verdict, quality: f64) -> String {
    let near = 1.0 - verdict.max_loss - quality < 0.01;
    if near { format!("{}%", number((1e3 * quality).floor() / 10.0, 1)) } else { percent(quality) }
}

/// The quality that the loss budget asks for, as a percentage.
pub fn target(verdict: &Verdict) -> String {
    format!("{}%", (1e4 * (1.0 - verdict.max_loss)).round() / 100.0)
}

/// The loss budget as a predicate, as in "keeps 90% of neighbours".
pub(crate) fn goal(verdict: &Verdict) -> String {
    if purpose_of(&verdict.by) == Some(Purpose::Neighbors) {
        format!("keeps {} of neighbours", target(verdict))
    } else {
        format!("reaches a quality of {} by {}", target(verdict), verdict.by)
    }
}

/// A warning that names the methods which optimise one of the measures that score them, if any do.
pub fn advantage(verdict: &Verdict) -> Option<String> {
    let mut optimisers = indexmap::IndexMap::<&str, Vec<&str>>::new();
    for reach in &verdict.methods {
        reach.optimises.iter().for_each(|measure| optimisers.entry(measure).or_default().push(&reach.method));
    }
    let claims: Vec<String> = optimisers
        .into_iter()
        .map(|(measure, methods)| format!("{measure} is optimised by {}", listed(methods)))
        .collect();
    (!claims.is_empty())
        .then(|| format!("{}: an advantage there, and on measures like it", claims.join("; ")))
}
