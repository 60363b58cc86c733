//! Sorts a column of numbers into the steps of a colour scale.

/// A column with up to this many values gives each a step of its own.
const MAX_LISTED_VALUES: usize = 10;
const STEPS: usize = 24;
/// The share of the values beyond each end of the scale, so that a few outliers do not use it up.
const TAIL: f64 = 0.01;

pub(super) struct Bins {
    /// Where each step but the first begins.
    edges: Vec<f64>,
    pub names: Vec<String>,
    /// The texts at the two ends of the scale. `None` if each step is one value.
    pub ends: Option<[String; 2]>,
}

/// A number to four figures, or to its units if it has more.
fn significant(value: f64) -> String {
    let four_figures = format!("{value:.3e}");
    match value.abs() {
        0.0 => "0".into(),
        1e4..1e15 => format!("{value:.0}"),
        1e-4..1e4 => four_figures.parse().unwrap_or(value).to_string(),
        _ => four_figures,
    }
}

impl Bins {
    pub fn new(values: &[Option<f64>]) -> Self {
        let mut sorted: Vec<f64> = values.iter().flatten().copied().collect();
        sorted.sort_by(f64::total_cmp);
        let mut distinct = sorted.clone();
        distinct.dedup();
        if distinct.len() <= MAX_LISTED_VALUES {
            let names = distinct.iter().map(|&value| significant(value)).collect();
            return Self { edges: distinct.into_iter().skip(1).collect(), names, ends: None };
        }
        let between = |skipped: usize| [sorted[skipped], sorted[sorted.len() - 1 - skipped]];
        let ([least, most], trimmed) = (between(0), between((TAIL * sorted.len() as f64) as usize));
        let [low, high] = if trimmed[0] < trimmed[1] { trimmed } else { [least, most] };
        let edge = |step: usize| low + (high / STEPS as f64 - low / STEPS as f64) * step as f64;
        let edges: Vec<f64> = (1..STEPS).map(edge).collect();
        let bounds: Vec<String> =
            [least].iter().chain(&edges).chain([&most]).map(|&at| significant(at)).collect();
        let end = |value: f64, extreme: f64, sign: &str| {
            format!("{}{}", if value == extreme { "" } else { sign }, significant(value))
        };
        Self {
            edges,
            names: bounds.windows(2).map(|ends| ends.join(" to ")).collect(),
            ends: Some([end(low, least, "≤ "), end(high, most, "≥ ")]),
        }
    }

    /// A value's step; for a missing one, the number of steps.
    pub fn step_of(&self, value: Option<f64>) -> usize {
        value.map_or(self.names.len(), |value| self.edges.partition_point(|&edge| edge <= value))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_outlier_does_not_use_up_the_scale() {
        let values: Vec<_> = (0..=121).map(f64::from).chain([1e9]).map(Some).collect();
        let bins = Bins::new(&values);
        assert_eq!(bins.ends, Some(["≤ 1".into(), "≥ 121".into()]));
        let steps = [Some(0.0), Some(5.9), Some(6.0), Some(1e9), None].map(|value| bins.step_of(value));
        assert_eq!(steps, [0, 0, 1, 23, 24]);
    }
}
