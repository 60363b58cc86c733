//! Which measures move together (eq. 33 of Gracia et al. 2014).

use super::curves::Curve;
use crate::numeric::stats::{deviation, mean, median, pearson, quantile};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// How two measures figure among the most correlated quarter of the pairs of curves.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Correlation {
    /// One measure.
    pub a: String,
    /// The other measure.
    pub b: String,
    /// The two measures' share of the selected pairs of curves.
    pub share: f64,
    /// The mean of their modified correlations.
    pub mean: f64,
    /// The median of their modified correlations.
    pub median: f64,
    /// The sample standard deviation; `None` for a single pair.
    pub sd: Option<f64>,
    /// The mean of the signed Pearson correlations, since opposite trends can also score 1.
    pub pearson: f64,
}

/// How the qualities of two curves move together.
#[derive(Clone, Copy)]
struct CurveCorrelation {
    modified: f64,
    pearson: f64,
}

/// The correlations of two curves' qualities at their common dimensions.
fn correlation(a: &[f64], b: &[f64]) -> Option<CurveCorrelation> {
    let variation = |values: &[f64]| {
        let (low, high) =
            values.iter().fold((f64::MAX, f64::MIN), |(low, high), &value| (low.min(value), high.max(value)));
        Some(
            deviation(values)?
                / mean(values).filter(|&mean| mean > 0.0 && values.len() >= 3 && high - low > 1e-9)?,
        )
    };
    let (first, second, signed) = (variation(a)?, variation(b)?, pearson(a, b)?);
    Some(CurveCorrelation {
        modified: signed.abs() - (1.0 - first.min(second) / first.max(second)),
        pearson: signed,
    })
}

/// Correlates every two of `curves` that share a data set but not a measure. Returns the third
/// quartile, and the pairs of measures above it by falling share.
pub(super) fn correlate(curves: &[&Curve]) -> (Option<f64>, Vec<Correlation>) {
    let mut all = Vec::new();
    for curves in curves.chunk_by(|a, b| a.dataset() == b.dataset()) {
        for (at, a) in curves.iter().enumerate() {
            for b in curves[..at].iter().filter(|b| b.measure.as_str() != a.measure.as_str()) {
                let in_b = |dims: usize| {
                    b.points
                        .binary_search_by_key(&dims, |point| point.dims)
                        .ok()
                        .map(|at| b.points[at].quality)
                };
                let (first, second): (Vec<f64>, Vec<f64>) =
                    a.points.iter().filter_map(|point| Some((point.quality, in_b(point.dims)?))).unzip();
                let (a, b) = (a.measure.as_str(), b.measure.as_str());
                all.extend(correlation(&first, &second).map(|values| ((a.min(b), a.max(b)), values)));
            }
        }
    }
    let quartile = quantile(&mut all.iter().map(|(_, both)| both.modified).collect::<Vec<_>>(), 0.75);
    all.retain(|(_, both)| Some(both.modified) > quartile);
    let mut groups = BTreeMap::<_, Vec<CurveCorrelation>>::new();
    all.iter().for_each(|&(measures, values)| groups.entry(measures).or_default().push(values));
    let summary = |((a, b), group): ((&str, &str), Vec<CurveCorrelation>)| {
        let (mut values, signed): (Vec<f64>, Vec<f64>) =
            group.iter().map(|both| (both.modified, both.pearson)).unzip();
        let (share, sd) = (values.len() as f64 / all.len() as f64, deviation(&values));
        Some(Correlation {
            a: a.into(),
            b: b.into(),
            share,
            mean: mean(&values)?,
            median: median(&mut values)?,
            sd,
            pearson: mean(&signed)?,
        })
    };
    let mut correlations: Vec<Correlation> = groups.into_iter().filter_map(summary).collect();
    correlations.sort_by(|a, b| b.share.total_cmp(&a.share));
    (quartile, correlations)
}

#[cfg(test)]
mod tests {
    use crate::testing::{assert_close, fixture, numbers};

    #[test]
    fn the_modified_correlation_matches_the_worked_cases() {
        for case in fixture("reference/worked.json")["modified_correlation"].as_array().unwrap() {
            assert_close(
                super::correlation(&numbers(&case["a"]), &numbers(&case["b"])).map(|both| both.modified),
                &case["value"],
            );
        }
    }
}
