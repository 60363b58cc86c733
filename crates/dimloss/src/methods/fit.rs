//! What a method returns.

use crate::numeric::eigen::Spectrum;
use crate::numeric::lbfgs::Descent;
use crate::numeric::stats::first_max;
use crate::params::Params;
use crate::{Matrix, Run, prepare};
use std::collections::BTreeMap;

/// Rebuilds the centred data from a map, or from its first columns.
pub(crate) type Inverse = Box<dyn Fn(&Matrix, &Run) -> faer::Mat<f64> + Send + Sync>;

#[derive(Default)]
pub(crate) struct Fit {
    pub coordinates: Matrix,
    /// The values chosen for the defaults that depend on the data.
    pub resolved: Params,
    pub diagnostics: BTreeMap<String, f64>,
    /// Each with the least dimension to which it applies.
    pub notes: Vec<(usize, String)>,
    /// Why there are fewer axes than were asked for, as the end of a sentence.
    pub shortfall: Option<String>,
    pub inverse: Option<Inverse>,
}

impl Fit {
    pub fn new(coordinates: Matrix) -> Self {
        Self { coordinates, ..Self::default() }
    }

    /// The coordinates whose Gram matrix has this spectrum.
    pub fn from_gram(spectrum: &Spectrum) -> Self {
        let negative = |share: f64| {
            format!(" (negative eigenvalues, {:.2}% of the spectrum's mass, are left out)", 100.0 * share)
        };
        Self { shortfall: spectrum.negative_share.map(negative), ..Self::new(spectrum.scaled(f64::sqrt)) }
    }

    pub fn resolving(mut self, parameter: &str, value: impl Into<serde_json::Value>) -> Self {
        self.resolved.insert(parameter.into(), value.into());
        self
    }

    pub fn reporting(mut self, name: &str, value: f64) -> Self {
        self.diagnostics.insert(name.into(), value);
        self
    }

    pub fn noting(self, note: Option<String>) -> Self {
        self.noting_from(0, note)
    }

    /// Adds a note that concerns only the maps of at least `dims` dimensions.
    pub fn noting_from(mut self, dims: usize, note: Option<String>) -> Self {
        self.notes.extend(note.map(|note| (dims, note)));
        self
    }

    /// Records how a descent ended.
    pub fn after(self, descent: &Descent) -> Self {
        let unfinished =
            format!("the descent had not converged after {} iterations; raise max_iter", descent.iterations);
        self.reporting("iterations", descent.iterations as f64)
            .reporting("evaluations", descent.evaluations as f64)
            .noting((!descent.converged).then_some(unfinished))
    }

    /// Flips each axis so that its entry of largest magnitude is positive, and returns the signs.
    pub fn orient(&mut self) -> Vec<f64> {
        let map = &mut self.coordinates;
        let sign =
            |axis| first_max(map.column(axis).map(f64::abs)).map_or(1.0, |row| map[(row, axis)].signum());
        let signs: Vec<f64> = (0..map.columns()).map(sign).collect();
        prepare::update(map, |axis, value| value * signs[axis] + 0.0);
        signs
    }
}
