//! Which method loses the least, and how few dimensions are enough.

pub(in crate::study) mod clusters;
pub(in crate::study) mod findings;
pub(in crate::study) mod labels;

use super::ties;
use crate::Direction;
use crate::audit::finding::Finding;
use crate::audit::results::MapAudit;
use crate::numeric::stats::{argmax, mean};
use crate::scoring::scores::Lead;
use crate::study::cell::{CurvePoint, Record, method_curve, within_budget};
use crate::study::competitor::Competitor;
use crate::study::design::Design;
use crate::{MeasureSpec, Run};
use clusters::ClusterChoice;
use labels::{LabelChoice, LabelTest};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The advice for one data set. A method that sees the labels wins it only on held-out rows.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Verdict {
    /// The measure that decides.
    pub by: String,
    /// Whether a lower value of that measure is better, if it is the user's own.
    #[doc(hidden)]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub by_is_loss: Option<bool>,
    /// The loss that the smallest map may have.
    pub max_loss: f64,
    /// The lowest dimension that was run.
    pub dims: usize,
    /// The best method in that dimension, if any was scored.
    pub best: Option<String>,
    /// The other methods that cannot be told from the best.
    pub tied: Vec<String>,
    /// The least dimension tried at which a method's loss is within the budget.
    pub smallest: Option<Choice>,
    /// What came nearest, if nothing is within the budget.
    pub closest: Option<Choice>,
    /// Like `smallest`, among the methods that learn a function, and so place new rows as they do fitted ones.
    #[serde(default)]
    pub smallest_parametric: Option<Choice>,
    /// What the best method scores on Gaussian noise of the data's size and spectrum.
    #[serde(default)]
    pub noise: Option<NoiseBaseline>,
    /// The smallest map whose accuracy on new rows is within a standard error of the best, the whole table's
    /// included, and clearly better than guessing. If there is none, `label_test` says why.
    #[serde(default)]
    pub for_labels: Option<LabelChoice>,
    /// How well the labels can be told; `None` without labels or coordinates, or with too few labelled rows.
    #[serde(default)]
    pub label_test: Option<LabelTest>,
    /// A map that shows the clusters better than the best one, if that optimises a measure and there is such a map.
    #[serde(default)]
    pub for_clusters: Option<ClusterChoice>,
    /// The audit of the best map, if it has at most three dimensions. `findings` holds its findings too.
    #[serde(default)]
    pub audit: Option<MapAudit>,
    /// How far each method gets.
    pub methods: Vec<Reach>,
    /// What could make this advice mislead.
    #[serde(default)]
    pub findings: Vec<Finding>,
}

/// The scores of a map of noise, in the verdict's lowest dimension.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct NoiseBaseline {
    /// The best method, or one that stands in for a map that was made elsewhere.
    pub method: String,
    /// The quality by the deciding measure.
    pub quality: f64,
    /// The value of each measure that was asked for and needs no labels, and of the deciding one.
    pub scores: BTreeMap<String, f64>,
}

/// A method in a dimension.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Choice {
    /// The method's spec, or a given map's name.
    pub method: String,
    /// The dimension.
    pub dims: usize,
    /// The quality in that dimension, averaged over repeats.
    pub quality: f64,
}

/// How far one method gets, by the deciding measure.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reach {
    /// The method's name in the results.
    pub method: String,
    /// The spec that makes its maps, with tuned or published settings; `None` for given maps.
    pub spec: Option<String>,
    /// Whether it sees the labels.
    pub supervised: bool,
    /// The ids of the measures that it optimises or was tuned for, on which it has an advantage.
    #[serde(default)]
    pub optimises: Vec<String>,
    /// The least dimension tried at which its loss is within the budget.
    pub enough_dims: Option<usize>,
    /// The method's best quality in any dimension.
    pub best_quality: Option<f64>,
}

impl Verdict {
    /// The measure that decides, which may be the user's own.
    #[doc(hidden)]
    pub fn measure(&self) -> Option<MeasureSpec> {
        let Some(is_loss) = self.by_is_loss else { return self.by.parse().ok() };
        MeasureSpec::custom(&self.by, if is_loss { Direction::Lower } else { Direction::Higher }, true).ok()
    }
}

impl Reach {
    /// Whether it optimises a measure, or was tuned for it, whatever that measure's parameters.
    pub fn is_aimed_at(&self, measure: &str) -> bool {
        measure
            .parse::<MeasureSpec>()
            .is_ok_and(|measure| self.optimises.iter().any(|id| id == measure.info().id))
    }
}

/// The ids of the measures that a method aims at.
pub(super) fn optimised(competitor: &Competitor, design: &Design) -> Vec<String> {
    let own = competitor.method().and_then(|method| method.method.objective(design.training().len()));
    let aims = own.iter().chain(competitor.tuned.then_some(&design.by));
    let mut ids: Vec<String> = aims.map(|measure| measure.info().id.into()).collect();
    ids.dedup();
    ids
}

pub(in crate::study) fn decide(design: &Design, records: &[Record], run: &Run) -> Verdict {
    let (max_loss, mut methods, mut choices) = (design.max_loss, Vec::new(), Vec::new());
    for competitor in &design.competitors {
        let curve = method_curve(records, &competitor.name, design.by.as_str());
        methods.push(Reach {
            method: competitor.name.clone(),
            spec: competitor.method().map(ToString::to_string),
            supervised: competitor.is_supervised(),
            optimises: optimised(competitor, design),
            enough_dims: curve
                .iter()
                .find(|point| within_budget(point.quality, max_loss))
                .map(|point| point.dims),
            best_quality: curve.iter().map(|point| point.quality).reduce(f64::max),
        });
        if design.can_win(competitor) {
            let choice =
                |CurvePoint { dims, quality }| Choice { method: competitor.name.clone(), dims, quality };
            choices.extend(curve.into_iter().map(choice));
        }
    }
    choices.sort_by_key(|choice| choice.dims);
    let at = |dims: usize| choices.iter().filter(|choice| choice.dims == dims).collect::<Vec<_>>();
    let quality = |choice: &&Choice| {
        mean(&ties::uncapped_qualities(&choice.method, choice.dims, design, records))
            .unwrap_or(choice.quality)
    };
    let best_of = |among: &[&Choice]| argmax(among.iter().map(quality)).map(|best| among[best].clone());

    let smallest_of = |eligible: &dyn Fn(&Choice) -> bool| {
        let first =
            choices.iter().find(|choice| eligible(choice) && within_budget(choice.quality, max_loss))?;
        best_of(&Vec::from_iter(at(first.dims).into_iter().filter(|choice| eligible(choice))))
    };
    let smallest = smallest_of(&|_| true);
    let smallest_parametric = smallest_of(&|choice| {
        design
            .competitor(&choice.method)
            .and_then(Competitor::method)
            .is_some_and(|method| method.info().parametric)
    });
    let closest = best_of(&choices.iter().collect::<Vec<_>>()).filter(|_| smallest.is_none());
    let lowest = at(design.lowest());
    let best = best_of(&lowest).map(|best| best.method);
    let tied = best.as_deref().map_or(Vec::new(), |best| {
        let rivals: Vec<&str> =
            lowest.iter().map(|choice| &*choice.method).filter(|&rival| rival != best).collect();
        ties::tied_with(best, &rivals, design, records, run)
    });
    let mut verdict = Verdict {
        by: design.by.to_string(),
        by_is_loss: design.by.is_custom().then(|| design.by.info().direction() == Some(Direction::Lower)),
        max_loss,
        dims: design.lowest(),
        best,
        tied,
        smallest,
        closest,
        smallest_parametric,
        noise: None,
        for_labels: None,
        label_test: None,
        for_clusters: None,
        audit: None,
        methods,
        findings: Vec::new(),
    };
    verdict.findings.extend(findings::on_no_reduction(design, &verdict, &choices));
    verdict.findings.extend(findings::on_ties(design, &verdict, &choices, run));
    verdict
}

/// The best and its ties by every measure in every dimension. The verdict's own test pairs single rows
/// and not groups of them, so its result is taken for its measure and dimension.
pub(in crate::study) fn leads(design: &Design, records: &[Record], verdict: &Verdict) -> Vec<Lead> {
    let prefer_verdict = |lead: Lead| match &verdict.best {
        Some(best) if lead.dims == Some(verdict.dims) && lead.measure == verdict.by => {
            Lead { best: best.clone(), tied: verdict.tied.clone(), paired: true, ..lead }
        }
        _ => lead,
    };
    ties::leads(design, records).into_iter().map(prefer_verdict).collect()
}
