//! Which maps the viewer shows, and how many points of each, so that the page can still be mailed.

use crate::summary::DatasetSummary;
use dimloss::diagnosis::MapDiagnosis;

/// The most coordinates over all the maps of a data set. Each takes under three letters of the page.
const MAX_COORDINATES: usize = 2_000_000;
/// A map that is not drawn whole shows this many points, if there is room.
const SAMPLE_POINTS: usize = 20_000;

pub(super) struct ShownMap<'a> {
    pub map: &'a MapDiagnosis,
    /// How many of the first points are drawn.
    pub drawn: usize,
    /// Whether the viewer opens with this map.
    pub is_recommended: bool,
}

/// The verdict's best map; of given maps, the best by the first measure that ranks them.
fn recommended(summary: &DatasetSummary, maps: &[&MapDiagnosis]) -> usize {
    let best = match summary.result {
        Some(result) => result.verdict.best.as_ref(),
        None => summary.measures.iter().find_map(|by| Some(&summary.details.lead(by.as_str(), None)?.best)),
    };
    maps.iter().position(|map| Some(&map.name) == best).unwrap_or(0)
}

/// The maps of up to three dimensions. Each gets a sample, and then as many as fit are made whole, the
/// recommended one first.
pub(super) fn shown_maps<'a>(summary: &DatasetSummary<'a>) -> Vec<ShownMap<'a>> {
    let diagnosis = &summary.details.diagnosis;
    let maps: Vec<&MapDiagnosis> = summary.maps().into_iter().filter(|map| !map.axes.is_empty()).collect();
    if maps.is_empty() {
        return Vec::new();
    }
    let (first, axes) = (recommended(summary, &maps), maps.iter().map(|map| map.dims).sum::<usize>());
    let sample =
        SAMPLE_POINTS.min(MAX_COORDINATES * 4 / 5 / axes).max(diagnosis.examined).min(diagnosis.drawn);
    let mut shown: Vec<ShownMap> = (0..maps.len())
        .map(|at| ShownMap { map: maps[at], drawn: sample, is_recommended: at == first })
        .collect();
    let mut coordinates = sample * axes;
    for at in [first].into_iter().chain((0..maps.len()).filter(|&at| at != first)) {
        coordinates += (diagnosis.drawn - sample) * maps[at].dims;
        if at == first || coordinates <= MAX_COORDINATES {
            shown[at].drawn = diagnosis.drawn;
        }
    }
    shown
}
