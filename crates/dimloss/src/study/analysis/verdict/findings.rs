//! What a reader must know before relying on a verdict.

use super::{Choice, Verdict};
use crate::audit::finding::{Finding, FindingKind};
use crate::measures::facts::Surrogate;
use crate::note::Setting;
use crate::space::ties::TieAtK;
use crate::study::design::Design;
use crate::{Run, note};

/// Ties that decide less than this share of the true neighbours are never mentioned.
const HARMLESS_SHARE: f64 = 0.01;
/// Ties that decide more than this share are mentioned however clear the verdict is.
const SERIOUS_SHARE: f64 = 0.05;
/// A map with this share of the data's dimensions is hardly a reduction.
const NEARLY_ALL: f64 = 0.8;

/// The finding that the smallest map is about as wide as the data, if the `choices` show that.
pub(super) fn on_no_reduction(design: &Design, verdict: &Verdict, choices: &[Choice]) -> Option<Finding> {
    let (smallest, width) = (verdict.smallest.as_ref()?.dims, design.full_dims);
    // Dimensions that were not tried might have been enough.
    let most_failed = choices.iter().map(|choice| choice.dims).filter(|&dims| dims < smallest).max()?;
    let is_known = design.data.space.width().is_some();
    (is_known && (most_failed + 1) as f64 >= NEARLY_ALL * width as f64).then(|| {
        let text = format!(
            "no real reduction that was tried is within the loss budget: that takes {smallest} dimensions, and \
             the rows span no more than {width}"
        );
        Finding::new(FindingKind::NoReduction, text)
    })
}

/// The finding on tied distances, if they could change `verdict`, which was picked from `choices`.
pub(super) fn on_ties(design: &Design, verdict: &Verdict, choices: &[Choice], run: &Run) -> Option<Finding> {
    let by = design.by.info();
    if !by.on_ranks || by.needs_labels || by.facts.forgives_ties || verdict.best.is_none() {
        return None;
    }
    let k = design.by.k().unwrap_or(design.plan.k);
    let ties = design.plan.scored_rows(&design.data.space, run).ties_at(k).ok()?;
    // The registry's methods give copies one position, so their ties fall alike in the data and the map.
    let may_part_copies = design.competitors.iter().any(|competitor| competitor.method().is_none());
    let telling = ties.iter().flatten().filter(|tie| may_part_copies || !tie.among_copies);
    let share = telling.map(|tie| replaced(tie, k)).sum::<f64>() / (k * ties.len()) as f64;
    // Only a measure that is a share of neighbours has margins on the scale of `share`.
    let margin = match by.facts.surrogate {
        Some(Surrogate::QNx) => least_margin(verdict, choices),
        _ => SERIOUS_SHARE,
    };
    (share >= margin.clamp(HARMLESS_SHARE, SERIOUS_SHARE)).then(|| {
        let text = note!(
            "tied distances could change this verdict: about {:.0}% of the {k} nearest neighbours in the data \
             would be other rows if the table were in another order; {} counts any tied row as right",
            100.0 * share,
            Setting::By.word("knn_recall")
        );
        Finding::new(FindingKind::Ties, text.spelt(run.spelling))
    })
}

/// How many of a row's k nearest would be other rows, on average, if the tie were drawn by lot.
fn replaced(tie: &TieAtK, k: usize) -> f64 {
    let places = (k - tie.nearer) as f64;
    places * (1.0 - places / tie.tied as f64)
}

/// The least change in a quality that would unseat the best method, or move the smallest dimension.
fn least_margin(verdict: &Verdict, choices: &[Choice]) -> f64 {
    let lowest = || choices.iter().filter(|choice| choice.dims == verdict.dims);
    let best = lowest().map(|choice| choice.quality).fold(f64::MIN, f64::max);
    let is_beaten = |choice: &&Choice| {
        verdict.best.as_ref() != Some(&choice.method) && !verdict.tied.contains(&choice.method)
    };
    let to_rivals = lowest().filter(is_beaten).map(|rival| best - rival.quality);
    let most_dims = verdict.smallest.as_ref().map_or(usize::MAX, |smallest| smallest.dims);
    let contenders = choices.iter().filter(|choice| choice.dims <= most_dims);
    let to_target = contenders.map(|choice| (1.0 - verdict.max_loss - choice.quality).abs());
    to_rivals.chain(to_target).fold(f64::MAX, f64::min)
}
