//! A ranking without the weaknesses of the paper's: all curves count, no measure judges the map's
//! scale or votes twice, and a data set is one observation.

use super::curves::Curves;
use super::paper::SIGNIFICANCE;
use crate::numeric::hypothesis::{holm, signed_rank};
use crate::numeric::stats::{mean, median};
use indexmap::IndexSet;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// With fewer data sets than this, no signed-rank test can reach 0.05.
const MIN_DATASETS: usize = 5;
/// Mean losses closer than this differ only by rounding and the solvers' tolerances.
const NO_DIFFERENCE: f64 = 1e-6;

/// The guarded ranking, on the losses at the key dimensions.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GuardedAnalysis {
    /// The measures that count.
    pub measures: Vec<String>,
    /// The methods, by how many others lose less on the cells that both have, and then by mean loss.
    pub ranking: Vec<Standing>,
    /// The one-sided test of each ordered pair of methods, on the cells that both have.
    pub tests: Vec<GuardedTest>,
    /// What limits the conclusions.
    pub notes: Vec<String>,
}

/// One method's place.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Standing {
    /// The method.
    pub method: String,
    /// The mean over the data sets of its mean loss. A cell that it lacks counts as all the
    /// methods' mean there, plus its own mean difference from theirs.
    pub mean_loss: f64,
    /// One more than the number of methods that beat it after Holm's correction. Equals are tied.
    pub place: usize,
    /// The share that it has of the cells that any method has.
    pub coverage: f64,
    /// Whether it sees the labels.
    pub supervised: bool,
    /// The ids of the measures that it optimises or was tuned for.
    #[serde(default)]
    pub optimises: Vec<String>,
}

/// The signed-rank test that method `a` has lower losses than `b`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GuardedTest {
    /// The method that wins if p is small.
    pub a: String,
    /// The method that `a` is tested against.
    pub b: String,
    /// The one-sided p-value.
    pub p: f64,
    /// `p` after Holm's correction. The descriptive tests are one family, and the others another.
    pub p_holm: f64,
    /// The median of `a`'s loss less `b`'s.
    pub median_difference: f64,
    /// Whether the two share fewer than five data sets. The test is then over single cells, which
    /// are not independent, so p only describes.
    pub descriptive: bool,
}

/// One method's losses.
type Losses<'a> = BTreeMap<LossKey<'a>, f64>;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct LossKey<'a> {
    dataset: &'a str,
    measure: &'a str,
    dims: usize,
}

/// `a` less `b`, on the cells that both have.
fn difference<'a>(a: &Losses<'a>, b: &Losses<'a>) -> Losses<'a> {
    a.iter().filter_map(|(cell, loss)| Some((*cell, loss - b.get(cell)?))).collect()
}

/// The mean loss on each data set.
fn dataset_means(losses: &Losses) -> Vec<f64> {
    let mut by_dataset = BTreeMap::<&str, Vec<f64>>::new();
    losses.iter().for_each(|(key, &loss)| by_dataset.entry(key.dataset).or_default().push(loss));
    by_dataset.values().filter_map(|losses| mean(losses)).collect()
}

pub(in crate::study) fn analyse(curves: &Curves) -> GuardedAnalysis {
    let counted = || curves.all.iter().filter(|curve| curve.guarded);
    let losses_of = |&method: &&str| -> Losses {
        let own = counted().filter(|curve| curve.method == method);
        own.flat_map(|curve| {
            curve.key_losses().map(|(dims, loss)| {
                (LossKey { dataset: curve.dataset(), measure: curve.measure.as_str(), dims }, loss)
            })
        })
        .collect()
    };
    let losses: Vec<Losses> = curves.methods.iter().map(losses_of).collect();
    let tests = tests(curves, &losses);

    // Where there are sound tests, descriptive ones decide nothing.
    let counts = |test: &GuardedTest| !test.descriptive || curves.designs.len() < MIN_DATASETS;
    let average = |cell| mean(&losses.iter().filter_map(|own| own.get(cell).copied()).collect::<Vec<_>>());
    let all_methods: Losses =
        losses.iter().flat_map(Losses::keys).filter_map(|cell| Some((*cell, average(cell)?))).collect();
    let standing = |(&method, own): (&&str, &Losses)| {
        Some(Standing {
            method: method.into(),
            mean_loss: mean(&dataset_means(&all_methods))?
                + mean(&dataset_means(&difference(own, &all_methods)))?,
            place: 1 + tests
                .iter()
                .filter(|test| test.b == method && test.p_holm <= SIGNIFICANCE && counts(test))
                .count(),
            coverage: own.len() as f64 / all_methods.len() as f64,
            optimises: curves
                .designs
                .iter()
                .flat_map(|design| {
                    design
                        .competitors
                        .iter()
                        .filter(|one| one.name == method)
                        .flat_map(move |one| super::verdict::optimised(one, design))
                })
                .collect::<IndexSet<_>>()
                .into_iter()
                .collect(),
            supervised: curves
                .designs
                .iter()
                .flat_map(|design| &design.competitors)
                .any(|one| one.name == method && one.is_supervised()),
        })
    };
    // Filling in the cells that a method lacks must not lift it over one that does better where it has them.
    let outdone = |own: &Losses| {
        let gaps = losses.iter().filter_map(|other| mean(&dataset_means(&difference(own, other))));
        gaps.filter(|&gap| gap > 0.0).count()
    };
    let methods = curves.methods.iter().zip(&losses);
    let mut ranking: Vec<_> =
        methods.filter_map(|(method, own)| Some((outdone(own), standing((method, own))?))).collect();
    ranking.sort_by(|(a_outdone, a), (b_outdone, b)| {
        a_outdone.cmp(b_outdone).then(a.mean_loss.total_cmp(&b.mean_loss))
    });
    let measures: IndexSet<String> = counted().map(|curve| curve.measure.to_string()).collect();
    GuardedAnalysis {
        measures: measures.into_iter().collect(),
        ranking: ranking.into_iter().map(|(_, standing)| standing).collect(),
        notes: notes(curves.designs.len(), &tests),
        tests,
    }
}

fn tests(curves: &Curves, losses: &[Losses]) -> Vec<GuardedTest> {
    let test = |(a, b): (usize, usize)| {
        let cells = difference(&losses[a], &losses[b]);
        let by_dataset = dataset_means(&cells);
        let descriptive = by_dataset.len() < MIN_DATASETS;
        let mut sample = if descriptive { cells.into_values().collect() } else { by_dataset };
        sample
            .iter_mut()
            .filter(|difference| difference.abs() < NO_DIFFERENCE)
            .for_each(|difference| *difference = 0.0);
        let (a, b, p) = (curves.methods[a].into(), curves.methods[b].into(), signed_rank(&sample));
        Some(GuardedTest { a, b, p, p_holm: p, median_difference: median(&mut sample)?, descriptive })
    };
    let mut tests: Vec<GuardedTest> = curves.pairs().filter_map(test).collect();
    for descriptive in [false, true] {
        let family: Vec<_> = tests.iter_mut().filter(|test| test.descriptive == descriptive).collect();
        let adjusted = holm(&family.iter().map(|test| test.p).collect::<Vec<_>>());
        family.into_iter().zip(adjusted).for_each(|(test, p_holm)| test.p_holm = p_holm);
    }
    tests
}

fn notes(datasets: usize, tests: &[GuardedTest]) -> Vec<String> {
    // The smallest p that a signed-rank test can give is 2^−datasets.
    let sound = tests.iter().filter(|test| !test.descriptive).count();
    let needed = (sound as f64 / SIGNIFICANCE).log2().ceil() as usize;
    if datasets < MIN_DATASETS {
        vec![format!(
            "with fewer than {MIN_DATASETS} data sets the p-values are descriptive: they compare cells that are not independent"
        )]
    } else if datasets < needed {
        vec![format!(
            "Holm's correction for {sound} tests needs {needed} data sets before a test across them can pass; compare fewer methods, or add data sets"
        )]
    } else {
        Vec::new()
    }
}
