//! Quality against dimension, for each data set, method and measure.

use super::Cell;
use super::design::Design;
use crate::MeasureSpec;
use crate::numeric::stats::mean;
use indexmap::IndexSet;
use std::collections::BTreeMap;

/// The mean quality over repeats at each dimension that has one, by rising dimension.
pub(super) fn points<'a>(cells: impl Iterator<Item = &'a Cell>, measure: &str) -> Vec<(usize, f64)> {
    let mut repeats = BTreeMap::<usize, Vec<f64>>::new();
    for cell in cells {
        repeats.entry(cell.dims).or_default().extend(cell.score(measure).and_then(|score| score.quality));
    }
    repeats.into_iter().filter_map(|(dims, qualities)| Some((dims, mean(&qualities)?))).collect()
}

pub(super) struct Curve<'a> {
    pub design: &'a Design<'a>,
    pub method: &'a str,
    pub measure: &'a MeasureSpec,
    pub points: Vec<(usize, f64)>,
    /// Whether its measure was asked for, and whether that counts in the guarded ranking.
    pub asked: bool,
    pub in_summary: bool,
}

impl Curve<'_> {
    pub fn dataset(&self) -> &str {
        self.design.data.name()
    }

    pub fn loss_at(&self, dims: usize) -> Option<f64> {
        self.points.iter().find(|point| point.0 == dims).map(|point| 1.0 - point.1)
    }

    /// Its loss at each distinct key dimension that it has.
    pub fn key_losses(&self) -> impl Iterator<Item = (usize, f64)> {
        let keys: IndexSet<usize> = self.design.key_dims().into_iter().collect();
        keys.into_iter().filter_map(|dims| Some((dims, self.loss_at(dims)?)))
    }

    /// The least change in quality that is not rounding or an iteration's tolerance.
    pub fn tolerance(&self) -> f64 {
        if self.measure.info().facts.iterative { 1e-5 } else { 1e-9 }
    }
}

pub(super) struct Curves<'a> {
    pub designs: &'a [Design<'a>],
    pub methods: Vec<&'a str>,
    pub all: Vec<Curve<'a>>,
}

impl<'a> Curves<'a> {
    pub fn new(designs: &'a [Design<'a>], cells: &'a [Cell]) -> Self {
        let (mut methods, mut all) = (IndexSet::new(), Vec::new());
        for cells in cells.chunk_by(|a, b| a.dataset == b.dataset && a.method == b.method) {
            let Some(design) = designs.iter().find(|design| design.data.name() == cells[0].dataset) else {
                continue;
            };
            let method = cells[0].method.as_str();
            methods.insert(method);
            for (at, measure) in design
                .plan
                .measures
                .iter()
                .enumerate()
                .filter(|(_, measure)| measure.info().quality(0.0).is_some())
            {
                let in_summary = design.summary.iter().any(|counted| counted.as_str() == measure.as_str());
                all.push(Curve {
                    design,
                    method,
                    measure,
                    points: points(cells.iter(), measure.as_str()),
                    asked: at < design.asked,
                    in_summary,
                });
            }
        }
        Self { designs, methods: methods.into_iter().collect(), all }
    }

    /// Every ordered pair of different methods, by their places.
    pub fn pairs(&self) -> impl Iterator<Item = (usize, usize)> + use<> {
        let count = self.methods.len();
        (0..count).flat_map(move |a| (0..count).filter(move |&b| b != a).map(move |b| (a, b)))
    }
}

/// The paper's stability S: +1 if every added dimension gains quality, −1 if every one loses it.
pub(super) fn stability(points: &[(usize, f64)], tolerance: f64) -> Option<f64> {
    let segments = segments(points, tolerance);
    let slopes: Vec<f64> = segments.iter().map(|(run, rise)| rise / run).collect();
    let trend = std::f64::consts::FRAC_2_PI * mean(&slopes)?.atan();
    let (mut weighted, mut total) = (0.0, 0.0);
    for (run, rise) in segments {
        weighted += run.hypot(rise) * if rise == 0.0 { trend } else { rise.signum() };
        total += run.hypot(rise);
    }
    Some(weighted / total)
}

/// The share of a curve's segments that do not fall.
pub(super) fn not_falling(points: &[(usize, f64)], tolerance: f64) -> Option<f64> {
    mean(&segments(points, tolerance).iter().map(|segment| f64::from(segment.1 >= 0.0)).collect::<Vec<_>>())
}

fn segments(points: &[(usize, f64)], tolerance: f64) -> Vec<(f64, f64)> {
    let segment = |ends: &[(usize, f64)]| {
        let rise = ends[1].1 - ends[0].1;
        ((ends[1].0 - ends[0].0) as f64, if rise.abs() <= tolerance { 0.0 } else { rise })
    };
    points.windows(2).map(segment).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_close, fixture, numbers};

    #[test]
    fn stability_matches_the_worked_cases() {
        for case in fixture("reference/worked.json")["stability"].as_array().unwrap() {
            let points: Vec<_> = numbers(&case["dims"])
                .into_iter()
                .map(|dims| dims as usize)
                .zip(numbers(&case["quality"]))
                .collect();
            assert_close(stability(&points, 1e-9), &case["value"]);
        }
    }
}
