//! Puts in words how a map's picture differs from the data, and where it does not.

mod gaps;
mod overlays;
mod proportions;
mod scene;
mod strays;
mod words;

pub(super) use proportions::MEASURED_ROWS;
pub(super) use scene::{Scene, Told};

use super::finding::{Finding, FindingKind};
use crate::Run;
use words::counted;

/// With fewer distinct rows than this, finding one group says little.
const TOO_FEW: usize = 100;
/// With fewer distinct rows than this, narrow gaps are often missed.
const FEW: usize = 300;

pub(super) fn tell(scene: &Scene, run: &Run) -> Told {
    let (mut told, pieces, rows) = (Told::default(), scene.pieces(), scene.sample.len());
    let torn_off = gaps::false_gaps(scene, &pieces, &mut told, run);
    gaps::thin_places(scene, &pieces, &mut told);
    overlays::of_groups(scene, &pieces, &mut told);
    overlays::of_classes(scene, &mut told);
    gaps::real_groups(scene, &pieces, &mut told);
    proportions::compare(scene, &torn_off, &mut told, run);
    strays::compare(scene, &mut told);

    let is_blind = rows < TOO_FEW && scene.groups.len() == 1;
    if is_blind {
        let text = format!(
            "No clear gap was found in the data, but {rows} distinct rows are too few to tell that there is none."
        );
        told.findings
            .retain(|finding| !matches!(finding.kind, FindingKind::FalseGap | FindingKind::TooFewRows));
        told.findings.push(Finding::new(FindingKind::TooFewRows, text));
    } else if rows < FEW {
        told.notes.push(format!("with {rows} distinct rows, only wide gaps can be told from chance"));
    }
    if !scene.can_be_seen() {
        told.notes.push(
            "a map of more than 3 dimensions can keep groups apart without a gap wide enough to make islands"
                .into(),
        );
    }
    told.findings.sort_by_key(|finding| gravity(finding.kind));

    let (islands, groups) = (counted(scene.islands.len(), "island"), counted(scene.groups.len(), "group"));
    let touches = told.findings.iter().any(|finding| finding.kind == FindingKind::Touching);
    told.summary = match (is_blind, touches) {
        (true, _) => {
            format!("It shows {islands}; there are too few rows to tell how many groups the data has.")
        }
        (_, true) => format!("It shows {islands}; the data supports {groups}, with parts that only touch."),
        _ => format!("It shows {islands}; the data supports {groups}."),
    };
    told
}

/// The place of a `kind` among the findings.
fn gravity(kind: FindingKind) -> Option<usize> {
    use FindingKind::{Distance, FalseGap, HiddenGap, Outlier, Size, TooFewRows, Touching};
    [FalseGap, HiddenGap, Touching, TooFewRows, Distance, Size, Outlier]
        .iter()
        .position(|&other| other == kind)
}
