//! Rescales columns, and keeps what new rows need to get the same.

use crate::Matrix;
use serde::{Deserialize, Serialize};

/// How columns are put on a common footing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Scale {
    /// Left as they are.
    #[default]
    None,
    /// Mean 0 and population standard deviation 1.
    Standard,
    /// From 0 to 1.
    MinMax,
}

/// Whether a range is no more than the last digits of its values, as between 0.3 and 0.1 + 0.2.
pub(crate) fn is_constant((low, high): (f64, f64)) -> bool {
    high - low <= 4.0 * f64::EPSILON * low.abs().max(high.abs())
}

/// The rescaling of a table's columns, kept so that new rows can get the same.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Scaling {
    /// The columns that are left out.
    constant: Vec<bool>,
    /// Each step is a factor and, for each column, a shift and a size. It gives `(value·factor − shift) / size`.
    steps: Vec<(f64, Vec<[f64; 2]>)>,
}

impl Scaling {
    /// Learns the rescaling from `values`, and applies it to them.
    pub fn fit(values: &mut Matrix, scale: Scale) -> Self {
        if scale == Scale::None {
            return Self { constant: vec![false; values.columns()], steps: Vec::new() };
        }
        let mut scaling =
            Self { constant: values.ranges().into_iter().map(is_constant).collect(), steps: Vec::new() };
        scaling.apply(values);
        // Halving first keeps the widest ranges finite.
        let halves = values.ranges().into_iter().map(|(low, high)| [low / 2.0, high / 2.0 - low / 2.0]);
        scaling.add(values, (0.5, halves.collect()));
        if scale == Scale::Standard {
            scaling.add(values, (1.0, values.means().into_iter().map(|mean| [mean, 1.0]).collect()));
            scaling.add(
                values,
                (1.0, values.mean_squares().into_iter().map(|square| [0.0, square.sqrt()]).collect()),
            );
        }
        scaling
    }

    fn add(&mut self, values: &mut Matrix, step: (f64, Vec<[f64; 2]>)) {
        Self::step(values, &step);
        self.steps.push(step);
    }

    fn step(values: &mut Matrix, (factor, columns): &(f64, Vec<[f64; 2]>)) {
        values.update(|column, value| (value * factor - columns[column][0]) / columns[column][1]);
    }

    pub fn apply(&self, values: &mut Matrix) {
        values.retain_columns(|column| !self.constant[column]);
        self.steps.iter().for_each(|step| Self::step(values, step));
    }

    /// Names the columns that had to be left out.
    pub fn note(&self, names: &[String]) -> Option<String> {
        let dropped: Vec<&str> =
            names.iter().zip(&self.constant).filter(|pair| *pair.1).map(|pair| &**pair.0).collect();
        (!dropped.is_empty())
            .then(|| format!("constant columns cannot be scaled and are left out: {}", first_few(&dropped)))
    }
}

/// Up to eight names, and how many more there are.
pub(crate) fn first_few(names: &[&str]) -> String {
    let more = names.len().checked_sub(8).filter(|&more| more > 0).map(|more| format!(" and {more} more"));
    names[..names.len().min(8)].join(", ") + &more.unwrap_or_default()
}
