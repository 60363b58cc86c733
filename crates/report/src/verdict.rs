//! The verdict's sentences. The terminal and the page both take them from here.

use crate::words::{
    counted, full_name, listed, method_of, number, percent, purpose_of, quality_in_words, sentence,
    value_of_quality,
};
use dimloss::Purpose;
use dimloss::diagnosis::Lead;
use dimloss::study::{DatasetResult, Finding, FindingKind, LabelTest, Reach, Results, Verdict};

/// A sentence that advises one map. It is cut at the map's name, so that a page can stress that.
pub struct Claim<'a> {
    pub(crate) before: String,
    /// The method, or a given map's name.
    pub method: &'a str,
    pub(crate) after: String,
    /// The measure by which the map is advised; empty if it is none of the study's.
    pub(crate) measure: &'a str,
    /// The map's dimension; `None` among given maps, which may differ in it.
    pub dims: Option<usize>,
    /// Whether the sentence names other maps as tied with this one.
    pub(crate) has_ties: bool,
    /// A second map that the sentence advises, by its method and dimension.
    pub(crate) rival: Option<(&'a str, usize)>,
}

impl<'a> Claim<'a> {
    /// A sentence that opens with the name of a map of the comparison, and goes on with `rest`.
    fn new(verdict: &Verdict, method: &'a str, dims: usize, measure: &'a str, rest: String) -> Self {
        let after = format!("{}{rest}", full_name(verdict, method));
        Self { before: String::new(), method, after, measure, dims: Some(dims), has_ties: false, rival: None }
    }

    /// The maps that it advises, by method and dimension.
    pub fn maps(&self) -> impl Iterator<Item = (&'a str, usize)> + use<'a> {
        self.dims.map(|dims| (self.method, dims)).into_iter().chain(self.rival)
    }
}

impl std::fmt::Display for Claim<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{}{}{}", self.before, self.method, self.after)
    }
}

/// What the verdict says to one purpose.
pub struct Answer<'a> {
    /// As in "To look at".
    pub purpose: String,
    pub reply: Reply<'a>,
}

pub enum Reply<'a> {
    Map(Claim<'a>),
    /// A sentence that advises no map.
    Words(String),
}

impl std::fmt::Display for Reply<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Map(claim) => claim.fmt(formatter),
            Self::Words(words) => words.fmt(formatter),
        }
    }
}

impl<'a> Answer<'a> {
    fn new(purpose: &str, reply: Reply<'a>) -> Self {
        Self { purpose: purpose.into(), reply }
    }

    pub fn claim(&self) -> Option<&Claim<'a>> {
        if let Reply::Map(claim) = &self.reply { Some(claim) } else { None }
    }
}

/// One answer for each purpose that the results speak to. `for_distances` is the best map by distances, and
/// `held_out` says whether the scores are those of new rows.
pub fn answers<'a>(
    dataset: &'a DatasetResult,
    for_distances: Option<&'a Lead>,
    held_out: bool,
) -> Vec<Answer<'a>> {
    let verdict = &dataset.verdict;
    let maps = match finding(verdict, FindingKind::NoStructure) {
        Some(finding) => [
            Some(Answer::new("No structure", Reply::Words(sentence(&finding.text)))),
            Some(Answer::new(
                "To look at",
                Reply::Words("no map: any pattern in one may be the method's own.".into()),
            )),
            None,
        ],
        None => [
            Some(to_look_at(verdict)),
            for_clusters(verdict),
            for_distances.map(|lead| to_measure_on(verdict, lead)),
        ],
    };
    let dimensions = [
        above_noise(dataset),
        verdict.label_test.as_ref().map(|test| to_tell_the_labels(verdict, test)),
        to_keep(verdict, held_out),
    ];
    maps.into_iter().chain(dimensions).flatten().collect()
}

pub(crate) fn finding(verdict: &Verdict, kind: FindingKind) -> Option<&Finding> {
    verdict.findings.iter().find(|finding| finding.kind == kind)
}

/// " in 3 dimensions", or nothing for a flat map.
fn unless_flat(dims: usize) -> String {
    if dims == 2 { String::new() } else { format!(" in {}", counted(dims, "dimension")) }
}

/// The best map in the lowest dimension, or else why there is none.
fn to_look_at(verdict: &Verdict) -> Answer<'_> {
    const MOST_DIMS_TO_LOOK_AT: usize = 3;
    let by_neighbors = purpose_of(&verdict.by) == Some(Purpose::Neighbors);
    let (purpose, by) = match (verdict.dims <= MOST_DIMS_TO_LOOK_AT, by_neighbors) {
        (true, true) => ("To look at".into(), String::new()),
        (true, false) => ("To look at".into(), format!(", the best by {}", verdict.by)),
        (false, _) => (format!("Best {}", criterion(&verdict.by)), String::new()),
    };
    let Some(method) = &verdict.best else {
        let dims = counted(verdict.dims, "dimension");
        let reply = Reply::Words(format!("no method that can win has a {} in {dims}.", verdict.by));
        return Answer { purpose, reply };
    };
    let (dims, mark) = (unless_flat(verdict.dims), optimised_mark(verdict, method));
    let islands = verdict.audit.as_ref().map_or(String::new(), |audit| {
        // After the names of several maps, "It" could be any of them.
        match audit.summary.strip_prefix("It ").filter(|_| !verdict.tied.is_empty()) {
            Some(predicate) => format!(" The {method} map {predicate}"),
            None => format!(" {}", audit.summary),
        }
    });
    let rest = format!("{dims}{by}{mark}{}.{islands}", tied_with_in_full(verdict, &verdict.tied));
    let claim = Claim::new(verdict, method, verdict.dims, &verdict.by, rest);
    Answer { purpose, reply: Reply::Map(Claim { has_ties: !verdict.tied.is_empty(), ..claim }) }
}

fn for_clusters(verdict: &Verdict) -> Option<Answer<'_>> {
    let choice = verdict.for_clusters.as_ref()?;
    let rest = format!("{}. {}", unless_flat(verdict.dims), choice.reason);
    Some(Answer::new(
        "To show clusters",
        Reply::Map(Claim::new(verdict, &choice.method, verdict.dims, "", rest)),
    ))
}

fn to_measure_on<'a>(verdict: &Verdict, lead: &'a Lead) -> Answer<'a> {
    let rest = format!("{}{}.", unless_flat(verdict.dims), tied_with_in_full(verdict, &lead.tied));
    let claim = Claim::new(verdict, &lead.best, verdict.dims, &lead.measure, rest);
    Answer::new("To measure on", Reply::Map(Claim { has_ties: !lead.tied.is_empty(), ..claim }))
}

fn above_noise(dataset: &DatasetResult) -> Option<Answer<'_>> {
    let signal = dataset.signal.as_ref()?;
    let caveat = match (signal.dimension, signal.floor) {
        (_, None) => ", which is all that the rows span: no floor of noise shows",
        (0, _) if finding(&dataset.verdict, FindingKind::NoStructure).is_none() => {
            ", though there may be structure that no one axis shows"
        }
        _ => "",
    };
    Some(Answer::new(
        "Above noise",
        Reply::Words(format!("{}{caveat}.", counted(signal.dimension, "dimension"))),
    ))
}

fn to_tell_the_labels<'a>(verdict: &'a Verdict, test: &LabelTest) -> Answer<'a> {
    let [best, full, guessing] = [test.best_accuracy, test.full_accuracy, test.baseline].map(percent);
    let methods = listed(&test.methods);
    let reply = match &verdict.for_labels {
        Some(choice) => {
            let (dims, accuracy) = (counted(choice.dims, "dimension"), percent(choice.accuracy));
            let rest = format!(
                " in {dims} ({accuracy} right on new rows; all columns {full}; guessing {guessing})."
            );
            Reply::Map(Claim::new(verdict, &choice.method, choice.dims, "", rest))
        }
        None if test.beats_guessing => Reply::Words(format!(
            "keep all the columns ({full} right on new rows; {methods} at best {best}; guessing {guessing})."
        )),
        None => Reply::Words(format!(
            "nothing tried is clearly better than guessing ({guessing} right; {methods} at best {best}; all \
             columns {full})."
        )),
    };
    Answer::new("To tell the labels", reply)
}

/// The smallest map within the loss budget, or else the one that comes closest to it.
fn to_keep(verdict: &Verdict, held_out: bool) -> Option<Answer<'_>> {
    let (purpose, reached) = match purpose_of(&verdict.by) {
        Some(Purpose::Neighbors) => ("To keep neighbours", format!("keeps {}", target(verdict))),
        _ => ("To lose little", goal(verdict)),
    };
    let choice = verdict.smallest.as_ref().or(verdict.closest.as_ref())?;
    if verdict.smallest.is_none() && finding(verdict, FindingKind::NoStructure).is_some() {
        return Some(Answer::new(purpose, Reply::Words(format!("nothing tried {reached}."))));
    }
    let size =
        format!("{} in {}", optimised_mark(verdict, &choice.method), counted(choice.dims, "dimension"));
    let claim = |rest: String| Claim::new(verdict, &choice.method, choice.dims, &verdict.by, rest);
    if verdict.smallest.is_none() {
        let closest = claim(format!("{size}, at {}.", short_of(verdict, choice.quality)));
        let before = format!("nothing tried {reached}. Closest: ");
        return Some(Answer::new(purpose, Reply::Map(Claim { before, ..closest })));
    }
    let holds_for_new_rows =
        held_out || method_of(verdict, &choice.method).is_some_and(|info| info.parametric);
    let rival = verdict.smallest_parametric.as_ref().filter(|_| !holds_for_new_rows);
    let new_rows = match rival {
        Some(rival) => format!(" for the fitted rows; for new rows, {} in {}", rival.method, rival.dims),
        None if holds_for_new_rows => String::new(),
        None => " for the fitted rows; new rows may fare worse".into(),
    };
    let before = match finding(verdict, FindingKind::NoReduction) {
        Some(_) => "no reduction was found, or hardly any: ".into(),
        None => String::new(),
    };
    let rival = rival.map(|rival| (rival.method.as_str(), rival.dims));
    Some(Answer::new(
        purpose,
        Reply::Map(Claim { before, rival, ..claim(format!("{size} {reached}{new_rows}.")) }),
    ))
}

/// The best of the maps that a user gave to be scored.
pub(crate) fn best_given(lead: &Lead) -> Claim<'_> {
    let criterion = match purpose_of(&lead.measure) {
        Some(Purpose::Distances) => "for distances".into(),
        _ => criterion(&lead.measure),
    };
    Claim {
        before: format!("Best map {criterion}: "),
        method: &lead.best,
        after: format!("{}.", tied_with(&lead.tied)),
        measure: &lead.measure,
        dims: lead.dims,
        has_ties: !lead.tied.is_empty(),
        rival: None,
    }
}

/// What could make the verdict mislead, beyond what its [`answers`] and the audit of its best map say.
pub fn findings(verdict: &Verdict) -> impl Iterator<Item = &Finding> {
    let is_answered = |kind| matches!(kind, FindingKind::NoStructure | FindingKind::NoReduction);
    let is_audits = |finding| verdict.audit.as_ref().is_some_and(|audit| audit.findings.contains(finding));
    verdict.findings.iter().filter(move |finding| !is_answered(finding.kind) && !is_audits(finding))
}

/// The gravest finding of the best map's audit, and how many more there are; `None` if no map is advised.
pub fn gravest_of_audit(verdict: &Verdict) -> Option<String> {
    let audit = verdict.audit.as_ref().filter(|_| finding(verdict, FindingKind::NoStructure).is_none())?;
    // The audit's summary already says if there are too few rows.
    let mut findings = audit.findings.iter().filter(|finding| finding.kind != FindingKind::TooFewRows);
    let (gravest, more) = (findings.next()?, findings.count());
    let more =
        if more > 0 { format!(" The report has {}.", counted(more, "more finding")) } else { String::new() };
    Some(format!("{}{more}", gravest.text))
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

/// Like [`tied_with`], with the [`full_name`] of each method that needs it.
pub(crate) fn tied_with_in_full(verdict: &Verdict, others: &[String]) -> String {
    tied_with(&Vec::from_iter(others.iter().map(|method| format!("{method}{}", full_name(verdict, method)))))
}

fn optimised_mark(verdict: &Verdict, method: &str) -> &'static str {
    let optimises =
        verdict.methods.iter().any(|reach| reach.method == method && reach.is_aimed_at(&verdict.by));
    if optimises { " (optimised for this measure)" } else { "" }
}

/// A quality that misses the loss budget, in the measure's own units. It is never rounded up to the target.
pub fn short_of(verdict: &Verdict, quality: f64) -> String {
    if purpose_of(&verdict.by) != Some(Purpose::Neighbors) {
        let value = verdict.measure().and_then(|by| value_of_quality(&by, quality)).unwrap_or(quality);
        let is_loss = verdict.measure().is_some_and(|by| value_of_quality(&by, 1.0) == Some(0.0));
        return number(if is_loss { (1e3 * value).ceil() } else { (1e3 * value).floor() } / 1e3, 3);
    }
    let near = 1.0 - verdict.max_loss - quality < 0.01;
    if near { format!("{}%", number((1e3 * quality).floor() / 10.0, 1)) } else { percent(quality) }
}

/// The quality that the loss budget asks for, in the measure's own units: "90%", or "spearman_rho = 0.9".
pub fn target(verdict: &Verdict) -> String {
    verdict.measure().map_or_else(|| verdict.by.clone(), |by| quality_in_words(&by, 1.0 - verdict.max_loss))
}

/// The loss budget as a predicate, as in "keeps 90% of neighbours".
pub(crate) fn goal(verdict: &Verdict) -> String {
    if purpose_of(&verdict.by) == Some(Purpose::Neighbors) {
        format!("keeps {} of neighbours", target(verdict))
    } else {
        format!("reaches {}", target(verdict))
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

/// The least dimension at which a method is within the loss budget, or how far short of it the method stays.
pub fn dims_needed(results: &Results, dataset: &DatasetResult, reach: &Reach) -> String {
    let best = match (reach.enough_dims, reach.best_quality) {
        (Some(dims), _) => return dims.to_string(),
        (None, None) => return "skipped".into(),
        (None, Some(best)) => short_of(&dataset.verdict, best),
    };
    let cells =
        || results.cells.iter().filter(|cell| cell.dataset == dataset.name && cell.method == reach.method);
    let tried_to_the_top = results.settings.dims.is_none()
        && cells().all(|cell| cell.scored().is_some())
        && cells().any(|cell| cell.dims >= dataset.features.min(dataset.rows - 1));
    let is_searched = results.settings.dims.is_none() && reach.spec.is_some();
    match cells().filter(|cell| cell.scored().is_some()).map(|cell| cell.dims).max() {
        _ if tried_to_the_top => format!("never ({best} at best)"),
        Some(most) if is_searched && most == dataset.verdict.dims => format!("not tried past {most}"),
        Some(most) if is_searched => format!("not tried past {most} ({best} at best)"),
        _ => format!("not reached ({best} at best)"),
    }
}
