//! What a method returns.

use crate::note::Note;
use crate::numeric::eigen::Spectrum;
use crate::numeric::lbfgs::Descent;
use crate::space::Space;
use crate::space::graph::Linked;
use crate::space::neighbors::Locality;
use crate::spec::params::Params;
use crate::transform::Rule;
use crate::transform::nonparametric::{Kernel, Relative, Way};
use crate::transform::parametric::ParametricMap;
use crate::{Matrix, Run};
use std::collections::BTreeMap;

#[derive(Default)]
pub(crate) struct Fit {
    pub coordinates: Matrix,
    /// The values chosen for the defaults that depend on the data.
    pub resolved: Params,
    pub diagnostics: BTreeMap<String, f64>,
    /// Each with the least dimension to which it applies.
    pub notes: Vec<(usize, Note)>,
    /// Why there are fewer axes than were asked for, as the end of a sentence.
    pub shortfall: Option<String>,
    pub rule: Rule,
}

impl Fit {
    /// New rows are interpolated, unless [`Self::placing`] says otherwise.
    pub fn new(coordinates: Matrix) -> Self {
        Self { coordinates, ..Self::default() }
    }

    /// The map that a formula makes of the rows.
    pub fn of(formula: ParametricMap, space: &Space, run: &Run) -> Self {
        Self {
            coordinates: formula.transform(space.values(), run),
            rule: Rule::Parametric(formula),
            ..Self::default()
        }
    }

    /// The coordinates whose Gram matrix is a centred kernel, given its spectrum and its rows' means.
    pub fn of_kernel(kernel: Kernel, (spectrum, means): (Spectrum, Vec<f64>)) -> Self {
        let negative = |share: f64| {
            format!(" (negative eigenvalues, {:.2}% of the spectrum's mass, are left out)", 100.0 * share)
        };
        Self { shortfall: spectrum.negative_share.map(negative), ..Self::new(spectrum.scaled(f64::sqrt)) }
            .placing(Way::Nystrom { kernel, means })
    }

    pub fn placing(self, way: Way) -> Self {
        Self { rule: Rule::Nonparametric(Relative { paths: None, way }), ..self }
    }

    /// Records the neighbourhoods that were used, and their repairs.
    pub fn on(mut self, linked: &Linked) -> Self {
        self.notes.extend(linked.notes().map(|note| (0, note.into())));
        match linked.locality {
            Locality::Nearest(count) => self.resolving("n_neighbors", count),
            Locality::Within { .. } => self,
        }
    }

    /// Like [`Self::on`], for a map of path lengths, which new rows then measure too.
    pub fn along(mut self, linked: &Linked) -> Self {
        if let Rule::Nonparametric(rule) = &mut self.rule {
            rule.paths = Some((linked.locality, linked.edges()));
        }
        self.on(linked)
    }

    pub fn resolving(mut self, parameter: &str, value: impl Into<serde_json::Value>) -> Self {
        self.resolved.insert(parameter.into(), value.into());
        self
    }

    pub fn reporting(mut self, name: &str, value: f64) -> Self {
        self.diagnostics.insert(name.into(), value);
        self
    }

    pub fn noting(self, note: Option<impl Into<Note>>) -> Self {
        self.noting_from(0, note)
    }

    /// Adds a note that concerns only the maps of at least `dims` dimensions.
    pub fn noting_from(mut self, dims: usize, note: Option<impl Into<Note>>) -> Self {
        self.notes.extend(note.map(|note| (dims, note.into())));
        self
    }

    /// Records how a descent ended.
    pub fn after(self, descent: &Descent) -> Self {
        self.iterated(descent.iterations, descent.converged)
            .reporting("evaluations", descent.evaluations as f64)
    }

    pub fn iterated(self, iterations: usize, converged: bool) -> Self {
        let unfinished =
            format!("the descent had not converged after {iterations} iterations; raise max_iter");
        self.reporting("iterations", iterations as f64).noting((!converged).then_some(unfinished))
    }
}
