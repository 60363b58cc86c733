//! The values of a parameter that are worth trying.

use serde_json::Value;

/// The lowest and highest value that a search tries. All but `Linear` are spread by equal factors.
#[derive(Clone, Copy)]
pub(crate) enum SearchRange {
    Linear(f64, f64),
    Log(f64, f64),
    Integer(f64, f64),
    /// Whole numbers, none above two thirds of the rows.
    RowCount(f64, f64),
    /// Multiples of the default, which depends on the data.
    TimesDefault(f64, f64),
    Boolean,
}

pub(super) const NEIGHBORS: (&str, SearchRange) = ("n_neighbors", SearchRange::RowCount(4.0, 80.0));
pub(super) const PERPLEXITY: (&str, SearchRange) = ("perplexity", SearchRange::RowCount(2.0, 100.0));
pub(super) const EPOCHS: (&str, SearchRange) = ("epochs", SearchRange::Integer(20.0, 200.0));
pub(super) const TRADEOFF: (&str, SearchRange) = ("tradeoff", SearchRange::Linear(0.0, 1.0));
pub(super) const DOF: (&str, SearchRange) = ("dof", SearchRange::TimesDefault(0.4, 5.0));
pub(super) const REG: (&str, SearchRange) = ("reg", SearchRange::Log(1e-5, 1.0));

impl SearchRange {
    /// The value at a `share` of the way through, to three digits so that it can be typed.
    pub fn at(self, share: f64, default: Option<f64>, rows: usize) -> Option<Value> {
        let between = |low: f64, high: f64| crate::numeric::geometric_decay([low, high], share);
        let most = (2 * rows / 3) as f64;
        let value = match self {
            Self::Linear(low, high) => (100.0 * (low + share * (high - low))).round() / 100.0,
            Self::Log(low, high) => between(low, high),
            Self::TimesDefault(low, high) => default? * between(low, high),
            Self::Integer(low, high) => return Some((between(low, high).round() as u64).into()),
            Self::RowCount(low, high) => {
                return Some((between(low.min(most), high.min(most)).round() as u64).into());
            }
            Self::Boolean => return Some((share >= 0.5).into()),
        };
        format!("{value:.2e}").parse::<f64>().ok().map(Value::from)
    }
}
