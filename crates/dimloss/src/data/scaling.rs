//! Rescales columns, and keeps what new rows need to get the same.

use crate::Matrix;
use crate::note::first_few;
use crate::numeric::stats::{deviation, is_constant, quantile};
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
    /// Median 0 and interquartile range 1. A column whose quartiles are equal gets standard deviation 1.
    Robust,
}

/// The rescaling of a table's columns, kept so that new rows can get the same.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Scaling {
    /// The columns that are left out.
    constant: Vec<bool>,
    /// Each step is a factor and, for each column, a shift and a size. It gives `(value·factor − shift) / size`.
    steps: Vec<(f64, Vec<[f64; 2]>)>,
    /// Those of the kept columns whose quartiles are equal.
    #[serde(skip)]
    without_quartiles: Vec<usize>,
}

impl Scaling {
    /// Learns the rescaling from `values`, and applies it to them.
    pub fn fit(values: &mut Matrix, scale: Scale) -> Self {
        if scale == Scale::None {
            return Self { constant: vec![false; values.columns()], ..Self::default() };
        }
        let mut scaling =
            Self { constant: values.ranges().into_iter().map(is_constant).collect(), ..Self::default() };
        scaling.apply(values);
        // Halving first keeps the widest ranges finite.
        if scale == Scale::Robust {
            let columns = (0..values.columns()).map(|column| {
                let mut halves: Vec<f64> = values.column(column).map(|value| value / 2.0).collect();
                let [low, middle, high] =
                    [0.25, 0.5, 0.75].map(|share| quantile(&mut halves, share).unwrap_or(0.0));
                if !is_constant((low, high)) {
                    return [middle, high - low];
                }
                scaling.without_quartiles.push(column);
                [middle, deviation(&halves).unwrap_or(1.0)]
            });
            let step = (0.5, columns.collect());
            scaling.add(values, step);
            return scaling;
        }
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

    /// The rows as they were before [`Self::apply`]. A column that was left out gets its entry in `constants`.
    pub fn undo(&self, mut values: Matrix, constants: &[f64]) -> Matrix {
        for (factor, columns) in self.steps.iter().rev() {
            values.update(|column, value| (value * columns[column][1] + columns[column][0]) / factor);
        }
        let kept = Vec::from_iter((0..self.width()).filter(|&column| !self.constant[column]));
        Matrix::from_fn(values.rows(), self.width(), |row, column| {
            kept.binary_search(&column).map_or_else(|_| constants[column], |at| values[(row, at)])
        })
    }

    /// The number of columns that it takes.
    pub fn width(&self) -> usize {
        self.constant.len()
    }

    /// The names of the columns that it keeps.
    pub fn kept(&self, names: &[String]) -> Vec<String> {
        names.iter().zip(&self.constant).filter(|pair| !pair.1).map(|pair| pair.0.clone()).collect()
    }

    /// Names the columns that had to be left out, or scaled in another way.
    pub fn notes(&self, names: &[String]) -> Vec<String> {
        let mut notes = Vec::new();
        if self.constant.contains(&true) {
            let dropped =
                first_few(names.iter().zip(&self.constant).filter(|pair| *pair.1).map(|pair| pair.0));
            notes.push(format!("constant columns cannot be scaled and are left out: {dropped}"));
        }
        if !self.without_quartiles.is_empty() {
            let kept = self.kept(names);
            let narrow = first_few(self.without_quartiles.iter().map(|&column| &kept[column]));
            notes.push(format!(
                "these columns have equal quartiles, and are scaled by their standard deviation: {narrow}"
            ));
        }
        notes
    }
}
