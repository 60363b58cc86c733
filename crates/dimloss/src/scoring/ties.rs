//! Which map is best by each measure, and which others cannot be told from it.

use crate::numeric::stats::{first_max, margin, mean};
use crate::{MeasureSpec, Score};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The rows' terms are kept as the means of this many disjoint groups, so that any cell can be tested.
const GROUPS: usize = 10;

/// By measure, the mean term in each group of rows.
pub(crate) type Groups = BTreeMap<String, Vec<f32>>;

/// The best by one measure.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Lead {
    /// The dimension of the maps that were compared; `None` if they were of any.
    pub dims: Option<usize>,
    /// The measure's spec.
    pub measure: String,
    /// The name of the best.
    pub best: String,
    /// The others for which a 95% interval of the difference holds 0.
    pub tied: Vec<String>,
    /// Whether that interval is paired over the rows. If not, it covers only sampling and repeats.
    pub paired: bool,
}

/// `None` unless the score's `value` is the mean of its terms, and every group has one.
pub(crate) fn groups(terms: &[Option<f64>], value: Option<f64>) -> Option<Vec<f32>> {
    let (whole, value) = (mean(&terms.iter().flatten().copied().collect::<Vec<_>>())?, value?);
    if (whole - value).abs() > 1e-6 * (1.0 + value.abs()) {
        return None;
    }
    let count = Some(GROUPS.min(terms.len())).filter(|&count| count > 1)?;
    let group =
        |first: usize| mean(&terms[first..].iter().step_by(count).flatten().copied().collect::<Vec<_>>());
    (0..count).map(|first| group(first).map(|mean| mean as f32).filter(|mean| mean.is_finite())).collect()
}

/// A method or a map, with the scores and groups of each of its repeats.
pub(crate) struct Entrant<'a> {
    pub name: &'a str,
    pub repeats: Vec<(&'a BTreeMap<String, Score>, &'a Groups)>,
}

/// An entrant by one measure.
struct Standing<'a> {
    name: &'a str,
    value: f64,
    groups: Vec<f64>,
    between_repeats: f64,
    of_sample: f64,
}

impl<'a> Entrant<'a> {
    fn by(&self, measure: &str) -> Option<Standing<'a>> {
        let scores = || self.repeats.iter().filter_map(|repeat| repeat.0.get(measure));
        let values: Vec<f64> = scores().filter_map(|score| score.value).collect();
        let margins: Vec<f64> = scores()
            .filter_map(|score| score.value.zip(score.interval))
            .map(|(value, [low, high])| (value - low).max(high - value))
            .collect();
        let all: Vec<&Vec<f32>> = self.repeats.iter().filter_map(|repeat| repeat.1.get(measure)).collect();
        let average = |at: usize| {
            mean(&all.iter().filter_map(|own| own.get(at)).map(|&term| term.into()).collect::<Vec<_>>())
        };
        Some(Standing {
            name: self.name,
            value: mean(&values)?,
            groups: (0..GROUPS).map_while(average).collect(),
            between_repeats: margin(&values).unwrap_or(0.0),
            of_sample: mean(&margins).unwrap_or(0.0),
        })
    }
}

/// `None` if there is no contest, or the measure does not judge.
pub(crate) fn lead(measure: &MeasureSpec, dims: Option<usize>, entrants: &[Entrant]) -> Option<Lead> {
    let sign = measure.info().direction()?.sign();
    let standings: Vec<Standing> =
        entrants.iter().filter_map(|entrant| entrant.by(measure.as_str())).collect();
    let first =
        first_max(standings.iter().map(|standing| sign * standing.value)).filter(|_| standings.len() > 1)?;
    let best = &standings[first];
    let is_tied = |rival: &&Standing| {
        let differences: Vec<f64> = best.groups.iter().zip(&rival.groups).map(|(a, b)| a - b).collect();
        let between_rows = margin(&differences).unwrap_or(best.of_sample.hypot(rival.of_sample));
        let doubt = between_rows.hypot(best.between_repeats).hypot(rival.between_repeats);
        rival.name != best.name && (best.value - rival.value).abs() <= doubt + 1e-9
    };
    Some(Lead {
        dims,
        measure: measure.to_string(),
        best: best.name.into(),
        tied: standings.iter().filter(is_tied).map(|rival| rival.name.into()).collect(),
        paired: standings.iter().all(|standing| !standing.groups.is_empty()),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_small_steady_gap_counts_and_a_larger_erratic_one_does_not() {
        // Differences of ±0.2 about 0.05 have the margin 2.262 × 0.2108 / √10 = 0.151.
        let gaps = [("best", [0.0, 0.0]), ("steady", [0.01, 0.01]), ("erratic", [0.25, -0.15])];
        let scored = gaps.map(|(name, gap)| {
            let terms: Vec<f64> = (0..40).map(|row| 0.3 + row as f64 / 100.0 + gap[row % 2]).collect();
            let score = Score { value: mean(&terms), ..Score::default() };
            let groups = groups(&terms.into_iter().map(Some).collect::<Vec<_>>(), score.value).unwrap();
            (name, BTreeMap::from([("mrre".into(), score)]), Groups::from([("mrre".into(), groups)]))
        });
        let entrants = scored.each_ref().map(|one| Entrant { name: one.0, repeats: vec![(&one.1, &one.2)] });
        let lead = lead(&"mrre".parse().unwrap(), None, &entrants).unwrap();
        assert_eq!((lead.best.as_str(), lead.tied, lead.paired), ("best", vec!["erratic".to_owned()], true));
    }
}
