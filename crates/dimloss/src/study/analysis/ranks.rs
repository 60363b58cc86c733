//! Mean ranks over the data sets, and their tests, after Demšar (2006).

use super::paper::SIGNIFICANCE;
use crate::error::{Fault, Result};
use crate::note::{Setting, first_few};
use crate::numeric::hypothesis::{friedman, holm, normal_range, two_sided};
use crate::study::cell::Cell;
use crate::study::design::Design;
use crate::{MeanScore, MeasureSpec, note};
use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};

/// With fewer data sets, the tests' normal and chi-squared laws are too rough to rely on.
const MIN_DATASETS: usize = 5;

/// The methods' ranks by one measure in one dimension. A data set is one observation.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Ranks {
    /// The measure's spec.
    pub measure: String,
    /// The dimension of the maps.
    pub dims: usize,
    /// The data sets on which the methods are ranked.
    pub datasets: Vec<String>,
    /// Each method's mean rank, where 1 is best, from the best on. Equal scores share their ranks.
    pub mean_ranks: IndexMap<String, f64>,
    /// The p-value of Friedman's test that all the methods do alike.
    pub friedman_p: f64,
    /// Two mean ranks that are farther apart than this differ at the 5% level, by Nemenyi's test.
    pub critical_difference: f64,
    /// The tests of the method in focus against each of the others.
    pub focus: Vec<FocusTest>,
    /// What limits the conclusions.
    pub notes: Vec<String>,
}

/// The method in focus against one other.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FocusTest {
    /// The other method.
    pub method: String,
    /// On how many data sets the method in focus does better.
    pub wins: usize,
    /// On how many it does worse.
    pub losses: usize,
    /// The other's mean rank less its own, which is positive if it is ahead.
    pub lead: f64,
    /// The two-sided p-value of that lead.
    pub p: f64,
    /// `p` after Holm's correction for these tests alone.
    pub p_holm: f64,
}

impl Ranks {
    /// Whether there are enough data sets, and Friedman's test finds any difference. If not, no pair is told apart.
    pub fn is_conclusive(&self) -> bool {
        self.datasets.len() >= MIN_DATASETS && self.friedman_p <= SIGNIFICANCE
    }
}

/// The competitor that `focus` names: by its name, else in any letter case, else by its method's id.
pub(in crate::study) fn focused(focus: &str, designs: &[Design]) -> Result<String> {
    let competitors = || designs.iter().flat_map(|design| &design.competitors);
    let id = |spec: &crate::MethodSpec| spec.info().id;
    let wanted = focus.parse().ok().filter(|_| !focus.contains(':'));
    let alike = competitors().filter(|one| {
        one.name.eq_ignore_ascii_case(focus)
            || wanted.is_some() && one.method().map(id) == wanted.as_ref().map(id)
    });
    match Vec::from_iter(IndexSet::<&str>::from_iter(alike.map(|one| one.name.as_str())))[..] {
        _ if competitors().any(|one| one.name == focus) => Ok(focus.into()),
        [only] => Ok(only.into()),
        _ => Err(Fault::Usage(note!(
            "{} must name one of the methods that are compared: {}",
            Setting::Focus,
            first_few(IndexSet::<&str>::from_iter(competitors().map(|one| one.name.as_str())))
        ))),
    }
}

/// `None` unless the measure judges maps, and two methods have its scores.
pub(in crate::study) fn analyse(
    measure: &MeasureSpec,
    designs: &[Design],
    cells: &[Cell],
    focus: Option<&str>,
) -> Option<Ranks> {
    let (sign, dims) = (measure.info().direction()?.sign(), designs.iter().map(Design::lowest).max()?);
    let loss = |dataset: &str, method: &str| {
        let own =
            cells.iter().filter(|cell| cell.dims == dims && cell.dataset == dataset && cell.method == method);
        MeanScore::over(own.filter_map(|cell| cell.score(measure.as_str()))).map(|score| -sign * score.value)
    };
    let named = |can_win: bool| {
        let all = designs
            .iter()
            .flat_map(|design| design.competitors.iter().filter(move |one| design.can_win(one) == can_win));
        IndexSet::<&str>::from_iter(all.map(|one| one.name.as_str()))
    };
    let (rivals, supervised) = (named(true), named(false));
    // A data set counts if the method in focus has a score on it, or without one if any method has.
    let anchors = focus
        .filter(|focus| rivals.contains(focus))
        .map_or_else(|| Vec::from_iter(rivals.clone()), |focus| vec![focus]);
    let (datasets, unscored): (Vec<&str>, Vec<&str>) = designs
        .iter()
        .map(|design| design.data.name())
        .partition(|dataset| anchors.iter().any(|method| loss(dataset, method).is_some()));
    let (methods, partial): (Vec<&str>, Vec<&str>) =
        rivals.iter().partition(|method| datasets.iter().all(|dataset| loss(dataset, method).is_some()));
    if methods.len() < 2 || datasets.is_empty() {
        return None;
    }
    let blocks = Vec::from_iter(
        datasets
            .iter()
            .map(|dataset| Vec::from_iter(methods.iter().filter_map(|method| loss(dataset, method)))),
    );
    let (means, friedman_p) = friedman(&blocks);
    let (k, count) = (methods.len() as f64, datasets.len() as f64);
    let standard_error = (k * (k + 1.0) / (6.0 * count)).sqrt();
    let critical_difference = normal_range(methods.len(), SIGNIFICANCE) / 2f64.sqrt() * standard_error;
    let mut order = Vec::from_iter(0..methods.len());
    order.sort_by(|&a, &b| means[a].total_cmp(&means[b]));

    let own = methods.iter().position(|&method| Some(method) == focus);
    let against = |own: usize, other: usize| {
        let (lead, ahead) = (means[other] - means[own], |a: usize, b: usize| {
            blocks.iter().filter(|block| block[a] < block[b]).count()
        });
        let p = two_sided(lead / standard_error);
        FocusTest {
            method: methods[other].into(),
            wins: ahead(own, other),
            losses: ahead(other, own),
            lead,
            p,
            p_holm: p,
        }
    };
    let mut tests = Vec::from_iter(
        order.iter().filter_map(|&other| own.filter(|&own| own != other).map(|own| against(own, other))),
    );
    let adjusted = holm(&Vec::from_iter(tests.iter().map(|test| test.p)));
    tests.iter_mut().zip(adjusted).for_each(|(test, p_holm)| test.p_holm = p_holm);

    // The critical difference falls with the root of the number of data sets.
    let for_neighbors = (count * critical_difference.powi(2)).floor() as usize + 1;
    let notes = [
        (datasets.len() < MIN_DATASETS).then(|| format!("there are too few data sets to tell: the tests need {MIN_DATASETS}, and there are {count}")),
        (datasets.len() >= MIN_DATASETS && datasets.len() < for_neighbors)
            .then(|| format!("{count} data sets are too few to tell apart two of {k} methods that are one rank apart; that takes {for_neighbors}")),
        (!partial.is_empty()).then(|| format!("not ranked, for lack of a score on some data set: {}", first_few(partial))),
        (!supervised.is_empty()).then(|| format!("not ranked, having seen the labels of the rows that are scored: {}", first_few(supervised))),
        (!unscored.is_empty()).then(|| format!("data sets left out, for lack of a score: {}", first_few(unscored))),
    ];
    Some(Ranks {
        measure: measure.to_string(),
        dims,
        datasets: datasets.into_iter().map(String::from).collect(),
        mean_ranks: order.into_iter().map(|at| (methods[at].into(), means[at])).collect(),
        friedman_p,
        critical_difference,
        focus: tests,
        notes: notes.into_iter().flatten().collect(),
    })
}
