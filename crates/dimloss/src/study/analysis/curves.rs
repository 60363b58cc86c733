//! Quality against dimension, for each data set, method and measure.

use crate::MeasureSpec;
use crate::numeric::stats::mean;
use crate::study::cell::{Cell, CurvePoint, quality_curve};
use crate::study::design::Design;
use indexmap::IndexSet;

pub(in crate::study) struct Curve<'a> {
    pub design: &'a Design<'a>,
    pub method: &'a str,
    pub measure: &'a MeasureSpec,
    pub points: Vec<CurvePoint>,
    /// Whether the measure was asked for.
    pub asked: bool,
    /// Whether the measure counts in the guarded ranking.
    pub guarded: bool,
}

impl Curve<'_> {
    pub fn dataset(&self) -> &str {
        self.design.data.name()
    }

    pub fn loss_at(&self, dims: usize) -> Option<f64> {
        self.points.iter().find(|point| point.dims == dims).map(|point| 1.0 - point.quality)
    }

    /// The loss at each distinct key dimension that the curve has.
    pub fn key_losses(&self) -> impl Iterator<Item = (usize, f64)> {
        let keys: IndexSet<usize> = self.design.key_dims().into_iter().collect();
        keys.into_iter().filter_map(|dims| Some((dims, self.loss_at(dims)?)))
    }

    /// The least change in quality that is not rounding or an iteration's tolerance.
    pub fn tolerance(&self) -> f64 {
        if self.measure.info().facts.iterative { 1e-5 } else { 1e-9 }
    }
}

pub(in crate::study) struct Curves<'a> {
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
            for (at, measure) in
                design.plan.measures.iter().enumerate().filter(|(_, measure)| measure.info().has_quality())
            {
                let guarded =
                    design.guarded_measures.iter().any(|counted| counted.as_str() == measure.as_str());
                all.push(Curve {
                    design,
                    method,
                    measure,
                    points: quality_curve(cells.iter(), measure.as_str()),
                    asked: at < design.asked().len(),
                    guarded,
                });
            }
        }
        Self { designs, methods: methods.into_iter().collect(), all }
    }

    /// Every ordered pair of different methods, by their indices.
    pub fn pairs(&self) -> impl Iterator<Item = (usize, usize)> + use<> {
        let count = self.methods.len();
        (0..count).flat_map(move |a| (0..count).filter(move |&b| b != a).map(move |b| (a, b)))
    }
}

/// The paper's stability S: +1 if every added dimension gains quality, −1 if every one loses it.
pub(super) fn stability(points: &[CurvePoint], tolerance: f64) -> Option<f64> {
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
pub(super) fn not_falling(points: &[CurvePoint], tolerance: f64) -> Option<f64> {
    mean(&segments(points, tolerance).iter().map(|&(_, rise)| f64::from(rise >= 0.0)).collect::<Vec<_>>())
}

/// The run and the rise between each two points. A rise within the `tolerance` counts as none.
fn segments(points: &[CurvePoint], tolerance: f64) -> Vec<(f64, f64)> {
    let segment = |ends: &[CurvePoint]| {
        let rise = ends[1].quality - ends[0].quality;
        ((ends[1].dims - ends[0].dims) as f64, if rise.abs() <= tolerance { 0.0 } else { rise })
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
                .zip(numbers(&case["quality"]))
                .map(|(dims, quality)| CurvePoint { dims: dims as usize, quality })
                .collect();
            assert_close(stability(&points, 1e-9), &case["value"]);
        }
    }
}
