//! The analyses of Gracia, González, Robles & Menasalvas (2014), on the curves that they would keep.

use super::correlation::{Correlation, correlate};
use super::curves::{Curve, Curves, not_falling, stability};
use crate::numeric::hypothesis::rank_sum;
use crate::numeric::stats::{argmax, mean, median};
use crate::study::options::{Study, Threshold};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The p-value at which a test is won.
pub const SIGNIFICANCE: f64 = 0.05;

/// The paper's procedure. Its samples are not independent, so its p-values only describe.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PaperAnalysis {
    /// The least stability of a kept curve, if there is one.
    pub threshold: Option<f64>,
    /// Every curve, kept or not.
    pub curves: Vec<CurveSummary>,
    /// The one-sided test of each ordered pair of methods.
    pub tests: Vec<RankSumTest>,
    /// How many tests each method wins at p ≤ 0.05.
    pub wins: BTreeMap<String, usize>,
    /// The first two key dimensions: 2 and 3, or the nearest that were run.
    #[serde(default = "usual_low_dims")]
    pub low_dims: [usize; 2],
    /// Each method's mean loss at the key dimensions.
    pub mean_loss: Vec<MeanLoss>,
    /// Farthest-first clusters of the methods, in the order of their centres. One alone is an outlier.
    pub clusters: Vec<Vec<String>>,
    /// The third quartile of the correlations between curves, above which they are counted.
    pub correlation_quartile: Option<f64>,
    /// The measures that move together, over all the data sets.
    pub correlations: Vec<Correlation>,
    /// The measures that move together within each data set, against its own quartile.
    pub correlations_by_dataset: BTreeMap<String, Vec<Correlation>>,
    /// What the step to fewer dimensions costs each method.
    pub trend: Vec<Trend>,
    /// What the step to fewer dimensions costs over all methods, under the name `all`.
    pub overall_trend: Option<Trend>,
}

fn usual_low_dims() -> [usize; 2] {
    [2, 3]
}

/// One curve of quality against dimension.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CurveSummary {
    /// The data set's name.
    pub dataset: String,
    /// The method's name.
    pub method: String,
    /// The measure's spec.
    pub measure: String,
    /// From −1 to 1; `None` with fewer than two points.
    pub stability: Option<f64>,
    /// The share of its segments that do not fall.
    pub not_falling: Option<f64>,
    /// Whether the analyses use it.
    pub kept: bool,
}

/// The rank-sum test that method `a` has lower losses than `b`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RankSumTest {
    /// The method that wins if p is small.
    pub a: String,
    /// The method that `a` is tested against.
    pub b: String,
    /// The one-sided p-value.
    pub p: f64,
}

/// A method's mean loss at the key dimensions.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MeanLoss {
    /// The method.
    pub method: String,
    /// Over its kept curves, at 2, 3, the intrinsic dimension and the top.
    pub loss: [Option<f64>; 4],
}

/// The loss added by one step down in dimension, over a method's kept curves.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Trend {
    /// The method.
    pub method: String,
    /// The mean added loss.
    pub step: f64,
    /// The step's mean share of all the loss added since the top dimension.
    pub share: Option<f64>,
    /// The greatest added loss.
    pub max_step: f64,
    /// The greatest share.
    pub max_share: Option<f64>,
}

pub(in crate::study) fn analyse(study: &Study, all: &Curves) -> Option<PaperAnalysis> {
    let curves: Vec<&Curve> = all.all.iter().filter(|curve| curve.asked).collect();
    if all.methods.len() < 2 || curves.iter().all(|curve| curve.points.len() < 3) {
        return None;
    }
    let stabilities: Vec<Option<f64>> =
        curves.iter().map(|curve| stability(&curve.points, curve.tolerance())).collect();
    let threshold = match study.threshold {
        Threshold::Median => {
            median(&mut stabilities.iter().flatten().map(|value| value.abs()).collect::<Vec<_>>())
        }
        Threshold::Fixed(threshold) => Some(threshold),
        Threshold::None => None,
    };
    let summaries = curves.iter().zip(stabilities).map(|(curve, stability)| CurveSummary {
        dataset: curve.dataset().into(),
        method: curve.method.into(),
        measure: curve.measure.to_string(),
        stability,
        not_falling: not_falling(&curve.points, curve.tolerance()),
        kept: !curve.points.is_empty() && stability >= threshold && in_range(curve),
    });
    let summaries: Vec<CurveSummary> = summaries.collect();
    let kept: Vec<&Curve> =
        curves.iter().zip(&summaries).filter(|(_, summary)| summary.kept).map(|(&curve, _)| curve).collect();
    let those = |chosen: &dyn Fn(&Curve) -> bool| {
        kept.iter().copied().filter(|curve| chosen(curve)).collect::<Vec<_>>()
    };
    let by_method: Vec<Vec<&Curve>> =
        all.methods.iter().map(|&method| those(&|curve| curve.method == method)).collect();

    let samples: Vec<Vec<f64>> = by_method
        .iter()
        .map(|own| own.iter().flat_map(|curve| curve.key_losses()).map(|(_, loss)| loss).collect())
        .collect();
    let test = |(a, b): (usize, usize)| {
        Some(RankSumTest {
            a: all.methods[a].into(),
            b: all.methods[b].into(),
            p: rank_sum(&samples[a], &samples[b])?,
        })
    };
    let tests: Vec<RankSumTest> = all.pairs().filter_map(test).collect();
    let wins = |&method: &&str| {
        (method.into(), tests.iter().filter(|test| test.a == method && test.p <= SIGNIFICANCE).count())
    };
    let mean_loss: Vec<MeanLoss> =
        all.methods.iter().zip(&by_method).map(|(method, own)| profile(method, own)).collect();
    let (correlation_quartile, correlations) = correlate(&kept);
    let names = all.designs.iter().map(|design| design.data.name());
    Some(PaperAnalysis {
        threshold,
        curves: summaries,
        wins: all.methods.iter().map(wins).collect(),
        tests,
        low_dims: [0, 1].map(|at| all.designs.iter().map(|design| design.key_dims()[at]).max().unwrap_or(0)),
        clusters: clusters(&mean_loss, study.clusters),
        mean_loss,
        correlation_quartile,
        correlations,
        correlations_by_dataset: names
            .map(|name| (name.into(), correlate(&those(&|curve| curve.dataset() == name)).1))
            .collect(),
        trend: all
            .methods
            .iter()
            .zip(&by_method)
            .filter_map(|(method, own)| trend(method, own, study.trend))
            .collect(),
        overall_trend: trend("all", &kept, study.trend),
    })
}

/// Whether the curve's quality at 2, 3 and the intrinsic dimension lies from 0 to 1.
fn in_range(curve: &Curve) -> bool {
    curve.design.key_dims()[..3]
        .iter()
        .filter_map(|&dims| curve.loss_at(dims))
        .all(|loss| (-1e-12..=1.0).contains(&loss))
}

fn profile(method: &str, curves: &[&Curve]) -> MeanLoss {
    let at = |key: usize| {
        mean(
            &curves
                .iter()
                .filter_map(|curve| curve.loss_at(curve.design.key_dims()[key]))
                .collect::<Vec<_>>(),
        )
    };
    MeanLoss { method: method.into(), loss: std::array::from_fn(at) }
}

fn clusters(profiles: &[MeanLoss], count: usize) -> Vec<Vec<String>> {
    let complete = |profile: &MeanLoss| {
        Some((profile.method.clone(), profile.loss.into_iter().collect::<Option<Vec<f64>>>()?))
    };
    let (methods, points): (Vec<String>, Vec<Vec<f64>>) = profiles.iter().filter_map(complete).unzip();
    let (centres, assignment) = farthest_first(&points, count);
    let members = |centre| {
        methods
            .iter()
            .zip(&assignment)
            .filter(|&(_, &own)| own == centre)
            .map(|(method, _)| method.clone())
            .collect()
    };
    (0..centres.len()).map(members).collect()
}

/// The centres (Hochbaum & Shmoys 1985), from the point of lowest mean, and each point's nearest.
fn farthest_first(points: &[Vec<f64>], count: usize) -> (Vec<usize>, Vec<usize>) {
    let distance =
        |a: usize, b: usize| points[a].iter().zip(&points[b]).map(|(a, b)| (a - b).powi(2)).sum::<f64>();
    let nearest = |centres: &[usize], point: usize| {
        argmax(centres.iter().map(|&centre| -distance(centre, point))).unwrap_or(0)
    };
    let mut centres = Vec::from_iter(argmax(points.iter().map(|point| -point.iter().sum::<f64>())));
    while centres.len() < count {
        let gaps: Vec<f64> =
            (0..points.len()).map(|point| distance(centres[nearest(&centres, point)], point)).collect();
        let Some(farthest) = argmax(gaps.iter().copied()).filter(|&point| gaps[point] > 0.0) else {
            break;
        };
        centres.push(farthest);
    }
    let assignment = (0..points.len()).map(|point| nearest(&centres, point)).collect();
    (centres, assignment)
}

fn trend(method: &str, curves: &[&Curve], [from, to]: [usize; 2]) -> Option<Trend> {
    let (mut steps, mut shares) = (Vec::new(), Vec::new());
    for curve in curves {
        let Some((before, after)) = curve.loss_at(from).zip(curve.loss_at(to)) else { continue };
        steps.push(after - before);
        let total =
            curve.loss_at(curve.design.key_dims()[3]).map(|top| after - top).filter(|&total| total > 1e-9);
        shares.extend(total.map(|total| (after - before) / total));
    }
    let most = |values: &[f64]| values.iter().copied().reduce(f64::max);
    Some(Trend {
        method: method.into(),
        step: mean(&steps)?,
        share: mean(&shares),
        max_step: most(&steps)?,
        max_share: most(&shares),
    })
}

#[cfg(test)]
mod tests {
    use crate::testing::{fixture, numbers};
    use serde_json::json;

    #[test]
    fn farthest_first_matches_the_worked_case() {
        let case = &fixture("reference/worked.json")["farthest_first"];
        let points: Vec<Vec<f64>> = case["profiles"].as_array().unwrap().iter().map(numbers).collect();
        assert_eq!(json!(super::farthest_first(&points, 3)), json!([case["centres"], case["assignment"]]));
    }
}
