//! A map that optimises ranks keeps the most neighbours, but it need not draw clusters as clearly as t-SNE does.

use crate::audit::finding::FindingKind;
use crate::audit::results::MapAudit;
use crate::measures::facts::Purpose;
use crate::study::cell::{MAX_PLOTTED_DIMS, Record, method_curve};
use crate::study::design::Design;
use crate::{MeasureSpec, numeric};
use serde::{Deserialize, Serialize};

/// A map that is this much better at telling the labels shows the classes better.
const LEAST_GAIN: f64 = 0.01;
/// A stray or two are no reason to show another map.
const LEAST_MORE_STRAYS: usize = 3;

/// The map to show for clusters, where that is not the best one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ClusterChoice {
    /// The method's spec. Its map has the verdict's lowest dimension.
    pub method: String,
    /// How it does better than the best map, in a sentence.
    pub reason: String,
}

fn quality(method: &str, measure: &MeasureSpec, design: &Design, records: &[Record]) -> Option<f64> {
    let curve = method_curve(records, method, measure.as_str());
    curve.iter().find(|point| point.dims == design.lowest()).map(|point| point.quality)
}

/// If the `best` method optimises a measure: the best of those in whose maps people look for clusters.
pub(in crate::study) fn rival<'a>(best: &str, design: &'a Design, records: &[Record]) -> Option<&'a str> {
    design.competitor(best)?.method()?.method.objective(design.training().len())?;
    let rivals = design
        .competitors
        .iter()
        .filter(|one| one.method().is_some_and(|method| method.info().shows_clusters));
    let scored: Vec<_> = rivals
        .filter_map(|one| Some((one.name.as_str(), quality(&one.name, &design.by, design, records)?)))
        .collect();
    let best = numeric::stats::argmax(scored.iter().map(|own| own.1))?;
    (design.lowest() <= MAX_PLOTTED_DIMS).then_some(scored[best].0)
}

/// The `rival`, if it gets no more gaps wrong than the `best` map, and does better in some way.
pub(in crate::study) fn choose(
    best: &MapAudit,
    rival: &MapAudit,
    design: &Design,
    records: &[Record],
) -> Option<ClusterChoice> {
    let accuracy = |audit: &MapAudit| {
        quality(&audit.name, &MeasureSpec::for_purpose(Purpose::Classes)?, design, records)
    };
    let reason = reason(best, rival, accuracy(best).zip(accuracy(rival)))?;
    Some(ClusterChoice { method: rival.name.clone(), reason })
}

fn reason(best: &MapAudit, rival: &MapAudit, accuracies: Option<(f64, f64)>) -> Option<String> {
    let count = |audit: &MapAudit, kind| audit.findings.iter().filter(|finding| finding.kind == kind).count();
    let [hidden, false_gaps] = [FindingKind::HiddenGap, FindingKind::FalseGap]
        .map(|kind| [best, rival].map(|audit| count(audit, kind)));
    if hidden[1] > hidden[0] || false_gaps[1] > false_gaps[0] {
        return None;
    }
    let name = &best.name;
    let gains = [
        (hidden[1] < hidden[0]).then(|| format!("hides fewer of the data's gaps than {name}")),
        accuracies.filter(|(best, rival)| rival - best > LEAST_GAIN).map(|(best, rival)| {
            let [best, rival] = [best, rival].map(|share| 100.0 * share);
            format!("puts {rival:.0}% of the rows among their own class, where {name} puts {best:.0}%")
        }),
        (rival.made_up_strays + LEAST_MORE_STRAYS <= best.made_up_strays).then(|| {
            format!(
                "draws {} of the ordinary rows far out, where {name} draws {}",
                rival.made_up_strays, best.made_up_strays
            )
        }),
    ];
    let gains: Vec<String> = gains.into_iter().flatten().collect();
    (!gains.is_empty()).then(|| format!("It {}.", gains.join(", and it ")))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::audit::finding::Finding;

    fn audit(name: &str, kinds: &[FindingKind], made_up_strays: usize) -> MapAudit {
        let fields = r#""islands": [], "groups": 1, "summary": "", "findings": [], "confirmed": [], "dubious": 0, "notes": []"#;
        let bare = serde_json::from_str(&format!(r#"{{"name": "{name}", {fields}}}"#)).unwrap();
        let findings = kinds.iter().map(|&kind| Finding::new(kind, String::new())).collect();
        MapAudit { findings, made_up_strays, ..bare }
    }

    #[test]
    fn the_rival_is_named_only_if_it_is_better_and_gets_no_more_gaps_wrong() {
        use FindingKind::{FalseGap, HiddenGap};
        let (clean, hiding) = (audit("a", &[], 0), audit("a", &[HiddenGap], 3));
        assert_eq!(reason(&clean, &audit("b", &[], 0), Some((0.9, 0.905))), None);
        assert_eq!(reason(&hiding, &audit("b", &[FalseGap], 0), Some((0.5, 0.9))), None);
        assert_eq!(
            reason(&clean, &audit("b", &[], 3), Some((0.9, 0.93))).unwrap(),
            "It puts 93% of the rows among their own class, where a puts 90%."
        );
        assert_eq!(
            reason(&hiding, &audit("b", &[], 0), None).unwrap(),
            "It hides fewer of the data's gaps than a, and it draws 0 of the ordinary rows far out, where a draws 3."
        );
    }
}
