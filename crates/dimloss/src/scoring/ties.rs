//! The tie test: two scores are tied if a paired 95% interval of their difference holds 0.

use super::scores::{GroupMeans, Lead, Score};
use crate::MeasureSpec;
use crate::numeric::stats::{argmax, margin, mean};
use std::collections::BTreeMap;

/// The rows' terms are kept as the means of this many disjoint groups, so that any cell can be tested.
pub(crate) const GROUPS: usize = 10;
/// The gap between two values that a [`Lead`] puts down to rounding.
const ROUNDING: f64 = 1e-9;

/// One method's score by one measure, with what makes it uncertain.
pub(crate) struct Estimate {
    /// The mean over the repeats.
    mean: f64,
    /// The term of each row or group of rows, averaged over the repeats.
    terms: Vec<Option<f64>>,
    /// Half the width of the mean's interval over the repeats.
    repeat_margin: f64,
    /// Half the width of the interval from sampling the rows, which counts if there are no terms to pair.
    sample_margin: f64,
}

impl Estimate {
    /// From each repeat's value and each repeat's terms; `None` without a value.
    pub fn new(values: &[f64], terms: &[Vec<Option<f64>>]) -> Option<Self> {
        let average = |at: usize| mean(&terms.iter().filter_map(|own| *own.get(at)?).collect::<Vec<_>>());
        Some(Self {
            mean: mean(values)?,
            terms: (0..terms.first().map_or(0, Vec::len)).map(average).collect(),
            repeat_margin: margin(values).unwrap_or(0.0),
            sample_margin: 0.0,
        })
    }

    /// Whether the two cannot be told apart. `slope` turns a difference of terms into one of values, and
    /// a gap of `rounding` counts as none.
    pub fn is_tied_with(&self, rival: &Self, slope: f64, rounding: f64) -> bool {
        let differences: Vec<f64> = self
            .terms
            .iter()
            .zip(&rival.terms)
            .filter_map(|(own, other)| Some((*own)? - (*other)?))
            .collect();
        let row_margin =
            slope * margin(&differences).unwrap_or(self.sample_margin.hypot(rival.sample_margin));
        let whole_margin = row_margin.hypot(self.repeat_margin).hypot(rival.repeat_margin);
        (self.mean - rival.mean).abs() <= whole_margin + rounding
    }
}

/// The mean term of each group of rows; `None` unless `value` is the terms' mean, and every group has one.
pub(crate) fn group_means(terms: &[Option<f64>], value: Option<f64>) -> Option<Vec<f32>> {
    let (overall, value) = (mean(&terms.iter().flatten().copied().collect::<Vec<_>>())?, value?);
    if (overall - value).abs() > 1e-6 * (1.0 + value.abs()) {
        return None;
    }
    let count = Some(GROUPS.min(terms.len())).filter(|&count| count > 1)?;
    let group =
        |first: usize| mean(&terms[first..].iter().step_by(count).flatten().copied().collect::<Vec<_>>());
    (0..count).map(|first| group(first).map(|mean| mean as f32).filter(|mean| mean.is_finite())).collect()
}

/// A method or a map that may be the best.
pub(crate) struct Candidate<'a> {
    pub name: &'a str,
    pub repeats: Vec<RepeatScores<'a>>,
}

/// What one run of a method scored, by measure.
pub(crate) struct RepeatScores<'a> {
    pub scores: &'a BTreeMap<String, Score>,
    pub group_means: &'a GroupMeans,
}

impl Candidate<'_> {
    fn estimate(&self, measure: &str) -> Option<Estimate> {
        let scores = || self.repeats.iter().filter_map(|repeat| repeat.scores.get(measure));
        let values: Vec<f64> = scores().filter_map(|score| score.value).collect();
        let margins: Vec<f64> = scores()
            .filter_map(|score| score.value.zip(score.interval))
            .map(|(value, [low, high])| (value - low).max(high - value))
            .collect();
        let groups = self.repeats.iter().filter_map(|repeat| repeat.group_means.get(measure));
        let terms: Vec<Vec<_>> =
            groups.map(|means| means.iter().map(|&mean| Some(mean.into())).collect()).collect();
        Some(Estimate { sample_margin: mean(&margins).unwrap_or(0.0), ..Estimate::new(&values, &terms)? })
    }
}

/// The best candidate and its ties; `None` if fewer than two have a score, or the measure does not judge.
pub(crate) fn lead(measure: &MeasureSpec, dims: Option<usize>, candidates: &[Candidate]) -> Option<Lead> {
    let sign = measure.info().direction()?.sign();
    let scored = candidates.iter().filter_map(|one| Some((one.name, one.estimate(measure.as_str())?)));
    let (names, estimates): (Vec<&str>, Vec<Estimate>) = scored.unzip();
    let best = argmax(estimates.iter().map(|estimate| sign * estimate.mean)).filter(|_| names.len() > 1)?;
    let is_tied = |&rival: &usize| {
        names[rival] != names[best] && estimates[best].is_tied_with(&estimates[rival], 1.0, ROUNDING)
    };
    Some(Lead {
        dims,
        measure: measure.to_string(),
        best: names[best].into(),
        tied: (0..names.len()).filter(is_tied).map(|rival| names[rival].into()).collect(),
        paired: estimates.iter().all(|estimate| !estimate.terms.is_empty()),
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
            let means = group_means(&terms.into_iter().map(Some).collect::<Vec<_>>(), score.value).unwrap();
            (name, BTreeMap::from([("mrre".into(), score)]), GroupMeans::from([("mrre".into(), means)]))
        });
        let candidates = scored.each_ref().map(|(name, scores, group_means)| Candidate {
            name,
            repeats: vec![RepeatScores { scores, group_means }],
        });
        let lead = lead(&"mrre".parse().unwrap(), None, &candidates).unwrap();
        assert_eq!((lead.best.as_str(), lead.tied, lead.paired), ("best", vec!["erratic".to_owned()], true));
    }
}
